//! Reads an expression in an innermost loop as a multiple of the loop's variable, plus what the loop does not change.

use std::rc::Rc;

use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr, ExprMethodCall, UnOp, parse_quote};

use super::literals::{is_untyped, may_overflow_untyped};
use super::{Found, Survey};
use crate::analysis::expressions::{bare_key_mut, is_inferred, is_wrapped, literal, unwrapped};
use crate::analysis::{bindings, formulas, methods};
use crate::syntax::{Place, Step};
use crate::walk::{Access, Binding, Definition, Scope, assigns};

/// The most `let`s that one subscript is followed through.
const MOST_STEPS: usize = 32;

/// The types that a cast of a subscript loses nothing in.
const WIDE: [&str; 4] = ["usize", "isize", "u64", "i64"];

/// One product in the factor of the loop's variable.
#[derive(Clone)]
pub struct Product {
    pub is_negative: bool,
    pub factors: Vec<Expr>,
    /// The variable as it is spelt there. In a macro's expansion, that may be another of the same name.
    pub variable: Place,
}

/// An expression with its `let`s written out, and the factor of the loop's variable in it.
struct Linear {
    expr: Expr,
    slope: Vec<Product>,
}

/// Reads the subscripts of one use.
pub(super) struct Reader<'a> {
    survey: &'a Survey,
    scope: &'a Scope,
    /// How many `let`s and formulas have been written out.
    pub(super) steps: usize,
    /// Whether something that moves has been cast.
    pub(super) is_cast: bool,
}

/// The `let` in whose value an expression stands, unless it stands at the use.
type Within<'a> = Option<&'a Rc<Binding>>;

impl<'a> Reader<'a> {
    pub(super) fn new(survey: &'a Survey, usage: &'a Found) -> Self {
        Self { survey, scope: &usage.scope, steps: 0, is_cast: false }
    }

    /// `subscript` in terms of the loop's variable and of those outside the loop, and its slope.
    pub(super) fn subscript(&mut self, subscript: &Expr) -> Option<(Expr, Vec<Product>)> {
        let mut subscript = subscript.clone();
        self.write_out_witnesses(&mut subscript)?;
        let mut key = bare_key_mut(&mut subscript);
        // A view takes `(i, j)` for `[i][j]`, and then only `j` may move.
        while let Expr::Tuple(pair) = key {
            let mut axes = pair.elems.iter_mut();
            let (Some(row), Some(rest), None) = (axes.next(), axes.next(), axes.next()) else { return None };
            (*row, key) = (self.fixed(row, None)?, rest);
        }
        let Linear { expr, slope } = self.read(key, None)?;
        *key = expr;
        Some((subscript, slope))
    }

    /// A view is told the variables of the loops around an access, and that of a loop which was written out is a `let`.
    fn write_out_witnesses(&mut self, subscript: &mut Expr) -> Option<()> {
        struct Lets<'r, 'a> {
            reader: &'r mut Reader<'a>,
            are_known: bool,
        }

        impl VisitMut for Lets<'_, '_> {
            fn visit_expr_mut(&mut self, expr: &mut Expr) {
                let Expr::Path(path) = expr else { return visit_mut::visit_expr_mut(self, expr) };
                if path.path.get_ident().is_some_and(|name| self.reader.scope.lookup(name).is_some()) {
                    match self.reader.read(expr, None) {
                        Some(value) => *expr = value.expr,
                        None => self.are_known = false,
                    }
                }
            }
        }

        let (true, Expr::Call(wrapper)) = (is_wrapped(subscript), subscript) else { return Some(()) };
        let mut lets = Lets { reader: self, are_known: true };
        lets.visit_expr_mut(&mut wrapper.args[1]);
        if lets.are_known { self.write_out_witnesses(&mut wrapper.args[2]) } else { None }
    }

