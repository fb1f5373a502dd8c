//! The subscripts of a plan as slices. It has no type parameters, so a program does not build it again for each shape.

use arrayvec::ArrayVec;

use super::proof::{self, Form, Forms, Part, Row};
use super::reach::Term;
use crate::space::Axis;

/// The count of an open term with this `stride`, among `terms`.
#[inline(never)]
pub(super) fn room_for(stride: i64, along: &[i64], terms: &[Term], domain: &[Axis]) -> u64 {
    let along = along.iter().zip(domain).map(|(factor, axis)| (factor.wrapping_mul(axis.step), axis.count));
    let terms = terms.iter().map(|term| (term.stride, if term.is_open { 2 } else { term.count }));
    Form::room_for(along.chain(terms), stride)
}

/// All subscripts of one array.
#[derive(Clone, Copy)]
pub(super) struct Layout<'a> {
    /// `axes` for each subscript in turn.
    pub(super) parts: &'a [Part<'a>],
    pub(super) axes: usize,
    pub(super) domain: &'a [Axis],
    /// The length at which tiles are cut, if the proof needs that.
    pub(super) row_len: Option<i64>,
}

impl<'a> Layout<'a> {
    fn sites(&self) -> impl Iterator<Item = &'a [Part<'a>]> {
        self.parts.chunks_exact(self.axes)
    }

    /// The forms of a subscript, unless they are too large to reason about or do not fit the rows.
    fn forms(&self, site: &'a [Part<'a>]) -> Option<Forms<'a>> {
        self.in_rows(site.iter().map(|part| Form::new(part, self.domain)).collect(), site[0].is_tile)
    }

    fn in_rows<'f>(&self, forms: Forms<'f>, is_cut: bool) -> Option<Forms<'f>> {
        match self.row_len {
            _ if !forms.iter().all(Form::is_small) => None,
            None => Some(forms),
            Some(row_len) => forms[0].split(row_len, is_cut).map(Forms::from_iter),
        }
    }

    /// Whether no two iterations meet where either writes.
    #[inline(never)]
    pub(super) fn are_apart(&self) -> bool {
        self.sites().enumerate().filter(|(_, site)| site[0].writes).all(|(number, written)| {
            let others = self.sites().enumerate().filter(|(other, site)| *other >= number || !site[0].writes);
            let (Some(written), mut others) = (self.forms(written), others) else { return false };
            others.all(|(_, other)| self.forms(other).is_some_and(|other| proof::are_apart(&written, &other)))
        })
    }

    /// The largest factor of a tile with which, as the length of a row, the iterations are apart.
    #[inline(never)]
    pub(super) fn row_len_that_parts_tiles(&self) -> Option<i64> {
        let tile = self.parts.iter().find(|part| self.axes == 1 && part.is_tile && part.writes)?;
        let tile = Form::new(tile, self.domain);
        let below =
            |limit: i64| tile.steps().map(|step| step.0.wrapping_abs()).filter(|&len| 1 < len && len < limit).max();
        std::iter::successors(below(i64::MAX), |&len| below(len))
            .find(|&len| Self { row_len: Some(len), ..*self }.are_apart())
    }

    /// The start of the row that subscript `site` of a cut layout lies in.
    #[inline(never)]
    pub(super) fn row_start(&self, site: usize) -> Option<Row> {
        self.forms(&self.parts[site..=site])?.first().map(|form| form.to_row())
    }

    /// Whether the `len` elements from `index` on lie in no window but that of the iteration at `positions`.
    fn is_clear(&self, positions: &[u64], index: &[usize], offset: usize, len: usize) -> bool {
        let counts = [1, len as u64];
        let part = |(axis, &start): (usize, &usize)| {
            let (offset, counts) = if axis + 1 == self.axes { (offset, &counts[1..]) } else { (0, &counts[..1]) };
            Part { base: (start + offset) as i64, terms: &[Term::NONE], counts, ..Part::NONE }
        };
        let parts: ArrayVec<_, { proof::AXES }> = index.iter().enumerate().map(part).collect();
        let read = self.in_rows(parts.iter().map(|part| Form::new(part, &[])).collect(), false);
        self.sites().filter(|site| site[0].writes).all(|site| {
            let both = self.forms(site).zip(read.as_ref());
            both.is_some_and(|(window, read)| proof::is_clear_of_others(&window, read, positions))
        })
    }

    /// The last subscript of the first of `len` elements from `index` on that may lie in the window of another
    /// iteration than that at `point`.
    #[inline(never)]
    pub(super) fn first_in_other_window(&self, point: &[i64], index: &[usize], len: usize) -> Option<usize> {
        let position = |(axis, &value): (&Axis, &i64)| axis.position_of(value).unwrap_or(0);
        let positions: ArrayVec<_, { proof::MOST }> = self.domain.iter().zip(point).map(position).collect();
        if self.is_clear(&positions, index, 0, len) {
            return None;
        }
        Some(index[self.axes - 1] + (0..len).find(|&offset| !self.is_clear(&positions, index, offset, 1))?)
    }
}
