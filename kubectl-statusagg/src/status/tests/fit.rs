//! Fit: the result is cut and pruned to the hub's schema.

use super::fleet::*;
use crate::api::json::items;

/// Reported as envoyproxy/gateway#5228.
#[test]
fn seventeen_ancestors_are_cut_to_sixteen_with_the_failure_kept_and_the_cut_stated() {
    let fleet = (10..27).fold(policy(), |fleet, n| {
        let accepted = if n == 26 { "False Invalid" } else { "True" };
        let status = format!("{{ancestors: [{{to: gw-{n}, conditions: [Accepted={accepted}]}}]}}");
        fleet.member(&format!("edge-{n}"), &status)
    });
    assert_eq!(fleet.lines().len(), 16);
    assert_eq!(
        fleet.line("gw-26"),
        "gw-26 Accepted=False Invalid: 0/1 clusters; edge-26: Invalid; ancestors: 1 more left out"
    );
}

fn beside_others(count: usize) -> Fleet {
    let others = (0..count)
        .map(|n| format!("{{to: hub-{n}, by: example.com/hub, conditions: [Accepted=True]}}"));
    let others = others.collect::<Vec<_>>().join(", ");
    let member = "{ancestors: [{to: fine, conditions: [Accepted=True]},
                               {to: unsure, conditions: [Accepted=Unknown]},
                               {to: wrong, conditions: [Accepted=False]}]}";
    policy()
        .members(&[member])
        .on_hub(&format!("{{status: {{ancestors: [{others}]}}}}"))
}

#[test]
fn our_entries_take_only_the_room_that_others_leave() {
    assert_eq!(
        beside_others(14).lines()[13..],
        [
            "hub-13 Accepted=True Seen: ",
            "unsure Accepted=Unknown Seen: 0/1 clusters; a: Seen",
            "wrong Accepted=False Seen: 0/1 clusters; a: Seen; ancestors: 1 more left out",
        ]
    );
    let full = beside_others(16);
    assert_eq!(full.merge().unwrap().status, None);
    assert_eq!(
        full.conflicts(),
        ["status.ancestors is full of other writers' items"]
    );
}

#[test]
fn conditions_are_cut_to_their_cap_with_summaries_and_failures_kept() {
    let custom = |letter: char| {
        (1..7)
            .map(|n| format!("{letter}{n}=True"))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let a = format!("{SERVED}, {}", custom('A'));
    let b = format!("{SERVED}, Stalled=True, B1=True, B2=True");
    let fleet = route().members(&[&a, &b]);
    assert_eq!(items(&fleet.status()["parents"][0]["conditions"]).len(), 8);
    assert_eq!(
        ["public Accepted", "public ResolvedRefs", "public Stalled"].map(|start| fleet.line(start)),
        [
            "public Accepted=True Seen: 2/2 clusters; conditions: 3 more left out",
            "public ResolvedRefs=True Seen: 2/2 clusters",
            "public Stalled=True Seen: 1/2 clusters; b: Seen",
        ]
    );
}

#[test]
fn a_field_is_made_to_fit_or_is_dropped() {
    for (schema, operation, a, b, expected) in [
        (
            "{type: array, maxItems: 2}",
            "union",
            "[c, a]",
            "[b]",
            "[a, b]",
        ),
        (
            "{type: array, minItems: 1}",
            "intersection",
            "[a]",
            "[b]",
            "null",
        ),
        (
            "{type: integer, format: int32}",
            "sum",
            "2147483647",
            "1",
            "2147483647",
        ),
        ("{type: integer, maximum: 100}", "sum", "60", "60", "100"),
        (
            "{type: string, enum: [Up]}",
            "agree",
            "Newer",
            "Newer",
            "null",
        ),
        ("{type: integer}", "agree", "text", "text", "null"),
        (
            "{type: object, properties: {p: {}}}",
            "agree",
            "{p: 1, q: 1}",
            "{p: 1, q: 2}",
            "{p: 1}",
        ),
    ] {
        let status = database()
            .status_schema(&format!("{{type: object, properties: {{f: {schema}}}}}"))
            .rule(&format!("fields: {{status.f: {operation}}}"))
            .members(&[
                &format!("{{f: {a}, unknown: 1}}"),
                &format!("{{f: {b}, unknown: 1}}"),
            ])
            .status();
        assert_eq!(
            [&status["f"], &status["unknown"]],
            [&yaml(expected), &yaml("null")],
            "{schema}"
        );
    }
}

#[test]
fn a_condition_has_only_the_fields_that_the_schema_has() {
    let fleet = database().members(&["Ready=True@1"]).status_schema(
        "{type: object, properties: {conditions: {type: array,
          items: {type: object, properties: {type: {}, status: {}, message: {}}}}}}",
    );
    assert_eq!(
        fleet.status(),
        yaml("conditions: [{type: Ready, status: 'True', message: 1/1 clusters}]")
    );
}

#[test]
fn a_condition_whose_type_the_hub_would_refuse_does_not_take_the_others_with_it() {
    let fleet = database()
        .members(&["Ready=False, not_a_type!=True"])
        .status_schema(
            "{type: object, properties: {conditions: {type: array,
          items: {properties: {type: {type: string, pattern: '^[A-Za-z]+$'}}}}}}",
        );
    assert_eq!(fleet.brief(), "Ready=False");
}

#[test]
fn a_value_that_breaks_a_pattern_or_lacks_a_required_field_is_dropped() {
    let status = database()
        .status_schema(
            "{type: object, properties: {tag: {type: string, pattern: '^v[0-9]+$'},
              list: {type: array, items: {required: [id]}}}}",
        )
        .members(&["{tag: latest, list: [{id: 1}, {other: 1}]}"])
        .status();
    assert_eq!(status, yaml("list: [{id: 1}]"));
}
