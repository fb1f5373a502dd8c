//! Moves the checks of an innermost loop's subscripts in front of it.

mod components;
mod gathers;
mod guarded;
mod shape;
mod simd;
mod unlaned;

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    Expr, ExprForLoop, ExprGroup, ExprLit, ExprParen, Ident, Lit, Pat, RangeLimits, Stmt, parse_quote,
    parse_quote_spanned,
};

use crate::analysis::expressions::unwrapped;
use crate::analysis::sweeps::{Product, Row, Run, Survey};
use crate::context::{Context, shown_at};
use crate::expand::data::Slotted;
use crate::syntax::{ConstructId, Place, Root};
use crate::walk::{Flow, Scope, Use, Visitor, Walker};
use guarded::Fallback;
use shape::Shape;
pub use simd::Swept;
pub use unlaned::leave_to_slots;

/// A loop of at most so many iterations is unrolled, and gains nothing.
const SHORT: u64 = 8;

/// Makes sweeps of the innermost loops in `body`, with or without `simd`, that no other construct holds.
pub fn sweep(cx: &mut Context, body: &mut Expr, slotted: &[Slotted]) {
    Walker::new(cx, &mut Loops(slotted)).expr(body);
}

/// Makes sweeps of the `simd` loops that need it, among `statements` that no construct holds and that use no handle.
pub fn sweep_lone_simd(cx: &mut Context, statements: &mut Vec<Stmt>) {
    struct Lone;

    impl Visitor for Lone {
        fn enter_expr(&mut self, cx: &mut Context, expr: &mut Expr, _: &Scope) -> Flow {
            let Some(id) = ConstructId::of(expr) else { return Flow::Descend };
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

    Walker::new(cx, &mut Lone).statements(statements);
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
        Expr::Range(range) => {
            let (start, end) = (range.start.as_deref()?, range.end.as_deref()?);
            let is_short =
                |end: &Lit| !matches!(end, Lit::Int(it) if it.base10_parse().is_ok_and(|it: u64| it > SHORT));
            if matches!(end, Expr::Lit(ExprLit { lit, .. }) if is_short(lit)) && matches!(start, Expr::Lit(_)) {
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

fn rewrite(
    cx: &mut Context,
    inner: &mut ExprForLoop,
    private: &[Root],
    shape_of: impl FnOnce(&Survey) -> Shape,
) -> Option<Entry> {
    let value = sweep_over(cx, &inner.expr)?;
    let survey = guarded::survey(cx, inner, private)?;
    let rows = survey.rows();
    let (row_names, borrows) = borrow_rows(cx, inner, &rows);
    let survey = if rows.is_empty() { survey } else { Survey::of(cx, &inner.pat, &mut inner.body, private)? };
    let (runs, shape, guarded) = (survey.runs(), shape_of(&survey), guarded::runs(cx, &survey));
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

/// Shows `each` the outer uses in the body of `inner`, with their positions.
fn each_use(cx: &mut Context, inner: &mut ExprForLoop, each: impl FnMut(usize, Use<'_>)) {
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
fn borrow_rows(cx: &mut Context, inner: &mut ExprForLoop, rows: &[Row]) -> (Vec<Ident>, Vec<TokenStream>) {
    let (runtime, names): (_, Vec<_>) = (cx.runtime(), rows.iter().map(|row| cx.alias(&row.place)).collect());
    each_use(cx, inner, |number, mut found| {
        if let Some((row, name)) = rows.iter().zip(&names).find(|(row, _)| row.numbers.contains(&number)) {
            found.replace_prefix(row.place.steps.len(), parse_quote!(*#name));
        }
    });
    let borrow = |Row { place, is_written, .. }: &Row| {
        let mutability = is_written.then(|| quote!(mut));
        quote_spanned!(shown_at(place.span())=> #runtime::sharing::Hoist(&#mutability #place).indexed())
    };
    (names, rows.iter().map(borrow).collect())
}

/// Reads first what follows a store, as `u[j]` does in `next[j] = u[j - 1] + ..; change += next[j] - u[j]`. LLVM would keep
/// it for the next iteration, and then vectorise no loop whose store may overlap it.
fn load_before_stores(cx: &mut Context, inner: &mut ExprForLoop, runs: &[Run]) {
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
struct Checked {
    names: Vec<Ident>,
    /// The value of each variable.
    checks: Vec<TokenStream>,
    /// The variable of each run.
    of_runs: Vec<Ident>,
}

/// Sends each subscript of a run through it.
fn check_runs(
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
    each_use(cx, inner, |number, found| {
        let Some((run, name)) = runs.iter().zip(&of_runs).find(|(run, _)| run.number == number) else { return };
        let later_steps = run.array.steps.len() + 1..found.place.steps.len();
        let mut element = later_steps.fold(found.expr, |expr, _| Place::base_of(expr).expect("each step has a base"));
        while let Expr::Paren(ExprParen { expr, .. }) | Expr::Group(ExprGroup { expr, .. }) = element {
            element = expr;
        }
        let Expr::Index(element) = element else { unreachable!("the step is a subscript") };
        *element.index = confirmed(&element.index, run, name, position);
    });
    Checked { names, checks, of_runs }
}

/// `key`, as the subscript that `run`, in the variable `name`, has at `position`.
fn confirmed(key: &Expr, run: &Run, name: &Ident, position: &Ident) -> Expr {
    let is_cast = run.is_cast;
    parse_quote_spanned!(shown_at(key.span())=> unsafe { #name.at::<#is_cast>(#position) }.confirm(#key))
}

/// The expression that checks `run`, where the `variable` of the loop at `span` has its first value.
fn check(cx: &Context, run: &Run, sweep: &Ident, variable: &Pat, span: Span) -> TokenStream {
    let (runtime, Run { array, key, .. }) = (cx.runtime(), run);
    let course = course(cx, run, sweep, variable, |factor| quote!((#factor)));
    if run.is_viewed {
        quote_spanned!(shown_at(array.span())=> #array.run(#key, #course))
    } else {
        // A panic has the line of its call only if the call looks like the user's.
        let span = span.located_at(array.span());
        let is_variable = matches!(variable, Pat::Ident(it) if Place::from_expr(key) == Some(it.ident.clone().into()));
        let callee = quote!(#runtime::sharing::Run::new::<#is_variable, _>).into_iter().map(|mut token| {
            token.set_span(span);
            token
        });
        let arguments = quote!(#runtime::sharing::Hoist(&#array).bound(), &(#key), #course);
        quote_spanned!(span=> #(#callee)*(#arguments))
    }
}

fn course(cx: &Context, run: &Run, sweep: &Ident, pattern: &Pat, print: impl Fn(&Expr) -> TokenStream) -> TokenStream {
    let runtime = cx.runtime();
    let product = |Product { is_negative, factors, variable }: &Product| {
        let (sign, factors) = (is_negative.then(|| quote!(.wrapping_neg())), factors.iter().map(&print));
        let unit = quote!(#runtime::sharing::if_same(&#variable, &#pattern) #sign);
        quote!(#unit #(.wrapping_mul(#runtime::sharing::slope(&#factors)))*)
    };
    let products = run.slope.iter().map(product);
    quote!(#sweep.course(0i64 #(.wrapping_add(#products))*))
}
