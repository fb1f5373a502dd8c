//! Compares the records with a plain shadow, and lets two threads race for them.

use std::sync::atomic::AtomicU32;

use super::records::{BLOCK, Records, SMALLEST};
use crate::sharing::shadow;

const LEN: usize = 64 * BLOCK;

#[test]
fn agrees_with_a_plain_shadow() {
    let mut random = fastrand::Rng::with_seed(2);
    for spread in [8, BLOCK, LEN] {
        let records = Records::new(LEN);
        let words: Vec<_> = (0..LEN).map(|_| AtomicU32::new(0)).collect();
        let mut refused = vec![false; LEN];
        for _ in 0..20_000 {
            let worker = random.u32(0..3);
            let (element, writes) = ((worker as usize * 500 + random.usize(0..spread)) % LEN, random.u8(..4) == 0);
            let expected = shadow::advance(&words[element], worker.into(), writes);
            assert!(refused[element] || records.allows(worker, element, writes) == expected);
            refused[element] |= !expected;
        }
    }
}

#[test]
fn a_run_marks_its_own_elements_and_no_others() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..100 {
        let (records, start, pace) =
            (Records::new(LEN), random.usize(..BLOCK), random.choice([1, 2, 3, 8, 64, 70]).unwrap());
        let run = start..start + random.usize(1..2 * BLOCK);
        assert_eq!(records.allow_all(0, run.clone(), pace, true), Ok(()));
        let refused = (0..4 * BLOCK).filter(|&element| !records.allows(1, element, false));
        assert!(refused.eq(run.step_by(pace)));
    }
}

#[test]
fn runs_agree_with_a_plain_shadow() {
    let mut random = fastrand::Rng::with_seed(4);
    for len in [SMALLEST / 2, LEN].repeat(200) {
        let (records, words): (_, Vec<_>) = (Records::new(len), (0..len).map(|_| AtomicU32::new(0)).collect());
        loop {
            let (worker, start, pace, writes) =
                (random.u32(..3), random.usize(..800), 1 << random.u8(..5), random.u8(..8) == 0);
            let run = start..start + random.usize(1..200);
            let is_refused = |&element: &usize| !shadow::advance(&words[element], worker.into(), writes);
            let refused = run.clone().step_by(pace).find(is_refused);
            assert_eq!(records.allow_all(worker, run, pace, writes).err(), refused);
            if refused.is_some() {
                break;
            }
        }
    }
}

#[test]
fn racing_writers_never_both_win() {
    for _ in 0..200 {
        let records = Records::new(LEN);
        let win = |worker| (0..LEN).step_by(7).filter(|&element| records.allows(worker, element, true)).collect();
        let [first, second]: [Vec<usize>; 2] = std::thread::scope(|scope| {
            [0, 1].map(|worker| scope.spawn(move || win(worker))).map(|it| it.join().unwrap())
        });
        assert!(first.iter().all(|element| second.binary_search(element).is_err()));
    }
}
