//! Ordinary mistakes that must not pass in silence, or be answered with a wrong hint.

use crate::{Folder, crd, crd_with_properties};

const QUEUE: &str = "apiVersion: example.com/v1
kind: Queue
metadata: {name: q, namespace: shop, generation: 1}
status: {phase: Up, depth: 1, conditions: [{type: Ready, status: 'True', reason: Up}]}";

const CLASS: &str = "apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: edge, generation: 1}
status: {conditions: [{type: Accepted, status: 'True', reason: Accepted, observedGeneration: 1}]}";

const STATUS: &str = "{type: object, properties: {phase: {type: string}, depth: {type: integer}}}";

fn rule(spec: &str) -> String {
    format!(
        "apiVersion: statusagg.io/v1alpha1\nkind: StatusRule\nmetadata: {{name: r}}\nspec: {spec}"
    )
}

#[test]
fn a_cluster_scoped_object_does_not_hide_a_misspelt_namespace() {
    let folder = Folder::with(&[("hub.yaml", &format!("{CLASS}\n---\n{QUEUE}"))]);
    folder.run("wait --local -f hub.yaml -n shop").exits(0);
    folder
        .run("wait gatewayclass --local -f hub.yaml -n sohp")
        .exits(0);
    folder
        .run("wait --local -f hub.yaml -n sohp")
        .exits(1)
        .says("any object in namespace sohp");
    folder
        .run("get --local -f hub.yaml -n sohp")
        .exits(0)
        .says("No objects found in namespace sohp");
}

#[test]
fn a_rule_that_does_nothing_because_of_a_slip_is_named() {
    let warnings = |spec: &str| {
        let files = [
            ("q.yaml", QUEUE),
            ("crd.yaml", &crd("Queue", STATUS)),
            ("rule.yaml", &rule(spec)),
        ];
        let line = "get --local -f q.yaml --crds crd.yaml --rules rule.yaml";
        Folder::with(&files).run(line).exits(0).stderr
    };
    let on_queue =
        |fields: &str| format!("{{target: {{group: example.com, kind: Queue}}, fields: {fields}}}");
    for (spec, warning) in [
        (
            "{target: {group: example.com, kind: Qeue}}",
            "qeue.example.com is not used; did you mean queue.example.com?",
        ),
        (
            "{target: {group: example.com/v1, kind: Queue}}",
            "queue.example.com/v1 is not used; did you mean queue.example.com?",
        ),
        (
            &on_queue("{status.dpth: sum}"),
            r#"queue.example.com does nothing for status.dpth: the schema has no "dpth"; did you mean "depth"?"#,
        ),
        (
            &on_queue("{status.phase: sum}"),
            "queue.example.com does nothing for status.phase: a string cannot be added up",
        ),
    ] {
        assert_eq!(warnings(spec), format!("warning: the rule for {warning}\n"));
    }
    assert_eq!(warnings(&on_queue("{status.depth: sum}")), "");
    assert_eq!(
        warnings("{target: {group: example.com, kind: Database}}"),
        ""
    );
}

#[test]
fn a_health_check_on_a_field_that_the_schema_lacks_is_refused() {
    let crd = crd_with_properties(
        "Queue",
        "spec: {type: object, properties: {
          size: {type: integer},
          template: {type: object, x-kubernetes-embedded-resource: true}}},
        status: {type: object, properties: {
          phase: {type: string},
          byZone: {type: object, additionalProperties: {type: integer}},
          conditions: {type: array, items: {type: object, properties: {
            type: {type: string}, status: {type: string}}}}}}",
    );
    let run = |when: &str| {
        let rule = rule(&format!(
            "{{target: {{group: example.com, kind: Queue}}, health: [{{when: {when:?}, verdict: Failing}}]}}"
        ));
        let files = [("q.yaml", QUEUE), ("crd.yaml", &crd), ("rule.yaml", &rule)];
        let line = "get --local -f q.yaml --crds crd.yaml --rules rule.yaml";
        Folder::with(&files).run(line)
    };
    let phase = r#"status.phse: the schema has no "phse"; did you mean "phase"?"#;
    let size = r#"spec.sizee: the schema has no "sizee"; did you mean "size"?"#;
    let status = r#"conditions.Ready.staus: the schema has no "staus"; did you mean "status"?"#;
    for (when, error) in [
        ("status.phse == Down", phase),
        ("status.?phse.orValue('') == 'Down'", phase),
        ("has(self.status.phse) && status.phse == 'Down'", phase),
        ("status.byZone.a > spec.sizee", size),
        (
            "has(self.status) && status.?state.orValue('') == 'Down'",
            r#"status.state: the schema has no "state""#,
        ),
        (
            "status.state == Down",
            r#"status.state: the schema has no "state""#,
        ),
        (
            "status.conditions.status == False",
            r#"status.conditions.status: a list has no "status"; write [] after the list's name for its items"#,
        ),
        ("conditions.Ready.staus == False", status),
        ("conditions.?Ready.staus.orValue('') == 'False'", status),
        (
            "status.conditions[].staus == False",
            r#"status.conditions[].staus: the schema has no "staus"; did you mean "status"?"#,
        ),
    ] {
        assert_eq!(
            run(when).exits(2).stderr,
            format!("error: the rule for queue.example.com cannot read {error}\n")
        );
    }
    for when in [
        "status.phase == Down and status.byZone.a > spec.size and metadata.labels.x",
        "conditions.Ready.status == False",
        "spec.template.kind == Pod and spec.template.metadata.name",
        "has(status.onlyInV2) && status.onlyInV2.lag > 1",
        "status.phase.size() == 0 || !has(self.status)",
        "status.conditions.exists(status, status.type == 'Full')",
    ] {
        assert_eq!(run(when).exits(0).stderr, "", "{when}");
    }
}

#[test]
fn a_misspelt_script_operation_is_refused() {
    let script = "apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata: {name: queues}
spec:
  target: {apiVersion: example.com/v1, kind: Queue}
  customizations: {statusAgregation: {luaScript: ''}}";
    Folder::with(&[("q.yaml", QUEUE), ("script.yaml", script)])
        .run("get --local -f q.yaml --rules script.yaml")
        .exits(2)
        .says(r#"did you mean "statusAggregation"?"#);
}

#[test]
fn a_word_in_the_wrong_place_is_not_taken_for_a_misspelt_type() {
    let folder = Folder::with(&[("q.yaml", QUEUE), ("a.yaml", QUEUE), ("b.yaml", QUEUE)]);
    for (line, message) in [
        ("get checkout --local -f q.yaml", "an object is TYPE/NAME"),
        (
            "get --local -f q.yaml --member-file a.yaml b.yaml",
            "each take one file or folder",
        ),
        (
            "get --kubeconfig gone.yaml",
            "gone.yaml: cannot read it: No such file",
        ),
    ] {
        folder.run(line).exits(2).says(message);
    }
}

#[test]
fn a_built_in_kind_in_the_wrong_case_is_refused_on_the_hub_and_in_a_dump() {
    let wrong = CLASS.replace("GatewayClass", "Gatewayclass");
    let folder = Folder::with(&[("right.yaml", CLASS), ("wrong.yaml", &wrong)]);
    for files in ["wrong.yaml", "right.yaml --member-file wrong.yaml"] {
        folder
            .run(&format!("get --local -f {files}"))
            .exits(2)
            .says(r#"wrong.yaml:1: the kind "Gatewayclass" is spelt "GatewayClass""#);
    }
}
