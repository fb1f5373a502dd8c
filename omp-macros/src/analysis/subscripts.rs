//! Reads a subscript as a polynomial in the loop's variables, looking through `let`s and the bounds of inner loops.

use std::rc::Rc;

use quote::ToTokens;
use syn::{BinOp, Expr, ExprLit, ExprRange, Ident, Lit, RangeLimits, UnOp};

use super::methods;
use super::polynomial::{Polynomial, Symbol};
use super::uses::{Level, Usage, normalised};
use crate::context::Context;
use crate::syntax::Place;
use crate::walk::{Binding, Definition, Scope};

/// Larger polynomials count as unknown, so that no chain of `let`s takes long.
const LARGEST: usize = 64;
/// The most `let`s that one subscript is followed through.
const MOST_STEPS: usize = 256;

/// What tells the owners of an array's parts apart.
#[derive(Clone)]
pub enum Owners {
    /// The iterations. Each loop has the placeholder that it runs over, and the path to its variable in its pattern.
    Iterations(Vec<(Ident, Option<Vec<usize>>)>),
    /// The threads or teams, as the routine of this name numbers them. With `true`, it may be called before the construct.
    Numbered(&'static str, bool),
}

impl Owners {
    pub fn dimensions(&self) -> usize {
        if let Owners::Iterations(loops) = self { loops.len() } else { 1 }
    }
}

/// An inner loop whose variable is `start` plus the counter.
pub struct Counter {
    binding: usize,
    pub variable: Ident,
    pub start: Polynomial,
    /// An invariant that the counter stays below.
    pub count: Option<Polynomial>,
    /// Whether it takes every value below that.
    pub is_exact: bool,
}

/// The symbols of the subscripts of one construct.
#[derive(Default)]
pub struct Symbols {
    pub invariants: Vec<Expr>,
    pub counters: Vec<Counter>,
    unknowns: usize,
}

/// Where an expression stands: at the use, or in the definition of a variable inside or outside the construct.
#[derive(Clone, Copy)]
enum Point<'a> {
    Use,
    Inside(&'a Binding),
    Outside(&'a Binding),
}

/// Reads the subscripts of one use.
pub struct Reader<'a> {
    cx: &'a Context,
    symbols: &'a mut Symbols,
    owners: &'a Owners,
    all_uses: &'a [Usage],
    scope: &'a Scope,
    /// Whether subscripts and getters may be evaluated before the loop, which a write needs and a read does not.
    is_eager: bool,
    /// Whether a method with no arguments is taken to give one value, which is safe only where accesses check that.
    has_getters: bool,
    steps: usize,
}

pub fn unwrapped(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(inner) => unwrapped(&inner.expr),
        Expr::Group(inner) => unwrapped(&inner.expr),
        Expr::Block(it) if it.label.is_none() => match &it.block.stmts[..] {
            [syn::Stmt::Expr(inner, None)] => unwrapped(inner),
            _ => expr,
        },
        _ => expr,
    }
}

/// The last name in the path of the function that `expr` calls, and the arguments.
pub fn as_call(expr: &Expr) -> Option<(&Ident, Vec<&Expr>)> {
    match unwrapped(expr) {
        Expr::MethodCall(call) => Some((&call.method, [&*call.receiver].into_iter().chain(&call.args).collect())),
        Expr::Call(call) => match &*call.func {
            Expr::Path(function) => Some((&function.path.segments.last()?.ident, call.args.iter().collect())),
            _ => None,
        },
        _ => None,
    }
}

/// The user's subscript, within the wrappers that outer constructs have put around it.
pub fn bare_key(subscript: &Expr) -> &Expr {
    match as_call(subscript) {
        Some((name, arguments)) if name == "at" && arguments.len() == 3 && is_internal(arguments[0]) => {
            bare_key(arguments[2])
        }
        _ => unwrapped(subscript),
    }
}

fn is_internal(expr: &Expr) -> bool {
    expr.to_token_stream().to_string().starts_with(crate::context::INTERNAL_PREFIX)
}

impl<'a> Reader<'a> {
    pub fn new(
        cx: &'a Context,
        symbols: &'a mut Symbols,
        owners: &'a Owners,
        all_uses: &'a [Usage],
        usage: &'a Usage,
    ) -> Self {
        let is_eager = usage.level > Level::Read;
        Self { cx, symbols, owners, all_uses, scope: &usage.scope, is_eager, has_getters: true, steps: 0 }
    }

