//! `scorecard` on a bundle's files.

mod reports;
mod upstream;
mod validation;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::common::{Ran, plugin, upstream};

const CSV: &str = "manifests/queue-operator.clusterserviceversion.yaml";
const CRD: &str = "manifests/queues.yaml";
const ANNOTATIONS: &str = "metadata/annotations.yaml";
const CONFIG: &str = "tests/scorecard/config.yaml";

/// A copy of a bundle that a test may break.
struct Bundle(TempDir);

impl Bundle {
    fn new() -> Self {
        Self::copy_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/bundle"))
    }

    fn copy_of(source: &Path) -> Self {
        let files = kubectl_statusagg::files::files_recursive(source).unwrap();
        files.iter().fold(
            Self(TempDir::with_prefix("mön bundle").unwrap()),
            |bundle, file| {
                bundle.write(file.strip_prefix(source).unwrap(), fs::read(file).unwrap())
            },
        )
    }

    fn path(&self, file: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(file)
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    fn write(self, file: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Self {
        let path = self.path(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    #[track_caller]
    fn edit(self, file: &str, from: &str, to: &str) -> Self {
        let text = self.read(file);
        assert!(text.contains(from), "{file} has no {from:?}");
        self.write(file, text.replace(from, to))
    }

    fn run(&self, args: &[&str]) -> Ran {
        Ran::of(plugin().arg("scorecard").arg(self.0.path()).args(args))
    }

    /// Each test's result, once the exit code is seen to agree with them.
    fn results(&self, args: &[&str]) -> Vec<Value> {
        let run = self.run(&[args, &["-o", "json"]].concat());
        let list = run.json();
        let tests = list["items"].as_array().unwrap().iter();
        let results: Vec<Value> = tests
            .map(|test| test["status"]["results"][0].clone())
            .collect();
        assert_eq!(
            run.code,
            i32::from(results.iter().any(|result| result["state"] != "pass"))
        );
        results
    }

    /// The six states, in the scorecard's order.
    fn states(&self) -> String {
        self.results(&[])
            .iter()
            .map(|result| result["state"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[track_caller]
    fn assert_says(&self, test: &str, part: &str, expected: &str) {
        let said = self.results(&["-l", &format!("test={test}-test")])[0][part].to_string();
        assert!(said.contains(expected), "{said} lacks {expected:?}");
    }
}

#[test]
fn a_sound_bundle_passes_the_six_tests_without_suggestions() {
    let results = Bundle::new().results(&[]);
    let names: Vec<_> = results
        .iter()
        .map(|result| result["name"].as_str().unwrap())
        .collect();
    assert_eq!(
        names,
        [
            "basic-check-spec",
            "olm-bundle-validation",
            "olm-crds-have-validation",
            "olm-crds-have-resources",
            "olm-spec-descriptors",
            "olm-status-descriptors",
        ]
    );
    for result in &results {
        assert_eq!(
            (&result["state"], &result["suggestions"]),
            (&json!("pass"), &Value::Null),
            "{result}"
        );
    }
    assert!(
        results[1..]
            .iter()
            .all(|result| result["log"].as_str().unwrap().contains("Not checked"))
    );
}

#[test]
fn each_fault_gets_the_scorecards_verdicts() {
    for (file, from, to, states) in [
        (
            CSV,
            "}]\nspec:",
            "}\nspec:",
            "fail fail error pass error error",
        ),
        (
            CSV,
            r#""kind": "Queue","#,
            "",
            "fail fail error pass error error",
        ),
        (
            CSV,
            r#""spec": {"partitions": 3},"#,
            "",
            "pass pass pass pass fail pass",
        ),
        (
            CSV,
            r#"{"partitions": 3}"#,
            "7",
            "pass pass pass pass fail pass",
        ),
        (
            CSV,
            r#""example.com/v1""#,
            r#""example.com/v2""#,
            "pass fail pass pass fail fail",
        ),
        (
            CRD,
            "partitions:",
            "shards:",
            "pass pass fail pass pass pass",
        ),
        (CRD, "phase:", "stage:", "pass pass fail pass pass pass"),
        (
            CSV,
            "[{kind: StatefulSet, version: v1}]",
            "[]",
            "pass pass pass fail pass pass",
        ),
        (
            CSV,
            "{path: partitions}",
            "{path: spec.partitions}",
            "pass pass pass pass fail pass",
        ),
        (
            CSV,
            "statusDescriptors",
            "actionDescriptors",
            "pass pass pass pass pass fail",
        ),
        (
            CSV,
            "{path: phase}",
            "{path: other}",
            "pass pass pass pass pass pass",
        ),
        (
            CSV,
            "alm-examples",
            "notes",
            "pass pass pass pass pass pass",
        ),
    ] {
        assert_eq!(
            Bundle::new().edit(file, from, to).states(),
            states,
            "{from} -> {to}"
        );
    }
}

#[test]
fn an_example_without_status_gets_a_suggestion_and_no_failure() {
    for status in ["{}", "null"] {
        let bundle = Bundle::new()
            .edit(CSV, r#"{"phase": "Running"}"#, status)
            .edit(CSV, "statusDescriptors", "unused");
        assert_eq!(bundle.states(), "pass pass pass pass pass pass");
        bundle.assert_says(
            "olm-status-descriptors",
            "suggestions",
            "add a status to Queue/orders",
        );
    }
}

#[test]
fn only_a_v1beta1_crd_has_one_schema_for_all_versions() {
    let bundle = Bundle::new();
    let head = bundle
        .read(CRD)
        .split("    schema:")
        .next()
        .unwrap()
        .to_owned();
    let bundle = bundle.write(
        CRD,
        head + "  validation: {openAPIV3Schema: {type: object}}\n",
    );
    bundle.assert_says("olm-crds-have-validation", "state", "pass");
    bundle.assert_says("olm-crds-have-validation", "suggestions", "add a schema");
    let bundle = bundle.edit(CRD, "k8s.io/v1", "k8s.io/v1beta1");
    assert_eq!(bundle.states(), "pass pass fail pass pass pass");
}

#[test]
fn a_broken_manifest_is_named_and_no_test_passes() {
    let bundle = Bundle::new().edit(CRD, "  group:", "\tgroup:");
    assert_eq!(bundle.states(), "error fail error error error error");
    bundle.assert_says(
        "olm-bundle-validation",
        "errors",
        "queues.yaml:6: invalid YAML",
    );
}

#[test]
fn a_bundle_saved_on_windows_passes() {
    let bundle = [CSV, CRD, ANNOTATIONS]
        .iter()
        .fold(Bundle::new(), |bundle, file| {
            let text = format!("\u{feff}{}", bundle.read(file).replace('\n', "\r\n"));
            bundle.write(
                file,
                text.encode_utf16()
                    .flat_map(u16::to_le_bytes)
                    .collect::<Vec<_>>(),
            )
        });
    assert_eq!(bundle.states(), "pass pass pass pass pass pass");
}

#[test]
fn what_is_no_bundle_or_no_configuration_is_bad_input() {
    for (run, expected) in [
        (Bundle(TempDir::new().unwrap()).run(&[]), "is not a bundle"),
        (
            Bundle::new().write(CONFIG, "stage: []").run(&[]),
            "config.yaml:1: not a scorecard configuration",
        ),
        (
            Bundle::new().run(&["-c", "absent.yaml"]),
            "absent.yaml: cannot read it",
        ),
        (
            Bundle::new().run(&["-l", "suite in (olm"]),
            "not a label requirement",
        ),
        (Bundle::new().run(&["--cr", "queue.yaml"]), "--live"),
        (Bundle::new().run(&["--live"]), "kubeconfig"),
    ] {
        assert_eq!((run.code, run.stdout.as_str()), (2, ""), "{}", run.stderr);
        assert!(run.stderr.contains(expected), "{}", run.stderr);
    }
}
