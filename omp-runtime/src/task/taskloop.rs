//! `taskloop`: the iterations are halved again and again, so the tasks are created in parallel and need no heap.

use std::iter::once;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use super::clauses::Clauses;
use super::scope::Scope;
use super::slot::Slot;
use crate::data::Clause;
use crate::site::Site;
use crate::space::Space;
use crate::team::scheduler::group::Group;
use crate::team::scheduler::local::undeferred;
use crate::team::{Progress, context};
use crate::worksharing::{Captures, Driver, Flow, Iteration, Job, Outcome, Worker};

/// Without a clause, there are so many tasks for each thread: enough to even out, and few enough to cost nothing.
const TASKS_PER_THREAD: u64 = 8;

/// How the iterations are divided.
#[derive(Clone, Copy)]
pub enum Division {
    /// As the runtime sees fit.
    Default,
    /// `grainsize`: at least so many to a task, and fewer than twice as many.
    Grain(u64),
    /// `grainsize(strict: ..)`: exactly so many to a task, apart from the last.
    StrictGrain(u64),
    /// `num_tasks`, strict or not: so many tasks, as even as can be.
    Tasks(u64),
}

/// The driver of a `taskloop`.
#[derive(Clone, Copy)]
pub struct Taskloop {
    /// The clauses of each task.
    pub clauses: Clauses,
    /// `grainsize` or `num_tasks`.
    pub division: Division,
    /// Whether the loop is a `taskgroup` of its own, as it is without `nogroup`.
    pub grouped: bool,
}

/// The iterations of each task: the first `longer` have one more than `length`.
#[derive(Clone, Copy, Debug)]
struct Partition {
    iterations: u64,
    tasks: u64,
    length: u64,
    longer: u64,
}

impl Partition {
    fn new(iterations: u64, division: Division, threads: impl FnOnce() -> usize) -> Self {
        let tasks = match division {
            Division::StrictGrain(length) => {
                return Self { iterations, tasks: iterations.div_ceil(length), length, longer: 0 };
            }
            Division::Grain(grain) => iterations / grain,
            Division::Tasks(tasks) => tasks,
            Division::Default => Some(threads() as u64).filter(|&it| it > 1).map_or(1, |it| it * TASKS_PER_THREAD),
        };
        let tasks = tasks.min(iterations).max(1);
        Self { iterations, tasks, length: iterations / tasks, longer: iterations % tasks }
    }

    fn chunk(self, task: u64) -> Range<u64> {
        let start = |task: u64| (task.saturating_mul(self.length) + task.min(self.longer)).min(self.iterations);
        start(task)..start(task + 1)
    }
}

struct Splitter<'a, R> {
    site: &'static Site,
    clauses: Clauses,
    task: &'a (dyn Fn(u64) -> Option<R> + Sync),
    merge: fn(&mut R, R),
    /// Spares the tasks that have not started, since the panic will leave the loop.
    has_panicked: AtomicBool,
}

struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl<R: Send> Splitter<'_, R> {
    /// Runs `tasks`, and merges the results of those that were not cancelled, in order.
    fn run(&self, tasks: Range<u64>) -> Option<R> {
        if self.has_panicked.load(Ordering::Relaxed) {
            return None;
        }
        if tasks.end - tasks.start == 1 {
            let unfinished = SetOnDrop(&self.has_panicked);
            let result = (self.task)(tasks.start);
            std::mem::forget(unfinished);
            return result;
        }
        let (middle, mut low, mut high) = (tasks.start.midpoint(tasks.end), None, None);
        let (run_low, mut run_high) = (|| low = self.run(tasks.start..middle), || high = self.run(middle..tasks.end));
        // The low half runs first, so a thread that is left alone goes through the iterations in order.
        if self.clauses.undeferred || context::with(|member| member.tasks.is_final.get() || member.task_threads() == 1)
        {
            undeferred(self.site, false, run_low);
            undeferred(self.site, false, run_high);
        } else if self.clauses.rank() > 0 {
            let mut scope = Scope::default();
            // SAFETY: the guard ends in this block.
            let guard = unsafe { scope.open() };
            guard.spawn(self.site, self.clauses, (), move |()| run_high());
            undeferred(self.site, false, run_low);
            guard.wait();
        } else {
            let mut slot = Slot::new();
            // SAFETY: the guard ends in this block.
            let guard = unsafe { slot.spawn(self.site, self.clauses, run_high) };
            undeferred(self.site, false, run_low);
            guard.wait();
        }
        low.into_iter().chain(high).reduce(|mut low, high| {
            (self.merge)(&mut low, high);
            low
        })
    }
}

impl<Item, E, C, B, X> Driver<Item, E, C, B, X> for Taskloop
where
    E: Captures + Sync,
    C: Clause<Partial: Send> + Sync,
    B: Fn(Iteration<'_>, Item, E, &mut C::State) -> Flow<X> + Sync,
    X: Send,
{
    #[inline]
    fn drive<S: Space<Item = Item> + Sync, const STOPS: bool>(
        self,
        job: Job<E, C, STOPS>,
        space: S,
        body: B,
    ) -> Outcome<C::Partial, X> {
        let (site, progress, iterations) = (job.manner.site, &Progress::default(), space.count());
        let run = |worker, chunk| {
            // SAFETY: each task has iterations of its own, and those that run at the same time differ in their worker.
            unsafe { job.run_share(&space, worker, progress, once(chunk), crate::worksharing::inlined(&body)) }
        };
        if cfg!(omp_device) {
            return run(Worker::thread(0), 0..iterations);
        }
        let division = match (self.division, job.manner.grain) {
            (Division::Default, grain @ 1..) => Division::StrictGrain(grain),
            (division, _) => division,
        };
        let partition = Partition::new(iterations, division, || context::with(|member| member.task_threads()));
        let task = |task| {
            let mut outcome = None;
            let body = || outcome = Some(run(Worker::thread(context::thread_num()), partition.chunk(task)));
            undeferred(site, self.clauses.is_final, body);
            outcome
        };
        let mut group = Group::default();
        // SAFETY: the guard ends with this call, after the tasks.
        let _guard = self.grouped.then(|| unsafe { group.enter() });
        let clauses = Clauses { is_final: false, ..self.clauses };
        let splitter = Splitter { site, clauses, task: &task, merge: Outcome::merge::<C>, has_panicked: false.into() };
        let outcome = if iterations == 0 { None } else { splitter.run(0..partition.tasks) };
        outcome.unwrap_or_else(|| Outcome { partial: job.clauses.finish(job.clauses.start(), false), exit: None })
    }
}
