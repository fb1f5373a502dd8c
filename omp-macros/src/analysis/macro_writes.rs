//! The `mut` variables that nothing but a macro can write.
//!
//! An argument of a macro cannot be probed for writes as freely as the receiver of a method, since the macro may ask
//! for a plain identifier. But if nothing else needs the variable to be `mut`, a macro does write it.

use std::rc::Rc;

use syn::{Ident, Stmt};

use super::uses::{Level, Usage, level_of};
use crate::context::Context;
use crate::walk::{Access, Binding, Scope, Use, Visitor, Walker};

/// The names of the variables that code outside macros may write.
#[derive(Default)]
struct WrittenPlainly(Vec<Ident>);

impl Visitor for WrittenPlainly {
    fn inner_use(&mut self, _: &mut Context, found: Use<'_>, binding: &Rc<Binding>, scope: &Scope) {
        let is_plain = !matches!(found.access, Access::MacroArgument(_));
        if binding.mutable && is_plain && level_of(&found.access, scope) > Level::Read {
            self.0.push(found.name);
        }
    }
}

/// Surveys the `body` of a function.
pub fn prepare(cx: &mut Context, body: &mut Vec<Stmt>) {
    let (mut written, parameters) = (WrittenPlainly::default(), Scope::of_parameters(&cx.function));
    Walker::new(cx, &mut written).within(parameters).statements(body);
    *cx.state() = written;
}

/// Whether `usage` hands such a variable to a macro.
pub fn is_suspect(cx: &mut Context, usage: &Usage) -> bool {
    let is_argument = matches!(usage.access, Access::MacroArgument(_)) && usage.binding.mutable;
    is_argument && !cx.state::<WrittenPlainly>().0.contains(&usage.name)
}
