//! Shows LLVM the bounds of the subscripts that follow the variables of a directive's own loops.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Expr, Ident};

use super::hoist::Hoisted;
use super::narrow::{Narrow, widen};
use crate::analysis::expressions::{bare_key, is_inferred, unwrapped};
use crate::analysis::polynomial::Symbol;
use crate::analysis::reach;
use crate::analysis::subscripts::{Owners, Reader, Symbols, is_wide_integer};
use crate::analysis::uses::{self, Usage};
use crate::context::Context;
use crate::syntax::{Place, Step, is_capitalised};
use crate::walk::FrameKind;

/// The promise that a loop's subscripts are in bounds.
#[derive(Default)]
pub struct Cover {
    /// Expressions that tell whether it holds for those that every iteration evaluates.
    pub conditions: Vec<TokenStream>,
    /// The iterations in which it holds for those under an `if`, if there are any such.
    pub interior: Option<TokenStream>,
    /// What each iteration then assumes.
    pub assumptions: TokenStream,
    /// What [`widen`] gives.
    pub foresights: TokenStream,
}

/// A subscript that follows the loops.
struct Linear {
    /// The runtime's `Line`.
    line: TokenStream,
    /// Its value in an iteration.
    index: TokenStream,
    bound: TokenStream,
    /// Its invariants, if it may be computed in 32 bits.
    narrow: Option<Vec<Expr>>,
}

