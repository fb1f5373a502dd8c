//! What the names of well-known methods give away. For any other method, rustc decides.

use syn::Ident;

/// They describe the whole of an array, and touch no element.
const MEASURES: &str = "len is_empty nrows ncols dim shape len_of";

/// They take `self` or `&self`, and what they return borrows nothing.
const VALUES: &str = "abs abs_diff acos asin atan atan2 cbrt ceil clamp clone cmp contains contains_key copysign cos \
    cosh count_ones div_ceil div_euclid ends_with eq exp exp2 floor fract hypot is_err is_finite is_nan is_none is_ok \
    is_some ln load log10 log2 max min mul_add ne next_multiple_of partial_cmp pow powf powi recip rem_euclid round \
    saturating_add saturating_sub signum sin sin_cos sinh sqrt starts_with tan tanh to_bits to_owned to_string to_vec \
    total_cmp trunc wrapping_add wrapping_mul wrapping_sub";

/// They take `&self`, and what they return borrows from it.
const BORROWS: &str = "as_bytes as_ref as_slice as_str chars chunks chunks_exact first get iter keys last lock par_iter \
    split_at values view windows";

fn is_among(method: &Ident, names: &str) -> bool {
    names.split_whitespace().any(|name| method == name)
}

pub fn measures(method: &Ident) -> bool {
    is_among(method, MEASURES)
}

pub fn gives_value(method: &Ident) -> bool {
    measures(method) || is_among(method, VALUES)
}

pub fn borrows(method: &Ident) -> bool {
    is_among(method, BORROWS)
}

pub fn writes(method: &Ident) -> bool {
    method.to_string().ends_with("_mut") && method != "borrow_mut" && method != "try_borrow_mut"
}
