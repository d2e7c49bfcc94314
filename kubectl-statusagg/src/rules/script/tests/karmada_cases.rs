//! Runs the cases that Karmada keeps beside its own scripts, from a checkout of its repository.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs};

use serde::Deserialize;

use super::*;
use crate::rules::script::StatusItem;

const CHECKOUT: &str = "STATUSAGG_KARMADA_CHECKOUT";
const SCRIPTS: &str = "pkg/resourceinterpreter/default/thirdparty/resourcecustomizations";
const ANY_VALUE: &str = "{{EXCLUDE}}";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Case {
    #[serde(default)]
    name: String,
    operation: String,
    desired_obj: Option<Value>,
    observed_obj: Option<Value>,
    status_items: Option<Vec<StatusItem>>,
    #[serde(default)]
    output: Value,
}

impl Case {
    /// The result, and the one that the case expects. `None` for an operation not about status.
    fn run(&self, script: &Script) -> Option<(Result<Value, Error>, Option<Value>)> {
        let (desired, observed) = (self.desired_obj.as_ref(), self.observed_obj.as_ref());
        let object = desired.or(observed).expect("a case has an object");
        let expected = |key| self.output.get(key).cloned();
        Some(match self.operation.as_str() {
            "InterpretStatus" => (
                script.reflect(object, NOW).map(Value::from),
                expected("status"),
            ),
            "InterpretHealth" => (
                script.healthy(object, NOW).map(Value::from),
                expected("healthy"),
            ),
            "AggregateStatus" => {
                let items = self.status_items.as_deref().unwrap_or_default();
                let status = expected("aggregatedStatus").map(|object| object["status"].clone());
                (
                    script.aggregate(object, items, NOW).map(Value::from),
                    status,
                )
            }
            _ => return None,
        })
    }
}

#[derive(Debug, Default)]
struct Tally {
    same: u32,
    different: u32,
    /// The script ran, but the case does not say what it should give.
    without_expectation: u32,
    /// Karmada passes nil or an empty list when no member reports, and we always pass nil.
    different_for_an_empty_list: u32,
    time: Duration,
}

fn matches(expected: &Value, actual: &Value) -> bool {
    match (expected, actual) {
        (Value::String(text), _) if text == ANY_VALUE => true,
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| matches(a, b))
        }
        (Value::Object(a), Value::Object(b)) => a
            .keys()
            .chain(b.keys())
            .all(|key| matches(&expected[key], &actual[key])),
        _ => expected == actual,
    }
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries =
        fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let paths = entries.map(|entry| entry.expect("a readable folder").path());
    let mut files: Vec<_> = paths
        .flat_map(|path| {
            if path.is_dir() {
                files_under(&path)
            } else {
                vec![path]
            }
        })
        .collect();
    files.sort();
    files
}

fn documents(path: &Path) -> Vec<Value> {
    let text = fs::read_to_string(path).expect("a readable file");
    let options =
        serde_saphyr::options! { duplicate_keys: serde_saphyr::DuplicateKeyPolicy::LastWins };
    serde_saphyr::from_multiple_with_options(&text, options)
        .unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

#[test]
#[ignore = "needs STATUSAGG_KARMADA_CHECKOUT"]
fn the_scripts_of_karmada_give_its_results() {
    let checkout =
        env::var_os(CHECKOUT).unwrap_or_else(|| panic!("set {CHECKOUT} to a checkout of Karmada"));
    let mut tallies = BTreeMap::<String, Tally>::new();
    let files = files_under(&Path::new(&checkout).join(SCRIPTS));
    for path in files
        .iter()
        .filter(|path| path.ends_with("customizations.yaml"))
    {
        let script = Script::parse(&documents(path)[0]).expect("the scripts compile");
        for document in files_under(&path.with_file_name("testdata"))
            .iter()
            .flat_map(|file| documents(file))
        {
            let case: Case = serde_json::from_value(document).expect("a case");
            let started = Instant::now();
            let Some((actual, expected)) = case.run(&script) else {
                continue;
            };
            let tally = tallies.entry(case.operation.clone()).or_default();
            tally.time += started.elapsed();
            match (actual, expected) {
                (Ok(_), None) => tally.without_expectation += 1,
                (Ok(actual), Some(expected)) if matches(&expected, &actual) => tally.same += 1,
                (actual, expected) => {
                    if actual.is_ok() && case.status_items.as_ref().is_some_and(Vec::is_empty) {
                        tally.different_for_an_empty_list += 1;
                    } else {
                        tally.different += 1;
                    }
                    let actual =
                        actual.map_or_else(|error| error.to_string(), |value| value.to_string());
                    println!(
                        "{}: {}\n  expected {}\n  got      {actual}",
                        script.kind.kind,
                        case.name,
                        Value::from(expected)
                    );
                }
            }
        }
    }
    for (operation, tally) in &tallies {
        println!("{operation}: {tally:?}");
    }
    assert_eq!(tallies.len(), 3, "each operation has cases");
    assert!(
        tallies.values().all(|tally| tally.different == 0),
        "some cases differ"
    );
}
