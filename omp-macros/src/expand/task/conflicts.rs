//! Explains the races that are plain to see. The borrow checker refuses them too, but it cannot name the fix.

use proc_macro2::Span;
use syn::{Expr, Stmt};

use super::survey::Entry;
use super::variable::{self, Variable};
use crate::analysis::{bindings, methods};
use crate::context::Context;
use crate::syntax::{ClauseKind, ConstructId, Kind, Place, Step};
use crate::walk::{Access, Flow, Frame, FrameKind, Scope, Use, Visitor};

/// A use of a variable that is declared before the statement.
struct Sighting {
    variable: Variable,
    place: Place,
    span: Span,
    access: Access,
    writes: bool,
    /// The outermost task that it is in, and what lies between the block and that.
    task: Option<ConstructId>,
    frames: Vec<Frame>,
    is_in_first_statement: bool,
    /// Whether a subscript uses a variable that the task declares.
    has_own_subscript: bool,
}

/// Reports each variable that a task of `entry` borrows while other code in `rest` needs it.
pub fn refuse(cx: &mut Context, entry: &Entry, rest: &mut [Stmt]) {
    let mut search = Search { outside: &entry.scope, depth: 0, statements: 0, jumps: false, sightings: Vec::new() };
    variable::walk(cx, rest, &mut search);
    let (sightings, mut reported) = (&search.sightings, Vec::new());
    for (index, first) in sightings.iter().enumerate() {
        let meets =
            |other: &&Sighting| first.variable.contains(&other.variable) || other.variable.contains(&first.variable);
        if !entry.tasks.iter().any(|task| Some(task.id) == first.task) || reported.contains(&&first.variable) {
            continue;
        }
        // A task that takes the value leaves the variable free for another.
        let takes = |it: &Sighting| {
            it.task == first.task && it.access == Access::Read && it.place.before_subscripts() == it.place
        };
        let may_move = sightings.iter().filter(meets).any(takes);
        let refills = |it: &Sighting| may_move && it.task.is_none() && it.access == Access::Assign;
        let is_reached = |it: &Sighting| {
            let is_around = |frame: &Frame| it.frames.iter().any(|other| other.id == frame.id);
            first.frames.iter().all(is_around) || !it.is_in_first_statement && !search.jumps
        };
        let later = sightings[index..].iter().filter(meets).filter(|it| it.task != first.task && !refills(it));
        let repeats = !search.jumps && first.frames.iter().any(|frame| matches!(frame.kind, FrameKind::Loop { .. }));
        let (name, place) = (cx.describe(&first.variable.referent()), cx.describe(&first.place));
        // A subscript that the task works out for itself cannot stand in its clause.
        let place = if first.has_own_subscript { format!("{name}[lo..hi]") } else { place };
        let share = format!("order them with `depend(inout: {place})`, or use `in_reduction`, `atomic` or `critical`");
        let (span, message) = match later.clone().find(|it| (first.writes || it.writes) && is_reached(it)) {
            _ if first.writes && repeats && !sightings.iter().filter(meets).any(refills) => {
                (first.span, format!("the tasks of this loop all write `{name}`; {share}"))
            }
            Some(other) if other.task.is_some() => {
                (other.span, format!("two tasks use `{name}`, and one writes it; {share}"))
            }
            Some(other) if first.writes => (
                other.span,
                format!(
                    "a task may still be writing `{name}`; add `omp::taskwait!();` before this, in the block of the task or one around it"
                ),
            ),
            Some(other) => (
                other.span,
                format!(
                    "a task may still be reading `{name}`; give it `firstprivate({name})`, or add `omp::taskwait!();` before this"
                ),
            ),
            None => continue,
        };
        cx.error(span, message);
        reported.push(&first.variable);
    }
}

struct Search<'a> {
    outside: &'a Scope,
    /// How many statements the walk is in, and how many it has begun of the block's own.
    depth: usize,
    statements: usize,
    /// Whether the first statement may leave a loop or the block, so that not all that follows a task need run.
    jumps: bool,
    sightings: Vec<Sighting>,
}

impl Visitor for Search<'_> {
    fn enter_statement(&mut self, _: &mut Context, _: &mut Stmt, _: &Scope) -> Flow {
        self.statements += usize::from(self.depth == 0);
        self.depth += 1;
        Flow::Descend
    }

    fn leave_statement(&mut self, _: &mut Context, _: &mut Stmt, _: &Scope) {
        self.depth -= 1;
    }

    fn enter_expr(&mut self, _: &mut Context, expr: &mut Expr, scope: &Scope) -> Flow {
        let is_jump = matches!(expr, Expr::Break(_) | Expr::Return(_));
        self.jumps |= is_jump && self.statements == 1 && scope.constructs().next().is_none();
        Flow::Descend
    }

    fn outer_use(&mut self, _: &mut Context, found: Use<'_>, scope: &Scope) {
        let Some(variable) = Variable::of(&found.place, self.outside) else { return };
        let is_unevaluated = matches!(found.access, Access::Opaque | Access::MacroArgument(_))
            || matches!(found.access, Access::Listed(kind) if kind != ClauseKind::Firstprivate);
        // A later `*` may be that of a raw pointer, or of a guard.
        let is_indirect = found.place.steps.iter().skip(1).any(|step| *step == Step::Deref);
        // The borrow checker would call a variable that a region has lent `*x`, so it is worth knowing some methods.
        let is_lent = found.place.steps == [Step::Deref] && !found.name.to_string().starts_with('_');
        let is_mutator = matches!(&found.access, Access::Method(method) if methods::writes(method) || method == "push" || method == "extend");
        let writes = found.access.is_write() || is_lent && is_mutator;
        // The private copies of other constructs are no use of the variable.
        let privatises = scope.constructs().any(|(_, it)| {
            it.kind() != Kind::Task
                && it.written.iter().any(|clause| clause.items.iter().any(|item| item.nests_with(&found.place)))
        });
        if is_unevaluated || is_indirect || privatises {
            return;
        }
        let is_creator = scope.clause.is_some() && scope.constructs().count() == 1;
        let task = scope.constructs().next().filter(|(_, it)| it.kind() == Kind::Task && !is_creator).map(|(id, _)| id);
        let frames: Vec<_> =
            scope.frames.iter().take_while(|frame| !matches!(frame.kind, FrameKind::Construct(..))).cloned().collect();
        let mut own = scope.bindings.iter().filter(|binding| binding.depth > frames.len());
        let has_own_subscript = own.any(|binding| bindings::mentions(&found.place, &binding.name));
        let (span, is_in_first_statement) = (found.name.span(), self.statements == 1);
        self.sightings.push(Sighting {
            variable,
            place: found.place,
            span,
            access: found.access,
            writes,
            task,
            frames,
            is_in_first_statement,
            has_own_subscript,
        });
    }
}
