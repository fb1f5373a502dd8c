//! The rights on several parts of one place, which are all reached from one loan of it.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, Ident, parse_quote};

use super::{Emitter, Terms, at, blame, checks, described, handles};
use crate::analysis::parts;
use crate::analysis::rights::{self, Grant};
use crate::analysis::uses::{self, Usage};
use crate::expand::atomic;
use crate::syntax::{Place, Step};

/// The uses that go through one loan.
pub(super) struct Family<'a> {
    /// What is lent.
    pub whole: Place,
    pub grants: Vec<&'a Grant<'a>>,
    /// The uses of its other parts, which are only read.
    pub reads: Vec<&'a Usage>,
}

impl<'a> Family<'a> {
    /// Groups `grants`, and moves the uses that belong with them out of `reads`.
    pub fn of(grants: &'a [Grant<'a>], reads: &mut Vec<&'a Usage>) -> Vec<Self> {
        let mut families: Vec<Self> = Vec::new();
        for grant in grants {
            let is_handle = grant.uses[0].handle().is_some();
            let whole = if is_handle { grant.place.prefix(0) } else { grant.place.before_subscripts() };
            if let Some(family) = families.iter_mut().find(|family| family.whole == whole) {
                family.grants.push(grant);
            } else {
                let reads = reads.extract_if(.., |usage| usage.place.starts_with(&whole)).collect();
                families.push(Self { whole, grants: vec![grant], reads });
            }
        }
        families
    }

    fn read_places(&self) -> Vec<Place> {
        rights::outermost_places(self.reads.iter().copied().filter(|usage| usage.is_real()))
    }

    /// The parts that are written, and then those that are read.
    fn places(&self) -> Vec<Place> {
        self.grants.iter().map(|grant| grant.place.clone()).chain(self.read_places()).collect()
    }
}

/// The variables that hold the subscripts on the way to a family's parts.
struct Subscripts(Vec<(Expr, Ident)>);

impl Subscripts {
    fn of(&self, subscript: &Expr) -> &Ident {
        &self.0.iter().find(|(known, _)| known == subscript).expect("every subscript was evaluated").1
    }
}

