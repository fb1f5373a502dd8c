//! The outer variables that several tasks share through an object of the runtime.

use syn::{Expr, Ident, Stmt};

use crate::context::Context;
use crate::syntax::{Place, Step};
use crate::walk::{Scope, Use, Visitor, Walker};

/// A variable or a field of one, with no subscript. A binding that is not `mut` is taken to be a reference, so that
/// `x` and `*x` are the same variable.
#[derive(Clone, PartialEq)]
pub struct Variable {
    place: Place,
    by_reference: bool,
}

impl Variable {
    /// The variable in which `place` lies, if it starts from a binding of `scope`.
    pub fn of(place: &Place, scope: &Scope) -> Option<Variable> {
        let by_reference = !scope.lookup(place.name()?)?.mutable;
        let mut place = place.before_subscripts();
        if by_reference && place.steps.first() == Some(&Step::Deref) {
            place.steps.remove(0);
        }
        Some(Variable { place, by_reference })
    }

    /// The number of leading steps of `place` that lead to this variable, if it lies in it.
    pub fn steps_in(&self, place: &Place) -> Option<usize> {
        let skipped = usize::from(self.by_reference && place.steps.first() == Some(&Step::Deref));
        (place.root == self.place.root && place.steps[skipped..].starts_with(&self.place.steps))
            .then(|| skipped + self.place.steps.len())
    }

    /// Whether `place` lies in this variable, or this in it.
    pub fn meets(&self, place: &Place) -> bool {
        self.steps_in(place).is_some() || self.referent().starts_with(place) || self.place.starts_with(place)
    }

    pub fn contains(&self, other: &Variable) -> bool {
        other.place.starts_with(&self.place)
    }

    /// The name, if the variable is a whole binding.
    pub fn as_name(&self) -> Option<&Ident> {
        self.place.as_variable().filter(|name| *name != "self")
    }

    /// The binding, if the variable is all that it refers to.
    pub fn as_reference(&self) -> Option<&Ident> {
        self.place.as_variable().filter(|_| self.by_reference)
    }

    /// The place as it is borrowed.
    pub fn referent(&self) -> Place {
        let mut place = self.place.clone();
        if self.by_reference && matches!(place.steps.first(), None | Some(Step::Deref)) {
            place.steps.insert(0, Step::Deref);
        }
        place
    }

    /// Makes a use of the variable go to `replacement`, a place of the same type. A use of the reference itself gets
    /// a new one, which is mutable if `writes`.
    pub fn redirect(&self, found: &mut Use<'_>, replacement: Expr, writes: bool) {
        let Some(steps) = self.steps_in(&found.place) else { return };
        if self.is_passed_on(found) {
            let mutability = writes.then(<syn::Token![mut]>::default);
            found.replace_prefix(steps, syn::parse_quote!(&#mutability #replacement));
        } else {
            found.replace_prefix(steps, replacement);
        }
    }

    /// Whether the use takes the reference itself, as in `f(x)`.
    pub fn is_passed_on(&self, found: &Use<'_>) -> bool {
        use crate::walk::Access::{Iterate, MacroArgument, Opaque, Read};
        self.as_reference().is_some()
            && found.place.steps.is_empty()
            && matches!(found.access, Read | Iterate | MacroArgument(_) | Opaque)
    }
}

/// Walks the rest of a block.
pub fn walk(cx: &mut Context, statements: &mut [Stmt], visitor: &mut dyn Visitor) {
    let mut walker = Walker::new(cx, visitor);
    statements.iter_mut().for_each(|statement| walker.statement(statement));
}

/// Calls `each` for every use in `statements` of a place that is declared before them.
pub fn outer_uses(cx: &mut Context, statements: &mut [Stmt], each: impl FnMut(&mut Context, Use<'_>, &Scope)) {
    struct OuterUses<F>(F);

    impl<F: FnMut(&mut Context, Use<'_>, &Scope)> Visitor for OuterUses<F> {
        fn outer_use(&mut self, cx: &mut Context, found: Use<'_>, scope: &Scope) {
            (self.0)(cx, found, scope);
        }
    }

    walk(cx, statements, &mut OuterUses(each));
}

/// Whether the use only asks for a length.
pub fn measures(found: &Use<'_>) -> bool {
    matches!(&found.access, crate::walk::Access::Method(method) if method == "len" || method == "is_empty")
}
