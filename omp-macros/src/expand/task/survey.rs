//! Finds the tasks that a block waits for.
//!
//! A task's *home* is the block whose guard holds its borrows. That is the innermost block with a `taskwait!` after the
//! task, or else the body of the enclosing function, closure or construct. It is never further out than a variable that
//! the task must borrow.

use std::rc::Rc;

use syn::{Expr, ExprBlock, Ident, Stmt};

use super::{Notes, is_full_wait};
use crate::analysis::bindings;
use crate::context::Context;
use crate::syntax::{ClauseKind, Construct, ConstructId, DependKind, Kind};
use crate::walk::{Access, Binding, Flow, Frame, FrameKind, Scope, Use, Visitor, Walker};

/// A statement of the block.
#[derive(Default)]
pub struct Entry {
    /// What is in scope before it.
    pub scope: Scope,
    /// The tasks in it whose home is the block.
    pub tasks: Vec<Task>,
    /// Whether the tasks before it are waited for first.
    pub waits: bool,
}

pub struct Task {
    pub id: ConstructId,
    /// The `mut` variables that nothing looks at after the task, so that it may change them once they have moved in.
    pub sole_user_of: Vec<Ident>,
    /// The variables that it only borrows, and that look unfit for that.
    pub suspects: Vec<Ident>,
}

/// One entry for each statement, and whether the block has an `.await`.
pub fn survey(cx: &mut Context, statements: &mut Vec<Stmt>) -> (Vec<Entry>, bool) {
    let (outside, mut survey) = (cx.outside.clone(), Survey::default());
    survey.frames = outside.frames.len();
    Walker::new(cx, &mut survey).within(outside).statements(statements);
    let mut entries = std::mem::take(&mut survey.entries);
    for (number, sighting) in survey.tasks.iter().enumerate().filter(|(number, _)| survey.home(*number) == 0) {
        let mentions = survey.mentions.iter().filter(|it| it.task == Some(number) && it.binding.mutable);
        let sole = mentions.filter(|it| !survey.is_contested(it)).map(|it| it.binding.name.clone());
        let task = Task { id: sighting.id, sole_user_of: sole.collect(), suspects: survey.suspects(number) };
        entries[sighting.levels[0].statement].tasks.push(task);
    }
    if let (Some(Stmt::Expr(_, None)), Some(tail)) = (statements.last(), entries.last_mut()) {
        tail.waits |= tail.tasks.is_empty() && survey.takes_result(statements.len() - 1);
    }
    (entries, survey.awaits)
}

/// The construct that is the whole of `statement`, unless an attribute could remove it.
pub fn direct(statement: &Stmt) -> Option<ConstructId> {
    let has_attributes = matches!(statement, Stmt::Expr(Expr::Block(ExprBlock { attrs, .. }), _) if !attrs.is_empty());
    ConstructId::of_statement(statement).filter(|_| !has_attributes)
}

/// Where the walk is in one block.
#[derive(Clone, Copy)]
struct Level {
    /// The statement that it is in, and the number of bindings before that.
    statement: usize,
    bindings: usize,
    entered: usize,
    last_wait: Option<usize>,
}

struct Sighting {
    id: ConstructId,
    depth: usize,
    /// The blocks around the task, outermost first.
    levels: Vec<Level>,
    bindings: usize,
}

/// A use of a local variable.
struct Mention {
    name: Ident,
    binding: Rc<Binding>,
    /// The binding's position in the scope.
    position: usize,
    /// The statement of the block, and the task, that it is in.
    statement: usize,
    task: Option<usize>,
    /// Whether it is in a loop that the variable is declared outside of.
    repeated: bool,
    how: How,
}

#[derive(Clone, Copy, PartialEq)]
enum How {
    /// As a whole, and by value.
    Taken,
    Written,
    /// In a dependence other than `in`.
    Ordered,
    Reduced,
    Other,
}

#[derive(Default)]
struct Survey {
    /// The number of frames outside the block.
    frames: usize,
    levels: Vec<Level>,
    entries: Vec<Entry>,
    tasks: Vec<Sighting>,
    mentions: Vec<Mention>,
    awaits: bool,
}

impl Survey {
    /// The index of the task's home among its levels, or their number if no block will do.
    fn home(&self, task: usize) -> usize {
        let Sighting { depth, levels, .. } = &self.tasks[task];
        let waiting = levels.iter().rposition(|level| level.last_wait.is_some_and(|wait| wait > level.statement));
        let borrowed = self.mentions.iter().filter(|it| it.task == Some(task) && self.must_be_borrowed(it));
        let declaring = borrowed.map(|it| levels.partition_point(|level| level.bindings <= it.position));
        declaring.chain(waiting).fold(levels.len().saturating_sub(*depth), usize::max)
    }

    /// All uses of the same variable, in order.
    fn others<'a>(&'a self, mention: &'a Mention) -> impl Iterator<Item = &'a Mention> {
        self.mentions.iter().filter(move |other| other.binding.id == mention.binding.id)
    }

    /// Whether other code could tell if the task had a copy of the variable.
    fn is_contested(&self, mention: &Mention) -> bool {
        let in_another_task = |other: &Mention| other.task.is_some() && other.task != mention.task;
        mention.repeated
            || self.others(mention).any(in_another_task)
            || self.others(mention).last().is_some_and(|last| last.task != mention.task)
    }

    fn must_be_borrowed(&self, mention: &Mention) -> bool {
        let is_written = mention.how == How::Written || self.others(mention).any(|other| other.how == How::Ordered);
        mention.how == How::Reduced || is_written && self.is_contested(mention)
    }

