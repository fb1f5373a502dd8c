//! Closed sets of words, and the message for a word outside its set.

use proc_macro2::Span;
use syn::Error;

/// An enum whose variants are each spelt as one word.
pub trait Keyword: Copy + 'static {
    /// Every variant.
    const ALL: &[Self];
    /// The spelling of every variant.
    const NAMES: &[&str];

    /// How the user spells this variant.
    fn name(self) -> &'static str;

    /// The variant with this spelling.
    fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|keyword| keyword.name() == name)
    }
}

/// Declares an enum and its [`Keyword`] spellings.
macro_rules! keywords {
    ($(#[$doc:meta])* pub enum $enum:ident { $($(#[$variant_doc:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $enum {
            $($(#[$variant_doc])* $variant,)*
        }

        impl $crate::syntax::Keyword for $enum {
            const ALL: &[Self] = &[$(Self::$variant),*];
            const NAMES: &[&str] = &[$($name),*];

            fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }
        }

        impl std::fmt::Display for $enum {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str($crate::syntax::Keyword::name(*self))
            }
        }
    };
}
pub(super) use keywords;

/// The candidate that `word` most likely misspells.
pub fn closest<'a>(word: &str, candidates: &[&'a str]) -> Option<&'a str> {
    let word = word.to_lowercase();
    let distances = candidates.iter().map(|candidate| (strsim::osa_distance(&word, candidate), *candidate));
    let (distance, candidate) = distances.min_by_key(|(distance, _)| *distance)?;
    (distance < word.len() && distance <= word.len().div_ceil(3).min(3)).then_some(candidate)
}

/// Joins words as "`a`, `b` or `c`".
pub fn one_of(words: &[&str]) -> String {
    match words {
        [] => "nothing".to_owned(),
        [word] => format!("`{word}`"),
        [words @ .., last] => format!("`{}` or `{last}`", words.join("`, `")),
    }
}

/// The error for a `word` that is none of the `candidates`, with a suggestion where one is close.
pub fn unknown(span: Span, what: &str, word: &str, candidates: &[&str]) -> Error {
    let help = match closest(word, candidates) {
        Some(candidate) => format!("did you mean `{candidate}`?"),
        None => format!("expected {}", one_of(candidates)),
    };
    Error::new(span, format!("unknown {what} `{word}`; {help}"))
}
