//! Builds the settings from the variables.

use std::ffi::OsString;
use std::path::PathBuf;

use super::topology::{Machine, PlaceList, Places};
use super::{Icvs, MAX_ACTIVE_LEVELS, MAX_EMULATED_DEVICES, MAX_THREADS, ProcBind, Settings, parse};
use crate::memory::predefined;

const DEFAULT_AFFINITY_FORMAT: &str = "omp: pid %P tid %i level %L thread %n of %N runs on %A";

const BOOLEAN: &str = "`true` or `false`";
const NUMBER: &str = "a whole number";
const POSITIVE: &str = "a whole number above 0";
const SCHEDULE: &str = "`static`, `dynamic`, `guided` or `auto`, as in `guided`, `static,4` or `monotonic:dynamic,4`";
const PROC_BIND: &str = "`true`, `false`, or a list of `primary`, `close` and `spread`";
const PLACES: &str = "`threads`, `cores`, `ll_caches`, `numa_domains`, `sockets`, or a list such as `{0,1},{2,3}` or \
                      `{0:2}:4:2`";
const STACK_SIZE: &str = "a size of at least 32K, such as `512K` or `16M`";
const ALLOCATOR: &str = "an allocator such as `omp_default_mem_alloc`, or a memory space with `alignment`, \
                         `pool_size` or `fallback`, such as `omp_default_mem_space:alignment=64`";

/// The settings that the variables in `lookup` give on `machine`, and a warning for each bad value.
pub(super) fn settings(lookup: &dyn Fn(&str) -> Option<OsString>, machine: Machine) -> (Settings, Vec<String>) {
    let mut variables = Variables { lookup, warnings: Vec::new() };
    let num_procs = machine.num_procs;

    let team_sizes = format!("a number from 1 to {MAX_THREADS}, or a list with one for each level");
    let threads_by_level = variables.get("OMP_NUM_THREADS", parse::team_sizes, &team_sizes).unwrap_or_default();
    let proc_bind_by_level = variables.get("OMP_PROC_BIND", parse::proc_bind, PROC_BIND).unwrap_or_default();
    let places = variables.places(machine);
    let default_proc_bind = if places.are_chosen() { ProcBind::True } else { ProcBind::False };
    let lists_levels = threads_by_level.len() > 1 || proc_bind_by_level.len() > 1;
    let default_device = |text: &str| u32::try_from(parse::number(text)?).ok();
    let emulated_devices = |text: &str| parse::number(text).filter(|&count| count <= MAX_EMULATED_DEVICES);
    variables.refuse_tools();

    let initial = Icvs {
        threads: threads_by_level.first().copied().unwrap_or(num_procs.min(MAX_THREADS) as u32),
        thread_limit: variables
            .get("OMP_THREAD_LIMIT", parse::positive, POSITIVE)
            .map_or(MAX_THREADS, |limit| limit.min(MAX_THREADS)) as u32,
        max_active_levels: variables.max_active_levels(lists_levels),
        dynamic: variables.flag("OMP_DYNAMIC"),
        schedule: variables.get("OMP_SCHEDULE", parse::schedule, SCHEDULE).unwrap_or_default(),
        proc_bind: proc_bind_by_level.first().copied().unwrap_or(default_proc_bind),
        default_device: variables.get("OMP_DEFAULT_DEVICE", default_device, "a device number").unwrap_or(0),
        default_allocator: variables
            .get("OMP_ALLOCATOR", parse::allocator, ALLOCATOR)
            .unwrap_or(&predefined::DEFAULT_MEM),
    };
    let settings = Settings {
        wait_policy: variables.get("OMP_WAIT_POLICY", parse::wait_policy, "`active` or `passive`"),
        stack_size: variables.get("OMP_STACKSIZE", parse::stack_size, STACK_SIZE),
        cancellation: variables.flag("OMP_CANCELLATION"),
        max_task_priority: variables.get("OMP_MAX_TASK_PRIORITY", parse::number, NUMBER).unwrap_or(0),
        num_procs,
        emulated_devices: variables
            .get("OMP_EMULATED_DEVICES", emulated_devices, &format!("a number from 0 to {MAX_EMULATED_DEVICES}"))
            .unwrap_or(0),
        target_offload: variables
            .get("OMP_TARGET_OFFLOAD", parse::target_offload, "`mandatory`, `disabled` or `default`")
            .unwrap_or_default(),
        num_teams: variables.get("OMP_NUM_TEAMS", parse::positive, POSITIVE),
        teams_thread_limit: variables.get("OMP_TEAMS_THREAD_LIMIT", parse::positive, POSITIVE),
        initial,
        display_env: variables
            .get("OMP_DISPLAY_ENV", parse::display_env, "`true`, `false` or `verbose`")
            .unwrap_or_default(),
        display_affinity: variables.flag("OMP_DISPLAY_AFFINITY"),
        affinity_format: variables
            .verbatim("OMP_AFFINITY_FORMAT")
            .map_or(DEFAULT_AFFINITY_FORMAT.to_owned(), |format| format.to_string_lossy().into_owned()),
        places,
        never_bind: proc_bind_by_level == [ProcBind::False],
        trace: variables.path("OMP_TRACE"),
        profile: variables.flag("OMP_PROFILE"),
        threads_by_level,
        proc_bind_by_level,
    };
    (settings, variables.warnings)
}

