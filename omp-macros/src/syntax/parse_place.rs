//! Parses list items, and C's array sections in them.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::{Error, Expr, Result, Token, parse_quote_spanned};

use super::Place;

/// Whether the next token is a colon that is not half of `::`.
pub fn at_colon(input: ParseStream) -> bool {
    input.peek(Token![:]) && !input.peek(Token![::])
}

/// Takes the tokens before the next lone colon, or before the next token at which `stop` holds.
pub fn before_colon(input: ParseStream, stop: fn(ParseStream) -> bool) -> Result<TokenStream> {
    let mut tokens = TokenStream::new();
    while !(input.is_empty() || at_colon(input) || stop(input)) {
        match input.parse::<Option<Token![::]>>()? {
            Some(separator) => separator.to_tokens(&mut tokens),
            None => tokens.extend([input.parse::<TokenTree>()?]),
        }
    }
    Ok(tokens)
}

/// Whether a lone colon is still to come, outside any brackets.
pub fn colon_ahead(input: ParseStream) -> bool {
    let ahead = input.fork();
    before_colon(&ahead, |_| false).is_ok() && !ahead.is_empty()
}

/// Parses places separated by commas, up to the end or a colon.
pub fn list(input: ParseStream) -> Result<Vec<Place>> {
    let mut places = vec![place(input)?];
    while input.parse::<Option<Token![,]>>()?.is_some() && !input.is_empty() {
        places.push(place(input)?);
    }
    Ok(places)
}

/// Parses one place, up to a comma or a colon.
pub fn place(input: ParseStream) -> Result<Place> {
    const EXPECTED: &str = "expected a variable or a part of one, such as `x`, `self.u`, `a[k]` or `a[lo..hi]`";
    let written = before_colon(input, |input| input.peek(Token![,]))?;
    if written.is_empty() {
        return Err(input.error(EXPECTED));
    }
    let tokens = written.clone().into_iter().map(section_to_range).collect::<Result<_>>()?;
    let place = syn::parse2(tokens).ok().as_ref().and_then(Place::from_expr);
    place.ok_or_else(|| Error::new_spanned(written, EXPECTED))
}

fn section_to_range(token: TokenTree) -> Result<TokenTree> {
    let TokenTree::Group(brackets) = &token else { return Ok(token) };
    if brackets.delimiter() != Delimiter::Bracket {
        return Ok(token);
    }
    let span = brackets.span();
    let subscript = |input: ParseStream| {
        if colon_ahead(input) { section(input, span).map(Expr::into_token_stream) } else { input.parse() }
    };
    let mut rewritten = Group::new(Delimiter::Bracket, subscript.parse2(brackets.stream())?);
    rewritten.set_span(span);
    Ok(rewritten.into())
}

/// Parses `lower:length:stride`, where each part may be missing.
fn section(input: ParseStream, span: Span) -> Result<Expr> {
    let part = || -> Result<Option<Expr>> {
        let expr = if input.is_empty() || at_colon(input) { None } else { Some(input.parse()?) };
        input.parse::<Option<Token![:]>>()?;
        Ok(expr)
    };
    let (lower, length, stride) = (part()?, part()?, part()?);
    let span = Span::call_site().located_at(span);
    let lower = lower.unwrap_or_else(|| parse_quote_spanned!(span=> 0));
    Ok(match (length, stride) {
        (None, None) => range(lower, None),
        (Some(length), None) if lower == syn::parse_quote!(0) => range(lower, Some(length)),
        (Some(length), None) => range(lower.clone(), Some(binary(lower, syn::parse_quote!(+), length))),
        (Some(length), Some(stride)) => parse_quote_spanned! {span=>
            ((#lower)..usize::saturating_sub((#lower) + (#length) * (#stride) + 1, #stride)).step_by(#stride)
        },
        (None, Some(stride)) => return Err(Error::new_spanned(stride, "a section with a stride needs a length")),
    })
}

/// `start..end`. Built as a tree, so that only the parentheses that are needed get printed.
pub fn range(start: Expr, end: Option<Expr>) -> Expr {
    let limits = syn::RangeLimits::HalfOpen(Default::default());
    Expr::Range(syn::ExprRange { attrs: Vec::new(), start: Some(start.into()), limits, end: end.map(Box::new) })
}

fn binary(left: Expr, op: syn::BinOp, right: Expr) -> Expr {
    Expr::Binary(syn::ExprBinary { attrs: Vec::new(), left: left.into(), op, right: right.into() })
}
