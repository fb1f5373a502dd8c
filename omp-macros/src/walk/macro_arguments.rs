//! Reads the arguments of a macro as expressions, where they are.

use proc_macro2::{Punct, TokenStream};
use quote::ToTokens;
use syn::parse::{Parse, ParseStream};
use syn::{Expr, Macro, Result, Token};

/// Standard macros whose arguments look like expressions but are never evaluated.
const UNEVALUATED: &[&str] = &["cfg", "concat", "env", "macro_rules", "offset_of", "option_env", "stringify"];

/// Expressions separated by commas or semicolons.
pub struct MacroArguments {
    pub exprs: Vec<Expr>,
    separators: Vec<Punct>,
}

/// Whether the macro may evaluate its arguments.
pub fn evaluates(mac: &Macro) -> bool {
    mac.path.segments.last().is_some_and(|last| !UNEVALUATED.iter().any(|name| last.ident == name))
}

impl Parse for MacroArguments {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut arguments = MacroArguments { exprs: Vec::new(), separators: Vec::new() };
        while !input.is_empty() {
            arguments.exprs.push(input.parse()?);
            if input.peek(Token![,]) || input.peek(Token![;]) {
                arguments.separators.push(input.parse()?);
            } else if !input.is_empty() {
                return Err(input.error("expected `,` or `;`"));
            }
        }
        Ok(arguments)
    }
}

impl ToTokens for MacroArguments {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        for (index, expr) in self.exprs.iter().enumerate() {
            expr.to_tokens(tokens);
            match self.separators.get(index) {
                Some(separator) => separator.to_tokens(tokens),
                None if index + 1 < self.exprs.len() => <Token![,]>::default().to_tokens(tokens),
                None => {}
            }
        }
    }
}
