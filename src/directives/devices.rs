//! Regions and data on a device.

/// Runs a block on a device, and yields its value.
///
/// Without a `map` clause, what the block reads is copied to the device, and what it writes is copied back too. The
/// block may call any Rust that needs no heap and no operating system. It runs on the host if there is no device, or if
/// the package's `build.rs` does not call `omp_codegen::build()`.
///
/// Clauses: `map`, `defaultmap`, `device`, `if`, `nowait`, `depend`, `thread_limit`, `private`, `firstprivate`,
/// `in_reduction`, `is_device_ptr`, `has_device_addr`, `allocate`, `uses_allocators`.
///
/// ```
/// # #[omp::enable] fn main() {
/// let (x, mut y) = ([1.0f32, 4.0, 9.0], [0.0f32; 3]);
/// #[omp::target(map(to: x), map(from: y))]
/// for i in 0..3 {
///     y[i] = x[i].sqrt();
/// }
/// assert_eq!(y, [1.0, 2.0, 3.0]);
/// # }
/// ```
pub use omp_macros::target;

/// Keeps data on a device while a block runs on the host, so that the [`target`](crate::target) regions in it copy
/// nothing.
///
/// Clauses: `map`, `device`, `if`, `use_device_ptr`, `use_device_addr`.
///
/// ```
/// # #[omp::enable] fn main() {
/// let mut a = vec![1u32; 100];
/// #[omp::target_data(map(tofrom: a))]
/// for _ in 0..10 {
///     #[omp::target_teams_loop]
///     for i in 0..100 {
///         a[i] *= 2;
///     }
/// }
/// assert_eq!(a, [1024; 100]);
/// # }
/// ```
pub use omp_macros::target_data;

/// Puts data on a device until a matching [`target_exit_data!`](crate::target_exit_data).
///
/// Clauses: `map` with `to` or `alloc`, `device`, `if`, `nowait`, `depend`.
///
/// ```
/// # #[omp::enable] fn main() {
/// let table = vec![2u32, 3, 5, 7];
/// omp::target_enter_data!(map(to: table));
/// let sum = #[omp::target] { table.iter().sum::<u32>() };
/// omp::target_exit_data!(map(release: table));
/// assert_eq!(sum, 17);
/// # }
/// ```
pub use omp_macros::target_enter_data;

/// Undoes a [`target_enter_data!`](crate::target_enter_data), and with `from` copies the data back.
///
/// Clauses: `map` with `from`, `release` or `delete`, `device`, `if`, `nowait`, `depend`.
///
/// ```
/// # #[omp::enable] fn main() {
/// let mut a = vec![0u8; 4];
/// omp::target_enter_data!(map(alloc: a));
/// #[omp::target]
/// a.fill(7);
/// omp::target_exit_data!(map(from: a));
/// assert_eq!(a, [7; 4]);
/// # }
/// ```
pub use omp_macros::target_exit_data;

/// Copies data that is already on a device `to` it or `from` it.
///
/// Clauses: `to`, `from`, `device`, `if`, `nowait`, `depend`.
///
/// ```
/// # #[omp::enable] fn main() {
/// let mut a = vec![1u32; 100];
/// #[omp::target_data(map(to: a))]
/// {
///     #[omp::target]
///     a[0] = 5;
///     omp::target_update!(from(a[0..1]));
///     assert_eq!(a[0], 5);
/// }
/// # }
/// ```
pub use omp_macros::target_update;
