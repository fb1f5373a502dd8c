//! The task's side: how its body reaches the places that it has on loan.
//!
//! Where every use is spelt as one of the items, those become plain references. Otherwise the body indexes a view, which
//! checks each access.

use proc_macro2::Span;
use quote::format_ident;
use syn::{Expr, ExprBinary, ExprRange, Ident, Stmt, parse_quote};

use super::path;
use super::uses::{Search, Sighting};
use crate::context::{Context, shown_at};
use crate::expand::task::prepend;
use crate::expand::task::variable::Variable;
use crate::syntax::{ClauseIterator, ClauseKind, Construct, DependKind, Kind, Place, Step};
use crate::walk::{self, Access, Scope, Use, Visitor, Walker};

/// A place in a `depend` clause, by its subscripts.
pub struct Item {
    pub kind: DependKind,
    pub subscripts: Vec<Expr>,
    pub iterators: Vec<ClauseIterator>,
    pub span: Span,
    /// The creator's variable for the subscripts.
    pub path: Ident,
    /// Whether the body needs them, as [`kept`].
    pub is_used: bool,
}

impl Item {
    pub fn is_exclusive(&self) -> bool {
        !matches!(self.kind, DependKind::In | DependKind::Inoutset)
    }

    /// The method of the runtime's `Split` that borrows it.
    fn borrow(&self) -> Ident {
        Ident::new(if self.is_exclusive() { "write" } else { "read" }, shown_at(self.span))
    }
}

/// The body's copy of an item's path.
pub fn kept(path: &Ident) -> Ident {
    format_ident!("{path}_kept", span = path.span())
}

/// Rewrites the uses of `variable` in the body to go through `holding`. A task that uses it without listing it gets a
/// dependence on the whole.
pub fn rewrite(cx: &mut Context, task: &mut Construct, variable: &Variable, holding: &Ident, items: &mut Vec<Item>) {
    let uses = Search::run(cx, task, variable);
    let Some(first) = uses.first() else { return };
    if items.is_empty() || task.clauses().depends().any(|item| item.place.is_none()) {
        let kind = if uses.iter().any(|it| it.may_write) { DependKind::Inout } else { DependKind::In };
        let (span, path) = (first.span, cx.fresh("path"));
        items.push(Item { kind, subscripts: Vec::new(), iterators: Vec::new(), span, path, is_used: false });
    }
    // The tasks of a set share their place. To write it, they take turns.
    if uses.iter().any(|it| it.access.is_write() || it.is_critical && it.may_write) {
        let sets = items.iter_mut().filter(|item| item.kind == DependKind::Inoutset);
        sets.for_each(|item| item.kind = DependKind::Mutexinoutset);
    }
    let matches: Vec<_> = uses.iter().map(|it| matching(items, it)).collect();
    if let Some(write) = uses.iter().find(|it| it.access.is_write() && !items.iter().any(Item::is_exclusive)) {
        let name = cx.describe(&variable.referent());
        let message = format!("the task writes `{name}`, which it may only read; list it in `depend(inout: ..)`");
        return cx.error(write.span, message);
    }
    let is_level = items.iter().all(|item| item.subscripts.len() == items[0].subscripts.len());
    let is_shared_on = uses.iter().any(|it| it.is_shared_on);
    let one_item = matches.iter().all(|it| *it == matches[0]);
    let only_reads = matches.iter().flatten().all(|&item| !items[item].is_exclusive());
    let wants_references = is_shared_on || is_level && uses.iter().any(|it| it.borrows);
    let body = Body { variable, holding, uses: &uses, matches: &matches };
    let prologue = match items.as_slice() {
        _ if matches.iter().all(Option::is_some) && (one_item || only_reads || wants_references) => {
            body.split(cx, task, items)
        }
        [Item { subscripts, iterators, .. }]
            if is_shared_on
                && iterators.is_empty()
                && matches!(subscripts.as_slice(), [Expr::Range(ExprRange { start: Some(_), .. })])
                && uses.iter().all(|it| !it.subscripts.is_empty()) =>
        {
            body.section(cx, task, &mut items[0])
        }
        _ => body.view(cx, task, items, is_level),
    };
    prepend(task, prologue);
}

