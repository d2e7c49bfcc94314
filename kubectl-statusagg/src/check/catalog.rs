//! Every rule's name, level and words. A test keeps docs/reference/check.md equal to this table.

use derive_more::Display;
use serde::Serialize;

use crate::api::text;

/// How much a finding weighs: a broken MUST, or a broken SHOULD.
#[derive(Clone, Copy, Debug, Display, PartialEq, Eq, Serialize)]
#[display(rename_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Error,
    Warning,
}

/// One thing that `check` looks for.
#[derive(Debug, PartialEq, Eq)]
pub struct Rule {
    pub name: &'static str,
    pub level: Level,
    pub finds: &'static str,
    pub fix: &'static str,
}

/// The rule of this name, in any case.
pub fn named(name: &str) -> Result<&'static Rule, String> {
    if let Some(rule) = ALL.iter().find(|it| it.name.eq_ignore_ascii_case(name)) {
        return Ok(rule);
    }
    // Ties go to the first, and `GW24` is as near to GW-4 as to GW-24.
    let hint = text::did_you_mean(name, ALL.iter().rev().map(|rule| rule.name));
    Err(format!("there is no such rule{hint}"))
}

/// Declares each rule as a constant, and lists them all, so that none can be left off the list.
macro_rules! rules {
    ($($constant:ident = $name:literal, $level:ident, $finds:literal, $fix:literal;)*) => {
        $(#[doc = $finds]
        pub const $constant: &Rule = &Rule { name: $name, level: Level::$level, finds: $finds, fix: $fix };)*

        /// The general rules, then the Gateway API's by number.
        pub const ALL: &[&Rule] = &[$($constant),*];
    };
}

rules! {
    STATUS_MISSING = "status-missing", Error,
        "No status, or a parentRef that resolves and has no entry.",
        "Make sure that a controller runs for this object; on a hub, run `kubectl statusagg aggregate`.";
    STATUS_PLACEHOLDER = "status-placeholder", Error,
        "Only placeholders: no controller has looked yet.",
        "Make sure that a controller runs for this object; on a hub, run `kubectl statusagg aggregate`.";
    STATUS_STALE = "status-stale", Error,
        "An observedGeneration that is not the object's generation.",
        "Have the controller reconcile the object and write its present `metadata.generation`.";
    CONDITION_INVALID = "condition-invalid", Error,
        "A repeated type, or a field outside the limits of `metav1.Condition`.",
        "Write conditions as `metav1.Condition`, one of each type, as `meta.SetStatusCondition` does.";
    HUB_DISAGREES = "hub-disagrees", Error,
        "The hub says True where the members' merge does not, or leaves out a member's failure.",
        "Run `kubectl statusagg aggregate`, and stop whatever copies one member's status to the hub.";
    PARENT_MISSING = "parent-missing", Error,
        "A route that is Accepted by a Gateway or ListenerSet that does not exist.",
        "Apply the parent on this cluster; a controller should remove its entry when the parent is deleted.";
    GW_1 = "GW-1", Error,
        "A status that does not fit the Gateway API's schema.",
        "Write only what the schema allows: an API server refuses the whole status otherwise.";
    GW_2 = "GW-2", Error,
        "Two entries with the same reference and controllerName.",
        "Compare references with their defaults filled in, and replace the entry that is there.";
    GW_3 = "GW-3", Error,
        "An entry with no controllerName.",
        "Set controllerName to the `spec.controllerName` of the writer's GatewayClass.";
    GW_4 = "GW-4", Error,
        "An entry whose controllerName is not that of its Gateway's class.",
        "Write entries only for Gateways of the controller's own classes, under the class's controllerName.";
    GW_5 = "GW-5", Error,
        "A parentRef that resolves and has no entry of its own.",
        "Write an entry for each parentRef, with its sectionName and port.";
    GW_7 = "GW-7", Warning,
        "An entry that is obsolete.",
        "Remove the controller's own obsolete entries whenever it writes status.";
    GW_10 = "GW-10", Error,
        "Two conditions of one type in one list.",
        "Replace the condition that is there.";
    GW_11 = "GW-11", Error,
        "A condition with no observedGeneration, or with an old one.",
        "Set each condition's observedGeneration to the `metadata.generation` that it was computed for.";
    GW_13 = "GW-13", Error,
        "A summary condition, such as Accepted, that is absent.",
        "Always write the summary conditions, as False or Unknown where they are not True.";
    GW_14 = "GW-14", Error,
        "A negative condition that is present and not True.",
        "Remove a negative condition once it no longer holds.";
    GW_15 = "GW-15", Error,
        "PartiallyInvalid that is not True, or not beside Accepted=True.",
        "Write PartiallyInvalid only while a route is accepted with some of its rules invalid.";
    GW_16 = "GW-16", Error,
        "PartiallyInvalid whose message does not say what became of the invalid rules.",
        "Begin the message with `Dropped Rule` or `Fall Back`.";
    GW_19 = "GW-19", Error,
        "A Gateway that a policy reaches and that has no entry, or an entry for one that it does not reach.",
        "Write an entry for each of the controller's Gateways that the policy reaches, and for no other.";
    GW_20 = "GW-20", Warning,
        "An ancestor that is not a Gateway, a ListenerSet or a GatewayClass.",
        "Name the Gateway through which the policy takes effect.";
    GW_21 = "GW-21", Error,
        "A policy whose targets are malformed, or that is accepted for a section that does not exist.",
        "Give each target a group, a kind and a name, and reject a policy whose sectionName matches nothing.";
    GW_22 = "GW-22", Error,
        "A conflict between two policies on one target that the wrong one wins, or that neither loses.",
        "Let the older policy prevail, then the first by namespace/name; give the other Accepted=False, reason Conflicted.";
    GW_23 = "GW-23", Warning,
        "Programmed on a policy entry with Accepted=False.",
        "Remove Programmed while the policy is not accepted.";
    GW_24 = "GW-24", Warning,
        "A custom condition type with no domain prefix, or the reserved type Ready.",
        "Name custom types as `example.com/Type`.";
    GW_25 = "GW-25", Error,
        "supportedFeatures that does not ascend by name.",
        "Sort supportedFeatures by name, and list each once.";
    GW_26 = "GW-26", Warning,
        "An accepted GatewayClass with no SupportedVersion.",
        "Write SupportedVersion, to say whether the installed CRDs are supported.";
    GW_27 = "GW-27", Error,
        "attachedRoutes that is not the number of Accepted routes.",
        "Count the routes that are Accepted for the listener, also on a listener that is rejected.";
    GW_28 = "GW-28", Error,
        "supportedKinds with a kind that the listener cannot serve, or a kind that is refused in silence.",
        "Leave unsupported kinds out of supportedKinds, and write ResolvedRefs=False, reason InvalidRouteKinds.";
    GW_29 = "GW-29", Error,
        "A condition whose status is empty.",
        "Write Unknown where the status is not known.";
    GW_31 = "GW-31", Warning,
        "A policy CRD that does not say whether it is Direct or Inherited.",
        "Label the CRD `gateway.networking.k8s.io/policy: Direct` or `Inherited`.";
}
