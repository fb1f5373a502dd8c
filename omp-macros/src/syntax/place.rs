//! Places: variables and their parts.

use std::fmt;

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Expr, ExprField, ExprIndex, ExprPath, ExprUnary, Ident, Member, Path, Token, UnOp, token};

use super::is_capitalised;

/// A variable or a part of one, such as `x`, `self.u[i].x` or `a[lo..hi]`. Equality is by spelling.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub root: Root,
    pub steps: Vec<Step>,
}

/// Where a place starts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    /// One identifier, or `self`.
    Name(Ident),
    /// A static in another module.
    Path(Path),
    /// What an outer construct put in the stead of a list item's root. The user cannot write this.
    Computed(Box<Expr>),
}

/// One step from a place to a part of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Field(Member),
    /// An element, or a range of them.
    Index(Box<Expr>),
    Deref,
}

impl From<Ident> for Place {
    fn from(name: Ident) -> Self {
        Place { root: Root::Name(name), steps: Vec::new() }
    }
}

impl Place {
    /// The place that `expr` names, if it starts from a variable or a static.
    pub fn from_expr(expr: &Expr) -> Option<Place> {
        Some(Place::from_any_expr(expr)).filter(|place| !matches!(place.root, Root::Computed(_)))
    }

    /// The steps that end `expr`, from whatever they start.
    pub fn from_any_expr(expr: &Expr) -> Place {
        let root = match expr {
            Expr::Paren(inner) => return Place::from_any_expr(&inner.expr),
            Expr::Group(inner) => return Place::from_any_expr(&inner.expr),
            Expr::Field(it) => return Place::from_any_expr(&it.base).then(Step::Field(it.member.clone())),
            Expr::Index(it) => return Place::from_any_expr(&it.expr).then(Step::Index(it.index.clone())),
            Expr::Unary(ExprUnary { op: UnOp::Deref(_), expr, .. }) => {
                return Place::from_any_expr(expr).then(Step::Deref);
            }
            Expr::Path(ExprPath { qself: None, path, .. }) => {
                path.get_ident().map_or_else(|| Root::Path(path.clone()), |name| Root::Name(name.clone()))
            }
            _ => Root::Computed(Box::new(expr.clone())),
        };
        Place { root, steps: Vec::new() }
    }

    /// The expression that names this place.
    pub fn to_expr(&self) -> Expr {
        let span = self.span();
        let path = |path| Expr::Path(ExprPath { attrs: Vec::new(), qself: None, path });
        let root = match &self.root {
            Root::Name(name) => path(name.clone().into()),
            Root::Path(name) => path(name.clone()),
            Root::Computed(expr) => (**expr).clone(),
        };
        self.steps.iter().fold(root, |base, step| {
            let (attrs, base) = (Vec::new(), Box::new(base));
            match step.clone() {
                Step::Field(member) => ExprField { attrs, base, dot_token: Token![.](span), member }.into(),
                Step::Index(index) => {
                    ExprIndex { attrs, expr: base, bracket_token: token::Bracket(span), index }.into()
                }
                Step::Deref => ExprUnary { attrs, op: UnOp::Deref(Token![*](span)), expr: base }.into(),
            }
        })
    }

    /// The identifier from which the place starts.
    pub fn name(&self) -> Option<&Ident> {
        match &self.root {
            Root::Name(name) => Some(name),
            Root::Path(_) | Root::Computed(_) => None,
        }
    }

    /// Whether its root is no variable, or is spelt like a constant or a static.
    pub fn is_item(&self) -> bool {
        self.name().is_none_or(is_capitalised)
    }

    /// The identifier, if the place is a whole variable.
    pub fn as_variable(&self) -> Option<&Ident> {
        self.name().filter(|_| self.steps.is_empty())
    }

    /// The span of the root.
    pub fn span(&self) -> Span {
        match &self.root {
            Root::Name(name) => name.span(),
            Root::Path(path) => path.span(),
            Root::Computed(expr) => expr.span(),
        }
    }

    /// The place one step further.
    pub fn then(mut self, step: Step) -> Place {
        self.steps.push(step);
        self
    }

    /// The place after the first `steps` steps.
    pub fn prefix(&self, steps: usize) -> Place {
        Place { root: self.root.clone(), steps: self.steps[..steps].to_vec() }
    }

    /// The place before its first subscript: `self.u` for `self.u[i].x`.
    pub fn before_subscripts(&self) -> Place {
        self.prefix(self.steps.iter().take_while(|step| !matches!(step, Step::Index(_))).count())
    }

    /// Whether this place is `prefix` or a part of it.
    pub fn starts_with(&self, prefix: &Place) -> bool {
        self.root == prefix.root && self.steps.starts_with(&prefix.steps)
    }

    /// Whether one of the two places is spelt as a part of the other.
    pub fn nests_with(&self, other: &Place) -> bool {
        self.starts_with(other) || other.starts_with(self)
    }

    /// The expression one step nearer the root of a place expression, or `None` at the root.
    pub fn base_of(expr: &mut Expr) -> Option<&mut Expr> {
        match expr {
            Expr::Paren(inner) => Place::base_of(&mut inner.expr),
            Expr::Group(inner) => Place::base_of(&mut inner.expr),
            Expr::Field(it) => Some(&mut it.base),
            Expr::Index(it) => Some(&mut it.expr),
            Expr::Unary(ExprUnary { op: UnOp::Deref(_), expr, .. }) => Some(expr),
            _ => None,
        }
    }
}

impl ToTokens for Place {
    /// A place that ends in a dereference is parenthesised, so that it can stand anywhere.
    fn to_tokens(&self, tokens: &mut TokenStream) {
        match self.to_expr() {
            expr @ Expr::Unary(_) => token::Paren::default().surround(tokens, |inside| expr.to_tokens(inside)),
            expr => expr.to_tokens(tokens),
        }
    }
}

impl fmt::Display for Place {
    /// As the user would write it. Dereferences are left out, since most of them come from outer constructs.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.root {
            Root::Name(name) => write!(f, "{name}")?,
            Root::Path(path) => f.write_str(&tidy(path))?,
            Root::Computed(expr) => f.write_str(&tidy(expr))?,
        }
        self.steps.iter().try_for_each(|step| match step {
            Step::Field(member) => write!(f, ".{}", member.to_token_stream()),
            Step::Index(index) => write!(f, "[{}]", tidy(index)),
            Step::Deref => Ok(()),
        })
    }
}

/// Prints tokens without the blanks that a person would leave out.
fn tidy(tokens: &impl ToTokens) -> String {
    const TIGHT: [(&str, &str); 7] =
        [(" ::", "::"), (":: ", "::"), (" .", "."), (". ", "."), ("..= ", "..="), (" [", "["), (" ()", "()")];
    TIGHT.iter().fold(tokens.to_token_stream().to_string(), |text, (loose, tight)| text.replace(loose, tight))
}
