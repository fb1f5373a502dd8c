//! The creator's side: which variables get a ledger, and what the rest of the block takes from it.

use quote::{format_ident, quote, quote_spanned};
use syn::{Expr, Ident, Stmt, parse_quote, parse_quote_spanned};

use super::body::{self, Item};
use super::{Loan, path, repeat, site, uses};
use crate::context::{Context, shown_at};
use crate::expand::task::code::Code;
use crate::expand::task::survey::{Entry, first_boundary};
use crate::expand::task::variable::{self, Variable};
use crate::expand::task::{Notes, located, precede};
use crate::syntax::{ClauseKind, Construct, ConstructId, DependKind, Keyword, Kind, Place};
use crate::walk::{self, Access, Flow, Scope, Use, Visitor, Walker};

/// What a ledger keeps.
#[derive(Clone, PartialEq)]
enum Subject {
    Variable(Variable),
    /// A static, which tasks reach by themselves. The ledger only orders them.
    Static(Place),
    /// `omp_all_memory`, which every other dependence reads.
    Everything,
}

/// An item of a `depend` clause whose variable is declared before the statement.
struct Listing {
    construct: ConstructId,
    subject: Subject,
    writes: bool,
    depth: usize,
}

/// Declares the ledgers that the tasks of `entry` need, and has all of `rest` use them.
pub fn declare_ledgers(cx: &mut Context, entry: &Entry, rest: &mut [Stmt], code: &mut Code) {
    let mut search = Search { outside: &entry.scope, listings: Vec::new() };
    variable::walk(cx, rest, &mut search);
    let (listings, mut declared) = (search.listings, Vec::new());
    let contains = |outer: &Subject, inner: &Subject| match (outer, inner) {
        (Subject::Variable(outer), Subject::Variable(inner)) => outer.contains(inner),
        _ => outer == inner,
    };
    // `omp_all_memory` comes first, while the other tasks still show that they have dependences.
    let (first, later): (Vec<_>, Vec<_>) = listings.iter().partition(|it| it.subject == Subject::Everything);
    for listing in first.into_iter().chain(later).filter(|it| entry.tasks.iter().any(|task| task.id == it.construct)) {
        let around = listings.iter().map(|it| &it.subject).filter(|it| contains(it, &listing.subject));
        let subject = around.fold(&listing.subject, |widest, it| if contains(it, widest) { it } else { widest });
        let within = || listings.iter().filter(|it| contains(subject, &it.subject));
        if declared.contains(subject) || !within().any(|it| it.writes) {
            continue;
        }
        declared.push(subject.clone());
        let depth = within().filter(|it| it.subject == *subject).map(|it| it.depth).max().unwrap_or(0);
        let ledger = declare(cx, listing.construct, subject, code);
        variable::walk(cx, rest, &mut Lending { ledger, subject, depth });
    }
}