/// Covers the subscripts of `body` on the hoisted arrays and on `views`. Those under an `if` or after a `continue` cost
/// a copy of the body, so they count only if that leaves an innermost loop with no check.
///
/// The context has the hoisted variables and the views in scope.
pub fn cover(
    cx: &mut Context,
    body: &mut Expr,
    arrays: (&Hoisted, &[(Ident, Option<Ident>)]),
    owners: &Owners,
    (source, iteration, point, axes): (&Ident, &Ident, &[Ident], &Ident),
    continues: bool,
) -> Cover {
    let (runtime, all) = (cx.runtime(), uses::collect(cx, &mut [body]));
    let inside = all.iter().filter(|usage| usage.scope.frames.len() >= point.len());
    let is_in_branch =
        |usage: &&Usage| usage.scope.frames[point.len()..].iter().all(|it| matches!(it.kind, FrameKind::Branch));
    let is_innermost = inside.clone().all(|usage| is_in_branch(&usage));
    let (certain, guarded): (Vec<_>, Vec<_>) = inside
        .filter(|usage| !reach::subscripts(usage, 0).is_empty())
        .partition(|usage| !continues && usage.scope.frames.len() == point.len());
    let read = |usage: &Usage| Some((usage.number, Linear::of(cx, usage, &all, arrays, owners, point)?));
    let certain = Vec::from_iter(certain.into_iter().filter_map(read));
    let guarded = if is_innermost { Option::from_iter(guarded.into_iter().map(read)) } else { None };

    let (mut cover, mut known, mut narrow) = (Cover::default(), Vec::new(), Vec::new());
    let mut promise = |subscripts: Vec<(usize, Linear)>, iteration: TokenStream| {
        let mut conditions = Vec::new();
        for (number, Linear { line, index, bound, narrow: invariants }) in subscripts {
            let spelling = (index.to_string(), bound.to_string());
            let first = known.iter().position(|(it, _)| *it == spelling).unwrap_or_else(|| {
                let (value, len) = (cx.fresh("index"), cx.fresh("bound"));
                conditions.push(quote!((#line).stays_below(&#axes, #bound)));
                cover.assumptions.extend(quote! {
                    let (#value, #len) = (#index, #bound);
                    unsafe { #iteration.assume_below(#value, #len) };
                });
                known.push((spelling, iteration.clone()));
                known.len() - 1
            });
            let iteration = known[first].1.clone();
            narrow.extend(invariants.map(|invariants| Narrow { number, iteration, index, bound, invariants }));
        }
        conditions
    };
    let conditions = promise(certain, quote!(#iteration));
    let fits = promise(guarded.unwrap_or_default(), quote!(#iteration.guarded()));
    let interior = (!fits.is_empty()).then(|| {
        quote!(#runtime::space::interior(&#axes, #runtime::space::Source::iterations(&#source), |&#axes| #(#fits)&&*))
    });
    Cover { conditions, interior, foresights: widen(cx, body, &narrow), ..cover }
}

impl Cover {
    /// Builds the windows from the copies that the body uses, where those equal the `factors` that were planned with.
    /// LLVM then sees that a subscript moves as its window does, and drops the test.
    pub fn unite(&mut self, cx: &Context, factors: &[(Ident, Place)], hoisted: &Hoisted, iteration: &Ident) {
        let runtime = cx.runtime();
        for (factor, place) in factors {
            let Some((copy, _)) = hoisted.values.iter().zip(&hoisted.originals).find(|it| it.1 == place) else {
                continue;
            };
            let value = quote!(#runtime::sharing::Hoist(&*#copy).integer().unwrap_or(#factor));
            self.conditions.push(quote!(#factor == #value));
            self.assumptions.extend(quote!(let #factor = if #iteration.covered { #value } else { #factor };));
        }
    }
}

impl Linear {
    /// The first subscript of `usage`, which is one of `all`.
    fn of(
        cx: &Context,
        usage: &Usage,
        all: &[Usage],
        (hoisted, views): (&Hoisted, &[(Ident, Option<Ident>)]),
        owners: &Owners,
        point: &[Ident],
    ) -> Option<Self> {
        let runtime = cx.runtime();
        let grid = views.iter().find(|view| view.0 == usage.name).and_then(|view| view.1.as_ref());
        let array = grid
            .map(|grid| quote!(&#grid))
            .or_else(|| hoisted.arrays.iter().find(|it| **it == usage.name).map(|it| quote!(#it)))?;
        let &[subscript] = reach::subscripts(usage, 0).first()?.as_slice() else { return None };
        let mut symbols = Symbols::default();
        let mut reader = Reader::new(cx, &mut symbols, owners, all, usage);
        let (index, is_narrow) = (reader.read(bare_key(subscript)), reader.is_narrow());
        let follows_the_loops = index.variables().iter().all(|it| matches!(it, Symbol::Parallel(_)));
        if !follows_the_loops || !symbols.invariants.iter().all(|it| is_steady(cx, hoisted, it)) {
            return None;
        }
        let print = |symbol| match symbol {
            Symbol::Parallel(level) => point[level].to_token_stream(),
            // What is no integer, such as a `threadprivate` static, counts as zero.
            Symbol::Invariant(number) => {
                let invariant = &symbols.invariants[number];
                quote!(#runtime::sharing::Hoist(&(#invariant)).integer().unwrap_or(0))
            }
            _ => unreachable!("the subscript follows the loops"),
        };
        let along = (0..point.len()).map(|level| index.factor_of(Symbol::Parallel(level)).to_tokens(&print));
        let base = index.base().to_tokens(&print);
        Some(Self {
            line: quote!(#runtime::sharing::Line { base: #base, along: [#(#along),*], terms: [] }),
            index: index.to_tokens_as_written(&print),
            bound: quote!(#runtime::sharing::Hoist(#array).bound()),
            narrow: is_narrow.then(|| symbols.invariants.clone()),
        })
    }
}

/// Whether `invariant` is sure to be the same before the loop and in it, as only copies and constants are.
fn is_steady(cx: &Context, hoisted: &Hoisted, invariant: &Expr) -> bool {
    let (value, is_cast) = match unwrapped(invariant) {
        Expr::Cast(it) if is_wide_integer(&it.ty) && !is_inferred(it) => (&*it.expr, true),
        value => (value, false),
    };
    Place::from_expr(value).is_some_and(|place| match (place.name(), &place.steps[..]) {
        (Some(name), [Step::Deref]) => hoisted.values.contains(name),
        (Some(name), []) => !is_cast && cx.local(name).is_none() && is_capitalised(name),
        _ => false,
    })
}
