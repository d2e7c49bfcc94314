//! `new`, `validate`, `list` and `schema`.

use crate::common::{Folder, Ran};

#[test]
fn new_writes_a_valid_scenario_and_never_overwrites() {
    let folder = Folder::new();
    folder.run("new cases/my-case --suite mine").exits(0);
    folder
        .run("validate cases")
        .exits(0)
        .says("mine/my-case is valid");
    folder.run("new cases/my-case.yaml").exits(2).says("exists");
    folder.run("new My_Case").exits(2).says("lowercase");
}

#[test]
fn the_built_in_scenarios_are_there_outside_a_checkout() {
    let folder = Folder::new();
    folder
        .run("validate")
        .exits(0)
        .says("operator/operator-writes-status is valid");
    let listed = folder.run("list -l test=policy-recovers").exits(0).stdout;
    let row = listed.lines().nth(1).unwrap();
    assert!(
        row.starts_with("policy-recovers   suite=policies   Once the failing edge"),
        "{listed}"
    );
    assert_eq!(listed.lines().count(), 2);
}

#[test]
fn a_built_in_suite_and_a_folder_are_selected_together() {
    let folder = Folder::new();
    folder.run("new cases/my-case").exits(0);
    let listed = folder.run("list --suite operator cases").exits(0).stdout;
    assert!(listed.contains("operator-writes-status ") && listed.contains("my-case "));
    assert_eq!(listed.lines().count(), 1 + 18 + 1);
}

#[test]
fn validate_warns_of_a_scenario_that_asserts_nothing_and_of_an_unknown_variable() {
    let folder = Folder::new();
    folder.write(
        "note.yaml",
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: '${colour}'}}",
    );
    folder.write(
        "case.yaml",
        crate::common::scenario("\n  steps: [{apply: {file: note.yaml}}]"),
    );
    assert_eq!(
        folder
            .run("validate case.yaml --set colour=teal --set color=red")
            .exits(0)
            .stderr,
        "warning: --set color: no selected scenario has this variable; the nearest is `colour`\n\
         warning: case: the scenario asserts nothing; add a step such as `expect`\n"
    );
}

#[test]
fn a_misspelt_variable_is_an_error() {
    let folder = Folder::new();
    folder.write(
        "cr.yaml",
        "{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}",
    );
    folder
        .run("run --suite operator --provider local --set cr=cr.yaml --set raedy=Ready")
        .exits(2)
        .says("--set raedy: no such variable; did you mean `ready`?");
}

#[test]
fn every_controller_scenario_names_its_features_and_rule_and_the_manual_counts_the_counterparts() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../scenarios/controller");
    let mut counterparts = std::collections::BTreeSet::new();
    for draft in statusagg_conformance::scenario::find(&[folder]) {
        let title = draft.unwrap().title;
        assert!(
            !title.features.is_empty() && title.rule.is_some(),
            "{}",
            title.name
        );
        for line in title.source.text().unwrap().lines() {
            let listed = line
                .trim()
                .strip_prefix("counterparts: ")
                .unwrap_or_default();
            counterparts.extend(
                listed
                    .split(['[', ']', ',', ' '])
                    .filter(|name| !name.is_empty())
                    .map(str::to_owned),
            );
        }
    }
    assert_eq!(counterparts.len(), 75);
    assert!(
        include_str!("../../../docs/guides/test-a-gateway-controller.md")
            .contains("All 75 have a counterpart")
    );
}

#[test]
fn the_schema_has_every_way_to_write_a_step() {
    let schema = Folder::new().run("schema").exits(0).json();
    let step = &schema["properties"]["spec"]["properties"]["steps"]["items"];
    assert_eq!(step["additionalProperties"], false);
    for field in ["cluster", "clusters", "timeout", "object", "status", "for"] {
        assert!(
            step["properties"]["expect"]["properties"][field].is_object(),
            "{field}"
        );
    }
}

/// The files are the suite `operator` of commit 09b28c4, and are never made anew.
#[test]
fn the_scenarios_that_a_release_shipped_still_open() {
    let folder = Folder::new();
    let released = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/offline/released");
    let ran = Ran::of(folder.command("validate").arg(released)).exits(0);
    assert_eq!(ran.stdout.matches(" is valid\n").count(), 17);
}

#[test]
fn the_scenarios_in_the_manual_are_valid() {
    let page = include_str!("../../../docs/guides/write-a-scenario.md");
    let blocks = page
        .split("```yaml\n")
        .skip(1)
        .filter_map(|rest| rest.split("```").next());
    let scenarios: Vec<_> = blocks
        .filter(|block| block.contains("kind: Scenario"))
        .collect();
    assert!(!scenarios.is_empty());
    let folder = Folder::new();
    folder.write("manual.yaml", scenarios.join("---\n"));
    folder.run("validate manual.yaml").exits(0);
}
