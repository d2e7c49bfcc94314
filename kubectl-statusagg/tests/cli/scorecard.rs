//! `scorecard` on a bundle's files.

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
        let files = kubectl_statusagg::input::files_recursive(source).unwrap();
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
fn bundle_validation_names_the_file_and_the_field() {
    let convert = "OwnNamespace, supported: true}\n  webhookdefinitions: [{conversionCRDs: [queues.example.com]}]";
    for (file, from, to, expected) in [
        (
            ANNOTATIONS,
            "registry+v1",
            "plain",
            "mediatype.v1 must be registry+v1",
        ),
        (
            ANNOTATIONS,
            "bundle.package",
            "bundle.pack",
            "package.v1 is missing",
        ),
        (ANNOTATIONS, "stable", "''", "channels.v1 is empty"),
        (
            ANNOTATIONS,
            "annotations:",
            "labels:",
            "no `annotations` found",
        ),
        (CSV, "displayName", "title", "spec.displayName is missing"),
        (
            CSV,
            "strategy: deployment",
            "",
            "spec.install.strategy is missing",
        ),
        (
            CSV,
            "queue-operator.v1",
            "Queue_Operator.v1",
            "must be a lowercase DNS name",
        ),
        (
            CSV,
            "version: 1.0.0",
            "version: v1",
            "is not a semantic version",
        ),
        (CSV, "1.30.0", "1.30", "spec.minKubeVersion 1.3 is not"),
        (
            CSV,
            "supported: true",
            "supported: false",
            "none of spec.installModes",
        ),
        (
            CSV,
            "OwnNamespace, supported: false}",
            convert,
            "only the install mode AllNamespaces",
        ),
        (
            CSV,
            "  annotations:",
            "  annotations:\n    olm.skiprange: <1.0.0",
            "must be spelled olm.skipRange",
        ),
        (
            CSV,
            "  install:",
            "  relatedImages: [{image: a b}]\n  install:",
            "relatedImages[0].image",
        ),
        (
            CSV,
            "name: queues.example.com",
            "name: queues.example.org",
            "no CRD in the bundle defines it",
        ),
        (
            CRD,
            "kind: Queue,",
            "kind: Topic,",
            "owns no version of this CRD",
        ),
        (CRD, "plural: queues", "plural: qs", "metadata.name must be"),
        (
            CRD,
            "scope: Namespaced",
            "scope: Global",
            "spec.scope must be",
        ),
        (
            CRD,
            "storage: true",
            "storage: false",
            "exactly one of spec.versions",
        ),
    ] {
        let bundle = Bundle::new().edit(file, from, to);
        let errors =
            bundle.results(&["-l", "test=olm-bundle-validation-test"])[0]["errors"].clone();
        let name = file.rsplit('/').next().unwrap();
        let mut messages = errors
            .as_array()
            .expect(expected)
            .iter()
            .map(|error| error.as_str().unwrap());
        assert!(
            messages.any(|error| error.contains(name) && error.contains(expected)),
            "{errors} lacks {expected:?}"
        );
    }
}

#[test]
fn a_file_that_olm_would_refuse_fails_bundle_validation() {
    let account =
        "{apiVersion: v1, kind: ServiceAccount, metadata: {name: queue-operator}}".to_owned();
    for (file, content, expected) in [
        (
            "manifests/again.yaml",
            Bundle::new().read(CRD),
            "is defined a second time",
        ),
        (
            "manifests/z.yaml",
            Bundle::new().read(CSV),
            "z.yaml:1: a second ClusterServiceVersion",
        ),
        (
            "manifests/account.yaml",
            account,
            "OLM creates the ServiceAccount",
        ),
        (
            "manifests/.DS_Store",
            String::new(),
            ".DS_Store: OLM allows no folder or hidden file",
        ),
        (
            "manifests/more/a.yaml",
            String::new(),
            "more: OLM allows no folder",
        ),
        (CSV, "# to do\n".to_owned(), "it holds no object"),
        (
            "metadata/dependencies.yaml",
            "dependencies: [{type: olm.gvk}]".to_owned(),
            "has no value.group",
        ),
    ] {
        Bundle::new()
            .write(file, content)
            .assert_says("olm-bundle-validation", "errors", expected);
    }
}

#[test]
fn manifests_that_do_not_fit_a_config_map_fail_bundle_validation() {
    let states = std::iter::successors(Some(1_u64), |n| {
        Some(n.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1))
    });
    let noise: String = states
        .take(250_000)
        .map(|n| format!("{:08x}", n >> 32))
        .collect();
    let with = |data: &str| {
        let map = format!(
            "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: a}}, data: {{a: x{data}}}}}"
        );
        Bundle::new().write("manifests/map.yaml", map)
    };
    with(&noise).assert_says("olm-bundle-validation", "errors", "OLM's limit is 1024");
    with(&"a".repeat(noise.len())).assert_says("olm-bundle-validation", "state", "pass");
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

#[test]
fn selectors_choose_tests_and_choosing_none_fails() {
    let bundle = Bundle::new();
    assert_eq!(bundle.results(&["-l", "suite=olm"]).len(), 5);
    assert_eq!(
        bundle
            .results(&["-l", "suite in (olm,basic),test!=olm-spec-descriptors-test"])
            .len(),
        5
    );
    let run = bundle.run(&["-l", "suite=none"]);
    assert_eq!((run.code, run.stdout.as_str()), (1, "0 tests selected\n"));
}

