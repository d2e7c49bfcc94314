//! Seeded fuzzing of the parsers: no input panics, and what parses keeps its laws.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use statusagg_conformance::input;
use statusagg_conformance::matcher::{MATCHERS, Pattern};
use statusagg_conformance::scenario::variables::substitute;
use statusagg_conformance::scenario::{self, Binding, Selector};

use crate::common::Folder;

const FIELDS: [&str; 8] = [
    "a",
    "type",
    "name",
    "parentRef",
    "namespace",
    "metadata",
    "conditions",
    "status",
];

/// Text made of a grammar's own pieces, which gets further into a parser than random letters do.
fn soup(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::collection::vec(select(pieces), 0..14).prop_map(|pieces| pieces.concat())
}

fn tree(keys: Vec<&'static str>) -> impl Strategy<Value = Value> {
    let leaf = select(vec![
        json!(null),
        json!(true),
        json!(0),
        json!(2),
        json!(-1.5),
        json!(""),
        json!("é("),
        json!("{}"),
    ]);
    leaf.prop_recursive(4, 24, 4, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((select(keys.clone()), inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

fn data() -> impl Strategy<Value = Value> {
    tree(FIELDS.into())
}

fn patterns() -> impl Strategy<Value = Value> {
    tree(
        FIELDS
            .into_iter()
            .chain(MATCHERS.map(|(name, _)| name))
            .collect(),
    )
}

fn reversed(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().rev().map(reversed).collect(),
        Value::Object(map) => map
            .iter()
            .map(|(key, value)| (key, reversed(value)))
            .collect(),
        scalar => scalar.clone(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_selector_parses_or_names_its_bad_part(text in soup(&["a", "é", "=", "!", ",", " ", "(", ")", " in ", "notin"])) {
        match text.parse::<Selector>() {
            Ok(selector) => prop_assert_eq!(Ok(selector), format!(" {text} ").parse()),
            Err(message) => prop_assert!(text.contains(message.split('`').nth(1).unwrap())),
        }
    }

    #[test]
    fn a_selector_means_what_kubectls_does(labels in prop::collection::btree_map("[ab]", "[xyz]", 0..3)) {
        let a = labels.get("a").map(String::as_str);
        let in_set = matches!(a, Some("x" | "y"));
        for (text, expected) in [
            ("a=x", a == Some("x")), ("a == x", a == Some("x")), ("a!=x", a != Some("x")), ("a", a.is_some()), ("!a", a.is_none()),
            ("a in (x, y)", in_set), ("a notin (x,y)", !in_set), ("a in (x,y), b", in_set && labels.contains_key("b")),
        ] {
            prop_assert_eq!(text.parse::<Selector>().unwrap().matches(&labels), expected, "{}", text);
        }
    }

    #[test]
    fn substitution_keeps_lines_and_can_be_escaped(text in soup(&["$", "{", "}", "${a}", "${", "a", "é", "\n", " "])) {
        let variables = BTreeMap::from([("a".to_owned(), "${a}".to_owned())]);
        match substitute(&text, &variables) {
            Ok(filled) => prop_assert_eq!(filled.lines().count(), text.lines().count()),
            Err(error) => prop_assert!(text.lines().nth(error.line - 1).unwrap().contains("${"), "{}", error),
        }
        prop_assert_eq!(substitute(&text.replace("${", "$${"), &variables), Ok(text));
    }

    #[test]
    fn a_value_matches_itself_in_any_order(value in data()) {
        // A null item is a pattern for "no item", not for null.
        prop_assume!(!value.to_string().contains("[null") && !value.to_string().contains(",null"));
        prop_assert!(Pattern::try_from(value.clone()).unwrap().check(Some(&reversed(&value))).is_ok());
    }

    #[test]
    fn a_pattern_ignores_order_tells_why_it_fails_and_can_be_negated(source in patterns(), value in data()) {
        if let Ok(pattern) = Pattern::try_from(source.clone()) {
            let result = pattern.check(Some(&value));
            prop_assert_eq!(result.is_ok(), pattern.check(Some(&reversed(&value))).is_ok());
            prop_assert_eq!(result.is_ok(), Pattern::try_from(json!({"$not": source})).unwrap().check(Some(&value)).is_err());
            prop_assert!(result.err().is_none_or(|difference| !difference.mismatches.is_empty()));
        }
    }

    #[test]
    fn what_the_reader_takes_survives_a_round_trip(
        text in soup(&["a", ": ", "- ", "\n", " ", "[", "]", "{", "}", ",", "&a ", "*a", "<<", "---\n", "\"", "!t ", "? ", "é", "1", "kind: List\nitems:"]),
    ) {
        let _ = input::objects(&text);
        if let Ok(documents) = input::documents(&text) {
            let as_json = Value::from(documents);
            prop_assert_eq!(input::documents(&as_json.to_string()).unwrap(), [as_json]);
        }
    }

    #[test]
    fn a_damaged_scenario_is_valid_or_its_error_names_the_file(
        start in 0..1400_usize, length in 0..30_usize, junk in soup(&["${", "}", ": ", "- ", "\n", "[", "x", "$len", "null"]),
    ) {
        let mut text = include_str!("../../src/cli/starters/fleet.yaml").replace("SCENARIO_NAME", "case");
        text.replace_range(start..start + length, &junk);
        let folder = Folder::new();
        for draft in scenario::find(&[folder.write("case.yaml", text)]) {
            if let Err(error) = draft.and_then(|draft| draft.bind(&Binding::default())) {
                prop_assert!(error.to_string().contains("case.yaml"));
            }
        }
    }
}
