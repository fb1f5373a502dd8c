//! `task_reduction`, `in_reduction` and `reduction(task, ..)`.

use omp_tests::{on_each_team, panic_message};

use crate::everywhere;

struct Longest;

impl omp::Reduction<String> for Longest {
    fn identity() -> String {
        String::new()
    }

    fn combine(into: &mut String, other: String) {
        if other.len() > into.len() {
            *into = other;
        }
    }
}

#[test]
#[omp::enable]
fn tasks_reduce_scalars_arrays_and_types_of_the_user() {
    everywhere(|| {
        let (mut sum, mut least, mut bins, mut longest) = (1000, i32::MAX, vec![0u32; 4], String::new());
        #[omp::taskgroup(task_reduction(+: sum, bins), task_reduction(min: least), task_reduction(Longest: longest))]
        for i in 1..=100 {
            #[omp::task(in_reduction(+: sum, bins), in_reduction(min: least))]
            {
                sum += i;
                least = least.min(i);
                bins[i as usize % 4] += 1;
            }
            #[omp::task(in_reduction(Longest: longest))]
            <Longest as omp::Reduction<_>>::combine(&mut longest, i.to_string());
            sum += 1;
        }
        assert_eq!((sum, least, bins, longest.as_str()), (6150, 1, vec![25; 4], "100"));
    });
}

#[test]
#[omp::enable]
fn descendants_take_part_through_tasks_that_do_not() {
    everywhere(|| {
        let mut count = 0;
        #[omp::taskgroup(task_reduction(+: count))]
        for _ in 0..5 {
            #[omp::task]
            {
                #[omp::taskloop(in_reduction(+: count))]
                for _ in 0..10 {
                    count += 1;
                }
                #[omp::task(in_reduction(+: count))]
                {
                    count += 100;
                }
            }
        }
        assert_eq!(count, 550);
    });
}

#[omp::enable]
fn count_leaves(height: u32, leaves: &mut u64) {
    if height == 0 {
        return *leaves += 1;
    }
    #[omp::task(in_reduction(+: leaves))]
    count_leaves(height - 1, leaves);
    #[omp::task(in_reduction(+: leaves))]
    count_leaves(height - 1, leaves);
}

#[test]
#[omp::enable]
fn a_called_function_reduces_through_a_reference() {
    everywhere(|| {
        let mut leaves = 0;
        #[omp::taskgroup(task_reduction(+: leaves))]
        count_leaves(8, &mut leaves);
        assert_eq!(leaves, 256);
    });
}

#[test]
#[omp::enable]
fn tasks_join_the_reduction_of_a_region_or_a_loop() {
    on_each_team(|| {
        let mut total = 0;
        #[omp::parallel(reduction(task, +: total))]
        {
            total += 1;
            #[omp::single]
            for _ in 0..50 {
                #[omp::task(in_reduction(+: total))]
                {
                    total += 100;
                }
            }
        }
        #[omp::parallel_for(reduction(task, +: total))]
        for i in 0..10 {
            #[omp::task(in_reduction(+: total))]
            {
                total += 10_000 * i;
            }
        }
        assert_eq!(total, 455_000 + omp::max_threads());
    });
}

#[test]
#[omp::enable]
fn the_variable_keeps_its_value_after_a_panic() {
    everywhere(|| {
        let mut sum = 7;
        panic_message(|| {
            for i in 0..20 {
                #[omp::task(in_reduction(+: sum))]
                {
                    sum += i;
                    if i == 10 {
                        std::panic::resume_unwind(Box::new("ten"));
                    }
                }
            }
        });
        assert_eq!(sum, 7);
    });
}

#[test]
fn tasks_reduce_in_a_destructor_that_a_panic_runs() {
    struct Summing<'a>(&'a mut u32);

    #[omp::enable]
    impl Drop for Summing<'_> {
        fn drop(&mut self) {
            let mut sum = 0;
            #[omp::taskgroup]
            if *self.0 == 0 {
                #[omp::task(in_reduction(+: sum))]
                {
                    sum += 5;
                }
            }
            *self.0 = sum;
        }
    }
    let mut sum = 0;
    panic_message(|| {
        let _summing = Summing(&mut sum);
        std::panic::resume_unwind(Box::new("outer"));
    });
    assert_eq!(sum, 5);
}