const TWO_TESTS: &str = "
stages:
- tests:
  - {image: example.com/test:v1, entrypoint: [scorecard-test, olm-crds-have-resources], labels: {test: mine}}
  - {image: example.com/custom:v1, entrypoint: [custom, soak], labels: {test: soak}}
";

#[test]
fn the_configuration_decides_the_tests_and_a_custom_one_is_named_as_skipped() {
    let bundle = Bundle::new().write(CONFIG, TWO_TESTS);
    let run = bundle.run(&["--list", "-o", "json"]);
    assert_eq!(
        run.json(),
        json!({"apiVersion": "scorecard.operatorframework.io/v1alpha3", "kind": "TestList", "items": [{
            "apiVersion": "scorecard.operatorframework.io/v1alpha3",
            "kind": "Test",
            "spec": {
                "image": "example.com/test:v1",
                "entrypoint": ["scorecard-test", "olm-crds-have-resources"],
                "labels": {"test": "mine"},
            },
            "status": {},
        }]})
    );
    assert!(run.stderr.contains("skipped soak"), "{}", run.stderr);
    assert_eq!(bundle.run(&["-l", "test=soak"]).code, 1);
}

#[test]
fn text_is_laid_out_as_the_scorecards() {
    let bundle = Bundle::new().write(CONFIG, TWO_TESTS).edit(
        CONFIG,
        "olm-crds-have-resources",
        "olm-spec-descriptors",
    );
    let run = bundle.edit(CSV, "{path: partitions}", "").run(&[]);
    let expected = "
Image:      example.com/test:v1
Entrypoint: [scorecard-test olm-spec-descriptors]
Labels:
\t\"test\":\"mine\"
Results:
\tName: olm-spec-descriptors
\tState: fail

\tSuggestions:
\t\tadd `path: partitions` to the specDescriptors of queues.example.com
\tErrors:
\t\tspec.partitions of Queue/orders has no descriptor
\tLog:
\t\tClusterServiceVersion: queue-operator.v1.0.0
\t\tExamples in alm-examples: 1
\t\tNot checked: nested fields, and fields that no example has


";
    assert_eq!((run.code, run.stdout), (1, "-".repeat(80) + expected));
}

#[test]
fn xunit_has_a_suite_for_each_test_and_counts_failures_and_errors() {
    let xml = Bundle::new()
        .edit(CSV, "}]\nspec:", "}\nspec:")
        .run(&["-o", "xunit"])
        .stdout;
    for expected in [
        r#"<testsuites name="scorecard" tests="6""#,
        r#"failures="2" errors="3""#,
        r#"<testsuite name="basic-check-spec-test""#,
        r#"<property name="spec.entrypoint" value="scorecard-test basic-check-spec"/>"#,
        r#"<testcase name="basic-check-spec""#,
    ] {
        assert!(xml.contains(expected), "{xml} lacks {expected}");
    }
    assert_eq!(
        (
            xml.matches("<failure ").count(),
            xml.matches("<error ").count()
        ),
        (2, 3)
    );
}

#[test]
fn text_from_a_bundle_is_neither_an_escape_sequence_nor_markup() {
    let hostile = r#""<b>\u001b[2J\u009b\uffff]]>""#;
    let bundle = Bundle::new()
        .write(
            CONFIG,
            TWO_TESTS.replace("mine", hostile).replace("soak", hostile),
        )
        .edit(CONFIG, "olm-crds-have-resources", "olm-spec-descriptors")
        .edit(CSV, r#""partitions""#, hostile);
    for format in ["text", "json", "xunit"] {
        let run = bundle.run(&["-o", format]);
        assert!(run.stdout.contains("[2J") && run.stderr.contains("[2J"));
        assert!(!(run.stdout + &run.stderr).contains(['\u{1b}', '\u{9b}']));
    }
    let xml = bundle.run(&["-o", "xunit"]).stdout;
    assert!(
        xml.contains("&lt;b&gt;") && !xml.contains("<b>") && !xml.contains('\u{ffff}'),
        "{xml}"
    );
}

mod upstream {
    use super::*;

    fn bundle(name: &str) -> Bundle {
        Bundle::copy_of(&upstream("bundles").join(name))
    }

    #[test]
    #[ignore = "needs STATUSAGG_UPSTREAM"]
    fn the_operator_sdks_bundles_pass() {
        for name in ["memcached-go", "scorecard-testdata"] {
            assert_eq!(
                bundle(name).states(),
                "pass pass pass pass pass pass",
                "{name}"
            );
        }
    }

    #[test]
    #[ignore = "needs STATUSAGG_UPSTREAM"]
    fn without_status_descriptors_the_test_data_fails_that_test_alone() {
        let bundle = bundle("scorecard-testdata");
        let file = "manifests/memcached-operator.clusterserviceversion.yaml";
        let mut csv = kubectl_statusagg::input::read(&bundle.path(file))
            .unwrap()
            .remove(0)
            .value;
        let owned = csv["spec"]["customresourcedefinitions"]["owned"][0]
            .as_object_mut()
            .unwrap();
        owned.remove("statusDescriptors").unwrap();
        assert_eq!(
            bundle.write(file, csv.to_string()).states(),
            "pass pass pass pass pass fail"
        );
    }
}
