//! The configuration file as it is written. The comments here become the JSON Schema's descriptions.

use std::collections::BTreeMap;
use std::num::{NonZeroU16, NonZeroUsize};
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use crate::provider;
use crate::scenario::{ApiVersion, DurationField, Scalar};

/// What `statusagg-conformance run` tests, and how. Paths are relative to this file.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schemars(rename = "ConformanceConfig", extend("required" = ["apiVersion", "kind"]))]
pub struct Document {
    pub api_version: Option<ApiVersion>,
    pub kind: Option<Kind>,
    /// Built-in suites, such as operator or controller.
    pub suites: Vec<String>,
    /// Files or folders with scenarios of your own.
    pub scenarios: Vec<PathBuf>,
    /// Selects among them by label, such as test!=operator-rests-when-idle.
    pub selector: Option<String>,
    /// Where clusters come from.
    pub provider: Option<provider::Kind>,
    /// kind's node image.
    pub image: Option<String>,
    /// On the provider local, runs the real controller manager and scheduler, with simulated nodes.
    pub workloads: bool,
    /// Files, folders, kustomizations or Helm charts with CRDs to install.
    pub crds: Vec<PathBuf>,
    /// False to install no stand-ins for the CRDs of Gateway API and others.
    pub builtin_crds: Option<bool>,
    /// The same for admission webhooks, which are pointed at a port on loopback.
    pub webhooks: Vec<PathBuf>,
    /// The port on which the operator serves its webhooks. A free one, if left out.
    pub webhook_port: Option<NonZeroU16>,
    /// A script that prepares the cluster, and ends.
    pub setup: Option<PathBuf>,
    /// A shell command that runs the operator, and does not end.
    pub start: Option<String>,
    /// An existing namespace in which the scenarios run, one by one.
    pub namespace: Option<String>,
    /// How long an expectation is polled.
    pub timeout: Option<DurationField>,
    /// How many scenarios run at a time.
    pub jobs: Option<NonZeroUsize>,
    /// Fails on warnings too.
    pub strict: bool,
    /// Gateway API features to test, beside those that the GatewayClass lists.
    pub features: Vec<String>,
    /// Values for the scenarios' variables.
    pub set: BTreeMap<String, Scalar>,
    /// The custom resources to test. Each scenario that uses the variable `cr` runs once for each.
    pub samples: Vec<Sample>,
    /// Scenarios that are expected to fail.
    pub known_failures: Vec<KnownFailure>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub enum Kind {
    ConformanceConfig,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sample {
    /// A DNS label, for reports and for -l sample=NAME.
    pub name: String,
    /// A file with the custom resource, or a ClusterServiceVersion with alm-examples.
    pub file: PathBuf,
    /// Which of the file's objects is tested, as KIND/NAME. The last one, if left out.
    pub object: Option<String>,
    /// Files with objects that it needs, which are applied first.
    #[serde(default)]
    pub with: Vec<PathBuf>,
    /// A merge patch that changes the spec.
    pub edit: Option<Map<String, Value>>,
    /// The condition that must become True, or a field and its value, such as status.phase=Running.
    pub ready: Option<String>,
    /// A status field and the spec field that it follows, such as status.size=spec.size.
    pub reflects: Option<String>,
    /// One of its objects without which it cannot be ready, such as secret/credentials.
    pub dependency: Option<String>,
    /// More variables, for this sample alone.
    #[serde(default)]
    pub set: BTreeMap<String, Scalar>,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct KnownFailure {
    /// The names of the scenarios that fail for this reason.
    #[serde(deserialize_with = "one_or_many")]
    #[schemars(extend("type" = ["array", "string"]))]
    pub scenarios: Vec<String>,
    /// The sample on which they fail. All of them, if left out.
    pub sample: Option<String>,
    /// Why they fail. Every report shows it.
    pub reason: String,
}

fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::String(name) => Ok(vec![name]),
        list => serde_json::from_value(list).map_err(serde::de::Error::custom),
    }
}
