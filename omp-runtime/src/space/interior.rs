//! The iterations in which even the subscripts under an `if` are in bounds, as `a[i - 1]` is in all but the first. No
//! condition is read: the bounds alone decide, and the iterations at the border keep their checks.

use std::ops::Range;

use super::Axis;

/// Those of a loop's `iterations` that are left when its outermost axis is cut back at both ends until the domain `fits`.
#[inline(always)]
pub fn interior<const P: usize>(domain: &[Axis; P], iterations: u64, fits: impl Fn(&[Axis; P]) -> bool) -> Range<u64> {
    let (outer, mut inside, mut border) = (domain[0], *domain, 0);
    let row = domain[1..].iter().fold(1u64, |row, axis| row.saturating_mul(axis.count));
    // The axes of a ragged nest have more points than it has iterations.
    let is_rectangle = row.checked_mul(outer.count) == Some(iterations);
    while !cfg!(omp_device) && border < outer.count.div_ceil(2) && (border == 0 || is_rectangle) {
        inside[0] = Axis { first: outer.at(border), count: outer.count - 2 * border, ..outer };
        if fits(&inside) {
            return border * row..iterations - border * row;
        }
        border = (2 * border).max(1);
    }
    0..0
}

/// `chunk` in three parts, of which the second lies in `interior`. Any may be empty.
#[inline(always)]
pub(crate) fn split_at_border(chunk: Range<u64>, interior: Range<u64>) -> [Range<u64>; 3] {
    let start = interior.start.max(chunk.start).min(chunk.end);
    let end = interior.end.min(chunk.end).max(start);
    [chunk.start..start, start..end, end..chunk.end]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_border_is_cut_from_the_outermost_axis() {
        let domain = [Axis { first: 19, step: -1, count: 20 }, Axis::upto(5)];
        let from = |least: i64| move |[rows, _]: &[Axis; 2]| rows.at(rows.count - 1) >= least;
        assert_eq!(interior(&domain, 100, from(0)), 0..100);
        assert_eq!(interior(&domain, 100, from(1)), 5..95);
        assert_eq!(interior(&domain, 100, from(3)), 20..80);
        assert!(interior(&domain, 100, from(9)).is_empty());
        assert_eq!(interior(&domain, 70, from(0)), 0..70);
        assert!(interior(&domain, 70, from(1)).is_empty());
    }

    #[test]
    fn the_parts_of_a_chunk_follow_each_other() {
        assert_eq!(split_at_border(0..10, 2..8), [0..2, 2..8, 8..10]);
        assert_eq!(split_at_border(3..5, 2..8), [3..3, 3..5, 5..5]);
        assert_eq!(split_at_border(0..1, 2..8), [0..1, 1..1, 1..1]);
        assert_eq!(split_at_border(9..10, 2..8), [9..9, 9..9, 9..10]);
        assert_eq!(split_at_border(3..5, 0..0), [3..3, 3..3, 3..5]);
    }
}
