//! Innermost loops, whose subscripts are checked before they start.

use std::collections::HashMap;
use std::ops::Index;
use std::sync::LazyLock;

use omp_tests::on_each_team;

use crate::{assert_panics, table};

const N: usize = 13;

/// Makes a test that runs a loop with its directives and without, and compares the arrays that it writes.
macro_rules! as_serial {
    ($($name:ident [$($clauses:tt)*] |$i:ident, $a:ident, $b:ident| $body:block)*) => {$(
        #[test]
        #[omp::enable]
        fn $name() {
            let $b = table(N * N, |k| k * k % 17);
            let mut $a = table(N * N, |k| k % 5);
            for $i in 1..N - 1 $body
            let expected = $a;
            on_each_team(|| {
                let mut $a = table(N * N, |k| k % 5);
                #[omp::parallel_for($($clauses)*)]
                for $i in 1..N - 1 $body
                assert_eq!($a, expected);
            });
        }
    )*};
}

as_serial! {
    neighbours [] |i, a, b| {
        for j in 1..N - 1 {
            let centre = i * N + j;
            a[centre] += b[centre - N] + b[centre + N] + b[centre - 1] + b[centre + 1];
        }
    }
    backwards_and_in_steps [] |i, a, b| {
        for j in (0..N - 1).rev() {
            a[i * N + j] = a[i * N + j + 1] + b[N * N - 1 - j];
        }
        for j in (i % 2..=N - 1).rev().step_by(2) {
            a[i * N + j] += b[2 * j] + b[j * N + i];
        }
        for j in (0..N).rev().step_by(3) {
            a[i * N + N - 1 - j] += j;
        }
    }
    gathers_of_odd_and_even_length [] |i, a, b| {
        for k in i..2 * i {
            a[i] += b[k] * b[b[k]];
        }
    }
    short_ranges_of_literals [] |i, a, b| {
        for k in 0..2 {
            a[i * N + k] = b[b[i * 2 + k]];
        }
        for k in (1..=7).rev() {
            a[i * N + k] += b[i + k] * b[k];
        }
        for letter in 'a'..='c' {
            a[i * N] += b[i + letter as usize];
        }
    }
    columns [] |i, a, b| {
        for j in 0..N {
            a[j * N + i] = b[i * N + j] + b[i];
        }
    }
    empty_loops_check_nothing [] |i, a, b| {
        for j in i + N..N {
            a[i * N + j] = b[j * 1000] + b[1 / (N - i + 1 + j - j)];
        }
        for j in N..=i {
            a[i * N + j] = b[usize::MAX - j];
        }
    }
    guarded_subscripts_are_left_alone [] |i, a, b| {
        for j in 0..N {
            a[i * N + j] = if j > 0 { b[j - 1] } else { 7 } + usize::from(j < 2 && b[N * N - 2 + j] > 0);
        }
        for j in 0..N {
            if j == 2 {
                break;
            }
            a[i * N + j] += b[N * N - 2 + j];
        }
    }
    guarded_subscripts_that_fit_in_some_rows [] |i, a, b| {
        let mut local = [0; N];
        for j in 0..N {
            if i > 1 && j != i {
                local[j] = b[(i - 2) * N + j] + b[2 * i + 1] + b[i - 2];
            } else if j < 3 {
                local[N - 1 - j] += b[(i + 2) * N + 3 - j * N];
            }
        }
        for j in 0..N {
            if j == i {
                a[i * N] += 1;
                continue;
            }
            if local[j] % 2 == 0 {
                continue;
            }
            a[i * N + j] += local[j] + b[j];
        }
    }
    guarded_writes [] |i, a, b| {
        for j in 0..N {
            if j > 0 && j < N - 1 {
                a[i * N + j] += b[i * N + j - 1] + b[i * N + j + 1];
            }
        }
        for j in 0..N {
            if b[j] % 2 == 0 && j > 0 {
                a[i * N + j] += a[i * N + j - 1];
            }
        }
    }
    guarded_writes_under_disjoint [disjoint(a)] |i, a, b| {
        for j in 0..N * N {
            if j / N == i {
                a[j] += b[j];
            }
        }
    }
    guarded_subscripts_of_other_types [] |i, a, b| {
        let (parts, map) = (1..3, std::collections::BTreeMap::from([(1, 5), (i, 7)]));
        let (mut total, key) = (0, &i);
        for j in 0..N {
            if j > 4 {
                total += b[j] + b[parts.clone()][1];
            }
        }
        for j in 0..N {
            if j > 4 {
                total += b[j] + map[key];
            }
        }
        a[i] = total;
    }
    subscripts_that_the_loop_changes [] |i, a, b| {
        let (mut offset, mut grown) = (N * N - 1, Vec::new());
        for j in 0..N {
            grown.push(j);
            a[i * N + j] = b[offset + j] + grown[j];
            offset -= 1;
        }
    }
    shadowed_names [] |i, a, b| {
        let k = 3;
        for j in 0..N {
            let k = k + j;
            let first = b[k];
            let k = 2 * k;
            a[i * N + j] = first + b[k];
            let j = j % 2;
            a[i * N] += b[N * N - 2 + j];
        }
    }
    a_row_that_nobody_writes [] |i, a, b| {
        for j in 0..N {
            a[i * N + j] += a[j] * b[j];
        }
    }
    signed_counters [] |i, a, b| {
        let (row, n) = (i as i32, N as i32);
        for j in -1..n - 1 {
            a[i * N + (j + 1) as usize] = b[((row - 1) * n + j + 1) as usize] + b[(n * (n - 2 - j)) as usize];
            a[i * N] += b[usize::from((250 + j) as u8) % N];
        }
    }
    red_points [disjoint(a)] |i, a, b| {
        for j in (1 + i % 2..N - 1).step_by(2) {
            a[i * N + j] = a[i * N + j - N] + a[i * N + j + N] + a[i * N + j - 1] + b[j];
        }
    }
    stated_windows [disjoint(a[i * N..i * N + N])] |i, a, b| {
        for k in i * N..i * N + N {
            a[k] += b[k] + a[k - i * N];
        }
    }
}

