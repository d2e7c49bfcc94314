//! Each form in which people save files, each way in which a file is refused, and each limit.

mod forms;
mod limits;
mod output;
mod paths;
mod refusals;

use serde_json::{Value, json};

use super::{Error, parse, text};

const ROUTE: &str = r#"apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: rates
status:
  parents:
  - conditions:
    - lastTransitionTime: "2026-01-22T03:04:05Z"
      message: déjà vu
      status: "True"
"#;

fn route() -> Value {
    json!({
        "apiVersion": "gateway.networking.k8s.io/v1",
        "kind": "HTTPRoute",
        "metadata": {"name": "rates"},
        "status": {"parents": [{"conditions": [
            {"lastTransitionTime": "2026-01-22T03:04:05Z", "message": "déjà vu", "status": "True"},
        ]}]},
    })
}

/// `ROUTE`, `count` times, as `kubectl get -o yaml` prints a List.
fn dump(count: usize) -> String {
    let item = format!("- {}\n", ROUTE.trim_end().replace('\n', "\n  "));
    format!(
        "apiVersion: v1\nitems:\n{}kind: List\nmetadata:\n  resourceVersion: \"\"\n",
        item.repeat(count)
    )
}

fn try_objects(bytes: impl AsRef<[u8]>) -> Result<Vec<Value>, Error> {
    let text = text::read(bytes.as_ref(), 0).map_err(|fault| fault.in_file("in.yaml"))?;
    Ok(parse("in.yaml", &text)?
        .into_iter()
        .map(|document| document.value)
        .collect())
}

#[track_caller]
fn objects(bytes: impl AsRef<[u8]>) -> Vec<Value> {
    try_objects(bytes).unwrap()
}

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, expected: &str) {
    let message = try_objects(bytes).unwrap_err().to_string();
    assert!(message.contains(expected), "{message:?} lacks {expected:?}");
}

/// What `spec: YAML` is read as.
#[track_caller]
fn spec(yaml: &str) -> Value {
    objects(format!("{ROUTE}spec: {yaml}\n"))[0]["spec"].take()
}
