//! Programs as they arrive from C and Fortran, each checked against what it must compute.

use omp_tests::on_each_team;

use crate::table;

#[omp::enable]
fn jacobi(n: usize, tolerance: f64) -> (Vec<Vec<f64>>, usize) {
    let mut u = table(n, |i| table(n, |j| if i % (n - 1) == 0 || j % (n - 1) == 0 { (i + j) as f64 } else { 0.0 }));
    let mut w = u.clone();
    let (mut diff, mut iterations) = (f64::MAX, 0);
    let mut my_diff;
    #[omp::parallel(shared(u, w, diff), private(my_diff))]
    while diff > tolerance {
        #[omp::for_loop]
        for i in 1..n - 1 {
            for j in 1..n - 1 {
                w[i][j] = (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]) / 4.0;
            }
        }
        #[omp::single]
        {
            diff = 0.0;
            iterations += 1;
        }
        my_diff = 0.0f64;
        #[omp::for_loop]
        for i in 1..n - 1 {
            for j in 1..n - 1 {
                my_diff = my_diff.max((w[i][j] - u[i][j]).abs());
                u[i][j] = w[i][j];
            }
        }
        #[omp::critical]
        if diff < my_diff {
            diff = my_diff;
        }
        omp::barrier!();
    }
    (u, iterations)
}

#[test]
fn jacobi_finds_the_plane_through_its_boundary() {
    let mut counts = Vec::new();
    on_each_team(|| {
        let (u, iterations) = jacobi(6, 1e-6);
        assert!((u[2][3] - 5.0).abs() < 1e-4);
        counts.push(iterations);
    });
    assert_eq!(counts, [counts[0]; 4]);
}

#[omp::enable]
fn solve(a: &mut [f64], b: &mut [f64], n: usize) {
    let mut pivot = (0.0, 0);
    #[omp::parallel]
    {
        for k in 0..n {
            #[omp::for_loop(reduction(argmax: pivot))]
            for i in k..n {
                if a[i * n + k].abs() > pivot.0 {
                    pivot = (a[i * n + k].abs(), i);
                }
            }
            let p = pivot.1;
            if p != k {
                #[omp::for_loop]
                for j in 0..n {
                    a.swap(k * n + j, p * n + j);
                }
            }
            #[omp::single]
            {
                b.swap(k, p);
                pivot = (0.0, 0);
            }
            #[omp::for_loop]
            for i in k + 1..n {
                let factor = a[i * n + k] / a[k * n + k];
                for j in k..n {
                    a[i * n + j] -= factor * a[k * n + j];
                }
                b[i] -= factor * b[k];
            }
        }
        for k in (0..n).rev() {
            #[omp::single]
            {
                b[k] /= a[k * n + k];
            }
            #[omp::for_loop]
            for i in 0..k {
                b[i] -= a[i * n + k] * b[k];
            }
        }
    }
}

#[test]
fn elimination_with_pivoting_solves_a_system() {
    on_each_team(|| {
        let (n, mut random) = (9, fastrand::Rng::with_seed(1));
        let mut a = table(n * n, |_| random.f64());
        let mut b = table(n, |i| (0..n).map(|j| a[i * n + j] * j as f64).sum());
        solve(&mut a, &mut b, n);
        assert!((0..n).all(|j| (b[j] - j as f64).abs() < 1e-9), "{b:?}");
    });
}

#[omp::enable]
fn cholesky(a: &mut [Vec<f64>]) {
    let n = a.len();
    for j in 0..n {
        a[j][j] = (a[j][j] - a[j][..j].iter().map(|x| x * x).sum::<f64>()).sqrt();
        #[omp::parallel_for]
        for i in j + 1..n {
            let known: f64 = (0..j).map(|k| a[i][k] * a[j][k]).sum();
            a[i][j] = (a[i][j] - known) / a[j][j];
        }
    }
}

#[test]
fn cholesky_factors_the_matrix_of_minima() {
    on_each_team(|| {
        let mut a = table(8, |i| table(i + 1, |j| (j + 1) as f64));
        cholesky(&mut a);
        assert_eq!(a, table(8, |i| vec![1.0; i + 1]));
    });
}

#[omp::enable]
fn hadamard(x: &mut [i32]) {
    let n = x.len();
    #[omp::parallel]
    {
        let mut half = 1;
        while half < n {
            #[omp::for_loop]
            for start in (0..n).step_by(2 * half) {
                for k in start..start + half {
                    let (even, odd) = (x[k], x[k + half]);
                    x[k] = even + odd;
                    x[k + half] = even - odd;
                }
            }
            half *= 2;
        }
    }
}

#[test]
fn butterflies_are_their_own_inverse() {
    on_each_team(|| {
        let mut x = table(32, |i| (i * i % 7) as i32);
        hadamard(&mut x);
        hadamard(&mut x);
        assert_eq!(x, table(32, |i| 32 * (i * i % 7) as i32));
    });
}

