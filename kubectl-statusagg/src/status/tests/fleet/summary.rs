//! A status as short lines that a test can compare.

use serde_json::Value;

use crate::api::json::items;

/// Each condition of a status, with the name of its entry or listener and a space.
pub fn conditions(status: &Value) -> Vec<(String, &Value)> {
    let mut holders = vec![(String::new(), status)];
    for list in ["parents", "ancestors", "listeners"] {
        for item in items(&status[list]) {
            let names = [
                &item["parentRef"]["name"],
                &item["ancestorRef"]["name"],
                &item["name"],
            ];
            let name = names.into_iter().find_map(Value::as_str).unwrap();
            holders.push((format!("{name} "), item));
        }
    }
    let mut all = Vec::new();
    for (place, holder) in holders {
        all.extend(
            items(&holder["conditions"])
                .iter()
                .map(|c| (place.clone(), c)),
        );
    }
    all
}

pub fn text<'a>(value: &'a Value, field: &str) -> &'a str {
    value[field].as_str().unwrap_or("-")
}

pub fn lines(status: &Value) -> Vec<String> {
    let line = |(place, c): (String, &Value)| {
        let [type_, status, reason, message] =
            ["type", "status", "reason", "message"].map(|f| text(c, f));
        format!("{place}{type_}={status} {reason}: {message}")
    };
    conditions(status).into_iter().map(line).collect()
}

pub fn brief(status: &Value) -> String {
    let each = conditions(status).into_iter();
    let each = each.map(|(place, c)| format!("{place}{}={}", text(c, "type"), text(c, "status")));
    each.collect::<Vec<_>>().join(", ")
}
