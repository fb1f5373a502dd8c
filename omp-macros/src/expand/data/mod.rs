//! The data clauses: `private`, `firstprivate`, `lastprivate`, `linear`, `reduction` and `default`.

mod uninitialised;

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Block, Error, Expr, Ident, Result, parse_quote};

use super::sharing::{self, at, handles};
use super::worksharing::ScanPhase;
use crate::analysis::uses::{self, Level, Role, Usage, normalised, without_section};
use crate::analysis::{bindings, refusals};
use crate::context::Context;
use crate::syntax::{ClauseKind, Clauses, Construct, DefaultSharing, Operator, Place, Reducer, Step};
use crate::walk::{Access, Definition, FrameKind};
pub use uninitialised::prepare;

/// How the private copies are used.
#[derive(Clone, Copy, Default)]
pub struct Manner {
    /// Whether float reductions go in vector lanes.
    pub in_lanes: bool,
    pub is_reproducible: bool,
}

/// The private copies of a construct, whose body has been rewritten to use them.
pub struct Copies {
    /// The runtime's list of clauses.
    pub clauses: Expr,
    /// Binds the variables, from the state and the iteration that [`privatise`] was given.
    pub prologue: TokenStream,
    /// What must come before the construct.
    pub preamble: TokenStream,
    pub has_lanes: bool,
    pub has_reduction: bool,
    results: Vec<Option<Target>>,
}

/// Where one result goes.
struct Target {
    /// As the user wrote it, without any section.
    place: Place,
    is_section: bool,
    /// The handle of its root, and whether that is an `omp::Shared` parameter.
    handle: Option<(Ident, bool)>,
    /// Whether the result is kept as it is, for the second loop of a scan.
    is_kept: bool,
}

struct Variable {
    /// As listed.
    place: Place,
    start: Start,
    last: Option<bool>,
}

enum Start {
    Default,
    Clone,
    Linear(Option<Expr>),
    Reduction(TokenStream, Shape, bool),
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Elements,
    Appended,
    Inferred,
}

