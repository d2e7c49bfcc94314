//! GW-1: the status fits the Gateway API's schema.

use std::{collections::BTreeSet, net::IpAddr, sync::LazyLock};

use serde::Deserialize;
use serde_json::Value;

use super::{AuditResult, audited::Audited, catalog::GW_1};
use crate::{
    api::{Schema, json},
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
