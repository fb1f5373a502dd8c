//! What kind of work an innermost loop does, which decides the form that it runs fastest in.

use quote::ToTokens;
use syn::{BinOp, Expr, ExprLit, Ident, Lit};

use super::linear::Reader;
use super::{Found, Survey};
use crate::analysis::accumulation::Update;
use crate::analysis::expressions::{is_internal, literal, unwrapped};
use crate::analysis::methods;
use crate::syntax::{Place, Step, is_of_runtime};
use crate::walk::{Definition, Frame, FrameKind, Scope};

/// The operations in a loop's body.
#[derive(Default)]
pub(super) struct Operations {
    expressions: usize,
    updates: Vec<Update>,
    /// The places that it adds, subtracts, multiplies or divides.
    pub operands: Vec<Place>,
    /// Whether it takes a quotient or a root, which vectors speed up most.
    divides: bool,
    /// Whether it takes a power other than the square, which LLVM vectorises only in a loop.
    has_powers: bool,
    /// Whether it calls something that may have no vector form.
    calls: bool,
    /// Whether it makes a value of a type that a copy of the body would not share.
    has_closure: bool,
}

impl Operations {
    pub(super) fn note(&mut self, expr: &Expr, scope: &Scope) {
        self.expressions += 1;
        self.updates
            .extend(Update::of(expr, scope).map(|it| Update { place: with_literal_subscripts(it.place, scope), ..it }));
        match expr {
            Expr::Binary(it) if matches!(it.op, BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_) | BinOp::Div(_)) => {
                self.divides |= matches!(it.op, BinOp::Div(_));
                self.operands.extend([&it.left, &it.right].into_iter().filter_map(|operand| Place::from_expr(operand)));
            }
            Expr::MethodCall(call) if !is_internal(&call.receiver) => {
                self.divides |= call.method == "sqrt" || call.method == "recip";
                self.has_powers |= call.method == "powi" && call.args.to_token_stream().to_string() != "2";
                self.calls |= !methods::vectorises(&call.method);
            }
            Expr::Call(call) => {
                let Expr::Path(function) = &*call.func else { return self.calls = true };
                let is_known = function.path.segments.last().is_some_and(|last| methods::vectorises(&last.ident));
                self.calls |= !is_of_runtime(&call.func) && !is_known;
            }
            Expr::Closure(_) | Expr::Async(_) => self.has_closure = true,
            _ => {}
        }
    }
}

impl Survey {
    /// Whether every iteration takes an element that cannot be foreseen, as in `x[column[k]]`.
    pub fn is_indirect(&self) -> bool {
        self.uses.iter().any(|it| it.scope.frames.is_empty() && self.is_unforeseen(it))
    }

    /// Whether the body is also short enough to gain from unrolling.
    pub fn is_short_and_indirect(&self) -> bool {
        const SHORT: usize = 12;
        self.uses.len() <= SHORT && self.may_be_copied() && self.is_indirect()
    }

    /// Whether one branch, and no other, has elements of its own, all at the loop's variable. A vector would load them
    /// under a mask, and gather those of two branches.
    pub fn loads_under_mask(&self) -> bool {
        let is_read_anyway =
            |place: &Place| self.uses.iter().any(|it| it.scope.frames.is_empty() && it.place == *place);
        let moves = |place: &Place| *place != place.before_subscripts() && literal_subscript(place).is_none();
        let masked = Vec::from_iter(self.uses.iter().filter(|it| moves(&it.place) && !is_read_anyway(&it.place)));
        let branch = |usage: &Found| usage.scope.frames.last().map(|frame| frame.id);
        let subscript = Step::Index(self.variable.to_expr().into());
        let is_plain =
            |usage: &&Found| usage.place.steps.last() == Some(&subscript) && branch(usage) == branch(masked[0]);
        !masked.is_empty() && masked.iter().all(is_plain)
    }

    /// Whether it takes a quotient or a root, and calls nothing that lacks a vector form.
    pub fn is_costly(&self) -> bool {
        self.operations.divides && !self.operations.calls
    }

    /// Whether it takes a power that would keep unrolled lanes scalar.
    pub fn has_powers(&self) -> bool {
        self.operations.has_powers
    }

    /// How many expressions the body has.
    pub fn size(&self) -> usize {
        self.operations.expressions
    }

    /// Whether two copies of the body would agree on all their types.
    pub fn may_be_copied(&self) -> bool {
        !self.operations.has_closure
    }

    /// Whether nothing but the order of a sum may keep the loop from vectorising.
    pub fn may_vectorise(&self) -> bool {
        !self.operations.calls && !self.uses.iter().any(|usage| self.is_unforeseen(usage))
    }

