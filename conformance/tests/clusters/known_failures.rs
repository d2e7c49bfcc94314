//! Known failures, `--fail-fast` and `--repeat`. A scenario here fails while a file of its name exists.

use statusagg_conformance::config::HEADER;

use crate::common::{Folder, scenario};
use crate::run_on_shared;

const FILE: &str = "statusagg-conformance.yaml";

fn project(broken: &[&str], more: &str) -> Folder {
    let folder = Folder::new();
    let case = |name| format!("\n  - {{name: {name}, steps: [{{script: '! [ -e {name} ]'}}]}}");
    let cases = ["first", "second", "third"].map(case).concat();
    folder.write("cases.yaml", scenario(&format!("\n  cases:{cases}")));
    folder.write(
        FILE,
        format!("# Ours.\n{HEADER}{more}scenarios: [cases.yaml]\n"),
    );
    for name in broken {
        folder.write(name, "");
    }
    folder
}

#[test]
fn a_known_failure_shows_in_every_report_and_fails_the_run_only_once_it_passes() {
    let folder = project(
        &["first"],
        "knownFailures: [{scenarios: first, reason: Not built yet}]\n",
    );
    run_on_shared(
        &folder,
        "--report json=json --report junit=xml --report markdown=md",
    )
    .exits(0)
    .says("known  first")
    .says("known failure: first: Not built yet\n  in this run: ")
    .says("2 passed, 0 failed, 0 with errors, 0 skipped, 1 known failure,");
    let json: serde_json::Value = serde_json::from_str(&folder.read("json")).unwrap();
    assert_eq!(json["knownFailures"][0]["reason"], "Not built yet");
    assert!(
        folder
            .read("xml")
            .contains(r#"<skipped message="known failure: Not built yet""#)
    );
    assert!(
        folder
            .read("md")
            .contains("### Known failures\n\n- **first**: Not built yet")
    );

    std::fs::remove_file(folder.path().join("first")).unwrap();
    run_on_shared(&folder, "")
        .exits(1)
        .says("FIXED  first")
        .says("it passes now, so take it off knownFailures");
}

#[test]
fn recording_adds_what_fails_takes_off_what_passes_and_leaves_the_rest_of_the_file() {
    let listed = "knownFailures:\n- {scenarios: [first, third], reason: Old}\n\n# Below.\n";
    let folder = project(&["second"], listed);
    folder.replace(FILE, "\n", "\r\n");
    run_on_shared(&folder, "-l test!=third").exits(1);
    run_on_shared(&folder, "-l test!=third --record-known-failures").exits(0);
    let recorded = "knownFailures:\n- reason: Old\n  scenarios:\n  - third\n\
                    - reason: expected exit code 0, found 1\n  scenarios:\n  - second\n\n# Below.\n";
    assert_eq!(
        folder.read(FILE),
        format!("# Ours.\n{HEADER}{recorded}scenarios: [cases.yaml]\n").replace('\n', "\r\n")
    );
    run_on_shared(&folder, "-l test!=third").exits(0);
}

#[test]
fn nothing_is_recorded_of_an_operator_that_does_not_run() {
    let folder = project(&[], "start: echo no such flag; exit 3\n");
    folder.write(
        "cases.yaml",
        scenario("\n  steps: [{expect: {object: cm/never, data: {}}}]"),
    );
    let before = folder.read(FILE);
    run_on_shared(&folder, "--record-known-failures --timeout 3m")
        .exits(1)
        .says("No failure is recorded")
        .says("the start command has ended, with exit status: 3")
        .says("--- start\nno such flag");
    assert_eq!(folder.read(FILE), before);
}

#[test]
fn fail_fast_stops_at_a_failure_that_is_not_known() {
    let folder = project(
        &["first", "second"],
        "knownFailures: [{scenarios: first, reason: Old}]\n",
    );
    run_on_shared(&folder, "--fail-fast --jobs 1")
        .exits(1)
        .says("1 not run: --fail-fast, after second");
}

#[test]
fn repeat_finds_a_failure_that_comes_and_goes() {
    let folder = Folder::new();
    let steps = "\n  steps: [{script: 'echo >>runs; [ $(wc -l <runs) -ne 2 ]'}]";
    folder.write("case.yaml", scenario(steps));
    run_on_shared(&folder, "case.yaml --repeat 3")
        .exits(1)
        .says("It failed in 1 of 3 runs.");
}
