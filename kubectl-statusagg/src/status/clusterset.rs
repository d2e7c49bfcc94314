//! Antrea's ClusterSetStatus, by Antrea's own rules, from whether each member answers.

use itertools::Itertools;
use serde_json::{Value, json};

use super::{Conflict, Merged, owners::Owners};
use crate::api::{Condition, Object, Timestamp, Truth, json};

/// Starts the message of each member's condition that we write, and so marks it as ours.
const MARK: &str = "statusagg: ";

/// One member, and why it does not answer, if it does not.
pub struct Answer<'a> {
    pub member: &'a str,
    pub trouble: Option<&'a str>,
}

/// The status that `set` should have. What another writer put there stays, unless `force` is set.
pub fn status(set: &Object, answers: &[Answer<'_>], force: bool, now: Timestamp) -> Merged {
    let old = set.status();
    let is_v1alpha1 = set.api_version().ends_with("/v1alpha1");
    let mut conflicts = Vec::new();

    let mut entries = json::items(&old["clusterStatuses"]).to_vec();
    let is_asked = |entry: &Value| answers.iter().any(|it| entry["clusterID"] == it.member);
    entries
        .retain(|entry| is_asked(entry) || !json::items(&entry["conditions"]).iter().all(is_ours));
    for answer in answers.iter().sorted_by_key(|answer| answer.member) {
        let member = answer.member;
        let known = entries.iter().position(|it| it["clusterID"] == member);
        let at = known.unwrap_or(entries.len());
        entries.extend(known.is_none().then(|| json!({"clusterID": answer.member})));
        let entry = &mut entries[at];
        let before = ready_in(entry).clone();
        let is_new = matches!(before["status"].as_str(), None | Some("Unknown"));
        let ready = member_condition(answer, is_v1alpha1 && is_new);
        if before.is_null() || is_ours(&before) || force {
            entry["conditions"] = with_ready(entry, ready.to_json(&before, now));
        } else if before["status"] != ready.status.to_string() {
            let path = format!("status.clusterStatuses[{member}].conditions[Ready]");
            conflicts.push(Conflict::held(&path, None));
        }
    }

    let leaders = json::items(&set.spec()["leaders"]).len();
    let total = entries.len() + if is_v1alpha1 { leaders } else { 0 };
    let states = entries.iter().map(|entry| &ready_in(entry)["status"]);
    let count = |state: &str| states.clone().filter(|it| *it == state).count();
    let ready = count("True");
    let overall = overall(ready, count("Unknown"), entries.len());
    let overall = match ready_in(old) {
        // It is replaced only when its status changes.
        before if before["status"] == overall.status.to_string() => before.clone(),
        before => without_empty(overall.to_json(before, now)),
    };

    let mut status = old.as_object().cloned().unwrap_or_default();
    let owners = Owners::of_status(set);
    for (field, value) in [
        ("totalClusters", json!(total)),
        ("readyClusters", json!((ready > 0).then_some(ready))),
        ("observedGeneration", json!(set.generation())),
        ("conditions", with_ready(old, overall)),
    ] {
        let is_addition = field == "conditions" && ready_in(old).is_null();
        let manager = owners.field(field).other();
        match manager.filter(|_| !force && !is_addition && old[field] != value) {
            Some(_) => conflicts.push(Conflict::held(&format!("status.{field}"), manager)),
            None if value.is_null() => drop(status.remove(field)),
            None => drop(status.insert(field.to_owned(), value)),
        }
    }
    status.insert("clusterStatuses".to_owned(), entries.into());
    Merged {
        conflicts,
        ..Merged::to(Some(Value::from(status)).filter(|status| status != old))
    }
}

fn member_condition(answer: &Answer<'_>, never_connected: bool) -> Condition {
    let (status, reason) = match answer.trouble {
        None => (Truth::True, "Connected"),
        Some(_) if never_connected => (Truth::Unknown, "NeverConnected"),
        Some(_) => (Truth::False, "Disconnected"),
    };
    let message = format!("{MARK}{}", answer.trouble.unwrap_or("answers"));
    Condition::new("Ready", status, reason, &message)
}

fn overall(ready: usize, unknown: usize, members: usize) -> Condition {
    if ready == members {
        Condition::new("Ready", Truth::True, "", "")
    } else if unknown == members {
        let message = "The status of every cluster is unknown";
        Condition::new("Ready", Truth::Unknown, "NoReadyCluster", message)
    } else {
        Condition::new("Ready", Truth::False, "NoReadyCluster", "")
    }
}

pub(super) fn is_ours(condition: &Value) -> bool {
    json::text(&condition["message"]).starts_with(MARK)
}

fn ready_in(holder: &Value) -> &Value {
    json::find(&holder["conditions"], "type", "Ready").unwrap_or(&Value::Null)
}

/// The holder's conditions, with `ready` in the place of the old one.
fn with_ready(holder: &Value, ready: Value) -> Value {
    let mut conditions = json::items(&holder["conditions"]).to_vec();
    match conditions.iter_mut().find(|it| it["type"] == "Ready") {
        Some(old) => *old = ready,
        None => conditions.push(ready),
    }
    conditions.into()
}

fn without_empty(condition: Value) -> Value {
    let fields = json::fields(&condition).filter(|(_, value)| **value != "");
    fields.map(|(name, it)| (name, it.clone())).collect()
}
