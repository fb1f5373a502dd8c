//! The items of `map`, `to` and `from` clauses.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, Expr, Path, Result};

use super::borrow::Need;
use crate::analysis::expressions::{bare_key_mut, bare_mut, unwrapped};
use crate::context::Context;
use crate::syntax::{ClauseIterator, Construct, Kind, MapType, Place, Step};

/// The runtime's `Rule`.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Rule {
    pub to: bool,
    pub from: bool,
    pub always: bool,
    pub present: bool,
    pub close: bool,
    pub delete: bool,
    pub implicit: bool,
    pub private: bool,
}

impl Rule {
    pub fn implicit() -> Self {
        Self { to: true, from: true, implicit: true, ..Self::default() }
    }

    pub fn firstprivate() -> Self {
        Self { to: true, private: true, ..Self::default() }
    }

    pub fn tokens(self, runtime: &Path) -> TokenStream {
        let Self { to, from, always, present, close, delete, implicit, private } = self;
        quote!(#runtime::mapping::Rule {
            to: #to, from: #from, always: #always, present: #present, close: #close, delete: #delete,
            implicit: #implicit, private: #private,
        })
    }
}

/// One place, with what all the clauses that name it say.
#[derive(Clone)]
pub struct Listed {
    pub place: Place,
    pub rule: Rule,
    pub mapper: Option<Path>,
    pub iterators: Vec<ClauseIterator>,
}

impl Listed {
    /// The items of a construct, each whole before its parts.
    pub fn all(cx: &Context, construct: &Construct) -> Result<Vec<Self>> {
        let (kind, mut items) = (construct.kind(), Vec::<Self>::new());
        for map in construct.leaf(kind).maps() {
            let refuse =
                |problem: &str| Err(Error::new(map.place.span(), format!("`{}` {problem}", cx.describe(map.place))));
            let map_type = map.map_type.unwrap_or(MapType::Tofrom);
            if let Some(allowed) = other_map_types(kind, map_type) {
                return refuse(&format!(
                    "cannot be mapped `{map_type}` by `{}`, which takes {allowed}",
                    construct.directive.name
                ));
            }
            if kind != Kind::TargetUpdate
                && map.place.steps.iter().filter_map(Section::of).any(|it| it.stride.is_some())
            {
                return refuse("has a stride, but a mapped section is contiguous; only `target_update!` takes strides");
            }
            let is_same =
                |item: &Self| item.place == *map.place && item.iterators.is_empty() && map.iterators.is_empty();
            let index = items.iter().position(is_same).unwrap_or_else(|| {
                let (place, iterators) = (map.place.clone(), map.iterators.to_vec());
                items.push(Self { place, rule: Rule::default(), mapper: map.mapper.cloned(), iterators });
                items.len() - 1
            });
            let Self { rule, mapper, .. } = &mut items[index];
            if mapper.as_ref() != map.mapper {
                return refuse("is listed twice with different mappers; choose one");
            }
            rule.to |= matches!(map_type, MapType::To | MapType::Tofrom) && kind != Kind::TargetExitData;
            rule.from |= matches!(map_type, MapType::From | MapType::Tofrom) && kind != Kind::TargetEnterData;
            rule.delete |= map_type == MapType::Delete;
            rule.always |= map.always;
            rule.present |= map.present;
            rule.close |= map.close;
            if kind == Kind::TargetUpdate && rule.to && rule.from {
                return refuse("is in both `to` and `from`; keep the one that names the stale copy's side");
            }
        }
        items.sort_by_key(|item| item.place.steps.len());
        Ok(items)
    }

    /// The borrow that copying the item back takes. `tofrom` is the default, so it also accepts what cannot change.
    pub fn need_to_return(&self) -> Need {
        if self.rule.to { Need::Return } else { Need::Write }
    }

    /// `code`, once for each value of the `iterator` modifier.
    pub fn for_each_iteration(&self, code: TokenStream) -> TokenStream {
        let wrap = |code, ClauseIterator { name, range }: &ClauseIterator| quote!(for #name in #range { #code });
        self.iterators.iter().rev().fold(code, wrap)
    }

    /// Evaluates the subscripts once, by statements that it appends to `setup`.
    pub fn settle(&self, cx: &mut Context, setup: &mut TokenStream) -> Place {
        let mut place = self.place.clone();
        let mut hoist = |value: &mut Expr| {
            let variable = cx.fresh("subscript");
            setup.extend(quote!(let #variable = ::core::clone::Clone::clone(&(#value));));
            *value = syn::parse_quote!(::core::clone::Clone::clone(&#variable));
        };
        for step in place.steps.iter_mut().filter(|_| self.iterators.is_empty()) {
            let Step::Index(subscript) = step else { continue };
            match bare_mut(bare_key_mut(subscript)) {
                Expr::Range(range) => range.start.iter_mut().chain(&mut range.end).for_each(|bound| hoist(bound)),
                subscript => hoist(subscript),
            }
        }
        place
    }
}

/// What the directive takes, if not `map_type`.
fn other_map_types(kind: Kind, map_type: MapType) -> Option<&'static str> {
    use MapType::{Alloc, Delete, From, Release, To};
    match (kind, map_type) {
        (Kind::Target | Kind::TargetData, Release | Delete) => Some("`to`, `from`, `tofrom` or `alloc`"),
        (Kind::TargetEnterData, From | Release | Delete) => Some("`to` or `alloc`"),
        (Kind::TargetExitData, To | Alloc) => Some("`from`, `release` or `delete`"),
        _ => None,
    }
}

/// A subscript that is spelt as a range, perhaps with `step_by`.
pub struct Section {
    pub range: syn::ExprRange,
    pub stride: Option<Expr>,
}

impl Section {
    pub fn of(step: &Step) -> Option<Self> {
        let Step::Index(subscript) = step else { return None };
        match unwrapped(subscript) {
            Expr::Range(range) => Some(Self { range: range.clone(), stride: None }),
            Expr::MethodCall(call) if call.method == "step_by" && call.args.len() == 1 => {
                let Expr::Range(range) = unwrapped(&call.receiver) else { return None };
                Some(Self { range: range.clone(), stride: call.args.first().cloned() })
            }
            _ => None,
        }
    }
}

/// Whether `place` is like `self.u[lo..hi]`.
pub fn is_contiguous_section(place: &Place) -> bool {
    let subscripts = &place.steps[place.before_subscripts().steps.len()..];
    matches!(subscripts, [step] if Section::of(step).is_some_and(|section| section.stride.is_none()))
}
