//! A panic in a construct has the line that it would have without the directive.

use std::hint::black_box;
use std::panic::catch_unwind;

use omp_tests::with_env;

/// Marks its line as that of the next panic.
macro_rules! here {
    () => {
        eprintln!("expect {}:{}:", file!(), line!())
    };
}

#[rustfmt::skip]
#[omp::enable]
fn fail(case: u32) {
    let (mut a, mut x, zero) = (vec![1u32; 4], 5u32, black_box(0));
    match case {
        0 => { here!(); #[omp::target] { a[black_box(9)] = 1; } }
        1 => { here!(); #[omp::target] { x /= zero; } }
        2 => { here!(); #[omp::parallel_for] for i in 0..1 { a[i] = 1 + a[i] / zero; } }
        3 => { here!(); #[omp::parallel] #[omp::single] { x = 1 + x / zero; } }
        _ => { here!(); #[omp::parallel(num_threads(1))] #[omp::atomic] x /= zero; }
    }
    black_box((a, x));
}

#[test]
fn panics_keep_their_line() {
    let Some(output) = with_env(&[], || (0..5).for_each(|case| assert!(catch_unwind(|| fail(case)).is_err()))) else {
        return;
    };
    let stderr = String::from_utf8_lossy(&output.stderr);
    let cases: Vec<_> = stderr.split("expect ").skip(1).map(|case| case.split_once('\n').unwrap()).collect();
    assert_eq!(cases.len(), 5, "{stderr}");
    for (line, report) in cases {
        assert!(report.contains(&format!("panicked at {line}")), "{line}\n{report}");
    }
}
