//! A directive: its name, its leaves and its clauses.

use proc_macro2::Span;

use super::{Association, Clause, Clauses, Kind};

/// A directive, without the code on which it sits.
#[derive(Clone, Debug)]
pub struct Directive {
    /// The name as written, such as `parallel_for`.
    pub name: String,
    /// The name in the source.
    pub span: Span,
    /// The leaf directives, outermost first. Never empty.
    pub leaves: Vec<Kind>,
    /// The clauses in the order written. Read them through [`Directive::clauses`] or [`Directive::leaf`].
    pub written: Vec<Clause>,
}

impl Directive {
    /// The outermost leaf.
    pub fn kind(&self) -> Kind {
        self.leaves[0]
    }

    /// Whether `kind` is one of the leaves.
    pub fn has(&self, kind: Kind) -> bool {
        self.leaves.contains(&kind)
    }

    /// What the directive is written on.
    pub fn association(&self) -> Association {
        self.leaves[self.leaves.len() - 1].association()
    }

    /// All clauses, each once, whichever leaves it applies to.
    pub fn clauses(&self) -> Clauses<'_> {
        Clauses { written: &self.written, leaf: None }
    }

    /// The clauses that apply to one leaf.
    pub fn leaf(&self, kind: Kind) -> Clauses<'_> {
        Clauses { written: &self.written, leaf: Some(kind) }
    }

    /// The directive that only the given leaves make up.
    pub fn restricted_to(&self, leaves: &[Kind]) -> Directive {
        let mut written = self.written.clone();
        written.retain_mut(|clause| {
            clause.leaves.retain(|leaf| leaves.contains(leaf));
            !clause.leaves.is_empty()
        });
        Directive { name: self.name.clone(), span: self.span, leaves: leaves.to_vec(), written }
    }
}
