//! Whether a loop's body is worth a copy with the widest vectors.

use syn::{BinOp, Expr, ExprBinary, ExprIf, Stmt};

use crate::context::Context;
use crate::syntax::is_of_runtime;
use crate::walk::{Flow, Scope, Visitor, Walker, assigns};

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
                    !is_of_runtime(&call.func)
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
