//! `new`, `validate`, `list` and `schema`.

use crate::common::Folder;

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

#[test]
fn the_scenarios_in_the_manual_are_valid() {
    let page = include_str!("../../../docs/scenarios.md");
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