/// The item that the use is spelt as, or as a part of. One that is written comes first, and then the widest.
fn matching(items: &[Item], sighting: &Sighting) -> Option<usize> {
    let fits =
        |item: &Item| item.iterators.is_empty() && sighting.subscripts[..sighting.stable].starts_with(&item.subscripts);
    (0..items.len())
        .filter(|&it| fits(&items[it]))
        .min_by_key(|&it| (!items[it].is_exclusive(), items[it].subscripts.len()))
}

struct Body<'a> {
    variable: &'a Variable,
    holding: &'a Ident,
    uses: &'a [Sighting],
    /// The item of each use.
    matches: &'a [Option<usize>],
}

impl Body<'_> {
    /// Calls `each` with the number of every use, and the number of its steps that lead to the variable.
    fn each_use(
        &self,
        cx: &mut Context,
        task: &mut Construct,
        mut each: impl FnMut(&mut Context, &mut Use<'_>, usize, usize),
    ) {
        let mut number = 0;
        walk::outer_uses(cx, &mut task.body, |cx, mut found, _| {
            if let Some(start) = self.variable.steps_in(&found.place) {
                each(cx, &mut found, number, start);
                number += 1;
            }
        });
    }

    /// The variable's own name, which rustc's messages then use.
    fn name(&self, cx: &mut Context) -> Ident {
        self.variable.as_name().cloned().unwrap_or_else(|| cx.alias(&self.variable.referent()))
    }

    /// Binds a reference to each item that is used.
    fn split(&self, cx: &mut Context, task: &mut Construct, items: &mut [Item]) -> Vec<Stmt> {
        let (holding, split) = (self.holding, cx.fresh("split"));
        let mut prologue: Vec<Stmt> = parse_quote!(let mut #split = #holding.split(););
        let mut names = Vec::new();
        for (number, item) in items.iter_mut().enumerate() {
            let steps = item.subscripts.iter().map(|subscript| Step::Index(subscript.clone().into()));
            let place = steps.fold(self.variable.referent(), Place::then);
            let name = if item.subscripts.is_empty() { self.name(cx) } else { cx.alias(&place) };
            item.is_used = self.matches.contains(&Some(number));
            if item.is_used {
                let (borrow, path) = (item.borrow(), kept(&item.path));
                prologue.push(parse_quote!(let #name = #split.#borrow(#path);));
            }
            names.push(name);
        }
        self.each_use(cx, task, |cx, found, number, start| {
            let item = self.matches[number].expect("every use has an item");
            let name = &names[item];
            if found.access.is_write() && !items[item].is_exclusive() {
                let (whole, place) = (cx.describe(&self.variable.referent()), cx.describe(&name.clone().into()));
                cx.error(
                    found.name.span(),
                    format!(
                        "the task writes a part of `{whole}` that it may only read; list it as `depend(inout: {place})`"
                    ),
                );
            }
            if self.variable.is_passed_on(found) {
                found.replace_prefix(start, parse_quote!(#name));
            } else {
                path::replace(found, start, items[item].subscripts.len(), |_| parse_quote!(*#name));
            }
        });
        prologue
    }

    /// Binds the one item, a range, as a slice, and counts the subscripts from its start.
    fn section(&self, cx: &mut Context, task: &mut Construct, item: &mut Item) -> Vec<Stmt> {
        let (runtime, holding, name, path) = (cx.runtime(), self.holding, self.name(cx), kept(&item.path));
        let origin = cx.alias(&Place::from(Ident::new("origin", Span::mixed_site())));
        self.each_use(cx, task, |_, found, _, start| {
            path::replace(found, start, 1, |subscripts| {
                let mut subscript = subscripts[0].clone();
                let shift = |index: &mut Expr| *index = parse_quote!((#index) - #origin);
                match &mut subscript {
                    Expr::Range(range) => range.start.iter_mut().chain(&mut range.end).for_each(|it| shift(it)),
                    index => shift(index),
                }
                parse_quote!((*#name)[#subscript])
            });
        });
        item.is_used = true;
        let borrow = item.borrow();
        parse_quote! {
            let #origin = #runtime::task::start_of(&#path);
            let #name = #holding.split().#borrow(#path);
        }
    }

    /// Indexes a view. If the items are `level`, so that none lies in another, those that are used are looked up once.
    fn view(&self, cx: &mut Context, task: &mut Construct, items: &mut [Item], level: bool) -> Vec<Stmt> {
        let (holding, view) = (self.holding, self.name(cx));
        let mut prologue: Vec<Stmt> = parse_quote!(#[allow(unused_mut)] let mut #view = #holding.view(););
        let depth = items.iter().map(|item| item.subscripts.len()).max().unwrap_or(0);
        let has_children =
            self.uses.iter().any(|it| it.access == Access::Listed(ClauseKind::Depend) || it.is_shared_on);
        let (reads, writes) = (items.iter().any(|it| !it.is_exclusive()), items.iter().any(Item::is_exclusive));
        let mut parts = vec![None; items.len()];
        self.each_use(cx, task, |cx, found, number, start| {
            let (sighting, item) = (&self.uses[number], self.matches[number]);
            let beside_write = |other: &Sighting| other.call == sighting.call && other.access == Access::BorrowMut;
            let is_kept_read = item.is_some_and(|it| !items[it].is_exclusive()) && level && sighting.borrows;
            let is_beside_write = reads && sighting.call.is_some() && self.uses.iter().any(beside_write);
            let is_apart =
                is_kept_read && !sighting.access.is_write() || is_beside_write && sighting.access == Access::Borrow;
            match item.filter(|_| level && !has_children) {
                _ if self.variable.is_passed_on(found) => {
                    self.variable.redirect(found, parse_quote!(#view[()]), writes)
                }
                _ if is_apart && !has_children => {
                    let taken = path::reach(&sighting.subscripts, depth);
                    path::replace(found, start, taken, |subscripts| {
                        let path = path::pack(subscripts);
                        parse_quote!(*#view.apart(#path))
                    });
                }
                Some(item) => {
                    let part = parts[item].get_or_insert_with(|| cx.fresh("part"));
                    path::replace(found, start, depth, |_| parse_quote!(#view[&#part]));
                }
                None => path::look_up(cx, found, start, depth, &view),
            }
        });
        Walker::new(cx, &mut RightSidesFirst(&view)).expr(&mut task.body);
        for (item, part) in items.iter_mut().zip(parts).filter(|(_, part)| part.is_some()) {
            let (path, writes, unchecked) = (kept(&item.path), item.is_exclusive(), cx.fresh("view"));
            item.is_used = true;
            prologue.push(parse_quote!(let #unchecked = &#view;));
            prologue.push(parse_quote!(let #part = unsafe { #unchecked.pin(#path, #writes) };));
        }
        prologue
    }
}

/// Evaluates the right side of `view[..] += ..` first. Rust does so only for primitives, and the two sides would
/// otherwise borrow the view at once.
struct RightSidesFirst<'a>(&'a Ident);

impl Visitor for RightSidesFirst<'_> {
    fn enter_construct(&mut self, _: &mut Context, construct: &mut Construct, _: &Scope) -> walk::Flow {
        if construct.kind() == Kind::Atomic { walk::Flow::Skip } else { walk::Flow::Descend }
    }

    fn leave_expr(&mut self, cx: &mut Context, expr: &mut Expr, _: &Scope) {
        if let Expr::Binary(ExprBinary { left, op, right, .. }) = expr
            && walk::assigns(*op)
            && Place::from_any_expr(left).name() == Some(self.0)
        {
            let value = cx.fresh("value");
            *expr = parse_quote!({ let #value = #right; #left #op #value; });
        }
    }
}
