use std::fs;
use std::path::Path;

use super::affinity::{Placement, Position, expand};
use super::topology::Machine;
use super::*;

const NAMES: [&str; 26] = [
    "OMP_AFFINITY_FORMAT",
    "OMP_ALLOCATOR",
    "OMP_CANCELLATION",
    "OMP_DEBUG",
    "OMP_DEFAULT_DEVICE",
    "OMP_DISPLAY_AFFINITY",
    "OMP_DISPLAY_ENV",
    "OMP_DYNAMIC",
    "OMP_EMULATED_DEVICES",
    "OMP_MAX_ACTIVE_LEVELS",
    "OMP_MAX_TASK_PRIORITY",
    "OMP_NESTED",
    "OMP_NUM_TEAMS",
    "OMP_NUM_THREADS",
    "OMP_PLACES",
    "OMP_PROC_BIND",
    "OMP_PROFILE",
    "OMP_SCHEDULE",
    "OMP_STACKSIZE",
    "OMP_TARGET_OFFLOAD",
    "OMP_TEAMS_THREAD_LIMIT",
    "OMP_THREAD_LIMIT",
    "OMP_TOOL",
    "OMP_TOOL_LIBRARIES",
    "OMP_TRACE",
    "OMP_WAIT_POLICY",
];

const POSITION: Position =
    Position { team_num: 0, num_teams: 1, level: 2, thread_num: 3, num_threads: 12, parent_thread_num: None };

fn read_on(sysfs: &Path, processors: &[usize], variables: &[(&str, &str)]) -> (Settings, Vec<String>) {
    let machine = Machine { processors: processors.to_vec(), num_procs: processors.len(), sysfs: sysfs.into() };
    read::settings(&|name| variables.iter().find(|(key, _)| *key == name).map(|(_, value)| value.into()), machine)
}

/// Reads `variables` on eight processors of unknown topology.
fn read(variables: &[(&str, &str)]) -> (Settings, Vec<String>) {
    read_on(Path::new("no-such-folder"), &[0, 1, 2, 3, 4, 5, 6, 7], variables)
}

/// The value of `name` in the listing.
fn shown(settings: &Settings, name: &str) -> Option<String> {
    let listing = settings.listing(true);
    Some(listing.split_once(&format!("{name}='"))?.1.split_once("'\n")?.0.to_owned())
}

#[test]
fn good_values_are_read_as_people_type_them() {
    for (name, typed, meant) in [
        ("OMP_NUM_THREADS", "4 ,8", "4,8"),
        ("OMP_NUM_THREADS", " 3\r", "3"),
        ("OMP_NUM_THREADS", "", "8"),
        ("OMP_SCHEDULE", "static, 4", "STATIC,4"),
        ("OMP_SCHEDULE", "DYNAMIC", "DYNAMIC"),
        ("OMP_SCHEDULE", "nonmonotonic:dynamic,4", "DYNAMIC,4"),
        ("OMP_SCHEDULE", "\"Monotonic : Guided , 2\"", "MONOTONIC:GUIDED,2"),
        ("OMP_STACKSIZE", "2000500B", "1954K"),
        ("OMP_STACKSIZE", " 10 M ", "10240K"),
        ("OMP_STACKSIZE", "20000", "20000K"),
        ("OMP_STACKSIZE", "1gb", "1048576K"),
        ("OMP_PROC_BIND", "Spread, master ,CLOSE", "SPREAD,PRIMARY,CLOSE"),
        ("OMP_THREAD_LIMIT", "2147483647", "4096"),
        ("OMP_MAX_ACTIVE_LEVELS", "1000", "255"),
        ("OMP_WAIT_POLICY", "Passive ", "PASSIVE"),
        ("OMP_TARGET_OFFLOAD", "MANDATORY", "MANDATORY"),
        ("OMP_CANCELLATION", "1", "TRUE"),
        ("OMP_PLACES", "{0,1,2,3}, {4:4}", "{0,1,2,3},{4,5,6,7}"),
        ("OMP_PLACES", "{0:2}:3:2", "{0,1},{2,3},{4,5}"),
        ("OMP_PLACES", "{0:4:2, !4}, 7:3:-2, !{5}", "{0,2,6},{7},{3}"),
        ("OMP_PLACES", "Cores (2)", "{0},{1}"),
        ("OMP_ALLOCATOR", "OMP_HIGH_BW_MEM_ALLOC", "omp_high_bw_mem_alloc"),
        (
            "OMP_ALLOCATOR",
            "omp_low_lat_mem_space: alignment=64, pool_size=1k, fallback=null_fb",
            "omp_default_mem_space:alignment=64,pool_size=1024,fallback=null_fb",
        ),
    ] {
        let (settings, warnings) = read(&[(name, typed)]);
        assert_eq!((shown(&settings, name).as_deref(), &warnings[..]), (Some(meant), &[][..]), "{name}={typed}");
    }
}

