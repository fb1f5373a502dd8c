use quote::{ToTokens, quote};
use syn::{Block, parse_quote};

use super::*;
use crate::context::facade;
use crate::lower::lower;

fn lowered(mut block: Block) -> (Context, Expr) {
    let mut cx = Context::new(parse_quote!(fn test()), facade());
    lower(&mut cx, &mut block);
    assert!(!cx.has_errors());
    (cx, parse_quote!(#block))
}

/// Each outer use, as its place and the first word of its access.
fn uses(block: Block) -> String {
    let (mut cx, mut body) = lowered(block);
    let mut uses = Vec::new();
    outer_uses(&mut cx, &mut body, |_, found, _| {
        let access = format!("{:?}", found.access);
        uses.push(format!("{} {}", found.place, access.split('(').next().unwrap()));
    });
    uses.join(", ")
}

#[test]
fn each_use_has_its_access() {
    assert_eq!(
        uses(parse_quote!({
            (a[i].x, b) = f(&c, &mut d);
            e += self.v.len();
            for _ in g {}
            let Some(ref mut y) = h else { m::K };
        })),
        "i Read, a[i].x Assign, b Assign, f Call, c Borrow, d BorrowMut, e CompoundAssign, self.v Method, \
         g Iterate, h BorrowMut"
    );
}

#[test]
fn bindings_end_with_their_scope() {
    assert_eq!(
        uses(parse_quote!({
            let a = a;
            if let Some(b) = a {
                b
            } else {
                b
            };
            match a {
                None => None,
                c if c => c,
            };
            (|d| d)(d);
            fn nested() -> u8 {
                hidden
            }
        })),
        "a Read, b Read, None Read, d Read"
    );
}

#[test]
fn macro_arguments_are_uses() {
    assert_eq!(
        uses(parse_quote!({
            writeln!(w, "{{a}} {b:c$.d$} {e} {0}", f, e = g);
            count!(h[0]; 1);
            matches!(i, Some(j) if j > k);
            custom!(l => x.m, n::o, 'p);
            stringify!(q);
        })),
        "w Method, f Borrow, g Borrow, b FormatCapture, d FormatCapture, c FormatCapture, h[0] MacroArgument, \
         i Borrow, k Read, l Opaque, x Opaque"
    );
}

#[test]
fn clauses_are_walked_in_their_own_scope() {
    assert_eq!(
        uses(parse_quote!({
            #[omp::parallel_for(if(a), disjoint(b[perm[i]]))]
            for i in c {
                omp::taskwait!(depend(iterator(k = d), in: e[k]));
            }
        })),
        "a Read, perm[i] Read, b[perm[i]] Listed, c Iterate, d Iterate, e[k] Listed"
    );
}

#[test]
fn a_rewrite_reaches_every_spelling_of_a_use() {
    let (mut cx, mut body) = lowered(parse_quote!({
        a[a.len()] = S { a };
        println!("{a}");
        custom!(=> a);
    }));
    outer_uses(&mut cx, &mut body, |_, mut found, _| found.replace_prefix(0, parse_quote!(*a)));
    let expected = quote!({
        (*a)[(*a).len()] = S { a: *a };
        println!("{a}", a = *a);
        custom!(=> (*a));
    });
    assert_eq!(body.to_token_stream().to_string().replace(' ', ""), expected.to_string().replace(' ', ""));
}

#[test]
fn only_jumps_that_leave_the_code_are_exits() {
    let (mut cx, mut body) = lowered(parse_quote!({
        'inner: loop {
            break;
            continue 'inner;
            break 'outer;
            f()?;
        }
        let _ = || return;
        continue;
        return g().await;
    }));
    let mut found = Vec::new();
    exits(&mut cx, &mut body, |_, exit, _, _| found.push(exit));
    let outer = Some(parse_quote!('outer));
    assert_eq!(found, [Exit::Break(outer), Exit::Try, Exit::Continue(None), Exit::Await, Exit::Return]);
}