#[test]
#[omp::enable]
fn rows_of_nested_vectors_are_borrowed_once() {
    on_each_team(|| {
        let (mut a, b) = (vec![vec![1; N]; N], table(N, |i| table(N, |j| i + j)));
        #[omp::parallel_for]
        for i in 1..N {
            for j in 1..N {
                a[i][j] = a[i][j - 1] + b[i - 1][j] - b[i][j - 1] + b[j][0];
            }
            #[omp::simd]
            for j in 0..N {
                a[i][j] += a[0][j];
            }
        }
        assert!(a[1..].iter().all(|row| *row == table(N, |j| 2 + j * (j + 1) / 2)));
    });
}

#[test]
#[omp::enable]
fn a_container_with_its_own_subscripts_is_not_checked() {
    struct FromOne(Vec<usize>);

    impl Index<usize> for FromOne {
        type Output = usize;

        fn index(&self, index: usize) -> &usize {
            &self.0[index - 1]
        }
    }

    impl std::ops::Deref for FromOne {
        type Target = [usize];

        fn deref(&self) -> &[usize] {
            &self.0
        }
    }

    let (b, map, mut sum) = (FromOne(table(N, |k| k)), HashMap::<_, _>::from_iter((0..=N).map(|k| (k, 1))), 0);
    #[omp::parallel_for(reduction(+: sum))]
    for _ in 0..4 {
        for j in 1..=N {
            sum += b[j] + map[&j];
        }
    }
    assert_eq!(sum, 4 * N * (N + 1) / 2);
}

#[test]
#[omp::enable]
fn the_first_subscript_out_of_bounds_is_named() {
    let b = [0; 20];
    let read = |first: usize, stride: usize| {
        let mut sum = 0;
        #[omp::parallel_for(reduction(+: sum))]
        for _ in 0..2 {
            for j in 0..N {
                sum += b[first + stride * j];
            }
        }
        sum
    };
    assert_eq!(read(7, 1), 0);
    assert_panics("the len is 20 but the index is 20", || read(8, 1));
    assert_panics("the len is 20 but the index is 22", || read(1, 3));
    assert_panics("the len is 20 but the index is 25", || read(25, 0));
    assert_panics("the len is 20 but the index is 4611686018427387904", || read(0, 1 << 62));
    assert_panics("`a`", || {
        let mut a = vec![0; N * N - 1];
        #[omp::parallel_for]
        for i in 0..N {
            for j in 0..N {
                a[i * N + j] = 1;
            }
        }
    });
}

#[test]
#[omp::enable]
fn a_guarded_subscript_panics_only_when_it_is_reached() {
    let (x, mut sums) = (table(N, |k| k), [0; 2]);
    let mut sum_below = |limit: usize| {
        #[omp::parallel_for]
        for i in 0..2 {
            let mut sum = 0;
            for j in 0..2 * N {
                if j < limit {
                    sum += x[j];
                }
            }
            sums[i] = sum;
        }
        sums
    };
    assert_eq!(sum_below(N), [N * (N - 1) / 2; 2]);
    assert_panics("the len is 13 but the index is 13", || sum_below(N + 1));
}

