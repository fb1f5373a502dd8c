//! Subscripts under an `if`, as in `if i != j { x[j] }`.
//!
//! They may rightly be out of bounds where they are not evaluated. So they are only guessed at before the loop, with no
//! panic, and a copy of the loop that still checks them runs unless they all fit.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{BinOp, Block, Expr, ExprForLoop, ExprLit, Ident, Lit, Pat, Stmt, parse_quote, parse_quote_spanned};

use super::components;
use super::elements::{Checked, check_runs, course, each_use};
use crate::analysis::expressions::{bare_key_mut, unwrapped};
use crate::analysis::sweeps::{Run, Survey};
use crate::context::{Context, shown_at};
use crate::syntax::{Place, Root, Step};

/// The survey of `inner`, whose `continue`s become `else`s if nothing else stands in the way. So are its loops over
/// components written out, if it may then vectorise.
pub(super) fn survey(cx: &mut Context, inner: &mut ExprForLoop, private: &[Root]) -> Option<Survey> {
    if let Some(body) = components::written_out(cx, &inner.body) {
        let mut body = without_continues(&body).unwrap_or(body);
        let survey = Survey::of(cx, &inner.pat, &mut body, private).filter(|it| it.may_vectorise());
        return survey.inspect(|_| inner.body = body);
    }
    match without_continues(&inner.body) {
        Some(mut body) => Survey::of(cx, &inner.pat, &mut body, private).inspect(|_| inner.body = body),
        None => Survey::of(cx, &inner.pat, &mut inner.body, private),
    }
}

/// The guarded subscripts of a loop, if they can all be guessed at.
pub(super) fn runs(cx: &Context, survey: &Survey) -> Option<Vec<Run>> {
    let may_guess = |run: &Run| is_harmless(cx, &run.array) && guess(cx, inner_key(run)).is_some();
    survey.guarded_runs().filter(|runs| runs.iter().all(may_guess))
}

/// Whether `place` may be borrowed where the user's `if` would have kept it from being evaluated. A field or a `*` may
/// run a `Deref`, or follow a null pointer.
fn is_harmless(cx: &Context, place: &Place) -> bool {
    place.steps.is_empty() || place.steps == [Step::Deref] && place.name().is_some_and(|name| cx.is_alias(name))
}

/// The key of `run`, within the wrapper of its view. A view of a view has another, which cannot be guessed at.
fn inner_key(run: &Run) -> &Expr {
    match &run.key {
        Expr::Call(wrapper) if run.is_viewed => &wrapper.args[2],
        key => key,
    }
}

/// The loop that checks its guarded subscripts one by one.
pub(super) struct Fallback {
    pub checked: Expr,
    guesses: TokenStream,
    names: Vec<Ident>,
    /// Copies of the elements that every iteration would read. Under a mask, LLVM would gather each into a vector.
    copies: TokenStream,
}

