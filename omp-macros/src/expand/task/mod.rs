//! The tasking constructs.
//!
//! A task's borrows last until a wait that is not part of the construct, so tasks are expanded a block at a time.
//! [`prepare`] first reduces every task to a few clauses. [`plan`] then finds the tasks that a block waits for, declares
//! the guards that hold their borrows, and ends those at the `taskwait!`.

mod code;
mod conflicts;
mod depend;
mod depobj;
mod plan;
mod prepare;
mod private;
mod reduction;
mod rights;
mod spawn;
mod survey;
mod taskloop;
mod variable;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Block, Error, Expr, ExprBlock, Ident, Result, Stmt, parse_quote};

pub use plan::plan;
pub use prepare::prepare;

use crate::context::Context;
use crate::syntax::{ClauseKind, Construct, Kind};

/// What has been settled about a task, or a wait for dependences, before it is expanded.
#[derive(Clone, Default)]
struct Notes {
    /// How many blocks lie between the construct and the code that must wait for it at the latest.
    depth: usize,
    /// The variable that takes the copy of each item of `private` and `firstprivate`, in the order written.
    copies: Vec<Ident>,
    /// The variable that takes the private copy of each item of `in_reduction`.
    leases: Vec<Ident>,
    /// What the body calls the event of `detach`.
    event: Option<Ident>,
    /// What runs in the creator, just before the task is created.
    setup: TokenStream,
    /// The variables of the expansion that move into the task.
    carried: Vec<Ident>,
    loans: Vec<depend::Loan>,
}

impl Notes {
    fn of(construct: &Construct) -> Notes {
        construct.mark::<Notes>().cloned().unwrap_or_default()
    }

    fn update<R>(construct: &mut Construct, change: impl FnOnce(&mut Notes) -> R) -> R {
        let mut notes = Notes::of(construct);
        let result = change(&mut notes);
        construct.set_mark(notes);
        result
    }
}

/// Expands a construct that [`plan`] has left.
pub fn expand(cx: &mut Context, mut construct: Construct) -> Result<Expr> {
    let runtime = cx.runtime();
    match construct.kind() {
        // Nothing follows the task within reach of a guard, so it gets a block of its own.
        Kind::Task => {
            Notes::update(&mut construct, |notes| notes.depth = 1);
            let marker = cx.defer(construct);
            Ok(parse_quote!({ #marker; }))
        }
        Kind::Taskloop => taskloop::expand(cx, construct),
        Kind::Taskgroup => {
            refuse_async(cx, &construct)?;
            reduction::check_group(cx, &mut construct);
            let (group, guard, body) = (cx.fresh("group"), cx.fresh("guard"), &construct.body);
            Ok(parse_quote!({
                let mut #group = #runtime::task::Group::default();
                let #guard = unsafe { #group.enter() };
                #body
            }))
        }
        Kind::Taskwait if is_full_wait(&construct) => Ok(parse_quote!(#runtime::task::taskwait())),
        Kind::Taskwait => Ok(depend::wait(cx, &construct)),
        Kind::Taskyield => Ok(parse_quote!(#runtime::task::taskyield())),
        _ => Err(Error::new(construct.span(), "`depobj!` is the value of a `let`, or names a variable of its own")),
    }
}

/// Whether the construct is `cancel!(taskgroup)` or `cancellation_point!(taskgroup)`.
pub fn cancels_group(construct: &Construct) -> bool {
    matches!(construct.kind(), Kind::Cancel | Kind::CancellationPoint)
        && construct.clauses().cancelled() == Some(Kind::Taskgroup)
}

/// Expands `cancel!(taskgroup)` or `cancellation_point!(taskgroup)`.
pub fn cancel(cx: &mut Context, construct: &Construct) -> Result<Expr> {
    let (runtime, site) = (cx.runtime(), cx.site(construct));
    let cancels = construct.kind() == Kind::Cancel;
    let condition = construct.clauses().value(ClauseKind::If).cloned().unwrap_or(parse_quote!(#cancels));
    let Some(prepare::DirectlyIn(kind)) = construct.mark() else {
        let message = format!("`{}!(taskgroup)` must be directly in a `task` or `taskloop`", construct.kind());
        return Err(Error::new(construct.span(), message));
    };
    let flow = if *kind == Kind::Task { quote!(task::Ended) } else { quote!(worksharing::Flow::Cancel) };
    Ok(parse_quote!(if #runtime::task::cancel(#site, #condition) { return #runtime::#flow; }))
}

/// Whether the construct waits for all tasks of the code that it is in.
fn is_full_wait(construct: &Construct) -> bool {
    let for_dependences =
        construct.clauses().peek().any(|it| it.kind == ClauseKind::Depend) || !Notes::of(construct).loans.is_empty();
    construct.kind() == Kind::Barrier || construct.kind() == Kind::Taskwait && !for_dependences
}

/// A future can be forgotten, which would free what its tasks borrow without waiting for them.
fn refuse_async(cx: &Context, construct: &Construct) -> Result<()> {
    if cx.is_async() { Err(async_error(construct)) } else { Ok(()) }
}

fn async_error(construct: &Construct) -> Error {
    let message = format!(
        "`{}` cannot be used in `async` code, which could be dropped without waiting; move it to a plain function",
        construct.directive.name
    );
    Error::new(construct.span(), message)
}

/// The same variable, such that errors about it are shown at `span`.
fn located(variable: &Ident, span: Span) -> Ident {
    Ident::new(&variable.to_string(), variable.span().located_at(span))
}

fn block_of(stmts: Vec<Stmt>) -> Expr {
    Expr::Block(ExprBlock { attrs: Vec::new(), label: None, block: Block { brace_token: Default::default(), stmts } })
}

/// Puts `statements` at the start of the construct's body.
fn prepend(construct: &mut Construct, mut statements: Vec<Stmt>) {
    statements.extend(construct.to_block().stmts);
    construct.body = block_of(statements);
}

/// Puts `statements` before the construct that `marker` stands for, in a block around both.
fn precede(marker: &mut Expr, mut statements: Vec<Stmt>) {
    if let Expr::Block(ExprBlock { label, block, .. }) = marker {
        let inner = ExprBlock { attrs: Vec::new(), label: label.take(), block: block.clone() };
        statements.push(Stmt::Expr(inner.into(), None));
        block.stmts = statements;
    }
}
