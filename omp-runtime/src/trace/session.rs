//! Switches recording on, and writes the reports at exit.

use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;
use std::{mem, process};

use super::log::{LOGS, Log, ROOM};
use super::{ENABLED, profile, timeline};
use crate::stderr::{print_error, warn};

/// The most events in a timeline, which is then about 150 MB. A browser opens little more than that.
const MAX_EVENTS: usize = 1 << 20;

struct Session {
    start: Instant,
    timeline: Option<(PathBuf, File)>,
    profile: bool,
}

static SESSION: OnceLock<Session> = OnceLock::new();

/// Starts recording if there is a file for the timeline, or a profile is wanted.
pub(crate) fn start(timeline: Option<&Path>, profile: bool) {
    let timeline = timeline.and_then(create);
    if timeline.is_none() && !profile {
        return;
    }
    ROOM.store(if timeline.is_some() { MAX_EVENTS } else { 0 }, Relaxed);
    SESSION.get_or_init(|| Session { start: Instant::now(), timeline, profile });
    ENABLED.store(true, Relaxed);
    // SAFETY: both handlers are functions of this program that take no arguments and do not unwind.
    unsafe {
        libc::atexit(finish);
        #[cfg(unix)]
        libc::pthread_atfork(None, None, Some(leave_to_parent));
    }
}

/// Creates the file now, so that a bad path is reported before a long run. `%p` stands for the process id.
fn create(path: &Path) -> Option<(PathBuf, File)> {
    let path = path.to_str().map_or(path.into(), |text| PathBuf::from(text.replace("%p", &process::id().to_string())));
    match File::create(&path) {
        Ok(file) => Some((path, file)),
        Err(error) => {
            warn(format_args!("ignoring `OMP_TRACE={}`: {error}", path.display()));
            None
        }
    }
}

/// The child of a `fork` shares the parent's file, and may have copied a log that was locked.
#[cfg(unix)]
extern "C" fn leave_to_parent() {
    ENABLED.store(false, Relaxed);
}

extern "C" fn finish() {
    let Some(session) = SESSION.get().filter(|_| ENABLED.swap(false, Relaxed)) else { return };
    let logs: Vec<Log> = LOGS.lock().iter().map(|log| mem::take(&mut *log.lock())).collect();
    if let Some((path, file)) = &session.timeline {
        let dropped: usize = logs.iter().map(|log| log.dropped).sum();
        if let Err(error) = timeline::write(BufWriter::new(file), &logs, session.start) {
            warn(format_args!("cannot write `OMP_TRACE={}`: {error}", path.display()));
        } else if dropped > 0 {
            warn(format_args!("`OMP_TRACE` holds at most {MAX_EVENTS} events; {dropped} later ones were left out"));
        }
    }
    if session.profile {
        print_error(&profile::table(&logs));
    }
}
