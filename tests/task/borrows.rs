//! What a task borrows, what it takes along, and where that ends.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use crate::{dawdle, everywhere};

#[omp::enable]
fn fib(n: u32) -> u64 {
    if n < 2 {
        return n.into();
    }
    let (mut a, mut b) = (0, 0);
    #[omp::task]
    {
        a = fib(n - 1);
    }
    #[omp::task(shared(b), untied, mergeable)]
    {
        b = fib(n - 2);
    }
    omp::taskwait!();
    a + b
}

#[test]
fn a_taskwait_gives_the_results_back() {
    everywhere(|| assert_eq!(fib(18), 2584));
}

#[omp::enable]
fn sort<T: Ord + Send>(items: &mut [T]) {
    if items.len() > 1 {
        let (smaller, _, larger) = items.select_nth_unstable(items.len() / 2);
        #[omp::task]
        sort(smaller);
        sort(larger)
    }
}

#[test]
fn a_function_waits_for_its_tasks() {
    everywhere(|| {
        let mut numbers: Vec<_> = (0..2000).map(|i| i * 7919 % 2000).collect();
        sort(&mut numbers);
        assert!(numbers.into_iter().eq(0..2000));
    });
}

#[test]
#[omp::enable]
fn tasks_in_a_loop_take_its_variables_along() {
    everywhere(|| {
        let (mut rows, scale) = (vec![[0; 4]; 300], vec![2; 300]);
        for (i, row) in rows.iter_mut().enumerate() {
            let label = i.to_string();
            let mut scratch = Vec::new();
            #[omp::task]
            {
                scratch.push(label.len());
                *row = [i, scale[i], scratch[0], label.into_bytes().len()];
            }
        }
        assert_eq!(scale.len(), 300);
        omp::taskwait!();
        assert_eq!((rows[7], rows[299]), ([7, 2, 1, 1], [299, 2, 3, 3]));
    });
}

#[test]
#[omp::enable]
fn a_wait_in_a_loop_ends_the_borrows_of_that_iteration() {
    everywhere(|| {
        let (mut evens, mut odds) = (0, 0);
        for i in 0..20 {
            let mut square = 0;
            #[omp::task]
            {
                square = i * i;
            }
            match i % 2 {
                0 => {
                    #[omp::task]
                    {
                        evens += i;
                    }
                }
                _ => odds += i,
            }
            omp::taskwait!();
            assert_eq!(square, i * i);
        }
        assert_eq!((evens, odds), (90, 100));
    });
}

#[test]
#[omp::enable]
fn a_wait_in_an_inner_block_or_a_callee_covers_earlier_siblings() {
    fn wait() {
        #[omp::enable]
        fn only_waits() {
            omp::taskwait!();
        }
        only_waits();
    }
    everywhere(|| {
        let done = AtomicUsize::new(0);
        for round in 1..=2 {
            #[omp::task]
            {
                dawdle();
                done.fetch_add(1, SeqCst);
            }
            if round == 1 {
                omp::taskwait!();
            } else {
                wait();
            }
            assert_eq!(done.load(SeqCst), round);
        }
    });
}

#[omp::enable]
fn leave_early(log: &Mutex<Vec<usize>>, limit: usize) -> Option<usize> {
    for i in 0.. {
        #[omp::task]
        {
            dawdle();
            log.lock().unwrap().push(i);
        }
        limit.checked_sub(i + 1)?;
    }
    Some(limit)
}

#[test]
fn a_jump_out_of_the_function_waits_too() {
    everywhere(|| {
        let log = Mutex::new(Vec::new());
        assert_eq!(leave_early(&log, 3), None);
        assert_eq!(log.into_inner().unwrap().len(), 4);
    });
}

#[omp::enable]
fn squares(n: usize) -> Vec<usize> {
    let mut squares = vec![0; n];
    for i in 0..n {
        #[omp::task(depend(out: squares[i]))]
        {
            squares[i] = i * i;
        }
    }
    squares
}

#[test]
fn the_wait_is_added_before_a_result_is_returned() {
    everywhere(|| assert_eq!(squares(5), [0, 1, 4, 9, 16]));
}

#[test]
#[omp::enable]
fn a_taskgroup_waits_for_descendants_and_yields_its_value() {
    everywhere(|| {
        let (mut left, mut right) = (0, 0);
        let value = #[omp::taskgroup]
        {
            #[omp::task]
            {
                #[omp::task]
                {
                    dawdle();
                    left = 1;
                }
                right = 2;
            }
            "done"
        };
        assert_eq!((left, right, value), (1, 2, "done"));
    });
}

struct Tree {
    value: u64,
    children: [Option<Box<Tree>>; 2],
}

#[omp::enable]
impl Tree {
    fn full(height: u32) -> Tree {
        Tree { value: 1, children: [(); 2].map(|()| height.checked_sub(1).map(|lower| Tree::full(lower).into())) }
    }

    fn accumulate(&mut self) {
        let [left, right] = &mut self.children;
        if let Some(left) = left {
            #[omp::task]
            left.accumulate();
        }
        if let Some(right) = right {
            #[omp::task]
            right.accumulate();
        }
        omp::taskwait!();
        self.value += self.children.iter().flatten().map(|child| child.value).sum::<u64>();
    }
}

#[test]
fn tasks_under_conditions_borrow_until_the_outer_wait() {
    everywhere(|| {
        let mut tree = Tree::full(9);
        tree.accumulate();
        assert_eq!(tree.value, 1023);
    });
}

#[test]
#[omp::enable]
fn siblings_share_a_variable_atomically() {
    everywhere(|| {
        let (mut count, mut histogram) = (0, vec![0u32; 4]);
        for i in 0..100 * histogram.len() {
            #[omp::task]
            {
                #[omp::atomic]
                {
                    count += 1;
                }
                #[omp::task]
                #[omp::atomic]
                {
                    histogram[i % histogram.len()] += 1;
                }
            }
        }
        omp::taskwait!();
        assert_eq!((count, histogram), (400, vec![100; 4]));
    });
}

#[test]
#[omp::enable]
fn another_thread_gives_a_variable_its_first_value() {
    everywhere(|| {
        let (number, word);
        #[omp::task]
        number = 42;
        #[omp::task]
        word = String::from("two");
        omp::taskwait!();
        assert_eq!((number, word.as_str()), (42, "two"));
    });

    let size;
    let mut last;
    #[omp::parallel]
    {
        #[omp::single]
        size = omp::num_threads();
        #[omp::for_loop(lastprivate(last))]
        for i in 0..10 {
            last = i;
        }
    }
    assert_eq!((size, last), (omp::max_threads(), 9));
}
