//! The message of a merged condition: `1/3 clusters; edge-2, edge-3: their own words`.

use std::{borrow::Cow, fmt::Write};

use indexmap::IndexMap;

use crate::api::{Condition, text};

/// Under 1 KiB, with room left for "and 187 more" and for a note on what was cut from a list.
const BUDGET: usize = 880;

/// A group that gets less than this says too little to be worth naming.
const LEAST_SHARE: usize = 160;

/// Builds the message. `others` are the members to name, with their words, most important first.
pub fn compose<'a>(
    good: usize,
    expected: usize,
    others: impl IntoIterator<Item = (&'a str, impl Into<Cow<'a, str>>)>,
) -> String {
    let mut by_words = IndexMap::<Cow<'a, str>, Vec<&str>>::new();
    for (member, words) in others {
        by_words.entry(words.into()).or_default().push(member);
    }
    let group = |(words, members)| Group { members, words };
    let groups = Vec::from_iter(by_words.into_iter().map(group));
    let mut message = format!("{good}/{expected} clusters");
    let mut unnamed = 0;
    for (index, group) in groups.iter().enumerate() {
        let left = BUDGET.saturating_sub(message.len());
        if left < LEAST_SHARE.min(group.length()) {
            unnamed += (groups[index..].iter().map(|it| it.members.len())).sum::<usize>();
            break;
        }
        // Each later group is promised an equal share, or what it needs if that is less.
        let later = &groups[index + 1..];
        let equal_share = left / (later.len() + 1);
        let promised: usize = later.iter().map(|it| it.length().min(equal_share)).sum();
        unnamed += group.write(&mut message, (left - promised).max(LEAST_SHARE).min(left));
    }
    if unnamed > 0 {
        let _ = write!(message, "; and {unnamed} more");
    }
    message
}

/// Says in a merged condition that some of a list did not fit.
pub fn note_cut(first: &mut Condition, list: &str, left_out: usize) {
    let note = format!("{list}: {left_out} more left out");
    annotate(&mut first.message, &note);
}

/// Adds a note to a message that `compose` made.
pub fn annotate(message: &mut String, note: &str) {
    *message = text::shorten(&format!("{message}; {note}"), 1023).into_owned();
}

struct Group<'a> {
    members: Vec<&'a str>,
    words: Cow<'a, str>,
}

impl Group<'_> {
    fn names_length(&self) -> usize {
        self.members.iter().map(|member| member.len() + 2).sum()
    }

    fn length(&self) -> usize {
        self.names_length() + 2 + self.words.len()
    }

    /// Writes the group in at most `share` bytes, and returns how many members were left unnamed.
    fn write(&self, message: &mut String, share: usize) -> usize {
        let for_words = (share * 2 / 3).max(share.saturating_sub(self.names_length() + 2));
        // The first name is always given, also if it is as long as an ARN.
        let first = text::shorten(self.members[0], share.saturating_sub(4));
        let for_words = for_words.min(share.saturating_sub(first.len() + 4));
        let words = text::shorten(&self.words, for_words);

        let end = (message.len() + share).saturating_sub(words.len() + 2);
        let _ = write!(message, "; {first}");
        let mut named = 1;
        while let Some(next) = self.members.get(named)
            && message.len() + next.len() + 2 <= end
        {
            let _ = write!(message, ", {next}");
            named += 1;
        }
        if !words.is_empty() {
            let _ = write!(message, ": {words}");
        }
        self.members.len() - named
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_words_are_grouped() {
        let others = [("b", "no secret"), ("c", "no copy"), ("d", "no secret")];
        let message = compose(1, 4, others);
        assert_eq!(message, "1/4 clusters; b, d: no secret; c: no copy");
    }

    #[test]
    fn a_long_message_does_not_crowd_out_the_next_member() {
        let message = compose(0, 2, [("a", "é".repeat(5000)), ("b", "is down".to_owned())]);
        assert!(message.len() < 1024);
        assert!(message.ends_with("éé...; b: is down"), "{message}");
    }

    #[test]
    fn members_that_do_not_fit_are_counted() {
        let names: Vec<String> = (0..200).map(|n| format!("edge-{n:03}")).collect();
        let own_words = names.iter().map(|name| (name.as_str(), name.repeat(100)));
        let message = compose(0, 200, own_words);
        assert!(
            message.starts_with("0/200 clusters; edge-000: edge-000edge"),
            "{message}"
        );
        assert!(message.ends_with("...; and 195 more"), "{message}");

        let message = compose(0, 200, names.iter().map(|name| (name.as_str(), "down")));
        assert!(
            message.ends_with("edge-085: down; and 114 more"),
            "{message}"
        );
    }
}
