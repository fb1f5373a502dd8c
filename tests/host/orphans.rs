//! Directives in functions that a region calls, and `omp::Shared`.

use std::ops::AddAssign;

use omp::Shared;
use omp_tests::on_each_team;

use crate::assert_panics;

#[omp::enable]
fn dot(x: &[f64], y: &[f64]) -> f64 {
    let mut sum = 0.0;
    #[omp::for_loop(reduction(+: sum))]
    for i in 0..x.len() {
        sum += x[i] * y[i];
    }
    sum
}

#[omp::enable]
fn add<T: Copy + AddAssign + Send + Sync>(y: &mut Shared<[T]>, x: &[T]) {
    #[omp::for_loop]
    for i in 0..y.len() {
        y[i] += x[i];
    }
}

#[omp::enable]
fn normalise(y: &mut omp::Shared<[f64]>) -> f64 {
    let norm = dot(y, y).sqrt();
    #[omp::for_loop]
    for value in y.iter_mut() {
        *value /= norm;
    }
    norm
}

#[omp::enable]
fn add_to_halves(y: &mut omp::Shared<[f64]>, x: &[f64]) {
    let half = y.len() / 2;
    add(&mut y[..half], x);
    add(&mut y[half..], x);
}

#[test]
#[omp::enable]
fn slices_are_passed_on_sliced_and_read() {
    on_each_team(|| {
        let (mut x, mut y) = (vec![0.0; 16], [0.0; 16]);
        #[omp::parallel]
        {
            add(&mut x, &[1.0; 16]);
            add_to_halves(&mut y, &x);
            add(&mut y[..], &x[..]);
            assert_eq!(dot(&x, &y), 32.0);
            let norm = normalise(&mut y);
            assert_eq!((norm, y[15]), (8.0, 0.25));
        }
        add_to_halves(&mut y[8..], &x);
        assert_eq!((normalise(&mut x), y[7], y[8]), (4.0, 0.25, 1.25));
    });
}

#[omp::enable]
fn from_a_plain_parameter(y: &mut [u8], v: &mut Vec<u8>) {
    #[omp::parallel]
    {
        add(y, &[1; 4]);
        add(v, y);
    }
    add(y, v);
    v.push(0);
}

#[test]
fn a_region_passes_on_the_references_of_its_function() {
    on_each_team(|| {
        let (mut y, mut v) = ([0; 4], vec![1; 4]);
        from_a_plain_parameter(&mut y, &mut v);
        assert_eq!((y, v), ([3; 4], vec![2, 2, 2, 2, 0]));
    });
}

#[omp::enable]
fn sum_into(total: &mut omp::Shared<usize>, calls: &mut omp::Shared<u32>, n: usize) {
    #[omp::single]
    {
        *total = 0;
    }
    #[omp::for_loop(reduction(+: *total))]
    for i in 0..n {
        *total += i;
    }
    assert_eq!(*total, n * (n - 1) / 2);
    #[omp::atomic]
    {
        *calls += 1;
    }
}

#[omp::enable]
fn collect_odd(found: &mut omp::Shared<Vec<usize>>, n: usize) {
    #[omp::for_loop]
    for i in 0..n {
        if i % 2 == 1 {
            #[omp::critical]
            found.push(i);
        }
    }
    #[omp::single]
    found.sort_unstable();
    #[omp::for_loop(reduction(append: found))]
    for i in n..n + 2 {
        found.push(i);
    }
}

#[test]
#[omp::enable]
fn scalars_and_growing_vectors() {
    on_each_team(|| {
        let (mut total, mut calls, mut found) = (9, 0, Vec::new());
        #[omp::parallel]
        {
            sum_into(&mut total, &mut calls, 10);
            sum_into(&mut total, &mut calls, 20);
            collect_odd(&mut found, 6);
        }
        sum_into(&mut total, &mut calls, 5);
        assert_eq!((total, calls as usize, found), (10, 2 * omp::max_threads() + 1, vec![1, 3, 5, 6, 7]));
    });
}

