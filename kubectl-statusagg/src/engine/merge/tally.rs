//! One condition from the members' ballots on its type.

use std::{cmp::Reverse, collections::BTreeSet};

use super::message;
use crate::{
    engine::{
        Observed, Place, Section, State,
        ballot::{Ballot, Standing},
    },
    model::{Condition, Truth, condition},
    rules::Role,
};

impl Observed<'_> {
    /// What the members together say of one type in one place, whatever the hub holds there.
    pub fn tally(&self, place: &Place, type_: &str) -> Condition {
        let role = place.roles(self.kind()).of(type_);
        let of =
            |section: &Section| tally(type_, role, &section.ballots(&self.members, type_, role));
        match self.sections.iter().find(|section| section.place == *place) {
            Some(section) => of(section),
            None => of(&Section::new(place.clone(), false, &self.members)),
        }
    }
}

/// Merges one type by its role. `ballots` are sorted by member.
pub fn tally(type_: &str, role: Option<Role>, ballots: &[Ballot<'_>]) -> Condition {
    let voters: Vec<&Ballot<'_>> = ballots.iter().filter(|ballot| !ballot.excused).collect();
    let standing = |wanted: Standing| -> Vec<&Ballot<'_>> {
        voters
            .iter()
            .copied()
            .filter(|ballot| ballot.standing == wanted)
            .collect()
    };
    let with_a_say: Vec<&Ballot<'_>> = voters
        .iter()
        .copied()
        .filter(|b| b.said.is_some())
        .collect();
    let said: BTreeSet<Truth> = with_a_say
        .iter()
        .filter_map(|b| Some(b.said?.status))
        .collect();
    let worst = voters.iter().map(|ballot| ballot.standing).max();

    let (status, deciders) = match (role.map(Role::is_negative), worst) {
        (None, _) if said.len() > 1 => return disagreement(type_, ballots),
        (None, _) => (said.first().copied().unwrap_or(Truth::Unknown), with_a_say),
        (Some(true), Some(Standing::Bad)) => (Truth::True, standing(Standing::Bad)),
        (Some(true), _) => (Truth::False, with_a_say),
        (Some(false), Some(Standing::Bad)) => (Truth::False, standing(Standing::Bad)),
        (Some(false), Some(Standing::Good)) => (Truth::True, standing(Standing::Good)),
        (Some(false), _) => (Truth::Unknown, standing(Standing::Unsure)),
    };

    let nobody = if ballots.is_empty() {
        State::Missing
    } else {
        State::Unreachable
    };
    let reason = commonest_reason(&deciders).unwrap_or(match deciders.is_empty() {
        true => nobody.reason(),
        false => "Unspecified",
    });
    let mut merged = Condition::new(type_, status, reason, &describe(ballots, |_| None));
    merged.extra = deciders
        .iter()
        .find_map(|b| b.said)
        .map(|c| c.extra.clone())
        .unwrap_or_default();
    merged
}

/// Members disagree on a type whose polarity is not known, so neither side is the failing one.
fn disagreement(type_: &str, ballots: &[Ballot<'_>]) -> Condition {
    let message = describe(ballots, |ballot| Some(ballot.said?.status));
    Condition::new(type_, Truth::Unknown, "ClustersDisagree", &message)
}

/// Ties go to the first member by name.
fn commonest_reason<'a>(deciders: &[&Ballot<'a>]) -> Option<&'a str> {
    let mut counts: Vec<(&str, usize)> = Vec::new();
    for ballot in deciders
        .iter()
        .filter(|ballot| condition::is_valid_reason(ballot.reason))
    {
        match counts
            .iter_mut()
            .find(|(reason, _)| *reason == ballot.reason)
        {
            Some((_, count)) => *count += 1,
            None => counts.push((ballot.reason, 1)),
        }
    }
    counts
        .into_iter()
        .min_by_key(|(_, count)| Reverse(*count))
        .map(|(reason, _)| reason)
}

/// Counts the members with the good value and names the others, and all that have a `side`.
fn describe(ballots: &[Ballot<'_>], side: impl Fn(&Ballot<'_>) -> Option<Truth>) -> String {
    let mut others: Vec<&Ballot<'_>> = ballots
        .iter()
        .filter(|b| b.standing > Standing::Good || side(b).is_some())
        .collect();
    others.sort_by_key(|ballot| (Reverse(ballot.standing), ballot.excused));
    let words = others.into_iter().map(|ballot| {
        let words = match side(ballot) {
            Some(status) => format!("{status} ({})", ballot.words),
            None if ballot.excused => format!("{} (allowed)", ballot.words),
            None => ballot.words.to_string(),
        };
        (ballot.member, words)
    });
    let good = ballots
        .iter()
        .filter(|ballot| ballot.standing == Standing::Good)
        .count();
    let mut message = message::compose(good, ballots.len(), words);
    if ballots.is_empty() {
        message::annotate(&mut message, "no member holds a copy");
    }
    message
}
