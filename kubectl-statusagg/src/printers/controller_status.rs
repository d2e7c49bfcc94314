//! The detail of an item: what each controller on each member says.

use serde::Serialize;

use crate::{
    api::{Condition, Truth},
    rules::{Meaning, Role, Shape},
    status::{Assessment, Member, Place, Verdict},
};

/// What one controller says of one part of the status.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ControllerStatus {
    /// `status`, `parent Gateway shop/public`, `ancestor ...` or `listener http`.
    pub place: String,
    /// The position of `place` in the hub's status.
    #[serde(skip)]
    pub position: usize,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub controller_name: String,
    pub verdict: Verdict,
    /// Why these conditions do not count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_current: Option<String>,
    /// That is also the reason for the member's verdict.
    #[serde(skip)]
    pub is_cause: bool,
    pub conditions: Vec<Claim>,
    /// Required types that it leaves out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unreported: Vec<String>,
}

/// One condition, and what it means for health if it is current.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Claim {
    #[serde(rename = "type")]
    pub type_: String,
    pub status: Truth,
    pub reason: String,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
    pub verdict: Verdict,
    /// It counts against the copy's health.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub abnormal: bool,
    /// It is worth knowing, and does not count: a notice, or bad news that a check overrules.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub notice: bool,
}

/// In the order of the sections.
pub(super) fn of_member(assessment: &Assessment, member: &Member) -> Vec<ControllerStatus> {
    let copies = || member.copies.iter();
    // Where a check or a script decides, no condition can make the verdict worse.
    let overruling = copies().map(|it| it.health.overruling().filter(|_| it.out_of_sync.is_none()));
    let limits = overruling.map(|it| it.map_or(Verdict::Failing, |it| it.verdict));
    let at_worst = limits.max().unwrap_or(Verdict::Failing);
    // What keeps a whole copy silent is told once, in the member's own message.
    let is_void = copies().all(|it| it.out_of_sync.is_some() || it.health.not_current.is_some());

    let mut statuses = Vec::new();
    for (position, section) in assessment.sections.iter().enumerate() {
        let roles = section.place.roles(&assessment.kind);
        let is_required = |type_: &&String| roles.named(type_) == Some(Role::Required);
        let required = || section.types.iter().filter(is_required);
        for vote in section.votes(member) {
            let (mut conditions, mut controller_name) = (Vec::new(), String::new());
            if let Some(report) = vote.report {
                controller_name = report.controller.clone();
                for (it, meaning) in report.conditions.iter().zip(&report.meanings) {
                    conditions.push(Claim::new(it, roles.named(&it.type_), *meaning, at_worst));
                }
            }
            let is_current = vote.not_current.is_none();
            let tells_something = match is_current {
                true => required().count() > 0,
                false => !is_void,
            };
            if !tells_something && conditions.is_empty() {
                continue;
            }
            let is_open = is_current && at_worst > Verdict::Healthy;
            let unreported =
                required().filter(|it| is_open && conditions.iter().all(|c| c.type_ != **it));
            let unreported = Vec::from_iter(unreported.cloned());
            let verdicts = conditions.iter().map(|it| it.verdict);
            let verdict = match (is_current, unreported.is_empty()) {
                (false, _) => Verdict::Unknown,
                (true, false) => verdicts.fold(Verdict::Unknown, Ord::max),
                (true, true) => verdicts.fold(Verdict::Healthy, Ord::max),
            };
            statuses.push(ControllerStatus {
                place: label(&section.place, assessment.kind.shape()),
                position,
                controller_name,
                verdict,
                not_current: vote.not_current.map(ToString::to_string),
                is_cause: !is_current && vote.not_current == member.not_current.as_ref(),
                conditions,
                unreported,
            });
        }
    }
    statuses
}

fn label(place: &Place, shape: Shape) -> String {
    match place {
        Place::Top => "status".to_owned(),
        Place::Entry(reference) if shape == Shape::Policy => format!("ancestor {reference}"),
        Place::Entry(reference) => format!("parent {reference}"),
        Place::Listener(name) => format!("listener {name}"),
    }
}

impl Claim {
    fn new(condition: &Condition, role: Option<Role>, meaning: Meaning, at_worst: Verdict) -> Self {
        let verdict = meaning.verdict().min(at_worst);
        let is_raised = role == Some(Role::Notice) && condition.status == Truth::True;
        Self {
            type_: condition.type_.clone(),
            status: condition.status,
            reason: condition.reason.clone(),
            message: condition.message.clone(),
            observed_generation: condition.observed_generation,
            verdict,
            abnormal: verdict != Verdict::Healthy,
            notice: verdict == Verdict::Healthy && (is_raised || meaning >= Meaning::Doubt),
        }
    }
}
