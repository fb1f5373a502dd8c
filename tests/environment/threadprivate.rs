//! The copies of a `threadprivate` static: one for each thread, for as long as the thread lives.

use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use omp_tests::{on_each_team, panic_message};

use crate::ask_team;

#[omp::threadprivate]
static TALLY: usize = 100;
#[omp::threadprivate]
static SCRATCH: Vec<usize> = Vec::new();

#[test]
#[omp::enable]
fn each_thread_keeps_its_copy_between_regions() {
    on_each_team(|| {
        #[omp::parallel]
        {
            TALLY = omp::thread_num();
            SCRATCH.clear();
        }
        #[omp::parallel_for(schedule(static, 1))]
        for i in 0..3 * omp::max_threads() {
            TALLY += 1;
            SCRATCH.push(i);
            SCRATCH[0] += 1;
        }
        let n = omp::max_threads();
        let expected: Vec<_> =
            (0..n).map(|thread| (thread + 3, vec![thread + 3, thread + n, thread + 2 * n])).collect();
        assert_eq!(ask_team(|| (TALLY, SCRATCH.clone())), expected);
        assert_eq!(TALLY, 3);
    });
}

#[test]
#[omp::enable]
fn copyin_gives_every_thread_the_value_from_before_the_region() {
    on_each_team(|| {
        TALLY = 5;
        SCRATCH = vec![1, 2];
        let mut total = 0;
        #[omp::parallel(copyin(TALLY, self::SCRATCH), reduction(+: total))]
        {
            TALLY += 1;
            SCRATCH.push(TALLY);
            total += SCRATCH.iter().sum::<usize>();
        }
        assert_eq!(total, 9 * omp::max_threads());

        TALLY = 77;
        #[omp::parallel_for(copyin(TALLY))]
        for _ in 0..2 {
            assert_eq!(TALLY, 77);
        }
        assert!(ask_team(|| TALLY == 77).into_iter().all(|copied| copied));
    });
}

#[test]
#[omp::enable]
fn a_loop_with_copyin_can_leave_its_function() {
    fn find(words: &[&str]) -> Result<Option<usize>, std::num::ParseIntError> {
        #[omp::parallel_for(copyin(TALLY))]
        for i in 0..words.len() {
            if words[i].parse::<usize>()? == TALLY {
                return Ok(Some(i));
            }
        }
        Ok(None)
    }

    on_each_team(|| {
        TALLY = 1000 + omp::max_threads();
        let wanted = TALLY.to_string();
        assert_eq!(find(&["1", "2", "3", &wanted, "x"]), Ok(Some(3)));
        assert!(ask_team(|| TALLY.to_string() == wanted).into_iter().all(|copied| copied));
        assert!(find(&["1", "x", &wanted]).is_err());
    });
}

#[test]
#[omp::enable]
fn copyprivate_hands_one_threads_copy_to_the_others() {
    on_each_team(|| {
        #[omp::parallel]
        {
            SCRATCH.clear();
            #[omp::single(copyprivate(SCRATCH))]
            SCRATCH.push(omp::num_threads());
            assert_eq!(SCRATCH, [omp::num_threads()]);
        }
    });
}

#[test]
#[omp::enable]
fn a_copy_is_built_on_first_use_and_dropped_with_its_thread() {
    static BUILT: AtomicUsize = AtomicUsize::new(0);
    static DROPPED: AtomicUsize = AtomicUsize::new(0);
    struct Counted(Rc<usize>);
    impl Drop for Counted {
        fn drop(&mut self) {
            DROPPED.fetch_add(1, Relaxed);
        }
    }
    #[omp::threadprivate]
    static RESOURCE: Counted = Counted(Rc::new(BUILT.fetch_add(1, Relaxed)));

    let user = std::thread::spawn(|| {
        #[omp::parallel(num_threads(4))]
        if omp::thread_num() != 2 {
            assert!(*RESOURCE.0 < 3);
        }
        assert_eq!((BUILT.load(Relaxed), DROPPED.load(Relaxed)), (3, 0));
    });
    user.join().unwrap();
    assert_eq!(DROPPED.load(Relaxed), 3);
}

#[test]
#[omp::enable]
fn a_write_during_a_borrow_panics_and_names_the_variable() {
    SCRATCH.push(1);
    let message = panic_message(|| {
        for item in SCRATCH.iter() {
            SCRATCH.push(*item);
        }
    });
    assert!(message.starts_with("`SCRATCH` (`threadprivate` at ") && message.contains("already borrowed"), "{message}");
    SCRATCH.push(2);
    assert_eq!(SCRATCH, [1, 2]);
}

#[test]
fn a_leaked_borrow_outlives_its_thread() {
    #[omp::threadprivate]
    static TEXT: String = "still here".to_owned();

    let leaked: &'static str = std::thread::spawn(|| Box::leak(Box::new(TEXT)).as_str()).join().unwrap();
    let reuse = vec!["overwritten".to_owned(); 100];
    assert_eq!((leaked, reuse.len()), ("still here", 100));
}
