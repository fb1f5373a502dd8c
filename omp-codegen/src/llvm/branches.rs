//! Tidies the branches in PTX. The back end lays out its blocks without ever negating a condition.

/// Turns each `@p bra next; bra.uni other; next:` into `@!p bra other; next:`.
pub fn negate_skips(ptx: &str) -> String {
    let (lines, mut tidy) = (Vec::from_iter(ptx.split_inclusive('\n')), String::with_capacity(ptx.len()));
    let mut rest = &lines[..];
    while let [first, ..] = rest {
        let negated = rest.first_chunk().and_then(negated);
        tidy += negated.as_deref().unwrap_or(first);
        rest = &rest[if negated.is_some() { 2 } else { 1 }..];
    }
    tidy
}

fn negated([skip, jump, label]: &[&str; 3]) -> Option<String> {
    let (predicate, next) = skip.strip_prefix("\t@%")?.split_once(" bra \t")?;
    let other = jump.strip_prefix("\tbra.uni \t")?;
    (next.strip_suffix(";\n")? == label.strip_suffix(":\n")?).then(|| format!("\t@!%{predicate} bra \t{other}"))
}

#[cfg(test)]
mod tests {
    use super::negate_skips;

    #[test]
    fn only_a_skip_to_the_next_line_is_negated() {
        assert_eq!(negate_skips("\t@%p1 bra \tA;\n\tbra.uni \tB;\nA:\n\tret;\n"), "\t@!%p1 bra \tB;\nA:\n\tret;\n");
        let further = "\t@%p1 bra \tA;\n\tbra.uni \tB;\nC:\nA:\n";
        assert_eq!(negate_skips(further), further);
    }
}
