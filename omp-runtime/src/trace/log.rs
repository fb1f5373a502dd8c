//! What one thread records.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::Kind;
use crate::site::Site;

/// How many more events the timeline has room for. Threads take it a batch at a time.
pub(super) static ROOM: AtomicUsize = AtomicUsize::new(0);
const BATCH: usize = 256;

/// The log of every thread that has had one, living or not.
pub(super) static LOGS: Mutex<Vec<Arc<Mutex<Log>>>> = Mutex::new(Vec::new());

thread_local! {
    static LOG: Arc<Mutex<Log>> = {
        let thread = std::thread::current().name().unwrap_or("thread").to_owned();
        let log = Arc::new(Mutex::new(Log { thread, ..Log::default() }));
        LOGS.lock().push(Arc::clone(&log));
        log
    };
}

#[derive(Default)]
pub(super) struct Log {
    pub(super) thread: String,
    pub(super) events: Vec<Event>,
    /// The events that the timeline had no room for.
    pub(super) dropped: usize,
    /// By the address of the site.
    pub(super) totals: BTreeMap<usize, (&'static Site, Totals)>,
    room: usize,
    /// The time at all barriers so far.
    waited: Duration,
}

#[derive(Clone, Copy)]
pub(super) struct Event {
    pub(super) kind: Kind,
    pub(super) site: &'static Site,
    pub(super) start: Instant,
    pub(super) duration: Duration,
}

/// What one thread has spent on one directive.
#[derive(Clone, Copy, Default)]
pub(super) struct Totals {
    pub(super) calls: u64,
    /// The time inside the directive's spans. Where they nest, it is counted once.
    pub(super) time: Duration,
    /// The part of `time` that was spent at barriers.
    pub(super) waited: Duration,
    pub(super) added_barriers: u64,
    pub(super) transfers: u64,
    pub(super) bytes: u64,
}

/// A span that has begun, and the thread's totals at that moment.
pub(super) struct Open {
    kind: Kind,
    site: &'static Site,
    before: Totals,
    waited_before: Duration,
    start: Instant,
}

impl Log {
    fn totals_of(&mut self, site: &'static Site) -> &mut Totals {
        &mut self.totals.entry(std::ptr::from_ref(site).addr()).or_insert((site, Totals::default())).1
    }

    fn add_to_totals(&mut self, open: &Open, duration: Duration) {
        if matches!(open.kind, Kind::Barrier | Kind::AddedBarrier) {
            self.waited = open.waited_before + duration;
        }
        let waited = self.waited.saturating_sub(open.waited_before);
        let totals = self.totals_of(open.site);
        totals.time = totals.time.max(open.before.time + duration);
        totals.waited = totals.waited.max(open.before.waited + waited);
        match open.kind {
            Kind::Task | Kind::Kernel => totals.calls += 1,
            Kind::AddedBarrier => totals.added_barriers += 1,
            Kind::Transfer { bytes, .. } => {
                totals.transfers += 1;
                totals.bytes += bytes as u64;
            }
            Kind::Region | Kind::Chunk | Kind::Barrier => {}
        }
    }

    fn add_to_timeline(&mut self, event: Event) {
        if self.room == 0 && ROOM.try_update(Relaxed, Relaxed, |room| room.checked_sub(BATCH)).is_ok() {
            self.room = BATCH;
        }
        if self.room == 0 {
            self.dropped += 1;
        } else {
            self.room -= 1;
            self.events.push(event);
        }
    }
}

/// Gives `None` on a thread that is ending and has dropped its log.
fn with_log<T>(action: impl FnOnce(&mut Log) -> T) -> Option<T> {
    LOG.try_with(|log| action(&mut log.lock())).ok()
}

#[cold]
pub(super) fn count_call(site: &'static Site) {
    with_log(|log| log.totals_of(site).calls += 1);
}

#[cold]
pub(super) fn open(kind: Kind, site: &'static Site) -> Option<Box<Open>> {
    with_log(|log| {
        Box::new(Open { kind, site, before: *log.totals_of(site), waited_before: log.waited, start: Instant::now() })
    })
}

#[cold]
pub(super) fn close(open: Box<Open>) {
    let duration = open.start.elapsed();
    with_log(|log| {
        log.add_to_totals(&open, duration);
        log.add_to_timeline(Event { kind: open.kind, site: open.site, start: open.start, duration });
    });
}
