//! What was written against commit 698a312, or stored with it, keeps working. The files in
//! `tests/data/released` are what that commit printed, and are never made anew.

use std::{fs, path::PathBuf};

use clap::CommandFactory;
use kubectl_statusagg::cmd::Cli;
use serde_json::Value;

use crate::run;

const HUB: &str = "--local -f examples/fleet/hub.yaml";
const MEMBERS: &str = "--member-file examples/fleet/members";

fn released(name: &str) -> String {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/data/released");
    fs::read_to_string(folder.join(name)).unwrap()
}

/// New fields may appear, and words for people may change.
#[track_caller]
fn assert_holds(now: &Value, then: &Value, path: &str) {
    let is_free = ["/settledBy", "/fix", "/lastTransitionTime"]
        .iter()
        .any(|it| path.ends_with(it));
    match (now, then) {
        (Value::Object(_), Value::Object(fields)) => {
            (fields.iter())
                .for_each(|(name, then)| assert_holds(&now[name], then, &format!("{path}/{name}")));
        }
        (Value::Array(now), Value::Array(then)) => {
            assert_eq!(now.len(), then.len(), "{path}");
            now.iter()
                .zip(then)
                .for_each(|(now, then)| assert_holds(now, then, path));
        }
        (Value::String(_), Value::String(_)) if is_free => {}
        _ => assert_eq!(now, then, "{path}"),
    }
}

#[test]
fn every_command_flag_and_value_is_still_taken() {
    let mut root = Cli::command();
    root.build();
    for line in released("flags.txt").lines() {
        let (path, flags) = line.split_once(':').unwrap();
        let command = path
            .split(' ')
            .fold(&root, |it, name| it.find_subcommand(name).expect(path));
        for flag in flags.split_whitespace() {
            let (flag, values) = flag.split_once('=').unwrap_or((flag, ""));
            let is_it = |arg: &&clap::Arg| match flag.strip_prefix("--") {
                Some(long) => arg.get_long() == Some(long),
                None => arg.get_short() == flag.chars().nth(1),
            };
            let arg = command
                .get_arguments()
                .find(is_it)
                .unwrap_or_else(|| panic!("{path} {flag}"));
            for value in values.split_terminator(',') {
                let is_taken = arg
                    .get_possible_values()
                    .iter()
                    .any(|it| it.matches(value, false));
                assert!(is_taken, "{path} {flag} {value}");
            }
        }
    }
}

#[test]
fn every_json_field_and_exit_code_is_still_there_also_with_the_rules_that_it_printed() {
    let rules = "--rules tests/data/released/rules.yaml";
    for (file, arguments, code) in [
        ("get.json", format!("get {HUB}"), 0),
        ("get.json", format!("get {HUB} {rules}"), 0),
        (
            "describe.json",
            format!("describe httproute/checkout {HUB}"),
            0,
        ),
        ("check.json", format!("check {HUB}"), 1),
        ("members.json", "members".to_owned(), 0),
        ("aggregate.json", format!("aggregate {HUB}"), 0),
        ("aggregate.json", format!("aggregate {HUB} {rules}"), 0),
    ] {
        let now = run(&format!("{arguments} {MEMBERS} -o json"))
            .exits(code)
            .json();
        assert_holds(&now, &serde_json::from_str(&released(file)).unwrap(), file);
    }
}

#[test]
fn stored_status_is_still_known_as_ours() {
    let aggregate = |hub: &str, more: &str| {
        run(&format!(
            "aggregate --local -f tests/data/released/{hub} {MEMBERS} {more}"
        ))
    };
    aggregate("aggregate.json", "--diff").exits(0);
    let merged = serde_json::from_str(&released("aggregate.json")).unwrap();
    assert_holds(
        &aggregate("initialized.yaml", "-o json").exits(0).json(),
        &merged,
        "",
    );

    let recovered = "--member-file edge-1=examples/fleet/members/edge-1.yaml";
    let ran = run(&format!(
        "aggregate --local -f tests/data/released/aggregate.json {recovered}"
    ));
    assert!(!ran.exits(0).stdout.contains("/3 clusters"));
}

#[test]
fn an_instance_keeps_its_name_and_every_spelling_of_its_types_has_it() {
    for types in [
        "httproutes",
        "httproute",
        "HTTPRoute.gateway.networking.k8s.io",
    ] {
        for manifest in ["rbac", "deploy"] {
            let printed = run(&format!(
                "manifests {manifest} {types} -n shop --members edge-*"
            ));
            printed.exits(0).prints("statusagg/statusagg-e1c07055");
        }
    }
}
