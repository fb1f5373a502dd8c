//! What a program can do wrong at run time, and the message for each.
//!
//! A fault is plain data, so that a device can hand it to the host unformatted.

use std::fmt;

use crate::site::Site;

/// A broken rule. Those that are about a variable come with its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// A subscript past the end.
    OutOfBounds {
        /// The subscript.
        index: usize,
        /// The length of the axis.
        len: usize,
    },
    /// An access that the window of the iteration does not cover.
    OutsideWindow {
        /// The subscript on the last axis.
        index: usize,
    },
    /// An element that two iterations reach, and at least one may write.
    IterationsOverlap {
        /// The subscript on the last axis.
        index: usize,
    },
    /// An element with an array in it that a loop writes, and also uses under another spelling.
    PartsCoincide {
        /// The subscript.
        index: usize,
    },
    /// An element that lies in the stated window of one iteration and is reached by another.
    StatedOverlap {
        /// The subscript.
        index: usize,
    },
    /// An element that two threads reach under `disjoint`, and at least one writes.
    ThreadsOverlap {
        /// The subscript on the last axis.
        index: usize,
    },
    /// An element that another iteration writes, with no `doacross!(sink: ..)` that orders the two.
    MissingSink {
        /// The subscript on the last axis.
        index: usize,
    },
    /// A write after `doacross!(source)`.
    WriteAfterSource,
    /// A sink that names this iteration or a later one.
    SinkNotEarlier,
    /// A subscript outside the section that a reduction lists.
    OutsideSection {
        /// The subscript.
        index: usize,
    },
    /// A subscript outside the section that is mapped to a device.
    NotMapped {
        /// The subscript.
        index: usize,
    },
    /// A use of a `declare_target` static that conflicts with one in progress.
    StaticBorrowed,
    /// A use of a static or function where its `device_type` says that it does not exist.
    WrongDeviceType,
    /// Two rights on a place between two barriers.
    MissingBarrier,
    /// A borrow of a place that is still live when the team is to write it.
    StillBorrowed,
    /// Threads that hold different rights on a place, or disagree on its windows.
    RightsDiffer,
    /// Threads that reach different constructs.
    ConstructsDiffer,
    /// A barrier or worksharing construct where only part of the team can be.
    Enclosed(&'static Site),
    /// A barrier or worksharing construct directly inside `teams`.
    InsideTeams,
    /// A barrier between the teams of a league on a device.
    TeamsCannotWait,
    /// A `critical` section that its own thread is already in.
    CriticalReentered,
    /// A second `ordered` block in one iteration.
    OrderedTwice,
    /// An `ordered` block outside a loop with the `ordered` clause.
    NotOrdered,
    /// An `ordered` block with another construct between it and its loop.
    OrderedEnclosed,
    /// A panic that left a loop whose iterations wait for each other, and did not leave the region.
    PanicCaught,
    /// A loop with more iterations than `u64` counts.
    TooManyIterations,
    /// A range that ends before it starts.
    BadSection {
        /// Its first index.
        start: usize,
        /// The index after its last.
        end: usize,
    },
    /// An access by a task to a place that its dependences do not cover.
    NoDependence,
    /// A write by a task to a place that its dependences let it only read.
    DependenceOnlyReads,
    /// Two places of one task that overlap and are borrowed at once, one of them mutably.
    DependencesAlias,
    /// A `cancel!(taskgroup)` in a task that is in no `taskgroup`.
    NoTaskgroup,
    /// An event that is fulfilled a second time.
    FulfilledTwice,
    /// An event whose handles were all dropped before it was fulfilled.
    EventLost,
    /// A clause whose value must be positive.
    NotPositive,
    /// A team larger than the limit.
    TooManyThreads {
        /// The number that was asked for.
        asked: usize,
        /// The most that there may be.
        limit: usize,
    },
}

/// The message for `fault`, which `variable` (or a clause of that name) caused in the directive at `site`.
pub fn describe(site: &Site, variable: &str, fault: Fault) -> String {
    format!("{} (in {site})", Message { name: variable, fault })
}

/// Panics with the message for `fault`.
#[cfg(not(omp_device))]
#[cold]
#[inline(never)]
pub fn raise(site: &'static Site, variable: &'static str, fault: Fault) -> ! {
    panic!("{}", describe(site, variable, fault))
}

/// Ends the kernel, and has the host panic with the message for `fault`.
#[cfg(omp_device)]
#[inline(always)]
pub fn raise(site: &'static Site, variable: &'static str, fault: Fault) -> ! {
    let outer = if let Fault::Enclosed(outer) = fault { Some(outer) } else { None };
    crate::inside::report(site, outer, variable, fault)
}

/// A variable of a directive, as a fault names it.
#[derive(Debug)]
pub struct Blame {
    /// The directive.
    pub site: &'static Site,
    /// The variable, as the user wrote it.
    pub variable: &'static str,
}

impl Blame {
    /// See [`raise`].
    #[cold]
    #[inline(never)]
    pub fn raise(&self, fault: Fault) -> ! {
        raise(self.site, self.variable, fault)
    }
}

struct Message<'a> {
    name: &'a str,
    fault: Fault,
}

