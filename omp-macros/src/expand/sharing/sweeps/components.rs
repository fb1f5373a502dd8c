//! Writes out loops over the components of a vector, such as `for k in 0..3 { d[k] = p[k] - q[k] }`, so that the loop
//! around them is an innermost one.

use std::rc::Rc;

use proc_macro2::Literal;
use syn::{Block, Expr, ExprForLoop, ExprLit, ExprRange, Lit, Pat, RangeLimits, Stmt, parse_quote_spanned};

use crate::analysis::bindings::have_same_hygiene;
use crate::analysis::sweeps::Survey;
use crate::context::{Context, shown_at};
use crate::syntax::{Construct, Place};
use crate::walk::{Binding, Flow, Scope, Use, Visitor, Walker};

const MOST_COMPONENTS: usize = 4;

/// `body` with such loops written out, if it has any.
pub(super) fn written_out(cx: &mut Context, body: &Block) -> Option<Block> {
    struct Loops(bool);

    impl Visitor for Loops {
        fn enter_construct(&mut self, _: &mut Context, _: &mut Construct, _: &Scope) -> Flow {
            Flow::Skip
        }

        fn enter_statement(&mut self, cx: &mut Context, statement: &mut Stmt, _: &Scope) -> Flow {
            let Stmt::Expr(Expr::ForLoop(inner), _) = statement else { return Flow::Descend };
            if let Some(copies) = copies(cx, inner) {
                *statement = parse_quote_spanned!(shown_at(inner.for_token.span)=> { #(let _: () = #copies;)* });
                self.0 = true;
            }
            Flow::Skip
        }
    }

    let (mut body, mut loops) = (body.clone(), Loops(false));
    Walker::new(cx, &mut loops).statements(&mut body.stmts);
    loops.0.then_some(body)
}

/// The body of each iteration, if there are few, and the variable is never more than a whole subscript.
fn copies(cx: &mut Context, inner: &ExprForLoop) -> Option<Vec<Block>> {
    let number = |bound: &Option<Box<Expr>>| match bound.as_deref()? {
        Expr::Lit(ExprLit { lit: Lit::Int(it), .. }) if it.suffix().is_empty() => it.base10_parse::<usize>().ok(),
        _ => None,
    };
    let Expr::Range(ExprRange { start, end, limits: RangeLimits::HalfOpen(_), .. }) = &*inner.expr else { return None };
    let components = number(start)?..number(end)?;
    if inner.label.is_some() || !inner.attrs.is_empty() || !(1..=MOST_COMPONENTS).contains(&components.len()) {
        return None;
    }
    // A body that has a survey hides no use, and has no `break`.
    Survey::of(cx, &inner.pat, &mut inner.body.clone(), &[])?;
    let Pat::Ident(variable) = &*inner.pat else { return None };
    components
        .map(|value| {
            let (mut body, mut component) = (inner.body.clone(), Component { variable, value, is_left: false });
            Walker::new(cx, &mut component).statements(&mut body.stmts);
            (!component.is_left).then_some(body)
        })
        .collect()
}

/// Puts `value` in the place of `variable`.
struct Component<'a> {
    variable: &'a syn::PatIdent,
    value: usize,
    /// Whether a use is left.
    is_left: bool,
}

impl Visitor for Component<'_> {
    fn enter_expr(&mut self, _: &mut Context, mut expr: &mut Expr, scope: &Scope) -> Flow {
        let name = &self.variable.ident;
        loop {
            if let Expr::Index(element) = expr
                && let Expr::Path(key) = &*element.index
                && key.path.get_ident().is_some_and(|key| key == name && have_same_hygiene(key, name))
                && scope.lookup(name).is_none()
            {
                let mut value = Literal::usize_unsuffixed(self.value);
                value.set_span(shown_at(name.span()));
                *element.index = Expr::Lit(ExprLit { attrs: Vec::new(), lit: Lit::new(value) });
            }
            let Some(base) = Place::base_of(expr) else { return Flow::Descend };
            expr = base;
        }
    }

    fn outer_use(&mut self, _: &mut Context, found: Use<'_>, _: &Scope) {
        self.is_left |= found.name == self.variable.ident;
    }

    fn inner_use(&mut self, _: &mut Context, found: Use<'_>, _: &Rc<Binding>, _: &Scope) {
        // In a macro's expansion, a `let` of the same name may not shadow it.
        self.is_left |= found.name == self.variable.ident;
    }
}
