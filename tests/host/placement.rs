//! What a directive may sit on, and the ways to spell it.

use omp_tests::on_each_team;

use crate::table;

#[omp::parallel_for(reduction(+: sum))]
fn dot(x: &[f64], y: &[f64]) -> f64 {
    let mut sum = 0.0;
    for i in 0..x.len() {
        sum += x[i] * y[i];
    }
    sum
}

#[omp::enable]
mod generic {
    pub trait Field: Sync {
        fn at(&self, i: usize) -> usize;

        fn sample(&self, into: &mut [usize]) {
            #[omp::parallel_for]
            for i in 0..into.len() {
                into[i] = self.at(i);
            }
        }
    }

    impl<F: Fn(usize) -> usize + Sync> Field for F {
        fn at(&self, i: usize) -> usize {
            self(i)
        }
    }

    pub fn map<T: Sync, U: Send, const N: usize>(from: &[T; N], into: &mut [U; N], f: impl Fn(&T) -> U + Sync) {
        #[omp::parallel_for]
        for i in 0..N {
            into[i] = f(&from[i]);
        }
    }

    pub fn sum<T: Copy + Default + std::ops::AddAssign + Send + Sync>(values: &[T]) -> T {
        let mut sum = T::default();
        #[omp::parallel_for(reduction(+: sum))]
        for i in 0..values.len() {
            sum += values[i];
        }
        sum
    }
}

#[test]
fn on_functions_traits_and_generic_code() {
    on_each_team(|| {
        assert_eq!(dot(&[2.0; 100], &[3.0; 100]), 600.0);
        let (mut samples, mut words) = ([0; 9], [const { String::new() }; 9]);
        generic::Field::sample(&|i| i * i, &mut samples);
        generic::map(&samples, &mut words, usize::to_string);
        assert_eq!(words[8], "64");
        assert_eq!((generic::sum(&samples), generic::sum(&[0.5f32; 40])), (204, 20.0));
    });
}

#[test]
#[omp::enable]
fn on_closures() {
    on_each_team(|| {
        let (x, mut s) = (table(10, |i| i), 0);
        let mut add = #[omp::parallel_for(reduction(+: s))]
        |i: usize| s += x[i];
        add(0..10);
        add(8..10);
        assert_eq!(s, 62);

        let mut grid = [[0; 4]; 3];
        let mut fill = #[omp::parallel_for(collapse(2))]
        |i: usize, j: usize| {
            if i == j {
                return;
            }
            grid[i][j] = 1;
        };
        fill(0..3, 1..4);
        assert_eq!(grid, [[0, 1, 1, 1], [0, 0, 1, 1], [0, 1, 0, 1]]);

        let mut total = 0;
        let mut meet = #[omp::parallel(reduction(+: total))]
        |each: usize| total += each;
        meet(3);
        assert_eq!(total, 3 * omp::max_threads());
    });
}

#[test]
#[omp::enable]
fn as_pragma_text_and_stacked() {
    on_each_team(|| {
        let (mut a, mut sum) = (vec![0; 20], 0);
        #[omp::directive(parallel for schedule(static) shared(a))]
        for i in 0..20 {
            a[i] = i;
        }
        #[omp::parallel]
        #[omp::for_loop(schedule(dynamic, 2) reduction(+: sum))]
        for i in 0..20 {
            sum += a[i];
        }
        #[omp::directive(parallel)]
        #[omp::directive(single)]
        for x in &mut a {
            *x += sum;
        }
        assert_eq!(a, table(20, |i| 190 + i));
    });
}

#[test]
#[omp::enable]
fn on_the_arms_of_a_match_and_the_tail_of_a_block() {
    on_each_team(|| {
        let mut a = vec![0; 8];
        for pass in 0..2 {
            match pass {
                0 =>
                {
                    #[omp::parallel_for]
                    for i in 0..8 {
                        a[i] += 1
                    }
                }
                _ =>
                {
                    #[omp::parallel_for]
                    for i in 0..8 {
                        if i < 4 { a[i] += 1 } else { a[i] *= 5 }
                    }
                }
            }
        }
        assert_eq!(a, [2, 2, 2, 2, 5, 5, 5, 5]);
    });
}

#[test]
#[omp::enable]
fn around_macros_of_the_users() {
    macro_rules! square {
        ($x:expr) => {
            $x * $x
        };
    }
    macro_rules! set {
        ($place:expr, $value:expr) => {
            $place = $value
        };
    }
    on_each_team(|| {
        let (x, mut y, mut names) = (table(8, |i| i), vec![0; 8], vec![String::new(); 8]);
        let mut scale = 1;
        scale += 1;
        #[omp::parallel_for]
        for i in 0..8 {
            set!(y[i], square!(x[i]) * scale);
            names[i] = format!("{scale}:{}", y[i]);
            assert!(matches!(y[i], 0..100));
        }
        assert_eq!(names[7], "2:98");
    });
}
