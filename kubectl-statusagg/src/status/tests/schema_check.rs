//! An OpenAPI validator that shares nothing with the engine's `fit`.

use std::{cell::RefCell, collections::HashMap};

use regex::Regex;
use serde_json::Value;

/// Every way in which an API server would refuse or prune `value`.
pub fn violations(schema: &Value, value: &Value, path: &str) -> Vec<String> {
    let mut found = Vec::new();
    let mut demand =
        |holds: bool, what: &str| found.extend((!holds).then(|| format!("{path}: {what}")));
    let within = |size: usize, least: &str, most: &str| {
        let size = size as u64;
        schema[least].as_u64().is_none_or(|n| size >= n)
            && schema[most].as_u64().is_none_or(|n| size <= n)
    };
    let list = |name: &str| schema[name].as_array().cloned().unwrap_or_default();
    demand(
        list("enum").is_empty() || list("enum").contains(value),
        "enum",
    );

    let mut children: Vec<(&Value, &Value, String)> = Vec::new();
    match (schema["type"].as_str().unwrap(), value) {
        ("object", Value::Object(fields)) => {
            for name in list("required") {
                demand(
                    fields.contains_key(name.as_str().unwrap()),
                    &format!("lacks {name}"),
                );
            }
            for (name, field) in fields {
                match schema["properties"].get(name) {
                    Some(schema) => children.push((schema, field, format!("{path}.{name}"))),
                    None => demand(false, &format!("has no field {name}")),
                }
            }
        }
        ("array", Value::Array(items)) => {
            demand(within(items.len(), "minItems", "maxItems"), "length");
            let names = list("x-kubernetes-list-map-keys");
            let same_key =
                |a: &Value, b: &Value| names.iter().filter_map(Value::as_str).all(|n| a[n] == b[n]);
            for (index, item) in items.iter().enumerate() {
                let is_repeated =
                    !names.is_empty() && items[..index].iter().any(|other| same_key(item, other));
                demand(!is_repeated, "repeated key");
                children.push((&schema["items"], item, format!("{path}[{index}]")));
            }
        }
        ("string", Value::String(text)) => {
            demand(
                within(text.chars().count(), "minLength", "maxLength"),
                "length",
            );
            demand(
                schema["pattern"]
                    .as_str()
                    .is_none_or(|pattern| matches(pattern, text)),
                "pattern",
            );
        }
        ("integer", Value::Number(number)) => {
            let most = if schema["format"] == "int32" {
                i32::MAX.into()
            } else {
                i64::MAX
            };
            let range = schema["minimum"].as_i64().unwrap_or(-most)
                ..=schema["maximum"].as_i64().unwrap_or(most);
            demand(
                number
                    .as_i64()
                    .is_some_and(|number| range.contains(&number)),
                "range",
            );
        }
        ("boolean", Value::Bool(_)) => {}
        _ => demand(false, "type"),
    }
    for (schema, value, path) in children {
        found.extend(violations(schema, value, &path));
    }
    found
}

fn matches(pattern: &str, text: &str) -> bool {
    thread_local!(static COMPILED: RefCell<HashMap<String, Regex>> = RefCell::default());
    COMPILED.with_borrow_mut(|compiled| {
        let regex = compiled.entry(pattern.to_owned());
        regex
            .or_insert_with(|| Regex::new(pattern).unwrap())
            .is_match(text)
    })
}

#[test]
fn the_check_finds_each_kind_of_violation() {
    use super::fleet::yaml;
    let schema = yaml(
        "{type: object, required: [id], properties: {
           count: {type: integer, format: int32}, mode: {type: string, enum: [Up]},
           list: {type: array, maxItems: 1, x-kubernetes-list-map-keys: [name],
                  items: {type: object, properties: {name: {type: string, pattern: '^a$'}}}}}}",
    );
    let value = yaml("{count: 2147483648, mode: 1, list: [{name: b}, {name: b}], extra: 1}");
    let mut found = violations(&schema, &value, "");
    found.sort();
    assert_eq!(
        found,
        [
            ".count: range",
            ".list: length",
            ".list: repeated key",
            ".list[0].name: pattern",
            ".list[1].name: pattern",
            ".mode: enum",
            ".mode: type",
            ": has no field extra",
            ": lacks \"id\"",
        ]
    );
}
