//! The ways out of a region that has been cancelled, or in which a thread has panicked.

use std::any::Any;
use std::panic::resume_unwind;

use super::member::Member;
use super::seat::Team;
use crate::fault::{Fault, raise};
use crate::site::Site;
use crate::sync::atomic::{Ordering, fence};
use crate::sync::lock;
use crate::trace::Kind;

/// Why a team leaves its region early.
#[derive(Clone, Copy)]
pub(crate) enum Stop {
    Cancelled = 1,
    Panicked = 2,
}

/// The payload with which a thread unwinds out of a region that has stopped.
pub(super) struct Left;

/// Stands for the panic that took a thread out of the loop at this site, until that reaches the end of the region.
pub(super) struct Stranded(pub(super) &'static Site);

/// See [`Member::attend`].
#[must_use]
pub struct Attendance<'a>(Option<(&'a Member, &'static Site)>);

impl Drop for Attendance<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Some((member, site)) = self.0.filter(|(member, _)| is_unwinding() && !member.has_stopped()) {
            member.stop_for_panic(Box::new(Stranded(site)));
        }
    }
}

#[inline]
fn is_unwinding() -> bool {
    !cfg!(omp_device) && std::thread::panicking()
}

impl Team {
    #[inline]
    pub(super) fn has_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed) != 0
    }
}

impl Member {
    /// Begins a loop whose iterations wait for each other, and so for any thread that is missing. The team meets
    /// first, and it stops if a panic takes this thread out of the loop, even one that is then caught.
    #[inline]
    pub fn attend(&self, site: &'static Site) -> Attendance<'_> {
        self.plain_barrier(site, Kind::Barrier);
        Attendance((!is_unwinding()).then_some((self, site)))
    }

    /// Waits for a condition that changes too often to be signalled, so it naps in place of parking. It leaves the
    /// region if that stops.
    pub(crate) fn poll_until(&self, mut ready: impl FnMut() -> bool) {
        #[cfg(omp_device)]
        return crate::inside::lock::wait_until(ready);
        let mut done = || {
            ready() || {
                self.leave_if_stopped();
                false
            }
        };
        if !self.patience.poll(&mut done) {
            while !done() {
                super::wait::nap();
            }
        }
    }

    /// Whether the region has been cancelled, or a thread of it has panicked.
    #[inline]
    pub fn has_stopped(&self) -> bool {
        self.team().is_some_and(Team::has_stopped)
    }

    #[inline]
    pub(crate) fn leave_if_stopped(&self) {
        if self.has_stopped() {
            self.leave();
        }
    }

    #[cold]
    pub(super) fn leave(&self) -> ! {
        resume_unwind(Box::new(Left))
    }

    /// Stops the team, and wakes all that wait.
    #[cold]
    pub(crate) fn stop(&self, why: Stop) {
        if let Some(team) = self.team() {
            team.stop.fetch_or(why as u8, Ordering::Relaxed);
            fence(Ordering::SeqCst);
            self.seats().iter().for_each(|seat| seat.sleeper.wake_after_fence());
        }
    }

    /// Stops the team, and keeps `payload` for the encountering thread if it is the first panic.
    #[cold]
    pub(crate) fn stop_for_panic(&self, payload: Box<dyn Any + Send>) {
        if let Some(team) = self.team()
            && !payload.is::<Left>()
        {
            let mut first = lock(&team.panic);
            if first.as_ref().is_none_or(|first| first.is::<Stranded>()) {
                *first = Some(payload);
            }
        }
        self.stop(Stop::Panicked);
    }

    /// Raises a fault that leaves the team unable to go on, even if the panic is caught.
    #[cold]
    pub(crate) fn give_up(&self, site: &'static Site, variable: &'static str, fault: Fault) -> ! {
        if !cfg!(omp_device) {
            self.leave_if_stopped();
            self.stop_for_panic(Box::new(crate::fault::describe(site, variable, fault)));
        }
        raise(site, variable, fault)
    }
}
