//! The format strings of `OMP_AFFINITY_FORMAT`.

use crate::env::topology::{format_ranges, os};

/// A wider field is cut down to this.
const MAX_WIDTH: usize = 1024;

/// Where the calling thread stands among teams.
pub(crate) struct Position {
    pub(crate) team_num: usize,
    pub(crate) num_teams: usize,
    pub(crate) level: usize,
    pub(crate) thread_num: usize,
    pub(crate) num_threads: usize,
    pub(crate) parent_thread_num: Option<usize>,
}

/// Replaces each `%[[[0].]width]field` in `format` with its value for the calling thread.
pub(crate) fn expand(format: &str, position: &Position) -> String {
    let mut text = String::new();
    let mut rest = format;
    while let Some((before, specifier)) = rest.split_once('%') {
        let (layout, field) = specifier.split_at(specifier.find(|c| !matches!(c, '0'..='9' | '.')).unwrap_or(0));
        let (name, after) = match field.strip_prefix('{').and_then(|field| field.split_once('}')) {
            Some(long) => long,
            None => field.split_at(field.chars().next().map_or(0, char::len_utf8)),
        };
        text += before;
        text += &pad(&value(name, position).unwrap_or_else(|| "undefined".into()), layout);
        rest = after;
    }
    text + rest
}

fn value(field: &str, position: &Position) -> Option<String> {
    Some(match field {
        "%" | "" => "%".into(),
        "t" | "team_num" => position.team_num.to_string(),
        "T" | "num_teams" => position.num_teams.to_string(),
        "L" | "nesting_level" => position.level.to_string(),
        "n" | "thread_num" => position.thread_num.to_string(),
        "N" | "num_threads" => position.num_threads.to_string(),
        "a" | "ancestor_tnum" => position.parent_thread_num.map_or("-1".into(), |number| number.to_string()),
        "H" | "host" => gethostname::gethostname().to_string_lossy().into_owned(),
        "P" | "process_id" => std::process::id().to_string(),
        "i" | "native_thread_id" => os::thread_id()?.to_string(),
        "A" | "thread_affinity" => format_ranges(&os::affinity()?),
        _ => return None,
    })
}

/// A width alone pads on the right, `.` pads on the left, and `0.` pads a number with zeros.
fn pad(value: &str, layout: &str) -> String {
    let (flag, width) = layout.split_once('.').map_or((None, layout), |(flag, width)| (Some(flag), width));
    let width = width.parse().unwrap_or(0).min(MAX_WIDTH);
    match (flag, value.parse::<i64>()) {
        (Some("0"), Ok(number)) => format!("{number:0width$}"),
        (Some(_), _) => format!("{value:>width$}"),
        (None, _) => format!("{value:<width$}"),
    }
}
