//! A scenario as it is written. The comments here become the JSON Schema's descriptions.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::fields::{Span, Word};
use super::steps::{self, Action};
use crate::provider;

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
enum ApiVersion {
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
    pub labels: BTreeMap<String, Word>,
    /// Ignored.
    #[serde(default, rename = "annotations")]
    _annotations: BTreeMap<String, Word>,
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
    pub steps: Vec<S>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Variable {
    /// Shown when the variable is not set.
    #[serde(default)]
    pub description: String,
    /// Without a default, --set must give the value.
    pub default: Option<Word>,
}

/// Exactly one action, and optionally a name and a timeout.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Step {
    /// For reports, and for later steps to refer to.
    pub name: Option<String>,
    /// How long the step may wait.
    pub timeout: Option<Span>,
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
    /// Lets time pass.
    sleep: Option<Span>,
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
            self.sleep.map(|Span(time)| Action::Sleep(time)),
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
    hoist_timeouts(document);
}

/// A `timeout` may stand inside its action too. This moves it beside the action.
fn hoist_timeouts(document: &mut Value) {
    let steps = document
        .pointer_mut("/spec/steps")
        .and_then(Value::as_array_mut);
    for step in steps.into_iter().flatten().filter_map(Value::as_object_mut) {
        if let Some(timeout) = step
            .values_mut()
            .find_map(|action| action.as_object_mut()?.remove("timeout"))
        {
            step.insert("timeout".to_owned(), timeout);
        }
    }
}
