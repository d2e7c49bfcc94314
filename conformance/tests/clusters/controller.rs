//! The suite `controller`, against a played controller with and without bugs.

use std::collections::BTreeSet;

use crate::common::{Folder, Ran};
use crate::played_controller::{ADDRESS, Bug, Controller};
use crate::{command_on_shared, names_in_state, require_plugin, run_on_shared, shared, states};

const CANNOT_TERMINATE: &str = "tls-listener-says-that-it-cannot-terminate";
const CANNOT_MIX: &str = "tls-listeners-say-that-they-cannot-mix";

/// Where every scenario must pass, no wait may run out on a busy machine.
const PATIENT: &str = "--timeout 3m --set settle=3m";

/// The scenarios that `settle` does not end early.
const WAIT_OUT_THE_TIMEOUT: &str = "backendtlspolicy-follows-an-edit,backendtlspolicy-keeps-other-controllers-entries,\
    gateway-counts-attached-routes,gateway-follows-an-edit,gateway-has-summary-conditions,gatewayclass-passes-check,\
    grpcroute-has-summary-conditions,httproute-follows-an-edit,httproute-has-an-entry-per-parent,\
    httproute-keeps-other-controllers-entries,httproute-reports-a-missing-backend,httproute-reports-a-missing-listener";

fn run(class: &'static str, bug: Option<Bug>, lacks: &'static str, args: &str) -> Ran {
    let args = format!(
        "--suite controller --strict -o json --set gatewayClass={class} --set usableAddress={ADDRESS} --set unusableAddress=192.0.2.2 {args}"
    );
    Controller { class, bug, lacks }.during(shared(), || run_on_shared(&Folder::new(), &args))
}

/// `names` are sorted.
#[track_caller]
fn assert_all_fail(controller: &Controller, names: &[&str]) {
    let folder = Folder::new();
    let args = format!(
        "--suite controller --strict -o json --timeout 5s --set gatewayClass={}",
        controller.class
    );
    let mut command = command_on_shared(&folder, &args);
    command.args(["-l", &format!("test in ({})", names.join(","))]);
    let ran = controller.during(shared(), || Ran::of(&mut command));
    let failed = BTreeSet::from_iter(names_in_state(&ran, "fail"));
    assert_eq!(Vec::from_iter(failed), names, "{}", ran.stderr);
}

fn skipped(ran: &Ran) -> Vec<String> {
    let report = ran.json();
    let line =
        |skip: &serde_json::Value| format!("{}: {}", skip["name"], skip["reason"]).replace('"', "");
    report["skipped"]
        .as_array()
        .into_iter()
        .flatten()
        .map(line)
        .collect()
}

#[test]
fn a_correct_controller_passes_every_scenario() {
    require_plugin();
    let ran = run("correct", None, "", PATIENT).exits(0);
    assert_eq!(names_in_state(&ran, "pass").len(), 100);
    assert_eq!(
        skipped(&ran),
        [
            format!(
                "{CANNOT_TERMINATE}: not applicable: it is for controllers that lack TLSRouteModeTerminate"
            ),
            format!(
                "{CANNOT_MIX}: not applicable: it is for controllers that lack TLSRouteModeMixed"
            ),
        ]
    );
    assert!(
        ran.stderr.ends_with(" 8       0       0               0\n"),
        "{}",
        ran.stderr
    );
}

#[test]
fn a_controller_that_says_the_opposite_fails_every_scenario_that_asks_for_a_verdict() {
    require_plugin();
    // With so long a timeout, each of these fails on an answer that is wrong, and none for lack of one.
    let select = format!(
        "-l=test!=gatewayclass-follows-an-edit,test!={}",
        WAIT_OUT_THE_TIMEOUT.replace(',', ",test!=")
    );
    let ran = run(
        "contrary",
        Some(Bug::Contrary),
        "",
        &format!("--timeout 5m --set settle=1s --jobs 32 {select}"),
    );
    assert_eq!(
        names_in_state(&ran, "fail").len(),
        87,
        "{:#?}",
        states(&ran)
    );
    assert!(!ran.stderr.contains("status: expected a map, found nothing"));

    let others = Controller {
        class: "also-contrary",
        bug: Some(Bug::Contrary),
        lacks: "",
    };
    // On a busy machine this one would keep the others from running.
    let first = "gateway-has-summary-conditions";
    let rest = WAIT_OUT_THE_TIMEOUT
        .split(',')
        .filter(|name| *name != first);
    assert_all_fail(&others, &Vec::from_iter(rest));
    let class = "contrary-at-first";
    assert_all_fail(&Controller { class, ..others }, &[first]);
}

