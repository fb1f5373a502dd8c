//! The table of clauses.

use super::keyword::keywords;
use super::{Bind, DefaultSharing, DependKind, DeviceType, Keyword, MapType, MemoryOrder, ProcBind};

keywords! {
    /// The name of a clause.
    pub enum ClauseKind {
        AcqRel = "acq_rel",
        Acquire = "acquire",
        Affinity = "affinity",
        Align = "align",
        Aligned = "aligned",
        Allocate = "allocate",
        Allocator = "allocator",
        /// What a directive takes before its clauses: the name of `critical`, the construct of `cancel`, the list of
        /// `flush`, the object of `depobj`. No identifier spells it.
        Argument = "(argument)",
        AtomicDefaultMemOrder = "atomic_default_mem_order",
        Bind = "bind",
        Capture = "capture",
        Collapse = "collapse",
        Compare = "compare",
        Copyin = "copyin",
        Copyprivate = "copyprivate",
        Default = "default",
        Defaultmap = "defaultmap",
        Depend = "depend",
        Destroy = "destroy",
        Detach = "detach",
        Device = "device",
        DeviceType = "device_type",
        Disjoint = "disjoint",
        DistSchedule = "dist_schedule",
        Doacross = "doacross",
        DynamicAllocators = "dynamic_allocators",
        Enter = "enter",
        Exclusive = "exclusive",
        Fail = "fail",
        Filter = "filter",
        Final = "final",
        Firstprivate = "firstprivate",
        From = "from",
        Grainsize = "grainsize",
        HasDeviceAddr = "has_device_addr",
        Hint = "hint",
        If = "if",
        InReduction = "in_reduction",
        Inclusive = "inclusive",
        Indirect = "indirect",
        IsDevicePtr = "is_device_ptr",
        Lastprivate = "lastprivate",
        Linear = "linear",
        Link = "link",
        Map = "map",
        Mergeable = "mergeable",
        Nogroup = "nogroup",
        Nontemporal = "nontemporal",
        Nowait = "nowait",
        NumTasks = "num_tasks",
        NumTeams = "num_teams",
        NumThreads = "num_threads",
        Order = "order",
        Ordered = "ordered",
        Priority = "priority",
        Private = "private",
        ProcBind = "proc_bind",
        Read = "read",
        Reduction = "reduction",
        Relaxed = "relaxed",
        Release = "release",
        ReverseOffload = "reverse_offload",
        Safelen = "safelen",
        Schedule = "schedule",
        SeqCst = "seq_cst",
        Shared = "shared",
        Simd = "simd",
        Simdlen = "simdlen",
        TaskReduction = "task_reduction",
        ThreadLimit = "thread_limit",
        Threads = "threads",
        To = "to",
        UnifiedAddress = "unified_address",
        UnifiedSharedMemory = "unified_shared_memory",
        Untied = "untied",
        Update = "update",
        UseDeviceAddr = "use_device_addr",
        UseDevicePtr = "use_device_ptr",
        UsesAllocators = "uses_allocators",
        Weak = "weak",
        Write = "write",
    }
}

/// A set of words of which a clause takes at most one.
pub(super) type Choice = &'static [&'static str];

/// What stands between the parentheses of a clause, after any modifiers.
#[derive(Clone, Copy)]
pub(super) enum Operand {
    Nothing,
    Value,
    Values,
    /// A literal number of loops.
    Depth,
    Word(Choice),
    /// A word and perhaps a chunk size.
    Schedule(Choice),
    List,
    /// A list, and perhaps a value after a colon.
    ListThenValue,
    /// `[lower:] upper`.
    Bounds,
    Condition,
    Reduction,
    Allocation,
    Defaultmap,
    Doacross,
}

/// How a clause is written.
pub(super) struct Grammar {
    /// What may stand before a colon.
    pub modifiers: &'static [Choice],
    pub operand: Operand,
    /// Whether the parentheses may be left out.
    pub optional: bool,
    /// A correct use, for error messages.
    pub example: &'static str,
}

