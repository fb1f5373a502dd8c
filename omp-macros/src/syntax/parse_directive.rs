//! Parses a directive: its name, its argument, and each clause that it takes.

use proc_macro2::{Span, TokenStream};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Error, Ident, Result, Token, parenthesized, token};

use super::keyword::{closest, one_of};
use super::parse_clause::{self, at_word};
use super::{Clause, ClauseKind, Directive, Keyword, Kind, parse_place, split};

impl Directive {
    /// Parses the arguments of the attribute or macro `name`. The name `directive` takes pragma text.
    pub fn parse(name: &Ident, arguments: TokenStream) -> Result<Directive> {
        let parser = |input: ParseStream| match name.unraw().to_string().as_str() {
            "directive" => Directive::parse_pragma(input, name.span()),
            text => Directive::parse_rest(text.to_owned(), name.span(), input),
        };
        parser.parse2(arguments)
    }

    /// Reads the longest run of words that names a directive, and then its clauses.
    fn parse_pragma(input: ParseStream, span: Span) -> Result<Directive> {
        input.parse::<Option<Token![#]>>()?;
        for prefix in ["pragma", "omp"] {
            if at_word(input, prefix) {
                input.parse::<Ident>()?;
            }
        }
        let ahead = input.fork();
        let words: Vec<_> = std::iter::from_fn(|| Ident::parse_any(&ahead).ok()).take(8).collect();
        let Some(first) = words.first() else {
            return Err(Error::new(span, "expected a directive, as in `#[omp::directive(parallel for)]`"));
        };
        let join = |count| words[..count].iter().map(|it: &Ident| it.unraw().to_string()).collect::<Vec<_>>().join("_");
        let is_known =
            |name: &str| Kind::leaves_of(name).is_some() || super::kind::REFUSED.iter().any(|it| it.0 == name);
        let count = (1..=words.len()).rev().find(|&count| is_known(&join(count))).unwrap_or(1);
        for _ in 0..count {
            Ident::parse_any(input)?;
        }
        Directive::parse_rest(join(count), first.span(), input)
    }

    fn parse_rest(name: String, span: Span, input: ParseStream) -> Result<Directive> {
        let mut directive = Directive { leaves: Kind::resolve(&name, span)?, name, span, written: Vec::new() };
        directive.parse_argument(input)?;
        loop {
            input.parse::<Option<Token![,]>>()?;
            if input.is_empty() {
                break;
            }
            let clause = directive.parse_clause(input)?;
            directive.written.push(clause);
        }
        split::assign_clauses(&mut directive)?;
        Ok(directive)
    }

    /// Parses what some directives take before their clauses.
    fn parse_argument(&mut self, input: ParseStream) -> Result<()> {
        let kind = self.kind();
        let at_clause = |input: ParseStream| {
            // A `critical` may be called `hint`, and a `depobj` `update`.
            let is_flag = |clause: &ClauseKind| kind == Kind::Flush && clause.grammar().optional;
            kind.clauses().iter().any(|it| at_word(input, it.name()) && (is_flag(it) || input.peek2(token::Paren)))
        };
        let mut argument = Clause::new(ClauseKind::Argument, input.span());
        match kind {
            Kind::Cancel | Kind::CancellationPoint => {
                if input.is_empty() {
                    let message = format!("`{kind}` needs `parallel`, `for`, `sections` or `taskgroup`");
                    return Err(Error::new(self.span, message));
                }
                let choice = ["parallel", "for", "for_loop", "sections", "taskgroup"];
                let cancelled = parse_clause::word(input, "construct", &choice)?;
                argument.words.push(if cancelled == "for" { Kind::For.to_string() } else { cancelled });
            }
            _ if input.is_empty() || at_clause(input) => return Ok(()),
            Kind::Doacross => {
                argument.kind = ClauseKind::Doacross;
                argument.parse_arguments(input)?;
            }
            Kind::Critical => argument.path = Some(maybe_parenthesised(input, critical_name)?.into()),
            Kind::Depobj => argument.items.push(maybe_parenthesised(input, parse_place::place)?),
            Kind::Flush => argument.items = maybe_parenthesised(input, parse_place::list)?,
            _ => return Ok(()),
        }
        self.written.push(argument);
        Ok(())
    }

    fn parse_clause(&self, input: ParseStream) -> Result<Clause> {
        if let Some(unsafety) = input.parse::<Option<Token![unsafe]>>()? {
            let misused = || Error::new(unsafety.span, "`unsafe` takes one clause, as in `unsafe(disjoint(a))`");
            if !input.peek(token::Paren) {
                return Err(misused());
            }
            let content;
            parenthesized!(content in input);
            if !at_word(&content, "disjoint") {
                return Err(misused());
            }
            let mut clause = self.parse_clause(&content)?;
            clause.unsafety = Some(unsafety);
            return if content.is_empty() { Ok(clause) } else { Err(misused()) };
        }
        let word = Ident::parse_any(input).map_err(|_| input.error(format!("expected a clause; {}", self.takes())))?;
        let (name, allowed) = (word.unraw().to_string(), self.allowed());
        let message = match ClauseKind::from_name(&name) {
            Some(kind) if allowed.contains(&kind.name()) => return parse_clause::clause(kind, word.span(), input),
            Some(ClauseKind::Depend | ClauseKind::Doacross) if self.kind() == Kind::Ordered => {
                "write `omp::doacross!(sink: ..)` or `omp::doacross!(source)`".to_owned()
            }
            Some(_) => format!("`{name}` is not a clause of `{}`; {}", self.name, self.takes()),
            None if Kind::leaves_of(&format!("{}_{name}", self.name)).is_some() => {
                format!("the words of a directive are joined by `_`: write `{}_{name}`", self.name)
            }
            None => match closest(&name, &allowed) {
                Some(meant) => format!("unknown clause `{name}`; did you mean `{meant}`?"),
                None => format!("unknown clause `{name}`; {}", self.takes()),
            },
        };
        Err(Error::new(word.span(), message))
    }

    fn allowed(&self) -> Vec<&'static str> {
        ClauseKind::ALL.iter().filter(|&&kind| split::accepts(&self.leaves, kind)).map(|kind| kind.name()).collect()
    }

    fn takes(&self) -> String {
        match self.allowed().as_slice() {
            [] => format!("`{}` takes no clauses", self.name),
            allowed => format!("`{}` takes {}", self.name, one_of(allowed)),
        }
    }
}

/// Pragma text puts a directive's argument in parentheses, which an attribute or a macro already has.
fn maybe_parenthesised<T>(input: ParseStream, parse: fn(ParseStream) -> Result<T>) -> Result<T> {
    if !input.peek(token::Paren) {
        return parse(input);
    }
    let content;
    parenthesized!(content in input);
    parse(&content)
}

fn critical_name(input: ParseStream) -> Result<Ident> {
    Ident::parse_any(input).map_err(|error| Error::new(error.span(), "expected a name, as in `critical(log)`"))
}
