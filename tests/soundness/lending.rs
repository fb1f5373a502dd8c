//! One place under two names, or under two rights.

use crate::{on_several_threads, panics_with};

const BORROWED: &str = "while a thread still borrows it";

#[omp::enable]
fn shift(to: &mut omp::Shared<[u32]>, from: &mut omp::Shared<[u32]>) {
    #[omp::for_loop]
    for i in 1..to.len() {
        to[i] = from[i - 1];
    }
}

#[test]
#[omp::enable]
fn an_array_passed_twice_is_not_read_while_written() {
    on_several_threads(|| {
        let mut a = vec![1; 40];
        panics_with("`a`", || {
            #[omp::parallel]
            {
                shift(&mut a, &mut a);
            }
        });
    });
}

#[omp::enable]
fn clear_own_slot(rows: &mut omp::Shared<[Vec<u32>]>, same: &mut omp::Shared<[Vec<u32>]>) {
    {
        let before = &same[omp::thread_num()];
        rows[omp::thread_num()] = vec![2, 2];
        assert_eq!(before.len(), 1, "the slot changed under a shared borrow");
    }
}

#[test]
#[omp::enable]
fn a_slot_passed_twice_is_not_borrowed_both_ways() {
    let mut rows = vec![vec![1]; 2];
    panics_with(BORROWED, || {
        #[omp::parallel(num_threads(2))]
        {
            clear_own_slot(&mut rows, &mut rows);
        }
    });
}

#[omp::enable]
fn grow(list: &mut omp::Shared<Vec<u32>>, same: &mut omp::Shared<Vec<u32>>) {
    #[omp::critical]
    {
        let before = same.first();
        *list = vec![2; 100];
        std::hint::black_box(before);
    }
}

#[test]
#[omp::enable]
fn a_vec_passed_twice_is_not_borrowed_both_ways_in_critical() {
    let mut list = vec![1];
    panics_with(BORROWED, || {
        #[omp::parallel(num_threads(2))]
        {
            grow(&mut list, &mut list);
        }
    });
}

#[test]
#[omp::enable]
fn a_loop_over_iter_mut_cannot_read_other_elements_under_disjoint() {
    let mut a = vec![1u32; 40];
    panics_with(BORROWED, || {
        #[omp::parallel(num_threads(2))]
        {
            #[omp::for_loop(disjoint(a))]
            for x in a.iter_mut() {
                *x += a[0];
            }
        }
    });
}

#[omp::enable]
fn replace_whole(part: &mut omp::Shared<[u32]>, whole: &mut omp::Shared<Vec<u32>>) -> usize {
    #[omp::for_loop(lastprivate(whole))]
    for _ in 0..4 {
        *whole = Vec::new();
    }
    part.len()
}

#[omp::enable]
fn pass_part_and_whole(a: &mut omp::Shared<Vec<u32>>) -> usize {
    replace_whole(&mut a[0..2], a)
}

#[test]
#[omp::enable]
fn a_vec_is_not_replaced_while_a_slice_of_it_is_lent() {
    panics_with(BORROWED, || pass_part_and_whole(&mut vec![1; 8]));
    let mut a = vec![1; 8];
    panics_with(BORROWED, || {
        #[omp::parallel(num_threads(2))]
        {
            pass_part_and_whole(&mut a);
        }
    });
}

#[omp::enable]
fn push_once(_part: &mut omp::Shared<[u32]>, whole: &mut omp::Shared<Vec<u32>>) {
    #[omp::single]
    whole.push(1);
}

#[test]
#[omp::enable]
fn a_reference_of_unseen_type_is_not_resized_while_lent() {
    let mut storage = vec![1; 8];
    let a = std::convert::identity(&mut storage);
    panics_with(BORROWED, || {
        #[omp::parallel(num_threads(2))]
        {
            push_once(&mut a[0..2], a);
        }
    });
}

#[omp::enable]
fn fill(a: &mut omp::Shared<[usize]>) {
    #[omp::for_loop]
    for i in 0..4 {
        a[i] = i;
    }
}

#[test]
#[omp::enable]
fn threads_that_pass_different_slices_are_refused() {
    let mut a = vec![0; 16];
    panics_with("`a`", || {
        #[omp::parallel(num_threads(2))]
        {
            let start = 2 - 2 * omp::thread_num();
            fill(&mut a[start..start + 4]);
        }
    });
}

#[omp::enable]
fn count(total: &mut omp::Shared<u32>) {
    #[omp::for_loop(reduction(+: total))]
    for _ in 0..10 {
        *total += 1;
    }
}

#[test]
#[omp::enable]
fn threads_that_reduce_into_different_places_are_refused() {
    let (mut even, mut odd) = (0, 0);
    panics_with("different constructs", || {
        #[omp::parallel(num_threads(2))]
        {
            if omp::thread_num() == 0 { count(&mut even) } else { count(&mut odd) }
        }
    });
}

#[omp::enable]
fn refill_under_a_borrow(a: &mut omp::Shared<[usize]>, same: &mut omp::Shared<[usize]>) {
    let first = &same[1];
    omp::barrier!();
    fill(a);
    assert_eq!(*first, 7);
}

#[test]
#[omp::enable]
fn a_borrow_that_outlasts_a_barrier_stops_the_next_write() {
    on_several_threads(|| {
        let mut a = vec![7; 8];
        panics_with(BORROWED, || {
            #[omp::parallel]
            {
                refill_under_a_borrow(&mut a, &mut a);
            }
        });
    });
}

#[test]
#[omp::enable]
fn nowait_keeps_the_barrier_that_a_reader_needs() {
    on_several_threads(|| {
        let (mut a, mut b) = (vec![0; 64], vec![0; 64]);
        #[omp::parallel]
        {
            #[omp::for_loop(nowait)]
            for i in 0..64 {
                a[i] = i;
            }
            #[omp::for_loop(nowait)]
            for i in 0..64 {
                b[i] = a[63 - i];
            }
        }
        assert!(b.into_iter().eq((0..64).rev()));
    });
}

#[test]
#[omp::enable]
fn a_read_after_masked_needs_a_barrier() {
    let mut x = 0;
    panics_with("`x` is written and then used in another way", || {
        #[omp::parallel(num_threads(2))]
        {
            #[omp::masked]
            {
                x = 1;
            }
            assert_eq!(x, 1);
        }
    });
}

#[omp::enable]
fn add_one_in_a_region(a: &mut omp::Shared<[u32]>) {
    #[omp::parallel(num_threads(1))]
    {
        #[omp::single]
        a.iter_mut().for_each(|x| *x += 1);
    }
}

#[test]
#[omp::enable]
fn only_one_team_can_lend_a_place_to_a_region_of_its_own() {
    let mut a = vec![0; 4];
    panics_with("`a`", || {
        #[omp::teams(num_teams(2))]
        {
            add_one_in_a_region(&mut a);
        }
    });
    assert!(a[0] <= 1);
}

struct Level {
    u: Vec<u32>,
}

#[test]
#[omp::enable]
fn two_subscripts_that_name_one_level_panic() {
    let mut levels = [Level { u: vec![1; 8] }, Level { u: vec![1; 8] }];
    let (fine, coarse) = std::hint::black_box((1, 1));
    panics_with("two subscripts of `levels` are both 1", || {
        #[omp::parallel_for]
        for i in 1..8 {
            levels[fine].u[i] = levels[coarse].u[i - 1];
        }
    });
}
