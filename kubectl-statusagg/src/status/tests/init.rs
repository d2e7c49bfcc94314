//! Init: a pending status for an object that has none.

use serde_json::Value;

use super::fleet::*;
use crate::{api::json::items, status::init::Error};

const MESSAGE: &str = "Initialized by statusagg; waiting for a controller";

fn initial(fleet: &Fleet) -> Value {
    fleet.init(false, &[]).unwrap().unwrap()
}

fn initialized(mut fleet: Fleet) -> Fleet {
    fleet.hub["status"] = initial(&fleet);
    fleet
}

fn neighbour(fleet: Fleet, kind: &str, metadata: &str, spec: &str) -> Fleet {
    fleet.beside(&format!(
        "{{apiVersion: gateway.networking.k8s.io/v1, kind: {kind}, metadata: {metadata}, spec: {spec}}}"
    ))
}

/// With the Gateway `public`, whose class belongs to `example.com/edge`.
fn with_class(fleet: Fleet) -> Fleet {
    let fleet = neighbour(
        fleet,
        "GatewayClass",
        "{name: edge}",
        "{controllerName: example.com/edge}",
    );
    neighbour(
        fleet,
        "Gateway",
        "{namespace: shop, name: public}",
        "{gatewayClassName: edge}",
    )
}

/// Reported as aws/aws-application-networking-k8s#104.
#[test]
fn a_route_gets_a_pending_entry_for_its_parent() {
    let fleet = route().on_hub("{spec: {parentRefs: [{name: my-hotel, sectionName: http}]}}");
    let pending = format!(
        "status: Unknown, reason: Pending, message: {MESSAGE}, lastTransitionTime: '{NOW}'"
    );
    let expected = format!(
        "parents:
         - parentRef: {{group: gateway.networking.k8s.io, kind: Gateway, name: my-hotel, sectionName: http}}
           controllerName: statusagg.io/aggregator
           conditions: [{{type: Accepted, {pending}}}, {{type: ResolvedRefs, {pending}}}]"
    );
    assert_eq!(initial(&fleet), yaml(&expected));
}

#[test]
fn an_entry_has_its_gateways_controller_where_that_can_be_looked_up() {
    let parents = "[{name: public}, {name: unknown}, {name: public, namespace: shop}]";
    let status =
        initial(&with_class(route()).on_hub(&format!("{{spec: {{parentRefs: {parents}}}}}")));
    let controllers: Vec<_> = items(&status["parents"])
        .iter()
        .map(|e| text(e, "controllerName"))
        .collect();
    assert_eq!(controllers, ["example.com/edge", "statusagg.io/aggregator"]);
}

#[test]
fn only_a_status_that_is_absent_null_or_empty_is_written() {
    for (status, is_written) in [
        ("null", true),
        ("{}", true),
        ("{parents: []}", false),
        ("{other: 0}", false),
    ] {
        let mut fleet = route();
        fleet.hub["status"] = yaml(status);
        assert_eq!(
            fleet.init(false, &[]).unwrap().is_some(),
            is_written,
            "{status}"
        );
    }
    assert_eq!(initialized(route()).init(false, &[]), Ok(None));
}

#[test]
fn a_policy_gets_an_entry_for_each_gateway_that_it_reaches() {
    let api = "group: gateway.networking.k8s.io";
    for (spec, expected) in [
        (
            format!("targetRefs: [{{{api}, kind: Gateway, name: public}}]"),
            "public Accepted=Unknown",
        ),
        (
            format!("targetRef: {{{api}, kind: Gateway, name: public}}"),
            "public Accepted=Unknown",
        ),
        (
            format!("targetRefs: [{{{api}, kind: HTTPRoute, name: web}}]"),
            "east Accepted=Unknown, west Accepted=Unknown",
        ),
        (
            "targetSelectors: [{kind: HTTPRoute, matchLabels: {app: web}}]".into(),
            "east Accepted=Unknown, west Accepted=Unknown",
        ),
        (
            "targetSelectors: [{kind: HTTPRoute, matchLabels: {app: db}}]".into(),
            "",
        ),
        (
            format!("targetRefs: [{{{api}, kind: HTTPRoute, name: gone}}]"),
            "",
        ),
        (
            "targetRefs: [{group: '', kind: Service, name: web}]".into(),
            "",
        ),
    ] {
        let fleet = policy()
            .on_hub("{spec: null}")
            .on_hub(&format!("{{spec: {{{spec}}}}}"));
        let parents = "{parentRefs: [{name: west}, {name: east, sectionName: a}, {name: east, sectionName: b}]}";
        let status = initial(&neighbour(
            fleet,
            "HTTPRoute",
            "{namespace: shop, name: web, labels: {app: web}}",
            parents,
        ));
        assert_eq!(brief(&status), expected, "{spec}");
        assert!(status["ancestors"].is_array());
    }
}

