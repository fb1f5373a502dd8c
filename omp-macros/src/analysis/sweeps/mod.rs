//! The rows and subscripts that every iteration of an innermost loop evaluates, and that can be settled before it.

mod linear;

use quote::ToTokens;
use syn::{Expr, ExprForLoop, Pat, PatIdent, Stmt};

use super::expressions::{bare_key, is_internal, unwrapped};
use super::methods;
use crate::context::Context;
use crate::syntax::{ConstructId, Place, Root, Step};
use crate::walk::{Access, Flow, Scope, Use, Visitor, Walker, assigns};
pub use linear::Product;
use linear::Reader;

/// A subscript that moves evenly with the loop's variable.
pub struct Run {
    /// The position of its use among the outer uses of the loop's body.
    pub number: usize,
    pub array: Place,
    /// The subscript, in terms of the loop's variable and of those outside the loop.
    pub key: Expr,
    pub slope: Vec<Product>,
    /// Whether the array is behind a view.
    pub is_viewed: bool,
    /// Whether the subscript may have been computed in a narrower type.
    pub is_cast: bool,
}

/// An array within an array, such as `u[i]` in `u[i][j]`, that is the same in every iteration.
pub struct Row {
    pub place: Place,
    pub is_written: bool,
    /// The positions of its uses.
    pub numbers: Vec<usize>,
}

struct Found {
    place: Place,
    access: Access,
    scope: Scope,
}

/// The outer uses of a loop's body.
pub struct Survey {
    uses: Vec<Found>,
    variable: Place,
    /// The variables of which each iteration has a copy.
    private: Vec<Root>,
    /// Whether an iteration may end early, or holds more than the walk can see through.
    is_irregular: bool,
    /// Whether it may change a `threadprivate` static where no use shows it.
    may_change_statics: bool,
}

impl Visitor for Survey {
    fn outer_use(&mut self, _: &mut Context, found: Use<'_>, scope: &Scope) {
        self.uses.push(Found { place: found.place, access: found.access, scope: scope.clone() });
    }

    fn enter_expr(&mut self, _: &mut Context, expr: &mut Expr, _: &Scope) -> Flow {
        self.is_irregular |= match expr {
            Expr::Await(_) | Expr::Break(_) | Expr::Continue(_) | Expr::Return(_) | Expr::Try(_) => true,
            Expr::ForLoop(_) | Expr::Loop(_) | Expr::While(_) | Expr::Let(_) | Expr::Macro(_) | Expr::Unsafe(_) => true,
            _ => ConstructId::of(expr).is_some(),
        };
        let has_path = |place: &Expr| matches!(Place::from_any_expr(place).root, Root::Path(_));
        self.may_change_statics |= match expr {
            Expr::Assign(it) => has_path(&it.left),
            Expr::Binary(it) => assigns(it.op) && has_path(&it.left),
            Expr::Call(call) => !matches!(&*call.func, Expr::Path(it) if it.path.leading_colon.is_some()),
            Expr::MethodCall(call) => !methods::gives_value(&call.method) && !is_internal(&call.receiver),
            _ => false,
        };
        if self.is_irregular { Flow::Skip } else { Flow::Descend }
    }

    fn enter_statement(&mut self, _: &mut Context, statement: &mut Stmt, _: &Scope) -> Flow {
        self.is_irregular |= matches!(statement, Stmt::Item(_) | Stmt::Macro(_));
        Flow::Descend
    }
}

impl Survey {
    /// `None` unless `inner` is an innermost loop whose every iteration runs to its end.
    pub fn of(cx: &mut Context, inner: &mut ExprForLoop, private: &[Root]) -> Option<Self> {
        let Pat::Ident(PatIdent { ident, by_ref: None, mutability: None, subpat: None, .. }) = &*inner.pat else {
            return None;
        };
        let (variable, private) = (ident.clone().into(), private.to_vec());
        let mut survey = Self { uses: Vec::new(), variable, private, is_irregular: false, may_change_statics: false };
        Walker::new(cx, &mut survey).statements(&mut inner.body.stmts);
        (!survey.is_irregular && !inner.body.to_token_stream().to_string().contains("cfg")).then_some(survey)
    }

