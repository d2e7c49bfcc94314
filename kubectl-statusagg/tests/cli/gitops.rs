//! The checks that `manifests argocd` and `manifests flux` print, run in interpreters.

use mlua::{Lua, LuaOptions, StdLib};
use serde_json::{Value, json};

use crate::{common::yaml, run};
use Health::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Health {
    Good,
    Waiting,
    Bad,
}

fn printed(arguments: &str) -> Value {
    yaml(&run(&format!("manifests {arguments}")).exits(0).stdout)
}

fn to_lua(lua: &Lua, value: &Value) -> mlua::Value {
    let packed = match value {
        Value::Null => Ok(mlua::Nil),
        Value::Bool(flag) => lua.pack(*flag),
        Value::Number(number) => lua.pack(number.as_f64()),
        Value::String(text) => lua.pack(text.as_str()),
        Value::Array(items) => lua.pack(
            items
                .iter()
                .map(|item| to_lua(lua, item))
                .collect::<Vec<_>>(),
        ),
        Value::Object(fields) => {
            let fields = fields
                .iter()
                .map(|(name, value)| (name.as_str(), to_lua(lua, value)));
            lua.create_table_from(fields).map(mlua::Value::Table)
        }
    };
    packed.unwrap()
}

/// Runs the check for the object's kind, without the string library, as Argo CD does.
fn argocd(patch: &Value, object: &Value) -> (Health, String) {
    let (group, _) = object["apiVersion"]
        .as_str()
        .unwrap()
        .split_once('/')
        .unwrap();
    let key = format!(
        "resource.customizations.health.{group}_{}",
        object["kind"].as_str().unwrap()
    );
    let lua = Lua::new_with(StdLib::TABLE, LuaOptions::default()).unwrap();
    lua.globals().set("obj", to_lua(&lua, object)).unwrap();
    let result: mlua::Table = lua
        .load(patch["data"][key].as_str().unwrap())
        .eval()
        .unwrap();
    let health = match result.get::<String>("status").unwrap().as_str() {
        "Healthy" => Good,
        "Progressing" => Waiting,
        "Degraded" => Bad,
        other => panic!("{other} is not a status that the check should give"),
    };
    (health, result.get("message").unwrap())
}

/// Runs the expressions for the object's kind in Flux's order, with its top-level fields as variables.
fn flux(patch: &Value, object: &Value) -> Result<Health, cel::ExecutionError> {
    let mut checks = patch["spec"]["healthCheckExprs"].as_array().unwrap().iter();
    let check = checks.find(|check| {
        check["apiVersion"] == object["apiVersion"] && check["kind"] == object["kind"]
    });
    let mut context = cel::Context::default();
    for (name, value) in object.as_object().unwrap() {
        context.add_variable(name, value).unwrap();
    }
    for (name, health) in [("inProgress", Waiting), ("failed", Bad), ("current", Good)] {
        let Some(source) = check.unwrap()[name].as_str() else {
            continue;
        };
        match cel::Program::compile(source).unwrap().execute(&context)? {
            cel::Value::Bool(true) => return Ok(health),
            cel::Value::Bool(false) => {}
            other => panic!("{name} gave {other:?}"),
        }
    }
    Ok(Waiting)
}

#[track_caller]
fn assert_judged(cases: &[(Value, Health)]) {
    let (lua, cel) = (printed("argocd"), printed("flux"));
    for (object, expected) in cases {
        assert_eq!(argocd(&lua, object).0, *expected, "Argo CD on {object}");
        assert_eq!(flux(&cel, object).unwrap(), *expected, "Flux on {object}");
    }
}

/// `conditions` reads like `Accepted=True ResolvedRefs=False`. The objects are at generation 2.
fn entry(field: &str, reference: Value, generation: i64, conditions: &str) -> Value {
    let condition = |text: &str| {
        let (type_, status) = text.split_once('=').unwrap();
        json!({"type": type_, "status": status, "message": "1/2 clusters; edge-2", "observedGeneration": generation})
    };
    let conditions: Vec<Value> = conditions.split_whitespace().map(condition).collect();
    json!({field: reference, "controllerName": "statusagg.io/aggregator", "conditions": conditions})
}

fn parent(name: &str, generation: i64, conditions: &str) -> Value {
    entry("parentRef", json!({"name": name}), generation, conditions)
}

fn ancestor(name: &str, generation: i64, conditions: &str) -> Value {
    entry("ancestorRef", json!({"name": name}), generation, conditions)
}

