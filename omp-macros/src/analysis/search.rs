//! Questions about what some code contains.

use syn::visit::Visit;
use syn::{Expr, Macro, Stmt, UseGlob};

use super::expressions::{as_call, is_internal};
use super::methods;
use crate::context::Context;
use crate::syntax::{Construct, ConstructId, Kind, Place, Step, is_of_runtime};
use crate::walk::{Flow, FrameKind, Scope, Visitor, Walker, assigns};

/// Whether `body` holds a construct that `is_wanted` picks, leaving out the insides of those that `is_opaque` picks.
pub fn has_construct(
    cx: &mut Context,
    body: &mut Expr,
    is_wanted: fn(&Construct) -> bool,
    is_opaque: fn(&Construct) -> bool,
) -> bool {
    struct Search {
        is_wanted: fn(&Construct) -> bool,
        is_opaque: fn(&Construct) -> bool,
        is_found: bool,
    }

    impl Visitor for Search {
        fn enter_construct(&mut self, _: &mut Context, construct: &mut Construct, _: &Scope) -> Flow {
            self.is_found |= (self.is_wanted)(construct);
            if (self.is_opaque)(construct) { Flow::Skip } else { Flow::Descend }
        }
    }

    let mut search = Search { is_wanted, is_opaque, is_found: false };
    Walker::new(cx, &mut search).expr(body);
    search.is_found
}

/// Whether `is_wanted` picks any expression in `body`.
fn has_expr(cx: &mut Context, body: &mut Expr, is_wanted: fn(&Expr, &Scope) -> bool) -> bool {
    struct Search {
        is_wanted: fn(&Expr, &Scope) -> bool,
        is_found: bool,
    }

    impl Visitor for Search {
        fn enter_expr(&mut self, _: &mut Context, expr: &mut Expr, scope: &Scope) -> Flow {
            self.is_found |= (self.is_wanted)(expr, scope);
            Flow::Descend
        }
    }

    let mut search = Search { is_wanted, is_found: false };
    Walker::new(cx, &mut search).expr(body);
    search.is_found
}

/// Whether `body` holds no loop or construct, so that vector lanes can run through the loop around it.
pub fn is_innermost(cx: &mut Context, body: &mut Expr) -> bool {
    !has_expr(cx, body, |expr, scope| {
        let is_in_loop = scope.frames.iter().any(|frame| matches!(frame.kind, FrameKind::Loop { .. }));
        is_in_loop || ConstructId::of(expr).is_some()
    })
}

/// How many uses `code` makes of names that it does not declare.
fn free_uses(cx: &mut Context, mut code: Expr) -> usize {
    let mut count = 0;
    crate::walk::outer_uses(cx, &mut code, |_, _, _| count += 1);
    count
}

/// Whether `code` uses a variable that `declarations` make.
pub fn depends_on(cx: &mut Context, code: &[Stmt], declarations: &[Stmt]) -> bool {
    let mut count = |statements: &[Stmt]| free_uses(cx, syn::parse_quote!({ #(#statements)* }));
    count(&[declarations, code].concat()) < count(declarations) + count(code)
}

/// Whether `call` is of a macro that declares no variable, and uses only those that the call names.
pub fn is_known_macro(call: &Macro) -> bool {
    const KNOWN: &str = "assert assert_eq assert_ne eprintln format matches panic print println unreachable vec";
    let name = call.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
    KNOWN.split(' ').any(|known| known == name.trim_start_matches("debug_"))
}

/// Whether `body` calls a macro that may use variables which the call does not name.
pub fn calls_unknown_macro(cx: &mut Context, body: &mut Expr) -> bool {
    struct Search(bool);

    impl Visitor for Search {
        fn enter_expr(&mut self, _: &mut Context, expr: &mut Expr, _: &Scope) -> Flow {
            if let (None, Expr::Macro(call)) = (ConstructId::of(expr), &*expr) {
                self.0 |= !is_known_macro(&call.mac);
            }
            Flow::Descend
        }

        fn enter_statement(&mut self, _: &mut Context, statement: &mut Stmt, _: &Scope) -> Flow {
            if let Stmt::Macro(call) = statement {
                self.0 |= !is_known_macro(&call.mac);
            }
            Flow::Descend
        }
    }

    let mut search = Search(false);
    Walker::new(cx, &mut search).expr(body);
    search.0
}

/// Whether `body` may declare a name that it does not spell out as such: by a macro, or by a `use` of `*`.
pub fn may_declare_unseen(cx: &mut Context, body: &mut Expr) -> bool {
    struct Globs(bool);

    impl Visit<'_> for Globs {
        fn visit_use_glob(&mut self, _: &UseGlob) {
            self.0 = true;
        }
    }

    let mut globs = Globs(false);
    globs.visit_expr(body);
    globs.0 || calls_unknown_macro(cx, body)
}

/// Whether `body`, which `is_unsafe` as a whole or not, may write through a raw pointer or to a `static mut`. That could
/// change what it reads under any other name.
pub fn may_write_unseen(cx: &mut Context, body: &mut Expr, is_unsafe: bool) -> bool {
    fn may_write(expr: &Expr) -> bool {
        match (written_by(expr), expr) {
            (Some(place), _) => place.steps.contains(&Step::Deref) || place.is_item(),
            (_, Expr::Call(_) | Expr::MethodCall(_)) if is_internal(expr) => false,
            (_, Expr::Call(it)) if is_of_runtime(&it.func) => false,
            (_, Expr::Call(_) | Expr::MethodCall(_)) => {
                !as_call(expr).is_some_and(|(name, _)| methods::gives_value(name) || name == "get_unchecked")
            }
            _ => false,
        }
    }
    match is_unsafe {
        true => has_expr(cx, body, |expr, _| may_write(expr)),
        false => has_expr(cx, body, |expr, scope| scope.is_unsafe && may_write(expr)),
    }
}

/// What `expr` assigns or borrows mutably.
fn written_by(expr: &Expr) -> Option<Place> {
    match expr {
        Expr::Assign(it) => Some(&it.left),
        Expr::Binary(it) if assigns(it.op) => Some(&it.left),
        Expr::Reference(it) if it.mutability.is_some() => Some(&it.expr),
        _ => None,
    }
    .map(|place| Place::from_any_expr(place))
}

/// Whether `body` has an element of a row, or a call that may give a subscript. No cover removes the checks of those.
pub fn may_keep_checks(cx: &mut Context, body: &mut Expr) -> bool {
    has_expr(cx, body, |expr, _| match expr {
        Expr::Index(element) => matches!(*element.expr, Expr::Index(_)) || matches!(*element.index, Expr::Array(_)),
        Expr::Call(call) => !matches!(&*call.func, Expr::Path(it) if it.path.segments.len() > 1),
        _ => matches!(expr, Expr::Macro(_)),
    })
}

/// Whether `body` may learn which thread runs it: by a call, in a construct, or from a static that it writes.
pub fn may_tell_threads_apart(cx: &mut Context, body: &mut Expr) -> bool {
    let is_telling = |expr: &Expr, _: &Scope| match expr {
        Expr::Call(_) | Expr::MethodCall(_) => !as_call(expr).is_some_and(|(name, _)| methods::is_pure(name)),
        _ => written_by(expr).is_some_and(|place| place.is_item()),
    };
    has_expr(cx, body, is_telling)
        || calls_unknown_macro(cx, body)
        || has_construct(cx, body, |it| it.directive.leaves != [Kind::Simd], |_| false)
}
