//! The grammars of the variables' values. Each parser takes lower-case text, and gives `None` for a bad value.

use super::{DisplayEnv, MAX_THREADS, ProcBind, Schedule, ScheduleKind, TargetOffload, WaitPolicy};
use crate::memory::{Allocator, Fallback, predefined};

/// A smaller stack would overflow in the runtime itself.
const MIN_STACK_SIZE: usize = 32 << 10;

pub(super) fn boolean(text: &str) -> Option<bool> {
    match text.trim() {
        "true" | "1" | "yes" | "on" | "enabled" => Some(true),
        "false" | "0" | "no" | "off" | "disabled" => Some(false),
        _ => None,
    }
}

pub(super) fn number(text: &str) -> Option<usize> {
    text.trim().parse().ok()
}

pub(super) fn positive(text: &str) -> Option<usize> {
    number(text).filter(|&number| number > 0)
}

pub(super) fn team_sizes(text: &str) -> Option<Vec<u32>> {
    text.split(',').map(|size| positive(size).filter(|&size| size <= MAX_THREADS).map(|size| size as u32)).collect()
}

/// `[modifier:]kind[,chunk]`
pub(super) fn schedule(text: &str) -> Option<Schedule> {
    let (modifier, text) = text.split_once(':').unwrap_or(("nonmonotonic", text));
    let monotonic = match modifier.trim() {
        "monotonic" => true,
        "nonmonotonic" => false,
        _ => return None,
    };
    let (kind, chunk) = match text.split_once(',') {
        Some((kind, chunk)) => (kind, positive(chunk)?),
        None => (text, 0),
    };
    let kind = match kind.trim() {
        "static" => ScheduleKind::Static,
        "dynamic" => ScheduleKind::Dynamic,
        "guided" => ScheduleKind::Guided,
        "auto" => ScheduleKind::Auto,
        _ => return None,
    };
    Some(Schedule { monotonic, ..Schedule::new(kind, chunk) })
}

/// `true`, `false`, or a policy for each level.
pub(super) fn proc_bind(text: &str) -> Option<Vec<ProcBind>> {
    if let Some(bind) = boolean(text) {
        return Some(vec![if bind { ProcBind::True } else { ProcBind::False }]);
    }
    let policy = |word: &str| match word.trim() {
        "primary" | "master" => Some(ProcBind::Primary),
        "close" => Some(ProcBind::Close),
        "spread" => Some(ProcBind::Spread),
        _ => None,
    };
    text.split(',').map(policy).collect()
}

pub(super) fn stack_size(text: &str) -> Option<usize> {
    bytes(text, 1 << 10).filter(|&size| size >= MIN_STACK_SIZE)
}

/// A number and a unit. Without a unit, the number counts `default_unit` bytes.
fn bytes(text: &str, default_unit: usize) -> Option<usize> {
    let (count, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = match unit.trim() {
        "" => default_unit,
        "b" => 1,
        "k" | "kb" | "kib" => 1 << 10,
        "m" | "mb" | "mib" => 1 << 20,
        "g" | "gb" | "gib" => 1 << 30,
        _ => return None,
    };
    positive(count)?.checked_mul(unit)
}

pub(super) fn wait_policy(text: &str) -> Option<WaitPolicy> {
    match text {
        "active" => Some(WaitPolicy::Active),
        "passive" => Some(WaitPolicy::Passive),
        _ => None,
    }
}

pub(super) fn target_offload(text: &str) -> Option<TargetOffload> {
    match text {
        "default" => Some(TargetOffload::Default),
        "mandatory" => Some(TargetOffload::Mandatory),
        "disabled" => Some(TargetOffload::Disabled),
        _ => None,
    }
}

pub(super) fn display_env(text: &str) -> Option<DisplayEnv> {
    match text {
        "verbose" => Some(DisplayEnv::Verbose),
        _ => boolean(text).map(|display| if display { DisplayEnv::True } else { DisplayEnv::False }),
    }
}

/// A predefined allocator, or `memory-space[:trait=value,..]`.
pub(super) fn allocator(text: &str) -> Option<&'static Allocator> {
    if let Some(allocator) = predefined::named(text) {
        return Some(allocator);
    }
    let (space, traits) = text.split_once(':').map_or((text, None), |(space, traits)| (space, Some(traits)));
    let space = space.trim().strip_prefix("omp_")?.strip_suffix("_mem_space")?;
    if !["default", "large_cap", "const", "high_bw", "low_lat"].contains(&space) {
        return None;
    }
    let allocator = traits.into_iter().flat_map(|traits| traits.split(',')).try_fold(Allocator::new(), with_trait)?;
    Some(Box::leak(Box::new(allocator)))
}

fn with_trait(allocator: Allocator, text: &str) -> Option<Allocator> {
    let (name, value) = text.split_once('=')?;
    Some(match (name.trim(), value.trim()) {
        ("alignment", value) => allocator.alignment(bytes(value, 1).filter(|bytes| bytes.is_power_of_two())?),
        ("pool_size", value) => allocator.pool_size(bytes(value, 1)?),
        ("fallback", "default_mem_fb") => allocator.fallback(Fallback::DefaultMem),
        ("fallback", "null_fb") => allocator.fallback(Fallback::Null),
        ("fallback", "abort_fb") => allocator.fallback(Fallback::Abort),
        // Every allocator already meets these.
        ("sync_hint", "contended" | "uncontended" | "serialized" | "private")
        | ("access", "all" | "cgroup" | "pteam" | "thread")
        | ("partition", "environment")
        | ("pinned", "false") => allocator,
        _ => return None,
    })
}
