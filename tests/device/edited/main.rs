//! `.ci/devices` builds this as a user's package, edits `OFFSETS`, and builds it again.

const OFFSETS: [usize; 2] = [0, 10];

#[inline(never)]
fn offset(number: usize) -> usize {
    OFFSETS[number.min(1)]
}

#[omp::target_teams_loop]
fn double(numbers: &mut [usize]) {
    for number in numbers.iter_mut() {
        *number *= 2;
    }
}

#[omp::target_teams_loop]
fn shift(numbers: &mut [usize]) {
    for number in numbers.iter_mut() {
        *number += offset(*number);
    }
}

fn main() {
    let (mut doubled, mut shifted) = ([1, 2], [1, 2]);
    double(&mut doubled);
    shift(&mut shifted);
    println!("{doubled:?} {shifted:?}");
}
