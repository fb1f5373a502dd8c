//! EP: turns uniform random pairs into Gaussian ones, and tallies them.

use super::random::Stream;
use super::{Class, Report};
use std::time::Instant;

/// The pairs of one iteration on the host.
pub const BATCH: usize = 1 << 16;
/// A device needs far more iterations to fill its threads.
const DEVICE_BATCH: usize = 1 << 7;

/// The sums of the Gaussian pairs, and their number in each square ring around the origin.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    /// The sum of the first coordinates.
    pub sx: f64,
    /// The sum of the second coordinates.
    pub sy: f64,
    /// The number of pairs in each ring.
    pub rings: [u64; 10],
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Tally) {
        self.sx += other.sx;
        self.sy += other.sy;
        self.rings.iter_mut().zip(other.rings).for_each(|(ring, more)| *ring += more);
    }
}

/// Tallies the class's pairs with `tally`, and checks the sums.
pub fn run(class: Class, tally: fn(usize) -> Tally) -> Report {
    let (pairs, sx, sy) = match class {
        Class::S => (1 << 24, -3.24783465203474e3, -6.958407078382297e3),
        Class::W => (1 << 25, -2.863319731645753e3, -6.320053679109499e3),
        Class::A => (1 << 28, -4.295875165629892e3, -1.580732573678431e4),
    };
    let start = Instant::now();
    let found = tally(pairs);
    let mut report = Report::new(start.elapsed(), found.sx);
    report.check_near("Sx", [found.sx], [sx], 1e-8);
    report.check_near("Sy", [found.sy], [sy], 1e-8);
    report.note("accepted", found.rings.iter().sum::<u64>());
    report.note("rings", format_args!("{:?}", found.rings));
    report
}

/// Tallies the first `pairs` pairs on all cores.
#[omp::enable]
pub fn tally_on_host(pairs: usize) -> Tally {
    let mut tally = Tally::default();
    #[omp::parallel_for(schedule(auto), reduction(+: tally))]
    for batch in 0..pairs / BATCH {
        tally += tally_batch(batch);
    }
    tally
}

/// Tallies the first `pairs` pairs on the default device.
#[omp::enable]
pub fn tally_on_device(pairs: usize) -> Tally {
    let (mut sx, mut sy, mut rings) = (0.0, 0.0, [0u64; 10]);
    #[omp::target_teams_loop(reduction(+: sx, sy, rings))]
    for batch in 0..pairs / DEVICE_BATCH {
        let mut stream = Stream::E.after(2 * DEVICE_BATCH * batch);
        for _ in 0..DEVICE_BATCH {
            let (p, q, t) = draw_point(&mut stream);
            if t <= 1.0 {
                let scale = (-2.0 * t.ln() / t).sqrt();
                sx += p * scale;
                sy += q * scale;
                rings[ring(p * scale, q * scale)] += 1;
            }
        }
    }
    Tally { sx, sy, rings }
}

/// Tallies one batch. A block goes through passes, so that no branch is random and the square roots vectorise.
#[inline(always)]
pub fn tally_batch(batch: usize) -> Tally {
    const BLOCK: usize = 512;
    let mut stream = Stream::E.after(2 * BATCH * batch);
    let [mut x, mut y, mut t, mut logarithm] = [[0.0; BLOCK]; 4];
    let (mut sx, mut sy, mut rings) = (0.0, 0.0, [0; 10]);
    for _ in 0..BATCH / BLOCK {
        let mut accepted = 0;
        for _ in 0..BLOCK {
            let (p, q, square) = draw_point(&mut stream);
            (x[accepted], y[accepted], t[accepted]) = (p, q, square);
            accepted += usize::from(square <= 1.0);
        }
        for i in 0..accepted {
            logarithm[i] = t[i].ln();
        }
        for i in 0..accepted {
            let scale = (-2.0 * logarithm[i] / t[i]).sqrt();
            x[i] *= scale;
            y[i] *= scale;
        }
        for i in 0..accepted {
            sx += x[i];
            sy += y[i];
            rings[ring(x[i], y[i])] += 1;
        }
    }
    Tally { sx, sy, rings }
}

/// A point of the square from -1 to 1, and its squared distance from the origin.
#[inline]
fn draw_point(stream: &mut Stream) -> (f64, f64, f64) {
    let (p, q) = (2.0 * stream.draw() - 1.0, 2.0 * stream.draw() - 1.0);
    (p, q, p * p + q * q)
}

#[inline]
fn ring(x: f64, y: f64) -> usize {
    let (x, y) = (x.abs(), y.abs());
    (if x > y { x } else { y }) as u32 as usize
}
