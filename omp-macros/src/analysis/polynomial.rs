//! Integer expressions as sums of products, so that subscripts can be compared and taken apart.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::ops::{Add, Mul, Neg, Sub};
use std::rc::Rc;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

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
pub struct Polynomial {
    products: BTreeMap<Vec<Symbol>, i64>,
    spelling: Spelling,
}

/// The last operation that made a polynomial, with its operands. It has no part in comparisons.
#[derive(Clone, Debug, Default)]
struct Spelling(Option<Rc<(&'static str, Polynomial, Polynomial)>>);

impl Ord for Spelling {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

impl PartialOrd for Spelling {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Spelling {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Spelling {}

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
        Self { products: sum, spelling: Spelling::default() }
    }
}

impl Polynomial {
    /// The number of products and of symbols in them.
    pub fn size(&self) -> usize {
        self.products.keys().map(|product| product.len() + 1).sum()
    }

    /// Whether an operator made it.
    pub fn is_computed(&self) -> bool {
        self.spelling.0.is_some()
    }

    pub fn is_zero(&self) -> bool {
        self.products.is_empty()
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.products.keys().all(Vec::is_empty).then(|| self.constant())
    }

    pub fn constant(&self) -> i64 {
        self.products.get(&Vec::new()).copied().unwrap_or(0)
    }

    pub fn symbols(&self) -> impl Iterator<Item = Symbol> {
        self.products.keys().flatten().copied()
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
        self.products
            .iter()
            .filter(|(product, _)| product.contains(&variable))
            .map(|(it, &k)| (without(it), k))
            .collect()
    }

    /// The part that does not vary.
    pub fn base(&self) -> Polynomial {
        self.products.clone().into_iter().filter(|(product, _)| !product.iter().any(|symbol| symbol.varies())).collect()
    }

    /// Whether each product plainly has the one product of `divisor` as a factor.
    pub fn is_multiple_of(&self, divisor: &Polynomial) -> bool {
        let divides = |(small, by): (&Vec<Symbol>, &i64), (large, coefficient): (&Vec<Symbol>, &i64)| {
            coefficient.checked_rem(*by) == Some(0) && small.iter().all(|symbol| large.contains(symbol))
        };
        divisor.products.len() == 1
            && self.products.iter().all(|product| divisor.products.iter().all(|small| divides(small, product)))
    }

    /// An `i64` expression, given one for each symbol.
    pub fn to_tokens(&self, symbol: &dyn Fn(Symbol) -> TokenStream) -> TokenStream {
        let product = |(product, coefficient): (&Vec<Symbol>, &i64)| {
            let coefficient = (*coefficient != 1 || product.is_empty()).then(|| quote!(#coefficient));
            let factors = coefficient.into_iter().chain(product.iter().map(|&it| symbol(it)));
            factors.reduce(|a, b| quote!(::core::primitive::i64::wrapping_mul(#a, #b))).unwrap_or_default()
        };
        let sum = self.products.iter().map(product).reduce(|a, b| quote!(::core::primitive::i64::wrapping_add(#a, #b)));
        sum.unwrap_or_else(|| quote!(0i64))
    }

    /// [`Self::to_tokens`] in the form that it was computed in, so that LLVM knows it for the user's own expression.
    pub fn to_tokens_as_written(&self, symbol: &dyn Fn(Symbol) -> TokenStream) -> TokenStream {
        let keeps_variables =
            |operand: &Self| operand.variables().iter().all(|it| self.symbols().any(|own| own == *it));
        match self.spelling.0.as_deref() {
            // A variable that cancels out may have no value here.
            Some((operation, left, right)) if keeps_variables(left) && keeps_variables(right) => {
                let (left, right) = (left.to_tokens_as_written(symbol), right.to_tokens_as_written(symbol));
                let operation = format_ident!("{operation}");
                quote!(::core::primitive::i64::#operation(#left, #right))
            }
            _ => self.to_tokens(symbol),
        }
    }

    fn spelt(self, operation: &'static str, left: Self, right: Self) -> Self {
        Self { spelling: Spelling(Some(Rc::new((operation, left, right)))), ..self }
    }
}

impl Add for Polynomial {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let sum = Self::from_iter(self.products.clone().into_iter().chain(other.products.clone()));
        sum.spelt("wrapping_add", self, other)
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
        (self.clone() + -other.clone()).spelt("wrapping_sub", self, other)
    }
}

impl Mul for Polynomial {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let pairs = self.products.iter().flat_map(|left| other.products.iter().map(move |right| (left, right)));
        let product = Self::from_iter(pairs.map(|((a, j), (b, k))| ([&a[..], b].concat(), j.wrapping_mul(*k))));
        product.spelt("wrapping_mul", self, other)
    }
}
