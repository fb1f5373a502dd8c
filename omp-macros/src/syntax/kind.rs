//! The table of directives.

use proc_macro2::Span;
use syn::{Error, Result};

use super::keyword::{closest, keywords};
use super::{ClauseKind, Keyword};

keywords! {
    /// A leaf directive: one that is not a combination of others.
    pub enum Kind {
        Allocate = "allocate",
        Atomic = "atomic",
        Barrier = "barrier",
        Cancel = "cancel",
        CancellationPoint = "cancellation_point",
        Critical = "critical",
        DeclareTarget = "declare_target",
        Depobj = "depobj",
        Distribute = "distribute",
        Doacross = "doacross",
        Flush = "flush",
        For = "for_loop",
        Loop = "loop",
        Masked = "masked",
        Master = "master",
        Ordered = "ordered",
        Parallel = "parallel",
        Requires = "requires",
        Scan = "scan",
        Scope = "scope",
        Section = "section",
        Sections = "sections",
        Simd = "simd",
        Single = "single",
        Target = "target",
        TargetData = "target_data",
        TargetEnterData = "target_enter_data",
        TargetExitData = "target_exit_data",
        TargetUpdate = "target_update",
        Task = "task",
        Taskgroup = "taskgroup",
        Taskloop = "taskloop",
        Taskwait = "taskwait",
        Taskyield = "taskyield",
        Teams = "teams",
        Threadprivate = "threadprivate",
    }
}

/// What a directive is written on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Association {
    /// A block, a statement or a closure.
    Block,
    /// A `for` loop, or a closure that is the body of one.
    Loop,
    /// Nothing: it is a macro in the place of a statement.
    Standalone,
    /// An item.
    Declaration,
}

/// The combined directives of OpenMP 5.2. Each word is a leaf.
pub const COMBINED: &[&str] = &[
    "distribute_parallel_for",
    "distribute_parallel_for_simd",
    "distribute_simd",
    "for_simd",
    "masked_taskloop",
    "masked_taskloop_simd",
    "master_taskloop",
    "master_taskloop_simd",
    "parallel_for",
    "parallel_for_simd",
    "parallel_loop",
    "parallel_masked",
    "parallel_masked_taskloop",
    "parallel_masked_taskloop_simd",
    "parallel_master",
    "parallel_master_taskloop",
    "parallel_master_taskloop_simd",
    "parallel_sections",
    "target_parallel",
    "target_parallel_for",
    "target_parallel_for_simd",
    "target_parallel_loop",
    "target_simd",
    "target_teams",
    "target_teams_distribute",
    "target_teams_distribute_parallel_for",
    "target_teams_distribute_parallel_for_simd",
    "target_teams_distribute_simd",
    "target_teams_loop",
    "taskloop_simd",
    "teams_distribute",
    "teams_distribute_parallel_for",
    "teams_distribute_parallel_for_simd",
    "teams_distribute_simd",
    "teams_loop",
];

/// The directives of OpenMP 5.2 that are refused, each with what to write instead.
pub const REFUSED: &[(&str, &str)] = &[
    ("allocators", "it is for Fortran, so use `allocate`"),
    ("assume", "use `assert!`, from which the optimiser learns the same"),
    ("assumes", "use `assert!`, from which the optimiser learns the same"),
    ("declare_mapper", "derive or implement `omp::Map`"),
    ("declare_reduction", "implement `omp::Reduction` for a type, and name that type in `reduction(Name: x)`"),
    ("declare_simd", "mark the function `#[inline]`, so that it is vectorised with the loop that calls it"),
    ("declare_variant", "choose the variant with `#[cfg]`, a trait or `omp::is_initial_device()`"),
    ("dispatch", "call the variant directly"),
    ("error", "use `compile_error!` or `panic!`"),
    ("interop", "pass mapped data to other libraries with `use_device_addr`"),
    ("metadirective", "choose the directive with `#[cfg_attr]` or an `if` clause"),
    ("nothing", "leave the directive out"),
    ("tile", "write the loops over tiles, and put `collapse` on them"),
    ("unroll", "LLVM unrolls loops itself, and stable Rust cannot instruct it"),
    ("workshare", "it is for Fortran's array syntax, so use `for_loop`"),
];

impl Kind {
    /// The leaves of the directive called `name`, outermost first.
    pub fn leaves_of(name: &str) -> Option<Vec<Kind>> {
        let leaf = |word| if word == "for" { Some(Kind::For) } else { Kind::from_name(word) };
        let name = name.replace("for_loop", "for");
        if COMBINED.contains(&name.as_str()) { name.split('_').map(leaf).collect() } else { Some(vec![leaf(&name)?]) }
    }

