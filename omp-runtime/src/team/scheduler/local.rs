//! What a thread knows about the task that it is running.

use std::cell::Cell;
use std::ptr::{self, NonNull};

use super::family::Watch;
use super::group::Group;
use super::help::Worker;
use super::pool::{Lane, Pool};
use crate::env::Icvs;
use crate::site::Site;
use crate::team::{Member, Session, context};
use crate::trace::{self, Kind};

/// A task that has started. It lives on the stack of its thread.
pub(crate) struct Frame {
    /// The task that created this one. It is null for an implicit task, and never changes.
    parent: *const Frame,
    site: Option<&'static Site>,
    /// The last family that the task has started and not yet waited for.
    pub(crate) newest: Cell<*const Watch>,
}

impl Frame {
    /// Whether `frame` is `ancestor`, or descends from it.
    ///
    /// # Safety
    /// `frame` has not ended.
    pub(crate) unsafe fn descends(mut frame: *const Frame, ancestor: *const Frame) -> bool {
        while !frame.is_null() && frame != ancestor {
            // SAFETY: a task ends after its children.
            frame = unsafe { (*frame).parent };
        }
        !frame.is_null()
    }
}

/// What a task inherits from its creator.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Ambient {
    icvs: Icvs,
    pub(crate) group: *const Group,
    pub(crate) is_final: bool,
}

/// The tasking state of one thread in one region.
pub(crate) struct Local {
    /// Whether a task needs nothing but a frame: the thread knows its lane, nothing is traced, and the ambient is the
    /// one that the whole team started with. Whatever may break that clears it, and the slow paths set it again.
    pub(crate) plain: Cell<bool>,
    /// Null in the implicit task, since a member moves while it is built.
    current: Cell<*const Frame>,
    pub(crate) lane: Cell<Option<NonNull<Lane>>>,
    pub(crate) pool: Cell<Option<NonNull<Pool>>>,
    implicit: Frame,
    pub(crate) group: Cell<*const Group>,
    pub(crate) is_final: Cell<bool>,
    /// The control variables that the team started with, once the thread's have changed.
    baseline: Cell<Option<Icvs>>,
    /// The team that the thread has borrowed because it had none.
    pub(crate) session: Cell<Option<NonNull<Session>>>,
}

impl Local {
    #[inline]
    pub(crate) fn new() -> Self {
        Self {
            plain: Cell::new(false),
            current: Cell::new(ptr::null()),
            lane: Cell::new(None),
            pool: Cell::new(None),
            implicit: Frame { parent: ptr::null(), site: None, newest: Cell::new(ptr::null()) },
            group: Cell::new(ptr::null()),
            is_final: Cell::new(false),
            baseline: Cell::new(None),
            session: Cell::new(None),
        }
    }

    #[inline]
    pub(crate) fn frame(&self) -> &Frame {
        // SAFETY: `Switch` keeps the pointer valid, and no borrow outlives the task that made it.
        unsafe { self.current.get().as_ref() }.unwrap_or(&self.implicit)
    }

    /// The directive of the explicit task that the thread is in.
    #[inline]
    pub(crate) fn explicit_task(&self) -> Option<&'static Site> {
        self.frame().site
    }

    /// Whether the current task is final.
    pub(crate) fn in_final(&self) -> bool {
        self.is_final.get()
    }

    /// Notes that the current task is about to change its control variables, which are `icvs`.
    pub(crate) fn will_change(&self, icvs: Icvs) {
        self.baseline.set(self.baseline.get().or(Some(icvs)));
        self.plain.set(false);
    }
}

impl Member {
    pub(crate) fn ambient(&self) -> Ambient {
        Ambient { icvs: self.icvs.get(), group: self.tasks.group.get(), is_final: self.tasks.is_final.get() }
    }

    fn plain_ambient(&self) -> Ambient {
        Ambient { icvs: self.tasks.baseline.get().unwrap_or(self.icvs.get()), group: ptr::null(), is_final: false }
    }

    fn set_ambient(&self, ambient: Ambient) {
        if ambient.icvs != self.icvs.get() {
            self.tasks.will_change(self.icvs.replace(ambient.icvs));
        }
        self.tasks.group.set(ambient.group);
        self.tasks.is_final.set(ambient.is_final);
        self.review();
    }

