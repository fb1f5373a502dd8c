//! The runtime's `Clause` for one variable, which makes its copies and gathers their results.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Ident;

use super::reduction::{Reduction, Shape};
use super::results::Target;
use super::variables::{Last, Start, Variable};
use super::{Lanes, Manner};
use crate::analysis::uses::{self, normalised, without_section};
use crate::context::Context;
use crate::expand::sharing::{self, at};
use crate::syntax::Place;

/// One variable of a construct.
pub(super) struct Listed<'a> {
    variable: &'a Variable,
    /// What is copied, without any section.
    pub original: Place,
    handle: Option<&'a Ident>,
    scan: Option<&'a ScanPhase>,
    manner: Manner,
}

impl<'a> Listed<'a> {
    pub fn new(
        cx: &Context,
        variable: &'a Variable,
        handle: Option<&'a Ident>,
        scan: Option<&'a ScanPhase>,
        manner: Manner,
    ) -> Self {
        let whole = without_section(&variable.place);
        // A reference that is only copied is itself the variable. One that is written back stands for its target.
        let original = if variable.is_only_copied() && handle.is_none() { whole } else { uses::writable(cx, &whole) };
        Self { variable, original, handle, scan, manner }
    }

    /// Whether it is reduced with a built-in operator, and may be a float.
    fn may_be_spread(&self) -> bool {
        let Start::Reduction(reduction) = &self.variable.start else { return false };
        reduction.shape == Shape::Elements && !reduction.is_scanned && self.variable.section().is_none()
    }

    /// Whether the state of its clause is a pair: the copy, and its slots.
    pub fn has_slots(&self) -> bool {
        self.may_be_spread() && self.manner.slots_below.is_some() && !self.manner.is_reproducible
    }

    /// Where its result goes, if it has one.
    pub fn target(&self, cx: &Context) -> Option<Target> {
        match self.scan.and_then(|phase| phase.of(&self.variable.place)) {
            Some((kept, None)) => Some(Target::kept(kept)),
            _ if self.variable.is_only_copied() => None,
            _ => Some(Target::new(cx, &self.original, self.variable.section().is_some(), self.handle)),
        }
    }

    pub fn clause(&self, cx: &Context, site: &Ident) -> TokenStream {
        let (runtime, original, span) = (cx.runtime_at(self.original.span()), &self.original, at(&self.original));
        let (data, borrowed) = (quote!(#runtime::data), quote_spanned!(span=> &#original));
        let clause = match &self.variable.start {
            Start::Default => match self.handle.filter(|_| normalised(cx, original).steps.is_empty()) {
                Some(handle) => quote_spanned!(span=> #data::Fresh::like(#handle.as_ptr())),
                None => quote_spanned!(span=> #data::Fresh::like(#borrowed)),
            },
            Start::Clone => quote_spanned!(span=> #data::Cloned::of(#borrowed)),
            Start::Linear(None) => quote_spanned!(span=> #data::Linear::new(#borrowed, 1)),
            Start::Linear(Some(step)) => quote_spanned!(span=> #data::Linear::new(#borrowed, #step)),
            Start::Reduction(reduction) if reduction.is_scanned => self.scanned(cx, reduction, &borrowed),
            Start::Reduction(reduction) => self.reduced(cx, reduction, &borrowed, site),
        };
        match self.variable.last {
            Some(Last::Assignment) => quote!(#data::Conditional(#clause)),
            Some(Last::Iteration) => quote!(#data::Last(#clause)),
            None => clause,
        }
    }

    fn scanned(&self, cx: &Context, reduction: &Reduction, borrowed: &TokenStream) -> TokenStream {
        let (runtime, reducer) = (cx.runtime(), reduction.reducer(cx, borrowed, &self.original));
        let module = quote!(#runtime::data::reduction);
        match self.scan.and_then(|phase| phase.of(&self.variable.place)) {
            Some((_, None)) => quote!(#module::InOrder::<_, true>(#module::ScanInput(#reducer))),
            Some((_, Some(prefixes))) => quote!(&#prefixes),
            None => reducer,
        }
    }

    fn reduced(&self, cx: &Context, reduction: &Reduction, borrowed: &TokenStream, site: &Ident) -> TokenStream {
        let (runtime, original) = (cx.runtime(), &self.original);
        let module = quote!(#runtime::data::reduction);
        let clause = if let Some(range) = self.variable.section() {
            let (part, blame) = (quote!(__omp_part), sharing::blame(cx, site, original));
            let reducer = reduction.reducer(cx, &part, original);
            quote!(#module::Section::new(&#original[..], #range, #blame, |#part| #reducer))
        } else {
            let reducer = reduction.reducer(cx, borrowed, original);
            let spread = |how| quote!(({ #[allow(unused_imports)] use #module::Unlaned as _; #reducer.#how }));
            match self.manner.lanes {
                Some(Lanes::Slots) if self.may_be_spread() => spread(quote!(in_slots())),
                Some(Lanes::Unrolled { count, of_f32, vectorises }) if self.may_be_spread() => {
                    spread(quote!(in_lanes::<#count, #of_f32, #vectorises>()))
                }
                _ if self.has_slots() => spread(quote!(with_slots())),
                _ => reducer,
            }
        };
        if self.manner.is_reproducible {
            quote!(#module::InOrder::<_, false>(#clause))
        } else if reduction.shape == Shape::Appended {
            quote!(#module::InOrder::<_, true>(#clause))
        } else {
            clause
        }
    }
}

/// Marks one of the two loops of a scan. Each variable has what keeps its pieces, and in the second loop its prefixes.
pub struct ScanPhase(pub Vec<(Place, Ident, Option<Ident>)>);

impl ScanPhase {
    pub fn of(&self, variable: &Place) -> Option<(&Ident, Option<&Ident>)> {
        self.0.iter().find(|known| known.0 == *variable).map(|known| (&known.1, known.2.as_ref()))
    }
}
