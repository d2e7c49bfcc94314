//! Where each member stands on one condition type in one section.

use std::{borrow::Cow, collections::BTreeSet};

use super::{ControllerReport, Member, MemberVerdict, Section, State, Verdict, Vote};
use crate::{
    model::{Condition, Truth},
    rules::{Role, Roles},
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
    /// The member's own current condition, if it has one.
    pub said: Option<&'a Condition>,
    pub reason: &'a str,
    pub words: Cow<'a, str>,
}

impl<'a> Ballot<'a> {
    /// A member's verdict, as a vote on a positive type.
    pub fn of_verdict(member: &'a MemberVerdict) -> Self {
        Self {
            member: &member.name,
            excused: member.excused,
            standing: match member.verdict {
                Verdict::Healthy => Standing::Good,
                Verdict::Unknown => Standing::Unsure,
                Verdict::Failing => Standing::Bad,
            },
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
        let cast = |standing, said, reason, words| Ballot {
            member: member.name,
            excused: member.excused,
            standing,
            said,
            reason,
            words,
        };
        let of_report = |report: &'a ControllerReport| {
            let said = report
                .current()
                .iter()
                .filter(|condition| condition.type_ == type_);
            let worst = said.max_by_key(|condition| standing(role, condition.status));
            match (worst, &report.not_current, role) {
                (Some(said), ..) => cast(
                    standing(role, said.status),
                    Some(said),
                    &said.reason,
                    said.words().into(),
                ),
                (None, Some(not_current), _) => cast(
                    Standing::Unsure,
                    None,
                    not_current.reason,
                    not_current.why.as_str().into(),
                ),
                (None, None, Some(Role::Required | Role::Goal)) => {
                    let words = format!("does not report {type_}");
                    cast(
                        Standing::Unsure,
                        None,
                        State::Pending.reason(),
                        words.into(),
                    )
                }
                // Negative types are meant to appear only while True.
                (None, None, Some(role)) if role.is_negative() => {
                    cast(Standing::Good, None, "", "".into())
                }
                (None, None, _) => cast(Standing::Abstains, None, "", "".into()),
            }
        };
        self.reports
            .iter()
            .map(|report| of_report(report))
            .max_by_key(|b| (b.standing, b.said.is_some()))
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
