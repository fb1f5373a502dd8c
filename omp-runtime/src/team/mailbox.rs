//! Moves one value of any type from a thread to another, without allocating unless it is large.

use std::mem::MaybeUninit;

use crate::cache::take_lines;
use crate::sync::UnsafeCell;

/// With the signal and the fingerprints before it, a mailbox fills 256 bytes.
const WORDS: usize = 28;

#[repr(C)]
struct Contents {
    /// Drops the value. It is `None` when the mailbox is empty, or the value needs no drop.
    discard: Option<unsafe fn(*mut ())>,
    words: MaybeUninit<[u64; WORDS]>,
}

/// Room for one value. The signals of the team order its use: it has no synchronisation of its own.
#[repr(transparent)]
pub(super) struct Mailbox(UnsafeCell<Contents>);

pub(super) const fn fits<T>() -> bool {
    size_of::<T>() <= size_of::<[u64; WORDS]>() && align_of::<T>() <= align_of::<u64>()
}

impl Default for Mailbox {
    fn default() -> Self {
        Self(UnsafeCell::new(Contents { discard: None, words: MaybeUninit::uninit() }))
    }
}

impl Mailbox {
    /// # Safety
    /// The mailbox is empty, and no other thread uses it.
    #[inline]
    pub(super) unsafe fn put<T>(&self, value: T) {
        // SAFETY: the caller's promise; a box always fits.
        unsafe { if fits::<T>() { self.put_inline(value) } else { self.put_inline(Box::new(value)) } }
    }

    #[inline]
    unsafe fn put_inline<T>(&self, value: T) {
        // SAFETY: the caller has the mailbox to itself, and `T` fits.
        self.0.with_mut(|contents| unsafe {
            if std::mem::needs_drop::<T>() {
                (*contents).discard = Some(|words| words.cast::<T>().drop_in_place());
            }
            (&raw mut (*contents).words).cast::<T>().write(value);
        });
    }

    /// # Safety
    /// The mailbox holds a `T`, and no other thread uses it.
    #[inline]
    pub(super) unsafe fn take<T>(&self) -> T {
        // SAFETY: the caller's promise; `put` chose the same way.
        unsafe {
            if fits::<T>() {
                return self.take_inline();
            }
            let mut value = self.take_inline::<Box<T>>();
            take_lines(&mut *value);
            *value
        }
    }

    #[inline]
    unsafe fn take_inline<T>(&self) -> T {
        // SAFETY: the caller has the mailbox to itself, and it holds a `T`. A plain value is only read, which leaves
        // the sender's cache line shared.
        self.0.with_mut(|contents| unsafe {
            if std::mem::needs_drop::<T>() {
                (*contents).discard = None;
            }
            (&raw const (*contents).words).cast::<T>().read()
        })
    }

    /// # Safety
    /// The mailbox holds a `T`, and no thread changes it while `read` runs.
    #[inline]
    pub(super) unsafe fn peek<T, R>(&self, read: impl FnOnce(&T) -> R) -> R {
        // SAFETY: the caller's promise; `put` chose the same way.
        self.0.with(|contents| unsafe {
            let words = &raw const (*contents).words;
            read(if fits::<T>() { &*words.cast::<T>() } else { &*words.cast::<Box<T>>() })
        })
    }

    /// Drops the value, if there is one.
    ///
    /// # Safety
    /// No other thread uses the mailbox, and what the value borrows is still alive.
    pub(super) unsafe fn clear(&self) {
        // SAFETY: `discard` was stored with the value, and is taken so that it runs once.
        self.0.with_mut(|contents| unsafe {
            if let Some(discard) = (*contents).discard.take() {
                discard((&raw mut (*contents).words).cast());
            }
        });
    }
}
