//! Flags, exit codes and the three reports.

use kubectl_statusagg::check::catalog;
use serde_json::json;

use super::{Dump, clean};
use crate::Folder;

fn stale() -> Dump {
    clean().set(
        "route/status/parents/0/conditions/1/observedGeneration",
        "1",
    )
}

fn untidy() -> Dump {
    clean().without("class/status/conditions/1")
}

#[test]
fn the_text_gives_the_object_the_rule_the_path_and_the_fix() {
    assert_eq!(
        stale().without("class").without("crd").folder().run("check --local -f dump.json").exits(1).stdout,
        "\
HTTPRoute shop/rates on local
  error status-stale (GW-11): ResolvedRefs for Gateway shop/public#http is about generation 1, and the object is at 2
    at:  status.parents[0].conditions[1].observedGeneration
    fix: Set each condition's observedGeneration to the `metadata.generation` that it was computed for.

Not checked
  GW-31, 1 object on local: the CustomResourceDefinition is not in the files
  GW-4, 2 objects on local: the GatewayClass is not in the files

Checked 3 objects: 1 error, 0 warnings, 2 rules not checked in full.
"
    );
}

#[test]
fn the_json_has_each_field_of_a_finding() {
    assert_eq!(
        untidy().without("crd").without("policy").report(),
        json!({
            "findings": [{
                "rule": "GW-26",
                "level": "warning",
                "cluster": "local",
                "apiVersion": "gateway.networking.k8s.io/v1",
                "kind": "GatewayClass",
                "namespace": "",
                "name": "edge",
                "path": "status.conditions",
                "message": "the class is accepted, and has no SupportedVersion",
                "fix": "Write SupportedVersion, to say whether the installed CRDs are supported.",
            }],
            "notChecked": [],
            "unreachable": [],
            "summary": {"objects": 3, "errors": 0, "warnings": 1},
        })
    );
}

#[test]
fn junit_fails_an_object_and_skips_a_rule_that_was_not_checked() {
    stale()
        .without("crd")
        .folder()
        .run("check --local -f dump.json -o junit")
        .exits(1)
        .prints(r#"<testsuite name="local" tests="5" skipped="1" errors="0" failures="1">"#)
        .prints(r#"type="status-stale">error status-stale (GW-11) at status.parents[0]"#)
        .prints(
            r#"<skipped message="not checked: the CustomResourceDefinition is not in the files"/>"#,
        );
}

#[test]
fn a_warning_fails_only_with_strict() {
    let folder = untidy().folder();
    folder
        .run("check --local -f dump.json -o junit")
        .exits(0)
        .prints("<system-out>warning GW-26");
    folder
        .run("check --local -f dump.json -o junit --strict")
        .exits(1)
        .prints(r#"type="GW-26""#);
}

#[test]
fn ignore_silences_a_fault_under_either_of_its_names() {
    let folder = stale().folder();
    for (rules, code) in [("status-stale", 0), ("GW-2,gw-11", 0), ("GW-1", 1)] {
        folder
            .run(&format!("check --local -f dump.json --ignore {rules}"))
            .exits(code);
    }
}

#[test]
fn a_mistyped_rule_names_the_nearest() {
    for (typed, nearest) in [("status-stael", "status-stale"), ("GW24", "GW-24")] {
        clean()
            .folder()
            .run(&format!("check --local -f dump.json --ignore {typed}"))
            .exits(2)
            .says(&format!("did you mean {nearest:?}?"));
    }
}

#[test]
fn nothing_to_check_fails_in_every_format() {
    let folder = clean().folder();
    folder
        .run("check grpcroutes --local -f dump.json")
        .exits(1)
        .prints("Nothing to check.");
    folder
        .run("check --local -f dump.json -l app=none -o json")
        .exits(1)
        .says("Nothing to check.");
    folder
        .run("check grpcroutes --local -f dump.json -o junit")
        .exits(1)
        .prints(r#"<failure message="Nothing to check."/>"#);
    Folder::with(&[(
        "map.yaml",
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}",
    )])
    .run("check --local -f map.yaml")
    .exits(1);
}

#[test]
fn files_cannot_change_so_a_timeout_is_not_waited_out() {
    stale()
        .folder()
        .run("check --local -f dump.json --timeout 24h")
        .exits(1);
}

#[test]
fn text_from_a_cluster_stays_text() {
    let folder = clean()
        .put(
            "route/status/parents/0/parentRef/sectionName",
            json!("\u{1b}[2J</failure>\u{ffff}"),
        )
        .folder();
    let text = folder
        .run("check --local -f dump.json")
        .exits(1)
        .prints(r"\u{1b}[2J</failure>")
        .stdout;
    assert!(!text.contains('\u{1b}'));
    let xml = folder
        .run("check --local -f dump.json -o junit")
        .exits(1)
        .prints("&lt;/failure&gt;")
        .stdout;
    assert!(!xml.contains(['\u{1b}', '\u{ffff}']));
    assert_eq!(
        xml.matches("</failure>").count(),
        xml.matches("<failure ").count()
    );
}

#[test]
fn the_manual_lists_the_rules_that_the_code_has() {
    let rows = catalog::ALL
        .iter()
        .map(|rule| format!("| `{}` | {} | {} |\n", rule.name, rule.level, rule.finds));
    let table = format!(
        "\n| Rule | Level | Finds |\n|---|---|---|\n{}\n",
        rows.collect::<String>()
    );
    let manual = include_str!("../../../../docs/reference/check.md");
    assert!(
        manual.contains(&table),
        "docs/reference/check.md should have this table:\n{table}"
    );
}
