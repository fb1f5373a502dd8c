//! The `allocate` directive and clause. Each rebinds a variable to a box, and its uses to what is in the box.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, Expr, Ident, Local, Pat, Result, Stmt, parse_quote};

use crate::context::Context;
use crate::syntax::{Clause, ClauseKind, Construct, ConstructId, Kind, Place};
use crate::walk::{self, Scope, Visitor};

/// Expands each `let` that has the directive.
pub struct Variables;

impl Visitor for Variables {
    fn leave_block(&mut self, cx: &mut Context, statements: &mut Vec<Stmt>, _: &Scope) {
        variables(cx, statements);
    }
}

fn variables(cx: &mut Context, statements: &mut Vec<Stmt>) {
    for index in (0..statements.len()).rev() {
        let Stmt::Local(Local { attrs, pat, init: Some(init), .. }) = &statements[index] else { continue };
        let is_ours = |id: &ConstructId| cx.construct(*id).is_some_and(|it| it.kind() == Kind::Allocate);
        let (pattern, ty) = match pat {
            Pat::Type(typed) => (&*typed.pat, &*typed.ty),
            pattern => (pattern, &parse_quote!(_)),
        };
        let Pat::Ident(syn::PatIdent { by_ref: None, subpat: None, mutability, ident, .. }) = pattern else { continue };
        let Some(construct) = ConstructId::of(&init.expr).filter(is_ours).and_then(|id| cx.take(id)) else { continue };

        let (clauses, variable) = (construct.clauses(), Place::from(ident.clone()));
        let (allocator, align) = (clauses.value(ClauseKind::Allocator), clauses.value(ClauseKind::Align));
        let (request, memory, value) = (cx.fresh("request"), cx.fresh("memory"), &construct.body);
        let terms = match align.filter(|_| construct.enclosing_kinds().any(|kind| kind == Kind::Target)) {
            Some(align) => aligned_in_place(cx, align),
            None => terms(cx, &construct, &variable, allocator, align),
        };
        let declarations: Vec<Stmt> = parse_quote! {
            #(#attrs)* let #request = #terms;
            #(#attrs)* let #mutability #memory = #request.place::<#ty>(#value);
            #(#attrs)* let #ident = &#mutability *#memory;
        };
        let ident = ident.clone();
        let mut rest = block_of(statements.split_off(index + 1));
        redirect(cx, &mut rest, &variable, &ident);
        statements.splice(index.., declarations);
        if let Expr::Block(rest) = rest {
            statements.extend(rest.block.stmts);
        }
    }
}

/// The error for a directive that [`Variables`] did not take.
pub fn misplaced(construct: &Construct) -> Result<Expr> {
    Err(Error::new(construct.span(), "`allocate` goes on a `let` of one variable, as in `let mut row = [0.0; 256];`"))
}

/// Replaces the clause, and the privatisation of what it lists, by `firstprivate` of a seed whose clones allocate.
pub fn private_copies(cx: &mut Context, mut construct: Construct) -> Result<Expr> {
    if construct.as_closure().is_some() {
        return Err(Error::new(construct.span(), "`allocate` needs a block or a loop, not a closure"));
    }
    let (original, mut seeds) = (construct.clone(), Vec::new());
    construct.directive.written.retain(|clause| clause.kind != ClauseKind::Allocate);
    for allocation in original.clauses().allocations() {
        let variable = allocation.place;
        let privatises = |clause: &&mut Clause| {
            matches!(clause.kind, ClauseKind::Private | ClauseKind::Firstprivate) && clause.items.contains(variable)
        };
        let Some(clause) = construct.directive.written.iter_mut().find(privatises) else {
            let name = cx.describe(variable);
            let message = format!("`allocate` places private copies; list `{name}` in `private` or `firstprivate` too");
            return Err(Error::new(variable.span(), message));
        };
        let (seed, request) = (cx.alias(variable), cx.fresh("request"));
        let terms = terms(cx, &original, variable, allocation.allocator, allocation.align);
        let start = if clause.kind == ClauseKind::Private { quote!(seed_default) } else { quote!(seed_clone) };
        seeds.push(quote!(let #request = #terms; let #seed = #request.#start(&#variable);));

        clause.consume();
        clause.items.retain(|item| item != variable);
        let mut cloned = clause.clone();
        (cloned.kind, cloned.items) = (ClauseKind::Firstprivate, vec![seed.clone().into()]);
        construct.directive.written.push(cloned);
        redirect(cx, &mut construct.body, variable, &seed);
    }
    let construct = cx.defer(construct);
    Ok(parse_quote!({ #(#seeds)* #construct }))
}

/// An expression of type `memory::Request`. As the value of a `let`, it keeps a temporary allocator alive.
fn terms(
    cx: &Context,
    construct: &Construct,
    variable: &Place,
    allocator: Option<&Expr>,
    align: Option<&Expr>,
) -> TokenStream {
    let (runtime, site, name) = (cx.runtime(), cx.site(construct), cx.describe(variable));
    let allocator: Expr = match allocator {
        Some(allocator) => parse_quote!(&(#allocator)),
        None => parse_quote!(#runtime::routines::default_allocator()),
    };
    let align = align.map_or(quote!(1), |align| quote!(#align));
    quote!(#runtime::memory::Request { site: #site, variable: #name, allocator: #allocator, align: #align })
}

/// What stands for a `memory::Request` on a device, which has no heap.
fn aligned_in_place(cx: &Context, align: &Expr) -> TokenStream {
    let runtime = cx.runtime();
    quote!(#runtime::memory::Bytes::<{ #align }>)
}

/// Makes the uses of `variable` in `code` go through `pointer`.
fn redirect(cx: &mut Context, code: &mut Expr, variable: &Place, pointer: &Ident) {
    walk::outer_uses(cx, code, |_, mut found, _| {
        if found.place.starts_with(variable) {
            found.replace_prefix(variable.steps.len(), parse_quote!(*#pointer));
        }
    });
}

fn block_of(stmts: Vec<Stmt>) -> Expr {
    let block = syn::Block { brace_token: Default::default(), stmts };
    Expr::Block(syn::ExprBlock { attrs: Vec::new(), label: None, block })
}
