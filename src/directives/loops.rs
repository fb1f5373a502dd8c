//! Directives that share out the iterations of a loop.

/// Shares the iterations of a `for` loop among a new team.
///
/// The loop runs over a range of integers, with `.step_by` and `.rev` if need be, or over anything that rayon can split
/// by index, such as `a.iter_mut().zip(&b)`. Each iteration may write its own part of an array, as in `a[i]` or `a[i *
/// n + j]`. `continue` works, and `?` and `return` leave the function as the serial loop would.
///
/// It takes the clauses of [`parallel`](crate::parallel) and [`for_loop`](crate::for_loop), apart from `nowait`. On a
/// function with one top-level `for`, it applies to that loop and stands in for [`enable`](crate::enable). On a
/// closure, it makes a function from a range to the loop over it.
///
/// ```
/// #[omp::parallel_for(if(y.len() > 1000))]
/// fn axpy(a: f32, x: &[f32], y: &mut [f32]) {
///     for i in 0..y.len() {
///         y[i] += a * x[i];
///     }
/// }
///
/// let mut y = vec![1.0; 2000];
/// axpy(2.0, &[3.0; 2000], &mut y);
/// assert_eq!(y, [7.0; 2000]);
/// ```
pub use omp_macros::parallel_for;

/// Shares the iterations of a `for` loop among the current team: OpenMP's `for`. The threads wait at its end.
///
/// It takes the same loops as [`parallel_for`](crate::parallel_for). `collapse` takes up to 8 loops. `nowait` drops the
/// wait wherever that causes no race.
///
/// Clauses: `schedule`, `collapse`, `ordered`, `order`, `nowait`, `private`, `firstprivate`, `lastprivate`, `linear`,
/// `reduction`, `disjoint`, `allocate`.
///
/// ```
/// # #[omp::enable] fn main() {
/// let (mut a, mut b) = ([0; 8], [0; 8]);
/// #[omp::parallel]
/// {
///     #[omp::for_loop]
///     for i in 0..8 {
///         a[i] = i;
///     }
///     #[omp::for_loop(schedule(dynamic, 2))]
///     for i in 0..8 {
///         b[i] = a[7 - i];
///     }
/// }
/// assert_eq!(b, [7, 6, 5, 4, 3, 2, 1, 0]);
/// # }
/// ```
#[doc(alias = "for")]
pub use omp_macros::for_loop;

/// Says that the iterations of a `for` loop are independent, and shares them among the enclosing league or team.
///
/// Clauses: `bind`, `collapse`, `order`, `private`, `lastprivate`, `reduction`, `disjoint`.
///
/// ```
/// # #[omp::enable] fn main() {
/// let mut a = [0; 4];
/// #[omp::parallel]
/// {
///     #[omp::r#loop]
///     for i in 0..4 {
///         a[i] = 2 * i;
///     }
/// }
/// assert_eq!(a, [0, 2, 4, 6]);
/// # }
/// ```
pub use omp_macros::r#loop;

/// Lets a `for` loop run in vector lanes on the current thread. A float reduction may be reordered for that.
///
/// Clauses: `simdlen`, `safelen`, `if`, `collapse`, `order`, `private`, `lastprivate`, `linear`, `reduction`,
/// `aligned`, `nontemporal`.
///
/// ```
/// # #[omp::enable] fn main() {
/// let (x, mut norm) = ([0.5f32; 64], 0.0);
/// #[omp::simd(reduction(+: norm))]
/// for i in 0..x.len() {
///     norm += x[i] * x[i];
/// }
/// assert_eq!(norm, 16.0);
/// # }
/// ```
pub use omp_macros::simd;

/// Shares the iterations of a `for` loop among the teams of a league.
///
/// Clauses: `dist_schedule`, `collapse`, `order`, `private`, `firstprivate`, `lastprivate`, `disjoint`, `allocate`.
///
/// ```
/// # #[omp::enable] fn main() {
/// let mut owner = [0; 4];
/// #[omp::teams(num_teams(2))]
/// {
///     #[omp::distribute(dist_schedule(static, 1))]
///     for i in 0..4 {
///         owner[i] = omp::team_num();
///     }
/// }
/// assert_eq!(owner, [0, 1, 0, 1]);
/// # }
/// ```
pub use omp_macros::distribute;

/// Splits the body of a loop that has `reduction(inscan, ..)` into a part that adds to a running total and a part that
/// reads it.
///
/// With `inclusive(x)` the adding comes first, and with `exclusive(x)` the reading.
///
/// ```
/// # #[omp::enable] fn main() {
/// let (a, mut sums, mut sum) = ([3, 1, 4, 1], [0; 4], 0);
/// #[omp::parallel_for(reduction(inscan, +: sum))]
/// for i in 0..4 {
///     sum += a[i];
///     omp::scan!(inclusive(sum));
///     sums[i] = sum;
/// }
/// assert_eq!(sums, [3, 4, 8, 9]);
/// # }
/// ```
pub use omp_macros::scan;
