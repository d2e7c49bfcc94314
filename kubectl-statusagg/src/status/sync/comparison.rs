//! Where two specs first differ, given what an API server does to a manifest.

use std::collections::BTreeSet;

use serde_json::Value;

use super::pod_defaults::could_be_default;
use crate::{
    api::{Quantity, json},
    rules::Kind,
};

/// Fields that hold a quantity, or a map of them. A server stores `0.5` as `500m`.
const QUANTITIES: [&str; 7] = [
    "averageValue",
    "capacity",
    "divisor",
    "limits",
    "overhead",
    "requests",
    "sizeLimit",
];

/// Top-level fields of ConfigMaps and Roles, which a server stores as they were written.
const STORED_AS_WRITTEN: [&str; 3] = ["binaryData", "data", "rules"];

/// These decide where a Service's traffic goes, and a server fills in none of them.
const NO_SERVICE_DEFAULTS: [&str; 3] = ["externalIPs", "loadBalancerSourceRanges", "selector"];

/// What a server makes of an empty `apiGroup` in a RoleBinding.
const RBAC_GROUP: &str = "rbac.authorization.k8s.io";

/// A server keeps a `false` in these, because their absence means true.
const TRUE_IF_ABSENT: [&str; 4] = [
    "allowPrivilegeEscalation",
    "automountServiceAccountToken",
    "enableServiceLinks",
    "hostUsers",
];

/// A path such as `.spec.ports[0]`, with the original's value there and the copy's.
pub type Mismatch<'a> = (String, &'a Value, &'a Value);

/// What two specs may differ in and still be the same.
#[derive(Clone, Copy)]
pub struct Comparison {
    /// A field that only the copy has is no difference.
    pub allows_extra: bool,
    /// The original may be a manifest, with a `false` or a `""` that a server would drop.
    allows_dropped_zeros: bool,
    /// A field that was taken out of a manifest's pod template must not pass for a default.
    knows_pod_defaults: bool,
    /// An empty selector selects everything, and an absent one does not.
    has_optional_selectors: bool,
    /// Fields in which something that only the copy has is never a default.
    undefaulted: &'static [&'static str],
    is_top: bool,
    in_pod_template: bool,
    in_quantities: bool,
}

impl Comparison {
    pub fn of(kind: &Kind, desired: &super::Desired) -> Self {
        let is_manifest = matches!(desired, super::Desired::Manifest(_));
        let is_built_in = kind.resource.kind.is_built_in();
        let is_from_file = kind.schema.spec.is_none() || (is_manifest && is_built_in);
        // Kubernetes' own kinds have more defaults than a rule could list.
        let rule_has_all_defaults = kind.rule.spec_defaults.is_some() && !kind.schema.omits_zeros;
        let has_no_defaults = kind.resource.kind.is("", "ConfigMap");
        Self {
            allows_extra: (kind.rule.allow_extra_spec)
                .unwrap_or(is_from_file && !rule_has_all_defaults && !has_no_defaults),
            allows_dropped_zeros: is_from_file
                && (kind.schema.omits_zeros || (is_manifest && is_built_in)),
            knows_pod_defaults: is_manifest && kind.rule.allow_extra_spec.is_none() && is_from_file,
            has_optional_selectors: kind.resource.kind.is("networking.k8s.io", "NetworkPolicy"),
            undefaulted: match kind.rule.allow_extra_spec {
                None if kind.resource.kind.is("", "Service") => &NO_SERVICE_DEFAULTS,
                _ => &[],
            },
            is_top: true,
            in_pod_template: false,
            in_quantities: false,
        }
    }

    pub fn first_mismatch<'a>(self, original: &'a Value, copy: &'a Value) -> Option<Mismatch<'a>> {
        let here = || (String::new(), original, copy);
        let under = |step: String, (path, ours, theirs): Mismatch<'a>| (step + &path, ours, theirs);
        match (original, copy) {
            (Value::Null, _) if self.allows_extra => None,
            (_, Value::Null) if self.allows_dropped_zeros && json::is_zero(original) => None,
            (Value::Null, rest) | (rest, Value::Null) if is_empty(rest) => None,
            (Value::Object(ours), Value::Object(theirs)) => {
                let names: BTreeSet<&String> = ours.keys().chain(theirs.keys()).collect();
                names.into_iter().find_map(|name| {
                    let (ours, theirs) = (&original[name], &copy[name]);
                    let found = match self.presence_counts(name, ours) {
                        true if ours.is_null() != theirs.is_null() => (String::new(), ours, theirs),
                        _ => (self.below(name, original, theirs)).first_mismatch(ours, theirs)?,
                    };
                    Some(under(format!(".{name}"), found))
                })
            }
            (Value::Array(ours), Value::Array(theirs)) => (0..ours.len().max(theirs.len()))
                .find_map(|index| {
                    let found = match (ours.get(index), theirs.get(index)) {
                        (Some(ours), Some(theirs)) => self.first_mismatch(ours, theirs)?,
                        _ => (String::new(), &original[index], &copy[index]),
                    };
                    Some(under(format!("[{index}]"), found))
                }),
            _ if self.allows_extra && original == "" && copy == RBAC_GROUP => None,
            _ if self.in_quantities && Quantity::same(original, copy) => None,
            _ => json::order(original, copy).is_ne().then(here),
        }
    }

    /// Whether a field that is empty or false means something else than an absent one.
    fn presence_counts(self, name: &str, original: &Value) -> bool {
        (self.has_optional_selectors && name.ends_with("Selector"))
            || (*original == false && TRUE_IF_ABSENT.contains(&name))
    }

    fn below(self, name: &str, holder: &Value, theirs: &Value) -> Self {
        let is_verbatim = self.is_top && STORED_AS_WRITTEN.contains(&name);
        let is_metric_target = name == "value" && holder["type"] == "Value";
        let is_pod_spec = self.knows_pod_defaults && holder[name]["containers"].is_array();
        Self {
            allows_extra: match self.in_pod_template {
                true => holder[name].is_null() && could_be_default(holder, name, theirs),
                false => self.allows_extra && !is_verbatim && !self.undefaulted.contains(&name),
            },
            allows_dropped_zeros: self.allows_dropped_zeros && !is_verbatim,
            is_top: false,
            in_pod_template: self.in_pod_template || is_pod_spec,
            in_quantities: self.in_quantities || is_metric_target || QUANTITIES.contains(&name),
            ..self
        }
    }
}

/// What is left of a map or a list whose contents are all ignored.
fn is_empty(value: &Value) -> bool {
    json::is_blank(value) || value.as_array().is_some_and(Vec::is_empty)
}
