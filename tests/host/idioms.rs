//! Rust's ways of naming a place, which the analysis must see through.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, mpsc};

use omp_tests::on_each_team;

use crate::table;

#[derive(Default, Clone)]
struct Particle {
    x: [f64; 2],
    trail: Vec<f64>,
}

impl Particle {
    fn advance(&mut self, dt: f64) {
        self.x[0] += dt;
    }

    fn speed(&self) -> f64 {
        self.x[0]
    }
}

fn second_half(v: &mut [Particle]) -> &mut [Particle] {
    let half = v.len() / 2;
    &mut v[half..]
}

#[test]
#[omp::enable]
fn references_from_patterns_and_calls() {
    on_each_team(|| {
        let (mut v, mut cache) = (vec![Particle::default(); 8], Some(vec![Particle::default(); 2]));
        let (front, back) = v.split_at_mut(4);
        #[omp::parallel_for]
        for i in 0..4 {
            front[i].advance(1.0);
            back[i].advance(front[i].speed() + 1.0);
        }
        let tail = second_half(&mut v);
        #[omp::parallel_for]
        for i in 0..tail.len() {
            tail[i].x[1] = tail[i].speed();
        }
        if let Some(cached) = &mut cache {
            #[omp::parallel_for]
            for i in 0..cached.len() {
                cached[i].trail.push(v[4].x[1]);
            }
        }
        for (k, (chunk, steps)) in v.chunks_mut(4).zip([[1f64; 4], [2.0; 4]].iter()).enumerate() {
            let mut log = Vec::new();
            #[omp::parallel_for]
            for i in 0..4 {
                chunk[i].advance(steps[i].sqrt().powi(2).round());
                #[omp::critical]
                log.push(k);
            }
            assert_eq!(log, [k; 4]);
        }
        assert_eq!((v[0].x, v[7].x, &cache.unwrap()[1].trail[..]), ([2.0, 0.0], [4.0, 2.0], &[2.0][..]));
    });
}

#[test]
#[omp::enable]
fn owners_that_lend_a_slice() {
    on_each_team(|| {
        let (mut boxed, lock, cell) = (vec![0; 6].into_boxed_slice(), Mutex::new(vec![0; 6]), RefCell::new([0; 6]));
        let (mut guard, mut borrowed, source) = (lock.lock().unwrap(), cell.borrow_mut(), Arc::new(table(6, |i| i)));
        let (locked, inner) = (&mut *guard, &mut borrowed[..]);
        #[omp::parallel_for]
        for i in 0..6 {
            boxed[i] = source[i];
            locked[i] = boxed[i];
            inner[i] = (*locked)[i];
        }
        assert_eq!(inner, &source[..]);
    });
}

#[test]
#[omp::enable]
fn references_that_are_swapped_between_steps() {
    on_each_team(|| {
        let (mut a, mut b) = (table(8, |i| i), vec![0; 8]);
        let (mut from, mut into) = (&mut a[..], &mut b[..]);
        #[omp::parallel_for]
        for i in 0..8 {
            into[i] = from[7 - i];
        }
        std::mem::swap(&mut from, &mut into);
        #[omp::parallel]
        for _ in 0..3 {
            #[omp::for_loop]
            for i in 0..into.len() {
                into[i] = from[7 - i] + 1;
            }
            #[omp::single]
            {
                (from, into) = (std::mem::take(&mut into), std::mem::take(&mut from));
            }
        }
        assert_eq!(a, table(8, |i| i + 3));
    });
}

#[test]
#[omp::enable]
fn types_that_synchronise_themselves_need_no_right() {
    on_each_team(|| {
        let (sender, receiver) = mpsc::channel();
        let mut counters = table(2, |_| AtomicUsize::new(0));
        let mut names = HashMap::new();
        names.insert(1, "one");
        counters.push(AtomicUsize::new(0));
        #[omp::parallel]
        {
            #[omp::for_loop]
            for i in 0..30 {
                counters[i % 3].fetch_add(1, Ordering::Relaxed);
                counters[2].swap(7, Ordering::Relaxed);
                sender.send(names[&1].len() + names.get(&i).map_or(0, |name| name.len())).unwrap();
            }
            counters[0].fetch_add(0, Ordering::Relaxed);
        }
        drop(sender);
        assert_eq!((receiver.iter().sum::<usize>(), counters[0].load(Ordering::Relaxed)), (93, 10));
    });
}

#[test]
#[omp::enable]
fn what_is_only_written_need_not_be_sync() {
    on_each_team(|| {
        let (mut cells, mut tally) = (vec![Cell::new(0); 8], Cell::new(0));
        #[omp::parallel_for]
        for i in 0..8 {
            *cells[i].get_mut() = i;
            #[omp::critical]
            {
                *tally.get_mut() += i;
            }
        }
        assert_eq!((cells[7].get(), tally.get()), (7, 28));
    });
}

