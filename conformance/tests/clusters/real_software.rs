//! The suites against other projects' software. Each file in `projects` lists its known failures,
//! and docs/reference/accuracy.md explains them.

use statusagg_conformance::process::find_program;

use crate::common::{Folder, PROJECTS, Ran};
use crate::{require_plugin, runs_on_up};

fn command(folder: &Folder, project: &str, args: &str) -> std::process::Command {
    let mut command = folder.command(&format!("run {args} --config"));
    command.arg(format!("{PROJECTS}/{project}/statusagg-conformance.yaml"));
    command
}

#[test]
#[ignore = "needs traefik and kubectl on PATH"]
fn traefik_has_exactly_the_known_failures() {
    assert!(find_program("traefik").is_some(), "traefik is not on PATH");
    require_plugin();
    let port = fastrand::u16(10_000..17_000);
    let args = format!(
        "--timeout 75s --set settle=30s --set port={port} --set httpsPort={} --set tlsPort={}",
        port + 1,
        port + 2
    );
    Ran::of(command(&Folder::new(), "traefik", &args).env("TRAEFIK_PORT", port.to_string()))
        .exits(0)
        .says("51 passed, 0 failed, 0 with errors, 43 skipped, 8 known failures,");
}

#[test]
#[ignore = "needs dask-python on PATH, which scripts/lib/tools.sh installs"]
fn the_dask_operator_has_exactly_the_known_failures() {
    assert!(
        find_program("dask-python").is_some(),
        "dask-python is not on PATH"
    );
    Ran::of(&mut command(&Folder::new(), "dask", "--timeout 45s"))
        .exits(0)
        .says("pass   operator/operator-writes-status (cluster)")
        .says("known  operator/operator-follows-its-pods (cluster)");
}

/// What is left out is not applicable, and takes the whole timeout to say so.
#[test]
fn the_controller_manager_has_no_failure() {
    let without_conditions = "lists-each-condition-once,writes-valid-reasons,keeps-its-conditions,\
        keeps-transition-times,moves-transition-times,keeps-other-writers-conditions";
    let without_conditions = without_conditions.replace(',', ",test!=operator-");
    let folder = Folder::new();
    let file = format!("--config={PROJECTS}/kubernetes/statusagg-conformance.yaml");
    let runs = [
        "deployment".to_owned(),
        format!("statefulset,test!=operator-{without_conditions}"),
        "budget,test!=operator-follows-its-pods".to_owned(),
    ];
    let runs = runs.map(|selector| format!("'{file}' -l sample={selector}"));
    Ran::of(folder.command("up").arg(&file).args(runs_on_up(&runs)))
        .exits(0)
        .says("14 passed, 0 failed, 0 with errors, 4 skipped, in")
        .says("8 passed, 0 failed, 0 with errors, 4 skipped, in")
        .says("15 passed, 0 failed, 0 with errors, 2 skipped, in");
}
