//! The defaults of built-in kinds that depend on other fields. The fixed ones are in the rules.

use serde_json::{Value, json};

use super::Desired;
use crate::api::{GroupKind, Object, json};

/// The default of the field `name` in `holder`, which is in the map or list called `parent`.
pub fn default(kind: &str, parent: &str, name: &str, holder: &Value) -> Option<Value> {
    let has = |field: &str| !json::is_zero(&holder[field]);
    let either =
        |is_first: bool, first: &str, second: &str| json!(if is_first { first } else { second });
    let pull_policy = |image: &Value| {
        let (image, digest) =
            (json::text(image).split_once('@')).unwrap_or((json::text(image), ""));
        let tag = image.rsplit('/').next().and_then(|it| it.split_once(':'));
        let is_latest = tag.map_or(digest.is_empty(), |(_, tag)| tag == "latest");
        either(is_latest, "Always", "IfNotPresent")
    };
    Some(match (kind, parent, name) {
        (_, _, "imagePullPolicy") => pull_policy(&holder["image"]),
        (_, "image", "pullPolicy") => pull_policy(&holder["reference"]),
        (_, "volumes", "emptyDir") if holder.as_object()?.len() == 1 => json!({}),
        (_, "subjects", "apiGroup") if holder["kind"] != "ServiceAccount" => {
            json!("rbac.authorization.k8s.io")
        }
        ("Job", "spec", "completions") if holder["parallelism"].is_null() => json!(1),
        ("Job", "spec", "backoffLimit") if holder["backoffLimitPerIndex"].is_null() => json!(6),
        ("Job", "spec", "backoffLimit") => json!(i32::MAX),
        ("Job", "spec", "podReplacementPolicy") => {
            let has_policy = !holder["podFailurePolicy"].is_null();
            either(has_policy, "Failed", "TerminatingOrFailed")
        }
        ("Service", "spec", "ipFamilyPolicy") => {
            let is_bare = holder["clusterIP"] == "None" && !has("selector");
            either(is_bare, "RequireDualStack", "SingleStack")
        }
        ("NetworkPolicy", "spec", "policyTypes") => match json::items(&holder["egress"]) {
            [] => json!(["Ingress"]),
            _ => json!(["Ingress", "Egress"]),
        },
        ("ReplicationController", "spec", "selector") => {
            holder["template"]["metadata"]["labels"].clone()
        }
        (_, "names", "singular") => json!(holder["kind"].as_str()?.to_lowercase()),
        (_, "names", "listKind") => json!(format!("{}List", holder["kind"].as_str()?)),
        _ => return None,
    })
}

/// Evens out, in the contents of both sides, the defaults that a server copies from one map to another.
pub fn level(kind: &GroupKind, desired: &Desired, copy: &Object, sides: [&mut Value; 2]) {
    // A Job that has no labels gets those of its template.
    let of_template = |it: &Object, key: &str, value: &Value| {
        it.spec()["template"]["metadata"]["labels"][key] == *value
    };
    let has_only_those =
        |it: &Object| (json::fields(it.labels())).all(|(key, value)| of_template(it, key, value));
    let are_labels_copied = (kind.is("batch", "Job") || kind.is("", "ReplicationController"))
        && match desired {
            Desired::Manifest(it) if json::is_blank(it.labels()) => has_only_those(copy),
            Desired::Hub(it) => has_only_those(it),
            _ => false,
        };
    for side in sides {
        let labels = side["metadata"]["labels"].as_object_mut();
        if let Some(labels) = labels.filter(|_| are_labels_copied) {
            labels.retain(|key, value| !of_template(copy, key, value));
        }
        // A server drops the settings of an affinity that is off.
        let has_no_affinity =
            kind.is("", "Service") && side["spec"]["sessionAffinity"] != "ClientIP";
        if has_no_affinity && let Value::Object(spec) = &mut side["spec"] {
            spec.remove("sessionAffinityConfig");
        }
        if kind.is("", "LimitRange") {
            side.pointer_mut("/spec/limits").map(fill_limits);
        }
    }
}

/// A LimitRange gives each container's resource a default from its bounds, key by key.
fn fill_limits(limits: &mut Value) {
    let items = limits.as_array_mut().into_iter().flatten();
    for item in items.filter(|item| item["type"] == "Container") {
        for (to, from) in [
            ("default", "max"),
            ("defaultRequest", "default"),
            ("defaultRequest", "min"),
        ] {
            let mut values = item[from].as_object().cloned().unwrap_or_default();
            values.extend(item[to].as_object().cloned().unwrap_or_default());
            item[to] = values.into();
        }
    }
}