#[test]
fn a_bad_value_gives_one_warning_and_the_default() {
    let default = read(&[]).0.listing(true);
    for (name, typed) in [
        ("OMP_NUM_THREADS", "0"),
        ("OMP_NUM_THREADS", "-2"),
        ("OMP_NUM_THREADS", "4,,2"),
        ("OMP_NUM_THREADS", "4097"),
        ("OMP_SCHEDULE", "fast"),
        ("OMP_SCHEDULE", "dynamic,0"),
        ("OMP_STACKSIZE", "1B"),
        ("OMP_STACKSIZE", "99999999999999G"),
        ("OMP_PROC_BIND", "true,close"),
        ("OMP_PLACES", "{0,1"),
        ("OMP_PLACES", "{0:2:-1}"),
        ("OMP_PLACES", "{0:60000}:60000"),
        ("OMP_ALLOCATOR", "omp_default_mem_space:alignment=3"),
        ("OMP_ALLOCATOR", "omp_default_mem_space:pinned=true"),
        ("OMP_EMULATED_DEVICES", "1000000"),
    ] {
        let (settings, warnings) = read(&[(name, typed)]);
        assert!(matches!(&warnings[..], [warning] if warning.contains(&format!("`{name}={typed}`"))), "{warnings:?}");
        assert_eq!(settings.listing(true), default);
    }
}

#[test]
fn any_text_gives_at_most_one_short_warning_and_a_value_that_reads_back() {
    const WORDS: &str = "0 1 2 7 64 4096 18446744073709551615 - + , , : : { } ! ( ) = % . \" \t \r \n é k m true static \
                         dynamic monotonic cores close omp_default_mem_space alignment pool_size n {host}";
    let words: Vec<_> = WORDS.split(' ').chain([" "]).collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..400 {
        let text: String = (0..random.usize(1..8)).map(|_| words[random.usize(..words.len())]).collect();
        assert!(expand(&text, &POSITION).len() < 8 * 1024, "{text:?}");
        for name in NAMES {
            let (settings, warnings) = read(&[(name, &text)]);
            assert!(warnings.len() <= 1, "{name}={text:?}");
            assert!(warnings.iter().all(|line| line.contains(name) && !line.contains('\n') && line.len() < 400));
            if let Some(value) = shown(&settings, name).filter(|value| value != "0" && name != "OMP_TRACE") {
                let (again, warnings) = read(&[(name, &value)]);
                assert_eq!((shown(&again, name), warnings), (Some(value), vec![]), "{name}={text:?}");
            }
        }
    }
}

#[test]
fn lists_and_omp_nested_allow_nesting_unless_a_limit_is_given() {
    let levels = |variables: &[(&str, &str)]| read(variables).0.initial.max_active_levels;
    assert_eq!(levels(&[("OMP_NUM_THREADS", "4")]), 1);
    assert_eq!(levels(&[("OMP_NUM_THREADS", "4,3")]), MAX_ACTIVE_LEVELS);
    assert_eq!(levels(&[("OMP_PROC_BIND", "spread,close")]), MAX_ACTIVE_LEVELS);
    assert_eq!(levels(&[("OMP_NUM_THREADS", "4,3"), ("OMP_NESTED", "false")]), 1);
    assert_eq!(levels(&[("OMP_NESTED", "true"), ("OMP_MAX_ACTIVE_LEVELS", "2")]), 2);
}

