//! The one result model, which every format renders.

use anstyle::{AnsiColor, Style};
use derive_more::Display;
use itertools::Itertools;
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::{ControllerStatus, controller_status, images::Images, names, remedy};
use crate::{
    api::{GroupKind, JsonPath, Timestamp, condition::words},
    status::{self, Assessment, Basis, FieldDifference, OwnVerdict, State, Verdict},
};

/// The verdict on one object. Serialized, it is an item of `-o json`.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    #[serde(skip)]
    pub group_kind: GroupKind,
    pub api_version: String,
    pub kind: String,
    pub namespace: String,
    pub name: String,
    pub verdict: Verdict,
    /// Why the object is not Healthy, where no one member is the cause.
    pub message: Option<String>,
    pub settled_by: Option<String>,
    /// Only where the members differ in them, and have no desired state to differ from.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<Images>,
    /// By name, with `edge-2` before `edge-10`.
    pub members: Vec<Member>,
}

/// One expected member.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Member {
    pub name: String,
    #[serde(flatten)]
    pub outcome: MemberResult,
    /// When the deciding condition last changed, if one decides.
    pub since: Option<Timestamp>,
    /// What `--show` found in the copy, with commas between several values.
    pub value: Option<String>,
    /// Only in `describe`, and only where the copy is not healthy.
    #[serde(flatten)]
    pub causes: status::health::causes::Causes,
}

/// How an object fares on a member. Members that agree have equal outcomes.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MemberResult {
    pub state: State,
    pub verdict: Verdict,
    pub reason: String,
    pub message: String,
    /// Unreachable, and allowed to be.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub excused: bool,
    /// For a copy that is OutOfSync, its health on the spec that it has.
    #[serde(flatten)]
    pub own_verdict: Option<OwnVerdict>,
    /// For a copy that is OutOfSync, the first field that differs.
    pub difference: Option<FieldDifference>,
    /// What the verdict rests on, where the status decides it. Only in a detailed item.
    pub basis: Option<Basis>,
    /// The condition, field, expression or script's answer that decides. Only beside `basis`.
    pub sign: Option<String>,
    /// What would turn an Unknown into a verdict. Only in a detailed item.
    pub settled_by: Option<String>,
    /// Only in a detailed item.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reports: Vec<ControllerStatus>,
}

/// An outcome in one word, best first: the verdict, or the state that keeps it Unknown.
#[derive(Clone, Copy, Debug, Default, Display, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Mark {
    Healthy,
    Excused,
    /// Healthy, perhaps, but on an earlier revision of a release than other members.
    Behind,
    #[default]
    Unknown,
    Pending,
    OutOfSync,
    Missing,
    Unreachable,
    /// OutOfSync, and Failing on its own spec.
    #[display("OutOfSync+Failing")]
    OutOfSyncFailing,
    Failing,
}

impl Item {
    /// The verdicts, each with its first reason.
    pub fn of(assessment: &Assessment) -> Self {
        Self::build(assessment, Member::of)
    }

    /// The same, with all that each controller says and what would settle each Unknown.
    pub fn detailed(assessment: &Assessment) -> Self {
        Self::build(assessment, Member::detailed)
    }

    fn build(assessment: &Assessment, member: fn(&Assessment, &status::Member) -> Member) -> Self {
        let (kind, key) = (&assessment.kind, &assessment.key);
        let obstacle = assessment.obstacle.as_ref();
        let mut members =
            Vec::from_iter(assessment.members.iter().map(|it| member(assessment, it)));
        members.sort_by(|a, b| names::order(&a.name, &b.name));
        Self {
            group_kind: kind.resource.kind.clone(),
            api_version: kind.resource.api_version(),
            kind: kind.resource.kind.kind.clone(),
            namespace: key.namespace.clone(),
            name: key.name.clone(),
            verdict: assessment.verdict,
            images: Images::differing(assessment),
            message: obstacle.map(ToString::to_string),
            settled_by: obstacle.map(|it| remedy::for_object(it).to_owned()),
            members,
        }
    }

    /// Adds each copy's value at `path`.
    pub fn show(&mut self, Assessment { members, .. }: &Assessment, path: &JsonPath) {
        for member in &mut self.members {
            let found = members.binary_search_by(|it| (*it.name).cmp(&member.name));
            let copies = found.map_or(&[][..], |at| &members[at].copies);
            let mut values = copies.iter().flat_map(|it| path.values(&it.copy));
            member.value = (!copies.is_empty()).then(|| values.join(","));
        }
    }