    /// Reads `expr` as `column[k] as usize - 1` is. It gives that array and the key in it, and leaves `hole` in their place.
    pub(super) fn element(&mut self, expr: &mut Expr, hole: &Expr, within: Within<'a>) -> Option<(Place, Expr)> {
        *expr = unwrapped(expr).clone();
        match expr {
            Expr::Cast(it) if is_inferred(it) => None,
            Expr::Cast(it) => self.element(&mut it.expr, hole, within),
            Expr::Binary(it) if matches!(it.op, BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_)) => {
                if let Some(right) = self.fixed(&it.right, within) {
                    *it.right = right;
                    return self.element(&mut it.left, hole, within);
                }
                *it.left = self.fixed(&it.left, within)?;
                self.element(&mut it.right, hole, within)
            }
            Expr::Index(it) => {
                let found = (self.outer(Place::from_expr(&it.expr)?, within)?, self.read(&it.index, within)?.expr);
                *expr = hole.clone();
                Some(found)
            }
            _ => {
                let variable = Place::from_expr(expr).filter(|place| place.steps.is_empty())?;
                let binding = self.inside(&variable, within)?;
                *expr = self.value_of(&variable, binding)?.clone();
                self.element(expr, hole, Some(binding))
            }
        }
    }

    fn fixed(&mut self, expr: &Expr, within: Within<'a>) -> Option<Expr> {
        self.read(expr, within).filter(|it| it.slope.is_empty()).map(|it| it.expr)
    }

    /// [`Self::read`] where nothing around `expr` tells its type. A literal in the place of a variable has lost the
    /// variable's type, so what is made of literals alone must pass `is_harmless`.
    fn typed(&mut self, expr: &Expr, within: Within<'a>, is_harmless: fn(&Expr) -> bool) -> Option<Linear> {
        let steps = self.steps;
        self.read(expr, within).filter(|it| self.steps == steps || !is_untyped(&it.expr) || is_harmless(&it.expr))
    }

    fn fixed_and_typed(&mut self, expr: &Expr, within: Within<'a>) -> Option<Expr> {
        self.typed(expr, within, |_| false).filter(|it| it.slope.is_empty()).map(|it| it.expr)
    }

    fn read(&mut self, expr: &Expr, within: Within<'a>) -> Option<Linear> {
        if let Some(formula) = formulas::substituted(unwrapped(expr)) {
            self.steps += 1;
            return self.read(&formula, within);
        }
        let mut expr = unwrapped(expr).clone();
        let slope = match &mut expr {
            Expr::Lit(_) => Vec::new(),
            Expr::Binary(it) if !assigns(it.op) => {
                let (left, right) = (self.read(&it.left, within)?, self.read(&it.right, within)?);
                let slope = combined(&left, it.op, &right)?;
                (*it.left, *it.right) = (left.expr, right.expr);
                slope
            }
            Expr::Cast(it) if is_inferred(it) => return None,
            Expr::Cast(it) if WIDE.iter().any(|name| it.ty.to_token_stream().to_string() == *name) => {
                let Linear { expr, slope } = self.typed(&it.expr, within, |value| literal(value).is_some())?;
                self.is_cast |= !slope.is_empty();
                *it.expr = expr;
                slope
            }
            Expr::Cast(it) => {
                *it.expr = self.fixed_and_typed(&it.expr, within)?;
                Vec::new()
            }
            Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), expr, .. }) => {
                **expr = self.fixed(expr, within)?;
                Vec::new()
            }
            Expr::MethodCall(call) if is_steady(call) => {
                *call.receiver = match Place::from_expr(&call.receiver).filter(|_| methods::measures(&call.method)) {
                    Some(array) => self.outer(array, within).filter(|it| self.survey.keeps_length(it))?.to_expr(),
                    None => self.fixed_and_typed(&call.receiver, within)?,
                };
                for argument in &mut call.args {
                    *argument = self.fixed(argument, within)?;
                }
                Vec::new()
            }
            _ => return self.place(Place::from_expr(&expr)?, within),
        };
        (!may_overflow_untyped(&expr)).then_some(Linear { expr, slope })
    }

    fn place(&mut self, place: Place, within: Within<'a>) -> Option<Linear> {
        if let Some(binding) = place.as_variable().and_then(|_| self.inside(&place, within)) {
            let value = self.value_of(&place, binding)?;
            return self.read(value, Some(binding));
        }
        if place == self.survey.variable {
            let one = Product { is_negative: false, factors: Vec::new(), variable: place.clone() };
            return Some(Linear { expr: place.to_expr(), slope: vec![one] });
        }
        let place = self.outer(place, within)?;
        // A use of what holds the place may pass on a `&mut` to it.
        let is_only_read = |other: &Found| {
            other.only_reads() && (matches!(other.access, Access::Method(_)) || depth(&other.place) >= depth(&place))
        };
        self.survey.uses_of(&place).all(is_only_read).then(|| Linear { expr: parse_quote!(#place), slope: Vec::new() })
    }

    /// What the `let` of a `variable` of the loop's body gives it for good.
    fn value_of(&mut self, variable: &Place, binding: &'a Binding) -> Option<&'a Expr> {
        self.steps += 1;
        let Definition::Let(value) = &binding.definition else { return None };
        let is_meant = variable.name().is_some_and(|name| bindings::have_same_hygiene(name, &binding.name));
        (is_meant && !binding.mutable && self.steps < MOST_STEPS).then_some(value)
    }

    fn inside(&self, place: &Place, within: Within<'a>) -> Within<'a> {
        let name = place.name()?;
        within.map_or_else(|| self.scope.lookup(name), |binding| self.scope.lookup_from(binding, name))
    }

    /// `place` with its subscripts written out, if it is the same outer place in every iteration.
    fn outer(&mut self, mut place: Place, within: Within<'a>) -> Option<Place> {
        if self.inside(&place, within).is_some() || self.survey.varies(&place) {
            return None;
        }
        for step in &mut place.steps {
            if let Step::Index(key) = step {
                **key = self.fixed(key, within)?;
            }
        }
        Some(place)
    }
}

/// Whether `call` gives the same for the same operands, and changes none.
fn is_steady(call: &ExprMethodCall) -> bool {
    let is_on_place = Place::from_expr(&call.receiver).is_some();
    if is_on_place { methods::is_of_integers(&call.method) } else { methods::gives_value(&call.method) }
}

fn depth(place: &Place) -> usize {
    place.steps.iter().filter(|step| **step != Step::Deref).count()
}

/// The slope of `left op right`, if that is linear.
fn combined(left: &Linear, op: BinOp, right: &Linear) -> Option<Vec<Product>> {
    let scaled = |moving: &Linear, factor: &Linear| {
        let mut slope = moving.slope.clone();
        slope.iter_mut().for_each(|product| product.factors.push(factor.expr.clone()));
        slope
    };
    let negated = right.slope.iter().map(|it| Product { is_negative: !it.is_negative, ..it.clone() });
    match op {
        BinOp::Add(_) => Some([&left.slope[..], &right.slope].concat()),
        BinOp::Sub(_) => Some(left.slope.iter().cloned().chain(negated).collect()),
        BinOp::Mul(_) if right.slope.is_empty() => Some(scaled(left, right)),
        BinOp::Mul(_) if left.slope.is_empty() => Some(scaled(right, left)),
        _ => (left.slope.is_empty() && right.slope.is_empty()).then(Vec::new),
    }
}
