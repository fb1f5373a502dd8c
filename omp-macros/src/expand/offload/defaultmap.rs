//! `defaultmap`: the rule for what no clause lists.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::{Error, Result};

use super::borrow::{self, Need};
use super::capture::Capture;
use super::listed::Rule;
use super::{at, option, route};
use crate::context::Context;
use crate::syntax::{Clause, ClauseKind, Construct, ImplicitMap, Kind, Place, VariableCategory};

/// The `defaultmap` clauses of a region.
pub struct Defaults {
    clauses: Vec<(ImplicitMap, VariableCategory)>,
    /// What a combined construct writes back, which counts as listed in `map(tofrom: ..)`.
    results: Vec<Place>,
}

impl Defaults {
    pub fn of(construct: &Construct) -> Result<Self> {
        let clauses = construct.leaf(Kind::Target);
        let defaults: Vec<_> = clauses.defaultmaps().collect();
        for (index, (clause, (_, category))) in clauses.all(ClauseKind::Defaultmap).zip(&defaults).enumerate() {
            let overlaps = |other| other == *category || [other, *category].contains(&VariableCategory::All);
            if defaults[..index].iter().any(|(_, other)| overlaps(*other)) {
                return Err(Error::new(clause.span, "an earlier `defaultmap` covers the same variables; keep one"));
            }
        }
        let gives_result =
            |it: &&Clause| matches!(it.kind, ClauseKind::Reduction | ClauseKind::Lastprivate | ClauseKind::Linear);
        let results = construct.clauses().peek().filter(gives_result).flat_map(|it| it.items.clone()).collect();
        Ok(Self { clauses: defaults, results })
    }

    /// The item for `place`, which is an implicit capture or a slice of one. `item` makes it from a borrow.
    pub fn apply(
        &self,
        cx: &Context,
        capture: &Capture,
        place: &Place,
        item: impl FnOnce(&TokenStream) -> TokenStream,
    ) -> Result<TokenStream> {
        let (runtime, route, need) = (cx.runtime(), route(), capture.need);
        let mut borrow = borrow::borrow(cx, place, need);
        if self.clauses.is_empty() || self.results.iter().any(|result| result.starts_with(&capture.place)) {
            return Ok(item(&borrow));
        }
        let is_written = need > Need::Pass && borrow::may_be_exclusive(cx, place, need);
        // What is written through a reference is not the region's own, even if the reference is.
        let is_owned =
            *place == capture.place && place.as_variable().is_none_or(|it| cx.local(it).is_some_and(|it| it.mutable));
        if is_written && is_owned && self.has(ImplicitMap::Firstprivate) {
            let copied = self.categories(cx, |default| default == ImplicitMap::Firstprivate);
            borrow = quote_spanned!(at(place)=> #copied.clone_if_true(&#place, #route).as_mut().unwrap_or(#borrow));
        }
        let may_be_private = is_owned || !borrow::may_be_exclusive(cx, place, need);
        let (item, rules) =
            (item(&borrow), self.categories(cx, |default| rule(default, may_be_private).tokens(&runtime)));
        let item = quote!(#item.with_defaults(#rules));
        if !self.has(ImplicitMap::None) {
            return Ok(item);
        }
        let name = cx.describe(&capture.place);
        let message = format!("`defaultmap(none)` requires a clause for `{name}`; add one such as `map(to: {name})`");
        if self.clauses.contains(&(ImplicitMap::None, VariableCategory::All)) {
            return Err(Error::new(place.span(), message));
        }
        let refused = self.categories(cx, |default| default == ImplicitMap::None);
        Ok(quote_spanned! {at(place)=>
            #item.refuse_unlisted({
                struct Unlisted;
                impl #runtime::mapping::Unlisted for Unlisted {
                    const REFUSED: #runtime::mapping::Categories<bool> = #refused;
                    const MESSAGE: &'static str = #message;
                }
                Unlisted
            })
        })
    }

    fn has(&self, wanted: ImplicitMap) -> bool {
        self.clauses.iter().any(|(default, _)| *default == wanted)
    }

    /// The runtime's `Categories`.
    fn categories<T: ToTokens>(&self, cx: &Context, value: impl Fn(ImplicitMap) -> T) -> TokenStream {
        use VariableCategory::{Aggregate, All, Pointer, Scalar};
        let [pointer, scalar, aggregate] = [Pointer, Scalar, Aggregate].map(|wanted| {
            option(
                self.clauses
                    .iter()
                    .find(|(_, category)| [wanted, All].contains(category))
                    .map(|(default, _)| value(*default)),
            )
        });
        let runtime = cx.runtime();
        quote!(#runtime::mapping::Categories { pointer: #pointer, scalar: #scalar, aggregate: #aggregate })
    }
}

fn rule(default: ImplicitMap, may_be_private: bool) -> Rule {
    let alloc = Rule { implicit: true, ..Rule::default() };
    match default {
        ImplicitMap::Alloc => alloc,
        ImplicitMap::To => Rule { to: true, ..alloc },
        ImplicitMap::From => Rule { from: true, ..alloc },
        ImplicitMap::Present => Rule { present: true, ..alloc },
        ImplicitMap::Firstprivate if may_be_private => Rule::firstprivate(),
        ImplicitMap::Firstprivate | ImplicitMap::Tofrom | ImplicitMap::Default | ImplicitMap::None => Rule::implicit(),
    }
}
