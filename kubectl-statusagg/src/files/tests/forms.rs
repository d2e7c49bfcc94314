use super::*;

#[test]
fn line_endings_and_byte_order_marks_change_nothing() {
    for text in [
        ROUTE.to_owned(),
        ROUTE.replace('\n', "\r\n"),
        ROUTE.replace('\n', "\r"),
        ROUTE.trim_end().to_owned(),
        format!("\u{feff}{ROUTE}"),
        format!("\u{feff}{}", route()),
        format!("\u{feff}# one file\n---\n\u{feff}{ROUTE}"),
    ] {
        assert_eq!(objects(&text), [route()], "{text:?}");
    }
}

#[test]
fn utf16_is_read_in_either_byte_order() {
    let text = format!("\u{feff}{}", ROUTE.replace('\n', "\r\n"));
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<u8> = text.encode_utf16().flat_map(order).collect();
        assert_eq!(objects(bytes), [route()]);
    }
}

#[test]
fn helms_comment_only_documents_are_skipped() {
    let nothing = "---\n# Source: chart/templates/off.yaml\n";
    assert_eq!(
        objects(format!("{nothing}---\n{ROUTE}{nothing}---\n")),
        [route()]
    );
    assert!(objects(nothing).is_empty());
}

#[test]
fn lists_are_flattened_even_when_nested() {
    assert_eq!(objects(dump(2)), [route(), route()]);
    let list = |items| json!({"apiVersion": "v1", "kind": "List", "items": items});
    assert_eq!(
        objects(list(json!([list(json!([route()]))])).to_string()),
        [route()]
    );
}

#[test]
fn an_empty_list_gives_nothing() {
    for text in [
        "apiVersion: v1\nitems: []\nkind: List\n",
        "apiVersion: v1\nitems:\nkind: List\n",
        "[]",
    ] {
        assert!(objects(text).is_empty(), "{text}");
    }
}

#[test]
fn a_typed_list_gives_its_items_their_type() {
    let list = json!({
        "apiVersion": "gateway.networking.k8s.io/v1",
        "kind": "HTTPRouteList",
        "metadata": {"resourceVersion": "7"},
        "items": [{"metadata": route()["metadata"], "status": route()["status"]}],
    });
    assert_eq!(objects(list.to_string()), [route()]);
}

#[test]
fn a_named_object_whose_kind_ends_in_list_is_an_object() {
    let object = json!({"apiVersion": "a.io/v1", "kind": "AllowList", "metadata": {"name": "a"}, "items": [1]});
    assert_eq!(objects(object.to_string()), [object]);
}

#[test]
fn json_is_read_as_an_array_a_stream_or_documents() {
    let one = route();
    for text in [
        format!("[{one},{one}]"),
        format!("{one}\n{one}\n"),
        format!("{one:#}{one:#}"),
        format!("{one:#}\n---\n{one:#}\n"),
        format!("{{\"items\": [{one},{one}]}}"),
    ] {
        assert_eq!(objects(&text), [route(), route()], "{text}");
    }
}

#[test]
fn flow_yaml_is_not_mistaken_for_broken_json() {
    assert_eq!(
        objects("{apiVersion: v1, kind: Pod, metadata: {name: a}}"),
        [json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}})]
    );
}

#[test]
fn an_older_api_version_is_kept() {
    let read = objects(ROUTE.replace("/v1", "/v1beta1"));
    assert_eq!(read[0]["apiVersion"], "gateway.networking.k8s.io/v1beta1");
    assert_eq!(read[0]["status"], route()["status"]);
}

#[test]
fn a_conditions_unquoted_status_is_the_string() {
    assert_eq!(objects(ROUTE.replace("\"True\"", "True")), [route()]);
    let read = objects(ROUTE.replace("\"True\"", "false"));
    assert_eq!(
        read[0]["status"]["parents"][0]["conditions"][0]["status"],
        "False"
    );
    assert_eq!(
        spec("{conditions: [{status: True}]}"),
        json!({"conditions": [{"status": true}]})
    );
}

fn dated(date: &str) -> String {
    ROUTE.replace("\"2026-01-22T03:04:05Z\"", date)
}

