//! The types of dependence, and the waits for them.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use crate::{Signal, dawdle, everywhere};

#[test]
#[omp::enable]
fn a_chain_runs_in_order() {
    everywhere(|| {
        let (mut x, mut y, mut z) = (0, 0, 0);
        #[omp::task(depend(out: x))]
        {
            dawdle();
            x = 42;
        }
        #[omp::task(depend(in: x), depend(out: y))]
        {
            y = x + 11;
        }
        #[omp::task(depend(in: y))]
        {
            z = y + 11;
        }
        omp::taskwait!();
        assert_eq!((x, y, z), (42, 53, 64));
    });
}

#[test]
#[omp::enable]
fn a_reader_goes_before_a_later_writer() {
    everywhere(|| {
        let (mut x, mut seen) = (1, 0);
        #[omp::task(depend(in: x))]
        {
            dawdle();
            seen = x;
        }
        #[omp::task(depend(out: x))]
        {
            x = 2;
        }
        omp::taskwait!();
        assert_eq!((seen, x), (1, 2));
    });
}

#[test]
#[omp::enable]
fn readers_and_the_tasks_of_a_set_run_side_by_side() {
    omp::set_num_threads(3);
    let (hits, signals) = (AtomicUsize::new(0), <[Signal; 4]>::default());
    #[omp::task(depend(out: hits))]
    {
        hits.store(10, SeqCst);
    }
    for k in 0..2 {
        #[omp::task(depend(inoutset: hits))]
        {
            signals[k].give();
            signals[1 - k].expect();
            dawdle();
            hits.fetch_add(1, SeqCst);
        }
    }
    for k in 2..4 {
        #[omp::task(depend(in: hits))]
        {
            signals[k].give();
            signals[5 - k].expect();
            assert_eq!(hits.load(SeqCst), 12);
        }
    }
}

#[test]
#[omp::enable]
fn the_tasks_of_a_set_may_update_their_place_atomically() {
    everywhere(|| {
        let mut total = 0;
        for i in 1..=100 {
            #[omp::task(depend(inoutset: total))]
            #[omp::atomic]
            {
                total += i;
            }
        }
        assert_eq!(total, 5050);
    });
}

#[test]
#[omp::enable]
fn mutexinoutset_excludes_without_ordering() {
    omp::set_num_threads(2);
    let (mut slow, mut log, overtaken) = (0, Vec::new(), Signal::default());
    #[omp::task(depend(out: slow))]
    {
        overtaken.expect();
        slow = 1;
    }
    #[omp::task(depend(in: slow), depend(mutexinoutset: log))]
    log.push(slow);
    #[omp::task(depend(mutexinoutset: log))]
    {
        log.push(2);
        overtaken.give();
    }
    omp::taskwait!();
    assert_eq!(log, [2, 1]);
}

#[test]
#[omp::enable]
fn tasks_that_need_several_turns_do_not_deadlock() {
    everywhere(|| {
        let mut accounts = [100i64; 5];
        for i in 0..500 {
            let (from, to) = (i % 5, (i % 5 + 1 + i / 5 % 4) % 5);
            #[omp::task(depend(mutexinoutset: accounts[from], accounts[to]))]
            {
                let balance = accounts[from];
                std::thread::yield_now();
                accounts[from] = balance - 1;
                accounts[to] += 1;
            }
        }
        omp::taskwait!();
        assert_eq!(accounts, [100; 5]);
    });
}

#[test]
#[omp::enable]
fn all_memory_stands_between_all_other_dependences() {
    everywhere(|| {
        let (mut cells, mut scale, mut seen) = ([0; 4], 1, 0);
        for i in 0..4 {
            #[omp::task(depend(out: cells[i]), depend(in: scale))]
            {
                dawdle();
                cells[i] = scale * i;
            }
        }
        #[omp::task(depend(inout: omp_all_memory))]
        {
            dawdle();
            scale = cells.iter().sum();
            cells.reverse();
        }
        #[omp::task(depend(in: cells[0], scale))]
        {
            seen = cells[0] * scale;
        }
        omp::taskwait!();
        assert_eq!(seen, 18);
    });
}

#[test]
#[omp::enable]
fn an_iterator_lists_many_places() {
    everywhere(|| {
        let (mut grid, mut sum) = (vec![[0; 3]; 4], 0);
        for i in 0..4 {
            #[omp::task(depend(iterator(j = 0..3), out: grid[i][j]))]
            for j in 0..3 {
                grid[i][j] = 10 * i + j;
            }
        }
        #[omp::task(depend(iterator(i = (0..4).step_by(2), j = 1..3), in: grid[i][j]))]
        {
            sum = grid[0][1..3].iter().chain(&grid[2][1..3]).sum();
        }
        omp::taskwait!();
        assert_eq!(sum, 46);
    });
}

#[test]
#[omp::enable]
fn a_dependence_object_keeps_its_subscripts() {
    everywhere(|| {
        let (mut a, mut k, mut seen) = ([1, 2, 3], 1, 0);
        let cell = omp::depobj!(depend(inout: a[k]));
        k += 1;
        #[omp::task(depend(depobj: cell))]
        {
            dawdle();
            a[1] *= 10;
        }
        omp::depobj!(cell, update(in));
        #[omp::task(depend(depobj: cell))]
        {
            seen = a[1];
        }
        omp::depobj!(cell, destroy);
        let whole;
        omp::depobj!(whole, depend(out: a));
        #[omp::task(depend(depobj: whole))]
        a.swap(1, k);
        omp::taskwait!();
        assert_eq!((a, seen), ([1, 3, 20], 20));
    });
}

#[test]
#[omp::enable]
fn a_wait_for_a_place_leaves_other_tasks_running() {
    omp::set_num_threads(2);
    let (mut x, mut y, waited) = (0, 0, Signal::default());
    #[omp::task(depend(out: x))]
    {
        dawdle();
        x = 1;
    }
    #[omp::task]
    {
        waited.expect();
        y = 2;
    }
    omp::taskwait!(depend(inout: x));
    x += 10;
    waited.give();
    omp::taskwait!();
    assert_eq!((x, y), (11, 2));
}

#[test]
#[omp::enable]
fn a_wait_with_nowait_links_two_tasks() {
    static GATE: AtomicUsize = AtomicUsize::new(0);
    everywhere(|| {
        let link = ();
        GATE.store(0, SeqCst);
        #[omp::task(depend(out: GATE))]
        {
            dawdle();
            GATE.store(1, SeqCst);
        }
        omp::taskwait!(depend(in: GATE), depend(out: link), nowait);
        #[omp::task(depend(in: link))]
        assert_eq!(GATE.load(SeqCst), 1);
    });
}

#[test]
#[omp::enable]
fn a_missing_dependence_or_wait_is_added() {
    everywhere(|| {
        let (mut parcel, mut received) = (0, 0);
        #[omp::task(depend(inout: parcel))]
        {
            dawdle();
            parcel += 42;
        }
        #[omp::task]
        {
            received = parcel;
        }
        #[omp::task]
        {
            parcel += 1;
        }
        assert_eq!(format!("{parcel}"), "43");
        omp::taskwait!();
        assert_eq!(received, 42);
    });
}

#[test]
#[omp::enable]
fn an_undeferred_task_waits_for_its_dependences() {
    everywhere(|| {
        let (mut x, ran) = (0, Signal::default());
        #[omp::task(depend(out: x))]
        {
            dawdle();
            x = 1;
        }
        #[omp::task(depend(in: x), if(false))]
        {
            assert_eq!(x, 1);
            ran.give();
        }
        assert!(ran.is_given());
    });
}
