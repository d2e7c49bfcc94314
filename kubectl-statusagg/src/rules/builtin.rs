//! The rules and the knowledge of kinds that are compiled in.

use std::{collections::BTreeMap, sync::LazyLock};

use serde::{Deserialize, de::DeserializeOwned};

use super::{Role, Rule, Shape};
use crate::model::{GroupKind, KindSchema, Resource, Schema, resource};

static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    [
        include_str!("builtin/gateway-api.yaml"),
        include_str!("builtin/operators.yaml"),
        include_str!("builtin/workloads.yaml"),
    ]
    .into_iter()
    .flat_map(parse::<Vec<Rule>>)
    .collect()
});

static KNOWN: LazyLock<KnownKinds> =
    LazyLock::new(|| parse(include_str!("builtin/known-kinds.yaml")));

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
    // Through JSON, as users' rules are, so that both are read by the same conventions.
    let value = serde_saphyr::from_str(yaml).expect("built-in data is YAML");
    serde_json::from_value(value).expect("built-in data has the right shape")
}

pub fn rule(kind: &GroupKind) -> Option<&'static Rule> {
    RULES
        .iter()
        .find(|rule| kind.is(&rule.target.group, &rule.target.kind))
}

/// The name of the built-in kind that `kind` is, letter case aside.
pub fn spelling(kind: &GroupKind) -> Option<&'static str> {
    let mut names = KNOWN.groups.get(&kind.group)?.keys().map(String::as_str);
    names.find(|name| name.eq_ignore_ascii_case(&kind.kind))
}

/// The rule that a kind with none of its own starts from.
pub fn rule_of_shape(shape: Shape) -> Rule {
    let required = |types: &[&str]| -> BTreeMap<String, Role> {
        types
            .iter()
            .map(|type_| ((*type_).to_owned(), Role::Required))
            .collect()
    };
    let conditions = match shape {
        Shape::Route => required(&["Accepted", "ResolvedRefs"]),
        Shape::Policy => required(&["Accepted"]),
        Shape::Plain | Shape::Gateway => BTreeMap::new(),
    };
    Rule {
        shape: Some(shape),
        conditions,
        ..Rule::default()
    }
}

/// The roles that condition types have on any kind whose rule does not name them.
#[rustfmt::skip]
const COMMON_ROLES: [(Role, &[&str]); 6] = [
    (Role::Required, &[
        "Accepted", "Available", "Established", "Healthy", "Programmed", "Ready", "ResolvedRefs",
        "Succeeded", "Synced",
    ]),
    (Role::Optional, &["BackendsAvailable", "Enforced"]),
    (Role::Goal, &["Complete", "Completed"]),
    (Role::Fault, &["Conflicted", "Degraded", "Detached", "Failed", "PartiallyInvalid", "Stalled"]),
    (Role::Progress, &["Reconciling"]),
    (Role::Notice, &[
        "Aggregated", "Merged", "OverlappingTLSConfig", "Overridden", "RouteRulesOverlap", "Warning",
    ]),
];

pub fn common_role(type_: &str) -> Option<Role> {
    let mut roles = COMMON_ROLES.iter();
    roles
        .find(|(_, types)| types.contains(&type_))
        .map(|(role, _)| *role)
}

/// The common types that have one of these roles.
pub fn common_types(roles: &[Role]) -> Vec<&'static str> {
    let wanted = COMMON_ROLES.iter().filter(|(role, _)| roles.contains(role));
    wanted.flat_map(|(_, types)| *types).copied().collect()
}

/// The kinds that are known without a cluster. Their versions are left empty.
pub fn known_kinds() -> impl Iterator<Item = (Resource, KindSchema)> {
    KNOWN.groups.iter().flat_map(|(group, kinds)| {
        kinds.iter().map(move |(kind, known)| {
            let resource = Resource {
                kind: GroupKind::new(group, kind),
                plural: resource::usual_plural(kind),
                short_names: known.short_names.clone(),
                namespaced: !known.cluster_scoped,
                has_status_subresource: known.status.is_some(),
                ..Resource::default()
            };
            (
                resource,
                KindSchema {
                    status: known.status.clone(),
                    ..KindSchema::default()
                },
            )
        })
    })
}

/// The Gateway API's PolicyStatus.
pub fn policy_status() -> Schema {
    KNOWN.policy.clone()
}
