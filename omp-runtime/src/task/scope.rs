//! Any number of boxed tasks under one guard.

use std::cell::OnceCell;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};

use crossbeam_utils::CachePadded;

use super::clauses::Clauses;
use super::depend::{Demands, Loans};
use crate::site::Site;
use crate::sync::Arc;
use crate::team::scheduler::family::{Family, Watch};
use crate::team::scheduler::help::{Reach, Worker};
use crate::team::scheduler::job::{Header, Job, Task};
use crate::team::scheduler::local::run_here;
use crate::team::scheduler::node::Node;
use crate::team::scheduler::pace::{Pace, Sprint};
use crate::team::{Member, context};

/// While the creator runs a long task itself, the others live on what it has queued.
const QUEUED_PER_THREAD: u64 = 64;
/// The most tasks that may be unfinished, which bounds the memory of a graph and how far ahead it is known.
const WINDOW: usize = 1 << 14;

/// What the tasks touch. The creator writes none of it as it goes.
struct Shared {
    family: Family,
    pace: Pace,
}

struct State {
    watch: Watch,
    sprint: Sprint,
    shared: OnceCell<Box<CachePadded<Shared>>>,
}

/// Room for the state of a [`ScopeGuard`].
#[derive(Default)]
pub struct Scope(Option<State>);

impl Scope {
    /// Makes a guard for tasks that borrow for `'tasks`.
    ///
    /// # Safety
    /// The guard is used only by the task that calls this, which drops it or waits for it before any older guard.
    #[inline]
    pub unsafe fn open<'tasks>(&mut self) -> ScopeGuard<'_, 'tasks> {
        let state = (!cfg!(omp_device)).then(|| {
            context::with(|member| {
                let frame = member.tasks.frame();
                let watch = Watch::after(frame, ptr::null(), 0);
                let state = State { watch, sprint: Sprint::new(), shared: OnceCell::new() };
                let state = &*self.0.insert(state);
                frame.newest.set(&raw const state.watch);
                state
            })
        });
        ScopeGuard { state, borrows: PhantomData }
    }
}

/// Holds the borrows of its tasks, and waits for them when dropped.
#[must_use]
pub struct ScopeGuard<'scope, 'tasks> {
    /// `None` on a device, where every task runs at once.
    state: Option<&'scope State>,
    borrows: PhantomData<*mut &'tasks ()>,
}

impl<'tasks> ScopeGuard<'_, 'tasks> {
    /// Starts `body` as a task, which gets the places of `loans` once the earlier tasks have let go of them.
    #[inline]
    pub fn spawn<L: Loans<Held: 'tasks>>(
        &self,
        site: &'static Site,
        clauses: Clauses,
        loans: L,
        body: impl FnOnce(&mut L::Held) + Send + 'tasks,
    ) {
        // SAFETY: the borrow ends with this call.
        let worker = self.state().and_then(|state| state.admit(unsafe { context::current() }, site, clauses, &loans));
        let node = worker.and_then(|_| <dyn Demands>::node(&loans, clauses.rank()));
        // SAFETY: the demands are met, and the task ends before any other is created; or it has its node.
        let mut held = unsafe { loans.redeem() };
        match worker {
            // SAFETY: the guard holds the borrows, and both the body and the loans may go to another thread.
            Some(worker) => unsafe { self.submit(worker, site, clauses, node, move || body(&mut held)) },
            None => {
                run_here(site, clauses.is_final, || body(&mut held));
                self.state().inspect(|state| state.lap());
            }
        }
    }

    #[inline]
    fn state(&self) -> Option<&State> {
        self.state.filter(|_| !cfg!(omp_device))
    }

    /// Queues `body`, or leaves it with `node` until that is released.
    ///
    /// # Safety
    /// `body` may run on another thread, once `node` is released.
    pub(super) unsafe fn submit<F: FnOnce() + 'tasks>(
        &self,
        worker: Worker<'_>,
        site: &'static Site,
        clauses: Clauses,
        node: Option<Arc<Node>>,
        body: F,
    ) {
        let state = self.state().expect("only the host queues tasks");
        let header = state.enrol(worker, site, clauses, node.clone(), Task::<F>::consume_box);
        let job = Job(NonNull::from(Box::leak(Box::new(Task { header: ManuallyDrop::new(header), body }))).cast());
        match node {
            Some(node) => Node::launch(node, job, &mut |job, priority| worker.offer(job, priority)),
            None => worker.offer(job, clauses.rank()),
        }
    }

    /// Waits for the tasks.
    #[inline]
    pub fn wait(self) {
        if let Some(state) = ManuallyDrop::new(self).state() {
            context::with(|member| state.watch.close(member, false));
        }
    }
}

