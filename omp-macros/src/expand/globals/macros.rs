//! Names in the arguments of the standard macros. Those of any other macro are left alone.

use quote::{ToTokens, quote};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::visit_mut::VisitMut;
use syn::{Expr, Macro, Token, parse_quote};

use super::Rewriter;

const FORMATTING: [&str; 12] = [
    "eprint",
    "eprintln",
    "format",
    "format_args",
    "panic",
    "print",
    "println",
    "todo",
    "unimplemented",
    "unreachable",
    "write",
    "writeln",
];

impl Rewriter<'_> {
    pub(super) fn visit_standard_macro(&mut self, call: &mut Macro) {
        let Some(name) = call.path.segments.last().map(|segment| segment.ident.to_string()) else { return };
        match name.trim_start_matches("debug_") {
            "matches" => {
                let split =
                    |input: ParseStream| Ok((input.parse::<Expr>()?, input.parse::<proc_macro2::TokenStream>()?));
                if let Ok((mut scrutinee, pattern)) = call.parse_body_with(split) {
                    self.compared(&mut scrutinee);
                    call.tokens = quote!(#scrutinee #pattern);
                }
            }
            "vec" if call.tokens.clone().into_iter().any(|token| token.to_string() == ";") => {
                self.visit_list::<Token![;]>(call, Self::visit_values);
            }
            "vec" => self.visit_list::<Token![,]>(call, Self::visit_values),
            "assert" => self.visit_list::<Token![,]>(call, Self::visit_assertion),
            "assert_eq" | "assert_ne" => self.visit_list::<Token![,]>(call, |this, arguments| {
                arguments.iter_mut().take(2).for_each(|side| this.compared(side));
                arguments.iter_mut().skip(2).for_each(|argument| this.formatted(argument));
            }),
            name if FORMATTING.contains(&name) => self.visit_list::<Token![,]>(call, |this, arguments| {
                arguments.iter_mut().for_each(|argument| this.formatted(argument));
            }),
            _ => {}
        }
    }

    fn visit_list<P>(&mut self, call: &mut Macro, visit: impl FnOnce(&mut Self, &mut Punctuated<Expr, P>))
    where
        P: syn::parse::Parse + ToTokens,
    {
        if let Ok(mut arguments) = call.parse_body_with(Punctuated::parse_terminated) {
            visit(self, &mut arguments);
            call.tokens = arguments.into_token_stream();
        }
    }

    fn visit_values<P>(&mut self, values: &mut Punctuated<Expr, P>) {
        values.iter_mut().for_each(|value| self.visit_expr_mut(value));
    }

    /// A failed assertion still shows the condition as the user wrote it.
    fn visit_assertion(&mut self, arguments: &mut Punctuated<Expr, Token![,]>) {
        let Some(written) = arguments.first().cloned() else { return };
        self.visit_expr_mut(&mut arguments[0]);
        arguments.iter_mut().skip(1).for_each(|argument| self.formatted(argument));
        if arguments.len() == 1 && arguments[0] != written {
            arguments.push(parse_quote!("{}"));
            arguments.push(parse_quote!(::core::concat!("assertion failed: ", ::core::stringify!(#written))));
        }
    }

    fn formatted(&mut self, argument: &mut Expr) {
        match argument {
            Expr::Assign(named) => self.base(&mut named.right),
            _ => self.base(argument),
        }
    }
}
