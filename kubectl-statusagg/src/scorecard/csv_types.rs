//! The types of a ClusterServiceVersion's fields. OLM refuses a CSV in which one has another type.

use std::collections::BTreeMap;

use k8s_openapi::api::admissionregistration::v1::RuleWithOperations;
use k8s_openapi::api::apps::v1::DeploymentSpec;
use k8s_openapi::api::rbac::v1::PolicyRule;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde::de::DeserializeOwned;
use serde_json::Value;

use Type::{Fields, List, Rust};

enum Type {
    /// Whatever this function can deserialize. Its error is a path below the value, and the problem.
    Rust(fn(&Value) -> Option<(String, String)>),
    List(&'static Type),
    /// A map with these fields, each of which may be absent. Names that share a type are joined by spaces.
    Fields(&'static [(&'static str, Type)]),
}

const TEXT: Type = Rust(problem_as::<String>);
const TEXTS: Type = List(&TEXT);
const FLAG: Type = Rust(problem_as::<bool>);
const NUMBER: Type = Rust(problem_as::<i32>);
const LABELS: Type = Rust(problem_as::<BTreeMap<String, Option<String>>>);
const SELECTOR: Type = Rust(problem_as::<LabelSelector>);
const LINK: Type = Fields(&[("name url", TEXT)]);

const DESCRIPTOR: Type = Fields(&[
    ("path displayName description", TEXT),
    ("x-descriptors", TEXTS),
]);
const API: Type = Fields(&[
    (
        "name group version kind displayName description deploymentName",
        TEXT,
    ),
    ("containerPort", NUMBER),
    ("resources", List(&Fields(&[("name kind version", TEXT)]))),
    (
        "specDescriptors statusDescriptors actionDescriptors",
        List(&DESCRIPTOR),
    ),
]);
const DEPLOYMENT: Type = Fields(&[
    ("name", TEXT),
    ("label", LABELS),
    ("spec", Rust(problem_as::<DeploymentSpec>)),
]);
const PERMISSION: Type = Fields(&[
    ("serviceAccountName", TEXT),
    ("rules", List(&Rust(problem_as::<PolicyRule>))),
]);
const STRATEGY: Type = Fields(&[
    ("deployments", List(&DEPLOYMENT)),
    ("permissions clusterPermissions", List(&PERMISSION)),
]);
const WEBHOOK: Type = Fields(&[
    ("generateName type deploymentName webhookPath", TEXT),
    (
        "failurePolicy matchPolicy reinvocationPolicy sideEffects",
        TEXT,
    ),
    ("containerPort timeoutSeconds", NUMBER),
    ("targetPort", Rust(problem_as::<IntOrString>)),
    ("admissionReviewVersions conversionCRDs", TEXTS),
    ("objectSelector", SELECTOR),
    ("rules", List(&Rust(problem_as::<RuleWithOperations>))),
]);
const SPEC: Type = Fields(&[
    ("displayName description maturity replaces", TEXT),
    ("keywords skips", TEXTS),
    ("labels annotations", LABELS),
    ("selector", SELECTOR),
    ("provider", LINK),
    ("links", List(&LINK)),
    ("maintainers", List(&Fields(&[("name email", TEXT)]))),
    ("icon", List(&Fields(&[("base64data mediatype", TEXT)]))),
    (
        "installModes",
        List(&Fields(&[("type", TEXT), ("supported", FLAG)])),
    ),
    ("nativeAPIs", List(&Fields(&[("group version kind", TEXT)]))),
    ("relatedImages", List(&Fields(&[("name image", TEXT)]))),
    ("cleanup", Fields(&[("enabled", FLAG)])),
    ("install", Fields(&[("strategy", TEXT), ("spec", STRATEGY)])),
    (
        "customresourcedefinitions apiservicedefinitions",
        Fields(&[("owned required", List(&API))]),
    ),
    ("webhookdefinitions", List(&WEBHOOK)),
]);
const METADATA: Type = Fields(&[("name namespace", TEXT), ("labels annotations", LABELS)]);

/// One line for each field of `csv` that has the wrong type.
pub(super) fn problems(csv: &Value) -> Vec<String> {
    let mut found = Vec::new();
    METADATA.check("metadata", &csv["metadata"], &mut found);
    SPEC.check("spec", &csv["spec"], &mut found);
    found
}

impl Type {
    fn check(&self, path: &str, value: &Value, found: &mut Vec<String>) {
        match (self, value) {
            (_, Value::Null) => {}
            (Rust(problem), _) => {
                found.extend(
                    problem(value).map(|(below, problem)| format!("{path}{below}: {problem}")),
                );
            }
            (List(item_type), Value::Array(items)) => {
                for (index, item) in items.iter().enumerate() {
                    item_type.check(&format!("{path}[{index}]"), item, found);
                }
            }
            (Fields(fields), Value::Object(_)) => {
                for (names, field_type) in *fields {
                    for name in names.split(' ') {
                        field_type.check(&format!("{path}.{name}"), &value[name], found);
                    }
                }
            }
            (List(_), _) => found.push(format!("{path} must be a list")),
            (Fields(_), _) => found.push(format!("{path} must be a map")),
        }
    }
}

fn problem_as<T: DeserializeOwned>(value: &Value) -> Option<(String, String)> {
    let error = serde_path_to_error::deserialize::<_, T>(without_nulls(value)).err()?;
    let below = match error.path().to_string().as_str() {
        "." => String::new(),
        path => format!(".{path}"),
    };
    Some((
        below,
        error.inner().to_string().replace("i32", "a whole number"),
    ))
}

/// Go reads a null as the type's zero value, wherever it stands.
fn without_nulls(value: &Value) -> Value {
    match value {
        Value::Array(items) => items
            .iter()
            .filter(|item| !item.is_null())
            .map(without_nulls)
            .collect(),
        Value::Object(map) => map
            .iter()
            .filter(|(_, field)| !field.is_null())
            .map(|(key, field)| (key, without_nulls(field)))
            .collect(),
        scalar => scalar.clone(),
    }
}
