//! The copies of a `threadprivate` static.
//!
//! Each thread's copy is a `RefCell` on the heap. A borrow of it can be leaked and so outlive the thread; the copy is
//! then leaked too, which is why the borrows may be `'static`.

use std::cell::{OnceCell, Ref, RefCell, RefMut};
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::thread::LocalKey;

use crossbeam_utils::CachePadded;

use crate::global::Global;
use crate::site::Site;

/// What a `threadprivate` static of type `T` expands to.
pub type ThreadPrivate<T> = Global<Borrow<T>>;

/// One thread's copy, kept in a `thread_local!`.
pub struct Slot<T>(NonNull<CachePadded<RefCell<T>>>);

impl<T> Slot<T> {
    /// A copy that starts as `value`.
    pub fn new(value: T) -> Self {
        Slot(NonNull::from(Box::leak(Box::new(CachePadded::new(RefCell::new(value))))))
    }
}

impl<T> Drop for Slot<T> {
    fn drop(&mut self) {
        // SAFETY: only this function frees the cell.
        if unsafe { self.0.as_ref() }.try_borrow_mut().is_ok() {
            // SAFETY: the pointer came from a box, and no `Ref` or `RefMut` points into it.
            drop(unsafe { Box::from_raw(self.0.as_ptr()) });
        }
    }
}

/// A checked borrow of the calling thread's copy, which begins at the first dereference.
pub struct Borrow<T: 'static> {
    slot: &'static LocalKey<Slot<T>>,
    name: &'static str,
    site: &'static Site,
    shared: OnceCell<Ref<'static, T>>,
    exclusive: Option<RefMut<'static, T>>,
}

impl<T> Borrow<T> {
    /// The static `name`, declared at `site`, whose copies are in `slot`.
    pub const fn of(slot: &'static LocalKey<Slot<T>>, name: &'static str, site: &'static Site) -> ThreadPrivate<T> {
        Global::new(Borrow { slot, name, site, shared: OnceCell::new(), exclusive: None })
    }

    #[inline]
    #[track_caller]
    fn begin<B>(&self, borrow: impl FnOnce(&'static RefCell<T>) -> Option<B>) -> B {
        let Ok(cell) = self.slot.try_with(|slot| slot.0) else {
            refuse(self.name, self.site, "is used after its thread dropped it")
        };
        // SAFETY: the slot is alive, so the cell is. The reference lives on only inside a `Ref` or `RefMut`, and the
        // slot does not free a cell that has one.
        match borrow(unsafe { cell.as_ref() }) {
            Some(borrow) => borrow,
            None => refuse(
                self.name,
                self.site,
                "is already borrowed on this thread, and one of the two uses writes it; \
                 end the first use with a `let` statement of its own",
            ),
        }
    }
}

impl<T> Deref for Borrow<T> {
    type Target = T;

    #[inline]
    #[track_caller]
    fn deref(&self) -> &T {
        match (&self.exclusive, self.shared.get()) {
            (Some(exclusive), _) => exclusive,
            (None, Some(shared)) => shared,
            (None, None) => {
                let shared = self.begin(|cell| cell.try_borrow().ok());
                self.shared.get_or_init(|| shared)
            }
        }
    }
}

impl<T> DerefMut for Borrow<T> {
    #[inline]
    #[track_caller]
    fn deref_mut(&mut self) -> &mut T {
        self.shared.take();
        let exclusive = match self.exclusive.take() {
            Some(exclusive) => exclusive,
            None => self.begin(|cell| cell.try_borrow_mut().ok()),
        };
        self.exclusive.insert(exclusive)
    }
}

#[cold]
#[track_caller]
fn refuse(name: &str, site: &Site, problem: &str) -> ! {
    panic!("`{name}` ({site}) {problem}")
}

/// What `copyin` takes.
#[diagnostic::on_unimplemented(message = "`copyin` takes statics that have `#[omp::threadprivate]`")]
pub trait IsThreadPrivate {
    /// The type that the static was declared with.
    type Value: 'static;

    /// The guard of this mention.
    fn guard(&self) -> &Borrow<Self::Value>;
}

impl<T> IsThreadPrivate for ThreadPrivate<T> {
    type Value = T;

    fn guard(&self) -> &Borrow<T> {
        Global::guard(self)
    }
}

/// The value that `copyin` hands to a team: that of the encountering thread, before the region.
pub struct CopyIn<T: 'static> {
    value: T,
    slot: &'static LocalKey<Slot<T>>,
    name: &'static str,
    site: &'static Site,
}

impl<T: Clone + Sync> CopyIn<T> {
    /// Takes the value, on the encountering thread. It is a clone, so thread 0 may write its own copy at once.
    #[track_caller]
    pub fn take(variable: &impl IsThreadPrivate<Value = T>) -> Self {
        let Borrow { slot, name, site, .. } = *variable.guard();
        CopyIn { value: T::clone(&Borrow::of(slot, name, site)), slot, name, site }
    }

    /// Gives the value to the calling thread's copy.
    #[track_caller]
    pub fn give(&self) {
        T::clone_from(&mut Borrow::of(self.slot, self.name, self.site), &self.value);
    }
}

/// Calls a function whenever it is cloned. As a `firstprivate` variable, it does so on each thread before its work.
pub struct OnClone<'a>(pub &'a (dyn Fn() + Sync));

impl Clone for OnClone<'_> {
    fn clone(&self) -> Self {
        (self.0)();
        Self(self.0)
    }
}
