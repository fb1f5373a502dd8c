//! The statements between two waits, with what ends their guards.

use syn::{Expr, Stmt, parse_quote};

/// A stretch of a block, as far as it has been expanded.
#[derive(Default)]
pub struct Code {
    pub statements: Vec<Stmt>,
    /// What ends each guard, in the order of their declarations.
    pub endings: Vec<Stmt>,
}

impl Code {
    pub fn extend(&mut self, statements: Vec<Stmt>) {
        self.statements.extend(statements);
    }

    /// Has `ending` run at the wait.
    pub fn end_with(&mut self, ending: &Expr) {
        self.endings.push(parse_quote!(#[allow(unreachable_code)] #ending;));
    }
}
