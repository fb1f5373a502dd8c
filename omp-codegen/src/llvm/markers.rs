//! The functions through which the runtime and the passes talk.

use anyhow::{Context as _, Result};
use inkwell::module::Module;

use super::value::{self, Value};

pub const GET_MEMBER: &str = "__omp_pass_member";
pub const SET_MEMBER: &str = "__omp_pass_set_member";

/// The function `name`, which `ir/main.ll` defines or declares.
pub fn helper<'ctx>(module: &Module<'ctx>, name: &str) -> Result<Value<'ctx>> {
    value::function(module, name).with_context(|| format!("a kernel has no `{name}`"))
}

/// Erases the calls of a function that returns nothing, and says whether there were any.
pub fn take(module: &Module<'_>, marker: &str) -> bool {
    value::calls_of(module, marker).into_iter().map(Value::erase).count() > 0
}
