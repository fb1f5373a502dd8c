//! The `OMP_*` variables, each in a process of its own.

use omp::{Schedule, ScheduleKind};
use omp_tests::with_env;

use crate::{ask_team, lines, triangle, warnings};

#[test]
fn a_list_of_team_sizes_has_one_for_each_level() {
    with_env(&[("OMP_NUM_THREADS", "4,3,2")], || {
        let sizes = ask_team(|| ask_team(|| ask_team(|| (omp::num_threads(), omp::max_threads()))));
        assert_eq!(sizes, vec![vec![vec![(2, 2); 2]; 3]; 4]);
    });
    with_env(&[("OMP_NUM_THREADS", "4 ,8")], || assert_eq!(ask_team(omp::max_threads), [8; 4]));
}

#[test]
#[omp::enable]
fn a_nested_region_has_one_thread_by_default_and_its_barriers_pass() {
    omp::set_num_threads(3);
    #[omp::parallel]
    #[omp::parallel(num_threads(2))]
    {
        omp::barrier!();
        assert_eq!((omp::thread_num(), omp::num_threads(), omp::level(), omp::active_level()), (0, 1, 2, 1));
        omp::barrier!();
    }
}

#[omp::enable]
fn owners_under_runtime_schedule() -> Vec<usize> {
    let mut owners = vec![usize::MAX; 16];
    #[omp::parallel_for(schedule(runtime), num_threads(2))]
    for i in 0..owners.len() {
        owners[i] = omp::thread_num();
    }
    owners
}

#[test]
fn the_schedule_is_as_written() {
    with_env(&[("OMP_SCHEDULE", "static, 4")], || {
        assert_eq!(owners_under_runtime_schedule(), [[0; 4], [1; 4], [0; 4], [1; 4]].concat());
    });
    with_env(&[("OMP_SCHEDULE", "DYNAMIC")], || assert_eq!(omp::schedule(), Schedule::new(ScheduleKind::Dynamic, 0)));
    with_env(&[("OMP_SCHEDULE", "nonmonotonic:dynamic,4")], || {
        assert_eq!(omp::schedule(), Schedule::new(ScheduleKind::Dynamic, 4));
        assert!(owners_under_runtime_schedule().chunks(4).all(|chunk| chunk == [0; 4] || chunk == [1; 4]));
    });
}

#[test]
fn a_bad_schedule_gives_one_warning_and_the_default() {
    let output = with_env(&[("OMP_SCHEDULE", "fast")], || {
        for _ in 0..3 {
            assert_eq!(owners_under_runtime_schedule(), [[0; 8], [1; 8]].concat());
        }
    });
    let Some(warnings) = output.as_ref().map(warnings) else { return };
    assert!(matches!(&warnings[..], [only] if only.contains("`OMP_SCHEDULE=fast`")), "{warnings:?}");
}

#[test]
fn the_thread_limit_holds_across_nested_regions() {
    with_env(&[("OMP_NUM_THREADS", "8"), ("OMP_THREAD_LIMIT", "3")], || {
        assert_eq!(ask_team(omp::thread_limit), [3; 3])
    });
    with_env(&[("OMP_NUM_THREADS", "2,8"), ("OMP_THREAD_LIMIT", "6")], || {
        assert!(ask_team(|| ask_team(|| ()).len()).iter().sum::<usize>() <= 6);
    });
}

#[test]
fn a_dynamic_team_fits_the_processors() {
    with_env(&[("OMP_NUM_THREADS", "4000"), ("OMP_DYNAMIC", "True")], || {
        assert_eq!(ask_team(omp::dynamic), vec![true; omp::num_procs()]);
    });
}

#[test]
fn no_active_levels_makes_every_region_serial() {
    with_env(&[("OMP_NUM_THREADS", "4"), ("OMP_MAX_ACTIVE_LEVELS", "0")], || {
        assert_eq!(ask_team(omp::in_parallel), [false]);
    });
}

#[test]
fn workers_get_the_stack_that_is_asked_for() {
    #[inline(never)]
    fn use_stack() -> usize {
        let large = [1u8; 24 << 20];
        std::hint::black_box(&large).len()
    }
    with_env(&[("OMP_NUM_THREADS", "2"), ("OMP_STACKSIZE", " 100 m")], || {
        assert_eq!(ask_team(|| (omp::thread_num() > 0).then(use_stack)), [None, Some(24 << 20)]);
    });
}

#[test]
fn both_wait_policies_finish_with_more_threads_than_processors() {
    for policy in ["active", "PASSIVE"] {
        with_env(&[("OMP_NUM_THREADS", "16"), ("OMP_WAIT_POLICY", policy)], || {
            (0..20).for_each(|_| assert_eq!(triangle(100), 4950));
        });
    }
}

#[test]
fn routines_report_the_other_variables() {
    let variables = [
        ("OMP_CANCELLATION", "true"),
        ("OMP_MAX_TASK_PRIORITY", "42"),
        ("OMP_NUM_TEAMS", "3"),
        ("OMP_TEAMS_THREAD_LIMIT", "5"),
        ("OMP_DEFAULT_DEVICE", "1"),
        ("OMP_ALLOCATOR", "omp_default_mem_space:alignment=4096"),
    ];
    with_env(&variables, || {
        assert!(omp::cancellation());
        let numbers = [omp::max_task_priority(), omp::max_teams(), omp::teams_thread_limit(), omp::default_device()];
        assert_eq!(numbers, [42, 3, 5, 1]);
        assert_eq!(omp::default_allocator().alloc([0u8]).unwrap().as_ptr().addr() % 4096, 0);
    });
}

#[test]
fn the_settings_are_displayed_once() {
    let variables = [("OMP_DISPLAY_ENV", "Verbose"), ("OMP_NUM_THREADS", "3, 2"), ("OMP_EMULATED_DEVICES", "1")];
    let output = with_env(&variables, || assert_eq!((omp::num_devices().min(1), triangle(4)), (1, 6)));
    let Some(output) = output else { return };
    assert_eq!(lines(&output, "OPENMP DISPLAY ENVIRONMENT").len(), 2);
    assert_eq!(lines(&output, "  [host] OMP_NUM_THREADS"), ["  [host] OMP_NUM_THREADS='3,2'"]);
    assert_eq!(lines(&output, "  device 0").len(), 1);
}