#[test]
#[omp::enable]
fn a_guarded_write_beyond_the_array_panics_only_when_it_is_reached() {
    let mut a = vec![0; 2 * N - 1];
    let mut fill_below = |limit: usize| {
        #[omp::parallel_for]
        for i in 0..2 {
            for j in 0..N {
                if j < limit {
                    a[i * N + j] += 1;
                }
            }
        }
        a.iter().sum::<usize>()
    };
    assert_eq!(fill_below(N - 1), 2 * N - 2);
    assert_panics("25", || fill_below(N));
}

#[test]
#[omp::enable]
fn elements_may_guard_a_subscript_of_the_directive_s_own_loop() {
    on_each_team(|| {
        for known in [N / 2, N] {
            let (is_known, values, mut a) = (table(N, |i| i < known), table(known, |i| i + 1), vec![0; N]);
            #[omp::parallel_for]
            for i in 0..N {
                a[i] = if is_known[i] { values[i] } else { 99 };
            }
            #[omp::parallel_for]
            for i in 0..N {
                if !is_known[i] {
                    continue;
                }
                a[i] += values[i];
            }
            assert_eq!(a, table(N, |i| if i < known { 2 * i + 2 } else { 99 }));
        }
    });
}

#[test]
#[omp::enable]
fn nothing_that_an_if_guards_is_evaluated_early() {
    struct Weights {
        offset: usize,
        values: Vec<usize>,
    }
    static WEIGHTS: LazyLock<Weights> = LazyLock::new(|| panic!("there are no weights"));
    let (x, is_weighted, mut sums) = (table(N, |k| k), table(1, |_| false)[0], [0; 2]);
    #[omp::parallel_for]
    for i in 0..2 {
        let mut sum = i;
        for j in 0..N {
            if is_weighted {
                sum += WEIGHTS.values[j];
            }
        }
        for j in 0..N {
            if is_weighted {
                sum += x[j + WEIGHTS.offset];
            }
        }
        sums[i] = sum;
    }
    assert_eq!(sums, [0, 1]);
}

#[test]
#[omp::enable]
fn a_run_that_leaves_its_window_panics() {
    on_each_team(|| {
        let (mut a, ends) = (vec![0; N * N + N], table(N, |i| N + usize::from(i == 5)));
        assert_panics("`a`", || {
            #[omp::parallel_for]
            for i in 0..N {
                for j in 0..ends[i] {
                    a[i * N + j] = 1;
                }
            }
        });
        assert_panics("`a`", || {
            #[omp::parallel_for]
            for i in 0..N {
                for j in 0..ends[i] {
                    a[i * N] += a[i * N + j];
                }
            }
        });
    });
}

#[test]
#[omp::enable]
fn runs_of_two_threads_that_meet_panic() {
    for len in [100, 100_000] {
        let mut a = vec![0; 2 * len + 1];
        assert_panics("`a`", || {
            #[omp::parallel_for(disjoint(a), num_threads(2))]
            for i in 0..2 {
                for j in (0..=len).step_by(2) {
                    a[i * len + j] = 1;
                }
            }
        });
    }
}

#[test]
#[omp::enable]
fn a_static_that_a_call_changes_is_read_in_each_iteration() {
    #[omp::threadprivate]
    static CURSOR: usize = 0;

    #[omp::enable]
    fn advance() -> usize {
        CURSOR += 1;
        0
    }

    let (rows, mut sum) = (table(2 * N + 1, |i| vec![i; N]), 0);
    #[omp::parallel_for(reduction(+: sum), num_threads(1))]
    for _ in 0..1 {
        for j in 0..N {
            sum += advance() + rows[CURSOR][j] + rows[CURSOR + j][0];
        }
    }
    assert_eq!(sum, N * (N + 1) + N * (N - 1) / 2);
}

#[test]
#[omp::enable]
fn a_panic_names_the_line_of_the_subscript() {
    thread_local!(static LINE: std::cell::Cell<u32> = const { std::cell::Cell::new(0) });
    omp_tests::with_env(&[], || {
        std::panic::set_hook(Box::new(|panic| LINE.set(panic.location().map_or(0, |it| it.line()))));
        let (b, mut sum) = ([0; N], 0);
        assert_panics("out of bounds", || {
            #[omp::parallel_for(reduction(+: sum), num_threads(1))]
            for i in 0..2 {
                for j in 0..N {
                    sum += b[i + j];
                }
            }
        });
        assert_eq!(LINE.get(), line!() - 4);
    });
}

macro_rules! with_subscript {
    ($outer:ident, $subscript:expr) => {
        #[test]
        #[omp::enable]
        fn a_variable_of_the_same_name_from_outside_a_macro_does_not_move() {
            let (b, $outer, mut sum) = ([1; N], N - 1, 0);
            #[omp::parallel_for(reduction(+: sum))]
            for _ in 0..2 {
                for j in 0..N {
                    sum += b[$subscript] * j;
                }
            }
            assert_eq!(sum, N * (N - 1));
        }
    };
}
with_subscript!(j, j);
