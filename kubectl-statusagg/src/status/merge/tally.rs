//! One condition from the members' conditions of its type.

use std::{borrow::Cow, cmp::Reverse, collections::BTreeSet};

use indexmap::IndexMap;

use super::message;
use crate::{
    api::{Condition, Truth, condition},
    rules::{Meaning, Role},
    status::{Assessment, MemberCondition, Place, RequiredOf, Section, Standing, State, Verdict},
};

impl Assessment {
    /// What the members together say of one type in one place, whatever the hub holds there.
    pub fn tally(&self, place: &Place, type_: &str) -> Condition {
        let role = place.roles(&self.kind).of(type_);
        let other = Section::new(&self.kind, place.clone(), RequiredOf::All);
        let section = self.section(place).unwrap_or(&other);
        self.tally_as(section, type_, role)
    }

    pub(super) fn tally_as(&self, section: &Section, type_: &str, role: Option<Role>) -> Condition {
        let members = MemberCondition::all(section, &self.members, type_, role);
        tally(type_, role, &members)
    }
}

/// Merges one type by its role. `members` are sorted by member.
pub fn tally(type_: &str, role: Option<Role>, members: &[MemberCondition<'_>]) -> Condition {
    let voters: Vec<&MemberCondition<'_>> = members.iter().filter(|it| !it.excused).collect();
    let worst = voters.iter().map(|it| it.standing).max();
    let standing = |wanted: Standing| among(&voters, |it| it.standing == wanted);
    let mut with_a_say = among(&voters, |it| it.said.is_some());
    if with_a_say.iter().any(|it| it.meaning != Meaning::Unused) {
        with_a_say.retain(|it| it.meaning != Meaning::Unused);
    }
    let said: BTreeSet<Truth> = with_a_say.iter().filter_map(|it| status_of(it)).collect();
    let has_failure = with_a_say.iter().any(|it| it.meaning == Meaning::Failure);

    let (status, deciders) = match (role.map(Role::is_negative), worst) {
        (None, _) if said.len() > 1 && !has_failure => return disagreement(type_, members),
        (None, _) => worst_news(&with_a_say),
        (Some(_), Some(Standing::Bad)) => worst_news(&standing(Standing::Bad)),
        // Progressing is True on every member, in the way that says that it is done.
        (Some(true), _) if said.iter().eq([&Truth::True]) => (Truth::True, with_a_say),
        (Some(true), _) => {
            with_a_say.retain(|it| status_of(it) != Some(Truth::True));
            (Truth::False, with_a_say)
        }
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

    let reason = match commonest_reason(&deciders) {
        Some(reason) => reason,
        None if members.is_empty() => State::Missing.reason(),
        None if deciders.is_empty() => State::Unreachable.reason(),
        None => "Unspecified",
    };
    let mut merged = Condition::new(type_, status, reason, &describe(members, |_| None));
    if let Some(said) = deciders.iter().find_map(|it| it.said) {
        merged.extra = said.extra.clone();
    }
    merged
}

type Among<'b, 'a> = Vec<&'b MemberCondition<'a>>;

fn among<'b, 'a>(
    all: &[&'b MemberCondition<'a>],
    keep: impl Fn(&MemberCondition<'a>) -> bool,
) -> Among<'b, 'a> {
    all.iter().copied().filter(|it| keep(it)).collect()
}

fn status_of(it: &MemberCondition<'_>) -> Option<Truth> {
    Some(it.said?.status)
}

/// The status of the first member with the worst meaning, and the members that say the same. A
/// reason that most members give must not make one member's failure read as progress.
fn worst_news<'b, 'a>(members: &[&'b MemberCondition<'a>]) -> (Truth, Among<'b, 'a>) {
    let news = |it: &MemberCondition<'_>| -> (Verdict, _) { (it.meaning.verdict(), status_of(it)) };
    let worst = (members.iter().map(|it| news(it))).min_by_key(|(verdict, _)| Reverse(*verdict));
    let status = worst.and_then(|(_, status)| status);
    let deciders = among(members, |it| Some(news(it)) == worst);
    (status.unwrap_or(Truth::Unknown), deciders)
}

/// Members disagree on a type whose polarity is not known, so neither side is the failing one.
fn disagreement(type_: &str, members: &[MemberCondition<'_>]) -> Condition {
    let (reason, message) = (condition::CLUSTERS_DISAGREE, describe(members, status_of));
    Condition::new(type_, Truth::Unknown, reason, &message)
}

/// Ties go to the first member by name.
fn commonest_reason<'a>(deciders: &[&MemberCondition<'a>]) -> Option<&'a str> {
    let mut counts = IndexMap::<&str, usize>::new();
    for it in deciders {
        *counts.entry(it.reason).or_default() += 1;
    }
    counts.retain(|reason, _| condition::is_valid_reason(reason));
    let commonest = counts.into_iter().min_by_key(|(_, count)| Reverse(*count));
    commonest.map(|(reason, _)| reason)
}

/// Counts the members with the good value and names the others, and all that have a `side`.
fn describe(
    members: &[MemberCondition<'_>],
    side: impl Fn(&MemberCondition<'_>) -> Option<Truth>,
) -> String {
    let is_good =
        |it: &MemberCondition<'_>| it.standing == Standing::Good && it.meaning < Meaning::Doubt;
    let is_short = |it: &MemberCondition<'_>| !is_good(it) && it.standing > Standing::Abstains;
    let is_named = |it: &&MemberCondition<'_>| is_short(it) || side(it).is_some();
    let mut others = Vec::from_iter(members.iter().filter(is_named));
    others.sort_by_key(|it| Reverse((it.standing, it.meaning == Meaning::Failure, !it.excused)));
    let words = others.into_iter().map(|it| {
        let words = match side(it) {
            Some(status) => format!("{status} ({})", it.words).into(),
            None if it.excused => format!("{} (allowed)", it.words).into(),
            None => Cow::Borrowed(&*it.words),
        };
        (it.member, words)
    });
    let good = members.iter().filter(|it| is_good(it)).count();
    let mut message = message::compose(good, members.len(), words);
    if members.is_empty() {
        message::annotate(&mut message, "no member holds a copy");
    }
    message
}
