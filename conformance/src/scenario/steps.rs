//! What a step can do. The comments here become the JSON Schema's descriptions.

use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::fields::{Clusters, DurationField, Refusal, Scalar};
use crate::matcher::Pattern;
use crate::matcher::history::{FieldPair, Rule};

/// What a step does.
#[derive(Debug, Clone)]
pub enum Action {
    Apply(Apply),
    SetStatus(SetStatus),
    Patch(Patch),
    Delete(Delete),
    Disconnect(Disconnect),
    Reconnect(Reconnect),
    Run(Run),
    Await(Await),
    ExpectOutput(ExpectOutput),
    Expect(Expect),
    ExpectUnchanged(ExpectUnchanged),
    ExpectChanged(ExpectChanged),
    ExpectQuiet(ExpectQuiet),
    ExpectHistory(ExpectHistory),
    Check(Check),
    Script(Script),
    Restart(Restart),
    Simulate(Simulate),
    Sleep(Duration),
}

/// The object that a step is about.
#[derive(Debug, Clone, Copy)]
pub struct Target<'a> {
    pub clusters: &'a [String],
    /// `None` for the object that was applied last.
    pub object: Option<&'a str>,
    pub namespace: Option<&'a str>,
    /// With a label selector, `object` is only a type.
    pub selector: Option<&'a str>,
}

impl Action {
    /// The action's key in a scenario.
    pub fn verb(&self) -> &'static str {
        match self {
            Self::Apply(_) => "apply",
            Self::SetStatus(_) => "setStatus",
            Self::Patch(_) => "patch",
            Self::Delete(_) => "delete",
            Self::Disconnect(_) => "disconnect",
            Self::Reconnect(_) => "reconnect",
            Self::Run(_) => "run",
            Self::Await(_) => "await",
            Self::ExpectOutput(_) => "expectOutput",
            Self::Expect(_) => "expect",
            Self::ExpectUnchanged(_) => "expectUnchanged",
            Self::ExpectChanged(_) => "expectChanged",
            Self::ExpectQuiet(_) => "expectQuiet",
            Self::ExpectHistory(_) => "expectHistory",
            Self::Check(_) => "check",
            Self::Script(_) => "script",
            Self::Restart(_) => "restart",
            Self::Simulate(_) => "simulate",
            Self::Sleep(_) => "sleep",
        }
    }

    pub fn target(&self) -> Option<Target<'_>> {
        match self {
            Self::SetStatus(step) => Some(step.target()),
            Self::Patch(step) => Some(step.target()),
            Self::Delete(step) => Some(step.target()),
            Self::Expect(step) => Some(step.target()),
            Self::ExpectUnchanged(step) => Some(step.target()),
            Self::ExpectChanged(step) => Some(step.target()),
            Self::Simulate(step) => Some(step.target()),
            Self::ExpectQuiet(step) => Some(step.target()),
            Self::ExpectHistory(step) => Some(step.target()),
            _ => None,
        }
    }

    pub fn clusters(&self) -> &[String] {
        match self {
            Self::Apply(Apply { clusters, .. })
            | Self::Disconnect(Disconnect { clusters, .. })
            | Self::Check(Check { clusters, .. })
            | Self::Reconnect(Reconnect { clusters }) => clusters,
            other => other.target().map_or(&[], |target| target.clusters),
        }
    }

    /// Whether the action makes something happen, as opposed to looking or waiting.
    pub fn acts(&self) -> bool {
        !matches!(
            self,
            Self::Await(_)
                | Self::ExpectOutput(_)
                | Self::Expect(_)
                | Self::ExpectUnchanged(_)
                | Self::ExpectChanged(_)
                | Self::ExpectQuiet(_)
                | Self::ExpectHistory(_)
                | Self::Check(_)
                | Self::Sleep(_)
        )
    }

    /// Whether the action can find a fault. A command does, by its exit code.
    pub fn asserts(&self) -> bool {
        match self {
            Self::Apply(apply) => apply.refused.is_some(),
            Self::Run(_) | Self::Script(_) => true,
            Self::Sleep(_) => false,
            other => !other.acts(),
        }
    }
}

