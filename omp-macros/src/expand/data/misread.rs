//! Refuses the code that would take a private copy for something else, and so give another result than it does serially.

use proc_macro2::{TokenStream, TokenTree};
use syn::{Error, Expr, Ident, Item, ItemMacro, Macro, Result, Stmt};

use crate::context::Context;
use crate::scope::Scope;
use crate::walk::{self, Flow, Visitor, Walker};

/// The function's `macro_rules!`, each with the variables from outside it that its text names.
#[derive(Default)]
struct Macros(Vec<(Ident, Vec<Ident>)>);

fn definition(statement: &Stmt) -> Option<(&Ident, &Macro)> {
    let Stmt::Item(Item::Macro(ItemMacro { ident: Some(name), mac, .. })) = statement else { return None };
    Some((name, mac))
}

/// The identifiers in `text`, apart from fields and the macro's own parameters.
fn names_in(text: TokenStream, names: &mut Vec<Ident>) {
    let mut previous = [' '; 2];
    for token in text {
        let mark = if let TokenTree::Punct(mark) = &token { mark.as_char() } else { ' ' };
        match token {
            TokenTree::Group(group) => names_in(group.stream(), names),
            TokenTree::Ident(name) if !matches!(previous, [_, '$'] | [' ', '.']) => names.push(name),
            _ => {}
        }
        previous = [previous[1], mark];
    }
}

impl Visitor for Macros {
    fn enter_statement(&mut self, _: &mut Context, statement: &mut Stmt, scope: &Scope) -> Flow {
        if let Some((name, rules)) = definition(statement) {
            let mut names = Vec::new();
            names_in(rules.tokens.clone(), &mut names);
            names.retain(|name| scope.lookup(name).is_some());
            self.0.push((name.clone(), names));
        }
        Flow::Descend
    }
}

/// Surveys the `body` of a function.
pub fn prepare(cx: &mut Context, body: &mut Vec<Stmt>) {
    let (mut macros, parameters) = (Macros::default(), Scope::of_parameters(&cx.function));
    Walker::new(cx, &mut macros).within(parameters).statements(body);
    *cx.state() = macros;
}

/// Checks `body`, in which the `copied` variables may differ from their originals.
pub fn refuse(cx: &mut Context, body: &mut Expr, copied: &[&Ident]) -> Result<()> {
    let mut search = Search { copied, defined: Vec::new(), error: None };
    if !copied.is_empty() {
        Walker::new(cx, &mut search).expr(body);
    }
    search.error.map_or(Ok(()), Err)
}

struct Search<'a> {
    copied: &'a [&'a Ident],
    /// The macros that the body defines, which see the copies.
    defined: Vec<Ident>,
    error: Option<Error>,
}

impl Search<'_> {
    fn call(&mut self, cx: &mut Context, call: &Macro) {
        let Some(called) = call.path.get_ident().filter(|name| !self.defined.contains(name)) else { return };
        let mut named = cx.state::<Macros>().0.iter().filter(|it| it.0 == *called).flat_map(|it| &it.1);
        if let Some(name) = named.find(|name| self.copied.contains(name)) {
            let message = format!(
                "`{called}!` is defined outside this construct, so it would see the original `{name}` and not the \
                 private copy; pass `{name}` as an argument, or define the macro inside"
            );
            self.error.get_or_insert(Error::new(called.span(), message));
        }
    }
}

impl Visitor for Search<'_> {
    fn enter_statement(&mut self, cx: &mut Context, statement: &mut Stmt, _: &Scope) -> Flow {
        self.defined.extend(definition(statement).map(|it| it.0.clone()));
        if let Stmt::Macro(it) = statement {
            self.call(cx, &it.mac);
        }
        Flow::Descend
    }

    fn enter_expr(&mut self, cx: &mut Context, expr: &mut Expr, scope: &Scope) -> Flow {
        match expr {
            Expr::Macro(it) => self.call(cx, &it.mac),
            Expr::Closure(closure) if closure.capture.is_some() => walk::outer_uses(cx, expr, |_, found, _| {
                let name = &found.name;
                if found.access.is_write() && self.copied.contains(&name) && scope.lookup(name).is_none() {
                    let message = format!(
                        "a `move` closure cannot take the private copy of `{name}` and write it; remove `move`, or \
                         give the closure a variable of its own"
                    );
                    self.error.get_or_insert(Error::new(name.span(), message));
                }
            }),
            _ => {}
        }
        Flow::Descend
    }
}
