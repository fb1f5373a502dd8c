//! What is in scope at a point of a walk, and what encloses that point.

use std::rc::Rc;

use syn::ext::IdentExt;
use syn::{Expr, FnArg, Ident, Lifetime, Pat, Signature, Type};

use crate::syntax::{Clause, ConstructId, Directive, is_capitalised};

/// The bindings and frames between the start of a walk and its current point.
#[derive(Clone, Default)]
pub struct Scope {
    /// In the order made, shadowed ones included.
    pub bindings: Vec<Rc<Binding>>,
    /// Outermost first.
    pub frames: Vec<Frame>,
    /// The clause of the innermost construct, while the walk is in that clause and not in the body.
    pub clause: Option<Rc<Clause>>,
    /// Whether an `unsafe` block or function encloses the point.
    pub is_unsafe: bool,
    next_id: usize,
}

/// A variable.
#[derive(Clone)]
pub struct Binding {
    /// Unique within a walk, and the same in every walk of the same code.
    pub id: usize,
    pub name: Ident,
    pub mutable: bool,
    /// The annotated type, where it is that of this variable alone.
    pub ty: Option<Type>,
    pub definition: Definition,
    /// What its whole pattern is matched against, if the variable may be a reference into that.
    pub origin: Option<Origin>,
    /// How many frames enclose the binding. A loop encloses its own pattern, and a closure its parameters.
    pub depth: usize,
    /// Whether it is an item of a block, such as a `const`, which is no variable but hides those of its name.
    pub is_item: bool,
    /// How many of the scope's bindings its definition can see.
    visible: usize,
    /// The name with no `r#`. To compare two `Ident`s is to print both.
    spelling: String,
}

/// What a pattern is matched against, or a `for` loop runs over.
#[derive(Clone)]
pub struct Origin {
    pub value: Rc<Expr>,
    /// The variable that the value is, if it is one.
    pub variable: Option<Rc<Binding>>,
}

/// Where a variable gets its value.
#[derive(Clone)]
pub enum Definition {
    /// `let x = value`, also as a part of `let (x, y) = (value, ..)`.
    Let(Rc<Expr>),
    /// `let x;`
    Uninitialised,
    /// The pattern of a `for` loop. `position` leads through its tuples: it is `[1, 0]` for `x` in `(_, (x, _))`.
    For { iterable: Rc<Expr>, position: Vec<usize> },
    /// The parameter of a closure.
    ClosureParameter,
    /// A parameter of the function.
    Parameter,
    /// Any other part of a pattern.
    Other,
}

/// Something that encloses a point.
#[derive(Clone)]
pub struct Frame {
    /// Unique within a walk, and the same in every walk of the same code.
    pub id: usize,
    pub kind: FrameKind,
}

/// What a [`Frame`] is.
#[derive(Clone)]
pub enum FrameKind {
    /// A `for`, `while` or `loop`.
    Loop {
        label: Option<Lifetime>,
    },
    LabelledBlock(Lifetime),
    /// An arm of an `if` or a `match`, or the `else` of a `let`.
    Branch,
    Closure,
    Async,
    Construct(ConstructId, Rc<Directive>),
}

/// Whether a lone identifier in a pattern can be a constant or a variant.
#[derive(Clone, Copy, PartialEq)]
pub enum Refutable {
    Yes,
    No,
}

impl Scope {
    /// The scope at the start of a function.
    pub fn of_parameters(function: &Signature) -> Scope {
        let mut scope = Scope { is_unsafe: function.unsafety.is_some(), ..Scope::default() };
        for parameter in &function.inputs {
            match parameter {
                FnArg::Receiver(it) => {
                    let (name, mutable) = (it.self_token.into(), it.reference.is_none() && it.mutability.is_some());
                    scope.push(name, mutable, Some(&it.ty), Definition::Parameter, None, 0);
                }
                FnArg::Typed(it) => scope.bind(&Pat::Type(it.clone()), Definition::Parameter, Refutable::No),
            }
        }
        scope
    }

    /// Adds the variables of a pattern that always matches, as those of a parameter.
    pub fn bind_parameter(&mut self, pattern: &Pat) {
        self.bind(pattern, Definition::Parameter, Refutable::No);
    }

    /// Adds the items of a block, each of which sees the others.
    pub fn bind_items(&mut self, items: Vec<(&Ident, Definition)>) {
        let visible = self.bindings.len() + items.len();
        for (name, definition) in items {
            self.push(name.clone(), false, None, definition, None, visible);
            self.bindings.last_mut().into_iter().for_each(|item| Rc::make_mut(item).is_item = true);
        }
    }

    /// The variable to which `name` refers here.
    pub fn lookup(&self, name: &Ident) -> Option<&Rc<Binding>> {
        self.resolve(name, None).filter(|binding| !binding.is_item)
    }

    /// The variable to which `name` refers in the definition of `binding`, which must be in this scope.
    pub fn lookup_from(&self, binding: &Binding, name: &Ident) -> Option<&Rc<Binding>> {
        self.resolve(name, Some(binding)).filter(|binding| !binding.is_item)
    }

    /// The variable or item to which `name` refers here, or in the definition of a binding.
    pub fn resolve(&self, name: &Ident, within: Option<&Binding>) -> Option<&Rc<Binding>> {
        let (visible, name) = (within.map_or(self.bindings.len(), |binding| binding.visible), name.unraw().to_string());
        self.bindings[..visible].iter().rev().find(|binding| binding.spelling == name)
    }

