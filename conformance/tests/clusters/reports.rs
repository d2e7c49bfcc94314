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
        .says("=== mine/b-fails\ncases/b-fails.yaml\nstep 3 (expect): configmap/note on hub is not as expected\n")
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

#[test]
fn with_no_controller_the_whole_controller_suite_fails() {
    let ran = run_on_shared(
        &Folder::new(),
        "-l suite=controller --set gatewayClass=nobody --timeout 200ms -o json",
    )
    .exits(1);
    let states = states(&ran);
    assert!(
        states.len() >= 10 && states.iter().all(|state| state.ends_with(" fail")),
        "{states:?}"
    );
}
