//! The timing routines.

use std::sync::LazyLock;
use std::time::Instant;

/// The seconds since some moment in the past, which is the same for all threads. It never runs backwards.
///
/// ```
/// let start = omp::wtime();
/// println!("that took {:.6} s", omp::wtime() - start);
/// ```
#[doc(alias("omp_get_wtime", "get_wtime"))]
#[must_use]
pub fn wtime() -> f64 {
    static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
    ORIGIN.elapsed().as_secs_f64()
}

/// The smallest step that [`wtime`] is seen to take, in seconds.
///
/// ```
/// assert!(omp::wtick() > 0.0);
/// ```
#[doc(alias("omp_get_wtick", "get_wtick"))]
#[must_use]
pub fn wtick() -> f64 {
    static TICK: LazyLock<f64> = LazyLock::new(|| {
        let step = |_| {
            let start = Instant::now();
            std::iter::repeat_with(|| start.elapsed()).find(|elapsed| !elapsed.is_zero())
        };
        (0..16).filter_map(step).min().unwrap_or_default().as_secs_f64()
    });
    *TICK
}
