//! The Rust that a region may use.

use glam::{Mat4, Vec4};
use num_complex::Complex;

use crate::everywhere;

macro_rules! float_methods {
    ($name:ident, $float:ident, $tolerance:literal) => {
        #[test]
        #[omp::enable]
        fn $name() {
            #[rustfmt::skip]
            fn all(x: $float, y: $float) -> [$float; 40] {
                [
                    x.sin(), x.cos(), x.tan(), x.asin(), x.acos(), x.atan(), x.atan2(y), x.sinh(), x.cosh(), x.tanh(),
                    x.asinh(), y.acosh(), x.atanh(), x.exp(), x.exp2(), x.exp_m1(), y.ln(), y.log2(), y.log10(),
                    x.ln_1p(), y.log(7.0), y.powf(x), y.powi(y as i32 - 5), y.sqrt(), x.cbrt(), x.hypot(y), y % x,
                    y.rem_euclid(x), y.div_euclid(x), y.floor(), y.ceil(), y.round(), y.round_ties_even(), y.trunc(),
                    x.mul_add(y, x), y.copysign(x), x.signum(), x.max($float::NAN), (y * 1e9).sin_cos().1,
                    ((x * 1e30) as i128 / 3) as $float,
                ]
            }
            everywhere(|| {
                let (inputs, mut found) = ([[0.3, 2.5], [-0.9, 1.5], [0.01, 12.25]], [[0.0; 40]; 3]);
                #[omp::target_teams_loop]
                for i in 0..3 {
                    found[i] = all(inputs[i][0], inputs[i][1]);
                }
                for ([x, y], found) in inputs.into_iter().zip(found) {
                    for (method, (found, exact)) in found.into_iter().zip(all(x, y)).enumerate() {
                        assert!((found - exact).abs() <= $tolerance * exact.abs(), "{method}: {found}, not {exact}");
                    }
                }
            });
        }
    };
}

float_methods!(the_methods_of_f64_work, f64, 1e-14);
float_methods!(the_methods_of_f32_work, f32, 1e-5);

#[test]
#[omp::enable]
fn other_crates_and_the_core_library_work() {
    fn work(seed: u32) -> [u64; 4] {
        let mut keys: [u32; 24] = std::array::from_fn(|k| (k as u32 + seed).wrapping_mul(2_654_435_761));
        keys.sort_unstable();
        let point = (Mat4::from_scale([2.0, 3.0, 4.0].into()) * Vec4::splat(seed as f32)).min(Vec4::splat(10.0));
        let wide = u128::from(keys[23]).pow(3) % 1_000_000_007;
        [
            keys[7].into(),
            point.element_sum() as u64,
            Complex::new(seed as i64, 2).powu(3).norm_sqr() as u64,
            wide as u64,
        ]
    }
    everywhere(|| {
        let mut found = [[0; 4]; 5];
        #[omp::target_teams_loop]
        for i in 0..5 {
            found[i] = work(i as u32);
        }
        assert_eq!(found, [0, 1, 2, 3, 4].map(work));
    });
}

#[test]
#[omp::enable]
fn recursion_and_dyn_work() {
    fn ackermann(m: u32, n: u32) -> u32 {
        if m == 0 { n + 1 } else { ackermann(m - 1, if n == 0 { 1 } else { ackermann(m, n - 1) }) }
    }
    everywhere(|| {
        let mut found = [0; 4];
        #[omp::target_teams_loop]
        for i in 0..4 {
            let steps: [&dyn Fn(u32) -> u32; 2] = [&|n| ackermann(2, n), &|n| n * i as u32];
            found[i] = std::hint::black_box(steps)[i % 2](i as u32);
        }
        assert_eq!(found, [3, 1, 7, 9]);
    });
}

#[test]
#[omp::enable]
fn each_println_comes_out_whole() {
    let output = everywhere(|| {
        #[omp::target_teams_loop]
        for i in 0..3 {
            println!("\n{i} {:.2} {:é<150?}", f64::from(i) / 3.0, i);
        }
        #[omp::target]
        eprintln!("to standard error");
    });
    let Some(output) = output else { return };
    let [stdout, stderr] = [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    let devices = stderr.matches("on device").count();
    for i in 0..3 {
        let line = format!("{i} {:.2} {:é<150?}", f64::from(i) / 3.0, i);
        assert_eq!(stdout.lines().filter(|printed| *printed == line).count(), devices, "{stdout}");
    }
    assert_eq!(stderr.matches("to standard error\n").count(), devices);
}
