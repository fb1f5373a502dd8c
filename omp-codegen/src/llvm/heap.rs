//! The runtime has a small heap on a device, for its own tables and private copies. A region's code has none.

use anyhow::Result;
use inkwell::module::Module;

use super::graph::Graph;
use super::markers::helper;
use super::portable::{demangle, is_allocator};
use super::value::{self, Value};

/// The crates that allocate only for whoever calls them.
const NEUTRAL: [&str; 8] = ["__rustc", "alloc", "arrayvec", "bytemuck", "core", "hashbrown", "smallvec", "std"];

/// The runtime's function for one of Rust's allocator.
fn stand_in(function: Value<'_>) -> Option<String> {
    let path = demangle(&function.name());
    is_allocator(&path).then(|| path.replace("__rustc::__rust_", "__omp_"))
}

fn allocates(path: &str) -> bool {
    is_allocator(path) && !path.contains("dealloc") && !path.contains("shim")
}

/// The crate that a function or constant belongs to, if its name says.
fn crate_of(symbol: &str) -> Option<String> {
    let path = demangle(symbol);
    // The first path in `<&mut [T] as a::Trait>::method` or `a::b<c::D>`.
    let start =
        path[..path.find("::")?].rfind(|c: char| !c.is_alphanumeric() && c != '_').map_or(0, |before| before + 1);
    let name = path.get(start..)?.split("::").next().filter(|name| !name.is_empty())?;
    Some(if path.contains(" as omp_runtime::") { "omp_runtime" } else { name }.to_owned())
}

/// Whether the region's own code, as opposed to the runtime, may allocate.
fn region_allocates(graph: &Graph, body: &str) -> bool {
    let is_neutral = |name: &str| crate_of(name).is_none_or(|name| NEUTRAL.contains(&name.as_str()));
    let mut own = graph.reachable([body], |_| true);
    own.retain(|name| !is_neutral(name) && crate_of(name).is_some_and(|name| name != "omp_runtime"));
    graph.reachable(own, is_neutral).iter().any(|name| allocates(&demangle(name)))
}

fn may_allocate(module: &Module<'_>) -> bool {
    let allocators = value::functions(module).into_iter().filter(|function| function.is_declaration());
    let mut allocators = allocators.filter(|function| allocates(&demangle(&function.name())));
    allocators.any(|allocator| !allocator.users().is_empty())
}

/// Sends the calls of Rust's allocator to the runtime's, and says whether the kernel needs that heap. Allocations of the
/// region's own are left undefined, and so are refused unless the optimiser removes them.
pub fn connect(module: &Module<'_>, graph: &Graph, body: &str) -> Result<bool> {
    let is_used = |function: &Value<'_>| allocates(&demangle(&function.name())) && !function.users().is_empty();
    let has_heap = may_allocate(module) && !region_allocates(graph, body);
    for function in value::functions(module) {
        if let Some(name) = stand_in(function).filter(|_| has_heap || !is_used(&function)) {
            function.replace_with(helper(module, &name)?);
        }
    }
    Ok(has_heap)
}
