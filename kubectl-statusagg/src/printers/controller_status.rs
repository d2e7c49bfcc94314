//! The detail of an item: what each controller on each member says.

use std::sync::Arc;

use serde::Serialize;

use crate::{
    api::{Condition, Truth},
    rules::{Meaning, Role, Roles, Shape},
    status::{self, Observed, Place, Verdict},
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

/// In the order of `observed.members`.
pub(super) fn by_member(observed: &Observed<'_>) -> Vec<Vec<ControllerStatus>> {
    let mut reports = vec![Vec::new(); observed.members.len()];
    for (position, section) in observed.sections.iter().enumerate() {
        let place = label(&section.place, observed.kind().shape());
        let roles = section.place.roles(observed.kind());
        let mut required = section.types(roles);
        required.retain(|type_| roles.named(type_) == Some(Role::Required));

        for vote in &section.votes {
            let member = &observed.members[vote.member];
            let statuses = &member.statuses;
            // Where a check or a script decides, no condition can make the verdict worse.
            let found = member.findings().map(|finding| finding.verdict).max();
            let at_worst = found
                .filter(|_| member.is_judged())
                .unwrap_or(Verdict::Failing);
            let is_void = statuses.iter().all(|status| status.not_current.is_some());
            // What keeps a whole copy silent is told once, in the member's own message.
            let tells_something = |said: &&Arc<status::ControllerReport>| match said.not_current {
                _ if !said.conditions.is_empty() => true,
                Some(_) => !is_void,
                None => !required.is_empty(),
            };
            for said in vote.reports.iter().filter(tells_something) {
                let required = required.iter().copied();
                reports[vote.member].push(ControllerStatus::new(
                    &place, position, said, roles, required, at_worst,
                ));
            }
        }
    }
    reports
}

fn label(place: &Place, shape: Shape) -> String {
    match place {
        Place::Top => "status".to_owned(),
        Place::Entry(reference) if shape == Shape::Policy => format!("ancestor {reference}"),
        Place::Entry(reference) => format!("parent {reference}"),
        Place::Listener(name) => format!("listener {name}"),
    }
}

impl ControllerStatus {
    fn new<'a>(
        place: &str,
        position: usize,
        said: &status::ControllerReport,
        roles: Roles<'_>,
        required: impl Iterator<Item = &'a str>,
        at_worst: Verdict,
    ) -> Self {
        let meanings = said.conditions.iter().zip(&said.meanings);
        let conditions: Vec<Claim> = meanings
            .map(|(it, meaning)| Claim::new(it, roles.named(&it.type_), *meaning, at_worst))
            .collect();
        let unreported: Vec<String> = required
            .filter(|type_| {
                said.not_current.is_none()
                    && at_worst > Verdict::Healthy
                    && conditions.iter().all(|c| c.type_ != *type_)
            })
            .map(str::to_owned)
            .collect();
        let at_best = match unreported.is_empty() {
            true => Verdict::Healthy,
            false => Verdict::Unknown,
        };
        let verdict = match said.not_current {
            Some(_) => Verdict::Unknown,
            None => conditions.iter().map(|c| c.verdict).fold(at_best, Ord::max),
        };
        Self {
            place: place.to_owned(),
            position,
            controller_name: said.controller.clone(),
            verdict,
            not_current: said
                .not_current
                .as_ref()
                .map(|not_current| not_current.why.clone()),
            conditions,
            unreported,
        }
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
