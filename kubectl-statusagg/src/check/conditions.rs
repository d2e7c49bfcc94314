//! `condition-invalid`: the form of each list of conditions, as far as the kind promises one.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{
    AuditResult,
    catalog::{CONDITION_INVALID, GW_1, GW_10, GW_29},
    subject::{Part, Subject},
};
use crate::{
    api::{Schema, Timestamp, condition, json},
    rules::{Kind, Shape},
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

pub fn is_tigera_status(kind: &Kind) -> bool {
    kind.resource.kind.is("operator.tigera.io", "TigeraStatus")
}

pub fn well_formed(subject: &Subject<'_>, result: &mut AuditResult) {
    let kind = subject.kind;
    let item = match (kind.shape(), kind.status_schema().conditions()) {
        (Shape::Plain, None) => return,
        (Shape::Plain, Some(list)) => list.item(),
        _ => Schema::anything(),
    };
    let form =
        if kind.shape() != Shape::Plain || STANDARD_ONLY.iter().all(|name| item.requires(name)) {
            Form::Standard
        } else if !item.properties.is_empty()
            || kind.resource.kind.is_built_in()
            || is_tigera_status(kind)
        {
            Form::Own
        } else {
            Form::Undeclared
        };
    for part in &subject.parts {
        list(subject, part, form, item, result);
    }
}

fn list(
    subject: &Subject<'_>,
    part: &Part<'_>,
    form: Form,
    schema: &Schema,
    result: &mut AuditResult,
) {
    let mut find = |also, path: String, message: String| {
        result.find_both(
            CONDITION_INVALID,
            subject.if_gateway_api(also),
            path,
            message,
        );
    };
    let items = match &part.json["conditions"] {
        Value::Null => return,
        Value::Array(items) => items,
        other => {
            return find(
                GW_1,
                part.conditions_path(),
                format!("conditions is {other}, and has to be a list"),
            );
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
            find(
                GW_1,
                path,
                format!("the condition is {item}, and has to be a map"),
            );
            continue;
        }
        if let Some(type_) = item["type"].as_str().filter(|type_| !seen.insert(*type_)) {
            find(
                GW_10,
                path.clone(),
                format!("{type_} is there twice{}", part.about()),
            );
        }
        for (field, limit) in broken_limits(item, form, schema) {
            let is_empty_status = field == "status" && item[field] == "";
            let message = match &item[field] {
                Value::Null => format!("{field} is missing"),
                Value::String(text) if text.len() > 200 => format!("{field} has to be {limit}"),
                value => format!("{field} is {value}, and has to be {limit}"),
            };
            find(
                if is_empty_status { GW_29 } else { GW_1 },
                format!("{path}.{field}"),
                message,
            );
        }
    }
}

/// Each field of a condition that is not what it has to be, with what that is.
fn broken_limits(
    item: &Value,
    form: Form,
    schema: &Schema,
) -> impl Iterator<Item = (&'static str, &'static str)> {
    let is_text = |field: &str, fits: fn(&str) -> bool| item[field].as_str().is_some_and(fits);
    let is_free = |field: &str| match form {
        Form::Standard => false,
        Form::Undeclared => json::is_zero(&item[field]),
        Form::Own => true,
    };
    let own_statuses = schema
        .field("status")
        .map_or(&[][..], |status| &status.allowed);
    let generation = &item["observedGeneration"];
    let limits = [
        (
            "type",
            is_text("type", condition::is_valid_type)
                || (form == Form::Own && is_text("type", |t| !t.is_empty())),
            "a name such as Ready or example.com/Synced, of at most 316 characters",
        ),
        (
            "status",
            is_text("status", |s| ["True", "False", "Unknown"].contains(&s))
                || own_statuses.contains(&item["status"]),
            r#""True", "False" or "Unknown""#,
        ),
        (
            "reason",
            is_free("reason") || is_text("reason", condition::is_valid_reason),
            "one CamelCase word of at most 1024 characters",
        ),
        (
            "message",
            is_free("message") || is_text("message", |m| m.chars().count() <= LONGEST_MESSAGE),
            "text of at most 32768 characters",
        ),
        (
            "lastTransitionTime",
            is_free("lastTransitionTime")
                || is_text("lastTransitionTime", |t| t.parse::<Timestamp>().is_ok()),
            "an RFC 3339 time",
        ),
        (
            "observedGeneration",
            is_free("observedGeneration")
                || generation.is_null()
                || generation.as_i64().is_some_and(|n| n >= 0),
            "a whole number, 0 or more",
        ),
    ];
    limits
        .into_iter()
        .filter(|(_, holds, _)| !holds)
        .map(|(field, _, limit)| (field, limit))
}
