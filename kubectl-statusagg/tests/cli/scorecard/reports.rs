//! Choosing tests, and the three formats.

use super::*;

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
fn text_is_laid_out_as_the_scorecards_and_ends_with_a_summary() {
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
    let summary =
        "\nFAIL   olm-spec-descriptors\n0 passed, 1 failed, 0 with errors, 1 with suggestions\n";
    let rule = "-".repeat(80);
    assert_eq!(
        (run.code, run.stdout),
        (1, format!("{rule}{expected}{rule}{summary}"))
    );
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
