//! Merge: the fields that are neither conditions nor entries.

use super::fleet::*;

#[test]
fn a_field_with_no_rule_is_copied_if_the_members_agree() {
    for (a, b, expected) in [
        ("{v: one, w: one}", "{v: one, w: two}", "{v: one}"),
        ("{v: one, w: one}", "{v: one}", "{v: one}"),
        (
            "{m: {same: 1, own: 1}}",
            "{m: {same: 1, own: 2}}",
            "{m: {same: 1}}",
        ),
        ("{v: one, l: [1, 2]}", "{v: one, l: [1, 3]}", "{v: one}"),
        ("{v: one, count: 0}", "{v: one}", "{v: one, count: 0}"),
        ("{v: one, count: 2}", "{v: one}", "{v: one}"),
        ("{l: [], m: {}}", "{l: [], m: {}}", "{l: [], m: {}}"),
    ] {
        assert_eq!(
            database().members(&[a, b]).status(),
            yaml(expected),
            "{a} {b}"
        );
    }
}

#[test]
fn only_current_members_have_a_say_in_a_field() {
    let fleet = database().members(&["{version: new}", "{version: old, observedGeneration: 0}"]);
    assert_eq!(fleet.status()["version"], "new");
}

#[test]
fn a_required_field_comes_from_the_least_healthy_member_or_else_stays() {
    let fleet = database()
        .status_schema("{type: object, required: [phase], properties: {phase: {type: string}, conditions: {}}}")
        .on_hub("{status: {phase: Before}}");
    let (up, down) = (
        "{phase: Up, conditions: [Ready=True]}",
        "{phase: Down, conditions: [Ready=False]}",
    );
    for (members, phase) in [
        ([up, down], "Down"),
        ([down, up], "Down"),
        (["Ready=True", DOWN], "Before"),
    ] {
        assert_eq!(fleet.clone().members(&members).status()["phase"], phase);
    }
}

#[test]
fn each_operation_of_a_rule_gives_its_value() {
    let worst = "{worst: [Failed, Pending, Running]}";
    // `null` is a member that omits the field, or a hub that does.
    for (operation, values, expected) in [
        ("sum", ["2", "3", "null"], "5"),
        ("sum", ["0.5", "1", "1"], "2.5"),
        ("min", ["10", "9", "30"], "9"),
        ("min", ["2", "3", "null"], "0"),
        ("max", ["10", "9", "null"], "10"),
        (
            "min",
            ["'2026-02-01T00:00:00Z'", "'2026-01-01T00:00:00Z'", "null"],
            "'2026-01-01T00:00:00Z'",
        ),
        ("all", ["true", "true", "true"], "true"),
        ("all", ["true", "false", "true"], "false"),
        ("all", ["true", "true", "null"], "false"),
        ("any", ["false", "true", "null"], "true"),
        ("any", ["false", "false", "null"], "false"),
        ("union", ["[c, a]", "[b, a]", "null"], "[a, b, c]"),
        ("union", ["[]", "[]", "[]"], "[]"),
        (
            "intersection",
            ["[c, a, b]", "[a, c]", "[d, c, a]"],
            "[a, c]",
        ),
        ("intersection", ["[a]", "[a]", "null"], "[]"),
        ("agree", ["{p: 1}", "{p: 1}", "{p: 1}"], "{p: 1}"),
        (
            "agree",
            ["{p: 1, q: 1}", "{p: 1, q: 2}", "{p: 1, q: 1}"],
            "null",
        ),
        ("drop", ["1", "1", "1"], "null"),
        (worst, ["Running", "Failed", "Pending"], "Failed"),
        (worst, ["Running", "Pending", "null"], "Pending"),
        (worst, ["Running", "Failed", "Unheard"], "Unheard"),
    ] {
        let statuses = values.map(|value| format!("{{f: {value}, conditions: [Ready=True]}}"));
        let fleet = database().rule(&format!("fields: {{status.f: {operation}}}"));
        let merged = fleet
            .members(&statuses.each_ref().map(String::as_str))
            .status();
        assert_eq!(merged["f"], yaml(expected), "{operation} of {values:?}");
    }
}

#[test]
fn a_keyed_list_is_merged_item_by_item() {
    let fleet = database()
        .rule("fields: {status.shards: {keyedBy: [name]}, 'status.shards[].lag': max}")
        .members(&[
            "{shards: [{name: two, lag: 1, role: main, pod: p1}, {name: three, lag: 0}]}",
            "{shards: [{name: one, lag: 3}, {name: two, lag: 8, role: main, pod: p2}]}",
        ]);
    assert_eq!(
        fleet
            .on_hub("{status: {shards: [{name: two}, {name: gone}]}}")
            .status(),
        yaml(
            "shards: [{name: two, lag: 8, role: main}, {name: one, lag: 3}, {name: three, lag: 0}]"
        )
    );
}

/// Reported as karmada-io/karmada#2218.
#[test]
fn the_observed_generation_moves_only_when_every_member_is_current() {
    let ready = "{observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1,
                  availableReplicas: 1, conditions: [Available=True]}";
    let lagging = "{observedGeneration: 0, conditions: [Available=True]}";
    for (other, observed) in [(ready, 7), (lagging, 6), (DOWN, 6), (NO_COPY, 6)] {
        let fleet = Fleet::of("apps/v1", "Deployment", "{replicas: 1}").members(&[ready, other]);
        let fleet = fleet.on_hub("{metadata: {generation: 7}, status: {observedGeneration: 6}}");
        assert_eq!(fleet.status()["observedGeneration"], observed, "{other}");
    }
    let none_has_one = database().members(&["Ready=True"]).status();
    assert_eq!(none_has_one.get("observedGeneration"), None);
}
