//! What a region takes when no clause says: every kind of binding and use.

use num_complex::Complex;

use crate::{assert_panics, everywhere, on_each_device};

#[test]
#[omp::enable]
fn what_is_read_goes_in_and_what_is_written_comes_back() {
    everywhere(|| {
        let (scale, flag, letter, word) = (2.0, true, 'é', "four");
        let (array, vector) = ([1.0, 2.0], vec![3.0, 4.0]);
        let (slice, boxed) = (&vector[1..], Box::new([5.0]));
        let (mut sum, mut seen, mut grid) = (0.0, false, [[0usize; 2]; 2]);
        #[omp::target]
        {
            sum += scale * (array[1] + vector[0] + slice[0] + boxed[0]);
            seen = flag && letter.len_utf8() == 2;
            grid[1][0] = word.len();
        }
        assert_eq!((sum, seen, grid), (28.0, true, [[0, 0], [4, 0]]));
    });
}

fn double(values: &mut [i32]) {
    values.iter_mut().for_each(|value| *value *= 2);
}

#[omp::enable]
fn through_parameters(passed: &mut [i32], indexed: &mut Vec<i32>, looped: &mut [i32], count: &mut usize) {
    #[omp::target]
    {
        double(passed);
        indexed[0] = 7;
        for value in looped {
            *value += 1;
            *count += 1;
        }
    }
    indexed.push(8);
}

#[test]
#[omp::enable]
fn writes_through_references_come_back() {
    everywhere(|| {
        let (mut a, mut b, mut c, mut count) = ([1, 2], vec![0], [4, 5, 6], 0);
        through_parameters(&mut a, &mut b, &mut c, &mut count);
        assert_eq!((a, b, c, count), ([2, 4], vec![7, 8], [5, 6, 7], 3));

        let (low, high) = c.split_at_mut(1);
        #[omp::target]
        {
            double(low);
            high.reverse();
        }
        assert_eq!(c, [10, 7, 6]);
    });
}

struct Solver {
    name: std::rc::Rc<str>,
    step: f64,
    u: Vec<f64>,
    v: Vec<f64>,
}

#[omp::enable]
impl Solver {
    fn advance(&mut self) {
        #[omp::target]
        {
            for i in 0..self.u.len() {
                self.u[i] += self.step * self.v[i];
            }
            self.v.fill(0.0);
        }
    }

    fn total(&self) -> f64 {
        #[omp::target]
        {
            self.u.iter().sum()
        }
    }
}

#[test]
fn only_the_fields_that_a_region_uses_need_be_mapped_data() {
    everywhere(|| {
        let mut solver = Solver { name: "host only".into(), step: 0.5, u: vec![1.0, 2.0], v: vec![2.0, 4.0] };
        solver.advance();
        solver.advance();
        assert_eq!((solver.total(), &*solver.name), (6.0, "host only"));
    });
}

#[omp::enable]
fn sum<T: omp::Map + Copy + std::iter::Sum>(values: &[T]) -> T {
    #[omp::target]
    {
        values.iter().copied().sum()
    }
}

fn sum_of_pod<T: bytemuck::Pod + Send + Sync + std::iter::Sum>(values: &[T]) -> T {
    sum(values)
}

#[test]
fn generic_code_maps_numbers_and_plain_data() {
    everywhere(|| {
        assert_eq!(sum(&[1u128 << 100, 2]), (1 << 100) + 2);
        assert_eq!(sum_of_pod(&[Complex::new(1.0f32, 2.0); 2]), Complex::new(2.0, 4.0));
        assert_eq!(sum::<u8>(&[]), 0);
    });
}

#[omp::enable]
fn apply(values: &mut [i32], function: impl Fn(i32) -> i32 + Sync) {
    #[omp::target]
    for value in values.iter_mut() {
        *value = function(*value);
    }
}

#[test]
#[omp::enable]
fn closures_cross_with_what_they_capture() {
    everywhere(|| {
        let (mut values, offsets, scale) = ([1, -2], vec![10, 20], 3);
        apply(&mut values, i32::abs);
        apply(&mut values, |value| value + 1);

        let negate = |value: i32| -value;
        let scaled = move |value| value * scale;
        let shifted = |at: usize, value: i32| scaled(value) + offsets[at];
        let mut calls = 0;
        let mut count = || calls += 1;
        #[omp::target]
        for at in 0..2 {
            values[at] = Some(shifted(at, values[at])).map_or(0, negate);
            count();
        }
        assert_eq!((values, calls), ([-16, -29], 2));
    });
}

#[test]
#[omp::enable]
fn macros_and_struct_shorthand_see_the_device_copy() {
    #[derive(Debug, PartialEq, omp::Map)]
    struct Point {
        x: i32,
    }
    macro_rules! bump {
        ($place:expr) => {
            $place += 1
        };
    }
    everywhere(|| {
        let (mut x, limit, range) = (1, 5, 0..3);
        let point = #[omp::target]
        {
            for _ in range {
                bump!(x);
            }
            assert!(x < limit, "{x} is past {limit}");
            Point { x }
        };
        assert_eq!((point, x), (Point { x: 4 }, 4));
    });
}

#[derive(omp::Map)]
struct Account {
    balance: i32,
    pending: Option<i32>,
}

#[derive(Debug, PartialEq, omp::Map)]
struct Overdrawn;

#[omp::enable]
impl Account {
    fn settle(&mut self) -> Result<i32, Overdrawn> {
        #[omp::target]
        {
            let Self { balance, pending } = self;
            *balance += pending.take().unwrap_or(0);
            if *balance < 0 { Err(Overdrawn) } else { Ok(*balance) }
        }
    }
}

#[test]
fn a_pattern_writes_through_a_reference() {
    everywhere(|| {
        let mut account = Account { balance: 1, pending: Some(2) };
        assert_eq!((account.settle(), account.pending), (Ok(3), None));
        account.pending = Some(-4);
        assert_eq!((account.settle(), account.balance), (Err(Overdrawn), -1));
    });
}

#[test]
#[omp::enable]
fn large_and_overaligned_values_keep_their_layout() {
    #[derive(omp::Map)]
    #[repr(align(1024))]
    struct Page(u8);
    everywhere(|| {
        let (pages, table, wide) = (vec![Page(1), Page(2)], [7u64; 100], [[1u64; 30]; 1]);
        let (wider, widest) = (wide, wide);
        let seen = #[omp::target]
        {
            (pages.as_ptr().addr() % 1024, pages[1].0, table[99] + wide[0][29] + wider[0][0] + widest[0][1])
        };
        assert_eq!(seen, (0, 2, 10));
    });
}

#[test]
#[omp::enable]
fn a_length_never_comes_back() {
    on_each_device(|| {
        let mut a = vec![1, 2, 3];
        assert_panics(&["`a` had", "resized", "on the host"], || {
            #[omp::target]
            a.truncate(1);
        });
        assert_eq!(a, [1, 2, 3]);
    });
}
