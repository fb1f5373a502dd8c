//! Places and binding, checked against what the kernel reports.

use omp_tests::with_env;

use crate::{ask_team, lines, warnings};

/// The processors that the calling thread may run on.
fn mask() -> Vec<usize> {
    let set = rustix::thread::sched_getaffinity(None).unwrap();
    (0..rustix::thread::CpuSet::MAX_CPU).filter(|&processor| set.is_set(processor)).collect()
}

fn is_on_its_place() -> bool {
    omp::place_num().is_some_and(|place| mask() == omp::place_proc_ids(place))
}

#[test]
fn the_default_team_fits_the_affinity_mask() {
    with_env(&[("OMP_NUM_THREADS", "")], || {
        let mut one = rustix::thread::CpuSet::new();
        let last = *mask().last().unwrap();
        one.set(last);
        rustix::thread::sched_setaffinity(None, &one).unwrap();
        assert_eq!((omp::num_procs(), ask_team(mask)), (1, vec![vec![last]]));
        assert_eq!((omp::num_places(), omp::place_proc_ids(0)), (1, &[last][..]));
    });
}

#[test]
fn threads_are_bound_in_turn_under_close() {
    with_env(&[("OMP_PLACES", "threads"), ("OMP_PROC_BIND", "close")], || {
        let places = omp::num_places().min(4);
        omp::set_num_threads(places);
        let expected: Vec<_> = (0..places).map(|place| (Some(place), true)).collect();
        assert_eq!(ask_team(|| (omp::place_num(), is_on_its_place())), expected);
    });
}

#[test]
fn spread_splits_the_places_among_nested_teams() {
    with_env(&[("OMP_PLACES", "threads(2)"), ("OMP_PROC_BIND", "spread,close"), ("OMP_NUM_THREADS", "2,2")], || {
        let last = omp::num_places() - 1;
        let inner = ask_team(|| ask_team(|| (omp::partition_place_nums(), is_on_its_place())));
        assert_eq!(inner, [[(0..1, true), (0..1, true)], [(last..last + 1, true), (last..last + 1, true)]]);
    });
}

#[test]
#[omp::enable]
fn a_clause_binds_only_for_its_region() {
    with_env(&[("OMP_NUM_THREADS", "2")], || {
        let unbound = mask();
        #[omp::parallel(proc_bind(primary))]
        assert!(is_on_its_place() && omp::place_num() == Some(0));
        assert_eq!(ask_team(|| (omp::place_num(), mask())), [(None, unbound.clone()), (None, unbound)]);
    });
    with_env(&[("OMP_NUM_THREADS", "2"), ("OMP_PROC_BIND", "false")], || {
        #[omp::parallel(proc_bind(spread))]
        assert_eq!(omp::place_num(), None);
    });
}

#[test]
fn places_outside_the_mask_are_left_out_with_a_warning() {
    let output = with_env(&[("OMP_PLACES", "{60000},{0:1024}"), ("OMP_NUM_THREADS", "2")], || {
        assert_eq!((omp::num_places(), ask_team(is_on_its_place)), (1, vec![true; 2]));
    });
    let Some(warnings) = output.as_ref().map(warnings) else { return };
    assert!(matches!(&warnings[..], [only] if only.contains("`OMP_PLACES` names processor 60000")), "{warnings:?}");
}

#[test]
fn affinity_is_displayed_when_it_changes() {
    let output = with_env(&[("OMP_DISPLAY_AFFINITY", "true"), ("OMP_AFFINITY_FORMAT", "Seat %n/%N")], || {
        for threads in [2, 2, 3] {
            omp::set_num_threads(threads);
            assert_eq!(ask_team(|| ()).len(), threads);
        }
    });
    let Some(mut seats) = output.map(|output| lines(&output, "Seat")) else { return };
    seats.sort();
    assert_eq!(seats, ["Seat 0/2", "Seat 0/3", "Seat 1/2", "Seat 1/3", "Seat 2/3"]);
}
