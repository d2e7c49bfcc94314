//! Where in its file a scenario is, so that an error can give a line.

use std::sync::Arc;

use serde_json::Value;

use crate::input::{self, ContentError, Segment};

/// The place of one scenario in a text.
#[derive(Debug, Clone)]
pub struct Origin {
    text: Arc<str>,
    document: usize,
    /// The way to the scenario, if it is an item of a list.
    prefix: Vec<Segment>,
}

impl Origin {
    /// Of a whole document.
    pub fn new(text: &str, document: usize) -> Self {
        Self {
            text: text.into(),
            document,
            prefix: Vec::new(),
        }
    }

    /// The line of a path that starts at the scenario. The text is parsed again, so ask only for an error.
    pub fn line_of(&self, path: &[Segment]) -> Option<usize> {
        input::line_of(&self.text, self.document, &[&self.prefix, path].concat())
    }
}

/// The scenarios among the documents of `text` and the items of its lists.
pub fn scenarios_in(text: &str) -> Result<Vec<(Value, Origin)>, ContentError> {
    let shared: Arc<str> = text.into();
    let mut found = Vec::new();
    for (document, value) in input::documents(text)?.into_iter().enumerate() {
        let (is_array, is_single) = (value.is_array(), is_scenario(&value));
        for (index, item) in input::open_list(value).into_iter().enumerate() {
            let prefix = match (is_single, is_array) {
                (true, _) => Vec::new(),
                (_, true) => vec![Segment::Index(index)],
                _ => vec![Segment::key("items"), Segment::Index(index)],
            };
            let text = Arc::clone(&shared);
            found.push((
                item,
                Origin {
                    text,
                    document,
                    prefix,
                },
            ));
        }
    }
    found.retain(|(value, _)| is_scenario(value));
    Ok(found)
}

/// A scenario with a misspelt kind must be reported, not passed over.
fn is_scenario(value: &Value) -> bool {
    let ours = value["apiVersion"]
        .as_str()
        .is_none_or(|version| version.starts_with("statusagg.io"));
    value["kind"] == "Scenario" || (ours && value.pointer("/spec/steps").is_some())
}