#[test]
fn places_follow_the_topology_within_the_mask() {
    // Two sockets of two cores, where processors `n` and `n + 4` are the threads of a core.
    let sysfs = tempfile::tempdir().unwrap();
    for processor in 0..8 {
        let core = format!("{},{}\n", processor % 4, processor % 4 + 4);
        let socket = if processor % 4 < 2 { "0-1,4-5\n" } else { "2-3,6-7\n" };
        for (file, list) in [
            ("topology/thread_siblings_list", &core[..]),
            ("topology/core_siblings_list", socket),
            ("cache/index0/shared_cpu_list", &core[..]),
            ("cache/index3/shared_cpu_list", socket),
            ("node0/cpulist", "0-7\n"),
        ] {
            let path = sysfs.path().join(format!("cpu{processor}/{file}"));
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, list).unwrap();
        }
    }
    let places = |list| read_on(sysfs.path(), &[0, 1, 2, 4, 5], &[("OMP_PLACES", list)]).0.places.to_string();
    assert_eq!(places("threads"), "{0},{4},{1},{5},{2}");
    assert_eq!(places("cores"), "{0,4},{1,5},{2}");
    assert_eq!(places("ll_caches"), "{0,1,4,5},{2}");
    assert_eq!(places("sockets(1)"), "{0,1,4,5}");
    assert_eq!(places("numa_domains"), "{0,1,2,4,5}");
    assert_eq!(places("{2,3},{6,7},{0}"), "{2},{0}");
}

#[test]
fn policies_place_threads_as_openmp_says() {
    let team = |parent: Placement, policy, size| -> Vec<_> {
        let children = (0..size).map(|thread| parent.child_among(8, policy, thread, size));
        children.map(|child| (child.place().unwrap(), child.partition(8))).collect()
    };
    let on_place_2 = Placement::default().child_among(8, ProcBind::Close, 2, 4);
    assert_eq!(team(on_place_2, ProcBind::Primary, 2), [(2, 0..8), (2, 0..8)]);
    assert_eq!(team(on_place_2, ProcBind::Close, 3), [(2, 0..8), (3, 0..8), (4, 0..8)]);
    assert_eq!(team(on_place_2, ProcBind::Spread, 4), [(2, 2..4), (4, 4..6), (6, 6..8), (0, 0..2)]);
    assert_eq!(team(on_place_2, ProcBind::Spread, 3), [(2, 0..3), (3, 3..6), (6, 6..8)]);
    let crowded: Vec<_> = team(on_place_2, ProcBind::Close, 16).into_iter().map(|(place, _)| place).collect();
    assert_eq!(crowded, [2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 0, 0, 1, 1]);
    let upper_half = Placement::default().child_among(8, ProcBind::Spread, 1, 2);
    assert_eq!(team(upper_half, ProcBind::Spread, 2), [(4, 4..6), (6, 6..8)]);
}

#[test]
fn every_thread_lies_within_its_partition() {
    for (places, size) in (1..12).flat_map(|places| (1..20).map(move |size| (places, size))) {
        for (parent, thread) in (0..places).flat_map(|parent| (0..size).map(move |thread| (parent, thread))) {
            let parent = Placement::default().child_among(places, ProcBind::Close, parent, places);
            let child = parent.child_among(places, ProcBind::Spread, thread, size);
            assert!(child.partition(places).contains(&child.place().unwrap()) && child.partition(places).end <= places);
        }
    }
}

#[test]
fn affinity_formats_pad_and_keep_other_text() {
    assert_eq!(expand("%n/%{num_threads} at %L, 100%%", &POSITION), "3/12 at 2, 100%");
    assert_eq!(expand("[%4n][%.4n][%0.4n][%0.4a]", &POSITION), "[3   ][   3][0003][-001]");
    assert_eq!(expand("%z %{nothing} %", &POSITION), "undefined undefined %");
}
