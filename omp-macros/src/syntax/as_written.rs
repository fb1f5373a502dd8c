//! Undoes, for messages, what outer constructs have done to a subscript.

use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprUnary, Ident, UnOp};

use super::Place;

/// The rewrite, given each alias and the place for which it stands.
pub struct AsWritten<'a>(pub &'a [(Ident, Place)]);

impl AsWritten<'_> {
    fn original(&self, expr: &Expr) -> Option<Expr> {
        match expr {
            Expr::Path(it) => {
                self.0.iter().find(|(alias, _)| it.path.is_ident(alias)).map(|(_, place)| place.to_expr())
            }
            Expr::Unary(ExprUnary { op: UnOp::Deref(_), expr, .. }) => Some((**expr).clone()),
            Expr::Paren(it) if Place::from_expr(&it.expr).is_some() => Some((*it.expr).clone()),
            // These two shift an index into a mapped section.
            Expr::MethodCall(it) if it.method.to_string().starts_with("__omp") => it.args.last().cloned(),
            Expr::Call(it) if *it.func == syn::parse_quote!(::core::primitive::usize::wrapping_sub) => {
                it.args.first().cloned()
            }
            // This wraps the subscript of an outer construct's view.
            Expr::Call(it) if matches!(&*it.func, Expr::Path(function) if is_view_key(&function.path)) => {
                it.args.last().cloned()
            }
            _ => None,
        }
    }
}

impl VisitMut for AsWritten<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        while let Some(original) = self.original(expr) {
            *expr = original;
        }
        visit_mut::visit_expr_mut(self, expr);
    }
}

fn is_view_key(function: &syn::Path) -> bool {
    function.segments.iter().skip(1).map(|it| it.ident.to_string()).eq(["__private", "sharing", "at"])
}
