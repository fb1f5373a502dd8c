//! Rewrites the elements that a swept loop names, so that they use what was settled before it.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprForLoop, Ident, Pat, Stmt, parse_quote, parse_quote_spanned};

use super::components::disguised;
use crate::analysis::expressions::first_subscript;
use crate::analysis::sweeps::{Product, Row, Run};
use crate::context::{Context, shown_at};
use crate::syntax::Place;
use crate::walk::{Scope, Use, Visitor, Walker};

/// Shows `each` the outer uses in the body of `inner`, with their positions.
pub(super) fn each_use(cx: &mut Context, inner: &mut ExprForLoop, each: impl FnMut(usize, Use<'_>)) {
    struct Numbered<F>(F, usize);

    impl<F: FnMut(usize, Use<'_>)> Visitor for Numbered<F> {
        fn outer_use(&mut self, _: &mut Context, found: Use<'_>, _: &Scope) {
            (self.0)(self.1, found);
            self.1 += 1;
        }
    }

    Walker::new(cx, &mut Numbered(each, 0)).statements(&mut inner.body.stmts);
}

/// Gives each row a name, and returns the names and their values. LLVM would load a `Vec`'s header after each store.
pub(super) fn borrow_rows(cx: &mut Context, inner: &mut ExprForLoop, rows: &[Row]) -> (Vec<Ident>, Vec<TokenStream>) {
    let (runtime, names): (_, Vec<_>) = (cx.runtime(), rows.iter().map(|row| cx.alias(&row.place)).collect());
    each_use(cx, inner, |number, mut found| {
        if let Some((row, name)) = rows.iter().zip(&names).find(|(row, _)| row.numbers.contains(&number)) {
            found.replace_prefix(row.place.steps.len(), parse_quote!(*#name));
        }
    });
    let borrow = |Row { place, is_written, .. }: &Row| {
        let (mutability, row) = (is_written.then(|| quote!(mut)), disguised(&place.to_expr()));
        quote_spanned!(shown_at(place.span())=> #runtime::sharing::Hoist(&#mutability #row).indexed())
    };
    (names, rows.iter().map(borrow).collect())
}

/// Reads first what follows a store, as `u[j]` does in `next[j] = u[j - 1] + ..; change += next[j] - u[j]`. LLVM would keep
/// it for the next iteration, and then vectorise no loop whose store may overlap it.
pub(super) fn load_before_stores(cx: &mut Context, inner: &mut ExprForLoop, runs: &[Run]) {
    let has_neighbour = |run: &Run| runs.iter().any(|other| other.array == run.array && other.key != run.key);
    let is_late =
        |run: &&Run| run.follows_store && run.is_operand && run.is_only_read && run.is_as_written && !run.is_viewed;
    let late = runs.iter().filter(is_late).filter(|run| has_neighbour(run));
    let late = Vec::from_iter(late.map(|run| (run, cx.fresh("element"))));
    let mut loads = Vec::<Stmt>::new();
    each_use(cx, inner, |number, found| {
        let is_whole_element = |run: &Run| run.number == number && found.place.steps.len() == run.array.steps.len() + 1;
        if let Some((_, name)) = late.iter().find(|(run, _)| is_whole_element(run)) {
            let element = std::mem::replace(found.expr, parse_quote!(#name));
            loads.push(parse_quote!(let #name = #element;));
        }
    });
    inner.body.stmts.splice(..0, loads);
}

/// The variables that hold some runs. Equal runs share one.
#[derive(Default)]
pub(super) struct Checked {
    pub names: Vec<Ident>,
    /// The value of each variable.
    pub checks: Vec<TokenStream>,
    /// The variable of each run.
    pub of_runs: Vec<Ident>,
}

/// Sends each subscript of a run through it.
pub(super) fn check_runs(
    cx: &mut Context,
    inner: &mut ExprForLoop,
    runs: &[Run],
    position: &Ident,
    check: impl Fn(&Context, &Run) -> TokenStream,
) -> Checked {
    let Checked { mut names, mut checks, mut of_runs } = Checked::default();
    for run in runs {
        let check = check(cx, run);
        let known = checks.iter().position(|known| known.to_string() == check.to_string()).unwrap_or_else(|| {
            names.push(cx.fresh("run"));
            checks.push(check);
            checks.len() - 1
        });
        of_runs.push(names[known].clone());
    }
    each_use(cx, inner, |number, mut found| {
        let Some((run, name)) = runs.iter().zip(&of_runs).find(|(run, _)| run.number == number) else { return };
        let key = first_subscript(&mut found);
        *key = confirmed(key, run, name, position);
    });
    Checked { names, checks, of_runs }
}

/// `key`, as the subscript that `run`, in the variable `name`, has at `position`.
pub(super) fn confirmed(key: &Expr, run: &Run, name: &Ident, position: &Ident) -> Expr {
    let is_cast = run.is_cast;
    parse_quote_spanned!(shown_at(key.span())=> unsafe { #name.at::<#is_cast>(#position) }.confirm(#key))
}

/// The expression that checks `run`, where the `variable` of the loop at `span` has its first value.
pub(super) fn check(cx: &Context, run: &Run, sweep: &Ident, variable: &Pat, span: Span) -> TokenStream {
    let shown = |part: &Expr| if run.is_as_written { part.clone() } else { disguised(part) };
    let (runtime, array, key) = (cx.runtime(), &run.array, shown(&run.key));
    // A block takes the value of a `threadprivate` static, where a borrow would take its guard.
    let course = course(cx, run, sweep, variable, |factor| {
        let factor = shown(factor);
        quote!({ #factor })
    });
    if run.is_viewed {
        quote_spanned!(shown_at(array.span())=> #array.run(#key, #course))
    } else {
        // A panic has the line of its call only if the call looks like the user's.
        let span = span.located_at(array.span());
        let is_variable = is_variable(&run.key, variable);
        let callee = quote!(#runtime::sharing::Run::new::<#is_variable, _>).into_iter().map(|mut token| {
            token.set_span(span);
            token
        });
        let arguments = quote!(#runtime::sharing::Hoist(&#array).bound(), &(#key), #course);
        quote_spanned!(span=> #(#callee)*(#arguments))
    }
}

pub(super) fn is_variable(key: &Expr, variable: &Pat) -> bool {
    matches!(variable, Pat::Ident(it) if Place::from_expr(key) == Some(it.ident.clone().into()))
}

pub(super) fn course(
    cx: &Context,
    run: &Run,
    sweep: &Ident,
    pattern: &Pat,
    print: impl Fn(&Expr) -> TokenStream,
) -> TokenStream {
    let runtime = cx.runtime();
    let product = |Product { is_negative, factors, variable }: &Product| {
        let (sign, factors) = (is_negative.then(|| quote!(.wrapping_neg())), factors.iter().map(&print));
        let unit = quote!(#runtime::sharing::if_same(&#variable, &#pattern) #sign);
        quote!(#unit #(.wrapping_mul(#runtime::sharing::slope(&#factors)))*)
    };
    let products = run.slope.iter().map(product);
    quote!(#sweep.course(0i64 #(.wrapping_add(#products))*))
}
