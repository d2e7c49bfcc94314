//! `condition-invalid`: the form of each list of conditions, as far as the kind promises one.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{
    AuditResult,
    audited::{Audited, Part},
    catalog::{CONDITION_INVALID, GW_1, GW_10, GW_29},
};
use crate::{
    api::{Schema, Timestamp, condition, json},
    rules::Shape,
};

const LONGEST_MESSAGE: usize = 32_768;

/// The fields that `metav1.Condition` requires and the older conventions do not.
const STANDARD_ONLY: [&str; 3] = ["reason", "message", "lastTransitionTime"];

/// How much of `metav1.Condition` a kind's conditions can be held to.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// All of it.
    Standard,
    /// No schema says. A field that is there has to be within the limits.
    Undeclared,
    /// A type of its own, as a Deployment has. Only `type` and `status` are common to all.
    Own,
}

pub fn well_formed(audited: &Audited<'_>, result: &mut AuditResult) {
    let kind = audited.kind;
    let item = match (kind.shape(), kind.status_schema().conditions()) {
        (Shape::Plain, None) => return,
        (Shape::Plain, Some(list)) => list.item(),
        _ => Schema::anything(),
    };
    let name = &kind.resource.kind;
    let is_standard = STANDARD_ONLY.iter().all(|name| item.requires(name));
    let has_go_type = name.is_built_in() || name.is("operator.tigera.io", "TigeraStatus");
    let form = if kind.shape() != Shape::Plain || is_standard {
        Form::Standard
    } else if has_go_type || !item.properties.is_empty() {
        Form::Own
    } else {
        Form::Undeclared
    };
    for part in &audited.parts {
        list(audited, part, form, item, result);
    }
}

fn list(
    audited: &Audited<'_>,
    part: &Part<'_>,
    form: Form,
    schema: &Schema,
    result: &mut AuditResult,
) {
    let mut find = |also, path: String, message: String| {
        let cited = CONDITION_INVALID.and(audited.if_gateway_api(also));
        result.find(cited, path, message);
    };
    let items = match &part.json["conditions"] {
        Value::Null => return,
        Value::Array(items) => items,
        other => {
            let message = format!("conditions is {other}, and has to be a list");
            return find(GW_1, part.conditions_path(), message);
        }
    };
    // Some kinds keep a history of phases under this name.
    let is_something_else =
        |item: &Value| item.is_object() && item["type"].is_null() && item["status"].is_null();
    if form == Form::Undeclared && items.iter().all(is_something_else) {
        return;
    }

    let mut seen = BTreeSet::new();
    for (index, item) in items.iter().enumerate() {
        let path = format!("{}.conditions[{index}]", part.path);
        if !item.is_object() {
            let message = format!("the condition is {item}, and has to be a map");
            find(GW_1, path, message);
            continue;
        }
        if let Some(type_) = item["type"].as_str().filter(|type_| !seen.insert(*type_)) {
            let message = format!("{type_} is there twice{}", part.about());
            find(GW_10, path.clone(), message);
        }
        for (field, limit) in broken_limits(item, form, schema) {
            let is_empty_status = field == "status" && item[field] == "";
            let rule = if is_empty_status { GW_29 } else { GW_1 };
            let message = match &item[field] {
                Value::Null => format!("{field} is missing"),
                Value::String(text) if text.len() > 200 => format!("{field} has to be {limit}"),
                value => format!("{field} is {value}, and has to be {limit}"),
            };
            find(rule, format!("{path}.{field}"), message);
        }
    }
}

/// Each field of a condition that is not what it has to be, with what that is.
fn broken_limits(item: &Value, form: Form, schema: &Schema) -> Vec<(&'static str, &'static str)> {
    let is_text = |field: &str, fits: fn(&str) -> bool| item[field].as_str().is_some_and(fits);
    let is_free = |field: &str| match form {
        Form::Standard => false,
        Form::Undeclared => json::is_zero(&item[field]),
        Form::Own => true,
    };
    let mut broken = Vec::new();
    let is_own_type = form == Form::Own && is_text("type", |it| !it.is_empty());
    if !is_own_type && !is_text("type", condition::is_valid_type) {
        let limit = "a name such as Ready or example.com/Synced, of at most 316 characters";
        broken.push(("type", limit));
    }
    let own_statuses = &schema.field_or_any("status").allowed;
    let is_truth = is_text("status", |it| ["True", "False", "Unknown"].contains(&it));
    if !is_truth && !own_statuses.contains(&item["status"]) {
        broken.push(("status", r#""True", "False" or "Unknown""#));
    }
    if !is_free("reason") && !is_text("reason", condition::is_valid_reason) {
        broken.push(("reason", "one CamelCase word of at most 1024 characters"));
    }
    if !is_free("message") && !is_text("message", |it| it.chars().count() <= LONGEST_MESSAGE) {
        broken.push(("message", "text of at most 32768 characters"));
    }
    let (time, generation) = ("lastTransitionTime", "observedGeneration");
    if !is_free(time) && !is_text(time, |it| it.parse::<Timestamp>().is_ok()) {
        broken.push((time, "an RFC 3339 time"));
    }
    if !is_free(generation) && !item[generation].is_null() && item[generation].as_i64() < Some(0) {
        broken.push((generation, "a whole number, 0 or more"));
    }
    broken
}