#[omp::enable]
fn counting_sort(keys: &[usize], buckets: usize) -> Vec<usize> {
    let (mut sorted, mut counts) = (vec![0; keys.len()], vec![vec![0; buckets]; omp::max_threads()]);
    #[omp::parallel]
    {
        let id = omp::thread_num();
        #[omp::for_loop(schedule(static))]
        for i in 0..keys.len() {
            counts[id][keys[i]] += 1;
        }
        #[omp::single]
        {
            let mut offset = 0;
            for key in 0..buckets {
                for row in &mut counts {
                    offset += std::mem::replace(&mut row[key], offset);
                }
            }
        }
        #[omp::for_loop(schedule(static), disjoint(sorted))]
        for i in 0..keys.len() {
            sorted[counts[id][keys[i]]] = keys[i];
            counts[id][keys[i]] += 1;
        }
    }
    sorted
}

#[test]
fn counting_sort_scatters_through_slots() {
    on_each_team(|| assert_eq!(counting_sort(&table(100, |i| i * 7 % 10), 10), table(100, |i| i / 10)));
}

#[omp::enable]
fn shortest_paths(weights: &[Vec<u32>]) -> Vec<u32> {
    let n = weights.len();
    let (mut distance, mut is_done) = (weights[0].clone(), vec![false; n]);
    let (mut nearest, mut next) = (u32::MAX, 0);
    #[omp::parallel]
    for _ in 0..n {
        let (mut my_nearest, mut my_next) = (u32::MAX, 0);
        #[omp::single]
        {
            nearest = u32::MAX;
        }
        #[omp::for_loop(nowait)]
        for v in 0..n {
            if !is_done[v] && distance[v] < my_nearest {
                (my_nearest, my_next) = (distance[v], v);
            }
        }
        #[omp::critical]
        if my_nearest < nearest {
            (nearest, next) = (my_nearest, my_next);
        }
        omp::barrier!();
        #[omp::single]
        {
            is_done[next] = true;
        }
        #[omp::for_loop]
        for v in 0..n {
            distance[v] = distance[v].min(nearest + weights[next][v]);
        }
    }
    distance
}

#[test]
fn dijkstra_prefers_short_hops() {
    let weights = table(10, |i| table(10, |j| i.abs_diff(j).pow(2) as u32));
    on_each_team(|| assert_eq!(shortest_paths(&weights), table(10, |v| v as u32)));
}

#[omp::enable]
fn red_black(u: &mut [f64], nx: i32, ny: i32, sweeps: u32) {
    #[omp::parallel]
    for _ in 0..sweeps {
        for colour in 0..2 {
            #[omp::for_loop(disjoint(u))]
            for j in 2..=ny - 1 {
                for i in (2 + (j + colour) % 2..=nx - 1).step_by(2) {
                    let at = |i: i32, j: i32| ((j - 1) * nx + i - 1) as usize;
                    u[at(i, j)] = (u[at(i - 1, j)] + u[at(i + 1, j)] + u[at(i, j - 1)] + u[at(i, j + 1)]) / 4.0;
                }
            }
        }
    }
    #[omp::parallel_for]
    for j in 1..=ny {
        for i in 1..=nx {
            u[((j - 1) * nx + i - 1) as usize] -= 1.0;
        }
    }
}

#[test]
fn red_black_sweeps_with_the_subscripts_of_fortran() {
    on_each_team(|| {
        let mut u = vec![1.0; 30];
        u[14] = 9.0;
        red_black(&mut u, 6, 5, 40);
        assert!(u.iter().all(|x| x.abs() < 1e-9), "{u:?}");
    });
}

#[omp::enable]
fn pair_forces(position: &[[f64; 3]]) -> (Vec<[f64; 3]>, Vec<[f64; 3]>) {
    let n = position.len();
    let (mut reduced, mut atomic) = (vec![[0.0; 3]; n], vec![[0.0; 3]; n]);
    let mut r = [0.0; 3];
    #[omp::parallel_for(private(r), reduction(+: reduced), schedule(dynamic))]
    for i in 0..n {
        for j in i + 1..n {
            for k in 0..3 {
                r[k] = position[j][k] - position[i][k];
                reduced[i][k] += r[k];
                reduced[j][k] -= r[k];
                #[omp::atomic]
                {
                    atomic[i][k] += r[k];
                }
                #[omp::atomic]
                {
                    atomic[j][k] -= r[k];
                }
            }
        }
    }
    (reduced, atomic)
}

#[test]
fn springs_pull_towards_the_centre() {
    on_each_team(|| {
        let expected = table(9, |i| [9.0 * (4.0 - i as f64), 0.0, 0.0]);
        assert_eq!(pair_forces(&table(9, |i| [i as f64, 1.0, 2.0])), (expected.clone(), expected));
    });
}
