//! Merge: a route's parents and a policy's ancestors.

use super::fleet::*;
use crate::status::{Expect, Verdict};

/// A route's status with an entry in good order for each reference.
fn serving(parents: &[&str]) -> String {
    let entries = parents
        .iter()
        .map(|to| format!("{{to: {to}, conditions: [{SERVED}]}}"));
    format!("{{parents: [{}]}}", entries.collect::<Vec<_>>().join(", "))
}

fn ancestor(name: &str, says: &str) -> String {
    format!("{{ancestors: [{{to: {name}, conditions: [{says}]}}]}}")
}

/// Reported as datum-cloud/network-services-operator#311.
#[test]
fn a_policy_that_its_one_edge_accepts_is_accepted_on_the_hub() {
    let expected = format!(
        "ancestors:
         - ancestorRef: {{group: gateway.networking.k8s.io, kind: Gateway, namespace: shop, name: public}}
           controllerName: statusagg.io/aggregator
           conditions:
           - {{type: Accepted, status: 'True', reason: Accepted, message: 1/1 clusters,
              observedGeneration: 1, lastTransitionTime: '{NOW}'}}"
    );
    assert_eq!(
        policy().members(&["Accepted=True@1 Accepted"]).status(),
        yaml(&expected)
    );
}

#[test]
fn entries_merge_by_reference_whichever_controller_wrote_them() {
    let spelled_out = "{parents: [{
        to: {group: gateway.networking.k8s.io, kind: Gateway, namespace: shop, name: public},
        by: example.com/other, conditions: [Accepted=False Denied, ResolvedRefs=True]}]}";
    assert_eq!(
        route().members(&[SERVED, spelled_out]).lines(),
        [
            "public Accepted=False Denied: 1/2 clusters; b: Denied",
            "public ResolvedRefs=True Seen: 2/2 clusters"
        ]
    );
}

#[test]
fn a_reference_that_differs_in_any_part_is_another_parent() {
    for part in [
        "sectionName: http",
        "port: 80",
        "namespace: infra",
        "group: ''",
        "kind: ListenerSet",
    ] {
        let fleet = route().members(&[&serving(&[&format!("{{name: public, {part}}}")])]);
        assert!(
            fleet.brief().starts_with("public Accepted=Unknown"),
            "{part}"
        );
    }
}

#[test]
fn every_route_kind_has_entries() {
    for kind in ["HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute", "UDPRoute"] {
        let fleet = Fleet::of(
            "gateway.networking.k8s.io/v1alpha2",
            kind,
            "{parentRefs: [{name: public}]}",
        );
        assert_eq!(
            fleet
                .members(&[SERVED, "Accepted=True, ResolvedRefs=False"])
                .brief(),
            "public Accepted=True, public ResolvedRefs=False"
        );
    }
}

/// Reported as envoyproxy/gateway#4264.
#[test]
fn a_route_on_gateways_of_two_classes_has_two_entries_that_stay_put() {
    let entry =
        |name: &str| format!("{{to: {name}, by: example.com/{name}, conditions: [{SERVED}]}}");
    let status = |first, second| format!("{{parents: [{}, {}]}}", entry(first), entry(second));
    let fleet = route().on_hub("{spec: {parentRefs: [{name: one}, {name: two}]}}");
    let fleet = fleet.members(&[&status("one", "two")]).aggregated();
    assert_eq!(
        fleet.brief(),
        "one Accepted=True, one ResolvedRefs=True, two Accepted=True, two ResolvedRefs=True"
    );
    assert_eq!(
        fleet
            .members(&[&status("two", "one")])
            .merge()
            .unwrap()
            .status,
        None
    );
}

#[test]
fn our_entry_goes_when_its_parent_leaves_the_spec() {
    let fleet = route().members(&[SERVED]).aggregated();
    let moved = fleet.on_hub("{spec: {parentRefs: [{name: private}]}}");
    assert_eq!(
        moved.members(&[&serving(&["public", "private"])]).brief(),
        "private Accepted=True, private ResolvedRefs=True"
    );
}

/// Reported as lexfrei/cloudflare-tunnel-gateway-controller#434.
#[test]
fn another_controllers_entry_stays_byte_for_byte_and_in_its_place() {
    let fleet = route().members(&[SERVED]).on_hub(
        "{status: {parents: [{to: public, by: example.com/hub, conditions: [Odd=maybe@9], note: kept}]}}",
    );
    let merged = fleet.status();
    assert_eq!(merged["parents"][0], fleet.hub["status"]["parents"][0]);
    assert_eq!(
        merged["parents"][1]["controllerName"],
        "statusagg.io/aggregator"
    );
}

#[test]
fn another_controller_name_adopts_the_entries_under_it() {
    let fleet = route()
        .members(&[SERVED])
        .on_hub("{status: {parents: [{to: public, by: example.com/hub, conditions: [Accepted=False]}]}}")
        .with(|settings| settings.controller_name = "example.com/hub".into());
    assert_eq!(
        fleet.brief(),
        "public Accepted=True, public ResolvedRefs=True"
    );
    assert_eq!(
        fleet.status()["parents"][0]["controllerName"],
        "example.com/hub"
    );
}

