use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::files::to_yaml;

fn read_back(spec: Value) -> Value {
    let mut object = route();
    object["spec"] = spec;
    objects(to_yaml(&object).unwrap())[0]["spec"].take()
}

#[test]
fn yaml_is_laid_out_as_kubectl_lays_it_out() {
    assert_eq!(
        to_yaml(&json!({"a": [{"b": "True", "c": []}], "d": {}})).unwrap(),
        "a:\n- b: \"True\"\n  c: []\nd: {}\n"
    );
}

#[test]
fn strings_that_look_like_other_types_stay_strings() {
    for text in [
        "yes", "on", "y", "N", "~", "", "0644", "089", "1_000", "1e3", "0x1f", "0X1F", "0b1", "1_",
        "+_1", "<<", ".5",
    ] {
        assert_eq!(read_back(json!({text: text})), json!({text: text}));
    }
}

#[test]
fn a_long_or_multi_line_string_stays_on_one_line_with_controls_escaped() {
    let yaml = to_yaml(&json!({"a": "word ".repeat(100) + "end", "b": "one\ntwo\u{1b}[2J\u{9b}"}))
        .unwrap();
    assert_eq!(yaml.lines().count(), 2, "{yaml}");
    assert!(!yaml.contains(['\u{1b}', '\u{9b}']), "{yaml:?}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 3000, ..ProptestConfig::default() })]

    #[test]
    fn any_string_is_read_back_as_written(text in "[0-9_.+eExXoOb-]{0,5}|[ -~\n\t]{0,8}|(?s).{0,4}") {
        let value = json!({&text: [&text]});
        prop_assert_eq!(read_back(value.clone()), value);
    }
}

#[test]
fn characters_that_a_terminal_or_a_parser_acts_on_are_escaped_and_read_back() {
    for c in ['\u{9b}', '\u{85}', '\u{2028}', '\u{202e}', '\u{fffe}'] {
        let value = serde_json::json!({"message": format!("a{c}b"), format!("k{c}"): ["plain"]});
        let yaml = crate::files::to_yaml(&value).unwrap();
        assert!(yaml.is_ascii(), "{yaml:?}");
        let read: serde_json::Value = serde_saphyr::from_str(&yaml).unwrap();
        assert_eq!(read, value, "{yaml}");
    }
}
