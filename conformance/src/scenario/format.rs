//! A scenario as it is written. The comments here become the JSON Schema's descriptions.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::fields::{DurationField, Scalar};
use super::steps::{self, Action};
use crate::{provider, suggest};

/// Steps to play on a hub and its members, and what must come of them.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(rename = "Scenario")]
pub struct Document<S> {
    #[serde(rename = "apiVersion")]
    _api_version: ApiVersion,
    #[serde(rename = "kind")]
    _kind: Kind,
    pub metadata: Metadata,
    pub spec: Spec<S>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub enum ApiVersion {
    #[serde(rename = "statusagg.io/v1alpha1")]
    V1Alpha1,
}

#[derive(Debug, Deserialize, JsonSchema)]
enum Kind {
    Scenario,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Metadata {
    /// A DNS label that no other scenario has.
    pub name: String,
    /// For -l. Reports group by the label `suite`.
    #[serde(default)]
    pub labels: BTreeMap<String, Scalar>,
    /// Ignored.
    #[serde(default, rename = "annotations")]
    _annotations: BTreeMap<String, Scalar>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Spec<S> {
    /// What the scenario proves, in a sentence.
    #[serde(default)]
    pub description: String,
    /// The clusters beside the one named hub.
    #[serde(default)]
    pub members: Vec<String>,
    /// Real controllers and simulated nodes run the workloads of its members, on the provider local. With no members, it needs --workloads.
    #[serde(default)]
    pub workloads: bool,
    /// Types that every cluster must serve, such as httproutes.gateway.networking.k8s.io.
    #[serde(default)]
    pub requires: Vec<String>,
    /// On any other provider the scenario is not applicable.
    #[serde(default)]
    pub providers: Vec<provider::Kind>,
    /// What --set can give, by name.
    #[serde(default)]
    pub variables: BTreeMap<String, Variable>,
    /// Runs alone, also where the runner sees no need.
    #[serde(default)]
    pub serial: bool,
    /// Runs beside others although it reaches beyond its namespace, since its names are unique.
    #[serde(default)]
    pub parallel: bool,
    /// Gateway API features, such as TLSRoute, without which it is not applicable. `!NAME` must be lacking.
    #[serde(default)]
    pub features: Vec<String>,
    /// The rule that the scenario holds the software to, for reports.
    pub rule: Option<String>,
    /// Ignored. The official conformance tests that assert the same status.
    #[serde(default, rename = "counterparts")]
    _counterparts: Vec<String>,
    /// A wrong status for new objects is final once it is current and no object has changed for this long.
    pub settle: Option<Scalar>,
    /// Ignored. A place for the YAML anchors that steps share.
    #[serde(default, rename = "definitions")]
    _definitions: Value,
    /// With `cases`, the steps that come before each case's own.
    #[serde(default = "Vec::<S>::new")]
    pub steps: Vec<S>,
    /// Each case is a scenario of its own, which takes all else from this spec.
    #[serde(default = "Vec::<Case<S>>::new")]
    pub cases: Vec<Case<S>>,
}

/// A scenario that shares its first steps with others.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Case<S> {
    /// A DNS label that no other scenario has.
    pub name: String,
    /// What the case proves, in a sentence.
    #[serde(default)]
    pub description: String,
    /// In addition to the spec's.
    #[serde(default)]
    pub features: Vec<String>,
    /// In place of the spec's.
    pub rule: Option<String>,
    /// Ignored. The official conformance tests that assert the same status.
    #[serde(default, rename = "counterparts")]
    _counterparts: Vec<String>,
    /// Runs alone, also where the runner sees no need.
    #[serde(default)]
    pub serial: bool,
    pub steps: Vec<S>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Variable {
    /// Shown when the variable is not set.
    #[serde(default)]
    pub description: String,
    /// Without a default, --set must give the value.
    pub default: Option<Scalar>,
    /// While it is not set, a scenario that uses it is not applicable.
    #[serde(default)]
    pub optional: bool,
    /// If --set gives that other variable, this one has no default and is optional.
    pub default_unless: Option<String>,
    /// A value to show in messages, and to validate the scenario with.
    pub example: Option<Scalar>,
}

/// How much a step's mismatch weighs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Level {
    /// It fails the scenario.
    #[default]
    Must,
    /// It is a warning, unless --strict is given.
    Should,
}

/// Exactly one action, and optionally a name and a timeout.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Step {
    /// For reports, and for later steps to refer to.
    pub name: Option<String>,
    /// How long the step may wait.
    pub timeout: Option<DurationField>,
    #[serde(default)]
    pub level: Level,
    /// If the step mismatches or the server refuses it, the scenario is not applicable, for this reason.
    pub or_skip: Option<String>,
    /// The scenario runs first. If this step mismatches, the rest of its suite is not run, for this reason.
    pub or_abort: Option<String>,
    apply: Option<steps::Apply>,
    set_status: Option<steps::SetStatus>,
    patch: Option<steps::Patch>,
    delete: Option<steps::Delete>,
    disconnect: Option<steps::Disconnect>,
    reconnect: Option<steps::Reconnect>,
    run: Option<steps::Run>,
    r#await: Option<steps::Await>,
    expect_output: Option<steps::ExpectOutput>,
    expect: Option<steps::Expect>,
    expect_unchanged: Option<steps::ExpectUnchanged>,
    expect_changed: Option<steps::ExpectChanged>,
    expect_quiet: Option<steps::ExpectQuiet>,
    expect_history: Option<steps::ExpectHistory>,
    check: Option<steps::Check>,
    script: Option<steps::Script>,
    restart: Option<steps::Restart>,
    simulate: Option<steps::Simulate>,
    /// Lets time pass.
    sleep: Option<DurationField>,
}

impl Step {
    pub fn into_action(self) -> Result<Action, String> {
        let actions = [
            self.apply.map(Action::Apply),
            self.set_status.map(Action::SetStatus),
            self.patch.map(Action::Patch),
            self.delete.map(Action::Delete),
            self.disconnect.map(Action::Disconnect),
            self.reconnect.map(Action::Reconnect),
            self.run.map(Action::Run),
            self.r#await.map(Action::Await),
            self.expect_output.map(Action::ExpectOutput),
            self.expect.map(Action::Expect),
            self.expect_unchanged.map(Action::ExpectUnchanged),
            self.expect_changed.map(Action::ExpectChanged),
            self.expect_quiet.map(Action::ExpectQuiet),
            self.expect_history.map(Action::ExpectHistory),
            self.check.map(Action::Check),
            self.script.map(Action::Script),
            self.restart.map(Action::Restart),
            self.simulate.map(Action::Simulate),
            self.sleep.map(|DurationField(time)| Action::Sleep(time)),
        ];
        let mut given = actions.into_iter().flatten();
        match (given.next(), given.next()) {
            (Some(action), None) => Ok(action),
            (Some(one), Some(other)) => {
                Err(format!("it has both `{}` and `{}`; start each action with its own dash", one.verb(), other.verb()))
            }
            (None, _) => Err("it has no action, or one with nothing in it; write `{}` to take an action's defaults".to_owned()),
        }
    }
}

/// Brings the spellings that mean the same into the one that [`Document`] has.
pub fn normalize(document: &mut Value) {
    for part in ["metadata", "spec"] {
        // A key with nothing after it, such as `labels:`, is one that was left out.
        if let Some(Value::Object(fields)) = document.get_mut(part) {
            fields.retain(|_, value| !value.is_null());
        }
    }
    let Some(Value::Object(spec)) = document.get_mut("spec") else {
        return;
    };
    for (key, value) in spec {
        match (key.as_str(), value) {
            ("steps", steps) => normalize_steps(steps),
            ("cases", Value::Array(cases)) => {
                for case in cases.iter_mut().filter_map(Value::as_object_mut) {
                    case.retain(|_, value| !value.is_null());
                    case.get_mut("steps").into_iter().for_each(normalize_steps);
                }
            }
            _ => {}
        }
    }
}

fn normalize_steps(steps: &mut Value) {
    let steps = steps.as_array_mut().into_iter().flatten();
    for step in steps.filter_map(Value::as_object_mut) {
        // A `timeout` may stand inside its action too.
        if let Some(timeout) = step
            .values_mut()
            .find_map(|action| action.as_object_mut()?.remove("timeout"))
        {
            step.insert("timeout".to_owned(), timeout);
        }
        if let Some(script) = step.get_mut("script").filter(|script| script.is_string()) {
            *script = json!({"command": script.take()});
        }
        if let Some(Value::Object(expect)) = step.get_mut("expect") {
            gather_fields(expect);
        }
    }
}

/// Moves the object's own top-level fields, such as `data`, into `fields`. A key that looks like a
/// misspelling or a slip of indentation stays, and is refused.
fn gather_fields(expect: &mut Map<String, Value>) {
    const OWN: [&str; 16] = [
        "cluster",
        "clusters",
        "object",
        "namespace",
        "selector",
        "status",
        "spec",
        "metadata",
        "fields",
        "absent",
        "for",
        "since",
        "timeout",
        "level",
        "orSkip",
        "orAbort",
    ];
    const MISPLACED: [&str; 5] = ["name", "conditions", "parents", "ancestors", "listeners"];
    let is_field = |key: &&String| {
        !MISPLACED.contains(&key.as_str()) && !OWN.iter().any(|own| suggest::is_near(key, own))
    };
    let keys: Vec<_> = expect.keys().filter(is_field).cloned().collect();
    for key in keys {
        let pattern = expect.remove(&key).unwrap_or_default();
        if let Value::Object(fields) = expect.entry("fields").or_insert_with(|| json!({})) {
            fields.insert(key, pattern);
        }
    }
}
