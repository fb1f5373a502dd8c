//! Writes out loops over the components of a vector, such as `for k in 0..3 { d[k] = p[k] - q[k] }`, so that the loop
//! around them is an innermost one.

use proc_macro2::Literal;
use syn::{Block, Expr, ExprForLoop, ExprLit, ExprRange, Lit, RangeLimits, Stmt, parse_quote_spanned};

use crate::analysis::sweeps::Survey;
use crate::context::{Context, shown_at};
use crate::syntax::Construct;
use crate::walk::{Flow, Scope, Visitor, Walker};

const MOST_COMPONENTS: usize = 4;

/// `body` with such loops written out, if it has any.
pub(super) fn written_out(cx: &mut Context, body: &Block) -> Option<Block> {
    struct Loops(bool);

    impl Visitor for Loops {
        fn enter_construct(&mut self, _: &mut Context, _: &mut Construct, _: &Scope) -> Flow {
            Flow::Skip
        }

        fn enter_statement(&mut self, cx: &mut Context, statement: &mut Stmt, scope: &Scope) -> Flow {
            let Stmt::Expr(Expr::ForLoop(inner), _) = statement else { return Flow::Descend };
            if let Some(copies) = copies(cx, inner, scope) {
                *statement = parse_quote_spanned!(shown_at(inner.for_token.span)=> {
                    // These would fire for a component that an `if` leaves out.
                    #(#[allow(arithmetic_overflow, unconditional_panic)] let _: () = #copies;)*
                });
                self.0 = true;
            }
            Flow::Skip
        }
    }

    let (mut body, mut loops) = (body.clone(), Loops(false));
    Walker::new(cx, &mut loops).statements(&mut body.stmts);
    loops.0.then_some(body)
}

/// The body of each iteration, if there are few.
fn copies(cx: &mut Context, inner: &ExprForLoop, scope: &Scope) -> Option<Vec<Block>> {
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
    let is_usize = Survey::of(cx, &inner.pat, &mut inner.body.clone(), &[])?.indexes_array_of(scope);
    // The variable stays, so that rustc infers one type for all its uses.
    let (variable, body, span) = (&inner.pat, &inner.body, shown_at(inner.for_token.span));
    let copy = |value| {
        let value = if is_usize { Literal::usize_suffixed(value) } else { Literal::usize_unsuffixed(value) };
        parse_quote_spanned!(span=> { let #variable = #value; #body })
    };
    Some(components.map(copy).collect())
}
