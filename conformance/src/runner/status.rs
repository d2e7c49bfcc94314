//! Completes a status as a controller would have written it, so that scenarios stay short.

use k8s_openapi::jiff::Timestamp;
use serde_json::{Map, Value, json};

const CONTROLLER_NAME: &str = "example.com/edge";

pub struct StatusDefaults {
    now: String,
    fillable: Vec<&'static str>,
}

impl StatusDefaults {
    pub fn new(now: Timestamp) -> Self {
        let fillable = vec![
            "lastTransitionTime",
            "observedGeneration",
            "reason",
            "message",
            "controllerName",
        ];
        Self {
            now: format!("{now:.0}"),
            fillable,
        }
    }

    /// Stops filling in the fields that a server's `refusal` calls unknown. False if there is none.
    pub fn drop_unknown_fields(&mut self, refusal: &str) -> bool {
        let unknown: Vec<_> = refusal
            .split("unknown field \"")
            .skip(1)
            .filter_map(|rest| rest.split('"').next())
            .collect();
        let before = self.fillable.len();
        self.fillable.retain(|field| {
            !unknown
                .iter()
                .any(|path| path.rsplit('.').next() == Some(field))
        });
        self.fillable.len() < before
    }

    /// `generation` is null for a kind that has none.
    pub fn fill(&self, status: &Value, generation: &Value) -> Value {
        self.fill_value("status", status, generation)
    }

    /// `field` holds the value, or the list that it is an item of.
    fn fill_value(&self, field: &str, value: &Value, generation: &Value) -> Value {
        match value {
            _ if *value == "$generation" || *value == json!({"$generation": true}) => {
                generation.clone()
            }
            Value::Array(items) => items
                .iter()
                .map(|item| self.fill_value(field, item, generation))
                .collect(),
            Value::Object(given) => {
                let mut map = self.defaults(field, given, generation);
                map.extend(
                    given
                        .iter()
                        .map(|(key, value)| (key.clone(), self.fill_value(key, value, generation))),
                );
                map.retain(|_, value| !value.is_null());
                map.into()
            }
            scalar => scalar.clone(),
        }
    }

    fn defaults(
        &self,
        field: &str,
        given: &Map<String, Value>,
        generation: &Value,
    ) -> Map<String, Value> {
        let defaults = match (field, given.get("type").and_then(Value::as_str)) {
            ("conditions", Some(name)) => vec![
                ("lastTransitionTime", self.now.as_str().into()),
                ("observedGeneration", generation.clone()),
                // A reason cannot have the domain that a type may start with.
                ("reason", name.rsplit('/').next().into()),
                ("message", "".into()),
            ],
            ("parents" | "ancestors", _) => vec![("controllerName", CONTROLLER_NAME.into())],
            _ => Vec::new(),
        };
        defaults
            .into_iter()
            .filter(|(key, _)| self.fillable.contains(key))
            .map(|(key, value)| (key.to_owned(), value))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn defaults() -> StatusDefaults {
        StatusDefaults::new("2030-01-02T03:04:05.678Z".parse().unwrap())
    }

    #[test]
    fn only_what_is_left_out_is_filled_in() {
        let status = json!({"observedGeneration": "$generation", "parents": [{"conditions": [
            {"type": "example.com/Warm", "status": "True"},
            {"type": "Accepted", "status": "False", "reason": "Invalid", "observedGeneration": null, "message": "no"},
        ]}]});
        let time = "2030-01-02T03:04:05Z";
        assert_eq!(
            defaults().fill(&status, &json!(7)),
            json!({"observedGeneration": 7, "parents": [{"controllerName": "example.com/edge", "conditions": [
                {"type": "example.com/Warm", "status": "True", "reason": "Warm", "message": "", "observedGeneration": 7, "lastTransitionTime": time},
                {"type": "Accepted", "status": "False", "reason": "Invalid", "message": "no", "lastTransitionTime": time},
            ]}]})
        );
    }

    #[test]
    fn a_field_that_the_schema_lacks_is_dropped_once() {
        let refusal =
            r#"strict decoding error: unknown field "status.conditions[0].observedGeneration""#;
        let mut defaults = defaults();
        assert!(defaults.drop_unknown_fields(refusal));
        assert!(!defaults.drop_unknown_fields(refusal));
        let filled = defaults.fill(&json!({"conditions": [{"type": "Ready"}]}), &json!(1));
        assert_eq!(filled["conditions"][0].get("observedGeneration"), None);
    }
}