    /// See [`Task::suspects`].
    fn suspects(&self, task: usize) -> Vec<Ident> {
        let is_first_borrow = |mention: &&Mention| {
            let mut in_task = self.others(mention).filter(|other| other.task == Some(task)).peekable();
            in_task.peek().is_some_and(|first| std::ptr::eq(*first, *mention)) && in_task.all(|it| it.how == How::Other)
        };
        let suspects = self.mentions.iter().filter(|it| bindings::is_for_one_thread(&it.binding));
        suspects.filter(is_first_borrow).map(|it| it.name.clone()).collect()
    }

    /// Whether the block's value is made from a variable that a task writes, in which case the wait is added.
    fn takes_result(&self, tail: usize) -> bool {
        let written_by_task = |other: &Mention| other.task.is_some() && !matches!(other.how, How::Taken | How::Other);
        let takes = |it: &Mention| it.statement == tail && it.task.is_none() && it.how == How::Taken;
        self.mentions.iter().any(|it| takes(it) && self.others(it).any(written_by_task))
    }

    fn inner_frames<'a>(&self, scope: &'a Scope) -> &'a [Frame] {
        &scope.frames[self.frames..]
    }
}

/// The first closure or construct among `frames`.
pub fn first_boundary(frames: &[Frame]) -> Option<&FrameKind> {
    let is_boundary =
        |kind: &&FrameKind| matches!(kind, FrameKind::Closure | FrameKind::Async | FrameKind::Construct(..));
    frames.iter().map(|frame| &frame.kind).find(is_boundary)
}

impl Visitor for Survey {
    fn enter_block(&mut self, cx: &mut Context, statements: &mut Vec<Stmt>, _: &Scope) {
        let waits = |statement: &Stmt| direct(statement).and_then(|id| cx.construct(id)).is_some_and(is_full_wait);
        if self.levels.is_empty() {
            self.entries = statements.iter().map(|it| Entry { waits: waits(it), ..Entry::default() }).collect();
        }
        self.levels.push(Level {
            statement: 0,
            bindings: 0,
            entered: 0,
            last_wait: statements.iter().rposition(waits),
        });
    }

    fn leave_block(&mut self, _: &mut Context, _: &mut Vec<Stmt>, _: &Scope) {
        self.levels.pop();
    }

    fn enter_statement(&mut self, _: &mut Context, _: &mut Stmt, scope: &Scope) -> Flow {
        let is_outermost = self.levels.len() == 1;
        let level = self.levels.last_mut().expect("a statement is in a block");
        (level.statement, level.bindings, level.entered) = (level.entered, scope.bindings.len(), level.entered + 1);
        if is_outermost {
            self.entries[level.statement].scope = scope.clone();
        }
        Flow::Descend
    }

    fn enter_expr(&mut self, cx: &mut Context, expr: &mut Expr, scope: &Scope) -> Flow {
        let is_reachable = || first_boundary(self.inner_frames(scope)).is_none();
        if let Some(id) = ConstructId::of(expr)
            && let Some(task) = cx.construct(id).filter(|it: &&Construct| it.kind() == Kind::Task && is_reachable())
        {
            let (depth, levels) = (Notes::of(task).depth, self.levels.clone());
            self.tasks.push(Sighting { id, depth, levels, bindings: scope.bindings.len() });
        }
        self.awaits |= matches!(expr, Expr::Await(_)) && first_boundary(self.inner_frames(scope)).is_none();
        Flow::Descend
    }

    fn inner_use(&mut self, _: &mut Context, found: Use<'_>, binding: &Rc<Binding>, scope: &Scope) {
        let position = scope.bindings.iter().rposition(|it| it.id == binding.id).expect("the binding is in scope");
        let frames = self.inner_frames(scope);
        let mut task = match (first_boundary(frames), self.tasks.last()) {
            (Some(FrameKind::Construct(id, _)), Some(last)) if *id == last.id => Some(self.tasks.len() - 1),
            _ => None,
        };
        if task.is_some_and(|task| position >= self.tasks[task].bindings) {
            return;
        }
        let constructs = || scope.constructs().map(|(_, directive)| directive.kind());
        let how = match (&found.access, &scope.clause) {
            (Access::Listed(ClauseKind::Depend), Some(it)) if it.word() != Some(DependKind::In) => How::Ordered,
            (Access::Listed(ClauseKind::InReduction), _) => How::Reduced,
            (Access::Listed(ClauseKind::Depend), _) => How::Other,
            // The rest of a task's own clauses is evaluated by its creator.
            (_, Some(_)) if constructs().count() == 1 => {
                task = None;
                How::Other
            }
            (Access::Listed(ClauseKind::Reduction | ClauseKind::Lastprivate), _) => How::Written,
            (Access::Method(_), _) if binding.mutable && constructs().any(|it| it == Kind::Critical) => How::Written,
            (Access::Read, _) if found.place.steps.is_empty() => How::Taken,
            (Access::Method(method), _) if method == "into_inner" => How::Taken,
            (access, _) if access.is_write() => How::Written,
            _ => How::Other,
        };
        let outside_task = scope.frames.iter().take_while(|frame| !matches!(frame.kind, FrameKind::Construct(..)));
        let repeated = outside_task.skip(binding.depth).any(|frame| matches!(frame.kind, FrameKind::Loop { .. }));
        let (binding, statement) = (binding.clone(), self.levels[0].statement);
        self.mentions.push(Mention { name: found.name, binding, position, statement, task, repeated, how });
    }
}
