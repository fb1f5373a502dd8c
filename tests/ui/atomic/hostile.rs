// Each of these would let a thread borrow what another is writing, or make a misaligned access.
use std::ops::{Deref, DerefMut, Index, IndexMut};

struct Counts {
    hits: u32,
}

struct Wrapper(Counts);

impl Deref for Wrapper {
    type Target = Counts;

    fn deref(&self) -> &Counts {
        &self.0
    }
}

impl DerefMut for Wrapper {
    fn deref_mut(&mut self) -> &mut Counts {
        &mut self.0
    }
}

#[omp::enable]
fn through_deref(all: &mut [Wrapper]) {
    #[omp::parallel]
    #[omp::atomic]
    all[0].hits += 1; //~ cannot reach a field through `Wrapper`, which implements `Deref`
}

impl Index<usize> for Counts {
    type Output = u32;

    fn index(&self, _: usize) -> &u32 {
        &self.hits
    }
}

impl IndexMut<usize> for Counts {
    fn index_mut(&mut self, _: usize) -> &mut u32 {
        &mut self.hits
    }
}

#[omp::enable]
fn through_index(mut counts: Counts) {
    #[omp::parallel]
    #[omp::atomic]
    counts[0] += 1; //~ cannot reach into a `Counts`
}

#[repr(C, packed)]
struct Packed(u8, u32);

#[omp::enable]
fn packed(all: &mut [Packed]) {
    #[omp::parallel]
    #[omp::atomic]
    all[0].1 += 1; //~ packed
}

union Overlay {
    number: u8,
    flag: bool,
}

#[omp::enable]
fn union(all: &mut [Overlay]) {
    #[omp::parallel]
    #[omp::atomic]
    all[0].number += 1; //~ union field is unsafe
}

#[omp::enable]
fn through_a_shared_reference(rows: &mut [&[u32]]) {
    #[omp::parallel]
    #[omp::atomic]
    rows[0][0] += 1; //~ cannot reach into a `&[u32]`
}
