//! Gives different names to variables that only hygiene tells apart, since the analyses go by spelling.
//!
//! A function from `macro_rules!` may have a `k` of the macro's own beside the `k` that was passed as `$name`.

use std::collections::BTreeSet;
use std::rc::Rc;

use quote::{ToTokens, format_ident};
use syn::visit::Visit;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, ExprPath, FieldPat, Ident, Pat, PatIdent, Signature};

use crate::analysis::bindings::{any_ident, have_same_hygiene};
use crate::context::Context;
use crate::syntax::Place;
use crate::walk::{Binding, Scope, Use, Visitor, Walker};

/// Each variable that is spelt like a name of another hygiene, and its new name.
pub struct Namesakes(Vec<(Ident, String)>);

impl Namesakes {
    /// Those of a function that still has its directives.
    pub fn of(signature: &Signature, body: &Block) -> Self {
        let mut names = Names::default();
        names.visit_signature(signature);
        names.visit_block(body);
        let (mut renamed, mut taken) = (Vec::<&Ident>::new(), BTreeSet::new());
        for &name in names.declared.iter().rev() {
            let is_renamed = |other: &Ident| renamed.iter().any(|it| *it == other && have_same_hygiene(it, other));
            let spelt_alike = names.declared.iter().chain(&names.used).filter(|other| **other == name);
            let others = Vec::from_iter(spelt_alike.filter(|it| !have_same_hygiene(it, name) && !is_renamed(it)));
            let is_apart = !others.is_empty() && others.into_iter().chain([&name]).all(|it| is_from_source(it));
            if is_apart && !is_renamed(name) {
                renamed.push(name);
            }
        }
        if !renamed.is_empty() {
            let tokens = signature.to_token_stream().into_iter().chain(body.to_token_stream()).collect();
            any_ident(tokens, &mut |word| {
                taken.insert(word.to_string());
                false
            });
        }
        let mut unused = |name: &Ident| {
            let mut candidates = (2u32..).map(|number| format_ident!("{}_{number}", name).to_string());
            candidates.find(|it| taken.insert(it.clone())).expect("only so many names are taken")
        };
        Self(renamed.into_iter().map(|name| (name.clone(), unused(name))).collect())
    }

    /// Renames them in the function, whose directives are now in `cx`.
    pub fn rename(mut self, cx: &mut Context, signature: &mut Signature, body: &mut Block) {
        if !self.0.is_empty() {
            self.visit_signature_mut(signature);
            (cx.function, cx.outside) = (signature.clone(), Scope::of_parameters(signature));
            Walker::new(cx, &mut self).within(Scope::of_parameters(signature)).statements(&mut body.stmts);
        }
    }

    fn new_name(&self, name: &Ident) -> Option<Ident> {
        let (_, new) = self.0.iter().find(|(old, _)| old == name && have_same_hygiene(old, name))?;
        Some(Ident::new(new, name.span()))
    }
}

/// Whether no procedural macro made `name`. One that did may have a hygiene of its own, and yet be the user's variable.
fn is_from_source(name: &Ident) -> bool {
    name.span().source_text().is_some_and(|text| *name == text)
}

#[derive(Default)]
struct Names<'a> {
    declared: Vec<&'a Ident>,
    used: Vec<&'a Ident>,
}

impl<'a> Visit<'a> for Names<'a> {
    fn visit_item(&mut self, _: &'a syn::Item) {}

    fn visit_expr_path(&mut self, expr: &'a ExprPath) {
        self.used.extend(expr.path.get_ident());
    }

    fn visit_pat_ident(&mut self, pattern: &'a PatIdent) {
        // Anything else may be a constant or a variant.
        if !pattern.ident.to_string().starts_with(char::is_uppercase) {
            self.declared.push(&pattern.ident);
        }
        syn::visit::visit_pat_ident(self, pattern);
    }
}

impl VisitMut for Namesakes {
    fn visit_pat_ident_mut(&mut self, pattern: &mut PatIdent) {
        if let Some(name) = self.new_name(&pattern.ident) {
            pattern.ident = name;
        }
        visit_mut::visit_pat_ident_mut(self, pattern);
    }

    fn visit_field_pat_mut(&mut self, field: &mut FieldPat) {
        if matches!(&*field.pat, Pat::Ident(it) if self.new_name(&it.ident).is_some()) {
            field.colon_token.get_or_insert_default();
        }
        visit_mut::visit_field_pat_mut(self, field);
    }
}

impl Visitor for Namesakes {
    fn pattern(&mut self, pattern: &mut Pat) {
        self.visit_pat_mut(pattern);
    }

    fn outer_use(&mut self, _: &mut Context, mut found: Use<'_>, scope: &Scope) {
        // Where the variable is out of scope, its old name is that of an item.
        if let Some(name) = self.new_name(&found.name).filter(|name| scope.lookup(name).is_some()) {
            found.replace_prefix(0, Place::from(name).to_expr());
        }
    }

    fn inner_use(&mut self, cx: &mut Context, found: Use<'_>, _: &Rc<Binding>, scope: &Scope) {
        self.outer_use(cx, found, scope);
    }
}
