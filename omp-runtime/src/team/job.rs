//! A region's body with its types erased, so that the code which runs it is built once, and not in each program.

use std::mem::transmute;

use super::mailbox::Mailbox;
use super::member::Member;
use crate::cache::prefetch;
use crate::site::Site;

/// What a fork sends to each thread. It is valid while the body is alive.
#[derive(Clone, Copy)]
pub(super) struct Job {
    pub(super) site: &'static Site,
    body: *const (),
    call: unsafe fn(*const (), &Member, &Mailbox),
    merge: *const (),
    call_merge: unsafe fn(*const (), &Mailbox, &Mailbox),
    warm: *const u8,
    /// How much to fetch at `body` and at `warm`.
    sizes: [u32; 2],
}

// SAFETY: `new` takes only a body that is `Sync`.
unsafe impl Sync for Job {}

impl Job {
    #[inline(always)]
    pub(super) fn new<R: Send, B: Fn(&Member) -> R + Sync>(
        site: &'static Site,
        body: &B,
        merge: fn(&mut R, R),
        warm: Warm,
    ) -> Self {
        unsafe fn call<R, B: Fn(&Member) -> R>(body: *const (), member: &Member, result: &Mailbox) {
            // SAFETY: the pointer came from a `B`, which is alive.
            let value = unsafe { (*body.cast::<B>())(member) };
            if !member.has_stopped() {
                // SAFETY: a team that has not stopped has emptied the mailbox at each barrier.
                unsafe { result.put(value) };
            }
        }

        unsafe fn call_merge<R>(merge: *const (), into: &Mailbox, other: &Mailbox) {
            // SAFETY: the pointer came from such a function, and the mailboxes hold results.
            unsafe {
                let (mut total, other) = (into.take(), other.take());
                transmute::<*const (), fn(&mut R, R)>(merge)(&mut total, other);
                into.put(total);
            }
        }

        Self {
            site,
            body: std::ptr::from_ref(body).cast(),
            call: call::<R, B>,
            merge: merge as *const (),
            call_merge: call_merge::<R>,
            warm: warm.start,
            sizes: [size_of::<B>() as u32, warm.size as u32],
        }
    }

    /// Runs the share of `member`, and leaves its result unless the team has stopped.
    ///
    /// # Safety
    /// The body is alive, and `result` is the member's own.
    #[inline]
    pub(super) unsafe fn call(&self, member: &Member, result: &Mailbox) {
        // SAFETY: the caller's promise.
        unsafe { (self.call)(self.body, member, result) }
    }

    /// Moves the result of later threads from `other` to the one in `into`.
    ///
    /// # Safety
    /// Both hold a result, and no other thread uses them.
    #[inline]
    pub(super) unsafe fn merge(&self, into: &Mailbox, other: &Mailbox) {
        // SAFETY: the caller's promise.
        unsafe { (self.call_merge)(self.merge, into, other) }
    }

    #[inline]
    pub(super) fn fetch(&self) {
        Warm { start: self.body.cast(), size: self.sizes[0] as usize }.fetch();
        Warm { start: self.warm, size: self.sizes[1] as usize }.fetch();
    }
}

/// Memory that a body reads first. It was just written, so fetching it all at once saves a cache miss for each link.
#[derive(Clone, Copy)]
pub(crate) struct Warm {
    start: *const u8,
    size: usize,
}

impl Warm {
    pub(super) const NOTHING: Self = Self { start: std::ptr::null(), size: 0 };

    #[inline]
    pub(crate) fn of<T: ?Sized>(value: &T) -> Self {
        Self { start: std::ptr::from_ref(value).cast(), size: size_of_val(value) }
    }

    #[inline]
    fn fetch(self) {
        /// About as many misses as a core keeps in flight.
        const MOST: usize = 12 * 64;
        let size = self.size.min(MOST);
        for offset in (0..size).step_by(64).chain(size.checked_sub(1)) {
            prefetch(self.start.wrapping_add(offset));
        }
    }
}
