//! `parallel` and `teams`.

use std::convert::Infallible;
use std::marker::PhantomData;

use crossbeam_utils::CachePadded;

use super::{Flow, Iteration};
use crate::data::Clause;
use crate::sharing::Ledger;
use crate::site::Site;
use crate::team::{Claim, Fork, Member, Request, Tenure};

/// Shows that `'env` outlives the region that the thread is in.
#[derive(Clone, Copy)]
pub struct Outlived<'env>(PhantomData<fn(&'env ()) -> &'env ()>);

impl Outlived<'static> {
    /// What an orphaned construct can rely on.
    pub const ANY: Self = Self(PhantomData);
}

/// Who runs a region.
#[derive(Clone, Copy)]
pub enum Team {
    /// `parallel`.
    Threads(Request),
    /// `teams`, and whether its body starts threads of its own.
    League(Request, bool),
}

/// What a region's body is told.
pub struct Region<'a, 'env, const N: usize> {
    /// The thread.
    pub member: &'a Member,
    /// Its record of each place that the region writes.
    pub tenures: &'a [Tenure; N],
    /// See [`Outlived`].
    pub outlived: Outlived<'env>,
}

/// Runs `body` on each thread of a new team. A region that was cancelled hands nothing back.
///
/// The body has a value so that a `return` in one of the user's macros, which would only end it, does not compile.
#[inline(always)]
pub fn region<'env, C: Clause<Partial: Send> + Sync, const N: usize>(
    site: &'static Site,
    team: Team,
    ledgers: [&Ledger; N],
    clauses: C,
    body: impl Fn(Region<'_, 'env, N>, Iteration<'_>, &mut C::State) -> Flow<Infallible> + Sync,
) -> Option<C::Partial> {
    // Side by side, so that a construct's claims cost one cache miss between them.
    let claims = &CachePadded::new([(); N].map(|()| Claim::default()));
    let share = move |member: &Member| {
        let (number, mut state) = (member.number(), clauses.start());
        clauses.begin_chunk(&mut state, &(number as u64..number as u64 + 1));
        // SAFETY: the ledgers outlive the region, and every thread has them in the same order.
        let tenure = |place: usize| unsafe { ledgers[place].tenure(&claims[place]) };
        let tenures = &std::array::from_fn::<_, N, _>(tenure);
        #[cfg(omp_device)]
        let tenures = &if member.is_league() {
            std::array::from_fn(|place| Member::league_tenure(tenures[place].name, ledgers[place].home.clone(), place))
        } else {
            std::array::from_fn(tenure)
        };
        let region = Region { member, tenures, outlived: Outlived(PhantomData) };
        member.with_tenures(tenures, || body(region, Iteration::of_thread(number), &mut state));
        clauses.finish(state, false)
    };
    // SAFETY: the fork is run at once.
    let fork = unsafe {
        match team {
            Team::Threads(request) => Fork::parallel(site, request),
            Team::League(request, forks) => Fork::teams(site, request, forks),
        }
    };
    fork.run(share, C::merge)
}
