//! The last stage: constructs become calls to the runtime.
//!
//! Constructs expand outside-in, from source to source. An expansion still holds the markers of the constructs inside
//! it, and the driver goes on into it, so those see the variables that the outer one declared.

mod allocate;
pub mod atomic;
mod data;
mod first_values;
mod formulas;
pub mod globals;
mod locations;
pub mod offload;
mod sealed;
pub mod sharing;
mod site;
mod task;
pub mod threadprivate;
mod worksharing;

use quote::ToTokens;
use syn::{Block, Expr, ExprBlock, Result, Signature, Stmt, parse_quote};

use crate::context::Context;
use crate::syntax::{ClauseKind, Construct, ConstructId, Directive, Kind};
use crate::walk::{Flow, Scope, Visitor, Walker};

/// Expands every construct that was lowered from `body`.
pub fn function(cx: &mut Context, signature: &mut Signature, body: &mut Block) {
    let directives: Vec<_> = cx.constructs().map(|construct| construct.directive.clone()).collect();

    // These rewrite the whole function, before any construct expands.
    formulas::prepare(cx, &mut body.stmts);
    first_values::prepare(cx, &mut body.stmts);
    atomic::prepare(cx);
    offload::prepare(cx, &mut body.stmts);
    Walker::new(cx, &mut allocate::Variables).statements(&mut body.stmts);
    task::prepare(cx, &mut body.stmts);
    data::prepare(cx, &mut body.stmts);
    crate::analysis::macro_writes::prepare(cx, &mut body.stmts);
    if sharing::parameters::bind(cx, signature, body) {
        sharing::parameters::grant(cx, signature, body);
    } else {
        sharing::sweeps::sweep_lone_simd(cx, &mut body.stmts);
    }

    Walker::new(cx, &mut Driver).within(Scope::of_parameters(signature)).statements(&mut body.stmts);
    Walker::new(cx, &mut locations::Operators).statements(&mut body.stmts);
    if !cx.has_errors() {
        directives.iter().for_each(|directive| refuse_ignored_clauses(cx, directive));
    }
}

/// Expands the constructs in `expr` now, for an outer construct that must see their expansions. `scope` is what
/// is in scope at `expr`.
pub fn inner_constructs(cx: &mut Context, expr: &mut Expr, scope: Scope) {
    let outer = (cx.outside.clone(), cx.blamed);
    Walker::new(cx, &mut Driver).within(scope).expr(expr);
    (cx.outside, cx.blamed) = outer;
}

/// Expands one construct, by its outermost leaf.
fn construct(cx: &mut Context, construct: Construct) -> Result<Expr> {
    let has = |clause| construct.clauses().peek().any(|it| it.kind == clause);
    match construct.kind() {
        // These two clauses are rewritten into others, and the construct comes here again.
        _ if has(ClauseKind::Allocate) => allocate::private_copies(cx, construct),
        Kind::Parallel if has(ClauseKind::Copyin) => threadprivate::copy_in(cx, construct),
        Kind::Allocate => allocate::misplaced(&construct),

        Kind::Atomic => atomic::expand(cx, construct),
        Kind::Flush => atomic::flush(cx, construct),

        Kind::Cancel | Kind::CancellationPoint if task::cancels_group(&construct) => task::cancel(cx, &construct),
        Kind::Parallel
        | Kind::Teams
        | Kind::For
        | Kind::Loop
        | Kind::Simd
        | Kind::Distribute
        | Kind::Sections
        | Kind::Section
        | Kind::Single
        | Kind::Masked
        | Kind::Master
        | Kind::Scope
        | Kind::Critical
        | Kind::Ordered
        | Kind::Doacross
        | Kind::Barrier
        | Kind::Scan
        | Kind::Cancel
        | Kind::CancellationPoint => worksharing::expand(cx, construct),

        Kind::Task | Kind::Taskloop | Kind::Taskgroup => task::expand(cx, construct),
        Kind::Taskwait | Kind::Taskyield | Kind::Depobj => task::expand(cx, construct),

        Kind::Target | Kind::TargetData => offload::expand(cx, construct),
        Kind::TargetEnterData | Kind::TargetExitData | Kind::TargetUpdate => offload::expand(cx, construct),

        Kind::DeclareTarget | Kind::Requires | Kind::Threadprivate => unreachable!("declarations are never lowered"),
    }
}

/// A clause that no expansion asked for would otherwise be ignored in silence.
fn refuse_ignored_clauses(cx: &mut Context, directive: &Directive) {
    for clause in directive.clauses().peek().filter(|clause| !clause.is_consumed() && !clause.kind.may_be_ignored()) {
        cx.error(clause.span, format!("`{}` is not supported on this `{}`", clause.kind, directive.name));
    }
}

/// Shows rustc the values that have no effect, so that it checks their names and counts their variables as used.
fn mention_hints(construct: &Construct) -> Vec<Stmt> {
    let hints = construct.clauses().peek().filter(|clause| clause.kind.is_hint() || clause.kind == ClauseKind::Safelen);
    // C's names for the hints are accepted, though Rust has no such constants.
    let values =
        hints.flat_map(|it| &it.values).filter(|it| !it.to_token_stream().to_string().contains("omp_sync_hint"));
    values.map(|value| parse_quote!(if false { let _ = (#value,); })).collect()
}

/// What is in scope at the end of `block`, if that stands where the construct being expanded does.
fn scope_after(cx: &mut Context, mut block: Block) -> Scope {
    struct Last(Scope);

    impl Visitor for Last {
        fn leave_statement(&mut self, _: &mut Context, _: &mut Stmt, scope: &Scope) {
            self.0 = scope.clone();
        }
    }

    let mut last = Last(cx.outside.clone());
    let outside = cx.outside.clone();
    Walker::new(cx, &mut last).within(outside).statements(&mut block.stmts);
    last.0
}

/// Puts `expansion` where `marker` is. It is always a block, which can stand wherever the marker could.
fn replace_marker(marker: &mut Expr, expansion: Expr) {
    if let Expr::Block(ExprBlock { label, block, .. }) = marker {
        *label = None;
        block.stmts = vec![Stmt::Expr(expansion, None)];
    }
}

/// Replaces each marker by the expansion of its construct.
struct Driver;

impl Visitor for Driver {
    fn enter_block(&mut self, cx: &mut Context, statements: &mut Vec<Stmt>, scope: &Scope) {
        cx.outside = scope.clone();
        // Tasks are planned by the block, after the constructs around it have expanded and before those in it do.
        task::plan(cx, statements);
    }

    fn enter_statement(&mut self, cx: &mut Context, statement: &mut Stmt, _: &Scope) -> Flow {
        sealed::open_statements(cx, statement);
        Flow::Descend
    }

    fn enter_expr(&mut self, cx: &mut Context, expr: &mut Expr, scope: &Scope) -> Flow {
        sealed::open(cx, expr);
        if let Some(pending) = ConstructId::of(expr).and_then(|id| cx.take(id)) {
            (cx.outside, cx.blamed) = (scope.clone(), pending.span());
            let (body, hints) = (pending.body.clone(), mention_hints(&pending));
            // After an error the walk goes on into the plain body, to find the errors there too.
            let expansion = construct(cx, pending).unwrap_or_else(|error| {
                cx.report(error);
                body
            });
            replace_marker(expr, if hints.is_empty() { expansion } else { parse_quote!({ #(#hints)* #expansion }) });
        }
        Flow::Descend
    }

    fn leave_expr(&mut self, _: &mut Context, expr: &mut Expr, _: &Scope) {
        sharing::sweeps::disguise_copies(expr);
    }
}
