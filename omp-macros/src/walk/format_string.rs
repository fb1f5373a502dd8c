//! Finds the variables that a format string captures.

use syn::{Ident, LitStr};

/// The names in `{name}`, `{:name$}` and `{:.name$}`, each once, in order.
pub fn captures(format: &LitStr) -> Vec<Ident> {
    let text = format.value().replace("{{", "");
    let mut names = Vec::new();
    for (placeholder, _) in text.split('{').skip(1).filter_map(|rest| rest.split_once('}')) {
        let (argument, spec) = placeholder.split_once(':').unwrap_or((placeholder, ""));
        let counts = spec.rsplit('$').skip(1).filter_map(|before| before.rsplit(|c| !is_word(c)).next());
        for name in std::iter::once(argument.trim()).chain(counts.map(|count| count.trim_start_matches('0'))) {
            if name.chars().all(is_word)
                && let Ok(mut name) = syn::parse_str::<Ident>(name)
                && !names.contains(&name)
            {
                name.set_span(format.span());
                names.push(name);
            }
        }
    }
    names
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
