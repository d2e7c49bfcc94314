//! `-o json` and `-o yaml`: `{items: [...]}`, written an item at a time.

use super::{Item, View};
use crate::api::{text, yaml};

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
                text::escape(&json, text::is_unprintable).replace('\n', "\n    ")
            }
            Syntax::Yaml => yaml::to_yaml(&[item])?,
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

/// One item as a line of JSON, with its newline.
pub fn json_line(item: &Item) -> serde_json::Result<String> {
    Ok(text::escape(&serde_json::to_string(item)?, text::is_unprintable) + "\n")
}
