//! A panic in a region becomes one on the host, and the device stays usable.

use crate::{assert_panics, everywhere, is_on_device};

#[test]
#[omp::enable]
fn a_panic_has_its_place_and_copies_nothing_back() {
    const LINE: u32 = line!() + 2;
    fn element(x: &[i32], index: usize) -> i32 {
        x[index]
    }
    everywhere(|| {
        let (x, mut y, mut sum) = (vec![1; 300], vec![0; 300], 5);
        let mut run = |shift: usize| {
            #[omp::target_teams_loop(reduction(+: sum))]
            for i in 0..300 {
                y[i] = element(&x, shift.max(i));
                sum += 1;
            }
            (y.iter().sum::<i32>(), sum)
        };
        let place = if is_on_device() { format!("{}:{LINE}:", file!()) } else { String::new() };
        assert_panics(&["is 300 but the index is 400", &place], || run(400));
        assert_eq!(run(0), (300, 305));
    });
}

#[test]
#[omp::enable]
fn messages_arrive_whole() {
    fn fail(kind: u8, n: usize) -> usize {
        #[omp::target]
        {
            match kind {
                0 => panic!("plain"),
                1 => panic!("größe {n:>4}"),
                2 => n.checked_sub(9).expect("enough"),
                3 => [0; 2][1..n].len(),
                _ => 7 / (n - 5),
            }
        }
    }
    everywhere(|| {
        for (kind, text) in (0..).zip(["plain", "größe    5", "enough", "range end index 5", "divide by zero"]) {
            assert_panics(&[text], || fail(kind, 5));
        }
    });
}

#[test]
#[omp::enable]
fn a_panic_frees_the_threads_that_wait() {
    everywhere(|| {
        assert_panics(&["before the barrier"], || {
            #[omp::target_parallel(num_threads(40))]
            {
                assert!(omp::thread_num() != 33, "before the barrier");
                omp::barrier!();
            }
        });
        assert_panics(&["with the lock"], || {
            let mut count = 0;
            #[omp::target_teams_distribute_parallel_for(num_teams(2), thread_limit(8))]
            for _ in 0..50 {
                #[omp::critical]
                {
                    count += 1;
                    assert!(count != 7, "with the lock");
                }
            }
        });
    });
}
