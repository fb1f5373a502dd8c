//! The thread affinity routines.

use std::ops::Range;

use crate::env::ProcBind;
use crate::env::affinity::{self, places};
use crate::stderr::print_error;
use crate::team::context;

/// How the next team is bound to places, unless it has a `proc_bind` clause. `OMP_PROC_BIND` sets it.
///
/// ```
/// println!("threads are bound by the policy {:?}", omp::proc_bind());
/// ```
#[doc(alias("omp_get_proc_bind", "get_proc_bind"))]
#[must_use]
pub fn proc_bind() -> ProcBind {
    context::icvs().proc_bind
}

/// The number of places: those of `OMP_PLACES`, or else the cores that the process may use.
///
/// ```
/// assert!(omp::num_places() >= 1);
/// ```
#[doc(alias("omp_get_num_places", "get_num_places"))]
#[must_use]
pub fn num_places() -> usize {
    places().len()
}

/// The number of processors in `place`, or 0 if there is no such place.
///
/// ```
/// assert!(omp::place_num_procs(0) >= 1);
/// ```
#[doc(alias("omp_get_place_num_procs", "get_place_num_procs"))]
#[must_use]
pub fn place_num_procs(place: usize) -> usize {
    place_proc_ids(place).len()
}

/// The operating system's numbers for the processors in `place`. There are none if there is no such place.
///
/// ```
/// for place in 0..omp::num_places() {
///     println!("place {place} is {:?}", omp::place_proc_ids(place));
/// }
/// ```
#[doc(alias("omp_get_place_proc_ids", "get_place_proc_ids"))]
#[must_use]
pub fn place_proc_ids(place: usize) -> &'static [usize] {
    places().get(place).map_or(&[], Vec::as_slice)
}

/// The place that the calling thread is bound to, if any.
///
/// ```
/// #[omp::enable]
/// fn main() {
///     #[omp::parallel(proc_bind(spread))]
///     println!("thread {} is on place {:?}", omp::thread_num(), omp::place_num());
/// }
/// ```
#[doc(alias("omp_get_place_num", "get_place_num"))]
#[must_use]
pub fn place_num() -> Option<usize> {
    context::placement().place()
}

/// The number of places that a team started by the calling thread may use.
///
/// ```
/// assert_eq!(omp::partition_num_places(), omp::num_places());
/// ```
#[doc(alias("omp_get_partition_num_places", "get_partition_num_places"))]
#[must_use]
pub fn partition_num_places() -> usize {
    partition_place_nums().len()
}

/// The places that a team started by the calling thread may use.
///
/// ```
/// #[omp::enable]
/// fn main() {
///     #[omp::parallel(proc_bind(spread))]
///     println!("thread {} may use the places {:?}", omp::thread_num(), omp::partition_place_nums());
/// }
/// ```
#[doc(alias("omp_get_partition_place_nums", "get_partition_place_nums"))]
#[must_use]
pub fn partition_place_nums() -> Range<usize> {
    context::placement().partition(num_places())
}

/// The format of [`display_affinity`] and of `OMP_DISPLAY_AFFINITY`.
///
/// ```
/// println!("{}", omp::affinity_format());
/// ```
#[doc(alias("omp_get_affinity_format", "get_affinity_format"))]
#[must_use]
pub fn affinity_format() -> String {
    affinity::default_format()
}

/// Sets [`affinity_format`] for the whole process, as `OMP_AFFINITY_FORMAT` does. [`capture_affinity`] lists the fields.
///
/// ```
/// omp::set_affinity_format("level %L");
/// assert_eq!(omp::capture_affinity(""), "level 0");
/// ```
#[doc(alias = "omp_set_affinity_format")]
pub fn set_affinity_format(format: &str) {
    affinity::set_default_format(format);
}

/// Prints [`capture_affinity`] as a line on standard error.
///
/// ```
/// #[omp::enable]
/// fn main() {
///     #[omp::parallel]
///     omp::display_affinity("thread %n may run on %A");
/// }
/// ```
#[doc(alias = "omp_display_affinity")]
pub fn display_affinity(format: &str) {
    print_error(&(capture_affinity(format) + "\n"));
}

/// Fills in `format` for the calling thread. An empty `format` stands for [`affinity_format`].
///
/// | Field | Long form | Value |
/// |---|---|---|
/// | `%n`, `%N` | `%{thread_num}`, `%{num_threads}` | The thread's number, and the size of its team |
/// | `%t`, `%T` | `%{team_num}`, `%{num_teams}` | The team's number, and the size of its league |
/// | `%L` | `%{nesting_level}` | The number of regions around the thread |
/// | `%a` | `%{ancestor_tnum}` | The number of the thread that started the team, or -1 |
/// | `%H`, `%P` | `%{host}`, `%{process_id}` | The machine and the process |
/// | `%i` | `%{native_thread_id}` | The operating system's number for the thread |
/// | `%A` | `%{thread_affinity}` | The processors that the thread may run on |
///
/// `%4n` pads on the right, `%.4n` on the left, and `%0.4n` with zeros. `%%` is a percent sign.
///
/// ```
/// assert_eq!(omp::capture_affinity("%0.3n of %{num_threads}"), "000 of 1");
/// ```
#[doc(alias = "omp_capture_affinity")]
#[must_use]
pub fn capture_affinity(format: &str) -> String {
    affinity::describe(format, &context::affinity_position())
}
