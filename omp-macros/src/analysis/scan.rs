//! What may cross `scan!`. Its sides run as two loops, the input first, and the second side repeats the `let`s that
//! it needs.

use quote::ToTokens;
use syn::{Error, Pat, Result, Stmt, parse_quote};

use super::bindings;
use super::uses::{self, Level, Role, Usage};
use crate::context::Context;
use crate::syntax::Place;
use crate::walk::Access;

/// The body of a loop with a scan.
pub struct Sides<'a> {
    pub before: &'a [Stmt],
    pub after: &'a [Stmt],
    /// The positions in `before` of the `let`s that `after` repeats.
    pub repeated: &'a [usize],
    pub scanned: &'a [Place],
    pub is_inclusive: bool,
}

fn writes(usage: &Usage) -> bool {
    usage.effect() == Level::Write || usage.effect() == Level::Maybe && usage.role == Role::Statement
}

fn meet(a: &Usage, b: &Usage) -> bool {
    !a.measures() && !b.measures() && a.place.before_subscripts().nests_with(&b.place.before_subscripts())
}

impl Sides<'_> {
    /// Refuses a body that would mean something else as two loops.
    pub fn check(&self, cx: &mut Context) -> Result<()> {
        let mut uses_in = |statements: &[Stmt]| uses::collect(cx, &mut [&mut parse_quote!({ #(#statements)* })]);
        let all = uses_in(&[self.before, self.after].concat());
        let starts: Vec<_> = (0..=self.before.len()).map(|end| uses_in(&self.before[..end]).len()).collect();
        let (before, after) = all.split_at(starts[self.before.len()]);
        for &position in self.repeated {
            self.check_repeated(position, &before[starts[position]..starts[position + 1]], before)?;
        }
        let is_lost = |later: &&Usage| {
            let is_first = !after.iter().take_while(|it| it.number < later.number).any(|it| meet(it, later));
            before.iter().filter(|earlier| meet(earlier, later)).any(|earlier| match earlier.is_element() {
                true => !self.is_inclusive && (writes(earlier) || writes(later)),
                false => {
                    let assigns = |it: &Usage| it.access == Access::Assign && it.constructs().next().is_none();
                    assigns(earlier) && is_first && !assigns(later)
                }
            })
        };
        let Some(usage) = after.iter().filter(|it| !self.is_scanned(it)).find(is_lost) else { return Ok(()) };
        let name = cx.describe(&usage.place.before_subscripts());
        let message = format!(
            "`{name}` is written on one side of `scan!` and used on the other, and the sides run as two loops; \
             compute the value in a `let` at the start of the body"
        );
        Err(Error::new(usage.place.span(), message))
    }

    fn is_scanned(&self, usage: &Usage) -> bool {
        self.scanned.iter().any(|place| place.nests_with(&usage.place))
    }

    /// Checks that the `let` at `position`, which makes the `own` uses among `before`, gives the same value again.
    fn check_repeated(&self, position: usize, own: &[Usage], before: &[Usage]) -> Result<()> {
        let Stmt::Local(local) = &self.before[position] else { return Ok(()) };
        let is_stale = |usage: &Usage| {
            let comes_between = |other: &&Usage| match self.is_inclusive {
                true => own.iter().all(|it| it.number != other.number),
                false => other.number < own[0].number,
            };
            self.is_scanned(usage)
                || !usage.is_element() && usage.effect() == Level::Write
                || before.iter().filter(comes_between).any(|other| writes(other) && meet(other, usage))
        };
        let name = match (bindings::mutable_in(&local.pat), &local.pat) {
            (Some(name), _) => name.to_token_stream(),
            _ if !own.iter().any(is_stale) => return Ok(()),
            (_, Pat::Type(typed)) => typed.pat.to_token_stream(),
            (_, pattern) => pattern.to_token_stream(),
        };
        let message = format!(
            "`{name}` cannot be carried across `scan!`, since the second side computes it again and might get another \
             value; make it immutable, and compute it from what the first side leaves unchanged"
        );
        Err(Error::new_spanned(&local.pat, message))
    }
}
