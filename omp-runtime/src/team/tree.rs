//! The tree along which a team's signals travel.
//!
//! Written in base four, a thread's parent is its number with the lowest non-zero digit cleared. Each subtree is then a
//! run of neighbouring threads, which follows the machine's topology and combines results in thread order.

const DIGIT_BITS: u32 = 2;
pub(super) const FAN: usize = 1 << DIGIT_BITS;

/// The parent of `thread`, which must not be thread 0.
#[inline]
pub(super) fn parent(thread: usize) -> usize {
    thread & !((FAN - 1) * span(thread))
}

/// The number of threads in the subtree of `thread`, were the team large enough.
#[inline]
fn span(thread: usize) -> usize {
    1 << ((thread | 1 << 30).trailing_zeros() / DIGIT_BITS * DIGIT_BITS)
}

/// The children of `thread` in a team of `size`, nearest first.
#[inline]
pub(super) fn children(thread: usize, size: usize) -> impl Iterator<Item = usize> {
    let reach = span(thread).min(size - thread);
    let mut offset = 1;
    std::iter::from_fn(move || {
        let child = (offset < reach).then_some(thread + offset)?;
        offset += span(offset);
        Some(child)
    })
}

/// The same children, farthest first: the largest subtrees take longest to wake.
#[inline]
pub(super) fn children_far_first(thread: usize, size: usize) -> impl Iterator<Item = usize> {
    let mut last = span(thread).min(size - thread) - 1;
    std::iter::from_fn(move || {
        let digit = last.checked_ilog2()? / DIGIT_BITS * DIGIT_BITS;
        let offset = last >> digit << digit;
        last = offset - 1;
        Some(thread + offset)
    })
}

/// For each subtree around `thread` that has several children and is not the whole team, from the smallest up, a thread
/// that stands for no other subtree: the first of its second child.
pub(super) fn deputies(thread: usize, size: usize) -> impl Iterator<Item = usize> {
    let spans = std::iter::successors(Some(FAN), |span| Some(span * FAN)).take_while(move |&span| span < size);
    spans.map(move |span| thread / span * span + span / FAN).filter(move |&deputy| deputy < size)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn visit(thread: usize, size: usize, order: &mut Vec<usize>) {
        order.push(thread);
        let mut far_first: Vec<_> = children_far_first(thread, size).collect();
        for child in children(thread, size) {
            assert_eq!((parent(child), far_first.pop()), (thread, Some(child)));
            visit(child, size, order);
        }
        assert_eq!(far_first, []);
    }

    #[test]
    fn no_deputy_hears_from_more_than_its_children() {
        for size in 1..=300 {
            let mut askers = std::collections::HashMap::<_, std::collections::HashSet<_>>::new();
            for thread in 0..size {
                let path = Vec::from_iter([size + thread].into_iter().chain(deputies(thread, size)).chain([0]));
                path.windows(2).for_each(|step| _ = askers.entry(step[1]).or_default().insert(step[0]));
            }
            assert!(askers.values().all(|askers| askers.len() <= FAN), "with {size} threads");
        }
    }

    #[test]
    fn the_tree_covers_the_team_in_order() {
        for size in 1..=300 {
            let mut order = Vec::new();
            visit(0, size, &mut order);
            assert!(order.into_iter().eq(0..size));
        }
    }
}
