//! The real controller manager and scheduler, on simulated nodes.

use crate::common::{Folder, scenario};
use crate::names_in_state;

#[test]
fn workloads_run_and_fail_as_they_are_asked_to() {
    let folder = Folder::new();
    folder.write("cases.yaml", include_str!("data/workloads.yaml"));
    let ran = folder
        .run("run cases.yaml --provider local --timeout 2m --jobs 16 -o json")
        .exits(0);
    assert_eq!(names_in_state(&ran, "pass").len(), 8, "{}", ran.stderr);
}

#[test]
fn a_scenario_that_needs_workloads_never_passes_without_them() {
    let folder = Folder::new();
    folder.write(
        "case.yaml",
        scenario("\n  workloads: true\n  steps: [{script: 'true'}]"),
    );
    folder
        .run("run case.yaml --provider kind")
        .exits(2)
        .says("none of the selected scenarios can run");
    folder
        .run("run case.yaml --provider kind --workloads")
        .exits(2)
        .says("--workloads needs --provider local");
    folder
        .run("run case.yaml --provider local --no-builtin-crds")
        .exits(1)
        .says("not applicable: it needs --workloads");
}