fn declare(cx: &mut Context, first_task: ConstructId, subject: &Subject, code: &mut Code) -> Ident {
    let (runtime, ledger) = (cx.runtime(), cx.fresh("ledger"));
    let site = cx.site(cx.construct(first_task).expect("the task has not been expanded"));
    let (name, borrow): (_, Expr) = match subject {
        Subject::Variable(variable) => {
            let place = variable.referent();
            let borrow = variable.as_reference().map_or(parse_quote!((&mut #place)), |name| parse_quote!(#name));
            (cx.describe(&place), borrow)
        }
        Subject::Static(_) => {
            // Tasks further out, which this ledger does not know, may depend on it too.
            code.statements.insert(0, parse_quote!(#runtime::task::taskwait();));
            (String::new(), parse_quote!(#runtime::task::token()))
        }
        Subject::Everything => (String::new(), parse_quote!(#runtime::task::token())),
    };
    code.extend(parse_quote_spanned! {shown_at(cx.blamed)=>
        #[allow(unused_mut)]
        let mut #ledger = { #[allow(unused_imports)] use #runtime::task::Lend as _; #borrow.__omp_ledger(#site, #name) };
    });
    ledger
}

fn has_dependences(construct: &Construct) -> bool {
    matches!(construct.kind(), Kind::Task | Kind::Taskwait)
}

struct Search<'a> {
    outside: &'a Scope,
    listings: Vec<Listing>,
}

impl Visitor for Search<'_> {
    fn enter_expr(&mut self, cx: &mut Context, expr: &mut Expr, scope: &Scope) -> Flow {
        let Some(id) = ConstructId::of(expr) else { return Flow::Descend };
        let is_reachable = first_boundary(&scope.frames).is_none();
        let Some(construct) = cx.construct(id).filter(|it| is_reachable && has_dependences(it)) else {
            return Flow::Skip;
        };
        let mut list = |subject, writes, depth| self.listings.push(Listing { construct: id, subject, writes, depth });
        let mut has_everything = false;
        for item in construct.clauses().depends() {
            list(Subject::Everything, item.place.is_none(), 0);
            has_everything |= item.place.is_none();
            let Some(place) = item.place.filter(|it| it.name().is_none_or(|name| scope.lookup(name).is_none())) else {
                continue;
            };
            let writes = item.kind != DependKind::In;
            match Variable::of(place, self.outside) {
                Some(variable) => {
                    let subscripts = path::subscripts(place, place.before_subscripts().steps.len()).0;
                    list(Subject::Variable(variable), writes, path::reach(&subscripts, usize::MAX));
                }
                None => list(Subject::Static(place.before_subscripts()), true, 0),
            }
        }
        if has_everything {
            walk::outer_uses(cx, &mut construct.body.clone(), |_, found, _| {
                let is_mut = self.outside.lookup(&found.name).is_some_and(|binding| binding.mutable);
                let writes = found.access.is_write() || is_mut && matches!(found.access, Access::Method(_));
                if writes
                    && scope.lookup(&found.name).is_none()
                    && let Some(variable) = Variable::of(&found.place, self.outside)
                {
                    list(Subject::Variable(variable), true, 0);
                }
            });
        }
        Flow::Skip
    }
}

/// Sends the uses of one subject through its ledger.
struct Lending<'a> {
    ledger: Ident,
    subject: &'a Subject,
    /// The most subscripts that a dependence has.
    depth: usize,
}

impl Visitor for Lending<'_> {
    fn outer_use(&mut self, cx: &mut Context, mut found: Use<'_>, _: &Scope) {
        let Subject::Variable(variable) = self.subject else { return };
        let Some(start) = variable.steps_in(&found.place) else { return };
        let ledger = &self.ledger;
        match found.access {
            Access::Listed(ClauseKind::Shared | ClauseKind::Affinity) => {}
            _ if variable.is_passed_on(&found) => variable.redirect(&mut found, parse_quote!(#ledger[()]), true),
            _ => path::look_up(cx, &mut found, start, self.depth, ledger),
        }
    }

    fn enter_expr(&mut self, cx: &mut Context, expr: &mut Expr, scope: &Scope) -> Flow {
        let Some((id, mut construct)) = ConstructId::of(expr).and_then(|id| Some((id, cx.take(id)?))) else {
            return Flow::Descend;
        };
        let is_sibling = has_dependences(&construct) && first_boundary(&scope.frames).is_none();
        let mut before = if is_sibling { self.lend(cx, &mut construct, scope) } else { Vec::new() };
        if is_sibling {
            Walker::new(cx, self).within(scope.clone()).clauses(&mut construct);
            let mut walker = Walker::new(cx, self).within(scope.clone());
            before.iter_mut().for_each(|statement| walker.statement(statement));
            Notes::update(&mut construct, |notes| notes.depth += usize::from(!before.is_empty()));
        }
        cx.put_back(id, construct);
        if !is_sibling {
            before.extend(self.take_back(cx, expr, scope));
        }
        if !before.is_empty() {
            precede(expr, before);
        }
        Flow::Skip
    }
}

impl Lending<'_> {
    /// The variable, unless another of its name hides it in `scope`.
    fn variable(&self, scope: &Scope) -> Option<&Variable> {
        let Subject::Variable(variable) = self.subject else { return None };
        Some(variable).filter(|it| it.referent().name().is_some_and(|name| scope.lookup(name).is_none()))
    }

    /// Gives another kind of construct an ordinary reference to the whole variable, if it uses any of it.
    fn take_back(&self, cx: &mut Context, marker: &mut Expr, scope: &Scope) -> Option<Stmt> {
        let variable = self.variable(scope)?;
        let (ledger, alias) = (&self.ledger, cx.alias(&variable.referent()));
        let mut writes = None;
        walk::outer_uses(cx, marker, |_, mut found, _| {
            if variable.steps_in(&found.place).is_some() {
                *writes.get_or_insert(false) |= uses::may_write(variable, &found);
                variable.redirect(&mut found, parse_quote!(*#alias), true);
            }
        });
        let mutability = writes?.then(|| quote!(mut));
        Some(parse_quote!(let #alias = &#mutability #ledger[()];))
    }

    /// Removes the construct's items that lie in the subject.
    fn take_items(&self, cx: &mut Context, construct: &mut Construct, scope: &Scope) -> Vec<Item> {
        let mut items = Vec::new();
        for clause in construct.directive.written.iter_mut().filter(|clause| clause.kind == ClauseKind::Depend) {
            let (kind, iterators) = (clause.consume().word().unwrap_or(DependKind::In), clause.iterators.clone());
            let mut add = |kind, subscripts, span, iterators| {
                items.push(Item { kind, subscripts, iterators, span, path: cx.fresh("path"), is_used: false });
            };
            if *self.subject == Subject::Everything {
                add(
                    if clause.has_word("omp_all_memory") { kind } else { DependKind::In },
                    Vec::new(),
                    clause.span,
                    Vec::new(),
                );
                continue;
            }
            clause.items.retain(|place| {
                let subscripts = match self.subject {
                    Subject::Static(it) if *it == place.before_subscripts() => Some(Vec::new()),
                    _ => self
                        .variable(scope)
                        .and_then(|it| it.steps_in(place))
                        .map(|start| path::subscripts(place, start).0),
                };
                let Some(mut subscripts) = subscripts else { return true };
                subscripts.truncate(path::reach(&subscripts, usize::MAX));
                add(kind, subscripts, place.span(), iterators.clone());
                false
            });
        }
        items
    }

    /// Gives a task or a wait its loan. Returns the statements that evaluate the subscripts.
    fn lend(&self, cx: &mut Context, construct: &mut Construct, scope: &Scope) -> Vec<Stmt> {
        if Notes::of(construct).loans.iter().any(|loan| loan.ledger == self.ledger) {
            return Vec::new();
        }
        let (mut items, name) = (self.take_items(cx, construct, scope), cx.fresh("loan"));
        if let Some(variable) = self.variable(scope) {
            body::rewrite(cx, construct, variable, &name, &mut items);
        }
        if items.is_empty() {
            return Vec::new();
        }
        let (ledger, site) = (&self.ledger, site());
        let writes = items.iter().any(Item::is_exclusive);
        let mut lend = if writes {
            quote!(let mut #name = #ledger.lend_mut(#site);)
        } else {
            quote!(let mut #name = #ledger.lend(#site);)
        };
        let mut paths = Vec::new();
        for Item { kind, subscripts, iterators, span, path, .. } in &items {
            let span = shown_at(*span);
            let kind = if *kind == DependKind::Out { DependKind::Inout } else { *kind };
            let (add, value) = (format_ident!("r#{}", kind.name(), span = span), path::pack(subscripts));
            let (name, path) = (located(&name, span), located(path, span));
            if iterators.is_empty() {
                paths.push(parse_quote_spanned!(span=> let #path = #value;));
                lend.extend(quote_spanned!(span=> #name.#add(&#path);));
            } else {
                let fill = repeat(iterators, quote!(#path.push(#value);));
                paths.push(parse_quote!(let #path = { let mut #path = ::std::vec::Vec::new(); #fill #path };));
                lend.extend(quote_spanned!(span=> for #path in &#path { #name.#add(#path); }));
            }
        }
        Notes::update(construct, |notes| {
            notes.loans.push(Loan { ledger: ledger.clone(), lend, name });
            for item in items.iter().filter(|item| item.is_used) {
                let (runtime, path) = (cx.runtime(), &item.path);
                let kept = body::kept(path);
                notes.setup.extend(quote!(let #kept = #runtime::task::clone_of(&#path);));
                notes.carried.push(kept);
            }
        });
        paths
    }
}
