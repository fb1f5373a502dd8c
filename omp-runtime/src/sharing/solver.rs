//! Decides whether a linear equation has a solution in bounded integers, erring towards yes.

use arrayvec::ArrayVec;

/// Enough for both sides of a subscript with eight loop variables and eight terms.
const UNKNOWNS: usize = 32;

/// The values tried before giving up. Subscripts of rows, columns and tiles need about two for each unknown.
const BUDGET: u32 = 256;

/// `factor` times a number in `0..=span`.
#[derive(Clone, Copy)]
struct Unknown {
    factor: i64,
    span: i64,
}

/// A sum of unknowns that is to equal `target`. The caller keeps every sum below 2^62.
#[derive(Clone)]
pub(super) struct Equation {
    /// By falling factor.
    unknowns: ArrayVec<Unknown, UNKNOWNS>,
    target: i64,
    is_empty: bool,
}

impl Equation {
    pub(super) fn new(target: i64) -> Self {
        Self { unknowns: ArrayVec::new(), target, is_empty: false }
    }

    /// Adds `factor` times a number in `low..=high`.
    pub(super) fn add(&mut self, factor: i64, low: i64, high: i64) {
        self.is_empty |= low > high;
        self.target -= factor * if factor < 0 { high } else { low };
        if factor == 0 || low >= high {
            return;
        }
        let added = Unknown { factor: factor.abs(), span: high - low };
        let place = self.unknowns.iter().take_while(|known| known.factor > added.factor).count();
        match self.unknowns.get_mut(place) {
            Some(known) if known.factor == added.factor => known.span += added.span,
            _ => self.unknowns.insert(place, added),
        }
    }

    pub(super) fn may_be_solved(&self) -> bool {
        if self.is_empty {
            return false;
        }
        // Each level holds the value being tried for one unknown, and the least that is worth trying.
        let mut levels = ArrayVec::<(i64, i64), UNKNOWNS>::new();
        let mut rest = self.target;
        for _ in 0..BUDGET {
            let Some((next, smaller)) = self.unknowns[levels.len()..].split_first() else { return rest == 0 };
            let room: i64 = smaller.iter().map(|unknown| unknown.factor * unknown.span).sum();
            let divisor = smaller.iter().fold(next.factor, |divisor, unknown| gcd(divisor, unknown.factor));
            let most = rest.div_euclid(next.factor).min(next.span);
            let least = (-(room - rest).div_euclid(next.factor)).max(0);
            if rest % divisor == 0 && least <= most {
                levels.push((most, least));
                rest -= most * next.factor;
                continue;
            }
            loop {
                let Some((tried, least)) = levels.pop() else { return false };
                let factor = self.unknowns[levels.len()].factor;
                if tried > least {
                    levels.push((tried - 1, least));
                    rest += factor;
                    break;
                }
                rest += tried * factor;
            }
        }
        true
    }
}

fn gcd(mut a: i64, mut b: i64) -> i64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_trying_every_value() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let target = random.i64(-60..60);
            let (mut equation, mut sums) = (Equation::new(target), vec![0]);
            for _ in 0..random.usize(0..4) {
                let (factor, low) = (random.i64(-20..=20), random.i64(-3..3));
                let high = low + random.i64(-1..5);
                equation.add(factor, low, high);
                sums = sums.iter().flat_map(|sum| (low..=high).map(move |value| sum + factor * value)).collect();
            }
            assert_eq!(equation.may_be_solved(), sums.contains(&target));
        }
    }
}
