//! A clause, and the typed forms in which expansions read it.

use std::cell::Cell;
use std::rc::Rc;

use proc_macro2::Span;
use syn::{Expr, Ident, Path, Token};

use super::keyword::keywords;
use super::{ClauseKind, Keyword, Kind, Place};

/// A clause as written. Every kind has the same parts, so that one parser and one walker serve them all;
/// [`Clauses`](super::Clauses) gives each kind its own type.
#[derive(Clone, Debug)]
pub struct Clause {
    pub kind: ClauseKind,
    /// The clause's name.
    pub span: Span,
    /// The leaves of the directive to which it applies.
    pub leaves: Vec<Kind>,
    /// Its modifiers, keywords and operator.
    pub words: Vec<String>,
    /// Its `iterator` modifier.
    pub iterators: Vec<ClauseIterator>,
    /// Its list.
    pub items: Vec<Place>,
    /// Its expressions. Only `doacross` and `uses_allocators` have more than one.
    pub values: Vec<Expr>,
    /// The lower bound of `num_teams`, or the alignment of `allocate`.
    pub secondary: Option<Expr>,
    /// The number of loops in `collapse` or `ordered`.
    pub depth: Option<usize>,
    /// The user's reduction or mapper, or the name of a `critical`.
    pub path: Option<Path>,
    /// The user's own token in `unsafe(disjoint(..))`.
    pub unsafety: Option<Token![unsafe]>,
    /// Shared between clones, so that the driver can refuse a clause that no expansion asked for.
    consumed: Rc<Cell<bool>>,
}

impl Clause {
    /// A clause with no arguments that applies to no leaf.
    pub fn new(kind: ClauseKind, span: Span) -> Self {
        Clause {
            kind,
            span,
            leaves: Vec::new(),
            words: Vec::new(),
            iterators: Vec::new(),
            items: Vec::new(),
            values: Vec::new(),
            secondary: None,
            depth: None,
            path: None,
            unsafety: None,
            consumed: Rc::default(),
        }
    }

    /// Whether the clause has this modifier, such as `strict`.
    pub fn has_word(&self, word: &str) -> bool {
        self.words.iter().any(|written| written == word)
    }

    /// The clause's word from the set `K`.
    pub fn word<K: Keyword>(&self) -> Option<K> {
        self.words.iter().find_map(|word| K::from_name(word))
    }

    /// The clause's expression.
    pub fn value(&self) -> Option<&Expr> {
        self.values.first()
    }

    /// Records that an expansion acts on the clause.
    pub fn consume(&self) -> &Self {
        self.consumed.set(true);
        self
    }

    /// Whether an expansion has asked for the clause.
    pub fn is_consumed(&self) -> bool {
        self.consumed.get()
    }
}

/// One variable of `iterator(j = 0..n)`. C's `j = 0:n:2` becomes `(0..n).step_by(2)`.
#[derive(Clone, Debug)]
pub struct ClauseIterator {
    pub name: Ident,
    pub range: Expr,
}

keywords! {
    /// The argument of `bind`.
    pub enum Bind { Teams = "teams", Parallel = "parallel", Thread = "thread", }
}

keywords! {
    /// The argument of `default`.
    pub enum DefaultSharing { Shared = "shared", None = "none", Private = "private", Firstprivate = "firstprivate", }
}

keywords! {
    /// The type of a dependence.
    pub enum DependKind {
        In = "in", Out = "out", Inout = "inout", Mutexinoutset = "mutexinoutset", Inoutset = "inoutset",
        Depobj = "depobj",
    }
}

keywords! {
    /// The argument of `device_type`.
    pub enum DeviceType { Any = "any", Host = "host", Nohost = "nohost", }
}

keywords! {
    /// What `defaultmap` does with a variable that no clause lists.
    pub enum ImplicitMap {
        Alloc = "alloc", To = "to", From = "from", Tofrom = "tofrom", Firstprivate = "firstprivate", None = "none",
        Default = "default", Present = "present",
    }
}

keywords! {
    /// The direction of a `map`.
    pub enum MapType { To = "to", From = "from", Tofrom = "tofrom", Alloc = "alloc", Release = "release", Delete = "delete", }
}

keywords! {
    /// A memory order.
    pub enum MemoryOrder {
        SeqCst = "seq_cst", AcqRel = "acq_rel", Acquire = "acquire", Release = "release", Relaxed = "relaxed",
    }
}

keywords! {
    /// A built-in reduction.
    pub enum Operator {
        Add = "+", Sub = "-", Mul = "*", BitAnd = "&", BitOr = "|", BitXor = "^", And = "&&", Or = "||", Min = "min",
        Max = "max", Append = "append", Argmin = "argmin", Argmax = "argmax",
    }
}

keywords! {
    /// The argument of `proc_bind`. `master` is the old name of `primary`.
    pub enum ProcBind { Primary = "primary", Master = "master", Close = "close", Spread = "spread", }
}

keywords! {
    /// The kind of a `schedule`.
    pub enum ScheduleKind { Static = "static", Dynamic = "dynamic", Guided = "guided", Auto = "auto", Runtime = "runtime", }
}

keywords! {
    /// The variables to which a `defaultmap` applies.
    pub enum VariableCategory { Scalar = "scalar", Aggregate = "aggregate", Pointer = "pointer", All = "all", }
}

/// `schedule` or `dist_schedule`.
#[derive(Clone, Copy)]
pub struct Schedule<'a> {
    pub kind: ScheduleKind,
    pub chunk: Option<&'a Expr>,
    /// `Some(true)` for `monotonic`, `Some(false)` for `nonmonotonic`.
    pub monotonic: Option<bool>,
}

/// How a reduction combines.
#[derive(Clone, Copy)]
pub enum Reducer<'a> {
    Builtin(Operator),
    /// A type that implements `omp::Reduction`.
    User(&'a Path),
}

/// One item of `reduction`, `in_reduction` or `task_reduction`.
#[derive(Clone, Copy)]
pub struct Reduction<'a> {
    pub place: &'a Place,
    pub reducer: Reducer<'a>,
    pub inscan: bool,
}

/// One item of `depend`.
#[derive(Clone, Copy)]
pub struct Depend<'a> {
    /// `None` for `omp_all_memory`.
    pub place: Option<&'a Place>,
    pub kind: DependKind,
    pub iterators: &'a [ClauseIterator],
    pub span: Span,
}

/// One item of `map`, or of the `to` and `from` of `target_update!`.
#[derive(Clone, Copy)]
pub struct Map<'a> {
    pub place: &'a Place,
    /// `None` where the user left it to the directive's default.
    pub map_type: Option<MapType>,
    pub always: bool,
    pub present: bool,
    pub close: bool,
    pub mapper: Option<&'a Path>,
    pub iterators: &'a [ClauseIterator],
}

/// One item of `allocate`.
#[derive(Clone, Copy)]
pub struct Allocation<'a> {
    pub place: &'a Place,
    pub allocator: Option<&'a Expr>,
    pub align: Option<&'a Expr>,
}

/// One `doacross` clause.
#[derive(Clone, Copy)]
pub enum Doacross<'a> {
    Source,
    /// The iteration to wait for, with an expression for each ordered loop.
    Sink(&'a [Expr]),
}
