//! The task's side: how its body reaches the places that it has on loan.
//!
//! Where every use is spelt as one of the items, those become plain references. Otherwise the body indexes a view, which
//! checks each access.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{Expr, ExprRange, Ident, Stmt, parse_quote};

use super::path;
use crate::context::Context;
use crate::expand::task::variable::{self, Variable};
use crate::expand::task::{Notes, prepend};
use crate::syntax::{ClauseIterator, ClauseKind, Construct, DependKind, Kind, Place, Step};
use crate::walk::{self, Access, Binding, Definition, Flow, Scope, Use, Visitor, Walker};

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
}

/// The body's copy of an item's path.
pub fn kept(path: &Ident) -> Ident {
    format_ident!("{path}_kept", span = path.span())
}

/// Whether the syntax leaves it open that the use writes the variable.
pub fn may_write(variable: &Variable, found: &Use<'_>) -> bool {
    match &found.access {
        Access::Listed(ClauseKind::Firstprivate | ClauseKind::Private | ClauseKind::Shared) => false,
        Access::Listed(ClauseKind::To) => false,
        Access::Read | Access::Iterate => variable.is_passed_on(found),
        Access::Borrow | Access::FormatCapture => false,
        _ => !variable::measures(found),
    }
}

/// One use of the variable in the body.
struct Sighting {
    span: Span,
    subscripts: Vec<Expr>,
    /// How many of them have the value that they had when the task was created.
    stable: usize,
    access: Access,
    may_write: bool,
    /// Whether it gives a borrow that may be live beside another.
    borrows: bool,
    /// The outermost call that it is an argument of.
    call: Option<usize>,
    /// Whether it is in a construct that shares it with other threads, and so needs a reference.
    is_shared_on: bool,
    is_critical: bool,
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
    for (sighting, _) in uses.iter().zip(&matches).filter(|(it, _)| it.access.is_write()) {
        if !items.iter().any(Item::is_exclusive) {
            let name = cx.describe(&variable.referent());
            cx.error(
                sighting.span,
                format!("the task writes `{name}`, which it may only read; list it in `depend(inout: ..)`"),
            );
            return;
        }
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
                let (borrow, path) = (if item.is_exclusive() { quote!(write) } else { quote!(read) }, kept(&item.path));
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
        let borrow = if item.is_exclusive() { quote!(write) } else { quote!(read) };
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
            let is_apart = match item {
                Some(item) => sighting.borrows && !items[item].is_exclusive() && !sighting.access.is_write() && level,
                None => false,
            } || reads
                && sighting.access == Access::Borrow
                && sighting.call.is_some()
                && self.uses.iter().any(beside_write);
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
        for (item, part) in items.iter_mut().zip(parts).filter(|(_, part)| part.is_some()) {
            let (path, writes, unchecked) = (kept(&item.path), item.is_exclusive(), cx.fresh("view"));
            item.is_used = true;
            prologue.push(parse_quote!(let #unchecked = &#view;));
            prologue.push(parse_quote!(let #part = unsafe { #unchecked.pin(#path, #writes) };));
        }
        prologue
    }
}

/// Finds the uses of a variable in a task's body.
struct Search<'a> {
    variable: &'a Variable,
    copies: Vec<Ident>,
    /// The names that the body assigns to.
    written: Vec<Ident>,
    /// How many assignments to the variable the walk is in, and how many calls.
    assignments: usize,
    calls: usize,
    outermost_calls: usize,
    uses: Vec<Sighting>,
}

impl<'a> Search<'a> {
    fn run(cx: &mut Context, task: &mut Construct, variable: &'a Variable) -> Vec<Sighting> {
        let (copies, written, uses) = (Notes::of(task).copies, Vec::new(), Vec::new());
        let mut search = Search { variable, copies, written, assignments: 0, calls: 0, outermost_calls: 0, uses };
        // The first walk finds what is written.
        for _ in 0..2 {
            search.uses.clear();
            Walker::new(cx, &mut search).expr(&mut task.body);
        }
        search.uses
    }

    fn is_stable(&self, tokens: TokenStream, scope: &Scope) -> bool {
        let is_copy = |binding: &Binding| match &binding.definition {
            Definition::Let(value) => {
                Place::from_any_expr(value).as_variable().is_some_and(|it| self.copies.contains(it))
            }
            _ => false,
        };
        tokens.into_iter().all(|token| match token {
            TokenTree::Group(group) => self.is_stable(group.stream(), scope),
            TokenTree::Ident(name) => !self.written.contains(&name) && scope.lookup(&name).is_none_or(|it| is_copy(it)),
            _ => true,
        })
    }

    fn assigns(&self, expr: &Expr) -> bool {
        let target = match expr {
            Expr::Assign(it) => &it.left,
            Expr::Binary(it) if walk::assigns(it.op) => &it.left,
            _ => return false,
        };
        self.variable.steps_in(&Place::from_any_expr(target)).is_some()
    }
}

impl Visitor for Search<'_> {
    fn enter_expr(&mut self, _: &mut Context, expr: &mut Expr, _: &Scope) -> Flow {
        self.assignments += usize::from(self.assigns(expr));
        if matches!(expr, Expr::Call(_) | Expr::MethodCall(_)) {
            self.outermost_calls += usize::from(self.calls == 0);
            self.calls += 1;
        }
        Flow::Descend
    }

    fn leave_expr(&mut self, _: &mut Context, expr: &mut Expr, _: &Scope) {
        self.assignments -= usize::from(self.assigns(expr));
        self.calls -= usize::from(matches!(expr, Expr::Call(_) | Expr::MethodCall(_)));
    }

    fn inner_use(&mut self, _: &mut Context, found: Use<'_>, _: &std::rc::Rc<Binding>, _: &Scope) {
        self.written.extend(found.access.is_write().then_some(found.name));
    }

    fn outer_use(&mut self, _: &mut Context, found: Use<'_>, scope: &Scope) {
        self.written.extend(found.access.is_write().then(|| found.name.clone()));
        let Some(start) = self.variable.steps_in(&found.place) else { return };
        let subscripts = path::subscripts(&found.place, start).0;
        let is_value = matches!(found.access, Access::Read | Access::Assign | Access::CompoundAssign);
        let runs_here =
            |kind| matches!(kind, Kind::Critical | Kind::Atomic | Kind::Taskgroup | Kind::Task | Kind::Taskwait);
        self.uses.push(Sighting {
            span: found.name.span(),
            stable: subscripts.iter().take_while(|it| self.is_stable(it.to_token_stream(), scope)).count(),
            subscripts,
            may_write: may_write(self.variable, &found),
            borrows: found.access == Access::BorrowMut || !is_value && self.assignments == 0,
            call: (self.calls > 0).then_some(self.outermost_calls),
            is_shared_on: scope.constructs().any(|(_, directive)| !runs_here(directive.kind())),
            is_critical: scope.constructs().any(|(_, directive)| directive.kind() == Kind::Critical),
            access: found.access,
        });
    }
}
