//! The JSON Schema of a scenario, for editors.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

use super::fields::DurationField;
use super::format::{Document, Step};
use crate::matcher::{MATCHERS, Pattern};

/// In draft 7, which every YAML editor reads.
pub fn json_schema() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let mut generator = settings
        .with_transform(RecursiveTransform(allow_cluster_alias))
        .into_generator();
    let timeout = generator.subschema_for::<DurationField>().to_value();
    let mut schema = generator
        .into_root_schema_for::<Document<Step>>()
        .to_value();
    for steps in ["steps", "cases/items/properties/steps"] {
        let pointer = format!("/properties/spec/properties/{steps}/items/properties");
        let Some(actions) = schema.pointer_mut(&pointer).and_then(Value::as_object_mut) else {
            continue;
        };
        // These are the spellings that `format::normalize` takes.
        for fields in actions
            .values_mut()
            .filter_map(|action| action.get_mut("properties"))
        {
            fields["timeout"] = timeout.clone();
        }
        actions["script"]["type"] = json!(["object", "string"]);
        actions["expect"]["additionalProperties"] = true.into();
    }
    schema
}

/// schemars leaves serde's aliases out.
fn allow_cluster_alias(schema: &mut Schema) {
    let Some(clusters) = schema.pointer("/properties/clusters").cloned() else {
        return;
    };
    if let Some(fields) = schema.get_mut("properties") {
        fields["cluster"] = clusters;
    }
    if schema.get("required") == Some(&json!(["clusters"])) {
        schema.remove("required");
        schema.insert("minProperties".to_owned(), 1.into());
    }
}

impl JsonSchema for Pattern {
    fn schema_name() -> Cow<'static, str> {
        "Pattern".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let described = |(name, takes): (&str, &str)| {
            (
                name.to_owned(),
                json!({"description": format!("Takes {takes}.")}),
            )
        };
        let matchers: Map<_, _> = MATCHERS.into_iter().map(described).collect();
        schemars::json_schema!({
            "description": "What the value must be like: a subset of it, with matchers where needed.",
            "properties": matchers,
        })
    }
}
