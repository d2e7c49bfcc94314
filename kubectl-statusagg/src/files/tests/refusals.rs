use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[test]
fn other_output_is_named_for_what_it_is() {
    for (text, expected) in [
        ("", "in.yaml: it is empty"),
        ("\r\n", "it is empty"),
        (
            "NAME    HOSTNAMES   AGE\nrates   [\"a.example\"]   5m\n",
            "in.yaml:1: it is kubectl's table output",
        ),
        (
            "Name:         rates\nNamespace:    shop\nKind:   HTTPRoute\n",
            "`kubectl describe`",
        ),
        (
            "httproute.gateway.networking.k8s.io/rates\n",
            "a list of names",
        ),
        ("No resources found in shop namespace.\n", "found nothing"),
        (
            "error: You must be logged in to the server\n",
            "You must be logged in",
        ),
        (
            r#"{"kind":"Status","apiVersion":"v1","status":"Failure","message":"forbidden"}"#,
            "\"forbidden\"",
        ),
        (
            r#"{"kind":"Table","apiVersion":"meta.k8s.io/v1","columnDefinitions":[]}"#,
            "table form",
        ),
        ("<!DOCTYPE html>\n<html></html>\n", "HTML"),
        (
            "kind: Pod\nmetadata:\n  name: {{ .Release.Name }}\n",
            "in.yaml:3: it is a template",
        ),
        (
            "kind: Pod\n<<<<<<< HEAD\na: 1\n=======\n",
            "in.yaml:2: it is in the middle of a merge conflict",
        ),
        ("```yaml\nkind: Pod\n```\n", "Markdown"),
        ("hello\n", "found plain text"),
    ] {
        assert_refused(text, expected);
    }
}

#[test]
fn other_encodings_and_binary_files_are_named() {
    assert_refused(
        b"kind: Pod\nnote: d\xe9j\xe0 vu\n",
        "in.yaml:2: it is not UTF-8 or UTF-16",
    );
    assert_refused(b"\xff\xfe\0\0k\0\0\0", "save it as UTF-8");
    assert_refused(b"k\0i\0n\0d\0", "save it as UTF-8");
    assert_refused(b"\xff\xfek\0i", "cut short");
    assert_refused(b"\x1f\x8b\x08\0", "compressed");
    assert_refused(b"kind: Pod\n-\0-\0-\0", "two encodings");
}

#[test]
fn a_yaml_dump_cut_anywhere_in_its_items_is_refused() {
    let whole = dump(2);
    for end in 1..whole.find("kind: List").unwrap() + "kind: List".len() {
        assert!(
            try_objects(&whole.as_bytes()[..end]).is_err(),
            "cut at {end}"
        );
    }
    for marker in ["kind: List", "  status:", "ransitionTime", "04:05Z"] {
        assert_refused(&whole[..whole.rfind(marker).unwrap()], "cut short");
    }
}

#[test]
fn json_cut_anywhere_is_named_as_cut_short() {
    let whole = format!("{:#}", route());
    for end in 1..whole.len() {
        assert_refused(&whole.as_bytes()[..end], "cut short");
    }
}

#[test]
fn dumps_joined_without_a_separator_are_refused() {
    assert_refused(
        dump(1) + &dump(2),
        "in.yaml:17: the key \"items\" is there twice",
    );
}

#[test]
fn an_object_without_its_identity_is_refused_at_its_line() {
    assert_refused(
        format!("{ROUTE}---\nkind: Pod\n"),
        "in.yaml:12: the object has no apiVersion",
    );
    assert_refused(
        dump(1).replace("  kind: HTTPRoute\n", ""),
        "in.yaml:3: the object has no kind",
    );
    assert_refused(
        ROUTE.replace("name:", "generateName:"),
        "has no metadata.name",
    );
    assert_refused(
        ROUTE.replace("rates", "0123"),
        "metadata.name is read as 83, not as a string",
    );
    assert_refused(
        ROUTE.replace("name: rates", "name: a\n  namespace: no"),
        "metadata.namespace is read as false",
    );
}

#[test]
fn a_syntax_error_names_its_line() {
    assert_refused(ROUTE.replace("  name", "\tname"), "in.yaml:4: invalid YAML");
    assert_refused(
        ROUTE.replace("  name", "\u{a0}\u{a0}name"),
        "in.yaml:4: invalid YAML: the line is indented with non-breaking",
    );
    assert_refused("{\n\"a\": 1\n\"b\": 2}", "in.yaml:3: invalid JSON");
    assert_refused("a: &a [*a]\n", "invalid YAML");
}

#[test]
fn what_pasting_leaves_behind_is_named() {
    assert_refused(
        ROUTE.replace(": ", ":\u{a0}"),
        "in.yaml:1: it is written with a non-breaking space",
    );
    assert_refused(
        format!("// saved by hand\n{:#}", route()),
        "in.yaml:1: it is written with `//` comments",
    );
    assert_refused(
        ROUTE.replace("HTTPRoute", "HTTPRoute."),
        "kind \"HTTPRoute.\" has a character that no kind has",
    );
    assert_refused(ROUTE.replace("/v1", "/ｖ1"), "no apiVersion has");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..ProptestConfig::default() })]

    #[test]
    fn damage_never_panics_or_reaches_the_terminal(
        json: bool,
        edits in prop::collection::vec((any::<prop::sample::Index>(), "[\\[\\]{}&*!|>'\"%#:,?<\n\t \u{1b}é0a-]{0,4}"), 1..6),
    ) {
        let mut bytes = if json { route().to_string() } else { dump(1) }.into_bytes();
        for (place, junk) in edits {
            let at = place.index(bytes.len());
            bytes.splice(at..=at, junk.into_bytes());
        }
        if let Err(error) = try_objects(bytes) {
            prop_assert!(!error.to_string().contains(char::is_control), "{error:?}");
        }
    }
}
