//! The worker threads that a thread keeps from one region to the next.

use std::cell::Cell;
use std::sync::atomic::AtomicUsize;

use super::member::Setting;
use super::seat::{Seat, Team};
use super::wait::Patience;
use crate::env;
use crate::sync::atomic::Ordering;
use crate::sync::{Arc, const_thread_local, thread};

/// As much as a main thread has on Linux, since ported code keeps large arrays on the stack.
const STACK_SIZE: usize = 8 << 20;

const_thread_local! {
    /// The crew for this thread's next region. It holds the one for a region inside that, and so on.
    static SPARE: Cell<Option<Box<Crew>>> = Cell::new(None);
}

const_thread_local! {
    /// How a worker waits for its next region: as it did in the last one.
    static IDLE: Cell<Patience> = Cell::new(Patience::NONE);
}

/// The number of `fork` calls that led to this process. A child has none of its parent's workers.
static FORKS: AtomicUsize = AtomicUsize::new(0);

pub(super) struct Crew {
    pub(super) team: Arc<Team>,
    /// The first epoch of the next region.
    pub(super) epoch: u64,
    /// How many slots of the last region its workers have yet to clear.
    pub(super) slots_left: usize,
    workers: Vec<thread::JoinHandle<()>>,
    forks: usize,
    inner: Option<Box<Crew>>,
}

impl Crew {
    /// The calling thread's crew for a region at its present depth.
    #[inline]
    pub(super) fn take() -> Box<Self> {
        let spare = SPARE.try_with(|spare| {
            let mut crew = spare.take().filter(|crew| crew.is_alive())?;
            spare.set(crew.inner.take());
            Some(crew)
        });
        spare.ok().flatten().unwrap_or_else(Self::new)
    }

    /// Keeps the crew for the next region. A thread that is ending lets it go.
    #[inline]
    pub(super) fn put_back(mut self: Box<Self>) {
        let _ = SPARE.try_with(|spare| {
            self.inner = spare.take();
            spare.set(Some(self));
        });
    }

    #[cold]
    fn new() -> Box<Self> {
        #[cfg(unix)]
        {
            extern "C" fn count_fork() {
                FORKS.fetch_add(1, Ordering::Relaxed);
            }
            static WATCH: std::sync::Once = std::sync::Once::new();
            // SAFETY: the handler only changes an atomic, which is safe in a child.
            WATCH.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(count_fork)) });
        }
        let team = Arc::new(Team::new(Setting::initial()));
        Box::new(Self {
            team,
            epoch: 1,
            slots_left: 0,
            workers: Vec::new(),
            forks: FORKS.load(Ordering::Relaxed),
            inner: None,
        })
    }

    #[inline]
    fn is_alive(&self) -> bool {
        self.forks == FORKS.load(Ordering::Relaxed)
    }

    /// Starts workers until the team has `size` threads, or no more can be started.
    #[inline]
    pub(super) fn muster(&mut self, size: usize) -> std::io::Result<()> {
        while self.size() < size {
            self.hire()?;
        }
        Ok(())
    }

    /// The number of threads at hand, the owner included.
    #[inline]
    pub(super) fn size(&self) -> usize {
        self.workers.len() + 1
    }

    #[cold]
    fn hire(&mut self) -> std::io::Result<()> {
        let (team, seat, number) = (self.team.clone(), Arc::<Seat>::default(), self.size());
        let worker_seat = seat.clone();
        let mut builder = thread::Builder::new().name(format!("omp-{number}"));
        if !cfg!(loom) {
            builder = builder.stack_size(env::settings().stack_size.unwrap_or(STACK_SIZE));
        }
        self.workers.push(builder.spawn(move || work(&team, &worker_seat, number))?);
        // SAFETY: no region is running, so no worker reads the roster.
        self.team.roster.with_mut(|roster| unsafe { (*roster).seats.push(seat) });
        Ok(())
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        if !self.is_alive() {
            // The handles name threads of the parent process.
            std::mem::forget(std::mem::take(&mut self.workers));
            return;
        }
        // SAFETY: this thread owns the crew, and no region is running.
        for seat in &unsafe { self.team.roster() }.seats[1..] {
            // SAFETY: the worker reads the job only after the signal below.
            seat.start.job.with_mut(|job| unsafe { *job = None });
            seat.start.epoch.store(self.epoch, Ordering::Release);
            seat.sleeper.wake();
        }
        // Windows runs thread-local destructors under a lock that an ending thread needs, and loom takes a late
        // `unpark` for the end of a `join`.
        if !cfg!(any(windows, loom)) {
            self.workers.drain(..).for_each(|worker| drop(worker.join()));
        }
    }
}

/// Ends the workers that the calling thread keeps between regions.
pub(crate) fn dismiss_workers() {
    let _ = SPARE.try_with(Cell::take);
}

/// Makes a worker wait for its next region with `patience`.
#[inline]
pub(super) fn idle_with(patience: Patience) {
    IDLE.with(|idle| idle.set(patience));
}

fn work(team: &Team, seat: &Seat, number: usize) {
    // A release that the worker did not stay for is no later than its last arrival, so it is not taken for a fork.
    let (mut finished, mut slots_left) = (0, 0);
    loop {
        let mut epoch = 0;
        seat.sleeper.wait(IDLE.with(Cell::get), || {
            epoch = seat.start.epoch.load(Ordering::Acquire);
            epoch > finished || team.door.admits(number)
        });
        if epoch <= finished {
            team.visit(number, &|| seat.start.epoch.load(Ordering::Relaxed) > finished);
            continue;
        }
        // SAFETY: the parent wrote the job before the signal, and leaves it alone until this thread has finished.
        let Some(job) = seat.start.job.with(|job| unsafe { *job }) else { return };
        job.fetch();
        team.clear_slots(seat, number, epoch + 1, slots_left);
        // SAFETY: the forking thread keeps the body alive until the join.
        let joined = unsafe { job.take_part(team, number, epoch, &seat.arrival.result) };
        (finished, slots_left) = (joined.epoch, joined.slots_used);
    }
}
