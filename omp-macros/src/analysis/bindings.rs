//! What a variable's declaration shows about its type.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit::Visit;
use syn::{Expr, Ident, Lit, Pat, PatIdent, Type};

use super::methods;
use crate::walk::{Binding, Definition};

/// The hidden name of the handle that `binding` stands for, if a region or an `omp::Shared` parameter made it.
pub fn handle(binding: &Binding) -> Option<&Ident> {
    let Definition::Let(value) = &binding.definition else { return None };
    let Expr::Path(value) = &**value else { return None };
    value.path.get_ident().filter(|name| name.to_string().starts_with("__omp_handle"))
}

/// Whether a write through the variable must be one through a reference, since it cannot be assigned itself.
pub fn is_pointer(binding: &Binding) -> bool {
    match &binding.definition {
        _ if binding.mutable => false,
        Definition::Let(value) => !is_literal(value),
        definition => !matches!(definition, Definition::Uninitialised),
    }
}

/// Whether `value` is spelt out in place, and so is no `&mut`.
pub fn is_literal(value: &Expr) -> bool {
    match value {
        Expr::Lit(_) | Expr::Array(_) | Expr::Repeat(_) | Expr::Tuple(_) | Expr::Struct(_) => true,
        Expr::Macro(it) => it.mac.path.is_ident("vec"),
        _ => false,
    }
}

/// The primitive numbers, and `bool`.
pub const NUMBERS: [&str; 13] =
    ["usize", "f64", "f32", "isize", "bool", "u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64"];

/// Whether the declaration shows a number or a `bool`.
pub fn is_number(binding: &Binding) -> bool {
    let is_type = |ty: &Type| matches!(ty, Type::Path(it) if NUMBERS.iter().any(|name| it.path.is_ident(name)));
    let is_evident = |value: &Expr| match value {
        Expr::Lit(it) => matches!(it.lit, Lit::Int(_) | Lit::Float(_) | Lit::Bool(_)),
        Expr::Cast(it) => is_type(&it.ty),
        Expr::MethodCall(call) => call.method == "len",
        _ => false,
    };
    match (&binding.ty, &binding.definition) {
        (Some(ty), _) => is_type(ty),
        (None, Definition::Let(value)) => match &**value {
            Expr::Binary(it) => is_evident(&it.left) || is_evident(&it.right),
            value => is_evident(value),
        },
        (None, Definition::For { iterable, .. }) => matches!(**iterable, Expr::Range(_)),
        (None, _) => false,
    }
}

/// Whether the declaration names one of the types of `std` that threads cannot share.
pub fn is_for_one_thread(binding: &Binding) -> bool {
    let is_such = |word: &Ident| ["Cell", "OnceCell", "Rc", "RefCell"].iter().any(|name| word == name);
    let tokens = match (&binding.ty, &binding.definition) {
        (Some(ty), _) => ty.to_token_stream(),
        (None, Definition::Let(value)) if let Expr::Call(call) = &**value => call.func.to_token_stream(),
        _ => return false,
    };
    !is_writable(binding) && any_ident(tokens, &mut |word| is_such(word))
}

/// Whether the variable is known to be a `&mut`.
pub fn is_mutable_reference(binding: &Binding) -> bool {
    let origin = binding.origin.as_ref();
    match (&binding.ty, &binding.definition) {
        (Some(Type::Reference(reference)), _) => reference.mutability.is_some(),
        (Some(_), _) => false,
        _ if origin.and_then(|origin| origin.variable.as_deref()).is_some_and(is_mutable_reference) => true,
        (None, Definition::Let(value)) => borrows_mutably(value),
        (None, Definition::For { iterable, position }) => yields_mutably(iterable, position),
        (None, _) => origin.is_some_and(|origin| yields_mutably(&origin.value, &[])),
    }
}

/// Whether the variable is known to be the same `&` for good.
pub fn is_shared_reference(binding: &Binding) -> bool {
    let is_shared = match (&binding.ty, &binding.definition) {
        (Some(Type::Reference(reference)), _) => reference.mutability.is_none(),
        (None, Definition::Let(value)) => matches!(&**value, Expr::Reference(it) if it.mutability.is_none()),
        _ => false,
    };
    is_shared && !binding.mutable && !matches!(binding.definition, Definition::Uninitialised)
}

