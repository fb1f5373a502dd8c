//! Reads a subscript as a polynomial in the loop's variables, looking through `let`s and the bounds of inner loops.

mod counters;
mod invariance;

use std::rc::Rc;

use quote::ToTokens;
use syn::{BinOp, Expr, ExprLit, ExprRange, Ident, Lit, UnOp};

use super::expressions::{as_call, is_inferred, unwrapped};
use super::formulas;
use super::polynomial::{Polynomial, Symbol};
use super::uses::{Level, Usage};
use crate::context::Context;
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
    casts_arithmetic: bool,
    /// Whether it has read anything that may rightly drop bits, or be the user's own conversion.
    is_loose: bool,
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
        Self {
            cx,
            symbols,
            owners,
            all_uses,
            scope: &usage.scope,
            is_eager,
            has_getters: true,
            steps: 0,
            casts_arithmetic: false,
            is_loose: false,
        }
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

    /// Whether what was read is like `(i + 1) as usize`, and has the low 32 bits of its polynomial unless it overflows.
    pub fn is_narrow(&self) -> bool {
        self.casts_arithmetic && !self.is_loose
    }

    /// Whether `expr` has the same value in every iteration, and may be evaluated once before them.
    pub fn is_invariant(&self, expr: &Expr) -> bool {
        self.is_invariant_at(expr, Point::Use)
    }

    /// The values that the end of `range` does not exceed, and whether it is the only one.
    pub fn ends(&mut self, range: &ExprRange) -> Vec<Polynomial> {
        self.ends_at(range, Point::Use)
    }

    fn unknown(&mut self) -> Polynomial {
        self.symbols.unknowns += 1;
        Symbol::Unknown(self.symbols.unknowns).into()
    }

    fn inside(&self, name: &Ident, point: Point<'a>) -> Option<&'a Rc<Binding>> {
        match point {
            Point::Use => self.scope.resolve(name, None),
            Point::Inside(binding) => self.scope.resolve(name, Some(binding)),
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

    fn read_at(&mut self, expr: &Expr, point: Point<'a>) -> Polynomial {
        let expr = unwrapped(expr);
        if let Some(formula) = formulas::substituted(expr) {
            return self.read_at(&formula, point);
        }
        let polynomial = match expr {
            Expr::Lit(ExprLit { lit: Lit::Int(value), .. }) => value.base10_parse::<i64>().ok().map(Polynomial::from),
            Expr::Unary(it) if matches!(it.op, UnOp::Neg(_)) => Some(-self.read_at(&it.expr, point)),
            Expr::Cast(it) if is_wide_integer(&it.ty) && !self.is_invariant_at(expr, point) => {
                let operand = self.read_at(&it.expr, point);
                self.casts_arithmetic |= operand.is_computed();
                let may_drop_sign = operand.is_computed() && it.ty.to_token_stream().to_string() == "u32";
                self.is_loose |= is_inferred(it) || may_drop_sign;
                Some(operand)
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
        self.is_loose |= matches!(op, BinOp::Shl(_));
        if matches!(op, BinOp::Shl(_)) && !matches!(right, Expr::Lit(_)) {
            let power = self.is_invariant_at(right, point).then(|| syn::parse_quote!(1i64 << (#right)))?;
            return Some(self.read_at(left, point) * self.invariant(&power));
        }
        let (left, right) = (self.read_at(left, point), self.read_at(right, point));
        match op {
            BinOp::Add(_) => Some(left + right),
            BinOp::Sub(_) => Some(left - right),
            BinOp::Mul(_) => (left.is_invariant() || right.is_invariant()).then(|| left * right),
            _ => Some(left * 1i64.checked_shl(right.as_constant()?.try_into().ok()?)?.into()),
        }
    }

    fn variable(&mut self, expr: &Expr, name: &Ident, point: Point<'a>) -> Option<Polynomial> {
        match self.definition(expr, point) {
            Some((value, point)) => Some(self.read_at(&value, point)),
            None => self.loop_variable(name, point),
        }
    }

    fn call(&mut self, expr: &Expr, point: Point<'a>) -> Option<Polynomial> {
        let (name, arguments) = as_call(expr)?;
        self.is_loose = true;
        match (name.to_string().as_str(), &arguments[..]) {
            (name, []) if matches!(self.owners, Owners::Numbered(routine, _) if name.ends_with(routine)) => {
                Some(Symbol::Parallel(0).into())
            }
            ("from" | "try_from" | "into" | "try_into" | "unwrap", [value]) if !self.is_invariant_at(value, point) => {
                Some(self.read_at(value, point))
            }
            ("__omp_checked", [.., index]) => Some(self.read_at(index, point)),
            ("wrapping_add", [a, b]) => Some(self.read_at(a, point) + self.read_at(b, point)),
            ("wrapping_sub", [a, b]) => Some(self.read_at(a, point) - self.read_at(b, point)),
            _ => None,
        }
    }
}

/// Whether it is an integer of 32 bits or more, or may be.
pub fn is_wide_integer(ty: &syn::Type) -> bool {
    ["usize", "isize", "u64", "i64", "u32", "i32", "_"].contains(&ty.to_token_stream().to_string().as_str())
}
