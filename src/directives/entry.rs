//! How directives get into a function.

/// Expands the directives inside a `fn`, an `impl`, a `trait` or an inline `mod`.
///
/// Stable rustc does not run attribute macros on statements, so this one finds them. A directive sits on a loop, a
/// block, a statement, a `let` or a closure. Stacked directives nest, the first outermost, at most 32 deep. Clauses are
/// separated by commas or blanks and hold Rust expressions. An item in a list is a place, such as `x`, `self.u`, `a[k]`
/// or `a[lo..hi]`; C's `a[lo:len]` works too.
///
/// rustfmt drops a directive from `|| #[omp::target] { x }` along with the braces. Put the directive before the `||`,
/// or put braces around both.
///
/// The examples of the other directives leave this attribute out.
///
/// ```
/// #[omp::enable]
/// fn dot(x: &[f64], y: &[f64]) -> f64 {
///     let mut sum = 0.0;
///     #[omp::parallel_for(reduction(+: sum))]
///     for i in 0..x.len() {
///         sum += x[i] * y[i];
///     }
///     sum
/// }
///
/// assert_eq!(dot(&[1.0, 2.0], &[3.0, 4.0]), 11.0);
/// ```
pub use omp_macros::enable;

/// Any directive that sits on code, spelt as in a C pragma.
///
/// ```
/// # #[omp::enable] fn main() {
/// let mut sum = 0;
/// #[omp::directive(parallel for schedule(static, 4) reduction(+:sum))]
/// for i in 1..=100 {
///     sum += i;
/// }
/// assert_eq!(sum, 5050);
/// # }
/// ```
#[doc(alias = "pragma")]
pub use omp_macros::directive;
