//! The form of a status: the Gateway API's schema, and the limits of `metav1.Condition`.

use std::{collections::BTreeSet, net::IpAddr, sync::LazyLock};

use serde::Deserialize;
use serde_json::Value;

use super::{
    AuditResult,
    audited::{Audited, Part},
    catalog::{CONDITION_INVALID, GW_1, GW_10, GW_29},
};
use crate::{
    api::{Schema, Timestamp, condition, json},
    rules::{Shape, builtin},
    status::Place,
};

#[derive(Deserialize)]
struct Schemas {
    route: Schema,
    policy: Schema,
    gateway: Schema,
}

static SCHEMAS: LazyLock<Schemas> = LazyLock::new(|| builtin::parse(include_str!("schemas.yaml")));

fn is_list(schema: &Schema) -> bool {
    schema.type_.as_deref() == Some("array")
}

/// GW-1.
pub fn fits(audited: &Audited<'_>, result: &mut AuditResult) {
    let status = audited.object.status();
    let standard = match audited.kind.shape() {
        Shape::Route => &SCHEMAS.route,
        Shape::Policy => &SCHEMAS.policy,
        Shape::Gateway => &SCHEMAS.gateway,
        Shape::Plain => return,
    };
    let own = audited.kind.status_schema();
    validate(status, standard, own, "status", result);

    let mut names = BTreeSet::new();
    for part in &audited.parts {
        if let Place::Listener(name) = &part.place
            && !names.insert(name)
        {
            result.find(GW_1, &part.path, format!("listener {name} is there twice"));
        }
    }
    for (index, address) in json::items(&status["addresses"]).iter().enumerate() {
        let is_ip = matches!(address["type"].as_str(), None | Some("IPAddress"));
        if let Some(value) = address["value"].as_str()
            && is_ip
            && value.parse::<IpAddr>().is_err()
        {
            let message = format!("{value:?} is not an IP address, and its type says that it is");
            result.find(GW_1, format!("status.addresses[{index}].value"), message);
        }
    }
}

/// `own` is the kind's schema for the same value. Its CRD may give a list another cap.
fn validate(value: &Value, standard: &Schema, own: &Schema, path: &str, result: &mut AuditResult) {
    let cap = if is_list(own) { own } else { standard }.max_items;
    if let Some(problem) = problem(value, standard, cap) {
        result.find(GW_1, path, problem);
    }
    match value {
        Value::Object(_) => {
            for (name, field) in &standard.properties {
                let path = format!("{path}.{name}");
                match json::present(&value[name]) {
                    Some(value) => validate(value, field, own.field_or_any(name), &path, result),
                    None if standard.requires(name) => {
                        result.find(GW_1, path, format!("{name} is required"))
                    }
                    None => {}
                }
            }
        }
        Value::Array(items) if is_list(standard) => {
            for (index, item) in items.iter().enumerate() {
                let path = format!("{path}[{index}]");
                validate(item, standard.item(), own.item(), &path, result);
            }
        }
        _ => {}
    }
}

/// What is wrong with a value itself, whatever it contains.
fn problem(value: &Value, schema: &Schema, cap: Option<usize>) -> Option<String> {
    let wrong_type = |expected| Some(format!("it has to be {expected}, and is {value}"));
    match schema.type_.as_deref() {
        Some("object") if !value.is_object() => return wrong_type("a map"),
        Some("array") if !value.is_array() => return wrong_type("a list"),
        Some("string") if !value.is_string() => return wrong_type("text"),
        Some("integer") if !value.is_i64() => return wrong_type("a whole number"),
        _ => {}
    }
    let size = |size: usize, least: usize, most: Option<usize>, unit: &str| match most {
        Some(most) if size > most => Some(format!(
            "it has {size} {unit}, and at most {most} are allowed"
        )),
        _ => (size < least).then(|| "it may not be empty".to_owned()),
    };
    match value {
        Value::Array(items) => size(items.len(), schema.min_items, cap, "items"),
        Value::String(text) => {
            let (length, pattern) = (text.chars().count(), schema.pattern.as_ref());
            let mismatch = pattern.filter(|_| !schema.matches_pattern(text));
            size(length, schema.min_length, schema.max_length, "characters")
                .or(mismatch.map(|pattern| format!("{value} does not match {pattern}")))
        }
        Value::Number(number) => {
            let (least, most) = schema.minimum.zip(schema.maximum)?;
            (!(least..=most).contains(&number.as_f64()?))
                .then(|| format!("{number} is not between {least} and {most}"))
        }
        _ => None,
    }
}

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

/// `condition-invalid`: each list of conditions, as far as the kind promises a form.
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
        conditions(audited, part, form, item, result);
    }
}

fn conditions(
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
