//! Many members in few words.

use std::{
    cmp::{Ordering, Reverse},
    collections::BTreeMap,
};

use itertools::Itertools;

/// Members that say the same.
#[derive(Debug)]
pub struct Group<'a, T> {
    pub members: Vec<&'a str>,
    pub says: T,
}

/// Gathers those that say the same: the most severe first, then the commonest, then by name.
pub fn group<'a, T: Ord, S: Ord>(
    members: impl IntoIterator<Item = (&'a str, T)>,
    severity: impl Fn(&T) -> S,
) -> Vec<Group<'a, T>> {
    let mut agreeing: BTreeMap<T, Vec<&str>> = BTreeMap::new();
    for (member, says) in members {
        agreeing.entry(says).or_default().push(member);
    }
    let group = |(says, members)| Group { members, says };
    let mut groups = agreeing.into_iter().map(group).collect_vec();
    groups.sort_by_cached_key(|group| {
        let first = group.members.first().map(|name| sort_key(name));
        (Reverse((severity(&group.says), group.members.len())), first)
    });
    groups
}

/// By name, with `edge-2` before `edge-10`.
pub fn order(a: &str, b: &str) -> Ordering {
    sort_key(a).cmp(&sort_key(b))
}

fn sort_key(name: &str) -> (&str, Option<u64>, &str) {
    let (stem, digits) = split(name);
    (stem, digits.parse().ok(), digits)
}

/// A name's stem, and the digits that it ends in.
fn split(name: &str) -> (&str, &str) {
    name.split_at(name.trim_end_matches(|c: char| c.is_ascii_digit()).len())
}

/// `edge-{1..40}, edge-57 and 12 more`: runs as a shell writes them, and at most `most` terms.
pub fn list(members: &[impl AsRef<str>], most: usize) -> String {
    const SHORTEST_RUN: usize = 4;
    let mut terms: Vec<(String, usize)> = Vec::new();
    for run in members.chunk_by(|a, b| follows(a.as_ref(), b.as_ref())) {
        match run {
            [first, .., last] if run.len() >= SHORTEST_RUN => {
                let ((stem, from), (_, to)) = (split(first.as_ref()), split(last.as_ref()));
                terms.push((format!("{stem}{{{from}..{to}}}"), run.len()));
            }
            _ => terms.extend(run.iter().map(|name| (name.as_ref().to_owned(), 1))),
        }
    }
    let (named, rest) = terms.split_at(most.min(terms.len()));
    let named = named.iter().map(|(term, _)| term).join(", ");
    match rest.iter().map(|(_, count)| count).sum::<usize>() {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}

fn follows(name: &str, next: &str) -> bool {
    let (stem, digits) = split(name);
    let successor = digits.parse::<u64>().ok().and_then(|n| n.checked_add(1));
    successor.is_some_and(|n| next == format!("{stem}{n:0width$}", width = digits.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(names: &str, most: usize) -> String {
        let mut names: Vec<&str> = names.split(' ').collect();
        names.sort_by(|a, b| order(a, b));
        list(&names, most)
    }

    #[test]
    fn a_run_is_written_as_a_range() {
        assert_eq!(listed("e-10 e-8 e-9 e-11 e-13", 9), "e-{8..11}, e-13");
        assert_eq!(listed("e08 e09 e10 e11", 9), "e{08..11}");
    }

    #[test]
    fn a_range_never_covers_a_member_that_is_not_in_it() {
        assert_eq!(listed("e1 e2 e4 e5", 9), "e1, e2, e4, e5");
        assert_eq!(listed("e1 e2 e03 e4", 9), "e1, e2, e03, e4");
        assert_eq!(listed("a1 a2 b3 b4", 9), "a1, a2, b3, b4");
    }

    #[test]
    fn the_rest_are_counted() {
        assert_eq!(listed("a b e1 e2 e3 e4 z", 2), "a, b and 5 more");
    }
}
