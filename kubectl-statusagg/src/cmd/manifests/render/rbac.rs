//! Rights as service accounts, roles and bindings.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{
    instance::Instance,
    rights::{Right, Rights},
};
use crate::fleet::{heartbeat, members::Request};

const GROUP: &str = "rbac.authorization.k8s.io";
const API_VERSION: &str = "rbac.authorization.k8s.io/v1";

/// Instances share one account on a member, so that one kubeconfig serves them all.
pub const READER: &str = "statusagg-reader";

pub fn hub(instance: &Instance, rights: &Rights) -> Vec<Value> {
    let account =
        json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": instance.metadata()});
    let roles = roles(
        instance,
        "hub",
        rights,
        &[subject(instance, &instance.name)],
    );
    [vec![account], roles].concat()
}

pub fn member(instance: &Instance, rights: &Rights) -> Vec<Value> {
    let account = json!({
        "apiVersion": "v1",
        "kind": "ServiceAccount",
        "metadata": {"name": READER, "namespace": instance.namespace},
    });
    let roles = roles(instance, "member", rights, &[subject(instance, READER)]);
    [vec![account], roles].concat()
}

/// Readers know of one namespace to look in. For any other they have to list them all.
pub fn readers(instance: &Instance) -> Vec<Value> {
    let namespace = Some(instance.namespace.clone()).filter(|it| it == heartbeat::NAMESPACE);
    let mut rights = Rights::default();
    rights.allow([(
        "list",
        "coordination.k8s.io",
        "leases",
        namespace.unwrap_or_default(),
    )]);
    let users = json!({"apiGroup": GROUP, "kind": "Group", "name": "system:authenticated"});
    roles(instance, "readers", &rights, &[users])
}

/// A proxy on the hub acts on a member as the hub's account.
pub fn proxied_member(instance: &Instance, rights: &Rights) -> Vec<Value> {
    roles(
        instance,
        "member",
        rights,
        &[subject(instance, &instance.name)],
    )
}

/// A role of its own, so that granting it to the account's groups grants them nothing else.
pub fn proxy(instance: &Instance, request: Request, with_groups: bool) -> Vec<Value> {
    let groups = [
        "system:serviceaccounts".to_owned(),
        format!("system:serviceaccounts:{}", instance.namespace),
    ];
    let mut subjects = vec![subject(instance, &instance.name)];
    if with_groups {
        subjects
            .extend(groups.map(|name| json!({"apiGroup": GROUP, "kind": "Group", "name": name})));
    }
    let mut rights = Rights::default();
    rights.allow([request]);
    roles(instance, "proxy", &rights, &subjects)
}

fn subject(instance: &Instance, account: &str) -> Value {
    json!({"kind": "ServiceAccount", "name": account, "namespace": instance.namespace})
}

/// A role and its binding for the cluster and for each namespace, where there is a right.
fn roles(instance: &Instance, suffix: &str, rights: &Rights, subjects: &[Value]) -> Vec<Value> {
    let name = format!("{}-{suffix}", instance.name);
    let by_namespace = gather(
        rights
            .least()
            .map(|right| (right.namespace.as_str(), right)),
    );
    let pairs = by_namespace.into_iter().flat_map(|(namespace, rights)| {
        let mut metadata = json!({"name": name, "labels": instance.labels()});
        let kind = if namespace.is_empty() {
            "ClusterRole"
        } else {
            metadata["namespace"] = namespace.into();
            "Role"
        };
        [
            json!({"apiVersion": API_VERSION, "kind": kind, "metadata": metadata, "rules": rules(&rights)}),
            json!({
                "apiVersion": API_VERSION,
                "kind": format!("{kind}Binding"),
                "metadata": metadata,
                "roleRef": {"apiGroup": GROUP, "kind": kind, "name": name},
                "subjects": subjects,
            }),
        ]
    });
    pairs.collect()
}

/// Rights that differ only in name, then only in verb, then only in resource, become one rule.
fn rules(rights: &BTreeSet<&Right>) -> Vec<Value> {
    let names = gather(
        rights
            .iter()
            .map(|r| ((&r.group, &r.resource, r.verb), &r.name)),
    );
    let verbs = gather(
        names
            .iter()
            .map(|((group, resource, verb), names)| ((group, names, resource), verb)),
    );
    let resources = gather(
        verbs
            .iter()
            .map(|((group, names, resource), verbs)| ((group, verbs, names), resource)),
    );
    let rules = resources.iter().map(|((group, verbs, names), resources)| {
        let mut rule = json!({"apiGroups": [group], "resources": resources, "verbs": verbs});
        if names.iter().all(|name| name.is_some()) {
            rule["resourceNames"] = json!(names);
        }
        rule
    });
    rules.collect()
}

fn gather<K: Ord, V: Ord>(pairs: impl Iterator<Item = (K, V)>) -> BTreeMap<K, BTreeSet<V>> {
    let mut gathered = BTreeMap::<K, BTreeSet<V>>::new();
    for (key, value) in pairs {
        gathered.entry(key).or_default().insert(value);
    }
    gathered
}
