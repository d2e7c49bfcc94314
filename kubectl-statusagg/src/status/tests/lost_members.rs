//! Merge: a member that is not Current always shows.

use super::fleet::*;
use crate::status::Expect;

#[test]
fn our_required_conditions_stay_as_unknown_when_no_member_has_them() {
    let before = database()
        .members(&["Available=True, Synced=True, Sunny=True"])
        .aggregated();
    for lost in [DOWN, NO_COPY, "null"] {
        assert_eq!(
            before.clone().members(&[lost]).brief(),
            "Available=Unknown, Synced=Unknown"
        );
    }
}

#[test]
fn with_no_member_left_to_vote_nothing_stays_true() {
    let fleet = database().members(&["Available=True"]).aggregated();
    assert_eq!(
        fleet
            .members(&[NO_COPY])
            .with(|s| s.expect = Expect::Present)
            .lines(),
        ["Available=Unknown MissingOnCluster: 0/0 clusters; no member holds a copy"]
    );
}

#[test]
fn with_no_required_condition_ready_is_unknown_for_that_time() {
    let fleet = database().members(&["{phase: Up}", DOWN]).aggregated();
    assert_eq!(fleet.brief(), "Ready=Unknown");
    assert!(fleet.line("Ready").contains("b: does not answer"));
    assert_eq!(
        fleet.members(&["{phase: Up}", "{phase: Up}"]).status(),
        yaml("phase: Up")
    );
}

#[test]
fn where_the_schema_has_no_conditions_the_optional_fields_with_no_rule_are_left_out() {
    let status = "{phase: Up, id: one, count: 2, observedGeneration: 1}";
    let fleet = database()
        .status_schema("{type: object, required: [id], properties: {phase: {}, id: {}, count: {}, observedGeneration: {}}}")
        .rule("fields: {status.count: sum}")
        .members(&[status, status])
        .aggregated();
    assert_eq!(
        fleet.status(),
        yaml("{phase: Up, id: one, count: 4, observedGeneration: 1}")
    );
    assert_eq!(
        fleet.members(&[status, DOWN]).status(),
        yaml("{id: one, count: 2, observedGeneration: 1}")
    );
}

/// Reported as karmada-io/karmada#2989 and rancher/rancher#47514.
#[test]
fn a_member_that_stops_answering_is_named_and_its_replicas_no_longer_count() {
    let well = "{readyReplicas: 3, synced: true, conditions: [Ready=True]}";
    let fleet = database().rule("fields: {status.readyReplicas: sum, status.synced: all}");
    let fleet = fleet.members(&[well, well]).aggregated();
    assert_eq!(fleet.status()["readyReplicas"], 6);
    let after = fleet.members(&[well, DOWN]).status();
    assert_eq!(
        lines(&after),
        ["Ready=Unknown ClusterUnreachable: 1/2 clusters; b: does not answer"]
    );
    assert_eq!(
        [&after["readyReplicas"], &after["synced"]],
        [&yaml("3"), &yaml("false")]
    );
}

#[test]
fn a_required_counter_does_not_keep_its_value_when_every_member_is_lost() {
    let fleet = database()
        .status_schema("{type: object, required: [ready], properties: {ready: {type: integer}}}")
        .rule("fields: {status.ready: sum}")
        .members(&["{ready: 3}"])
        .aggregated();
    assert_eq!(fleet.members(&[DOWN]).status(), yaml("ready: 0"));
}

#[test]
fn the_stand_in_for_ready_has_the_lost_members_reason() {
    let status = database().members(&["{phase: Up}", DOWN]).status();
    assert_eq!(status["conditions"][0]["reason"], "ClusterUnreachable");
}
