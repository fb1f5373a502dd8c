//! Settles `#[cfg]` on statements, and `#[cfg_attr]` around directives, before the directives expand.
//!
//! rustc hands an attribute macro its item with the conditions inside still open, and a macro cannot evaluate them.
//! So the item is emitted twice, once for each outcome of the first condition, and rustc keeps one for another round.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Ident, Item, Meta, Stmt, Token};

use crate::lower::leading_attributes;

/// The two forms of `item`, if it has an open condition.
pub fn split(item: &Item, crate_name: &Ident) -> Option<TokenStream> {
    let settle = |holds| {
        let (mut item, mut settling) = (item.clone(), Settling { condition: None, holds, crate_name });
        settling.visit_item_mut(&mut item);
        Some((item, settling.condition?))
    };
    let ((with, condition), (without, _)) = (settle(true)?, settle(false)?);
    Some(quote! {
        #[cfg(#condition)] #[::#crate_name::enable] #with
        #[cfg(not(#condition))] #[::#crate_name::enable] #without
    })
}

/// Settles the first condition that it meets, wherever that appears.
struct Settling<'a> {
    condition: Option<TokenStream>,
    holds: bool,
    crate_name: &'a Ident,
}

impl Settling<'_> {
    fn settles(&mut self, condition: &TokenStream) -> bool {
        self.condition.get_or_insert_with(|| condition.clone()).to_string() == condition.to_string()
    }

    /// Removes the settled `cfg` from a statement, and says whether the statement stays.
    fn keeps(&mut self, statement: &mut Stmt) -> bool {
        let attributes = match statement {
            Stmt::Local(it) => Some(&mut it.attrs),
            Stmt::Macro(it) => Some(&mut it.attrs),
            Stmt::Expr(it, _) => leading_attributes(it),
            Stmt::Item(_) => None,
        };
        let is_settled =
            |it: &mut Attribute| arguments(it, "cfg").is_some_and(|(condition, _)| self.settles(&condition));
        attributes.is_none_or(|attributes| attributes.extract_if(.., is_settled).count() == 0) || self.holds
    }
}

impl VisitMut for Settling<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        block.stmts.retain_mut(|statement| self.keeps(statement));
        visit_mut::visit_block_mut(self, block);
    }

    fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
        for attribute in std::mem::take(attributes) {
            let crate_name = self.crate_name;
            let is_ours = |it: &Meta| it.path().segments.iter().any(|it| it.ident == "omp" || it.ident == *crate_name);
            match arguments(&attribute, "cfg_attr") {
                Some((condition, inner)) if inner.iter().any(is_ours) && self.settles(&condition) => {
                    let inner = inner.into_iter().filter(|_| self.holds);
                    attributes.extend(inner.map(|meta| Attribute { meta, ..attribute.clone() }));
                }
                _ => attributes.push(attribute),
            }
        }
    }
}

/// The condition of `#[name(condition, ..)]`, and the attributes after it.
fn arguments(attribute: &Attribute, name: &str) -> Option<(TokenStream, Punctuated<Meta, Token![,]>)> {
    let parser = |input: ParseStream| {
        let mut condition = TokenStream::new();
        while !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
            condition.extend([input.parse::<TokenTree>()?]);
        }
        Ok((condition, Punctuated::parse_terminated(input)?))
    };
    attribute.path().is_ident(name).then(|| attribute.parse_args_with(parser).ok())?
}