    fn is_unforeseen(&self, usage: &Found) -> bool {
        let first = usage.place.steps.get(usage.place.before_subscripts().steps.len());
        matches!(first, Some(Step::Index(key)) if Reader::new(self, usage).subscript(key).is_none())
    }

    /// Whether the loop's variable is a subscript of an array that `outside` declares, and so a `usize`.
    pub fn indexes_array_of(&self, outside: &Scope) -> bool {
        let subscript = [Step::Index(self.variable.to_expr().into())];
        let uses = self.uses.iter().filter(|it| it.place.steps == subscript);
        let uses = uses.filter(|it| self.variable.name().is_some_and(|name| it.scope.lookup(name).is_none()));
        let mut arrays = uses.filter_map(|it| outside.lookup(it.place.name()?));
        arrays
            .any(|it| matches!(&it.definition, Definition::Let(it) if matches!(**it, Expr::Array(_) | Expr::Repeat(_))))
    }

    /// Whether it writes an element.
    pub fn stores(&self) -> bool {
        self.stores
    }

    /// Whether it writes a row, or another array that `is_local`, which LLVM cannot tell from those that it reads.
    pub fn stores_behind_pointers(&self, is_local: impl Fn(&Ident) -> bool) -> bool {
        let subscripts = |place: &Place| place.steps.iter().filter(|step| matches!(step, Step::Index(_))).count();
        let mut stores = self.uses.iter().filter(|it| it.stores() && literal_subscript(&it.place).is_none());
        stores.any(|it| subscripts(&it.place) > 1 || it.place.name().is_some_and(&is_local))
    }

    /// The [`Self::sums`] whose terms are worth computing ahead.
    pub fn costly_sums(&self, outside: &Scope) -> Vec<Place> {
        if self.operations.divides { self.sums(outside) } else { Vec::new() }
    }

    /// The sums whose terms can be computed ahead. Each is a variable of `outside`, or an element of an array there, and
    /// has one term in an iteration. So nothing sees that it lags, not even after a panic.
    pub fn sums(&self, outside: &Scope) -> Vec<Place> {
        let is_local = |place: &Place| {
            let is_captured =
                |depth| outside.frames[depth..].iter().any(|it: &Frame| matches!(it.kind, FrameKind::Closure));
            let binding = place.name().and_then(|name| outside.lookup(name)).filter(|it| !is_captured(it.depth));
            let definition = binding.map(|binding| &binding.definition);
            match (definition, literal_subscript(place)) {
                // An element under an `if` may lie beyond its array.
                (Some(Definition::Let(value)), Some(index)) => match unwrapped(value) {
                    array if literal_length(array).is_some_and(|len| index < len) => true,
                    Expr::Repeat(_) => self.uses.iter().any(|it| it.place == *place && it.scope.frames.is_empty()),
                    _ => false,
                },
                _ => definition.is_some() && place.steps.is_empty(),
            }
        };
        let is_alone = |Update { place, mentions, .. }: &Update| {
            let is_apart = |other: &Found| {
                literal_subscript(&other.place).zip(literal_subscript(place)).is_some_and(|(a, b)| a != b)
            };
            let uses = self.uses_of(place).filter(|other| !is_apart(other));
            uses.count() == *mentions && self.uses_of(place).all(Found::is_reached_once)
        };
        let sums = self.operations.updates.iter().filter(|it| it.is_sum && is_local(&it.place) && is_alone(it));
        sums.filter(|_| self.may_vectorise()).map(|it| it.place.clone()).collect()
    }
}

/// `force[k]` as `force[2]`, if `scope` has `let k = 2`. A row is borrowed by its literal, so that must also show its type.
pub(super) fn with_literal_subscripts(mut place: Place, scope: &Scope) -> Place {
    let is_element = place.steps.len() == 1;
    for step in &mut place.steps {
        if let Step::Index(key) = step
            && let Expr::Path(name) = &**key
            && let Some(binding) = name.path.get_ident().and_then(|name| scope.lookup(name))
            && let (Definition::Let(value), false) = (&binding.definition, binding.mutable)
            && let Expr::Lit(ExprLit { lit: Lit::Int(number), .. }) = &**value
            && (is_element || !number.suffix().is_empty())
        {
            **key = Expr::clone(value);
        }
    }
    place
}

/// The length of an array that is written out, or repeats a value a literal number of times.
fn literal_length(array: &Expr) -> Option<usize> {
    match array {
        Expr::Array(it) => Some(it.elems.len()),
        Expr::Repeat(it) => literal(&it.len),
        _ => None,
    }
}

/// The `2` of `force[2]`.
pub(super) fn literal_subscript(place: &Place) -> Option<usize> {
    let [Step::Index(key)] = &place.steps[..] else { return None };
    literal(key)
}
