//! The `spec.healthCheckExprs` of a Flux Kustomization or HelmRelease, as rules.

use serde::Deserialize;
use serde_json::Value;

use super::Verdict::{Failing, Healthy, Unknown};
use super::{Check, Error, Expression, Rule, Target, explain};
use crate::api::GroupKind;

/// Flux's other objects, which often share a file with these two, have no checks.
pub const GROUPS: &str = ".toolkit.fluxcd.io/";

#[derive(Deserialize)]
struct Document {
    spec: Spec,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    #[serde(default)]
    health_check_exprs: Vec<HealthCheck>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct HealthCheck {
    api_version: String,
    /// Left out, the check is for every kind of the group.
    kind: Option<String>,
    in_progress: Option<String>,
    failed: Option<String>,
    current: String,
}

/// A rule for each check.
pub(super) fn rules(document: &Value) -> Result<Vec<Rule>, Error> {
    let document: Document = serde_path_to_error::deserialize(document).map_err(explain)?;
    let checks = document.spec.health_check_exprs.into_iter();
    checks.enumerate().map(rule).collect()
}

/// Flux tries its expressions in this order, and takes what none of them matches as in progress.
fn rule((index, check): (usize, HealthCheck)) -> Result<Rule, Error> {
    let new_check = |when, verdict, reason: &str, message: &str| Check {
        when,
        verdict,
        reason: Some(reason.to_owned()),
        message: Some(message.to_owned()),
        grace: None,
        as_of: None,
    };
    let mut health = Vec::new();
    for (reason, field, text, verdict) in [
        ("InProgress", "inProgress", check.in_progress, Unknown),
        ("Failed", "failed", check.failed, Failing),
        ("Current", "current", Some(check.current), Healthy),
    ] {
        let Some(text) = text.filter(|text| !text.trim().is_empty()) else {
            continue;
        };
        let path = format!("spec.healthCheckExprs[{index}].{field}");
        let when =
            Expression::of_flux(&text).map_err(|e| Error::in_expression(&path, &text, &e))?;
        let message = format!("Flux's `{field}` expression holds");
        health.push(new_check(Some(when), verdict, reason, &message));
    }
    let message = "Flux's `current` expression does not hold";
    health.push(new_check(None, Unknown, "InProgress", message));
    let GroupKind { group, kind } =
        GroupKind::of(&check.api_version, check.kind.as_deref().unwrap_or("*"));
    Ok(Rule {
        target: Target { group, kind },
        health: Some(health),
        ..Rule::default()
    })
}
