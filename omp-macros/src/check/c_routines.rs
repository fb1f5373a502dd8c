//! Explains the names that OpenMP's routines have in C.

use syn::{Error, ExprPath};

use crate::context::Context;

/// The error for a call of `omp_get_thread_num`, `omp::get_thread_num` or their like.
pub fn explain(cx: &Context, function: &ExprPath) -> Option<Error> {
    let qualified = cx.omp_item(&function.path);
    let name = qualified.or(function.path.get_ident())?;
    let written = name.to_string();
    let routine = written.strip_prefix("omp_").or(qualified.map(|_| written.as_str()))?;
    let is_prefixed = routine != written;
    let advice = match routine.split_once('_')? {
        ("get", rest) => format!("write `omp::{rest}`"),
        _ if routine.ends_with("_nest_lock") => "use `omp::NestLock`, whose guard unlocks it".to_owned(),
        _ if routine.contains("_lock") => "use `omp::Lock`, whose guard unlocks it, or a `Mutex`".to_owned(),
        ("set" | "in" | "is" | "target", _) if is_prefixed => format!("write `omp::{routine}`"),
        _ => return None,
    };
    Some(Error::new(name.span(), format!("`{written}` is the name in C; {advice}")))
}
