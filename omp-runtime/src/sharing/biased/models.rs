//! loom's models of a block that changes hands. See `team::models`.

use super::records::Records;
use crate::sync::{Arc, thread};
use crate::team::models::check;

/// What `first` and `second` are told, as workers 0 and 1 of a block that worker 0 already owns.
fn race(first: fn(&Records) -> bool, second: fn(&Records) -> bool) -> (bool, bool) {
    let records = Arc::new(Records::new(3));
    assert!(records.allows(0, 2, false));
    let theirs = records.clone();
    let other = thread::spawn(move || second(&theirs));
    (first(&records), other.join().unwrap())
}

#[test]
fn a_write_and_a_read_never_both_go_ahead() {
    check(3, || assert_ne!(race(|it| it.allows(0, 0, true), |it| it.allows(1, 0, false)), (true, true)));
    check(3, || assert_ne!(race(|it| it.allows(0, 0, false), |it| it.allows(1, 0, true)), (true, true)));
}

#[test]
fn runs_that_meet_never_both_go_ahead() {
    check(3, || {
        let told = race(|it| it.allow_all(0, 0..2, 1, true).is_ok(), |it| it.allow_all(1, 0..2, 1, false).is_ok());
        assert_ne!(told, (true, true));
    });
}

#[test]
fn accesses_that_do_not_conflict_both_go_ahead() {
    check(3, || assert_eq!(race(|it| it.allows(0, 0, true), |it| it.allows(1, 1, true)), (true, true)));
    check(3, || assert_eq!(race(|it| it.allows(0, 0, false), |it| it.allows(1, 0, false)), (true, true)));
}
