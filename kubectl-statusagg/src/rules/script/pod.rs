//! What `require("kube")` can tell of a pod's spec.

use std::collections::{BTreeMap, BTreeSet};

use mlua::{Error, Result};
use serde_json::{Value, json};

use crate::api::{Quantity, json, quantity::Notation};

const NAMESPACE_BYTES: usize = 63;
const CONTAINER_LISTS: [&str; 3] = ["containers", "initContainers", "ephemeralContainers"];

/// Where a container names another object.
const CONTAINER_REFERENCES: [(&str, &str); 4] = [
    ("ConfigMap", "env.valueFrom.configMapKeyRef.name"),
    ("ConfigMap", "envFrom.configMapRef.name"),
    ("Secret", "env.valueFrom.secretKeyRef.name"),
    ("Secret", "envFrom.secretRef.name"),
];

/// Where the rest of the spec does.
const POD_REFERENCES: [(&str, &str); 16] = [
    ("ConfigMap", "volumes.configMap.name"),
    ("ConfigMap", "volumes.projected.sources.configMap.name"),
    (
        "PersistentVolumeClaim",
        "volumes.persistentVolumeClaim.claimName",
    ),
    ("Secret", "imagePullSecrets.name"),
    ("Secret", "volumes.azureFile.secretName"),
    ("Secret", "volumes.cephfs.secretRef.name"),
    ("Secret", "volumes.cinder.secretRef.name"),
    ("Secret", "volumes.csi.nodePublishSecretRef.name"),
    ("Secret", "volumes.flexVolume.secretRef.name"),
    ("Secret", "volumes.iscsi.secretRef.name"),
    ("Secret", "volumes.projected.sources.secret.name"),
    ("Secret", "volumes.rbd.secretRef.name"),
    ("Secret", "volumes.scaleIO.secretRef.name"),
    ("Secret", "volumes.secret.secretName"),
    ("Secret", "volumes.storageos.secretRef.name"),
    ("ServiceAccount", "serviceAccountName"),
];

/// The objects that the pod needs beside it, sorted by kind and name.
pub fn dependencies(spec: &Value, namespace: &str) -> Result<Value> {
    if namespace.len() > NAMESPACE_BYTES {
        let problem = format!("a namespace may have {NAMESPACE_BYTES} bytes at most");
        return Err(Error::runtime(problem));
    }
    let containers = CONTAINER_LISTS.iter().flat_map(|list| select(spec, list));
    let holders = containers.map(|container| (container, &CONTAINER_REFERENCES[..]));
    let mut found = BTreeSet::new();
    for (holder, references) in holders.chain([(spec, &POD_REFERENCES[..])]) {
        for (kind, path) in references {
            let names = select(holder, path).into_iter().filter_map(json::given);
            found.extend(names.map(|name| (*kind, name)));
        }
    }
    // Every namespace has its own.
    found.remove(&("ServiceAccount", "default"));
    if found.is_empty() {
        return Ok(Value::Null);
    }
    Ok(found
        .into_iter()
        .map(|(kind, name)| json!({"apiVersion": "v1", "kind": kind, "namespace": namespace, "name": name}))
        .collect())
}

/// What one replica asks of a node, or null if it asks nothing.
pub fn requirements(spec: &Value) -> Result<Value> {
    let affinity =
        &spec["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"];
    let node_claim = object_of([
        ("nodeSelector", spec["nodeSelector"].clone()),
        ("tolerations", spec["tolerations"].clone()),
        ("hardNodeAffinity", affinity.clone()),
    ]);
    let mut total = total_request(spec)?;
    total.retain(|_, amount| amount.to_f64() > 0.0);
    let request = (total.into_iter())
        .map(|(name, amount)| (name, amount.written_in(notation(name)).to_string().into()));
    Ok(object_of([
        ("nodeClaim", node_claim),
        ("resourceRequest", object_of(request)),
    ]))
}

/// Containers run together, init containers one at a time before them, and overhead comes on top.
fn total_request(spec: &Value) -> Result<BTreeMap<&str, Quantity>> {
    let mut total = BTreeMap::<&str, Quantity>::new();
    for list in ["containers", "initContainers"] {
        for resources in select(spec, list).into_iter().map(|it| &it["resources"]) {
            // A limit stands in for a missing request.
            let mut request = amounts(&resources["limits"])?;
            request.extend(amounts(&resources["requests"])?);
            for (name, amount) in request {
                let entry = total.entry(name).or_default();
                *entry = match list {
                    "containers" => entry.plus(amount)?,
                    _ => entry.larger(amount),
                };
            }
        }
    }
    for (name, amount) in amounts(&spec["overhead"])? {
        let entry = total.entry(name).or_default();
        *entry = entry.plus(amount)?;
    }
    Ok(total)
}

fn amounts(list: &Value) -> Result<BTreeMap<&str, Quantity>> {
    let amounts = json::fields(list).map(|(name, it)| Ok((&**name, json::spelled(it).parse()?)));
    amounts.collect()
}

fn notation(resource: &str) -> Notation {
    match resource {
        "memory" | "ephemeral-storage" => Notation::Binary,
        _ if resource.starts_with("hugepages-") => Notation::Binary,
        _ => Notation::Decimal,
    }
}

/// An object of the fields that are not null, or null if none is left.
fn object_of<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let object = Value::from_iter(fields.into_iter().filter(|(_, value)| !value.is_null()));
    json!(Some(object).filter(|object| !json::is_blank(object)))
}

/// The values at a dotted path, which passes through each item of a list on its way.
fn select<'a>(root: &'a Value, path: &str) -> Vec<&'a Value> {
    path.split('.').fold(vec![root], |values, key| {
        let fields = values.into_iter().filter_map(|value| value.get(key));
        let items = fields.flat_map(|field| match field {
            Value::Array(items) => items,
            one => std::slice::from_ref(one),
        });
        items.collect()
    })
}
