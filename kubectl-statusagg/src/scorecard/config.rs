//! The scorecard's `config.yaml`: which tests there are, and their labels.

use std::{collections::BTreeMap, path::Path};

use anyhow::{anyhow, bail};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{BUILT_IN, Bundle};
use crate::{
    api::{Selector, text::printable},
    files::{self, Document},
};

/// The program in the scorecard's test image.
pub(super) const PROGRAM: &str = "scorecard-test";

/// One test of a configuration.
#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct TestSpec {
    pub image: String,
    #[serde(rename = "uniqueID", skip_serializing_if = "Option::is_none")]
    pub unique_id: Option<String>,
    pub entrypoint: Vec<String>,
    pub labels: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub storage: Value,
}

#[derive(Deserialize)]
struct Configuration {
    stages: Vec<Stage>,
}

#[derive(Deserialize)]
struct Stage {
    tests: Option<Vec<TestSpec>>,
}

impl TestSpec {
    /// The entry that the Operator SDK generates for the test `name`, less the image.
    pub(super) fn standard(name: &str) -> Self {
        let suite = name.split('-').next().unwrap_or(name);
        let labels = [("suite", suite), ("test", &format!("{name}-test"))];
        Self {
            entrypoint: vec![PROGRAM.to_owned(), name.to_owned()],
            labels: labels.map(|(name, it)| (name.into(), it.into())).into(),
            ..Self::default()
        }
    }

    pub fn is_selected_by(&self, selector: &Selector) -> bool {
        selector.matches(&json!(self.labels))
    }

    /// Its `test` label, or else the nearest thing to a name that it has.
    pub fn name(&self) -> &str {
        let label = self.labels.get("test");
        label.or(self.entrypoint.last()).unwrap_or(&self.image)
    }
}

/// The tests in `file`, else in the bundle's own configuration, else the six built-in ones.
pub fn configured_tests(bundle: &Bundle, file: Option<&Path>) -> anyhow::Result<Vec<TestSpec>> {
    let folder = bundle.folder("test.config.v1", "tests/scorecard");
    let own = folder.join("config.yaml");
    let Some(file) = file.or(own.exists().then_some(own.as_path())) else {
        return Ok(BUILT_IN.map(|(name, _)| TestSpec::standard(name)).into());
    };
    let Ok([Document { value, origin, .. }]) = <[_; 1]>::try_from(files::read_values(file)?) else {
        let file = file.display();
        bail!("{file}: not a scorecard configuration: expected exactly one document");
    };
    let Configuration { stages } = serde_json::from_value(made_printable(value))
        .map_err(|error| anyhow!("{origin}: not a scorecard configuration: {error}"))?;
    let tests = stages.into_iter().filter_map(|stage| stage.tests);
    Ok(tests.flatten().collect())
}

/// Every report repeats the configuration's entries.
fn made_printable(value: Value) -> Value {
    match value {
        Value::String(text) => printable(&text).into(),
        Value::Array(items) => items.into_iter().map(made_printable).collect(),
        Value::Object(fields) => fields
            .into_iter()
            .map(|(name, value)| (printable(&name), made_printable(value)))
            .collect(),
        other => other,
    }
}
