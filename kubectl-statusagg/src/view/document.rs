//! `-o json` and `-o yaml`: `{items: [...]}`, written an item at a time.

use std::fmt::Write;

use super::{Item, View};
use crate::{input, model::text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Json,
    Yaml,
}

/// One document that lists every item.
#[derive(Debug)]
pub struct Document {
    syntax: Syntax,
    is_open: bool,
}

impl Document {
    pub fn new(syntax: Syntax) -> Self {
        Self {
            syntax,
            is_open: false,
        }
    }
}

impl View for Document {
    fn add(&mut self, item: &Item) -> anyhow::Result<String> {
        let lead = match (self.syntax, std::mem::replace(&mut self.is_open, true)) {
            (Syntax::Json, false) => "{\n  \"items\": [\n    ",
            (Syntax::Json, true) => ",\n    ",
            (Syntax::Yaml, false) => "items:\n",
            (Syntax::Yaml, true) => "",
        };
        let body = match self.syntax {
            Syntax::Json => {
                let json = serde_json::to_string_pretty(item)?;
                escape(&json, text::is_unprintable).replace('\n', "\n    ")
            }
            Syntax::Yaml => yaml_item(item)?,
        };
        Ok(format!("{lead}{body}"))
    }

    fn finish(&mut self) -> anyhow::Result<String> {
        let end = match (self.syntax, self.is_open) {
            (Syntax::Json, true) => "\n  ]\n}\n",
            (Syntax::Json, false) => "{\n  \"items\": []\n}\n",
            (Syntax::Yaml, true) => "",
            (Syntax::Yaml, false) => "items: []\n",
        };
        Ok(end.to_owned())
    }
}

fn yaml_item(item: &Item) -> anyhow::Result<String> {
    let yaml = input::to_yaml(&[item])?;
    // The writer does not escape the characters that reorder text. JSON is YAML too, and can.
    Ok(
        match yaml.contains(|c| c != '\n' && text::is_unprintable(c)) {
            true => format!("- {}", json_line(item)?),
            false => yaml,
        },
    )
}

/// One item as a line of JSON, with its newline.
pub fn json_line(item: &Item) -> serde_json::Result<String> {
    Ok(escape(&serde_json::to_string(item)?, text::is_unprintable) + "\n")
}

/// The same JSON, with more characters escaped than JSON asks for. They can only be in strings.
pub(super) fn escape(json: &str, is_unsafe: impl Fn(char) -> bool) -> String {
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if c != '\n' && is_unsafe(c) {
            let _ = write!(escaped, "\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped
}
