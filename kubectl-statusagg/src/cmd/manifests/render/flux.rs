//! Health checks for Flux, in CEL.
//!
//! CEL has no definitions, so the shared parts are put together here. Flux tries `failed`, then
//! `current`, and takes anything else as in progress.

use super::health::{self, Kind, Kinds, quoted, shared_block};
use crate::api::GATEWAY_API;

const HEADER: &str = "\
# Health checks for routes and policies, as a patch for a Kustomization. They apply to
# objects that it waits for, by `wait: true` or `healthChecks`.
spec:
  healthCheckExprs:
";

/// Condition `c` is about the object's generation, or names none.
const IS_CURRENT: &str =
    "(!has(c.observedGeneration) || c.observedGeneration == metadata.generation)";

/// A patch for a Kustomization's `spec.healthCheckExprs`.
pub fn patch(kinds: &Kinds) -> String {
    let routes = checks(&kinds.routes, "route", &route_failed(), &route_current());
    let policies = checks(
        &kinds.policies,
        "policy",
        &policy_failed(),
        &policy_current(),
    );
    format!("{HEADER}{routes}{policies}")
}

fn checks(kinds: &[Kind], anchor: &str, failed: &str, current: &str) -> String {
    let check = |(
        index,
        Kind {
            group,
            version,
            name,
        },
    ): (usize, &Kind)| {
        let failed = shared_block(&format!("{anchor}-failed"), failed, index == 0, 6);
        let current = shared_block(&format!("{anchor}-current"), current, index == 0, 6);
        format!(
            "  - apiVersion: {group}/{version}\n    kind: {name}\n    failed: {failed}\n    current: {current}\n"
        )
    };
    kinds.iter().enumerate().map(check).collect()
}

/// The route has the default Gateways as parents too. They show only in its status.
const USES_DEFAULTS: &str = "has(spec.useDefaultGateways) && spec.useDefaultGateways != 'None'";

fn route_failed() -> String {
    let (same_parent, fails) = (same_parent(), fails());
    format!(
        "has(status.parents) && status.parents.exists(e,
  {fails} && (
  {USES_DEFAULTS} ||
  has(spec.parentRefs) && spec.parentRefs.exists(p,
  {same_parent})))"
    )
}

/// An entry with no summary condition is a policy's controller's, which only adds to another.
fn route_current() -> String {
    let (same_parent, succeeds) = (same_parent(), succeeds(&["Accepted", "ResolvedRefs"]));
    let is_superseded = is_superseded("parents");
    format!(
        "!has(metadata.deletionTimestamp) && has(status.parents) &&
[status.parents.filter(e,
  has(e.conditions) && e.conditions.exists(c, c.type in ['Accepted', 'ResolvedRefs']))
].all(summaries,
(has(spec.parentRefs) ? spec.parentRefs : []).map(p, summaries.filter(e,
  {same_parent})
).all(entries, size(entries) > 0 && entries.all(e,
  {succeeds})) &&
({USES_DEFAULTS} ?
  size(summaries) > 0 && summaries.all(e,
  {succeeds} ||
  {is_superseded}) :
  has(spec.parentRefs) && size(spec.parentRefs) > 0))"
    )
}

fn policy_failed() -> String {
    format!(
        "has(status.ancestors) && status.ancestors.exists(e,\n  {})",
        fails()
    )
}

fn policy_current() -> String {
    let (succeeds, is_superseded) = (succeeds(&["Accepted"]), is_superseded("ancestors"));
    format!(
        "!has(metadata.deletionTimestamp) &&
has(status.ancestors) && size(status.ancestors) > 0 && status.ancestors.all(e,
  {succeeds} ||
  {is_superseded})"
    )
}

/// Entry `e` is stale beside a current one from the same controller, so it counts for nothing.
fn is_superseded(list: &str) -> String {
    format!(
        "has(e.conditions) && !e.conditions.all(c,
    {IS_CURRENT}) &&
  status.{list}.exists(other,
    other.controllerName == e.controllerName && has(other.conditions) && other.conditions.all(c,
      {IS_CURRENT}))"
    )
}

/// Entry `e` is about the spec's parent `p`.
fn same_parent() -> String {
    let group = format!("'{GATEWAY_API}'");
    let defaults = [
        ("group", group.as_str()),
        ("kind", "'Gateway'"),
        ("namespace", "metadata.namespace"),
        ("sectionName", "''"),
        ("port", "0"),
    ];
    defaults.iter().fold(
        "e.parentRef.name == p.name".to_owned(),
        |same, (field, default)| {
            let of = |reference| {
                let value = match *field {
                    // Linkerd writes `core` for the core group.
                    "group" => format!("({reference}.group == 'core' ? '' : {reference}.group)"),
                    _ => format!("{reference}.{field}"),
                };
                format!("(has({reference}.{field}) ? {value} : {default})")
            };
            format!("{same} &&\n  {} ==\n    {}", of("e.parentRef"), of("p"))
        },
    )
}

/// Entry `e` has a current failure.
fn fails() -> String {
    let (positive, faults) = (quoted(&health::positive()), quoted(&health::faults()));
    format!(
        "has(e.conditions) && e.conditions.exists(c,
    {IS_CURRENT} &&
    (c.status == 'False' && c.type in [{positive}] ||
     c.status == 'True' && c.type in [{faults}]))"
    )
}

/// Entry `e` is current and has the `required` types, and each positive type in it is True.
fn succeeds(required: &[&str]) -> String {
    let (required, positive) = (quoted(required), quoted(&health::positive()));
    format!(
        "has(e.conditions) && [{required}].all(t, e.conditions.exists(c, c.type == t)) &&
  e.conditions.all(c,
    {IS_CURRENT} &&
    (c.status == 'True' || !(c.type in [{positive}])))"
    )
}
