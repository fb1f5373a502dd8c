//! Threads update shared places of every shape.

use std::mem;

use ndarray::Array2;
use omp_tests::{on_each_team, panic_message};

const N: usize = 20_000;

#[test]
#[omp::enable]
fn no_update_is_lost() {
    on_each_team(|| {
        let (mut count, mut bytes, mut sum, mut product, mut odd) = (0usize, 0u8, 0.0f32, 1u64, false);
        let (mut least, mut most) = (i32::MAX, f64::NEG_INFINITY);
        #[omp::parallel_for(schedule(dynamic, 64))]
        for i in 0..N {
            #[omp::atomic]
            count += i;
            #[omp::atomic]
            bytes = bytes.wrapping_add(1);
            #[omp::atomic]
            sum += 0.5;
            #[omp::atomic]
            product = product.wrapping_mul(3);
            #[omp::atomic]
            odd ^= i != 0;
            #[omp::atomic]
            least = least.min(-(i as i32));
            #[omp::atomic(compare)]
            if most < i as f64 {
                most = i as f64;
            }
        }
        assert_eq!((count, bytes, sum, odd), (N * (N - 1) / 2, N as u8, N as f32 / 2.0, true));
        assert_eq!((product, least, most), (3u64.wrapping_pow(N as u32), 1 - N as i32, (N - 1) as f64));
    });
}

#[test]
#[omp::enable]
fn each_capture_sees_its_own_value() {
    on_each_team(|| {
        let (mut next, mut tickets) = (0, vec![0; N]);
        #[omp::parallel_for(schedule(dynamic, 16))]
        for i in 0..N {
            let ticket;
            #[omp::atomic(capture)]
            {
                ticket = next;
                next += 1;
            }
            tickets[i] = ticket;
        }
        tickets.sort_unstable();
        assert!(tickets.into_iter().eq(0..N));
    });
}

#[test]
#[omp::enable]
fn one_thread_wins_each_claim() {
    on_each_team(|| {
        let (mut taken, mut owner, mut wins) = ([false; 100], vec![usize::MAX; 100], 0);
        #[omp::parallel(reduction(+: wins))]
        for k in 0..100 {
            #[omp::atomic(capture, acq_rel)]
            let was_taken = mem::replace(&mut taken[k], true);
            let won;
            #[omp::atomic(compare, capture)]
            {
                won = owner[k] == usize::MAX;
                if won {
                    owner[k] = omp::thread_num();
                }
            }
            wins += u32::from(!was_taken) + u32::from(won);
        }
        assert_eq!(wins, 200);
    });
}

struct Statistics {
    rows: Vec<[u32; 2]>,
    totals: Box<(f64, u64)>,
    grid: Array2<i32>,
    step: u32,
}

#[omp::enable]
impl Statistics {
    fn gather(&mut self, extra: &mut [u16], count: &mut usize) {
        #[omp::parallel_for]
        for i in 0..N {
            #[omp::atomic]
            self.rows[1..][i % 2][1] += self.step;
            #[omp::atomic]
            self.totals.0 += 1.0;
            #[omp::atomic]
            self.grid[[i % 2, 1]] -= 1;
            #[omp::atomic]
            extra[0] |= 1 << (i % 16);
            #[omp::atomic]
            *count += 1;
        }
    }
}

#[test]
fn targets_lie_behind_fields_boxes_and_references() {
    on_each_team(|| {
        let grid = Array2::zeros((2, 3)).reversed_axes();
        let mut it = Statistics { rows: vec![[0; 2]; 3], totals: Box::new((0.0, 7)), grid, step: 2 };
        let (mut extra, mut count) = ([0], 0);
        it.gather(&mut extra, &mut count);
        assert_eq!(it.rows, [[0, 0], [0, N as u32], [0, N as u32]]);
        assert_eq!((*it.totals, extra, count), ((N as f64, 7), [u16::MAX], N));
        assert_eq!(it.grid, ndarray::array![[0, -10_000], [0, -10_000], [0, 0]]);
    });
}

#[test]
#[omp::enable]
fn a_bad_subscript_panics_with_the_name() {
    let mut histogram = vec![0u32; 4];
    let message = panic_message(|| {
        #[omp::parallel_for]
        for i in 0..5 {
            #[omp::atomic]
            histogram[4 - i] += 1;
        }
    });
    assert!(message.contains("`histogram`") && message.contains("spots.rs"), "{message}");
}

#[test]
#[omp::enable]
fn release_and_acquire_hand_a_value_over() {
    for _ in 0..200 {
        let (mut data, mut ready) = (0, false);
        #[omp::parallel(num_threads(2))]
        if omp::thread_num() == 0 {
            #[omp::atomic(write)]
            data = 42;
            #[omp::atomic(write, release)]
            ready = true;
        } else {
            loop {
                #[omp::atomic(read, acquire)]
                let is_ready = ready;
                if is_ready {
                    break;
                }
                std::thread::yield_now();
            }
            #[omp::atomic(read)]
            let seen = data;
            assert_eq!(seen, 42);
        }
    }
}
