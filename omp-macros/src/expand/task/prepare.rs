//! What is done to a function's tasks before any construct expands, while the code is as the user wrote it.

use syn::{Expr, Stmt, parse_quote};

use super::{Notes, block_of, depend, depobj, private, reduction};
use crate::analysis::search;
use crate::context::Context;
use crate::expand::allocate;
use crate::syntax::{Association, ClauseKind, Construct, ConstructId, DependKind, Directive, Kind, Position};
use crate::walk::{self, Exit, Flow, FrameKind, Scope, Visitor, Walker};

/// Marks a `cancel!` that nothing but plain control flow separates from this construct.
pub struct DirectlyIn(pub Kind);

/// Whether the function has tasks at all.
#[derive(Default)]
pub struct HasTasks(pub bool);

/// Reduces each task to `depend`, `if`, `final`, `priority` and what its [`Notes`] say.
pub fn prepare(cx: &mut Context, body: &mut Vec<Stmt>) {
    let is_tasking = |kind: &Kind| matches!(kind, Kind::Task | Kind::Taskloop | Kind::Taskwait | Kind::Depobj);
    if !cx.constructs().any(|construct| construct.directive.leaves.iter().any(is_tasking)) {
        return;
    }
    cx.state::<HasTasks>().0 = true;
    depend::make_mutable(cx, body);
    let scope = Scope::of_parameters(&cx.function);
    Walker::new(cx, &mut depobj::Objects::default()).within(scope.clone()).statements(body);
    Walker::new(cx, &mut Reduce).within(scope).statements(body);
    Walker::new(cx, &mut Depths(vec![0])).statements(body);
}

struct Reduce;

impl Visitor for Reduce {
    fn enter_expr(&mut self, cx: &mut Context, expr: &mut Expr, _: &Scope) -> Flow {
        let has_allocate = |it: &Construct| it.kind() == Kind::Task && has(it, ClauseKind::Allocate);
        let id = ConstructId::of(expr).filter(|&id| cx.construct(id).is_some_and(has_allocate));
        if let Some(task) = id.and_then(|id| cx.take(id)) {
            let expansion = allocate::private_copies(cx, task).map_err(|error| cx.report(error));
            crate::expand::replace_marker(expr, expansion.unwrap_or(parse_quote!({})));
        }
        Flow::Descend
    }

    fn enter_construct(&mut self, cx: &mut Context, construct: &mut Construct, scope: &Scope) -> Flow {
        if construct.kind() == Kind::Taskwait {
            prepare_wait(cx, construct);
        }
        if construct.directive.has(Kind::Taskloop) {
            prepare_loop(cx, construct);
        }
        if construct.kind() == Kind::Task {
            refuse_misuse(cx, construct);
            reduction::privatise(cx, construct, scope);
            private::privatise(cx, construct, scope);
        }
        if super::cancels_group(construct) {
            let innermost = scope.frames.iter().rev().find_map(|frame| match &frame.kind {
                FrameKind::Construct(_, directive) => {
                    Some(directive.leaves.iter().copied().rfind(|&leaf| leaf != Kind::Simd))
                }
                FrameKind::Closure | FrameKind::Async => Some(None),
                _ => None,
            });
            if let Some(Some(kind @ (Kind::Task | Kind::Taskloop))) = innermost {
                construct.set_mark(DirectlyIn(kind));
            }
        }
        Flow::Descend
    }
}

fn has(construct: &Construct, kind: ClauseKind) -> bool {
    construct.clauses().peek().any(|clause| clause.kind == kind)
}

/// With `nowait`, the wait is an empty task.
fn prepare_wait(cx: &mut Context, wait: &mut Construct) {
    if let Some(item) = wait.clauses().depends().find(|item| item.kind == DependKind::Mutexinoutset) {
        cx.error(
            item.span,
            "`taskwait!` runs no code that could exclude others, so it takes no `mutexinoutset`; write `inout`",
        );
    }
    if let Some(nowait) = wait.clauses().get(ClauseKind::Nowait) {
        if !has(wait, ClauseKind::Depend) {
            cx.error(nowait.span, "`taskwait!(nowait)` needs a `depend` clause, or it would do nothing");
        }
        wait.directive.leaves = vec![Kind::Task];
        wait.directive.written.iter_mut().for_each(|clause| clause.leaves = vec![Kind::Task]);
    }
}

