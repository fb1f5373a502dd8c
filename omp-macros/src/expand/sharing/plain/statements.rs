//! Takes the rights that one statement of a region needs.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, Ident, Stmt, parse_quote};

use super::{Borrow, End, Plain, holds_construct_of_team, is_passed};
use crate::analysis::bindings;
use crate::analysis::enclosing::setting_of_team;
use crate::analysis::rights::{self, Grant, Right};
use crate::analysis::uses::{self, Level, Usage};
use crate::context::Context;
use crate::expand::sharing::{self, Granted, Lent, Stage, handles, relocated};
use crate::expand::site::site_at;
use crate::syntax::{ConstructId, Kind};
use crate::walk::{Access, Flow};

impl Plain<'_> {
    /// Takes the rights around `expr`, if they do not conflict.
    pub(super) fn wrap(&mut self, cx: &mut Context, expr: &mut Expr) -> syn::Result<()> {
        let (before, _) = self.take_rights(cx, expr, false)?;
        *expr = handles::scoped(&before, expr, &cx.fresh("value"));
        Ok(())
    }

    /// Takes the right to a thread's slot before a `let` that borrows it, as in `let mine = &mut lists[id]`.
    fn hold_slot(&mut self, cx: &mut Context, value: &mut Expr, handle: &Ident) -> syn::Result<()> {
        let end = if self.facts().writes.is_empty() { End::Write } else { End::Use };
        let (before, held) = self.take_rights(cx, value, true)?;
        self.facts().before.extend(before);
        self.facts().borrows.push(Borrow { handle: handle.clone(), held, end });
        Ok(())
    }

    /// Rewrites `expr`, and gives the statements that must precede it and the variables whose drop ends its rights.
    fn take_rights(
        &self,
        cx: &mut Context,
        expr: &mut Expr,
        hides_views: bool,
    ) -> syn::Result<(TokenStream, Vec<Ident>)> {
        let (runtime, site) = (cx.runtime(), self.site);
        let (iteration, member) = (cx.fresh("iteration"), cx.fresh("member"));
        let statement = site_at(cx, "parallel", syn::spanned::Spanned::span(expr));
        let (own_site, declaration) = (&statement.name, &statement.declaration);
        let stage = Stage {
            setting: setting_of_team(cx, self.enclosing),
            site,
            forks: false,
            may_wait: false,
            hides_views,
            iteration: &iteration,
            space: None,
            threads: quote!(#member.size()),
            digest: quote!({ #declaration #runtime::team::Fingerprint::default().and_site(#own_site) }),
            posting: None,
        };
        let mut body = expr.clone();
        let Granted { invariants, setup, prologue, views, leases, .. } = sharing::grant(cx, &stage, &mut [&mut body])?;
        let thread = (!prologue.is_empty()).then(|| {
            quote! {
                let #member = unsafe { #runtime::team::context::current() };
                let #iteration = #runtime::worksharing::Iteration::of_thread(#member.number());
            }
        });
        *expr = body;
        let held = views.into_iter().map(|(view, _)| view).chain(leases);
        Ok((quote!(#thread #invariants #setup #prologue), held.collect()))
    }

    /// Lends `omp::Shared` parameters whole to the region that `expr` is, if it needs that. Only one thread of a team
    /// may then have made the call.
    fn lend_to_region(&mut self, cx: &mut Context, expr: &mut Expr, all: &[Usage]) -> bool {
        let construct = ConstructId::of(expr).and_then(|id| cx.construct(id));
        let is_region = construct.is_some_and(|it| matches!(it.kind(), Kind::Parallel | Kind::Teams));
        let are_parameters = all.iter().filter_map(Usage::handle).all(|handle| handles::is_parameter(cx, handle));
        if !is_region || !are_parameters {
            return false;
        }
        let is_passed_on = all.iter().any(|usage| usage.handle().is_some() && usage.passes_reference());
        if !is_passed_on && self.rights(cx, all).is_ok() {
            return false;
        }
        let (runtime, right) = (cx.runtime(), cx.fresh("right"));
        let Lent { notes, bindings } = sharing::lend_whole(cx, &mut [expr], self.site, &right, false);
        // In `teams`, every leader is thread zero.
        let thread = quote!(#runtime::team::context::with(#runtime::team::Member::number));
        let before = quote!(let #right = #runtime::sharing::Right::Masked(#thread); #notes #bindings);
        *expr = handles::scoped(&before, expr, &cx.fresh("value"));
        true
    }

    /// Takes read guards before a `let`, whose variables may go on borrowing.
    fn guard_initialiser(&mut self, cx: &mut Context, value: &mut Expr, all: &[Usage]) {
        let end = if bindings::is_borrow(value) { End::Write } else { End::WriteOrTeam };
        let mut names = Vec::new();
        for (handle, uses) in handles::by_handle(all.iter().filter(|usage| usage.is_real())) {
            let (guard, name) = (cx.fresh("reading"), cx.alias(&uses[0].place.prefix(0)));
            let reading = handles::guard(cx, handle, &uses, self.site, false);
            self.facts().before.extend(quote!(let #guard = #reading; let #name: &_ = &*#guard;));
            self.facts().borrows.push(Borrow { handle: handle.clone(), held: vec![guard], end });
            names.push((handle, name));
        }
        uses::rewrite(cx, &mut [value], |number, found| {
            if let Some((_, name)) = names.iter().find(|(handle, _)| all[number].handle() == Some(handle)) {
                let name = relocated(name, &all[number]);
                found.replace_prefix(0, parse_quote!(#name));
            }
        });
    }

    /// Deals with a statement's expression as a whole, if it can be.
    pub(super) fn statement(&mut self, cx: &mut Context, expr: &mut Expr, is_let: bool) -> Flow {
        let all = uses::collect(cx, &mut [expr]);
        let shared: Vec<_> = all.iter().filter(|it| it.handle().is_some() && it.is_real()).collect();
        let writes = shared.iter().filter(|usage| usage.effect() > Level::Read || usage.is_atomic);
        self.facts().writes = writes.filter_map(|usage| usage.handle().cloned()).collect();
        self.facts().uses = shared.iter().filter_map(|usage| usage.handle().cloned()).collect();
        self.facts().meets_team = holds_construct_of_team(cx, expr);
        if shared.is_empty() {
            return Flow::Skip;
        }
        if self.lend_to_region(cx, expr, &all) {
            return Flow::Skip;
        }
        if self.facts().meets_team || shared.iter().any(|usage| is_passed(usage)) {
            return Flow::Descend;
        }
        let may_borrow = |usage: &&Usage| {
            usage.access != Access::Read && !usage.measures()
                || usage.place == usage.prefix(0)
                || usage.scope.in_closure()
        };
        let is_read = shared
            .iter()
            .all(|usage| usage.effect() < Level::Write && !usage.is_atomic && usage.constructs().next().is_none());
        if is_let && is_read && shared.iter().any(may_borrow) && !self.is_by_owner(cx, &all) {
            self.guard_initialiser(cx, expr, &all);
            return Flow::Skip;
        }
        let is_borrow = is_let && (bindings::is_borrow(expr) || bindings::borrows_mutably(expr));
        let outcome = match &handles::by_handle(shared.iter().copied())[..] {
            [(handle, _)] if is_borrow && self.has_one_view(cx, &all) => self.hold_slot(cx, expr, handle),
            _ => self.wrap(cx, expr),
        };
        match outcome {
            Ok(()) => Flow::Skip,
            // Its statements may each have one right, with a barrier in a called function between them.
            Err(_) if ConstructId::of(expr).is_none() && has_statements(expr) => Flow::Descend,
            Err(error) => {
                cx.report(error);
                Flow::Skip
            }
        }
    }

    /// Whether some of the uses are of a thread's slot, or of what the region lists in `disjoint`.
    fn is_by_owner(&self, cx: &Context, all: &[Usage]) -> bool {
        !self.rights(cx, all).is_ok_and(|grants| grants.is_empty())
    }

    fn has_one_view(&self, cx: &Context, all: &[Usage]) -> bool {
        matches!(self.rights(cx, all).as_deref(), Ok([Grant { right: Right::View { .. }, .. }]))
    }

    fn rights<'u>(&self, cx: &Context, all: &'u [Usage]) -> syn::Result<Vec<Grant<'u>>> {
        let setting = setting_of_team(cx, self.enclosing);
        rights::choose(cx, all, &setting, |usage| usage.handle().is_some())
    }
}

/// Puts neighbouring statements that write elements of one handle in a block, so that they take one right between
/// them. `a[2 * id] = x; a[2 * id + 1] = y;` would otherwise take two, with no barrier between.
pub(super) fn join_writes(cx: &mut Context, statements: &mut Vec<Stmt>) {
    let mut runs: Vec<(Option<Ident>, Vec<Stmt>)> = Vec::new();
    for mut statement in std::mem::take(statements) {
        let handle = written_handle(cx, &mut statement);
        match runs.last_mut() {
            Some((previous, run)) if handle.is_some() && *previous == handle => run.push(statement),
            _ => runs.push((handle, vec![statement])),
        }
    }
    for (_, run) in runs {
        statements.extend(if run.len() > 1 { vec![parse_quote!({ #(#run)* })] } else { run });
    }
}

/// The handle whose elements `statement` writes outside any construct, if it is a plain statement that does.
fn written_handle(cx: &mut Context, statement: &mut Stmt) -> Option<Ident> {
    let Stmt::Expr(expr, _) = statement else { return None };
    if holds_construct_of_team(cx, expr) {
        return None;
    }
    let all = uses::collect(cx, &mut [expr]);
    let writes_element =
        |usage: &&Usage| usage.effect() == Level::Write && usage.is_element() && usage.constructs().next().is_none();
    let is_passing = all.iter().any(|usage| usage.handle().is_some() && is_passed(usage));
    all.iter().filter(writes_element).find_map(Usage::handle).filter(|_| !is_passing).cloned()
}

fn has_statements(expr: &Expr) -> bool {
    matches!(expr, Expr::Block(_) | Expr::ForLoop(_) | Expr::If(_) | Expr::Loop(_) | Expr::Match(_) | Expr::While(_))
}
