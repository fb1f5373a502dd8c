//! The values that a block's items declare. They are in scope in all of it.

use std::collections::BTreeSet;
use std::rc::Rc;

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit::Visit;
use syn::{Block, Expr, Ident, Item, Stmt, UseTree};

use super::Definition;
use crate::syntax::is_capitalised;

pub(super) fn declared_by<'a>(statements: &'a [Stmt], qualifiers: &Qualifiers) -> Vec<(&'a Ident, Definition)> {
    let mut declared = Vec::new();
    for statement in statements {
        match statement {
            Stmt::Item(Item::Const(it)) => declared.push((&it.ident, Definition::Let(Rc::new(Expr::clone(&it.expr))))),
            Stmt::Item(Item::Static(it)) => declared.push((&it.ident, Definition::Other)),
            Stmt::Item(Item::Fn(it)) => declared.push((&it.sig.ident, Definition::Other)),
            Stmt::Item(Item::Use(it)) => {
                let is_value = |name: &&Ident| is_capitalised(name) || !qualifiers.0.contains(&name.to_string());
                declared.extend(imported(&it.tree).into_iter().filter(is_value).map(|name| (name, Definition::Other)));
            }
            _ => {}
        }
    }
    declared
}

/// The names that a `use` spells out, and that may be those of values.
fn imported(tree: &UseTree) -> Vec<&Ident> {
    match tree {
        UseTree::Path(it) => imported(&it.tree),
        UseTree::Name(it) if it.ident == "self" => Vec::new(),
        UseTree::Name(it) => vec![&it.ident],
        UseTree::Rename(it) if it.rename == "_" => Vec::new(),
        UseTree::Rename(it) => vec![&it.rename],
        UseTree::Group(it) => it.items.iter().flat_map(imported).collect(),
        UseTree::Glob(_) => Vec::new(),
    }
}

/// The names that a function has as `name::` or `name!`. A module or a macro that it imports hides no variable.
#[derive(Default)]
pub struct Qualifiers(BTreeSet<String>);

impl Qualifiers {
    /// Those of a `body` that still has its directives.
    pub fn of(body: &Block) -> Self {
        struct Imports(bool);

        impl Visit<'_> for Imports {
            fn visit_item(&mut self, item: &Item) {
                self.0 |= matches!(item, Item::Use(_));
            }
        }

        let (mut imports, mut qualifiers) = (Imports(false), Self::default());
        imports.visit_block(body);
        if imports.0 {
            qualifiers.collect(body.to_token_stream());
        }
        qualifiers
    }

    fn collect(&mut self, code: TokenStream) {
        use TokenTree::{Group, Ident, Punct};
        let tokens = Vec::from_iter(code);
        for (position, token) in tokens.iter().enumerate() {
            let is_qualifier = match &tokens[position + 1..] {
                [Punct(_), Punct(_), Punct(turbofish), ..] if turbofish.as_char() == '<' => false,
                [Punct(first), Punct(second), ..] => first.as_char() == ':' && second.as_char() == ':',
                [Punct(mark), Group(_), ..] => mark.as_char() == '!',
                _ => false,
            };
            match token {
                Group(group) => self.collect(group.stream()),
                Ident(name) if is_qualifier => _ = self.0.insert(name.to_string()),
                _ => {}
            }
        }
    }
}