impl<'a> Emitter<'_, 'a> {
    pub(super) fn family(&mut self, family: &Family<'a>) {
        let first = family.grants[0].uses[0];
        let terms: Vec<_> = family.grants.iter().map(|grant| self.terms(grant)).collect();
        if let (None, [Terms { loan, wrap, .. }], []) = (first.handle(), &terms[..], &family.reads[..]) {
            self.borrow(loan, &family.grants[0].written());
            return self.granted.setup.extend(wrap.clone());
        }
        let subscripts = self.evaluate_subscripts(family);
        self.keep_apart(family, &subscripts);
        let whole = self.cx.fresh("loan");
        match first.handle() {
            Some(handle) => self.lease(&whole, handle, family, &terms, &subscripts),
            None => self.borrow(&whole, &first.prefix(family.whole.steps.len())),
        }
        for (grant, Terms { wrap, loan, .. }) in family.grants.iter().zip(&terms) {
            let part = self.project(&whole, family, &grant.place, &subscripts);
            self.granted.setup.extend(quote!(let #loan = #part; #wrap));
        }
        for place in family.read_places() {
            let part = self.project(&whole, family, &place, &subscripts);
            let (loan, name) = (self.cx.fresh("loan"), self.cx.alias(&place));
            self.granted.setup.extend(quote!(let #loan = #part; let #name: &_ = unsafe { #loan.shared() };));
            for &usage in family.reads.iter().filter(|usage| usage.place.starts_with(&place)) {
                self.redirect(usage, place.steps.len(), &name);
            }
        }
    }

    /// Binds `loan` to a place of the encountering thread.
    fn borrow(&mut self, loan: &Ident, written: &Place) {
        let (runtime, place) = (self.cx.runtime(), uses::writable(self.cx, written));
        let (check, kept) = (checks::sent_to_threads(self.cx, &place), self.cx.fresh("kept"));
        let borrow = quote::quote_spanned!(at(&place)=> #runtime::sharing::Loan::of(&mut #place));
        self.granted.setup.extend(quote!(#check let #loan = #borrow; let #kept = #loan.keep();));
    }

    /// Binds `loan` to a handle's place, under one lease for all the rights on its parts.
    fn lease(&mut self, loan: &Ident, handle: &Ident, family: &Family<'a>, terms: &[Terms], subscripts: &Subscripts) {
        let (runtime, lease, stage) = (self.cx.runtime(), self.cx.fresh("lease"), self.stage);
        let right = match terms {
            [terms] if family.grants[0].place == family.whole => terms.right.clone(),
            _ => {
                let digest = described(stage.digest.clone(), terms.iter().flat_map(|terms| &terms.descriptions));
                let subscripts = subscripts.0.iter().map(|(_, variable)| variable);
                quote!(#runtime::sharing::Right::Construct(#digest #(.and(#subscripts as u64))*))
            }
        };
        let (site, may_wait, writes) = (stage.site, stage.may_wait, terms.iter().map(|terms| &terms.writes));
        self.granted.setup.extend(quote!(let #lease = #handle.lease(#site, #right, #(#writes)||*, #may_wait);));
        self.granted.setup.extend(checks::apart(handle, &family.grants, &family.read_places()));
        self.granted.setup.extend(quote!(let #loan = #lease.loan();));
        self.granted.leases.push(lease);
    }

    fn evaluate_subscripts(&mut self, family: &Family<'a>) -> Subscripts {
        let mut known = Subscripts(Vec::new());
        for subscript in family.places().iter().flat_map(parts::subscripts) {
            if known.0.iter().all(|(earlier, _)| earlier != subscript) {
                let variable = self.cx.fresh("subscript");
                let value =
                    handles::evaluate(self.cx, subscript, self.stage.site).unwrap_or_else(|_| subscript.clone());
                self.granted.invariants.extend(quote!(let #variable: usize = #value;));
                known.0.push((subscript.clone(), variable));
            }
        }
        known
    }

    /// Panics if a written part, such as `levels[k].u`, turns out to be another, such as `levels[j].u`.
    fn keep_apart(&mut self, family: &Family<'a>, subscripts: &Subscripts) {
        let (runtime, places) = (self.cx.runtime(), family.places());
        let blame = blame(self.cx, self.stage.site, &family.whole);
        for (number, written) in places.iter().enumerate().take(family.grants.len()) {
            for pairs in places[number + 1..].iter().filter_map(|other| parts::overlap(written, other)) {
                let (ours, theirs): (Vec<_>, Vec<_>) =
                    pairs.iter().map(|(ours, theirs)| (subscripts.of(ours), subscripts.of(theirs))).unzip();
                self.granted
                    .setup
                    .extend(quote!(#runtime::sharing::keep_apart(&[#(#ours),*], &[#(#theirs),*], #blame);));
            }
        }
    }

    /// The loan of `part`, from that of the `whole`.
    fn project(&mut self, whole: &Ident, family: &Family<'a>, part: &Place, subscripts: &Subscripts) -> TokenStream {
        if *part == family.whole {
            return quote!(#whole);
        }
        let (runtime, site) = (self.cx.runtime(), self.stage.site);
        let (spot, name) = (self.cx.fresh("spot"), self.cx.describe(&part.before_subscripts()));
        let evaluated = |step: &Step| match step {
            Step::Index(subscript) => Step::Index(Place::from(subscripts.of(subscript).clone()).to_expr().into()),
            _ => step.clone(),
        };
        let steps = part.steps[family.whole.steps.len()..].iter().map(evaluated);
        let steps = steps.map(|step| atomic::narrow(self.cx, &spot, &step, &parse_quote!(#site), &name));
        quote!({
            #[allow(unused_imports)]
            use #runtime::atomic::Direct as _;
            let #spot = unsafe { #runtime::atomic::Spot::from_raw(#whole.as_ptr()) };
            #(let #spot = #steps;)*
            unsafe { #whole.part(#spot.as_ptr()) }
        })
    }
}
