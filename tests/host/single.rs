//! `single`, `masked`, `master` and `scope`.

use omp_tests::on_each_team;

use crate::table;

#[test]
#[omp::enable]
fn one_thread_holds_the_whole_place() {
    on_each_team(|| {
        let (mut runs, mut a, mut b) = (0, vec![1], Vec::new());
        #[omp::parallel]
        for round in 1..=5 {
            #[omp::single]
            {
                runs += 1;
                std::mem::swap(&mut a, &mut b);
                a.resize(round, 0);
            }
            #[omp::for_loop]
            for i in 0..a.len() {
                a[i] = b[i.min(b.len() - 1)] + 1;
            }
        }
        assert_eq!((runs, a), (5, vec![6; 5]));
    });
}

#[test]
#[omp::enable]
fn every_thread_gets_the_value() {
    on_each_team(|| {
        let mut source = 0..;
        #[omp::parallel]
        for round in 0..5 {
            let (number, text) = #[omp::single]
            {
                let number = source.next().unwrap();
                (number, format!("#{number}"))
            };
            assert_eq!((number, text), (round, format!("#{round}")));
        }
    });
}

#[test]
#[omp::enable]
fn copyprivate_sets_the_variables_of_every_thread() {
    on_each_team(|| {
        let mut listed = 0;
        #[omp::parallel(private(listed))]
        {
            let (mut x, mut v) = (0.0, Vec::new());
            let late;
            #[omp::single(copyprivate(x, v, late, listed))]
            {
                x += 1.5;
                v.push(3);
                late = "set";
                listed = 4;
            }
            assert_eq!((x, v, late, listed), (1.5, vec![3], "set", 4));
        }
        assert_eq!(listed, 0);
    });
}

#[test]
#[omp::enable]
fn single_takes_private_copies_and_nowait() {
    on_each_team(|| {
        let (mut seed, mut scratch, mut first, mut second) = (vec![1], 9, 0, 0);
        #[omp::parallel]
        {
            #[omp::single(firstprivate(seed), private(scratch), nowait)]
            {
                seed.push(2);
                scratch += seed.len();
                first = scratch;
            }
            #[omp::single(nowait)]
            {
                second = first + 1;
            }
        }
        assert_eq!((seed, scratch, first, second), (vec![1], 9, 2, 3));
    });
}

#[test]
#[omp::enable]
fn masked_picks_a_thread() {
    on_each_team(|| {
        let (mut primary, mut last, mut nobody, mut size) = (Vec::new(), 0, 0, 0);
        #[omp::parallel]
        {
            #[omp::master]
            primary.push(omp::thread_num());
            #[omp::masked]
            primary.push(primary.len());
            #[omp::masked(filter(omp::num_threads() - 1))]
            {
                last = omp::thread_num();
            }
            #[omp::masked(filter(99))]
            {
                nobody += 1;
            }
            omp::barrier!();
            assert_eq!(primary, [0, 1]);
        }
        #[omp::parallel_masked]
        {
            size += omp::num_threads();
        }
        #[omp::parallel_master(num_threads(2))]
        {
            size += omp::num_threads();
        }
        assert_eq!((last, nobody, size), (omp::max_threads() - 1, 0, omp::max_threads() + 2));
    });
}

#[test]
#[omp::enable]
fn masked_may_set_up_what_a_loop_then_writes() {
    on_each_team(|| {
        let mut a = Vec::new();
        #[omp::parallel]
        {
            #[omp::masked]
            {
                a = vec![1; 20];
            }
            omp::barrier!();
            #[omp::for_loop]
            for i in 0..a.len() {
                a[i] += i;
            }
        }
        assert_eq!(a, table(20, |i| i + 1));
    });
}

#[test]
#[omp::enable]
fn scope_reduces_and_privatises_within_a_region() {
    on_each_team(|| {
        let (mut threads, mut sum, mut t, mut base) = (0, 0, 7, 100);
        #[omp::parallel]
        {
            #[omp::scope(reduction(+: threads, sum), private(t), firstprivate(base))]
            {
                t += 1;
                base += t;
                threads += base - 100;
                #[omp::for_loop]
                for i in 0..10 {
                    sum += i;
                }
            }
            assert_eq!((threads, sum), (omp::num_threads(), 45));
        }
        assert_eq!((t, base), (7, 100));
    });
}

#[test]
#[omp::enable]
fn outside_a_region_the_one_thread_runs_everything() {
    let mut log = Vec::new();
    #[omp::single]
    log.push(1);
    #[omp::masked]
    log.push(2);
    omp::barrier!();
    #[omp::for_loop]
    for i in 3..5 {
        log.push(i);
    }
    assert_eq!(log, [1, 2, 3, 4]);
}