/// Declares a step that has a [`Target`]. `serde(flatten)` would let unknown fields through.
macro_rules! object_step {
    ($(#[$doc:meta])* pub struct $name:ident { $($fields:tt)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Deserialize, JsonSchema)]
        #[serde(rename_all = "camelCase", deny_unknown_fields)]
        pub struct $name {
            /// The hub, if left out.
            #[serde(default, alias = "cluster")]
            clusters: Clusters,
            /// TYPE/NAME, as for kubectl. The object that was applied last, if left out.
            object: Option<String>,
            /// The scenario's own, if left out.
            namespace: Option<String>,
            /// Selects by label, as in kubectl, among the objects of the type that `object` names.
            selector: Option<String>,
            $($fields)*
        }

        impl $name {
            pub fn target(&self) -> Target<'_> {
                Target {
                    clusters: &self.clusters,
                    object: self.object.as_deref(),
                    namespace: self.namespace.as_deref(),
                    selector: self.selector.as_deref(),
                }
            }
        }
    };
}

/// Creates objects, or updates those that the scenario created.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Apply {
    /// The hub, if left out.
    #[serde(default, alias = "cluster")]
    pub clusters: Clusters,
    /// A YAML or JSON file beside the scenario.
    pub file: Option<String>,
    /// The objects themselves, in place of a file.
    #[serde(default)]
    pub objects: Vec<Value>,
    /// Moves the last object, and those in the namespace that it names, to the scenario's namespace.
    #[serde(default)]
    pub relocate: bool,
    /// Expects the server to refuse each object: true, or a pattern for its message.
    pub refused: Option<Refusal>,
}

object_step! {
    /// Plays a controller: replaces the object's status.
    pub struct SetStatus {
        /// What a condition or an entry leaves out is filled in; null keeps a field out.
        pub status: Map<String, Value>,
        /// Who writes, as managedFields will show it.
        pub field_manager: Option<String>,
    }
}

object_step! {
    /// Edits an object of the scenario's.
    pub struct Patch {
        /// A JSON merge patch.
        pub merge: Option<Map<String, Value>>,
        /// A JSON patch, in place of a merge patch.
        pub json: Option<Vec<Value>>,
        pub subresource: Option<Subresource>,
        /// Expects the patch to raise metadata.generation.
        #[serde(default)]
        pub raises_generation: bool,
        /// Who writes to the subresource, as managedFields will show it.
        pub field_manager: Option<String>,
    }
}

/// The part of an object that a patch goes to.
#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Subresource {
    Status,
}

object_step! {
    /// Deletes an object of the scenario's. Finalizers may keep it, terminating.
    pub struct Delete {}
}

/// Cuts clusters off, until a reconnect or the end of the scenario.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Disconnect {
    #[serde(alias = "cluster")]
    pub clusters: Clusters,
    #[serde(default)]
    pub mode: Outage,
}

/// How a cluster is cut off.
#[derive(Debug, Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Outage {
    /// Connections stay open and get no answer.
    #[default]
    Freeze,
    /// Connections are closed and refused.
    Stop,
}

/// Brings clusters back, and waits until they are ready.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reconnect {
    #[serde(alias = "cluster")]
    pub clusters: Clusters,
}

/// Runs `kubectl statusagg`.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Run {
    /// What follows `kubectl statusagg`. Files beside the scenario can be named.
    pub args: Vec<Scalar>,
    /// Text for standard input.
    #[serde(default)]
    pub stdin: String,
    /// More environment variables.
    #[serde(default)]
    pub env: BTreeMap<String, Scalar>,
    /// Goes on to the next step at once. What is expected of the run is then checked by an await.
    #[serde(default)]
    pub background: bool,
    /// 0, if left out.
    pub exit_code: Option<u8>,
    pub stdout: Option<Pattern>,
    pub stderr: Option<Pattern>,
}

