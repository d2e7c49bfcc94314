//! The types of a ClusterServiceVersion's fields. OLM refuses a CSV in which one has another type.

use std::collections::BTreeMap;

use k8s_openapi::api::admissionregistration::v1::RuleWithOperations;
use k8s_openapi::api::apps::v1::DeploymentSpec;
use k8s_openapi::api::rbac::v1::PolicyRule;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{api::json, rules::builtin};

/// One line for each field of `csv` that has the wrong type.
pub(super) fn problems(csv: &Value) -> Vec<String> {
    let mut found = Vec::new();
    for (name, type_) in json::fields(&builtin::parse(include_str!("csv-types.yaml"))) {
        check(name, type_, &csv[name], &mut found);
    }
    found
}

fn check(path: &str, type_: &Value, value: &Value, found: &mut Vec<String>) {
    match (type_, value) {
        (_, Value::Null) => {}
        (Value::Array(_), Value::Array(items)) => {
            for (index, item) in items.iter().enumerate() {
                check(&format!("{path}[{index}]"), &type_[0], item, found);
            }
        }
        (Value::Object(fields), Value::Object(_)) => {
            for (names, type_) in fields {
                for name in names.split(' ') {
                    check(&format!("{path}.{name}"), type_, &value[name], found);
                }
            }
        }
        (Value::Array(_), _) => found.push(format!("{path} must be a list")),
        (Value::Object(_), _) => found.push(format!("{path} must be a map")),
        _ => found.extend(match json::text(type_) {
            "text" => problem_as::<String>(path, value),
            "flag" => problem_as::<bool>(path, value),
            "number" => problem_as::<i32>(path, value),
            "labels" => problem_as::<BTreeMap<String, Option<String>>>(path, value),
            "DeploymentSpec" => problem_as::<DeploymentSpec>(path, value),
            "IntOrString" => problem_as::<IntOrString>(path, value),
            "LabelSelector" => problem_as::<LabelSelector>(path, value),
            "PolicyRule" => problem_as::<PolicyRule>(path, value),
            "RuleWithOperations" => problem_as::<RuleWithOperations>(path, value),
            other => unreachable!("csv-types.yaml names the unknown type {other}"),
        }),
    }
}

fn problem_as<T: DeserializeOwned>(path: &str, value: &Value) -> Option<String> {
    let error = serde_path_to_error::deserialize::<_, T>(without_nulls(value)).err()?;
    let path = format!("{path}.{}", error.path());
    let problem = error.inner().to_string().replace("i32", "a whole number");
    Some(format!("{}: {problem}", path.trim_end_matches('.')))
}

/// Go reads a null as the type's zero value, wherever it stands.
fn without_nulls(value: &Value) -> Value {
    let kept = |it| json::present(it).map(without_nulls);
    match value {
        Value::Array(items) => items.iter().filter_map(kept).collect(),
        Value::Object(map) => (map.iter().filter_map(|(key, it)| Some((key, kept(it)?)))).collect(),
        scalar => scalar.clone(),
    }
}
