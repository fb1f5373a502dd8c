//! Which names of a function may stand for a `threadprivate` or `declare_target` static.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Block, Expr, Item, Pat, Path, Signature, UnOp};

use crate::syntax::{is_capitalised, is_upper_case};

const FOREIGN_ROOTS: [&str; 17] = [
    "std", "core", "char", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128",
    "usize",
];

/// What a function declares, in any of its blocks.
#[derive(Default)]
pub(super) struct Names {
    variables: HashSet<Ident>,
    mutable: HashSet<Ident>,
    ordinary_items: HashSet<Ident>,
}

impl Names {
    pub(super) fn of(signature: &Signature, body: &Block) -> Self {
        let mut names = Self::default();
        names.visit_signature(signature);
        names.visit_block(body);
        names
    }

    pub(super) fn is_local(&self, path: &Path) -> bool {
        path.get_ident().is_some_and(|name| name == "self" || self.variables.contains(name))
    }

    pub(super) fn is_mutable(&self, path: &Path) -> bool {
        path.get_ident().is_some_and(|name| self.mutable.contains(name))
    }

    pub(super) fn is_global(&self, expr: &Expr) -> bool {
        self.global(expr).is_some()
    }

    fn global<'e>(&self, expr: &'e Expr) -> Option<&'e Ident> {
        let path = match expr {
            Expr::Group(group) => return self.global(&group.expr),
            Expr::Path(syn::ExprPath { qself: None, path, .. }) => path,
            _ => return None,
        };
        let mut segments = path.segments.iter().rev();
        let last = segments.next().filter(|last| is_upper_case(&last.ident))?;
        let is_in_a_module = segments.all(|segment| !is_capitalised(&segment.ident));
        let is_foreign = FOREIGN_ROOTS.iter().any(|root| path.segments[0].ident == root);
        let is_declared = self.is_local(path) || path.get_ident().is_some_and(|it| self.ordinary_items.contains(it));
        (last.arguments.is_none() && is_in_a_module && !is_foreign && !is_declared).then_some(&last.ident)
    }

    /// The name that `place` is a part of, if that may be such a static.
    pub(super) fn root<'e>(&self, place: &'e Expr) -> Option<&'e Ident> {
        match place {
            Expr::Field(syn::ExprField { base: whole, .. })
            | Expr::Index(syn::ExprIndex { expr: whole, .. })
            | Expr::Paren(syn::ExprParen { expr: whole, .. })
            | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr: whole, .. }) => self.root(whole),
            _ => self.global(place),
        }
    }
}

impl Visit<'_> for Names {
    fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
        self.variables.insert(binding.ident.clone());
        self.mutable.extend(binding.mutability.map(|_| binding.ident.clone()));
        visit::visit_pat_ident(self, binding);
    }

    fn visit_const_param(&mut self, parameter: &syn::ConstParam) {
        self.ordinary_items.insert(parameter.ident.clone());
    }

    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Const(item) => self.ordinary_items.insert(item.ident.clone()),
            Item::Static(item) if item.attrs.is_empty() => self.ordinary_items.insert(item.ident.clone()),
            _ => false,
        };
    }
}

/// Refuses a name by which enabled code would not find the static.
pub fn expect_upper_case(name: &Ident) -> syn::Result<()> {
    if is_upper_case(name) {
        return Ok(());
    }
    let message = format!("`{name}` must be in upper case and begin with a letter, so that enabled code can find it");
    Err(syn::Error::new(name.span(), message))
}

/// Whether a `let` with this pattern takes its initialiser by value.
pub(super) fn binds_whole(pattern: &Pat) -> bool {
    match pattern {
        Pat::Type(typed) => binds_whole(&typed.pat),
        Pat::Ident(binding) => binding.by_ref.is_none(),
        _ => false,
    }
}

pub(super) fn mentions(tokens: TokenStream, name: &Ident) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => ident == *name,
        TokenTree::Group(group) => mentions(group.stream(), name),
        _ => false,
    })
}
