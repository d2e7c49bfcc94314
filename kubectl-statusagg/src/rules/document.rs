//! The `StatusRule` document that users write, and that the built-in kinds are written in.

use std::collections::BTreeMap;

use derive_more::Display;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Expression, Fault};
use crate::api::{FieldPath, GroupKind, Selector, Truth, text};

pub const API_VERSION: &str = "statusagg.io/v1alpha1";
pub const KIND: &str = "StatusRule";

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
#[serde_with::apply(
    Option => #[serde(skip_serializing_if = "Option::is_none")],
    Vec => #[serde(default, skip_serializing_if = "Vec::is_empty")],
    BTreeMap => #[serde(default, skip_serializing_if = "BTreeMap::is_empty")],
)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Rule {
    pub target: Target,
    /// Where the conditions are. Left out, it is `policy` for a PolicyStatus and else `plain`.
    pub shape: Option<Shape>,
    /// Pairs copies with hub objects by their labels.
    #[serde(rename = "match")]
    pub match_: Option<LabelMatch>,
    /// Fields, labels and annotations in which a copy may differ from the desired state.
    pub ignore_spec: Vec<FieldPath>,
    /// Items of spec lists that are no difference: those whose fields match these `*` patterns.
    pub ignore_items: BTreeMap<FieldPath, BTreeMap<String, String>>,
    /// Spec fields that a member may fill in where the hub leaves them out.
    pub defaulted_by_members: Vec<FieldPath>,
    /// A spec field that only the copy has is no difference.
    pub allow_extra_spec: Option<bool>,
    /// Defaults that a server, a webhook or a controller fills in, beyond those of the CRD's schema.
    pub spec_defaults: Option<BTreeMap<FieldPath, Value>>,
    /// The spec field with the number of replicas.
    pub replicas: Option<FieldPath>,
    /// Whether each member runs all the replicas, which is the default, or a part of them.
    pub replica_scheduling: Option<ReplicaScheduling>,
    /// The first check that holds gives a copy's verdict. If none does, its conditions give it.
    pub health: Option<Vec<Check>>,
    /// Whether the conventions judge a copy for which no check holds. Left out, it is true unless
    /// the rule has `health`.
    pub conventions: Option<bool>,
    /// False for a kind whose observedGeneration is not about its own `metadata.generation`.
    pub compare_generations: Option<bool>,
    /// CEL that holds while the status is about an older spec, for a kind that dates it in its own way.
    #[schemars(with = "Option<String>")]
    pub stale: Option<Expression>,
    /// True for a kind that is Healthy unless its status, which it need not have, says otherwise.
    pub optional_status: Option<bool>,
    /// Parents and ancestors whose controllerName matches one of these `*` patterns do not count.
    pub ignore_controllers: Vec<String>,
    /// The kind's controller replaces the status whole, so one that runs on the hub is left to it.
    pub single_writer: Option<bool>,
    /// The role of each condition type. A `required` one is always shown on the hub.
    pub conditions: BTreeMap<String, Role>,
    /// The same, for the listeners of the shape `gateway`.
    pub listener_conditions: BTreeMap<String, Role>,
    /// Condition types that a controller writes in place of another.
    pub read_as: BTreeMap<String, ReadAs>,
    /// The conditions that `init` writes as placeholders, for the shape `plain`.
    pub init_conditions: Option<Vec<String>>,
    /// How each status field is merged. Any other is copied if the members agree.
    pub fields: BTreeMap<FieldPath, Operation>,
    /// The value that a member which is not Current counts as having, for a field in `fields`.
    pub while_lost: BTreeMap<FieldPath, Value>,
}

/// How an object's replicas are spread over the members, in Karmada's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ReplicaScheduling {
    Duplicated,
    Divided,
}

/// One way to tell a copy's health from its fields.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Check {
    /// CEL, such as `status.?phase.orValue('') == 'Failed'`. Left out, the check holds.
    #[schemars(with = "Option<String>")]
    pub when: Option<Expression>,
    pub verdict: Verdict,
    /// One word, as in a condition.
    pub reason: Option<String>,
    /// Words for people, in which `{status.ready}` stands for that field's value.
    pub message: Option<String>,
    /// A Failing verdict is Unknown until the copy has been unchanged for this fault's grace period.
    pub grace: Option<Fault>,
    /// The time of what the check is about. It does not hold if the spec was written since.
    #[serde(rename = "asOf")]
    pub as_of: Option<FieldPath>,
}

/// The health of a copy or of an object, best first.
#[derive(
    Clone, Copy, Debug, Display, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub enum Verdict {
    Healthy,
    Unknown,
    Failing,
}

