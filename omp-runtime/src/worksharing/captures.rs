//! What a loop's body uses most. It is passed by value, so that LLVM sees that no store changes it.

use super::width::Appetite;

/// Some values, eight arrays, of which the spare ones are `()`, and the body's `Appetite`. The copy of a loop that
/// keeps every check does not depend on this type, and so is shared by loops that differ only here.
///
/// A copy of the loop takes each array as a parameter of its own. Only there does rustc say that a reference has no
/// alias, which is C's `restrict`. The pointer to an array that is written gets no such promise, but LLVM tells any
/// parameter from those that have it. For a pointer that is loaded, it gives up once they have a hundred uses.
#[expect(missing_docs)]
pub trait Captures: Copy {
    type A: Copy;
    type B: Copy;
    type C: Copy;
    type D: Copy;
    type E: Copy;
    type F: Copy;
    type G: Copy;
    type H: Copy;
    type Appetite: Appetite;

    fn arrays(self) -> Arrays<Self>;

    #[must_use]
    fn with(self, arrays: Arrays<Self>) -> Self;
}

type Arrays<T> = (
    <T as Captures>::A,
    <T as Captures>::B,
    <T as Captures>::C,
    <T as Captures>::D,
    <T as Captures>::E,
    <T as Captures>::F,
    <T as Captures>::G,
    <T as Captures>::H,
);

impl<V: Copy, A: Copy, B: Copy, C: Copy, D: Copy, E: Copy, F: Copy, G: Copy, H: Copy, W: Appetite> Captures
    for (V, (A, B, C, D, E, F, G, H), W)
{
    type A = A;
    type B = B;
    type C = C;
    type D = D;
    type E = E;
    type F = F;
    type G = G;
    type H = H;
    type Appetite = W;

    #[inline(always)]
    fn arrays(self) -> Arrays<Self> {
        self.1
    }

    #[inline(always)]
    fn with(self, arrays: Arrays<Self>) -> Self {
        (self.0, arrays, self.2)
    }
}
