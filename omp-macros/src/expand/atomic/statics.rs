//! An `atomic` on a `declare_target` static. Each use of that is a checked borrow, so the threads take turns at it.

use syn::{Expr, parse_quote};

use crate::analysis::atomic::{operation, target};
use crate::context::Context;
use crate::syntax::{Clause, ClauseKind, Construct, Directive, Kind, Position, Root};

/// Marks the operation that is inside the lock.
struct Locked;

/// Puts the operation in a `critical` section, if its target is a static. Says whether it did.
pub fn lock(cx: &mut Context, construct: &mut Construct) -> bool {
    let is_static = target(construct).is_some_and(|place| match &place.root {
        Root::Name(name) => cx.local(name).is_none() && !name.to_string().contains(char::is_lowercase),
        root => matches!(root, Root::Path(_)),
    });
    if !is_static || construct.mark::<Locked>().is_some() {
        return false;
    }
    let (mut inner, Directive { name, span, .. }) = (construct.clone(), construct.directive.clone());
    let Some(call) = operation(&mut construct.body) else { return false };
    inner.body = parse_quote!({ #call });
    inner.set_mark(Locked);
    let mut lock = Clause::new(ClauseKind::Argument, span);
    (lock.path, lock.leaves) = (Some(parse_quote!(__omp_statics)), vec![Kind::Critical]);
    let critical = Directive { name, span, leaves: vec![Kind::Critical], written: vec![lock] };
    let (enclosing, inner): (_, Expr) = (inner.enclosing.clone(), cx.defer(inner));
    *call = cx.defer(Construct::new(critical, inner, Position::Value, enclosing));
    true
}
