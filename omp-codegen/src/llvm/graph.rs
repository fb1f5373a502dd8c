//! Which functions and variables of a module refer to which.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};

use inkwell::module::Module;

use super::value::{self, Value};

/// The node that stands for a call through a pointer.
pub const POINTER: &str = "<pointer>";

/// The graph is by name, so it outlives the passes that inline and delete its functions.
pub struct Graph(BTreeMap<String, BTreeSet<String>>);

impl Graph {
    /// An edge for every mention, such as a call, a vtable's entry or the use of a static.
    pub fn of_mentions(module: &Module<'_>) -> Self {
        let edges = |global: Value<'_>| {
            let users = if global.is_function() { global.instructions() } else { vec![global] };
            let mut pending: Vec<_> = users.into_iter().flat_map(Value::operands).collect();
            let (mut seen, mut names) = (HashSet::new(), BTreeSet::new());
            while let Some(operand) = pending.pop() {
                if operand.is_global() {
                    names.insert(operand.name());
                } else if operand.is_constant() && seen.insert(operand) {
                    pending.extend(operand.operands());
                }
            }
            (global.name(), names)
        };
        Self(value::globals(module).into_iter().map(edges).collect())
    }

    /// An edge for every call. [`POINTER`] leads to each function whose address is taken.
    pub fn of_calls(module: &Module<'_>) -> Self {
        let functions = value::functions(module);
        let node = |callee: Value<'_>| if callee.is_function() { callee.name() } else { POINTER.to_owned() };
        let calls = |function: &Value<'_>| {
            (function.name(), function.instructions().into_iter().filter_map(Value::callee).map(node).collect())
        };
        let is_taken = |function: &&Value<'_>| function.users().iter().any(|user| user.callee() != Some(**function));
        let taken = functions.iter().filter(is_taken).map(|function| function.name()).collect();
        Self(functions.iter().map(calls).chain([(POINTER.to_owned(), taken)]).collect())
    }

    pub fn reversed(&self) -> Self {
        let mut edges = BTreeMap::<_, BTreeSet<_>>::new();
        for (from, to) in self.0.iter().flat_map(|(from, all)| all.iter().map(move |to| (from, to))) {
            edges.entry(to.clone()).or_default().insert(from.clone());
        }
        Self(edges)
    }

    /// The shortest path of at least one edge, with both its ends.
    pub fn path<'a>(&'a self, from: &'a str, to: &'a str) -> Option<Vec<&'a str>> {
        let mut parents = BTreeMap::new();
        let mut pending = VecDeque::from([from]);
        while let Some(node) = pending.pop_front() {
            for next in self.0.get(node).into_iter().flatten() {
                if next == to {
                    let back = std::iter::successors(Some(node), |node| parents.get(node).copied());
                    let mut path: Vec<_> = std::iter::once(to).chain(back).collect();
                    path.reverse();
                    return Some(path);
                }
                if next != from && !parents.contains_key(next.as_str()) {
                    parents.insert(next.as_str(), node);
                    pending.push_back(next);
                }
            }
        }
        None
    }

    /// The nodes that `from` lead to, by paths that enter only nodes that `is_open`.
    pub fn reachable<'a>(
        &'a self,
        from: impl IntoIterator<Item = &'a str>,
        is_open: impl Fn(&str) -> bool,
    ) -> BTreeSet<&'a str> {
        let (mut pending, mut seen) = (Vec::from_iter(from), BTreeSet::new());
        while let Some(node) = pending.pop() {
            let next = self.0.get(node).into_iter().flatten().map(String::as_str);
            pending.extend(next.filter(|next| is_open(next) && seen.insert(*next)));
        }
        seen
    }

    pub fn reaches(&self, from: &str, to: &str) -> bool {
        self.path(from, to).is_some()
    }
}
