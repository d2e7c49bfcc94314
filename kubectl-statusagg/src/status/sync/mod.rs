//! Whether a copy has the spec of its original: the hub's object, or a manifest.

mod comparison;
mod desired;
pub mod difference;
mod pod_defaults;
pub mod replicas;

use std::collections::BTreeMap;

use serde_json::{Value, json};
use wildmatch::WildMatch;

pub use self::desired::Desired;
use super::{Difference, sync::comparison::Comparison};
use crate::{
    api::{
        FieldPath, Object, Timestamp, json,
        path::{self, Step},
    },
    rules::Kind,
};

/// Karmada writes the hub's generation on each copy, and may override anything in its spec.
const KARMADA_STAMP: &str = "resourcetemplate.karmada.io/generation";

/// And the uid of the hub's object, which tells one that was made again under the same name.
const KARMADA_UID: &str = "resourcetemplate.karmada.io/uid";

/// Where `kubectl rollout restart` writes the time, as a JSON pointer.
const RESTARTED_AT: &str = "/spec/template/metadata/annotations/kubectl.kubernetes.io~1restartedAt";

/// The generation of the hub's spec that Karmada made a copy from.
pub fn stamp(copy: &Object) -> Option<i64> {
    copy.annotation(KARMADA_STAMP)?.parse().ok()
}

/// How a copy differs from the desired state, of whose replicas it should run its `share`.
pub fn difference(
    kind: &Kind,
    desired: &Desired,
    share: replicas::Share,
    copy: &Object,
) -> Option<Difference> {
    compare(kind, desired, copy).or_else(|| replicas::difference(kind, desired, share, copy))
}

/// How a copy differs from its original, if it does. Replicas are `replicas::difference`'s.
pub fn compare(kind: &Kind, desired: &Desired, copy: &Object) -> Option<Difference> {
    let original = desired.object()?;
    let uids = (copy.annotation(KARMADA_UID)).zip(original.metadata()["uid"].as_str());
    if uids.is_some_and(|(copied, present)| copied != present) {
        let why = "was made from an earlier object of this name on the hub";
        return Some(Difference::new(why));
    }
    if let Some((stamp, generation)) = stamp(copy).zip(original.generation()) {
        let why = || format!("has generation {stamp} of the hub's spec, not {generation}");
        return (stamp != generation).then(|| Difference::new(why()));
    }
    if kind.has_status() && original.has_spec_of(copy) {
        return None;
    }
    let (mut ours, mut theirs) = (comparable(kind, original), comparable(kind, copy));
    for path in &kind.rule.defaulted_by_members {
        if kind.values_at(original, path).is_empty() {
            remove(&mut theirs, path.steps());
        }
    }
    forget_later_restart(&mut ours, &mut theirs);
    let (path, expected, actual) = Comparison::of(kind, desired).first_mismatch(&ours, &theirs)?;
    let path = path.trim_start_matches('.');
    Some(Difference::at(path, expected, actual, desired.source()))
}

/// The spec with defaults filled in and what is ignored taken out. For a kind with no status, the
/// other top-level fields too, such as `data`.
fn comparable(kind: &Kind, object: &Object) -> Value {
    let mut spec = json::present(object.spec()).map_or_else(|| json!({}), Value::clone);
    if let Some(schema) = &kind.schema.spec {
        schema.apply_defaults(&mut spec);
    }
    let mut whole = match kind.has_status() {
        true => json!({}),
        false => content(kind, object),
    };
    whole["spec"] = spec;
    // Paths sort parents first, so a default can be filled into a default.
    for (path, default) in kind.rule.spec_defaults.iter().flatten() {
        edit(&mut whole, path.steps(), |field| {
            if field.is_null() {
                field.clone_from(default);
            }
        });
    }
    let ignored = kind.rule.ignore_spec.iter().chain(&kind.rule.replicas);
    (ignored.map(FieldPath::steps)).for_each(|steps| remove(&mut whole, steps));
    for (path, patterns) in &kind.rule.ignore_items {
        edit(&mut whole, path.steps(), |list| {
            if let Value::Array(items) = list {
                items.retain(|item| !matches(patterns, item));
            }
        });
    }
    whole
}

/// The top-level fields beside the spec, less those that each cluster fills in for itself.
fn content(kind: &Kind, object: &Object) -> Value {
    let fields = object.other_fields();
    let mut content: Value = fields.map(|(name, it)| (name, it.clone())).collect();
    let resource = &kind.resource.kind;
    let own = match resource.kind.as_str() {
        _ if !resource.is_built_in() => None,
        "ConfigMap" if object.name() == "kube-root-ca.crt" => Some("data"),
        "ServiceAccount" => Some("secrets"),
        "ClusterRole" if !content["aggregationRule"].is_null() => Some("rules"),
        "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration" => {
            Some("webhooks[].clientConfig.caBundle")
        }
        _ => None,
    };
    if let Some(path) = own.and_then(|path| path.parse::<FieldPath>().ok()) {
        remove(&mut content, path.steps());
    }
    content
}

/// A restart on the member is no difference. One that the original asks for has to arrive.
fn forget_later_restart(ours: &mut Value, theirs: &mut Value) {
    let time = |spec: &Value| {
        spec.pointer(RESTARTED_AT)?
            .as_str()?
            .parse::<Timestamp>()
            .ok()
    };
    if time(theirs) > time(ours) {
        for spec in [ours, theirs] {
            spec.pointer_mut(RESTARTED_AT).map(Value::take);
        }
    }
}

/// Calls `change` on the field wherever it is or could be. A field that ends up null is absent.
fn edit(object: &mut Value, steps: &[Step], change: impl Fn(&mut Value)) {
    path::for_each_holder(object, steps, &mut |map, name| {
        change(map.entry(name).or_insert(Value::Null));
    });
}

fn remove(object: &mut Value, steps: &[Step]) {
    edit(object, steps, |field| *field = Value::Null);
}

fn matches(patterns: &BTreeMap<String, String>, item: &Value) -> bool {
    patterns.iter().all(|(name, pattern)| {
        (item[name].as_str()).is_some_and(|text| WildMatch::new(pattern).matches(text))
    })
}