impl fmt::Display for Message<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.name;
        match self.fault {
            Fault::OutOfBounds { index, len } => {
                write!(f, "index out of bounds: the len of `{name}` is {len} but the index is {index}")
            }
            Fault::OutsideWindow { index } => write!(
                f,
                "index {index} of `{name}` lies outside the part that this iteration owns; correct the subscript, or \
                 add `disjoint({name})` to have each element checked"
            ),
            Fault::IterationsOverlap { index } => write!(
                f,
                "two iterations reach index {index} of `{name}`, and one of them may write it; write to a second \
                 array, or add `disjoint({name})` if a guard keeps them apart"
            ),
            Fault::PartsCoincide { index } => write!(
                f,
                "two subscripts of `{name}` are both {index}, and the loop writes through one of them; spell them \
                 alike, or read from a copy"
            ),
            Fault::StatedOverlap { index } => write!(
                f,
                "index {index} of `{name}` lies in the part that `disjoint` gives to one iteration, and another \
                 reaches it too; make the parts distinct, or update `{name}` under `atomic` or a `reduction`"
            ),
            Fault::ThreadsOverlap { index } => write!(
                f,
                "two threads reach index {index} of `{name}`, and one of them writes it, against `disjoint({name})`; \
                 write to a second array, or update `{name}` under `atomic` or a `reduction`"
            ),
            Fault::MissingSink { index } => write!(
                f,
                "index {index} of `{name}` is written by one iteration and reached by another that has not waited \
                 for it; add the `doacross!(sink: ..)` that names the writer, or read from a copy of `{name}`"
            ),
            Fault::WriteAfterSource => write!(
                f,
                "`{name}` is written after `doacross!(source)`, when others may read it; move the write before it"
            ),
            Fault::SinkNotEarlier => {
                f.write_str("`doacross!(sink: ..)` would wait for ever; it must name an earlier iteration")
            }
            Fault::OutsideSection { index } => {
                write!(f, "index {index} of `{name}` lies outside the section that `reduction` lists; widen it")
            }
            Fault::NotMapped { index } => {
                write!(f, "index {index} of `{name}` lies outside the section that is mapped; widen it")
            }
            Fault::StaticBorrowed => write!(
                f,
                "`{name}` is already borrowed, and one of the two uses writes it; write it on one thread at a time, \
                 or under `critical`, and end an earlier use with a `let` statement of its own"
            ),
            Fault::WrongDeviceType => write!(f, "`{name}` does not exist here; drop its `device_type` clause"),
            Fault::MissingBarrier => write!(
                f,
                "`{name}` is written and then used in another way with no barrier between; add `omp::barrier!()`"
            ),
            Fault::StillBorrowed => write!(
                f,
                "`{name}` is about to be written while a thread still borrows it; end the borrow, or copy the value"
            ),
            Fault::RightsDiffer => write!(
                f,
                "the threads disagree on how `{name}` is shared; all must reach the same constructs, with the same \
                 bounds and subscripts, and have `omp::barrier!()` between different uses"
            ),
            Fault::ConstructsDiffer => f.write_str(
                "the threads of a team reached different constructs; all must meet the same barriers and \
                 worksharing constructs in the same order, with the same bounds",
            ),
            Fault::Enclosed(outer) => write!(
                f,
                "the whole team must reach this construct, but it is inside {outer}; move it out, or give it a \
                 `parallel` region of its own"
            ),
            Fault::InsideTeams => f.write_str("this construct needs a `parallel` region between it and `teams`"),
            Fault::TeamsCannotWait => f.write_str(
                "the teams would have to wait for each other here, which on a device they cannot; end the `target` \
                 region after the loop that writes, and start another",
            ),
            Fault::CriticalReentered => f.write_str(
                "this thread is already in a `critical` section of the same name; give the inner one another name",
            ),
            Fault::OrderedTwice => f.write_str("an iteration may run only one `ordered` block; merge the two"),
            Fault::NotOrdered => f.write_str("the enclosing loop needs the `ordered` clause"),
            Fault::OrderedEnclosed => f.write_str(
                "`ordered` could wait for ever inside another construct, such as `critical`; put it outermost",
            ),
            Fault::PanicCaught => f.write_str(
                "a panic was caught around a loop with `ordered`, whose other iterations cannot go on; catch it \
                 inside the iteration or outside the region",
            ),
            Fault::TooManyIterations => f.write_str("the loop has more than 2^64 - 1 iterations; collapse fewer loops"),
            Fault::BadSection { start, end } => write!(f, "the range {start}..{end} of `{name}` ends before it starts"),
            Fault::NoDependence => {
                write!(f, "the task touches a part of `{name}` that it does not depend on; list it in `depend`")
            }
            Fault::DependenceOnlyReads => {
                write!(f, "the task writes a part of `{name}` that it may only read; list it in `depend(inout: ..)`")
            }
            Fault::DependencesAlias => write!(
                f,
                "the task borrows two parts of `{name}` that overlap, one of them mutably; make them distinct, or \
                 copy the one that is read"
            ),
            Fault::NoTaskgroup => f.write_str("the task is in no `taskgroup`; put one around the tasks to cancel"),
            Fault::FulfilledTwice => f.write_str("the task's event has already been fulfilled"),
            Fault::EventLost => {
                write!(f, "the event `{name}` was dropped, so its task could never complete; call `{name}.fulfill()`")
            }
            Fault::NotPositive => write!(f, "the value of `{name}` must be positive"),
            Fault::TooManyThreads { asked, limit } => {
                write!(f, "`{name}` asks for {asked}, and the limit is {limit}")
            }
        }
    }
}
