//! The rights that give one thread at a time the whole of a place.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, Ident, parse_quote};

use super::{handles, name_for, relocated};
use crate::analysis::uses::{self, Level, Usage};
use crate::analysis::{bindings, methods};
use crate::context::Context;
use crate::syntax::{ConstructId, Kind};
use crate::walk::{Access, Use};

/// A `&mut`, or a lens where only rustc can tell whether the place is written.
#[derive(Clone)]
pub(super) struct Borrow {
    name: Ident,
    steps: usize,
    mode: Option<Ident>,
}

impl Borrow {
    pub(super) fn new(cx: &mut Context, uses: &[&Usage], steps: usize) -> Self {
        // An inner construct must see a plain reference, to choose rights of its own.
        let is_in_construct = |usage: &Usage| {
            let is_guard = |kind| matches!(kind, Kind::Critical | Kind::Ordered | Kind::Section);
            usage.constructs().any(|(_, directive)| !is_guard(directive.kind()))
        };
        // A lens has no two-phase borrow, which `v.push(v.len())` needs.
        let may_be_own_argument = |usage: &Usage| {
            uses.len() > 1 && matches!(&usage.access, Access::Method(method) if methods::usually_writes(method))
        };
        let is_certain = uses.iter().any(|usage| match usage.effect() {
            Level::Maybe => usage.passes_reference() || is_in_construct(usage) || may_be_own_argument(usage),
            level => level == Level::Write,
        });
        Self { name: name_for(cx, uses[0], steps), steps, mode: (!is_certain).then(|| cx.fresh("mode")) }
    }

    pub(super) fn mode_declaration(&self, cx: &Context) -> TokenStream {
        let runtime = cx.runtime();
        self.mode.iter().map(|mode| quote!(let #mode = #runtime::sharing::Mode::of(0);)).collect()
    }

    pub(super) fn writes(&self) -> TokenStream {
        self.mode.as_ref().map_or_else(|| quote!(true), |mode| quote!(#mode.writes()))
    }

    /// Binds the name until the end of the block.
    fn binding(&self, cx: &mut Context, loan: &TokenStream) -> TokenStream {
        let (name, mut stay) = (&self.name, cx.fresh("stay"));
        stay.set_span(stay.span().located_at(name.span()));
        match &self.mode {
            None => quote!(let #stay = (); let #name: &mut _ = unsafe { #loan.exclusive(&#stay) };),
            Some(mode) => {
                quote!(let #stay = (); #[allow(unused_mut)] let mut #name = unsafe { #loan.lens(&#stay, #mode) };)
            }
        }
    }

    pub(super) fn rewrite(&self, usage: &Usage, found: &mut Use<'_>) {
        let name = relocated(&self.name, usage);
        let is_bare = found.place.steps.is_empty() && !matches!(usage.access, Access::Method(_));
        let stays_pointer = usage.written_steps(self.steps) == 0 && bindings::is_pointer(&usage.binding);
        match (&self.mode, stays_pointer) {
            (Some(_), true) if is_bare => found.replace_prefix(0, parse_quote!(&*#name)),
            (Some(_), true) => found.replace_prefix(0, parse_quote!(*#name)),
            _ => usage.redirect(found, self.steps, parse_quote!(#name)),
        }
    }
}

/// The bindings that go at the start of guarding constructs, once their uses have been rewritten.
#[derive(Default)]
struct Pending(Vec<(ConstructId, Ident, TokenStream)>);

pub(super) fn bind_in_guard(cx: &mut Context, guard: ConstructId, borrow: &Borrow, loan: &Ident) {
    if !cx.state::<Pending>().0.iter().any(|known| known.0 == guard && known.1 == *loan) {
        let binding = borrow.binding(cx, &quote!(#loan));
        cx.state::<Pending>().0.push((guard, loan.clone(), binding));
    }
}

pub(super) fn bind_in_guards(cx: &mut Context) {
    for (guard, _, binding) in std::mem::take(&mut cx.state::<Pending>().0) {
        let value = cx.fresh("value");
        if let Some(construct) = cx.construct_mut(guard) {
            construct.body = handles::scoped(&binding, &construct.body, &value);
        }
    }
}

/// The code for the handles that `single` or `masked` uses.
pub struct Lent {
    /// What every thread runs.
    pub notes: TokenStream,
    /// What the one that runs the block runs first.
    pub bindings: TokenStream,
}

/// Lends the places of the handles in `parts` to one thread, under the runtime's `right`.
pub fn lend_whole(cx: &mut Context, parts: &mut [&mut Expr], site: &Ident, right: &Ident, may_wait: bool) -> Lent {
    let (runtime, all) = (cx.runtime(), uses::collect(cx, parts));
    let (mut lent, mut borrows) = (Lent { notes: TokenStream::new(), bindings: TokenStream::new() }, Vec::new());
    for (handle, uses) in handles::by_handle(all.iter()) {
        if uses.iter().all(|usage| usage.effect() <= Level::Read) {
            if uses.iter().any(|usage| usage.effect() == Level::Read) {
                lent.notes.extend(quote!(#handle.note(#site, #runtime::sharing::Right::Read, false, #may_wait);));
                lent.bindings.extend(handles::read(cx, &uses, site, false));
            }
            continue;
        }
        let (borrow, lease) = (Borrow::new(cx, &uses, 0), cx.fresh("lease"));
        let (mode, writes) = (borrow.mode_declaration(cx), borrow.writes());
        lent.notes.extend(quote!(#mode #handle.note(#site, #right, #writes, #may_wait);));
        let binding = borrow.binding(cx, &quote!(#lease.loan()));
        lent.bindings.extend(quote!(let #lease = #handle.lease(#site, #right, #writes, false); #binding));
        borrows.push((handle, borrow));
    }
    uses::rewrite(cx, parts, |number, found| {
        if let Some((_, borrow)) = borrows.iter().find(|(handle, _)| all[number].handle() == Some(handle)) {
            borrow.rewrite(&all[number], found);
        }
    });
    lent
}
