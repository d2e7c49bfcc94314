//! Antrea's ClusterSetStatus, by Antrea's own rules, from whether each member answers.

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
    let is_asked = |entry: &Value| {
        answers
            .iter()
            .any(|answer| entry["clusterID"] == answer.member)
    };
    entries
        .retain(|entry| is_asked(entry) || !json::items(&entry["conditions"]).iter().all(is_ours));
    let mut answers: Vec<&Answer<'_>> = answers.iter().collect();
    answers.sort_by_key(|answer| answer.member);
    for answer in answers {
        let known = entries
            .iter()
            .position(|entry| entry["clusterID"] == answer.member);
        let at = known.unwrap_or(entries.len());
        entries.extend(known.is_none().then(|| json!({"clusterID": answer.member})));
        let entry = &mut entries[at];
        let before = ready_in(entry).clone();
        let ready = member_condition(
            answer,
            is_v1alpha1 && matches!(before["status"].as_str(), None | Some("Unknown")),
        );
        if before.is_null() || is_ours(&before) || force {
            entry["conditions"] = with_ready(entry, ready.to_json(&before, now));
        } else if before["status"] != ready.status.to_string() {
            let path = format!(
                "status.clusterStatuses[{}].conditions[Ready]",
                answer.member
            );
            conflicts.push(Conflict::Held {
                path,
                manager: None,
            });
        }
    }

    let count = |status: &str| {
        entries
            .iter()
            .filter(|e| ready_in(e)["status"] == status)
            .count()
    };
    let (ready, unknown) = (count("True"), count("Unknown"));
    let members = entries.len();
    let leaders = if is_v1alpha1 {
        json::items(&set.spec()["leaders"]).len()
    } else {
        0
    };
    let overall = match ready_in(old) {
        // It is replaced only when its status changes.
        before if before["status"] == overall(ready, unknown, members).status.to_string() => {
            before.clone()
        }
        before => without_empty(overall(ready, unknown, members).to_json(before, now)),
    };

    let mut status = old.as_object().cloned().unwrap_or_default();
    let owners = Owners::of_status(set);
    for (field, value) in [
        ("totalClusters", json!(members + leaders)),
        (
            "readyClusters",
            if ready == 0 {
                Value::Null
            } else {
                ready.into()
            },
        ),
        ("observedGeneration", json!(set.generation())),
        ("conditions", with_ready(old, overall)),
    ] {
        let is_addition = field == "conditions" && ready_in(old).is_null();
        match owners
            .field(field)
            .other()
            .filter(|_| !force && !is_addition && old[field] != value)
        {
            Some(manager) => conflicts.push(Conflict::Held {
                path: format!("status.{field}"),
                manager: Some(manager.to_owned()),
            }),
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
    Condition::new(
        "Ready",
        status,
        reason,
        &format!("{MARK}{}", answer.trouble.unwrap_or("answers")),
    )
}

fn overall(ready: usize, unknown: usize, members: usize) -> Condition {
    if ready == members {
        Condition::new("Ready", Truth::True, "", "")
    } else if unknown == members {
        Condition::new(
            "Ready",
            Truth::Unknown,
            "NoReadyCluster",
            "The status of every cluster is unknown",
        )
    } else {
        Condition::new("Ready", Truth::False, "NoReadyCluster", "")
    }
}

pub(super) fn is_ours(condition: &Value) -> bool {
    json::text(&condition["message"]).starts_with(MARK)
}

fn ready_in(holder: &Value) -> &Value {
    let mut conditions = json::items(&holder["conditions"]).iter();
    conditions
        .find(|condition| condition["type"] == "Ready")
        .unwrap_or(&Value::Null)
}

/// The holder's conditions, with `ready` in the place of the old one.
fn with_ready(holder: &Value, ready: Value) -> Value {
    let mut conditions = json::items(&holder["conditions"]).to_vec();
    match conditions
        .iter_mut()
        .find(|condition| condition["type"] == "Ready")
    {
        Some(old) => *old = ready,
        None => conditions.push(ready),
    }
    conditions.into()
}

fn without_empty(mut condition: Value) -> Value {
    condition
        .as_object_mut()
        .into_iter()
        .for_each(|fields| fields.retain(|_, value| *value != ""));
    condition
}
