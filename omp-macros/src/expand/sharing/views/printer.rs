//! Writes reaches as the runtime's.

use proc_macro2::TokenStream;
use quote::quote;

use crate::analysis::polynomial::{Polynomial, Symbol};
use crate::analysis::reach::{Reach, Site, Term};
use crate::analysis::rights::Windows;

/// Knows the expression for each symbol of some windows.
pub(super) struct Printer<'a> {
    pub runtime: syn::Path,
    pub invariants: Vec<TokenStream>,
    pub point: Vec<TokenStream>,
    pub windows: &'a Windows,
}

impl Printer<'_> {
    /// The terms that each axis has before its last.
    fn terms(&self) -> usize {
        self.windows
            .sites
            .iter()
            .flat_map(|(_, site)| &site.reach.lines)
            .map(|line| line.terms.len())
            .max()
            .unwrap_or(0)
    }

    fn polynomial(&self, polynomial: &Polynomial) -> TokenStream {
        polynomial.to_tokens(&|symbol| match symbol {
            Symbol::Invariant(number) => self.invariants[number].clone(),
            Symbol::Parallel(level) => self.point[level].clone(),
            Symbol::Counter(number) => {
                let value = self.value(number);
                quote!(#value.0.wrapping_sub(#value.1))
            }
            Symbol::Unknown(_) => unreachable!("only what is known is printed"),
        })
    }

    /// The runtime's `Value` of a counter.
    fn value(&self, number: usize) -> TokenStream {
        let (runtime, counter) = (&self.runtime, &self.windows.symbols.counters[number]);
        let (variable, start) = (&counter.variable, self.polynomial(&counter.start));
        quote!((#runtime::sharing::factor(&#variable), #start))
    }

    /// The value of each term of `site`, where it is used.
    pub fn values(&self, site: &Site) -> TokenStream {
        let axis = |counters: &Vec<usize>| {
            let values = (0..=self.terms()).map(|k| counters.get(k).map_or(quote!((0, 0)), |&it| self.value(it)));
            quote!([#(#values),*])
        };
        let axes = site.counters.iter().map(axis);
        quote!([#(#axes),*])
    }

    fn term(&self, term: Option<&Term>) -> TokenStream {
        let runtime = &self.runtime;
        let Some(Term { stride, count }) = term else { return quote!(#runtime::sharing::Term::NONE) };
        let stride = self.polynomial(stride);
        match count.as_ref().map(|count| self.polynomial(count)) {
            Some(count) => quote!(#runtime::sharing::Term::counted(#stride, #count)),
            None => quote!(#runtime::sharing::Term::open(#stride)),
        }
    }

    pub fn reach(&self, reach: &Reach, writes: &TokenStream) -> TokenStream {
        let runtime = &self.runtime;
        let lines = reach.lines.iter().map(|line| {
            let (base, along) = (self.polynomial(&line.base), line.along.iter().map(|it| self.polynomial(it)));
            let terms =
                (0..self.terms()).map(|k| line.terms.get(k)).chain([line.rest.as_ref()]).map(|it| self.term(it));
            quote!(#runtime::sharing::Line { base: #base, along: [#(#along),*], terms: [#(#terms),*] })
        });
        let (is_exact, is_tile) = (reach.is_exact, reach.is_tile());
        quote!(#runtime::sharing::Reach { lines: [#(#lines),*], writes: #writes, is_exact: #is_exact, is_tile: #is_tile })
    }
}
