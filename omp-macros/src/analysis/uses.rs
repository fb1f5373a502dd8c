//! The uses that some code makes of the variables around it. They are collected in one walk and rewritten in another.

use std::rc::Rc;

use syn::{Expr, Ident, Stmt, parse_quote};

use super::{bindings, methods};
use crate::context::Context;
use crate::expand::atomic;
use crate::syntax::{ClauseKind, Construct, ConstructId, Directive, Kind, Place, Step};
use crate::walk::{Access, Binding, Flow, FrameKind, Scope, Use, Visitor, Walker, assigns};

/// How much a use may do to its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// Nothing: it is of an inner construct's private copy, or only names the place in a clause.
    None,
    Read,
    /// A method or a macro that only rustc can see into.
    Maybe,
    Write,
}

/// What the expression around a use is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Arithmetic, a comparison, a cast or a subscript.
    Operand,
    /// An end of a range.
    Bound,
    /// An argument of a call, alone or behind `&mut`.
    Argument,
    /// The receiver of a call whose result is dropped.
    Statement,
    Other,
}

/// One use of an outer variable.
pub struct Usage {
    /// Its position among the uses that were collected with it.
    pub number: usize,
    /// Which of the walked expressions it is in.
    pub part: usize,
    pub name: Ident,
    pub binding: Rc<Binding>,
    /// The place, without the first `*` of a variable that is a reference, so that `y[i]` and `(*y)[i]` are alike.
    pub place: Place,
    written: Place,
    /// How many steps lead to [`Self::array`].
    pub(super) array_steps: usize,
    pub access: Access,
    pub level: Level,
    pub role: Role,
    pub is_atomic: bool,
    pub is_unsafe: bool,
    /// Whether it is of the private copy that an inner construct makes.
    pub is_privatised: bool,
    pub scope: Scope,
}

/// `place` as [`Usage::place`] spells it.
pub fn normalised(cx: &Context, place: &Place) -> Place {
    let is_pointer = place.name().and_then(|name| cx.local(name)).is_some_and(|binding| bindings::is_pointer(binding));
    let skipped = usize::from(is_pointer && place.steps.first() == Some(&Step::Deref));
    Place { root: place.root.clone(), steps: place.steps[skipped..].to_vec() }
}

/// The expression to borrow mutably in order to write `place`, as the user wrote it.
pub fn writable(cx: &Context, place: &Place) -> Place {
    let is_pointer = place.as_variable().and_then(|name| cx.local(name)).is_some_and(|it| bindings::is_pointer(it));
    if is_pointer { place.clone().then(Step::Deref) } else { place.clone() }
}

impl Usage {
    /// How many of the written steps make up the first `steps` of [`Self::place`].
    pub fn written_steps(&self, steps: usize) -> usize {
        steps + self.written.steps.len() - self.place.steps.len()
    }

    /// The first `steps` steps, as the user wrote them.
    pub fn prefix(&self, steps: usize) -> Place {
        self.written.prefix(self.written_steps(steps))
    }

    /// What the use takes elements of: the place before its subscripts, unless [`super::parts::split`] has gone further.
    pub fn array(&self) -> Place {
        self.place.prefix(self.array_steps)
    }

    pub fn handle(&self) -> Option<&Ident> {
        bindings::handle(&self.binding)
    }

    /// Whether it asks for the length or the shape of its place.
    pub fn measures(&self) -> bool {
        matches!(&self.access, Access::Method(method) if methods::measures(method))
    }

    /// Whether it hands a `&mut` variable on as it is, as in `fill(y)`.
    pub fn passes_reference(&self) -> bool {
        let is_reference = self.handle().is_some() || bindings::is_mutable_reference(&self.binding);
        is_reference && self.written.steps.is_empty() && self.access == Access::Read && self.role == Role::Argument
    }

    /// A variable in the subscripts of `place` that has been declared anew where this use stands.
    pub fn redeclared_in(&self, place: &Place) -> Option<&Ident> {
        let is_in_subscript = |name: &&Ident| {
            place.steps.iter().any(|step| matches!(step, Step::Index(index) if bindings::mentions(index, name)))
        };
        self.scope.bindings.iter().map(|binding| &binding.name).find(is_in_subscript)
    }

    /// The constructs between the walked code and the use, outermost first.
    pub fn constructs(&self) -> impl DoubleEndedIterator<Item = (ConstructId, &Directive)> {
        self.scope.constructs()
    }