#[test]
fn the_scenarios_for_a_lacking_feature_pass_and_fail() {
    for (classes, lacks, name) in [
        (
            ["passthrough", "passthrough-contrary"],
            "TLSRouteModeTerminate",
            CANNOT_TERMINATE,
        ),
        (
            ["unmixed", "unmixed-contrary"],
            "TLSRouteModeMixed",
            CANNOT_MIX,
        ),
    ] {
        run(
            classes[0],
            None,
            lacks,
            &format!("{PATIENT} -l test={name}"),
        )
        .exits(0);
        let ran = run(
            classes[1],
            Some(Bug::Contrary),
            lacks,
            &format!("--timeout 3m --set settle=1s -l test={name}"),
        );
        assert_eq!(names_in_state(&ran, "fail"), [name]);
    }
}

/// These scenarios get past their first steps, so that it is the later ones which are shown to fail.
#[test]
fn each_bug_that_shows_only_after_a_change_fails_its_scenarios() {
    let table = [
        (
            "once",
            Bug::WritesOnce,
            "backendtlspolicy-follows-an-edit backendtlspolicy-follows-its-ca gateway-counts-attached-routes \
             gateway-follows-an-edit gateway-follows-its-listeners gatewayclass-follows-an-edit httproute-follows-an-edit \
             httproute-follows-its-grant listenerset-needs-its-own-grant tcproute-follows-its-grant udproute-follows-its-grant",
        ),
        (
            "overwrites",
            Bug::Overwrites,
            "backendtlspolicy-keeps-other-controllers-entries gateway-keeps-other-writers-conditions \
             httproute-keeps-other-controllers-entries httproute-keeps-other-writers-conditions",
        ),
        (
            "keeps",
            Bug::KeepsOldEntries,
            "httproute-drops-the-entry-of-a-former-parent httproute-is-not-accepted-by-a-deleted-gateway \
             httproute-moves-to-another-gateway",
        ),
        ("restless", Bug::NeverRests, "controller-rests-when-idle"),
    ];
    for (class, bug, names) in table {
        let controller = Controller {
            class,
            bug: Some(bug),
            lacks: "",
        };
        assert_all_fail(&controller, &Vec::from_iter(names.split(' ')));
    }
}

#[test]
fn a_scenario_that_lacks_its_feature_or_port_says_what_would_enable_it() {
    let class = serde_json::json!({
        "apiVersion": "gateway.networking.k8s.io/v1", "kind": "GatewayClass",
        "metadata": {"name": "nobody"}, "spec": {"controllerName": "example.com/nobody"},
    });
    shared().create("", &class).unwrap();
    // The scenario that is left out would keep the others from running.
    let flags = "--set gatewayClass=nobody --timeout 0s -o json --set port=8000 -l test!=gateway-has-summary-conditions";
    let ran = run_on_shared(
        &Folder::new(),
        &format!("--suite controller --features TCPRoute {flags}"),
    )
    .exits(1);
    for line in [
        "udproute-passes-check: not applicable: it needs UDPRoute in the class's status.supportedFeatures, or --features UDPRoute",
        "tcproute-passes-check: not applicable: it needs a value such as --set tcpPort=9000",
    ] {
        assert!(
            skipped(&ran).contains(&line.to_owned()),
            "{:#?}",
            skipped(&ran)
        );
    }
    // With no controller nothing passes.
    assert_eq!(names_in_state(&ran, "pass"), [""; 0]);
    assert!(names_in_state(&ran, "fail").contains(&"tcproute-needs-a-tcp-listener".to_owned()));
}
