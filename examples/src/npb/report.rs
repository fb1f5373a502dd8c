//! The outcome of a kernel.

use std::fmt::{self, Display};
use std::time::Duration;

/// What a kernel computed, whether that matches the reference, and how long its timed part took.
#[derive(Debug)]
pub struct Report {
    /// Whether every check passed.
    pub verified: bool,
    /// The time of the part that the benchmark's rules say to time.
    pub time: Duration,
    /// A computed value by which to compare two implementations.
    pub checksum: f64,
    lines: Vec<(String, String)>,
}

impl Report {
    pub(super) fn new(time: Duration, checksum: f64) -> Report {
        Report { verified: true, time, checksum, lines: Vec::new() }
    }

    /// Shows a value that does not decide the verdict.
    pub(super) fn note(&mut self, name: &str, value: impl Display) {
        self.lines.push((name.to_owned(), value.to_string()));
    }

    pub(super) fn check(&mut self, name: &str, value: impl Display, passed: bool) {
        self.verified &= passed;
        self.note(name, format_args!("{value}{}", if passed { "" } else { "  WRONG" }));
    }

    /// Checks the relative error of a real number, or of a complex one given as its two parts.
    pub(super) fn check_near<const N: usize>(&mut self, name: &str, found: [f64; N], reference: [f64; N], limit: f64) {
        let modulus = |parts: [f64; N]| parts.into_iter().fold(0.0, f64::hypot);
        let error = modulus(std::array::from_fn(|part| found[part] - reference[part])) / modulus(reference);
        let value = found.map(|part| format!("{part:.15e}")).join(" ");
        self.check(name, format_args!("{value}  (relative error {error:.1e}, at most {limit:e})"), error <= limit);
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (name, value) in &self.lines {
            writeln!(f, "{name:<12}{value}")?;
        }
        writeln!(f, "{:<12}{:.4} s", "time", self.time.as_secs_f64())?;
        write!(f, "{:<12}{}", "verdict", if self.verified { "verified" } else { "FAILED" })
    }
}
