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
    let Expr::Block(body) = body else { return None };
    body.block.stmts.iter_mut().find_map(|statement| {
        let call = match statement {
            Stmt::Local(local) => &mut *local.init.as_mut()?.expr,
            Stmt::Expr(expr, _) => expr,
            _ => return None,
        };
        let Expr::MethodCall(call) = call else { return None };
        Some(&mut *call.receiver).filter(|receiver| argument_of(TARGET, receiver).is_some())
    })
}

pub fn borrow(placeholder: &Expr) -> Option<ExprReference> {
    if let Expr::Reference(borrow) = argument_of(TARGET, placeholder)? { Some(borrow.clone()) } else { None }
}

pub fn argument_of<'a>(function: &str, call: &'a Expr) -> Option<&'a Expr> {
    let Expr::Call(call) = call else { return None };
    call.args.first().filter(|_| matches!(&*call.func, Expr::Path(it) if it.path.is_ident(function)))
}
