//! The tasks that one guard waits for, and `taskwait`.

use std::any::Any;
use std::cell::Cell;
use std::panic::resume_unwind;
use std::ptr::{self, NonNull};

use super::help::{Reach, Worker};
use super::local::Frame;
use super::pool::Lane;
use crate::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};
use crate::team::{Member, context};

type Payload = Box<dyn Any + Send>;

/// The failure of a family whose tasks did not all run, for a cause that is kept elsewhere.
const SKIPPED: *mut Payload = ptr::dangling_mut();

/// What the tasks of a family read and report to.
pub(crate) struct Family {
    /// The task that created them.
    pub(crate) parent: *const Frame,
    /// The lane of that task's thread.
    waiter: NonNull<Lane>,
    /// Null, [`SKIPPED`], or the first panic in a box.
    failure: AtomicPtr<Payload>,
    finished: AtomicUsize,
}

impl Family {
    #[inline]
    pub(crate) fn new(parent: &Frame, waiter: NonNull<Lane>) -> Self {
        Self { parent, waiter, failure: AtomicPtr::default(), finished: AtomicUsize::new(0) }
    }

    #[inline]
    pub(crate) fn finished(&self) -> usize {
        self.finished.load(Ordering::Acquire)
    }

    #[inline]
    pub(crate) fn has_failed(&self) -> bool {
        !self.failure.load(Ordering::Relaxed).is_null()
    }

    /// Keeps `payload`, if it is the first panic.
    #[cold]
    pub(crate) fn fail(&self, payload: Payload) {
        let payload = Box::into_raw(Box::new(payload));
        let first = |kept: *mut Payload| (kept.is_null() || kept == SKIPPED).then_some(payload);
        if self.failure.fetch_update(Ordering::Release, Ordering::Relaxed, first).is_err() {
            // SAFETY: the box was made above, and not shared.
            discard(*unsafe { Box::from_raw(payload) });
        }
    }

    /// Notes that a task was dropped unrun.
    #[cold]
    pub(crate) fn skip(&self) {
        _ = self.failure.compare_exchange(ptr::null_mut(), SKIPPED, Ordering::Relaxed, Ordering::Relaxed);
    }

    /// Counts a task as finished, on the thread of `lane`.
    ///
    /// # Safety
    /// The task was counted as started, and nothing of it or of the family is touched afterwards.
    pub(crate) unsafe fn finish(this: *const Self, lane: &Lane) {
        // SAFETY: the family lasts until the count is reached, and a lane as long as its pool.
        let waiter = unsafe {
            let waiter = (*this).waiter.as_ref();
            (*this).finished.fetch_add(1, Ordering::Release);
            waiter
        };
        if !ptr::eq(waiter, lane) {
            waiter.wake();
        }
    }

    /// The panic of a task, once. The family stays failed.
    fn take_panic(&self) -> Option<Payload> {
        let kept = self.has_failed().then(|| self.failure.swap(SKIPPED, Ordering::Acquire))?;
        // SAFETY: `fail` stored a box, and the swap gave it to this thread alone.
        (kept != SKIPPED).then(|| *unsafe { Box::from_raw(kept) })
    }
}

/// Drops a panic that nobody will see. A panic in its destructor must not cut a wait short.
fn discard(payload: Payload) {
    std::mem::forget(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| drop(payload))));
}

/// The creator's record of a family, in the list of its task.
pub(crate) struct Watch {
    older: *const Watch,
    /// Null until a task is queued.
    pub(crate) family: Cell<*const Family>,
    pub(crate) started: Cell<usize>,
}

impl Watch {
    /// A record that is to follow the newest one of `frame`.
    #[inline]
    pub(crate) fn after(frame: &Frame, family: *const Family, started: usize) -> Self {
        Self { older: frame.newest.get(), family: Cell::new(family), started: Cell::new(started) }
    }

    fn family(&self) -> Option<&Family> {
        // SAFETY: a family and its record are parts of one slot or scope.
        unsafe { self.family.get().as_ref() }
    }

    fn is_done(&self) -> bool {
        self.family().is_none_or(|family| family.finished() == self.started.get())
    }

    /// Takes the record, which is the newest, off the list of `frame`.
    #[inline]
    pub(crate) fn unlist(&self, frame: &Frame) {
        debug_assert!(ptr::eq(frame.newest.get(), self), "guards end in the reverse order of their start");
        frame.newest.set(self.older);
    }

    /// [`Self::close`] for a guard that is dropped, by a jump or a panic.
    #[cold]
    pub(crate) fn close_early(&self) {
        context::with(|member| self.close(member, std::thread::panicking()));
    }

    /// Waits for the family and takes it off the list. Unless the thread is `unwinding`, a failure resumes here.
    pub(crate) fn close(&self, member: &Member, unwinding: bool) {
        member.work_until(false, unwinding, &mut || self.is_done());
        self.unlist(member.tasks.frame());
        let failed = self.family().filter(|family| family.has_failed());
        let panic = failed.and_then(Family::take_panic);
        if self.older.is_null() {
            member.end_session();
        }
        match panic {
            Some(payload) if unwinding => discard(payload),
            Some(payload) => resume_unwind(payload),
            None if failed.is_some() && !unwinding => member.resume_failure(),
            None => {}
        }
    }
}

impl Member {
    fn watches(&self) -> impl Iterator<Item = &Watch> {
        // SAFETY: a record stays in place while it is listed, and only this thread changes the list.
        std::iter::successors(unsafe { self.tasks.frame().newest.get().as_ref() }, |watch| unsafe {
            watch.older.as_ref()
        })
    }

    fn has_failed_child(&self) -> bool {
        self.watches().filter_map(Watch::family).any(Family::has_failed)
    }

    /// Runs descendants of the current task until `done` holds. With `dependent`, children that have no dependence
    /// are left alone.
    pub(crate) fn work_until(&self, dependent: bool, unwinding: bool, done: &mut dyn FnMut() -> bool) {
        if done() {
            return;
        }
        let worker = Worker::at_hand(self).expect("a task that has not finished was queued in a pool");
        let reach = Reach::below(self.tasks.frame(), dependent);
        // After a failure, the code that was to fulfil an event may never run.
        let hopeless = || worker.pool.has_events() && (unwinding || self.has_stopped() || self.has_failed_child());
        let mut lost_hope = false;
        worker.help(reach, &mut || {
            lost_hope = lost_hope || hopeless();
            lost_hope || done()
        });
        if lost_hope {
            worker.pool.abandon_events(self.tasks.frame());
            worker.help(reach, done);
        }
    }

    /// Waits for all children of the current task.
    #[inline]
    pub(crate) fn wait_for_children(&self) {
        #[inline(never)]
        fn wait(member: &Member) {
            member.work_until(false, false, &mut || member.watches().all(Watch::is_done));
            if member.has_failed_child() {
                member.resume_failure();
            }
        }
        if !cfg!(omp_device) && !self.tasks.frame().newest.get().is_null() {
            wait(self);
        }
    }

    /// Unwinds for the cause that kept a child of the current task from finishing.
    #[cold]
    pub(crate) fn resume_failure(&self) -> ! {
        self.work_until(false, true, &mut || self.watches().all(Watch::is_done));
        if let Some(payload) = self.watches().filter_map(Watch::family).find_map(Family::take_panic) {
            resume_unwind(payload);
        }
        self.leave_if_stopped();
        panic!("a task was dropped without running, because of an earlier panic");
    }
}

/// `taskwait!()`: waits for all children of the current task.
#[inline]
pub fn taskwait() {
    if !cfg!(omp_device) {
        context::with(Member::wait_for_children);
    }
}
