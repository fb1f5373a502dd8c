//! Turns an atomic statement into one call to the runtime, with its operands before it and its captures after it.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{BinOp, Error, Expr, Ident, Pat, Result, Stmt, parse_quote};

use super::form::{Action, Form, captured, captured_mut};
use super::order;
use super::template::{Template, is_same_place, mentions, substitute};
use crate::analysis::atomic::placeholder;
use crate::analysis::expressions::bare;
use crate::context::{Context, shown_at};
use crate::syntax::{ClauseKind, Construct};

/// The block that does what `construct` says.
pub fn call(cx: &mut Context, construct: &Construct) -> Result<Expr> {
    let mut form = Form::of(construct)?;
    let change = cx.fresh("change");
    let flag = take_flag(&mut form, &change);
    let mut template = Template::new(cx, &form.target);
    let operation = operation(cx, construct, &form, &mut template)?;
    for statement in form.before.iter().chain(&flag) {
        let Some(variable) = assigned(statement) else { continue };
        let operands = template.operands.iter().map(|(_, operand)| operand);
        if let Some(operand) = operands.chain([&form.target]).find(|operand| mentions(operand, &variable)) {
            let message = "an atomic operation cannot use what it captures; write it in terms of its target";
            return Err(Error::new_spanned(operand, message));
        }
    }

    let (names, operands): (Vec<_>, Vec<_>) = template.operands.into_iter().unzip();
    let spot = placeholder(&form.target, !matches!(form.action, Action::Read));
    if !form.captures() && flag.is_none() {
        return Ok(parse_quote!({ #(let #names = #operands;)* #spot.#operation; }));
    }
    let (old, new) = (parse_quote!(#change.old), parse_quote!(#change.new));
    for (statements, value) in [(&mut form.before, &old), (&mut form.otherwise, &old), (&mut form.after, &new)] {
        statements.iter_mut().filter_map(captured_mut).for_each(|expr| substitute(expr, &form.target, value));
    }
    let Form { before, after, otherwise, replace, .. } = form;
    let otherwise = (!otherwise.is_empty()).then(|| quote!(if !#change.stored { #(#otherwise)* }));
    let runtime = cx.runtime();
    let check = replace.map(|replace| quote!(#runtime::atomic::same_function(::core::mem::replace::<()>, #replace);));
    Ok(parse_quote!({
        #check
        #(let #names = #operands;)*
        let #change = #spot.#operation;
        #flag #(#before)* #otherwise #(#after)*
    }))
}

/// In `{ r = x == e; if r { x = d; } }`, moves the comparison into the `if`, and returns the statement that sets `r`.
fn take_flag(form: &mut Form, change: &Ident) -> Option<Stmt> {
    let Action::Compare { condition, .. } = &mut form.action else { return None };
    let sets_flag = |statement: &Stmt| assigned(statement).is_some_and(|flag| is_same_place(&flag, condition));
    let mut statement = form.before.remove(form.before.iter().position(sets_flag)?);
    *condition = captured(&statement)?.clone();
    *captured_mut(&mut statement)? = parse_quote!(#change.stored);
    Some(statement)
}

/// The `v` of `v = ..` or `let v = ..`.
fn assigned(statement: &Stmt) -> Option<Expr> {
    match statement {
        Stmt::Expr(Expr::Assign(it), _) => Some((*it.left).clone()),
        Stmt::Local(it) => match if let Pat::Type(typed) = &it.pat { &*typed.pat } else { &it.pat } {
            Pat::Ident(syn::PatIdent { ident, .. }) => Some(parse_quote!(#ident)),
            _ => None,
        },
        _ => None,
    }
}

/// The method of `Spot` and its arguments.
fn operation(cx: &mut Context, construct: &Construct, form: &Form, template: &mut Template) -> Result<TokenStream> {
    // An unfit type is reported at the method's name.
    let span = shown_at(form.target.span());
    let current = template.current.clone();
    let order = order::of_update(cx, construct)?;
    let (update, instruction) = match &form.action {
        Action::Read => {
            let order = order::of_read(cx, construct)?;
            return Ok(quote_spanned!(span=> read(#order)));
        }
        Action::Assign(value) if !mentions(value, &form.target) => {
            let value = template.function(cx, value)?;
            if form.captures() {
                return Ok(quote_spanned!(span=> swap(#value, #order)));
            }
            let order = order::of_write(cx, construct)?;
            return Ok(quote_spanned!(span=> write(#value, #order)));
        }
        Action::Compare { condition, value } => {
            if matches!(bare(condition), Expr::Let(_)) || !mentions(condition, &form.target) {
                return Err(Error::new_spanned(condition, "the condition of `atomic` must compare its target"));
            }
            // `weak` allows a comparison to fail for no reason, and does not require it.
            construct.clauses().has(ClauseKind::Weak);
            let failure = order::of_failure(cx, construct)?;
            let (condition, value) = (template.function(cx, condition)?, template.function(cx, value)?);
            let update = quote!(|#current| if #condition { ::core::option::Option::Some(#value) } else { ::core::option::Option::None });
            return Ok(quote_spanned!(span=> compare(#order, #failure, #update)));
        }
        Action::Compound(op, value) => {
            let value = template.function(cx, value)?;
            let instruction = instruction_of(*op).filter(|_| template.is_operand(&value)).zip(Some(value.clone()));
            (quote!(|mut #current| { #current #op #value; #current }), instruction)
        }
        Action::Assign(value) => {
            let value = template.function(cx, value)?;
            (quote!(|#current| #value), as_instruction(template, &value))
        }
    };
    let Some((instruction, operand)) = instruction else { return Ok(quote_spanned!(span=> update(#order, #update))) };
    let (runtime, instruction) = (cx.runtime(), Ident::new(instruction, span));
    Ok(quote_spanned!(span=> fetch(#runtime::atomic::Instruction::#instruction, #operand, #order, #update)))
}

/// The instruction and the operand that compute `update`, if there are any.
fn as_instruction(template: &Template, update: &Expr) -> Option<(&'static str, Expr)> {
    let (instruction, left, right) = match update {
        Expr::Binary(it) => (instruction_of(it.op)?, &*it.left, &*it.right),
        // With the operand as the receiver, the method might be anyone's.
        Expr::MethodCall(it) if it.args.len() == 1 && template.is_current(&it.receiver) => {
            let instruction = match it.method.to_string().as_str() {
                "min" => "Min",
                "max" => "Max",
                "wrapping_add" => "Add",
                "wrapping_sub" => "Sub",
                _ => return None,
            };
            (instruction, &*it.receiver, &it.args[0])
        }
        _ => return None,
    };
    let (left, right) = if instruction != "Sub" && template.is_current(right) { (right, left) } else { (left, right) };
    (template.is_current(left) && template.is_operand(right)).then(|| (instruction, right.clone()))
}

fn instruction_of(op: BinOp) -> Option<&'static str> {
    match op {
        BinOp::Add(_) | BinOp::AddAssign(_) => Some("Add"),
        BinOp::Sub(_) | BinOp::SubAssign(_) => Some("Sub"),
        BinOp::BitAnd(_) | BinOp::BitAndAssign(_) | BinOp::And(_) => Some("And"),
        BinOp::BitOr(_) | BinOp::BitOrAssign(_) | BinOp::Or(_) => Some("Or"),
        BinOp::BitXor(_) | BinOp::BitXorAssign(_) => Some("Xor"),
        _ => None,
    }
}
