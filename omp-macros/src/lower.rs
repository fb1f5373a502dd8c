//! Takes the directives out of a function body, and leaves a marker for each.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Error, Expr, ExprCall, ExprMacro, Ident, Item, Macro, Meta, Result, Stmt, parse_quote};

use crate::check::{c_routines, combinations, nesting};
use crate::context::Context;
use crate::syntax::{Association, Construct, Directive, Kind, Position};
use crate::walk::macro_arguments::{MacroArguments, evaluates};

/// Moves every directive in `body` into `cx`. A bad one is reported, and dropped with its code, which would only draw
/// errors that follow from the first.
pub fn lower(cx: &mut Context, body: &mut Block) {
    run(cx, body, Mode::Defer);
}

/// Removes every directive from `body`, and leaves the serial code.
pub fn strip(cx: &mut Context, body: &mut Block) {
    run(cx, body, Mode::Strip);
}

fn run(cx: &mut Context, body: &mut Block, mode: Mode) {
    let mut lowering = Lowering { cx, mode, enclosing: Vec::new(), found: 0, imported: Vec::new() };
    lowering.visit_block_mut(body);
    body.stmts.splice(..0, lowering.imported);
}

/// What becomes of a directive that parses.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Defer,
    Strip,
}

/// The name of the directive that `attribute` is: anything under `omp::`, or an imported directive.
fn directive_name<'a>(cx: &Context, attribute: &'a Attribute) -> Option<&'a Ident> {
    let is_directive =
        |name: &&Ident| *name == "omp" || *name == "directive" || Kind::leaves_of(&name.unraw().to_string()).is_some();
    cx.omp_item(attribute.path()).or(attribute.path().get_ident().filter(is_directive))
}

struct Lowering<'a> {
    cx: &'a mut Context,
    mode: Mode,
    enclosing: Vec<Directive>,
    /// How many directives have been seen, good or bad.
    found: usize,
    /// A use of each directive that was written without `omp::`. It shows rustc that the import is needed, and shows
    /// that a macro of that name is ours.
    imported: Vec<Stmt>,
}

