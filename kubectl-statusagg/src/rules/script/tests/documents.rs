//! Loading a customization, and the contract of each operation.

use super::*;
use crate::rules::script::{Health, StatusItem};

fn refusal(document: &Value) -> String {
    Script::parse(document)
        .expect_err("the document is bad")
        .to_string()
}

#[test]
fn the_target_is_split_into_group_and_version() {
    let mut document = document("statusReflection", "");
    let script = Script::parse(&document).expect("valid");
    assert_eq!(
        [
            &*script.name,
            &*script.kind.group,
            &*script.version,
            &*script.kind.kind
        ],
        ["widgets", "example.com", "v1", "Widget"]
    );
    document["spec"]["target"]["apiVersion"] = json!("v1");
    assert_eq!(Script::parse(&document).expect("valid").kind.group, "");
}

#[test]
fn other_operations_are_ignored_and_the_defaults_apply() {
    let script = script("retention", "not Lua at all");
    assert!(!script.aggregates());
    assert_eq!(
        script.reflect(&json!({"status": {"a": []}}), NOW),
        Ok(Some(json!({"a": []})))
    );
    assert_eq!(script.reflect(&json!({}), NOW), Ok(None));
    assert_eq!(script.healthy(&json!({}), NOW), Ok(true));
    assert_eq!(
        script.aggregate(&json!({"status": {"a": 1}}), &[], NOW),
        Ok(None)
    );
}

#[test]
fn a_bad_document_names_its_fault() {
    for (pointer, value, expected) in [
        (
            "/metadata",
            json!(null),
            "a ResourceInterpreterCustomization needs a metadata.name",
        ),
        (
            "/kind",
            json!("Pod"),
            "rule widgets: expected a ResourceInterpreterCustomization of config.karmada.io/v1alpha1",
        ),
        (
            "/spec/target/kind",
            json!(""),
            "rule widgets: spec.target needs an apiVersion and a kind",
        ),
        (
            "/spec/customizations",
            json!([]),
            "rule widgets: spec.customizations must be a map of operations",
        ),
        (
            "/spec/customizations/statusReflection",
            json!("return"),
            "rule widgets: spec.customizations.statusReflection.luaScript must be a string",
        ),
    ] {
        let mut document = document("statusReflection", "");
        *document.pointer_mut(pointer).expect("the field exists") = value;
        assert_eq!(refusal(&document), expected);
    }
}

#[test]
fn a_syntax_error_is_found_on_loading() {
    assert_eq!(
        refusal(&document("statusAggregation", "local a = 1\nlocal b = = 2")),
        "rule widgets: statusAggregation line 2: syntax error: unexpected symbol near '='"
    );
}

#[test]
fn bytecode_is_refused() {
    assert!(
        refusal(&document("statusReflection", "\x1bLuaR"))
            .contains("attempt to load a binary chunk")
    );
}

#[test]
fn a_runtime_error_names_the_rule_and_the_line() {
    assert_eq!(
        failure("\n\nreturn obj.status.phase").to_string(),
        "rule widgets: statusReflection line 3: attempt to index field 'status' (a nil value)"
    );
    for second_line in [
        "error({})",
        "error('bare', 0)",
        "('a'):match('[')",
        "table.sort({1, 'a'})",
        "pairs(nil)",
    ] {
        assert_eq!(
            failure(&format!("\nlocal _ = {second_line}\nreturn {{}}")).line,
            Some(2),
            "{second_line}"
        );
    }
}

#[test]
fn a_missing_function_is_named() {
    let error = script("healthInterpretation", "function Health() end").healthy(&json!({}), NOW);
    assert_eq!(
        error.expect_err("no function").to_string(),
        "rule widgets: healthInterpretation: the script defines no function InterpretHealth"
    );
}

#[test]
fn health_is_a_boolean() {
    let script = script(
        "healthInterpretation",
        "function InterpretHealth(obj)\nreturn obj.ok\nend",
    );
    assert_eq!(script.healthy(&json!({"ok": true}), NOW), Ok(true));
    assert_eq!(script.healthy(&json!({"ok": false}), NOW), Ok(false));
    assert_eq!(
        script
            .healthy(&json!({"ok": 1}), NOW)
            .expect_err("a number")
            .to_string(),
        "rule widgets: healthInterpretation line 2: bad result: expected a boolean, got number"
    );
}

#[test]
fn aggregation_sees_sorted_items_and_yields_only_the_status() {
    let script = script(
        "statusAggregation",
        "function AggregateStatus(obj, items) obj.spec = print; obj.status = {items = items}; return obj end",
    );
    let items = [
        StatusItem {
            cluster_name: "west".into(),
            applied_message: "denied".into(),
            ..StatusItem::default()
        },
        StatusItem {
            cluster_name: "east".into(),
            status: Some(json!({"ready": 2})),
            applied: true,
            applied_message: String::new(),
            health: Some(Health::Healthy),
        },
    ];
    assert!(script.aggregates());
    assert_eq!(
        script.aggregate(&json!({"kind": "Widget"}), &items, NOW),
        Ok(Some(json!({"items": [
            {"clusterName": "east", "status": {"ready": 2}, "applied": true, "health": "Healthy"},
            {"clusterName": "west", "appliedMessage": "denied"},
        ]})))
    );
}

#[test]
fn with_no_members_the_items_are_nil() {
    let script = script(
        "statusAggregation",
        "function AggregateStatus(_, items) return {status = {items = type(items)}} end",
    );
    assert_eq!(
        script.aggregate(&json!({}), &[], NOW),
        Ok(Some(json!({"items": "nil"})))
    );
}

#[test]
fn aggregation_must_return_the_object() {
    let aggregate = |body: &str| {
        script(
            "statusAggregation",
            &format!("function AggregateStatus(obj) {body} end"),
        )
        .aggregate(&json!({"kind": "Widget"}), &[], NOW)
        .map_err(|error| error.to_string())
    };
    assert_eq!(aggregate("return obj"), Ok(None));
    assert_eq!(aggregate("obj.status = {} return obj"), Ok(None));
    for (body, problem) in [
        ("", "expected the object, got nil"),
        (
            "return {ready = 1}",
            "expected the object, got a table with no kind and no status",
        ),
        (
            "obj.status = 'Ready' return obj",
            "expected the status to be a table, got string",
        ),
    ] {
        assert_eq!(
            aggregate(body),
            Err(format!(
                "rule widgets: statusAggregation line 1: bad result: {problem}"
            ))
        );
    }
}

#[test]
fn calls_share_no_state_in_turn_or_across_threads() {
    let script = script(
        "statusReflection",
        "function ReflectStatus()
           local kube = require('kube')
           calls, string.calls, kube.calls = (calls or 0) + 1, (string.calls or 0) + 1, (kube.calls or 0) + 1
           return {calls = {calls, string.calls, kube.calls}, random = math.random(1000000)}
         end",
    );
    let call = || {
        script
            .reflect(&json!({}), NOW)
            .expect("runs")
            .expect("a status")
    };
    let first = call();
    assert_eq!(first["calls"], json!([1, 1, 1]));
    assert_eq!(call(), first);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(call(), first));
        }
    });
}
