//! Shows LLVM the bounds of the subscripts that follow the variables of a directive's own loops.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Expr, Ident};

use super::Granted;
use super::hoist::Hoisted;
use super::narrow::{Narrow, widen};
use crate::analysis::expressions::{bare_key, is_inferred, unwrapped};
use crate::analysis::polynomial::Symbol;
use crate::analysis::subscripts::{Owners, Reader, Symbols, is_wide_integer};
use crate::analysis::uses::{self, Usage};
use crate::analysis::{reach, search};
use crate::context::Context;
use crate::syntax::{Kind, Place, Step, is_upper_case};
use crate::walk::{Frame, FrameKind};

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

/// The variables of a loop's expansion that a cover needs.
pub struct Covered<'a> {
    pub source: &'a Ident,
    pub axes: &'a Ident,
    pub iteration: &'a Ident,
    pub point: &'a [Ident],
    pub owners: &'a Owners,
    pub hoisted: &'a Hoisted,
    pub granted: &'a Granted,
}

/// A subscript that follows the loops.
struct Subscript {
    /// That of its use.
    number: usize,
    /// The runtime's `Line`.
    line: TokenStream,
    /// Its value in an iteration.
    index: TokenStream,
    bound: TokenStream,
    /// Its invariants, if it may be computed in 32 bits.
    narrow: Option<Vec<Expr>>,
}

/// What the iterations assume so far.
#[derive(Default)]
struct Assumed {
    statements: TokenStream,
    /// The spelling of each subscript and its bound, and the `Iteration` that vouches for it.
    known: Vec<([String; 2], TokenStream)>,
    narrow: Vec<Narrow>,
}

