//! `target_data`, `target_enter_data!` and `target_exit_data!`: the directives that change reference counts.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::entry::Entry;
use super::environment::{Destination, Environment};
use super::error::Problem;
use super::item::{Capture, Erased, Item};
use super::rule::Rule;
use super::table::{Table, Tenure};
use super::tree::{Node, Tree};

/// The entries that one directive counts, each once however many of its items lie there.
struct Counted {
    environment: Option<Environment>,
    /// By the entry's own address, since a host address can pass to another entry.
    entries: BTreeMap<usize, (Arc<Entry>, bool)>,
}

type Action = fn(&mut Counted, Environment, &mut Tree, Rule) -> Result<(), Problem>;

impl Counted {
    fn new(destination: Destination) -> Self {
        Self { environment: destination.environment, entries: BTreeMap::new() }
    }

    /// Calls `action` on an item's tree, unless the directive is for the host.
    fn apply<B: Capture<Route, How>, Route: Copy, How>(&mut self, mut item: Item<B, Route, How>, action: Action) {
        // SAFETY: the item outlives the call.
        unsafe { self.apply_erased(item.erase(), action) }
    }

    /// # Safety
    /// The item must be borrowed until this returns.
    unsafe fn apply_erased(&mut self, item: Erased, action: Action) {
        let Some(environment) = self.environment else { return };
        // SAFETY: the caller's promise.
        let result = action(self, environment, &mut unsafe { item.host_tree() }, item.label.rule);
        result.unwrap_or_else(|problem| problem.raise(environment.bus.site, item.label.name));
    }

    fn flag(&self, entry: &Arc<Entry>) -> Option<bool> {
        self.entries.get(&Arc::as_ptr(entry).addr()).map(|(_, flag)| *flag)
    }

    fn insert(&mut self, entry: Arc<Entry>, flag: bool) {
        self.entries.insert(Arc::as_ptr(&entry).addr(), (entry, flag));
    }

    /// Counts an item in. The flag of an entry says that this directive made it.
    fn enter(&mut self, environment: Environment, tree: &mut Tree, rule: Rule) -> Result<(), Problem> {
        let bus = &environment.bus;
        for index in (0..tree.nodes.len()).rev() {
            let (node, mut table) = (&tree.nodes[index], environment.table());
            let entry = match lookup(&mut table, node, rule)? {
                Some(entry) => {
                    let flag = self.flag(&entry);
                    if flag.is_none() {
                        table.retain(&entry);
                        self.insert(Arc::clone(&entry), false);
                    }
                    if rule.to && (rule.always || flag == Some(true)) {
                        let _table = keep_for_headers(table, node);
                        entry.overwrite(bus, tree, node)?;
                    }
                    entry
                }
                None if node.needs_entry() && !rule.in_place() => {
                    let entry = Arc::new(Entry::allocate(bus, node)?);
                    let _claim = entry.claim(bus, &node.range());
                    table.insert(Arc::clone(&entry), Tenure::Counted(1));
                    self.insert(Arc::clone(&entry), true);
                    let _table = keep_for_headers(table, node);
                    entry.fill(bus, tree, node, rule.to, true)?;
                    entry
                }
                None => continue,
            };
            let address = entry.address(node.host.addr());
            tree.nodes[index].place_at(address);
        }
        Ok(())
    }

    /// Copies an item back, where the end of a `target_data` region drops its last reference. A buffer that was swapped
    /// in from elsewhere comes back too.
    fn leave(&mut self, environment: Environment, tree: &mut Tree, rule: Rule) -> Result<(), Problem> {
        for node in &tree.nodes {
            let Some(entry) = environment.table().find_whole(node)? else { continue };
            if rule.always || is_last(&environment.table(), &entry, self.flag(&entry).is_none()) {
                if !node.exclusive && self.flag(&entry) == Some(true) && entry.is_written() {
                    return Err(Problem::NotWritable);
                }
                entry.fetch(&environment.bus, tree, node, &[])?;
            }
        }
        Ok(())
    }

