//! What matches, and how a mismatch is told.

use serde_json::Value;
use statusagg_conformance::input;
use statusagg_conformance::matcher::{Difference, Pattern};

fn value(yaml: &str) -> Value {
    input::documents(yaml).unwrap().remove(0)
}

fn check(pattern: &str, actual: &str) -> Result<(), Difference> {
    Pattern::try_from(value(pattern))
        .unwrap()
        .check(Some(&value(actual)))
}

fn mismatches(pattern: &str, actual: &str) -> Vec<String> {
    check(pattern, actual)
        .unwrap_err()
        .mismatches
        .iter()
        .map(ToString::to_string)
        .collect()
}

const ROUTE: &str = "
metadata: {namespace: shop, generation: 2}
status:
  parents:
  - parentRef: {name: internal}
    conditions: [{type: Accepted, status: 'True', observedGeneration: 1}]
  - parentRef: {name: public, sectionName: http}
    conditions:
    - {type: ResolvedRefs, status: 'True', observedGeneration: 2}
    - {type: Accepted, status: 'False', reason: Invalid, observedGeneration: 2}
    - {type: Programmed, status: Unknown}
";

fn entry(reference: &str, condition: &str) -> String {
    format!("status: {{parents: [{{parentRef: {reference}, conditions: [{condition}]}}]}}")
}

#[test]
fn a_matcher_without_its_dollar_is_pointed_out() {
    assert_eq!(
        mismatches("message: {contains: edge}", "message: edge-2"),
        [r#"message: expected a map (the matcher is spelt `$contains`), found "edge-2""#]
    );
}

#[test]
fn each_matcher_takes_one_value_and_refuses_another() {
    for (pattern, matching, other) in [
        ("{a: 1}", "{a: 1.0, b: 2}", "{a: '1'}"),
        ("{}", "{a: 1}", "[]"),
        ("[]", "[]", "[1]"),
        ("[2, 1]", "[1, 2, 3]", "[1, 3]"),
        ("[1, 1]", "[1, 1]", "[1]"),
        (
            "[{a: 1}, {a: 1, b: 2}]",
            "[{a: 1, b: 2}, {a: 1}]",
            "[{a: 1, b: 2}, {b: 2}]",
        ),
        ("{a: null}", "{}", "{a: 0}"),
        ("{a: {$absent: true}}", "{a: null}", "{a: ''}"),
        ("{a: {$absent: false}}", "{a: ''}", "{}"),
        (
            "[{type: A, $absent: true}]",
            "[{type: B}]",
            "[{type: B}, {type: A}]",
        ),
        ("{$len: 2}", "[a, b]", "[a]"),
        ("{$len: {$min: 1, $max: 2}}", "é", "éa"),
        (
            "{$len: 1, $contains: {a: 1}}",
            "[{a: 1}]",
            "[{a: 1}, {a: 2}]",
        ),
        ("{$contains: [edge-2, 404]}", "404 on edge-2", "edge-2"),
        ("{$matches: '^1/2 '}", "1/2 clusters", "11/2 clusters"),
        ("{$each: {$min: 1}}", "[1, 2]", "[1, 0]"),
        ("{$not: {$contains: x}}", "abc", "xyz"),
        ("{$anyOf: [False, Unknown]}", "'False'", "'True'"),
        ("{$json: {a: [1]}}", r#"'{"a": [2, 1]}'"#, "'{'"),
        (
            "{$jsonLines: [{a: 2}]}",
            r#""{\"a\":1}\n{\"a\":2}""#,
            r#""{\"a\":2}\nnoise""#,
        ),
        (
            "{at: {$generation: true}}",
            "{metadata: {generation: 2}, at: 2}",
            "{metadata: {generation: 2}, at: 3}",
        ),
        (
            "{at: $generation}",
            "{metadata: {generation: 2}, at: 2}",
            "{at: 2}",
        ),
        ("{$current: true}", "{phase: Up}", "{conditions: []}"),
        (
            "{$current: true}",
            "{a: 1}",
            "{conditions: [{lastTransitionTime: '1970-01-01T00:00:00Z'}]}",
        ),
        (
            "{s: {$current: true}}",
            "{metadata: {generation: 2}, s: {a: [{observedGeneration: 2}]}}",
            "{metadata: {generation: 2}, s: {a: [{observedGeneration: 1}]}}",
        ),
    ] {
        assert!(
            check(pattern, matching).is_ok(),
            "{pattern} must match {matching}"
        );
        assert!(
            check(pattern, other).is_err(),
            "{pattern} must not match {other}"
        );
    }
}

#[test]
fn one_condition_among_three_matches_by_type_and_its_parent_by_reference() {
    assert!(
        check(
            &entry(
                "{name: public, namespace: shop}",
                "{type: Accepted, status: False}"
            ),
            ROUTE
        )
        .is_ok()
    );
    assert_eq!(
        mismatches(
            &entry("{name: public, namespace: other}", "{type: Accepted}"),
            ROUTE
        ),
        ["status.parents[public]: no such item in [internal, public/http]"]
    );
}

#[test]
fn a_condition_that_is_behind_does_not_match_unless_its_generation_is_asked_for() {
    assert_eq!(
        mismatches(
            &entry("{name: internal}", "{type: Accepted, status: True}"),
            ROUTE
        ),
        [
            "status.parents[internal].conditions[Accepted]: stale: it observed generation 1, and the object is at 2"
        ]
    );
    assert!(
        check(
            &entry(
                "{name: internal}",
                "{type: Accepted, observedGeneration: 1}"
            ),
            ROUTE
        )
        .is_ok()
    );
}

#[test]
fn a_status_that_is_not_current_names_the_condition_that_is_behind() {
    assert_eq!(
        mismatches("status: {$current: true}", ROUTE),
        [
            "status: the condition Accepted is stale: it observed generation 1, and the object is at 2"
        ]
    );
}

#[test]
fn being_behind_does_not_make_a_condition_absent() {
    assert!(
        check(
            &entry("{name: internal}", "{type: Accepted, $absent: true}"),
            ROUTE
        )
        .is_err()
    );
}

#[test]
fn the_diff_shows_only_what_was_asked_about() {
    let pattern = "status: {parents: {$len: 2, $contains: [{parentRef: {name: public}, conditions: [{type: Accepted, status: True}]}]}}";
    assert_eq!(
        mismatches(pattern, ROUTE),
        [
            r#"status.parents[public].conditions[Accepted].status: expected "True", found "False" (Invalid)"#
        ]
    );
    let diff = check(pattern, ROUTE).unwrap_err().diff;
    let changed: Vec<_> = diff
        .lines()
        .skip(2)
        .filter(|line| line.starts_with(['+', '-']))
        .collect();
    assert_eq!(
        changed,
        ["-      - status: 'True'", "+      - status: 'False'"]
    );
}

#[test]
fn a_misused_matcher_is_refused() {
    for (pattern, message) in [
        (
            "{$contians: x}",
            "unknown matcher `$contians`; did you mean `$contains`?",
        ),
        ("{$contains: []}", "`$contains` takes"),
        ("{$len: many}", "`$len` takes a whole number"),
        ("{$matches: '('}", "unclosed group"),
        ("{a: {$absent: true, b: 1}}", "stands alone"),
    ] {
        let error = Pattern::try_from(value(pattern)).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}
