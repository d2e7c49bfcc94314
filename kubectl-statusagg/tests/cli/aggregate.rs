//! `aggregate` and `init` on files: members, output and exit codes.

use std::{fs::File, io};

use serde_json::Value;

use crate::{
    Folder,
    common::{Ran, plugin, summary, yaml},
    run,
};

const CHECKOUT: &str = "aggregate httproute/checkout --local -f examples/fleet/hub.yaml";
const MEMBERS: &str = "examples/fleet/members";

pub const ROUTE: &str = "
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: rates}
spec: {parentRefs: [{name: public}]}
";

fn resolved_refs(list: &Value) -> String {
    summary(&list["items"][0]["status"]["parents"][0], "ResolvedRefs")
}

#[test]
fn a_member_file_is_named_by_its_stem_or_by_the_user_and_a_folder_gives_one_for_each_file() {
    for (files, counted) in [
        (MEMBERS.to_owned(), "2/3 clusters; edge-2"),
        (format!("{MEMBERS}/edge-2.yaml"), "0/1 clusters; edge-2"),
        (
            format!("{MEMBERS}/edge-1.yaml --member-file west={MEMBERS}/edge-2.yaml"),
            "1/2 clusters; west",
        ),
        ("piped=-".to_owned(), "0/1 clusters; piped"),
        ("-".to_owned(), "0/1 clusters; stdin"),
    ] {
        let dump = File::open(format!("{MEMBERS}/edge-2.yaml")).unwrap();
        let arguments = format!("{CHECKOUT} -o json --member-file {files}");
        let ran = Ran::of(plugin().args(arguments.split(' ')).stdin(dump)).exits(0);
        assert_eq!(
            resolved_refs(&ran.json()),
            format!("False BackendNotFound: {counted}: Service shop/checkout not found")
        );
    }
}

#[test]
fn a_named_folder_is_one_member() {
    let other = ROUTE.replace("rates", "other");
    let ran = Folder::with(&[
        ("hub.yaml", ROUTE),
        ("dump/a.yaml", &other),
        ("dump/b.yaml", ROUTE),
    ])
    .run("aggregate --local -f hub.yaml --member-file east=dump -o json");
    assert_eq!(
        resolved_refs(&ran.exits(0).json()),
        "Unknown Pending: 0/1 clusters; east: has no status yet"
    );
}

#[test]
fn local_prints_one_list_as_yaml_unless_told_otherwise() {
    let output = |flag: &str| run(&format!("{CHECKOUT} --member-file {MEMBERS} {flag}")).exits(0);
    for (flag, start) in [
        ("", "apiVersion: v1\n"),
        ("-o yaml", "apiVersion: v1\n"),
        ("-o json", "{\n"),
    ] {
        let ran = output(flag);
        assert!(
            ran.stdout.starts_with(start) && ran.stderr.is_empty(),
            "{ran:?}"
        );
        let list = yaml(&ran.stdout);
        assert_eq!(list["kind"], "List");
        assert!(resolved_refs(&list).starts_with("False BackendNotFound: 2/3 clusters"));
    }
    assert_eq!(
        output("-o name").stdout,
        "httproute.gateway.networking.k8s.io/checkout\n"
    );
}

#[test]
fn diff_exits_1_until_the_hub_has_the_result() {
    let folder = Folder::with(&[("hub.yaml", ROUTE), ("edge.yaml", ROUTE)]);
    for command in ["init", "aggregate --member-file edge.yaml"] {
        folder
            .run(&format!("{command} --local -f hub.yaml --diff"))
            .exits(1)
            .prints("--- hub/httproute.gateway.networking.k8s.io/default/rates\n")
            .prints("\n+status:\n");
        let result = folder
            .run(&format!("{command} --local -f hub.yaml"))
            .exits(0)
            .stdout;
        let again = Folder::with(&[("hub.yaml", &result), ("edge.yaml", ROUTE)]);
        assert_eq!(
            again
                .run(&format!("{command} --local -f hub.yaml --diff"))
                .exits(0)
                .stdout,
            ""
        );
    }
}

#[test]
fn the_strategy_first_hides_a_failure_and_warns_of_that() {
    let ran = run(&format!(
        "{CHECKOUT} --member-file {MEMBERS} --strategy first -o json"
    ));
    let list = ran.exits(0).says("hides the others' failures").json();
    assert_eq!(resolved_refs(&list), "True ResolvedRefs: ");
    let entry = &list["items"][0]["status"]["parents"][0];
    assert_eq!(entry["controllerName"], "example.com/edge-controller");
}

#[test]
fn the_flags_that_bear_on_the_merge_reach_it() {
    let status = "status: {parents: [{parentRef: {name: public}, conditions: [{type: ResolvedRefs, status: True, reason: Fine}]}]}";
    let drifted = format!(
        "{}{status}",
        ROUTE.replace("spec: {", "spec: {hostnames: [a.example], ")
    );
    let owned = drifted.replace(
        "{name: rates}",
        "{name: copy, namespace: t, annotations: {statusagg.io/owned-by: default/rates}}",
    );
    let other = ROUTE.replace("rates", "other");
    for (copy, flags, expected) in [
        (
            &drifted,
            "",
            "Unknown OutOfSync: 0/2 clusters; a: spec.hostnames differs from the hub; b: has no copy",
        ),
        (
            &drifted,
            "--sync ignore",
            "Unknown MissingOnCluster: 1/2 clusters; b: has no copy",
        ),
        (
            &drifted,
            "--sync ignore --expect present",
            "True Fine: 1/1 clusters",
        ),
        (
            &owned,
            "",
            "Unknown MissingOnCluster: 0/2 clusters; a, b: has no copy",
        ),
        (&owned, "--match owner", "True Fine: 1/1 clusters"),
    ] {
        let ran = Folder::with(&[("hub.yaml", ROUTE), ("m/a.yaml", copy), ("m/b.yaml", &other)]).run(&format!(
            "aggregate --local -f hub.yaml --member-file m -o json --controller-name example.com/us {flags}"
        ));
        let list = ran.exits(0).json();
        assert_eq!(resolved_refs(&list), expected);
        assert_eq!(
            list["items"][0]["status"]["parents"][0]["controllerName"],
            "example.com/us"
        );
    }
}

#[test]
fn a_skipped_object_is_still_printed_and_the_cause_goes_to_stderr() {
    let ignored = ROUTE.replace(
        "{name: rates}",
        "{name: rates, annotations: {statusagg.io/ignore: 'true'}}",
    );
    let ran = Folder::with(&[("hub.yaml", &ignored)])
        .run("aggregate --local -f hub.yaml --member-file hub.yaml -o json");
    let list = ran
        .exits(0)
        .says("rates skipped: annotated statusagg.io/ignore")
        .json();
    assert_eq!(list["items"][0]["metadata"]["name"], "rates");
    assert_eq!(list["items"][0].get("status"), None);
}

#[test]
fn a_closed_pipe_causes_no_noise() {
    for output in ["-o yaml", "-o json", "-o name"] {
        let (reader, writer) = io::pipe().unwrap();
        drop(reader);
        let arguments = format!("{CHECKOUT} --member-file {MEMBERS} {output}");
        let ran = Ran::of(plugin().args(arguments.split(' ')).stdout(writer));
        assert_eq!(ran.exits(0).stderr, "");
    }
}
