//! Finds the target in the call that an `atomic` has been turned into.

use proc_macro2::Span;
use syn::{Expr, ExprReference, Stmt, parse_quote};

use crate::syntax::{Construct, Kind, Place};

/// Marks the one use of the target, until the `atomic` expands.
const TARGET: &str = "__omp_atomic_target";

/// The place on which an `atomic` acts, unless an outer construct has already sent it through a spot.
///
/// A walk finds it once in the construct, as a `Borrow` for a read and as a `BorrowMut` otherwise.
pub fn target(construct: &Construct) -> Option<Place> {
    let mut body = (construct.kind() == Kind::Atomic).then(|| construct.body.clone())?;
    Place::from_expr(&borrow(receiver(&mut body)?)?.expr)
}

/// What stands for the target's spot until the outer constructs have expanded.
pub fn placeholder(target: &Expr, writes: bool) -> Expr {
    let marker = syn::Ident::new(TARGET, Span::mixed_site());
    let mutability = writes.then(Default::default);
    let borrow =
        ExprReference { attrs: Vec::new(), and_token: Default::default(), mutability, expr: target.clone().into() };
    parse_quote!(#marker(#borrow))
}

/// The placeholder in the body of an `atomic`.
pub fn receiver(body: &mut Expr) -> Option<&mut Expr> {
    if let Expr::MethodCall(call) = operation(body)? { Some(&mut call.receiver) } else { None }
}

/// The call on the placeholder, which comes after the operands have been evaluated.
pub fn operation(body: &mut Expr) -> Option<&mut Expr> {
    let Expr::Block(body) = body else { return None };
    let mut values = body.block.stmts.iter_mut().filter_map(|statement| match statement {
        Stmt::Local(local) => Some(&mut *local.init.as_mut()?.expr),
        Stmt::Expr(expr, _) => Some(expr),
        _ => None,
    });
    values.find(|value| matches!(value, Expr::MethodCall(call) if argument_of(TARGET, &call.receiver).is_some()))
}

pub fn borrow(placeholder: &Expr) -> Option<ExprReference> {
    if let Expr::Reference(borrow) = argument_of(TARGET, placeholder)? { Some(borrow.clone()) } else { None }
}

pub fn argument_of<'a>(function: &str, call: &'a Expr) -> Option<&'a Expr> {
    let Expr::Call(call) = call else { return None };
    call.args.first().filter(|_| matches!(&*call.func, Expr::Path(it) if it.path.is_ident(function)))
}