struct Variables<'a> {
    lookup: &'a dyn Fn(&str) -> Option<OsString>,
    warnings: Vec<String>,
}

impl Variables<'_> {
    /// The value as it stands. A blank one counts as not set, since scripts clear a variable that way.
    fn verbatim(&self, name: &str) -> Option<OsString> {
        (self.lookup)(name).filter(|value| !value.to_string_lossy().trim().is_empty())
    }

    fn get<T>(&mut self, name: &str, parse: impl Fn(&str) -> Option<T>, expected: &str) -> Option<T> {
        let value = self.verbatim(name)?;
        let value = value.to_string_lossy();
        let parsed = parse(&unquoted(&value).to_ascii_lowercase());
        if parsed.is_none() {
            self.warnings.push(format!("ignoring `{name}={}`: expected {expected}", excerpt(value.trim())));
        }
        parsed
    }

    fn flag(&mut self, name: &str) -> bool {
        self.get(name, parse::boolean, BOOLEAN).unwrap_or(false)
    }

    fn path(&self, name: &str) -> Option<PathBuf> {
        self.verbatim(name)
            .map(|value| value.to_str().map_or_else(|| PathBuf::from(&value), |text| unquoted(text).into()))
    }

    fn max_active_levels(&mut self, lists_levels: bool) -> u8 {
        let nested = self.get("OMP_NESTED", parse::boolean, BOOLEAN).unwrap_or(lists_levels);
        match self.get("OMP_MAX_ACTIVE_LEVELS", parse::number, NUMBER) {
            Some(levels) => u8::try_from(levels).unwrap_or(MAX_ACTIVE_LEVELS),
            None if nested => MAX_ACTIVE_LEVELS,
            None => 1,
        }
    }

    fn places(&mut self, machine: Machine) -> Places {
        let list = self.get("OMP_PLACES", PlaceList::parse, PLACES);
        let (places, complaint) = Places::new(machine, list);
        self.warnings.extend(complaint);
        places
    }

    /// OMPT and OMPD are interfaces for C tools, which this runtime does not have.
    fn refuse_tools(&mut self) {
        let tools_are_on = self.get("OMP_TOOL", parse::boolean, "`enabled` or `disabled`").unwrap_or(true);
        if tools_are_on && self.verbatim("OMP_TOOL_LIBRARIES").is_some() {
            self.warnings
                .push("ignoring `OMP_TOOL_LIBRARIES`: OMPT tools are not supported; set `OMP_TRACE=file.json`".into());
        }
        if self.get("OMP_DEBUG", parse::boolean, "`enabled` or `disabled`") == Some(true) {
            self.warnings.push("ignoring `OMP_DEBUG`: OMPD debuggers are not supported".into());
        }
    }
}

/// Batch files and container env-files leave the quotes in a value.
fn unquoted(value: &str) -> &str {
    let value = value.trim();
    ['"', '\''].iter().find_map(|&quote| value.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(value).trim()
}

/// The start of `value`, fit for one line of a terminal.
fn excerpt(value: &str) -> String {
    const LONGEST: usize = 80;
    let shown =
        value.chars().take(LONGEST).map(|c| if c.is_control() { c.escape_default().to_string() } else { c.into() });
    shown.chain(value.chars().nth(LONGEST).map(|_| "...".to_owned())).collect()
}
