//! Writes out loops over the components of a vector or the points of a stencil, such as `for k in 0..3 { d[k] = p[k] }`,
//! so that the loop around them is an innermost one.

use syn::visit_mut::{self, VisitMut};
use syn::{
    Block, Expr, ExprBlock, ExprForLoop, ExprLit, ExprLoop, ExprRange, ExprUnary, Ident, Lit, LitInt, Local, LocalInit,
    Pat, RangeLimits, Stmt, UnOp, parse_quote, parse_quote_spanned,
};

use crate::analysis::sweeps::Survey;
use crate::context::{Context, shown_at};
use crate::syntax::Construct;
use crate::walk::{Flow, Scope, Visitor, Walker};

/// The most iterations of such a loop.
const MOST_COMPONENTS: i64 = 5;
/// The most expressions in all its copies, which bounds their build time. A sum over 27 points has some 800.
const MOST_EXPRESSIONS: usize = 1000;
/// The first statement of a block of copies.
const MARKER: &str = "__omp_copies";

/// Writes out such loops in the last of a directive's own loops, which runs over `item`, if that may then vectorise.
pub fn write_out_components(cx: &mut Context, nest: &mut Expr, item: &Ident) {
    struct Last<'a>(&'a Ident);

    impl Visitor for Last<'_> {
        fn enter_expr(&mut self, cx: &mut Context, expr: &mut Expr, _: &Scope) -> Flow {
            let Expr::ForLoop(last) = expr else { return Flow::Descend };
            if !matches!(&*last.expr, Expr::Path(it) if it.path.is_ident(self.0)) {
                return Flow::Descend;
            }
            if let Some(body) = vectorisable_if_written_out(cx, &last.pat, &last.body) {
                last.body = body;
            }
            Flow::Skip
        }
    }

    Walker::new(cx, &mut Last(item)).expr(nest);
}

/// The `body` of a loop over `pattern` with such loops written out, if it has any and may then vectorise.
pub fn vectorisable_if_written_out(cx: &mut Context, pattern: &Pat, body: &Block) -> Option<Block> {
    let mut body = written_out(cx, body)?;
    Survey::of_any_pattern(cx, pattern, &mut body)?.may_vectorise().then_some(body)
}

/// `body` with such loops written out, if it has any.
pub(super) fn written_out(cx: &mut Context, body: &Block) -> Option<Block> {
    let mut body = body.clone();
    write_out(cx, &mut body, Scope::default()).then_some(body)
}

/// Says whether `body` had any.
fn write_out(cx: &mut Context, body: &mut Block, scope: Scope) -> bool {
    struct Loops(bool);

    impl Visitor for Loops {
        fn enter_construct(&mut self, _: &mut Context, _: &mut Construct, _: &Scope) -> Flow {
            Flow::Skip
        }

        fn enter_statement(&mut self, cx: &mut Context, statement: &mut Stmt, scope: &Scope) -> Flow {
            let Stmt::Expr(Expr::ForLoop(inner), _) = statement else { return Flow::Descend };
            if let Some(copies) = copies(cx, inner, scope) {
                (*statement, self.0) = (copies, true);
            }
            Flow::Skip
        }
    }

    let mut loops = Loops(false);
    Walker::new(cx, &mut loops).within(scope).statements(&mut body.stmts);
    loops.0
}

