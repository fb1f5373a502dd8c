//! `#[derive(omp::Map)]`: describes every field, so that the buffers among them are mapped too.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{
    Data, DataEnum, DeriveInput, Error, Fields, Ident, Member, Path, Result, Type, TypePath, WherePredicate,
    parse_quote,
};

use super::{respan, route};
use crate::context::{facade, runtime};

pub fn expand(item: TokenStream) -> Result<TokenStream> {
    let DeriveInput { ident: name, mut generics, data, .. } = syn::parse2(item)?;
    let (facade, runtime) = (facade(), runtime());
    let shape = match &data {
        Data::Struct(it) => {
            let fields = it.fields.members().zip(&it.fields).map(|(member, it)| field(&runtime, &member, it.ty.span()));
            struct_shape(&runtime, &it.fields.members().collect::<Vec<_>>(), fields)
        }
        Data::Enum(it) => enum_shape(&runtime, it),
        Data::Union(it) => {
            return Err(Error::new(
                it.union_token.span,
                "a union cannot derive `Map`; implement `bytemuck::Pod` for it",
            ));
        }
    };
    let mut held = Held { parameters: generics.type_params().map(|it| it.ident.clone()).collect(), types: Vec::new() };
    held.visit_data(&data);
    let bounds = &mut generics.make_where_clause().predicates;
    bounds.extend(held.types.iter().map(|ty| -> WherePredicate { parse_quote!(#ty: ::#facade::Map) }));
    if !held.parameters.is_empty() {
        bounds.push(parse_quote!(Self: ::core::marker::Send + ::core::marker::Sync));
    }
    let (parameters, arguments, where_clause) = generics.split_for_impl();
    Ok(quote! {
        #[automatically_derived]
        impl #parameters ::#facade::Map for #name #arguments #where_clause { #shape }
    })
}

/// Finds the type parameters, and their associated types, of which the fields hold values.
struct Held {
    parameters: Vec<Ident>,
    types: Vec<TypePath>,
}

impl Visit<'_> for Held {
    fn visit_type_path(&mut self, ty: &TypePath) {
        let is_parameter =
            |ty: &TypePath| ty.path.segments.first().is_some_and(|it| self.parameters.contains(&it.ident));
        let base = if let Some(Type::Path(base)) = ty.qself.as_ref().map(|it| &*it.ty) { base } else { ty };
        if is_parameter(base) {
            self.types.extend((!self.types.contains(ty)).then(|| ty.clone()));
        } else if ty.path.segments.last().is_none_or(|last| last.ident != "PhantomData") {
            syn::visit::visit_type_path(self, ty);
        }
    }
}

/// The runtime's description of a field that is mapped whole. If its type is not mapped data, the error is at `span`.
pub(super) fn field(runtime: &Path, member: &Member, span: Span) -> TokenStream {
    let (route, span) = (route(), Span::mixed_site().located_at(span));
    let runtime = respan(quote!(#runtime), span);
    quote_spanned! {span=>
        #runtime::mapping::field(::core::mem::offset_of!(Self, #member), |it: &Self| &it.#member, #route)
    }
}

/// The body of the `impl` for a struct.
pub(super) fn struct_shape(
    runtime: &Path,
    members: &[Member],
    fields: impl Iterator<Item = TokenStream>,
) -> TokenStream {
    let fields = quote!(const { &[#(#fields),*] });
    let every_field =
        quote_spanned!(Span::call_site()=> Self { #(#members: #runtime::data::TypeOf::UNKNOWN.value()),* });
    quote_spanned! {Span::mixed_site()=>
        const SHAPE: #runtime::mapping::ShapeOf<Self> = {
            let _ = || #every_field;
            let fields = #fields;
            // SAFETY: the literal names every field, once.
            unsafe { #runtime::mapping::ShapeOf::of_struct(fields) }
        };
    }
}

fn enum_shape(runtime: &Path, data: &DataEnum) -> TokenStream {
    let (route, visit) = (route(), format_ident!("visit", span = Span::mixed_site()));
    let shapes = |fields: &Fields| {
        let shape =
            |syn::Field { ty, .. }: &syn::Field| quote_spanned!(ty.span()=> #runtime::mapping::shape::<#ty, _>(#route));
        fields.iter().map(shape).collect::<Vec<_>>()
    };
    let arms = data.variants.iter().zip(1usize..).map(|(variant, number)| {
        let (name, members, shapes) = (&variant.ident, variant.fields.members(), shapes(&variant.fields));
        let values: Vec<_> =
            (0..shapes.len()).map(|it| format_ident!("field_{it}", span = Span::mixed_site())).collect();
        quote!(Self::#name { #(#members: ref #values),* } => {
            #(#visit(::core::ptr::from_ref(#values).cast(), #shapes);)*
            if true #(&& #shapes.is_flat())* { 0 } else { #number }
        })
    });
    let all_shapes = data.variants.iter().flat_map(|variant| shapes(&variant.fields));
    quote_spanned! {Span::mixed_site()=>
        const SHAPE: #runtime::mapping::ShapeOf<Self> = {
            let is_flat = true #(&& #all_shapes.is_flat())*;
            #[allow(unused_variables)]
            let variants: fn(*const u8, &mut #runtime::mapping::FieldVisitor<'_>) -> usize = |value, #visit| {
                // SAFETY: the runtime passes the address of a `Self`.
                let value = unsafe { &*value.cast::<Self>() };
                match *value { #(#arms)* }
            };
            // SAFETY: each arm visits every field of its variant.
            unsafe { #runtime::mapping::ShapeOf::of_enum(is_flat, variants) }
        };
    }
}
