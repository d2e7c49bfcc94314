mod documents;
mod karmada_cases;
mod language;
mod libraries;
mod limits;
mod results;

use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use super::{Error, Failure, Script};

/// 2024-02-29T13:05:09Z, a Thursday.
const NOW: Timestamp = Timestamp::constant(1_709_211_909, 0);

fn document(operation: &str, source: &str) -> Value {
    json!({
        "apiVersion": "config.karmada.io/v1alpha1",
        "kind": "ResourceInterpreterCustomization",
        "metadata": {"name": "widgets"},
        "spec": {
            "target": {"apiVersion": "example.com/v1", "kind": "Widget"},
            "customizations": {operation: {"luaScript": source}},
        },
    })
}

fn script(operation: &str, source: &str) -> Script {
    Script::parse(&document(operation, source)).expect("the script compiles")
}

/// Runs `body` as `ReflectStatus(obj)`, with its line numbers kept.
fn reflect(body: &str, observed: &Value) -> Result<Value, Error> {
    let script = script(
        "statusReflection",
        &format!("function ReflectStatus(obj) {body} end"),
    );
    script
        .reflect(observed, NOW)
        .map(|status| status.expect("a script gives a status"))
}

fn run(body: &str) -> Value {
    reflect(body, &json!({})).unwrap_or_else(|error| panic!("{body}: {error}"))
}

/// The values of a list of expressions.
fn eval(expressions: &str) -> Value {
    run(&format!(
        "local kube = require('kube') return {{values = {{{expressions}}}}}"
    ))["values"]
        .take()
}

fn failure(body: &str) -> Failure {
    match reflect(body, &json!({})) {
        Err(Error::Failed(failure)) => failure,
        other => panic!("{body}: expected a failure, got {other:?}"),
    }
}

fn cause(body: &str) -> String {
    failure(body).cause.to_string()
}
