//! What a new task wants of the ledgers, whatever their types, and the wait for it.

use std::cell::RefCell;

use super::path::Step;
use super::table::{Dependence, Entry, Table};
use crate::sync::Arc;
use crate::team::scheduler::node::Node;
use crate::team::{Member, context};

/// One place that is wanted.
pub struct Demand<'d> {
    pub(super) table: &'d RefCell<Table>,
    pub(super) steps: &'d [Step],
    pub(super) kind: Dependence,
}

impl Demand<'_> {
    /// Makes `start` wait for the tasks that conflict, and later ones wait for `completion`.
    fn record(&self, start: &Arc<Node>, completion: &Arc<Node>) {
        self.table.borrow_mut().record(self.steps, &Entry { kind: self.kind, start, completion });
    }

    #[inline]
    fn blocker(&self, shallow: bool) -> Option<Arc<Node>> {
        let mut table = self.table.borrow_mut();
        if cfg!(omp_device) || table.is_empty() { None } else { table.blocker(self.steps, self.kind, shallow) }
    }

    #[inline]
    pub(super) fn wait(&self, shallow: bool) {
        fn outwait(member: &Member, node: &Node) {
            member.work_until(true, false, &mut || node.is_complete());
            if node.is_doomed() {
                member.resume_failure();
            }
        }
        while let Some(node) = self.blocker(shallow) {
            context::with(|member| outwait(member, &node));
        }
    }
}

/// The places that a task wants.
pub trait Demands {
    /// Calls `visit` with each.
    fn each(&self, visit: &mut dyn FnMut(Demand<'_>));

    /// Whether no unfinished task stands in the way.
    #[inline]
    fn are_free(&self) -> bool {
        let mut free = true;
        self.each(&mut |demand| free = free && demand.blocker(false).is_none());
        free
    }

    /// Waits until they are free.
    #[inline]
    fn wait(&self) {
        self.each(&mut |demand| demand.wait(false));
    }
}

impl dyn Demands + '_ {
    /// The node of a new task, which follows the earlier ones that conflict. `None` if the task wants no place.
    #[inline]
    pub(in crate::task) fn node(&self, priority: usize) -> Option<Arc<Node>> {
        let mut node = None;
        self.each(&mut |demand| {
            let node = node.get_or_insert_with(|| Node::new(1, priority));
            demand.record(node, node);
        });
        node
    }

    /// The nodes of a detached task: that of its body, and one that follows it and needs one more release.
    pub(in crate::task) fn detached_nodes(&self, priority: usize) -> (Arc<Node>, Arc<Node>) {
        let (start, completion) = (Node::new(1, priority), Node::new(2, 0));
        self.each(&mut |demand| demand.record(&start, &completion));
        Node::follow(&completion, &start);
        (start, completion)
    }
}

/// A list of loans, written `(first, (second, ()))`.
///
/// # Safety
/// What is held may go to another thread.
pub unsafe trait Loans: Demands {
    /// The same list of [`Holding`](super::Holding)s.
    type Held;

    /// # Safety
    /// The result is used only when the demands are met, and by a task that the ledgers know of until it ends.
    unsafe fn redeem(self) -> Self::Held;
}

impl Demands for () {
    #[inline]
    fn each(&self, _: &mut dyn FnMut(Demand<'_>)) {}
}

// SAFETY: nothing is held.
unsafe impl Loans for () {
    type Held = ();

    #[inline]
    unsafe fn redeem(self) {}
}

/// `taskwait!(depend(..))`.
#[inline]
pub fn wait_for(loans: impl Loans) {
    loans.wait();
}
