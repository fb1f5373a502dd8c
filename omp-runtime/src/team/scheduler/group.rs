//! `taskgroup`, as far as it can be cancelled. The guards in its block do the waiting.

use std::marker::PhantomData;
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::env;
use crate::fault::{Fault, raise};
use crate::site::Site;
use crate::team::context;

/// The state of a `taskgroup`.
#[derive(Default)]
pub struct Group {
    cancelled: AtomicBool,
    outer: *const Group,
}

impl Group {
    /// Puts the tasks that the current task creates in this group, until the guard is dropped.
    ///
    /// # Safety
    /// The current task drops the guard, after those tasks have ended and before any older guard.
    #[inline]
    pub unsafe fn enter(&mut self) -> GroupGuard<'_> {
        let outer = (!cfg!(omp_device) && env::settings().cancellation).then(|| {
            context::with(|member| {
                self.outer = member.tasks.group.get();
                let outer = member.tasks.group.replace(ptr::from_ref(self));
                member.tasks.plain.set(false);
                outer
            })
        });
        GroupGuard { outer, group: PhantomData }
    }

    /// Whether `group`, which may be null, or a group around it has been cancelled.
    ///
    /// # Safety
    /// The group has not ended.
    #[inline]
    pub(crate) unsafe fn is_cancelled(group: *const Group) -> bool {
        // SAFETY: a group outlives those in it.
        std::iter::successors(unsafe { group.as_ref() }, |group| unsafe { group.outer.as_ref() })
            .any(|group| group.cancelled.load(Ordering::Relaxed))
    }
}

/// See [`Group::enter`].
#[must_use]
pub struct GroupGuard<'group> {
    /// `None` if nothing can be cancelled.
    outer: Option<*const Group>,
    group: PhantomData<&'group Group>,
}

impl Drop for GroupGuard<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Some(outer) = self.outer.filter(|_| !cfg!(omp_device)) {
            context::with(|member| {
                member.tasks.group.set(outer);
                member.review();
            });
        }
    }
}

/// `cancel!(taskgroup)`, which without `condition` is only a cancellation point. Returns whether the task is to end.
#[inline]
pub fn cancel(site: &'static Site, condition: bool) -> bool {
    if !cfg!(omp_device) && condition && env::settings().cancellation {
        // SAFETY: the group of a running task has not ended.
        match unsafe { context::with(|member| member.tasks.group.get()).as_ref() } {
            Some(group) => group.cancelled.store(true, Ordering::Relaxed),
            None => raise(site, "", Fault::NoTaskgroup),
        }
    }
    is_cancelled()
}

/// `cancellation_point!(taskgroup)`. Returns whether the task is to end.
#[inline]
pub fn is_cancelled() -> bool {
    !cfg!(omp_device)
        && context::with(|member| {
            member.leave_if_stopped();
            // SAFETY: the group of a running task has not ended.
            unsafe { Group::is_cancelled(member.tasks.group.get()) }
        })
}