#[test]
fn a_parent_that_only_a_hub_controller_reports_is_left_to_it() {
    let fleet = route()
        .on_hub("{spec: {parentRefs: [{name: public}, {name: local}]}}")
        .members(&[SERVED]);
    assert_eq!(fleet.verdict(), Verdict::Unknown);
    let fleet = fleet.on_hub(
        "{status: {parents: [{to: local, by: example.com/hub, conditions: [Accepted=False]}]}}",
    );
    assert_eq!(
        fleet.brief(),
        "local Accepted=False, public Accepted=True, public ResolvedRefs=True"
    );
    assert_eq!(fleet.verdict(), Verdict::Healthy);
}

#[test]
fn under_expect_present_each_edge_may_have_its_own_gateway() {
    let fleet = route().on_hub("{spec: {parentRefs: [{name: east}, {name: west}]}}");
    let fleet = fleet.members(&[&serving(&["east"]), &serving(&["west"])]);
    assert_eq!(
        fleet.line("east Accepted"),
        "east Accepted=Unknown Pending: 1/2 clusters; b: has no entry for Gateway shop/east"
    );
    let fleet = fleet.with(|settings| settings.expect = Expect::Present);
    assert_eq!(
        fleet.line("east Accepted"),
        "east Accepted=True Seen: 1/1 clusters"
    );
    assert_eq!(fleet.verdict(), Verdict::Healthy);
}

#[test]
fn an_ancestor_counts_those_that_report_it_and_those_that_cannot_say() {
    let east = ancestor("east", "Accepted=True");
    for (other, expected) in [
        (
            &ancestor("west", "Accepted=False")[..],
            "True Seen: 1/1 clusters",
        ),
        (&east, "True Seen: 2/2 clusters"),
        (
            "{ancestors: []}",
            "Unknown Pending: 1/2 clusters; b: reports no ancestor yet",
        ),
        (
            NO_COPY,
            "Unknown MissingOnCluster: 1/2 clusters; b: has no copy",
        ),
        (
            DOWN,
            "Unknown ClusterUnreachable: 1/2 clusters; b: does not answer",
        ),
    ] {
        assert_eq!(
            policy().members(&[&east, other]).line("east"),
            format!("east Accepted={expected}")
        );
    }
}

#[test]
fn an_ancestor_is_dropped_only_when_every_member_is_current() {
    let (east, west) = (
        ancestor("east", "Accepted=True"),
        ancestor("west", "Accepted=True"),
    );
    let fleet = policy().members(&[&east, &west]).aggregated();
    assert_eq!(
        fleet.clone().members(&[&east, DOWN]).line("west"),
        "west Accepted=Unknown ClusterUnreachable: 0/1 clusters; b: does not answer"
    );
    assert_eq!(fleet.members(&[&east, &east]).brief(), "east Accepted=True");
}

#[test]
fn a_policy_that_nobody_has_reported_on_shows_its_members_under_its_gateways_or_else_its_targets() {
    let fleet = policy()
        .on_hub("{spec: {targetRefs: [{group: gateway.networking.k8s.io, kind: HTTPRoute, name: web}]}}")
        .members(&["null", DOWN]);
    let unknown =
        "Accepted=Unknown Pending: 0/2 clusters; a: has no status yet; b: does not answer";
    assert_eq!(fleet.lines(), [format!("web {unknown}")]);
    let fleet = fleet.beside(
        "{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute,
          metadata: {namespace: shop, name: web}, spec: {parentRefs: [{name: public}]}}",
    );
    assert_eq!(fleet.lines(), [format!("public {unknown}")]);
}

#[test]
fn an_entry_with_only_notices_takes_its_copys_worst_accepted() {
    let status = "{ancestors: [{to: one, conditions: [Accepted=True]},
                               {to: two, conditions: [Accepted=False Invalid no secret]},
                               {to: noted, conditions: [Overridden=True]}]}";
    assert_eq!(
        policy().members(&[status]).line("noted Accepted"),
        "noted Accepted=False Invalid: 0/1 clusters; a: no secret"
    );
}

#[test]
fn an_unknown_route_entry_is_not_programmed_for_as_long_as_that_lasts() {
    let fleet = route().members(&[SERVED, DOWN]).aggregated();
    assert_eq!(
        fleet.line("public Programmed"),
        "public Programmed=Unknown ClusterUnreachable: 1/2 clusters; b: does not answer"
    );
    assert_eq!(
        fleet.members(&[SERVED, SERVED]).brief(),
        "public Accepted=True, public ResolvedRefs=True"
    );
}

#[test]
fn the_result_obeys_the_gateway_apis_rules() {
    let partly = "Accepted=True, ResolvedRefs=True, PartiallyInvalid=True";
    for (fleet, members, expected) in [
        (
            route(),
            [partly, SERVED],
            "public Accepted=True, public PartiallyInvalid=True, public ResolvedRefs=True",
        ),
        (
            route(),
            [partly, "Accepted=False, ResolvedRefs=True"],
            "public Accepted=False, public ResolvedRefs=True",
        ),
        (
            policy(),
            ["Accepted=True, Overridden=False", "Accepted=True"],
            "public Accepted=True",
        ),
        (
            policy(),
            ["Accepted=True, Programmed=True", "Accepted=False"],
            "public Accepted=False",
        ),
    ] {
        assert_eq!(fleet.members(&members).brief(), expected);
    }
}