/// The body of each iteration, if there are few.
fn copies(cx: &mut Context, inner: &ExprForLoop, scope: &Scope) -> Option<Stmt> {
    let (values, suffix) =
        values(&inner.expr, MOST_COMPONENTS).filter(|_| inner.label.is_none() && inner.attrs.is_empty())?;
    let (mut body, mut inside) = (inner.body.clone(), scope.clone());
    inside.bind_parameter(&inner.pat);
    write_out(cx, &mut body, inside);
    // A body that has a survey hides no use, and has no `break`.
    let survey = Survey::of(cx, &inner.pat, &mut body, &[])?;
    if !survey.may_be_copied() || values.len() * survey.size() > MOST_EXPRESSIONS {
        return None;
    }
    let suffix = if suffix.is_empty() && survey.indexes_array_of(scope) { "usize" } else { suffix };
    // The variable stays, so that rustc infers one type for all its uses.
    let (variable, statements, span) = (&inner.pat, &body.stmts, shown_at(inner.for_token.span));
    let values = values.into_iter().map(|value| LitInt::new(&format!("{value}{suffix}"), span));
    let (marker, body) = (Ident::new(MARKER, span), quote::quote!(#(#statements)*));
    Some(parse_quote_spanned!(span=> { #marker; #(let _: () = { let #variable = #values; #body };)* }))
}

fn number(bound: &Expr) -> Option<(i64, &str)> {
    match bound {
        Expr::Lit(ExprLit { lit: Lit::Int(it), .. }) => Some((it.base10_parse::<i8>().ok()?.into(), it.suffix())),
        Expr::Unary(ExprUnary { op: UnOp::Neg(_), expr, .. }) => number(expr).map(|it| (-it.0, it.1)),
        _ => None,
    }
}

/// The values of a range of small literals, if there are at `most` so many, and the suffix of their type.
pub(super) fn values(range: &Expr, most: i64) -> Option<(Vec<i64>, &str)> {
    let Expr::Range(ExprRange { start, end, limits, .. }) = range else { return None };
    let ((start, suffix), (end, end_suffix)) = (number(start.as_deref()?)?, number(end.as_deref()?)?);
    let end = end + i64::from(matches!(limits, RangeLimits::Closed(_)));
    let suffix = if suffix.is_empty() { end_suffix } else { suffix };
    (1..=most).contains(&(end - start)).then(|| ((start..end).collect(), suffix))
}

/// If `expr` is the copies of a loop, which no analysis will see again, makes them look like a loop to rustc's lints.
/// Those would find a copy's assignments unused, and the component that an `if` leaves out to be out of bounds.
pub fn disguise_copies(expr: &mut Expr) {
    let Expr::Block(ExprBlock { block, .. }) = expr else { return };
    if !matches!(block.stmts.first(), Some(Stmt::Expr(Expr::Path(it), _)) if it.path.is_ident(MARKER)) {
        return;
    }
    let mut once: ExprLoop = parse_quote! { loop {} };
    for mut copy in block.stmts.split_off(1) {
        if let Stmt::Local(Local { init: Some(LocalInit { expr, .. }), .. }) = &mut copy
            && let Expr::Block(copy) = &mut **expr
            && let Some(Stmt::Local(Local { pat: Pat::Ident(variable), init: Some(value), .. })) =
                copy.block.stmts.first_mut()
        {
            *value.expr = disguised(&value.expr);
            // Its only use may have been in a row that is now borrowed before the loop.
            let name = Some(variable.ident.clone()).filter(|name| !name.to_string().starts_with('_'));
            copy.block.stmts.splice(1..1, name.map(|name| parse_quote!(let _ = #name;)));
        }
        once.body.stmts.extend([parse_quote! { if false { break } }, copy]);
    }
    once.body.stmts.push(parse_quote! { if true { break } });
    block.stmts = vec![Stmt::Expr(once.into(), None)];
}

/// `expr` with its integers out of the sight of rustc's lints. To allow those would fail where the user forbids them.
pub(super) fn disguised(expr: &Expr) -> Expr {
    struct Integers;

    impl VisitMut for Integers {
        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            match expr {
                Expr::Lit(ExprLit { lit: Lit::Int(_), .. }) => *expr = parse_quote!(::core::convert::identity(#expr)),
                _ => visit_mut::visit_expr_mut(self, expr),
            }
        }
    }

    let mut expr = expr.clone();
    Integers.visit_expr_mut(&mut expr);
    expr
}
