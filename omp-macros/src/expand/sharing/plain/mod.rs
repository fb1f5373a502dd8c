//! The rights of a region's code outside its worksharing constructs, which every thread runs.
//!
//! A right is taken around the largest statement that needs only that one and holds no construct of the team. So all
//! threads take it alike, whatever branches lie inside, and an inner loop takes it once.

mod statements;

use proc_macro2::TokenStream;
use quote::quote;
use syn::token::Brace;
use syn::{Block, Expr, Ident, Local, Stmt, parse_quote};

use super::{checks, handles};
use crate::analysis::enclosing::binds_to_thread;
use crate::analysis::uses::{self, Level, Role, Surroundings, Usage, forks};
use crate::analysis::{bindings, search};
use crate::context::Context;
use crate::expand::scope_after;
use crate::syntax::{Construct, ConstructId, Directive, Kind, Step};
use crate::walk::{Access, Binding, Flow, Scope, Use, Visitor, Walker};

/// Grants the rights in `statements`, which the context's scope and the `enclosing` directives surround.
pub fn grant(cx: &mut Context, statements: &mut Vec<Stmt>, site: &Ident, enclosing: &[Directive]) {
    let outside = cx.outside.clone();
    let mut visitor =
        Plain { site, enclosing, blocks: Vec::new(), surroundings: Surroundings::default(), passed: None, passes: 0 };
    Walker::new(cx, &mut visitor).within(outside.clone()).statements(statements);
    cx.outside = outside;
}

/// Whether the whole team meets the construct, which then takes its own rights.
fn is_the_teams(construct: &Construct) -> bool {
    use Kind::{Barrier, Distribute, For, Loop, Masked, Master, Scope, Sections, Single};
    match construct.kind() {
        Loop => !binds_to_thread(construct),
        kind => matches!(kind, Barrier | Distribute | For | Masked | Master | Scope | Sections | Single),
    }
}

fn holds_construct_of_team(cx: &mut Context, expr: &mut Expr) -> bool {
    search::has_construct(cx, expr, is_the_teams, |construct| forks(construct.kind()))
}

/// Whether the use hands the place to a function, which may take it as `omp::Shared`.
pub fn is_passed(usage: &Usage) -> bool {
    let is_part = |step: &Step| matches!(step, Step::Index(index) if matches!(**index, Expr::Range(_)));
    let is_borrowed = usage.access == Access::BorrowMut && usage.role == Role::Argument;
    let is_whole_or_part = usage.place.steps.is_empty() || matches!(&usage.place.steps[..], [step] if is_part(step));
    usage.constructs().next().is_none() && (usage.passes_reference() || is_borrowed && is_whole_or_part)
}

/// What is known of one statement of a block.
#[derive(Default)]
struct Facts {
    meets_team: bool,
    /// The handles that it uses, and those that it does more than read.
    uses: Vec<Ident>,
    writes: Vec<Ident>,
    /// What goes before it.
    before: TokenStream,
    /// The rights that its variables may go on borrowing under.
    borrows: Vec<Borrow>,
}

/// A right that a `let` has taken. It lasts to the end of the block, unless a later statement needs it ended.
struct Borrow {
    handle: Ident,
    /// The variables to drop.
    held: Vec<Ident>,
    end: End,
}

/// The kind of statement before which a right ends.
#[derive(Clone, Copy)]
enum End {
    /// For a mutable borrow.
    Use,
    /// For a shared borrow.
    Write,
    /// For what is more likely a copy than a borrow.
    WriteOrTeam,
}

impl Borrow {
    fn ends_before(&self, statement: &Facts) -> bool {
        match self.end {
            End::Use => statement.uses.contains(&self.handle),
            End::Write => statement.writes.contains(&self.handle),
            End::WriteOrTeam => statement.writes.contains(&self.handle) || statement.meets_team,
        }
    }
}

struct Plain<'a> {
    site: &'a Ident,
    enclosing: &'a [Directive],
    blocks: Vec<Vec<Facts>>,
    surroundings: Surroundings,
    /// The argument that replaces the `&mut a` which the walk is in.
    passed: Option<Expr>,
    passes: usize,
}

