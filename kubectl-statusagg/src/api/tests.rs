//! The parsers, on any text. Also the generators that other property tests share.

use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};
use serde_json::{Value, json};

use super::{FieldPath, Selector, path::Step, pattern, text};

/// The same cases on every run, unless `PROPTEST_RNG_SEED` says otherwise.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Any JSON, with the names and words that Kubernetes objects have.
pub fn any_json() -> impl Strategy<Value = Value> {
    const WORDS: [&str; 24] = [
        "",
        "é\u{0}",
        "name",
        "type",
        "status",
        "message",
        "conditions",
        "parents",
        "parentRef",
        "ancestors",
        "listeners",
        "observedGeneration",
        "True",
        "Accepted",
        "1/1 clusters",
        "f:status",
        "k:{}",
        "v:1",
        "matchLabels",
        "matchExpressions",
        "key",
        "operator",
        "values",
        "In",
    ];
    let leaf = prop_oneof![
        select(vec![
            json!(null),
            json!(true),
            json!(0),
            json!(-1),
            json!(0.5),
            json!(1e308),
            json!(i64::MIN),
            json!(i64::MAX),
            json!(u64::MAX)
        ]),
        select(&WORDS[..]).prop_map(Value::from),
    ];
    leaf.prop_recursive(4, 24, 4, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(Value::from),
            vec((select(&WORDS[..]), inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

/// Text that is made of a syntax's own pieces, so that much of it parses.
fn text_of(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    let piece = prop_oneof![20 => select(pieces).prop_map(String::from), 1 => any::<char>().prop_map(String::from)];
    vec(piece, 0..8).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_selector_that_parses_prints_as_itself(
        text in text_of(&["app", "a.b/c", "web", "=", "==", "!=", "!", ",", " ", " in (", " notin (", ")", "("]),
    ) {
        if let Ok(selector) = text.parse::<Selector>() {
            prop_assert_eq!(selector.to_string().parse::<Selector>().unwrap(), selector);
        }
    }

    #[test]
    fn a_manifests_selector_is_refused_or_prints_as_itself(
        any in any_json(),
        operator in select(&["In", "NotIn", "Exists", "DoesNotExist"][..]),
    ) {
        let expression = json!({"matchExpressions": [{"key": "app", "operator": operator, "values": any}]});
        for selector in [any, expression].into_iter().filter_map(|value| Selector::try_from(value).ok()) {
            prop_assert_eq!(selector.to_string().parse::<Selector>().unwrap(), selector);
        }
    }

    #[test]
    fn a_path_that_parses_prints_as_itself(
        text in text_of(&["status", ".a", ".é", ".", "[]", "[\"", "\"]", "[\"a.b\"]", "\"", "[", "]", "*", " "]),
    ) {
        if let Ok(path) = text.parse::<FieldPath>() {
            prop_assert_eq!(path.to_string().parse::<FieldPath>().unwrap(), path);
        }
    }

    #[test]
    fn any_name_can_be_quoted_in_a_path(name in text_of(&["a", ".", "/", "[", "]", "*", " "])) {
        prop_assume!(!name.contains("\"]"));
        let path: FieldPath = format!("spec[\"{name}\"]").parse().unwrap();
        prop_assert_eq!(path.steps(), [Step::Field("spec".into()), Step::Field(name)]);
    }

    #[test]
    fn patterns_pick_contexts_once_each_and_never_the_hub_or_an_excluded_one(
        terms in text_of(&["*", "*,", "edge-*,", "edge-1", "edge-?", "hub", "h*", "!", ",!edge-1", ",", " "]),
    ) {
        let contexts = ["hub", "edge-1", "edge-2", "hub-2"].map(String::from);
        let terms: Vec<String> = terms.split(',').map(String::from).collect();
        if let Ok(picked) = pattern::pick(&terms, &contexts, Some("hub")) {
            prop_assert!(!picked.is_empty());
            for (index, name) in picked.iter().enumerate() {
                let exclusion = format!("!{name}");
                prop_assert!(contexts[1..].contains(name) && !picked[..index].contains(name));
                prop_assert!(!terms.contains(&exclusion));
            }
            prop_assert_eq!(pattern::pick(&picked, &contexts, Some("hub")), Ok(picked));
        }
    }

    #[test]
    fn shortened_text_fits_and_printable_text_has_no_controls(any in any::<String>(), bytes in 3..40_usize) {
        prop_assert!(text::shorten(&any, bytes).len() <= bytes);
        prop_assert!(!text::printable(&(any + "\x1b\n")).contains(char::is_control));
    }
}

#[test]
fn a_malformed_selector_is_refused_and_does_not_select_everything() {
    let expression = |values: Value| json!({"matchExpressions": [{"key": "app", "operator": "NotIn", "values": values}]});
    for selector in [
        json!({"matchLabels": "app=web"}),
        json!({"matchExpressions": {"key": "app", "operator": "Exists"}}),
        expression(json!([])),
        expression(json!([1])),
    ] {
        assert!(Selector::try_from(selector.clone()).is_err(), "{selector}");
    }
}
