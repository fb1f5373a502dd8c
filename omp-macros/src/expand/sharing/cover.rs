//! Shows LLVM the bounds of the subscripts that follow the variables of a directive's own loops.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Expr, Ident};

use super::hoist::Hoisted;
use super::narrow::{Narrow, widen};
use crate::analysis::conditions;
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
    /// Expressions that tell whether each holds.
    pub conditions: Vec<TokenStream>,
    /// What each iteration then assumes.
    pub assumptions: TokenStream,
    /// What [`widen`] gives.
    pub foresights: TokenStream,
}

/// Covers the subscripts that every iteration of `body` evaluates, on the hoisted arrays and on `views`. A loop whose
/// cover fails runs in its slow copy, so those under an `if` or after a `continue` count only if they should fit.
///
/// The context has the hoisted variables and the views in scope.
pub fn cover(
    cx: &mut Context,
    body: &mut Expr,
    (hoisted, views): (&Hoisted, &[(Ident, Option<Ident>)]),
    owners: &Owners,
    (iteration, point, axes): (&Ident, &[Ident], &Ident),
    continues: bool,
) -> Cover {
    let (runtime, all) = (cx.runtime(), uses::collect(cx, &mut [body]));
    let (mut cover, mut known, mut narrow) = (Cover::default(), Vec::new(), Vec::new());
    let is_in_branch = |usage: &&Usage| {
        let mut around = usage.scope.frames.iter().skip(point.len());
        usage.scope.frames.len() >= point.len() && around.all(|frame| matches!(frame.kind, FrameKind::Branch))
    };
    let is_certain = |usage: &Usage| !continues && usage.scope.frames.len() == point.len();
    let tests_elements = !all.iter().all(is_certain) && conditions::test_only_elements(cx, body);
    for usage in all.iter().filter(is_in_branch).filter(|usage| is_certain(usage) || tests_elements) {
        let grid = views.iter().find(|view| view.0 == usage.name).and_then(|view| view.1.as_ref());
        let array = grid
            .map(|grid| quote!(&#grid))
            .or_else(|| hoisted.arrays.iter().find(|it| **it == usage.name).map(|it| quote!(#it)));
        let subscripts = reach::subscripts(usage, 0);
        let (Some(array), Some(&[subscript])) = (array, subscripts.first().map(Vec::as_slice)) else { continue };
        let mut symbols = Symbols::default();
        let mut reader = Reader::new(cx, &mut symbols, owners, &all, usage);
        let (index, is_narrow) = (reader.read(bare_key(subscript)), reader.is_narrow());
        let follows_the_loops = index.variables().iter().all(|it| matches!(it, Symbol::Parallel(_)));
        if !follows_the_loops || !symbols.invariants.iter().all(|it| is_steady(cx, hoisted, it)) {
            continue;
        }
        // A mask may be what keeps `a[i - 1]` in bounds.
        if !is_certain(usage) && !index.base().is_zero() {
            continue;
        }
        let print = |symbol| match symbol {
            Symbol::Parallel(level) => point[level].to_token_stream(),
            // What is no integer, such as a `threadprivate` static, counts as zero.
            Symbol::Invariant(number) => {
                let invariant = &symbols.invariants[number];
                quote!(#runtime::sharing::slope(&(#invariant)))
            }
            _ => unreachable!("the subscript follows the loops"),
        };
        let (written, bound) = (index.to_tokens_as_written(&print), quote!(#runtime::sharing::Hoist(#array).bound()));
        if is_narrow {
            narrow.push(Narrow {
                number: usage.number,
                index: written.clone(),
                bound: bound.clone(),
                invariants: symbols.invariants.clone(),
            });
        }
        if !known.contains(&(written.to_string(), bound.to_string())) {
            known.push((written.to_string(), bound.to_string()));
            let along = (0..point.len()).map(|level| index.factor_of(Symbol::Parallel(level)).to_tokens(&print));
            let base = index.base().to_tokens(&print);
            let line = quote!(#runtime::sharing::Line { base: #base, along: [#(#along),*], terms: [] });
            let (value, len) = (cx.fresh("index"), cx.fresh("bound"));
            cover.conditions.push(quote!((#line).stays_below(&#axes, #bound)));
            cover.assumptions.extend(quote! {
                let (#value, #len) = (#written, #bound);
                unsafe { #iteration.assume_below(#value, #len) };
            });
        }
    }
    Cover { foresights: widen(cx, body, iteration, &narrow), ..cover }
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
