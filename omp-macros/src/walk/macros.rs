//! The walk through the arguments of other people's macros.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::ParseStream;
use syn::{Expr, ExprLit, Ident, Lit, Macro, Pat, Token, parse_quote};

use super::macro_arguments::{MacroArguments, evaluates};
use super::{Access, Definition, Walker, format_string};
use crate::scope::Refutable;
use crate::syntax::Place;

/// Which argument of a well-known macro is its format string.
fn format_position(name: &str) -> Option<usize> {
    match name.strip_prefix("debug_").unwrap_or(name) {
        "format" | "format_args" | "print" | "println" | "eprint" | "eprintln" => Some(0),
        "panic" | "todo" | "unimplemented" | "unreachable" => Some(0),
        "anyhow" | "bail" | "debug" | "error" | "info" | "trace" | "warn" => Some(0),
        "assert" | "ensure" | "write" | "writeln" => Some(1),
        "assert_eq" | "assert_ne" => Some(2),
        _ => None,
    }
}

impl Walker<'_> {
    pub(super) fn macro_call(&mut self, mac: &mut Macro) {
        let Some(name) = mac.path.segments.last().map(|last| last.ident.clone()).filter(|_| evaluates(mac)) else {
            return;
        };
        if name == "matches"
            && let Ok(tokens) = mac.parse_body_with(|input: ParseStream| self.matches_arguments(input))
        {
            mac.tokens = tokens;
        } else if let Ok(mut arguments) = mac.parse_body::<MacroArguments>() {
            if let Some(position) = format_position(&name.to_string()) {
                self.format_arguments(&name, &mut arguments.exprs, position);
            } else {
                let access = if name == "vec" { Access::Read } else { Access::MacroArgument(name) };
                arguments.exprs.iter_mut().for_each(|argument| self.operand(argument, access.clone()));
            }
            mac.tokens = arguments.into_token_stream();
        } else {
            mac.tokens = self.opaque_tokens(mac.tokens.clone());
        }
    }

    fn matches_arguments(&mut self, input: ParseStream) -> syn::Result<TokenStream> {
        let mut scrutinee: Expr = input.parse()?;
        input.parse::<Token![,]>()?;
        let mut pattern = Pat::parse_multi_with_leading_vert(input)?;
        let if_token: Option<Token![if]> = input.parse()?;
        let mut guard: Option<Expr> = if_token.map(|_| input.parse()).transpose()?;
        input.parse::<Option<Token![,]>>()?;
        self.operand(&mut scrutinee, Access::Borrow);
        self.scoped(|walker| {
            walker.visitor.pattern(&mut pattern);
            walker.scope.bind(&pattern, Definition::Other, Refutable::Yes);
            guard.iter_mut().for_each(|guard| walker.expr(guard));
        });
        Ok(quote!(#scrutinee, #pattern #if_token #guard))
    }

    fn format_arguments(&mut self, name: &Ident, arguments: &mut Vec<Expr>, position: usize) {
        let mut captures = match arguments.get(position) {
            Some(Expr::Lit(ExprLit { lit: Lit::Str(format), .. })) => format_string::captures(format),
            _ => Vec::new(),
        };
        for (index, argument) in arguments.iter_mut().enumerate() {
            match argument {
                Expr::Assign(named) => {
                    captures.retain(|name| Place::from_any_expr(&named.left).as_variable() != Some(name));
                    self.operand(&mut named.right, Access::Borrow);
                }
                _ if index == 0 && (name == "write" || name == "writeln") => {
                    self.operand(argument, Access::Method(Ident::new("write_fmt", name.span())));
                }
                _ => self.operand(argument, Access::Borrow),
            }
        }
        for name in captures {
            if let Some(value) = self.lone_name(&name, Access::FormatCapture) {
                arguments.push(parse_quote!(#name = #value));
            }
        }
    }

    /// Reports an identifier that is not in the tree as an expression, and returns what the visitor made of it.
    fn lone_name(&mut self, name: &Ident, access: Access) -> Option<Expr> {
        let place = Place::from(name.clone());
        let mut expr = place.to_expr();
        self.report(place.clone(), &mut expr, access);
        (expr != place.to_expr()).then_some(expr)
    }

    fn opaque_tokens(&mut self, tokens: TokenStream) -> TokenStream {
        let tokens: Vec<_> = tokens.into_iter().collect();
        let rewrite = |(index, token): (usize, &TokenTree)| match token {
            TokenTree::Group(group) => {
                let mut rewritten = Group::new(group.delimiter(), self.opaque_tokens(group.stream()));
                rewritten.set_span(group.span());
                rewritten.into_token_stream()
            }
            TokenTree::Ident(name) if may_be_variable(name, &tokens[..index], &tokens[index + 1..]) => {
                match self.lone_name(name, Access::Opaque) {
                    Some(path @ Expr::Path(_)) => path.into_token_stream(),
                    Some(expr) => quote!((#expr)),
                    None => token.to_token_stream(),
                }
            }
            _ => token.to_token_stream(),
        };
        tokens.iter().enumerate().map(rewrite).collect()
    }
}

/// Rules out keywords, fields, methods, lifetimes, macros, the parts of paths, and names that are being declared.
fn may_be_variable(name: &Ident, before: &[TokenTree], after: &[TokenTree]) -> bool {
    let text = |tokens: &[TokenTree]| tokens.iter().map(ToString::to_string).collect::<String>();
    let (before, after) = (text(&before[before.len().saturating_sub(2)..]), text(&after[..after.len().min(2)]));
    let is_keyword = name != "self" && syn::parse2::<Ident>(name.to_token_stream()).is_err();
    let is_part = (before.ends_with(['.', '\'', '$']) && before != "..") || before == "::" || after == "::";
    let is_macro = after.starts_with('!') && after != "!=";
    !(is_keyword || is_part || is_macro || before.ends_with("let") || before == "letmut")
}
