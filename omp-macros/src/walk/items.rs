//! The values that a block's items declare. They are in scope in all of it.

use std::rc::Rc;

use syn::{Expr, Ident, Item, Stmt, UseTree};

use super::Definition;

pub(super) fn declared_by(statements: &[Stmt]) -> Vec<(&Ident, Definition)> {
    let mut declared = Vec::new();
    for statement in statements {
        match statement {
            Stmt::Item(Item::Const(it)) => declared.push((&it.ident, Definition::Let(Rc::new(Expr::clone(&it.expr))))),
            Stmt::Item(Item::Static(it)) => declared.push((&it.ident, Definition::Other)),
            Stmt::Item(Item::Fn(it)) => declared.push((&it.sig.ident, Definition::Other)),
            Stmt::Item(Item::Use(it)) => {
                // A name in lower case may be that of a module, which hides no variable.
                let names = imported(&it.tree).into_iter().filter(|it| it.to_string().starts_with(char::is_uppercase));
                declared.extend(names.map(|name| (name, Definition::Other)));
            }
            _ => {}
        }
    }
    declared
}

/// The names that a `use` spells out.
fn imported(tree: &UseTree) -> Vec<&Ident> {
    match tree {
        UseTree::Path(it) => imported(&it.tree),
        UseTree::Name(it) => vec![&it.ident],
        UseTree::Rename(it) => vec![&it.rename],
        UseTree::Group(it) => it.items.iter().flat_map(imported).collect(),
        UseTree::Glob(_) => Vec::new(),
    }
}
