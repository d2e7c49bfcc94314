//! Since when a member has had its verdict, by the `lastTransitionTime` of the deciding conditions.

use serde_json::Value;

use crate::{
    api::{Condition, Object, Timestamp, json},
    rules::{Kind, Meaning, Role, Verdict},
    status::{AssessedCopy, Place},
};

/// `None` where no condition decides, as for a rollout that only counters show.
pub fn since(kind: &Kind, copy: &AssessedCopy) -> Option<Timestamp> {
    let (health, judgement, copy) = (&copy.health, &copy.judgement, &copy.copy);
    if health.not_current.is_some() {
        return None;
    }
    let times = |decides: &dyn Fn(&Condition, Meaning, Option<Role>) -> bool| {
        let mut times = Vec::new();
        for report in &health.reports {
            let roles = report.place.roles(kind);
            let deciding =
                (report.said()).filter(|(it, meaning)| decides(it, *meaning, roles.of(&it.type_)));
            times.extend(deciding.flat_map(|(it, _)| times_of(kind, copy, it)));
        }
        times.into_iter()
    };
    // A copy is healthy from when the last of its conditions turned good, and unhealthy from the first.
    if judgement.verdict == Verdict::Healthy {
        let is_good = |_: &Condition, meaning, role: Option<Role>| {
            meaning == Meaning::Evidence
                || (meaning == Meaning::Neutral && role.is_some_and(Role::is_negative))
        };
        return times(&is_good).max();
    }
    let is_quoted = |it: &Condition, meaning: Meaning, _| {
        it.reason == judgement.reason && meaning != Meaning::Evidence
    };
    let is_as_bad = |_: &Condition, meaning: Meaning, _| meaning.verdict() == judgement.verdict;
    times(&is_quoted).min().or_else(|| times(&is_as_bad).min())
}

/// Health keeps no times, so that members that say the same can share it.
fn times_of(kind: &Kind, copy: &Object, condition: &Condition) -> Vec<Timestamp> {
    let items = Place::items_of(kind.shape(), copy).map(|(.., item)| item);
    let holders = items.chain([copy.status()]);
    let is_it = |stored: &&Value| {
        Condition::read(stored).is_some_and(|it| match kind.rule.read_as.get(&it.type_) {
            Some(meant) => meant.type_ == condition.type_ && meant.reason == condition.reason,
            None => it == *condition,
        })
    };
    let stored = holders.flat_map(|holder| json::items(&holder["conditions"]));
    let times = stored.filter(is_it).map(|it| &it["lastTransitionTime"]);
    times.filter_map(json::time).collect()
}
