//! Kinds whose conditions are stricter than `metav1.Condition`, or say less than their fields.

use serde_json::Value;

use crate::{
    Folder,
    common::{condition, summary, yaml},
};

const HUB: &str = "apiVersion: example.com/v1\nkind: Queue\nmetadata: {name: q, namespace: shop, generation: 2}\n";

fn crd(required: &str, properties: &str) -> String {
    let item = format!(
        "{{type: object, required: [{required}], properties: {{type: {{}}, message: {{}}, lastTransitionTime: {{}}, {properties}}}}}"
    );
    let status =
        format!("{{type: object, properties: {{conditions: {{type: array, items: {item}}}}}}}");
    crate::crd("Queue", &status)
}

fn status(files: &[(&str, &str)], arguments: &str) -> Value {
    let ran = Folder::with(files).run(&format!("{arguments} --local -f hub.yaml -o json"));
    ran.exits(0).json()["items"][0]["status"].take()
}

#[test]
fn an_old_true_goes_where_the_schema_has_no_words_for_a_lost_member() {
    let hub = format!(
        "{HUB}status: {{conditions: [{{type: Ready, status: 'True', reason: Up, message: 1/1 clusters}}]}}"
    );
    for properties in [
        "status: {}, reason: {enum: [Up, Down]}",
        "status: {enum: ['True', 'False']}, reason: {}",
    ] {
        let crd = crd("type, status, reason", properties);
        let files = [("hub.yaml", &*hub), ("edge.yaml", HUB), ("crd.yaml", &crd)];
        assert_eq!(
            status(&files, "aggregate --member-file edge.yaml --crds crd.yaml"),
            yaml("{}")
        );
    }
}

#[test]
fn a_placeholder_has_every_field_that_the_schema_requires() {
    let crd = crd(
        "type, lastUpdateTime",
        "status: {}, lastUpdateTime: {type: string, format: date-time}",
    );
    let status = status(
        &[("hub.yaml", HUB), ("crd.yaml", &crd)],
        "init --condition Ready --crds crd.yaml",
    );
    let ready = condition(&status, "Ready");
    assert!(ready["lastUpdateTime"].is_string());
    assert_eq!(ready["lastUpdateTime"], ready["lastTransitionTime"]);
}

#[test]
fn what_only_a_health_check_finds_reaches_the_hub_and_overrules_the_conditions() {
    for (verdict, ready) in [("Failing", "False"), ("Unknown", "Unknown")] {
        let rule = format!("apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata: {{name: queues}}
spec:
  target: {{group: example.com, kind: Queue}}
  health: [{{when: status.phase == Stuck, verdict: {verdict}, reason: Stuck, message: nothing moves}}]");
        let copy = format!(
            "{HUB}status: {{phase: Stuck, conditions: [{{type: Ready, status: 'True', reason: Up}}]}}"
        );
        let files = [
            ("hub.yaml", HUB),
            ("edge.yaml", &copy),
            ("rule.yaml", &rule),
        ];
        let fleet = "--member-file edge.yaml --rules rule.yaml";
        assert_eq!(
            summary(&status(&files, &format!("aggregate {fleet}")), "Ready"),
            format!("{ready} Stuck: 0/1 clusters; edge: nothing moves")
        );
        let tree = Folder::with(&files).run(&format!("describe --local -f hub.yaml {fleet}"));
        let tree = tree.exits(0).stdout;
        assert!(
            tree.contains(&format!("edge: {verdict} (Stuck")) && !tree.contains(": Healthy"),
            "{tree}"
        );
    }
}

#[test]
fn only_a_true_partially_invalid_excuses_an_old_generation() {
    let copy = format!(
        "{HUB}status:
  conditions:
  - {{type: Ready, status: 'True', reason: Up, observedGeneration: 1}}
  - {{type: PartiallyInvalid, status: 'False', reason: Valid, observedGeneration: 2}}"
    );
    let status = status(
        &[("hub.yaml", HUB), ("edge.yaml", &copy)],
        "aggregate --member-file edge.yaml",
    );
    assert_eq!(
        summary(&status, "Ready"),
        "Unknown Pending: 0/1 clusters; edge: its status is about an older spec"
    );
}
