//! What `wait` waits for, and who is holding it up.

use std::{collections::BTreeSet, str::FromStr};

use super::{
    Member, MemberVerdict, Observed, Section, Verdict,
    ballot::{self, Ballot, Standing},
    judge,
};
use crate::{
    api::{Condition, JsonPath, Truth},
    rules::Role,
};

/// A state to wait for.
#[derive(Clone, Debug, PartialEq)]
pub enum Goal {
    Healthy,
    /// Every expected member has a current status, good or bad.
    Populated,
    Condition {
        type_: String,
        status: Truth,
    },
    /// Every copy has this value at the path, or with `None` any value.
    JsonPath {
        path: JsonPath,
        value: Option<String>,
    },
    /// Neither the hub nor any member has the object.
    Delete,
}

/// One reason why a goal is not met.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Holdup {
    /// Empty where it is nobody in particular.
    pub member: String,
    pub why: String,
    /// The member's verdict is Failing, so more time is unlikely to help.
    pub is_failing: bool,
    /// No member has met the goal for this object.
    pub is_everywhere: bool,
}

impl Holdup {
    pub fn new(member: &str, why: impl ToString) -> Self {
        Self {
            member: member.to_owned(),
            why: why.to_string(),
            is_failing: false,
            is_everywhere: false,
        }
    }
}

impl FromStr for Goal {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if let Some(test) = text.strip_prefix("jsonpath=") {
            let (path, value) = split_value(test);
            if value == Some("") {
                return Err("a value has to follow the = after the path".into());
            }
            return Ok(Self::JsonPath {
                path: path.parse().map_err(|error| format!("{error}"))?,
                value: value.map(|it| it.trim_matches(['"', '\'']).to_owned()),
            });
        }
        let parts: Vec<&str> = text.split('=').collect();
        let status = match parts.get(2).map(|value| value.to_lowercase()).as_deref() {
            None | Some("true") => Truth::True,
            Some("false") => Truth::False,
            Some("unknown") => Truth::Unknown,
            Some(_) => return Err("a condition's value is True, False or Unknown".into()),
        };
        match parts[..] {
            ["healthy"] => Ok(Self::Healthy),
            ["delete"] => Ok(Self::Delete),
            ["populated"] => Ok(Self::Populated),
            ["condition", type_] | ["condition", type_, _] if !type_.is_empty() => {
                Ok(Self::Condition {
                    type_: type_.to_owned(),
                    status,
                })
            }
            _ => Err("expected healthy, populated, delete, condition=TYPE[=VALUE] or jsonpath=PATH[=VALUE]".into()),
        }
    }
}

/// Splits `PATH=VALUE` at the first `=` that is not in a filter's brackets.
fn split_value(test: &str) -> (&str, Option<&str>) {
    let is_outside = |before: &str| before.matches('[').count() == before.matches(']').count();
    let mut splits = test
        .match_indices('=')
        .map(|(at, _)| (&test[..at], &test[at + 1..]));
    let split = splits.find(|(path, _)| is_outside(path));
    split.map_or((test, None), |(path, value)| (path, Some(value)))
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
            let why = match observed.is_in_no_manifests() {
                true => "is in no member's manifests",
                false => "no member that answers holds a copy",
            };
            return vec![Holdup::new("", why)];
        }
        let mut holdups = match self {
            Self::Healthy => (judgement.members.iter())
                .filter(|member| !member.excused && member.verdict != Verdict::Healthy)
                .map(|member| Holdup::new(&member.name, why_unhealthy(member)))
                .collect(),
            Self::Populated => voters()
                .filter_map(|m| Some(Holdup::new(m.name, &m.not_current.as_ref()?.why)))
                .collect(),
            Self::Condition { type_, status } => condition_holdups(observed, type_, *status),
            Self::JsonPath { path, value } => voters()
                .filter_map(|m| Some(Holdup::new(m.name, mismatch(m, path, value.as_deref())?)))
                .collect(),
            Self::Delete => vec![Holdup::new("", "still exists")],
        };
        let short = BTreeSet::from_iter(holdups.iter().map(|it| it.member.as_str()));
        let is_everywhere = voters().all(|member| short.contains(member.name));
        for holdup in &mut holdups {
            holdup.is_everywhere = is_everywhere;
            let found = (judgement.members).binary_search_by(|it| it.name.cmp(&holdup.member));
            holdup.is_failing =
                found.is_ok_and(|at| judgement.members[at].verdict == Verdict::Failing);
        }
        holdups
    }
}

fn why_unhealthy(member: &MemberVerdict) -> String {
    let mut why = format!("{}: {}", member.reason, member.message);
    why.extend(member.difference.iter().map(|it| format!(" ({it})")));
    why.extend(member.own_verdict.iter().map(|it| format!("; {it}")));
    why
}

/// Why a member does not have the value. A status counts only if it is about the wanted spec.
fn mismatch(member: &Member<'_>, path: &JsonPath, wanted: Option<&str>) -> Option<String> {
    if let Some(not_current) = &member.not_current
        && (member.statuses.is_empty() || path.reads_status())
    {
        return Some(not_current.why.clone());
    }
    let mut copies = member.statuses.iter();
    copies.find_map(
        |status| match (path.values(status.copy).as_slice(), wanted) {
            ([], _) => Some(format!("{path} is not set")),
            (_, None) => None,
            (values, Some(wanted)) => (values.iter().any(|value| value != wanted))
                .then(|| format!("{path} is {}, not {wanted}", values.join(","))),
        },
    )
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