fn operator(cx: &Context, reducer: Reducer<'_>) -> (TokenStream, Shape) {
    let runtime = cx.runtime();
    let (name, shape) = match reducer {
        Reducer::User(path) => (quote!(Named::<#path>(::core::marker::PhantomData)), Shape::Inferred),
        Reducer::Builtin(Operator::Add | Operator::Sub) => (quote!(Add), Shape::Elements),
        Reducer::Builtin(Operator::Mul) => (quote!(Multiply), Shape::Elements),
        Reducer::Builtin(Operator::BitAnd) => (quote!(BitAnd), Shape::Elements),
        Reducer::Builtin(Operator::BitOr) => (quote!(BitOr), Shape::Elements),
        Reducer::Builtin(Operator::BitXor) => (quote!(BitXor), Shape::Elements),
        Reducer::Builtin(Operator::And) => (quote!(And), Shape::Elements),
        Reducer::Builtin(Operator::Or) => (quote!(Or), Shape::Elements),
        Reducer::Builtin(Operator::Min) => (quote!(Min), Shape::Elements),
        Reducer::Builtin(Operator::Max) => (quote!(Max), Shape::Elements),
        Reducer::Builtin(Operator::Argmin) => (quote!(ArgMin), Shape::Elements),
        Reducer::Builtin(Operator::Argmax) => (quote!(ArgMax), Shape::Elements),
        Reducer::Builtin(Operator::Append) => (quote!(Append), Shape::Appended),
    };
    (quote!(#runtime::data::reduction::operators::#name), shape)
}

fn reducer_of(
    cx: &Context,
    operator: &TokenStream,
    shape: Shape,
    original: &TokenStream,
    place: &Place,
) -> TokenStream {
    let runtime = cx.runtime();
    let reducer = quote!(#runtime::data::reduction::Reducer);
    match shape {
        Shape::Inferred => quote_spanned!(at(place)=> #reducer::inferred(#original, #operator)),
        Shape::Appended => quote_spanned!(at(place)=> #reducer::new(#original, #operator)),
        Shape::Elements => quote_spanned!(at(place)=> ({
            #[allow(unused_imports)]
            use #runtime::data::reduction::Peeled as _;
            #reducer::new(#original, #operator).peel().peel().peel().peel()
        })),
    }
}

/// The runtime's `Reducer` for `place`, given the shared reference `original` to it.
pub fn reducer(cx: &Context, reducer: Reducer<'_>, original: &TokenStream, place: &Place) -> TokenStream {
    let (operator, shape) = operator(cx, reducer);
    reducer_of(cx, &operator, shape, original, place)
}

fn listed(cx: &Context, clauses: Clauses<'_>) -> Result<Vec<Variable>> {
    let variable = |place: &Place, start| Variable { place: place.clone(), start, last: None };
    let mut all: Vec<_> = clauses.items(ClauseKind::Private).map(|place| variable(place, Start::Default)).collect();
    all.extend(clauses.items(ClauseKind::Firstprivate).map(|place| variable(place, Start::Clone)));
    all.extend(clauses.linears().map(|(place, step)| variable(place, Start::Linear(step.cloned()))));
    all.extend(clauses.reductions(ClauseKind::Reduction).map(|item| {
        let (operator, shape) = operator(cx, item.reducer);
        variable(item.place, Start::Reduction(operator, shape, item.inscan))
    }));
    for (place, is_conditional) in clauses.lastprivates() {
        match all.iter_mut().find(|known| known.place == *place && matches!(known.start, Start::Clone)) {
            Some(known) => known.last = Some(is_conditional),
            None => all.push(Variable { last: Some(is_conditional), ..variable(place, Start::Default) }),
        }
    }
    for (number, Variable { place, start, .. }) in all.iter().enumerate() {
        let (name, whole) = (cx.describe(place), without_section(place));
        let message = if all[..number].iter().any(|earlier| without_section(&earlier.place).nests_with(&whole)) {
            format!("`{name}` is in two data clauses; keep one")
        } else if place.name().is_none_or(|root| cx.local(root).is_none()) {
            format!("`{name}` is not a local variable here; declare it with `let` before the directive")
        } else if whole != *place && !matches!(start, Start::Reduction(_, Shape::Elements | Shape::Inferred, false)) {
            format!("only a reduction takes a section such as `{name}`; list the whole variable")
        } else {
            continue;
        };
        return Err(Error::new(place.span(), message));
    }
    Ok(all)
}

/// Applies `default` to the variables that no clause lists.
fn add_unlisted(cx: &Context, clauses: Clauses<'_>, all: &[Usage], variables: &mut Vec<Variable>) -> Result<()> {
    let Some(sharing) = clauses.word(ClauseKind::Default).filter(|it| *it != DefaultSharing::Shared) else {
        return Ok(());
    };
    let mut known: Vec<_> =
        clauses.peek().flat_map(|clause| &clause.items).map(|it| normalised(cx, it).before_subscripts()).collect();
    let mut errors = Vec::new();
    for usage in all.iter().filter(|usage| usage.effect() != Level::None) {
        if known.iter().any(|place| place.nests_with(&usage.place)) {
            continue;
        }
        let (place, name) = (usage.prefix(0), cx.describe(&usage.place.prefix(0)));
        known.push(usage.place.prefix(0));
        match sharing {
            DefaultSharing::Private => variables.push(Variable { place, start: Start::Default, last: None }),
            DefaultSharing::Firstprivate => variables.push(Variable { place, start: Start::Clone, last: None }),
            _ => errors.push(Error::new(
                place.span(),
                format!("`{name}` is in no clause, which `default(none)` asks for; add `shared({name})` or another"),
            )),
        }
    }
    super::all_of(errors)
}

/// Gives `body` the private copies that `construct` lists. `state` is a `&mut` to the list of their states.
pub fn privatise(
    cx: &mut Context,
    construct: &Construct,
    body: &mut Expr,
    (site, state, iteration): (&Ident, &Ident, &Ident),
    manner: Manner,
) -> Result<Copies> {
    let (runtime, all) = (cx.runtime(), uses::collect(cx, &mut [body]));
    let mut variables = listed(cx, construct.clauses())?;
    add_unlisted(cx, construct.clauses(), &all, &mut variables)?;
    let mut copies = Copies {
        clauses: parse_quote!(()),
        prologue: TokenStream::new(),
        preamble: keep_mut_in_use(cx, &all, &variables),
        has_lanes: false,
        has_reduction: variables.iter().any(|it| matches!(it.start, Start::Reduction(..))),
        results: Vec::new(),
    };
    let (mut clauses, mut states, mut renames) = (Vec::new(), Vec::new(), Vec::new());
    for variable in &variables {
        let whole = without_section(&variable.place);
        let Some(binding) = whole.name().and_then(|name| cx.local(name)).cloned() else { continue };
        let normal = normalised(cx, &whole);
        let mine: Vec<_> = all.iter().filter(|usage| usage.place.starts_with(&normal)).collect();
        refusals::redeclared_subscript(cx, &normal, &mine)?;
        if let (Start::Default, None, Definition::Uninitialised, Some(name)) =
            (&variable.start, variable.last, &binding.definition, whole.as_variable())
        {
            let ty = binding.ty.iter();
            let is_used = mine.iter().any(|usage| usage.effect() != Level::None);
            copies.prologue.extend(is_used.then(|| quote!(#[allow(unused_mut)] let mut #name #(: #ty)*;)));
            continue;
        }
        let handle = bindings::handle(&binding);
        // A reference that is only copied is itself the variable. One that is written back stands for its target.
        let is_copy = matches!(variable.start, Start::Default | Start::Clone) && variable.last.is_none();
        let original = if is_copy && handle.is_none() { whole.clone() } else { uses::writable(cx, &whole) };
        let is_section = whole != variable.place;
        let (clause, target) = clause(cx, construct, variable, (&original, handle, site), manner, &mut copies);
        let is_parameter = |handle: &Ident| handles::is_parameter(cx, handle);
        let handle = handle.map(|handle| (handle.clone(), is_parameter(handle)));
        let own = Target { place: original.clone(), is_section, handle, is_kept: false };
        copies.results.push(target.or((!is_copy).then_some(own)));

        let own_state = cx.fresh("state");
        // Numbers that are only read are taken from the original, where subscripts can be seen to be invariant.
        let is_operand = |it: &&Usage| {
            it.access == Access::Read && matches!(it.role, Role::Operand | Role::Bound) && it.place == normal
        };
        if !mine.is_empty() && !(is_copy && matches!(variable.start, Start::Clone) && mine.iter().all(is_operand)) {
            let name = sharing::name_for(cx, mine[0], normal.steps.len());
            copies.prologue.extend(quote!(let #name: &mut _ = #runtime::data::Private::get(#own_state, #iteration);));
            let derefs = usize::from(variable.last == Some(true));
            renames.push((normal, !original.steps.is_empty(), name, derefs));
        }
        clauses.push(clause);
        states.push(own_state);
    }
    uses::rewrite(cx, &mut [body], |number, found| {
        let usage = &all[number];
        if let Some((place, is_target, name, derefs)) = renames.iter().find(|it| usage.place.starts_with(&it.0)) {
            let pointer: Expr = if *derefs == 1 { parse_quote!(*#name) } else { parse_quote!(#name) };
            if *is_target {
                usage.redirect(found, place.steps.len(), pointer);
            } else {
                found.replace_prefix(0, parse_quote!(*#pointer));
            }
        }
    });
    let (pattern, prologue) = (list(states.iter().map(|it| quote!(#it))), &copies.prologue);
    copies.prologue = quote!(#[allow(unused_variables)] let #pattern = #state; #prologue);
    let clauses = list(clauses.into_iter());
    copies.clauses = parse_quote!(#clauses);
    Ok(copies)
}

/// `(a, (b, ()))`.
fn list(items: impl DoubleEndedIterator<Item = TokenStream>) -> TokenStream {
    items.rev().fold(quote!(()), |rest, item| quote!((#item, #rest)))
}

/// The runtime's clause for `variable`, and the target of its result if that is not the variable.
fn clause(
    cx: &Context,
    construct: &Construct,
    variable: &Variable,
    (original, handle, site): (&Place, Option<&Ident>, &Ident),
    manner: Manner,
    copies: &mut Copies,
) -> (TokenStream, Option<Target>) {
    let (runtime, span) = (cx.runtime(), at(original));
    let (data, reduction) = (quote!(#runtime::data), quote!(#runtime::data::reduction));
    let borrowed = quote_spanned!(span=> &#original);
    let clause = match &variable.start {
        Start::Default => match handle.filter(|_| normalised(cx, original).steps.is_empty()) {
            Some(handle) => quote_spanned!(span=> #data::Fresh::like(#handle.as_ptr())),
            None => quote_spanned!(span=> #data::Fresh::like(#borrowed)),
        },
        Start::Clone => quote_spanned!(span=> #data::Cloned::of(#borrowed)),
        Start::Linear(step) => {
            let step = step.as_ref().map_or_else(|| quote!(1), |step| quote!(#step));
            quote_spanned!(span=> #data::Linear::new(#borrowed, #step))
        }
        Start::Reduction(operator, shape, true) => {
            let reducer = reducer_of(cx, operator, *shape, &borrowed, original);
            let phase = construct.mark::<ScanPhase>().and_then(|phase| phase.of(&variable.place));
            return match phase {
                Some((kept, None)) => {
                    let target = Target { place: kept.clone().into(), is_section: false, handle: None, is_kept: true };
                    (quote!(#reduction::InOrder::<_, true>(#reduction::ScanInput(#reducer))), Some(target))
                }
                Some((_, Some(prefixes))) => (quote!(&#prefixes), None),
                None => (reducer, None),
            };
        }
        Start::Reduction(operator, shape, false) => {
            let (section, part) = (
                variable.place.steps.last().filter(|_| without_section(&variable.place) != variable.place),
                quote!(__omp_part),
            );
            let mut reducer =
                reducer_of(cx, operator, *shape, if section.is_some() { &part } else { &borrowed }, original);
            if manner.in_lanes && *shape == Shape::Elements && section.is_none() {
                copies.has_lanes = true;
                reducer = quote!(({ #[allow(unused_imports)] use #reduction::Unlaned as _; #reducer.in_lanes() }));
            }
            if let Some(Step::Index(range)) = section {
                let blame = sharing::blame(cx, site, original);
                reducer = quote!(#reduction::Section::new(&#original[..], #range, #blame, |#part| #reducer));
            }
            let joins = !manner.is_reproducible;
            if manner.is_reproducible || *shape == Shape::Appended {
                quote!(#reduction::InOrder::<_, #joins>(#reducer))
            } else {
                reducer
            }
        }
    };
    let clause = match variable.last {
        Some(true) => quote!(#data::Conditional(#clause)),
        Some(false) => quote!(#data::Last(#clause)),
        None => clause,
    };
    (clause, None)
}

/// Spares the user a warning about a `mut` that the serial program needs, and that only private copies now use.
fn keep_mut_in_use(cx: &Context, all: &[Usage], variables: &[Variable]) -> TokenStream {
    let closure = cx.outside.frames.iter().rposition(|frame| matches!(frame.kind, FrameKind::Closure));
    let is_copied = |usage: &Usage| {
        let is_copy = |it: &Variable| matches!(it.start, Start::Default | Start::Clone) && it.last.is_none();
        usage.is_privatised
            || variables.iter().any(|it| is_copy(it) && usage.place.starts_with(&normalised(cx, &it.place)))
    };
    let mut places: Vec<Place> = Vec::new();
    for usage in all.iter().filter(|usage| usage.level > Level::Read && usage.binding.mutable && is_copied(usage)) {
        let is_ours = closure.is_none_or(|closure| usage.binding.depth > closure);
        let place = usage.place.before_subscripts();
        if is_ours
            && !matches!(usage.binding.definition, Definition::Uninitialised)
            && !place.steps.contains(&Step::Deref)
            && !places.contains(&place)
        {
            places.push(place);
        }
    }
    quote!(#(let _ = &mut #places;)*)
}

impl Target {
    fn commit_to(&self, cx: &Context, result: &TokenStream, place: &Place) -> TokenStream {
        let (runtime, span) = (cx.runtime(), at(&self.place));
        match (self.is_kept, self.is_section) {
            (true, _) => quote!(#result.keep(&mut #place);),
            (_, true) => quote_spanned!(span=> #runtime::data::Commit::commit(#result, &mut #place[..]);),
            (_, false) => quote_spanned!(span=> #runtime::data::Commit::commit(#result, &mut #place);),
        }
    }

    fn commit(&self, cx: &mut Context, result: &TokenStream, site: &Ident) -> TokenStream {
        let Some((handle, _)) = &self.handle else { return self.commit_to(cx, result, &self.place) };
        let (root, write) = (cx.fresh("original"), cx.fresh("write"));
        let mut place = Place::from(root.clone()).then(Step::Deref);
        place.steps.extend(normalised(cx, &self.place).steps);
        let commit = self.commit_to(cx, result, &place);
        quote!(let #write = #handle.writer(|#root| { #commit }); unsafe { #handle.commit(#site, #write) };)
    }
}

impl Copies {
    /// A pattern for the list of results, and each target with its variable in that.
    fn targets(&self, cx: &mut Context) -> (TokenStream, Vec<(&Target, Ident)>) {
        let named: Vec<_> =
            self.results.iter().map(|target| target.as_ref().map(|it| (it, cx.fresh("result")))).collect();
        let pattern = list(named.iter().map(|it| it.as_ref().map_or_else(|| quote!(_), |(_, name)| quote!(#name))));
        (pattern, named.into_iter().flatten().collect())
    }

    pub fn has_results(&self) -> bool {
        self.results.iter().any(Option::is_some)
    }

    /// Writes back `total`, on the thread that started the construct's threads.
    pub fn commit(&self, cx: &mut Context, total: &TokenStream, site: &Ident) -> TokenStream {
        let (pattern, targets) = self.targets(cx);
        let commits: TokenStream =
            targets.iter().map(|(target, name)| target.commit(cx, &quote!(#name), site)).collect();
        quote!(let #pattern = #total; #commits)
    }

    /// Ends a construct that each thread of a team has `partial` results of. With `is_league`, a team's own variable
    /// gets only that team's result.
    pub fn conclude(&self, cx: &mut Context, ending: &Ending<'_>, partial: &TokenStream) -> TokenStream {
        let Ending { member, site, merge, outlived, waits, is_league } = ending;
        let (runtime, (pattern, targets)) = (cx.runtime(), self.targets(cx));
        if !targets.iter().any(|(target, _)| target.handle.is_some() || !is_league) {
            let commits = self.commit(cx, partial, site);
            return quote!(#commits #member.end(#site, #waits););
        }
        let (mut in_barrier, mut after, mut returned) = (TokenStream::new(), TokenStream::new(), Vec::new());
        for (target, name) in &targets {
            let (own, clone) = (target.commit(cx, &quote!(#name), site), quote!(::core::clone::Clone::clone(&#name)));
            match &target.handle {
                Some((_, false)) => in_barrier.extend(own),
                Some((handle, true)) => {
                    let shared = target.commit(cx, &clone, site);
                    in_barrier.extend(quote!(if #handle.is_shared() { #shared }));
                    after.extend(quote!(if !#handle.is_shared() { #own }));
                    returned.push(name);
                }
                None => {
                    after.extend(own);
                    returned.push(name);
                }
            }
        }
        let conclusion = quote!(unsafe { #runtime::worksharing::Conclusion::new(#member, #site, #outlived) });
        let ending = cx.fresh("conclusion");
        let reach = if returned.is_empty() { quote!(reach_shared) } else { quote!(reach) };
        let parameters = targets.iter().filter_map(|it| it.0.handle.as_ref()).filter(|it| it.1).map(|it| &it.0);
        let call: Block = parse_quote!({
            #(#parameters.announce();)*
            let #ending = #conclusion;
            #[allow(clippy::unused_unit)]
            let (#(#returned,)*) = #ending.#reach(#partial, #merge, |#pattern| { #in_barrier (#(#returned,)*) });
            #after
        });
        quote!(#call)
    }
}

/// What the end of a worksharing construct needs.
pub struct Ending<'a> {
    pub member: &'a Ident,
    pub site: &'a Ident,
    /// The variable that holds the clauses' `merge`.
    pub merge: &'a Ident,
    pub outlived: TokenStream,
    pub waits: bool,
    pub is_league: bool,
}
