//! Recognises the statements on which `atomic` may sit.

use syn::{BinOp, Error, Expr, ExprAssign, ExprIf, ExprReference, Path, PathArguments, Result, Stmt};

use super::template::{dereference_receivers, is_same_place, mentions};
use crate::analysis::expressions::bare;
use crate::syntax::{ClauseKind, Construct, Place, Step};
use crate::walk::assigns;

/// An atomic statement, taken apart.
pub struct Form {
    pub target: Expr,
    pub action: Action,
    /// Statements that see the value before the action.
    pub before: Vec<Stmt>,
    /// Statements that see the value after it.
    pub after: Vec<Stmt>,
    /// Statements that run if a comparison fails.
    pub otherwise: Vec<Stmt>,
    /// The user's path for `mem::replace`, if the action is a call of it.
    pub replace: Option<Path>,
}

/// What happens to the target. The expressions may mention it.
pub enum Action {
    Read,
    /// `x = value`
    Assign(Expr),
    /// `x += value`
    Compound(BinOp, Expr),
    /// `if condition { x = value; }`
    Compare {
        condition: Expr,
        value: Expr,
    },
}

const FORMS: &str = "`atomic` takes `x += e`, `x = x.min(e)`, `x = e` with `write`, `v = x` with `read`, \
                     `if x == e { x = d; }` with `compare`, or with `capture` a block such as `{ v = x; x += e; }`";

impl Form {
    pub fn of(construct: &Construct) -> Result<Form> {
        let statements = construct.to_block().stmts;
        let unknown = || Error::new(construct.span(), FORMS);
        let mut kinds = [ClauseKind::Read, ClauseKind::Write, ClauseKind::Update, ClauseKind::Compare].into_iter();
        let kind = kinds.find(|&kind| construct.clauses().has(kind));
        let captures = construct.clauses().has(ClauseKind::Capture);
        for other in kinds.chain(captures.then_some(ClauseKind::Capture)) {
            if let Some(clause) = construct.clauses().get(other)
                && let Some(kind @ (ClauseKind::Read | ClauseKind::Write)) = kind
            {
                return Err(Error::new(clause.span, format!("`{other}` cannot go with `{kind}`")));
            }
        }

        let form = match statements.as_slice() {
            [statement] if kind == Some(ClauseKind::Read) => Form::read(statement),
            [Stmt::Expr(place, None)] if kind.is_none() && Place::from_expr(place).is_some() => {
                Form::read(&statements[0])
            }
            _ => Form::replace(&statements).or_else(|| Form::modification(&statements)),
        };
        let form = form.filter(|form| Place::from_expr(&form.target).is_some()).ok_or_else(unknown)?;
        let is_plain_store = matches!(&form.action, Action::Assign(value) if !mentions(value, &form.target));
        match (kind, is_plain_store && !form.captures()) {
            (Some(ClauseKind::Write), false) => {
                Err(Error::new(construct.span(), "`atomic(write)` takes `x = e`, where `e` does not use `x`"))
            }
            (Some(ClauseKind::Write), true) | (_, false) => Ok(form),
            (_, true) => {
                let message = "this is no update; say `atomic(write)` for `x = e`, or `atomic(read)` for `v = x`";
                Err(Error::new(construct.span(), message))
            }
        }
    }

    /// Whether any statement uses the value.
    pub fn captures(&self) -> bool {
        !(self.before.is_empty() && self.after.is_empty() && self.otherwise.is_empty())
    }

    fn new(target: &Expr, mut action: Action) -> Form {
        let exprs = match &mut action {
            Action::Read => vec![],
            Action::Assign(value) | Action::Compound(_, value) => vec![value],
            Action::Compare { condition, value } => vec![condition, value],
        };
        exprs.into_iter().for_each(|expr| dereference_receivers(expr, target));
        let (before, after, otherwise) = Default::default();
        Form { target: bare(target).clone(), action, before, after, otherwise, replace: None }
    }

    /// `v = x`, or `x` as a value.
    fn read(statement: &Stmt) -> Option<Form> {
        Some(Form { before: vec![statement.clone()], ..Form::new(captured(statement)?, Action::Read) })
    }

