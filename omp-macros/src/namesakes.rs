//! Gives different names to variables that only hygiene tells apart, since the analyses go by spelling.
//!
//! A function from `macro_rules!` may have a `k` of the macro's own beside the `k` that was passed as `$name`.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use quote::{ToTokens, format_ident};
use syn::visit::Visit;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, ExprPath, FieldPat, Ident, Pat, PatIdent, Signature};

use crate::analysis::bindings::{any_ident, have_same_hygiene, hygiene};
use crate::context::Context;
use crate::syntax::{Place, is_capitalised};
use crate::walk::{Binding, Scope, Use, Visitor, Walker};

/// Each variable that is spelt like a name of another hygiene, and its new name.
pub struct Namesakes(Vec<(Ident, String)>);

impl Namesakes {
    /// Those of a function that still has its directives.
    pub fn of(signature: &Signature, body: &Block) -> Self {
        let mut names = Names::default();
        names.visit_signature(signature);
        names.visit_block(body);
        let (mut renamed, mut taken) = (Vec::new(), BTreeSet::new());
        for namesakes in names.0.values().filter(|it| it.len() > 1 && it.iter().all(|it| is_from_source(it.name))) {
            // One may keep the name, and any that is declared out of sight must.
            let keeping = usize::from(namesakes.iter().all(|it| it.is_declared));
            renamed.extend(namesakes.iter().filter(|it| it.is_declared).skip(keeping).map(|it| it.name));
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

/// The first mention of a name in one hygiene.
struct Mention<'a> {
    name: &'a Ident,
    hygiene: Option<String>,
    /// Whether any pattern has it.
    is_declared: bool,
}

/// The mentions of each spelling.
#[derive(Default)]
struct Names<'a>(BTreeMap<String, Vec<Mention<'a>>>);

impl<'a> Names<'a> {
    fn note(&mut self, name: &'a Ident, is_declared: bool) {
        let (mentions, hygiene) = (self.0.entry(name.to_string()).or_default(), hygiene(name));
        match mentions.iter_mut().find(|it| it.hygiene == hygiene) {
            Some(known) => known.is_declared |= is_declared,
            None => mentions.push(Mention { name, hygiene, is_declared }),
        }
    }
}

impl<'a> Visit<'a> for Names<'a> {
    fn visit_item(&mut self, _: &'a syn::Item) {}

    fn visit_expr_path(&mut self, expr: &'a ExprPath) {
        expr.path.get_ident().into_iter().for_each(|name| self.note(name, false));
    }

    fn visit_pat_ident(&mut self, pattern: &'a PatIdent) {
        // A name in upper case may be a constant or a variant.
        self.note(&pattern.ident, !is_capitalised(&pattern.ident));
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
