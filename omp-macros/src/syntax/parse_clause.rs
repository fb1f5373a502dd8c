//! Parses what stands between the parentheses of a clause, as the clause's [`Grammar`] directs.

use proc_macro2::Span;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, ExprLit, Ident, Lit, Path, Result, Token, parenthesized, parse_quote, token};

use super::clause_kind::{Choice, Grammar, Operand};
use super::keyword::{one_of, unknown};
use super::parse_place::{at_colon, before_colon, colon_ahead, list, range};
use super::{Clause, ClauseIterator, ClauseKind, DependKind, ImplicitMap, Keyword, Kind, Operator, VariableCategory};

/// The most loops that `collapse` and `ordered` take.
pub const MAX_DEPTH: usize = 8;

const FORTRAN_OPERATORS: [(&str, &str); 6] =
    [(".and.", "&&"), (".or.", "||"), (".neqv.", "^"), ("iand", "&"), ("ior", "|"), ("ieor", "^")];

/// Parses the rest of a clause whose name has been read.
pub fn clause(kind: ClauseKind, span: Span, input: ParseStream) -> Result<Clause> {
    let Grammar { operand, optional, example, .. } = kind.grammar();
    let mut clause = Clause::new(kind, span);
    let incomplete = || Error::new(span, format!("`{kind}` needs an argument, as in `{kind}({example})`"));
    if !input.peek(token::Paren) {
        return if optional { Ok(clause) } else { Err(incomplete()) };
    }
    if matches!(operand, Operand::Nothing) {
        return Err(input.error(format!("`{kind}` takes no argument")));
    }
    let content;
    parenthesized!(content in input);
    if content.is_empty() {
        return Err(incomplete());
    }
    clause.parse_arguments(&content)?;
    Ok(clause)
}

/// Parses one of `choice`.
pub fn word(input: ParseStream, what: &str, choice: &[&str]) -> Result<String> {
    let word = Ident::parse_any(input).map_err(|_| input.error(format!("expected {}", one_of(choice))))?;
    let name = word.unraw().to_string();
    if choice.contains(&name.as_str()) { Ok(name) } else { Err(unknown(word.span(), what, &name, choice)) }
}

/// Whether the next token is the identifier `word`.
pub fn at_word(input: ParseStream, word: &str) -> bool {
    input.cursor().ident().is_some_and(|(ident, _)| ident == word)
}

/// Parses `name(T)` if it comes next.
fn named<T: Parse>(input: ParseStream, name: &str) -> Result<Option<T>> {
    if !(at_word(input, name) && input.peek2(token::Paren)) {
        return Ok(None);
    }
    input.parse::<Ident>()?;
    let content;
    parenthesized!(content in input);
    content.parse().map(Some)
}

fn eat_comma(input: ParseStream) -> Result<bool> {
    Ok(input.parse::<Option<Token![,]>>()?.is_some())
}

fn eat_colon(input: ParseStream) -> Result<bool> {
    Ok(at_colon(input) && input.parse::<Option<Token![:]>>()?.is_some())
}

fn values(input: ParseStream) -> Result<Vec<Expr>> {
    Ok(input.parse_terminated(Expr::parse, Token![,])?.into_iter().collect())
}

impl Clause {
    /// Parses all of `input` as the clause's arguments.
    pub(super) fn parse_arguments(&mut self, input: ParseStream) -> Result<()> {
        let (kind, grammar) = (self.kind, self.kind.grammar());
        if !grammar.modifiers.is_empty() && colon_ahead(input) {
            self.parse_modifiers(input, grammar.modifiers)?;
        }
        self.parse_operand(input, grammar.operand)?;
        eat_comma(input)?;
        if !input.is_empty() {
            return Err(input.error(format!("unexpected token; write it as in `{kind}({})`", grammar.example)));
        }
        if kind == ClauseKind::Depend {
            self.finish_depend()?;
        }
        Ok(())
    }

