//! `critical`: one lock for each name, across the whole program.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use crossbeam_utils::{Backoff, CachePadded};

use super::member::{Enclosure, Member};
use crate::fault::{Fault, raise};
use crate::site::Site;

/// Holds the identity of the thread inside, or zero. Leaving is a plain store, and waiters back off, so a thread that
/// enters again and again keeps the cache line.
type Lock = CachePadded<AtomicUsize>;

/// A use of a name in the source, which remembers the name's lock.
pub struct CriticalName {
    name: &'static str,
    lock: OnceLock<&'static Lock>,
}

impl CriticalName {
    /// The section called `name`. That of a bare `critical` is empty.
    pub const fn new(name: &'static str) -> Self {
        Self { name, lock: OnceLock::new() }
    }

    #[inline]
    fn lock(&self) -> &'static Lock {
        static LOCKS: Mutex<BTreeMap<&str, &Lock>> = Mutex::new(BTreeMap::new());
        self.lock.get_or_init(|| {
            let mut locks = LOCKS.lock().unwrap_or_else(PoisonError::into_inner);
            locks.entry(self.name).or_insert_with(|| Box::leak(Box::default()))
        })
    }

    /// Waits until no other thread is in a section of this name.
    #[inline]
    pub fn enter<'a>(&self, member: &'a Member, site: &'static Site) -> Critical<'a> {
        thread_local!(static IDENTITY: u8 = const { 0 });
        let (lock, me) = (self.lock(), IDENTITY.with(|identity| std::ptr::from_ref(identity).addr()));
        if let Err(holder) = lock.compare_exchange(0, me, Ordering::Acquire, Ordering::Relaxed) {
            if holder == me {
                raise(site, "", Fault::CriticalReentered);
            }
            wait_for(lock, me, member);
        }
        Critical { lock, _enclosure: member.enclose(site) }
    }
}

#[cold]
fn wait_for(lock: &Lock, me: usize, member: &Member) {
    let backoff = Backoff::new();
    member.poll_until(|| {
        backoff.snooze();
        lock.load(Ordering::Relaxed) == 0 && lock.compare_exchange(0, me, Ordering::Acquire, Ordering::Relaxed).is_ok()
    });
}

/// A thread's stay in a `critical` section.
#[must_use]
pub struct Critical<'a> {
    lock: &'static Lock,
    _enclosure: Enclosure<'a>,
}

impl Drop for Critical<'_> {
    #[inline]
    fn drop(&mut self) {
        self.lock.store(0, Ordering::Release);
    }
}
