//! Subscripts that are loaded, as in `x[column[k]]`. Those of a few iterations are checked before any of them runs.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Ident, Pat, parse_quote};

use super::elements::confirmed;
use crate::analysis::sweeps::{Gather, Run, Survey};
use crate::context::Context;

/// A call that lacks its last argument, the group.
pub(super) struct Check {
    callee: TokenStream,
    arguments: TokenStream,
    span: Span,
}

impl Check {
    pub(super) fn for_group(&self, group: &Ident) -> TokenStream {
        let Self { callee, arguments, span } = self;
        quote_spanned!(*span=> #callee(#arguments, #group))
    }
}

/// The checks of the loop at `span`, whose `runs` are in the variables `names`.
pub(super) fn checks(
    cx: &mut Context,
    survey: &Survey,
    (runs, names): (&[Run], &[Ident]),
    (position, variable): (&Ident, &Pat),
    span: Span,
) -> Vec<Check> {
    let (runtime, element) = (cx.runtime(), cx.fresh("element"));
    let check = |Gather { array, run, key }| {
        // A panic has the line of its call only if the call looks like the user's.
        let (source, name, span) = (&runs[run], &names[run], span.located_at(array.span()));
        let (elements, index) = (&source.array, confirmed(&source.key, source, name, position));
        let callee = quote_spanned!(span=> #name.check_gathers);
        let subscript = quote!(|(#position, #variable)| { let #element = &#elements[#index]; #key });
        Check { callee, arguments: quote!(#runtime::sharing::Hoist(&#array).bound(), #subscript), span }
    };
    survey.gathers(runs, &parse_quote!(*#element)).into_iter().map(check).collect()
}
