//! The grammar of `OMP_PLACES`.

use super::Place;
use super::machine::Unit;
use crate::env::parse::{number, positive};

/// The most processors that a list may mention, repeats included. It also keeps a place's number within 16 bits.
const MAX_MENTIONS: usize = u16::MAX as usize;

/// What `OMP_PLACES` asks for.
#[derive(Debug, PartialEq)]
pub(in crate::env) enum PlaceList {
    /// A place for each unit of the hardware, up to a count.
    Abstract(Unit, usize),
    Explicit(Vec<Place>),
}

impl PlaceList {
    pub(in crate::env) fn parse(text: &str) -> Option<PlaceList> {
        if text.starts_with(char::is_alphabetic) {
            return parse_abstract(text);
        }
        let places = parse_intervals(text, &parse_place)?;
        Some(PlaceList::Explicit(places))
    }
}

/// `name` or `name(count)`
fn parse_abstract(text: &str) -> Option<PlaceList> {
    let (name, count) = match text.split_once('(') {
        Some((name, count)) => (name, positive(count.strip_suffix(')')?)?),
        None => (text, usize::MAX),
    };
    let unit = match name.trim() {
        "threads" => Unit::Threads,
        "cores" => Unit::Cores,
        "ll_caches" => Unit::LastLevelCaches,
        "numa_domains" => Unit::NumaDomains,
        "sockets" => Unit::Sockets,
        _ => return None,
    };
    Some(PlaceList::Abstract(unit, count))
}

/// `{intervals}`, or one processor without braces.
fn parse_place(text: &str) -> Option<Place> {
    let Some(inside) = text.trim().strip_prefix('{') else { return parse_processor(text) };
    let mut place = parse_intervals(inside.strip_suffix('}')?, &parse_processor)?.concat();
    place.sort_unstable();
    place.dedup();
    Some(place)
}

fn parse_processor(text: &str) -> Option<Place> {
    number(text).map(|processor| vec![processor])
}

/// A list of `item[:count[:stride]]` and `!item`. Places and the processors within one are both written so.
fn parse_intervals(text: &str, parse_item: &dyn Fn(&str) -> Option<Place>) -> Option<Vec<Place>> {
    let (mut included, mut excluded, mut mentions) = (Vec::new(), Vec::new(), 0usize);
    for interval in split_outside_braces(text, ',') {
        let (list, interval) = match interval.trim().strip_prefix('!') {
            Some(interval) => (&mut excluded, interval),
            None => (&mut included, interval),
        };
        let mut parts = split_outside_braces(interval, ':');
        let first = parse_item(parts.next()?)?;
        let count = parts.next().map_or(Some(1), positive)?;
        let stride: isize = parts.next().map_or(Ok(1), |stride| stride.trim().parse()).ok()?;
        mentions = mentions.saturating_add(count.saturating_mul(first.len()));
        if parts.next().is_some() || mentions > MAX_MENTIONS {
            return None;
        }
        for step in 0..count as isize {
            let shift = stride.checked_mul(step)?;
            list.push(first.iter().map(|processor| processor.checked_add_signed(shift)).collect::<Option<Place>>()?);
        }
    }
    excluded.sort_unstable();
    included.retain(|item| excluded.binary_search(item).is_err());
    (!included.is_empty()).then_some(included)
}

fn split_outside_braces(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut inside = false;
    text.split(move |c| {
        inside = c == '{' || (inside && c != '}');
        c == separator && !inside
    })
}
