//! How values cross between JSON and Lua.

use super::*;

#[test]
fn json_survives_the_round_trip() {
    let status = json!({"text": "né\u{0}", "no": false, "whole": -3, "half": 0.5, "list": [[1], {"7": "x"}]});
    assert_eq!(reflect("return obj", &status), Ok(status));
}

#[test]
fn nulls_vanish_on_the_way_in() {
    let observed = json!({"gone": null, "list": [1, null, 2]});
    assert_eq!(
        reflect(
            "return {gone = obj.gone == nil, list = obj.list}",
            &observed
        ),
        Ok(json!({"gone": true, "list": [1, 2]}))
    );
}

#[test]
fn an_empty_table_is_dropped_from_fields_and_kept_in_lists() {
    assert_eq!(
        run("return {gone = {}, outer = {gone = {}}, list = {{}, {a = 1}, {}, {b = 2}}}"),
        json!({"outer": {}, "list": [{}, {"a": 1}, {}, {"b": 2}]})
    );
}

#[test]
fn what_has_no_json_form_is_named_by_its_path() {
    for (body, problem) in [
        ("return", "expected the status to be a table, got nil"),
        ("return {1}", "status is a list, not a table of fields"),
        (
            "return {a = {[1] = 1, [3] = 3}}",
            "status.a is a list with gaps",
        ),
        (
            "return {a = {1, b = 2}}",
            "status.a mixes list items with named fields",
        ),
        (
            "return {a = {[0] = 1}}",
            "status.a has a key that is neither a name nor a list index",
        ),
        (
            "return {a = {1, {b = 0 / 0}}}",
            "status.a[2].b is not a finite number",
        ),
        ("return {a = print}", "status.a is a function"),
        (
            "local t = {1} return {a = t, b = t}",
            "status.b is a table that is referenced twice",
        ),
        (
            "local t = {} t.me = t return t",
            "status.me is a table that is referenced twice",
        ),
    ] {
        assert_eq!(cause(body), format!("bad result: {problem}"));
    }
}
