//! The data clauses of `task`. Each private variable is declared at the start of the body.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Ident, Stmt, parse_quote};

use super::{Notes, prepend};
use crate::analysis::bindings;
use crate::context::Context;
use crate::syntax::{Clause, ClauseKind, Construct, DefaultSharing, Kind, Place, Step};
use crate::walk::{self, Access, Definition, Scope};

const PRIVATE: [ClauseKind; 2] = [ClauseKind::Private, ClauseKind::Firstprivate];

/// Declares the private variables in the body. The items stay in their clauses, where they are uses by the creator.
pub fn privatise(cx: &mut Context, task: &mut Construct, scope: &Scope) {
    apply_default(cx, task, scope);
    let mut declarations: Vec<Stmt> = Vec::new();
    let mut notes = Notes::of(task);
    for clause in task.directive.written.iter_mut().filter(|clause| PRIVATE.contains(&clause.kind)) {
        let is_private = clause.consume().kind == ClauseKind::Private;
        clause.items.retain(|item| {
            let binding = item.as_variable().and_then(|name| scope.lookup(name));
            if let Some(binding) = binding.filter(|it| is_private && matches!(it.definition, Definition::Uninitialised))
            {
                let (name, ty) = (item.to_expr(), binding.ty.iter());
                declarations.push(parse_quote!(#[allow(unused_mut)] let mut #name #(: #ty)*;));
                return false;
            }
            let name = item.as_variable().filter(|name| *name != "self").cloned().unwrap_or_else(|| cx.alias(item));
            walk::outer_uses(cx, &mut task.body, |cx, mut found, inside| {
                if found.place.starts_with(item) && found.name != name {
                    if let Some(hiding) = inside.bindings.iter().find(|it| in_subscript(item, &it.name)) {
                        let message =
                            format!("`{}` is not the variable of `{item}` in the clause; rename one", hiding.name);
                        cx.error(found.name.span(), message);
                    }
                    found.replace_prefix(item.steps.len(), parse_quote!(#name));
                }
            });
            let copy = cx.fresh("copy");
            declarations.push(parse_quote!(#[allow(unused_mut, unused_variables)] let mut #name = #copy;));
            notes.copies.push(copy);
            true
        });
    }
    if let Some(item) = task.clauses().items(ClauseKind::Detach).next() {
        let event = notes.event.insert(cx.fresh("event"));
        let name = item.as_variable();
        declarations.extend(name.map(|name| parse_quote!(#[allow(unused_variables)] let #name = #event;)));
    }
    task.set_mark(notes);
    prepend(task, declarations);
}

fn in_subscript(item: &Place, name: &Ident) -> bool {
    item.steps.iter().any(|step| matches!(step, Step::Index(index) if bindings::mentions(index, name)))
}

/// The statements by which the creator makes the copies.
pub fn copies(cx: &Context, task: &Construct, names: &[Ident]) -> TokenStream {
    let runtime = cx.runtime();
    let clauses = task.clauses().peek().filter(|clause| PRIVATE.contains(&clause.kind));
    let items = clauses.flat_map(|clause| clause.items.iter().map(move |item| (clause.kind, item)));
    let statements = items.zip(names).map(|((kind, item), copy)| {
        let make = if kind == ClauseKind::Private { quote!(default_like) } else { quote!(clone_of) };
        quote_spanned!(item.span()=> let #copy = #runtime::task::#make(&#item);)
    });
    statements.collect()
}

/// Gives `default` its meaning for the variables that no clause lists.
fn apply_default(cx: &mut Context, task: &mut Construct, scope: &Scope) {
    let Some(clause) = task.clauses().get(ClauseKind::Default) else { return };
    let (span, sharing) = (clause.span, clause.word());
    let listed: Vec<Place> = (task.clauses().peek())
        .filter(|clause| clause.kind != ClauseKind::Affinity)
        .flat_map(|clause| clause.items.iter().map(Place::before_subscripts))
        .collect();
    let mut unlisted: Vec<Place> = Vec::new();
    walk::outer_uses(cx, &mut task.body, |_, found, _| {
        let is_local = scope.lookup(&found.name).is_some() && found.access != Access::Opaque;
        let variable = Place::from(found.name);
        if is_local && !listed.iter().chain(&unlisted).any(|item| item.nests_with(&variable)) {
            unlisted.push(variable);
        }
    });
    let kind = match sharing {
        Some(DefaultSharing::Private) => ClauseKind::Private,
        Some(DefaultSharing::Firstprivate) => ClauseKind::Firstprivate,
        Some(DefaultSharing::None) => {
            return unlisted.iter().for_each(|name| {
                let message = format!(
                    "`default(none)` needs `{name}` in a clause; add `shared({name})` or `firstprivate({name})`"
                );
                cx.error(name.span(), message);
            });
        }
        Some(DefaultSharing::Shared) | None => return,
    };
    let mut clause = Clause::new(kind, span);
    (clause.leaves, clause.items) = (vec![Kind::Task], unlisted);
    task.directive.written.push(clause);
}
