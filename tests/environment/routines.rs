//! What the routines answer inside and outside regions.

use omp_tests::{panic_message, with_env};

use crate::{ask_team, triangle};

#[test]
fn a_thread_outside_any_region_is_a_team_of_one() {
    assert_eq!((omp::thread_num(), omp::num_threads(), omp::team_num(), omp::num_teams()), (0, 1, 0, 1));
    assert_eq!((omp::level(), omp::active_level(), omp::in_parallel()), (0, 0, false));
    assert_eq!((omp::ancestor_thread_num(0), omp::team_size(0), omp::team_size(1)), (Some(0), Some(1), None));
    assert!(omp::is_initial_device() && omp::device_num() == omp::num_devices());
}

#[test]
fn nested_threads_know_their_ancestors() {
    omp::set_max_active_levels(2);
    omp::set_num_threads(2);
    let paths = ask_team(|| {
        omp::set_num_threads(2 + omp::thread_num());
        ask_team(|| [1, 2].map(|level| (omp::ancestor_thread_num(level).unwrap(), omp::team_size(level).unwrap())))
    });
    let expected = [[(0, 2), (0, 2)], [(0, 2), (1, 2)], [(1, 2), (0, 3)], [(1, 2), (1, 3)], [(1, 2), (2, 3)]];
    assert_eq!(paths.concat(), expected);
}

#[test]
fn a_setting_made_in_a_region_ends_with_it() {
    omp::set_num_threads(3);
    for _ in 0..2 {
        let seen = ask_team(|| {
            let inherited = omp::max_threads();
            omp::set_num_threads(7);
            inherited
        });
        assert_eq!((seen, omp::max_threads()), (vec![3; 3], 3));
    }
}

#[test]
fn a_setting_belongs_to_the_thread_that_made_it() {
    let before = omp::max_threads();
    std::thread::spawn(move || omp::set_num_threads(before + 1)).join().unwrap();
    assert_eq!(omp::max_threads(), before);
}

#[test]
fn impossible_team_sizes_are_refused() {
    assert_eq!(panic_message(|| omp::set_num_threads(0)), "`set_num_threads` takes a number from 1 to 4096, not 0");
    assert!(panic_message(|| omp::set_num_threads(usize::MAX)).contains("4096"));
}

#[test]
#[omp::enable]
fn the_league_follows_the_routines() {
    with_env(&[], || {
        omp::set_num_teams(3);
        omp::set_teams_thread_limit(2);
        let mut threads = 0;
        #[omp::teams(reduction(+: threads))]
        #[omp::parallel(num_threads(5), reduction(+: threads))]
        {
            threads += 1;
        }
        assert_eq!(threads, 6);
    });
}

#[test]
fn a_hard_pause_ends_the_workers_and_a_soft_one_does_not() {
    omp::set_num_threads(2);
    let worker = || ask_team(|| std::thread::current().id())[1];
    let first = worker();
    assert!(omp::pause_resource_all(omp::PauseKind::Soft));
    assert_eq!(worker(), first);
    assert!(omp::pause_resource_all(omp::PauseKind::Hard));
    assert_ne!(worker(), first);
    assert_eq!(ask_team(|| omp::pause_resource_all(omp::PauseKind::Hard)), [false; 2]);
    assert!(!omp::pause_resource(omp::PauseKind::Soft, omp::num_devices() + 1));
    assert_eq!(triangle(10), 45);
}

#[test]
fn all_threads_share_one_clock() {
    let before = omp::wtime();
    let inside = ask_team(omp::wtime);
    let after = omp::wtime();
    assert!(inside.iter().all(|time| (before..=after).contains(time)));
}
