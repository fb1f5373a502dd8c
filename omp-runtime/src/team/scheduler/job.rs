//! A task that waits for a thread, and how that thread runs it.

use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::NonNull;

use super::family::Family;
use super::group::Group;
use super::help::Worker;
use super::local::Ambient;
use super::node::Node;
use super::pace::Pace;
use crate::site::Site;
use crate::sync::Arc;

/// The start of a [`Task`], whatever its body.
pub(crate) struct Header {
    /// Runs the body, or only drops it, and frees the task if it is boxed.
    pub(crate) consume: unsafe fn(NonNull<Header>, bool),
    pub(crate) site: &'static Site,
    pub(crate) family: *const Family,
    pub(crate) ambient: Option<Ambient>,
    /// Its place in the graph of dependences.
    pub(crate) node: Option<Arc<Node>>,
    /// Where to report how long the body took.
    pub(crate) pace: Option<NonNull<Pace>>,
}

#[repr(C)]
pub(crate) struct Task<F> {
    pub(crate) header: ManuallyDrop<Header>,
    pub(crate) body: F,
}

impl<F: FnOnce()> Task<F> {
    /// # Safety
    /// `this` heads a `Self` on a stack, which is consumed once.
    pub(crate) unsafe fn consume_in_place(this: NonNull<Header>, run: bool) {
        // SAFETY: the caller's promise.
        let body = unsafe { (&raw const (*this.cast::<Self>().as_ptr()).body).read() };
        if run {
            body();
        }
    }

    /// # Safety
    /// `this` heads a boxed `Self`, which is consumed once.
    pub(crate) unsafe fn consume_box(this: NonNull<Header>, run: bool) {
        // SAFETY: the caller's promise.
        let body = unsafe { Box::from_raw(this.cast::<Self>().as_ptr()) }.body;
        if run {
            body();
        }
    }
}

/// The sole right to run a task. Its family has counted it as started, and waits for it.
pub(crate) struct Job(pub(crate) NonNull<Header>);

// SAFETY: only bodies that are `Send` are queued, and what a header points to is made to be read by the whole team.
unsafe impl Send for Job {}

impl Worker<'_> {
    /// Runs `job`, and returns one of the tasks that this released. The others are queued.
    pub(crate) fn execute(self, job: Job) -> Option<Job> {
        // SAFETY: the job owns its header, and `consume` does not drop it.
        let Header { consume, site, family, ambient, node, pace } = unsafe { job.0.read() };
        // SAFETY: the family, with its scope and its group, lasts until the task is counted as finished below.
        let (relatives, pace, cancelled) = unsafe {
            (&*family, pace.map(|pace| pace.as_ref()), ambient.is_some_and(|it| Group::is_cancelled(it.group)))
        };
        let skipped =
            relatives.has_failed() || self.member.has_stopped() || node.as_ref().is_some_and(|it| it.is_doomed());
        // SAFETY: `consume` was stored with the task, and `run_under` calls this once.
        let mut body = || Pace::sample(pace, || unsafe { consume(job.0, !skipped && !cancelled) });
        let run = || self.member.run_under(relatives.parent, site, ambient, &mut body);
        let panicked = catch_unwind(AssertUnwindSafe(run)).map_err(|payload| relatives.fail(payload)).is_err();
        if skipped {
            relatives.skip();
        }
        let mut next = None;
        if let Some(node) = node {
            node.complete(skipped || panicked, &mut |job, priority| {
                if next.is_none() && priority == 0 { next = Some(job) } else { self.offer(job, priority) }
            });
        }
        // SAFETY: the task was counted when its job was made, and is gone.
        unsafe { Family::finish(family, self.lane) };
        next
    }
}