impl Drop for ScopeGuard<'_, '_> {
    #[inline]
    fn drop(&mut self) {
        if let Some(state) = self.state() {
            state.watch.close_early();
        }
    }
}

impl State {
    /// The worker that is to queue a new task. `None` if the creator is to run it, which it then may.
    fn admit<'a>(
        &self,
        member: &'a Member,
        site: &'static Site,
        clauses: Clauses,
        loans: &dyn Demands,
    ) -> Option<Worker<'a>> {
        if clauses.undeferred || member.tasks.is_final.get() {
            loans.wait();
            return None;
        }
        let worker = Worker::among_others(member, site);
        if let Some(worker) = worker.filter(|_| !self.sprint.is_on()) {
            if Pace::times(self.watch.started.get()) {
                self.take_stock(member, worker);
            }
            let is_urgent = clauses.rank() > 0 && !std::thread::panicking();
            if !self.sprint.is_on() && (is_urgent || worker.room(QUEUED_PER_THREAD).is_some()) {
                return Some(worker);
            }
        }
        if loans.are_free() {
            return None;
        }
        if let Some(shared) = self.shared.get().filter(|_| self.sprint.is_on()) {
            self.sprint.stop(&shared.pace);
        }
        Some(Worker::engage(member, site))
    }

    /// Looks at how the queued tasks are getting on. That costs a cache miss, so it is not done for each.
    fn take_stock(&self, member: &Member, worker: Worker<'_>) {
        let Some(shared) = self.shared.get() else { return };
        if shared.family.has_failed() || member.has_stopped() {
            member.resume_failure();
        }
        let unfinished = || self.watch.started.get() - shared.family.finished();
        // The tasks may be waiting for an event that the creator has yet to fulfil.
        if unfinished() >= WINDOW && !worker.pool.has_events() {
            member.work_until(false, false, &mut || unfinished() < WINDOW / 4 * 3 || worker.pool.has_events());
        }
        if self.sprint.is_due(&shared.pace) {
            let reach = Reach::below(member.tasks.frame(), false);
            self.sprint.start_when_drained(&shared.pace, unfinished, || worker.help_once(reach));
        }
    }

    #[inline]
    fn lap(&self) {
        if let Some(shared) = self.shared.get() {
            self.sprint.lap(&shared.pace);
        }
    }

    /// Counts a task as started.
    fn enrol(
        &self,
        worker: Worker<'_>,
        site: &'static Site,
        clauses: Clauses,
        node: Option<Arc<Node>>,
        consume: unsafe fn(NonNull<Header>, bool),
    ) -> Header {
        context::with(|member| {
            let shared = self.shared.get_or_init(|| {
                let family = Family::new(member.tasks.frame(), worker.lane.into());
                Box::new(CachePadded::new(Shared { family, pace: Pace::default() }))
            });
            let (family, serial) = (&raw const shared.family, self.watch.started.get());
            self.watch.family.set(family);
            self.watch.started.set(serial + 1);
            let pace = Pace::times(serial).then(|| NonNull::from(&shared.pace));
            Header { consume, site, family, ambient: member.bequest(clauses.is_final), node, pace }
        })
    }
}
