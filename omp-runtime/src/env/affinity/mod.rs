//! Places, and the binding of threads to them.

use super::ProcBind;

/// A thread's place, and the partition of places that its teams may use. The default is unbound, with all places.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Placement {
    place: Option<u16>,
}

impl Placement {
    /// The placement of thread `thread_num` in a team of `team_size` that a thread with this placement starts.
    #[inline]
    #[must_use]
    pub fn child(self, _policy: ProcBind, _thread_num: usize, _team_size: usize) -> Placement {
        self
    }

    /// Moves the calling thread to this placement.
    pub fn bind(self) {}
}
