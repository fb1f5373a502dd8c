//! A task that stays on its creator's stack.

use std::marker::PhantomData;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ptr::NonNull;

use super::clauses::Clauses;
use crate::site::Site;
use crate::team::scheduler::family::{Family, Watch};
use crate::team::scheduler::help::{Room, Worker};
use crate::team::scheduler::job::{Header, Job, Task};
use crate::team::scheduler::local::{Ambient, run_here};
use crate::team::{Member, context};

/// A recursion queues its largest tasks first, so a few for each thread keep the team busy.
const QUEUED_PER_THREAD: u64 = 2;

#[repr(C)]
struct Contents<F> {
    task: Task<F>,
    family: Family,
    watch: Watch,
}

/// Room for one task whose body is an `F`.
pub struct Slot<F>(MaybeUninit<Contents<F>>);

impl<F: FnOnce() + Send> Slot<F> {
    /// An empty slot.
    #[inline]
    #[expect(clippy::new_without_default, reason = "only expansions make one")]
    pub fn new() -> Self {
        Self(MaybeUninit::uninit())
    }

    /// Starts `body` as a task. Its priority is not looked at.
    ///
    /// # Safety
    /// The guard is dropped or waited for by the task that calls this, before any older guard of that task.
    #[inline]
    pub unsafe fn spawn(&mut self, site: &'static Site, clauses: Clauses, body: F) -> SlotGuard<'_, F> {
        let mut guard = SlotGuard { queued: None, borrows: PhantomData };
        if cfg!(omp_device) || clauses.undeferred {
            run_here(site, clauses.is_final, body);
            return guard;
        }
        // SAFETY: the borrow ends with this call.
        let member = unsafe { context::current() };
        if !member.tasks.plain.get() || clauses.is_final {
            guard.queued = self.spawn_slowly(member, site, clauses.is_final, body);
        } else if let Some(worker) = Worker::attached(member)
            && let Some(room) = worker.room(QUEUED_PER_THREAD)
        {
            guard.queued = Some(self.queue(member, worker, room, site, None, body));
        } else {
            member.run_plainly(site, body);
        }
        guard
    }

    #[inline(never)]
    fn spawn_slowly(
        &mut self,
        member: &Member,
        site: &'static Site,
        is_final: bool,
        body: F,
    ) -> Option<NonNull<Contents<F>>> {
        if !member.tasks.is_final.get()
            && let Some(worker) = Worker::among_others(member, site)
            && let Some(room) = worker.room(QUEUED_PER_THREAD)
        {
            return Some(self.queue(member, worker, room, site, member.bequest(is_final), body));
        }
        run_here(site, is_final, body);
        None
    }

    #[inline(always)]
    fn queue(
        &mut self,
        member: &Member,
        worker: Worker<'_>,
        room: Room<'_>,
        site: &'static Site,
        ambient: Option<Ambient>,
        body: F,
    ) -> NonNull<Contents<F>> {
        let (contents, frame) = (NonNull::from(&mut self.0).cast::<Contents<F>>(), member.tasks.frame());
        // SAFETY: the slot is borrowed until the guard ends, and used only through this pointer.
        unsafe {
            let family = &raw const (*contents.as_ptr()).family;
            let header = Header { consume: Task::<F>::consume_in_place, site, family, ambient, node: None, pace: None };
            contents.write(Contents {
                task: Task { header: ManuallyDrop::new(header), body },
                family: Family::new(frame, worker.lane.into()),
                watch: Watch::after(frame, family, 1),
            });
            frame.newest.set(&raw const (*contents.as_ptr()).watch);
        }
        room.fill(Job(contents.cast()));
        contents
    }
}

/// Holds the borrows of a [`Slot`]'s task, and waits for it when dropped.
#[must_use]
pub struct SlotGuard<'slot, F: FnOnce()> {
    /// `None` if the task has already run.
    queued: Option<NonNull<Contents<F>>>,
    borrows: PhantomData<&'slot mut Slot<F>>,
}

impl<F: FnOnce()> SlotGuard<'_, F> {
    /// Waits for the task, or runs it if no other thread has taken it.
    #[inline]
    pub fn wait(self) {
        let Some(contents) = ManuallyDrop::new(self).queued.filter(|_| !cfg!(omp_device)) else { return };
        // SAFETY: the borrow ends with this call. The record belongs to this thread.
        let (member, watch) = unsafe { (context::current(), &(*contents.as_ptr()).watch) };
        // SAFETY: nothing writes a header, and the lane is this thread's.
        let (header, taken) = unsafe {
            let header = contents.cast::<Header>().as_ref();
            let lane = member.tasks.lane.get().filter(|_| member.tasks.plain.get() && header.ambient.is_none());
            (header, lane.is_some_and(|lane| lane.as_ref().deque.take_back(contents.cast())))
        };
        if taken {
            watch.unlist(member.tasks.frame());
            // SAFETY: this thread has taken the task, which nothing else refers to now.
            member.run_plainly(header.site, || unsafe { Task::<F>::consume_in_place(contents.cast(), true) });
        } else {
            watch.close(member, false);
        }
    }
}

impl<F: FnOnce()> Drop for SlotGuard<'_, F> {
    #[inline]
    fn drop(&mut self) {
        if let Some(contents) = self.queued.filter(|_| !cfg!(omp_device)) {
            // SAFETY: the record belongs to this thread.
            unsafe { &(*contents.as_ptr()).watch }.close_early();
        }
    }
}
