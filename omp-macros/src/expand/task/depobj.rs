//! `depobj!`. A dependence is a borrow, so an object is followed through its function when that is compiled. Its value
//! holds only the subscripts.

use std::collections::HashMap;

use syn::{Error, Expr, Ident, Index, Local, Pat, Result, Stmt, parse_quote};

use crate::context::Context;
use crate::expand::replace_marker;
use crate::syntax::{Clause, ClauseKind, Construct, ConstructId, DependKind, Keyword, Kind, Place, Step};
use crate::walk::{Flow, Scope, Visitor};

/// What each object stands for, by the id of its binding.
#[derive(Default)]
pub struct Objects {
    known: HashMap<usize, Object>,
    /// The object of each `let` that the walk is in.
    declared: Vec<Option<(Ident, Object)>>,
}

struct Object {
    /// A `depend` clause of one item, whose subscripts are fields of the object.
    clause: Clause,
    /// The binding that the item starts from.
    root: Option<usize>,
}

impl Visitor for Objects {
    fn enter_statement(&mut self, cx: &mut Context, statement: &mut Stmt, scope: &Scope) -> Flow {
        let mut declared = None;
        if let Stmt::Local(Local { attrs, pat: Pat::Ident(name), init: Some(init), .. }) = statement
            && let Some(construct) = take(cx, &init.expr, |it| it.clauses().items(ClauseKind::Argument).count() == 0)
        {
            attrs.push(parse_quote!(#[allow(unused_variables)]));
            match initialise(cx, &construct, &name.ident, scope) {
                Ok((value, object)) => (*init.expr, declared) = (value, Some((name.ident.clone(), object))),
                Err(error) => cx.report(error),
            }
        }
        self.declared.push(declared);
        Flow::Descend
    }

    fn leave_statement(&mut self, _: &mut Context, _: &mut Stmt, scope: &Scope) {
        if let Some((name, object)) = self.declared.pop().flatten() {
            self.known.extend(scope.lookup(&name).map(|binding| (binding.id, object)));
        }
    }

    fn enter_expr(&mut self, cx: &mut Context, expr: &mut Expr, scope: &Scope) -> Flow {
        if let Some(construct) = take(cx, expr, |it| it.clauses().items(ClauseKind::Argument).count() == 1) {
            let expansion = self.change(cx, &construct, scope).map_err(|error| cx.report(error));
            replace_marker(expr, expansion.unwrap_or(parse_quote!({})));
        }
        Flow::Descend
    }

    fn enter_construct(&mut self, cx: &mut Context, construct: &mut Construct, scope: &Scope) -> Flow {
        let names_objects = |it: &mut Clause| it.kind == ClauseKind::Depend && it.word() == Some(DependKind::Depobj);
        for clause in construct.directive.written.extract_if(.., names_objects).collect::<Vec<_>>() {
            for item in &clause.consume().items {
                match self.resolve(item, scope) {
                    Ok(mut resolved) => {
                        resolved.leaves.clone_from(&clause.leaves);
                        construct.directive.written.push(resolved);
                    }
                    Err(error) => cx.report(error),
                }
            }
        }
        Flow::Descend
    }
}

impl Objects {
    fn resolve(&self, item: &Place, scope: &Scope) -> Result<Clause> {
        let binding = item.as_variable().and_then(|name| scope.lookup(name));
        let object = binding.and_then(|binding| self.known.get(&binding.id)).ok_or_else(|| unknown(item))?;
        match object.clause.items.first() {
            Some(place) if root_of(place, scope) != object.root => {
                let root = place.prefix(0);
                let message = format!("`{item}` stands for a `{root}` that another `{root}` hides here; rename one");
                Err(Error::new(item.span(), message))
            }
            _ => Ok(object.clause.clone()),
        }
    }

    /// Expands a `depobj!` that names its object.
    fn change(&mut self, cx: &Context, construct: &Construct, scope: &Scope) -> Result<Expr> {
        let clauses = construct.clauses();
        let item = clauses.items(ClauseKind::Argument).next().expect("the caller has counted it");
        let binding = item.as_variable().and_then(|name| scope.lookup(name)).ok_or_else(|| unknown(item))?;
        if binding.depth != scope.frames.len() {
            let message = format!("change `{item}` where it is declared, not under a condition, loop or construct");
            return Err(Error::new(item.span(), message));
        }
        if clauses.has(ClauseKind::Depend) {
            let (value, object) = initialise(cx, construct, &binding.name, scope)?;
            self.known.insert(binding.id, object);
            return Ok(parse_quote!({ #item = #value; let _ = &#item; }));
        }
        let mut object = self.known.remove(&binding.id).ok_or_else(|| unknown(item))?;
        match clauses.word::<DependKind>(ClauseKind::Update) {
            Some(kind) if kind != DependKind::Depobj => {
                object.clause.words.retain(|word| DependKind::from_name(word).is_none());
                object.clause.words.push(kind.name().to_owned());
                self.known.insert(binding.id, object);
            }
            None if clauses.has(ClauseKind::Destroy) => {}
            _ => return Err(Error::new(construct.span(), "`depobj!` needs `depend(..)`, `update(in)` or `destroy`")),
        }
        Ok(parse_quote!({}))
    }
}

fn take(cx: &mut Context, expr: &Expr, wanted: impl Fn(&Construct) -> bool) -> Option<Construct> {
    let id = ConstructId::of(expr)?;
    cx.construct(id).filter(|construct| construct.kind() == Kind::Depobj && wanted(construct))?;
    cx.take(id)
}

fn root_of(place: &Place, scope: &Scope) -> Option<usize> {
    Some(scope.lookup(place.name()?)?.id)
}

fn unknown(item: &Place) -> Error {
    let message = format!(
        "`{item}` is no dependence object here; make one in this function with `let {item} = omp::depobj!(depend(in: ..));`"
    );
    Error::new(item.span(), message)
}

/// The value of a new object called `name`, and what it stands for.
fn initialise(cx: &Context, construct: &Construct, name: &Ident, scope: &Scope) -> Result<(Expr, Object)> {
    let items: Vec<_> = construct.clauses().depends().collect();
    let clause = construct.clauses().get(ClauseKind::Depend);
    let (Some(mut clause), [item]) = (clause.cloned(), items.as_slice()) else {
        return Err(Error::new(construct.span(), "`depobj!` takes one dependence, as in `depend(inout: a[i])`"));
    };
    if item.kind == DependKind::Depobj || !item.iterators.is_empty() {
        return Err(Error::new(item.span, "`depobj!` takes one place, and neither another object nor an iterator"));
    }
    let (runtime, mut subscripts) = (cx.runtime(), Vec::new());
    for step in clause.items.iter_mut().flat_map(|place| &mut place.steps) {
        if let Step::Index(subscript) = step {
            let field = Index::from(subscripts.len());
            subscripts.push(std::mem::replace(&mut **subscript, parse_quote!(#runtime::task::clone_of(&#name.#field))));
        }
    }
    let root = item.place.and_then(|place| root_of(place, scope));
    Ok((parse_quote!((#(#subscripts,)*)), Object { clause, root }))
}