impl VisitMut for Lowering<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        let (count, outer) = (block.stmts.len(), self.imported.len());
        for (index, statement) in block.stmts.iter_mut().enumerate() {
            self.statement(statement, index + 1 == count);
        }
        if block.stmts.iter().any(|statement| matches!(statement, Stmt::Item(Item::Use(_)))) {
            block.stmts.splice(..0, self.imported.drain(outer..));
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        self.expr(expr, Position::Value);
    }

    fn visit_macro_mut(&mut self, mac: &mut Macro) {
        if evaluates(mac)
            && let Ok(mut arguments) = mac.parse_body::<MacroArguments>()
        {
            let found = self.found;
            arguments.exprs.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
            if self.found != found {
                mac.tokens = arguments.into_token_stream();
            }
        }
    }

    fn visit_expr_call_mut(&mut self, call: &mut ExprCall) {
        if let Expr::Path(function) = &*call.func
            && let Some(error) = c_routines::explain(self.cx, function)
        {
            // In the place of the name, so that rustc does not report it as unknown too.
            let error = error.into_compile_error();
            call.func = parse_quote!((#error));
            self.found += 1;
        }
        visit_mut::visit_expr_call_mut(self, call);
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}

impl Lowering<'_> {
    fn statement(&mut self, statement: &mut Stmt, is_last: bool) {
        if let Stmt::Macro(it) = statement
            && (self.standalone_name(&it.mac).is_some() || self.has_directive(&it.attrs))
        {
            let expr = Expr::Macro(ExprMacro { attrs: it.attrs.clone(), mac: it.mac.clone() });
            *statement = Stmt::Expr(expr, it.semi_token.or((!is_last).then(Default::default)));
        }
        match statement {
            Stmt::Expr(expr, None) if is_last => self.expr(expr, Position::Value),
            Stmt::Expr(expr, _) => self.expr(expr, Position::Statement),
            Stmt::Local(local) => {
                let directives = self.take_directives(&mut local.attrs);
                if let Some(init) = &mut local.init {
                    self.wrap(directives, &mut init.expr, Position::Let);
                    init.diverge.iter_mut().for_each(|(_, otherwise)| self.visit_expr_mut(otherwise));
                } else if let Some(directive) = directives.into_iter().next() {
                    let no_value =
                        |it: Directive| Error::new(it.span, format!("`{}` needs a `let` that has a value", it.name));
                    self.cx.report(directive.map_or_else(|error| error, no_value));
                }
            }
            _ => visit_mut::visit_stmt_mut(self, statement),
        }
    }

    fn expr(&mut self, expr: &mut Expr, position: Position) {
        let Some(attributes) = leading_attributes(expr).filter(|attributes| self.has_directive(attributes)) else {
            return self.inside(expr);
        };
        let directives = self.take_directives(attributes);
        // `cfg` and lint levels must cover the whole expansion.
        let others = attributes.extract_if(.., |it| matches!(it.style, syn::AttrStyle::Outer)).collect::<Vec<_>>();
        let is_plain = !matches!(expr, Expr::Block(_) | Expr::ForLoop(_) | Expr::Closure(_));
        if is_plain && matches!(position, Position::Statement) {
            *expr = parse_quote!({ #expr; });
        }
        self.wrap(directives, expr, position);
        if let Some(attributes) = leading_attributes(expr) {
            attributes.splice(..0, others);
        }
    }

    /// Lowers what is within `expr`, or `expr` itself if it is a stand-alone directive.
    fn inside(&mut self, expr: &mut Expr) {
        let Expr::Macro(ExprMacro { mac, attrs }) = expr else { return visit_mut::visit_expr_mut(self, expr) };
        let Some(name) = self.standalone_name(mac) else { return self.visit_macro_mut(mac) };
        self.found += 1;
        self.imported.extend(mac.path.get_ident().map(|name| parse_quote!(#name!(__omp_imported);)));
        let directive = Directive::parse(name, mac.tokens.clone()).and_then(|directive| {
            let Directive { name, span, .. } = &directive;
            match directive.association() {
                Association::Standalone => Ok(directive),
                _ => {
                    Err(Error::new(*span, format!("`{name}` is an attribute: write `#[omp::{name}]` before its code")))
                }
            }
        });
        let (attributes, mut body) = (std::mem::take(attrs), parse_quote!({}));
        self.wrap(vec![directive], &mut body, Position::Statement);
        *expr = parse_quote!(#(#attributes)* #body);
    }

    /// Makes `body` the body of the directives, the first outermost.
    fn wrap(&mut self, directives: Vec<Result<Directive>>, body: &mut Expr, position: Position) {
        while let (Expr::Group(group), [_, ..]) = (&*body, directives.as_slice()) {
            *body = (*group.expr).clone();
        }
        let (outer, mode, count) = (self.enclosing.len(), self.mode, directives.len());
        for (index, directive) in directives.into_iter().enumerate() {
            let code = (index + 1 == count).then_some(&*body);
            if let Err(error) = directive.and_then(|directive| self.enter(directive, code)) {
                self.cx.report(error);
                self.mode = Mode::Strip;
            }
        }
        self.visit_expr_mut(body);
        if std::mem::replace(&mut self.mode, mode) != mode {
            self.enclosing.truncate(outer);
            *body = parse_quote!({});
        }
        while self.enclosing.len() > outer
            && let Some(directive) = self.enclosing.pop()
        {
            let code = std::mem::replace(body, Expr::PLACEHOLDER);
            *body = self.cx.defer(Construct::new(directive, code, position, self.enclosing.clone()));
        }
    }

    /// Checks where a directive stands. `code` is what it sits on, unless that is another directive.
    fn enter(&mut self, directive: Directive, code: Option<&Expr>) -> Result<()> {
        let Directive { name, span, .. } = &directive;
        if directive.association() == Association::Loop && !matches!(code, Some(Expr::ForLoop(_) | Expr::Closure(_))) {
            return Err(Error::new(*span, format!("`{name}` must sit directly on a `for` loop, or on a closure")));
        }
        combinations::check(&directive)?;
        if self.mode == Mode::Defer {
            nesting::check(&directive, &self.enclosing)?;
            self.enclosing.push(directive);
        }
        Ok(())
    }

    fn has_directive(&self, attributes: &[Attribute]) -> bool {
        attributes.iter().any(|attribute| directive_name(self.cx, attribute).is_some())
    }

    fn take_directives(&mut self, attributes: &mut Vec<Attribute>) -> Vec<Result<Directive>> {
        let mut directives = Vec::new();
        attributes.retain(|attribute| {
            let Some(name) = directive_name(self.cx, attribute) else { return true };
            self.found += 1;
            let directive = parse_attribute(name, attribute);
            if directive.is_ok() && attribute.path().get_ident().is_some() {
                self.imported.push(parse_quote!(#[allow(unused_imports)] use #name as _;));
            }
            directives.push(directive);
            false
        });
        directives
    }

    /// The name of the stand-alone directive that `mac` is. A bare name counts where it can hardly be the user's own.
    fn standalone_name<'m>(&self, mac: &'m Macro) -> Option<&'m Ident> {
        let is_standalone = |name: &&Ident| {
            let parsed = || Directive::parse(name, mac.tokens.clone());
            *name != "flush" && parsed().is_ok_and(|directive| directive.association() == Association::Standalone)
        };
        let qualified = self.cx.omp_item(&mac.path).filter(|name| *name != "requires");
        qualified.or(mac.path.get_ident().filter(is_standalone))
    }
}

fn parse_attribute(name: &Ident, attribute: &Attribute) -> Result<Directive> {
    let arguments = match &attribute.meta {
        Meta::Path(_) => TokenStream::new(),
        Meta::List(list) => list.tokens.clone(),
        Meta::NameValue(it) => return Err(Error::new(it.eq_token.span, "clauses go in parentheses after the name")),
    };
    if name == "omp" {
        return Err(Error::new(
            name.span(),
            "write `#[omp::parallel_for(..)]`, or `#[omp::directive(parallel for ..)]`",
        ));
    }
    if name == "enable" {
        return Err(Error::new(name.span(), "`#[omp::enable]` goes on a `fn`, an `impl`, a `trait` or a `mod`"));
    }
    let directive = Directive::parse(name, arguments)?;
    let name = &directive.name;
    let message = match directive.association() {
        Association::Block | Association::Loop => return Ok(directive),
        Association::Standalone => format!("`{name}` stands alone: write `omp::{name}!(..);` as a statement"),
        Association::Declaration => format!("`{name}` goes on an item, not on a statement"),
    };
    Err(Error::new(directive.span, message))
}

/// The attributes written before `expr`. In `#[a] x += 1`, the parser gives them to the leftmost operand.
pub fn leading_attributes(expr: &mut Expr) -> Option<&mut Vec<Attribute>> {
    macro_rules! attributes_of {
        ($($variant:ident)*) => {
            match expr {
                Expr::Assign(it) => leading_attributes(&mut it.left),
                Expr::Binary(it) if !matches!(*it.left, Expr::Block(_)) => leading_attributes(&mut it.left),
                Expr::Cast(it) if !matches!(*it.expr, Expr::Block(_)) => leading_attributes(&mut it.expr),
                $(Expr::$variant(it) => Some(&mut it.attrs),)*
                _ => None,
            }
        };
    }
    attributes_of! {
        Array Async Await Block Break Call Closure Const Continue Field ForLoop Group If Index Let Lit Loop Macro Match
        MethodCall Paren Path Range RawAddr Reference Repeat Return Struct Try Tuple Unary Unsafe While
    }
}
