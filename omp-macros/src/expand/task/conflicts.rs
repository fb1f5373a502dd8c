//! Explains the races that are plain to see. The borrow checker refuses them too, but it cannot name the fix.

use proc_macro2::Span;
use syn::{Expr, Stmt, parse_quote};

use super::code::Code;
use super::survey::Entry;
use super::variable::{self, Variable};
use crate::analysis::bindings;
use crate::analysis::uses::{Level, level_of};
use crate::context::Context;
use crate::expand::sharing::checks;
use crate::syntax::{ClauseKind, ConstructId, Kind, Place, Step};
use crate::walk::{Access, Flow, Frame, FrameKind, Scope, Use, Visitor};

/// A use of a variable that is declared before the statement.
struct Sighting {
    /// Its position among all the uses that the walk finds, from one.
    number: usize,
    variable: Variable,
    place: Place,
    span: Span,
    access: Access,
    writes: bool,
    /// Whether it is a call that rustc may find to write.
    may_write: bool,
    /// The outermost task that it is in, and what lies between the block and that.
    task: Option<ConstructId>,
    frames: Vec<Frame>,
    is_in_first_statement: bool,
    /// Whether a subscript uses a variable that the task declares.
    has_own_subscript: bool,
}

/// Reports each variable that a task of `entry` borrows while other code in `rest` needs it. Where only rustc can tell
/// whether a call writes, the report is left to a probe.
pub fn refuse(cx: &mut Context, entry: &Entry, rest: &mut [Stmt], code: &mut Code) {
    let mut search =
        Search { outside: &entry.scope, depth: 0, statements: 0, uses: 0, jumps: false, sightings: Vec::new() };
    variable::walk(cx, rest, &mut search);
    let (mut reported, mut probes) = (Vec::new(), Vec::new());
    for (index, first) in search.sightings.iter().enumerate() {
        if !entry.tasks.iter().any(|task| Some(task.id) == first.task) || reported.contains(&&first.variable) {
            continue;
        }
        if let Some((span, message)) = search.conflict(cx, index, first.writes) {
            cx.error(span, message);
            reported.push(&first.variable);
        } else if let Some((_, message)) =
            search.conflict(cx, index, true).filter(|_| search.can_probe(first) && checks::may_probe(cx, &first.place))
        {
            let (mode, check) = checks::reading_mode(cx, &first.place, &message);
            code.extend(parse_quote!(#check));
            probes.push((first.number, mode));
        }
    }
    if !probes.is_empty() {
        let mut number = 0;
        variable::outer_uses(cx, rest, |cx, mut found, _| {
            number += 1;
            if let Some((_, mode)) = probes.iter().find(|(probed, _)| *probed == number) {
                checks::probe(&cx.runtime(), &mut found, mode);
            }
        });
    }
}

impl Search<'_> {
    fn meeting<'s>(&'s self, first: &'s Sighting, from: usize) -> impl Iterator<Item = &'s Sighting> {
        let meets = |it: &&Sighting| first.variable.contains(&it.variable) || it.variable.contains(&first.variable);
        self.sightings[from..].iter().filter(meets)
    }

    /// Whether the use may write, and cannot be one that takes the value before the creator gives it another.
    fn can_probe(&self, first: &Sighting) -> bool {
        first.may_write && !self.meeting(first, 0).any(|it| it.access == Access::Assign)
    }

    /// What is wrong with the use at `index`, which is in a task and `writes` or not.
    fn conflict(&self, cx: &Context, index: usize, writes: bool) -> Option<(Span, String)> {
        let first = &self.sightings[index];
        // A task that takes the value leaves the variable free for another.
        let takes = |it: &Sighting| {
            it.task == first.task && it.access == Access::Read && it.place.before_subscripts() == it.place
        };
        let may_move = self.meeting(first, 0).any(takes);
        let refills = |it: &Sighting| may_move && it.task.is_none() && it.access == Access::Assign;
        let is_reached = |it: &Sighting| {
            let is_around = |frame: &Frame| it.frames.iter().any(|other| other.id == frame.id);
            first.frames.iter().all(is_around) || !it.is_in_first_statement && !self.jumps
        };
        let mut later = self.meeting(first, index).filter(|it| it.task != first.task && !refills(it));
        let repeats = !self.jumps && first.frames.iter().any(|frame| matches!(frame.kind, FrameKind::Loop { .. }));
        let name = cx.describe(&first.variable.referent());
        // A subscript that the task works out for itself cannot stand in its clause.
        let place = match first.place.before_subscripts() == first.place {
            true => name.clone(),
            false if first.has_own_subscript => format!("{name}[lo..hi]"),
            false => cx.describe(&first.place),
        };
        let share = format!("order them with `depend(inout: {place})`, or use `in_reduction`, `atomic` or `critical`");
        if writes && repeats && !self.meeting(first, 0).any(refills) {
            return Some((first.span, format!("the tasks of this loop all write `{name}`; {share}")));
        }
        let other = later.find(|it| (writes || it.writes) && is_reached(it))?;
        let message = match other.task {
            Some(_) => format!("two tasks use `{name}`, and one writes it; {share}"),
            None if writes => format!(
                "a task may still be writing `{name}`; add `omp::taskwait!();` before the next use, in the block of \
                 the task or one around it"
            ),
            None => format!(
                "a task may still be reading `{name}`; give it `firstprivate({name})`, or add `omp::taskwait!();` \
                 before this"
            ),
        };
        Some((other.span, message))
    }
}

struct Search<'a> {
    outside: &'a Scope,
    /// How many statements the walk is in, and how many it has begun of the block's own.
    depth: usize,
    statements: usize,
    uses: usize,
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
        self.uses += 1;
        let Some(variable) = Variable::of(&found.place, self.outside) else { return };
        let is_unevaluated = matches!(found.access, Access::Opaque | Access::MacroArgument(_))
            || matches!(found.access, Access::Listed(kind) if kind != ClauseKind::Firstprivate);
        // A later `*` may be that of a raw pointer, or of a guard.
        let is_indirect = found.place.steps.iter().skip(1).any(|step| *step == Step::Deref);
        let binding = self.outside.lookup(&found.name);
        // What a region has lent is behind a `*` of the expansion's.
        let is_writable =
            found.place.steps.first() == Some(&Step::Deref) || binding.is_some_and(|it| bindings::is_writable(it));
        let is_passed_on = found.access == Access::Read
            && found.place.steps.is_empty()
            && binding.is_some_and(|it| bindings::is_mutable_reference(it));
        let is_call = matches!(found.access, Access::Method(_)) && level_of(&found.access, scope) > Level::Read;
        // A use in an inner construct is that construct's to judge.
        let may_write = is_writable && (is_call || is_passed_on) && scope.constructs().count() == 1;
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
            number: self.uses,
            variable,
            place: found.place,
            span,
            writes: found.access.is_write(),
            may_write,
            access: found.access,
            task,
            frames,
            is_in_first_statement,
            has_own_subscript,
        });
    }
}
