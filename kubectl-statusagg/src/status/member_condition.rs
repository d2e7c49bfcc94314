//! What each member says of one condition type in one section.

use std::borrow::Cow;

use super::{Member, Section, State, Verdict, Vote};
use crate::{
    api::{Condition, Truth},
    rules::{Meaning, Role},
};

/// Whether a condition has the value that is good for its type. Best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Abstains,
    Good,
    Unsure,
    Bad,
}

/// One member's condition of one type, or what it means that it has none.
#[derive(Clone, Debug)]
pub struct MemberCondition<'a> {
    pub member: &'a str,
    pub excused: bool,
    pub standing: Standing,
    pub meaning: Meaning,
    /// The member's own current condition, if it has one.
    pub said: Option<&'a Condition>,
    pub reason: &'a str,
    pub words: Cow<'a, str>,
}

impl<'a> MemberCondition<'a> {
    fn new(standing: Standing, meaning: Meaning, reason: &'a str, words: Cow<'a, str>) -> Self {
        Self {
            member: "",
            excused: false,
            standing,
            meaning,
            said: None,
            reason,
            words,
        }
    }

    fn by(self, member: &'a Member) -> Self {
        Self {
            member: &member.name,
            excused: member.excused,
            ..self
        }
    }

    /// A member's verdict, as a condition of a positive type.
    pub fn of_verdict(member: &'a Member) -> Self {
        let (standing, meaning) = match member.verdict() {
            Verdict::Healthy => (Standing::Good, Meaning::Evidence),
            Verdict::Unknown => (Standing::Unsure, Meaning::Doubt),
            Verdict::Failing => (Standing::Bad, Meaning::Failure),
        };
        let (reason, message) = (&member.judgement.reason, &member.judgement.message);
        Self::new(standing, meaning, reason, message.into()).by(member)
    }

    /// One for each member that has a vote in the section.
    pub fn all(
        section: &'a Section,
        members: &'a [Member],
        type_: &str,
        role: Option<Role>,
    ) -> Vec<Self> {
        let mut all = Vec::with_capacity(members.len());
        for alike in members.chunk_by(Member::says_the_same) {
            if let Some(said) = Self::worst_of(section.votes(&alike[0]), type_, role) {
                all.extend(alike.iter().map(|member| said.clone().by(member)));
            }
        }
        all
    }

    /// The worst over a member's copies, its controllers and a repeated type.
    pub fn worst_of(
        votes: impl Iterator<Item = Vote<'a>>,
        type_: &str,
        role: Option<Role>,
    ) -> Option<Self> {
        let all = votes.map(|vote| Self::of_vote(vote, type_, role));
        all.max_by_key(Self::rank)
    }

    fn of_vote(vote: Vote<'a>, type_: &str, role: Option<Role>) -> Self {
        if let Some(it) = vote.not_current {
            let why = it.to_string();
            return Self::new(Standing::Unsure, Meaning::Neutral, it.reason(), why.into());
        }
        let said = vote.report.into_iter().flat_map(|it| it.said_of(type_));
        let said = said.map(|(it, meaning)| {
            let standing = standing_of(role, it, meaning);
            Self {
                said: Some(it),
                ..Self::new(standing, meaning, &it.reason, it.words().into())
            }
        });
        let silent = |standing| Self::new(standing, Meaning::Neutral, "", "".into());
        said.max_by_key(Self::rank).unwrap_or_else(|| match role {
            Some(Role::Required | Role::Goal) => {
                let (reason, why) = (State::Pending.reason(), format!("does not report {type_}"));
                Self::new(Standing::Unsure, Meaning::Doubt, reason, why.into())
            }
            // Negative types are meant to appear only while True.
            Some(role) if role.is_negative() => silent(Standing::Good),
            _ => silent(Standing::Abstains),
        })
    }

    fn rank(&self) -> (Verdict, Standing, bool) {
        (self.meaning.verdict(), self.standing, self.said.is_some())
    }
}

/// The reason can override the status: Progressing=True with NewReplicaSetAvailable means done.
fn standing_of(role: Option<Role>, said: &Condition, meaning: Meaning) -> Standing {
    match (role, meaning) {
        (_, Meaning::Unused) => Standing::Abstains,
        (None | Some(Role::Progress), Meaning::Doubt | Meaning::Failure) => Standing::Bad,
        (Some(Role::Progress), _) if said.status == Truth::True => Standing::Good,
        _ => Standing::of(role, said.status),
    }
}

impl Standing {
    /// What a status means for a type of this role. A type with no role is read as positive.
    pub fn of(role: Option<Role>, status: Truth) -> Self {
        match (status, role.is_some_and(Role::is_negative)) {
            (Truth::Unknown, _) => Self::Unsure,
            (Truth::True, false) | (Truth::False, true) => Self::Good,
            (Truth::True, true) | (Truth::False, false) => Self::Bad,
        }
    }
}
