//! The `macro_rules!` of a function, whose text may use the function's variables, as in `$i * n + $j`.
//!
//! A region defines those that it calls again, so that their variables are mapped like any others. The walker skips
//! items, so until the uses have been rewritten each definition poses as the call of a macro.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Expr, Item, ItemMacro, Macro, Stmt, parse_quote};

use crate::analysis::bindings::mentions;
use crate::context::Context;
use crate::walk::{Flow, Scope, Visitor, Walker};

/// The definitions that come before some point of the function, each with what is in scope at it.
#[derive(Clone, Default)]
pub struct Defined(Vec<(ItemMacro, Scope)>);

impl Defined {
    /// Records the statement if it is a definition.
    pub fn note(&mut self, statement: &mut Stmt, scope: &Scope) {
        if let Stmt::Item(Item::Macro(definition @ ItemMacro { ident: Some(_), .. })) = statement {
            definition.attrs.push(parse_quote!(#[allow(unused_macros)]));
            self.0.retain(|(earlier, _)| earlier.ident != definition.ident);
            self.0.push((definition.clone(), scope.clone()));
        }
    }

    /// Those whose variables are the same in `scope` as where they were defined.
    pub fn valid_in(&self, scope: &Scope) -> Self {
        let is_valid = |(definition, then): &&(ItemMacro, Scope)| {
            let mut variables =
                then.bindings.iter().map(|it| &it.name).filter(|it| mentions(&definition.mac.tokens, it));
            variables.all(|name| scope.lookup(name).map(|it| it.id) == then.lookup(name).map(|it| it.id))
        };
        Self(self.0.iter().filter(is_valid).cloned().collect())
    }

    /// Puts the definitions that `body` needs at its start, in disguise. Says whether there are any.
    pub fn repeat_in(&self, cx: &mut Context, body: &mut Expr) -> bool {
        if self.0.is_empty() {
            return false;
        }
        let mut calls = Calls(TokenStream::new());
        Walker::new(cx, &mut calls).expr(body);
        let (mut pending, mut statements): (Vec<_>, _) = (self.0.iter().map(|(it, _)| it).collect(), quote!());
        while let Some(index) = pending.iter().position(|it| it.ident.iter().any(|name| mentions(&calls.0, name))) {
            let ItemMacro { ident, mac: Macro { tokens, .. }, .. } = pending.swap_remove(index);
            calls.0.extend(tokens.clone());
            statements.extend(quote!(__omp_definition! { #ident! { #tokens } => }));
        }
        if !statements.is_empty() {
            *body = parse_quote!({ #statements #body });
        }
        !statements.is_empty()
    }
}

/// Takes the disguise off what [`Defined::repeat_in`] has put into `body`.
pub fn reveal(cx: &mut Context, body: &mut Expr) {
    struct Reveal;

    impl Visitor for Reveal {
        fn leave_statement(&mut self, _: &mut Context, statement: &mut Stmt, _: &Scope) {
            let Stmt::Macro(call) = statement else { return };
            let tokens: Vec<_> = call.mac.tokens.clone().into_iter().collect();
            if let (true, [name, _, TokenTree::Group(rules), ..]) =
                (call.mac.path.is_ident("__omp_definition"), &tokens[..])
            {
                *statement = parse_quote!(#[allow(unused_macros)] macro_rules! #name #rules);
            }
        }
    }

    Walker::new(cx, &mut Reveal).expr(body);
}

/// Gathers the text of every call of a macro.
struct Calls(TokenStream);

impl Visitor for Calls {
    fn enter_expr(&mut self, _: &mut Context, expr: &mut Expr, _: &Scope) -> Flow {
        if let Expr::Macro(call) = expr {
            call.mac.to_tokens(&mut self.0);
        }
        Flow::Descend
    }

    fn enter_statement(&mut self, _: &mut Context, statement: &mut Stmt, _: &Scope) -> Flow {
        if let Stmt::Macro(call) = statement {
            call.mac.to_tokens(&mut self.0);
        }
        Flow::Descend
    }
}