    pub fn without_getters(self) -> Self {
        Self { has_getters: false, ..self }
    }

    pub fn symbols(&self) -> &Symbols {
        self.symbols
    }

    pub fn read(&mut self, expr: &Expr) -> Polynomial {
        self.read_at(expr, Point::Use)
    }

    /// Whether `expr` has the same value in every iteration, and may be evaluated once before them.
    pub fn is_invariant(&self, expr: &Expr) -> bool {
        self.is_invariant_at(expr, Point::Use)
    }

    /// The values that the end of `range` does not exceed, and whether it is the only one.
    pub fn ends(&mut self, range: &ExprRange) -> Vec<Polynomial> {
        self.ends_at(range, Point::Use)
    }

    fn ends_at(&mut self, range: &ExprRange, point: Point<'a>) -> Vec<Polynomial> {
        let one_more = Polynomial::from(i64::from(matches!(range.limits, RangeLimits::Closed(_))));
        let ends = range.end.as_ref().map(|end| self.bounds(end, "min", point)).unwrap_or_default();
        ends.into_iter().map(|end| end + one_more.clone()).collect()
    }

    /// The operands of `expr` if it is their `min` or `max`, as `extreme` says, and otherwise itself.
    fn bounds(&mut self, expr: &Expr, extreme: &str, point: Point<'a>) -> Vec<Polynomial> {
        if !self.is_invariant_at(expr, point) {
            if let Some((name, operands)) = as_call(expr).filter(|call| call.1.len() == 2)
                && name == extreme
            {
                return operands.into_iter().flat_map(|operand| self.bounds(operand, extreme, point)).collect();
            }
            if let Some((value, point)) = self.definition(expr, point) {
                return self.bounds(&value, extreme, point);
            }
        }
        vec![self.read_at(expr, point)]
    }

    fn unknown(&mut self) -> Polynomial {
        self.symbols.unknowns += 1;
        Symbol::Unknown(self.symbols.unknowns).into()
    }