    fn parse_modifiers(&mut self, input: ParseStream, choices: &[Choice]) -> Result<()> {
        while !eat_colon(input)? {
            let span = input.span();
            let modifier = word(input, &format!("`{}` modifier", self.kind), &choices.concat())?;
            let rivals = choices.iter().find(|choice| choice.contains(&modifier.as_str())).copied().unwrap_or_default();
            if let Some(rival) = rivals.iter().find(|rival| self.has_word(rival)) {
                return Err(Error::new(span, format!("`{modifier}` cannot follow `{rival}` in one clause")));
            }
            if modifier == "iterator" || modifier == "mapper" {
                let content;
                parenthesized!(content in input);
                if modifier == "mapper" {
                    self.path = Some(content.parse()?);
                } else {
                    self.iterators = content.parse_terminated(iterator, Token![,])?.into_iter().collect();
                }
            }
            self.words.push(modifier);
            eat_comma(input)?;
        }
        Ok(())
    }

    fn parse_operand(&mut self, input: ParseStream, operand: Operand) -> Result<()> {
        let what = format!("`{}` kind", self.kind);
        match operand {
            Operand::Nothing => {}
            Operand::Value => self.values.push(input.parse()?),
            Operand::Values => self.values = values(input)?,
            Operand::Depth => self.depth = Some(self.parse_depth(input)?),
            Operand::Word(choice) => self.words.push(word(input, &what, choice)?),
            Operand::List => self.items = list(input)?,
            Operand::Schedule(choice) => {
                self.words.push(word(input, &what, choice)?);
                if eat_comma(input)? && !input.is_empty() {
                    if self.has_word("auto") || self.has_word("runtime") {
                        return Err(input.error("the schedules `auto` and `runtime` take no chunk size"));
                    }
                    self.values.push(input.parse()?);
                }
            }
            Operand::ListThenValue => {
                self.items = list(input)?;
                if eat_colon(input)? {
                    self.values.push(named(input, "step")?.map_or_else(|| input.parse(), Ok)?);
                }
            }
            Operand::Bounds => {
                self.values.push(input.parse()?);
                if eat_colon(input)? {
                    self.secondary = Some(std::mem::replace(&mut self.values[0], input.parse()?));
                }
            }
            Operand::Condition => self.parse_condition(input)?,
            Operand::Reduction => self.parse_reduction(input)?,
            Operand::Allocation => self.parse_allocation(input)?,
            Operand::Defaultmap => {
                self.words.push(word(input, &what, ImplicitMap::NAMES)?);
                if eat_colon(input)? {
                    self.words.push(word(input, "category", VariableCategory::NAMES)?);
                }
            }
            Operand::Doacross => {
                self.words.push(word(input, &what, &["source", "sink"])?);
                let colon = eat_colon(input)?;
                if self.has_word("sink") {
                    if !colon || input.is_empty() {
                        return Err(input.error("expected the iteration to wait for, as in `sink: i - 1, j`"));
                    }
                    self.values = values(input)?;
                } else if at_word(input, "omp_cur_iteration") {
                    input.parse::<Ident>()?;
                }
            }
        }
        Ok(())
    }

    fn parse_depth(&self, input: ParseStream) -> Result<usize> {
        let mut depth = input.parse()?;
        while let Expr::Group(group) = depth {
            depth = *group.expr;
        }
        if let Expr::Lit(ExprLit { lit: Lit::Int(literal), .. }) = &depth
            && let Ok(depth @ 1..=MAX_DEPTH) = literal.base10_parse()
        {
            return Ok(depth);
        }
        Err(Error::new_spanned(
            depth,
            format!("`{}` takes a literal number of loops, from 1 to {MAX_DEPTH}", self.kind),
        ))
    }

    /// `[directive:] condition`
    fn parse_condition(&mut self, input: ParseStream) -> Result<()> {
        let ahead = input.fork();
        let words: Vec<_> = std::iter::from_fn(|| Ident::parse_any(&ahead).ok()).map(|it| it.to_string()).collect();
        if !words.is_empty() && eat_colon(&ahead)? {
            Kind::resolve(&words.join("_"), input.span())?;
            self.words.push(words.join("_"));
            syn::parse::discouraged::Speculative::advance_to(input, &ahead);
        }
        self.values.push(input.parse()?);
        Ok(())
    }

