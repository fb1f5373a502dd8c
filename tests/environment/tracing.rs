//! `OMP_TRACE` and `OMP_PROFILE`.

use omp_tests::with_env;
use serde_json::Value;

use crate::{lines, triangle, warnings};

/// A name that would break a JSON string.
const THREAD: &str = "a \"quoted\"\\\n thread";

#[omp::enable]
fn two_regions() {
    for _ in 0..2 {
        #[omp::parallel(num_threads(3))]
        {
            #[omp::for_loop(schedule(dynamic, 10), nowait)]
            for i in 0..40 {
                std::hint::black_box(i);
            }
            omp::barrier!();
        }
    }
}

#[omp::enable]
fn three_tasks() {
    for i in 0..3 {
        #[omp::task]
        std::hint::black_box(i);
    }
}

#[test]
fn the_timeline_has_regions_chunks_and_barriers_by_thread_and_line() {
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/a timeline.json");
    let run = || std::thread::Builder::new().name(THREAD.into()).spawn(two_regions).unwrap().join().unwrap();
    let Some(_) = with_env(&[("OMP_TRACE", path)], run) else { return };

    let timeline: Value = serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap();
    let events = timeline["traceEvents"].as_array().unwrap();
    let of = |category: &str| events.iter().filter(|event| event["cat"] == category).collect::<Vec<_>>();
    assert_eq!([of("region").len(), of("chunk").len(), of("barrier").len()], [6, 8, 6]);
    assert!(events.iter().any(|event| event["args"]["name"] == THREAD));
    assert!(of("region").iter().all(|event| event["name"] == format!("parallel {}:14", file!())));

    let start = |event: &Value| event["ts"].as_f64().unwrap();
    let end = |event: &Value| start(event) + event["dur"].as_f64().unwrap();
    for chunk in of("chunk") {
        let encloses = |region: &&Value| {
            region["tid"] == chunk["tid"] && start(region) <= start(chunk) && end(chunk) <= end(region)
        };
        assert!(of("region").iter().any(encloses), "{chunk}");
    }
}

#[test]
fn the_profile_has_a_row_for_each_directive() {
    let output = with_env(&[("OMP_PROFILE", "1")], || {
        two_regions();
        (0..5).for_each(|_| assert_eq!(triangle(4), 6));
        three_tasks();
    });
    let Some(table) = output.map(|output| lines(&output, " ")) else { return };
    let calls = |directive: &str| {
        let row = table.iter().find(|row| row.contains(&format!(" {directive} "))).expect(directive);
        row.split_whitespace().next().unwrap().parse::<usize>().unwrap()
    };
    assert_eq!(["parallel", "for_loop", "barrier", "parallel_for", "task"].map(calls), [2, 2, 2, 5, 3], "{table:#?}");
}

#[test]
fn a_file_that_cannot_be_written_gives_one_warning() {
    let output = with_env(&[("OMP_TRACE", "no/such/folder.json")], || assert_eq!(triangle(4), 6));
    let Some(warnings) = output.as_ref().map(warnings) else { return };
    assert!(matches!(&warnings[..], [only] if only.contains("`OMP_TRACE=no/such/folder.json`")), "{warnings:?}");
}
