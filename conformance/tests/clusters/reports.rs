//! One scenario of each outcome, in each form of report.

use crate::common::{Folder, scenario};
use crate::{run_on_shared, states};

const OBJECTS: &str = "{apiVersion: v1, kind: Secret, metadata: {name: key}, stringData: {key: hunter2}}, \
    {apiVersion: v1, kind: ConfigMap, metadata: {name: note, labels: {colour: teal}}}";

fn four_outcomes() -> Folder {
    let folder = Folder::new();
    let expect = |colour| {
        format!(
            "\n  steps:\n  - apply: {{objects: [{OBJECTS}]}}\n  - run: {{args: [go]}}\n  - expect: {{metadata: {{labels: {{colour: {colour}}}}}, timeout: 0s}}"
        )
    };
    for (name, spec) in [
        ("a-passes", expect("teal")),
        ("b-fails", expect("red")),
        (
            "c-breaks",
            "\n  steps: [{delete: {object: gizmo/one}}]".to_owned(),
        ),
        (
            "d-skips",
            "\n  providers: [kind]\n  steps: [{sleep: 0s}]".to_owned(),
        ),
    ] {
        folder.write(
            &format!("cases/{name}.yaml"),
            scenario(&spec).replace(
                "name: case",
                &format!("name: {name}, labels: {{suite: mine}}"),
            ),
        );
    }
    folder.script("plugin", r"printf 'the plugin <spoke>\033\n'");
    folder
}

#[test]
fn a_failure_shows_file_step_paths_diff_and_output_and_saves_the_objects() {
    let folder = four_outcomes();
    run_on_shared(&folder, "cases --plugin plugin --artifacts saved")
        .exits(1)
        .says("=== mine/b-fails\ncases/b-fails.yaml:8\nstep 3 (expect): configmap/note on hub is not as expected\n")
        .says(r#"  metadata.labels.colour: expected "red", found "teal""#)
        .says("-    colour: red\n+    colour: teal\n")
        .says("$ kubectl statusagg go  # step 2\nthe plugin <spoke>")
        .says("1 passed, 1 failed, 1 with errors, 1 skipped");
    let saved = std::fs::read_to_string(folder.path().join("saved/b-fails/hub.yaml")).unwrap();
    assert!(saved.contains("colour: teal") && saved.contains("kind: Secret"));
    assert!(!saved.contains("aHVudGVyMg"), "the Secret's data was saved");
    assert!(!folder.path().join("saved/a-passes").exists());
}

#[test]
fn json_is_a_test_list_without_the_skipped() {
    let ran = run_on_shared(&four_outcomes(), "cases --plugin plugin -o json").exits(1);
    assert_eq!(
        states(&ran),
        ["a-passes pass", "b-fails fail", "c-breaks error"]
    );
    assert_eq!(
        ran.json()["apiVersion"],
        "scorecard.operatorframework.io/v1alpha3"
    );
    assert_eq!(ran.json()["kind"], "TestList");
    assert_eq!(
        ran.json()["items"][2]["status"]["results"][0]["errors"][0],
        "step 1 (delete): hub does not serve gizmo"
    );
    assert!(
        ran.stderr
            .contains("skip   mine/d-skips: not applicable on the provider existing")
    );
}

#[test]
fn junit_counts_each_outcome_and_escapes_output() {
    let xml = run_on_shared(&four_outcomes(), "cases --plugin plugin -o xunit")
        .exits(1)
        .stdout;
    assert!(
        xml.starts_with("<?xml") && xml.ends_with("</testsuites>\n"),
        "{xml}"
    );
    for part in [
        r#"<testsuite name="mine" tests="4""#,
        r#"errors="1""#,
        r#"failures="1""#,
        "<skipped",
        "&lt;spoke&gt;",
    ] {
        assert!(xml.contains(part), "{part} is not in {xml}");
    }
    assert!(!xml.contains('\u{1b}'));
}

#[test]
fn an_unmet_requirement_fails_unless_skips_are_allowed() {
    let folder = four_outcomes();
    folder.write(
        "needs.yaml",
        scenario("\n  requires: [gizmos.example.com]\n  steps: [{sleep: 0s}]"),
    );
    run_on_shared(&folder, "needs.yaml")
        .exits(1)
        .says("FAIL   case")
        .says("hub does not serve gizmos.example.com");
    run_on_shared(
        &folder,
        "needs.yaml cases/a-passes.yaml --plugin plugin --allow-skips",
    )
    .exits(0)
    .says("skip   case");
    // A run that skipped everything has proved nothing.
    run_on_shared(&folder, "needs.yaml --allow-skips").exits(1);
}

/// A broken SHOULD, with markup and an escape sequence in what the cluster says.
fn a_warning() -> Folder {
    let folder = Folder::new();
    let spec = r#"
  features: [HTTPRoute]
  rule: notes should be calm
  steps:
  - apply: {objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: note}, data: {text: "<b>[x](y)\e```"}}]}
  - {expect: {data: {text: calm}}, level: should, timeout: 0s}"#;
    folder.write("case.yaml", scenario(spec));
    folder
}

#[test]
fn a_broken_should_has_its_own_line_in_each_report() {
    let folder = a_warning();
    let line = "case.yaml:9: step 2 (expect): configmap/note on hub is not as expected; data.text: expected";
    let ran = run_on_shared(
        &folder,
        "case.yaml --show-values --report json=json --report junit=xml --report markdown=md",
    )
    .exits(0)
    .says("WARN   case")
    .says(&format!("\nwarning: case: {line}"))
    .says("0 skipped, 1 warning, in");
    let table = "Feature    Passed  Warned  Failed  Not applicable\nHTTPRoute       0       1       0               0\n";
    assert!(ran.stdout.ends_with(table), "{}", ran.stdout);
    assert!(!ran.stdout.contains('\u{1b}'));
    let json: serde_json::Value = serde_json::from_str(&folder.read("json")).unwrap();
    let result = &json["items"][0]["status"]["results"][0];
    assert_eq!(result["state"], "pass");
    assert!(result["suggestions"][0].as_str().unwrap().starts_with(line));
    assert!(
        folder
            .read("xml")
            .contains(&format!("<system-out>warning: {line}"))
    );
    let page = folder.read("md");
    assert!(
        page.contains(r#"found "\<b\>\[x\](y)\\u001b\`\`\`""#),
        "{page}"
    );
    assert!(page.ends_with("| HTTPRoute | 0 | 1 | 0 | 0 |\n"), "{page}");
}

#[test]
fn strict_fails_on_a_warning() {
    run_on_shared(&a_warning(), "case.yaml --show-values --strict -o markdown")
        .exits(1)
        .says("FAIL   case")
        .says("#### case\n\n````text\ncase.yaml:9\n")
        .says("Rule: notes should be calm");
}

#[test]
fn a_scenario_that_asserts_nothing_gets_a_warning() {
    let folder = Folder::new();
    folder.write("case.yaml", scenario("\n  steps: [{sleep: 0s}]"));
    run_on_shared(&folder, "case.yaml")
        .exits(0)
        .says("warning: case: case.yaml: the scenario asserts nothing");
}
