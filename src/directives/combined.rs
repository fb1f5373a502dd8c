//! Combined directives, each of which is short for its leaves nested in order.

/// The summary of a combined directive.
macro_rules! summary {
    ($first:ident $($leaf:ident)*) => {
        concat!(
            "Short for ", page_of!($first), $(" around ", page_of!($leaf),)* ".\n\n",
            "It takes the clauses of its parts, and gives each to the parts that OpenMP names.\n\n",
        )
    };
}

macro_rules! page_of {
    (r#loop) => {
        "[`loop`](macro@crate::loop)"
    };
    ($leaf:ident) => {
        concat!("[`", stringify!($leaf), "`](macro@crate::", stringify!($leaf), ")")
    };
}

// An attribute on a `use` finds a macro only by its path.
use {page_of, summary};

macro_rules! loops {
    ($($name:ident: $($leaf:ident)* $(, in $outer:ident)?;)*) => {$(
        #[doc = summary!($($leaf)*)]
        /// ```
        /// # #[omp::enable] fn main() {
        /// let mut squares = [0; 100];
        $(#[doc = concat!("#[omp::", stringify!($outer), "]")])?
        #[doc = concat!("#[omp::", stringify!($name), "]")]
        /// for i in 0..100 {
        ///     squares[i] = i * i;
        /// }
        /// assert_eq!(squares[12], 144);
        /// # }
        /// ```
        pub use omp_macros::$name;
    )*};
}

macro_rules! blocks {
    ($($name:ident: $($leaf:ident)*;)*) => {$(
        #[doc = summary!($($leaf)*)]
        /// ```
        /// # #[omp::enable] fn main() {
        /// let mut largest = 0usize;
        #[doc = concat!("#[omp::", stringify!($name), "(reduction(max: largest))]")]
        /// {
        ///     largest = largest.max(omp::num_teams() * omp::num_threads());
        /// }
        /// assert!(largest >= 1);
        /// # }
        /// ```
        pub use omp_macros::$name;
    )*};
}

loops! {
    distribute_parallel_for: distribute parallel for_loop, in teams;
    distribute_parallel_for_simd: distribute parallel for_loop simd, in teams;
    distribute_simd: distribute simd, in teams;
    for_loop_simd: for_loop simd, in parallel;
    for_simd: for_loop simd, in parallel;
    masked_taskloop: masked taskloop, in parallel;
    masked_taskloop_simd: masked taskloop simd, in parallel;
    master_taskloop: master taskloop, in parallel;
    master_taskloop_simd: master taskloop simd, in parallel;
    parallel_for_simd: parallel for_loop simd;
    parallel_loop: parallel r#loop;
    parallel_masked_taskloop: parallel masked taskloop;
    parallel_masked_taskloop_simd: parallel masked taskloop simd;
    parallel_master_taskloop: parallel master taskloop;
    parallel_master_taskloop_simd: parallel master taskloop simd;
    target_parallel_for: target parallel for_loop;
    target_parallel_for_simd: target parallel for_loop simd;
    target_parallel_loop: target parallel r#loop;
    target_simd: target simd;
    target_teams_distribute: target teams distribute;
    target_teams_distribute_parallel_for: target teams distribute parallel for_loop;
    target_teams_distribute_parallel_for_simd: target teams distribute parallel for_loop simd;
    target_teams_distribute_simd: target teams distribute simd;
    target_teams_loop: target teams r#loop;
    taskloop_simd: taskloop simd;
    teams_distribute: teams distribute;
    teams_distribute_parallel_for: teams distribute parallel for_loop;
    teams_distribute_parallel_for_simd: teams distribute parallel for_loop simd;
    teams_distribute_simd: teams distribute simd;
    teams_loop: teams r#loop;
}

blocks! {
    parallel_masked: parallel masked;
    parallel_master: parallel master;
    target_parallel: target parallel;
    target_teams: target teams;
}

#[doc = summary!(parallel sections)]
/// ```
/// # #[omp::enable] fn main() {
/// let (mut a, mut b) = (vec![3, 1, 2], vec![9, 8]);
/// #[omp::parallel_sections]
/// {
///     #[omp::section]
///     a.sort();
///     #[omp::section]
///     b.sort();
/// }
/// assert_eq!((a, b), (vec![1, 2, 3], vec![8, 9]));
/// # }
/// ```
pub use omp_macros::parallel_sections;
