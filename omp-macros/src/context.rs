//! What the stages share while they work on one function.

use std::any::Any;
use std::fmt::Display;
use std::rc::Rc;

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::Span;
use quote::{format_ident, quote_spanned};
use syn::punctuated::Punctuated;
use syn::visit_mut::VisitMut;
use syn::{Error, Expr, Ident, Path, Signature, Token, parse_quote};

use crate::scope::{Binding, FrameKind, Scope};
use crate::syntax::{AsWritten, Construct, ConstructId, Place, Root, Step};

/// The start of every identifier that belongs to an expansion alone. The walker does not report these.
pub const INTERNAL_PREFIX: &str = "__omp";

/// The function being expanded, its pending constructs, and the errors so far.
pub struct Context {
    /// The function's signature, as the user wrote it.
    pub function: Signature,
    /// What is in scope just outside the construct being expanded, including what outer expansions declared.
    pub outside: Scope,
    /// Where rustc shows an error in generated code: at the directive being expanded.
    pub blamed: Span,
    crate_name: Ident,
    constructs: Vec<Option<Construct>>,
    aliases: Vec<(Ident, Place)>,
    errors: Vec<Error>,
    names: usize,
    states: Vec<Box<dyn Any>>,
}

/// The name under which the user's package depends on `omp`.
pub fn facade() -> Ident {
    match crate_name("omp") {
        Ok(FoundCrate::Name(name)) => Ident::new(&name, Span::call_site()),
        Ok(FoundCrate::Itself) | Err(_) => Ident::new("omp", Span::call_site()),
    }
}

/// The path of the runtime, for macros that have no [`Context`].
pub fn runtime() -> Path {
    let facade = facade();
    parse_quote!(::#facade::__private)
}

/// The last identifier of `path`, if it is `omp::name` or `crate_name::name`.
pub fn omp_item<'a>(path: &'a Path, crate_name: &Ident) -> Option<&'a Ident> {
    let first = &path.segments.first()?.ident;
    (path.segments.len() == 2 && (first == "omp" || first == crate_name)).then(|| &path.segments[1].ident)
}

/// Fails with all of `errors`, if there are any.
pub fn all_of(errors: Vec<Error>) -> syn::Result<()> {
    let mut errors = errors.into_iter();
    errors.next().map_or(Ok(()), |mut all| {
        all.extend(errors);
        Err(all)
    })
}

/// The span of generated code that the user cannot name, and whose errors are shown at `span`.
pub fn shown_at(span: Span) -> Span {
    Span::mixed_site().located_at(span)
}

impl Context {
    pub fn new(function: Signature, crate_name: Ident) -> Self {
        Context {
            outside: Scope::of_parameters(&function),
            blamed: function.ident.span(),
            function,
            crate_name,
            constructs: Vec::new(),
            aliases: Vec::new(),
            errors: Vec::new(),
            names: 0,
            states: Vec::new(),
        }
    }

    /// The path of the runtime crate.
    pub fn runtime(&self) -> Path {
        self.runtime_at(self.blamed)
    }

    /// As [`Context::runtime`], for a call whose errors are to be shown at `span`. rustc goes by its first token.
    pub fn runtime_at(&self, span: Span) -> Path {
        let (span, mut facade) = (shown_at(span), self.crate_name.clone());
        facade.set_span(span);
        // Macros are built unoptimised, and parsing this path each time would show in every build.
        let mut segments = Punctuated::new();
        segments.push_value(facade.into());
        segments.push_punct(Token![::](span));
        segments.push_value(Ident::new("__private", span).into());
        Path { leading_colon: Some(Token![::](span)), segments }
    }

