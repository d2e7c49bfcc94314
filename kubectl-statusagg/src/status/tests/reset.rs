//! Reset: what we wrote goes, and all else stays.

use serde_json::Value;

use super::fleet::*;
use crate::{
    api::{Object, condition::PLACEHOLDER_MESSAGE},
    status::reset,
};

const CHOSEN: &str = "example.com/chosen";

/// The status after a reset, and what is said to be left. A second reset must change nothing.
fn after_reset(fleet: &Fleet) -> (Value, Vec<String>) {
    let (kind, hub) = (fleet.kind(), Object::new(fleet.hub.clone()));
    let after = reset::removable_part(&kind, &hub, CHOSEN).unwrap_or(hub.status().clone());
    let again = reset::removable_part(&kind, &hub.clone().with_status(after.clone()), CHOSEN);
    assert_eq!(again, None);
    let left = reset::leftovers(&kind, &hub, CHOSEN, &after);
    (after, left.iter().map(ToString::to_string).collect())
}

#[track_caller]
fn assert_reset(fleet: &Fleet, expected: &str) {
    assert_eq!(after_reset(fleet), (yaml(expected), vec![]));
}

#[test]
fn merged_conditions_and_placeholders_go_and_a_crds_default_stays() {
    let fleet = database().on_hub(&format!(
        "{{status: {{conditions: [Ready=True Seen 3/3 clusters, Billed=True Paid all 3/3 clusters,
          Synced=Unknown Pending {PLACEHOLDER_MESSAGE}, Accepted=Unknown Pending Waiting for controller]}}}}"
    ));
    assert_reset(
        &fleet.managed_by("statusagg", "{'f:conditions': {}}"),
        "{conditions: [Billed=True Paid all 3/3 clusters, Accepted=Unknown Pending Waiting for controller]}",
    );
}

#[test]
fn a_field_goes_only_if_we_alone_wrote_it() {
    for (managers, expected) in [
        (&["statusagg"][..], "null"),
        (&["other", "statusagg"], "{phase: Up}"),
        (&["other"], "{phase: Up}"),
        (&[], "{phase: Up}"),
    ] {
        let fleet = database().on_hub("{status: {phase: Up}}");
        let fleet = (managers.iter()).fold(fleet, |f, it| f.managed_by(it, "{'f:phase': {}}"));
        assert_reset(&fleet, expected);
    }
}

#[test]
fn maps_and_keyed_lists_keep_what_others_put_in_them() {
    let fleet = database()
        .on_hub("{status: {disk: {size: 1, zone: a}, nodes: [{name: a, up: true}, {name: b, up: true, note: x}]}}")
        .managed_by(
            "statusagg",
            r#"{'f:disk': {'.': {}, 'f:size': {}}, 'f:nodes': {
                'k:{"name":"a"}': {'.': {}, 'f:name': {}, 'f:up': {}},
                'k:{"name":"b"}': {'.': {}, 'f:name': {}, 'f:up': {}}}}"#,
        )
        .managed_by(
            "other",
            r#"{'f:disk': {'f:zone': {}}, 'f:nodes': {'k:{"name":"b"}': {'f:note': {}}}}"#,
        );
    assert_reset(&fleet, "{disk: {zone: a}, nodes: [{name: b, note: x}]}");
}

#[test]
fn an_entry_goes_by_its_controller_name_and_a_placeholder_under_any() {
    let theirs = "{parentRef: {group: gateway.networking.k8s.io, kind: Gateway, name: public},
        controllerName: example.com/real, conditions: [Accepted=True]}";
    let fleet = route().on_hub(&format!(
        "{{status: {{parents: [
          {{to: public, by: statusagg.io/aggregator, conditions: [Accepted=True Accepted 2/2 clusters]}},
          {{to: public, by: example.com/chosen, conditions: [Accepted=True Accepted 2/2 clusters]}},
          {{to: other, by: example.com/real, conditions: [Accepted=Unknown Pending {PLACEHOLDER_MESSAGE}]}},
          {{to: public, by: example.com/real, conditions: [Accepted=True, ResolvedRefs=Unknown Pending {PLACEHOLDER_MESSAGE}]}}]}}}}"
    ));
    assert_reset(
        &fleet.managed_by("statusagg", "{'f:parents': {}}"),
        &format!("{{parents: [{theirs}]}}"),
    );
}

#[test]
fn a_required_field_becomes_empty_beside_anothers_status_or_is_named() {
    let fleet = database()
        .status_schema(
            "{type: object, required: [size, phase], properties: {
              size: {type: integer}, phase: {type: string, enum: [Up]}, note: {type: string}}}",
        )
        .on_hub("{status: {size: 3, phase: Up}}")
        .managed_by("statusagg", "{'f:size': {}, 'f:phase': {}}");
    assert_reset(&fleet, "null");

    let fleet = (fleet.on_hub("{status: {note: mine}}")).managed_by("other", "{'f:note': {}}");
    let left = "its schema requires status.phase, so what we wrote there stays beside the other writers' status";
    assert_eq!(
        after_reset(&fleet),
        (yaml("{size: 0, phase: Up, note: mine}"), vec![left.into()])
    );
}

#[test]
fn with_no_managed_fields_only_marks_count_and_the_rest_is_named() {
    let fleet =
        database().on_hub("{status: {phase: Up, conditions: [Ready=True Up 2/2 clusters]}}");
    let left = "it has no managedFields to tell who wrote status.phase, so that was left";
    assert_eq!(
        after_reset(&fleet),
        (yaml("{phase: Up}"), vec![left.into()])
    );
}

#[test]
fn a_merge_is_told_from_placeholders_and_from_a_controllers_status() {
    let placeholder =
        format!("{{size: 0, conditions: [Ready=Unknown Pending {PLACEHOLDER_MESSAGE}]}}");
    for (status, manager, is_merge) in [
        ("{conditions: [Ready=True Up 2/2 clusters]}", "velero", true),
        ("{size: 3}", "statusagg", true),
        (placeholder.as_str(), "statusagg", false),
        ("{size: 3, conditions: [Ready=True]}", "operator", false),
    ] {
        let fleet = database().on_hub(&format!("{{status: {status}}}"));
        let fleet = fleet.managed_by(manager, "{'f:size': {}, 'f:conditions': {}}");
        let hub = Object::new(fleet.hub.clone());
        assert_eq!(
            reset::holds_a_merge(&fleet.kind(), &hub),
            is_merge,
            "{status}"
        );
    }
}
