//! Whether a copy is what was asked for: the hub's object, or a manifest.

mod authors;
mod comparison;
mod derived;
pub mod difference;
mod location;
pub mod replicas;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};
use wildmatch::WildMatch;

use self::comparison::Comparison;
use super::Difference;
use crate::{
    api::{FieldPath, Object, Selector, Timestamp, json, path},
    rules::Kind,
};

/// Karmada writes the hub's generation on each copy, and may override anything in its spec.
const KARMADA_STAMP: &str = "resourcetemplate.karmada.io/generation";

/// And the uid of the hub's object, which tells one that was made again under the same name.
const KARMADA_UID: &str = "resourcetemplate.karmada.io/uid";

/// Where `kubectl rollout restart` writes the time.
const RESTARTED_AT: [&str; 5] = [
    "spec",
    "template",
    "metadata",
    "annotations",
    "kubectl.kubernetes.io/restartedAt",
];

/// How many seconds before the hub a member may get a Job, as when Argo CD syncs each on its own.
const HEAD_START: i64 = 300;

/// The desired state of one object on one member.
#[derive(Clone, Debug)]
pub enum Desired {
    /// As an API server stored it, with its defaults filled in.
    Hub(Object),
    /// As a user wrote it.
    Manifest(Object),
    /// There is neither a hub nor a manifest, so a copy answers only to its own spec.
    None,
}

impl Desired {
    /// Marks a manifest that only says that the object should be there.
    pub const NAME_ONLY: &str = "statusagg.io/name-only";
    /// Marks a manifest from a release's record, for which the user gave no file.
    pub const OF_RELEASE: &str = "statusagg.io/of-release";

    pub fn of_manifest(manifest: Object) -> Self {
        match manifest.annotation(Self::NAME_ONLY) {
            Some(_) => Self::None,
            None => Self::Manifest(manifest),
        }
    }

    pub fn object(&self) -> Option<&Object> {
        match self {
            Self::Hub(object) | Self::Manifest(object) => Some(object),
            Self::None => None,
        }
    }

    /// What to call it in a message.
    pub fn source(&self) -> &'static str {
        match self {
            Self::Hub(_) | Self::None => "hub",
            Self::Manifest(it) if it.annotation(Self::OF_RELEASE).is_some() => "release",
            Self::Manifest(_) => "file",
        }
    }
}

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

/// How a copy differs from the desired state, if it does. Replicas are `replicas::difference`'s.
pub fn compare(kind: &Kind, desired: &Desired, copy: &Object) -> Option<Difference> {
    let object = desired.object()?;
    let uids = (copy.annotation(KARMADA_UID)).zip(object.metadata()["uid"].as_str());
    if uids.is_some_and(|(copied, present)| copied != present) {
        let why = "was made from an earlier object of this name on the hub";
        return Some(Difference::new(why));
    }
    if let Some((stamp, generation)) = stamp(copy).zip(object.generation()) {
        let why = || format!("has generation {stamp} of the hub's spec, not {generation}");
        return match stamp == generation {
            true => missing_metadata(kind, desired, copy),
            false => Some(Difference::new(why())),
        };
    }
    if matches!(desired, Desired::Hub(_)) && is_earlier_run(kind, object, copy) == Some(true) {
        let why = "is a run from before the hub's Job was created";
        return Some(Difference::new(why));
    }
    // Specs that are equal as text are never parsed.
    let with_spec = !object.has_spec_of(copy);
    let (mut wanted, mut found) = (content(object, with_spec), content(copy, with_spec));
    if wanted == found {
        return None;
    }
    let sides = [&mut wanted, &mut found];
    derived::level(&kind.resource.kind, desired, copy, sides);
    forget_ignored(kind, object, &mut wanted);
    forget_ignored(kind, copy, &mut found);
    for path in &kind.rule.defaulted_by_members {
        if kind.values_at(object, path).is_empty() {
            remove(&mut found, path);
        }
    }
    // A restart on the member is no difference. One that is asked for has to arrive.
    let restarted_at = FieldPath::of_fields(&RESTARTED_AT);
    let restart = |it: &Object| time(it.values_at(&restarted_at).first()?);
    if with_spec && restart(copy) > restart(object) {
        remove(&mut wanted, &restarted_at);
        remove(&mut found, &restarted_at);
    }
    Comparison::new(kind, desired, copy)?.first_difference(&wanted, &found)
}

