//! `sections`, which is a loop with one iteration for each `section`.

use syn::{Error, Expr, Result, Stmt, parse_quote};

use crate::context::Context;
use crate::syntax::{Construct, ConstructId, Directive, Kind, Position};

/// Marks a `section` that its `sections` has found.
pub struct InSections;

pub fn into_loop(cx: &mut Context, construct: &mut Construct) -> Result<()> {
    let is_section = |cx: &Context, statement: &Stmt| {
        ConstructId::of_statement(statement).filter(|&id| cx.construct(id).is_some_and(|it| it.kind() == Kind::Section))
    };
    let statements = construct.to_block().stmts;
    let (first, rest) = statements.split_at(statements.iter().take_while(|it| is_section(cx, it).is_none()).count());
    let mut sections: Vec<Expr> = Vec::new();
    // As in C, the first section needs no directive.
    if !first.is_empty() {
        let directive = Directive { leaves: vec![Kind::Section], written: Vec::new(), ..construct.directive.clone() };
        let enclosing = construct.enclosing.iter().chain([&construct.directive]).cloned().collect();
        sections.push(cx.defer(Construct::new(
            directive,
            parse_quote!({ #(#first)* }),
            Position::Statement,
            enclosing,
        )));
    }
    for statement in rest {
        let Some(id) = is_section(cx, statement) else {
            return Err(Error::new_spanned(
                statement,
                "this is in no section; put `#[omp::section]` on a block around it",
            ));
        };
        sections.push(id.marker());
    }
    for id in sections.iter().filter_map(ConstructId::of) {
        cx.construct_mut(id).into_iter().for_each(|section| section.set_mark(InSections));
    }
    let (number, count, numbers) = (cx.fresh("section"), sections.len(), 0..sections.len());
    construct.body =
        parse_quote!(for #number in 0..#count { match #number { #(#numbers => { #sections; })* _ => {} } });
    Ok(())
}