fn route_to(parent_refs: Value, parents: &[Value]) -> Value {
    json!({
        "apiVersion": "gateway.networking.k8s.io/v1",
        "kind": "HTTPRoute",
        "metadata": {"namespace": "shop", "name": "rates", "generation": 2},
        "spec": {"parentRefs": parent_refs},
        "status": {"parents": parents},
    })
}

fn route(parents: &[Value]) -> Value {
    route_to(json!([{"name": "public"}]), parents)
}

fn policy(ancestors: &[Value]) -> Value {
    json!({
        "apiVersion": "gateway.envoyproxy.io/v1alpha1",
        "kind": "SecurityPolicy",
        "metadata": {"namespace": "shop", "name": "auth", "generation": 2},
        "spec": {},
        "status": {"ancestors": ancestors},
    })
}

const FINE: &str = "Accepted=True ResolvedRefs=True";

#[test]
fn routes_and_policies_are_judged_by_their_current_conditions() {
    let cases = [
        (2, FINE, Good),
        (
            2,
            "Accepted=True ResolvedRefs=True Overridden=True Warning=False Conflicted=False",
            Good,
        ),
        (2, "Accepted=False ResolvedRefs=True", Bad),
        (2, "Accepted=True ResolvedRefs=False", Bad),
        (2, "Accepted=Unknown ResolvedRefs=False", Bad),
        (
            2,
            "Accepted=True ResolvedRefs=True BackendsAvailable=False",
            Bad,
        ),
        (
            2,
            "Accepted=True ResolvedRefs=True PartiallyInvalid=True",
            Bad,
        ),
        (2, "Accepted=Unknown ResolvedRefs=True", Waiting),
        (
            2,
            "Accepted=Unknown ResolvedRefs=Unknown Programmed=Unknown",
            Waiting,
        ),
        (
            2,
            "Accepted=True ResolvedRefs=True Programmed=Unknown",
            Waiting,
        ),
        (2, "ResolvedRefs=True", Waiting),
        (2, "", Waiting),
        (1, FINE, Waiting),
        (1, "Accepted=False ResolvedRefs=True", Waiting),
        (3, FINE, Waiting),
    ];
    assert_judged(
        &cases.map(|(at, conditions, health)| (route(&[parent("public", at, conditions)]), health)),
    );
    assert_judged(
        &cases.map(|(at, conditions, health)| {
            (policy(&[ancestor("public", at, conditions)]), health)
        }),
    );
}

#[test]
fn only_a_route_needs_resolved_refs() {
    assert_judged(&[
        (route(&[parent("public", 2, "Accepted=True")]), Waiting),
        (policy(&[ancestor("public", 2, "Accepted=True")]), Good),
    ]);
}

#[test]
fn every_parent_of_a_route_counts_and_a_leftover_does_not() {
    let both = |parents: &[Value]| route_to(json!([{"name": "a"}, {"name": "b"}]), parents);
    assert_judged(&[
        (both(&[parent("b", 2, FINE), parent("a", 2, FINE)]), Good),
        (both(&[parent("a", 2, FINE)]), Waiting),
        (both(&[parent("a", 2, FINE), parent("b", 1, FINE)]), Waiting),
        (both(&[parent("b", 2, "Accepted=False")]), Bad),
        (
            route(&[
                parent("old", 2, "Accepted=False"),
                parent("public", 2, FINE),
            ]),
            Good,
        ),
        (route(&[parent("old", 2, FINE)]), Waiting),
        (route_to(json!([]), &[parent("old", 2, FINE)]), Waiting),
    ]);
}

#[test]
fn parents_are_compared_after_defaults() {
    let reported = |reference| route(&[entry("parentRef", reference, 2, FINE)]);
    let spelled_out = json!({"group": "gateway.networking.k8s.io", "kind": "Gateway", "namespace": "shop", "name": "public"});
    let with_port = json!({"name": "public", "sectionName": "web", "port": 80});
    assert_judged(&[
        (reported(spelled_out), Good),
        (
            route_to(
                json!([with_port]),
                &[entry("parentRef", with_port, 2, FINE)],
            ),
            Good,
        ),
        (
            reported(json!({"name": "public", "namespace": "other"})),
            Waiting,
        ),
        (reported(json!({"name": "public", "group": ""})), Waiting),
        (
            reported(json!({"name": "public", "sectionName": "web"})),
            Waiting,
        ),
        (reported(json!({"name": "public", "port": 80})), Waiting),
    ]);
}

