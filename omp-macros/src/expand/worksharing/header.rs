//! The loops that a directive shares out, and the runtime's spaces for their headers.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Block, Error, Expr, ExprForLoop, Ident, Lifetime, Pat, RangeLimits, Result, Stmt, parse_quote};

use crate::analysis::expressions::unwrapped;
use crate::analysis::uses::normalised;
use crate::analysis::{bindings, search};
use crate::context::Context;
use crate::expand::sharing::{self, handles};
use crate::syntax::{Construct, Place, Step};

/// One loop of a nest.
pub struct Level {
    pub pattern: Pat,
    pub iterable: Expr,
    /// The `let`s between it and the loop around it, which every iteration runs for itself.
    pub preamble: Vec<Stmt>,
}

pub struct Nest {
    pub levels: Vec<Level>,
    /// That of the innermost loop.
    pub label: Option<Lifetime>,
    pub body: Block,
}

impl Nest {
    /// The outermost `depth` loops of the construct.
    pub fn of(construct: &Construct, depth: usize) -> Result<Self> {
        let name = &construct.directive.name;
        let Some(mut outer) = construct.as_loop() else {
            return Err(Error::new(construct.span(), format!("`{name}` must be on a `for` loop")));
        };
        let level = |it: &ExprForLoop, preamble: &[Stmt]| Level {
            pattern: (*it.pat).clone(),
            iterable: (*it.expr).clone(),
            preamble: preamble.to_vec(),
        };
        let mut levels = vec![level(outer, &[])];
        while levels.len() < depth {
            match outer.body.stmts.split_last() {
                Some((Stmt::Expr(Expr::ForLoop(inner), _), lets))
                    if lets.iter().all(|it| matches!(it, Stmt::Local(_))) =>
                {
                    refuse_running_values(lets)?;
                    levels.push(level(inner, lets));
                    outer = inner;
                }
                _ => {
                    let message = format!(
                        "`{name}` joins {depth} loops, so this one must hold another `for` and nothing else, apart from \
                         `let`s before it"
                    );
                    return Err(Error::new(outer.for_token.span, message));
                }
            }
        }
        Ok(Self { levels, label: outer.label.as_ref().map(|label| label.name.clone()), body: outer.body.clone() })
    }

    /// Whether every loop counts by one.
    pub fn has_unit_steps(&self) -> bool {
        self.levels.iter().all(|level| {
            !level.iterable.to_token_stream().to_string().contains("step_by")
                && variable_path(&level.iterable).is_some()
                && !matches!(unwrapped(&level.iterable), Expr::Path(_))
        })
    }

