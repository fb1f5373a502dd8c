//! The variables of loops: those that are shared out, and the inner ones, whose bounds confine a subscript.

use syn::{Expr, ExprRange, Ident, RangeLimits};

use super::{Counter, Owners, Point, Reader};
use crate::analysis::expressions::{as_call, is_internal, unwrapped};
use crate::analysis::polynomial::{Polynomial, Symbol};
use crate::walk::{Binding, Definition};

/// The adaptors that leave the values of a range within it.
const SELECTIONS: [&str; 5] = ["filter", "rev", "skip", "step_by", "take"];

/// The range that `iterable` selects from, and whether it takes all of it.
fn underlying_range(mut iterable: &Expr) -> Option<(&ExprRange, bool)> {
    let mut is_dense = true;
    while let Some((adaptor, arguments)) = as_call(iterable) {
        is_dense &= adaptor == "rev";
        iterable = arguments.first().filter(|_| SELECTIONS.iter().any(|name| adaptor == name))?;
    }
    if let Expr::Range(range) = unwrapped(iterable) { Some((range, is_dense)) } else { None }
}

impl<'a> Reader<'a> {
    /// The value of `name`, if it is the variable of a loop over a range.
    pub(super) fn loop_variable(&mut self, name: &Ident, point: Point<'a>) -> Option<Polynomial> {
        let binding = self.inside(name, point).filter(|binding| !binding.mutable)?;
        let Definition::For { iterable, position } = &binding.definition else { return None };
        match &**iterable {
            Expr::Path(item) if is_internal(iterable) => self.parallel_variable(item.path.get_ident()?, position),
            _ if position.is_empty() => self.inner_variable(binding, iterable),
            _ => None,
        }
    }

    fn parallel_variable(&self, item: &Ident, position: &[usize]) -> Option<Polynomial> {
        let Owners::Iterations(loops) = self.owners else { return None };
        let level = loops.iter().position(|(name, path)| name == item && path.as_deref() == Some(position))?;
        Some(Symbol::Parallel(level).into())
    }

    fn inner_variable(&mut self, binding: &'a Binding, iterable: &Expr) -> Option<Polynomial> {
        let known = self.symbols.counters.iter().position(|counter| counter.binding == binding.id);
        let number = known.or_else(|| {
            let counter = self.counter(binding, iterable)?;
            self.symbols.counters.push(counter);
            Some(self.symbols.counters.len() - 1)
        })?;
        let value = self.symbols.counters[number].start.clone() + Symbol::Counter(number).into();
        let is_usable = value.symbols().all(|symbol| self.is_visible(symbol));
        is_usable.then_some(value)
    }

    /// An access hands the values of its counters to the check, so their names must still mean them there.
    fn is_visible(&self, symbol: Symbol) -> bool {
        let Symbol::Counter(number) = symbol else { return true };
        let counter = &self.symbols.counters[number];
        self.scope.lookup(&counter.variable).is_some_and(|visible| visible.id == counter.binding)
    }

    fn counter(&mut self, binding: &'a Binding, iterable: &Expr) -> Option<Counter> {
        let ((range, is_dense), point) = (underlying_range(iterable)?, Point::Inside(binding));
        let (mut starts, ends) = (self.bounds(range.start.as_ref()?, "max", point), self.ends_at(range, point));
        let is_plain = is_dense && starts.len() == 1 && ends.len() == 1;
        starts.retain(Polynomial::is_known);
        let lengths = starts.iter().flat_map(|start| ends.iter().map(move |end| (start, end.clone() - start.clone())));
        // A tile is a fixed distance from a start that moves, so such a pair says more than one of two invariants.
        let fixed = lengths.filter(|(_, length)| length.is_invariant()).min_by_key(|(start, _)| start.is_invariant());
        let (start, count, is_exact) = match (fixed, ends.iter().find(|end| end.is_invariant())) {
            (Some((start, length)), _) => (start.clone(), Some(length), is_plain),
            (None, Some(end)) => (0.into(), Some(end.clone()), false),
            (None, None) => (starts.first()?.clone(), None, false),
        };
        Some(Counter { binding: binding.id, variable: binding.name.clone(), start, count, is_exact })
    }

    pub(super) fn ends_at(&mut self, range: &ExprRange, point: Point<'a>) -> Vec<Polynomial> {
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
}
