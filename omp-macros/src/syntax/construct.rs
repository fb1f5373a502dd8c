//! A directive together with its code, and the marker that stands for both until they are expanded.

use std::any::Any;
use std::rc::Rc;

use proc_macro2::Span;
use syn::{Block, Expr, ExprBlock, ExprClosure, ExprForLoop, Lifetime, Stmt, parse_quote};

use super::{Clauses, Directive, Kind};

/// A directive and the code on which it sits.
#[derive(Clone)]
pub struct Construct {
    pub directive: Directive,
    /// A loop, a block, a closure, any other expression whose value is used, or the marker of a stacked directive.
    /// A statement is wrapped in a block, and a stand-alone directive has an empty one.
    pub body: Expr,
    pub position: Position,
    /// The directives around this one in its function, outermost first, with their clauses as the user wrote them.
    pub enclosing: Vec<Directive>,
    marks: Vec<Rc<dyn Any>>,
}

/// What becomes of a construct's value.
#[derive(Clone, Copy)]
pub enum Position {
    /// Nothing.
    Statement,
    /// The directive sits on a `let`, and its body is the initialiser.
    Let,
    /// It is an operand, an initialiser or the tail of a block.
    Value,
}

impl Construct {
    pub fn new(directive: Directive, body: Expr, position: Position, enclosing: Vec<Directive>) -> Self {
        Construct { directive, body, position, enclosing, marks: Vec::new() }
    }

    /// The outermost leaf.
    pub fn kind(&self) -> Kind {
        self.directive.kind()
    }

    /// The directive's name in the source.
    pub fn span(&self) -> Span {
        self.directive.span
    }

    /// All clauses, each once.
    pub fn clauses(&self) -> Clauses<'_> {
        self.directive.clauses()
    }

    /// The clauses that apply to one leaf.
    pub fn leaf(&self, kind: Kind) -> Clauses<'_> {
        self.directive.leaf(kind)
    }

    /// The leaves around this construct in its function, outermost first.
    pub fn enclosing_kinds(&self) -> impl DoubleEndedIterator<Item = Kind> {
        self.enclosing.iter().flat_map(|directive| directive.leaves.iter().copied())
    }

    /// The body, if it is a `for` loop.
    pub fn as_loop(&self) -> Option<&ExprForLoop> {
        if let Expr::ForLoop(body) = &self.body { Some(body) } else { None }
    }

    /// The body, if it is a closure.
    pub fn as_closure(&self) -> Option<&ExprClosure> {
        if let Expr::Closure(body) = &self.body { Some(body) } else { None }
    }

    /// The body as a block.
    pub fn to_block(&self) -> Block {
        match &self.body {
            Expr::Block(ExprBlock { label: None, attrs, block }) if attrs.is_empty() => block.clone(),
            body => Block { brace_token: Default::default(), stmts: vec![Stmt::Expr(body.clone(), None)] },
        }
    }

    /// Leaves a note for the expansion of this construct, which an outer one may do. There is one note of each type.
    pub fn set_mark<T: Any>(&mut self, mark: T) {
        self.marks.retain(|mark| !mark.is::<T>());
        self.marks.push(Rc::new(mark));
    }

    /// The note of type `T`.
    pub fn mark<T: Any>(&self) -> Option<&T> {
        self.marks.iter().find_map(|mark| mark.downcast_ref())
    }
}

/// The key of a construct that waits in the [`Context`](crate::context::Context) to be expanded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ConstructId(pub usize);

impl ConstructId {
    const LABEL: &str = "__omp_construct_";

    /// What stands for the construct in the tree: an empty labelled block, since that parses as the same expression
    /// in every position and so survives `quote!`.
    pub fn marker(self) -> Expr {
        let label = Lifetime::new(&format!("'{}{}", Self::LABEL, self.0), Span::mixed_site());
        parse_quote!(#label: {})
    }

    /// The construct for which `expr` stands.
    pub fn of(expr: &Expr) -> Option<ConstructId> {
        let Expr::Block(ExprBlock { label: Some(label), .. }) = expr else { return None };
        label.name.ident.to_string().strip_prefix(Self::LABEL)?.parse().ok().map(ConstructId)
    }

    /// The construct for which the whole of `statement` stands.
    pub fn of_statement(statement: &Stmt) -> Option<ConstructId> {
        if let Stmt::Expr(expr, _) = statement { ConstructId::of(expr) } else { None }
    }
}
