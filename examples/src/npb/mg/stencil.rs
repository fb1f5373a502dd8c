//! The three 27-point stencils of MG.

/// The sums of a grid over the neighbours of a point, by their distance from it.
pub struct Shells {
    pub centre: f64,
    pub faces: f64,
    pub edges: f64,
    pub corners: f64,
}

/// The sums over the nine points around a point that share its first index.
#[derive(Clone, Copy)]
pub struct Slice {
    pub centre: f64,
    pub sides: f64,
    pub diagonals: f64,
}

impl Shells {
    /// The shells of the point that `here` is centred on.
    #[inline(always)]
    pub fn new(before: Slice, here: Slice, after: Slice) -> Shells {
        Shells {
            centre: here.centre,
            faces: before.centre + after.centre + here.sides,
            edges: before.sides + after.sides + here.diagonals,
            corners: before.diagonals + after.diagonals,
        }
    }

    /// The Laplacian, `A`.
    #[inline(always)]
    pub fn operator(&self) -> f64 {
        -8.0 / 3.0 * self.centre + 1.0 / 6.0 * self.edges + 1.0 / 12.0 * self.corners
    }

    /// The approximate inverse, `M`.
    #[inline(always)]
    pub fn smoother(&self) -> f64 {
        -3.0 / 8.0 * self.centre + 1.0 / 32.0 * self.faces - 1.0 / 64.0 * self.edges
    }

    /// The weighted mean, `R`.
    #[inline(always)]
    pub fn restriction(&self) -> f64 {
        0.5 * self.centre + 0.25 * self.faces + 0.125 * self.edges + 0.0625 * self.corners
    }
}

/// An index and its two neighbours on a periodic axis of `n` points, in order.
#[inline(always)]
pub fn around(index: usize, n: usize) -> [usize; 3] {
    [(index + n - 1) & (n - 1), index, (index + 1) & (n - 1)]
}

/// The coarse indices whose mean lies at an index of a fine axis of `n` points. For an odd index they are equal.
#[inline(always)]
pub fn parents(index: usize, n: usize) -> [usize; 2] {
    [((index + n - 1) & (n - 1)) / 2, index / 2]
}
