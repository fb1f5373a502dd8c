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

/// Those of them that compute an integer from integers. A generator of random numbers may have an `exp` of its own.
const INTEGERS: &str = "abs abs_diff clamp div_ceil div_euclid max min next_multiple_of pow rem_euclid saturating_add \
    saturating_sub wrapping_add wrapping_mul wrapping_sub";

/// They adapt or consume an iterator.
const ITERATES: &str = "enumerate fold map rev skip step_by sum take zip";

/// LLVM has vector instructions for them.
const VECTORISED: &str = "abs ceil clamp copysign floor from len max min mul_add powi recip signum sqrt trunc";

/// They take `&self`, and what they return borrows from it.
const BORROWS: &str = "as_bytes as_ref as_slice as_str chars chunks chunks_exact first get iter keys last lock par_iter \
    split_at values view windows";

/// They rearrange or overwrite the elements of a slice.
const FILLS: &str = "clone_from_slice copy_from_slice copy_within fill fill_with sort sort_by sort_by_key sort_unstable \
    sort_unstable_by sort_unstable_by_key swap_with_slice";

/// They take `&mut self` on the collections of `std`, though a concurrent one may take `&self`.
const UPDATES: &str = "drain extend extend_from_slice extend_from_within insert push push_back push_front push_str \
    remove reserve resize rotate_left rotate_right split_off swap swap_remove truncate";

fn is_among(method: &Ident, names: &str) -> bool {
    let method = method.to_string();
    names.contains(&method) && names.split_whitespace().any(|name| name == method)
}

pub fn measures(method: &Ident) -> bool {
    is_among(method, MEASURES)
}

pub fn gives_value(method: &Ident) -> bool {
    measures(method) || is_among(method, VALUES)
}

pub fn is_of_integers(method: &Ident) -> bool {
    measures(method) || is_among(method, INTEGERS)
}

pub fn vectorises(method: &Ident) -> bool {
    is_among(method, VECTORISED)
}

/// Whether its result follows from its arguments.
pub fn is_pure(method: &Ident) -> bool {
    gives_value(method) || vectorises(method) || borrows(method) || writes(method) || is_among(method, ITERATES)
}

pub fn borrows(method: &Ident) -> bool {
    is_among(method, BORROWS)
}

pub fn borrows_mutably(method: &Ident) -> bool {
    let name = method.to_string();
    name == "as_mut_slice" || name.ends_with("_mut") && !name.ends_with("borrow_mut")
}

pub fn writes(method: &Ident) -> bool {
    borrows_mutably(method) || is_among(method, FILLS)
}

pub fn usually_writes(method: &Ident) -> bool {
    is_among(method, UPDATES)
}
