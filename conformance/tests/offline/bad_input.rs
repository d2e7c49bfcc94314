//! Bad input exits with 2 before any cluster starts, and the message says where and what.

use crate::common::{Folder, Ran, scenario};

#[test]
fn a_faulty_step_is_named_with_its_line_and_the_nearest_valid_name() {
    let folder = Folder::new();
    for (step, message) in [
        (
            "aply: {file: a.yaml}",
            "step 2: aply: unknown step `aply`; did you mean `apply`?",
        ),
        (
            "run: {args: [], exitcode: 1}",
            "step 2: run.exitcode: unknown field `exitcode`; did you mean `exitCode`?",
        ),
        (
            "expect: {object: a/b, status: {x: {$lenn: 1}}}",
            "step 2: expect.status: unknown matcher `$lenn`; did you mean `$len`?",
        ),
        (
            "delete: {cluster: egde-1, object: a/b}",
            "step 2: unknown cluster `egde-1`; did you mean `edge-1`?",
        ),
        (
            "run: {args: ['${namepsace}']}",
            "unknown variable `namepsace`; did you mean `namespace`?",
        ),
        (
            "disconnect: {cluster: hub, mode: stpo}",
            "step 2: disconnect.mode: unknown value `stpo`; did you mean `stop`?",
        ),
        (
            "apply: {file: gone.yaml}",
            "step 2: there is no file `gone.yaml` beside the scenario",
        ),
        (
            "apply: {}",
            "step 2: `apply` takes either `file` or `objects`",
        ),
        ("expect: {object: a/b}", "step 2: `expect` takes `status`"),
        (
            "delete: {object: rates}",
            "step 2: `rates` does not name an object",
        ),
        (
            "{sleep: 1s, timeout: 5}",
            "step 2: timeout: `5` is not a length of time",
        ),
        (
            "{sleep: 1s, run: {args: []}}",
            "step 2: it has both `run` and `sleep`",
        ),
        (
            "reconnect: {cluster: edge-1}",
            "step 2: edge-1 is not disconnected",
        ),
        (
            "{setStatus: null, cluster: hub}",
            "step 2: cluster: unknown step `cluster`; there are: apply, await, check, delete, disconnect, \
             expect, expectChanged, expectHistory, expectOutput, expectQuiet, expectUnchanged, level, name, orAbort, orSkip, \
             patch, reconnect, restart, run, script, setStatus, simulate, sleep, timeout. If it belongs to the key above it, indent it",
        ),
        (
            "expect: {object: a/b, status: {observedGeneration: $generaton}}",
            "step 2: expect.status: unknown matcher `$generaton`; did you mean `$generation`?",
        ),
        (
            "run: {args: [kubectl, statusagg, get]}",
            "step 2: `args` is what follows `kubectl statusagg`",
        ),
        (
            "expect: {object: a/b, stauts: {}}",
            "step 2: expect.stauts: unknown field `stauts`; did you mean `status`?",
        ),
        (
            "expect: {object: a/b, data: {$field: 'a..b'}}",
            "step 2: expect.fields: `a..b` is not a path",
        ),
        (
            "delete: {object: a/b, selector: app=x}",
            "step 2: with `selector`, `object` is a type alone",
        ),
        (
            "expectHistory: {object: a/b}",
            "step 2: `expectHistory` needs `rules` or `reflects`",
        ),
        (
            "expectHistory: {object: a/b, reflects: status.size}",
            "step 2: expectHistory.reflects: `status.size` is not two paths",
        ),
        ("await: {}", "step 2: no background run is going on"),
        (
            "run: {args: [], background: true, exitCode: 1}",
            "step 2: nothing checks what this background run expects",
        ),
        (
            "simulate: {object: a/b, pods: crash}",
            "step 2: `simulate` needs `workloads: true`",
        ),
        (
            "expect: {object: a/b, fields: {$ready: status.phase}}",
            "step 2: expect.fields: `status.phase` is neither a condition",
        ),
        (
            "expectUnchanged: {object: a/b, since: frist}",
            "step 2: unknown earlier step `frist`; did you mean `first`?",
        ),
    ] {
        folder.write(
            "case.yaml",
            scenario(&format!(
                "\n  members: [edge-1]\n  steps:\n  - {{name: first, sleep: 1s}}\n  - {step}"
            )),
        );
        for command in ["validate case.yaml", "run case.yaml --provider local"] {
            let ran = folder.run(command).exits(2);
            assert!(
                ran.stderr
                    .starts_with(&format!("error: case.yaml:8: {message}")),
                "{}",
                ran.stderr
            );
        }
    }
}

