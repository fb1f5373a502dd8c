//! The lines of `OMP_DISPLAY_AFFINITY`, and the format that the process uses for them.

use std::cell::RefCell;

use parking_lot::RwLock;

use super::{Position, expand};
use crate::env::settings;
use crate::stderr::print_error;

/// The format that a routine has set in place of the environment's.
static FORMAT: RwLock<Option<String>> = RwLock::new(None);

pub(crate) fn default_format() -> String {
    FORMAT.read().clone().unwrap_or_else(|| settings().affinity_format.clone())
}

pub(crate) fn set_default_format(format: &str) {
    *FORMAT.write() = Some(format.to_owned());
}

/// Fills in `format`, or the default format if it is empty.
pub(crate) fn describe(format: &str, position: &Position) -> String {
    if format.is_empty() { expand(&default_format(), position) } else { expand(format, position) }
}

/// Prints the calling thread's line, unless nothing has changed since its last region at this level.
#[cold]
pub(crate) fn display_if_changed(position: &Position) {
    thread_local!(static SHOWN: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });
    // OpenMP looks at every field, whether or not the format has it.
    let state = expand("%t %T %n %N %a %P %A", position);
    let changed = SHOWN.try_with(|shown| {
        let mut shown = shown.borrow_mut();
        let levels = shown.len().max(position.level + 1);
        shown.resize(levels, String::new());
        std::mem::replace(&mut shown[position.level], state.clone()) != state
    });
    if changed.unwrap_or(true) {
        print_error(&(describe("", position) + "\n"));
    }
}
