//! Answers the runtime's calls of `__omp_pass_*`, which ask what only a whole kernel can tell.
//!
//! The runtime's `inside::gpu` says what each one means.

use anyhow::{Context as _, Result};
use inkwell::context::Context;
use inkwell::module::Module;

use super::team_memory;
use super::value::{self, Type, Value};

const GET_MEMBER: &str = "__omp_pass_member";
const SET_MEMBER: &str = "__omp_pass_replace_member";
/// The most threads in a team.
const THREADS: u64 = 1024;

/// The function `name`, which `ir/main.ll` defines or declares.
pub fn helper<'ctx>(module: &Module<'ctx>, name: &str) -> Result<Value<'ctx>> {
    value::function(module, name).with_context(|| format!("a kernel has no `{name}`"))
}

/// Erases the calls of a function that returns nothing, and says whether there were any.
pub fn take(module: &Module<'_>, marker: &str) -> bool {
    value::calls_of(module, marker).into_iter().map(Value::erase).count() > 0
}

/// Answers a question with yes or no.
pub fn answer(module: &Module<'_>, question: &str, is_so: bool) {
    for call in value::calls_of(module, question) {
        call.replace_with(call.ty().integer(is_so.into()));
    }
}

/// The place of `item` in `list`, which gains it if need be.
fn number<T: PartialEq>(list: &mut Vec<T>, item: T) -> u64 {
    let known = list.iter().position(|other| *other == item);
    known.unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    }) as u64
}

/// Gives each job a number and team memory, and has the workers call it by name. It says whether there is any.
pub fn jobs<'ctx>(context: &'ctx Context, module: &Module<'ctx>) -> Result<bool> {
    let (mut jobs, run_if) = (Vec::new(), helper(module, "run_if")?);
    for call in value::calls_of(module, "__omp_pass_job_memory") {
        let operands = call.operands();
        let (size, alignment) = operands[1].as_integer().zip(operands[2].as_integer()).context("a job has no size")?;
        let memory = team_memory::add(module, Type::of(context.i8_type()).times(size), alignment as u32);
        let own = Type::of(context.i32_type()).integer(number(&mut jobs, operands[0]));
        for run in value::calls_of(module, "__omp_pass_run_job") {
            run.before().call(run_if, &[run.operands()[0], own, operands[0], memory]);
        }
        call.replace_with(memory);
    }
    take(module, "__omp_pass_run_job");
    for call in value::calls_of(module, "__omp_pass_job_number") {
        call.replace_with(call.ty().integer(number(&mut jobs, call.operands()[0])));
    }
    answer(module, "__omp_pass_has_jobs", !jobs.is_empty());
    Ok(!jobs.is_empty())
}

/// Gives each request for a local its own slot in the function that it has been inlined into.
pub fn local_words(module: &Module<'_>) {
    for call in value::calls_of(module, "__omp_pass_local_word") {
        call.replace_with(call.parent().instructions()[0].before().slot(call.ty()));
    }
}

/// Erases the writes of the thread's pointer to its member if nothing reads it, and says whether something does.
pub fn reads_member(module: &Module<'_>) -> bool {
    let is_read = !value::calls_of(module, GET_MEMBER).is_empty();
    if !is_read {
        value::calls_of(module, SET_MEMBER).into_iter().for_each(|call| call.replace_with(call.operands()[0]));
    }
    is_read
}

/// Finds a place for that pointer, since a GPU has no thread-local storage.
///
/// If only `roots`, which each set it first, use it, it is a local of theirs, and dissolves together with the member.
pub fn place_member<'ctx>(context: &'ctx Context, module: &Module<'ctx>, roots: &[&str]) -> Result<()> {
    let pointer = Type::of(context.ptr_type(0.into()));
    let calls = [GET_MEMBER, SET_MEMBER].map(|name| value::calls_of(module, name)).concat();
    let is_local = calls.iter().all(|call| roots.contains(&call.parent().name().as_str()));
    let table = (!is_local).then(|| team_memory::add(module, pointer.times(THREADS), 8));
    let locals = roots.iter().filter_map(|name| value::function(module, name));
    let locals: Vec<_> = locals.map(|root| (root, root.instructions()[0].before().slot(pointer))).collect();
    for call in calls {
        let builder = call.before();
        let place = match table {
            Some(table) => builder.call(helper(module, "own_word")?, &[table]),
            None => locals.iter().find(|(root, _)| *root == call.parent()).context("a root is missing")?.1,
        };
        let old = builder.load(pointer, place);
        if let [new, _] = call.operands()[..] {
            builder.store(place, new);
        }
        call.replace_with(old);
    }
    Ok(())
}

/// Numbers the slots of statics and locks, and gives their keys in that order.
pub fn slots(module: &Module<'_>) -> Result<Vec<String>> {
    let mut keys = Vec::new();
    // The runtime knows a lock by this prefix.
    for (request, prefix) in [("__omp_pass_static", ""), ("__omp_pass_lock", "\u{1f}")] {
        for call in value::calls_of(module, request) {
            let operands = call.operands();
            let key = operands[0].as_text(operands[1]).context("the name of a static or a lock is not a constant")?;
            call.replace_with(call.ty().integer(number(&mut keys, format!("{prefix}{key}"))));
        }
    }
    Ok(keys)
}

/// Answers each request for the control block: with the parameter, or through team memory where that is out of reach.
pub fn control<'ctx>(module: &Module<'ctx>, main: Value<'ctx>) {
    let control = main.parameters()[0];
    let mut copy = None;
    for call in value::calls_of(module, "__omp_pass_control") {
        if call.parent() == main {
            call.replace_with(control);
            continue;
        }
        let copy = *copy.get_or_insert_with(|| {
            // Every thread stores the same value, which needs no barrier and, being volatile, is no race.
            let copy = team_memory::add(module, control.ty(), 8);
            main.instructions()[0].before().store(copy, control).set_volatile(true);
            copy
        });
        let load = call.before().load(control.ty(), copy);
        load.set_volatile(true);
        call.replace_with(load);
    }
}
