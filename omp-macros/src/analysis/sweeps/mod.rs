//! The rows and subscripts that every iteration of an innermost loop evaluates, and that can be settled before it.

mod linear;
mod literals;
mod streams;
mod work;

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Block, Expr, Ident, Pat, PatIdent, Stmt, parse_quote};

use super::expressions::{bare_key, is_internal, is_wrapped};
use super::methods;
use crate::context::Context;
use crate::syntax::{ConstructId, Place, Root, Step, is_of_runtime};
use crate::walk::{Access, Flow, FrameKind, Scope, Use, Visitor, Walker, assigns};
pub use linear::Product;
use linear::Reader;
pub use streams::streams;
use work::Operations;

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
    /// Whether the loop only takes values from the array.
    pub is_only_read: bool,
    /// Whether no `let` or formula had to be written out in the key.
    pub is_as_written: bool,
    /// Whether an earlier statement writes an element, and none writes one of the same variable, which a `Deref` could
    /// make this one.
    pub follows_store: bool,
    /// Whether the loop does arithmetic on the element, which shows that it is `Copy`.
    pub is_operand: bool,
}

/// A subscript that is an element of a [`Run`], as in `x[column[k] as usize - 1]`.
pub struct Gather {
    pub array: Place,
    /// The position of that run among all.
    pub run: usize,
    /// The subscript, in terms of the element and of the variables outside the loop.
    pub key: Expr,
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
    /// Whether an earlier statement writes an element.
    follows_store: bool,
}

impl Found {
    fn stores(&self) -> bool {
        self.access.is_write() && self.place != self.place.before_subscripts()
    }

    fn only_reads(&self) -> bool {
        match &self.access {
            Access::Method(method) => methods::gives_value(method),
            access => matches!(access, Access::Read | Access::Borrow),
        }
    }

    /// Whether an iteration meets it no more than once.
    fn is_reached_once(&self) -> bool {
        self.scope.frames.iter().all(|frame| matches!(frame.kind, FrameKind::Branch))
    }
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
    /// Whether a use so far writes an element, and whether one did before the current statement.
    stores: bool,
    has_stored: bool,
    operations: Operations,
}

impl Visitor for Survey {
    fn outer_use(&mut self, _: &mut Context, found: Use<'_>, scope: &Scope) {
        let Use { place, access, .. } = found;
        let found = Found {
            place: work::with_literal_subscripts(place, scope),
            access,
            scope: scope.clone(),
            follows_store: self.has_stored,
        };
        self.stores |= found.stores();
        self.uses.push(found);
    }

    fn enter_expr(&mut self, _: &mut Context, expr: &mut Expr, scope: &Scope) -> Flow {
        self.operations.note(expr, scope);
        self.is_irregular |= match expr {
            Expr::Await(_) | Expr::Break(_) | Expr::Continue(_) | Expr::Return(_) | Expr::Try(_) => true,
            Expr::ForLoop(_) | Expr::Loop(_) | Expr::While(_) | Expr::Let(_) | Expr::Macro(_) | Expr::Unsafe(_) => true,
            _ => ConstructId::of(expr).is_some(),
        };
        let has_path = |place: &Expr| matches!(Place::from_any_expr(place).root, Root::Path(_));
        self.may_change_statics |= match expr {
            Expr::Assign(it) => has_path(&it.left),
            Expr::Binary(it) => assigns(it.op) && has_path(&it.left),
            Expr::Call(call) => !is_of_runtime(&call.func),
            Expr::MethodCall(call) => !methods::gives_value(&call.method) && !is_internal(&call.receiver),
            _ => false,
        };
        if self.is_irregular { Flow::Skip } else { Flow::Descend }
    }

    fn enter_statement(&mut self, _: &mut Context, statement: &mut Stmt, _: &Scope) -> Flow {
        self.has_stored = self.stores;
        self.is_irregular |= matches!(statement, Stmt::Item(_) | Stmt::Macro(_));
        Flow::Descend
    }
}

impl Survey {
    /// `None` unless `body` is that of an innermost loop whose every iteration runs to its end.
    pub fn of(cx: &mut Context, pattern: &Pat, body: &mut Block, private: &[Root]) -> Option<Self> {
        let Pat::Ident(PatIdent { ident, by_ref: None, mutability: None, subpat: None, .. }) = pattern else {
            return None;
        };
        let mut survey = Self {
            uses: Vec::new(),
            variable: ident.clone().into(),
            private: private.to_vec(),
            is_irregular: has_cfg_attribute(body.to_token_stream()),
            may_change_statics: false,
            stores: false,
            has_stored: false,
            operations: Operations::default(),
        };
        Walker::new(cx, &mut survey).statements(&mut body.stmts);
        (!survey.is_irregular).then_some(survey)
    }

    /// [`Self::of`] where `pattern` may take an item apart. In `for (value, &key) in ..`, `key` is itself an element.
    pub fn of_any_pattern(cx: &mut Context, pattern: &Pat, body: &mut Block) -> Option<Self> {
        match pattern {
            Pat::Ident(_) => Self::of(cx, pattern, body, &[]),
            _ => Self::of(cx, &parse_quote!(__omp_position), body, &dereferenced(pattern)),
        }
    }

    /// Whether the body uses the variable `name`.
    pub fn uses_variable(&self, name: &Ident) -> bool {
        self.uses.iter().any(|usage| usage.place.name() == Some(name))
    }