struct State {
    n: usize,
    u: Vec<f64>,
    v: Vec<f64>,
    energy: f64,
}

struct Stepper {
    dt: f64,
}

#[omp::enable]
impl Stepper {
    fn step(&self, state: &mut omp::Shared<State>) {
        #[omp::for_loop]
        for i in 0..state.n {
            state.u[i] += self.dt * state.v[i];
        }
        #[omp::for_loop]
        for i in 0..state.n {
            state.v[i] += 1.0;
        }
        #[omp::single]
        {
            state.energy = 0.0;
        }
        #[omp::for_loop(reduction(+: state.energy))]
        for i in 0..state.u.len() {
            state.energy += state.u[i];
        }
    }
}

#[omp::enable]
impl State {
    fn drift(&mut self) {
        #[omp::parallel]
        {
            add(&mut self.u, &self.v);
            add(&mut self.v[..4], &self.u[4..]);
        }
    }
}

#[test]
#[omp::enable]
fn structs_and_their_fields() {
    on_each_team(|| {
        let (mut state, stepper) = (State { n: 8, u: vec![0.0; 8], v: vec![1.0; 8], energy: 0.0 }, Stepper { dt: 0.5 });
        #[omp::parallel]
        while state.energy < 20.0 {
            stepper.step(&mut state);
        }
        assert_eq!(state.energy, 24.0);
        stepper.step(&mut state);
        state.drift();
        assert_eq!((state.u[0], state.v[0], state.v[7]), (10.0, 15.0, 5.0));
    });
}

#[omp::enable]
fn halve_recursively(a: &mut omp::Shared<[u32]>) {
    if a.is_empty() {
        return;
    }
    #[omp::for_loop(nowait)]
    for i in 0..a.len() {
        a[i] += 1;
    }
    halve_recursively(&mut a[..a.len() / 2]);
}

#[omp::enable]
fn fill_slots(slots: &mut omp::Shared<[usize]>) -> usize {
    slots[omp::thread_num()] = omp::thread_num() + 1;
    omp::barrier!();
    slots.iter().sum()
}

#[test]
#[omp::enable]
fn recursion_and_slots() {
    on_each_team(|| {
        let (threads, mut a) = (omp::max_threads(), vec![0; 8]);
        let mut slots = vec![0; threads];
        #[omp::parallel]
        {
            halve_recursively(&mut a);
            assert_eq!(fill_slots(&mut slots), threads * (threads + 1) / 2);
        }
        assert_eq!(a, [4, 3, 2, 2, 1, 1, 1, 1]);
    });
}

#[test]
#[omp::enable]
fn a_function_with_its_own_region_takes_shared_too() {
    #[omp::enable]
    fn twice(a: &mut omp::Shared<[u8]>) {
        #[omp::parallel]
        add(a, &[1; 4]);
        #[omp::parallel_for]
        for i in 0..a.len() {
            a[i] *= 2;
        }
    }
    on_each_team(|| {
        let mut a = vec![0; 4];
        twice(&mut a);
        #[omp::parallel]
        #[omp::single]
        twice(&mut a);
        assert_eq!(a, [6; 4]);
    });
}

#[test]
#[omp::enable]
fn a_loop_that_only_part_of_the_team_can_reach_panics() {
    assert_panics("the whole team must reach", || {
        #[omp::parallel(num_threads(2))]
        #[omp::single]
        {
            dot(&[1.0], &[1.0]);
        }
    });
}

trait Smoother: Sync {
    #[omp::enable]
    fn smooth(&self, rows: &mut omp::Shared<[Vec<usize>]>, grid: &mut omp::Shared<ndarray::Array2<usize>>);
}

