//! Integer expressions as sums of products, so that subscripts can be compared and taken apart.

use std::collections::BTreeMap;
use std::ops::{Add, Mul, Neg, Sub};

use proc_macro2::TokenStream;
use quote::quote;

/// Something that a subscript is built from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Symbol {
    /// A value that no iteration changes.
    Invariant(usize),
    /// A variable of the parallel loop, or the thread's number.
    Parallel(usize),
    /// How far an inner loop has got.
    Counter(usize),
    /// Anything else.
    Unknown(usize),
}

impl Symbol {
    fn varies(self) -> bool {
        !matches!(self, Symbol::Invariant(_))
    }
}

/// A coefficient for each sorted product of symbols. Arithmetic wraps, as the runtime's does.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Polynomial(BTreeMap<Vec<Symbol>, i64>);

impl From<i64> for Polynomial {
    fn from(value: i64) -> Self {
        Self::from_iter([(Vec::new(), value)])
    }
}

impl From<Symbol> for Polynomial {
    fn from(symbol: Symbol) -> Self {
        Self::from_iter([(vec![symbol], 1)])
    }
}

impl FromIterator<(Vec<Symbol>, i64)> for Polynomial {
    fn from_iter<I: IntoIterator<Item = (Vec<Symbol>, i64)>>(products: I) -> Self {
        let mut sum = BTreeMap::new();
        for (mut product, coefficient) in products {
            product.sort();
            let entry: &mut i64 = sum.entry(product).or_default();
            *entry = entry.wrapping_add(coefficient);
        }
        sum.retain(|_, coefficient| *coefficient != 0);
        Self(sum)
    }
}

impl Polynomial {
    /// The number of products and of symbols in them.
    pub fn size(&self) -> usize {
        self.0.keys().map(|product| product.len() + 1).sum()
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.0.keys().all(Vec::is_empty).then(|| self.constant())
    }

    pub fn constant(&self) -> i64 {
        self.0.get(&Vec::new()).copied().unwrap_or(0)
    }

    pub fn symbols(&self) -> impl Iterator<Item = Symbol> {
        self.0.keys().flatten().copied()
    }

    pub fn is_invariant(&self) -> bool {
        !self.symbols().any(Symbol::varies)
    }

    pub fn is_known(&self) -> bool {
        !self.symbols().any(|symbol| matches!(symbol, Symbol::Unknown(_)))
    }

    /// The symbols that vary, each once.
    pub fn variables(&self) -> Vec<Symbol> {
        let mut variables: Vec<_> = self.symbols().filter(|symbol| symbol.varies()).collect();
        variables.sort();
        variables.dedup();
        variables
    }

    /// What multiplies `variable`, in a polynomial that is linear in its variables.
    pub fn factor_of(&self, variable: Symbol) -> Polynomial {
        let without = |product: &Vec<Symbol>| product.iter().copied().filter(|&symbol| symbol != variable).collect();
        self.0.iter().filter(|(product, _)| product.contains(&variable)).map(|(it, &k)| (without(it), k)).collect()
    }

    /// The part that does not vary.
    pub fn base(&self) -> Polynomial {
        self.0.clone().into_iter().filter(|(product, _)| !product.iter().any(|symbol| symbol.varies())).collect()
    }

    /// Whether each product plainly has the one product of `divisor` as a factor.
    pub fn is_multiple_of(&self, divisor: &Polynomial) -> bool {
        let divides = |(small, by): (&Vec<Symbol>, &i64), (large, coefficient): (&Vec<Symbol>, &i64)| {
            coefficient.checked_rem(*by) == Some(0) && small.iter().all(|symbol| large.contains(symbol))
        };
        divisor.0.len() == 1 && self.0.iter().all(|product| divisor.0.iter().all(|small| divides(small, product)))
    }

    /// An `i64` expression, given one for each symbol.
    pub fn to_tokens(&self, symbol: &dyn Fn(Symbol) -> TokenStream) -> TokenStream {
        let product = |(product, coefficient): (&Vec<Symbol>, &i64)| {
            let coefficient = (*coefficient != 1 || product.is_empty()).then(|| quote!(#coefficient));
            let factors = coefficient.into_iter().chain(product.iter().map(|&it| symbol(it)));
            factors.reduce(|a, b| quote!(::core::primitive::i64::wrapping_mul(#a, #b))).unwrap_or_default()
        };
        let sum = self.0.iter().map(product).reduce(|a, b| quote!(::core::primitive::i64::wrapping_add(#a, #b)));
        sum.unwrap_or_else(|| quote!(0i64))
    }
}

impl Add for Polynomial {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.0.into_iter().chain(other.0).collect()
    }
}

impl Neg for Polynomial {
    type Output = Self;

    fn neg(self) -> Self {
        self * Self::from(-1)
    }
}

impl Sub for Polynomial {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Polynomial {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let pairs = self.0.iter().flat_map(|left| other.0.iter().map(move |right| (left, right)));
        pairs.map(|((a, j), (b, k))| ([&a[..], b].concat(), j.wrapping_mul(*k))).collect()
    }
}