    /// `v = mem::replace(&mut x, e)`, or the call as a value.
    fn replace(statements: &[Stmt]) -> Option<Form> {
        let [statement] = statements else { return None };
        let Expr::Call(call) = bare(captured(statement)?) else { return None };
        let Expr::Path(function) = &*call.func else { return None };
        let mut path = function.path.segments.iter().rev().map(|segment| &segment.ident);
        if path.next()? != "replace" || path.next().is_some_and(|module| module != "mem") || call.args.len() != 2 {
            return None;
        }
        let target = &match bare(&call.args[0]) {
            Expr::Reference(ExprReference { mutability: Some(_), expr, .. }) => (**expr).clone(),
            reference => Place::from_expr(reference)?.then(Step::Deref).to_expr(),
        };
        let mut statement = statement.clone();
        *captured_mut(&mut statement)? = target.clone();
        let mut replace = function.path.clone();
        replace.segments.last_mut()?.arguments = PathArguments::None;
        Some(Form {
            before: vec![statement],
            replace: Some(replace),
            ..Form::new(target, Action::Assign(call.args[1].clone()))
        })
    }

    /// One statement that changes the target, with captures around it.
    fn modification(statements: &[Stmt]) -> Option<Form> {
        // Every assignment looks like a change. The real one is the only one beside which the others are captures.
        (0..statements.len()).rev().find_map(|index| Form::modification_at(statements, index))
    }

    fn modification_at(statements: &[Stmt], index: usize) -> Option<Form> {
        let Stmt::Expr(change, _) = &statements[index] else { return None };
        let mut form = Form::change(bare(change))?;
        form.before = statements[..index].to_vec();
        form.after = statements[index + 1..].to_vec();
        let is_capture = |statement: &Stmt| match statement {
            Stmt::Expr(Expr::Assign(it), _) => !mentions(&it.left, &form.target) && mentions(&it.right, &form.target),
            Stmt::Expr(tail, None) => Place::from_expr(tail).is_some(),
            _ => captured(statement).is_some_and(|value| mentions(value, &form.target)),
        };
        form.before.iter().chain(&form.after).chain(&form.otherwise).all(is_capture).then_some(form)
    }

    fn change(expr: &Expr) -> Option<Form> {
        match expr {
            Expr::Binary(it) if assigns(it.op) => {
                Some(Form::new(&it.left, Action::Compound(it.op, (*it.right).clone())))
            }
            Expr::Assign(it) => {
                Some(Form::conditional(it).unwrap_or_else(|| Form::new(&it.left, Action::Assign((*it.right).clone()))))
            }
            Expr::If(ExprIf { cond, then_branch, else_branch, .. }) => {
                let [Stmt::Expr(Expr::Assign(store), _)] = then_branch.stmts.as_slice() else { return None };
                let otherwise = match else_branch.as_ref().map(|(_, otherwise)| &**otherwise) {
                    Some(Expr::Block(otherwise)) => otherwise.block.stmts.clone(),
                    Some(_) => return None,
                    None => Vec::new(),
                };
                let action = Action::Compare { condition: (**cond).clone(), value: (*store.right).clone() };
                Some(Form { otherwise, ..Form::new(&store.left, action) })
            }
            _ => None,
        }
    }

    /// `x = if condition { value } else { x }`
    fn conditional(store: &ExprAssign) -> Option<Form> {
        let Expr::If(choice) = bare(&store.right) else { return None };
        let Expr::Block(otherwise) = &*choice.else_branch.as_ref()?.1 else { return None };
        let ([Stmt::Expr(value, None)], [Stmt::Expr(kept, None)]) =
            (&*choice.then_branch.stmts, &*otherwise.block.stmts)
        else {
            return None;
        };
        let action = Action::Compare { condition: (*choice.cond).clone(), value: value.clone() };
        is_same_place(kept, &store.left).then(|| Form::new(&store.left, action))
    }
}

/// The value in `v = value`, `let v = value`, or the tail of a block.
pub fn captured(statement: &Stmt) -> Option<&Expr> {
    match statement {
        Stmt::Expr(Expr::Assign(it), _) => Some(&it.right),
        Stmt::Expr(value, None) => Some(value),
        Stmt::Local(it) => it.init.as_ref().map(|init| &*init.expr),
        _ => None,
    }
}

/// As [`captured`].
pub fn captured_mut(statement: &mut Stmt) -> Option<&mut Expr> {
    match statement {
        Stmt::Expr(Expr::Assign(it), _) => Some(&mut it.right),
        Stmt::Expr(value, None) => Some(value),
        Stmt::Local(it) => it.init.as_mut().map(|init| &mut *init.expr),
        _ => None,
    }
}
