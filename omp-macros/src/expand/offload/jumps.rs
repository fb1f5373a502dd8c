//! Runs code at every way out of a `target_data` block.
//!
//! A guard could not do it, since it would have to keep a borrow of the data. So each jump first breaks out of a block
//! of its own, where nothing of the body is borrowed any more, and rustc still sees the same flow of control:
//!
//! ```text
//! 'end: { let value = 'jump: { let value = BODY; LEAVE; break 'end value }; LEAVE; return value }
//! ```

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Block, Expr, Lifetime, Stmt, Type, parse_quote};

use crate::context::Context;
use crate::syntax::{Place, is_constructor};
use crate::walk::{self, Binding, Definition, Scope};

/// `body`, with the statements `leave` after it and before each jump out of it. Those copy the `owed` places back.
pub fn then(cx: &mut Context, mut body: Expr, leave: &TokenStream, owed: &[&Place]) -> Expr {
    // An inner loop directive has its own way with jumps, and its expansion repeats them outside the loop.
    crate::expand::inner_constructs(cx, &mut body, cx.outside.clone());
    let (runtime, value, end) = (cx.runtime(), cx.fresh("value"), label(cx));
    let outcome = quote!(#runtime::mapping::Outcome);
    let (mut jumps, mut breaks, mut continues) = (Vec::new(), None, false);
    walk::exits(cx, &mut body, |cx, _, expr, scope| {
        let jump = label(cx);
        let mut leave = leave.clone();
        if let Expr::Return(syn::ExprReturn { expr: Some(operand), .. })
        | Expr::Break(syn::ExprBreak { expr: Some(operand), .. }) = expr
        {
            leave_before_move(cx, operand, &mut leave, owed, scope);
        }
        let (operand, resume) = match &*expr {
            Expr::Return(it) => (it.expr.clone(), quote!(return #value)),
            Expr::Break(syn::ExprBreak { label: Some(label), expr, .. }) => {
                let value = expr.as_ref().map(|_| &value);
                (expr.clone(), quote!(break #label #value))
            }
            Expr::Continue(syn::ExprContinue { label: Some(label), .. }) => (None, quote!(continue #label)),
            // Without a label, these cannot cross a labelled block.
            Expr::Break(it) => {
                let value_or_unit = if it.expr.is_some() { quote!(#value) } else { quote!(()) };
                let operand = it.expr.as_ref().map(|_| &value);
                breaks = Some(quote!(#outcome::Break(#value_or_unit) => break #operand));
                (it.expr.clone(), quote!(break #end (#outcome::Break(#value))))
            }
            Expr::Continue(_) => {
                continues = true;
                (None, quote!(break #end (#outcome::Continue)))
            }
            Expr::Try(syn::ExprTry { expr: operand, question_token, .. }) => {
                let flow = quote!(::core::ops::ControlFlow);
                let resume = quote!(match #value #question_token {});
                *expr = parse_quote!((match #runtime::mapping::Branch::branch(#operand) {
                    #flow::Continue(#value) => #value,
                    #flow::Break(#value) => break #jump #value,
                }));
                return jumps.push((jump, leave, resume));
            }
            _ => return,
        };
        jumps.push((jump.clone(), leave, resume));
        *expr = syn::ExprBreak { attrs: Vec::new(), break_token: Default::default(), label: Some(jump), expr: operand }
            .into();
    });
    let mut leave = leave.clone();
    if let Expr::Block(syn::ExprBlock { block, .. }) = &mut body {
        let scope = declared_in(block);
        if let Some(Stmt::Expr(tail, None)) = block.stmts.last_mut() {
            leave_before_move(cx, tail, &mut leave, owed, &scope);
        }
    }
    let last = |leave: &TokenStream, value: &TokenStream| quote_spanned!(Span::mixed_site()=> #[allow(unreachable_code)] { #leave #value });
    if jumps.is_empty() {
        let last = last(&leave, &quote!(#value));
        return parse_quote!({ let #value = #body; #last });
    }
    let finish = last(&leave, &quote!(break #end (#outcome::End(#value))));
    let nest = jumps.iter().fold(quote!(let #value = #body; #finish), |inner, (jump, leave, resume)| {
        let resume = last(leave, resume);
        quote!(let #value = #jump: { #inner }; #resume)
    });
    let on_break = breaks.unwrap_or_else(|| quote!(#outcome::Break(()) => ::core::unreachable!()));
    let on_continue = if continues { quote!(continue) } else { quote!(::core::unreachable!()) };
    parse_quote!(match #end: { #nest } {
        #outcome::End(#value) => #value,
        #on_break,
        #outcome::Continue => #on_continue,
    })
}

/// Moves `leave` to before `value` if that takes an owed variable away, as in `return Ok((u, steps))`.
fn leave_before_move(cx: &Context, value: &mut Expr, leave: &mut TokenStream, owed: &[&Place], inside: &Scope) {
    let is_moved = |place: &Place| {
        let binding = place.name().and_then(|name| cx.local(name));
        binding.is_some_and(|it| !is_copy(it)) && owed.iter().any(|owed| owed.starts_with(place))
    };
    let is_shadowed = owed.iter().filter_map(|place| place.name()).any(|name| inside.lookup(name).is_some());
    if !is_shadowed && parts(value).iter().any(is_moved) {
        let leave = std::mem::take(leave);
        *value = parse_quote!({ #leave #value });
    }
}

/// The places that `value` is put together from, by tuples, structs and variants.
fn parts(value: &Expr) -> Vec<Place> {
    match value {
        Expr::Tuple(it) => it.elems.iter().flat_map(parts).collect(),
        Expr::Struct(it) => it.fields.iter().flat_map(|field| parts(&field.expr)).collect(),
        Expr::Call(it) if is_constructor(&it.func) => it.args.iter().flat_map(parts).collect(),
        _ => Place::from_expr(value).filter(|place| *place == place.before_subscripts()).into_iter().collect(),
    }
}

/// Whether the declaration shows that a use leaves the variable in place.
fn is_copy(binding: &Binding) -> bool {
    match (&binding.ty, &binding.definition) {
        (Some(Type::Path(ty)), _) => {
            ty.path.get_ident().is_some_and(|it| it.to_string().starts_with(char::is_lowercase))
        }
        (Some(ty), _) => matches!(ty, Type::Array(_) | Type::Reference(_)),
        (None, Definition::Let(value)) => matches!(**value, Expr::Lit(_) | Expr::Array(_) | Expr::Repeat(_)),
        (None, _) => false,
    }
}

/// The variables that the statements of `block` declare.
fn declared_in(block: &Block) -> Scope {
    let mut scope = Scope::default();
    for statement in &block.stmts {
        if let Stmt::Local(local) = statement {
            scope.bind_parameter(&local.pat);
        }
    }
    scope
}

fn label(cx: &mut Context) -> Lifetime {
    Lifetime::new(&format!("'{}", cx.fresh("jump")), Span::mixed_site())
}
