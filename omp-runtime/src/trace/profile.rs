//! The table of `OMP_PROFILE`, with a row for each directive.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use super::log::{Log, Totals};
use crate::site::Site;

pub(super) fn table(logs: &[Log]) -> String {
    let mut rows: BTreeMap<usize, Row> = BTreeMap::new();
    for (&address, &(site, totals)) in logs.iter().flat_map(|log| &log.totals) {
        rows.entry(address).or_insert(Row { site, threads: Vec::new() }).threads.push(totals);
    }
    let mut rows: Vec<Row> = rows.into_values().collect();
    rows.sort_by_key(|row| Reverse(row.longest(|totals| totals.time)));

    let heading = ["calls", "time ms", "waiting ms", "imbalance", "added barriers", "bytes moved", "directive"];
    let lines = [heading.map(String::from)].into_iter().chain(rows.iter().map(Row::cells));
    let lines = lines.map(|[calls, time, waiting, imbalance, added, bytes, directive]| {
        format!("{calls:>10} {time:>12} {waiting:>12} {imbalance:>10} {added:>15} {bytes:>14}  {directive}\n")
    });
    format!("omp: profile\n{}", lines.collect::<String>())
}

/// A directive, and what each thread that met it spent there.
struct Row {
    site: &'static Site,
    threads: Vec<Totals>,
}

impl Row {
    fn cells(&self) -> [String; 7] {
        let milliseconds = |time: Duration| format!("{:.3}", time.as_secs_f64() * 1e3);
        // A data directive has no body to count, only its copies.
        let calls = Some(self.sum(|totals| totals.calls)).filter(|&calls| calls > 0);
        [
            calls.unwrap_or(self.sum(|totals| totals.transfers)).to_string(),
            milliseconds(self.longest(|totals| totals.time)),
            milliseconds(self.mean(|totals| totals.waited)),
            format!("{:.0}%", 100.0 * self.imbalance()),
            self.threads.iter().map(|totals| totals.added_barriers).max().unwrap_or(0).to_string(),
            self.sum(|totals| totals.bytes).to_string(),
            format!("{} {}:{}", self.site.directive, self.site.file, self.site.line),
        ]
    }

    /// The share of the busiest thread's time that an even split of the work would save.
    fn imbalance(&self) -> f64 {
        let busy = |totals: &Totals| totals.time.saturating_sub(totals.waited);
        let longest = self.longest(busy);
        if longest.is_zero() { 0.0 } else { 1.0 - self.mean(busy).div_duration_f64(longest) }
    }

    fn sum(&self, count: fn(&Totals) -> u64) -> u64 {
        self.threads.iter().map(count).sum()
    }

    fn longest(&self, time: fn(&Totals) -> Duration) -> Duration {
        self.threads.iter().map(time).max().unwrap_or_default()
    }

    fn mean(&self, time: fn(&Totals) -> Duration) -> Duration {
        self.threads.iter().map(time).sum::<Duration>() / self.threads.len() as u32
    }
}
