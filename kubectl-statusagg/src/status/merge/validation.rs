//! What the API server asks of its own kinds' status, beyond their schemas.

use serde_json::Value;

use super::{
    fields::{DesiredValue, DesiredValues},
    operations,
};
use crate::api::{Condition, Object, Timestamp, Truth, json};

/// Changes the merged fields and conditions into ones that the server accepts after the hub's.
pub fn apply_server_invariants(
    hub: &Object,
    desired: &mut DesiredValues,
    conditions: &mut Vec<Condition>,
    now: Timestamp,
) {
    let kind = hub.group_kind();
    match (kind.group.as_str(), kind.kind.as_str()) {
        ("batch", "Job") => {
            let end = end_job(hub, conditions);
            job_counters(hub, end, desired);
            job_times(hub, end, desired, now);
        }
        ("", "Pod") => keep_containers_terminated(hub, desired),
        ("", "Service") => load_balancer(hub, desired),
        _ => {}
    }
}

#[derive(Clone, Copy, PartialEq)]
enum JobEnd {
    Complete,
    Failed,
}

/// The two ways for a Job to end: the condition that announces each, and the one that seals it.
const SUCCESS: [&str; 2] = ["SuccessCriteriaMet", "Complete"];
const FAILURE: [&str; 2] = ["FailureTarget", "Failed"];

/// A Job ends one way only, with both of that way's conditions, and never takes one back.
fn end_job(hub: &Object, conditions: &mut Vec<Condition>) -> Option<JobEnd> {
    let is_of = |way: [&str; 2], c: &Condition| way.contains(&c.type_.as_str());
    let is_ending = |c: &Condition| is_of(SUCCESS, c) || is_of(FAILURE, c);
    let mut on_hub = Condition::all_in(hub.status());
    on_hub.retain(|c| is_ending(c) && c.status == Truth::True);
    // Some readers go by these types alone, whatever their status.
    conditions.retain(|c| !is_ending(c) || c.status == Truth::True);

    let has_failed = match &on_hub[..] {
        [] => conditions.iter().any(|c| is_of(FAILURE, c)),
        decided => decided.iter().any(|c| is_of(FAILURE, c)),
    };
    let (end, [announcing, sealing], other_way) = if has_failed {
        (JobEnd::Failed, FAILURE, SUCCESS)
    } else {
        (JobEnd::Complete, SUCCESS, FAILURE)
    };
    conditions.retain(|c| !is_of(other_way, c));

    let find = |list: &[Condition], type_: &str| list.iter().find(|c| c.type_ == type_).cloned();
    let sealed = find(conditions, sealing);
    if let (Some(sealed), None) = (&sealed, find(conditions, announcing)) {
        conditions.push(Condition {
            type_: announcing.to_owned(),
            ..sealed.clone()
        });
    }
    // A hub that took the one without the other is older than 1.31, and refuses the other.
    if find(&on_hub, sealing).is_some() && find(&on_hub, announcing).is_none() {
        conditions.retain(|c| c.type_ != announcing);
    }
    let has_ended = sealed.or(find(&on_hub, sealing)).is_some();
    on_hub.retain(|old| old.is_merged() && find(conditions, &old.type_).is_none());
    conditions.extend(on_hub);
    has_ended.then_some(end)
}

/// The status as a server before 1.31 accepts it, if that is another: such a one refuses
/// SuccessCriteriaMet on a Job with no success policy, and later ones require it.
pub fn for_older_servers(hub: &Object, status: &Value) -> Option<Value> {
    if !hub.group_kind().is("batch", "Job") {
        return None;
    }
    let mut older = status.clone();
    let conditions = older.get_mut("conditions")?.as_array_mut()?;
    conditions.retain(|condition| condition["type"] != SUCCESS[0]);
    (older != *status).then_some(older)
}

/// `new`, with the parts of the hub's status that a server of 1.32 or later lets nobody remove.
pub fn with_permanent_parts(hub: &Object, new: &Value) -> Value {
    let (kind, old) = (hub.group_kind(), hub.status());
    let mut new = new.clone();
    let mut permanent = Vec::new();
    if kind.is("", "Pod") {
        permanent.push("observedGeneration");
    }
    if kind.is("batch", "Job") {
        let endings = [SUCCESS, FAILURE].concat();
        let is_ending =
            |c: &Value| c["status"] == "True" && endings.contains(&json::text(&c["type"]));
        let mut conditions = json::items(&old["conditions"]).to_vec();
        let is_ending_job = conditions.iter().any(is_ending);
        if is_ending_job {
            conditions.retain(|c| is_ending(c) || json::items(&new["conditions"]).contains(c));
            new["conditions"] = conditions.into();
        }
        permanent.extend(["succeeded", "failed", "completionTime"]);
        permanent.extend((is_ending_job || hub.spec()["suspend"] != true).then_some("startTime"));
    }
    for name in permanent.into_iter().filter(|name| !old[name].is_null()) {
        new[name] = old[name].clone();
    }
    new
}