#[omp::enable]
impl Smoother for usize {
    fn smooth(&self, rows: &mut omp::Shared<[Vec<usize>]>, grid: &mut omp::Shared<ndarray::Array2<usize>>) {
        let (m, n) = (rows.len(), rows[0].len());
        #[omp::for_loop(ordered(2))]
        for i in 1..m {
            for j in 1..n {
                omp::doacross!(sink: i - 1, j);
                rows[i][j] = rows[i - 1][j] + rows[i][j - 1];
                omp::doacross!(source);
            }
        }
        #[omp::for_loop(collapse(2))]
        for i in 0..grid.nrows() {
            for j in 0..grid.ncols() {
                grid[[i, j]] = self * rows[i][j];
            }
        }
    }
}

#[omp::enable]
fn rank(keys: &[usize], ranks: &mut omp::Shared<[usize]>, counts: &mut omp::Shared<[usize]>) -> Result<Vec<usize>, ()> {
    keys.first().ok_or(())?;
    #[omp::single]
    counts.fill(0);
    #[omp::for_loop(reduction(+: counts))]
    for &key in keys {
        counts[key] += 1;
    }
    let mut sum = 0;
    #[omp::for_loop(reduction(inscan, +: sum))]
    for k in 0..counts.len() {
        sum += counts[k];
        omp::scan!(inclusive(sum));
        counts[k] = sum;
    }
    #[omp::for_loop(disjoint(ranks[keys[i]]))]
    for i in 0..keys.len() {
        ranks[keys[i]] = i;
    }
    #[omp::for_loop]
    for pair in ranks.chunks_mut(2) {
        pair[0] += sum;
    }
    let mut largest = 0;
    #[omp::for_loop(reduction(max: largest))]
    for &rank in ranks.iter() {
        largest = largest.max(rank);
    }
    #[omp::masked]
    {
        counts[0] = largest;
    }
    omp::barrier!();
    Ok(ranks.to_vec())
}

#[test]
#[omp::enable]
fn every_construct_works_on_a_parameter() {
    on_each_team(|| {
        let (mut rows, mut grid) = (vec![vec![1; 4]; 4], ndarray::Array2::zeros((4, 4)));
        let (mut ranks, mut counts) = (vec![0; 4], [9; 4]);
        #[omp::parallel]
        {
            2.smooth(&mut rows, &mut grid);
            assert_eq!(rank(&[2, 0, 3, 1], &mut ranks, &mut counts), Ok(vec![5, 3, 4, 2]));
        }
        assert_eq!((grid[[3, 3]], counts), (40, [5, 2, 3, 4]));
        assert_eq!(rank(&[0, 1, 2, 3], &mut ranks, &mut counts), Ok(vec![4, 1, 6, 3]));
    });
}

#[omp::enable]
fn power_step(matrix: &[f64], x: &mut omp::Shared<[f64]>, y: &mut omp::Shared<[f64]>, norm: &mut omp::Shared<f64>) {
    let n = x.len();
    #[omp::for_loop]
    for i in 0..n {
        y[i] = matrix[i * n..][..n].iter().zip(x.iter()).map(|(a, b)| a * b).sum();
    }
    let length = normalise(y);
    #[omp::single(nowait)]
    {
        *norm = length;
    }
    #[omp::for_loop]
    for (x, y) in x.iter_mut().zip(y.iter()) {
        *x = *y;
    }
}

#[test]
#[omp::enable]
fn buffers_are_swapped_between_calls() {
    on_each_team(|| {
        let (mut x, mut y, mut norm) = (vec![1.0, 0.0], vec![0.0; 2], 0.0);
        #[omp::parallel]
        while (norm - 3.0f64).abs() > 1e-9 {
            power_step(&[2.0, 1.0, 1.0, 2.0], &mut x, &mut y, &mut norm);
            #[omp::single]
            std::mem::swap(&mut x, &mut y);
        }
        assert!((x[0] - x[1]).abs() < 1e-4);
    });
}
