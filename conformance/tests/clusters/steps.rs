//! Each step, with a shell script in the plugin's place.

use serde_json::json;

use crate::common::{Folder, Ran, scenario};
use crate::{run_on_shared, shared};

const CONFIG_MAP: &str =
    "- apply: {objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: note}}]}";

/// The plugin of these tests runs its argument as a shell command.
fn play_in(folder: &Folder, steps: &str) -> Ran {
    let kubectl = statusagg_conformance::process::find_program("kubectl").unwrap();
    let define = format!(
        "kubectl() {{ '{}' --cache-dir cache \"$@\"; }}",
        kubectl.display()
    );
    folder.script(
        "plugin",
        &format!("{define}\nscript=$1; shift; eval \"$script\""),
    );
    folder.write(
        "cases/case.yaml",
        scenario(&format!("\n  steps:\n  {steps}")),
    );
    run_on_shared(folder, "cases --plugin plugin --set colour=teal")
}

fn play(steps: &str) -> Ran {
    play_in(&Folder::new(), steps)
}

#[test]
fn a_run_gets_its_input_its_files_and_the_scenarios_context() {
    let folder = Folder::new();
    folder.write("shared/paint.txt", "${colour} $${colour}");
    let steps = r#"- run: {args: ['cat "$2" "$1"; echo " $HINT"', ../shared/paint.txt, -], stdin: "in ", env: {HINT: 7}, stdout: "in teal $${colour} 7"}
  - run: {args: ["kubectl config view --minify -o json"], stdout: {$json: {contexts: [{name: hub, context: {namespace: "${namespace}"}}]}}}
  - run: {args: ["echo oh >&2; exit 3"], exitCode: 3, stdout: "", stderr: oh}"#;
    play_in(&folder, steps).exits(0);
}

#[test]
fn a_run_fails_on_its_exit_code_its_output_or_its_time() {
    play("- run: {args: [exit 3]}")
        .exits(1)
        .says("step 1 (run): expected exit code 0, found 3");
    play("- run: {args: [echo no], stdout: {$contains: yes}}")
        .exits(1)
        .says(r#"stdout: expected it to contain "yes", found "no""#);
    play("- run: {args: [sleep 600], timeout: 200ms}")
        .exits(1)
        .says("did not end within 200ms");
}

#[test]
fn a_background_run_can_be_read_awaited_and_stopped() {
    let steps = r#"- {name: daemon, run: {args: ["trap 'echo bye; exit 0' TERM; echo ready; while :; do sleep 0.1; done"], background: true}}
  - run: {args: ["until [ -e go ]; do sleep 0.1; done; exit 4"], background: true, exitCode: 4}
  - expectOutput: {step: daemon, stdout: ready}
  - run: {args: [touch go]}
  - await: {}
  - await: {step: daemon, stop: true, stdout: "ready\nbye"}"#;
    play(steps).exits(0);
}

#[test]
fn a_background_run_ends_with_the_scenario_and_must_not_end_before() {
    let folder = Folder::new();
    let pipe = folder.path().join("pipe");
    assert!(
        std::process::Command::new("mkfifo")
            .arg(&pipe)
            .status()
            .unwrap()
            .success()
    );
    // The pipe reaches its end only once the run and its child are both gone.
    let reader = std::thread::spawn({
        let pipe = pipe.clone();
        move || std::fs::read_to_string(pipe).unwrap()
    });
    let steps = format!(
        r#"- run: {{args: ['exec 3>"$1"; echo held >&3; sleep 3600 & echo up; wait', "{}"], background: true}}
  - expectOutput: {{stdout: up}}"#,
        pipe.display()
    );
    play_in(&folder, &steps).exits(0);
    crate::eventually("the run ends", || reader.is_finished());
    assert_eq!(reader.join().unwrap(), "held\n");

    play("- run: {args: [exit 0], background: true}\n  - expect: {object: configmap/never, metadata: {}, timeout: 10m}")
        .exits(1)
        .says("the background run of step 1 ended early");
}

#[test]
fn expect_unchanged_sees_any_write_but_the_scenarios_own() {
    let own_write = "- patch: {merge: {data: {a: b}}}\n  - expectUnchanged: {for: 100ms}";
    let other_write = "- run: {args: [kubectl label configmap note a=b]}\n  - expectUnchanged: {}";
    play(&format!("{CONFIG_MAP}\n  {own_write}\n  {other_write}"))
        .exits(1)
        .says("step 5 (expectUnchanged): configmap/note on hub was written to after step 4 began");
}

#[test]
fn expect_since_sees_a_version_that_came_and_went() {
    let flicker = "- {name: flicker, run: {args: [kubectl label configmap note a=b; kubectl label configmap note a-]}}";
    let expects = "- expect: {metadata: {labels: null}}\n  - expect: {metadata: {labels: null}, since: flicker, for: 1m}";
    play(&format!("{CONFIG_MAP}\n  {flicker}\n  {expects}"))
        .exits(1)
        .says("step 4 (expect): configmap/note on hub did not stay as expected");
}

#[test]
fn status_can_be_set_on_a_kind_whose_conditions_have_no_generation() {
    let steps = "- apply: {objects: [{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: web, image: web}]}}]}
  - setStatus: {status: {conditions: [{type: Ready, status: True}]}}
  - apply: {objects: [{apiVersion: v1, kind: ReplicationController, metadata: {name: web}, spec: {selector: {a: b}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: web, image: web}]}}}}]}
  - setStatus: {status: {replicas: 1, conditions: [{type: ReplicaFailure, status: True}]}, fieldManager: kubelet}
  - expect: {status: {conditions: [{type: ReplicaFailure, status: True, observedGeneration: null}]}, metadata: {managedFields: [{manager: kubelet}]}}
  - delete: {}
  - expect: {absent: true}";
    play(steps).exits(0);
}

#[test]
fn what_the_scenario_did_not_create_is_left_alone_and_what_it_did_is_removed() {
    let theirs = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "theirs", "namespace": "default"}});
    let before = shared().create("default", &theirs).unwrap();
    let ours = "- apply: {objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: ours, namespace: default, finalizers: [example.com/hold]}}]}";
    for step in [
        format!("apply: {{objects: [{theirs}]}}"),
        "patch: {object: cm/theirs, namespace: default, merge: {data: {a: b}}}".to_owned(),
        "setStatus: {object: cm/theirs, namespace: default, status: {}}".to_owned(),
        "delete: {object: cm/theirs, namespace: default}".to_owned(),
    ] {
        play(&format!("{ours}\n  - {step}"))
            .exits(1)
            .says("ERROR  case")
            .says("did not create configmap/theirs on hub");
        assert_eq!(
            shared()
                .object("default", "cm/theirs")
                .unwrap()
                .get()
                .unwrap(),
            before
        );
        assert_eq!(
            shared()
                .object("default", "cm/ours")
                .unwrap()
                .find()
                .unwrap(),
            None
        );
    }
}
