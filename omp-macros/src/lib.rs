//! The directives of the `omp` crate. Depend on `omp`, not on this crate.
//!
//! `enable` finds the functions. In each, `lower` parses the directives into the tree of `syntax` and leaves markers,
//! `check` applies OpenMP's rules, and `expand` replaces the markers by calls to the runtime, with wrappers that
//! `analysis` chooses. `walk` is the traversal that the stages share.

mod analysis;
mod check;
mod conditional;
mod context;
mod enable;
mod expand;
mod lower;
mod namesakes;
mod scope;
mod syntax;
#[cfg(test)]
mod tests;
mod walk;

use proc_macro::TokenStream;

#[allow(missing_docs, reason = "`omp` documents it")]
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

/// Gives a static one copy on each device, beside the host's. Enabled code reads and writes it as a plain variable.
///
/// Every copy starts with the initial value, and `target_update!` keeps them in step. With `link`, a device has a copy
/// only while the static is mapped. With `device_type(host)` or `device_type(nohost)`, a use on the other side panics.
/// The name must be in upper case. A function needs no such directive, but may have one.
///
/// ```
/// #[omp::declare_target]
/// static GAIN: f64 = 1.0;
///
/// #[omp::enable]
/// fn main() {
///     GAIN = 2.5;
///     omp::target_update!(to(GAIN));
///     assert_eq!(#[omp::target] { 2.0 * GAIN }, 5.0);
/// }
/// ```
#[proc_macro_attribute]
pub fn declare_target(arguments: TokenStream, item: TokenStream) -> TokenStream {
    match expand::offload::declare::declare_target(arguments.into(), item.clone().into()) {
        Ok(declared) => declared.into(),
        Err(error) => TokenStream::from_iter([item, error.into_compile_error().into()]),
    }
}

/// States what the whole program needs of a device. A device that lacks it counts as no device.
///
/// Under `unified_shared_memory`, kernels use the host's data where it lies, unless a `map` says `close`. Every device
/// meets `unified_address` and `dynamic_allocators`. `atomic_default_mem_order` applies to the module that states it.
///
/// ```
/// omp::requires!(unified_address);
/// ```
#[proc_macro]
pub fn requires(clauses: TokenStream) -> TokenStream {
    expand::offload::declare::requires(clauses.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Makes a struct or an enum mapped data. Each field must be mapped data too, and `Vec`s are mapped deeply.
///
/// ```
/// #[derive(omp::Map)]
/// enum Force {
///     Uniform([f32; 3]),
///     Sampled { spacing: f32, values: Vec<[f32; 3]> },
/// }
/// ```
#[proc_macro_derive(Map)]
pub fn derive_map(item: TokenStream) -> TokenStream {
    expand::offload::derive::expand(item.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// The body of a hand-written `impl omp::Map` for a struct. It lists every field, in one of these forms:
///
/// | Form | The device gets |
/// |---|---|
/// | `field` | All of it. |
/// | `field[..len]` | The first `len` elements of a `Vec`, and sees that length. `len` may use `self`. |
/// | `to(field)`, `to(field[..len])` | The same, and it never comes back. |
/// | `host(field)` | An empty `Vec` or `String` in its stead. |
///
/// ```
/// struct Particles {
///     live: usize,
///     positions: Vec<f32>,
///     name: String,
/// }
///
/// impl omp::Map for Particles {
///     omp::map_fields!(to(live), positions[..self.live], host(name));
/// }
/// ```
#[proc_macro]
pub fn map_fields(fields: TokenStream) -> TokenStream {
    expand::offload::mapper::expand(fields.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Declares directives that are attributes. Inside enabled code they are taken out before rustc sees them.
macro_rules! attributes {
    ($($name:ident)*) => {$(
        #[allow(missing_docs, reason = "`omp` documents it")]
        #[proc_macro_attribute]
        pub fn $name(arguments: TokenStream, item: TokenStream) -> TokenStream {
            enable::directive_on_item(stringify!($name), arguments.into(), item.into()).into()
        }
    )*};
}

/// Declares stand-alone directives. Inside enabled code they are taken out before rustc sees them.
macro_rules! standalone {
    ($($name:ident)*) => {$(
        #[allow(missing_docs, reason = "`omp` documents it")]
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
