//! The steps with which authors test software of their own. Scripts play that software.

use crate::common::{Folder, Ran, scenario};
use crate::played_operator::Operator;
use crate::{require_plugin, run_on_shared, shared};

const NOTE: &str = "- apply: {objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: note}, data: {a: one, b: one, c: two}}]}";
const KUBECTL: &str = "kubectl --cache-dir cache";

fn play_with(args: &str, steps: &str) -> Ran {
    let folder = Folder::new();
    folder.write("case.yaml", scenario(&format!("\n  steps:\n  {steps}")));
    run_on_shared(&folder, &format!("case.yaml {args}"))
}

fn play(steps: &str) -> Ran {
    play_with("--timeout 3m", steps)
}

#[test]
fn what_others_create_in_the_namespace_is_awaited_selected_changed_and_deleted() {
    play(&format!(
        r#"- script: (for name in a b; do {KUBECTL} create quota $name; done; {KUBECTL} label quota a app=mine) &
  - patch: {{object: quota/b, merge: {{metadata: {{labels: {{app: other}}}}}}}}
  - setStatus: {{object: quota, selector: app=mine, status: {{hard: {{pods: "3"}}}}}}
  - expect: {{object: quota, selector: "app in (mine)", status: {{hard: {{pods: "3"}}}}}}
  - delete: {{object: quota, selector: app=mine}}
  - expect: {{object: quota, selector: app=mine, absent: true}}
  - expect: {{object: quota/b, status: {{hard: null}}}}
  - {{expect: {{object: quota, selector: app=mine, metadata: {{}}}}, timeout: 0s}}"#
    ))
    .exits(1)
    .says("case.yaml:13\nstep 8 (expect): no quota on hub has the labels app=mine");
}

#[test]
fn in_a_namespace_of_the_users_only_what_the_scenario_owns_is_changed() {
    shared().create_namespace("lent").unwrap();
    let create = |name: &str, owners: &str| {
        format!(
            r#"echo "{{apiVersion: v1, kind: Secret, metadata: {{name: {name}, ownerReferences: [{owners}]}}}}" | sed 's/^/---\n/' | {KUBECTL} create -f -"#
        )
    };
    let owner = format!(
        "{{apiVersion: v1, kind: ConfigMap, name: note, uid: $({KUBECTL} get cm note -o jsonpath={{.metadata.uid}})}}"
    );
    let steps = format!(
        "{NOTE}\n  - script: |\n      {}\n      {}\n  - delete: {{object: secret/owned}}\n  - delete: {{object: secret/theirs}}",
        create("owned", &owner),
        create("theirs", "")
    );
    play_with("-n lent", &steps)
        .exits(1)
        .says("step 4 (delete): the scenario did not create secret/theirs");
}

#[test]
fn any_top_level_field_is_expected_and_compared_with_another() {
    play(&format!(
        r#"{NOTE}
  - apply: {{objects: [{{apiVersion: v1, kind: ConfigMap, metadata: {{name: copy}}, data: {{$field: {{object: cm/note, path: data}}}}}}]}}
  - expect: {{data: {{a: {{$field: data.b}}, c: {{$field: {{object: cm/note, path: data.c}}}}}}}}
  - {{expect: {{data: {{a: {{$field: data.c}}}}}}, timeout: 0s}}"#
    ))
    .exits(1)
    .says("step 4 (expect)")
    .says(r#"data.a: expected data.c, which is "(hidden)", found "(hidden)""#);
}

#[test]
fn an_apply_is_expected_to_be_refused_and_for_the_right_reason() {
    let apply = |name, refused| {
        format!(
            "- apply: {{objects: [{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}}}], refused: {refused}}}"
        )
    };
    play(&format!(
        "{}\n  {}",
        apply("Bad_Name", "{$contains: RFC 1123}"),
        apply("fine", "true")
    ))
    .exits(1)
    .says("step 2 (apply): configmap/fine on hub was not refused");
    play(&apply("Bad_Name", "{$contains: quota}"))
        .exits(1)
        .says("was refused for another reason");
}

#[test]
fn a_script_is_judged_by_its_exit_code_and_output_which_the_report_shows() {
    play(r#"- script: {command: 'echo "$STATUSAGG_NAMESPACE $HINT"; exit 3', env: {HINT: 7}, exitCode: 3, stdout: "${namespace} 7"}
  - script: echo oh no; false; true"#)
    .exits(1)
    .says("step 2 (script): expected exit code 0, found 1")
    .says("# step 2\noh no");
}

#[test]
fn the_rules_of_check_give_errors_and_warnings() {
    require_plugin();
    let route = |conditions| {
        format!(
            "- apply: {{objects: [{{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {{name: public}}, spec: {{gatewayClassName: edge, listeners: [{{name: http, port: 80, protocol: HTTP}}]}}}}]}}
  - apply: {{objects: [{{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {{name: rates}}, spec: {{parentRefs: [{{name: public}}]}}}}]}}
  - setStatus: {{status: {{parents: [{{parentRef: {{name: public}}, conditions: [{{type: Accepted, status: True}}, {conditions}]}}]}}}}
  - {{check: {{object: httproutes}}, timeout: 0s}}"
        )
    };
    play(&route(
        "{type: ResolvedRefs, status: True}, {type: Shiny, status: True}",
    ))
    .exits(0)
    .says("WARN   case")
    .says("(GW-24)");
    play(&route(""))
        .exits(1)
        .says("httproute/rates status.parents[0].conditions: ")
        .says("(GW-13)");
}

#[test]
fn the_starters_pass_for_software_that_is_correct() {
    let folder = Folder::new();
    folder
        .run("new mine --suite operator")
        .exits(0)
        .says("--set cr=FILE");
    folder.write("widget.json", Operator::Sound.widget().to_string());
    let args = "mine.yaml --set cr=widget.json --timeout 3m";
    Operator::Sound
        .during(shared(), folder.path(), || run_on_shared(&folder, args))
        .exits(0);

    folder.run("new cases/theirs --suite controller").exits(0);
    folder.write(
        "cases/other.yaml",
        scenario("\n  steps: [{script: 'true'}]"),
    );
    let controller = crate::played_controller::Controller {
        class: "template",
        bug: None,
        lacks: "",
    };
    let args = "cases --set gatewayClass=template --timeout 3m";
    controller
        .during(shared(), || run_on_shared(&folder, args))
        .exits(0)
        .says("pass   controller/theirs")
        .says("2 passed");
}

#[test]
fn the_built_in_crds_name_a_misspelt_field() {
    play("- apply: {objects: [{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: a}, spec: {parentRef: [{name: b}]}}]}")
        .exits(1)
        .says(".spec.parentRef: field not declared in schema");
}
