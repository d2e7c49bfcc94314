//! The detail of an item: what each controller on each member says.

use std::sync::Arc;

use serde::Serialize;

use crate::{
    engine::{self, Observed, Place, Verdict},
    model::{Condition, Truth},
    rules::{Role, Roles, Shape},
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
    /// Its status is not the one that its type has when there is nothing to tell.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub abnormal: bool,
}

/// In the order of `observed.members`.
pub(super) fn by_member(observed: &Observed<'_>) -> Vec<Vec<ControllerStatus>> {
    let mut reports = vec![Vec::new(); observed.members.len()];
    for (position, section) in observed.sections.iter().enumerate() {
        let place = label(&section.place, observed.kind().shape());
        let roles = section.place.roles(observed.kind());
        let mut required = section.types(roles);
        required.retain(|type_| roles.of(type_) == Some(Role::Required));

        for vote in &section.votes {
            let statuses = &observed.members[vote.member].statuses;
            let is_void = statuses.iter().all(|status| status.not_current.is_some());
            // What keeps a whole copy silent is told once, in the member's own message.
            let tells_something = |said: &&Arc<engine::ControllerReport>| match said.not_current {
                _ if !said.conditions.is_empty() => true,
                Some(_) => !is_void,
                None => !required.is_empty(),
            };
            for said in vote.reports.iter().filter(tells_something) {
                let required = required.iter().copied();
                reports[vote.member].push(ControllerStatus::new(
                    &place, position, said, roles, required,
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
        said: &engine::ControllerReport,
        roles: Roles<'_>,
        required: impl Iterator<Item = &'a str>,
    ) -> Self {
        let claim = |condition: &Condition| Claim::new(condition, roles.of(&condition.type_));
        let conditions: Vec<Claim> = said.conditions.iter().map(claim).collect();
        let unreported: Vec<String> = required
            .filter(|type_| {
                said.not_current.is_none() && conditions.iter().all(|c| c.type_ != *type_)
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
    fn new(condition: &Condition, role: Option<Role>) -> Self {
        let routine = match role.is_some_and(Role::is_negative) {
            true => Truth::False,
            false => Truth::True,
        };
        Self {
            type_: condition.type_.clone(),
            status: condition.status,
            reason: condition.reason.clone(),
            message: condition.message.clone(),
            observed_generation: condition.observed_generation,
            verdict: Verdict::of_condition(role, condition.status),
            abnormal: condition.status != routine,
        }
    }
}
