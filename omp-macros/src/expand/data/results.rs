//! Writes back what the private copies of a construct come to.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Block, Ident, parse_quote};

use super::{Copies, list};
use crate::analysis::uses::normalised;
use crate::context::Context;
use crate::expand::sharing::{at, handles};
use crate::syntax::{Place, Step};

/// Where one result goes.
pub(super) struct Target {
    /// As the user wrote it, without any section.
    place: Place,
    is_section: bool,
    /// The handle of its root, and whether that is an `omp::Shared` parameter.
    handle: Option<(Ident, bool)>,
    /// Whether the result is kept as it is, for the second loop of a scan.
    is_kept: bool,
}

impl Target {
    pub(super) fn new(cx: &Context, place: &Place, is_section: bool, handle: Option<&Ident>) -> Self {
        let handle = handle.map(|handle| (handle.clone(), handles::is_parameter(cx, handle)));
        Self { place: place.clone(), is_section, handle, is_kept: false }
    }

    pub(super) fn kept(variable: &Ident) -> Self {
        Self { place: variable.clone().into(), is_section: false, handle: None, is_kept: true }
    }

    fn commit_to(&self, cx: &Context, result: &TokenStream, place: &Place) -> TokenStream {
        let (runtime, span) = (cx.runtime(), at(&self.place));
        match (self.is_kept, self.is_section) {
            (true, _) => quote!(#result.keep(&mut #place);),
            (_, true) => quote_spanned!(span=> #runtime::data::Commit::commit(#result, &mut #place[..]);),
            (_, false) => quote_spanned!(span=> #runtime::data::Commit::commit(#result, &mut #place);),
        }
    }

    fn commit(&self, cx: &mut Context, result: &TokenStream, site: &Ident) -> TokenStream {
        let Some((handle, _)) = &self.handle else { return self.commit_to(cx, result, &self.place) };
        let (root, write) = (cx.fresh("original"), cx.fresh("write"));
        let mut place = Place::from(root.clone()).then(Step::Deref);
        place.steps.extend(normalised(cx, &self.place).steps);
        let commit = self.commit_to(cx, result, &place);
        quote!(let #write = #handle.writer(|#root| { #commit }); unsafe { #handle.commit(#site, #write) };)
    }
}

impl Copies {
    /// A pattern for the list of results, and each target with its variable in that.
    fn targets(&self, cx: &mut Context) -> (TokenStream, Vec<(&Target, Ident)>) {
        let named: Vec<_> =
            self.results.iter().map(|target| target.as_ref().map(|it| (it, cx.fresh("result")))).collect();
        let pattern = list(named.iter().map(|it| it.as_ref().map_or_else(|| quote!(_), |(_, name)| quote!(#name))));
        (pattern, named.into_iter().flatten().collect())
    }

    pub fn has_results(&self) -> bool {
        self.results.iter().any(Option::is_some)
    }

    /// Writes back `total`, on the thread that started the construct's threads.
    pub fn commit(&self, cx: &mut Context, total: &TokenStream, site: &Ident) -> TokenStream {
        let (pattern, targets) = self.targets(cx);
        let commits: TokenStream =
            targets.iter().map(|(target, name)| target.commit(cx, &quote!(#name), site)).collect();
        quote!(let #pattern = #total; #commits)
    }

    /// Ends a construct that each thread of a team has `partial` results of. With `is_league`, a team's own variable
    /// gets only that team's result.
    pub fn conclude(&self, cx: &mut Context, ending: &Ending<'_>, partial: &TokenStream) -> TokenStream {
        let Ending { member, site, merge, outlived, waits, is_league } = ending;
        let (runtime, (pattern, targets)) = (cx.runtime(), self.targets(cx));
        if !targets.iter().any(|(target, _)| target.handle.is_some() || !is_league) {
            let commits = self.commit(cx, partial, site);
            return quote!(#commits #member.end(#site, #waits););
        }
        let (mut in_barrier, mut after, mut returned) = (TokenStream::new(), TokenStream::new(), Vec::new());
        for (target, name) in &targets {
            let (own, clone) = (target.commit(cx, &quote!(#name), site), quote!(::core::clone::Clone::clone(&#name)));
            match &target.handle {
                Some((_, false)) => in_barrier.extend(own),
                Some((handle, true)) => {
                    let shared = target.commit(cx, &clone, site);
                    in_barrier.extend(quote!(if #handle.is_shared() { #shared }));
                    after.extend(quote!(if !#handle.is_shared() { #own }));
                    returned.push(name);
                }
                None => {
                    after.extend(own);
                    returned.push(name);
                }
            }
        }
        let conclusion = quote!(unsafe { #runtime::worksharing::Conclusion::new(#member, #site, #outlived) });
        let ending = cx.fresh("conclusion");
        let reach = if returned.is_empty() { quote!(reach_shared) } else { quote!(reach) };
        let parameters = targets.iter().filter_map(|it| it.0.handle.as_ref()).filter(|it| it.1).map(|it| &it.0);
        let call: Block = parse_quote!({
            #(#parameters.announce();)*
            let #ending = #conclusion;
            #[allow(clippy::unused_unit)]
            let (#(#returned,)*) = #ending.#reach(#partial, #merge, |#pattern| { #in_barrier (#(#returned,)*) });
            #after
        });
        quote!(#call)
    }
}

/// What the end of a worksharing construct needs.
pub struct Ending<'a> {
    pub member: &'a Ident,
    pub site: &'a Ident,
    /// The variable that holds the clauses' `merge`.
    pub merge: &'a Ident,
    pub outlived: TokenStream,
    pub waits: bool,
    pub is_league: bool,
}
