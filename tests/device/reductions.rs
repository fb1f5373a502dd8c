//! Reductions over a whole grid.

use crate::everywhere;

#[test]
#[omp::enable]
fn operators_reduce_on_any_grid() {
    everywhere(|| {
        for (teams, threads) in [(1, 1), (2, 31), (3, 70), (40, 3)] {
            let (mut sum, mut product, mut bits, mut all) = (7u64, 3i8, 0u128, true);
            let (mut least, mut most, mut best) = (f32::INFINITY, -1000, (f64::INFINITY, 0));
            #[omp::target_teams_distribute_parallel_for(
                num_teams(teams), thread_limit(threads), reduction(+: sum), reduction(*: product), reduction(^: bits),
                reduction(&&: all), reduction(min: least), reduction(max: most), reduction(argmin: best)
            )]
            for i in 1..=127usize {
                sum += i as u64;
                product *= if i % 50 == 0 { -2 } else { 1 };
                bits ^= 1 << i;
                all &= i != 100;
                least = least.min(if i == 3 { f32::NAN } else { 200.0 - i as f32 });
                most = most.max(-(i as i32));
                if ((i % 9) as f64) < best.0 {
                    best = ((i % 9) as f64, i);
                }
            }
            assert_eq!((sum, product, bits, all), (7 + 127 * 64, 12, !1, false));
            assert_eq!((least, most, best), (73.0, -1, (0.0, 9)));
        }
    });
}

#[test]
#[omp::enable]
fn arrays_vecs_and_sections_reduce_by_element() {
    everywhere(|| {
        let (mut fixed, mut grown, mut part) = ([[1u32; 5]; 4], vec![1u64; 37], vec![1.0; 9]);
        #[omp::target_teams_loop(reduction(+: fixed, grown, part[2..6]))]
        for i in 0..740usize {
            fixed[i % 4][i % 5] += 1;
            grown[i % 37] += 2;
            part[2 + i % 4] += 0.5;
        }
        assert_eq!((fixed, grown), ([[38; 5]; 4], vec![41; 37]));
        assert_eq!(part, [1.0, 1.0, 93.5, 93.5, 93.5, 93.5, 1.0, 1.0, 1.0]);
    });
}

#[test]
#[omp::enable]
fn a_user_defines_a_reduction() {
    struct Bounds;
    impl omp::Reduction<[i16; 2]> for Bounds {
        fn identity() -> [i16; 2] {
            [i16::MAX, i16::MIN]
        }

        fn combine(into: &mut [i16; 2], other: [i16; 2]) {
            *into = [into[0].min(other[0]), into[1].max(other[1])];
        }
    }
    everywhere(|| {
        let mut bounds = [0, 0];
        #[omp::target_teams_loop(reduction(Bounds: bounds))]
        for i in -300i16..200 {
            <Bounds as omp::Reduction<_>>::combine(&mut bounds, [i, i]);
        }
        assert_eq!(bounds, [-300, 199]);
    });
}

#[test]
#[omp::enable]
fn a_float_sum_has_the_same_bits_on_every_run() {
    everywhere(|| {
        let sums = [(); 3].map(|()| {
            let mut sum = 0.0f32;
            #[omp::target_teams_loop(reduction(+: sum))]
            for i in 1..3000 {
                sum += 1.0 / i as f32;
            }
            sum
        });
        assert!(sums.iter().all(|sum| sum.to_bits() == sums[0].to_bits() && (sum - 8.5834).abs() < 1e-3), "{sums:?}");
    });
}

#[test]
#[omp::enable]
fn a_reproducible_sum_has_the_same_bits_on_every_grid() {
    everywhere(|| {
        let sums = [(1, 1), (2, 40), (5, 7)].map(|(teams, threads)| {
            let mut sum = 0.0f32;
            #[omp::target_teams_distribute_parallel_for(num_teams(teams), thread_limit(threads), reduction(+: sum), order(reproducible: concurrent))]
            for i in 1..3000 {
                sum += 1.0 / i as f32;
            }
            sum
        });
        assert!(sums.iter().all(|sum| sum.to_bits() == sums[0].to_bits() && (sum - 8.5834).abs() < 1e-3), "{sums:?}");
    });
}
