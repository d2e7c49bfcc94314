//! Whether a copy is at the hub's spec.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use wildmatch::WildMatch;

use super::pod_defaults::could_be_default;
use crate::{
    model::{FieldPath, Object, Quantity, json, path},
    rules::Kind,
};

/// Karmada writes the hub's generation on each copy, and may override anything in its spec.
const KARMADA_STAMP: &str = "resourcetemplate.karmada.io/generation";

/// And the uid of the hub's object, which tells one that was made again under the same name.
const KARMADA_UID: &str = "resourcetemplate.karmada.io/uid";

/// Fields that hold a quantity, or a map of them. A server stores `0.5` as `500m`.
const QUANTITIES: [&str; 7] = [
    "averageValue",
    "capacity",
    "divisor",
    "limits",
    "overhead",
    "requests",
    "sizeLimit",
];

/// The generation of the hub's spec that Karmada made a copy from.
pub fn stamp(copy: &Object) -> Option<i64> {
    copy.annotation(KARMADA_STAMP)?.parse().ok()
}

/// How a copy differs from the hub's spec, if it does. Replicas are `replicas::difference`'s.
pub fn difference(kind: &Kind, hub: &Object, copy: &Object) -> Option<String> {
    let uids = (copy.annotation(KARMADA_UID)).zip(hub.metadata()["uid"].as_str());
    if uids.is_some_and(|(copied, present)| copied != present) {
        return Some("was made from an earlier object of this name on the hub".to_owned());
    }
    if let Some((stamp, generation)) = stamp(copy).zip(hub.generation()) {
        return (stamp != generation)
            .then(|| format!("has generation {stamp} of the hub's spec, not {generation}"));
    }
    if hub.has_spec_of(copy) {
        return None;
    }
    let (ours, mut theirs) = (comparable(kind, hub), comparable(kind, copy));
    for path in &kind.rule.defaulted_by_members {
        if kind.values_at(hub, path).is_empty() {
            remove(&mut theirs, path);
        }
    }
    let path = Comparison::of(kind).first_difference(&ours, &theirs)?;
    Some(format!("spec{path} differs from the {}", kind.original()))
}

/// The spec with defaults filled in and what is ignored taken out.
fn comparable(kind: &Kind, object: &Object) -> Value {
    let mut spec = json::present(object.spec())
        .cloned()
        .unwrap_or_else(|| serde_json::json!({}));
    if let Some(schema) = &kind.schema.spec {
        schema.apply_defaults(&mut spec);
    }
    // Paths sort parents first, so a default can be filled into a default.
    for (path, default) in kind.rule.spec_defaults.iter().flatten() {
        edit(&mut spec, path, |field| {
            if field.is_null() {
                field.clone_from(default);
            }
        });
    }
    for path in kind.rule.ignore_spec.iter().chain(&kind.rule.replicas) {
        remove(&mut spec, path);
    }
    for (path, patterns) in &kind.rule.ignore_items {
        edit(&mut spec, path, |list| {
            if let Value::Array(items) = list {
                items.retain(|item| !matches(patterns, item));
            }
        });
    }
    spec
}

/// Calls `change` on the field wherever it is or could be. A field that ends up null is absent.
fn edit(spec: &mut Value, path: &FieldPath, change: impl Fn(&mut Value)) {
    let steps = path.below("spec").unwrap_or_default();
    path::for_each_holder(spec, steps, &mut |map, name| {
        change(map.entry(name).or_insert(Value::Null));
    });
}

fn remove(spec: &mut Value, path: &FieldPath) {
    edit(spec, path, |field| *field = Value::Null);
}

fn matches(patterns: &BTreeMap<String, String>, item: &Value) -> bool {
    patterns.iter().all(|(name, pattern)| {
        (item[name].as_str()).is_some_and(|text| WildMatch::new(pattern).matches(text))
    })
}

/// What two specs may differ in and still be the same.
#[derive(Clone, Copy)]
struct Comparison {
    allows_extra: bool,
    /// The hub's spec may be a manifest, with a `false` or a `""` that a server would drop.
    allows_dropped_zeros: bool,
    /// A field that was taken out of a manifest's pod template must not pass for a default.
    knows_pod_defaults: bool,
    in_pod_template: bool,
    in_quantities: bool,
}

impl Comparison {
    fn of(kind: &Kind) -> Self {
        let is_from_file = kind.schema.spec.is_none();
        // Kubernetes' own kinds have more defaults than a rule could list.
        let rule_has_all_defaults = kind.rule.spec_defaults.is_some() && !kind.schema.omits_zeros;
        Self {
            allows_extra: (kind.rule.allow_extra_spec)
                .unwrap_or(is_from_file && !rule_has_all_defaults),
            allows_dropped_zeros: is_from_file && kind.schema.omits_zeros,
            knows_pod_defaults: kind.is_from_manifests
                && kind.rule.allow_extra_spec.is_none()
                && is_from_file,
            in_pod_template: false,
            in_quantities: false,
        }
    }

    fn first_difference(self, hub: &Value, copy: &Value) -> Option<String> {
        match (hub, copy) {
            (Value::Null, _) if self.allows_extra => None,
            (_, Value::Null) if self.allows_dropped_zeros && json::is_zero(hub) => None,
            (Value::Null, rest) | (rest, Value::Null) if is_empty(rest) => None,
            (Value::Object(ours), Value::Object(theirs)) => {
                let names: BTreeSet<&String> = ours.keys().chain(theirs.keys()).collect();
                names.into_iter().find_map(|name| {
                    let below = self
                        .below(name, hub, &copy[name])
                        .first_difference(&hub[name], &copy[name])?;
                    Some(format!(".{name}{below}"))
                })
            }
            (Value::Array(ours), Value::Array(theirs)) => (0..ours.len().max(theirs.len()))
                .find_map(|index| {
                    let below = match (ours.get(index), theirs.get(index)) {
                        (Some(ours), Some(theirs)) => self.first_difference(ours, theirs)?,
                        _ => String::new(),
                    };
                    Some(format!("[{index}]{below}"))
                }),
            _ if self.in_quantities && Quantity::same(hub, copy) => None,
            _ => json::order(hub, copy).is_ne().then(String::new),
        }
    }

    fn below(self, name: &str, holder: &Value, theirs: &Value) -> Self {
        let is_metric_target = name == "value" && holder["type"] == "Value";
        let is_pod_spec = self.knows_pod_defaults && holder[name]["containers"].is_array();
        Self {
            allows_extra: match self.in_pod_template {
                true => holder[name].is_null() && could_be_default(holder, name, theirs),
                false => self.allows_extra,
            },
            in_pod_template: self.in_pod_template || is_pod_spec,
            in_quantities: self.in_quantities || is_metric_target || QUANTITIES.contains(&name),
            ..self
        }
    }
}

/// What is left of a map or a list whose contents are all ignored.
fn is_empty(value: &Value) -> bool {
    json::is_blank(value) || value.as_array().is_some_and(Vec::is_empty)
}