    fn inside(&self, name: &Ident, point: Point<'a>) -> Option<&'a Rc<Binding>> {
        match point {
            Point::Use => self.scope.lookup(name),
            Point::Inside(binding) => self.scope.lookup_from(binding, name),
            Point::Outside(_) => None,
        }
    }

    fn outside(&self, name: &Ident, point: Point<'a>) -> Option<&'a Rc<Binding>> {
        match point {
            Point::Outside(binding) => self.cx.outside.lookup_from(binding, name),
            _ => self.cx.local(name),
        }
    }

    /// The value of the immutable variable that `expr` is, if it is worth looking into.
    fn definition(&mut self, expr: &Expr, point: Point<'a>) -> Option<(Rc<Expr>, Point<'a>)> {
        let Expr::Path(path) = unwrapped(expr) else { return None };
        let name = path.path.get_ident()?;
        let (binding, point) = match self.inside(name, point) {
            Some(binding) => (binding, Point::Inside(binding)),
            None => {
                self.outside(name, point).filter(|it| self.is_numbered(it, 0)).map(|it| (it, Point::Outside(it)))?
            }
        };
        self.steps += 1;
        match &binding.definition {
            Definition::Let(value) if !binding.mutable && self.steps < MOST_STEPS => Some((value.clone(), point)),
            _ => None,
        }
    }

    /// Whether a variable outside the construct derives from the thread's number.
    fn is_numbered(&self, binding: &Binding, depth: usize) -> bool {
        let (Owners::Numbered(routine, true), Definition::Let(value)) = (self.owners, &binding.definition) else {
            return false;
        };
        let text = value.to_token_stream().to_string();
        let mut words =
            text.split(|c: char| !c.is_alphanumeric() && c != '_').filter_map(|word| syn::parse_str(word).ok());
        let is_numbered =
            |name: Ident| self.cx.outside.lookup_from(binding, &name).is_some_and(|it| self.is_numbered(it, depth + 1));
        text.contains(routine) || (depth < 3 && words.any(is_numbered))
    }

    fn read_at(&mut self, expr: &Expr, point: Point<'a>) -> Polynomial {
        let expr = unwrapped(expr);
        let polynomial = match expr {
            Expr::Lit(ExprLit { lit: Lit::Int(value), .. }) => value.base10_parse::<i64>().ok().map(Polynomial::from),
            Expr::Unary(it) if matches!(it.op, UnOp::Neg(_)) => Some(-self.read_at(&it.expr, point)),
            Expr::Cast(it) if is_wide_integer(&it.ty) && !self.is_invariant_at(expr, point) => {
                Some(self.read_at(&it.expr, point))
            }
            Expr::Binary(it) => self.binary(&it.left, it.op, &it.right, point),
            Expr::Path(it) => it.path.get_ident().and_then(|name| self.variable(expr, name, point)),
            _ => self.call(expr, point),
        };
        match polynomial.filter(|polynomial| polynomial.size() <= LARGEST) {
            Some(polynomial) => polynomial,
            None if self.is_invariant_at(expr, point) => self.invariant(expr),
            None => self.unknown(),
        }
    }

    fn invariant(&mut self, expr: &Expr) -> Polynomial {
        let invariants = &mut self.symbols.invariants;
        let number = invariants.iter().position(|known| known == expr).unwrap_or_else(|| {
            invariants.push(expr.clone());
            invariants.len() - 1
        });
        Symbol::Invariant(number).into()
    }

    fn binary(&mut self, left: &Expr, op: BinOp, right: &Expr, point: Point<'a>) -> Option<Polynomial> {
        if !matches!(op, BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_) | BinOp::Shl(_)) {
            return None;
        }
        let (left, right) = (self.read_at(left, point), self.read_at(right, point));
        match op {
            BinOp::Add(_) => Some(left + right),
            BinOp::Sub(_) => Some(left - right),
            BinOp::Mul(_) => (left.is_invariant() || right.is_invariant()).then(|| left * right),
            _ => Some(left * 1i64.checked_shl(right.as_constant()?.try_into().ok()?)?.into()),
        }
    }

    fn call(&mut self, expr: &Expr, point: Point<'a>) -> Option<Polynomial> {
        let (name, arguments) = as_call(expr)?;
        match (name.to_string().as_str(), &arguments[..]) {
            (name, []) if matches!(self.owners, Owners::Numbered(routine, _) if name.ends_with(routine)) => {
                Some(Symbol::Parallel(0).into())
            }
            ("from" | "try_from" | "into" | "try_into" | "unwrap", [value]) if !self.is_invariant_at(value, point) => {
                Some(self.read_at(value, point))
            }
            ("wrapping_add", [a, b]) => Some(self.read_at(a, point) + self.read_at(b, point)),
            ("wrapping_sub", [a, b]) => Some(self.read_at(a, point) - self.read_at(b, point)),
            _ => None,
        }
    }

    fn variable(&mut self, expr: &Expr, name: &Ident, point: Point<'a>) -> Option<Polynomial> {
        if let Some((value, point)) = self.definition(expr, point) {
            return Some(self.read_at(&value, point));
        }
        let binding = self.inside(name, point).filter(|binding| !binding.mutable)?;
        let Definition::For { iterable, position } = &binding.definition else { return None };
        if is_internal(iterable)
            && let Expr::Path(placeholder) = &**iterable
        {
            let Owners::Iterations(loops) = self.owners else { return None };
            let is_it = |(name, path): &(Ident, _)| placeholder.path.is_ident(name) && *path == Some(position.clone());
            return loops.iter().position(is_it).map(|level| Symbol::Parallel(level).into());
        }
        // The access hands the variable's value to the check, so its name must still mean it there.
        self.scope.lookup(name).filter(|visible| visible.id == binding.id && position.is_empty())?;
        let known = self.symbols.counters.iter().position(|counter| counter.binding == binding.id);
        let number = known.or_else(|| {
            let counter = self.counter(binding, iterable)?;
            self.symbols.counters.push(counter);
            Some(self.symbols.counters.len() - 1)
        })?;
        let start = self.symbols.counters[number].start.clone();
        let is_visible = |symbol| match symbol {
            Symbol::Counter(outer) => {
                let outer = &self.symbols.counters[outer];
                self.scope.lookup(&outer.variable).is_some_and(|visible| visible.id == outer.binding)
            }
            _ => true,
        };
        let is_usable = start.symbols().all(is_visible);
        is_usable.then(|| start + Symbol::Counter(number).into())
    }

    fn counter(&mut self, binding: &'a Binding, mut iterable: &Expr) -> Option<Counter> {
        let mut is_dense = true;
        while let Some((adaptor, arguments)) = as_call(iterable) {
            is_dense &= adaptor == "rev";
            iterable = arguments
                .first()
                .filter(|_| ["rev", "step_by", "skip", "take", "filter"].iter().any(|it| adaptor == it))?;
        }
        let (Expr::Range(range), point) = (unwrapped(iterable), Point::Inside(binding)) else { return None };
        let (starts, ends) = (self.bounds(range.start.as_ref()?, "max", point), self.ends_at(range, point));
        let counter = |start: &Polynomial, count, is_exact| Counter {
            binding: binding.id,
            variable: binding.name.clone(),
            start: start.clone(),
            count,
            is_exact,
        };
        let mut pairs =
            starts.iter().filter(|start| start.is_known()).flat_map(|start| ends.iter().map(move |end| (start, end)));
        // A tile is a fixed distance from a start that moves, so such a pair says more than one of two invariants.
        let is_fixed = |(start, end): &(&Polynomial, &Polynomial)| ((*end).clone() - (*start).clone()).is_invariant();
        if let Some((start, end)) =
            pairs.clone().filter(is_fixed).find(|pair| !pair.0.is_invariant()).or_else(|| pairs.find(is_fixed))
        {
            return Some(counter(
                start,
                Some(end.clone() - start.clone()),
                is_dense && starts.len() == 1 && ends.len() == 1,
            ));
        }
        match ends.iter().find(|end| end.is_invariant()) {
            Some(end) => Some(counter(&0.into(), Some(end.clone()), false)),
            None => Some(counter(starts.iter().find(|start| start.is_known())?, None, false)),
        }
    }

    fn is_invariant_at(&self, expr: &Expr, point: Point<'a>) -> bool {
        let all = |parts: &[&Expr]| parts.iter().all(|part| self.is_invariant_at(part, point));
        let is_known = || self.is_eager || self.symbols.invariants.contains(expr);
        match unwrapped(expr) {
            Expr::Lit(_) => true,
            Expr::Binary(it) => !crate::walk::assigns(it.op) && all(&[&it.left, &it.right]),
            Expr::Cast(it) => all(&[&it.expr]),
            Expr::Unary(it) if !matches!(it.op, UnOp::Deref(_)) => all(&[&it.expr]),
            Expr::MethodCall(call) if methods::measures(&call.method) && call.args.is_empty() => {
                self.is_unchanged(&call.receiver, point, true)
            }
            Expr::MethodCall(call) => {
                let is_pure = (methods::gives_value(&call.method) && call.method != "load")
                    || (self.has_getters && call.args.is_empty() && is_known());
                is_pure && all(&[&call.receiver]) && all(&call.args.iter().collect::<Vec<_>>())
            }
            Expr::Index(_) if !is_known() => false,
            place => self.is_unchanged(place, point, false),
        }
    }

    /// Whether `expr` is an outer place that the construct does not write, or with `only_length`, does not resize.
    fn is_unchanged(&self, expr: &Expr, point: Point<'a>, only_length: bool) -> bool {
        let Some(place) = Place::from_expr(expr) else { return false };
        let has_invariant_subscripts = place.steps.iter().all(|step| match step {
            crate::syntax::Step::Index(index) => self.is_invariant_at(index, point),
            _ => true,
        });
        let Some(name) = place.name() else { return has_invariant_subscripts };
        let id = |binding: Option<&Rc<Binding>>| binding.map(|binding| binding.id);
        let is_outer = self.inside(name, point).is_none() && id(self.outside(name, point)) == id(self.cx.local(name));
        let place = normalised(self.cx, &place).before_subscripts();
        let changes = |usage: &Usage| {
            let is_element = usage.place.before_subscripts() != usage.place;
            let may_write = usage.effect() == Level::Write
                || usage.role == super::uses::Role::Statement && usage.effect() == Level::Maybe;
            may_write && usage.place.nests_with(&place) && !(only_length && is_element)
        };
        let is_numbered = self.outside(name, point).is_some_and(|binding| self.is_numbered(binding, 0));
        is_outer && !is_numbered && has_invariant_subscripts && !self.all_uses.iter().any(changes)
    }
}

fn is_wide_integer(ty: &syn::Type) -> bool {
    ["usize", "isize", "u64", "i64", "u32", "i32", "_"].contains(&ty.to_token_stream().to_string().as_str())
}