    /// Whether the bounds of level `inner` depend on the loops around it.
    pub fn is_ragged(&self, cx: &mut Context, inner: usize) -> bool {
        let patterns = self.levels[..inner].iter().map(|level| &level.pattern);
        let lets = self.levels[..=inner].iter().flat_map(|level| &level.preamble);
        let declarations: Block = parse_quote!({ #(let #patterns;)* #(#lets)* });
        search::depends_on(cx, &[Stmt::Expr(self.levels[inner].iterable.clone(), None)], &declarations.stmts)
    }
}

/// Refuses a `let` between two loops of a nest whose value could pass from one inner iteration to the next.
fn refuse_running_values(lets: &[Stmt]) -> Result<()> {
    let mutable = lets.iter().find_map(|statement| match statement {
        Stmt::Local(local) if local.init.is_some() => bindings::mutable_in(&local.pat),
        _ => None,
    });
    let Some(name) = mutable else { return Ok(()) };
    let message = format!(
        "`{name}` would start afresh in every iteration of the inner loop; declare it there, or join fewer loops"
    );
    Err(Error::new(name.span(), message))
}

/// The path through the loop's pattern to the integer on its axis, if there is one.
pub fn variable_path(iterable: &Expr) -> Option<Vec<usize>> {
    let Expr::MethodCall(call) = unwrapped(iterable) else {
        return (!matches!(unwrapped(iterable), Expr::Reference(_))).then(Vec::new);
    };
    match call.method.to_string().as_str() {
        "enumerate" => Some(vec![0]),
        _ if is_rayons(iterable) => None,
        "zip" => Some([vec![0], variable_path(&call.receiver)?].concat()),
        "rev" | "step_by" | "skip" | "take" | "into_iter" | "into_par_iter" | "clone" => variable_path(&call.receiver),
        _ => None,
    }
}

/// Turns headers into the runtime's spaces.
pub struct Translator<'a> {
    pub site: &'a Ident,
    /// What must last as long as the spaces.
    pub setup: TokenStream,
    /// The handles whose elements the loop hands out as `&mut`.
    pub leased: Vec<Ident>,
}

/// Whether only rayon can split `iterable`. A range that is merely stepped or reversed is the runtime's own.
fn is_rayons(iterable: &Expr) -> bool {
    fn is_parallel(iterable: &Expr) -> bool {
        let Expr::MethodCall(call) = unwrapped(iterable) else { return false };
        call.method.to_string().contains("par_") || is_parallel(&call.receiver)
    }

    fn is_progression(iterable: &Expr) -> bool {
        const KEEP: [&str; 5] = ["into_par_iter", "rev", "skip", "step_by", "take"];
        match unwrapped(iterable) {
            Expr::MethodCall(call) => KEEP.iter().any(|name| call.method == name) && is_progression(&call.receiver),
            start => matches!(start, Expr::Range(_)),
        }
    }

    is_parallel(iterable) && !is_progression(iterable)
}

fn is_endless(iterable: &Expr) -> bool {
    matches!(unwrapped(iterable), Expr::Range(range) if range.start.is_some() && range.end.is_none())
}

impl Translator<'_> {
    pub fn space(&mut self, cx: &mut Context, iterable: &Expr) -> Result<TokenStream> {
        self.translate(cx, iterable, "split")
    }

