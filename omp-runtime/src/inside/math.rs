//! What the host gets from its C library or from compiler-builtins. The pass sends such calls here.

macro_rules! from_libm {
    ($parameters:tt: $($double:ident $single:ident),*) => {$(
        from_libm!($double, f64, $parameters);
        from_libm!($single, f32, $parameters);
    )*};
    ($name:ident, $float:ty, ($($parameter:ident),*)) => {
        #[unsafe(export_name = concat!("__omp_", stringify!($name)))]
        extern "C" fn $name($($parameter: $float),*) -> $float {
            libm::$name($($parameter),*)
        }
    };
}

from_libm!((x): acos acosf, acosh acoshf, asin asinf, asinh asinhf, atan atanf, atanh atanhf, cbrt cbrtf, cos cosf);
from_libm!((x): cosh coshf, erf erff, erfc erfcf, exp expf, exp2 exp2f, expm1 expm1f, log logf, log10 log10f);
from_libm!((x): log1p log1pf, log2 log2f, sin sinf, sinh sinhf, tan tanf, tanh tanhf, tgamma tgammaf);
from_libm!((x, y): atan2 atan2f, fdim fdimf, fmod fmodf, hypot hypotf);

macro_rules! for_each_float {
    ($float:ident, $pow:ident, $powi:literal) => {
        const _: () = {
            #[unsafe(export_name = concat!("__omp_", stringify!($pow)))]
            extern "C" fn pow(base: $float, exponent: $float) -> $float {
                // The host's optimiser does the same for a constant exponent.
                if exponent == 2.0 { base * base } else { libm::$pow(base, exponent) }
            }

            #[unsafe(export_name = $powi)]
            extern "C" fn powi(mut base: $float, exponent: i32) -> $float {
                let (mut bits, mut product) = (exponent.unsigned_abs(), 1.0);
                while bits != 0 {
                    if bits & 1 == 1 {
                        product *= base;
                    }
                    base *= base;
                    bits >>= 1;
                }
                if exponent < 0 { 1.0 / product } else { product }
            }

            #[unsafe(export_name = concat!("__omp_uitofp_", stringify!($float)))]
            extern "C" fn from_unsigned(number: u128) -> $float {
                // The top 64 bits round as the whole would, once the lowest of them stands for all those below.
                let shift = 64u32.saturating_sub(number.leading_zeros());
                let is_inexact = number & ((1 << shift) - 1) != 0;
                ((number >> shift) as u64 | u64::from(is_inexact)) as $float * power_of_two(shift as i32) as $float
            }

            #[unsafe(export_name = concat!("__omp_sitofp_", stringify!($float)))]
            extern "C" fn from_signed(number: i128) -> $float {
                let size = from_unsigned(number.unsigned_abs());
                if number < 0 { -size } else { size }
            }

            #[unsafe(export_name = concat!("__omp_fptoui_", stringify!($float)))]
            extern "C" fn to_unsigned(number: $float) -> u128 {
                let number = f64::from(number);
                if number >= power_of_two(128) {
                    return u128::MAX;
                }
                let high = (number * power_of_two(-64)) as u64;
                u128::from(high) << 64 | u128::from((number - high as f64 * power_of_two(64)) as u64)
            }

            #[unsafe(export_name = concat!("__omp_fptosi_", stringify!($float)))]
            extern "C" fn to_signed(number: $float) -> i128 {
                let size = to_unsigned(number.abs());
                if number < 0.0 { 0i128.saturating_sub_unsigned(size) } else { 0i128.saturating_add_unsigned(size) }
            }
        };
    };
}

for_each_float!(f64, pow, "__omp_powi");
for_each_float!(f32, powf, "__omp_powif");

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((f64::MAX_EXP - 1 + exponent) as u64) << (f64::MANTISSA_DIGITS - 1))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __omp_memcmp(a: *const u8, b: *const u8, bytes: usize) -> i32 {
    // SAFETY: as for C's `memcmp`.
    let difference = |index| unsafe { i32::from(*a.add(index)) - i32::from(*b.add(index)) };
    (0..bytes).map(difference).find(|&difference| difference != 0).unwrap_or(0)
}
