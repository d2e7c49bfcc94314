//! The `StatusRule` document that users write, and that the built-in kinds are written in.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::{FieldPath, Selector, Truth};

pub const API_VERSION: &str = "statusagg.io/v1alpha1";

/// How one kind's copies are matched, compared and merged.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct StatusRule {
    /// `statusagg.io/v1alpha1`.
    pub api_version: String,
    /// `StatusRule`.
    pub kind: String,
    /// As on any object; only `name` is read.
    pub metadata: Value,
    pub spec: Rule,
}

/// The spec of a `StatusRule`. What it leaves out comes from the built-in rule for the kind.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Rule {
    pub target: Target,
    /// Where the conditions are. Left out, it is `policy` for a PolicyStatus and else `plain`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shape: Option<Shape>,
    /// Pairs copies with hub objects by their labels.
    #[serde(rename = "match", skip_serializing_if = "Option::is_none")]
    pub match_: Option<LabelMatch>,
    /// Spec fields in which a copy may differ from the hub.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ignore_spec: Vec<FieldPath>,
    /// A spec field that only the copy has is no difference.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allow_extra_spec: Option<bool>,
    /// Every default that a server fills into the spec, for comparing specs without the CRD.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spec_defaults: Option<BTreeMap<FieldPath, Value>>,
    /// The role of each condition type. A `required` one is always shown on the hub.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub conditions: BTreeMap<String, Role>,
    /// The same, for the listeners of the shape `gateway`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub listener_conditions: BTreeMap<String, Role>,
    /// Condition types that a controller writes in place of another.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub read_as: BTreeMap<String, ReadAs>,
    /// The conditions that `init` writes as placeholders, for the shape `plain`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub init_conditions: Option<Vec<String>>,
    /// How each status field is merged. Any other is copied if the members agree.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub fields: BTreeMap<FieldPath, Operation>,
}

/// The kind that a rule is for, in every version.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Target {
    /// Empty for the core group.
    #[serde(default)]
    pub group: String,
    pub kind: String,
}

/// Where a kind keeps its conditions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Shape {
    /// In `status.conditions`, if anywhere.
    #[default]
    Plain,
    /// In `status.parents`, an entry for each of `spec.parentRefs`.
    Route,
    /// In `status.ancestors`.
    Policy,
    /// In `status.conditions`, and in `status.listeners` for each of `spec.listeners`.
    Gateway,
}

impl Shape {
    /// The names of the list of entries, and of the reference in each.
    pub fn entry_fields(self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::Route => Some(("parents", "parentRef")),
            Self::Policy => Some(("ancestors", "ancestorRef")),
            Self::Plain | Self::Gateway => None,
        }
    }
}

/// What a condition type means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Role {
    /// Good when True, and every member has to report it.
    Required,
    /// Good when True; a member may leave it out.
    Optional,
    /// A failure when True.
    Fault,
    /// Not done yet when True.
    Progress,
    /// Worth knowing when True; never affects the verdict.
    Notice,
}

impl Role {
    /// Whether True is the abnormal value.
    pub fn is_negative(self) -> bool {
        !matches!(self, Self::Required | Self::Optional)
    }
}

/// Pairs copies with hub objects by labels on the copies.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct LabelMatch {
    /// The label that holds the hub object's namespace.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace_label: Option<String>,
    /// The label that holds the hub object's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name_label: Option<String>,
    /// Only objects that this selects are copies: a string as for `kubectl -l`, or a LabelSelector.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Value>")]
    pub selector: Option<Selector>,
}

/// The condition that another one stands for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadAs {
    #[serde(rename = "type")]
    pub type_: String,
    pub status: Truth,
    pub reason: String,
}

/// How the members' values of one field become the hub's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Operation {
    /// Adds numbers up.
    Sum,
    /// The smallest number or the earliest time.
    Min,
    /// The largest number or the latest time.
    Max,
    /// True if every expected member says true.
    All,
    /// True if any member says true.
    Any,
    /// The items that any member lists, sorted.
    Union,
    /// The items that every member lists, sorted.
    Intersection,
    /// A union over every copy, current or not, that loses nothing while a member is unreachable.
    Addresses,
    /// The value, if all members have the same.
    Agree,
    /// Leaves the field out.
    Drop,
    /// The first of these values that a member has. An unlisted one is worse than all of them.
    Worst(Vec<Value>),
    /// Merges a list's items that agree in these fields.
    KeyedBy(Vec<String>),
}

impl Rule {
    /// This rule, with everything that `over` says taking precedence.
    #[must_use]
    pub fn overlaid(mut self, over: &Self) -> Self {
        let over = over.clone();
        self.conditions.extend(over.conditions);
        self.listener_conditions.extend(over.listener_conditions);
        self.read_as.extend(over.read_as);
        self.fields.extend(over.fields);
        self.ignore_spec
            .retain(|path| !over.ignore_spec.contains(path));
        self.ignore_spec.extend(over.ignore_spec);
        Self {
            target: over.target,
            shape: over.shape.or(self.shape),
            match_: over.match_.or(self.match_),
            allow_extra_spec: over.allow_extra_spec.or(self.allow_extra_spec),
            spec_defaults: over.spec_defaults.or(self.spec_defaults),
            init_conditions: over.init_conditions.or(self.init_conditions),
            ..self
        }
    }
}
