//! Runs the status scripts of a Karmada `ResourceInterpreterCustomization`, and Argo CD's health scripts.
//!
//! Every call gets a Lua state of its own, so a result depends on the arguments alone. A call
//! blocks its thread, for about a second of CPU time at worst.

mod argo;
mod budget;
mod calendar;
mod convert;
mod environment;
mod error;
mod ordering;
mod pattern;
mod pod;
mod program;
#[cfg(test)]
mod tests;

use k8s_openapi::jiff::Timestamp;
use program::Program;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::api::{GroupKind, json, text::is_near};

pub(super) use argo::source_for;
pub use argo::{ArgoScript, ArgoSource, glob};
pub use error::{Cause, Error, Failure};

/// The `kind` of the documents that [`Script::parse`] reads.
pub const KIND: &str = "ResourceInterpreterCustomization";
const API_VERSION: &str = "config.karmada.io/v1alpha1";

/// The compiled status scripts for one kind.
#[derive(Debug, Clone)]
pub struct Script {
    /// The document's `metadata.name`.
    pub name: String,
    pub kind: GroupKind,
    /// The target's API version, without the group.
    pub version: String,
    reflection: Option<Program>,
    health: Option<Program>,
    aggregation: Option<Program>,
}

/// What one member reports: an entry of a binding's `status.aggregatedStatus`.
/// Karmada leaves out `false` and `""`, so its scripts expect nil for them.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StatusItem {
    pub cluster_name: String,
    /// The result of [`Script::reflect`] for the member's copy.
    pub status: Option<Value>,
    /// Whether the copy exists on the member.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub applied: bool,
    /// Why it does not.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub applied_message: String,
    pub health: Option<Health>,
}

/// Karmada's verdict on one member's copy.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
pub enum Health {
    Healthy,
    Unhealthy,
    Unknown,
}

/// The operations of a customization that concern status, and Argo CD's one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Reflection,
    Health,
    Aggregation,
    ArgoHealth,
}

impl Operation {
    /// Its key under `spec.customizations`.
    pub fn key(self) -> &'static str {
        match self {
            Self::Reflection => "statusReflection",
            Self::Health => "healthInterpretation",
            Self::Aggregation => "statusAggregation",
            Self::ArgoHealth => "health.lua",
        }
    }

    /// The function that its script defines. An Argo CD script is itself the body of one.
    pub fn function(self) -> Option<&'static str> {
        match self {
            Self::Reflection => Some("ReflectStatus"),
            Self::Health => Some("InterpretHealth"),
            Self::Aggregation => Some("AggregateStatus"),
            Self::ArgoHealth => None,
        }
    }
}

impl Script {
    /// Compiles a document's status scripts without running them. Other operations are ignored.
    ///
    /// # Errors
    /// If the document is not a customization with a name and a target, or a script's syntax is wrong.
    pub fn parse(document: &Value) -> Result<Self, Error> {
        use Operation::{Aggregation, Health, Reflection};

        let text = |pointer| json::given(document.pointer(pointer)?);
        let unnamed = || Error::Invalid(format!("a {KIND} needs a metadata.name"));
        let name = text("/metadata/name").ok_or_else(unnamed)?;
        let invalid = |problem: &str| Error::Invalid(format!("rule {name}: {problem}"));
        if text("/apiVersion") != Some(API_VERSION) || text("/kind") != Some(KIND) {
            return Err(invalid(&format!("expected a {KIND} of {API_VERSION}")));
        }
        let target = text("/spec/target/apiVersion").zip(text("/spec/target/kind"));
        let (api_version, kind) =
            target.ok_or_else(|| invalid("spec.target needs an apiVersion and a kind"))?;
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));

        let customizations = &document["spec"]["customizations"];
        if !customizations.is_object() {
            return Err(invalid("spec.customizations must be a map of operations"));
        }
        let ours = [Reflection, Health, Aggregation].map(Operation::key);
        for (key, _) in json::fields(customizations) {
            if let Some(known) = ours.iter().find(|it| *it != key && is_near(key, it)) {
                let problem = format!("unknown operation {key:?}; did you mean {known:?}?");
                return Err(invalid(&problem));
            }
        }
        let compile = |operation: Operation| {
            let key = operation.key();
            match customizations[key]["luaScript"].as_str() {
                Some("") => Ok(None),
                Some(source) => Program::compile(name, operation, source).map(Some),
                None if customizations[key].is_null() => Ok(None),
                None => Err(invalid(&format!(
                    "spec.customizations.{key}.luaScript must be a string"
                ))),
            }
        };
        Ok(Self {
            name: name.to_owned(),
            kind: GroupKind::new(group, kind),
            version: version.to_owned(),
            reflection: compile(Reflection)?,
            health: compile(Health)?,
            aggregation: compile(Aggregation)?,
        })
    }

    /// Whether the document has a `statusAggregation` script.
    pub fn aggregates(&self) -> bool {
        self.aggregation.is_some()
    }

    /// Whether the document has a `healthInterpretation` script.
    pub fn judges(&self) -> bool {
        self.health.is_some()
    }

    pub fn health_may_read_clock(&self) -> bool {
        self.health.as_ref().is_some_and(|it| it.may_read_clock)
    }

    /// These scripts, with each operation that `over` has taken from it.
    #[must_use]
    pub fn overlaid(self, over: Self) -> Self {
        Self {
            reflection: over.reflection.or(self.reflection),
            health: over.health.or(self.health),
            aggregation: over.aggregation.or(self.aggregation),
            ..over
        }
    }

    /// The status that a member's copy reports: with no script, all that it has.
    ///
    /// # Errors
    /// If the script fails, passes a limit or returns anything but a table of fields.
    pub fn reflect(&self, observed: &Value, now: Timestamp) -> Result<Option<Value>, Error> {
        let Some(program) = &self.reflection else {
            return Ok(json::present(&observed["status"]).cloned());
        };
        program.call(&[observed], now, convert::status).map(Some)
    }

    /// Whether a member's copy is healthy: with no script, it is.
    ///
    /// # Errors
    /// If the script fails, passes a limit or returns anything but a boolean.
    pub fn healthy(&self, observed: &Value, now: Timestamp) -> Result<bool, Error> {
        let Some(program) = &self.health else {
            return Ok(true);
        };
        program.call(&[observed], now, |result| match result {
            mlua::Value::Boolean(is_healthy) => Ok(is_healthy),
            other => Err(convert::expected("a boolean", &other)),
        })
    }

    /// The hub object's status, given its members' items in any order.
    ///
    /// `None` if there is no script, or if the object that it returns has an empty status or none.
    ///
    /// # Errors
    /// If the script fails, passes a limit or returns anything but an object.
    pub fn aggregate(
        &self,
        desired: &Value,
        items: &[StatusItem],
        now: Timestamp,
    ) -> Result<Option<Value>, Error> {
        let Some(program) = &self.aggregation else {
            return Ok(None);
        };
        let mut items: Vec<_> = items.iter().collect();
        items.sort_by_key(|item| &item.cluster_name);
        // Karmada's scripts tell that no member holds the object by `statusItems == nil`.
        let items = json!(Some(items).filter(|items| !items.is_empty()));
        program.call(&[desired, &items], now, convert::status_of_object)
    }
}
