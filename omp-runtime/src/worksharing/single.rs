//! `single`.

use super::Outlived;
use crate::site::Site;
use crate::team::{Enclosure, Member};

/// Whether the calling thread runs the block. If so, it is apart from its team until the result is dropped.
#[inline]
pub fn elect<'a>(member: &'a Member, site: &'static Site, is_nowait: bool) -> Option<Enclosure<'a>> {
    member.elect(is_nowait).then(|| {
        crate::trace::count_call(site);
        member.enclose(site)
    })
}

/// The barrier that ends the construct, which gives every thread a clone of the `value` that one of them has.
#[inline]
pub fn broadcast<'env, T: Clone + Send + Sync + 'env>(
    member: &Member,
    site: &'static Site,
    _: Outlived<'env>,
    value: Option<T>,
) -> T {
    let keep = |kept: &mut Option<T>, other| *kept = kept.take().or(other);
    // SAFETY: the value outlives the region, by its bound.
    unsafe { member.all_reduce(site, value, keep, |value| value.expect("one thread ran the block"), T::clone) }
}