impl ClauseKind {
    pub(super) fn grammar(self) -> Grammar {
        use ClauseKind as C;
        use Operand::*;
        let (modifiers, operand, example): (&[Choice], _, _) = match self {
            C::Affinity => (&[&["iterator"]], List, "a[i]"),
            C::Align => (&[], Value, "64"),
            C::Aligned => (&[], ListThenValue, "a: 64"),
            C::Allocate => (&[], Allocation, "allocator: x"),
            C::AtomicDefaultMemOrder | C::Fail => (&[], Word(MemoryOrder::NAMES), "seq_cst"),
            C::Bind => (&[], Word(Bind::NAMES), "parallel"),
            C::Collapse | C::Ordered => (&[], Depth, "2"),
            C::Default => (&[], Word(DefaultSharing::NAMES), "none"),
            C::Defaultmap => (&[], Defaultmap, "tofrom: scalar"),
            C::Depend => (&[&["iterator"], DependKind::NAMES], List, "in: x"),
            C::Device => (&[&["device_num", "ancestor"]], Value, "0"),
            C::DeviceType => (&[], Word(DeviceType::NAMES), "nohost"),
            C::DistSchedule => (&[], Schedule(&["static"]), "static, 64"),
            C::Doacross => (&[], Doacross, "sink: i - 1"),
            C::Final | C::Indirect => (&[], Value, "n < 20"),
            C::From | C::To => (&[&["present"], &["mapper"], &["iterator"]], List, "a"),
            C::Grainsize | C::NumTasks => (&[&["strict"]], Value, "64"),
            C::If => (&[], Condition, "n > 1000"),
            C::Lastprivate => (&[&["conditional"]], List, "x"),
            C::Linear => (&[], ListThenValue, "j: 2"),
            C::Map => {
                (&[&["always"], &["close"], &["present"], &["mapper"], &["iterator"], MapType::NAMES], List, "to: a")
            }
            C::NumTeams => (&[], Bounds, "4"),
            C::Order => (&[&["reproducible", "unconstrained"]], Word(&["concurrent", "reproducible"]), "concurrent"),
            C::ProcBind => (&[], Word(ProcBind::NAMES), "spread"),
            C::Reduction | C::InReduction | C::TaskReduction => (&[], Reduction, "+: sum"),
            C::Schedule => {
                (&[&["monotonic", "nonmonotonic"], &["simd"]], Schedule(super::ScheduleKind::NAMES), "dynamic, 4")
            }
            C::Update => (&[], Word(DependKind::NAMES), "inout"),
            C::UsesAllocators => (&[], Values, "allocator"),
            C::Allocator => (&[], Value, "allocator"),
            C::Filter | C::Hint | C::NumThreads | C::Priority | C::Safelen | C::Simdlen | C::ThreadLimit => {
                (&[], Value, "4")
            }
            C::Argument | C::Copyin | C::Copyprivate | C::Destroy | C::Detach | C::Disjoint | C::Enter => {
                (&[], List, "x")
            }
            C::Exclusive | C::Firstprivate | C::HasDeviceAddr | C::Inclusive | C::IsDevicePtr | C::Link => {
                (&[], List, "x")
            }
            C::Nontemporal | C::Private | C::Shared | C::UseDeviceAddr | C::UseDevicePtr => (&[], List, "x"),
            C::AcqRel | C::Acquire | C::Relaxed | C::Release | C::SeqCst => (&[], Nothing, ""),
            C::Capture | C::Compare | C::Read | C::Weak | C::Write => (&[], Nothing, ""),
            C::Mergeable | C::Nogroup | C::Nowait | C::Simd | C::Threads | C::Untied => (&[], Nothing, ""),
            C::DynamicAllocators | C::ReverseOffload | C::UnifiedAddress | C::UnifiedSharedMemory => (&[], Nothing, ""),
        };
        let optional = matches!(operand, Nothing)
            || matches!(self, C::Destroy | C::Enter | C::Indirect | C::Link | C::Ordered | C::Update);
        Grammar { modifiers, operand, optional, example }
    }

    /// What may stand between the clause's parentheses.
    #[cfg(test)]
    pub fn example(self) -> &'static str {
        self.grammar().example
    }

    /// Whether a directive may have several clauses of this kind.
    pub(super) fn repeats(self) -> bool {
        use Operand::*;
        self != Self::Detach
            && matches!(
                self.grammar().operand,
                Allocation | Defaultmap | Doacross | List | ListThenValue | Reduction | Values
            )
    }

    /// Whether an expansion may ignore the clause: it is a hint, or it only states what holds anyway.
    pub fn may_be_ignored(self) -> bool {
        self.is_hint() || matches!(self, Self::Shared | Self::Threads)
    }

    /// Whether OpenMP allows the clause to have no effect.
    pub fn is_hint(self) -> bool {
        use ClauseKind::*;
        matches!(self, Affinity | Aligned | Hint | Mergeable | Nontemporal | Simdlen | Untied)
    }
}
