//! Merge: what is ours follows the members, and what is another's stays.

use super::fleet::*;

fn forced(fleet: Fleet) -> Fleet {
    fleet.with(|settings| settings.force_conflicts = true)
}

#[test]
fn a_condition_is_ours_by_its_message() {
    for (on_hub, is_ours) in [
        ("Ready=True Seen 3/3 clusters", true),
        ("Ready=Unknown Pending Waiting for controller", true),
        (
            "Ready=Unknown Pending Initialized by statusagg; waiting for a controller",
            true,
        ),
        ("Ready=True Seen all 3/3 clusters", false),
        ("Ready=Unknown Pending Waiting for a disk", false),
    ] {
        let fleet = database().members(&["Ready=False"]);
        let fleet = fleet.on_hub(&format!("{{status: {{conditions: [{on_hub}]}}}}"));
        if is_ours {
            assert_eq!(
                (fleet.brief(), fleet.conflicts()),
                ("Ready=False".into(), vec![])
            );
        } else {
            assert_eq!(fleet.status(), fleet.hub["status"]);
            assert_eq!(
                fleet.conflicts(),
                ["status.conditions[Ready] belongs to another writer"]
            );
            assert_eq!(forced(fleet).brief(), "Ready=False");
        }
    }
}

#[test]
fn a_condition_that_no_member_has_goes_only_if_it_is_ours() {
    let fleet = database()
        .members(&["Ready=True"])
        .on_hub("{status: {conditions: [Degraded=True Slow 0/1 clusters, Billed=True]}}");
    assert_eq!(fleet.conflicts(), [""; 0]);
    assert_eq!(forced(fleet).brief(), "Billed=True, Ready=True");
}

#[test]
fn a_phase_is_ours_if_we_manage_it_even_jointly_or_nobody_does() {
    for (managers, changed, dropped) in [
        (&[][..], "new", "null"),
        (&["statusagg"], "new", "null"),
        (&["other", "statusagg"], "new", "null"),
        (&["other"], "old", "old"),
    ] {
        let fleet = database().on_hub("{status: {phase: old}}");
        let fleet = managers
            .iter()
            .fold(fleet, |f, manager| f.managed_by(manager, "{'f:phase': {}}"));
        let with = |member: &str| fleet.clone().members(&[member]).status()["phase"].clone();
        assert_eq!(
            [with("{phase: new}"), with("{size: 1}")],
            [yaml(changed), yaml(dropped)],
            "{managers:?}"
        );
    }
}

#[test]
fn anothers_field_is_a_conflict_only_if_we_would_have_changed_it() {
    let hub = database()
        .on_hub("{status: {phase: old}}")
        .managed_by("other", "{'f:phase': {}}");
    for (members, conflicts) in [
        (
            ["{phase: new}", "{phase: new}"],
            &["status.phase belongs to other"][..],
        ),
        (
            ["{phase: old}", "{phase: new}"],
            &["status.phase belongs to other"],
        ),
        (["{phase: old}", "{phase: old}"], &[]),
        (["{size: 1}", "{size: 1}"], &[]),
    ] {
        assert_eq!(
            hub.clone().members(&members).conflicts(),
            conflicts,
            "{members:?}"
        );
    }
}

#[test]
fn force_takes_a_field_over_and_claims_those_that_do_not_change() {
    let fleet = database()
        .on_hub("{status: {phase: old, size: 1, bill: 9}}")
        .managed_by("other", "{'f:phase': {}, 'f:size': {}, 'f:bill': {}}")
        .members(&["{phase: new, size: 1}"]);
    assert_eq!(fleet.merge().unwrap().claim, None);
    let merged = forced(fleet).merge().unwrap();
    assert_eq!(merged.status, Some(yaml("{phase: new, size: 1, bill: 9}")));
    assert_eq!(merged.claim, Some(yaml("{phase: new, size: 1}")));
    assert_eq!(merged.conflicts, []);
}

#[test]
fn in_a_map_or_a_keyed_list_each_part_has_its_own_manager() {
    let fleet = database()
        .on_hub("{status: {usage: {cpu: 1, cost: 9}, nodes: [{name: theirs}, {name: gone}]}}")
        .managed_by(
            "other",
            r#"{'f:usage': {'f:cost': {}}, 'f:nodes': {'k:{"name":"theirs"}': {}}}"#,
        )
        .managed_by(
            "statusagg",
            r#"{'f:usage': {'f:cpu': {}}, 'f:nodes': {'k:{"name":"gone"}': {}}}"#,
        )
        .members(&["{usage: {cpu: 2}, nodes: [{name: new}]}"]);
    assert_eq!(
        fleet.status(),
        yaml("{usage: {cpu: 2, cost: 9}, nodes: [{name: theirs}, {name: new}]}")
    );
    assert_eq!(fleet.conflicts(), [""; 0]);
}

#[test]
fn our_items_give_way_where_anothers_would_push_a_list_past_its_cap() {
    let fleet = database()
        .status_schema("{type: object, properties: {nodes: {type: array, maxItems: 2}}}")
        .on_hub("{status: {nodes: [{name: theirs}]}}")
        .managed_by("other", r#"{'f:nodes': {'k:{"name":"theirs"}': {}}}"#)
        .members(&["{nodes: [{name: a}, {name: b}]}"]);
    assert_eq!(fleet.status(), yaml("{nodes: [{name: theirs}, {name: a}]}"));
    assert_eq!(
        fleet.conflicts(),
        ["status.nodes is full of other writers' items"]
    );
}
