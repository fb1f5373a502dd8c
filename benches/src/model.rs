//! A count of the cache-line transfers on the critical path of a barrier, for teams larger than the machine.
//!
//! It walks the runtime's own tree. Each signal is one transfer, and a thread sends or reads one at a time.

#[allow(dead_code, unused_imports)]
#[path = "../../omp-runtime/src/team/tree.rs"]
mod tree;

const TEAM_SIZES: [usize; 8] = [2, 4, 8, 16, 32, 64, 128, 256];

/// When `thread` has heard from its whole subtree, if all threads arrive at once.
fn gather(thread: usize, size: usize) -> usize {
    tree::children(thread, size).fold(0, |time, child| time.max(gather(child, size)) + 1)
}

/// How long after `thread` the last of its subtree is released.
fn release(thread: usize, size: usize) -> usize {
    let children = tree::children_far_first(thread, size).zip(1..);
    children.map(|(child, time)| time + release(child, size)).max().unwrap_or(0)
}

/// The threads of a small team all watch each other.
fn plain_barrier(size: usize) -> usize {
    if size <= tree::FAN { size - 1 } else { gather(0, size) + release(0, size) }
}

/// The model as a Markdown table.
pub fn table() -> String {
    let row = |label: &str, count: fn(usize) -> usize| {
        format!("| {label} | {} |\n", TEAM_SIZES.map(|size| count(size).to_string()).join(" | "))
    };
    [
        row("Threads", |size| size),
        format!("|---|{}\n", "--:|".repeat(TEAM_SIZES.len())),
        row("Fork, or release", |size| release(0, size)),
        row("Join, or arrival with a reduction", |size| gather(0, size)),
        row("Region, or barrier with a reduction", |size| gather(0, size) + release(0, size)),
        row("Plain barrier", plain_barrier),
        row("For comparison, one shared counter and flag", |size| 2 * (size - 1)),
    ]
    .concat()
}
