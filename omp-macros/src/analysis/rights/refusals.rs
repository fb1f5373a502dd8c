//! The errors for writes that have no right.

use syn::Error;

use super::{Guard, Setting, guards};
use crate::analysis::subscripts::Owners;
use crate::analysis::uses::{Level, Usage};
use crate::context::Context;
use crate::syntax::Place;
use crate::walk::Access;

fn is_loop(setting: &Setting) -> bool {
    matches!(setting.owners.first(), Some(Owners::Iterations(_)))
}

/// What to do about a write to the whole of `name`.
pub fn advice(name: &str, access: &Access, in_loop: bool) -> String {
    match access {
        Access::Method(method) if in_loop && (method == "push" || method == "extend" || method == "push_str") => {
            format!("add `reduction(append: {name})`, or put the call in `#[omp::critical]`")
        }
        Access::CompoundAssign => format!(
            "add a reduction such as `reduction(+: {name})`, or put the update under `#[omp::atomic]` or \
             `#[omp::critical]`"
        ),
        Access::MacroArgument(_) => {
            format!("add a reduction such as `reduction(+: {name})`, or put the call in `#[omp::critical]`")
        }
        Access::BorrowMut if !in_loop && name.contains(['.', '[']) => {
            "put the write in `#[omp::single]`, or to pass it as `omp::Shared`, borrow it by a `let` before the region"
                .to_owned()
        }
        _ if in_loop => format!(
            "add `private({name})`, `lastprivate({name})` or a `reduction`, or put the write in `#[omp::critical]`"
        ),
        _ => format!(
            "put the write in `#[omp::single]`, `#[omp::masked]` or `#[omp::critical]`, or add `private({name})` or a \
             `reduction`"
        ),
    }
}

/// Refuses those of `uses` that are spelt like the `listed` place of a clause, but may mean another element.
pub fn redeclared_subscript(cx: &Context, listed: &Place, uses: &[&Usage]) -> syn::Result<()> {
    let Some((usage, name)) = uses.iter().find_map(|usage| Some((usage, usage.redeclared_in(listed)?))) else {
        return Ok(());
    };
    let listed = cx.describe(listed);
    let message = format!("`{name}` is another variable here than in the clause that lists `{listed}`; rename one");
    Err(Error::new(usage.place.span(), message))
}

/// The error for uses of one place under rights that do not exclude each other, if it has such.
fn mixed_rights(name: &str, uses: &[&Usage], setting: &Setting) -> Option<Error> {
    let real = || uses.iter().filter(|usage| usage.is_real());
    let write = real().find(|usage| usage.effect() == Level::Write)?;
    if real().any(|usage| usage.is_atomic) {
        let plain = real().find(|usage| !usage.is_atomic && !usage.measures())?;
        let message = format!(
            "`{name}` is used both atomically and plainly with no barrier between; make this use `#[omp::atomic]` too, \
             or move it past a barrier"
        );
        return Some(Error::new(plain.place.span(), message));
    }
    let (guard, _) = guards(write, setting).into_iter().next()?;
    let outside = real().find(|usage| guards(usage, setting).iter().all(|(other, _)| *other != guard))?;
    let message = match guard {
        Guard::Section(_) => format!(
            "`{name}` is written in one `section` and used in another, which runs at the same time; give each its own \
             variable, add a `reduction`, or use `#[omp::critical]` in both"
        ),
        Guard::Ordered => format!("`{name}` is written under `ordered`, so this use must be in that block too"),
        Guard::Critical(section) => {
            let section = if section.is_empty() { section } else { format!("({section})") };
            format!("`{name}` is written under `critical{section}`, so this use must be under `critical{section}` too")
        }
    };
    Some(Error::new(outside.place.span(), message))
}

/// The error for `usage`, which is of the whole of `place` or of something that holds it.
pub fn whole_use(cx: &Context, place: &Place, usage: &Usage, uses: &[&Usage], setting: &Setting) -> Error {
    let (name, used) = (cx.describe(place), cx.describe(&usage.place));
    if let Some(error) = mixed_rights(&name, uses, setting) {
        return error;
    }
    let message = if usage.effect() == Level::Write {
        let advice = advice(&used, &usage.access, is_loop(setting));
        format!("`{used}` is shared, and several threads would write it at once; {advice}")
    } else if usage.place.starts_with(place) {
        format!(
            "`{name}` is used as a whole here while other threads write its elements; use only subscripts, `len()` \
             and `is_empty()` on it, or read from a copy"
        )
    } else {
        format!(
            "`{used}` is used as a whole here while other threads write `{name}`; borrow the fields first, as in \
             `let field = &mut {name};`, and use only those"
        )
    };
    Error::new(usage.place.span(), message)
}

/// The error for the write `usage`, whose subscript gives no owner a part of its own.
pub fn stray_write(cx: &Context, place: &Place, usage: &Usage, uses: &[&Usage], setting: &Setting) -> Error {
    let (name, used) = (cx.describe(place), cx.describe(&usage.place));
    if let Some(error) = mixed_rights(&name, uses, setting) {
        return error;
    }
    let message = if used.contains("thread_num") {
        format!(
            "threads of different teams could both write `{used}`, so `{name}` has no slots here; use a `reduction`, \
             or add `disjoint({name})` to have each element checked"
        )
    } else if is_loop(setting) {
        format!(
            "several iterations could write one element of `{name}`, since the subscript of `{used}` is not a linear \
             function of every loop variable; add `disjoint({name})` to have each element checked, or use a \
             `reduction` or `#[omp::atomic]`"
        )
    } else {
        format!(
            "every thread would write `{name}` here; share the loop out with `#[omp::for_loop]`, index it by \
             `omp::thread_num()`, put the write in `#[omp::single]`, or add `disjoint({name})` to the region"
        )
    };
    Error::new(usage.place.span(), message)
}

/// The error for `usage`, which plainly reaches what `write` does in a neighbouring iteration.
pub fn dependence(cx: &Context, place: &Place, usage: &Usage, write: &Usage) -> Error {
    let [name, there, here] = [place, &usage.place, &write.place].map(|place| cx.describe(place));
    let message = format!(
        "`{name}` carries a dependence from one iteration to the next: `{there}` is what a neighbouring iteration \
         writes as `{here}`; write to a second array, use `ordered(1)` with `doacross!` or a `scan!`, or add \
         `disjoint({name})` if a guard keeps the two apart"
    );
    Error::new(usage.place.span(), message)
}