    /// Since when the object has been as it is: healthy from the last member on, or else unhealthy
    /// from the first of the worst.
    pub fn since(&self) -> Option<Timestamp> {
        let worst = self.members.iter().map(|it| it.outcome.mark()).max()?;
        let members = self.members.iter();
        if self.verdict == Verdict::Healthy {
            return members.filter_map(|it| it.since).max();
        }
        let deciding = members.filter(|it| it.outcome.mark() == worst);
        deciding.filter_map(|it| it.since).min()
    }

    /// How many members have this verdict.
    pub fn count(&self, verdict: Verdict) -> usize {
        let outcomes = self.members.iter().map(|member| &member.outcome);
        outcomes.filter(|it| it.verdict == verdict).count()
    }

    /// Healthy members out of all: `2/3`.
    pub fn score(&self) -> String {
        format!("{}/{}", self.count(Verdict::Healthy), self.members.len())
    }

    /// The members that are not healthy, with those that say the same together, worst first.
    pub(super) fn complaints(&self, with_values: bool) -> Vec<names::Group<'_, (Mark, String)>> {
        let says = |it: &MemberResult| (it.mark(), it.words_with(with_values));
        let members = self.members.iter();
        let unwell = members.filter(|it| it.outcome.verdict != Verdict::Healthy);
        let complaints = unwell.map(|it| (it.name.as_str(), says(&it.outcome)));
        names::group(complaints, |(mark, _)| *mark)
    }
}

impl Member {
    fn of(assessment: &Assessment, member: &status::Member) -> Self {
        let worst = member.copies.first();
        Self {
            name: member.name.to_string(),
            outcome: MemberResult::of(assessment, member),
            since: worst.and_then(|it| status::health::since(&assessment.kind, it)),
            value: None,
            causes: Default::default(),
        }
    }

    fn detailed(assessment: &Assessment, member: &status::Member) -> Self {
        let mut detailed = Self::of(assessment, member);
        let outcome = &mut detailed.outcome;
        (outcome.basis, outcome.sign) = member.judgement.evidence.clone().unzip();
        outcome.reports = controller_status::of_member(assessment, member);
        outcome.settled_by = remedy::for_member(&assessment.kind, member, &outcome.reports);
        let causes = member.copies.first().and_then(|it| it.causes());
        detailed.causes = causes.cloned().unwrap_or_default();
        detailed
    }
}

impl MemberResult {
    pub(super) fn of(assessment: &Assessment, member: &status::Member) -> Self {
        Self {
            state: member.state(),
            verdict: member.verdict(),
            reason: member.judgement.reason.clone(),
            message: member.judgement.message.clone(),
            excused: member.excused,
            own_verdict: assessment.own_verdict(member),
            difference: member.difference().and_then(|it| it.field.clone()),
            basis: None,
            sign: None,
            settled_by: None,
            reports: Vec::new(),
        }
    }

    pub fn mark(&self) -> Mark {
        match &self.own_verdict {
            _ if self.excused => Mark::Excused,
            Some(own) if own.verdict == Verdict::Failing => Mark::OutOfSyncFailing,
            _ => Mark::of(self.verdict, self.state),
        }
    }

    /// `BackendNotFound: Service shop/checkout not found`.
    pub fn words(&self) -> String {
        self.words_with(false)
    }

    fn words_with(&self, values: bool) -> String {
        let allowed = if self.excused { " (allowed)" } else { "" };
        let mut words = words(&self.reason, &self.message) + allowed;
        let difference = self.difference.iter().filter(|_| values);
        words.extend(difference.map(|values| format!(" ({values})")));
        match &self.own_verdict {
            // An outage goes first, as a table cuts the words short.
            Some(own) if own.verdict == Verdict::Failing => format!("{own}; {words}"),
            Some(own) => format!("{words}; {own}"),
            None => words,
        }
    }
}

impl Mark {
    pub fn of(verdict: Verdict, state: State) -> Self {
        match (verdict, state) {
            (Verdict::Healthy, _) => Self::Healthy,
            (Verdict::Failing, _) => Self::Failing,
            (Verdict::Unknown, State::Current) => Self::Unknown,
            (Verdict::Unknown, State::Pending) => Self::Pending,
            (Verdict::Unknown, State::OutOfSync) => Self::OutOfSync,
            (Verdict::Unknown, State::Missing) => Self::Missing,
            (Verdict::Unknown, State::Unreachable) => Self::Unreachable,
        }
    }

    pub(super) fn style(self) -> Style {
        match self {
            Self::Healthy => AnsiColor::Green.on_default(),
            Self::Excused => Style::new().dimmed(),
            Self::Failing | Self::OutOfSyncFailing => AnsiColor::Red.on_default().bold(),
            _ => AnsiColor::Yellow.on_default(),
        }
    }
}

impl From<Verdict> for Mark {
    fn from(verdict: Verdict) -> Self {
        Self::of(verdict, State::Current)
    }
}
