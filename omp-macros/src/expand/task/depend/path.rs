//! Subscripts as the runtime takes them: `t[i][j]` is `t[(i, (j, ()))]`.

use syn::{Expr, ExprCall, ExprTuple, parse_quote};

use crate::context::Context;
use crate::syntax::{Place, Step};
use crate::walk::Use;

const MEASURE: &str = "Measure";

/// The subscripts that follow the first `start` steps of `place`, and the number of steps after the last of them. A
/// path that an outer task wrote is taken apart again.
pub fn subscripts(place: &Place, start: usize) -> (Vec<Expr>, usize) {
    let indices =
        place.steps[start..].iter().map_while(|step| if let Step::Index(it) = step { Some(&**it) } else { None });
    let lists: Vec<_> = indices.map(|index| unpack(index).unwrap_or_else(|| vec![index.clone()])).collect();
    (lists.concat(), start + lists.len())
}

fn unpack(path: &Expr) -> Option<Vec<Expr>> {
    match path {
        Expr::Tuple(ExprTuple { elems, .. }) if elems.is_empty() => Some(Vec::new()),
        Expr::Tuple(ExprTuple { elems, .. }) if elems.len() == 2 => {
            Some([vec![elems[0].clone()], unpack(&elems[1])?].concat())
        }
        Expr::Call(ExprCall { func, args, .. }) if args.len() == 1 => match &**func {
            Expr::Path(it) if it.path.segments.last()?.ident == MEASURE => unpack(&args[0]),
            _ => None,
        },
        _ => None,
    }
}

pub fn pack(subscripts: &[Expr]) -> Expr {
    subscripts.iter().rfold(parse_quote!(()), |rest, subscript| parse_quote!((#subscript, #rest)))
}

/// How many of the subscripts a path takes: at most `depth`, and none after a range.
pub fn reach(subscripts: &[Expr], depth: usize) -> usize {
    let range = subscripts.iter().position(|subscript| matches!(subscript, Expr::Range(_)));
    range.map_or(subscripts.len(), |position| position + 1).min(depth)
}

/// Replaces the variable, which ends after `start` steps, and its first `taken` subscripts by what `base` makes of those.
pub fn replace(found: &mut Use<'_>, start: usize, taken: usize, base: impl FnOnce(&[Expr]) -> Expr) {
    // The subscripts may have been rewritten since the use was found.
    let (subscripts, end) = subscripts(&Place::from_any_expr(found.expr), start);
    let first = Place::from_any_expr(&base(&subscripts[..taken]));
    let place = subscripts[taken..].iter().fold(first, |place, it| place.then(Step::Index(it.clone().into())));
    found.replace_prefix(end, place.to_expr());
}

/// Makes a use go through `table`, a ledger or a view, whose dependences have at most `depth` subscripts.
pub fn look_up(cx: &Context, found: &mut Use<'_>, start: usize, depth: usize, table: &syn::Ident) {
    let (subscripts, end) = subscripts(&found.place, start);
    let taken = reach(&subscripts, depth);
    let is_container = taken < depth && !matches!(subscripts.last(), Some(Expr::Range(_)));
    let measures = super::super::variable::measures(found) && end == found.place.steps.len() && is_container;
    let (runtime, measure) = (cx.runtime(), syn::Ident::new(MEASURE, proc_macro2::Span::call_site()));
    replace(found, start, taken, |subscripts| {
        let path = pack(subscripts);
        if measures { parse_quote!(#table[#runtime::task::#measure(#path)]) } else { parse_quote!(#table[#path]) }
    });
}