    /// Makes the use go through `pointer`, which points to its first `steps` steps.
    pub fn redirect(&self, found: &mut Use<'_>, steps: usize, pointer: Expr) {
        let steps = self.written_steps(steps);
        let stays_pointer = steps == 0 && bindings::is_pointer(&self.binding);
        found.replace_prefix(steps, if stays_pointer { pointer } else { parse_quote!(*#pointer) });
    }
}

/// Whether the leaf runs its body on other threads, or later.
pub fn forks(kind: Kind) -> bool {
    matches!(kind, Kind::Parallel | Kind::Teams | Kind::Task | Kind::Taskloop | Kind::Target)
}

const PRIVATISING: [ClauseKind; 5] =
    [ClauseKind::Private, ClauseKind::Firstprivate, ClauseKind::Lastprivate, ClauseKind::Linear, ClauseKind::Reduction];

/// Whether a construct around the use gives it a private copy. A construct's own clauses see the original.
fn is_privatised(cx: &Context, place: &Place, scope: &Scope) -> bool {
    let around = scope.constructs().rev().skip(usize::from(scope.clause.is_some()));
    let mut clauses = around.flat_map(|(_, directive)| directive.clauses().peek());
    clauses.any(|clause| {
        let covers = |item: &Place| place.starts_with(&normalised(cx, &without_section(item)));
        PRIVATISING.contains(&clause.kind) && clause.items.iter().any(covers)
    })
}

/// `a` for `a[lo..hi]`, and any other place as it is.
pub fn without_section(place: &Place) -> Place {
    let is_section = matches!(place.steps.last(), Some(Step::Index(index)) if matches!(**index, Expr::Range(_)));
    place.prefix(place.steps.len() - usize::from(is_section))
}

fn level_of(access: &Access, scope: &Scope) -> Level {
    match access {
        Access::BorrowMut | Access::Assign | Access::CompoundAssign => Level::Write,
        Access::Method(method) if methods::writes(method) => Level::Write,
        Access::Method(method) if methods::gives_value(method) || methods::borrows(method) => Level::Read,
        Access::Method(_) | Access::MacroArgument(_) | Access::Opaque | Access::Call => Level::Maybe,
        Access::Read | Access::Borrow | Access::Iterate | Access::FormatCapture => Level::Read,
        Access::Listed(kind) => {
            let says = |words: &[&str]| scope.clause.iter().any(|clause| words.iter().any(|it| clause.has_word(it)));
            match kind {
                ClauseKind::Private | ClauseKind::Shared | ClauseKind::Disjoint | ClauseKind::Aligned => Level::None,
                ClauseKind::Nontemporal | ClauseKind::Affinity | ClauseKind::Allocate => Level::None,
                ClauseKind::Inclusive | ClauseKind::Exclusive => Level::None,
                ClauseKind::Reduction | ClauseKind::InReduction | ClauseKind::TaskReduction => Level::Write,
                ClauseKind::Lastprivate | ClauseKind::Linear | ClauseKind::Copyprivate => Level::Write,
                ClauseKind::Detach | ClauseKind::From => Level::Write,
                ClauseKind::Depend if !says(&["in", "depobj"]) => Level::Write,
                ClauseKind::Map if says(&["from", "tofrom"]) => Level::Write,
                ClauseKind::Map if !says(&["to", "alloc", "release", "delete"]) => Level::Maybe,
                _ => Level::Read,
            }
        }
    }
}

/// Follows the expressions around the walk, to give each use its [`Role`].
#[derive(Default)]
pub struct Surroundings {
    /// The parts of the expressions that have been entered, by address.
    roles: Vec<(*const Expr, Role)>,
    marks: Vec<usize>,
    unsafe_blocks: usize,
    atomic_target: Option<Place>,
}

impl Surroundings {
    pub fn enter_statement(&mut self, statement: &Stmt) {
        self.marks.push(self.roles.len());
        if let Stmt::Expr(Expr::MethodCall(call), Some(_)) = statement {
            self.roles.push((&raw const *call.receiver, Role::Statement));
        }
    }

    pub fn enter_expr(&mut self, expr: &Expr) {
        self.marks.push(self.roles.len());
        let own = self.role_of(expr);
        let mut give = |parts: &mut dyn Iterator<Item = &Expr>, role| {
            self.roles.extend(parts.map(|part| (std::ptr::from_ref(part), role)));
        };
        match expr {
            Expr::Binary(it) if assigns(it.op) => give(&mut [&*it.right].into_iter(), Role::Operand),
            Expr::Binary(it) => give(&mut [&*it.left, &*it.right].into_iter(), Role::Operand),
            Expr::Cast(it) => give(&mut [&*it.expr].into_iter(), Role::Operand),
            Expr::Unary(it) => give(&mut [&*it.expr].into_iter(), Role::Operand),
            Expr::Range(it) => give(&mut it.start.iter().chain(&it.end).map(|end| &**end), Role::Bound),
            Expr::Call(it) => give(&mut it.args.iter(), Role::Argument),
            Expr::MethodCall(it) => give(&mut it.args.iter(), Role::Argument),
            Expr::Reference(it) if it.mutability.is_some() && own == Role::Argument => {
                give(&mut [&*it.expr].into_iter(), own);
            }
            Expr::Unsafe(_) => self.unsafe_blocks += 1,
            _ => {}
        }
        let mut place = expr;
        while let Expr::Index(syn::ExprIndex { expr: base, .. }) | Expr::Field(syn::ExprField { base, .. }) = place {
            if let Expr::Index(it) = place {
                self.roles.push((&raw const *it.index, Role::Operand));
            }
            place = base;
        }
    }

    pub fn leave_expr(&mut self, expr: &Expr) {
        self.unsafe_blocks = self.unsafe_blocks.saturating_sub(usize::from(matches!(expr, Expr::Unsafe(_))));
        self.leave();
    }

    pub fn leave(&mut self) {
        self.roles.truncate(self.marks.pop().unwrap_or(0));
    }

    fn role_of(&self, expr: &Expr) -> Role {
        self.roles.iter().rev().find(|(part, _)| std::ptr::eq(*part, expr)).map_or(Role::Other, |known| known.1)
    }

    /// Describes a use of `binding`.
    pub fn usage(&self, cx: &Context, found: &Use<'_>, binding: &Rc<Binding>, scope: &Scope) -> Usage {
        let place = normalised(cx, &found.place);
        let is_privatised = is_privatised(cx, &place, scope);
        let mut usage = Usage {
            number: 0,
            part: 0,
            name: found.name.clone(),
            binding: binding.clone(),
            array_steps: place.before_subscripts().steps.len(),
            place,
            written: found.place.clone(),
            access: found.access.clone(),
            level: level_of(&found.access, scope),
            role: self.role_of(found.expr),
            is_atomic: self.atomic_target.as_ref() == Some(&found.place)
                && matches!(found.access, Access::Borrow | Access::BorrowMut),
            is_unsafe: self.unsafe_blocks > 0,
            is_privatised,
            scope: scope.clone(),
        };
        if usage.passes_reference() {
            usage.level = Level::Maybe;
        } else if usage.level == Level::Maybe && !bindings::is_writable(binding) {
            usage.level = Level::Read;
        }
        usage
    }
}

#[derive(Default)]
struct Collector {
    found: Vec<Usage>,
    part: usize,
    surroundings: Surroundings,
}

impl Visitor for Collector {
    fn outer_use(&mut self, cx: &mut Context, found: Use<'_>, scope: &Scope) {
        if let Some(binding) = cx.local(&found.name) {
            let usage = self.surroundings.usage(cx, &found, binding, scope);
            self.found.push(Usage { number: self.found.len(), part: self.part, ..usage });
        }
    }

    fn enter_construct(&mut self, _: &mut Context, construct: &mut Construct, _: &Scope) -> Flow {
        self.surroundings.atomic_target = atomic::target(construct);
        Flow::Descend
    }

    fn leave_construct(&mut self, _: &mut Context, _: &mut Construct, _: &Scope) {
        self.surroundings.atomic_target = None;
    }

    fn enter_expr(&mut self, _: &mut Context, expr: &mut Expr, _: &Scope) -> Flow {
        self.surroundings.enter_expr(expr);
        Flow::Descend
    }

    fn leave_expr(&mut self, _: &mut Context, expr: &mut Expr, _: &Scope) {
        self.surroundings.leave_expr(expr);
    }

    fn enter_statement(&mut self, _: &mut Context, statement: &mut Stmt, _: &Scope) -> Flow {
        self.surroundings.enter_statement(statement);
        Flow::Descend
    }

    fn leave_statement(&mut self, _: &mut Context, _: &mut Stmt, _: &Scope) {
        self.surroundings.leave();
    }
}

impl Usage {
    /// [`Self::level`], unless the use is of a private copy.
    pub fn effect(&self) -> Level {
        if self.is_privatised { Level::None } else { self.level }
    }

    /// Whether the code that holds the use may run apart from the walked code: in a closure, or on another team.
    pub fn is_deferred(&self) -> bool {
        self.scope.frames.iter().any(|frame| match &frame.kind {
            FrameKind::Closure | FrameKind::Async => true,
            FrameKind::Construct(_, directive) => directive.leaves.iter().copied().any(forks),
            _ => false,
        })
    }
}

/// The uses in `parts` of the variables that `cx` has in scope.
pub fn collect(cx: &mut Context, parts: &mut [&mut Expr]) -> Vec<Usage> {
    let mut collector = Collector::default();
    for (number, part) in parts.iter_mut().enumerate() {
        collector.part = number;
        Walker::new(cx, &mut collector).expr(part);
    }
    collector.found
}

/// Walks `parts`, which have not changed since [`collect`], and shows `each` every use with its number.
pub fn rewrite(cx: &mut Context, parts: &mut [&mut Expr], mut each: impl FnMut(usize, &mut Use<'_>)) {
    let mut number = 0;
    for part in parts {
        crate::walk::outer_uses(cx, part, |cx, mut found, _| {
            if cx.local(&found.name).is_some() {
                each(number, &mut found);
                number += 1;
            }
        });
    }
}