    /// Notes an item for release, and copies it back if that will remove it. The flag of an entry says `delete`.
    fn exit(&mut self, environment: Environment, tree: &mut Tree, rule: Rule) -> Result<(), Problem> {
        for node in &tree.nodes {
            let Some(entry) = lookup(&mut environment.table(), node, rule)? else { continue };
            let delete = rule.delete || self.flag(&entry) == Some(true);
            if rule.from && (rule.always || is_last(&environment.table(), &entry, delete)) {
                entry.fetch(&environment.bus, tree, node, &[])?;
            }
            self.insert(entry, delete);
        }
        Ok(())
    }
}

/// Whether the entry has one reference, or any finite number if `whatever_the_count`.
fn is_last(table: &Table, entry: &Arc<Entry>, whatever_the_count: bool) -> bool {
    matches!(table.tenure(entry), Some(Tenure::Counted(references)) if references == 1 || whatever_the_count)
}

/// Unlocks the table for a copy to the device, so that other work overlaps it, unless the copy writes headers. A launch
/// relies on those from when it checks them until it claims them.
pub(super) fn keep_for_headers<Guard>(table: Guard, node: &Node) -> Option<Guard> {
    (!node.shape.flat).then_some(table)
}

/// The entry that holds all of a node, which must exist if the rule says `present`.
pub(super) fn lookup(table: &mut Table, node: &Node, rule: Rule) -> Result<Option<Arc<Entry>>, Problem> {
    match table.find_whole(node)? {
        None if rule.present && node.needs_entry() && !rule.in_place() => Err(Problem::NotPresent),
        found => Ok(found),
    }
}

/// The references that `target_data` or `target_enter_data!` has taken. Dropping it gives them back and copies
/// nothing, which undoes a directive that failed half way, and ends a region that panicked.
pub struct Entered {
    counted: Counted,
    /// The first item that is still to be copied back.
    owed: Option<&'static str>,
}

impl Entered {
    /// Begins a directive.
    pub fn new(destination: Destination) -> Self {
        Self { counted: Counted::new(destination), owed: None }
    }

    /// Maps one item.
    pub fn map<B: Capture<Route, How>, Route: Copy, How>(&mut self, item: Item<B, Route, How>) {
        self.counted.apply(item, Counted::enter);
    }

    /// Ends `target_enter_data!`, leaving its references in place.
    pub fn keep(mut self) {
        self.counted.entries.clear();
    }

    /// Notes that the body of a `target_data` region begins, after which `item` is to be copied back.
    pub fn owe(&mut self, item: &'static str) {
        self.owed = Some(item);
    }

    /// Copies one item back, at the end of a `target_data` region.
    pub fn copy_back<B: Capture<Route, How>, Route: Copy, How>(&mut self, item: Item<B, Route, How>) {
        self.owed = None;
        self.counted.apply(item, Counted::leave);
    }
}

impl Drop for Entered {
    fn drop(&mut self) {
        let Some(environment) = self.counted.environment else { return };
        let mut table = environment.table();
        self.counted.entries.values().for_each(|(entry, _)| table.release(entry));
        drop(table);
        let written = || self.counted.entries.values().any(|(entry, _)| entry.is_written());
        if let Some(item) = self.owed.filter(|_| !std::thread::panicking() && written()) {
            Problem::LeftEarly.raise(environment.bus.site, item);
        }
    }
}

/// A `target_exit_data!` in progress. If it fails half way, every item stays mapped.
pub struct Exiting(Counted);

impl Exiting {
    /// Begins the directive.
    pub fn new(destination: Destination) -> Self {
        Self(Counted::new(destination))
    }

    /// Unmaps one item.
    pub fn map<B: Capture<Route, How>, Route: Copy, How>(&mut self, item: Item<B, Route, How>) {
        self.0.apply(item, Counted::exit);
    }

    /// Drops the references.
    pub fn finish(self) {
        let Some(environment) = self.0.environment else { return };
        let mut table = environment.table();
        for (entry, delete) in self.0.entries.values() {
            if *delete { table.delete(entry) } else { table.release(entry) }
        }
    }
}
