//! Each form of statement gives what the plain statement gives.

use std::mem;

#[test]
#[omp::enable]
fn compound_assignments() {
    let mut x = 100i64;
    #[omp::atomic]
    x += 20;
    #[omp::atomic(update)]
    x -= &8;
    #[omp::atomic(seq_cst)]
    x *= 3;
    #[omp::atomic(acq_rel)]
    x /= 2;
    #[omp::atomic]
    x %= 100;
    #[omp::atomic]
    x <<= 3u8;
    #[omp::atomic]
    x >>= 1;
    #[omp::atomic]
    x |= 5;
    #[omp::atomic]
    x &= 0xfd;
    #[omp::atomic]
    x ^= 0x40;
    assert_eq!(x, ((((112 * 3 / 2 % 100) << 2) | 5) & 0xfd) ^ 0x40);
}

#[test]
#[omp::enable]
fn assignments_that_use_the_target() {
    let (mut x, mut y, mut flag) = (10u32, 1.5f64, true);
    #[omp::atomic]
    x = 25 - x;
    assert_eq!(x, 15);
    #[omp::atomic]
    x = 2 + x;
    #[omp::atomic]
    x = x - 3 - 4;
    assert_eq!(x, 10);
    #[omp::atomic]
    x = x.wrapping_sub(11);
    #[omp::atomic]
    x = x.min(70);
    #[omp::atomic]
    x = std::cmp::max(x, 7) * (x + 1);
    #[omp::atomic]
    y = 3.0 / y;
    #[omp::atomic]
    y = y.max(f64::NAN);
    #[omp::atomic]
    flag = !flag;
    #[omp::atomic]
    flag = flag || x > 0;
    assert_eq!((x, y, flag), (70 * 71, 2.0, true));
}

#[test]
#[omp::enable]
fn reads_and_writes() {
    let (constant, mut a) = (7u8, [0.0f32; 2]);
    #[omp::atomic(read, acquire)]
    let v = constant;
    #[omp::atomic(write release)]
    a[1] = f32::from(v);
    #[omp::atomic(read)]
    a[0] = a[1];
    omp::flush!();
    omp::flush!(a);
    omp::flush!(acq_rel);
    #[omp::atomic]
    let w = a[0];
    assert_eq!(w, 7.0);
}

#[test]
#[omp::enable]
fn captures_see_the_value_before_or_after() {
    let mut x = 1;
    let (before, after, swapped);
    #[omp::atomic(capture)]
    {
        before = x;
        x += 10;
    }
    #[omp::atomic(capture)]
    {
        x *= 2;
        after = x;
    }
    #[omp::atomic(capture)]
    {
        swapped = x;
        x = 5;
    }
    #[omp::atomic(capture)]
    let replaced = mem::replace(&mut x, 6);
    let tail = #[omp::atomic(capture)]
    {
        x -= 2;
        x
    };
    assert_eq!([before, after, swapped, replaced, tail, x], [1, 22, 22, 5, 4, 4]);
}

#[test]
#[omp::enable]
fn comparisons_store_only_when_they_hold() {
    let (mut x, mut seen) = (5, 0);
    #[omp::atomic(compare)]
    if x < 3 {
        x = 3;
    }
    #[omp::atomic(compare, weak, seq_cst, fail(acquire))]
    x = if x == 5 { 6 } else { x };
    assert_eq!(x, 6);
    for (expected, outcome) in [(6, (true, 9, 0)), (6, (false, 9, 9))] {
        let won;
        #[omp::atomic(compare, capture)]
        {
            won = x == expected;
            if won {
                x = 9;
            } else {
                seen = x;
            }
        }
        assert_eq!((won, x, seen), outcome);
    }
}

#[test]
#[omp::enable]
fn the_subscript_and_the_operand_are_evaluated_once() {
    let (mut a, calls) = ([0.5f64; 3], std::cell::Cell::new(0));
    let next = || calls.replace(calls.get() + 1);
    #[omp::atomic]
    a[next()] = a[next()].max(4.0 + next() as f64 * 0.0 + 1.0).min(9.0);
    assert_eq!((a, calls.get()), ([0.5, 5.0, 0.5], 2));
}

#[test]
#[cfg(debug_assertions)]
#[should_panic(expected = "attempt to add with overflow")]
#[omp::enable]
fn overflow_panics_as_the_plain_statement_does() {
    let mut x = u8::MAX;
    #[omp::atomic]
    x += 1;
}

#[test]
#[omp::enable]
fn a_reference_needs_no_star_where_rust_needs_none() {
    let x = &mut 9u32;
    #[omp::atomic]
    *x = x.min(4);
    #[omp::atomic(capture)]
    let old = mem::replace(x, 1);
    assert_eq!((old, *x), (4, 1));
}
