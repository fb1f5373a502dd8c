//! Implementations of `Index`, `Deref`, `Drop` and rayon's traits that the runtime must not trust.

use std::cell::Cell;
use std::ops::Index;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::iter::plumbing::{Consumer, ProducerCallback, UnindexedConsumer};
use rayon::prelude::*;

/// Gives every subscript the same element.
struct Constant(AtomicUsize);

impl Index<usize> for Constant {
    type Output = AtomicUsize;

    fn index(&self, _: usize) -> &AtomicUsize {
        &self.0
    }
}

#[test]
#[omp::enable]
#[allow(unused_mut)]
fn a_container_of_the_users_is_only_read() {
    let mut all = Constant(AtomicUsize::new(0));
    #[omp::parallel_for]
    for i in 0..10 {
        all[i].fetch_add(1, Relaxed);
    }
    assert_eq!(all.0.into_inner(), 10);
}

/// Says that it has one item when it is first asked, and four afterwards.
struct Growing(Cell<usize>);

impl ParallelIterator for Growing {
    type Item = usize;

    fn drive_unindexed<C: UnindexedConsumer<usize>>(self, consumer: C) -> C::Result {
        self.drive(consumer)
    }
}

impl IndexedParallelIterator for Growing {
    fn len(&self) -> usize {
        self.0.replace(4)
    }

    fn drive<C: Consumer<usize>>(self, consumer: C) -> C::Result {
        (0..4).into_par_iter().drive(consumer)
    }

    fn with_producer<CB: ProducerCallback<usize>>(self, callback: CB) -> CB::Output {
        (0..4).into_par_iter().with_producer(callback)
    }
}

#[test]
#[omp::enable]
fn an_iterator_whose_length_changes_runs_the_iterations_that_were_proven() {
    let (mut a, stride, items) = ([0], std::hint::black_box(0), Growing(Cell::new(1)));
    #[omp::parallel_for(num_threads(1))]
    for i in items {
        a[i * stride] += 1;
    }
    assert_eq!(a, [1]);
}

/// Counts its drops, and panics in the clone that a second thread makes.
struct Fragile<'a>(&'a AtomicUsize);

impl Clone for Fragile<'_> {
    fn clone(&self) -> Self {
        assert!(omp::thread_num() != 1, "no clone");
        self.0.fetch_add(1, Relaxed);
        Self(self.0)
    }
}

impl Drop for Fragile<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}

#[test]
#[omp::enable]
fn the_value_of_single_is_dropped_once_when_a_clone_panics() {
    crate::on_several_threads(|| {
        let alive = AtomicUsize::new(0);
        crate::panics_with("no clone", || {
            #[omp::parallel]
            {
                let _value = #[omp::single]
                {
                    alive.fetch_add(1, Relaxed);
                    Fragile(&alive)
                };
            }
        });
        assert_eq!(alive.into_inner(), 0);
    });
}

#[test]
#[omp::enable]
fn items_that_a_panic_leaves_behind_are_dropped_once() {
    let alive = AtomicUsize::new(20);
    let items: Vec<_> = (0..20).map(|_| Fragile(&alive)).collect();
    crate::panics_with("seventh", || {
        #[omp::parallel_for(num_threads(3))]
        for (i, _item) in items.into_iter().enumerate() {
            assert!(i != 6, "seventh");
        }
    });
    assert_eq!(alive.into_inner(), 0);
}