#[test]
#[omp::enable]
fn closures_in_the_body_and_around_it() {
    on_each_team(|| {
        let (n, mut a, weight) = (4, vec![0; 16], |j: usize| j + 1);
        let scale: Box<dyn Fn(usize) -> usize + Sync> = Box::new(|x| 2 * x);
        #[omp::parallel_for]
        for i in 0..n {
            (0..n).for_each(|j| a[i * n + j] = weight(j));
            let mut bump = |j: usize| a[i * n + j] += scale(i);
            bump(0);
            let total: usize = a[i * n..(i + 1) * n].iter().sum();
            a[i * n + n - 1] = total;
        }
        assert_eq!(a[12..], [7, 2, 3, 16]);
    });
}

#[test]
#[omp::enable]
fn shadowed_names_and_patterns_on_elements() {
    on_each_team(|| {
        let (mut a, mut options, mut sum) = (vec![0; 6], table(6, |i| (i % 2 == 0).then(|| vec![i])), 0);
        #[omp::parallel_for(reduction(+: sum))]
        for i in 0..6u8 {
            let i = usize::from(i);
            if let Some(list) = &mut options[i] {
                list.push(1);
            }
            match options[i] {
                Some(ref mut list) => list.push(2),
                None => a[i] = 9,
            }
            {
                let mut a = [1; 2];
                a[0] += i;
                sum += a[0];
            }
            let sum = options[i].take().map_or(0, |list| list.len());
            a[i] += sum;
        }
        assert_eq!((a, sum), (vec![3, 9, 3, 9, 3, 9], 21));
    });
}

const WIDTH: usize = 3;
static OFFSETS: [usize; 2] = [1, 2];

mod shape {
    pub const DEPTH: usize = 2;
}

struct Image<const C: usize> {
    size: (u32, u32),
    pixels: Vec<u8>,
}

#[omp::enable]
impl<const C: usize> Image<C> {
    const WHITE: u8 = 255;

    fn width(&self) -> usize {
        self.size.0 as usize
    }

    fn clear(mut self) -> Self {
        let width = self.width();
        #[omp::parallel_for]
        for y in 0..self.size.1 {
            for x in 0..self.size.0 {
                let pixel = (y as usize * width + x as usize) * C;
                self.pixels[pixel..pixel + C].copy_from_slice(&[Self::WHITE; C]);
                self.pixels[(y * self.size.0 + x) as usize * C] = 0;
            }
        }
        self
    }
}

#[test]
#[omp::enable]
fn constants_casts_and_shifts_in_subscripts() {
    on_each_team(|| {
        let (level, mut a) = (2, vec![0; 32]);
        #[omp::parallel_for]
        for i in 0..4 {
            a[i * WIDTH * shape::DEPTH + OFFSETS[1]] += 1;
        }
        #[omp::parallel_for]
        for i in 0..8 {
            a[(i << level) + 1] += 10;
        }
        #[omp::parallel_for]
        for i in 0..8 {
            a[i * (1 << level)] += 100;
        }
        assert_eq!(a[..10], [100, 10, 1, 0, 100, 10, 0, 0, 101, 10]);
        let image = Image::<3> { size: (2, 4), pixels: vec![1; 24] }.clear();
        assert_eq!(image.pixels, [0, 255, 255].repeat(8));
    });
}

#[test]
#[omp::enable]
fn private_copies_are_used_as_the_originals_are() {
    on_each_team(|| {
        let (mut total, mut random, mut buffer, mut text) = (0.0f64, fastrand::Rng::new(), vec![0.0; 4], String::new());
        let (mut norms, mut worst) = ([0.0; 2], 0.0f64);
        #[omp::parallel_for(firstprivate(random, buffer), private(text), reduction(+: total, norms), reduction(max: worst))]
        for i in 0..20 {
            random.seed(i);
            buffer.fill_with(|| random.f64().mul_add(0.0, 1.0));
            for x in &mut buffer {
                *x *= 2.0;
            }
            text = format!("{total}{worst:?}");
            let [first, second] = &mut norms;
            (*first, *second) = (*first + buffer[0], *second + 1.0);
            total = buffer.iter().fold(total, |sum, x| sum + x);
            if worst < i as f64 && !text.is_empty() {
                worst = i as f64;
            }
        }
        assert_eq!((total, norms, worst, text.len()), (160.0, [40.0, 20.0], 19.0, 0));
    });
}

#[omp::enable]
fn statistics(x: &[f64], mean: &mut f64, below: &mut Vec<usize>, last: &mut usize, peak: &mut f64) {
    #[omp::parallel]
    {
        #[omp::single]
        {
            *mean = 0.0;
            below.clear();
        }
        #[omp::for_loop(reduction(+: mean))]
        for value in x {
            *mean += value / x.len() as f64;
        }
        #[omp::for_loop(reduction(append: below), lastprivate(*last))]
        for i in 0..x.len() {
            if x[i] < *mean {
                below.push(i);
            }
            *last = i;
            #[omp::critical]
            if x[i] > *peak {
                *peak = x[i];
            }
        }
    }
}

