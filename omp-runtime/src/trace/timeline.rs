//! The timeline, in the JSON trace event format that Perfetto and `chrome://tracing` open.

use std::fmt;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use super::log::{Event, Log};
use super::{Direction, Kind};

pub(super) fn write(mut out: impl Write, logs: &[Log], origin: Instant) -> io::Result<()> {
    let pid = std::process::id();
    write!(out, r#"{{"displayTimeUnit":"ns","traceEvents":["#)?;
    for (tid, log) in (1..).zip(logs) {
        let (comma, thread) = (if tid == 1 { "" } else { "," }, Escaped(&log.thread));
        let track = format!(r#""pid":{pid},"tid":{tid}"#);
        writeln!(out, "{comma}")?;
        write!(out, r#"{{"ph":"M",{track},"name":"thread_name","args":{{"name":"{thread}"}}}}"#)?;
        for event in &log.events {
            writeln!(out, ",")?;
            write_event(&mut out, event, &track, origin)?;
        }
    }
    writeln!(out, "\n]}}")?;
    out.flush()
}

fn write_event(out: &mut impl Write, event: &Event, track: &str, origin: Instant) -> io::Result<()> {
    let Event { kind, site, start, duration } = *event;
    let (category, label) = match kind {
        Kind::Region => ("region", site.directive),
        Kind::Chunk => ("chunk", "chunk"),
        Kind::Barrier => ("barrier", "barrier"),
        Kind::AddedBarrier => ("barrier", "added barrier"),
        Kind::Task => ("task", site.directive),
        Kind::Transfer { direction: Direction::ToDevice, .. } => ("transfer", "to device"),
        Kind::Transfer { direction: Direction::FromDevice, .. } => ("transfer", "from device"),
        Kind::Kernel => ("kernel", site.directive),
    };
    let (start, duration) = (microseconds(start - origin), microseconds(duration));
    let (label, file, line) = (Escaped(label), Escaped(site.file), site.line);
    write!(out, r#"{{"ph":"X",{track},"ts":{start:.3},"dur":{duration:.3},"cat":"{category}","#)?;
    write!(out, r#""name":"{label} {file}:{line}","args":{{"directive":"{}""#, Escaped(site.directive))?;
    if let Kind::Transfer { bytes, .. } = kind {
        write!(out, r#","bytes":{bytes}"#)?;
    }
    write!(out, "}}}}")
}

/// Text, written as the inside of a JSON string.
struct Escaped<'a>(&'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '"' | '\\' | ..' ' => write!(f, "\\u{:04x}", u32::from(c)),
            _ => write!(f, "{c}"),
        })
    }
}

fn microseconds(duration: Duration) -> f64 {
    duration.as_nanos() as f64 / 1000.0
}