    /// The space of a loop inside `outer`. If that is empty, a bound such as `rows[0].len()` is not evaluated.
    pub fn inner_space(&mut self, cx: &mut Context, iterable: &Expr, outer: &Ident) -> Result<TokenStream> {
        let is_half_open = matches!(iterable, Expr::Range(range) if matches!(range.limits, RangeLimits::HalfOpen(_)));
        if !is_half_open || !iterable.to_token_stream().to_string().contains('[') {
            return self.space(cx, iterable);
        }
        let (runtime, site, range) = (cx.runtime(), self.site, handles::evaluate(cx, iterable, self.site)?);
        let is_reached = quote!(#runtime::space::Source::iterations(&#outer) > 0);
        let range = quote!(if #is_reached { #range } else { ::core::default::Default::default() });
        Ok(quote!(#runtime::space::Header::new(#range).split(#site)))
    }

    fn translate(&mut self, cx: &mut Context, iterable: &Expr, leaf: &str) -> Result<TokenStream> {
        let (runtime, site, iterable) = (cx.runtime_at(iterable.span()), self.site, unwrapped(iterable));
        let (space, span) = (quote!(#runtime::space), proc_macro2::Span::mixed_site().located_at(iterable.span()));
        if let Expr::Reference(borrow) = iterable
            && borrow.mutability.is_some()
            && let Some(slice) = self.lease(cx, &borrow.expr)?
        {
            return Ok(quote!(#space::Elements(#slice)));
        }
        if let Expr::MethodCall(call) = iterable
            && !is_rayons(iterable)
        {
            let (method, receiver, arguments) = (&call.method, &*call.receiver, call.args.iter().collect::<Vec<_>>());
            let name = method.to_string();
            match (name.as_str(), &arguments[..]) {
                ("into_par_iter" | "into_iter", []) if matches!(unwrapped(receiver), Expr::Range(_)) => {
                    return self.translate(cx, receiver, leaf);
                }
                ("zip", [second]) if is_endless(receiver) != is_endless(second) => {
                    let [range, other] = if is_endless(second) { [second, receiver] } else { [receiver, second] };
                    let (range, other) = (handles::evaluate(cx, range, site)?, self.translate(cx, other, "chain")?);
                    let [counter, items] = ["counter", "items"].map(|name| cx.fresh(name));
                    let sides = if is_endless(second) { [&items, &counter] } else { [&counter, &items] };
                    return Ok(quote_spanned!(span=> match (#range, #other) {
                        (#counter, #items) => {
                            let #counter = #space::chain::beside(#counter, &#items);
                            #space::chain::zip(#(#sides),*)
                        }
                    }));
                }
                ("enumerate" | "rev" | "copied" | "cloned", []) | ("step_by" | "skip" | "take" | "zip", [_]) => {
                    let inner = self.translate(cx, receiver, "chain")?;
                    let argument = arguments.first().map(|argument| match name.as_str() {
                        "zip" => self.translate(cx, argument, "chain"),
                        _ => handles::evaluate(cx, argument, site).map(ToTokens::into_token_stream),
                    });
                    let argument = argument.transpose()?;
                    return Ok(quote_spanned!(span=> #space::chain::#method(#inner, #argument)));
                }
                ("chunks" | "chunks_exact" | "chunks_mut" | "chunks_exact_mut" | "windows", [size]) => {
                    let (size, is_exact) = (handles::evaluate(cx, size, site)?, name.contains("exact"));
                    let array = Place::from_any_expr(receiver);
                    let slice = match name.ends_with("_mut") {
                        false => self.read(cx, &parse_quote!(&#array[..]))?,
                        true => match self.lease(cx, receiver)? {
                            Some(slice) => slice,
                            None => self.read(cx, &parse_quote!(#space::Exclusive::new(&mut #array[..])))?,
                        },
                    };
                    // The size is taken first, as a method call's two-phase borrow allows.
                    let bound = cx.fresh("size");
                    self.setup.extend(quote!(let #bound: usize = #size;));
                    return Ok(match name.as_str() {
                        "windows" => quote_spanned!(span=> #space::Chunked::windows(#slice, #bound)),
                        _ => quote_spanned!(span=> #space::Chunked::chunks(#slice, #bound, #is_exact)),
                    });
                }
                ("iter_mut", []) => {
                    if let Some(slice) = self.lease(cx, receiver)? {
                        return Ok(quote!(#space::Elements(#slice)));
                    }
                }
                _ => {}
            }
        }
        let value = match iterable {
            Expr::Range(_) => handles::evaluate(cx, iterable, site)?.into_token_stream(),
            _ => self.read(cx, iterable)?,
        };
        let leaf = Ident::new(leaf, span);
        Ok(quote_spanned!(span=> #space::Header::new(#value).#leaf(#site)))
    }

    fn read(&mut self, cx: &mut Context, expr: &Expr) -> Result<TokenStream> {
        let mut expr = expr.clone();
        self.setup.extend(handles::read_in(cx, &mut expr, self.site)?);
        Ok(expr.into_token_stream())
    }

    /// The slice for `array`, if that is a handle's place or a range of it.
    fn lease(&mut self, cx: &mut Context, array: &Expr) -> Result<Option<TokenStream>> {
        let Some(place) = Place::from_expr(array).map(|place| normalised(cx, &place)) else { return Ok(None) };
        let Some(handle) = place.name().and_then(|name| bindings::handle(cx.local(name)?)).cloned() else {
            return Ok(None);
        };
        let range = match &place.steps[..] {
            [] => parse_quote!(..),
            [Step::Index(range)] if matches!(**range, Expr::Range(_)) => handles::evaluate(cx, range, self.site)?,
            _ => {
                let (name, root) = (cx.describe(&place), cx.describe(&place.prefix(0)));
                let message = format!(
                    "the team shares all of `{root}`, so its part `{name}` cannot be iterated mutably; loop over \
                     `0..{name}.len()` and write `{name}[i]`"
                );
                return Err(Error::new(place.span(), message));
            }
        };
        let (runtime, site, blame) = (cx.runtime(), self.site, sharing::blame(cx, self.site, &place.prefix(0)));
        let (measured, part, rows) = (cx.fresh("measured"), cx.fresh("range"), cx.fresh("rows"));
        self.setup.extend(quote! {
            let (#part, #measured) = (#range, #handle.measure(#site, true));
            let #rows = unsafe { #measured.slice(#part, #blame) };
        });
        self.leased.push(handle);
        Ok(Some(quote!(unsafe { #runtime::sharing::Rows::leased(&#rows) })))
    }
}