#[test]
fn results_through_reference_parameters() {
    on_each_team(|| {
        let (mut mean, mut below, mut last, mut peak) = (9.0, vec![9], 9, 0.0);
        statistics(&[4.0, 0.0, 8.0, 0.0], &mut mean, &mut below, &mut last, &mut peak);
        assert_eq!((mean, below, last, peak), (3.0, vec![1, 3], 3, 8.0));
    });
}

#[test]
#[omp::enable]
fn a_region_hands_its_places_to_plain_functions() {
    fn total(v: &[usize]) -> usize {
        v.iter().sum()
    }
    fn rotate(v: &mut Vec<usize>, count: &mut u32) {
        let first = v.remove(0);
        v.push(first);
        *count += 1;
    }
    fn fill_row(row: &mut [usize], value: usize) {
        row.fill(value);
    }
    on_each_team(|| {
        let (mut a, mut rows, mut count) = (table(4, |i| i), vec![vec![0; 2]; 4], 0);
        #[omp::parallel]
        'steps: loop {
            let sum = total(&a);
            #[omp::for_loop]
            for i in 0..rows.len() {
                fill_row(&mut rows[i], sum + a[i]);
            }
            for row in &rows {
                if row[0] == sum && count == 2 {
                    break 'steps;
                }
            }
            #[omp::single]
            rotate(&mut a, &mut count);
        }
        assert_eq!(rows.concat(), [8, 8, 9, 9, 6, 6, 7, 7]);
    });
}

#[test]
#[omp::enable]
fn clauses_read_what_the_region_writes() {
    on_each_team(|| {
        let (mut n, mut chunk, mut a, mut base, mut owner) = (0, 0, vec![0; 40], Vec::new(), 0);
        #[omp::parallel]
        {
            #[omp::single]
            {
                (n, chunk, owner) = (5, 2, omp::thread_num());
                base.push(3);
            }
            #[omp::for_loop(schedule(dynamic, chunk), firstprivate(base), collapse(2))]
            for i in (0..n).step_by(chunk) {
                for j in 0..n {
                    base.truncate(1);
                    a[i * n + j] = base[0];
                }
            }
            #[omp::masked(filter(owner))]
            {
                a[39] = n;
            }
        }
        assert_eq!(a.iter().sum::<usize>(), 50);
    });
}

#[test]
#[omp::enable]
fn a_loop_in_async_code_and_in_an_unsafe_block() {
    async fn fill(a: &mut [usize]) -> usize {
        let start = std::future::ready(3).await;
        #[omp::parallel_for]
        for i in 0..a.len() {
            // SAFETY: the index is below 2.
            a[i] = start + unsafe { OFFSETS.get_unchecked(i % 2) };
        }
        std::future::ready(a.len()).await
    }
    fn sendable<T: Send>(future: T) -> T {
        future
    }
    let mut a = [0; 3];
    let mut context = std::task::Context::from_waker(std::task::Waker::noop());
    assert!(std::pin::pin!(sendable(fill(&mut a))).poll(&mut context).is_ready());
    assert_eq!(a, [4, 5, 4]);
}

#[test]
#[omp::enable]
fn temporaries_declared_at_the_top_of_a_region() {
    on_each_team(|| {
        let (mut a, mut sum) = (vec![0; 10], 0);
        #[omp::parallel]
        {
            let (mut t, mut u, start);
            #[omp::for_loop]
            for i in 0..10 {
                t = i * i;
                a[i] = t;
            }
            start = 1;
            #[omp::for_loop(reduction(+: sum))]
            for i in start..10 {
                t = a[i];
                #[omp::simd(reduction(+: sum))]
                for j in 0..2 {
                    u = t * j;
                    sum += u;
                }
            }
        }
        assert_eq!(sum, 285);
    });
}

#[test]
#[omp::enable]
fn a_field_of_another_element_may_not_be_the_written_one() {
    let (mut v, j, k) = (vec![Particle { trail: vec![0.0; 4], ..Particle::default() }; 2], 1, 1);
    crate::assert_panics("two subscripts of `v` are both 1", || {
        #[omp::parallel_for]
        for i in 0..4 {
            v[k].trail[i] = v[j].trail[3 - i];
        }
    });
}

#[omp::enable]
fn advance_all(particles: &mut [Particle]) {
    #[omp::parallel_for]
    for i in 0..particles.len() {
        particles[i].advance(particles[i].speed() + 1.0);
        particles[i].trail.push(particles[i].x[0]);
    }
}

#[test]
#[omp::enable]
fn an_element_may_be_in_the_arguments_of_its_own_method() {
    macro_rules! check {
        ($name:ident) => {
            assert_eq!($name.len(), 3)
        };
    }
    on_each_team(|| {
        let mut particles = vec![Particle::default(); 3];
        advance_all(&mut particles);
        advance_all(&mut particles);
        #[omp::parallel]
        {
            check!(particles);
        }
        assert_eq!(particles[2].trail, [1.0, 3.0]);
    });
}
