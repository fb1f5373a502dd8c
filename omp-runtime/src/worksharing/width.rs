//! Which copy of a loop this CPU runs best.

/// The vector instructions that a copy of a loop is built with.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Width {
    /// Too narrow to be worth a copy of its own.
    Narrow,
    /// AVX2 on x86-64, and those of the build's target elsewhere.
    Usual,
    /// AVX-512, which may move a vector in two halves.
    Wide,
    /// AVX-512 that loads and stores whole vectors, even across cache lines, faster than AVX2 moves the same data.
    Full,
}

/// What a loop's body gains from the widest vectors.
pub trait Appetite: Copy {
    /// Whether it gains on every CPU that has them.
    const COMPUTES: bool = false;
    /// Whether it gains on one that also moves them faster.
    const STREAMS: bool = false;
}

/// Too little to be worth the time that one more copy takes to build.
#[derive(Clone, Copy)]
pub struct Slight;

/// It goes along its arrays element by element.
#[derive(Clone, Copy)]
pub struct Streaming;

/// It computes more than it moves data.
#[derive(Clone, Copy)]
pub struct Computing;

impl Appetite for Slight {}

impl Appetite for Streaming {
    const STREAMS: bool = true;
}

impl Appetite for Computing {
    const COMPUTES: bool = true;
}

impl Width {
    #[cfg(all(target_arch = "x86_64", not(omp_device)))]
    #[inline(never)]
    pub(super) fn best() -> Self {
        use std::arch::is_x86_feature_detected as has;
        static BEST: std::sync::LazyLock<Width> = std::sync::LazyLock::new(|| {
            let has_avx2 =
                has!("avx2") && has!("fma") && has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt");
            let has_avx512 = has!("avx512f") && has!("avx512bw") && has!("avx512dq") && has!("avx512vl");
            // VBMI2 came with Ice Lake and Zen 4. Before those, wide vectors lower the clock of the whole chip.
            match (has_avx2, has_avx512 && has!("avx512vbmi2")) {
                // VP2INTERSECT marks Zen 5, and one older line of laptops. A virtual machine hides the CPUID bit for
                // the width of the data path.
                (true, true) if has!("avx512vp2intersect") => Width::Full,
                (true, true) => Width::Wide,
                (true, false) => Width::Usual,
                (false, _) => Width::Narrow,
            }
        });
        *BEST
    }

    #[cfg(not(all(target_arch = "x86_64", not(omp_device))))]
    #[inline(always)]
    pub(super) fn best() -> Self {
        Self::Usual
    }
}
