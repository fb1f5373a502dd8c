//! How a thread queues tasks, and finds some to run while it waits.

use std::ptr::NonNull;

use super::deque::CAPACITY;
use super::job::{Header, Job};
use super::local::Frame;
use super::pool::{Lane, Pool};
use crate::site::Site;
use crate::team::{Member, Patience, Session, context};

/// The tasks that a waiting thread may run.
#[derive(Clone, Copy)]
pub(crate) struct Reach {
    /// The task that waits. It is null at a barrier, where any task will do.
    ancestor: *const Frame,
    /// Whether the wait is for dependences, which its children without any cannot bring nearer.
    dependent: bool,
}

impl Reach {
    pub(crate) const ANY: Self = Self { ancestor: std::ptr::null(), dependent: false };

    pub(crate) fn below(ancestor: &Frame, dependent: bool) -> Self {
        Self { ancestor, dependent }
    }

    /// # Safety
    /// The task does not start during the call.
    unsafe fn covers(self, task: NonNull<Header>) -> bool {
        // SAFETY: the family and the ancestors of a task that has not started are alive.
        self.ancestor.is_null()
            || unsafe {
                let task = task.as_ref();
                match (*task.family).parent {
                    parent if parent == self.ancestor => !self.dependent || task.node.is_some(),
                    parent => Frame::descends(parent, self.ancestor),
                }
            }
    }
}

/// The calling thread, as one of those that serve a pool.
#[derive(Clone, Copy)]
pub(crate) struct Worker<'a> {
    /// What tasks on this thread see as their region.
    pub(crate) member: &'a Member,
    pub(crate) pool: &'a Pool,
    pub(crate) lane: &'a Lane,
}

impl<'a> Worker<'a> {
    /// `member` in the pool of its team, which this opens if need be.
    pub(crate) fn seated(member: &'a Member) -> Self {
        Self::attached(member).unwrap_or_else(|| {
            let pool = &**member.open_pool();
            let lane = &pool.lanes[member.number()];
            member.tasks.pool.set(Some(pool.into()));
            member.tasks.lane.set(Some(lane.into()));
            member.review();
            Self { member, pool, lane }
        })
    }

    #[inline]
    pub(crate) fn attached(member: &'a Member) -> Option<Self> {
        let (pool, lane) = (member.tasks.pool.get()?, member.tasks.lane.get()?);
        // SAFETY: a team keeps its pool while any member of it runs.
        Some(unsafe { Self { member, pool: pool.as_ref(), lane: lane.as_ref() } })
    }

    /// The worker that has queued the tasks of `member` so far.
    #[inline]
    pub(crate) fn at_hand(member: &'a Member) -> Option<Self> {
        // SAFETY: a session ends with the last guard of the task that began it, and no worker is used after that.
        Self::attached(member).or_else(|| Self::attached(unsafe { member.tasks.session.get()?.as_ref() }.member()))
    }

    /// The worker for a new task of `member`, unless no other thread could run it.
    #[inline]
    pub(crate) fn among_others(member: &'a Member, site: &'static Site) -> Option<Self> {
        match Self::at_hand(member) {
            None if member.tasks.plain.get() || member.works_alone() => None,
            None if Self::engage(member, site).pool.size() == 1 => {
                // No thread could be started, and the caller may list no family that would end the session.
                member.end_session();
                None
            }
            _ => Self::at_hand(member).filter(|worker| worker.pool.size() > 1),
        }
    }

    /// The worker for a task that must be queued. The caller lists a family before its task goes on.
    pub(crate) fn engage(member: &'a Member, site: &'static Site) -> Self {
        if let Some(worker) = Self::at_hand(member) {
            return worker;
        }
        if member.shares_tasks() {
            return Self::seated(member);
        }
        // SAFETY: `end_session` runs before the current task ends.
        let session = NonNull::from(Box::leak(unsafe { Session::begin(member, site) }));
        member.tasks.session.set(Some(session));
        member.tasks.plain.set(false);
        // SAFETY: as in `at_hand`.
        Self::seated(unsafe { session.as_ref() }.member())
    }

