//! The policies that give each thread of a team its place.

use std::cell::Cell;
use std::num::NonZeroU16;
use std::ops::Range;
use std::sync::Once;

use super::places;
use crate::env::topology::os;
use crate::env::{ProcBind, settings, warn};

/// A thread's place, and the partition of places that its teams may use. The default is unbound, with all places.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Placement(Option<Bound>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Bound {
    place: u16,
    partition_start: u16,
    partition_len: NonZeroU16,
}

impl Placement {
    /// The placement of thread `thread_num` in a team of `team_size` that a thread with this placement starts.
    #[inline]
    #[must_use]
    pub fn child(self, policy: ProcBind, thread_num: usize, team_size: usize) -> Placement {
        if cfg!(omp_device) || policy == ProcBind::False || settings().never_bind {
            return self;
        }
        self.child_among(places().len(), policy, thread_num, team_size)
    }

    pub(in crate::env) fn child_among(
        self,
        num_places: usize,
        policy: ProcBind,
        thread_num: usize,
        team_size: usize,
    ) -> Placement {
        let partition = self.partition(num_places);
        let (start, len) = (partition.start, partition.len());
        let parent = self.place().map_or(0, |place| place - start);
        // With more threads than places, neighbouring threads share one.
        let next_to_parent = (parent + if team_size > len { thread_num * len / team_size } else { thread_num }) % len;
        let (place, partition) = match policy {
            ProcBind::False | ProcBind::Primary => (parent, 0..len),
            ProcBind::Close => (next_to_parent, 0..len),
            ProcBind::Spread | ProcBind::True if team_size >= len => {
                (next_to_parent, next_to_parent..next_to_parent + 1)
            }
            ProcBind::Spread | ProcBind::True => {
                let part = (parent * team_size / len + thread_num) % team_size;
                let part = (part * len).div_ceil(team_size)..((part + 1) * len).div_ceil(team_size);
                (if thread_num == 0 { parent } else { part.start }, part)
            }
        };
        Placement(NonZeroU16::new(partition.len() as u16).map(|partition_len| Bound {
            place: (start + place) as u16,
            partition_start: (start + partition.start) as u16,
            partition_len,
        }))
    }

    /// Moves the calling thread to this placement.
    pub fn bind(self) {
        let settings = settings();
        // Under `OMP_PROC_BIND` a thread keeps its place between regions, which saves two system calls in each.
        let stays = self.place().is_none() && settings.initial.proc_bind != ProcBind::False;
        if stays || BOUND_TO.replace(self.place()) == self.place() {
            return;
        }
        let processors = self.place().map_or(settings.places.all_processors(), |place| &places()[place]);
        if let Err(error) = os::set_affinity(processors) {
            static WARNED: Once = Once::new();
            WARNED.call_once(|| warn(format_args!("threads cannot be bound to their places: {error}")));
        }
    }

    pub(crate) fn place(self) -> Option<usize> {
        self.0.map(|bound| bound.place.into())
    }

    pub(crate) fn partition(self, num_places: usize) -> Range<usize> {
        self.0.map_or(0..num_places, |bound| {
            let start = usize::from(bound.partition_start);
            start..start + usize::from(bound.partition_len.get())
        })
    }
}

thread_local! {
    /// The place that the operating system keeps this thread on.
    static BOUND_TO: Cell<Option<usize>> = const { Cell::new(None) };
}