impl Plain<'_> {
    fn facts(&mut self) -> &mut Facts {
        self.blocks.last_mut().and_then(|block| block.last_mut()).expect("the walk is in a statement")
    }

    fn pass(&mut self, cx: &mut Context, usage: &Usage, handle: &Ident, found: &Use<'_>) -> Expr {
        let name = cx.describe(&usage.place.prefix(0));
        let message = format!(
            "every thread would get `&mut` to `{name}` in this call; have the function take `&mut omp::Shared<..>` \
             under `#[omp::enable]`, or put the call in `#[omp::single]`"
        );
        let (mode, check) = checks::reading_mode(cx, &usage.place, &message);
        self.facts().before.extend(check);
        self.passes += 1;
        let (site, number) = (self.site, self.passes);
        match crate::syntax::Place::from_any_expr(found.expr).steps.last() {
            Some(Step::Index(range)) => {
                let blame = super::blame(cx, site, &usage.place.prefix(0));
                parse_quote!(&mut #handle.pass_part::<_, _, _, #number>(#blame, #mode, #range))
            }
            _ => parse_quote!(&mut #handle.pass::<_, #number>(#site, #mode)),
        }
    }
}

impl Visitor for Plain<'_> {
    fn enter_block(&mut self, cx: &mut Context, statements: &mut Vec<Stmt>, scope: &Scope) {
        cx.outside = scope.clone();
        if self.blocks.is_empty() {
            // The outermost block may itself bind the handles.
            cx.outside = scope_after(cx, Block { brace_token: Brace::default(), stmts: statements.clone() });
        }
        statements::join_writes(cx, statements);
        self.blocks.push(Vec::new());
    }

    fn enter_statement(&mut self, cx: &mut Context, statement: &mut Stmt, scope: &Scope) -> Flow {
        self.blocks.last_mut().expect("the walk is in a block").push(Facts::default());
        cx.outside = scope.clone();
        if let Stmt::Macro(call) = statement {
            let mut expr = Expr::Macro(syn::ExprMacro { attrs: call.attrs.clone(), mac: call.mac.clone() });
            if uses::collect(cx, &mut [&mut expr]).iter().any(|usage| usage.handle().is_some()) {
                *statement = Stmt::Expr(expr, call.semi_token);
            }
        }
        let flow = match statement {
            Stmt::Local(Local { init: Some(init), .. }) => {
                // What the `let` binds must still enter the scope, so the walk goes on, and finds no handle left.
                let _ = self.statement(cx, &mut init.expr, true);
                Flow::Descend
            }
            Stmt::Local(_) => Flow::Descend,
            Stmt::Expr(expr, _) => self.statement(cx, expr, false),
            Stmt::Item(_) | Stmt::Macro(_) => Flow::Skip,
        };
        if flow == Flow::Descend {
            self.surroundings.enter_statement(statement);
        }
        flow
    }

    fn leave_statement(&mut self, _: &mut Context, _: &mut Stmt, _: &Scope) {
        self.surroundings.leave();
    }

    fn enter_expr(&mut self, cx: &mut Context, expr: &mut Expr, scope: &Scope) -> Flow {
        let Some(construct) = ConstructId::of(expr).and_then(|id| cx.construct(id)) else {
            self.surroundings.enter_expr(expr);
            return Flow::Descend;
        };
        if is_the_teams(construct) {
            return Flow::Skip;
        }
        cx.outside = scope.clone();
        if holds_construct_of_team(cx, expr) {
            self.surroundings.enter_expr(expr);
            return Flow::Descend;
        }
        let uses_handle = uses::collect(cx, &mut [expr]).iter().any(|usage| usage.handle().is_some());
        if uses_handle && let Err(error) = self.wrap(cx, expr) {
            cx.report(error);
        }
        Flow::Skip
    }

    fn leave_expr(&mut self, _: &mut Context, expr: &mut Expr, _: &Scope) {
        self.surroundings.leave_expr(expr);
        if matches!(expr, Expr::Reference(_))
            && let Some(argument) = self.passed.take()
        {
            *expr = argument;
        }
    }

    /// A use that no statement has taken a right for takes its own, until the end of the statement.
    fn inner_use(&mut self, cx: &mut Context, mut found: Use<'_>, binding: &std::rc::Rc<Binding>, scope: &Scope) {
        let Some(handle) = bindings::handle(binding) else { return };
        cx.outside = scope.clone();
        let mut usage = self.surroundings.usage(cx, &found, binding, scope);
        usage.scope.frames.clear();
        if is_passed(&usage) {
            let argument = self.pass(cx, &usage, handle, &found);
            if usage.access == Access::BorrowMut { self.passed = Some(argument) } else { *found.expr = argument }
        } else if usage.level == Level::Write {
            cx.report(handles::unguarded_write(cx, &usage));
        } else if usage.level != Level::None {
            let guard = handles::guard(cx, handle, &[&usage], self.site, false);
            let is_bare = found.place.steps.is_empty();
            found.replace_prefix(0, parse_quote!(&*#guard));
            // A guard in the header of a loop, or beside `&mut a`, would otherwise last too long.
            if !is_bare && usage.access == Access::Read && matches!(usage.role, Role::Bound | Role::Argument) {
                *found.expr = handles::scoped(&TokenStream::new(), found.expr, &cx.fresh("value"));
            }
        }
    }

    fn leave_block(&mut self, _: &mut Context, statements: &mut Vec<Stmt>, _: &Scope) {
        let facts = self.blocks.pop().expect("the block was entered");
        let mut before: Vec<_> = facts.iter().map(|facts| facts.before.clone()).collect();
        for (start, Facts { borrows, .. }) in facts.iter().enumerate() {
            for borrow in borrows {
                if let Some(end) = (start + 1..facts.len()).find(|&later| borrow.ends_before(&facts[later])) {
                    let (held, rest) = (&borrow.held, &before[end]);
                    before[end] = quote!(#(#[allow(clippy::drop_non_drop)] ::core::mem::drop(#held);)* #rest);
                }
            }
        }
        let with_preamble = |(before, statement): (TokenStream, Stmt)| {
            let before: Block = parse_quote!({ #before });
            before.stmts.into_iter().chain([statement])
        };
        *statements = before.into_iter().zip(std::mem::take(statements)).flat_map(with_preamble).collect();
    }
}
