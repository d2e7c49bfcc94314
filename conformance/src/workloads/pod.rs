//! The status of a simulated pod, from its last status and the time.

use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use super::{
    behavior::Behavior,
    container::{Container, RestartPolicy, has_completed, has_run_before},
    events::{Event, time},
    references::Missing,
};
use crate::api::{items, text};

/// One container, with its new status.
type Synced<'a> = (Container<'a>, Value);

/// The pod's next status, and the Events that are true of it.
pub fn sync(
    pod: &Value,
    namespace: &Value,
    missing: &Missing,
    now: Timestamp,
) -> (Value, Vec<Event>) {
    let old = &pod["status"];
    let is_new = old["startTime"].is_null();
    let is_deleted = pod["metadata"]["deletionTimestamp"].is_string();
    let has_sandbox =
        !is_new && (missing.volumes.is_empty() || is_true(old, "PodReadyToStartContainers"));
    let mut events = Vec::from_iter(missing.volumes.iter().filter(|_| !has_sandbox).cloned());
    let init_specs = items(&pod["spec"]["initContainers"]);
    let reason = match init_specs {
        [] => "ContainerCreating",
        _ => "PodInitializing",
    };

    let mut synced = Vec::<Synced>::new();
    for (index, spec) in init_specs
        .iter()
        .chain(items(&pod["spec"]["containers"]))
        .enumerate()
    {
        let is_init = index < init_specs.len();
        let container = Container {
            spec,
            pod,
            is_init,
            restart: restart_policy(pod, spec, is_init),
            behavior: Behavior::of(spec, is_init, [pod, namespace]),
            config_error: missing.variables.get(text(&spec["name"])).cloned(),
            now,
        };
        let stored = ["initContainerStatuses", "containerStatuses"]
            .iter()
            .flat_map(|list| items(&old[list]))
            .find(|status| status["name"] == spec["name"]);
        let stored = stored.map_or_else(|| container.initial_status(reason), Value::clone);
        let status = if is_deleted {
            container.stopped_status(&stored)
        } else if has_sandbox && !synced.iter().any(holds_up_the_rest) {
            let (status, more) = container.next_status(&stored);
            events.extend(more);
            status
        } else {
            stored
        };
        synced.push((container, status));
    }

    let phase = phase(&synced, is_deleted);
    let has_ended = matches!(phase, "Succeeded" | "Failed");
    let mut status = old.clone();
    let (init, main) = synced.split_at(init_specs.len());
    for (field, list) in [("initContainerStatuses", init), ("containerStatuses", main)] {
        let last = |(container, status): &Synced| match status["state"].get("running") {
            // A sidecar is stopped with its pod.
            Some(_) if has_ended => container.stopped_status(status),
            _ => status.clone(),
        };
        if !list.is_empty() {
            status[field] = list.iter().map(last).collect();
        }
    }
    let sandbox = json!({"status": truth(has_sandbox && !has_ended)});
    set_condition(&mut status, "PodReadyToStartContainers", sandbox, now);
    for (name, condition) in conditions(pod, &synced, phase) {
        set_condition(&mut status, name, condition, now);
    }
    status["phase"] = phase.into();
    if is_new {
        status["startTime"] = time(now).into();
        status["hostIP"] = "127.0.0.1".into();
        status["podIP"] = address(pod).into();
    }
    // Older servers give a pod no generation.
    if let Some(generation) = pod["metadata"].get("generation") {
        status["observedGeneration"] = generation.clone();
    }
    (status, events)
}

fn restart_policy(pod: &Value, container: &Value, is_init: bool) -> RestartPolicy {
    match text(&pod["spec"]["restartPolicy"]) {
        _ if container["restartPolicy"] == "Always" => RestartPolicy::Always,
        "Never" => RestartPolicy::Never,
        "Always" if !is_init => RestartPolicy::Always,
        _ => RestartPolicy::OnFailure,
    }
}

