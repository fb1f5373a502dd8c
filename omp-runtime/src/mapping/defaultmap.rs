//! `defaultmap` for one category of variables, which only types can tell apart.

use super::item::{By, Capture, Item};
use super::rule::Rule;

/// What `defaultmap` clauses say of each category. The first that applies to a variable wins.
#[derive(Clone, Copy)]
pub struct Categories<T> {
    /// References, slices among them.
    pub pointer: Option<T>,
    /// `Vec`s and `Box`es.
    pub allocatable: Option<T>,
    /// Numbers, `bool` and `char`, behind references or not.
    pub scalar: Option<T>,
    /// All that is not a scalar.
    pub aggregate: Option<T>,
}

impl<T: Copy> Categories<T> {
    /// What applies to a variable of which `B` is a borrow.
    fn select<B: Capture<Route, How>, Route, How>(self) -> Option<T> {
        let is_pointer = B::DEPTH > 1 || B::SHAPE.is_header() && !B::SHAPE.owns_buffer();
        let by_value = if B::SHAPE.is_scalar() { self.scalar } else { self.aggregate };
        self.pointer.filter(|_| is_pointer).or(self.allocatable.filter(|_| B::SHAPE.owns_buffer())).or(by_value)
    }

    /// What applies to `_variable`.
    pub fn of<'a, V, Route: Copy>(self, _variable: &'a V, _route: Route) -> Option<T>
    where
        &'a V: Capture<Route, By<()>>,
    {
        self.select::<&V, Route, By<()>>()
    }
}

impl<B: Capture<Route, How>, Route: Copy, How> Item<B, Route, How> {
    /// Gives an item that no clause lists the rule of its category.
    pub fn with_defaults(mut self, rules: Categories<Rule>) -> Self {
        self.label.rule = rules.select::<B, Route, How>().unwrap_or(self.label.rule);
        self
    }
}