#[test]
fn a_stale_ancestor_is_a_leftover_only_beside_its_own_controllers_current_one() {
    let (current, stale) = (
        ancestor("new", 2, FINE),
        ancestor("old", 1, "Accepted=False"),
    );
    let mut anothers = stale.clone();
    anothers["controllerName"] = "example.com/other".into();
    assert_judged(&[
        (policy(&[stale, current.clone()]), Good),
        (policy(&[anothers, current.clone()]), Waiting),
        (
            policy(&[ancestor("old", 2, "Accepted=Unknown"), current.clone()]),
            Waiting,
        ),
        (
            policy(&[current, ancestor("old", 2, "Accepted=False")]),
            Bad,
        ),
    ]);
}

#[test]
fn an_object_without_status_is_never_healthy() {
    for mut object in [route(&[]), policy(&[])] {
        assert_judged(&[(object.clone(), Waiting)]);
        object["status"] = json!({});
        assert_judged(&[(object.clone(), Waiting)]);
        object.as_object_mut().unwrap().remove("status");
        assert_eq!(argocd(&printed("argocd"), &object).0, Waiting);
        // CEL cannot test for a variable. Flux shows the error as Unknown, and keeps waiting.
        let error = flux(&printed("flux"), &object).unwrap_err();
        assert!(error.to_string().contains("status"), "{error}");
    }
}

#[test]
fn argo_cd_shows_the_failing_member() {
    let object = route(&[parent("public", 2, "Accepted=Unknown ResolvedRefs=False")]);
    assert_eq!(
        argocd(&printed("argocd"), &object).1,
        "public: ResolvedRefs=False: 1/2 clusters; edge-2"
    );
}

#[test]
fn another_policy_kind_can_be_added_once() {
    let added = "--policy kuadrant.io/v1/AuthPolicy --policy kuadrant.io/v1beta2/AuthPolicy";
    let mut object = policy(&[ancestor("public", 2, "Accepted=False")]);
    (object["apiVersion"], object["kind"]) = ("kuadrant.io/v1".into(), "AuthPolicy".into());
    assert_eq!(argocd(&printed(&format!("argocd {added}")), &object).0, Bad);
    let patch = printed(&format!("flux {added}"));
    assert_eq!(flux(&patch, &object).unwrap(), Bad);
    assert_eq!(patch.to_string().matches("AuthPolicy").count(), 1);
    run("manifests flux --policy AuthPolicy")
        .exits(2)
        .says("GROUP/VERSION/KIND");
}

#[test]
fn what_aggregate_writes_is_read_as_the_members_stand() {
    let merged = |members: &str| {
        let arguments = format!(
            "aggregate httproute/checkout -n shop --local -f examples/fleet/hub.yaml {members} -o json"
        );
        run(&arguments).exits(0).json()["items"][0].take()
    };
    let healthy = "--member-file examples/fleet/members/edge-1.yaml";
    assert_judged(&[
        (merged(healthy), Good),
        (
            merged(&format!(
                "{healthy} --member-file pending=examples/fleet/hub.yaml"
            )),
            Waiting,
        ),
        (merged("--member-file examples/fleet/members"), Bad),
    ]);
}

#[test]
fn a_default_gateway_counts_though_the_spec_does_not_name_it() {
    let (served, rejected) = (
        "Accepted=True ResolvedRefs=True",
        "Accepted=False ResolvedRefs=True",
    );
    let with_defaults = |named: Value, parents: &[Value]| {
        let mut route = route_to(named, parents);
        route["spec"]["useDefaultGateways"] = "All".into();
        route
    };
    let (public, none) = (json!([{"name": "public"}]), json!([]));
    let beside =
        |default: Value| with_defaults(public.clone(), &[parent("public", 2, served), default]);
    assert_judged(&[
        (beside(parent("default", 2, rejected)), Bad),
        (
            beside(parent("default", 2, "Accepted=Unknown ResolvedRefs=True")),
            Waiting,
        ),
        (beside(parent("default", 2, served)), Good),
        (beside(parent("gone", 1, rejected)), Good),
        (
            with_defaults(none.clone(), &[parent("default", 2, served)]),
            Good,
        ),
        (
            with_defaults(none.clone(), &[parent("default", 1, served)]),
            Waiting,
        ),
        (with_defaults(none, &[]), Waiting),
    ]);
}

#[test]
fn entries_of_linkerd_and_of_a_policys_controller_hold_nothing_back() {
    let served = "Accepted=True ResolvedRefs=True";
    let service = |group: &str| json!({"group": group, "kind": "Service", "name": "web"});
    let affected = parent("public", 2, "kuadrant.io/AuthPolicyAffected=True");
    assert_judged(&[
        (
            route_to(
                json!([service("")]),
                &[entry("parentRef", service("core"), 2, served)],
            ),
            Good,
        ),
        (
            route(&[parent("public", 2, served), affected.clone()]),
            Good,
        ),
        (route(&[affected]), Waiting),
    ]);
}
