//! Allocators, and the `allocate` directive and clause.

use std::rc::Rc;

use omp::{Allocator, Fallback};
use omp_tests::panic_message;

use crate::ask_team;

fn address<T: ?Sized>(value: &T) -> usize {
    std::ptr::from_ref(value).addr()
}

#[test]
fn alignment_holds_for_empty_values_and_after_a_fallback() {
    let pages = Allocator::new().alignment(4096).pool_size(8);
    let boxes = [pages.alloc(1u64).unwrap(), pages.alloc(2).unwrap()];
    assert!(boxes.iter().all(|value| address(&**value).is_multiple_of(4096)));
    assert!(address(&*pages.alloc(()).unwrap()).is_multiple_of(4096));
}

#[test]
fn a_pool_gets_back_what_it_lent() {
    static SECOND: Allocator = Allocator::new().pool_size(100).fallback(Fallback::Null);
    let first = Allocator::new().pool_size(100).fallback(Fallback::Allocator(&SECOND));
    let (near, far) = (first.alloc([1u8; 60]).unwrap(), first.alloc([2u8; 60]).unwrap());
    assert!(first.alloc([0u8; 60]).is_err() && SECOND.alloc([0u8; 60]).is_err());
    assert_eq!(omp::Allocated::into_inner(far), [2; 60]);
    assert!(SECOND.alloc([0u8; 100]).is_ok());
    assert_eq!(*near, [1; 60]);
}

#[test]
fn threads_share_a_pool_exactly() {
    let pool = Allocator::new().pool_size(800).fallback(Fallback::Null);
    omp::set_num_threads(4);
    let taken = ask_team(|| std::iter::from_fn(|| pool.alloc(0u64).ok()).collect::<Vec<_>>());
    assert_eq!(taken.iter().map(Vec::len).sum::<usize>(), 100);
}

#[test]
fn a_panic_while_filling_drops_what_was_built() {
    let (pool, shared) = (Allocator::new().pool_size(80).fallback(Fallback::Null), Rc::new(()));
    panic_message(|| pool.alloc_slice(10, |i| if i < 5 { Rc::clone(&shared) } else { panic!("stop") }));
    assert_eq!(Rc::strong_count(&shared), 1);
    assert!(pool.alloc([0u8; 80]).is_ok());
}

#[test]
fn impossible_requests_are_errors() {
    static CIRCLE: Allocator = Allocator::new().pool_size(1).fallback(Fallback::Allocator(&CIRCLE));
    assert!(CIRCLE.alloc(0u64).is_err());
    assert!(omp::allocators::DEFAULT_MEM.alloc_slice(usize::MAX, |_| 0u64).is_err());
}

#[test]
#[omp::enable]
fn the_directive_puts_a_variable_in_the_pool_until_its_block_ends() {
    let pool = Allocator::new().pool_size(64).fallback(Fallback::Null);
    for round in 0..2 {
        #[omp::allocate(allocator(pool), align(4096))]
        let mut row: [u64; 8] = [round; 8];
        #[omp::parallel_for]
        for i in 0..row.len() {
            row[i] += i as u64;
        }
        assert_eq!(format!("{row:?}"), format!("{:?}", (round..round + 8).collect::<Vec<_>>()));
        assert!(address(&row).is_multiple_of(4096) && pool.alloc(0u8).is_err());
        let row = row[7];
        assert_eq!(row, round + 7);
    }
    let message = panic_message(|| {
        #[omp::allocate(allocator(&pool))]
        let large = [0u8; 65];
        large.len()
    });
    assert!(message.starts_with("no room for `large`") && message.contains("allocators.rs:"), "{message}");
}

#[test]
#[omp::enable]
fn the_clause_takes_one_copy_for_each_thread() {
    static PAGES: Allocator = Allocator::new().alignment(4096).pool_size(3 * 32).fallback(Fallback::Null);
    let (row, scratch, mut total) = ([1usize; 4], 9usize, 0);
    #[omp::parallel(num_threads(3), firstprivate(row), allocate(PAGES: row))]
    {
        row[0] += omp::thread_num();
        omp::barrier!();
        assert!(address(&row).is_multiple_of(4096) && PAGES.alloc(0u8).is_err());
        assert_eq!(row, [1 + omp::thread_num(), 1, 1, 1]);
        omp::barrier!();
    }
    #[omp::parallel_for(private(scratch), allocate(align(256): scratch), reduction(+: total))]
    for i in 0..10 {
        assert!(address(&scratch).is_multiple_of(256) && scratch < 9);
        scratch = i % 2;
        total += scratch;
    }
    assert_eq!((row, scratch, total), ([1; 4], 9, 5));
}
