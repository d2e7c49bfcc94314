//! The knowledge of kinds that is compiled in.

use std::{collections::BTreeMap, sync::LazyLock};

use serde::{Deserialize, de::DeserializeOwned};

use super::{Role, Rule, Shape};
use crate::api::{GroupKind, KindSchema, Resource, Schema};

static KNOWN: LazyLock<KnownKinds> = LazyLock::new(|| parse(include_str!("known-kinds.yaml")));

#[derive(Deserialize)]
struct KnownKinds {
    policy: Schema,
    groups: BTreeMap<String, BTreeMap<String, KnownKind>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct KnownKind {
    short_names: Vec<String>,
    cluster_scoped: bool,
    status: Option<Schema>,
}

/// Reads YAML that is compiled in.
pub fn parse<T: DeserializeOwned>(yaml: &str) -> T {
    try_parse(yaml).expect("built-in data is valid")
}

pub fn try_parse<T: DeserializeOwned>(yaml: &str) -> Result<T, String> {
    // Through JSON, as users' rules are, so that both are read by the same conventions.
    let value: serde_json::Value = serde_saphyr::from_str(yaml).map_err(|it| it.to_string())?;
    serde_path_to_error::deserialize(value).map_err(|it| it.to_string())
}

/// Whether a kind is known without a cluster.
pub fn is_known(kind: &GroupKind) -> bool {
    spelling(kind) == Some(&kind.kind)
}

/// The name of the built-in kind that `kind` is, letter case aside.
pub fn spelling(kind: &GroupKind) -> Option<&'static str> {
    let mut names = KNOWN.groups.get(&kind.group)?.keys().map(String::as_str);
    names.find(|name| name.eq_ignore_ascii_case(&kind.kind))
}

/// The rule that a kind with none of its own starts from.
pub fn rule_of_shape(shape: Shape) -> Rule {
    let required: &[&str] = match shape {
        Shape::Route => &["Accepted", "ResolvedRefs"],
        Shape::Policy => &["Accepted"],
        Shape::Plain | Shape::Gateway => &[],
    };
    let conditions = required.iter().map(|it| (it.to_string(), Role::Required));
    Rule {
        shape: Some(shape),
        conditions: conditions.collect(),
        ..Rule::default()
    }
}

/// The kinds that are known without a cluster. Their versions are left empty.
pub fn known_kinds() -> impl Iterator<Item = (Resource, KindSchema)> {
    KNOWN.groups.iter().flat_map(|(group, kinds)| {
        kinds.iter().map(move |(kind, known)| {
            let resource = Resource {
                version: String::new(),
                short_names: known.short_names.clone(),
                namespaced: !known.cluster_scoped,
                has_status_subresource: known.status.is_some(),
                ..Resource::usual(group, kind)
            };
            (resource, KindSchema::of_status(known.status.clone()))
        })
    })
}

/// As [`known_kinds`], without the schemas.
pub fn known_resources() -> Vec<Resource> {
    known_kinds().map(|(resource, _)| resource).collect()
}

/// The Gateway API's PolicyStatus.
pub fn policy_status() -> Schema {
    KNOWN.policy.clone()
}
