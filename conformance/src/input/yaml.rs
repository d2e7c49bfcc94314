//! YAML and JSON text to documents, or to an error that names the likely cause.

use serde::de::DeserializeSeed;
use serde_json::Value;

use super::builder::{Builder, Usage, too_deep};
use super::{ContentError, MAX_DEPTH};

/// Parses YAML documents or a stream of JSON values. An empty document is `null`.
pub fn documents(text: &str) -> Result<Vec<Value>, ContentError> {
    if let Some(values) = json_stream(text) {
        return Ok(values);
    }
    refuse_runaway_brackets(text)?;
    let used = Usage::default();
    serde_yaml::Deserializer::from_str(text)
        .map(|document| Builder::new(&used).deserialize(document))
        .collect::<Result<_, _>>()
        .map_err(|error| ContentError::Syntax(explain(&error, text)))
}

/// YAML parsers take neither several JSON values in a row nor JSON's surrogate pairs.
fn json_stream(text: &str) -> Option<Vec<Value>> {
    if !text.trim_start().starts_with(['{', '[']) {
        return None;
    }
    let used = Usage::default();
    let mut parser = serde_json::Deserializer::from_str(text);
    let mut values = Vec::new();
    while parser.end().is_err() {
        values.push(Builder::new(&used).deserialize(&mut parser).ok()?);
    }
    Some(values)
}

/// The parser reads a whole document before [`Builder`] sees any of it, in time that is quadratic
/// in the number of open brackets. This count takes in quoted brackets too, hence the margin.
fn refuse_runaway_brackets(text: &str) -> Result<(), ContentError> {
    let mut open = 0_usize;
    for (index, line) in text.lines().enumerate() {
        for byte in line.bytes() {
            match byte {
                b'[' | b'{' => open += 1,
                b']' | b'}' => open = open.saturating_sub(1),
                _ => {}
            }
            if open > 10 * MAX_DEPTH {
                return Err(ContentError::Syntax(format!(
                    "{} at line {}",
                    too_deep(),
                    index + 1
                )));
            }
        }
    }
    Ok(())
}

/// Adds the likely cause, since the parser speaks of tokens and contexts.
fn explain(error: &serde_yaml::Error, text: &str) -> String {
    let message = error.to_string();
    if message.contains("repetition limit") {
        return "its aliases expand to more than 100 times the size of their document".to_owned();
    }
    // The parser may notice a fault only a line or so after it.
    let read = text
        .lines()
        .take(error.location().map_or(0, |location| location.line()));
    let hint = read.filter_map(|line| match line.trim_start_matches(' ') {
        line if line.starts_with("```") => Some("remove the Markdown fence"),
        line if line.starts_with('\t') => Some("indent with spaces, not tabs"),
        line if line.starts_with("//") => Some("a comment starts with #"),
        line if line.contains('\u{a0}') => Some("replace the no-break spaces with plain ones"),
        _ => None,
    });
    hint.last()
        .map_or(message.clone(), |hint| format!("{message}; {hint}"))
}
