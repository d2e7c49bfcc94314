//! Writing YAML.

use serde::Serialize;
use serde_json::Value;

use super::text;

#[derive(Debug, thiserror::Error)]
#[error("cannot print the output as YAML: {0}")]
pub struct Error(String);

/// YAML that kubectl reads back with the same types, with each string on one line and nothing in
/// it that a terminal would act on.
pub fn to_yaml(value: &impl Serialize) -> Result<String, Error> {
    let options = serde_saphyr::ser_options! {
        prefer_block_scalars: false,
        compact_list_indent: true,
    };
    let yaml = serde_saphyr::to_string_with_options(value, options).map_err(unprintable)?;
    let has_unprintable = yaml.contains(|c| c != '\n' && text::is_unprintable(c));
    if !has_unprintable && text::without_ci_commands(&yaml) == yaml {
        return Ok(yaml);
    }
    // The writer does not escape all such characters. JSON is YAML too, and can hold any escape.
    let json = match serde_json::to_value(value).map_err(unprintable)? {
        Value::Array(items) => items.iter().map(|item| format!("- {item}\n")).collect(),
        other => format!("{other:#}\n"),
    };
    Ok(text::escape(&json))
}

fn unprintable(error: impl ToString) -> Error {
    Error(error.to_string())
}