    /// Works out [`Local::plain`].
    pub(crate) fn review(&self) {
        let local = &self.tasks;
        let knows_lane = local.lane.get().is_some() || local.session.get().is_none() && self.works_alone();
        local.plain.set(knows_lane && !trace::enabled() && self.ambient() == self.plain_ambient());
    }

    /// What a task that is created now inherits, or `None` for the team's own ambient.
    #[inline]
    pub(crate) fn bequest(&self, is_final: bool) -> Option<Ambient> {
        (is_final || !self.tasks.plain.get()).then(|| {
            let ambient = self.ambient();
            Ambient { is_final: is_final || ambient.is_final, ..ambient }
        })
    }

    /// Runs `body` as a child of the current task, which is [`Local::plain`].
    #[inline]
    pub(crate) fn run_plainly(&self, site: &'static Site, body: impl FnOnce()) {
        let frame = Frame { parent: self.tasks.frame(), site: Some(site), newest: Cell::new(ptr::null()) };
        let _switch = Switch { member: self, outer: self.tasks.current.replace(&raw const frame), ambient: None };
        body();
    }

    /// Runs `body` as a child of `parent`.
    pub(crate) fn run_under(
        &self,
        parent: *const Frame,
        site: &'static Site,
        ambient: Option<Ambient>,
        body: &mut dyn FnMut(),
    ) {
        let frame = Frame { parent, site: Some(site), newest: Cell::new(ptr::null()) };
        let before = (!self.tasks.plain.get()).then(|| self.ambient());
        let outer = self.tasks.current.replace(&raw const frame);
        let _switch = Switch { member: self, outer, ambient: before.as_ref() };
        if ambient.is_some() || before.is_some() {
            self.set_ambient(ambient.unwrap_or_else(|| self.plain_ambient()));
        }
        let _span = trace::span(Kind::Task, site);
        context::enter(self, body);
    }

    /// Runs `body` as a child of the current task, unless its group has been cancelled.
    pub(crate) fn run_now(&self, site: &'static Site, is_final: bool, body: &mut dyn FnMut()) {
        if self.tasks.explicit_task().is_none() && self.works_alone() && self.tasks.session.get().is_none() {
            // No other task can tell, and the tasks to come may then be plain.
            self.tasks.baseline.set(None);
            self.review();
        }
        // SAFETY: a group outlives the tasks in it.
        if !unsafe { Group::is_cancelled(self.tasks.group.get()) } {
            let runner = Worker::at_hand(self).map_or(self, |worker| worker.member);
            runner.run_under(self.tasks.frame(), site, self.bequest(is_final), body);
        }
    }
}

/// Goes back to the task that was interrupted.
struct Switch<'a> {
    member: &'a Member,
    outer: *const Frame,
    /// `None` if that task was plain.
    ambient: Option<&'a Ambient>,
}

impl Drop for Switch<'_> {
    #[inline]
    fn drop(&mut self) {
        #[cold]
        fn restore(member: &Member, ambient: Option<&Ambient>) {
            member.set_ambient(ambient.copied().unwrap_or_else(|| member.plain_ambient()));
        }
        self.member.tasks.current.set(self.outer);
        if self.ambient.is_some() || !self.member.tasks.plain.get() {
            restore(self.member, self.ambient);
        }
    }
}

/// Runs a task on the calling thread, before it returns.
#[inline]
pub fn undeferred(site: &'static Site, is_final: bool, body: impl FnOnce() + Send) {
    run_here(site, is_final, body);
}

#[inline]
pub(crate) fn run_here(site: &'static Site, is_final: bool, body: impl FnOnce()) {
    #[inline(never)]
    fn slowly(member: &Member, site: &'static Site, is_final: bool, body: impl FnOnce()) {
        let mut body = Some(body);
        member.run_now(site, is_final, &mut || body.take().map_or((), |body| body()));
    }
    if cfg!(omp_device) {
        return body();
    }
    context::with(|member| {
        if member.tasks.plain.get() && !is_final {
            member.run_plainly(site, body);
        } else {
            slowly(member, site, is_final, body);
        }
    });
}
