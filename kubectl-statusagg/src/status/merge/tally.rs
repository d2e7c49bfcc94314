//! One condition from the members' ballots on its type.

use std::{cmp::Reverse, collections::BTreeSet};

use super::message;
use crate::{
    api::{Condition, Truth, condition},
    rules::{Meaning, Role},
    status::{
        Observed, Place, Section, State, Verdict,
        ballot::{Ballot, Standing},
    },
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
    let worst = voters.iter().map(|ballot| ballot.standing).max();
    let standing = |wanted: Standing| among(&voters, |ballot| ballot.standing == wanted);
    let with_a_say = among(&voters, |ballot| ballot.said.is_some());
    let in_use = among(&with_a_say, |ballot| ballot.meaning != Meaning::Unused);
    let with_a_say = if in_use.is_empty() {
        with_a_say
    } else {
        in_use
    };
    let said: BTreeSet<Truth> = with_a_say.iter().filter_map(|b| status_of(b)).collect();
    let has_failure = with_a_say.iter().any(|b| b.meaning == Meaning::Failure);

    let (status, deciders) = match (role.map(Role::is_negative), worst) {
        (None, _) if said.len() > 1 && !has_failure => return disagreement(type_, ballots),
        (None, _) => worst_news(&with_a_say),
        (Some(_), Some(Standing::Bad)) => worst_news(&standing(Standing::Bad)),
        // Progressing is True on every member, in the way that says that it is done.
        (Some(true), _) if said.iter().eq([&Truth::True]) => (Truth::True, with_a_say),
        (Some(true), _) => (
            Truth::False,
            among(&with_a_say, |b| status_of(b) != Some(Truth::True)),
        ),
        (Some(false), Some(Standing::Good)) => worst_news(&standing(Standing::Good)),
        (Some(false), Some(Standing::Abstains)) => worst_news(&with_a_say),
        (Some(false), _) => (Truth::Unknown, standing(Standing::Unsure)),
    };
    // Verdicts vote as a positive type, and have no status of their own.
    let status = match (deciders.first(), worst) {
        (Some(first), Some(Standing::Good)) if first.said.is_none() => Truth::True,
        (Some(first), Some(Standing::Bad)) if first.said.is_none() => Truth::False,
        _ => status,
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

type Ballots<'b, 'a> = Vec<&'b Ballot<'a>>;

fn among<'b, 'a>(all: &[&'b Ballot<'a>], keep: impl Fn(&Ballot<'a>) -> bool) -> Ballots<'b, 'a> {
    all.iter().copied().filter(|ballot| keep(ballot)).collect()
}

fn status_of(ballot: &Ballot<'_>) -> Option<Truth> {
    Some(ballot.said?.status)
}

/// The status of the first ballot with the worst meaning, and the ballots that say the same. A
/// reason that most members give must not make one member's failure read as progress.
fn worst_news<'b, 'a>(ballots: &[&'b Ballot<'a>]) -> (Truth, Ballots<'b, 'a>) {
    let news =
        |ballot: &Ballot<'_>| -> (Verdict, _) { (ballot.meaning.verdict(), status_of(ballot)) };
    let worst =
        (ballots.iter().map(|ballot| news(ballot))).min_by_key(|(verdict, _)| Reverse(*verdict));
    let status = worst.and_then(|(_, status)| status);
    let deciders = among(ballots, |ballot| Some(news(ballot)) == worst);
    (status.unwrap_or(Truth::Unknown), deciders)
}

/// Members disagree on a type whose polarity is not known, so neither side is the failing one.
fn disagreement(type_: &str, ballots: &[Ballot<'_>]) -> Condition {
    let message = describe(ballots, status_of);
    Condition::new(
        type_,
        Truth::Unknown,
        condition::CLUSTERS_DISAGREE,
        &message,
    )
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
    let is_good = |b: &Ballot<'_>| b.standing == Standing::Good && b.meaning < Meaning::Doubt;
    let mut others: Vec<&Ballot<'_>> = ballots
        .iter()
        .filter(|b| !is_good(b) && b.standing > Standing::Abstains || side(b).is_some())
        .collect();
    others.sort_by_key(|ballot| {
        (
            Reverse((ballot.standing, ballot.meaning == Meaning::Failure)),
            ballot.excused,
        )
    });
    let words = others.into_iter().map(|ballot| {
        let words = match side(ballot) {
            Some(status) => format!("{status} ({})", ballot.words),
            None if ballot.excused => format!("{} (allowed)", ballot.words),
            None => ballot.words.to_string(),
        };
        (ballot.member, words)
    });
    let good = ballots.iter().filter(|ballot| is_good(ballot)).count();
    let mut message = message::compose(good, ballots.len(), words);
    if ballots.is_empty() {
        message::annotate(&mut message, "no member holds a copy");
    }
    message
}
