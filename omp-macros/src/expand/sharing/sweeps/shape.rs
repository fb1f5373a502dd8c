//! The forms that a swept loop takes, where LLVM would leave the plain one slow.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Expr, ExprForLoop, Ident, parse_quote, parse_quote_spanned};

use super::gathers::Check;
use crate::analysis::sweeps::Survey;
use crate::context::{Context, shown_at};
use crate::expand::data::Slotted;
use crate::syntax::Place;
use crate::walk::Scope;

pub(super) enum Shape {
    Plain,
    /// A few iterations for each jump back. LLVM unrolls no loop with a check left in it, and the jump is a fifth of the
    /// time of a sparse product.
    Groups,
    /// Each iteration of a block updates slots of its own, so that none waits for a float from the one before.
    Blocks {
        /// The variables of the directive's `reduction`, whose slots are combined when the thread is done.
        slotted: Vec<Slotted>,
        /// Sums whose terms are added after each block.
        sums: Vec<Place>,
        /// Those of them that need not keep their order.
        unordered: Vec<Place>,
    },
}

impl Shape {
    /// The shape for a loop that stands in `scope`.
    pub(super) fn of(survey: &Survey, scope: &Scope, slotted: &[Slotted], unordered: &[Place]) -> Self {
        // The copies are bound before the directive's own loops, and anything within those only shares a name.
        let is_copy = |name| scope.lookup(name).is_some_and(|binding| binding.depth == 0) && survey.uses_variable(name);
        let slotted = slotted.iter().filter(|it| is_copy(&it.copy) && survey.may_vectorise());
        let sums = if unordered.is_empty() { survey.costly_sums(scope) } else { survey.sums(scope) };
        match (Vec::from_iter(slotted.cloned()), sums) {
            _ if survey.is_short_and_indirect() => Self::Groups,
            (slotted, sums) if slotted.is_empty() && sums.is_empty() => Self::Plain,
            (slotted, sums) => Self::Blocks { slotted, sums, unordered: unordered.to_vec() },
        }
    }

    /// Gives this shape to `expr`, a loop over `sweep`.
    pub(super) fn apply(self, cx: &mut Context, expr: &mut Expr, sweep: &Ident, gathers: &[Check]) {
        let Expr::ForLoop(inner) = expr else { return };
        let (runtime, span) = (cx.runtime(), shown_at(inner.for_token.span));
        let [block, slot] = ["block", "slot"].map(|name| cx.fresh(name));
        let over_block = |inner: &ExprForLoop| {
            let pattern = &inner.pat;
            ExprForLoop { pat: parse_quote!((#slot, #pattern)), expr: parse_quote!(#block), ..inner.clone() }
        };
        match self {
            Self::Plain => {}
            Self::Groups => {
                let (inner, checks) = (over_block(inner), gathers.iter().map(|gather| gather.for_group(&block)));
                *expr = parse_quote_spanned!(span=> {
                    for #block in #sweep.groups() { #(#checks;)* #inner }
                    if let ::core::option::Option::Some(#block) = #sweep.ungrouped() { #inner }
                });
            }
            Self::Blocks { slotted, sums, unordered } => {
                let mut each_sum = |purpose| Vec::from_iter(sums.iter().map(|_| cx.fresh(purpose)));
                let (terms, so_far) = (each_sum("terms"), each_sum("so_far"));
                let held = Vec::from_iter(slotted.iter().map(|_| cx.fresh("held")));
                let (copies, slots): (Vec<_>, Vec<_>) = slotted.iter().map(|it| (&it.copy, &it.slots)).unzip();
                let (module, body, has_sums) = (quote!(#runtime::data::reduction), &inner.body, !sums.is_empty());
                let (sum, mut inner) = (cx.fresh("sum"), over_block(inner));
                inner.body = parse_quote_spanned!(span=> {
                    #(let mut #held = #module::Slots::hold(&*#slots, #slot, &*#copies);)*
                    {
                        #(let #copies: &mut _ = #module::Slots::pick(&*#slots, &mut #held, &mut *#copies);)*
                        let _: () = #body;
                    }
                    #(#module::Slots::put_back(&mut *#slots, #slot, #held, &*#copies);)*
                    #(#terms.take(#slot, &mut #sums);)*
                });
                let (mut at_once, mut in_order) = (TokenStream::new(), TokenStream::new());
                for (place, terms) in sums.iter().zip(&terms) {
                    let (code, addition) = match unordered.contains(place) {
                        true => (&mut at_once, quote!(#terms.add_all(#block, #sum))),
                        false => (&mut in_order, quote!(#terms.add_to(#slot, #sum))),
                    };
                    code.extend(quote_spanned!(span=> let #sum = &mut #place; unsafe { #addition };));
                }
                *expr = parse_quote_spanned!(span=> {
                    #(let mut #terms = #module::Terms::default();)*
                    for #block in #sweep.blocks(#has_sums #(|| #module::has_slots(&*#slots))*) {
                        #(let #so_far = #module::Terms::suspend(&mut #sums);)*
                        #inner
                        #(#module::Terms::resume(&mut #sums, #so_far);)*
                        #at_once
                        for (#slot, _) in #block { #in_order }
                    }
                });
            }
        }
    }
}