    /// `[modifier,] operator: list`
    fn parse_reduction(&mut self, input: ParseStream) -> Result<()> {
        if !colon_ahead(input) || at_colon(input) {
            return Err(input.error(format!("expected an operator and a colon, as in `{}(+: sum)`", self.kind)));
        }
        if self.kind == ClauseKind::Reduction && input.peek(Ident::peek_any) && input.peek2(Token![,]) {
            self.words.push(word(input, "`reduction` modifier", &["default", "inscan", "task"])?);
            eat_comma(input)?;
        }
        let operator = before_colon(input, |_| false)?;
        let name = operator.to_string().replace(' ', "");
        if Operator::from_name(&name).is_some() {
            self.words.push(name);
        } else {
            // Types are capitalised, so a lower-case word is a misspelt operator.
            let is_type = |path: &Path| path.get_ident().is_none() || !name.starts_with(char::is_lowercase);
            let is_camel_case = name.contains(char::is_uppercase) && name.contains(char::is_lowercase);
            let is_builtin = ["MIN", "MAX"].contains(&name.as_str());
            let path = syn::parse2(operator.clone()).ok().filter(|path| is_type(path) && !is_builtin);
            let span = operator.into_iter().next().map_or(self.span, |token| token.span());
            if let Some((_, ours)) =
                FORTRAN_OPERATORS.iter().find(|(theirs, _)| name.to_lowercase() == *theirs && !is_camel_case)
            {
                return Err(Error::new(span, format!("`{name}` is Fortran's spelling; write `{ours}`")));
            }
            self.path = Some(path.ok_or_else(|| unknown(span, "reduction", &name, Operator::NAMES))?);
        }
        eat_colon(input)?;
        self.items = list(input)?;
        Ok(())
    }

    /// `[allocator:] list` or `[allocator(a),] [align(n)]: list`
    fn parse_allocation(&mut self, input: ParseStream) -> Result<()> {
        while colon_ahead(input) && !eat_colon(input)? {
            if let Some(align) = named(input, "align")? {
                self.secondary = Some(align);
            } else if self.values.is_empty() {
                self.values.push(named(input, "allocator")?.map_or_else(|| input.parse(), Ok)?);
            } else {
                return Err(input.error("`allocate` takes one allocator"));
            }
            eat_comma(input)?;
        }
        self.items = list(input)?;
        Ok(())
    }

    fn finish_depend(&mut self) -> Result<()> {
        let Some(kind) = self.word::<DependKind>() else {
            let message = format!("`depend` needs a type, as in `depend(in: x)`: {}", one_of(DependKind::NAMES));
            return Err(Error::new(self.span, message));
        };
        let all_memory = |item: &mut super::Place| item.as_variable().is_some_and(|name| name == "omp_all_memory");
        if let Some(item) = self.items.extract_if(.., all_memory).last() {
            if !matches!(kind, DependKind::Out | DependKind::Inout) {
                return Err(Error::new(item.span(), "`omp_all_memory` needs `out` or `inout`"));
            }
            self.words.push(item.to_token_stream().to_string());
        }
        Ok(())
    }
}

/// `name = range`, or C's `name = begin:end[:step]`.
fn iterator(input: ParseStream) -> Result<ClauseIterator> {
    let name = input.parse()?;
    if input.parse::<Option<Token![in]>>()?.is_none() {
        input.parse::<Token![=]>()?;
    }
    let mut values: Expr = input.parse()?;
    if eat_colon(input)? {
        values = range(values, Some(input.parse()?));
    }
    if eat_colon(input)? {
        let step: Expr = input.parse()?;
        values = parse_quote!((#values).step_by(#step));
    }
    Ok(ClauseIterator { name, range: values })
}
