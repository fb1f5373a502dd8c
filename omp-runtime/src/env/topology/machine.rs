//! The processors of the machine, and the hardware that they share.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Place, os};

/// A level of the hardware, as `OMP_PLACES` names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::env) enum Unit {
    Threads,
    Cores,
    LastLevelCaches,
    NumaDomains,
    Sockets,
}

/// The part of the machine that the process was given.
#[derive(Debug)]
pub(in crate::env) struct Machine {
    /// The affinity mask when the runtime started.
    pub(in crate::env) processors: Vec<usize>,
    /// How many of them the cgroup's quota lets run at once.
    pub(in crate::env) num_procs: usize,
    /// The folder in which Linux describes each processor.
    pub(in crate::env) sysfs: PathBuf,
}

impl Machine {
    pub(in crate::env) fn detect() -> Machine {
        let num_procs = std::thread::available_parallelism().map_or(1, usize::from);
        let processors = os::affinity().unwrap_or_else(|| (0..num_procs).collect());
        Machine { processors, num_procs, sysfs: "/sys/devices/system/cpu".into() }
    }

    /// A place for each `unit` that holds some of our processors.
    pub(super) fn places(&self, unit: Unit) -> Vec<Place> {
        let mut places = Vec::new();
        if unit == Unit::Threads {
            // The threads of a core are neighbours, whatever their numbers.
            return self.places(Unit::Cores).into_iter().flatten().map(|processor| vec![processor]).collect();
        }
        let mut left = self.processors.clone();
        while let Some(&first) = left.first() {
            // Where the system does not say, a core has one thread and everything larger is shared by all.
            let unknown = || if unit == Unit::Cores { Vec::new() } else { left.clone() };
            let siblings = self.siblings(first, unit).unwrap_or_else(unknown);
            places.push(left.extract_if(.., |processor| *processor == first || siblings.contains(processor)).collect());
        }
        places
    }

    /// The processors that share `unit` with `processor`.
    fn siblings(&self, processor: usize, unit: Unit) -> Option<Vec<usize>> {
        let folder = self.sysfs.join(format!("cpu{processor}"));
        let file = match unit {
            Unit::Threads | Unit::Cores => folder.join("topology/thread_siblings_list"),
            Unit::LastLevelCaches => last_numbered(&folder.join("cache"), "index")?.join("shared_cpu_list"),
            Unit::NumaDomains => last_numbered(&folder, "node")?.join("cpulist"),
            Unit::Sockets => folder.join("topology/core_siblings_list"),
        };
        parse_ranges(&fs::read_to_string(file).ok()?)
    }
}

/// The entry of `folder` whose name is `prefix` and the highest number.
fn last_numbered(folder: &Path, prefix: &str) -> Option<PathBuf> {
    let number = |entry: fs::DirEntry| entry.file_name().to_str()?.strip_prefix(prefix)?.parse::<u32>().ok();
    let last = fs::read_dir(folder).ok()?.flatten().filter_map(number).max()?;
    Some(folder.join(format!("{prefix}{last}")))
}

/// Reads the kernel's `0-3,8,10-11`.
fn parse_ranges(text: &str) -> Option<Vec<usize>> {
    let mut processors = Vec::new();
    for range in text.trim().split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        processors.extend(first.parse::<usize>().ok()?..=last.parse().ok()?);
    }
    Some(processors)
}

/// Writes increasing `processors` as `0-3,8,10-11`.
pub(in crate::env) fn format_ranges(processors: &[usize]) -> String {
    let range = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    processors.chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>().join(",")
}
