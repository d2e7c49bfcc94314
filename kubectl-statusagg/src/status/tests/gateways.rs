//! Merge: Gateways, ListenerSets and GatewayClasses.

use serde_json::Value;

use super::fleet::*;
use crate::api::json::items;

const UP: &str = "Accepted=True, Programmed=True";

/// A Gateway's status with one address and the listener `http`.
fn at(address: &str, says: &str) -> String {
    format!(
        "{{addresses: [{{value: {address}}}], conditions: [{says}],
           listeners: [{{name: http, attachedRoutes: 1, conditions: [{says}, ResolvedRefs=True]}}]}}"
    )
}

fn addresses(status: &Value) -> Vec<&str> {
    items(&status["addresses"])
        .iter()
        .map(|address| text(address, "value"))
        .collect()
}

/// Reported as Kuadrant/multicluster-gateway-controller#113.
#[test]
fn a_gateway_that_one_member_has_not_programmed_keeps_both_addresses_and_one_listener() {
    let broken = at(
        "192.0.2.1",
        "Accepted=True, Programmed=False NoResources no pods",
    );
    let fleet = gateway().members(&[&at("192.0.2.2", UP), &broken]);
    assert_eq!(
        fleet.lines(),
        [
            "Accepted=True Seen: 2/2 clusters",
            "Programmed=False NoResources: 1/2 clusters; b: no pods",
            "http Accepted=True Seen: 2/2 clusters",
            "http Programmed=False NoResources: 1/2 clusters; b: no pods",
            "http ResolvedRefs=True Seen: 2/2 clusters",
        ]
    );
    assert_eq!(addresses(&fleet.status()), ["192.0.2.1", "192.0.2.2"]);
}

#[test]
fn listeners_are_those_of_the_hubs_spec() {
    let fleet = gateway().members(&[&at("192.0.2.1", UP)]).aggregated();
    let renamed = fleet.on_hub("{spec: {listeners: [{name: web, port: 80, protocol: HTTP}]}}");
    let renamed = renamed.members(&[&at("192.0.2.1", UP)]);
    assert_eq!(items(&renamed.status()["listeners"]).len(), 1);
    assert_eq!(
        renamed.line("web Programmed"),
        "web Programmed=Unknown Pending: 0/1 clusters; a: has no status for listener web"
    );
}

#[test]
fn a_listener_has_the_most_routes_and_the_kinds_that_all_support() {
    let status = |routes: u8, kinds: &str| {
        format!(
            "{{conditions: [{UP}], listeners: [{{name: http, attachedRoutes: {routes},
               supportedKinds: {kinds}, conditions: [{UP}, ResolvedRefs=True]}}]}}"
        )
    };
    let a = status(2, "[{kind: GRPCRoute}, {kind: HTTPRoute}]");
    let b = status(5, "[{group: gateway.networking.k8s.io, kind: HTTPRoute}]");
    let set = Fleet::of(
        "gateway.networking.k8s.io/v1",
        "ListenerSet",
        "{listeners: [{name: http}]}",
    );
    for fleet in [gateway(), set] {
        let listener = &fleet.members(&[&a, &b]).status()["listeners"][0];
        assert_eq!(listener["attachedRoutes"], 5);
        assert_eq!(
            listener["supportedKinds"],
            yaml("[{group: gateway.networking.k8s.io, kind: HTTPRoute}]")
        );
    }
}

#[test]
fn a_class_has_the_features_that_all_support_in_order() {
    let class = Fleet::of("gateway.networking.k8s.io/v1", "GatewayClass", "{}").members(&[
        "{conditions: [Accepted=True], supportedFeatures: [{name: Mesh}, {name: TLSRoute}, {name: Gateway}]}",
        "{conditions: [Accepted=True], supportedFeatures: [{name: TLSRoute}, {name: Gateway}]}",
    ]);
    assert_eq!(
        class.status()["supportedFeatures"],
        yaml("[{name: Gateway}, {name: TLSRoute}]")
    );
}

#[test]
fn a_copy_that_is_not_current_still_gives_its_address() {
    let fleet = gateway().members(&[&at("192.0.2.1", UP), &at("192.0.2.2", UP)]);
    let status = fleet
        .whose_copy("{spec: {gatewayClassName: other}}")
        .status();
    assert_eq!(addresses(&status), ["192.0.2.1", "192.0.2.2"]);
    assert!(brief(&status).starts_with("Accepted=Unknown, Programmed=Unknown"));
}

#[test]
fn no_address_is_removed_while_a_member_is_unreachable() {
    let before = gateway()
        .members(&[&at("192.0.2.1", UP), &at("192.0.2.2", UP)])
        .aggregated();
    for (other, expected) in [
        (DOWN, &["192.0.2.1", "192.0.2.2", "192.0.2.3"][..]),
        (NO_COPY, &["192.0.2.3"]),
    ] {
        let fleet = before.clone().members(&[&at("192.0.2.3", UP), other]);
        assert_eq!(addresses(&fleet.status()), expected);
    }
}

/// Reported as envoyproxy/gateway#3662.
#[test]
fn seventeen_addresses_are_cut_to_the_same_sixteen_and_the_gateway_stays_programmed() {
    let mut fleet = (10..27).fold(gateway(), |fleet, n| {
        fleet.member(&format!("edge-{n}"), &at(&format!("192.0.2.{n}"), UP))
    });
    let kept: Vec<String> = (10..26).map(|n| format!("192.0.2.{n}")).collect();
    assert_eq!(addresses(&fleet.status()), kept);
    assert_eq!(
        fleet.lines()[..2],
        [
            "Accepted=True Seen: 17/17 clusters; addresses: 1 more left out",
            "Programmed=True Seen: 17/17 clusters"
        ]
    );
    fleet = fleet.aggregated();
    fleet.members.reverse();
    assert_eq!(fleet.merge().unwrap().status, None);
}
