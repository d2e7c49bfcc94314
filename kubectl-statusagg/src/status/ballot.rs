//! Where each member stands on one condition type in one section.

use std::{borrow::Cow, collections::BTreeSet};

use super::{ControllerReport, Member, MemberVerdict, Section, State, Verdict, Vote};
use crate::{
    api::{Condition, Truth},
    rules::{Meaning, Role, Roles},
};

/// Best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Abstains,
    Good,
    Unsure,
    Bad,
}

/// One member's one vote on one type.
#[derive(Clone, Debug)]
pub struct Ballot<'a> {
    pub member: &'a str,
    pub excused: bool,
    pub standing: Standing,
    /// What the member's say, or its silence, means for its health.
    pub meaning: Meaning,
    /// The member's own current condition, if it has one.
    pub said: Option<&'a Condition>,
    pub reason: &'a str,
    pub words: Cow<'a, str>,
}

impl<'a> Ballot<'a> {
    /// A member's verdict, as a vote on a positive type.
    pub fn of_verdict(member: &'a MemberVerdict) -> Self {
        let (standing, meaning) = match member.verdict {
            Verdict::Healthy => (Standing::Good, Meaning::Evidence),
            Verdict::Unknown => (Standing::Unsure, Meaning::Doubt),
            Verdict::Failing => (Standing::Bad, Meaning::Failure),
        };
        Self {
            member: &member.name,
            excused: member.excused,
            standing,
            meaning,
            said: None,
            reason: &member.reason,
            words: member.message.as_str().into(),
        }
    }
}

impl Section {
    /// The types that the hub shows here.
    pub fn types<'a>(&'a self, roles: Roles<'a>) -> BTreeSet<&'a str> {
        let reports = self.votes.iter().flat_map(|vote| &vote.reports);
        let said = reports
            .flat_map(|report| report.current())
            .map(|condition| condition.type_.as_str());
        // Collecting would first sort every member's types, which are nearly all the same.
        let mut types = BTreeSet::new();
        types.extend(said.chain(roles.always_shown()));
        types
    }

    /// Every member's ballot on one type, by name.
    pub(super) fn ballots<'a>(
        &'a self,
        members: &'a [Member<'a>],
        type_: &str,
        role: Option<Role>,
    ) -> Vec<Ballot<'a>> {
        let ballot = |vote: &'a Vote| vote.ballot(&members[vote.member], type_, role);
        self.votes.iter().filter_map(ballot).collect()
    }
}

impl Vote {
    /// The worst that the member says: over its copies, its controllers and a repeated type.
    pub(super) fn ballot<'a>(
        &'a self,
        member: &Member<'a>,
        type_: &str,
        role: Option<Role>,
    ) -> Option<Ballot<'a>> {
        let silent = |standing, meaning, reason, words| Ballot {
            member: member.name,
            excused: member.excused,
            standing,
            meaning,
            said: None,
            reason,
            words,
        };
        let of_report = |report: &'a ControllerReport| {
            let said = report.said().filter(|(it, _)| it.type_ == type_);
            let ranked = said.map(|(it, meaning)| (meaning, standing_of(role, it, meaning), it));
            let worst = ranked.max_by_key(|(meaning, standing, _)| (meaning.verdict(), *standing));
            match (worst, &report.not_current, role) {
                (Some((meaning, standing, said)), ..) => Ballot {
                    said: Some(said),
                    ..silent(standing, meaning, &said.reason, said.words().into())
                },
                (None, Some(not_current), _) => {
                    let (reason, why) = (not_current.reason, not_current.why.as_str());
                    silent(Standing::Unsure, Meaning::Neutral, reason, why.into())
                }
                (None, None, Some(Role::Required | Role::Goal)) => {
                    let (reason, why) =
                        (State::Pending.reason(), format!("does not report {type_}"));
                    silent(Standing::Unsure, Meaning::Doubt, reason, why.into())
                }
                // Negative types are meant to appear only while True.
                (None, None, Some(role)) if role.is_negative() => {
                    silent(Standing::Good, Meaning::Neutral, "", "".into())
                }
                (None, None, _) => silent(Standing::Abstains, Meaning::Neutral, "", "".into()),
            }
        };
        self.reports
            .iter()
            .map(|report| of_report(report))
            .max_by_key(|b| (b.meaning.verdict(), b.standing, b.said.is_some()))
    }
}

/// A reason can turn a status round: Progressing may be False for a failure, and True when done.
fn standing_of(role: Option<Role>, said: &Condition, meaning: Meaning) -> Standing {
    match (role, meaning) {
        (_, Meaning::Unused) => Standing::Abstains,
        (None | Some(Role::Progress), Meaning::Doubt | Meaning::Failure) => Standing::Bad,
        (Some(Role::Progress), _) if said.status == Truth::True => Standing::Good,
        _ => standing(role, said.status),
    }
}

/// What a status means for a type of this role. A type with no role is read as positive.
pub fn standing(role: Option<Role>, status: Truth) -> Standing {
    match (status, role.is_some_and(Role::is_negative)) {
        (Truth::Unknown, _) => Standing::Unsure,
        (Truth::True, false) | (Truth::False, true) => Standing::Good,
        (Truth::True, true) | (Truth::False, false) => Standing::Bad,
    }
}
