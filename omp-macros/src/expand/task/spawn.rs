//! Turns one task into a closure, and a call that starts it.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Expr, Ident, Stmt, parse_quote, parse_quote_spanned};

use super::code::Code;
use super::survey::Task;
use super::{Notes, depend, located, private, variable};
use crate::context::{Context, shown_at};
use crate::expand::replace_marker;
use crate::expand::sharing::checks;
use crate::syntax::{ClauseKind, Construct, ConstructId};
use crate::walk::{self, Flow, Scope, Visitor};

/// Marks a task whose body wants the value of its `if` clause, under this name.
pub struct Condition(pub Ident);

/// Whether the task can wait on its creator's stack.
pub fn fits_slot(cx: &Context, task: &Task) -> bool {
    cx.construct(task.id).is_some_and(|construct| {
        let needs_box = |kind| matches!(kind, ClauseKind::Priority | ClauseKind::Detach);
        Notes::of(construct).loans.is_empty() && !construct.clauses().peek().any(|clause| needs_box(clause.kind))
    })
}

/// Expands a task that is a statement of its home. One that `is_last` before the wait runs in place.
pub fn in_slot(cx: &mut Context, task: &Task, is_last: bool, code: &mut Code) {
    let Some(construct) = cx.take(task.id) else { return };
    let (runtime, span) = (cx.runtime(), shown_at(construct.span()));
    let Parts { setup, body, .. } = Parts::of(cx, construct, task, &Scope::default());
    let [site, clauses, closure, slot, guard] =
        ["site", "clauses", "body", "slot", "task"].map(|it| located(&cx.fresh(it), span));
    let (inner_site, inner_clauses) = (depend::site(), clauses_name());
    code.extend(parse_quote_spanned! {span=>
        let (#site, #clauses, #closure) = { #setup (#inner_site, #inner_clauses, #runtime::task::once(|| #body)) };
    });
    if is_last {
        code.extend(parse_quote_spanned!(span=> #runtime::task::undeferred(#site, #clauses.is_final, #closure);));
    } else {
        code.extend(parse_quote_spanned! {span=>
            let mut #slot = #runtime::task::Slot::new();
            let #guard = unsafe { #slot.spawn(#site, #clauses, #closure) };
        });
        code.end_with(&parse_quote!(#guard.wait()));
    }
}

/// Expands the `tasks` in `statement`, under a guard that is declared before it.
pub fn in_scope(cx: &mut Context, tasks: &[Task], statement: &mut Stmt, code: &mut Code) {
    if tasks.is_empty() {
        return;
    }
    let (runtime, scope, guard) = (cx.runtime(), cx.fresh("scope"), cx.fresh("tasks"));
    code.extend(parse_quote! {
        let mut #scope = #runtime::task::Scope::default();
        let #guard = unsafe { #scope.open() };
    });
    code.end_with(&parse_quote!(#guard.wait()));
    variable::walk(cx, std::slice::from_mut(statement), &mut Boxed { tasks, guard });
}

struct Boxed<'a> {
    tasks: &'a [Task],
    guard: Ident,
}

impl Visitor for Boxed<'_> {
    fn enter_expr(&mut self, cx: &mut Context, expr: &mut Expr, scope: &Scope) -> Flow {
        let Some(id) = ConstructId::of(expr) else { return Flow::Descend };
        let Some((task, construct)) = self.tasks.iter().find(|it| it.id == id).and_then(|it| Some((it, cx.take(id)?)))
        else {
            return Flow::Skip;
        };
        let (span, detach) =
            (shown_at(construct.span()), construct.clauses().items(ClauseKind::Detach).next().cloned());
        let Parts { setup, body, notes } = Parts::of(cx, construct, task, scope);
        let (guard, site, clauses) = (located(&self.guard, span), depend::site(), clauses_name());
        let (lend, loans, holdings) = depend::loans(&notes.loans);
        let start = match detach.zip(notes.event) {
            Some((place, event)) => {
                let name = cx.describe(&place);
                let detach =
                    quote_spanned!(span=> #guard.detach(#site, #name, #clauses, #loans, |#holdings, #event| #body));
                // The event counts as used, also where only the body fulfils it.
                quote!(#place = #detach; let _ = &#place;)
            }
            None => quote_spanned!(span=> #guard.spawn(#site, #clauses, #loans, |#holdings| #body);),
        };
        replace_marker(expr, parse_quote!({ #setup #lend #start }));
        Flow::Skip
    }
}

fn clauses_name() -> Ident {
    Ident::new("__omp_clauses", proc_macro2::Span::mixed_site())
}

struct Parts {
    /// What the creator runs. It declares the site and the clauses.
    setup: TokenStream,
    /// The body of the closure.
    body: TokenStream,
    notes: Notes,
}

impl Parts {
    /// `inner` holds the variables that end before the task's guard does. They move into the task. The closure
    /// borrows the rest, as rustc finds that it must.
    fn of(cx: &mut Context, mut construct: Construct, task: &Task, inner: &Scope) -> Parts {
        let (runtime, notes) = (cx.runtime(), Notes::of(&construct));
        let mut moved: Vec<Ident> = Vec::new();
        walk::outer_uses(cx, &mut construct.body, |_, found, _| {
            if inner.lookup(&found.name).is_some() && !moved.contains(&found.name) {
                moved.push(found.name);
            }
        });
        let condition = construct.mark::<Condition>().map(|condition| &condition.0);
        let own = notes.copies.iter().chain(&notes.carried).chain(condition);
        let names: Vec<_> = moved.iter().chain(own).collect();
        let is_mut = |name: &Ident| task.sole_user_of.contains(name);
        let (mutability, changed) =
            (names.iter().map(|name| is_mut(name).then(|| quote!(mut))), moved.iter().filter(|name| is_mut(name)));

        let (site_name, site, carried) = (depend::site(), cx.site(&construct), cx.fresh("carried"));
        let (clauses, earlier) = (clauses(cx, &construct), &notes.setup);
        let (copies, mentions) = (private::copies(cx, &construct, &notes.copies), depend::mention_rest(&construct));
        let mut setup = quote!(let #site_name = #site; #clauses #mentions #copies #earlier);
        let borrowed = task.suspects.iter().filter(|name| !moved.contains(name));
        setup.extend(borrowed.map(|name| checks::shared(cx, &name.clone().into())));
        let mut unpack = TokenStream::new();
        if !names.is_empty() {
            setup.extend(quote!(#(let _ = &mut #changed;)* let #carried = #runtime::task::Carried((#(#names,)*));));
            unpack = quote!(#[allow(unused_mut)] let (#(#mutability #names,)*) = #carried.into_inner(););
        }
        let body = &construct.body;
        let body = quote!({ #runtime::task::run_to_end(|| { #unpack #body; #[allow(unreachable_code)] #runtime::task::Ended }) });
        Parts { setup, body, notes }
    }
}

/// The statements that evaluate `if`, `final` and `priority`.
fn clauses(cx: &mut Context, construct: &Construct) -> TokenStream {
    let deferred = construct.mark::<Condition>().map_or_else(|| cx.fresh("deferred"), |it| it.0.clone());
    let value = |kind, default| construct.clauses().value(kind).cloned().unwrap_or(default);
    let condition = value(ClauseKind::If, parse_quote!(true));
    let (is_final, priority) =
        (value(ClauseKind::Final, parse_quote!(false)), value(ClauseKind::Priority, parse_quote!(0)));
    let (runtime, name) = (cx.runtime(), clauses_name());
    quote! {
        let #deferred: ::core::primitive::bool = #condition;
        let #name = #runtime::task::Clauses::new(#deferred, #is_final, #priority);
    }
}
