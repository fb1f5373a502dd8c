//! Finds the functions in an enabled item, and takes each through the stages.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::Parse;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Error, Expr, Ident, ImplItemFn, Item, ItemFn, Signature, Stmt, TraitItemFn, parse_quote};

use crate::context::{Context, facade, omp_item};
use crate::lower::{lower, strip};
use crate::namesakes::Namesakes;
use crate::syntax::{Association, Directive, Kind};
use crate::walk::Qualifiers;
use crate::{check, conditional, expand};

/// Expands `#[omp::enable]`.
pub fn item(arguments: TokenStream, tokens: TokenStream) -> TokenStream {
    let mut functions = Functions { crate_name: facade(), errors: Vec::new() };
    if !arguments.is_empty() {
        functions.errors.push(Error::new_spanned(arguments, "`#[omp::enable]` takes no arguments"));
    }
    // What does not parse goes back as it came, since rustc explains a syntax error better.
    let Ok(mut item) = parse::<Item>(&tokens) else { return tokens };
    if let Some(both) = conditional::split(&item, &functions.crate_name) {
        return both;
    }
    match &mut item {
        Item::Fn(function) => functions.visit_item_fn_mut(function),
        Item::Impl(_) | Item::Trait(_) | Item::Mod(_) => visit_mut::visit_item_mut(&mut functions, &mut item),
        Item::Verbatim(tokens) => {
            if let Ok(mut method) = syn::parse2(tokens.clone()) {
                functions.visit_trait_item_fn_mut(&mut method);
                *tokens = method.into_token_stream();
            }
        }
        _ => functions.errors.push(Error::new(
            Span::call_site(),
            "`#[omp::enable]` goes on a `fn`, an `impl`, a `trait` or an inline `mod`",
        )),
    }
    let errors = functions.errors.iter().map(Error::to_compile_error);
    quote!(#item #(#errors)*)
}

/// Of what `macro_rules!` has passed, syn wants a `;` after a `block` as a statement, and takes no `lifetime` as a label.
fn parse<T: Parse>(tokens: &TokenStream) -> syn::Result<T> {
    fn with_those_bare(tokens: TokenStream) -> TokenStream {
        let bare = |token| {
            let TokenTree::Group(group) = token else { return token.into() };
            let inner = with_those_bare(group.stream());
            let is_one_of_them = match &Vec::from_iter(inner.clone())[..] {
                [TokenTree::Group(it)] => it.delimiter() == Delimiter::Brace,
                [TokenTree::Punct(it), TokenTree::Ident(_)] => it.as_char() == '\'',
                _ => false,
            };
            if is_one_of_them && group.delimiter() == Delimiter::None {
                return inner;
            }
            let mut rebuilt = Group::new(group.delimiter(), inner);
            rebuilt.set_span(group.span());
            rebuilt.into_token_stream()
        };
        tokens.into_iter().map(bare).collect()
    }
    syn::parse2(tokens.clone()).or_else(|_| syn::parse2(with_those_bare(tokens.clone())))
}

/// Expands a directive that rustc found on an item: a loop directive moves to the function's only loop.
pub fn directive_on_item(name: &str, arguments: TokenStream, tokens: TokenStream) -> TokenStream {
    let name = syn::parse_str(name).unwrap_or_else(|_| Ident::new_raw(name, Span::call_site()));
    let moved = Directive::parse(&name, arguments.clone()).and_then(|directive| {
        let mut function = parse::<ItemFn>(&tokens).map_err(|_| not_enabled(&directive.name))?;
        let mut loops = function.block.stmts.iter_mut().filter_map(|statement| match statement {
            Stmt::Expr(Expr::ForLoop(it), _) => Some(it),
            _ => None,
        });
        match (directive.association(), loops.next(), loops.next()) {
            (Association::Loop, Some(only), None) => only.attrs.insert(0, parse_quote!(#[omp::#name(#arguments)])),
            (Association::Loop, ..) => {
                let message = format!(
                    "`{}` on a function needs exactly one top-level `for` loop in it; \
                     put `#[omp::enable]` on the function, and the directive on the loop",
                    directive.name
                );
                return Err(Error::new(directive.span, message));
            }
            _ => return Err(not_enabled(&directive.name)),
        }
        Ok(function)
    });
    match moved {
        Ok(function) => item(TokenStream::new(), function.into_token_stream()),
        Err(error) => {
            let error = error.into_compile_error();
            if syn::parse2::<Expr>(tokens.clone()).is_ok() {
                quote!({ #error #tokens })
            } else {
                quote!(#error #tokens)
            }
        }
    }
}

/// Expands a stand-alone directive that rustc found, which is an error unless lowering left it as a check.
pub fn standalone(name: &str, arguments: &TokenStream) -> TokenStream {
    if arguments.to_string() == "__omp_imported" {
        return TokenStream::new();
    }
    not_enabled(&format!("omp::{name}!")).into_compile_error()
}

/// The error for a directive that no `#[omp::enable]` has taken.
fn not_enabled(name: &str) -> Error {
    let message = format!(
        "`{name}` works only inside a function that has `#[omp::enable]`, on itself or on its `impl`, `trait` or `mod`"
    );
    Error::new(Span::call_site(), message)
}

struct Functions {
    crate_name: Ident,
    errors: Vec<Error>,
}

impl Functions {
    fn function(&mut self, attributes: &mut Vec<Attribute>, signature: &mut Signature, body: &mut Block) {
        if self.enables_itself(attributes) {
            return;
        }
        let mut cx = Context::new(signature.clone(), self.crate_name.clone());
        self.visit_block_mut(body);
        let mut plain = (signature.clone(), body.clone());
        let namesakes = Namesakes::of(signature, body);
        *cx.state() = Qualifiers::of(body);
        lower(&mut cx, body);
        namesakes.rename(&mut cx, signature, body);
        check::lists::check(&mut cx, body);
        if cx.constructs().next().is_some() {
            // These would count the `let`s that stand for the variable of a `for`, or that shadow a shared one.
            attributes.insert(0, parse_quote!(#[allow(clippy::many_single_char_names, clippy::similar_names)]));
        }
        expand::function(&mut cx, signature, body);
        let errors = cx.take_errors();
        if !errors.is_empty() {
            // The serial function keeps completion working, and adds no errors that follow from ours.
            strip(&mut cx, &mut plain.1);
            (*signature, *body) = plain;
            attributes.push(parse_quote!(#[allow(unused_braces)]));
            expand::sharing::parameters::bind_serially(&mut cx, signature, body);
            let errors = errors.iter().map(Error::to_compile_error);
            body.stmts.insert(0, Stmt::Item(Item::Verbatim(quote!(#(#errors)*))));
        }
        expand::globals::rewrite(&cx.runtime(), signature, attributes, body);
    }

    /// Whether an item has an attribute of ours that rustc has yet to expand, and that will enable it.
    fn enables_itself(&self, attributes: &[Attribute]) -> bool {
        attributes.iter().any(|attribute| {
            let path = attribute.path();
            let Some(name) = omp_item(path, &self.crate_name).or(path.get_ident()) else { return false };
            let name = name.unraw().to_string();
            let innermost = Kind::leaves_of(&name).and_then(|mut leaves| leaves.pop());
            name == "enable" || name == "directive" || innermost.is_some_and(|it| it.association() == Association::Loop)
        })
    }
}

impl VisitMut for Functions {
    fn visit_item_mut(&mut self, item: &mut Item) {
        let attributes = match item {
            Item::Impl(it) => &it.attrs,
            Item::Trait(it) => &it.attrs,
            Item::Mod(it) => &it.attrs,
            _ => return visit_mut::visit_item_mut(self, item),
        };
        if !self.enables_itself(attributes) {
            visit_mut::visit_item_mut(self, item);
        }
    }

    fn visit_item_fn_mut(&mut self, it: &mut ItemFn) {
        self.function(&mut it.attrs, &mut it.sig, &mut it.block);
    }

    fn visit_impl_item_fn_mut(&mut self, it: &mut ImplItemFn) {
        self.function(&mut it.attrs, &mut it.sig, &mut it.block);
    }

    fn visit_trait_item_fn_mut(&mut self, it: &mut TraitItemFn) {
        // A method with no body still has its signature rewritten, to match its implementations.
        self.function(&mut it.attrs, &mut it.sig, it.default.as_mut().unwrap_or(&mut parse_quote!({})));
    }
}
