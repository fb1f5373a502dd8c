//! Map types and their modifiers.

use super::requires;

/// How one list item is mapped. The clauses that name an item are merged into one rule.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    /// Copy to the device.
    pub to: bool,
    /// Copy back to the host.
    pub from: bool,
    /// Copy whatever the reference count.
    pub always: bool,
    /// The item must be on the device already.
    pub present: bool,
    /// Make a copy on the device even where it shares the host's memory.
    pub close: bool,
    /// Remove the item whatever the reference count.
    pub delete: bool,
    /// No clause names the item, so it may be present in part.
    pub implicit: bool,
    /// The region gets a copy of its own, even of what is present.
    pub private: bool,
}

impl Rule {
    /// `map(alloc: ..)` or `map(release: ..)`, from which the other rules are built.
    pub const ALLOC: Self = Self {
        to: false,
        from: false,
        always: false,
        present: false,
        close: false,
        delete: false,
        implicit: false,
        private: false,
    };

    /// The rule where no clause applies. Only what is borrowed by `&mut` comes back.
    pub const IMPLICIT: Self = Self { to: true, from: true, implicit: true, ..Self::ALLOC };

    /// Whether an item that has no entry is used where it lies.
    pub(super) fn in_place(self) -> bool {
        requires::is_unified() && !self.close && !self.private
    }
}
