//! `defaultmap` for one category of variables, which only types can tell apart.

use super::item::{By, Capture, Item};
use super::rule::Rule;

/// What `defaultmap` clauses say of each category. The first that applies to a variable wins.
#[derive(Clone, Copy)]
pub struct Categories<T> {
    /// References, slices among them.
    pub pointer: Option<T>,
    /// Numbers, `bool` and `char`, behind references or not.
    pub scalar: Option<T>,
    /// All that is not a scalar.
    pub aggregate: Option<T>,
}

impl<T: Copy> Categories<T> {
    /// What applies to a variable of which `B` is a borrow.
    const fn select<B: Capture<Route, How>, Route, How>(self) -> Option<T> {
        match self.pointer {
            Some(pointer) if B::DEPTH > 1 || B::SHAPE.is_borrowed_buffer() => Some(pointer),
            _ if B::SHAPE.is_scalar() => self.scalar,
            _ => self.aggregate,
        }
    }
}

impl Categories<bool> {
    /// A copy of the variable, if its category is `firstprivate`.
    pub fn clone_if_true<'a, V: Clone, Route: Copy>(self, variable: &'a V, _route: Route) -> Option<V>
    where
        &'a V: Capture<Route, By<()>>,
    {
        (self.select::<&V, Route, By<()>>() == Some(true)).then(|| variable.clone())
    }
}

/// A variable that no clause lists, in a region with `defaultmap(none: ..)`.
pub trait Unlisted {
    /// The categories that must be listed.
    const REFUSED: Categories<bool>;
    /// The error if the variable is in one.
    const MESSAGE: &'static str;
}

impl<B: Capture<Route, How>, Route: Copy, How> Item<B, Route, How> {
    /// Gives an item that no clause lists the rule of its category.
    pub fn with_defaults(mut self, rules: Categories<Rule>) -> Self {
        self.label.rule = rules.select::<B, Route, How>().unwrap_or(self.label.rule);
        self
    }

    /// Fails to build if the item's category must be listed.
    pub fn refuse_unlisted<U: Unlisted>(self, _variable: U) -> Self {
        const { assert!(!matches!(U::REFUSED.select::<B, Route, How>(), Some(true)), "{}", U::MESSAGE) };
        self
    }
}
