//! Teams of threads, and blocks that they share out.

/// Runs a block on every thread of a new team, and waits for them all.
///
/// What the block only reads is shared, and what it declares is private. To write anything else it needs a right: a
/// `reduction`, its own part of an array, or a construct such as [`single`](crate::single),
/// [`critical`](crate::critical) or [`atomic`](crate::atomic).
///
/// Clauses: `if`, `num_threads`, `proc_bind`, `default`, `shared`, `private`, `firstprivate`, `copyin`, `reduction`,
/// `disjoint`, `allocate`.
///
/// ```
/// # #[omp::enable] fn main() {
/// let mut squares = [0; 3];
/// #[omp::parallel(num_threads(3))]
/// {
///     squares[omp::thread_num()] = omp::thread_num().pow(2);
/// }
/// assert_eq!(squares, [0, 1, 4]);
/// # }
/// ```
pub use omp_macros::parallel;

/// Runs a block once in each team of a league. The teams cannot synchronise with one another.
///
/// It stands in serial code or directly in [`target`](crate::target). Clauses: `num_teams`, `thread_limit`, `if`,
/// `default`, `shared`, `private`, `firstprivate`, `reduction`, `disjoint`, `allocate`.
///
/// ```
/// # #[omp::enable] fn main() {
/// let mut teams = 0;
/// #[omp::teams(num_teams(2), reduction(+: teams))]
/// {
///     teams += 1;
/// }
/// assert_eq!(teams, 2);
/// # }
/// ```
pub use omp_macros::teams;

/// Runs a block on one thread of the team, which may write what the team shares. The others wait at its end.
///
/// Every thread gets a clone of the block's value. Clauses: `private`, `firstprivate`, `copyprivate`, `nowait`,
/// `allocate`.
///
/// ```
/// # #[omp::enable] fn main() {
/// let mut queue = vec![3, 7];
/// #[omp::parallel]
/// {
///     let next = #[omp::single] { queue.pop() };
///     assert_eq!(next, Some(7));
/// }
/// assert_eq!(queue, [3]);
/// # }
/// ```
pub use omp_macros::single;

/// Runs a block on thread 0, or on the thread that `filter` names. That thread may write what the team shares.
///
/// The other threads do not wait.
///
/// ```
/// # #[omp::enable] fn main() {
/// let mut runner = 0;
/// #[omp::parallel(num_threads(2))]
/// {
///     #[omp::masked(filter(1))]
///     {
///         runner = omp::thread_num();
///     }
/// }
/// assert_eq!(runner, 1);
/// # }
/// ```
pub use omp_macros::masked;

/// The older name of [`masked`](crate::masked) with no `filter`.
///
/// ```
/// # #[omp::enable] fn main() {
/// let mut team_size = 0;
/// #[omp::parallel(num_threads(2))]
/// {
///     #[omp::master]
///     {
///         team_size = omp::num_threads();
///     }
/// }
/// assert_eq!(team_size, 2);
/// # }
/// ```
pub use omp_macros::master;

/// Shares the [`section`](crate::section)s of a block among the team. The threads wait at its end.
///
/// Clauses: `private`, `firstprivate`, `lastprivate`, `reduction`, `nowait`, `disjoint`, `allocate`.
///
/// ```
/// # #[omp::enable] fn main() {
/// let (mut a, mut b) = (vec![3, 1, 2], vec![9, 8]);
/// #[omp::parallel]
/// {
///     #[omp::sections]
///     {
///         #[omp::section]
///         a.sort();
///         #[omp::section]
///         b.sort();
///     }
/// }
/// assert_eq!((a, b), (vec![1, 2, 3], vec![8, 9]));
/// # }
/// ```
pub use omp_macros::sections;

/// One part of [`sections`](crate::sections), which one thread runs. No other section may touch what it writes.
///
/// ```
/// # #[omp::enable] fn main() {
/// let (mut sum, mut product) = (0, 0);
/// #[omp::parallel_sections]
/// {
///     #[omp::section]
///     sum = (1..=5).sum();
///     #[omp::section]
///     product = (1..=5).product();
/// }
/// assert_eq!((sum, product), (15, 120));
/// # }
/// ```
pub use omp_macros::section;

/// Runs a block on every thread of the current team, with data clauses of its own. The threads wait at its end.
///
/// Clauses: `private`, `firstprivate`, `reduction`, `nowait`, `allocate`.
///
/// ```
/// # #[omp::enable] fn main() {
/// let mut threads = 0;
/// #[omp::parallel(num_threads(3))]
/// {
///     #[omp::scope(reduction(+: threads))]
///     {
///         threads += 1;
///     }
///     assert_eq!(threads, 3);
/// }
/// # }
/// ```
pub use omp_macros::scope;

/// Puts the variable of a `let` in memory from an allocator.
///
/// Clauses: `allocator`, `align`.
///
/// ```
/// # #[omp::enable] fn main() {
/// #[omp::allocate(align(256))]
/// let buffer = [0u8; 64];
/// assert_eq!(buffer.as_ptr().addr() % 256, 0);
/// # }
/// ```
pub use omp_macros::allocate;
