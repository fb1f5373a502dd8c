//! Lets enabled code use `threadprivate` and `declare_target` statics as plain variables.
//!
//! Such a static is a constant whose value is a guard (see `omp_runtime::global`). Which names are such statics is not
//! known here, so each rewriting of an upper-case name leaves an ordinary constant or static as it was. A mention that
//! is missed costs a type error, or the panic of a checked borrow.

mod borrows;
mod macros;
mod names;

use proc_macro2::Span;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, BinOp, Block, Expr, Item, Pat, Path, Signature, Stmt, UnOp, parse_quote, parse_quote_spanned};

use crate::syntax::is_constructor;
use crate::walk::assigns;
use names::Names;
pub use names::expect_upper_case;

/// Rewrites the body of a function whose constructs have been expanded.
pub fn rewrite(runtime: &Path, signature: &Signature, attributes: &mut Vec<Attribute>, body: &mut Block) {
    if signature.constness.is_some() {
        return;
    }
    let names = Names::of(signature, body);
    let mut rewriter =
        Rewriter { runtime, names, is_unsafe: signature.unsafety.is_some(), in_place: false, wrapped: false };
    rewriter.visit_block_mut(body);
    if rewriter.wrapped {
        body.stmts.insert(0, parse_quote!(#[allow(unused_imports)] use #runtime::global::Plain as _;));
    }
    if rewriter.in_place {
        attributes.push(parse_quote!(#[allow(const_item_mutation, clippy::borrow_interior_mutable_const)]));
    }
}

struct Rewriter<'a> {
    runtime: &'a Path,
    names: Names,
    /// Whether a name may be a `static mut`, which must not be dereferenced or borrowed.
    is_unsafe: bool,
    /// Whether a name was borrowed where it stands.
    in_place: bool,
    /// Whether a name was wrapped in a `Mention`.
    wrapped: bool,
}

impl Rewriter<'_> {
    /// The path of `Mention`, placed so that an error in it is shown at `name`.
    fn mention(&mut self, name: &Expr) -> Path {
        self.wrapped = true;
        let segments =
            self.runtime.segments.iter().map(|segment| syn::Ident::new(&segment.ident.to_string(), near(name)));
        parse_quote_spanned!(near(name)=> #(::#segments)*::global::Mention)
    }

    /// Visits a place whose root dereferences by itself, such as a receiver.
    fn base(&mut self, expr: &mut Expr) {
        match expr {
            _ if self.names.is_global(expr) => self.in_place = true,
            Expr::Paren(inner) => self.base(&mut inner.expr),
            _ => self.visit_expr_mut(expr),
        }
    }

    /// Visits an operand that is read through a reference, such as that of a comparison.
    fn compared(&mut self, expr: &mut Expr) {
        if !self.names.is_global(expr) {
            self.visit_expr_mut(expr);
        } else if !self.is_unsafe {
            let mention = self.mention(expr);
            *expr = parse_quote_spanned!(near(expr)=> *#mention(&#expr).place());
            self.in_place = true;
        }
    }

    /// Visits a place that is written, or a tuple of them.
    fn written(&mut self, expr: &mut Expr) {
        match expr {
            _ if self.names.is_global(expr) && !self.is_unsafe => {
                *expr = parse_quote_spanned!(expr.span()=> *#expr);
                self.in_place = true;
            }
            Expr::Tuple(tuple) => tuple.elems.iter_mut().for_each(|place| self.written(place)),
            _ => self.base(expr),
        }
    }

    /// Whether rustc may give `expr` the lifetime `'static`, which a call within it would prevent.
    fn is_promotable(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Lit(_) => true,
            Expr::Path(path) => !self.names.is_local(&path.path),
            Expr::Array(syn::ExprArray { elems, .. }) | Expr::Tuple(syn::ExprTuple { elems, .. }) => {
                elems.iter().all(|element| self.is_promotable(element))
            }
            Expr::Call(call) => is_constructor(&call.func) && call.args.iter().all(|a| self.is_promotable(a)),
            Expr::Struct(literal) => literal.fields.iter().all(|field| self.is_promotable(&field.expr)),
            Expr::Binary(binary) => self.is_promotable(&binary.left) && self.is_promotable(&binary.right),
            Expr::Cast(syn::ExprCast { expr, .. })
            | Expr::Paren(syn::ExprParen { expr, .. })
            | Expr::Reference(syn::ExprReference { expr, .. })
            | Expr::Unary(syn::ExprUnary { expr, .. }) => self.is_promotable(expr),
            _ => false,
        }
    }

    fn visit_parts(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Assign(syn::ExprAssign { left, right, .. }) => {
                self.written(left);
                self.visit_expr_mut(right);
            }
            Expr::Binary(binary) if assigns(binary.op) => {
                self.written(&mut binary.left);
                self.visit_expr_mut(&mut binary.right);
            }
            Expr::Binary(binary) if compares(binary.op) => {
                self.compared(&mut binary.left);
                self.compared(&mut binary.right);
            }
            Expr::Reference(reference) if reference.mutability.is_some() && self.names.is_global(&reference.expr) => {
                self.written(&mut reference.expr);
            }
            Expr::Reference(reference) if self.is_promotable(&reference.expr) => {
                self.in_place |= self.names.is_global(&reference.expr);
            }
            Expr::Field(syn::ExprField { base, .. })
            | Expr::RawAddr(syn::ExprRawAddr { expr: base, .. })
            | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr: base, .. }) => self.base(base),
            Expr::Index(index) => {
                self.base(&mut index.expr);
                self.visit_expr_mut(&mut index.index);
            }
            Expr::MethodCall(call) => {
                if !(matches!(*call.receiver, Expr::Array(_)) && self.is_promotable(&call.receiver)) {
                    self.base(&mut call.receiver);
                }
                call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
            }
            Expr::Call(call) => {
                self.base(&mut call.func);
                call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
            }
            // Only a constant may be repeated without being `Copy`.
            Expr::Repeat(repeat) => self.base(&mut repeat.expr),
            Expr::Struct(literal) => {
                let spelt_out = literal.fields.iter_mut().filter(|field| field.colon_token.is_some());
                spelt_out.for_each(|field| self.visit_expr_mut(&mut field.expr));
                literal.rest.iter_mut().for_each(|rest| self.base(rest));
            }
            Expr::Let(binding) => self.compared(&mut binding.expr),
            Expr::Match(choice) => {
                // A copy lets the arms write the variable. Literal patterns show that there can be one.
                let name = self.names.root(&choice.expr).cloned();
                let wants_copy = |arm: &syn::Arm| {
                    matches!(arm.pat, Pat::Lit(_) | Pat::Range(_))
                        || name.as_ref().is_some_and(|name| names::mentions(arm.body.to_token_stream(), name))
                };
                match choice.arms.iter().any(wants_copy) {
                    true => self.visit_expr_mut(&mut choice.expr),
                    false => self.compared(&mut choice.expr),
                }
                choice.arms.iter_mut().for_each(|arm| self.visit_arm_mut(arm));
            }
            Expr::Unsafe(block) => {
                let outer = std::mem::replace(&mut self.is_unsafe, true);
                self.visit_block_mut(&mut block.block);
                self.is_unsafe = outer;
            }
            Expr::Const(_) => {}
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }
}

impl VisitMut for Rewriter<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if self.names.is_global(expr) {
            let mention = self.mention(expr);
            *expr = parse_quote_spanned!(near(expr)=> #mention(#expr).value());
        } else {
            let shortening = borrows::plan(&self.names, expr, self.is_unsafe);
            self.visit_parts(expr);
            shortening.apply(expr);
        }
    }

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        match statement {
            Stmt::Expr(call @ Expr::MethodCall(_), Some(_)) => {
                let shortening = borrows::plan_statement(&self.names, call);
                self.visit_parts(call);
                shortening.apply(call);
            }
            Stmt::Local(syn::Local { pat, init: Some(init), .. }) if !names::binds_whole(pat) => {
                self.compared(&mut init.expr);
                init.diverge.iter_mut().for_each(|(_, block)| self.visit_expr_mut(block));
            }
            _ => visit_mut::visit_stmt_mut(self, statement),
        }
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        self.visit_standard_macro(call);
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}

    fn visit_attribute_mut(&mut self, _: &mut Attribute) {}

    fn visit_pat_mut(&mut self, _: &mut Pat) {}

    fn visit_path_mut(&mut self, _: &mut Path) {}

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
}

/// A span at `expr` that lints know to be generated.
fn near(expr: &Expr) -> Span {
    crate::context::shown_at(expr.span())
}

fn compares(operator: BinOp) -> bool {
    matches!(operator, BinOp::Eq(_) | BinOp::Ne(_) | BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_))
}