    /// The rows that can be borrowed for the whole loop.
    pub fn rows(&self) -> Vec<Row> {
        let in_rows = self.uses.iter().enumerate().filter_map(|(number, it)| Some((number, it, self.row(it)?)));
        let (in_rows, mut rows) = (Vec::from_iter(in_rows), Vec::<Row>::new());
        for (_, usage, place) in in_rows.iter().filter(|(_, usage, _)| usage.scope.frames.is_empty()) {
            if rows.iter().any(|row| is_same(&row.place, place)) {
                continue;
            }
            let mut of_row = in_rows.iter().filter(|(.., other)| is_same(other, place));
            let numbers: Vec<_> = of_row.clone().map(|(number, ..)| *number).collect();
            match of_row.find(|(_, usage, _)| usage.access.is_write()) {
                Some((.., place)) if self.uses_of(&usage.place).count() == numbers.len() => {
                    rows.push(Row { place: place.clone(), is_written: true, numbers });
                }
                None if self.uses_of(&usage.place).all(Found::only_reads) => {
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
                // A `threadprivate` static is reached through a guard, which a borrow of its row would outlive.
                _ => return (row != row.before_subscripts() && !self.varies(&row) && !row.is_item()).then_some(row),
            }
        }
        None
    }

    /// The first subscripts that can be checked before the loop.
    pub fn runs(&self) -> Vec<Run> {
        let certain = self.uses.iter().enumerate().filter(|(_, usage)| usage.scope.frames.is_empty());
        certain.filter_map(|(number, usage)| self.run(number, usage)).collect()
    }

    /// The subscripts that every iteration takes from one of `runs`, where no view checks either array.
    pub fn gathers(&self, runs: &[Run], element: &Expr) -> Vec<Gather> {
        let gather = |usage: &Found| {
            let array = usage.place.before_subscripts();
            let Some(Step::Index(subscript)) = usage.place.steps.get(array.steps.len()) else { return None };
            let mut key = Expr::clone(subscript);
            let (source, index) = Reader::new(self, usage).element(&mut key, element, None)?;
            let is_source = |run: &Run| {
                run.array == source && run.key == index && !run.slope.is_empty() && run.is_only_read && !run.is_viewed
            };
            let run = runs.iter().position(is_source).filter(|_| self.keeps_length(&array))?;
            Some(Gather { array, run, key })
        };
        self.uses.iter().filter(|usage| usage.scope.frames.is_empty()).filter_map(gather).collect()
    }

    /// The subscripts under an `if`, provided that some move, and that the loop would vectorise without their checks.
    pub fn guarded_runs(&self) -> Option<Vec<Run>> {
        let is_guarded =
            |usage: &Found| !usage.scope.frames.is_empty() && usage.place != usage.place.before_subscripts();
        let is_literal = |usage: &Found| work::literal_subscript(&usage.place).is_some();
        let guarded = self.uses.iter().enumerate().filter(|(_, usage)| is_guarded(usage) && !is_literal(usage));
        let runs: Vec<_> = guarded.map(|(number, usage)| self.run(number, usage)).collect::<Option<_>>()?;
        let is_worthwhile =
            runs.iter().any(|run| !run.slope.is_empty()) && self.may_be_copied() && self.may_vectorise();
        // A subscript of a view that does not move may be a range.
        (is_worthwhile && runs.iter().all(|run| !run.is_viewed || !run.slope.is_empty())).then_some(runs)
    }

    fn run(&self, number: usize, usage: &Found) -> Option<Run> {
        let array = usage.place.before_subscripts();
        let Some(Step::Index(subscript)) = usage.place.steps.get(array.steps.len()) else { return None };
        let mut reader = Reader::new(self, usage);
        let (key, slope) = reader.subscript(subscript)?;
        let is_viewed = is_wrapped(subscript);
        let is_checked = is_viewed || self.keeps_length(&array) && !matches!(key, Expr::Lit(_) | Expr::Tuple(_));
        let is_only_read = self.uses_of(&array).all(|it| it.access == Access::Read);
        let (is_cast, is_as_written) = (reader.is_cast, reader.steps == 0);
        let follows_store =
            usage.follows_store && !self.uses.iter().any(|it| it.stores() && it.place.root == array.root);
        let is_operand = self.operations.operands.contains(&usage.place);
        is_checked.then_some(Run {
            number,
            array,
            key,
            slope,
            is_viewed,
            is_cast,
            is_only_read,
            is_as_written,
            follows_store,
            is_operand,
        })
    }

    /// Whether the root of `place` may differ from one iteration to the next, with no use that shows it.
    fn varies(&self, place: &Place) -> bool {
        place.root == self.variable.root
            || self.private.contains(&place.root)
            || place.is_item() && self.may_change_statics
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

/// The variables that stand behind a `&` in `pattern`.
fn dereferenced(pattern: &Pat) -> Vec<Root> {
    match pattern {
        Pat::Reference(it) if let Pat::Ident(key) = &*it.pat => vec![Root::Name(key.ident.clone())],
        Pat::Tuple(it) => it.elems.iter().flat_map(dereferenced).collect(),
        _ => Vec::new(),
    }
}

/// Whether rustc may yet remove a part of `code`.
fn has_cfg_attribute(code: TokenStream) -> bool {
    let mut follows_hash = false;
    code.into_iter().any(|token| {
        let is_attribute =
            std::mem::replace(&mut follows_hash, matches!(&token, TokenTree::Punct(it) if it.as_char() == '#'));
        let TokenTree::Group(group) = token else { return false };
        if is_attribute { group.stream().to_string().starts_with("cfg") } else { has_cfg_attribute(group.stream()) }
    })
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