/// A `taskloop` waits for its tasks, so `in_reduction` is a `reduction`. With `nogroup`, a task does that waiting.
fn prepare_loop(cx: &mut Context, construct: &mut Construct) {
    let nogroup = construct.clauses().get(ClauseKind::Nogroup).map(|clause| clause.span);
    if let Some(span) =
        nogroup.filter(|_| has(construct, ClauseKind::Reduction) && construct.mark::<Ungrouped>().is_none())
    {
        cx.error(span, "`nogroup` cannot go with `reduction`, which must wait for the tasks; use `in_reduction`");
    }
    let written = construct.directive.written.clone();
    for clause in construct.directive.written.iter_mut().filter(|clause| clause.kind == ClauseKind::InReduction) {
        clause.kind = ClauseKind::Reduction;
    }
    if nogroup.is_none() || construct.kind() != Kind::Taskloop || construct.mark::<Ungrouped>().is_some() {
        return;
    }
    let inherited = [ClauseKind::Firstprivate, ClauseKind::InReduction];
    let mut written: Vec<_> = written.into_iter().filter(|clause| inherited.contains(&clause.kind)).collect();
    // A variable that is both starts from the original, and must be written back to it.
    let last: Vec<_> = construct.clauses().peek().filter(|it| it.kind == ClauseKind::Lastprivate).cloned().collect();
    for clause in &mut written {
        clause.leaves = vec![Kind::Task];
        clause.items.retain(|item| !last.iter().any(|last| last.items.contains(item)));
    }
    // `if(false)` holds the creator back as well. The condition is evaluated once, by the task.
    let mut inner = construct.clone();
    let is_ours =
        |clause: &&mut crate::syntax::Clause| clause.kind == ClauseKind::If && clause.leaves.contains(&Kind::Taskloop);
    if let Some(condition) = inner.directive.written.iter_mut().find(is_ours) {
        let deferred = cx.fresh("deferred");
        let mut outer = condition.clone();
        outer.leaves = vec![Kind::Task];
        condition.values = vec![parse_quote!(#deferred)];
        written.push(outer);
        construct.set_mark(super::spawn::Condition(deferred));
    }
    construct.directive = Directive { leaves: vec![Kind::Task], written, ..construct.directive.clone() };
    inner.set_mark(Ungrouped);
    inner.enclosing.push(construct.directive.clone());
    let marker = cx.defer(inner);
    construct.body = parse_quote!({ #marker; });
}

/// Marks a `taskloop` that has been put in a task.
pub struct Ungrouped;

fn refuse_misuse(cx: &mut Context, task: &mut Construct) {
    let name = task.directive.name.clone();
    if task.as_closure().is_some() {
        cx.error(task.span(), format!("`{name}` cannot sit on a closure; put it on the call, or in the body"));
    } else if matches!(task.position, Position::Let) {
        cx.error(
            task.span(),
            format!("`{name}` has no value; declare the variable before it, and assign it in the task"),
        );
    }
    walk::exits(cx, &mut task.body, |cx, exit, expr, _| {
        let way = match exit {
            Exit::Return => "return",
            Exit::Try => "?",
            Exit::Break(_) => "break",
            Exit::Continue(_) => "continue",
            Exit::Await => ".await",
        };
        let message = format!(
            "`{way}` cannot leave a `{name}`, whose creator has gone on; store the outcome in a variable, or use \
             `omp::cancel!(taskgroup)`"
        );
        cx.report(syn::Error::new_spanned(expr, message));
    });
}

/// Counts the blocks around each task, up to the body of a function, a closure or another construct.
struct Depths(Vec<usize>);

impl Depths {
    fn count(&mut self) -> &mut usize {
        self.0.last_mut().expect("the function's own count is never removed")
    }
}

impl Visitor for Depths {
    fn enter_construct(&mut self, cx: &mut Context, construct: &mut Construct, _: &Scope) -> Flow {
        if construct.kind() == Kind::Task {
            let depth = *self.count();
            Notes::update(construct, |notes| notes.depth = depth);
        }
        // The guards need a block that is inside the construct, and around a loop that it sits on.
        let is_bare = construct.directive.association() == Association::Block && construct.as_closure().is_none();
        if is_bare
            && !matches!(&construct.body, Expr::Block(_))
            && search::has_construct(cx, &mut construct.body, |it| it.kind() == Kind::Task, |_| true)
        {
            construct.body = block_of(construct.to_block().stmts);
        }
        self.0.push(0);
        Flow::Descend
    }

    fn leave_construct(&mut self, _: &mut Context, _: &mut Construct, _: &Scope) {
        self.0.pop();
    }

    fn enter_block(&mut self, _: &mut Context, _: &mut Vec<Stmt>, _: &Scope) {
        *self.count() += 1;
    }

    fn leave_block(&mut self, _: &mut Context, _: &mut Vec<Stmt>, _: &Scope) {
        *self.count() -= 1;
    }
}
