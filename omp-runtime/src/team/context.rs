//! Where the calling thread stands: its team, the teams around that, and its control variables.

use std::cell::Cell;
use std::ptr;

use super::member::{Member, Setting};
use crate::env::affinity::{self, Placement};
use crate::env::{Icvs, MAX_THREADS};
#[cfg(omp_device)]
use crate::inside::gpu;
use crate::sync::const_thread_local;

const_thread_local! {
    /// The member of the innermost region. It is null until the thread first asks.
    static CURRENT: Cell<*const Member> = Cell::new(ptr::null());
}

/// The calling thread's member in its innermost region.
///
/// # Safety
/// The borrow ends before the caller returns, and is not held across an `await`.
#[inline]
pub unsafe fn current<'a>() -> &'a Member {
    // SAFETY: a kernel enters a member before it runs anything else.
    #[cfg(omp_device)]
    return unsafe { &*gpu::member().cast() };
    let member = CURRENT.with(Cell::get);
    // SAFETY: `Entered` keeps the pointer valid while the caller runs, and the initial member needs no drop, so it
    // lasts as long as its thread.
    unsafe { &*if member.is_null() { initial() } else { member } }
}

#[cold]
fn initial() -> *const Member {
    #[cfg(loom)]
    use loom::thread_local;
    const { assert!(!std::mem::needs_drop::<Member>()) };
    thread_local!(static INITIAL: Member = Member::detached(&Setting::initial(), 0));
    let member = INITIAL.with(ptr::from_ref);
    CURRENT.with(|current| current.set(member));
    member
}

/// Calls `read` with the calling thread's member.
#[inline]
pub fn with<R>(read: impl FnOnce(&Member) -> R) -> R {
    // SAFETY: the borrow ends with this call.
    read(unsafe { current() })
}

#[inline]
fn replace(member: *const Member) -> *const Member {
    #[cfg(omp_device)]
    {
        let outer = gpu::member();
        gpu::set_member(member.cast());
        return outer.cast();
    }
    CURRENT.with(|current| current.replace(member))
}

/// Runs `body` with `member` as the calling thread's.
#[inline]
pub(crate) fn enter<R>(member: &Member, body: impl FnOnce() -> R) -> R {
    struct Entered(*const Member);
    impl Drop for Entered {
        #[inline]
        fn drop(&mut self) {
            replace(self.0);
        }
    }
    let _entered = Entered(replace(member));
    body()
}

/// Runs `body` as if outside all regions, with the caller's control variables.
pub(crate) fn afresh<R>(thread_limit: Option<usize>, body: impl FnOnce() -> R) -> R {
    enter(&fresh_member(thread_limit), body)
}

fn fresh_member(thread_limit: Option<usize>) -> Member {
    let mut icvs = icvs();
    if active_level() >= usize::from(icvs.max_active_levels) {
        icvs.threads = 1;
    }
    icvs.thread_limit = thread_limit.map_or(icvs.thread_limit, |limit| limit.clamp(1, MAX_THREADS) as u32);
    Member::detached(&Setting { icvs, ..Setting::initial() }, 0)
}

/// The thread's number in its team.
#[inline]
pub fn thread_num() -> usize {
    with(|member| member.position.thread.number)
}

/// The size of the thread's team.
#[inline]
pub fn num_threads() -> usize {
    with(|member| member.position.thread.size)
}

/// The number of the thread's team in its league.
#[inline]
pub fn team_num() -> usize {
    with(|member| member.position.league.number)
}

/// The size of the league.
#[inline]
pub fn num_teams() -> usize {
    with(|member| member.position.league.size)
}

/// The number of `parallel` regions around the thread.
pub fn level() -> usize {
    with(|member| member.position.level)
}

/// The number of those with more than one thread.
pub fn active_level() -> usize {
    with(|member| member.position.active_level)
}

/// The number and the team size of the thread's ancestor at `level`.
pub fn ancestor(level: usize) -> Option<(usize, usize)> {
    with(|member| {
        // SAFETY: an outer region outlives the regions in it, and positions never change.
        std::iter::successors(Some(&member.position), |position| unsafe { position.outer.as_ref() })
            .find(|position| position.level == level)
            .map(|position| (position.thread.number, position.thread.size))
    })
}

/// The thread's place and place partition.
pub fn placement() -> Placement {
    with(|member| member.position.placement)
}

/// What the fields of an affinity format stand for.
#[cold]
pub(crate) fn affinity_position() -> affinity::Position {
    affinity::Position {
        team_num: team_num(),
        num_teams: num_teams(),
        level: level(),
        thread_num: thread_num(),
        num_threads: num_threads(),
        parent_thread_num: level().checked_sub(1).and_then(ancestor).map(|(number, _)| number),
    }
}

/// Serves `OMP_DISPLAY_AFFINITY`, as the thread enters a region.
#[inline]
pub(super) fn display_affinity_if_asked() {
    #[cold]
    fn display() {
        affinity::display_if_changed(&affinity_position());
    }
    if crate::env::settings().display_affinity {
        display();
    }
}

/// The control variables of the current task.
#[inline]
pub fn icvs() -> Icvs {
    with(|member| member.icvs.get())
}

/// Changes the control variables of the current task.
pub fn update_icvs(change: impl FnOnce(&mut Icvs)) {
    let mut icvs = icvs();
    change(&mut icvs);
    with(|member| member.tasks.will_change(member.icvs.replace(icvs)));
}
