//! Typed questions about the clauses of a directive, or of one of its leaves.

use syn::{Expr, Ident, Token};

use super::{
    Allocation, Clause, ClauseKind, Depend, Doacross, ImplicitMap, Keyword, Kind, Map, MapType, MemoryOrder, Place,
    Reducer, Reduction, Schedule, VariableCategory,
};

/// A view of clauses. Asking for a kind of clause counts as acting on it; the driver refuses the others.
#[derive(Clone, Copy)]
pub struct Clauses<'a> {
    pub(super) written: &'a [Clause],
    pub(super) leaf: Option<Kind>,
}

impl<'a> Clauses<'a> {
    /// Every clause in the order written, without counting any as acted on.
    pub fn peek(self) -> impl Iterator<Item = &'a Clause> {
        self.written.iter().filter(move |clause| self.leaf.is_none_or(|leaf| clause.leaves.contains(&leaf)))
    }

    /// The clauses of one kind.
    pub fn all(self, kind: ClauseKind) -> impl Iterator<Item = &'a Clause> {
        self.peek().filter(move |clause| clause.kind == kind).map(Clause::consume)
    }

    /// The first clause of one kind.
    pub fn get(self, kind: ClauseKind) -> Option<&'a Clause> {
        self.all(kind).next()
    }

    /// Whether there is a clause of this kind.
    pub fn has(self, kind: ClauseKind) -> bool {
        self.get(kind).is_some()
    }

    /// The expression of a clause such as `if` or `num_threads`.
    pub fn value(self, kind: ClauseKind) -> Option<&'a Expr> {
        self.get(kind)?.value()
    }

    /// The keyword of a clause such as `default`, `bind` or `proc_bind`.
    pub fn word<K: Keyword>(self, kind: ClauseKind) -> Option<K> {
        self.get(kind)?.word()
    }

    /// The items of all clauses of one kind, such as `private`.
    pub fn items(self, kind: ClauseKind) -> impl Iterator<Item = &'a Place> {
        self.all(kind).flat_map(|clause| &clause.items)
    }

    fn items_with_clause(self, kind: ClauseKind) -> impl Iterator<Item = (&'a Place, &'a Clause)> {
        self.all(kind).flat_map(|clause| clause.items.iter().map(move |item| (item, clause)))
    }

    /// How many loops share out their iterations.
    pub fn collapse(self) -> usize {
        self.get(ClauseKind::Collapse).and_then(|clause| clause.depth).unwrap_or(1)
    }

    /// The `n` of `ordered(n)`.
    pub fn ordered_depth(self) -> Option<usize> {
        self.get(ClauseKind::Ordered)?.depth
    }

    /// Whether `order` asks for the same result with every team size.
    pub fn reproducible(self) -> bool {
        self.get(ClauseKind::Order).is_some_and(|clause| clause.has_word("reproducible"))
    }

    /// The `schedule` or `dist_schedule`.
    pub fn schedule(self, kind: ClauseKind) -> Option<Schedule<'a>> {
        let clause = self.get(kind)?;
        let monotonic = clause.has_word("monotonic");
        Some(Schedule {
            kind: clause.word()?,
            chunk: clause.value(),
            monotonic: (monotonic || clause.has_word("nonmonotonic")).then_some(monotonic),
        })
    }

    /// The items of `reduction`, `in_reduction` or `task_reduction`.
    pub fn reductions(self, kind: ClauseKind) -> impl Iterator<Item = Reduction<'a>> {
        self.items_with_clause(kind).filter_map(|(place, clause)| {
            let reducer = clause.word().map(Reducer::Builtin).or(clause.path.as_ref().map(Reducer::User))?;
            Some(Reduction { place, reducer, inscan: clause.has_word("inscan") })
        })
    }

    /// The items of `lastprivate`, and whether each is `conditional`.
    pub fn lastprivates(self) -> impl Iterator<Item = (&'a Place, bool)> {
        self.items_with_clause(ClauseKind::Lastprivate).map(|(place, clause)| (place, clause.has_word("conditional")))
    }

    /// The items of `linear`, each with its step.
    pub fn linears(self) -> impl Iterator<Item = (&'a Place, Option<&'a Expr>)> {
        self.items_with_clause(ClauseKind::Linear).map(|(place, clause)| (place, clause.value()))
    }

    /// The items of `disjoint`, each with the user's `unsafe` if it is trusted.
    pub fn disjoints(self) -> impl Iterator<Item = (&'a Place, Option<Token![unsafe]>)> {
        self.items_with_clause(ClauseKind::Disjoint).map(|(place, clause)| (place, clause.unsafety))
    }

    /// The items of `allocate`.
    pub fn allocations(self) -> impl Iterator<Item = Allocation<'a>> {
        self.items_with_clause(ClauseKind::Allocate).map(|(place, clause)| Allocation {
            place,
            allocator: clause.value(),
            align: clause.secondary.as_ref(),
        })
    }

    /// The items of `depend`.
    pub fn depends(self) -> impl Iterator<Item = Depend<'a>> {
        self.all(ClauseKind::Depend).flat_map(|clause| {
            let all_memory = clause.has_word("omp_all_memory").then_some(None);
            clause.items.iter().map(Some).chain(all_memory).filter_map(|place| {
                let span = place.map_or(clause.span, Place::span);
                Some(Depend { place, kind: clause.word()?, iterators: &clause.iterators, span })
            })
        })
    }

    /// The items of `map`, or of `to` and `from`, in the order written.
    pub fn maps(self) -> impl Iterator<Item = Map<'a>> {
        let clauses = self.peek().filter(|it| matches!(it.kind, ClauseKind::Map | ClauseKind::To | ClauseKind::From));
        clauses.map(Clause::consume).flat_map(|clause| {
            clause.items.iter().map(|place| Map {
                place,
                map_type: MapType::from_name(clause.kind.name()).or(clause.word()),
                always: clause.has_word("always"),
                present: clause.has_word("present"),
                close: clause.has_word("close"),
                mapper: clause.path.as_ref(),
                iterators: &clause.iterators,
            })
        })
    }

    /// The `defaultmap` clauses.
    pub fn defaultmaps(self) -> impl Iterator<Item = (ImplicitMap, VariableCategory)> {
        self.all(ClauseKind::Defaultmap)
            .filter_map(|clause| Some((clause.word()?, clause.word().unwrap_or(VariableCategory::All))))
    }

    /// The waits or the post of `doacross!`.
    pub fn doacrosses(self) -> impl Iterator<Item = Doacross<'a>> {
        self.all(ClauseKind::Doacross)
            .map(|clause| if clause.has_word("source") { Doacross::Source } else { Doacross::Sink(&clause.values) })
    }

    /// The memory order of `atomic` or `flush!`.
    pub fn memory_order(self) -> Option<MemoryOrder> {
        self.peek().find_map(|clause| MemoryOrder::from_name(clause.kind.name()).inspect(|_| _ = clause.consume()))
    }

    /// The name of a `critical`.
    pub fn critical_name(self) -> Option<&'a Ident> {
        self.get(ClauseKind::Argument)?.path.as_ref()?.get_ident()
    }

    /// The construct that `cancel!` or `cancellation_point!` names: `Parallel`, `For`, `Sections` or `Taskgroup`.
    pub fn cancelled(self) -> Option<Kind> {
        self.word(ClauseKind::Argument)
    }
}
