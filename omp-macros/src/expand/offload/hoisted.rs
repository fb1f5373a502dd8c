//! What the host evaluates for a region before it launches.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, Ident, parse_quote};

use crate::context::Context;
use crate::syntax::{ClauseKind, Construct, Place, Root};

/// Statements for the host.
pub(super) struct Hoisted {
    pub statements: TokenStream,
    pub variables: Vec<Ident>,
}

impl Hoisted {
    /// Evaluates `value` on the host, and puts a variable in its stead.
    pub fn hoist(&mut self, cx: &mut Context, value: &mut Expr) {
        if !matches!(value, Expr::Lit(_)) {
            let variable = cx.alias(&Place { root: Root::Computed(value.clone().into()), steps: Vec::new() });
            self.statements.extend(quote!(let #variable = #value;));
            *value = parse_quote!(#variable);
            self.variables.push(variable);
        }
    }

    /// Hoists the value of a clause, and gives it.
    pub fn clause(&mut self, cx: &mut Context, construct: &mut Construct, kind: ClauseKind) -> Option<Expr> {
        let mut first = None;
        for clause in construct.directive.written.iter_mut().filter(|clause| clause.kind == kind) {
            clause.secondary.iter_mut().chain(&mut clause.values).for_each(|value| self.hoist(cx, value));
            first = first.or(clause.value().cloned());
        }
        first
    }
}