#[test]
fn other_date_spellings_become_rfc_3339_in_utc() {
    for date in [
        "2026-01-22T03:04:05Z",
        "2026-01-22T03:04:05.000Z",
        "2026-01-22t03:04:05z",
        "2026-01-22T04:04:05+01:00",
        "2026-01-22 03:04:05+00:00",
        "2026-01-22 03:04:05",
        "2026-01-22T03:04:05",
        "2026-1-22 3:04:05",
        "2026-01-22 03:04:05 UTC",
        "2026-01-22 03:04:05 +0000 UTC",
        "2026-01-21 19:04:05 -0800 PST",
        "20260122T030405Z",
        "2026/01/22 03:04:05",
        "Thu, 22 Jan 2026 03:04:05 GMT",
        "22.01.2026 03:04:05",
        "22/01/2026 03:04:05",
        "1/22/2026 3:04:05 AM",
        "22 Jan 2026 03:04:05",
        "/Date(1769051045000)/",
        "1769051045",
        "1769051045000",
    ] {
        assert_eq!(objects(dated(date)), [route()], "{date}");
    }
}

#[test]
fn a_date_alone_is_midnight_and_what_is_no_date_is_left() {
    for (date, expected) in [
        ("2026-01-22", "2026-01-22T00:00:00Z"),
        ("yesterday", "yesterday"),
        ("2026-01-22 03:04:05 IST", "2026-01-22 03:04:05 IST"),
    ] {
        let read = objects(dated(date));
        assert_eq!(
            read[0]["status"]["parents"][0]["conditions"][0]["lastTransitionTime"],
            expected
        );
    }
}

#[test]
fn an_ambiguous_date_is_refused() {
    assert_refused(
        dated("01/02/2026 03:04:05"),
        "\"01/02/2026 03:04:05\" may be day-first or month-first",
    );
}

#[test]
fn scalars_are_typed_as_kubectl_types_them() {
    assert_eq!(
        spec("[yes, No, on, OFF, y, yEs, 'yes', ~]"),
        json!([true, false, true, false, true, "yEs", "yes", null])
    );
    assert_eq!(
        spec("[0644, 089, 1_000, 0x1f, 0b11, -7, +7, 1e3, 2.0, .5]"),
        json!([420, 89, 1000, 31, 3, -7, 7, 1000, 2, 0.5])
    );
    assert_eq!(
        spec("[1.2.3, 12:30, 2026-01-22, 10Gi, !!str 7, -inf]"),
        json!(["1.2.3", "12:30", "2026-01-22", "10Gi", "7", "-inf"])
    );
    assert_eq!(
        spec("{on: a, 0x10: b, 'off': c}"),
        json!({"true": "a", "16": "b", "off": "c"})
    );
}

/// kubectl prints these strings without quotes.
#[test]
fn a_commit_hash_that_looks_like_a_huge_number_stays_as_written() {
    assert_eq!(spec("[5e12345, 7e45678]"), json!(["5e12345", "7e45678"]));
}

#[test]
fn anchors_and_merge_keys_are_expanded() {
    assert_eq!(
        spec("{a: &a {p: 1, q: 2}, b: {q: 3, <<: *a}, c: *a}"),
        json!({"a": {"p": 1, "q": 2}, "b": {"p": 1, "q": 3}, "c": {"p": 1, "q": 2}})
    );
}

#[test]
fn a_key_repeated_with_the_same_value_is_accepted() {
    assert_eq!(spec("{app: a, app: a}"), json!({"app": "a"}));
}

#[test]
fn each_object_knows_its_line() {
    let lines = |text: &str| -> Vec<String> {
        parse("f", text)
            .unwrap()
            .iter()
            .map(|document| document.origin.to_string())
            .collect()
    };
    assert_eq!(
        lines(&format!("# routes\n{ROUTE}---\n{ROUTE}")),
        ["f:2", "f:13"]
    );
    assert_eq!(lines(&dump(2)), ["f:3", "f:13"]);
    assert_eq!(lines(&format!("[\n{0},\n\n{0}]", route())), ["f:2", "f:4"]);
}

#[test]
fn a_quoted_generation_is_the_number() {
    let read = objects(ROUTE.replace("name: rates", "name: rates\n  generation: '2'"));
    assert_eq!(read[0]["metadata"]["generation"], 2);
}
