//! Judges the status that an operator gave a custom resource: populated, current and described.

use itertools::Itertools;
use serde_json::Value;

use super::{
    TestResult,
    csv::{Csv, label},
};
use crate::api::{
    condition::{self, Condition},
    json,
};

/// Why the status of `object` is not there yet, if it is not. `created` is the object as the server
/// first stored it: a status that it already had is the CRD's default, and no operator's work.
pub(super) fn awaited(created: &Value, object: &Value) -> Option<String> {
    let status = &object["status"];
    if json::is_blank(status) {
        return Some("has no status".to_owned());
    }
    if *status == created["status"] {
        return Some("has only the status that its CRD gives by default".to_owned());
    }
    let conditions = conditions_in(status);
    if !conditions.is_empty() && conditions.iter().all(Condition::is_placeholder) {
        return Some("has only placeholder conditions".to_owned());
    }
    let generation = object["metadata"]["generation"].as_i64()?;
    let observed = observed_generations(status).find(|&it| it != generation)?;
    Some(format!(
        "is at generation {generation}, but its status observed generation {observed}"
    ))
}

/// Records whether the CSV describes a status that is populated and current.
pub(super) fn judge(csv: Csv, object: &Value, result: &mut TestResult) {
    let (name, status) = (label(object), &object["status"]);
    let keys = json::fields(status).map(|(key, _)| key).join(", ");
    result.note(format!("{name} got a status with {keys}"));
    if observed_generations(status).next().is_none() {
        result.note(format!(
            "Not checked: whether the status of {name} is current"
        ));
        result.suggest(format!(
            "write observedGeneration in the status of {name}, so that a stale one shows"
        ));
    }
    csv.require_descriptors(object, "status", result);
}

/// Only the status's own: a nested part may repeat the generation of some other object.
fn observed_generations(status: &Value) -> impl Iterator<Item = i64> {
    let own = condition::generation(&status["observedGeneration"]);
    let conditions = conditions_in(status).into_iter();
    itertools::chain(own, conditions.filter_map(|it| it.observed_generation))
}

fn conditions_in(status: &Value) -> Vec<Condition> {
    let [parents, ancestors] = ["parents", "ancestors"].map(|list| json::items(&status[list]));
    let holders = [status].into_iter().chain(parents).chain(ancestors);
    holders.flat_map(Condition::all_in).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn awaited_with(status: Value) -> Option<String> {
        let created = json!({"status": {"phase": "New"}});
        let object = json!({"metadata": {"generation": 2}, "status": status});
        awaited(&created, &object)
    }

    #[test]
    fn an_empty_default_or_placeholder_status_is_not_the_operators() {
        assert_eq!(awaited_with(json!(null)).unwrap(), "has no status");
        assert_eq!(awaited_with(json!({})).unwrap(), "has no status");
        let why = awaited_with(json!({"phase": "New"})).unwrap();
        assert!(why.contains("by default"));
        let placeholder = json!({
            "type": "Ready", "status": "Unknown", "reason": "Pending", "message": condition::PLACEHOLDER_MESSAGE,
        });
        let why = awaited_with(json!({"conditions": [placeholder]})).unwrap();
        assert!(why.contains("placeholder"));
    }

    #[test]
    fn a_status_about_another_generation_is_awaited() {
        let conditions = json!([{"type": "Ready", "status": "True", "observedGeneration": 1}]);
        for status in [
            json!({"observedGeneration": 1}),
            json!({"observedGeneration": 2, "conditions": conditions}),
            json!({"ancestors": [{"conditions": conditions}]}),
        ] {
            assert_eq!(
                awaited_with(status).unwrap(),
                "is at generation 2, but its status observed generation 1"
            );
        }
    }

    #[test]
    fn bad_news_is_a_status_too() {
        let conditions = json!([{"type": "Ready", "status": "False", "observedGeneration": 2}]);
        assert_eq!(awaited_with(json!({"conditions": conditions})), None);
        assert_eq!(awaited_with(json!({"phase": "Failed"})), None);
    }
}
