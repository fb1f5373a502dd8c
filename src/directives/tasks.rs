//! Tasks and their dependences.

/// Makes a block a task, which any thread of the team may run, now or later.
///
/// A task borrows what outlives it, and moves or copies the rest. The borrows last until the next
/// [`taskwait!`](crate::taskwait), or else until the enclosing [`taskgroup`](crate::taskgroup),
/// [`single`](crate::single), region or function ends. A dependence is a borrow: `depend(in: x)` gives `&x`, and
/// `depend(inout: x)` gives `&mut x`.
///
/// Clauses: `depend`, `if`, `final`, `priority`, `detach`, `default`, `shared`, `private`, `firstprivate`,
/// `in_reduction`, `allocate`, `affinity`, `mergeable`, `untied`.
///
/// ```
/// # #[omp::enable] fn main() {
/// let (mut x, mut y) = (0, 0);
/// #[omp::task(depend(out: x))]
/// x = 42;
/// #[omp::task(depend(in: x), depend(out: y))]
/// y = x + 11;
/// omp::taskwait!();
/// assert_eq!(y, 53);
/// # }
/// ```
pub use omp_macros::task;

/// Waits for the current task's children, and gives back what they borrowed.
///
/// With `depend`, it waits only for the tasks that a task with those dependences would wait for. Clauses: `depend`,
/// `nowait`.
///
/// ```
/// #[omp::enable]
/// fn fib(n: u32) -> u64 {
///     if n < 2 {
///         return n.into();
///     }
///     let (mut a, mut b) = (0, 0);
///     #[omp::task]
///     a = fib(n - 1);
///     #[omp::task]
///     b = fib(n - 2);
///     omp::taskwait!();
///     a + b
/// }
///
/// assert_eq!(fib(20), 6765);
/// ```
pub use omp_macros::taskwait;

/// Runs a block, and waits for the tasks made in it and for all their descendants.
///
/// Clause: `task_reduction`.
///
/// ```
/// # #[omp::enable] fn main() {
/// let mut sum = 0;
/// #[omp::taskgroup(task_reduction(+: sum))]
/// for i in 1..=10 {
///     #[omp::task(in_reduction(+: sum))]
///     sum += i;
/// }
/// assert_eq!(sum, 55);
/// # }
/// ```
pub use omp_macros::taskgroup;

/// Splits a `for` loop into tasks, and waits for them. The iterations have the same rights as in
/// [`parallel_for`](crate::parallel_for).
///
/// Clauses: `grainsize`, `num_tasks`, `nogroup`, `collapse`, `if`, `final`, `priority`, `default`, `shared`, `private`,
/// `firstprivate`, `lastprivate`, `reduction`, `in_reduction`, `disjoint`, `allocate`, `mergeable`, `untied`.
///
/// ```
/// # #[omp::enable] fn main() {
/// let mut a = vec![0; 1000];
/// #[omp::taskloop(grainsize(100))]
/// for i in 0..1000 {
///     a[i] = i * i;
/// }
/// assert_eq!(a[30], 900);
/// # }
/// ```
pub use omp_macros::taskloop;

/// Lets the thread run another task before it goes on with this one.
///
/// ```
/// # #[omp::enable] fn main() {
/// let mut steps = 0;
/// #[omp::task]
/// for _ in 0..3 {
///     steps += 1;
///     omp::taskyield!();
/// }
/// omp::taskwait!();
/// assert_eq!(steps, 3);
/// # }
/// ```
pub use omp_macros::taskyield;

/// Makes a dependence into a value, which a task names with `depend(depobj: d)`.
///
/// `depobj!(d, update(kind))` changes its type, and `depobj!(d, destroy)` drops it.
///
/// ```
/// # #[omp::enable] fn main() {
/// let mut x = 1;
/// let reads_x = omp::depobj!(depend(in: x));
/// #[omp::task(depend(out: x))]
/// x = 2;
/// omp::taskwait!(depend(depobj: reads_x));
/// omp::depobj!(reads_x, destroy);
/// omp::taskwait!();
/// assert_eq!(x, 2);
/// # }
/// ```
pub use omp_macros::depobj;