/// An init container has to complete, and a sidecar to start, before the next one may.
fn holds_up_the_rest((container, status): &Synced) -> bool {
    container.is_init
        && match container.restart {
            RestartPolicy::Always => {
                status["started"] == false && !is_true(&container.pod["status"], "Initialized")
            }
            _ => !has_completed(status),
        }
}

fn phase(synced: &[Synced], is_deleted: bool) -> &'static str {
    let has_ended = |(container, status): &Synced| {
        status["state"]["terminated"].is_object() && !container.will_restart(status)
    };
    let is_new =
        |(_, status): &Synced| status["state"]["waiting"].is_object() && !has_run_before(status);
    let main = || synced.iter().filter(|(container, _)| !container.is_init);
    if synced
        .iter()
        .any(|one| holds_up_the_rest(one) && has_ended(one))
    {
        "Failed"
    } else if is_deleted || main().all(has_ended) {
        if main().all(|(_, status)| has_completed(status)) {
            "Succeeded"
        } else {
            "Failed"
        }
    } else if main().any(is_new) {
        "Pending"
    } else {
        "Running"
    }
}

fn conditions(pod: &Value, synced: &[Synced], phase: &str) -> [(&'static str, Value); 3] {
    let unless_any = |is: &dyn Fn(&Synced) -> bool, reason: &str, adjective: &str| {
        let found = synced.iter().filter(|one| is(one));
        let names: Vec<_> = found.map(|(_, status)| text(&status["name"])).collect();
        let message = format!("containers with {adjective} status: [{}]", names.join(" "));
        match names.len() {
            0 => json!({"status": "True"}),
            _ => json!({"status": "False", "reason": reason, "message": message}),
        }
    };
    let is_unready = |(container, status): &Synced| {
        (!container.is_init || container.restart == RestartPolicy::Always)
            && status["ready"] == false
    };
    let containers_ready = match phase {
        "Succeeded" => json!({"status": "False", "reason": "PodCompleted"}),
        "Failed" => json!({"status": "False", "reason": "PodFailed"}),
        _ => unless_any(&is_unready, "ContainersNotReady", "unready"),
    };
    let mut gates = items(&pod["spec"]["readinessGates"])
        .iter()
        .map(|gate| text(&gate["conditionType"]));
    let ready = match gates.find(|gate| !is_true(&pod["status"], gate)) {
        Some(gate) if containers_ready["status"] == "True" => json!({
            "status": "False", "reason": "ReadinessGatesNotReady",
            "message": format!("the status of pod readiness gate {gate:?} is not \"True\""),
        }),
        _ => containers_ready.clone(),
    };
    let initialized = unless_any(&holds_up_the_rest, "ContainersNotInitialized", "incomplete");
    [
        ("Initialized", initialized),
        ("Ready", ready),
        ("ContainersReady", containers_ready),
    ]
}

fn set_condition(status: &mut Value, name: &str, mut condition: Value, now: Timestamp) {
    let mut list = items(&status["conditions"]).to_vec();
    let place = list.iter().position(|old| old["type"] == name);
    let same = place
        .map(|place| &list[place])
        .filter(|old| old["status"] == condition["status"]);
    condition["lastTransitionTime"] =
        same.map_or_else(|| time(now).into(), |old| old["lastTransitionTime"].clone());
    condition["lastProbeTime"] = Value::Null;
    condition["type"] = name.into();
    match place {
        Some(place) => list[place] = condition,
        None => list.push(condition),
    }
    status["conditions"] = list.into();
}

pub fn is_true(status: &Value, name: &str) -> bool {
    let mut conditions = items(&status["conditions"]).iter();
    conditions.any(|condition| condition["type"] == name && condition["status"] == "True")
}

fn truth(holds: bool) -> &'static str {
    if holds { "True" } else { "False" }
}

/// From the range that is set aside for benchmarks, so that it is nobody's real address.
fn address(pod: &Value) -> String {
    let [high, low] = super::short_id(pod).to_be_bytes();
    format!("198.18.{high}.{low}")
}
