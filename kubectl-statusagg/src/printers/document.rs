//! The formats for programs, which are written an item at a time.

use super::{Item, View};
use crate::api::{text, yaml};

/// `-o json`: `{"items": [...]}`.
#[derive(Debug, Default)]
pub struct JsonList {
    is_open: bool,
}

impl View for JsonList {
    fn add(&mut self, item: &Item) -> anyhow::Result<String> {
        let lead = match std::mem::replace(&mut self.is_open, true) {
            true => ",",
            false => "{\n  \"items\": [",
        };
        let json = text::escape(&serde_json::to_string_pretty(item)?);
        Ok(format!("{lead}\n    {}", json.replace('\n', "\n    ")))
    }

    fn flush(&mut self) -> anyhow::Result<String> {
        Ok(match self.is_open {
            true => "\n  ]\n}\n".to_owned(),
            false => "{\n  \"items\": []\n}\n".to_owned(),
        })
    }
}

/// `-o yaml`: `items: [...]`.
#[derive(Debug, Default)]
pub struct YamlList {
    is_open: bool,
}

impl View for YamlList {
    fn add(&mut self, item: &Item) -> anyhow::Result<String> {
        let was_open = std::mem::replace(&mut self.is_open, true);
        let lead = if was_open { "" } else { "items:\n" };
        Ok(format!("{lead}{}", yaml::to_yaml(&[item])?))
    }

    fn flush(&mut self) -> anyhow::Result<String> {
        Ok(if self.is_open { "" } else { "items: []\n" }.to_owned())
    }
}

/// `-o json` in a watch: a line each.
#[derive(Debug)]
pub struct JsonLines;

impl View for JsonLines {
    fn add(&mut self, item: &Item) -> anyhow::Result<String> {
        Ok(text::json_line(item)?)
    }
}

/// `-o name`: a line each, as kubectl takes them.
#[derive(Debug)]
pub struct Names;

impl View for Names {
    fn add(&mut self, item: &Item) -> anyhow::Result<String> {
        let name = format!("{}/{}", item.group_kind, item.name);
        Ok(text::printable(&name) + "\n")
    }
}
