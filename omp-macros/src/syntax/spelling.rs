//! What the spelling of a name tells, where the macros cannot resolve it.

use syn::{Expr, Ident};

/// Whether `name` is spelt as a constant, a static, a type or a variant is, and no variable.
pub fn is_capitalised(name: &Ident) -> bool {
    name.to_string().starts_with(char::is_uppercase)
}

/// Whether `name` is spelt as a constant or a static is.
pub fn is_upper_case(name: &Ident) -> bool {
    is_capitalised(name) && !name.to_string().contains(char::is_lowercase)
}

/// Whether `callee` is spelt as a tuple struct or a variant is.
pub fn is_constructor(callee: &Expr) -> bool {
    matches!(callee, Expr::Path(callee) if callee.path.segments.last().is_some_and(|last| is_capitalised(&last.ident)))
}

/// Whether `callee` is a function of the runtime, which only an expansion calls.
pub fn is_of_runtime(callee: &Expr) -> bool {
    matches!(callee, Expr::Path(it) if it.path.segments.iter().nth(1).is_some_and(|it| it.ident == "__private"))
}
