//! `detach`: a task that is complete only when its event has been fulfilled too.
//!
//! Such a task is two nodes. The first runs the body. The second is empty, stands for the task in the graph, and waits
//! for the first and for the event.

use std::fmt;

use super::clauses::Clauses;
use super::depend::{Demands, Loans};
use super::scope::ScopeGuard;
use crate::fault::{Fault, raise};
use crate::site::Site;
use crate::sync::Arc;
use crate::team::context;
use crate::team::scheduler::gate::{FULFILLED, Gate, LOST, WAIVED};
use crate::team::scheduler::help::Worker;
use crate::team::scheduler::pool::Pool;

struct Handle {
    gate: Arc<Gate>,
    pool: Arc<Pool>,
    site: &'static Site,
}

impl Drop for Handle {
    fn drop(&mut self) {
        _ = self.gate.settle(&self.pool, LOST, std::thread::panicking());
    }
}

/// The event of a task with a `detach` clause. The task is complete when its body has run and the event is fulfilled.
///
/// Clones stand for the same event. If all are dropped unfulfilled, the wait for the task panics.
///
/// ```
/// #[omp::enable]
/// fn main() {
///     let event: omp::Event;
///     #[omp::task(detach(event))]
///     {
///         std::thread::spawn(move || event.fulfill());
///     }
///     omp::taskwait!();
/// }
/// ```
#[derive(Clone)]
#[doc(alias = "omp_event_handle_t")]
pub struct Event(std::sync::Arc<Handle>);

impl Event {
    /// Lets the task complete. Any thread may call this.
    ///
    /// # Panics
    /// If the event has been fulfilled before.
    #[doc(alias("omp_fulfill_event", "fulfill_event"))]
    pub fn fulfill(&self) {
        if self.0.gate.settle(&self.0.pool, FULFILLED, false) == Err(FULFILLED) {
            raise(self.0.site, "", Fault::FulfilledTwice);
        }
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fulfilled = self.0.gate.state() == FULFILLED;
        f.debug_struct("Event").field("fulfilled", &fulfilled).finish_non_exhaustive()
    }
}

/// Waives the event of a task that is dropped before it starts.
struct Unstarted(Option<Event>);

impl Unstarted {
    fn start(mut self) -> Event {
        self.0.take().expect("only this takes the event")
    }
}

impl Drop for Unstarted {
    fn drop(&mut self) {
        if let Some(Event(handle)) = &self.0 {
            _ = handle.gate.settle(&handle.pool, WAIVED, false);
        }
    }
}

impl<'tasks> ScopeGuard<'_, 'tasks> {
    /// [`Self::spawn`] for a task whose event is called `name`.
    pub fn detach<L: Loans<Held: 'tasks>>(
        &self,
        site: &'static Site,
        name: &'static str,
        clauses: Clauses,
        loans: L,
        body: impl FnOnce(&mut L::Held, Event) + Send + 'tasks,
    ) -> Event {
        // SAFETY: the borrow ends with this call.
        let member = unsafe { context::current() };
        let worker = Worker::engage(member, site);
        let at_once = clauses.undeferred || member.tasks.is_final.get() || worker.pool.size() == 1 && loans.are_free();
        let (start, completion) = <dyn Demands>::detached_nodes(&loans, clauses.rank());
        let gate = Arc::new(Gate::new(completion.clone(), member.tasks.frame()));
        worker.pool.add_event(&gate);
        let pool = worker.member.open_pool().clone();
        let event = Event(std::sync::Arc::new(Handle { gate: gate.clone(), pool, site }));

        let check = move || {
            if gate.state() == LOST {
                raise(site, name, Fault::EventLost);
            }
        };
        // SAFETY: the task has its nodes.
        let (mut held, unstarted) = (unsafe { loans.redeem() }, Unstarted(Some(event.clone())));
        let run = move || body(&mut held, unstarted.start());
        // SAFETY: the guard holds the borrows, and both the body and the loans may go to another thread.
        unsafe {
            self.submit(worker, site, Clauses::default(), Some(completion), check);
            self.submit(worker, site, clauses, Some(start.clone()), run);
        }
        if at_once {
            member.work_until(true, false, &mut || start.is_complete());
        }
        event
    }
}
