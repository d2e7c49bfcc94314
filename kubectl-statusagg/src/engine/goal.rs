//! What `wait` waits for, and who is holding it up.

use std::str::FromStr;

use super::{
    Observed, Section, Verdict,
    ballot::{self, Ballot, Standing},
    judge,
};
use crate::{
    model::{Condition, Truth},
    rules::Role,
};

/// A state to wait for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Goal {
    Healthy,
    /// Every expected member has a current status, good or bad.
    Populated,
    Condition {
        type_: String,
        status: Truth,
    },
}

/// One reason why a goal is not met.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Holdup {
    /// Empty where it is nobody in particular.
    pub member: String,
    pub why: String,
}

impl Holdup {
    fn new(member: &str, why: impl ToString) -> Self {
        Self {
            member: member.to_owned(),
            why: why.to_string(),
        }
    }
}

impl FromStr for Goal {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts: Vec<&str> = text.split('=').collect();
        let status = match parts.get(2).map(|value| value.to_lowercase()).as_deref() {
            None | Some("true") => Truth::True,
            Some("false") => Truth::False,
            Some("unknown") => Truth::Unknown,
            Some(_) => return Err("a condition's value is True, False or Unknown"),
        };
        match parts[..] {
            ["healthy"] => Ok(Self::Healthy),
            ["populated"] => Ok(Self::Populated),
            ["condition", type_] | ["condition", type_, _] if !type_.is_empty() => {
                Ok(Self::Condition {
                    type_: type_.to_owned(),
                    status,
                })
            }
            _ => Err("expected healthy, populated or condition=TYPE[=VALUE]"),
        }
    }
}

impl Goal {
    /// Nothing, if the goal is met.
    pub fn holdups(&self, observed: &Observed<'_>) -> Vec<Holdup> {
        let judgement = judge(observed);
        if let Some(skip) = judgement.skipped {
            return vec![Holdup::new("", format_args!("skipped: {skip}"))];
        }
        let voters = || observed.members.iter().filter(|member| !member.excused);
        if voters().next().is_none() {
            return vec![Holdup::new("", "no member that answers holds a copy")];
        }
        match self {
            Self::Healthy => (judgement.members.iter())
                .filter(|member| !member.excused && member.verdict != Verdict::Healthy)
                .map(|m| Holdup::new(&m.name, format_args!("{}: {}", m.reason, m.message)))
                .collect(),
            Self::Populated => voters()
                .filter_map(|m| Some(Holdup::new(m.name, &m.not_current.as_ref()?.why)))
                .collect(),
            Self::Condition { type_, status } => condition_holdups(observed, type_, *status),
        }
    }
}

/// The type has to have the value in every parent, ancestor or listener that has the type.
fn condition_holdups(observed: &Observed<'_>, wanted: &str, status: Truth) -> Vec<Holdup> {
    let with_type = observed.sections.iter().filter_map(|section| {
        let types = section.types(section.place.roles(observed.kind()));
        // As in kubectl, the case does not matter.
        Some((
            section,
            types
                .into_iter()
                .find(|type_| type_.eq_ignore_ascii_case(wanted))?,
        ))
    });
    let with_type: Vec<(&Section, &str)> = with_type.collect();
    let voters = || observed.members.iter().filter(|member| !member.excused);
    if with_type.is_empty() {
        let lacks = format!("does not report {wanted}");
        return voters()
            .map(|m| {
                Holdup::new(
                    m.name,
                    m.not_current
                        .as_ref()
                        .map_or(&lacks, |not_current| &not_current.why),
                )
            })
            .collect();
    }

    let mut holdups = Vec::new();
    for (section, type_) in with_type {
        // A role that is only read from the words must not let one member speak for all.
        let role = section.place.roles(observed.kind()).named(type_);
        let role = role.filter(|role| *role != Role::Info);
        let mut ballots = section.ballots(&observed.members, type_, role);
        ballots.retain(|ballot| !ballot.excused);
        let says = |said: Option<&Condition>| said.is_some_and(|said| said.status == status);
        let sought = ballot::standing(role, status);
        // As in the merge, bad news takes one member and good news takes them all.
        // Of a type with no role it is not known which value is the bad one.
        if role.is_some()
            && sought == Standing::Bad
            && ballots.iter().any(|ballot| says(ballot.said))
        {
            continue;
        }
        let is_content = |b: &Ballot<'_>| {
            says(b.said) || (sought, b.standing) == (Standing::Good, Standing::Good)
        };
        ballots.retain(|ballot| !is_content(ballot));
        holdups.extend(ballots.iter().map(|ballot| match ballot.said {
            Some(said) => Holdup::new(
                ballot.member,
                format_args!("{type_}={}: {}", said.status, ballot.words),
            ),
            None if ballot.words.is_empty() => {
                Holdup::new(ballot.member, format_args!("does not report {type_}"))
            }
            None => Holdup::new(ballot.member, &ballot.words),
        }));
    }
    holdups.dedup();
    holdups
}
