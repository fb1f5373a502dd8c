//! Declares the guards of a block's tasks, and ends them where the block waits.

use syn::{Expr, Stmt};

use super::code::Code;
use super::prepare::HasTasks;
use super::survey::{self, Entry};
use super::{async_error, conflicts, depend, reduction, refuse_async, rights, spawn};
use crate::context::Context;
use crate::syntax::Construct;

/// Expands the tasks that `statements`, the contents of a block, wait for.
pub fn plan(cx: &mut Context, statements: &mut Vec<Stmt>) {
    if !cx.state::<HasTasks>().0 {
        return;
    }
    let (entries, awaits) = survey::survey(cx, statements);
    let first = entries.iter().flat_map(|entry| &entry.tasks).next();
    let Some(first) = first.and_then(|task| cx.construct(task.id)) else { return };
    if let Err(error) = if awaits { Err(async_error(first)) } else { refuse_async(cx, first) } {
        cx.report(error);
    }
    let mut rest = std::mem::take(statements).into_iter();
    for entries in entries.chunk_by(|_, next| !next.waits) {
        let stretch = rest.by_ref().take(entries.len()).collect();
        statements.extend(expand_stretch(cx, stretch, entries, rest.len() == 0));
    }
}

/// Expands the statements between two waits, or up to the end of the block.
fn expand_stretch(cx: &mut Context, mut stretch: Vec<Stmt>, entries: &[Entry], ends_block: bool) -> Vec<Stmt> {
    let mut code = Code::default();
    let mut has_no_value = false;
    for (index, entry) in entries.iter().enumerate() {
        let rest = &mut stretch[index..];
        if let Some(first) = entry.tasks.first() {
            cx.blamed = cx.construct(first.id).map_or(cx.blamed, Construct::span);
            depend::declare_ledgers(cx, entry, rest, &mut code);
            reduction::declare_accumulators(cx, entry, rest, &mut code);
            rights::grant(cx, entry, rest, &mut code);
            conflicts::refuse(cx, entry, rest, &mut code);
        }
        let mut statement = std::mem::replace(&mut rest[0], Stmt::Item(syn::Item::Verbatim(Default::default())));
        let direct = entry.tasks.iter().find(|task| Some(task.id) == survey::direct(&statement));
        has_no_value = direct.is_some() || matches!(statement, Stmt::Expr(Expr::ForLoop(_), _));
        match direct {
            Some(task) if spawn::fits_slot(cx, task) => spawn::in_slot(cx, task, rest.len() == 1, &mut code),
            _ => {
                spawn::in_scope(cx, &entry.tasks, &mut statement, &mut code);
                code.statements.push(statement);
            }
        }
    }
    // Otherwise the guards are dropped, which waits too, after the block has its value.
    if !ends_block || has_no_value {
        if let Some(Stmt::Expr(_, semicolon @ None)) = code.statements.last_mut() {
            *semicolon = Some(Default::default());
        }
        code.statements.extend(code.endings.into_iter().rev());
    }
    code.statements
}
