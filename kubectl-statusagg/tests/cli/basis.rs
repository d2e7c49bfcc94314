//! What a verdict rests on, as `describe`, `manifests rules` and the manual tell it.

use serde_json::{Value, json};

use crate::{
    Folder,
    common::yaml,
    run,
    verdicts::{conditions, pair, saying},
    workloads::object,
};

#[test]
fn describe_gives_each_members_basis_and_sign() {
    for (type_, status, expected) in [
        (
            "example.com/v1/Database",
            "phase: Running",
            ["convention", "status.phase is Running"],
        ),
        (
            "example.com/v1/Database",
            &saying("Ready=True DiskError=True"),
            ["convention", "DiskError=True"],
        ),
        (
            "v1/PersistentVolume",
            "phase: Failed",
            ["rule", "status.?phase.orValue('') == 'Failed'"],
        ),
        ("v1/Node", &saying("Ready=True"), ["rule", "Ready=True"]),
    ] {
        let described = pair(type_, "{}", status, status)
            .run("describe")
            .exits(0)
            .json();
        let member = &described["items"][0]["members"][0];
        assert_eq!([&member["basis"], &member["sign"]], expected, "{status}");
    }
}

#[test]
fn a_condition_that_a_check_overrules_is_a_note_and_not_abnormal() {
    let done = json!({"phase": "Succeeded", "conditions": conditions("Ready=False/PodCompleted")});
    let pod = object("v1/Pod", "{}", &done.to_string()).to_string();
    let folder = Folder::with(&[("pod.json", &pod)]);
    let tree = folder.run("describe --local -f pod.json").exits(0);
    assert!(!tree.stdout.contains("Failing"), "{}", tree.stdout);
    tree.prints(": Healthy\n        note: Ready=False PodCompleted\n");
    let json = folder
        .run("describe --local -f pod.json -o json")
        .exits(0)
        .json();
    let claim = &json["items"][0]["members"][0]["reports"][0]["conditions"][0];
    assert_eq!(
        [&claim["abnormal"], &claim["notice"]],
        [&Value::Null, &Value::Bool(true)]
    );
}

#[test]
fn the_library_is_listed_and_printed_with_no_hub() {
    let listing = run("manifests rules").exits(0).stdout;
    let rows: Vec<String> = (listing
        .lines()
        .map(|row| Vec::from_iter(row.split_whitespace()).join(" ")))
    .collect();
    for row in [
        "argo-rollouts Rollout argoproj.io rule",
        "crossplane * *.crossplane.io rule",
        "contour HTTPProxy projectcontour.io convention",
    ] {
        assert!(
            rows.iter().any(|it| it == row),
            "{row} is not in\n{listing}"
        );
    }
    run("manifests rules rollouts.argoproj.io")
        .exits(0)
        .prints("Healthy: goal");
}

#[test]
fn the_manual_has_the_well_known_types() {
    fn lists<'a>(value: &'a Value, found: &mut Vec<&'a Vec<Value>>) {
        match value {
            Value::Object(named) => named.values().for_each(|it| lists(it, found)),
            Value::Array(words) => found.push(words),
            _ => panic!("{value} is not a list"),
        }
    }
    let vocabulary = yaml(include_str!("../../src/rules/conventions/vocabulary.yaml"));
    let page = std::fs::read_to_string(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../docs/reference/conventions.md"
    ))
    .unwrap();
    let mut found = Vec::new();
    lists(&vocabulary["types"], &mut found);
    for words in found {
        let cell = Vec::from_iter(words.iter().map(|word| word.as_str().unwrap())).join(", ");
        assert!(
            page.contains(&format!("| {cell} |")),
            "docs/reference/conventions.md lacks the cell: {cell}"
        );
    }
}
