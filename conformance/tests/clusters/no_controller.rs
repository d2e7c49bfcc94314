//! With no controller, or with one that is killed at the start, no scenario of either suite passes.

use crate::common::{Folder, PROJECTS, Ran};
use crate::played_controller::Controller;
use crate::{command_on_shared, run_on_shared, shared};

/// The shared cluster has no controller manager, so nothing acts on these built-in kinds.
fn run_on_built_in_kinds(args: &str, more: &[&str]) -> Ran {
    let folder = Folder::new();
    let mut command = command_on_shared(&folder, &format!("--timeout 0s {args} --config"));
    command.arg(format!("{PROJECTS}/kubernetes/statusagg-conformance.yaml"));
    Ran::of(command.args(more))
}

#[test]
fn the_servers_zero_values_are_no_status() {
    run_on_built_in_kinds("", &[])
        .exits(1)
        .says("no controller has written it; it has only what the server gave it")
        .says("17 not run: the operator wrote no status; see operator-writes-status (budget)")
        .says("\n0 passed, 3 failed, 0 with errors, 51 skipped");
    // The others do not rest on that first one.
    run_on_built_in_kinds("-l test!=operator-writes-status --set settle=0s", &[])
        .exits(1)
        .says("\n0 passed, ");
}

#[test]
fn an_operator_that_is_killed_at_the_start_is_one_failure() {
    run_on_built_in_kinds("", &["--start", "kill -KILL $$"])
        .exits(1)
        .says("the start command has ended, with signal: 9")
        .says("\n0 passed, ");
}

#[test]
fn a_controller_that_ends_once_it_has_accepted_its_class_is_one_failure() {
    let controller = Controller {
        class: "killed",
        bug: None,
        lacks: "",
    };
    controller.during(shared(), || ());
    run_on_shared(
        &Folder::new(),
        "--suite controller --set gatewayClass=killed --timeout 0s",
    )
    .exits(1)
    .says("101 not run: the controller wrote no status on a Gateway")
    .says("\n0 passed, 1 failed, 0 with errors, 101 skipped");
}

#[test]
fn a_mistake_that_only_a_cluster_shows_is_one_error_before_any_scenario() {
    let class = run_on_shared(
        &Folder::new(),
        "--suite controller --set gatewayClass=gone --timeout 0s",
    )
    .says("error: --set gatewayClass: unknown GatewayClass `gone`");
    let edit = run_on_built_in_kinds(r#"--set edit={"spec":{"replcas":3}}"#, &[])
        .says("error: --set edit: ")
        .says(r#"unknown field "spec.replcas""#);
    for ran in [class, edit] {
        assert_eq!(ran.exits(2).stdout, "");
    }
}