#[test]
fn an_installation_gets_ready() {
    assert_eq!(
        lines(&initial(&installation())),
        [format!("Ready=Unknown Pending: {MESSAGE}")]
    );
}

#[test]
fn minimal_gives_the_smallest_status_that_the_schema_accepts() {
    let required = "{type: object, required: [count, list, map, name, flag, mode], properties: {
        count: {type: integer}, list: {type: array}, name: {type: string}, flag: {type: boolean},
        map: {type: object, required: [inner], properties: {inner: {type: integer}}},
        mode: {type: string, enum: [Auto, Manual], default: Auto}, optional: {type: string}}}";
    for (fleet, expected) in [
        (route(), "{parents: []}"),
        (policy(), "{ancestors: []}"),
        (installation(), "{}"),
        (database(), "{}"),
        (
            database().status_schema(required),
            "{count: 0, list: [], map: {inner: 0}, name: '', flag: false, mode: Auto}",
        ),
    ] {
        assert_eq!(fleet.init(true, &[]), Ok(Some(yaml(expected))));
    }
}

#[test]
fn no_value_is_invented() {
    for field in [
        "{type: string, enum: [Up, Down]}",
        "{type: string, minLength: 1}",
        "{type: integer, minimum: 1}",
    ] {
        let fleet = database().status_schema(&format!(
            "{{type: object, required: [f], properties: {{f: {field}}}}}"
        ));
        assert_eq!(fleet.init(false, &[]), Err(Error::NoDefault(".f".into())));
    }
}

#[test]
fn a_condition_that_is_asked_for_is_a_placeholder_or_an_error() {
    let status = database()
        .init(false, &["Synced", "Ready", "Synced"])
        .unwrap()
        .unwrap();
    assert_eq!(brief(&status), "Ready=Unknown, Synced=Unknown");
    let no_place = database().status_schema("{type: object, properties: {phase: {}}}");
    assert_eq!(
        no_place.init(false, &["Ready"]),
        Err(Error::NoPlaceFor("Ready".into()))
    );
}

#[test]
fn a_merge_replaces_our_placeholders_under_any_name() {
    let status = initialized(with_class(route())).members(&[SERVED]).status();
    assert_eq!(
        brief(&status),
        "public Accepted=True, public ResolvedRefs=True"
    );
    assert_eq!(
        status["parents"][0]["controllerName"],
        "statusagg.io/aggregator"
    );
    assert_eq!(
        initialized(installation()).members(&["Ready=True"]).brief(),
        "Ready=True"
    );
}

#[test]
fn init_removes_only_a_placeholder_of_its_own_that_a_real_entry_has_superseded() {
    let ours = format!("Accepted=Unknown Pending {MESSAGE}");
    let fleet = route().on_hub(&format!(
        "{{status: {{parents: [
            {{to: public, by: statusagg.io/aggregator, conditions: [{ours}]}},
            {{to: private, by: statusagg.io/aggregator, conditions: [{ours}]}},
            {{to: public, by: example.com/slow, conditions: [Accepted=Unknown Pending Waiting for controller]}},
            {{to: public, conditions: [Accepted=True]}}]}}}}"
    ));
    assert_eq!(
        items(&initial(&fleet)["parents"]),
        &items(&fleet.hub["status"]["parents"])[1..]
    );
}