impl Assumed {
    /// Assumes `subscripts` wherever `iteration` is covered, and returns the conditions of that on `axes`.
    fn add(
        &mut self,
        cx: &mut Context,
        subscripts: Vec<Subscript>,
        iteration: &TokenStream,
        axes: &Ident,
    ) -> Vec<TokenStream> {
        let mut conditions = Vec::new();
        for Subscript { number, line, index, bound, narrow } in subscripts {
            let spelling = [index.to_string(), bound.to_string()];
            let first = self.known.iter().position(|it| it.0 == spelling).unwrap_or_else(|| {
                let (value, len) = (cx.fresh("index"), cx.fresh("bound"));
                conditions.push(quote!((#line).stays_below(&#axes, #bound)));
                self.statements.extend(quote! {
                    let (#value, #len) = (#index, #bound);
                    unsafe { #iteration.assume_below(#value, #len) };
                });
                self.known.push((spelling, iteration.clone()));
                self.known.len() - 1
            });
            let iteration = self.known[first].1.clone();
            self.narrow.extend(narrow.map(|invariants| Narrow { number, iteration, index, bound, invariants }));
        }
        conditions
    }
}

impl Covered<'_> {
    /// Covers the subscripts of `body` on the hoisted arrays and on the views. Those under an `if` or after a `continue`
    /// cost a copy of the body, so they count only if that leaves an innermost loop with no check.
    ///
    /// The context has the hoisted variables and the views in scope.
    pub fn cover(&self, cx: &mut Context, body: &mut Expr, continues: bool) -> Cover {
        let Self { source, axes, iteration, point, .. } = self;
        let (runtime, all) = (cx.runtime(), uses::collect(cx, &mut [body]));
        let inside = all.iter().filter(|usage| usage.scope.frames.len() >= point.len());
        let mut frames = inside.clone().flat_map(|usage| &usage.scope.frames[point.len()..]);
        let is_innermost = frames.all(|frame| matches!(frame.kind, FrameKind::Branch));
        // The header of a `simd` lies in its construct, and outside its loop.
        let is_simd = |frame: &Frame| matches!(&frame.kind, FrameKind::Construct(_, it) if it.leaves == [Kind::Simd]);
        let (certain, guarded): (Vec<_>, Vec<_>) = inside
            .filter(|usage| !reach::subscripts(usage, 0).is_empty())
            .partition(|usage| !continues && usage.scope.frames[point.len()..].iter().all(is_simd));
        let sees_all_names = !search::may_declare_unseen(cx, body);
        let read = |usage: &Usage| self.subscript(cx, usage, &all, sees_all_names);
        let certain = Vec::from_iter(certain.into_iter().filter_map(read));
        let guarded = if is_innermost { Option::from_iter(guarded.into_iter().map(read)) } else { None };

        let mut assumed = Assumed::default();
        let mut conditions = assumed.add(cx, certain, &quote!(#iteration), axes);
        let fits = assumed.add(cx, guarded.unwrap_or_default(), &quote!(#iteration.guarded()), axes);
        let iterations = quote!(#runtime::space::Source::iterations(&#source));
        let interior = quote!(#runtime::space::interior(&#axes, #iterations, |&#axes| #(#fits)&&*));
        // LLVM drops the test of a window only if that is built from the very copies that its subscript uses.
        for (factor, place) in &self.granted.factors {
            let Some(copy) = self.hoisted.copy_of(place) else { continue };
            let value = quote!(#runtime::sharing::Hoist(&*#copy).integer().unwrap_or(#factor));
            conditions.push(quote!(#factor == #value));
            assumed.statements.extend(quote!(let #factor = if #iteration.covered { #value } else { #factor };));
        }
        Cover {
            conditions,
            interior: (!fits.is_empty()).then_some(interior),
            assumptions: assumed.statements,
            foresights: if sees_all_names { widen(cx, body, &assumed.narrow) } else { TokenStream::new() },
        }
    }

    /// The first subscript of `usage`, which is one of `all`.
    fn subscript(&self, cx: &Context, usage: &Usage, all: &[Usage], sees_all_names: bool) -> Option<Subscript> {
        let (runtime, point) = (cx.runtime(), self.point);
        let grid = self.granted.views.iter().find(|view| view.0 == usage.name).and_then(|view| view.1.as_ref());
        let array = grid
            .map(|grid| quote!(&#grid))
            .or_else(|| self.hoisted.arrays().find(|it| **it == usage.name).map(|it| quote!(#it)))?;
        let &[subscript] = reach::subscripts(usage, 0).first()?.as_slice() else { return None };
        let mut symbols = Symbols::default();
        let mut reader = Reader::new(cx, &mut symbols, self.owners, all, usage);
        let (index, is_narrow) = (reader.read(bare_key(subscript)), reader.is_narrow());
        let follows_the_loops = index.variables().iter().all(|it| matches!(it, Symbol::Parallel(_)));
        if !follows_the_loops || !symbols.invariants.iter().all(|it| self.is_steady(cx, it, sees_all_names)) {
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
        Some(Subscript {
            number: usage.number,
            line: quote!(#runtime::sharing::Line { base: #base, along: [#(#along),*], terms: [] }),
            index: index.to_tokens_as_written(&print),
            bound: quote!(#runtime::sharing::Hoist(#array).bound()),
            narrow: is_narrow.then(|| symbols.invariants.clone()),
        })
    }

    /// Whether `invariant` is sure to be the same before the loop and in it, as only copies and constants are.
    fn is_steady(&self, cx: &Context, invariant: &Expr, sees_all_names: bool) -> bool {
        let (value, is_cast) = match unwrapped(invariant) {
            Expr::Cast(it) if is_wide_integer(&it.ty) && !is_inferred(it) => (&*it.expr, true),
            value => (value, false),
        };
        Place::from_expr(value).is_some_and(|place| match (place.name(), &place.steps[..]) {
            (Some(name), [Step::Deref]) => self.hoisted.values().any(|copy| copy == name),
            (Some(name), []) => sees_all_names && !is_cast && cx.local(name).is_none() && is_upper_case(name),
            _ => false,
        })
    }
}
