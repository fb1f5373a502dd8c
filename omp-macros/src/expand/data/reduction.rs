//! The runtime's operator for each reduction, and how it reaches the elements of a variable.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use crate::context::Context;
use crate::expand::sharing::at;
use crate::syntax::{Operator, Place, Reducer};

pub(super) struct Reduction {
    pub operator: TokenStream,
    pub shape: Shape,
    /// Whether it has the modifier `inscan`.
    pub is_scanned: bool,
}

/// What an operator applies to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    /// The innermost elements of nested arrays and `Vec`s.
    Elements,
    /// The whole, in the order of the iterations.
    Appended,
    /// Whatever the user has implemented it for.
    Inferred,
}

fn builtin(operator: Operator) -> TokenStream {
    match operator {
        Operator::Add | Operator::Sub => quote!(Add),
        Operator::Mul => quote!(Multiply),
        Operator::BitAnd => quote!(BitAnd),
        Operator::BitOr => quote!(BitOr),
        Operator::BitXor => quote!(BitXor),
        Operator::And => quote!(And),
        Operator::Or => quote!(Or),
        Operator::Min => quote!(Min),
        Operator::Max => quote!(Max),
        Operator::Argmin => quote!(ArgMin),
        Operator::Argmax => quote!(ArgMax),
        Operator::Append => quote!(Append),
    }
}

impl Reduction {
    pub fn new(cx: &Context, reducer: Reducer<'_>) -> Self {
        let (name, shape) = match reducer {
            Reducer::User(path) => (quote!(Named::<#path>(::core::marker::PhantomData)), Shape::Inferred),
            Reducer::Builtin(Operator::Append) => (builtin(Operator::Append), Shape::Appended),
            Reducer::Builtin(operator) => (builtin(operator), Shape::Elements),
        };
        let runtime = cx.runtime();
        Self { operator: quote!(#runtime::data::reduction::operators::#name), shape, is_scanned: false }
    }

    /// See [`reducer`].
    pub fn reducer(&self, cx: &Context, original: &TokenStream, place: &Place) -> TokenStream {
        let (runtime, operator) = (cx.runtime_at(place.span()), &self.operator);
        let reducer = quote!(#runtime::data::reduction::Reducer);
        match self.shape {
            Shape::Inferred => quote_spanned!(at(place)=> #reducer::inferred(#original, #operator)),
            Shape::Appended => quote_spanned!(at(place)=> #reducer::new(#original, #operator)),
            Shape::Elements => quote_spanned!(at(place)=> ({
                #[allow(unused_imports)]
                use #runtime::data::reduction::Peeled as _;
                #reducer::new(#original, #operator).peel().peel().peel().peel()
            })),
        }
    }
}

/// The runtime's `Reducer` for `place`, given the shared reference `original` to it.
pub fn reducer(cx: &Context, reducer: Reducer<'_>, original: &TokenStream, place: &Place) -> TokenStream {
    Reduction::new(cx, reducer).reducer(cx, original, place)
}