    /// Room for a new task, if the deque holds fewer than `per_thread` for each thread of the team. A thread that is
    /// unwinding has none: a guard that it drops could not tell whether to resume the panic of a task.
    #[inline]
    pub(crate) fn room(self, per_thread: u64) -> Option<Room<'a>> {
        let queued = self.lane.deque.len();
        let has_room = queued < CAPACITY.min(per_thread * self.pool.size() as u64) && !std::thread::panicking();
        has_room.then_some(Room { worker: self, queued })
    }

    /// Queues a task that is ready.
    pub(crate) fn offer(self, job: Job, priority: usize) {
        if priority > 0 || self.lane.deque.len() == CAPACITY {
            return self.pool.share(job, priority);
        }
        // SAFETY: the lane is this thread's, and has room.
        unsafe { self.lane.deque.push(job.0) };
        self.pool.announce();
    }

    /// Runs tasks until `done` holds. Whoever makes it hold must wake this thread.
    pub(crate) fn help(self, reach: Reach, done: &mut dyn FnMut() -> bool) {
        let mut next = None;
        while !done() {
            if let Some(job) = next.take_if(|_| self.pool.has_shared()) {
                self.offer(job, 0);
            }
            next = next.or_else(|| self.take_near(reach)).or_else(|| self.seek(reach, done));
            next = next.and_then(|job| self.execute(job));
        }
        if let Some(job) = next {
            self.offer(job, 0);
        }
    }

    /// Runs one task, if one is there for the taking.
    pub(crate) fn help_once(self, reach: Reach) -> bool {
        let job = self.take_near(reach).or_else(|| self.steal(reach));
        job.map(|job| self.execute(job).map(|next| self.offer(next, 0))).is_some()
    }

    fn take_shared(self, reach: Reach) -> Option<Job> {
        // SAFETY: the job is in the queue, which is locked.
        self.pool.take_shared(|job| unsafe { reach.covers(job.0) })
    }

    fn take_near(self, reach: Reach) -> Option<Job> {
        self.take_shared(reach).or_else(|| {
            // SAFETY: the lane is this thread's.
            let job = Job(unsafe { self.lane.deque.pop() }?);
            // SAFETY: this thread holds the job.
            if unsafe { reach.covers(job.0) } {
                return Some(job);
            }
            self.offer(job, 0);
            if reach.dependent { self.search([self.lane], reach) } else { None }
        })
    }

    /// The other lanes, from the next one on: neighbours share caches, and no two thieves start at the same victim.
    fn victims(self) -> impl Iterator<Item = &'a Lane> {
        let (before, after) = self.pool.lanes.split_at(self.member.number());
        after[1..].iter().chain(before)
    }

    fn steal(self, reach: Reach) -> Option<Job> {
        // SAFETY: a job stays queued while a thief looks at it.
        self.victims().find_map(|lane| lane.deque.steal(|task| unsafe { reach.covers(task) })).map(Job)
    }

    fn search(self, lanes: impl IntoIterator<Item = &'a Lane>, reach: Reach) -> Option<Job> {
        // SAFETY: a job stays queued while a thief looks at it.
        lanes.into_iter().find_map(|lane| lane.deque.search(|task| unsafe { reach.covers(task) })).map(Job)
    }

    /// Waits for a job, or for a reason to look again.
    fn seek(self, reach: Reach, done: &mut dyn FnMut() -> bool) -> Option<Job> {
        let mut job = None;
        let found = || {
            done() || {
                job = self.take_shared(reach).or_else(|| self.steal(reach));
                job.is_some()
            }
        };
        if self.member.patience.poll(found) {
            return job;
        }
        let rung = self.pool.set_alarm();
        job = self.take_shared(reach).or_else(|| self.search(&self.pool.lanes, reach));
        if job.is_none() {
            self.lane.sleeper().wait(Patience::NONE, || done() || rung());
        }
        job
    }
}

/// Space in the calling thread's deque.
pub(crate) struct Room<'a> {
    worker: Worker<'a>,
    queued: u64,
}

impl Room<'_> {
    #[inline]
    pub(crate) fn fill(self, job: Job) {
        let Worker { pool, lane, .. } = self.worker;
        // SAFETY: the lane is this thread's, which has queued nothing since it found room.
        unsafe { lane.deque.push(job.0) };
        if self.queued == 0 { pool.announce() } else { pool.announce_after_fence() }
    }
}

impl Member {
    /// The number of threads that may run the tasks of this one.
    pub(crate) fn task_threads(&self) -> usize {
        match Worker::at_hand(self) {
            Some(worker) => worker.pool.size(),
            None if self.shares_tasks() => self.size(),
            None if self.works_alone() => 1,
            None => self.icvs.get().threads as usize,
        }
    }

    /// Lets go of the team that [`Worker::engage`] borrowed, once the task that needed it has no children.
    pub(crate) fn end_session(&self) {
        if let Some(session) = self.tasks.session.take() {
            // SAFETY: `engage` leaked the box, and all that ran on its member has ended.
            drop(unsafe { Box::from_raw(session.as_ptr()) });
        }
    }
}

/// `taskyield!()`: runs a descendant of the current task if one is ready, and otherwise lets another thread run.
#[inline]
pub fn taskyield() {
    if !cfg!(omp_device) {
        context::with(|member| {
            let reach = Reach::below(member.tasks.frame(), false);
            if !Worker::at_hand(member).is_some_and(|worker| worker.help_once(reach)) {
                // A task that yields in a loop may be waiting for a thread that has panicked.
                member.leave_if_stopped();
                crate::sync::thread::yield_now();
            }
        });
    }
}