    /// Takes `mut` from the variables outside the innermost closure, for one that is known to be `Fn`.
    pub fn freeze_outside_closure(&mut self) {
        let Some(depth) = self.frames.iter().rposition(|frame| matches!(frame.kind, FrameKind::Closure)) else {
            return;
        };
        for binding in self.bindings.iter_mut().filter(|binding| binding.mutable && binding.depth <= depth) {
            Rc::make_mut(binding).mutable = false;
        }
    }

    /// The enclosing constructs, outermost first.
    pub fn constructs(&self) -> impl DoubleEndedIterator<Item = (ConstructId, &Directive)> {
        self.frames.iter().filter_map(|frame| match &frame.kind {
            FrameKind::Construct(id, directive) => Some((*id, &**directive)),
            _ => None,
        })
    }

    /// Whether a closure or an `async` block encloses this point.
    pub fn in_closure(&self) -> bool {
        self.frames.iter().any(|frame| matches!(frame.kind, FrameKind::Closure | FrameKind::Async))
    }

    /// Whether a `break` or `continue` with this label lands within the scope.
    pub fn catches(&self, wanted: Option<&Lifetime>) -> bool {
        self.frames.iter().any(|frame| match &frame.kind {
            FrameKind::Loop { label } => wanted.is_none() || wanted == label.as_ref(),
            FrameKind::LabelledBlock(label) => wanted == Some(label),
            _ => false,
        })
    }

    pub fn enter(&mut self, kind: FrameKind) {
        self.next_id += 1;
        self.frames.push(Frame { id: self.next_id, kind });
    }

    /// Adds the variables of a pattern.
    pub fn bind(&mut self, pattern: &Pat, definition: Definition, refutable: Refutable) {
        let value = match &definition {
            Definition::Let(value) | Definition::For { iterable: value, .. } => Some(value.clone()),
            _ => None,
        };
        self.bind_from(pattern, definition, value, refutable);
    }

    /// Adds the variables of a pattern that `match` or `if let` tries on `value`.
    pub fn bind_match(&mut self, pattern: &Pat, value: &Expr) {
        self.bind_from(pattern, Definition::Other, Some(Rc::new(value.clone())), Refutable::Yes);
    }

    fn bind_from(&mut self, pattern: &Pat, definition: Definition, value: Option<Rc<Expr>>, refutable: Refutable) {
        let visible = self.bindings.len();
        let mut origin = value.map(|value| {
            let name = if let Expr::Path(it) = &*value { it.path.get_ident() } else { None };
            Origin { variable: name.and_then(|name| self.lookup(name)).cloned(), value }
        });
        let mut parts = vec![(pattern, None, definition)];
        while let Some((pattern, ty, definition)) = parts.pop() {
            let opaque = |pattern| (pattern, None, definition.of_unknown_part());
            match pattern {
                Pat::Ident(it) => {
                    let is_variant = refutable == Refutable::Yes && is_capitalised(&it.ident);
                    parts.extend(it.subpat.iter().map(|(_, pattern)| opaque(&**pattern)));
                    if it.by_ref.is_some() {
                        self.push(it.ident.clone(), false, None, Definition::Other, origin.clone(), visible);
                    } else if !is_variant {
                        self.push(it.ident.clone(), it.mutability.is_some(), ty, definition, origin.clone(), visible);
                    }
                }
                Pat::Type(it) => parts.push((&it.pat, Some(&it.ty), definition)),
                Pat::Paren(it) => parts.push((&it.pat, ty, definition)),
                Pat::Tuple(it) if !it.elems.iter().any(|part| matches!(part, Pat::Rest(_))) => {
                    parts.extend(it.elems.iter().enumerate().rev().map(|(index, part)| {
                        let ty = if let Some(Type::Tuple(tuple)) = ty { tuple.elems.get(index) } else { None };
                        (part, ty, definition.of_tuple_field(index))
                    }));
                }
                Pat::Tuple(it) => parts.extend(it.elems.iter().rev().map(opaque)),
                Pat::TupleStruct(it) => parts.extend(it.elems.iter().rev().map(opaque)),
                Pat::Slice(it) => parts.extend(it.elems.iter().rev().map(opaque)),
                Pat::Struct(it) => parts.extend(it.fields.iter().rev().map(|field| opaque(&*field.pat))),
                Pat::Reference(it) => {
                    origin = None;
                    parts.push(opaque(&*it.pat));
                }
                Pat::Or(it) => parts.extend(it.cases.first().map(opaque)),
                _ => {}
            }
        }
    }

    fn push(
        &mut self,
        name: Ident,
        mutable: bool,
        ty: Option<&Type>,
        definition: Definition,
        origin: Option<Origin>,
        visible: usize,
    ) {
        self.next_id += 1;
        // A type that came through `macro_rules!` is in an invisible group.
        let ty = ty.map(|ty| if let Type::Group(group) = ty { &*group.elem } else { ty });
        let (id, ty, depth) = (self.next_id, ty.cloned(), self.frames.len());
        self.bindings.push(Rc::new(Binding {
            id,
            spelling: name.unraw().to_string(),
            name,
            mutable,
            ty,
            definition,
            origin,
            depth,
            is_item: false,
            visible,
        }));
    }
}

impl Definition {
    fn of_tuple_field(&self, index: usize) -> Definition {
        match self {
            Definition::Let(value) => match &**value {
                Expr::Tuple(tuple) if index < tuple.elems.len() => Definition::Let(tuple.elems[index].clone().into()),
                _ => Definition::Other,
            },
            Definition::For { iterable, position } => {
                Definition::For { iterable: iterable.clone(), position: [position.as_slice(), &[index]].concat() }
            }
            _ => self.of_unknown_part(),
        }
    }

    fn of_unknown_part(&self) -> Definition {
        match self {
            Definition::Uninitialised | Definition::Parameter => self.clone(),
            _ => Definition::Other,
        }
    }
}
