//! The first step of a `target`: what the host must know to launch it.
//!
//! The clauses that size the grid are evaluated once, on the host. The inner constructs then name the results, which
//! go to the device as any other variables do.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::{Error, Expr, ExprCast, ExprGroup, ExprParen, Ident, PathSegment, Result, Stmt, parse_quote};

use super::hoisted::Hoisted;
use super::{Destination, header, league, option, statics};
use crate::analysis::bindings::mentions;
use crate::context::Context;
use crate::syntax::{ClauseKind, Construct, ConstructId, Kind, Place, is_capitalised};
use crate::walk::{Flow, Scope, Visitor, Walker};

/// What the first step leaves for the second.
#[derive(Clone)]
pub(super) struct Grid {
    pub destination: Destination,
    /// An expression of the runtime's `Shape`.
    pub shape: TokenStream,
    /// The closure that gives the kernel's key.
    pub key: TokenStream,
    /// Statements for the start of the region.
    pub prologue: TokenStream,
    /// The variables that hold what the host has evaluated.
    pub hoisted: Vec<Ident>,
}

/// How many regions of this function have a key.
#[derive(Default)]
struct Regions(usize);

pub fn expand(cx: &mut Context, construct: Construct) -> Result<Expr> {
    let mut marker = cx.defer(construct);
    let (variables, statements) = statics::borrow_written(cx, &mut marker).into_iter().unzip();
    let mut hoisted = Hoisted { statements, variables };
    let mut construct = ConstructId::of(&marker).and_then(|id| cx.take(id)).expect("the construct is pending");
    if construct.directive.leaves.len() > 1 {
        hoisted.clause(cx, &mut construct, ClauseKind::If);
    }
    construct.leaf(Kind::Target).has(ClauseKind::ThreadLimit);
    let mut limits = Vec::from_iter(thread_limit(&construct));
    let mut shape =
        Shape { thread_limit: hoisted.clause(cx, &mut construct, ClauseKind::ThreadLimit), ..Shape::default() };

    let inner_teams =
        sole_construct(&construct.body).filter(|&id| cx.construct(id).is_some_and(|inner| inner.kind() == Kind::Teams));
    if construct.directive.has(Kind::Teams) {
        shape.add_teams(cx, &mut construct, &mut hoisted);
    } else if let Some(id) = inner_teams.filter(|_| construct.directive.leaves.len() == 1) {
        let mut teams = cx.take(id).expect("the construct is pending");
        limits.extend(thread_limit(&teams));
        let outer_limit = shape.thread_limit.take();
        let inner_limit = hoisted.clause(cx, &mut teams, ClauseKind::ThreadLimit);
        shape.thread_limit = match (outer_limit, inner_limit) {
            (Some(outer), Some(inner)) => Some(parse_quote!(::core::cmp::min(#outer, #inner))),
            (outer, inner) => outer.or(inner),
        };
        hoisted.clause(cx, &mut teams, ClauseKind::If);
        shape.add_teams(cx, &mut teams, &mut hoisted);
        cx.put_back(id, teams);
    } else {
        refuse_inner_teams(cx, &mut construct.body)?;
        shape.teams = Some(parse_quote!(1));
        shape.threads = hoisted.clause(cx, &mut construct, ClauseKind::NumThreads);
    }

    // The host cannot iterate over device memory.
    shape.iterations.take_if(|count| mentions_device_memory(&construct, count));

    let (select, destination) = Destination::select(cx, &construct)?;
    let (key, statements) = (key(cx, &construct, shape.mode), hoisted.statements);
    let prologue = match &limits[..] {
        [limit] if shape.threads.is_none() && is_constant(cx, limit) => {
            let runtime = cx.runtime();
            // The pass looks for a constant before LLVM has inlined anything, so a call would hide it.
            quote!(#runtime::device::fix_threads((#limit) as usize);)
        }
        _ => quote!(),
    };
    let shape = shape.tokens(cx, &destination);
    construct.set_mark(Grid { destination, shape, key, prologue, hoisted: hoisted.variables });
    let marker = cx.defer(construct);
    Ok(parse_quote!({ #statements #select #marker }))
}

/// The parts of the runtime's `Shape`.
#[derive(Default)]
struct Shape {
    teams: Option<Expr>,
    thread_limit: Option<Expr>,
    threads: Option<Expr>,
    iterations: Option<Expr>,
    /// Who shares the region's body, if that is one loop.
    mode: Option<&'static str>,
}

impl Shape {
    fn add_teams(&mut self, cx: &mut Context, teams: &mut Construct, hoisted: &mut Hoisted) {
        let has = |kind| teams.directive.has(kind);
        let is_loop = has(Kind::Loop) || has(Kind::Distribute);
        self.mode = is_loop.then_some(if has(Kind::Loop) || has(Kind::For) { "combined" } else { "distributed" });
        self.teams = hoisted.clause(cx, teams, ClauseKind::NumTeams);
        self.threads = hoisted.clause(cx, teams, ClauseKind::NumThreads);
        if is_loop {
            for kind in [ClauseKind::Schedule, ClauseKind::DistSchedule, ClauseKind::Linear] {
                hoisted.clause(cx, teams, kind);
            }
            self.iterations = header::settle(cx, teams, hoisted);
        }
        if self.mode != Some("combined") && league::may_wait(cx, teams) {
            self.teams = Some(parse_quote!(1));
        }
    }

    fn tokens(self, cx: &Context, Destination { variable, .. }: &Destination) -> TokenStream {
        let runtime = cx.runtime();
        let [teams, thread_limit, threads] =
            [("num_teams", self.teams), ("thread_limit", self.thread_limit), ("num_threads", self.threads)]
                .map(|(clause, value)| option(value.map(|value| quote!(#variable.positive(#clause, #value)))));
        let iterations =
            self.iterations.map_or_else(|| option(None::<Expr>), |count| quote!(#variable.iterations(|| #count)));
        quote!(#runtime::device::Shape {
            teams: #teams, thread_limit: #thread_limit, threads: #threads, iterations: #iterations,
        })
    }
}

fn mentions_device_memory(target: &Construct, expr: &Expr) -> bool {
    let places = [ClauseKind::IsDevicePtr, ClauseKind::HasDeviceAddr].map(|kind| target.clauses().items(kind));
    places.into_iter().flatten().filter_map(Place::name).any(|name| mentions(expr, name))
}

fn key(cx: &mut Context, construct: &Construct, mode: Option<&str>) -> TokenStream {
    let regions = cx.state::<Regions>();
    regions.0 += 1;
    let (count, mode) = (regions.0.to_token_stream(), mode.unwrap_or("serial"));
    let (runtime, position) = (cx.runtime(), quote_spanned!(construct.span()=> ::core::file!(), ::core::line!()));
    let package = std::env::var("CARGO_PKG_NAME").unwrap_or_default();
    quote!(|| #runtime::region_key!(#package, #position, #count, #mode))
}

/// The value of `thread_limit`, as it is written.
fn thread_limit(construct: &Construct) -> Option<Expr> {
    construct.directive.written.iter().find(|clause| clause.kind == ClauseKind::ThreadLimit)?.value().cloned()
}

/// Whether `value` is arithmetic on literals and on items that are named as constants are.
fn is_constant(cx: &Context, value: &Expr) -> bool {
    match value {
        Expr::Lit(_) => true,
        Expr::Paren(ExprParen { expr, .. })
        | Expr::Group(ExprGroup { expr, .. })
        | Expr::Cast(ExprCast { expr, .. }) => is_constant(cx, expr),
        Expr::Binary(it) => is_constant(cx, &it.left) && is_constant(cx, &it.right),
        Expr::Path(it) => it
            .path
            .segments
            .last()
            .is_some_and(|PathSegment { ident, .. }| is_capitalised(ident) && cx.local(ident).is_none()),
        _ => false,
    }
}

/// The construct that is all there is to `body`.
fn sole_construct(body: &Expr) -> Option<ConstructId> {
    ConstructId::of(body).or_else(|| match body {
        Expr::Block(it) => match it.block.stmts.as_slice() {
            [Stmt::Expr(only, _)] => sole_construct(only),
            _ => None,
        },
        _ => None,
    })
}

fn refuse_inner_teams(cx: &mut Context, body: &mut Expr) -> Result<()> {
    struct FindTeams(Result<()>);

    impl Visitor for FindTeams {
        fn enter_construct(&mut self, _: &mut Context, construct: &mut Construct, _: &Scope) -> Flow {
            if construct.kind() == Kind::Teams {
                let message = "`teams` must be all that its `target` holds; give the other code a `target` of its own";
                self.0 = Err(Error::new(construct.span(), message));
            }
            Flow::Descend
        }
    }

    let mut found = FindTeams(Ok(()));
    Walker::new(cx, &mut found).expr(body);
    found.0
}
