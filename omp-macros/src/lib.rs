//! The directives of the `omp` crate. Depend on `omp`, not on this crate.
//!
//! `enable` finds the functions. In each, `lower` parses the directives into the tree of `syntax` and leaves markers,
//! and `expand` replaces the markers by calls to the runtime. `walk` is the traversal that the stages share.

#![allow(dead_code, unused_imports)]

mod check;
mod conditional;
mod context;
mod enable;
mod expand;
mod lower;
#[cfg(test)]
mod soup;
mod syntax;
mod walk;

use proc_macro::TokenStream;

/// Expands the directives inside a `fn`, an `impl`, a `trait` or an inline `mod`.
#[proc_macro_attribute]
pub fn enable(arguments: TokenStream, item: TokenStream) -> TokenStream {
    enable::item(arguments.into(), item.into()).into()
}

/// Gives each thread its own copy of a static, which enabled code reads and writes as a plain variable.
///
/// A copy is built when its thread first uses it, lasts from region to region, and is dropped with the thread.
/// The name must be in upper case.
///
/// ```
/// #[omp::threadprivate]
/// static CALLS: usize = 0;
///
/// #[omp::enable]
/// fn main() {
///     CALLS += 1;
///     assert_eq!((CALLS, std::thread::spawn(|| CALLS).join().unwrap()), (1, 0));
/// }
/// ```
#[proc_macro_attribute]
pub fn threadprivate(arguments: TokenStream, item: TokenStream) -> TokenStream {
    match expand::threadprivate::declare(arguments.into(), item.clone().into()) {
        Ok(constant) => constant.into(),
        Err(error) => TokenStream::from_iter([item, error.into_compile_error().into()]),
    }
}

/// Declares directives that are attributes. Inside enabled code they are taken out before rustc sees them.
macro_rules! attributes {
    ($($name:ident)*) => {$(
        #[doc = concat!("The `", stringify!($name), "` directive.")]
        #[proc_macro_attribute]
        pub fn $name(arguments: TokenStream, item: TokenStream) -> TokenStream {
            enable::directive_on_item(stringify!($name), arguments.into(), item.into()).into()
        }
    )*};
}

/// Declares stand-alone directives. Inside enabled code they are taken out before rustc sees them.
macro_rules! standalone {
    ($($name:ident)*) => {$(
        #[doc = concat!("The `", stringify!($name), "` directive.")]
        #[proc_macro]
        pub fn $name(arguments: TokenStream) -> TokenStream {
            enable::standalone(stringify!($name), &arguments.into()).into()
        }
    )*};
}

attributes! {
    allocate atomic critical directive distribute distribute_parallel_for distribute_parallel_for_simd distribute_simd
    for_loop for_loop_simd for_simd r#loop masked masked_taskloop masked_taskloop_simd master master_taskloop
    master_taskloop_simd ordered parallel parallel_for parallel_for_simd parallel_loop parallel_masked
    parallel_masked_taskloop parallel_masked_taskloop_simd parallel_master parallel_master_taskloop
    parallel_master_taskloop_simd parallel_sections scope section sections simd single target target_data
    target_parallel target_parallel_for target_parallel_for_simd target_parallel_loop target_simd target_teams
    target_teams_distribute target_teams_distribute_parallel_for target_teams_distribute_parallel_for_simd
    target_teams_distribute_simd target_teams_loop task taskgroup taskloop taskloop_simd teams teams_distribute
    teams_distribute_parallel_for teams_distribute_parallel_for_simd teams_distribute_simd teams_loop
}

standalone! {
    barrier cancel cancellation_point depobj doacross flush scan target_enter_data target_exit_data target_update
    taskwait taskyield
}
