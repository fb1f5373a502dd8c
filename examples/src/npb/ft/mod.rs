//! FT: solves a diffusion equation by three-dimensional FFT.
//!
//! A field is stored either as planes of equal `z` or as slabs of equal `y`, and a pass changes layout as it reads. So
//! each iteration writes one contiguous part, and transforms it while it is in the cache.

mod fft;

pub use fft::Block;

use super::random::Stream;
use super::{Class, Report};
use fft::{Fft, LANES};
use std::f64::consts::PI;
use std::time::Instant;

const DIFFUSIVITY: f64 = 1e-6;
const STEPS: usize = 6;

/// The parallel loop of every pass.
pub trait Passes {
    /// Calls `pass` on each part of `len` blocks, with its index.
    fn for_each_part(field: &mut [Block], len: usize, pass: impl Fn(usize, &mut [Block]) + Sync);
}

/// The passes on all cores.
pub struct Host;

#[omp::enable]
impl Passes for Host {
    fn for_each_part(field: &mut [Block], len: usize, pass: impl Fn(usize, &mut [Block]) + Sync) {
        #[omp::parallel_for(schedule(auto))]
        for (index, part) in field.chunks_mut(len).enumerate() {
            pass(index, part);
        }
    }
}

/// Evolves the class's field for six steps, and checks the checksum of each.
pub fn run<P: Passes>(class: Class) -> Report {
    let (shape, references) = problem(class);
    let blocks = shape.iter().product::<usize>() / LANES;
    let [mut planes, mut spectrum, mut slabs] = [(); 3].map(|()| vec![Block::ZERO; blocks]);

    let start = Instant::now();
    transform_start_field::<P>(shape, &mut planes, &mut spectrum);
    let checksums: [_; STEPS] = std::array::from_fn(|step| {
        evolve::<P>(shape, (step + 1) as f64, &spectrum, &mut slabs, &mut planes);
        checksum(shape, &planes)
    });

    let mut report = Report::new(start.elapsed(), checksums.iter().flatten().sum());
    for step in 0..STEPS {
        report.check_near(&format!("checksum {}", step + 1), checksums[step], references[step], 1e-12);
    }
    report
}

/// Draws the start field into `planes`, and leaves its transform in `spectrum`, as slabs.
fn transform_start_field<P: Passes>([nx, ny, nz]: [usize; 3], planes: &mut [Block], spectrum: &mut [Block]) {
    let [along_x, along_y, along_z] = [nx, ny, nz].map(|n| Fft::new(n, 1.0));
    let width = nx / LANES;
    P::for_each_part(
        planes,
        ny * width,
        #[inline(always)]
        |z, plane| {
            let mut stream = Stream::PI.after(2 * nx * ny * z);
            for block in plane.iter_mut() {
                for lane in 0..LANES {
                    (block.re[lane], block.im[lane]) = (stream.draw(), stream.draw());
                }
            }
            along_y.transform_columns(plane);
            along_x.transform_rows(plane);
        },
    );
    P::for_each_part(
        spectrum,
        nz * width,
        #[inline(always)]
        |y, slab| {
            gather_rows(planes, y, width, slab);
            along_z.transform_columns(slab);
        },
    );
}

/// Leaves in `planes` the field at `time`, short of the division by the number of points.
fn evolve<P: Passes>(shape: [usize; 3], time: f64, spectrum: &[Block], slabs: &mut [Block], planes: &mut [Block]) {
    let [along_x, along_y, along_z] = shape.map(|n| Fft::new(n, -1.0));
    let [damp_x, damp_y, damp_z] = shape.map(|n| damping(n, time));
    let [width, ny, nz] = [shape[0] / LANES, shape[1], shape[2]];
    P::for_each_part(
        slabs,
        nz * width,
        #[inline(always)]
        |y, slab| {
            for z in 0..nz {
                for (x, damp_x) in damp_x.as_chunks::<LANES>().0.iter().enumerate() {
                    let factors = damp_x.map(|damp_x| damp_x * (damp_y[y] * damp_z[z]));
                    slab[z * width + x] = spectrum[(y * nz + z) * width + x].scaled(factors);
                }
            }
            along_z.transform_columns(slab);
        },
    );
    P::for_each_part(
        planes,
        ny * width,
        #[inline(always)]
        |z, plane| {
            gather_rows(slabs, z, width, plane);
            along_y.transform_columns(plane);
            along_x.transform_rows(plane);
        },
    );
}

/// Copies row `index` of each part of `field` to `part`, which is then a part of the other layout.
#[inline(always)]
fn gather_rows(field: &[Block], index: usize, width: usize, part: &mut [Block]) {
    let source_len = field.len() / (part.len() / width);
    for (row, source) in part.chunks_mut(width).zip(field.chunks(source_len)) {
        row.copy_from_slice(&source[index * width..][..width]);
    }
}

/// The decay of each frequency along one axis. A mode's decay is the product over the three axes.
fn damping(n: usize, time: f64) -> Vec<f64> {
    (0..n).map(|k| (-4.0 * DIFFUSIVITY * PI * PI * time * k.min(n - k).pow(2) as f64).exp()).collect()
}

fn checksum([nx, ny, nz]: [usize; 3], planes: &[Block]) -> [f64; 2] {
    let (mut re, mut im) = (0.0, 0.0);
    for m in 1..=1024 {
        let point = (5 * m % nz * ny + 3 * m % ny) * nx + m % nx;
        re += planes[point / LANES].re[point % LANES];
        im += planes[point / LANES].im[point % LANES];
    }
    [re, im].map(|sum| sum / (nx * ny * nz) as f64)
}

/// The shape of the grid, and the reference checksums.
fn problem(class: Class) -> ([usize; 3], [[f64; 2]; STEPS]) {
    match class {
        Class::S => (
            [64, 64, 64],
            [
                [554.6087004964, 484.5363331978],
                [554.6385409189, 486.5304269511],
                [554.6148406171, 488.3910722336],
                [554.5423607415, 490.1273169046],
                [554.4255039624, 491.7475857993],
                [554.2683411902, 493.2597244941],
            ],
        ),
        Class::W => (
            [128, 128, 32],
            [
                [567.3612178944, 529.3246849175],
                [563.1436885271, 528.2149986629],
                [559.402408997, 527.0996558037],
                [556.069804702, 526.0027904925],
                [553.089899125, 524.9400845633],
                [550.4159734538, 523.9212247086],
            ],
        ),
        Class::A => (
            [256, 256, 128],
            [
                [504.6735008193, 511.404790551],
                [505.9412319734, 509.8809666433],
                [506.9376896287, 509.8144042213],
                [507.7892868474, 510.1336130759],
                [508.5233095391, 510.4914655194],
                [509.1487099959, 510.7917842803],
            ],
        ),
    }
}