/// A label or an annotation moves no generation. Karmada and its overrides add many of their own.
fn missing_metadata(kind: &Kind, desired: &Desired, copy: &Object) -> Option<Difference> {
    let [mut wanted, mut found] =
        [desired.object()?, copy].map(|it| json!({"metadata": content(it, false)["metadata"]}));
    for name in ["labels", "annotations"] {
        if let Value::Object(entries) = &mut found["metadata"][name] {
            entries.retain(|key, _| wanted["metadata"][name].get(key).is_some());
        }
    }
    forget_ignored(kind, copy, &mut wanted);
    forget_ignored(kind, copy, &mut found);
    Comparison::new(kind, desired, copy)?.first_difference(&wanted, &found)
}

fn time(value: &Value) -> Option<Timestamp> {
    value.as_str()?.parse().ok()
}

/// A Job is run again by making it anew, with the same spec, so only the times tell the runs apart.
fn is_earlier_run(kind: &Kind, hub: &Object, copy: &Object) -> Option<bool> {
    let created = FieldPath::of_fields(&["metadata", "creationTimestamp"]);
    if !kind.resource.kind.is("batch", "Job") || kind.rule.ignore_spec.contains(&created) {
        return None;
    }
    let [asked, made] = [hub, copy].map(|it| time(&it.metadata()["creationTimestamp"]));
    let head_start = asked?.duration_since(made?).as_secs();
    let had_ended = json::items(&copy.status()["conditions"]).iter().any(|it| {
        let is_end =
            ["Complete", "Failed"].contains(&json::text(&it["type"])) && it["status"] == "True";
        is_end && time(&it["lastTransitionTime"]) <= asked
    });
    Some(head_start > HEAD_START || (head_start > 0 && had_ended))
}

/// The labels, the annotations and every top-level field but the status.
fn content(object: &Object, with_spec: bool) -> Value {
    let digests = json::present(object.digests());
    let owned = |(name, value): (&String, &Value)| (name.clone(), value.clone());
    let mut fields: Map<_, _> = match digests {
        Some(digests) => json::fields(&digests["fields"]).map(owned).collect(),
        None => object.other_fields().map(owned).collect(),
    };
    let annotations = &digests.unwrap_or(object.metadata())["annotations"];
    let metadata = json!({"labels": object.labels(), "annotations": annotations});
    fields.insert("metadata".into(), metadata);
    fields.extend(with_spec.then(|| ("spec".into(), object.spec().clone())));
    fields.into()
}

/// Takes out what the rule ignores, and what each cluster fills in for itself in some objects only.
fn forget_ignored(kind: &Kind, object: &Object, content: &mut Value) {
    let resource = &kind.resource.kind;
    let own: &[&str] = match resource.kind.as_str() {
        _ if !resource.is_built_in() => &[],
        "ConfigMap" if object.name() == "kube-root-ca.crt" => &["data"],
        "Secret" if content["type"] == "kubernetes.io/service-account-token" => &["data"],
        "ClusterRole" if !content["aggregationRule"].is_null() => &["rules"],
        _ => &[],
    };
    let own = FieldPath::of_fields(own);
    let ignored = kind.rule.ignore_spec.iter().chain(&kind.rule.replicas);
    ignored.chain([&own]).for_each(|path| remove(content, path));
    // The labels by which a rule finds the copies are the delivery tool's.
    for label in (kind.rule.match_.iter().flat_map(|it| &it.selector)).flat_map(Selector::labels) {
        let path = FieldPath::of_fields(&["metadata", "labels", &label]);
        remove(content, &path);
    }
    for (path, patterns) in &kind.rule.ignore_items {
        edit(content, path, |list| {
            if let Value::Array(items) = list {
                items.retain(|item| !matches(patterns, item));
                if items.is_empty() {
                    *list = Value::Null;
                }
            }
        });
    }
}

fn edit(content: &mut Value, path: &FieldPath, change: impl Fn(&mut Value)) {
    path::for_each_holder(content, path.steps(), &mut |map, name| {
        map.get_mut(name).map(&change);
    });
}

/// The null that stays tells that the map around it may be there for this field alone.
fn remove(content: &mut Value, path: &FieldPath) {
    edit(content, path, |field| *field = Value::Null);
}

fn matches(patterns: &BTreeMap<String, String>, item: &Value) -> bool {
    patterns.iter().all(|(name, pattern)| {
        (item[name].as_str()).is_some_and(|text| WildMatch::new(pattern).matches(text))
    })
}