    /// [`omp_item`] under the name that the user's package gives the crate.
    pub fn omp_item<'a>(&self, path: &'a Path) -> Option<&'a Ident> {
        omp_item(path, &self.crate_name)
    }

    /// Reports an error and carries on, so that one build shows them all.
    pub fn error(&mut self, span: Span, message: impl Display) {
        self.report(Error::new(span, message));
    }

    /// As [`Context::error`].
    pub fn report(&mut self, error: Error) {
        self.errors.push(error);
    }

    /// Whether any error has been reported.
    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    /// Removes and returns the errors.
    pub fn take_errors(&mut self) -> Vec<Error> {
        std::mem::take(&mut self.errors)
    }

    /// What one family of expansions remembers through the function. There is one value of each type.
    pub fn state<T: Any + Default>(&mut self) -> &mut T {
        if !self.states.iter().any(|state| state.is::<T>()) {
            self.states.push(Box::<T>::default());
        }
        self.states.iter_mut().find_map(|state| state.downcast_mut()).expect("the state was just added")
    }

    /// A new identifier that neither the user nor the walker sees.
    pub fn fresh(&mut self, purpose: &str) -> Ident {
        self.names += 1;
        format_ident!("{INTERNAL_PREFIX}_{purpose}_{}", self.names, span = shown_at(self.blamed))
    }

    /// A new variable to stand for `place`, such as `self.u`. Inner constructs see it as they do any other variable.
    pub fn alias(&mut self, place: &Place) -> Ident {
        self.names += 1;
        let words = self.describe(place).to_lowercase();
        let words: Vec<_> = words.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).collect();
        let name = format!("__{}_{}", self.names, words.join("_"));
        let alias = Ident::new(&name, shown_at(place.span()));
        self.aliases.push((alias.clone(), place.clone()));
        alias
    }

    /// Whether `name` comes from [`Context::alias`].
    pub fn is_alias(&self, name: &Ident) -> bool {
        self.aliases.iter().any(|(alias, _)| alias == name)
    }

    /// `place` as the user wrote it, for messages.
    pub fn describe(&self, place: &Place) -> String {
        let Some((_, original)) = self.aliases.iter().find(|(alias, _)| place.name() == Some(alias)) else {
            let mut place = place.clone();
            for step in &mut place.steps {
                if let Step::Index(subscript) = step {
                    AsWritten(&self.aliases).visit_expr_mut(subscript);
                }
            }
            return place.to_string();
        };
        let steps = original.steps.iter().chain(&place.steps).cloned().collect();
        self.describe(&Place { root: Root::clone(&original.root), steps })
    }

    /// Whether the construct being expanded stands where `.await` may.
    pub fn is_async(&self) -> bool {
        let innermost = self.outside.frames.iter().rev().find_map(|frame| match frame.kind {
            FrameKind::Async => Some(true),
            FrameKind::Closure => Some(false),
            _ => None,
        });
        innermost.unwrap_or(self.function.asyncness.is_some())
    }

    /// The local variable or parameter `name` outside the construct being expanded. `None` means an item.
    pub fn local(&self, name: &Ident) -> Option<&Rc<Binding>> {
        self.outside.lookup(name)
    }

    /// An expression of type `&'static Site` for the construct. Each one is a site of its own.
    pub fn site(&self, construct: &Construct) -> Expr {
        self.site_at(&construct.directive.name, construct.span())
    }

    /// As [`Context::site`], for the directive of that name at `span`.
    pub fn site_at(&self, directive: &str, span: Span) -> Expr {
        let runtime = self.runtime();
        let position = quote_spanned!(span=> file: ::core::file!(), line: ::core::line!());
        Expr::Verbatim(quote_spanned! {Span::mixed_site()=> {
            static __OMP_SITE: #runtime::site::Site = #runtime::site::Site { directive: #directive, #position };
            &__OMP_SITE
        }})
    }

    /// Stores a construct for the driver to expand, and returns its marker.
    pub fn defer(&mut self, construct: Construct) -> Expr {
        self.constructs.push(Some(construct));
        ConstructId(self.constructs.len() - 1).marker()
    }

    /// Keeps the first `leaves` leaves of a combined construct, and makes the rest an inner construct in its body.
    pub fn peel(&mut self, construct: &mut Construct, leaves: usize) {
        let whole = construct.directive.clone();
        let Some((outer, rest @ [_, ..])) = whole.leaves.split_at_checked(leaves) else { return };
        construct.directive = whole.restricted_to(outer);
        let mut inner = construct.clone();
        inner.directive = whole.restricted_to(rest);
        inner.enclosing.push(construct.directive.clone());
        construct.body = self.defer(inner);
    }

    /// A pending construct. `None` while a walk is inside it, and once it has been taken.
    pub fn construct(&self, id: ConstructId) -> Option<&Construct> {
        self.constructs.get(id.0)?.as_ref()
    }

    /// As [`Context::construct`].
    pub fn construct_mut(&mut self, id: ConstructId) -> Option<&mut Construct> {
        self.constructs.get_mut(id.0)?.as_mut()
    }

    /// Every pending construct, inner ones before those around them.
    pub fn constructs(&self) -> impl Iterator<Item = &Construct> {
        self.constructs.iter().flatten()
    }

    /// The keys of [`Context::constructs`].
    pub fn pending(&self) -> impl Iterator<Item = ConstructId> {
        (0..self.constructs.len()).map(ConstructId).filter(|&id| self.construct(id).is_some())
    }

    /// Removes a pending construct. The caller replaces its marker, or puts it back.
    pub fn take(&mut self, id: ConstructId) -> Option<Construct> {
        self.constructs.get_mut(id.0)?.take()
    }

    /// Undoes [`Context::take`].
    pub fn put_back(&mut self, id: ConstructId, construct: Construct) {
        self.constructs[id.0] = Some(construct);
    }
}