/// Whether `value` is plainly a `&mut`.
pub fn borrows_mutably(value: &Expr) -> bool {
    match value {
        Expr::Reference(reference) => reference.mutability.is_some(),
        Expr::Try(inner) => borrows_mutably(&inner.expr),
        Expr::MethodCall(call) if call.method == "unwrap" || call.method == "expect" => borrows_mutably(&call.receiver),
        Expr::MethodCall(call) => methods::borrows_mutably(&call.method),
        _ => false,
    }
}

/// Whether the part at `position` in the tuples that `iterable` yields is a `&mut`.
fn yields_mutably(iterable: &Expr, position: &[usize]) -> bool {
    let Expr::MethodCall(call) = iterable else { return borrows_mutably(iterable) };
    match (call.method.to_string().as_str(), position) {
        ("enumerate", [1, rest @ ..]) | ("zip", [0, rest @ ..]) => yields_mutably(&call.receiver, rest),
        ("zip", [1, rest @ ..]) => call.args.iter().any(|second| yields_mutably(second, rest)),
        ("filter" | "rev" | "skip" | "step_by" | "take", _) => yields_mutably(&call.receiver, position),
        _ => borrows_mutably(iterable),
    }
}

/// Whether what the variable holds is known to be open to mutable borrows.
pub fn is_writable(binding: &Binding) -> bool {
    binding.mutable || handle(binding).is_some() || is_mutable_reference(binding)
}

/// Whether `value` plainly keeps a shared borrow of something.
pub fn is_borrow(value: &Expr) -> bool {
    match value {
        Expr::Reference(_) | Expr::Closure(_) => true,
        Expr::Paren(inner) => is_borrow(&inner.expr),
        Expr::Tuple(tuple) => tuple.elems.iter().any(is_borrow),
        Expr::MethodCall(call) if methods::borrows(&call.method) => true,
        Expr::MethodCall(call) => {
            let keeps = ["unwrap", "expect", "skip", "take", "rev", "enumerate", "zip", "map", "filter"];
            keeps.iter().any(|name| call.method == name) && is_borrow(&call.receiver)
        }
        _ => false,
    }
}

/// Whether the value of `binding` may hold a borrow of the variable `name`.
pub fn may_borrow(binding: &Binding, name: &Ident) -> bool {
    let (Definition::Let(value) | Definition::For { iterable: value, .. }) = &binding.definition else { return false };
    let is_owned = match &**value {
        Expr::MethodCall(call) => {
            methods::gives_value(&call.method) || call.method == "collect" || call.method == "sum"
        }
        value => !is_borrow(value) && !matches!(value, Expr::Call(_) | Expr::Struct(_)),
    };
    !is_owned && !binding.mutable && mentions(value, name)
}

/// The first variable that `pattern` declares as `mut`.
pub fn mutable_in(pattern: &Pat) -> Option<&Ident> {
    struct Search<'a>(Option<&'a Ident>);

    impl<'a> Visit<'a> for Search<'a> {
        fn visit_pat_ident(&mut self, it: &'a PatIdent) {
            self.0 = self.0.or((it.mutability.is_some() && it.by_ref.is_none()).then_some(&it.ident));
        }
    }

    let mut search = Search(None);
    search.visit_pat(pattern);
    search.0
}

/// What tells the expansion that wrote `name` from others. Only the `Debug` of a span shows it, as `#0 bytes(..)`.
pub fn hygiene(name: &Ident) -> Option<String> {
    Some(format!("{:?}", name.span()).strip_prefix('#')?.split_once(' ')?.0.to_owned())
}

/// Whether one `macro_rules!` wrote both names, or none did.
pub fn have_same_hygiene(first: &Ident, second: &Ident) -> bool {
    hygiene(first) == hygiene(second)
}

pub fn mentions(tokens: &impl ToTokens, name: &Ident) -> bool {
    any_ident(tokens.to_token_stream(), &mut |word| word == name)
}

pub fn any_ident(tokens: TokenStream, test: &mut dyn FnMut(&Ident) -> bool) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(word) => test(&word),
        TokenTree::Group(group) => any_ident(group.stream(), test),
        _ => false,
    })
}
