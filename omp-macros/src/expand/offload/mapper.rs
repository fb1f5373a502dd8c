//! `omp::map_fields!`, the body of a hand-written `impl omp::Map`.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Error, Expr, Member, Result, Token, bracketed, parenthesized, token};

use super::{derive, route};
use crate::context::runtime;

pub fn expand(input: TokenStream) -> Result<TokenStream> {
    let (fields, runtime) = (Punctuated::<Field, Token![,]>::parse_terminated.parse2(input)?, runtime());
    let members: Vec<_> = fields.iter().map(|field| field.member.clone()).collect();
    if let Some((_, twice)) = members.iter().enumerate().find(|(index, member)| members[..*index].contains(member)) {
        return Err(Error::new(twice.span(), format!("`{}` is listed twice", twice.to_token_stream())));
    }
    let describe = |Field { member, extent, is_to_only }: &Field| {
        let span = Span::mixed_site().located_at(member.span());
        let place = quote_spanned!(span=> ::core::mem::offset_of!(Self, #member), |it: &Self| &it.#member);
        let field = match extent {
            Extent::Whole => derive::field(&runtime, member, member.span()),
            Extent::Nothing => quote_spanned!(span=> #runtime::mapping::host_field(#place)),
            Extent::Prefix(len) => {
                let (this, route) = (Ident::new("this", span), route());
                let len = replace_self(len.to_token_stream(), &this);
                quote_spanned!(span=> #runtime::mapping::prefix_field(#place, #route, |#this| {
                    // SAFETY: the runtime passes the address of a `Self`.
                    let #this = unsafe { &*#this.cast::<Self>() };
                    let _ = #this;
                    #len
                }))
            }
        };
        if *is_to_only { quote!(#field.to_only()) } else { field }
    };
    Ok(derive::struct_shape(&runtime, &members, fields.iter().map(describe)))
}

/// `name`, `name[..len]`, `to(name)`, `to(name[..len])` or `host(name)`.
struct Field {
    member: Member,
    extent: Extent,
    is_to_only: bool,
}

/// How much of a field's buffer is mapped.
enum Extent {
    Whole,
    Prefix(Box<Expr>),
    Nothing,
}

impl Parse for Field {
    fn parse(input: ParseStream) -> Result<Self> {
        if !(input.peek(syn::Ident) && input.peek2(token::Paren)) {
            return Ok(Self { member: input.parse()?, extent: input.parse()?, is_to_only: false });
        }
        let (word, content): (Ident, _);
        word = input.parse()?;
        parenthesized!(content in input);
        match word.to_string().as_str() {
            "to" => Ok(Self { member: content.parse()?, extent: content.parse()?, is_to_only: true }),
            "host" => Ok(Self { member: content.parse()?, extent: Extent::Nothing, is_to_only: false }),
            _ => Err(Error::new(word.span(), "expected a field, `field[..len]`, `to(field)` or `host(field)`")),
        }
    }
}

impl Parse for Extent {
    fn parse(input: ParseStream) -> Result<Self> {
        if !input.peek(token::Bracket) {
            return Ok(Self::Whole);
        }
        let content;
        bracketed!(content in input);
        match content.parse()? {
            Expr::Range(syn::ExprRange { start, limits: syn::RangeLimits::HalfOpen(_), end: Some(end), .. })
                if start.as_ref().is_none_or(|start| **start == syn::parse_quote!(0)) =>
            {
                Ok(Self::Prefix(end))
            }
            other => {
                Err(Error::new_spanned(other, "a mapper takes only the start of a `Vec`, as in `values[..self.len]`"))
            }
        }
    }
}

fn replace_self(tokens: TokenStream, this: &Ident) -> TokenStream {
    let replace = |token| match token {
        TokenTree::Ident(name) if name == "self" => TokenTree::from(this.clone()),
        TokenTree::Group(group) => {
            let mut replaced = Group::new(group.delimiter(), replace_self(group.stream(), this));
            replaced.set_span(group.span());
            replaced.into()
        }
        other => other,
    };
    tokens.into_iter().map(replace).collect()
}