#[test]
fn the_line_is_the_steps_own_wherever_the_step_stands() {
    let folder = Folder::new();
    let head = "apiVersion: statusagg.io/v1alpha1\nkind: Scenario\nmetadata: {name: case}\nspec:\n";
    let steps = "  steps:\n  - name: first\n    sleep: 1s\n\n  # A remark.\n  - name: second\n    delete:\n      object: rates\n";
    let plain = format!("{head}{steps}");
    let indented = |text: &str| text.replace('\n', "\n  ");
    let cases = format!(
        "{head}  cases:\n  - {{name: good, steps: [{{sleep: 1s}}]}}\n  - name: bad\n  {}",
        indented(steps)
    );
    for (text, place) in [
        (plain.clone(), "10: step 2"),
        (format!("a: b\n---\n{plain}"), "12: step 2"),
        (
            format!("kind: List\nitems:\n- {}", indented(&plain)),
            "12: step 2",
        ),
        (cases, "13: case 2, step 2"),
    ] {
        folder.write("case.yaml", text);
        folder
            .run("validate case.yaml")
            .exits(2)
            .says(&format!("error: case.yaml:{place}: `rates` does not name"));
    }
}

#[test]
fn a_folders_broken_scenarios_are_all_reported_and_its_data_files_are_not() {
    let folder = Folder::new();
    let valid = scenario("\n  steps: [{sleep: 1s}]");
    folder.write("a.yaml", &valid);
    folder.write("b.yaml", &valid);
    folder.write("c.yaml", valid.replace("Scenario", "Scenaro"));
    folder.write("d.yaml", valid.replace("  steps", "  membres: []\n  steps"));
    folder.write("data.yaml", "this: is: not: YAML");
    let ran = folder.run("validate .").exits(2);
    assert_eq!(
        ran.stderr,
        "error: ./b.yaml: the name `case` is taken by ./a.yaml\n\
         error: ./c.yaml:2: kind: unknown value `Scenaro`; did you mean `Scenario`?\n\
         error: ./d.yaml:5: spec.membres: unknown field `membres`; did you mean `members`?\n"
    );
}

#[test]
fn selecting_nothing_fails() {
    let folder = Folder::new();
    folder
        .run("run -l suite=ruotes")
        .exits(2)
        .says("did you mean `routes`?");
    folder
        .run("run --suite operater")
        .exits(2)
        .says("did you mean `operator`?");
    folder.run("run .").exits(2).says("no scenario is selected");
    folder
        .run("run gone.yaml")
        .exits(2)
        .says("gone.yaml: No such file");
    folder
        .run("run -l suite!=routes,suite=operator,!test")
        .exits(2)
        .says("none has those labels");
}

#[test]
fn what_is_missing_is_named_at_once() {
    let folder = Folder::new();
    folder.write("case.yaml", scenario("\n  steps: [{sleep: 1s}]"));
    let with_only_our_programs = |args| {
        let mut command = folder.command(args);
        Ran::of(
            command
                .env("PATH", folder.path())
                .env_remove("KUBEBUILDER_ASSETS")
                .env_remove("KIND_EXPERIMENTAL_PROVIDER"),
        )
        .exits(2)
    };
    folder.script("rm", r#"PATH=/bin:/usr/bin exec rm "$@""#);
    with_only_our_programs("run case.yaml").says("kind is not on PATH");
    folder.script("kind", "exit 1");
    with_only_our_programs("run case.yaml").says("docker is not on PATH");
    folder.script("docker", "echo the daemon is not running; exit 1");
    with_only_our_programs("run case.yaml").says("the daemon is not running");
    with_only_our_programs("run case.yaml --provider local")
        .says("etcd is neither in KUBEBUILDER_ASSETS nor on PATH");
    with_only_our_programs("run --plugin gone").says("--plugin: gone is not a file");
    with_only_our_programs("run --plugin kind").says("kubectl, which runs the plugin");
    with_only_our_programs("run case.yaml --provider existing").says("--cluster hub=CONTEXT");
    with_only_our_programs("run case.yaml --setup gone").says("--setup: gone");
    with_only_our_programs("run case.yaml --crds case.yaml")
        .says("holds no CustomResourceDefinition");
    with_only_our_programs("run -l suite=controller").says("it needs --set gatewayClass=VALUE");
}

#[test]
fn the_scorecard_mode_prints_one_test_status_whatever_is_wrong() {
    for args in ["scorecard --bundle gone", "scorecard --no-such-flag"] {
        let ran = Folder::new().run(args).exits(2);
        assert_eq!(ran.json()["results"][0]["state"], "error");
        assert_eq!(ran.stderr, "");
    }
}
