//! Moves the checks of an innermost loop's subscripts in front of it.

mod components;
mod elements;
mod gathers;
mod guarded;
mod shape;
mod simd;
mod unlaned;

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprForLoop, ExprLit, ExprRange, Ident, Lit, RangeLimits, Stmt, parse_quote, parse_quote_spanned};

use crate::analysis::expressions::unwrapped;
use crate::analysis::search;
use crate::analysis::sweeps::Survey;
use crate::context::{Context, shown_at};
use crate::expand::data::Slotted;
use crate::syntax::{ConstructId, Kind, Root};
use crate::walk::{Flow, Scope, Visitor, Walker};
pub use components::{disguise_copies, vectorisable_if_written_out, write_out_components};
use elements::{Checked, borrow_rows, check, check_runs, is_variable, load_before_stores};
use guarded::Fallback;
use shape::Shape;
pub use simd::Swept;
pub use unlaned::leave_to_slots;

/// A loop of at most so many iterations is unrolled.
const SHORT: i64 = 8;

/// Makes sweeps of the innermost loops in `body`, with or without `simd`, that no other construct holds.
pub fn sweep(cx: &mut Context, body: &mut Expr, slotted: &[Slotted]) {
    Walker::new(cx, &mut Loops(slotted)).expr(body);
}

/// Makes sweeps of the `simd` loops that need it, among `statements` that no construct holds and that use no handle.
pub fn sweep_lone_simd(cx: &mut Context, statements: &mut Vec<Stmt>) {
    struct Lone;

    impl Visitor for Lone {
        fn enter_expr(&mut self, cx: &mut Context, expr: &mut Expr, scope: &Scope) -> Flow {
            let Some(id) = ConstructId::of(expr) else { return Flow::Descend };
            let is_simd = cx.construct(id).is_some_and(|it| it.directive.leaves == [Kind::Simd]);
            if !is_simd || search::may_write_unseen(cx, expr, scope.is_unsafe) {
                return Flow::Skip;
            }
            let Some(mut construct) = cx.take(id) else { return Flow::Skip };
            let entry = simd::checks_in_lanes(cx, &mut construct).then(|| simd::rewrite(cx, &mut construct));
            cx.put_back(id, construct);
            if let Some(entry) = entry.flatten() {
                entry.put_before(cx, expr);
                let runtime = cx.runtime();
                *expr = parse_quote!({ #[allow(unused_imports)] use #runtime::sharing::Unhoisted as _; #expr });
            }
            Flow::Skip
        }
    }

    let parameters = Scope::of_parameters(&cx.function);
    Walker::new(cx, &mut Lone).within(parameters).statements(statements);
}

struct Loops<'a>(&'a [Slotted]);

impl Visitor for Loops<'_> {
    fn enter_expr(&mut self, cx: &mut Context, expr: &mut Expr, scope: &Scope) -> Flow {
        if let Some(id) = ConstructId::of(expr) {
            sweep_simd(cx, id, expr, scope, self.0);
            return Flow::Skip;
        }
        if sweep_for(cx, expr, |survey| Shape::of(survey, scope, self.0, &[])) { Flow::Skip } else { Flow::Descend }
    }
}

/// Sweeps the construct `id`, which `marker` stands for, if it is a plain `simd` and gains from that.
fn sweep_simd(cx: &mut Context, id: ConstructId, marker: &mut Expr, scope: &Scope, slotted: &[Slotted]) {
    let Some(mut construct) = cx.take(id) else { return };
    if let Some(unordered) = unlaned::sums(cx, &mut construct, scope) {
        sweep_for(cx, &mut construct.body, |survey| Shape::of(survey, scope, slotted, &unordered));
        return crate::expand::replace_marker(marker, construct.body);
    }
    let entry = simd::rewrite(cx, &mut construct);
    cx.put_back(id, construct);
    entry.into_iter().for_each(|entry| entry.put_before(cx, marker));
}

/// Sweeps `expr` if it is a `for` that gains from that, and says whether it did.
fn sweep_for(cx: &mut Context, expr: &mut Expr, shape_of: impl FnOnce(&Survey) -> Shape) -> bool {
    let Expr::ForLoop(inner) = expr else { return false };
    rewrite(cx, inner, &[], shape_of).map(|entry| entry.put_before(cx, expr)).is_some()
}

/// What comes before a swept loop.
struct Entry {
    sweep: Ident,
    position: Ident,
    value: TokenStream,
    /// Whether the loop has a first iteration.
    condition: TokenStream,
    checks: TokenStream,
    shape: Shape,
    gathers: Vec<gathers::Check>,
    fallback: Option<Fallback>,
}

