//! What the runtime says on standard error.

use std::fmt;
use std::io::Write;

/// Prints one `omp: warning:` line on standard error.
#[cold]
pub fn warn(message: fmt::Arguments<'_>) {
    print_error(&format!("omp: warning: {message}\n"));
}

/// Prints `text` on standard error in one piece. Unlike `eprint!`, it does not panic if the stream is closed.
pub(crate) fn print_error(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}
