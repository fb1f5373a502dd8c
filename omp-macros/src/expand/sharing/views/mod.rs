//! The rights on the elements of an array: windows, `disjoint` and `ordered(n)`.

mod printer;
mod windows;

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Expr, Ident, parse_quote};

use super::{Emitter, Terms, at, blame, name_for, relocated};
use crate::analysis::reach::{self};
use crate::analysis::rights::{Check, Disjoint, Grant};
use crate::analysis::uses::{Level, Usage};
use crate::expand::sealed::seal_statements;
use crate::syntax::{Place, Step};
use crate::walk::Use;

/// The variables of one view.
struct Parts {
    name: Ident,
    grid: Ident,
    loan: Ident,
    blame: TokenStream,
    steps: usize,
    subscripts: usize,
    axes: usize,
    /// The modes of certain reads and writes.
    read: Ident,
    write: Ident,
}

/// `(i, (j, k))` for `[i][j][k]`.
pub fn nested_key(subscripts: impl DoubleEndedIterator<Item = Expr>) -> Expr {
    subscripts.rev().reduce(|inner, outer| parse_quote!((#outer, #inner))).unwrap_or_else(|| parse_quote!(..))
}

impl<'a> Emitter<'_, 'a> {
    pub(super) fn view(
        &mut self,
        grant: &'a Grant<'a>,
        subscripts: usize,
        axes: usize,
        check: &'a Check,
        loan: Ident,
    ) -> Terms {
        let (runtime, steps) = (self.cx.runtime(), grant.place.steps.len());
        let name =
            if self.stage.hides_views { self.cx.alias(&grant.place) } else { name_for(self.cx, grant.uses[0], steps) };
        let parts = Parts {
            name,
            grid: self.cx.fresh("grid"),
            loan: loan.clone(),
            blame: blame(self.cx, self.stage.site, &grant.place.before_subscripts()),
            steps,
            subscripts,
            axes,
            read: self.cx.fresh("read"),
            write: self.cx.fresh("write"),
        };
        let Parts { grid, read, write, .. } = &parts;
        let mode = quote!(#runtime::sharing::Mode::of);
        let modes = quote!(let (#read, #write) = (#mode(0i32), #mode(0u8)););
        self.granted.invariants.extend(seal_statements(self.cx, modes));
        let mut terms = match check {
            Check::Inferred(windows) => self.inferred(grant, &parts, windows),
            _ => self.checked(grant, &parts, check),
        };
        let resolve = if grant.is_certain() {
            let loan = relocated(&loan, grant.uses[0]);
            quote_spanned!(at(&grant.place)=> <#runtime::sharing::Loan<_>>::grid(#loan))
        } else {
            quote!({
                #[allow(unused_imports)]
                use #runtime::sharing::{Innermost as _, NotStorage as _};
                #loan.any_grid().through().through().through()
            })
        };
        let wrap = terms.wrap;
        let grid_binding = seal_statements(self.cx, quote!(let #grid = unsafe { #resolve };));
        terms.wrap = quote!(#grid_binding #wrap);
        self.granted.env.push(grid.clone());
        self.granted.views.push((parts.name.clone(), (axes == 1).then(|| grid.clone())));
        terms
    }

    fn fresh_mode(&mut self) -> Ident {
        let (runtime, mode) = (self.cx.runtime(), self.cx.fresh("mode"));
        self.granted.invariants.extend(quote!(let #mode = #runtime::sharing::Mode::of(0);));
        mode
    }

    /// Rewrites one use. `witness` is what the view's check is told about it.
    fn access(&mut self, usage: &'a Usage, parts: &Parts, mode: &Ident, witness: TokenStream) {
        let (steps, wanted) = (parts.steps, parts.subscripts);
        let present = reach::subscripts(usage, steps).len().min(wanted);
        if present == 0 && usage.measures() {
            return self.measure(usage, steps, &parts.grid);
        }
        let measures_row = usage.measures() && present < wanted && usage.place.steps.len() == steps + present;
        let subscript =
            usage.place.steps.get(steps).and_then(|it| if let Step::Index(key) = it { Some(key) } else { None });
        let runtime = self.cx.runtime_at(subscript.map_or(usage.place.span(), syn::spanned::Spanned::span));
        let (name, mode) = (relocated(&parts.name, usage), mode.clone());
        let rewrite = move |found: &mut Use<'_>| {
            let start = usage.written_steps(steps);
            if present == 0 || !usage.is_real() {
                return found.replace_prefix(start, parse_quote!(#name));
            }
            let written = Place::from_any_expr(found.expr).steps.into_iter().skip(start).take(present);
            let mut keys: Vec<_> =
                written.filter_map(|step| if let Step::Index(key) = step { Some(*key) } else { None }).collect();
            keys.resize(wanted, parse_quote!(..));
            let (key, span) = (nested_key(keys.into_iter()), at(&usage.place));
            let key = quote_spanned!(span=> #key);
            let wrapped = quote_spanned!(span=> #runtime::sharing::at(#mode, #witness, #key));
            let element = if measures_row {
                quote!(#name.row(#key))
            } else {
                quote_spanned!(usage.name.span()=> #name[#wrapped])
            };
            found.replace_prefix(start + present, parse_quote!(#element));
        };
        self.rewrites.insert(usage.number, Box::new(rewrite));
    }

    fn checked(&mut self, grant: &'a Grant<'a>, parts: &Parts, check: &Check) -> Terms {
        let (runtime, table, shadowed) = (self.cx.runtime(), self.cx.fresh("table"), self.cx.fresh("shadowed"));
        let maybe = self.fresh_mode();
        for &usage in &grant.uses {
            let mode = match usage.effect() {
                Level::Write => &parts.write,
                Level::Maybe => &maybe,
                _ => &parts.read,
            };
            self.access(usage, parts, mode, quote!(()));
        }
        let Parts { name, grid, loan, blame, axes, .. } = parts;
        let (iteration, mut digest) = (self.stage.iteration, self.stage.digest.clone());
        let shadow = |kind: TokenStream| {
            quote! {
                let #table = unsafe { #runtime::sharing::#kind::<_, #axes>::new(#loan, #grid) };
                let #shadowed = #table.borrowed();
            }
        };
        let (wrap, view) = match check {
            Check::Trusted(token) => {
                let promise = quote_spanned!(token.span=> #token { #runtime::sharing::Trusted::promise() });
                (quote!(let #shadowed = #promise;), quote!(#shadowed.view::<_, #axes>(#grid, &#iteration, #blame)))
            }
            Check::Stated(keys) => {
                let windows = quote_spanned!(at(&grant.place)=> [#(#shadowed.window(#keys, #blame)),*]);
                (shadow(quote!(Stated)), quote!(#shadowed.view(&#iteration, #windows, #blame)))
            }
            Check::Awaited => {
                let posting = self.stage.posting;
                (shadow(quote!(Awaited)), quote!(#shadowed.view_after(&#posting, #blame)))
            }
            _ => (shadow(quote!(Checked)), quote!(#shadowed.view(&#iteration, #blame))),
        };
        // What the region lists holds from one construct to the next.
        let listed = self.stage.setting.disjoints.iter().find(|listed| listed.place == grant.place);
        if let Some(Disjoint { is_inherited: true, .. }) = listed {
            let kind = 2 * *axes as u64 + u64::from(matches!(check, Check::Trusted(_)));
            digest = quote!(#runtime::team::Fingerprint::default().and(#kind));
        }
        self.granted.env.push(shadowed);
        self.granted.prologue.extend(quote!(#[allow(unused_mut)] let mut #name = unsafe { #view };));
        let is_certain = grant.is_certain() || matches!(check, Check::Stated(_));
        let (right, writes) =
            (quote!(#runtime::sharing::Right::Elements(#digest)), quote!((#is_certain || #maybe.writes())));
        Terms { right, writes, descriptions: Vec::new(), wrap, loan: loan.clone() }
    }
}
