//! `allocate` and `uses_allocators` in a target region.
//!
//! A device has no heap. What a team declares lies in its shared memory, and what a thread declares on its stack, so
//! only the predefined allocators apply, whose kinds of memory are hints.

use proc_macro2::TokenStream;
use quote::quote_spanned;
use syn::spanned::Spanned;
use syn::{Expr, Path};

use crate::context::Context;
use crate::syntax::{Clause, ClauseKind, Construct, ConstructId, Kind};
use crate::walk::{Flow, Scope, Visitor, Walker};

const PREDEFINED: [&str; 8] = [
    "DEFAULT_MEM",
    "LARGE_CAP_MEM",
    "CONST_MEM",
    "HIGH_BW_MEM",
    "LOW_LAT_MEM",
    "CGROUP_MEM",
    "PTEAM_MEM",
    "THREAD_MEM",
];

/// Takes every allocator out of a region, and adds it to those that the region uses. Only an `align` stays.
pub fn gather(cx: &mut Context, target: &mut Construct) {
    let mut gathered = Gathered(Clause::new(ClauseKind::UsesAllocators, target.span()));
    gathered.take_clauses(cx, target);
    Walker::new(cx, &mut gathered).expr(&mut target.body);
    gathered.0.leaves.push(Kind::Target);
    target.directive.written.push(gathered.0);
}

/// Statements for the host that check the allocators of a region.
pub fn check(cx: &mut Context, target: &Construct) -> TokenStream {
    let (runtime, mut statements) = (cx.runtime(), TokenStream::new());
    for allocator in target.leaf(Kind::Target).all(ClauseKind::UsesAllocators).flat_map(|clause| &clause.values) {
        let is_predefined =
            |path: &Path| path.segments.last().is_some_and(|it| PREDEFINED.iter().any(|name| it.ident == name));
        if !matches!(allocator, Expr::Path(it) if is_predefined(&it.path)) {
            cx.error(
                allocator.span(),
                "a device has only the predefined allocators, such as `omp::allocators::PTEAM_MEM`",
            );
        }
        statements.extend(quote_spanned!(allocator.span()=> let _: &#runtime::memory::Allocator = &#allocator;));
    }
    statements
}

struct Gathered(Clause);

impl Gathered {
    fn take_clauses(&mut self, cx: &mut Context, construct: &mut Construct) {
        let is_ours = |it: &mut Clause| matches!(it.kind, ClauseKind::Allocate | ClauseKind::Allocator);
        for clause in construct.directive.written.extract_if(.., is_ours) {
            if clause.consume().secondary.is_some() {
                let message = "a device cannot align private copies; declare the variable inside the construct, with \
                               `#[omp::allocate(align(..))]`";
                cx.error(clause.span, message);
            }
            self.0.values.extend(clause.values);
        }
    }
}

impl Visitor for Gathered {
    fn enter_construct(&mut self, cx: &mut Context, construct: &mut Construct, _: &Scope) -> Flow {
        self.take_clauses(cx, construct);
        Flow::Descend
    }

    fn leave_expr(&mut self, cx: &mut Context, expr: &mut Expr, _: &Scope) {
        let is_idle = |it: &Construct| it.kind() == Kind::Allocate && it.directive.written.is_empty();
        let is_directive = |id: &ConstructId| cx.construct(*id).is_some_and(is_idle);
        if let Some(directive) = ConstructId::of(expr).filter(is_directive).and_then(|id| cx.take(id)) {
            *expr = directive.body;
        }
    }
}