/// The kind that a rule is for, in every version.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Target {
    /// Empty for the core group. `*` stands for any text, as in `*.crossplane.io`.
    #[serde(default)]
    pub group: String,
    /// `*` stands for any text.
    pub kind: String,
}

impl Target {
    pub fn matches(&self, kind: &GroupKind) -> bool {
        text::matches(&self.group, &kind.group) && text::matches(&self.kind, &kind.kind)
    }

    pub fn has_wildcard(&self) -> bool {
        self.group.contains('*') || self.kind.contains('*')
    }

    /// Greater for the target that says more of its kinds.
    pub fn exactness(&self) -> impl Ord + use<> {
        (!self.has_wildcard(), self.group.len() + self.kind.len())
    }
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
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "camelCase")]
pub enum Role {
    /// Good when True, and every member has to report it.
    Required,
    /// Good when True; a member may leave it out.
    Optional,
    /// Done when True on every member; False or absent is "not yet", and no failure.
    Goal,
    /// A failure when True.
    Fault,
    /// Not done yet when True.
    Progress,
    /// Worth knowing when True; never affects the verdict.
    Notice,
    /// Either value is fine, and the hub shows the one that the members share.
    Info,
}

impl Role {
    /// Whether True is the abnormal value.
    pub fn is_negative(self) -> bool {
        matches!(self, Self::Fault | Self::Progress | Self::Notice)
    }
}

/// Pairs copies with hub objects by labels on the copies.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct LabelMatch {
    /// The label that holds the hub object's namespace.
    pub namespace_label: Option<String>,
    /// The label that holds the hub object's name.
    pub name_label: Option<String>,
    /// Only objects that this selects are copies: a string as for `kubectl -l`, or a LabelSelector.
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
    /// A count of replicas: the sum where they were divided, else the least healthy member's.
    Replicas,
    /// A sum of what members should have, which does not fall while one of them is lost.
    Desired,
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
    /// The least healthy member's value; none while a member is lost.
    LeastHealthy,
    /// Text that names the members which are not healthy; none while all are.
    Summary,
    /// Leaves the hub's value as it is.
    Keep,
    /// Leaves the field out.
    Drop,
    /// The first of these values that a member has. An unlisted one is worse than all of them.
    Worst(Vec<Value>),
    /// Merges a list's items that agree in these fields.
    KeyedBy(Vec<String>),
}

impl Operation {
    /// Whether the field is a counter, which is zero where it is left out.
    pub fn adds_up(&self) -> bool {
        matches!(self, Self::Sum | Self::Replicas | Self::Desired)
    }
}

impl Check {
    /// The message as runs of text, each with the `{path}` that follows it.
    pub fn message_parts(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        let parts = self.message.iter().flat_map(|it| it.split_inclusive('}'));
        parts.map(|part| {
            let split = part.strip_suffix('}').and_then(|part| part.split_once('{'));
            split.map_or((part, None), |(text, field)| (text, Some(field)))
        })
    }
}

impl StatusRule {
    /// A rule as a document that `--rules` reads.
    pub fn new(name: &str, spec: Rule) -> Self {
        Self {
            api_version: API_VERSION.to_owned(),
            kind: KIND.to_owned(),
            metadata: serde_json::json!({"name": name}),
            spec,
        }
    }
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
        self.while_lost.extend(over.while_lost);
        self.ignore_items.extend(over.ignore_items);
        for (paths, more) in [
            (&mut self.ignore_spec, over.ignore_spec),
            (&mut self.defaulted_by_members, over.defaulted_by_members),
        ] {
            paths.retain(|path| !more.contains(path));
            paths.extend(more);
        }
        (self.ignore_controllers).retain(|name| !over.ignore_controllers.contains(name));
        self.ignore_controllers.extend(over.ignore_controllers);
        Self {
            target: over.target,
            // New checks mean the same whether or not the kind has a built-in rule.
            conventions: (over.conventions).or(self.conventions.filter(|_| over.health.is_none())),
            optional_status: (over.optional_status)
                .or(self.optional_status.filter(|_| over.health.is_none())),
            stale: over.stale.or(self.stale),
            compare_generations: over.compare_generations.or(self.compare_generations),
            shape: over.shape.or(self.shape),
            match_: over.match_.or(self.match_),
            allow_extra_spec: over.allow_extra_spec.or(self.allow_extra_spec),
            spec_defaults: over.spec_defaults.or(self.spec_defaults),
            replicas: over.replicas.or(self.replicas),
            replica_scheduling: over.replica_scheduling.or(self.replica_scheduling),
            health: over.health.or(self.health),
            single_writer: over.single_writer.or(self.single_writer),
            init_conditions: over.init_conditions.or(self.init_conditions),
            ..self
        }
    }
}
