//! Each region, at each set of types, has a kernel of its own.

use std::ops::Mul;

use omp_tests::with_env;

use crate::everywhere;

#[omp::target_teams_loop]
fn square<T: omp::Map + Copy + Mul<Output = T> + Send + Sync>(values: &mut [T]) {
    for i in 0..values.len() {
        values[i] = values[i] * values[i];
    }
}

#[test]
fn a_generic_region_has_a_kernel_for_each_type() {
    everywhere(|| {
        let (mut whole, mut real, mut complex) = ([3u32, 4], [1.5f32], [num_complex::Complex::new(0.0, 2.0)]);
        square(&mut whole);
        square(&mut real);
        square(&mut complex);
        assert_eq!((whole, real, complex[0].re), ([9, 16], [2.25], -4.0));
    });
}

#[test]
#[omp::enable]
#[rustfmt::skip]
fn two_regions_on_one_line_differ() {
    everywhere(|| {
        let a = #[omp::target] { 1 }; let b = #[omp::target] { 2 };
        assert_eq!((a, b), (1, 2));
    });
}

#[test]
fn regions_that_one_macro_writes_differ() {
    macro_rules! constants {
        ($($name:ident = $value:literal),*) => {$(
            #[omp::enable]
            fn $name() -> u8 {
                #[omp::target]
                { $value }
            }
        )*};
    }
    constants!(one = 1, two = 2);
    everywhere(|| assert_eq!((one(), two()), (1, 2)));
}

#[test]
fn regions_stand_in_trait_defaults_and_in_drop() {
    #[omp::enable]
    trait Sides {
        const COUNT: usize;

        fn perimeter(side: usize) -> usize {
            #[omp::target]
            {
                Self::COUNT * side
            }
        }
    }
    struct Polygon<'a, const N: usize>(&'a mut usize);
    impl<const N: usize> Sides for Polygon<'_, N> {
        const COUNT: usize = N;
    }
    #[omp::enable]
    impl<const N: usize> Drop for Polygon<'_, N> {
        fn drop(&mut self) {
            #[omp::target]
            {
                *self.0 += N;
            }
        }
    }
    everywhere(|| {
        let mut sides = 0;
        drop(Polygon::<3>(&mut sides));
        drop(Polygon::<4>(&mut sides));
        assert_eq!((sides, Polygon::<3>::perimeter(5), Polygon::<4>::perimeter(5)), (7, 15, 20));
    });
}

#[test]
fn a_region_that_is_generic_over_closures_tells_them_apart() {
    #[omp::enable]
    fn apply<F: Fn(u32) -> u32 + Copy + Sync>(function: F, x: u32) -> u32 {
        #[omp::target]
        {
            function(x)
        }
    }
    everywhere(|| assert_eq!((apply(|x| x + 1, 5), apply(|x| x * 2, 5)), (6, 10)));
}

#[test]
fn several_threads_launch_at_once() {
    everywhere(|| {
        let device = omp::default_device();
        std::thread::scope(|scope| {
            for base in 2..6u32 {
                scope.spawn(move || {
                    omp::set_default_device(device);
                    let mut values = [base; 100];
                    (0..3).for_each(|_| square(&mut values));
                    assert_eq!(values, [base.pow(8); 100]);
                });
            }
        });
    });
}

#[test]
fn the_verbose_display_lists_the_entries() {
    let variables = [("OMP_EMULATED_DEVICES", "1"), ("OMP_DISPLAY_ENV", "verbose")];
    let Some(output) = with_env(&variables, || square(&mut [1u32])) else { return };
    let text = String::from_utf8(output.stderr).unwrap();
    assert_eq!(text.matches("__omp_offloading_omp_tests_entries_square_l").count(), 3, "{text}");
}
