//! How values get into the closure of a task.

/// Values that move into a task. A closure would only borrow those that are `Copy`, and this never is.
pub struct Carried<T>(pub T);

impl<T> Carried<T> {
    /// The values.
    #[inline]
    pub fn into_inner(self) -> T {
        self.0
    }
}

/// What a body yields, so that a `return` that a macro hides in it does not compile.
pub struct Ended;

/// Runs a body.
#[inline(always)]
pub fn run_to_end(body: impl FnOnce() -> Ended) {
    body();
}

/// Tells rustc that `task` runs once, so that it may pass on what it borrows.
#[inline(always)]
pub fn once<F: FnOnce()>(task: F) -> F {
    task
}

/// A `firstprivate` copy.
#[inline]
pub fn clone_of<T: Clone>(original: &T) -> T {
    original.clone()
}

/// A `private` copy.
#[inline]
pub fn default_like<T: Default>(_original: &T) -> T {
    T::default()
}

/// The length of a sequence whose elements are shared, taken before they were.
pub struct Length(pub usize);

impl Length {
    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.0
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0 == 0
    }
}

/// What a dependence borrows when it only orders tasks.
#[inline]
pub fn token() -> &'static mut [(); 0] {
    &mut []
}

/// The first index of a path that is one range.
#[inline]
pub fn start_of(path: &impl super::depend::Path) -> usize {
    path.steps()[0].start
}