impl Fallback {
    /// Copies `inner`, which then counts on its `runs`.
    pub fn split_off(
        cx: &mut Context,
        inner: &mut ExprForLoop,
        runs: &[Run],
        (sweep, first, position): (&Ident, &Ident, &Ident),
        variable: &Pat,
    ) -> Self {
        let (runtime, checked) = (cx.runtime(), inner.clone().into());
        let Checked { names, checks: guesses, .. } = check_runs(cx, inner, runs, position, |cx, run| {
            let guess = |part: &Expr| guess(cx, part).expect("the key and its parts can be guessed");
            let factor = |factor: &Expr| guess(factor).into_iter().chain(quote!(.or_zero())).collect();
            let (array, key, course) = (&run.array, guess(inner_key(run)), course(cx, run, sweep, variable, factor));
            if !run.is_viewed {
                return quote!(#key.run(#runtime::sharing::Hoist(&#array).bound(), #course));
            }
            let mut wrapped = run.key.clone();
            *bare_key_mut(&mut wrapped) = parse_quote!(#key);
            quote!(#array.guess_run(#wrapped, #course))
        });
        let guesses = quote!(let (#(#names,)*) = { let #variable = #first; (#(#guesses,)*) };);
        Self { checked, guesses, names, copies: copy_elements(cx, inner, runs) }
    }

    /// The choice between this and the `unchecked` loop.
    pub fn beside(self, unchecked: &Expr) -> TokenStream {
        let Self { checked, guesses, names, copies } = self;
        quote! {
            #guesses
            if #(#names.fits())&* {
                let (#(#names,)*) = unsafe { (#(#names.into_run(),)*) };
                #copies
                #unchecked
            } else {
                #checked
            }
        }
    }
}

fn copy_elements(cx: &mut Context, inner: &mut ExprForLoop, runs: &[Run]) -> TokenStream {
    // A difference may overflow on its way to a value that fits.
    let is_safe_early = |run: &&Run| !run.key.to_token_stream().to_string().contains('-');
    let fixed =
        runs.iter().filter(|run| run.slope.is_empty() && run.is_only_read && run.is_as_written).filter(is_safe_early);
    let fixed = Vec::from_iter(fixed.map(|run| (run, cx.fresh("element"))));
    let (runtime, mut copies) = (cx.runtime(), TokenStream::new());
    each_use(cx, inner, |number, found| {
        let Some((Run { array, key, .. }, name)) = fixed.iter().find(|(run, _)| run.number == number) else { return };
        if found.place.steps.len() == array.steps.len() + 1 {
            let element = array.clone().then(Step::Index(key.clone().into()));
            copies.extend(quote!(let #name = #runtime::sharing::Hoist(&#element).value();));
            *found.expr = parse_quote!((*#name));
        }
    });
    copies
}

/// `key` as the runtime's `Guess`, if it is made of sums and products of variables.
fn guess(cx: &Context, key: &Expr) -> Option<TokenStream> {
    let runtime = cx.runtime();
    match unwrapped(key) {
        Expr::Lit(ExprLit { lit: Lit::Int(number), .. }) => {
            let number = number.base10_parse::<usize>().ok()?;
            Some(quote!(#runtime::sharing::Guess::of(&#number)))
        }
        Expr::Binary(it) => {
            let combine = match it.op {
                BinOp::Add(_) => quote!(wrapping_add),
                BinOp::Sub(_) => quote!(wrapping_sub),
                BinOp::Mul(_) => quote!(wrapping_mul),
                _ => return None,
            };
            let (left, right) = (guess(cx, &it.left)?, guess(cx, &it.right)?);
            Some(quote!(#left.with(#right, ::core::primitive::usize::#combine)))
        }
        other => {
            let place = Place::from_expr(other).filter(|place| is_harmless(cx, place))?;
            Some(quote!(#runtime::sharing::Guess::of(&#place)))
        }
    }
}

/// `body` with each `if c { ..; continue } rest` as `if c { .. } else { rest }`, if it has any.
fn without_continues(body: &Block) -> Option<Block> {
    let is_continue = |statement: &Stmt| match statement {
        Stmt::Expr(Expr::Continue(it), _) => it.label.is_none() && it.attrs.is_empty(),
        _ => false,
    };
    let position = body.stmts.iter().position(|statement| {
        let Stmt::Expr(Expr::If(branch), _) = statement else { return false };
        branch.attrs.is_empty()
            && branch.else_branch.is_none()
            && branch.then_branch.stmts.last().is_some_and(is_continue)
    })?;
    let mut body = body.clone();
    let rest = Block { brace_token: body.brace_token, stmts: body.stmts.split_off(position + 1) };
    let rest = without_continues(&rest).unwrap_or(rest).stmts;
    let Some(Stmt::Expr(Expr::If(branch), _)) = body.stmts.pop() else { unreachable!("it was found there") };
    let (condition, skipped) = (&branch.cond, branch.then_branch.stmts.split_last()?.1);
    let span = shown_at(branch.if_token.span);
    body.stmts.push(parse_quote_spanned!(span=> if #condition { #(#skipped)* } else { #(#rest)* }));
    Some(body)
}
