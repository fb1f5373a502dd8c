//! Questions about what some code contains.

use syn::{BinOp, Expr, ExprBinary, ExprIf, Macro, Stmt};

use super::expressions::{as_call, is_internal};
use super::methods;
use crate::context::Context;
use crate::syntax::{Construct, ConstructId, Kind, Place, Step};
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

/// Whether `body`, which `is_unsafe` as a whole or not, may write through a raw pointer or to a `static mut`. That could
/// change what it reads under any other name.
pub fn may_write_unseen(cx: &mut Context, body: &mut Expr, is_unsafe: bool) -> bool {
    fn may_write(expr: &Expr) -> bool {
        match (written_by(expr), expr) {
            (Some(place), _) => place.steps.contains(&Step::Deref) || is_static(&place),
            (_, Expr::Call(_) | Expr::MethodCall(_)) if is_internal(expr) => false,
            (_, Expr::Call(it)) if matches!(&*it.func, Expr::Path(it) if it.path.leading_colon.is_some()) => false,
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

fn is_static(place: &Place) -> bool {
    place.name().is_none_or(|name| name.to_string().starts_with(char::is_uppercase))
}

/// Whether `body` has an element of a row, or a call that may give a subscript. No cover removes the checks of those.
pub fn may_keep_checks(cx: &mut Context, body: &mut Expr) -> bool {
    has_expr(cx, body, |expr, _| match expr {
        Expr::Index(element) => matches!(*element.expr, Expr::Index(_)) || matches!(*element.index, Expr::Array(_)),
        Expr::Call(call) => !matches!(&*call.func, Expr::Path(it) if it.path.segments.len() > 1),
        _ => matches!(expr, Expr::Macro(_)),
    })
}

/// Whether `body` takes a root or calls a function by its path, which suggests that it computes more than it moves data,
/// or stores under a mask, which only AVX-512 does fast. Subscripts do not count.
pub fn gains_from_wide_vectors(cx: &mut Context, body: &mut Expr) -> bool {
    struct Search(bool);

    impl Visitor for Search {
        fn enter_expr(&mut self, _: &mut Context, expr: &mut Expr, _: &Scope) -> Flow {
            let is_plain = |name: String| name.starts_with(char::is_lowercase) && name != "from";
            self.0 |= match expr {
                Expr::Index(_) => return Flow::Skip,
                Expr::If(branch) => stores_under_mask(branch),
                Expr::MethodCall(call) => call.method == "sqrt",
                Expr::Call(call) if let Expr::Path(function) = &*call.func => {
                    function.path.leading_colon.is_none()
                        && function.path.segments.last().is_some_and(|last| is_plain(last.ident.to_string()))
                }
                _ => false,
            };
            Flow::Descend
        }
    }

    let mut search = Search(false);
    Walker::new(cx, &mut search).expr(body);
    search.0
}

/// Whether `body` is no more than a scaled sum, as in `y[i] += a * x[i]`. Subscripts do not count.
pub fn is_slight(cx: &mut Context, body: &mut Expr) -> bool {
    const SLIGHT: usize = 2;
    struct Count(usize);

    impl Visitor for Count {
        fn enter_expr(&mut self, _: &mut Context, expr: &mut Expr, _: &Scope) -> Flow {
            self.0 += match expr {
                Expr::Index(_) => return Flow::Skip,
                Expr::ForLoop(_) | Expr::Binary(ExprBinary { op: BinOp::Div(_) | BinOp::DivAssign(_), .. }) => {
                    SLIGHT + 1
                }
                Expr::Binary(_) | Expr::MethodCall(_) => 1,
                _ => 0,
            };
            Flow::Descend
        }
    }

    let mut count = Count(0);
    Walker::new(cx, &mut count).expr(body);
    count.0 <= SLIGHT
}

/// Whether `branch` is a lone `if` that ends by assigning an element.
fn stores_under_mask(branch: &ExprIf) -> bool {
    match (branch.then_branch.stmts.last(), &branch.else_branch) {
        (Some(Stmt::Expr(Expr::Assign(it), _)), None) => matches!(*it.left, Expr::Index(_)),
        (Some(Stmt::Expr(Expr::Binary(it), _)), None) => assigns(it.op) && matches!(*it.left, Expr::Index(_)),
        _ => false,
    }
}

/// Whether `body` may learn which thread runs it: by a call, in a construct, or from a static that it writes.
pub fn may_tell_threads_apart(cx: &mut Context, body: &mut Expr) -> bool {
    let is_telling = |expr: &Expr, _: &Scope| match expr {
        Expr::Call(_) | Expr::MethodCall(_) => !as_call(expr).is_some_and(|(name, _)| methods::is_pure(name)),
        _ => written_by(expr).is_some_and(|place| is_static(&place)),
    };
    has_expr(cx, body, is_telling)
        || calls_unknown_macro(cx, body)
        || has_construct(cx, body, |it| it.directive.leaves != [Kind::Simd], |_| false)
}
