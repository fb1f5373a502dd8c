//! The uses that some code makes of the variables around it. They are collected in one walk and rewritten in another.

mod collect;
mod level;
mod surroundings;

use std::rc::Rc;

use syn::{Expr, Ident, parse_quote};

use super::{bindings, methods};
use crate::context::Context;
use crate::syntax::{ConstructId, Directive, Kind, Place, Step};
use crate::walk::{Access, Binding, Scope, Use};
pub use collect::{collect, rewrite};
pub use level::level_of;
pub use surroundings::Surroundings;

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
    /// [`Self::level`], unless the use is of a private copy.
    pub fn effect(&self) -> Level {
        if self.is_privatised { Level::None } else { self.level }
    }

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

    /// Whether it has a subscript.
    pub fn is_element(&self) -> bool {
        self.place.steps.iter().any(|step| matches!(step, Step::Index(_)))
    }

    /// Whether it reaches its place, and is not of a private copy or a mere name in a clause.
    pub fn is_real(&self) -> bool {
        self.effect() != Level::None
    }

    /// Whether it only takes the value for arithmetic, a subscript or a range.
    pub fn is_operand(&self) -> bool {
        self.access == Access::Read && matches!(self.role, Role::Operand | Role::Bound)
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

/// `a` for `a[lo..hi]`, and any other place as it is.
pub fn without_section(place: &Place) -> Place {
    let is_section = matches!(place.steps.last(), Some(Step::Index(index)) if matches!(**index, Expr::Range(_)));
    place.prefix(place.steps.len() - usize::from(is_section))
}