impl Entry {
    fn put_before(self, cx: &mut Context, expr: &mut Expr) {
        let Self { sweep, value, condition, checks, shape, gathers, fallback, .. } = self;
        shape.apply(cx, expr, &sweep, &gathers);
        let loops = fallback.map_or_else(|| quote!(#expr), |fallback| fallback.beside(expr));
        *expr = parse_quote_spanned!(shown_at(expr.span())=> {
            let #sweep = #value;
            if #condition { #checks #loops }
        });
    }
}

/// The runtime's `Sweep` over `iterable`, if that is a range, which may be stepped or reversed.
fn sweep_over(cx: &Context, iterable: &Expr) -> Option<TokenStream> {
    let (runtime, span) = (cx.runtime_at(iterable.span()), shown_at(iterable.span()));
    match unwrapped(iterable) {
        Expr::Range(range @ ExprRange { start: Some(start), end: Some(end), .. }) => {
            if [start, end].iter().any(|it| matches!(&***it, Expr::Lit(ExprLit { lit: Lit::Char(_), .. }))) {
                return None;
            }
            let kind = if matches!(range.limits, RangeLimits::Closed(_)) { quote!(through) } else { quote!(below) };
            Some(quote_spanned!(span=> #runtime::space::Sweep::#kind(#range)))
        }
        Expr::MethodCall(call) if call.method == "rev" || call.method == "step_by" => {
            let (inner, method, arguments) = (sweep_over(cx, &call.receiver)?, &call.method, &call.args);
            Some(quote_spanned!(span=> #inner.#method(#arguments)))
        }
        _ => None,
    }
}

/// Whether `iterable` is a [`SHORT`] range between literals.
fn is_short(iterable: &Expr) -> bool {
    match unwrapped(iterable) {
        Expr::MethodCall(call) => is_short(&call.receiver),
        range => components::values(range, SHORT).is_some(),
    }
}

fn rewrite(
    cx: &mut Context,
    inner: &mut ExprForLoop,
    private: &[Root],
    shape_of: impl FnOnce(&Survey) -> Shape,
) -> Option<Entry> {
    let value = sweep_over(cx, &inner.expr)?;
    let survey = guarded::survey(cx, inner, private)?;
    // The checks of `a[k]` then compare with constants, and LLVM drops or hoists them.
    let is_short = is_short(&inner.expr);
    if is_short && survey.runs().iter().all(|run| run.slope.is_empty() || is_variable(&run.key, &inner.pat)) {
        return None;
    }
    let rows = survey.rows();
    let (row_names, borrows) = borrow_rows(cx, inner, &rows);
    let survey = if rows.is_empty() { survey } else { Survey::of(cx, &inner.pat, &mut inner.body, private)? };
    let (runs, guarded) = (survey.runs(), guarded::runs(cx, &survey));
    let shape = match shape_of(&survey) {
        Shape::Blocks { .. } if is_short => Shape::Plain,
        shape => shape,
    };
    let gains = !rows.is_empty() || runs.iter().any(|run| !run.slope.is_empty()) || guarded.is_some();
    if !gains && !matches!(shape, Shape::Blocks { .. }) {
        return None;
    }
    let [sweep, first, position] = ["sweep", "first", "position"].map(|name| cx.fresh(name));
    let (variable, span) = (inner.pat.clone(), inner.for_token.span);
    let Checked { names: run_names, checks, of_runs } =
        check_runs(cx, inner, &runs, &position, |cx, run| check(cx, run, &sweep, &variable, span));
    let gathers = gathers::checks(cx, &survey, (&runs, &of_runs), (&position, &variable), span);
    (*inner.pat, *inner.expr) = (parse_quote!((#position, #variable)), parse_quote!(#sweep));
    let fallback = guarded.map(|runs| Fallback::split_off(cx, inner, &runs, (&sweep, &first, &position), &variable));
    if fallback.is_none() {
        load_before_stores(cx, inner, &runs);
    }
    Some(Entry {
        condition: quote!(let ::core::option::Option::Some(#first) = #sweep.first()),
        checks: quote! {
            #(let #row_names = #borrows;)*
            #[allow(unused_variables, clippy::unused_unit)]
            let (#(#run_names,)*) = { let #variable = #first; (#(#checks,)*) };
        },
        sweep,
        position,
        value,
        shape,
        gathers,
        fallback,
    })
}