    /// As [`Kind::leaves_of`], with an explanation if there is no such directive.
    pub(super) fn resolve(name: &str, span: Span) -> Result<Vec<Kind>> {
        Kind::leaves_of(name).ok_or_else(|| {
            let message = if let Some((_, advice)) = REFUSED.iter().find(|(refused, _)| *refused == name) {
                format!("OpenMP's `{name}` directive is not supported; {advice}")
            } else if let Some(meant) = closest(&name.replace("_do", "_for"), &[Kind::NAMES, COMBINED].concat()) {
                format!("unknown directive `{name}`; did you mean `{meant}`?")
            } else if name.split('_').all(|word| Kind::leaves_of(word).is_some()) {
                format!("OpenMP has no combined directive `{name}`; write its parts as separate directives")
            } else {
                format!("unknown directive `{name}`")
            };
            Error::new(span, message)
        })
    }

    /// What the directive is written on.
    pub fn association(self) -> Association {
        use Kind::*;
        match self {
            Distribute | For | Loop | Simd | Taskloop => Association::Loop,
            Barrier | Cancel | CancellationPoint | Depobj | Doacross | Flush | Scan | TargetEnterData
            | TargetExitData | TargetUpdate | Taskwait | Taskyield => Association::Standalone,
            DeclareTarget | Requires | Threadprivate => Association::Declaration,
            Allocate | Atomic | Critical | Masked | Master | Ordered | Parallel | Scope | Section | Sections
            | Single | Target | TargetData | Task | Taskgroup | Teams => Association::Block,
        }
    }

    /// The clauses that the directive takes.
    #[rustfmt::skip]
    pub fn clauses(self) -> &'static [ClauseKind] {
        use ClauseKind::*;
        match self {
            Kind::Allocate => &[Align, Allocator],
            Kind::Atomic => &[
                Read, Write, Update, Capture, Compare, Weak, Fail, Hint, SeqCst, AcqRel, Acquire, Release, Relaxed,
            ],
            Kind::Barrier | Kind::Master | Kind::Section | Kind::Taskyield | Kind::Threadprivate => &[],
            Kind::Cancel => &[If],
            Kind::CancellationPoint => &[],
            Kind::Critical => &[Hint],
            Kind::DeclareTarget => &[DeviceType, Enter, Indirect, Link],
            Kind::Depobj => &[Depend, Destroy, Update],
            Kind::Distribute => &[
                Allocate, Collapse, Disjoint, DistSchedule, Firstprivate, Lastprivate, Order, Private,
            ],
            Kind::Doacross => &[Doacross],
            Kind::Flush => &[SeqCst, AcqRel, Acquire, Release],
            Kind::For => &[
                Allocate, Collapse, Disjoint, Firstprivate, Lastprivate, Linear, Nowait, Order, Ordered, Private,
                Reduction, Schedule,
            ],
            Kind::Loop => &[Bind, Collapse, Disjoint, Lastprivate, Order, Private, Reduction],
            Kind::Masked => &[Filter],
            Kind::Ordered => &[Simd, Threads],
            Kind::Parallel => &[
                Allocate, Copyin, Default, Disjoint, Firstprivate, If, NumThreads, Private, ProcBind, Reduction, Shared,
            ],
            Kind::Requires => &[
                AtomicDefaultMemOrder, DynamicAllocators, ReverseOffload, UnifiedAddress, UnifiedSharedMemory,
            ],
            Kind::Scan => &[Exclusive, Inclusive],
            Kind::Scope => &[Allocate, Firstprivate, Nowait, Private, Reduction],
            Kind::Sections => &[Allocate, Disjoint, Firstprivate, Lastprivate, Nowait, Private, Reduction],
            Kind::Simd => &[
                Aligned, Collapse, If, Lastprivate, Linear, Nontemporal, Order, Private, Reduction, Safelen, Simdlen,
            ],
            Kind::Single => &[Allocate, Copyprivate, Firstprivate, Nowait, Private],
            Kind::Target => &[
                Allocate, Defaultmap, Depend, Device, Firstprivate, HasDeviceAddr, If, InReduction, IsDevicePtr, Map,
                Nowait, Private, ThreadLimit, UsesAllocators,
            ],
            Kind::TargetData => &[Device, If, Map, UseDeviceAddr, UseDevicePtr],
            Kind::TargetEnterData | Kind::TargetExitData => &[Depend, Device, If, Map, Nowait],
            Kind::TargetUpdate => &[Depend, Device, From, If, Nowait, To],
            Kind::Task => &[
                Affinity, Allocate, Default, Depend, Detach, Final, Firstprivate, If, InReduction, Mergeable, Priority,
                Private, Shared, Untied,
            ],
            Kind::Taskgroup => &[TaskReduction],
            Kind::Taskloop => &[
                Allocate, Collapse, Default, Disjoint, Final, Firstprivate, Grainsize, If, InReduction, Lastprivate,
                Mergeable, Nogroup, NumTasks, Priority, Private, Reduction, Shared, Untied,
            ],
            Kind::Taskwait => &[Depend, Nowait],
            Kind::Teams => &[
                Allocate, Default, Disjoint, Firstprivate, If, NumTeams, Private, Reduction, Shared, ThreadLimit,
            ],
        }
    }
}
