//! The rules of `expectHistory`, at the edges between a bug and what a correct operator may do.

use serde_json::{Value, json};
use statusagg_conformance::matcher::history::{FieldPair, Rule, Version};

/// A version that the server stored at that second of the minute.
fn version(second: u8, generation: u8, status: Value) -> Version {
    let metadata = json!({"generation": generation, "managedFields": [{"time": time(second)}]});
    Version {
        object: json!({"metadata": metadata, "spec": {"size": generation}, "status": status}),
        is_own: false,
    }
}

fn time(second: u8) -> String {
    format!("2030-01-01T00:00:{second:02}Z")
}

fn problem(rule: Rule, versions: &[Version]) -> Option<String> {
    rule.check(versions).map(|mismatch| mismatch.to_string())
}

#[test]
fn a_time_may_stay_across_a_quick_flip_and_move_with_the_reason() {
    let ready = |stored, status, reason, second| {
        let condition = json!({"type": "Ready", "status": status, "reason": reason, "lastTransitionTime": time(second)});
        version(stored, 1, json!({"conditions": [condition]}))
    };
    let after_first = |later| {
        problem(
            Rule::TransitionTimes,
            &[ready(10, "False", "Waiting", 10), later],
        )
    };
    assert_eq!(after_first(ready(11, "True", "Done", 10)), None);
    assert_eq!(after_first(ready(15, "True", "Done", 15)), None);
    assert_eq!(after_first(ready(15, "False", "Failed", 15)), None);
    assert_eq!(
        after_first(Version {
            is_own: true,
            ..ready(15, "True", "Done", 10)
        }),
        None
    );
    assert_eq!(
        after_first(ready(12, "True", "Done", 10)).unwrap(),
        r#"status.conditions[Ready].lastTransitionTime: it stayed "2030-01-01T00:00:10Z" while the status went from "False" to "True""#
    );
    assert!(
        after_first(ready(15, "False", "Waiting", 15))
            .unwrap()
            .contains("it moved")
    );
}

#[test]
fn only_a_lasting_condition_that_comes_back_has_vanished() {
    let history = |steps: [&[&str]; 3]| {
        let versions = steps.map(|types| {
            let conditions: Vec<_> = types.iter().map(|name| json!({"type": name})).collect();
            version(
                0,
                1,
                json!({"parts": [{"name": "cog", "conditions": conditions}]}),
            )
        });
        problem(Rule::ConditionsStay, &versions)
    };
    assert_eq!(history([&[], &["Ready"], &["Ready"]]), None);
    assert_eq!(history([&["Reconciling"], &[], &["Reconciling"]]), None);
    assert_eq!(history([&["Installing"], &["Ready"], &["Ready"]]), None);
    assert_eq!(
        history([&["Ready"], &[], &["Ready"]]).unwrap(),
        "status.parts[cog].conditions[Ready]: it disappeared, and came back"
    );
}

#[test]
fn a_new_generation_may_drop_a_field_but_not_the_whole_status() {
    let after_first = |later| {
        problem(
            Rule::NothingLost,
            &[version(0, 1, json!({"id": 1, "size": 1})), later],
        )
    };
    assert_eq!(after_first(version(0, 2, json!({"size": 2}))), None);
    assert_eq!(
        after_first(version(0, 1, json!({"size": 1}))).unwrap(),
        "status.id: it was lost"
    );
    assert_eq!(
        after_first(version(0, 2, json!({}))).unwrap(),
        "status.id: it was lost"
    );
}

#[test]
fn only_a_status_that_claims_to_be_done_must_reflect_the_spec() {
    let pair = FieldPair::try_from("status.size=spec.size".to_owned()).unwrap();
    let is_early = |status| pair.check(&[version(0, 2, status)], "Available").is_some();
    assert!(is_early(json!({"size": 1, "observedGeneration": 2})));
    assert!(!is_early(json!({"size": 2, "observedGeneration": 2})));
    assert!(!is_early(json!({"size": 1, "observedGeneration": 1})));
    assert!(!is_early(json!({"size": 1})));
    assert!(!is_early(
        json!({"size": 1, "observedGeneration": 2, "conditions": [{"type": "Available", "status": "False"}]})
    ));

    let misspelt = FieldPair::try_from("status.sise=spec.sise".to_owned()).unwrap();
    let found = misspelt
        .difference(&version(0, 1, json!({})).object)
        .unwrap();
    assert_eq!(
        found.to_string(),
        "status.sise: it is nothing, and spec.sise is nothing"
    );
}
