//! `depend`. A variable that some dependence writes is lent to a ledger until the block waits. Each task then takes a
//! loan of its places, and the creator's own uses go through the ledger, which waits for the tasks in their way.

mod body;
mod ledger;
mod path;
mod tokens;
mod uses;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Expr, Ident, parse_quote};

pub use ledger::declare_ledgers;
pub use tokens::make_mutable;

use super::Notes;
use crate::context::Context;
use crate::syntax::{ClauseIterator, ClauseKind, Construct, Place};

/// What a task borrows from one ledger.
#[derive(Clone)]
pub struct Loan {
    ledger: Ident,
    /// The statements that make the loan.
    lend: TokenStream,
    /// The loan's name in the creator, and in the body.
    name: Ident,
}

/// The variable that holds the site of the construct being expanded.
pub fn site() -> Ident {
    Ident::new("__omp_site", Span::mixed_site())
}

/// The statements that make the loans, the list of them, and the pattern for what the body gets.
pub fn loans(loans: &[Loan]) -> (TokenStream, TokenStream, TokenStream) {
    let list = loans.iter().rfold(quote!(()), |rest, Loan { name, .. }| quote!((#name, #rest)));
    (loans.iter().map(|loan| loan.lend.clone()).collect(), list.clone(), list)
}

/// Expands `taskwait!(depend(..))`.
pub fn wait(cx: &Context, construct: &Construct) -> Expr {
    let (runtime, name, site, mentions) = (cx.runtime(), site(), cx.site(construct), mention_rest(construct));
    // The tasks that depend on a static may be those of a caller.
    let is_static = |place: &Place| place.name().is_none_or(|name| cx.local(name).is_none());
    if construct.clauses().items(ClauseKind::Depend).any(is_static) {
        return parse_quote!(#runtime::task::taskwait());
    }
    let (lend, loans, _) = loans(&Notes::of(construct).loans);
    parse_quote!({ let #name = #site; #mentions #lend #runtime::task::wait_for(#loans); })
}

/// Has rustc check the items that order nothing: places that no pending task writes, and those of `affinity`.
pub fn mention_rest(construct: &Construct) -> TokenStream {
    let clauses = construct.clauses().all(ClauseKind::Depend).chain(construct.clauses().all(ClauseKind::Affinity));
    let mentions = clauses.flat_map(|clause| {
        clause.items.iter().map(|item| match clause.kind {
            ClauseKind::Depend => repeat(&clause.iterators, quote!(let _ = &#item;)),
            // Its place may be lent to a ledger, and its subscripts are all that could go unused.
            _ => repeat(
                &clause.iterators,
                path::subscripts(item, 0).0.iter().map(|it| quote!(let _ = &(#it);)).collect(),
            ),
        })
    });
    mentions.map(|mention| quote!(if false { #mention })).collect()
}

/// Runs `code` for each value of a clause's iterators.
fn repeat(iterators: &[ClauseIterator], code: TokenStream) -> TokenStream {
    iterators.iter().rfold(code, |code, ClauseIterator { name, range }| quote!(for #name in #range { #code }))
}
