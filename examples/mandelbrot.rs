//! Draws the Mandelbrot set on a device, and writes it as a PNG file.
//!
//! `cargo run --release --example mandelbrot`
#![forbid(unsafe_code)]

use clap::Parser;
use num_complex::Complex64;
use omp_examples::console;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

const MAX_STEPS: u32 = 500;
/// The rows of one launch, between two updates of the progress bar.
const BAND: usize = 120;

/// Draws the Mandelbrot set on the default device.
#[derive(Parser)]
#[command(name = "mandelbrot")]
struct Arguments {
    /// The file to write
    #[arg(default_value = "mandelbrot.png")]
    output: PathBuf,
    /// The width of the picture, in pixels
    #[arg(long, default_value_t = 1600, value_parser = clap::value_parser!(u16).range(64..=32768))]
    width: u16,
}

/// The colour of a pixel: black inside the set, and outside it a shade for how soon the orbit escapes.
fn colour(x: usize, y: usize, width: usize, height: usize) -> [u8; 3] {
    let pixel = 3.2 / width as f64;
    let c = Complex64::new(x as f64 * pixel - 2.3, (y as f64 - height as f64 / 2.0) * pixel);
    let mut z = c;
    for step in 1..=MAX_STEPS {
        if z.norm_sqr() > 256.0 {
            let smooth = (f64::from(step + 4) - z.norm_sqr().log2().log2()).sqrt();
            return [3.0, 3.6, 4.0].map(|phase| (135.0 + 120.0 * (phase + 0.7 * smooth).cos()) as u8);
        }
        z = z * z + c;
    }
    [0; 3]
}

#[omp::enable]
fn render(width: usize, height: usize) -> Vec<[u8; 3]> {
    let mut image = vec![[0; 3]; width * height];
    let progress = console::progress_bar("Drawing", height);
    for (top, band) in (0..).step_by(BAND).zip(image.chunks_mut(BAND * width)) {
        let rows = band.len() / width;
        #[omp::target_teams_loop(collapse(2), map(from: band))]
        for y in 0..rows {
            for x in 0..width {
                band[y * width + x] = colour(x, top + y, width, height);
            }
        }
        progress.inc(rows as u64);
    }
    image
}

fn encode(image: &[[u8; 3]], width: usize, height: usize) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(image.as_flattened())?;
    Ok(bytes)
}

fn main() -> ExitCode {
    let Arguments { output, width } = Arguments::parse();
    let (width, height) = (usize::from(width), usize::from(width) * 3 / 4);
    let start = Instant::now();
    let image = render(width, height);
    println!("Drew {width} by {height} pixels in {:.0?} on {}.", start.elapsed(), console::device());

    // The set's area is about 1.5066, and a finite number of steps counts slightly more.
    let black = image.iter().filter(|&&pixel| pixel == [0; 3]).count();
    let area = black as f64 * (3.2 / width as f64).powi(2);
    assert!((area - 1.5066).abs() < 0.06, "the area is {area}");
    println!("The black area is {area:.4}, close to the set's.");

    if let Err(error) = std::fs::write(&output, encode(&image, width, height).expect("the image has its stated size")) {
        eprintln!("error: cannot write {}: {error}", output.display());
        return ExitCode::FAILURE;
    }
    println!("Wrote {}.", output.display());
    ExitCode::SUCCESS
}