/// Waits for the end of a background run.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Await {
    /// The name of the run's step. The latest background run, if left out.
    pub step: Option<String>,
    /// Sends SIGTERM first.
    #[serde(default)]
    pub stop: bool,
    /// As the run's step says, if left out.
    pub exit_code: Option<u8>,
    pub stdout: Option<Pattern>,
    pub stderr: Option<Pattern>,
}

/// Polls what a background run has printed so far.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExpectOutput {
    /// The name of the run's step. The latest background run, if left out.
    pub step: Option<String>,
    pub stdout: Option<Pattern>,
    pub stderr: Option<Pattern>,
}

object_step! {
    /// Polls until the object matches.
    pub struct Expect {
        pub status: Option<Pattern>,
        pub spec: Option<Pattern>,
        pub metadata: Option<Pattern>,
        /// A pattern for the whole object. Other top-level fields, such as `data`, may also stand beside `status`.
        pub fields: Option<Pattern>,
        /// Expects that there is no such object.
        #[serde(default)]
        pub absent: bool,
        /// Once it matches, every version of the object must match for this long.
        pub r#for: Option<DurationField>,
        /// The name of an earlier step: every version from just before it must match too.
        pub since: Option<String>,
    }
}

object_step! {
    /// Expects that nothing but the scenario itself wrote to the object.
    pub struct ExpectUnchanged {
        /// The name of the step just before which the time starts. The latest step that acted, if left out.
        pub since: Option<String>,
        /// How much longer the object must stay as it is.
        pub r#for: Option<DurationField>,
    }
}

object_step! {
    /// Waits until something other than the scenario has written to the object.
    pub struct ExpectChanged {
        /// The name of the step just before which the time starts. The latest step that acted, if left out.
        pub since: Option<String>,
    }
}

object_step! {
    /// Changes what the simulated pods do that the object owns, and waits until they show it.
    pub struct Simulate {
        pub pods: PodFault,
    }
}

/// What happens to simulated pods.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum PodFault {
    /// They go into a crash loop.
    Crash,
    /// They become ready again at once.
    Recover,
}

/// Restarts the operator.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Restart {
    /// A shell command that does it. If left out, the command of --start is killed and run again.
    #[serde(default)]
    pub command: String,
}

object_step! {
    /// Waits until nothing has written to the object for a while.
    pub struct ExpectQuiet {
        /// How long there must be no write.
        pub r#for: DurationField,
    }
}

object_step! {
    /// Judges every version that the object has had.
    pub struct ExpectHistory {
        #[serde(default)]
        pub rules: Vec<Rule>,
        /// Such as status.size=spec.size: they must become equal, and be so whenever the status says that it is done.
        pub reflects: Option<FieldPair>,
        /// For `reflects`: the condition, or FIELD=VALUE, that does not hold while work goes on. Ready, if left out.
        pub ready: Option<String>,
        /// The name of the step just before which the history starts. The object's creation, if left out.
        pub since: Option<String>,
        /// How much longer to watch.
        pub r#for: Option<DurationField>,
    }
}

/// Polls until `kubectl statusagg check` finds no error. Its warnings become the scenario's.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Check {
    /// The hub, if left out.
    #[serde(default, alias = "cluster")]
    pub clusters: Clusters,
    /// TYPE or TYPE/NAME. If left out, the types of the custom resources that the scenario has used in its namespace.
    pub object: Option<String>,
    /// Rules to silence, such as GW-24.
    #[serde(default)]
    pub ignore: Vec<String>,
}

/// Runs a command with `sh -e`, in the working folder. A text alone is the command.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Script {
    pub command: String,
    /// More environment variables.
    #[serde(default)]
    pub env: BTreeMap<String, Scalar>,
    /// What the command leaves running lives as long as the clusters, not only as long as the scenario.
    #[serde(default)]
    pub keep_running: bool,
    #[serde(default)]
    pub exit_code: u8,
    pub stdout: Option<Pattern>,
    pub stderr: Option<Pattern>,
}
