//! Passes the slices, numbers and references that a loop only reads to each iteration by value.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, Ident, parse_quote};

use super::{checks, relocated};
use crate::analysis::uses::{self, Level, Role, Usage};
use crate::analysis::{bindings, methods, search};
use crate::context::Context;
use crate::syntax::{Kind, Place};
use crate::walk::Access;

/// What has been hoisted out of a loop.
#[derive(Default)]
pub struct Hoisted {
    pub setup: TokenStream,
    /// Each variable of the setup, and what it stands for.
    variables: Vec<(Place, Form, Ident)>,
}

impl Hoisted {
    fn of_forms(&self, forms: &'static [Form]) -> impl Iterator<Item = &Ident> {
        self.variables.iter().filter(|it| forms.contains(&it.1)).map(|it| &it.2)
    }

    pub fn values(&self) -> impl Iterator<Item = &Ident> {
        self.of_forms(&[Form::Value])
    }

    pub fn arrays(&self) -> impl Iterator<Item = &Ident> {
        self.of_forms(&[Form::Array])
    }

    /// References to what the body lends to methods and functions.
    pub fn borrows(&self) -> impl Iterator<Item = &Ident> {
        self.of_forms(&[Form::Reference, Form::Borrow])
    }

    /// The one of the [`Self::values`] that is a copy of `place`.
    pub fn copy_of(&self, place: &Place) -> Option<&Ident> {
        self.variables.iter().find(|it| it.0 == *place && it.1 == Form::Value).map(|it| &it.2)
    }
}

/// How a use reaches what is hoisted for it.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Value,
    Array,
    /// A variable that is a shared reference.
    Reference,
    Borrow,
}

/// Hoists what `body` reads. `kept` are variables that the loop's own expansion declares.
pub fn hoist(cx: &mut Context, body: &mut Expr, header: &mut [&mut Expr], kept: &[Ident], forks: bool) -> Hoisted {
    let (runtime, all, in_header) = (cx.runtime(), uses::collect(cx, &mut [body]), uses::collect(cx, header));
    // Anything else might be moved or reborrowed, which rustc must see as the user wrote it.
    let is_number = |usage: &Usage| {
        usage.place.steps.is_empty() && bindings::is_number(&usage.binding)
            || all.iter().chain(&in_header).any(|other| other.is_operand() && other.place == usage.place)
    };
    let (mut setup, mut known) = (TokenStream::new(), Vec::<(Place, Form, Ident)>::new());
    let has_macros = search::calls_unknown_macro(cx, body);
    let mut choose = |usage: &Usage| {
        let form = form_of(usage, &all, is_number, has_macros, forks).filter(|_| !kept.contains(&usage.name))?;
        let place = match form {
            Form::Value | Form::Array => usage.prefix(usage.place.before_subscripts().steps.len()),
            Form::Reference | Form::Borrow => usage.name.clone().into(),
        };
        let found = known.iter().position(|it| it.0 == place && it.1 == form).unwrap_or_else(|| {
            let name = cx.alias(&place);
            let value = match form {
                Form::Value => quote!(#runtime::sharing::Hoist(&#place).value()),
                Form::Array => quote!(#runtime::sharing::Hoist(&#place).indexed()),
                Form::Reference => quote!(#place),
                Form::Borrow => quote!(&#place),
            };
            let is_checked = forks && !checks::is_plain_data(cx, &place);
            let value = if is_checked { quote!(#runtime::sharing::Hoist(#value).across_threads()) } else { value };
            setup.extend(quote!(let #name = #value;));
            known.push((place.clone(), form, name));
            known.len() - 1
        });
        let name = relocated(&known[found].2, usage);
        Some((place.steps.len(), if form == Form::Reference { parse_quote!((&*#name)) } else { parse_quote!(*#name) }))
    };
    let mut replacements: Vec<Option<(usize, Expr)>> = all.iter().map(&mut choose).collect();
    uses::rewrite(cx, &mut [body], |number, found| {
        if let Some((steps, replacement)) = replacements[number].take() {
            found.replace_prefix(steps, replacement);
        }
    });
    Hoisted { setup, variables: known }
}

fn form_of(
    usage: &Usage,
    all: &[Usage],
    is_number: impl Fn(&Usage) -> bool,
    has_macros: bool,
    forks: bool,
) -> Option<Form> {
    let is_plain = usage.constructs().all(|(_, it)| it.leaves == [Kind::Simd]) && usage.scope.clause.is_none();
    // A macro may declare a variable that it is given, and may write one that it is not.
    let is_given = |other: &Usage| {
        other.place.steps.is_empty() && matches!(other.access, Access::MacroArgument(_) | Access::Opaque)
    };
    let uses = || all.iter().filter(|other| other.name == usage.name);
    if !is_plain || usage.is_unsafe || usage.is_privatised || uses().any(is_given) {
        return None;
    }
    let (place, binding) = (usage.place.before_subscripts(), &usage.binding);
    let (is_indexed, is_shared) = (place != usage.place, bindings::is_shared_reference(binding));
    let most = if is_shared { Level::Maybe } else { Level::Read };
    let is_changed = uses().any(|other| other.level > most && other.place.nests_with(&place))
        || has_macros && !is_indexed && (binding.mutable || usage.written_steps(place.steps.len()) > 0);
    let is_lent = match &usage.access {
        Access::Method(method) => !methods::gives_value(method) && !methods::usually_writes(method),
        Access::Read => is_shared && usage.role == Role::Argument,
        Access::Call => !usage.scope.in_closure(),
        access => *access == Access::Borrow,
    };
    let takes_value = match &usage.access {
        // A closure may outlive the iteration, and so the copy.
        _ if usage.scope.in_closure() => false,
        Access::Method(method) => methods::gives_value(method) && !methods::measures(method),
        access => *access == Access::Read,
    };
    match () {
        () if !is_changed && is_indexed => Some(Form::Array),
        () if !is_changed && (usage.is_operand() || takes_value && !is_shared && is_number(usage)) => Some(Form::Value),
        () if !is_lent || uses().any(|other| other.level == Level::Write) => None,
        () if is_shared => Some(Form::Reference),
        // Where several threads call the body, it can only read the variable.
        () => (forks && !binding.mutable && !bindings::is_mutable_reference(binding)).then_some(Form::Borrow),
    }
}