    /// The rows that can be borrowed for the whole loop.
    pub fn rows(&self) -> Vec<Row> {
        let (mut rows, each): (Vec<Row>, Vec<_>) = (Vec::new(), self.uses.iter().map(|it| self.row(it)).collect());
        for (usage, place) in self.uses.iter().zip(&each).filter(|(usage, _)| usage.scope.frames.is_empty()) {
            let Some(place) = place.as_ref().filter(|it| !rows.iter().any(|row| is_same(&row.place, it))) else {
                continue;
            };
            let is_of_row = |number: &usize| each[*number].as_ref().is_some_and(|other| is_same(other, place));
            let numbers: Vec<_> = (0..each.len()).filter(is_of_row).collect();
            let is_read = |usage: &Found| match &usage.access {
                Access::Method(method) => methods::gives_value(method),
                access => matches!(access, Access::Read | Access::Borrow),
            };
            let writer = numbers.iter().find(|&&number| self.uses[number].access.is_write());
            match writer.and_then(|&number| each[number].clone()) {
                Some(place) if self.uses_of(&usage.place).count() == numbers.len() => {
                    rows.push(Row { place, is_written: true, numbers });
                }
                None if self.uses_of(&usage.place).all(is_read) => {
                    rows.push(Row { place: place.clone(), is_written: false, numbers });
                }
                _ => {}
            }
        }
        rows
    }

    /// What the first subscript of `usage` that moves is taken of, if that has subscripts itself.
    fn row(&self, usage: &Found) -> Option<Place> {
        let (mut row, mut reader) = (usage.place.prefix(0), Reader::new(self, usage));
        for step in &usage.place.steps {
            let Step::Index(subscript) = step else {
                row.steps.push(step.clone());
                continue;
            };
            match reader.subscript(subscript) {
                // No access confirms its row, so that must be the user's own tokens.
                Some((_, slope)) if slope.is_empty() && reader.steps > 0 => return None,
                Some((fixed, slope)) if slope.is_empty() => row.steps.push(Step::Index(fixed.into())),
                _ => return (row != row.before_subscripts() && !self.varies(&row)).then_some(row),
            }
        }
        None
    }

    /// The first subscripts that can be checked before the loop.
    pub fn runs(&self) -> Vec<Run> {
        let run = |(number, usage): (usize, &Found)| {
            let array = usage.place.before_subscripts();
            let Some(Step::Index(subscript)) = usage.place.steps.get(array.steps.len()) else { return None };
            let mut reader = Reader::new(self, usage);
            let (key, slope) = reader.subscript(subscript)?;
            let is_viewed = bare_key(subscript) != unwrapped(subscript);
            let is_checked = is_viewed || self.keeps_length(&array) && !matches!(key, Expr::Lit(_) | Expr::Tuple(_));
            is_checked.then_some(Run { number, array, key, slope, is_viewed, is_cast: reader.is_cast })
        };
        self.uses.iter().enumerate().filter(|(_, usage)| usage.scope.frames.is_empty()).filter_map(run).collect()
    }

    /// Whether the body is short, and every iteration takes an element that cannot be foreseen, as in `x[column[k]]`.
    pub fn gathers(&self) -> bool {
        const SHORT: usize = 12;
        let is_unforeseen = |usage: &Found| {
            let first = usage.place.steps.get(usage.place.before_subscripts().steps.len());
            matches!(first, Some(Step::Index(key)) if Reader::new(self, usage).subscript(key).is_none())
        };
        self.uses.len() <= SHORT && self.uses.iter().any(|usage| usage.scope.frames.is_empty() && is_unforeseen(usage))
    }

    /// Whether the root of `place` may differ from one iteration to the next, with no use that shows it.
    fn varies(&self, place: &Place) -> bool {
        let is_item = place.name().is_none_or(|name| name.to_string().starts_with(char::is_uppercase));
        place.root == self.variable.root || self.private.contains(&place.root) || is_item && self.may_change_statics
    }

    /// Whether the loop uses only the elements and the length of `array`.
    fn keeps_length(&self, array: &Place) -> bool {
        let subscripts = |place: &Place| place.steps.iter().filter(|step| matches!(step, Step::Index(_))).count();
        let is_harmless = |other: &Found| {
            subscripts(&other.place) > subscripts(array)
                || other.access == Access::Borrow
                || matches!(&other.access, Access::Method(method) if methods::measures(method))
        };
        !self.varies(array) && self.uses_of(array).all(is_harmless)
    }

    /// The uses that may be of `place`, of a part of it, or of what it is a part of.
    fn uses_of(&self, place: &Place) -> impl Iterator<Item = &Found> {
        let fields = |place: &Place| {
            let mut fields = place.before_subscripts();
            fields.steps.retain(|step| *step != Step::Deref);
            fields
        };
        let place = fields(place);
        self.uses.iter().filter(move |other| fields(&other.place).nests_with(&place))
    }
}

/// Whether the user spelt the two places alike.
fn is_same(first: &Place, second: &Place) -> bool {
    let is_same = |steps: (&Step, &Step)| match steps {
        (Step::Index(first), Step::Index(second)) => bare_key(first) == bare_key(second),
        (first, second) => first == second,
    };
    first.root == second.root
        && first.steps.len() == second.steps.len()
        && first.steps.iter().zip(&second.steps).all(is_same)
}
