//! Directives that order threads.

/// Waits for every thread of the team, and for its tasks. A shared place may change hands here.
///
/// ```
/// # #[omp::enable] fn main() {
/// let mut arrived = 0;
/// #[omp::parallel(num_threads(3))]
/// {
///     #[omp::atomic]
///     arrived += 1;
///     omp::barrier!();
///     assert_eq!(arrived, 3);
/// }
/// # }
/// ```
pub use omp_macros::barrier;

/// Runs a block on one thread at a time, and yields its value.
///
/// `critical(name)` excludes only the blocks of that name. Until the next barrier, a shared place that the block writes
/// may be touched only under the same name.
///
/// ```
/// # #[omp::enable] fn main() {
/// let mut primes = Vec::new();
/// #[omp::parallel_for]
/// for n in 2..12u32 {
///     if (2..n).all(|d| n % d != 0) {
///         #[omp::critical(primes)]
///         primes.push(n);
///     }
/// }
/// primes.sort();
/// assert_eq!(primes, [2, 3, 5, 7, 11]);
/// # }
/// ```
pub use omp_macros::critical;

/// Reads or changes an integer, a float or a `bool` in one indivisible step.
///
/// | Clause | Statement |
/// |---|---|
/// | none, or `update` | `x += e` and its like; `x = e - x`, `x = x.min(e)` or any other function of `x` |
/// | `read` | `v = x`, `let v = x` |
/// | `write` | `x = e` |
/// | `compare` | `if x == e { x = d; }` with any test of `x`; `x = if x < e { e } else { x }` |
/// | `capture` | `{ v = x; x += e; }`, `{ x += e; v = x; }`, `{ v = x; x = e; }`, `let v = mem::replace(&mut x, e)` |
/// | `compare, capture` | `{ won = x == e; if won { x = d; } else { v = x; } }`, or a comparison beside `v = x` |
///
/// Subscripts and operands are evaluated once, before the step, whatever the outcome of a comparison. A function of `x`
/// may be tried more than once. Until the next barrier, a shared `x` may be touched only atomically.
///
/// The order is `relaxed`, unless the directive says `acquire`, `release`, `acq_rel` or `seq_cst`, or its module has
/// `requires!(atomic_default_mem_order(..))`. `fail(..)` gives the order of a comparison that fails.
///
/// ```
/// # #[omp::enable] fn main() {
/// let (data, mut histogram, mut largest) = ([2, 0, 2, 1, 2], [0u32; 3], 0usize);
/// #[omp::parallel_for]
/// for i in 0..data.len() {
///     #[omp::atomic]
///     histogram[data[i]] += 1;
///     #[omp::atomic]
///     largest = largest.max(data[i]);
/// }
/// assert_eq!((histogram, largest), ([1, 1, 3], 2));
/// # }
/// ```
pub use omp_macros::atomic;

/// A memory fence, which is `seq_cst` unless it says `acquire`, `release` or `acq_rel`.
///
/// It orders atomic accesses, and gives no right to a plain variable. With a list of places it is the same full fence.
///
/// ```
/// # #[omp::enable] fn main() {
/// let (mut data, mut ready) = (0, false);
/// #[omp::parallel(num_threads(2))]
/// if omp::thread_num() == 0 {
///     #[omp::atomic(write)]
///     data = 42;
///     omp::flush!(release);
///     #[omp::atomic(write)]
///     ready = true;
/// } else if #[omp::atomic(read)] { ready } {
///     omp::flush!(acquire);
///     assert_eq!(#[omp::atomic(read)] { data }, 42);
/// }
/// # }
/// ```
pub use omp_macros::flush;

/// Runs a block in the order of the iterations, in a loop that has the clause `ordered`. It may write what the team
/// shares.
///
/// ```
/// # #[omp::enable] fn main() {
/// let mut text = String::new();
/// #[omp::parallel_for(ordered, schedule(dynamic))]
/// for i in 1..=4 {
///     let square = format!("{} ", i * i);
///     #[omp::ordered]
///     text.push_str(&square);
/// }
/// assert_eq!(text, "1 4 9 16 ");
/// # }
/// ```
pub use omp_macros::ordered;

/// Orders the iterations of a loop that has `ordered(n)`.
///
/// `doacross!(sink: ..)` waits for an earlier iteration, and allows reading what that one wrote. A sink outside the
/// loop is ignored. `doacross!(source)` releases those that wait for this iteration, and ends its right to write.
///
/// ```
/// # #[omp::enable] fn main() {
/// let mut paths = [[1u32; 4]; 4];
/// #[omp::parallel_for(ordered(2))]
/// for i in 1..4 {
///     for j in 1..4 {
///         omp::doacross!(sink: i - 1, j);
///         omp::doacross!(sink: i, j - 1);
///         paths[i][j] = paths[i - 1][j] + paths[i][j - 1];
///         omp::doacross!(source);
///     }
/// }
/// assert_eq!(paths[3][3], 20);
/// # }
/// ```
pub use omp_macros::doacross;

/// Ends the enclosing `parallel`, `for`, `sections` or `taskgroup` early, if `OMP_CANCELLATION` is `true`.
///
/// This thread leaves at once, and the others at their next [`cancellation_point!`](crate::cancellation_point),
/// `cancel!` or barrier. Clause: `if`.
///
/// ```
/// # #[omp::enable] fn main() {
/// let mut found = false;
/// #[omp::parallel_for]
/// for n in 0..1000u32 {
///     if n * n == 144 {
///         #[omp::atomic(write)]
///         found = true;
///         omp::cancel!(for);
///     }
/// }
/// assert!(found);
/// # }
/// ```
pub use omp_macros::cancel;

/// Leaves the enclosing `parallel`, `for`, `sections` or `taskgroup` if another thread has used
/// [`cancel!`](crate::cancel) on it.
///
/// ```
/// # #[omp::enable] fn main() {
/// let mut root = 0;
/// #[omp::parallel_for]
/// for n in 0..1000u32 {
///     omp::cancellation_point!(for);
///     if n * n == 144 {
///         #[omp::atomic(write)]
///         root = n;
///         omp::cancel!(for);
///     }
/// }
/// assert_eq!(root, 12);
/// # }
/// ```
pub use omp_macros::cancellation_point;