/// Finished pods are never uncounted, and a finished Job has no others.
fn job_counters(hub: &Object, end: Option<JobEnd>, desired: &mut DesiredValues) {
    for name in ["succeeded", "failed"] {
        let old = &hub.status()[name];
        if old.as_i64() > desired_value(desired, name).and_then(|new| new.as_i64()) {
            set(desired, name, Some(old.clone()));
        }
    }
    if end.is_some() {
        for name in ["active", "ready", "terminating"] {
            set(desired, name, None);
        }
    }
}

/// Each time is written once. A finished Job has started, and only a complete one has completed.
fn job_times(hub: &Object, end: Option<JobEnd>, desired: &mut DesiredValues, now: Timestamp) {
    let on_hub = |name: &str| json::present(&hub.status()[name]).cloned();
    let once = |name: &str| on_hub(name).or_else(|| desired_value(desired, name));
    let now = Value::from(format!("{now:.0}"));
    let completed =
        (end == Some(JobEnd::Complete)).then(|| once("completionTime").unwrap_or(now.clone()));
    let started = once("startTime").or_else(|| end.map(|_| completed.clone().unwrap_or(now)));
    let completed =
        completed.and_then(|time| started.iter().cloned().chain([time]).max_by(json::order));
    set(desired, "startTime", started);
    set(desired, "completionTime", completed);
}

/// A container that will not be restarted may not leave the state `terminated`.
fn keep_containers_terminated(hub: &Object, desired: &mut DesiredValues) {
    let is_final = |old: &Value| {
        let spec = hub.spec();
        let lists = [&spec["containers"], &spec["initContainers"]];
        let mut containers = lists.into_iter().flat_map(json::items);
        // A container's own policy, such as a sidecar's, goes before the Pod's.
        let own = containers.find(|it| it["name"] == old["name"]);
        let own = own.unwrap_or(spec);
        let policy = json::present(&own["restartPolicy"]).unwrap_or(&spec["restartPolicy"]);
        let ended = &old["state"]["terminated"];
        let mut rules = json::items(&own["restartPolicyRules"]).iter();
        match json::text(policy) {
            _ if rules.any(|rule| restarts(rule, ended)) => false,
            "Never" => ended.is_object(),
            "OnFailure" => ended["exitCode"] == 0,
            _ => false,
        }
    };
    for list in ["containerStatuses", "initContainerStatuses"] {
        let Some(DesiredValue::Set(Value::Array(containers))) = desired.get_mut(list) else {
            continue;
        };
        for new in containers {
            let mut on_hub = json::items(&hub.status()[list]).iter();
            if new["state"]["terminated"].is_null()
                && let Some(old) = on_hub.find(|old| old["name"] == new["name"] && is_final(old))
                && let Some(new) = new.as_object_mut()
            {
                new.insert("state".to_owned(), old["state"].clone());
            }
        }
    }
}

/// Whether one of a container's `restartPolicyRules` matches the way in which it ended.
fn restarts(rule: &Value, ended: &Value) -> bool {
    let codes = &rule["exitCodes"];
    json::items(&codes["values"]).contains(&ended["exitCode"]) == (codes["operator"] == "In")
}

/// Only a Service of type LoadBalancer has addresses, and the server gives each IP an `ipMode`.
fn load_balancer(hub: &Object, desired: &mut DesiredValues) {
    let Some(DesiredValue::Fields(desired, _)) = desired.get_mut("loadBalancer") else {
        return;
    };
    let on_hub = json::items(&hub.status()["loadBalancer"]["ingress"]);
    let as_on_hub = |address: &Value| {
        let mut defaulted = address.as_object()?.clone();
        defaulted.entry("ipMode").or_insert("VIP".into());
        let defaulted = Value::from(defaulted);
        on_hub.iter().find(|old| **old == defaulted)
    };
    let addresses =
        desired_value(desired, "ingress").filter(|_| hub.spec()["type"] == "LoadBalancer");
    let spelled = |all: Value| {
        let all = json::items(&all).iter();
        operations::sorted(all.map(|new| as_on_hub(new).unwrap_or(new))).into()
    };
    set(desired, "ingress", addresses.map(spelled));
}

fn desired_value(desired: &DesiredValues, name: &str) -> Option<Value> {
    desired.get(name)?.value()
}

fn set(desired: &mut DesiredValues, name: &str, value: Option<Value>) {
    let value = value.map_or(DesiredValue::Remove, DesiredValue::Set);
    desired.insert(name.to_owned(), value);
}
