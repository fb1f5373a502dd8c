//! Seeded random directives go through every stage, which must neither panic nor emit what does not parse.

use std::panic::catch_unwind;

use fastrand::Rng;
use proc_macro2::TokenStream;

use crate::syntax::{Association, COMBINED, ClauseKind, Keyword, Kind};

const TOKENS: &str = "a b i n self m::X r#loop 0 1 2 99999999999999999999999 1.5 \"s\" 'l + - * & && | ^ ! ? # . .. ..= \
                      , , , : : : :: ; = => < > _ if for in unsafe static dynamic min to from inout sink source \
                      iterator mapper step align strict conditional inscan task none omp_all_memory";
const PLACES: &[&str] =
    &["a", "b", "n", "i", "self.u", "*p", "a[i]", "a[0:n]", "a[i][..]", "a[1:n:2]", "m::X", "t.0", "r#type", "é"];
const STATEMENTS: &[&str] = &[
    "a[i] += b[i - 1];",
    "a[i * n + j].x = self.u[omp::thread_num()];",
    "n = n.max(*p);",
    "let v = f(&mut a, &t.0)?;",
    "self.u.push(n);",
    "println!(\"{n} {}\", a[..i].len());",
    "custom!(a => b);",
    "if n > 0 { continue } else { break 'l }",
    "r#type[i] = é; é += r#type.len();",
    "return;",
    "g().await;",
];

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn soup(rng: &mut Rng, depth: usize) -> String {
    let tokens: Vec<_> = TOKENS.split_whitespace().collect();
    let token = |rng: &mut Rng| match rng.u8(..10) {
        0 if depth > 0 => format!("({})", soup(rng, depth - 1)),
        1 if depth > 0 => format!("[{}]", soup(rng, depth - 1)),
        2 => pick(rng, ClauseKind::NAMES).replace("(argument)", "{}"),
        _ => pick(rng, &tokens).to_owned(),
    };
    (0..rng.usize(..6)).map(|_| token(rng)).collect::<Vec<_>>().join(" ")
}

/// Mostly a clause that parses, since only those reach the expansions.
fn clause(rng: &mut Rng, leaves: &[Kind], noise: u8) -> String {
    let allowed: Vec<_> = leaves.iter().flat_map(|leaf| leaf.clauses()).collect();
    match rng.choice(allowed) {
        _ if rng.u8(..100) < noise / 2 => soup(rng, 2),
        None => String::new(),
        Some(kind) if rng.u8(..100) < noise => format!("{kind}({})", soup(rng, 2)),
        Some(kind) => match kind.example() {
            "" => kind.to_string(),
            "x" => format!("{kind}({})", pick(rng, PLACES)),
            example => match example.split_once(": ") {
                Some((modifier, "x" | "a" | "sum")) => format!("{kind}({modifier}: {})", pick(rng, PLACES)),
                _ => format!("{kind}({example})"),
            },
        },
    }
}

fn statement(rng: &mut Rng, depth: usize, noise: u8) -> String {
    if depth == 0 || rng.u8(..4) == 0 {
        return pick(rng, STATEMENTS).to_owned();
    }
    let name = pick(rng, &[Kind::NAMES, COMBINED].concat());
    let leaves = Kind::leaves_of(name).unwrap();
    let clauses = (0..rng.usize(..3)).map(|_| clause(rng, &leaves, noise)).collect::<Vec<_>>().join(" ");
    let body: String = (0..rng.usize(..3)).map(|_| statement(rng, depth - 1, noise)).collect();
    let directive = format!("#[omp::r#{name}({clauses})]");
    match (leaves[leaves.len() - 1].association(), rng.u8(..8)) {
        (Association::Standalone, _) => format!("omp::{name}!({clauses});"),
        (_, 0) => format!("let f = {directive} |i: usize| {{ {body} }};"),
        (_, 1) => format!("{directive} for i in a.iter_mut().zip(&b) {{ {body} }}"),
        (Association::Loop, _) => format!("{directive} 'l: for i in 0..n {{ for j in (i..=n).rev() {{ {body} }} }}"),
        (_, 2) => format!("{directive} let v = {{ {body} }};"),
        (_, 3) => format!("{directive} {}", statement(rng, depth - 1, noise)),
        _ => format!("{directive} {{ {body} }}"),
    }
}

fn survives(seeds: std::ops::Range<u64>, depth: usize, noise: u8) {
    for seed in seeds {
        let body = statement(&mut Rng::with_seed(seed), depth, noise);
        let source = format!(
            "fn f(&mut self, mut a: Vec<T>, b: &mut [T], mut n: usize, p: &mut T) {{ let t; let (mut r#type, mut é) = g(); {body} }}"
        );
        let item: TokenStream = source.parse().unwrap();
        let expansion = catch_unwind(std::panic::AssertUnwindSafe(|| crate::enable::item(TokenStream::new(), item)));
        let expansion = expansion.unwrap_or_else(|_| panic!("seed {seed} panics: {source}"));
        assert!(syn::parse2::<syn::File>(expansion).is_ok(), "seed {seed} expands to no Rust: {source}");
    }
}

#[test]
fn token_soup_in_clauses() {
    survives(0..1500, 1, 90);
}

#[test]
fn random_nests_of_directives() {
    survives(0..500, 3, 0);
}
