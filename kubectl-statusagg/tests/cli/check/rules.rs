//! Each Gateway API rule but the policies' own: an input that trips it, and a near miss that does not.

use super::{Dump, clean, condition};

const ON_ROUTE: &str = "route/status/parents/0/conditions/-";

#[test]
fn the_clean_dump_passes_with_every_rule_applied() {
    clean().leaves_unchecked(&[]);
}

#[test]
fn gw_1_a_status_outside_the_schema() {
    let with_conditions = |count: usize| {
        (2..count).fold(clean(), |dump, n| {
            dump.put(ON_ROUTE, condition(&format!("type: example.com/C{n}")))
        })
    };
    with_conditions(9).finds(&["GW-1 rates status.parents[0].conditions"]);
    with_conditions(8).passes();

    let named = clean().set("gateway/status/addresses/0/value", "edge.example.com");
    named.finds(&["GW-1 public status.addresses[0].value"]);
    named
        .set("gateway/status/addresses/0/type", "Hostname")
        .passes();

    clean()
        .without("gateway/status/listeners/0/attachedRoutes")
        .finds(&["GW-1 public status.listeners[0].attachedRoutes"]);
    clean()
        .copy("gateway/status/listeners/0", "gateway/status/listeners/-")
        .finds(&["GW-1 public status.listeners[1]"]);
    clean()
        .set("policy/status/ancestors/0/ancestorRef/port", "0")
        .finds(&["GW-1 auth status.ancestors[0].ancestorRef.port"]);
    clean()
        .without("class")
        .set("route/status/parents/0/controllerName", "edge")
        .finds(&["GW-1 rates status.parents[0].controllerName"]);
}

#[test]
fn gw_2_an_entry_twice_however_it_is_spelled() {
    let twice = clean()
        .copy("policy/status/ancestors/0", "policy/status/ancestors/-")
        .set(
            "policy/status/ancestors/1/ancestorRef",
            "{name: public, namespace: shop, kind: Gateway}",
        );
    twice.finds(&["GW-2 auth status.ancestors[1]"]);
    twice
        .set("policy/status/ancestors/1/ancestorRef/sectionName", "http")
        .passes();
}

#[test]
fn gw_3_an_entry_with_no_writer() {
    let writer = "route/status/parents/0/controllerName";
    clean()
        .without(writer)
        .finds(&["GW-3 rates status.parents[0].controllerName"]);
    clean()
        .set(writer, "''")
        .finds(&["GW-3 rates status.parents[0].controllerName"]);
    clean().set(writer, "statusagg.io/aggregator").passes();
}

#[test]
fn gw_4_an_entry_by_another_classs_controller() {
    let foreign = clean().set("route/status/parents/0/controllerName", "example.com/mesh");
    foreign.finds(&["GW-4 rates status.parents[0].controllerName"]);
    foreign.clone().without("class").leaves_unchecked(&[
        "GW-4 auth the GatewayClass is not in the files",
        "GW-4 rates the GatewayClass is not in the files",
    ]);
    foreign
        .without("policy")
        .set("class/spec/controllerName", "example.com/mesh")
        .passes();
}

#[test]
fn gw_5_a_parent_that_resolves_and_has_no_entry() {
    let second = clean().set("route/spec/parentRefs/-", "{name: internal}");
    let resolving = second.clone().with_second_gateway();
    resolving.finds(&["status-missing+GW-5 rates status.parents"]);
    resolving
        .set(
            "internal/status/listeners/0/supportedKinds",
            "[{kind: GRPCRoute}]",
        )
        .passes();
    second
        .without("policy")
        .leaves_unchecked(&["status-missing+GW-5 rates the Gateway is not in the files"]);
    clean()
        .set("route/spec/parentRefs/-", "{name: public, port: 80}")
        .finds(&["status-missing+GW-5 rates status.parents"]);
}

#[test]
fn gw_7_an_entry_for_a_parent_that_the_route_has_left() {
    let moved = clean()
        .copy("route/status/parents/0", "route/status/parents/-")
        .set("route/status/parents/1/parentRef", "{name: old}");
    moved
        .clone()
        .set("route/spec/useDefaultGateways", "All")
        .passes();
    moved
        .set(
            "route/status/parents/1/conditions/0/observedGeneration",
            "1",
        )
        .finds(&["GW-7 rates status.parents[1]"]);
}

#[test]
fn gw_7_a_policys_old_entry_beside_its_controllers_current_one() {
    let old = clean()
        .copy("policy/status/ancestors/0", "policy/status/ancestors/-")
        .set("policy/status/ancestors/1/ancestorRef/name", "old")
        .set(
            "policy/status/ancestors/1/conditions/0/observedGeneration",
            "1",
        );
    old.finds(&["GW-7 auth status.ancestors[1]"]);
    old.set(
        "policy/status/ancestors/1/controllerName",
        "example.com/mesh",
    )
    .finds(&["status-stale+GW-11 auth status.ancestors[1].conditions[0].observedGeneration"]);
}

#[test]
fn gw_10_a_type_twice() {
    clean()
        .put(ON_ROUTE, condition("type: Accepted"))
        .finds(&["condition-invalid+GW-10 rates status.parents[0].conditions[2]"]);
    clean()
        .put(ON_ROUTE, condition("type: example.com/Accepted"))
        .passes();
}

#[test]
fn gw_11_a_condition_with_no_generation_or_another() {
    let generation = "route/status/parents/0/conditions/1/observedGeneration";
    clean()
        .without(generation)
        .finds(&["GW-11 rates status.parents[0].conditions[1].observedGeneration"]);
    for other in ["1", "3"] {
        clean().set(generation, other).finds(&[
            "status-stale+GW-11 rates status.parents[0].conditions[1].observedGeneration",
        ]);
    }
    clean()
        .without(generation)
        .without("route/metadata/generation")
        .leaves_unchecked(&["status-stale+GW-11 rates the object has no metadata.generation"]);
}

#[test]
fn gw_13_a_summary_type_that_is_absent() {
    clean()
        .without("route/status/parents/0/conditions/1")
        .finds(&["GW-13 rates status.parents[0].conditions"]);
    clean()
        .without("gateway/status/conditions/1")
        .finds(&["GW-13 public status.conditions"]);
    clean()
        .without("gateway/status/listeners/0/conditions/2")
        .finds(&["GW-13 public status.listeners[0].conditions"]);
    clean()
        .set("route/status/parents/0/conditions/1/status", "'False'")
        .passes();

    let silent = clean().without("gateway/status/listeners");
    silent.finds(&["GW-13 public status.listeners"]);
    silent
        .set("gateway/status/conditions/0/status", "'False'")
        .passes();
}

#[test]
fn gw_14_a_negative_type_that_is_false() {
    let with = |fields| clean().put("gateway/status/listeners/0/conditions/-", condition(fields));
    with("{type: OverlappingTLSConfig, status: 'False'}")
        .finds(&["GW-14 public status.listeners[0].conditions[3]"]);
    with("{type: OverlappingTLSConfig, status: 'True'}").passes();
    with("{type: Conflicted, status: 'False'}").passes();
}

fn partially_invalid(status: &str, message: &str) -> Dump {
    clean().put(
        ON_ROUTE,
        condition(&format!(
            "{{type: PartiallyInvalid, status: '{status}', message: {message}}}"
        )),
    )
}

#[test]
fn gw_15_partially_invalid_out_of_place() {
    partially_invalid("False", "Dropped Rule 1")
        .finds(&["GW-15+GW-14 rates status.parents[0].conditions[2]"]);
    let dropped = partially_invalid("True", "Dropped Rule 1");
    dropped.passes();
    dropped
        .without("gateway")
        .set("route/status/parents/0/conditions/0/status", "'False'")
        .finds(&["GW-15 rates status.parents[0].conditions[2]"]);
}

#[test]
fn gw_16_only_a_fall_back_may_keep_an_old_accepted() {
    partially_invalid("True", "Rule 1 is bad")
        .finds(&["GW-16 rates status.parents[0].conditions[2].message"]);
    partially_invalid("True", "1/2 clusters; rule 1 is bad").passes();
    let generation = "route/status/parents/0/conditions/0/observedGeneration";
    partially_invalid("True", "Fall Back to generation 1")
        .set(generation, "1")
        .passes();
    partially_invalid("True", "Dropped Rule 1")
        .set(generation, "1")
        .finds(&["status-stale+GW-11 rates status.parents[0].conditions[0].observedGeneration"]);
}

#[test]
fn gw_24_a_custom_type_with_no_domain() {
    for type_ in ["Cached", "Ready", "Programmed"] {
        clean()
            .put(ON_ROUTE, condition(&format!("type: {type_}")))
            .finds(&["GW-24 rates status.parents[0].conditions[2].type"]);
    }
    clean()
        .put(ON_ROUTE, condition("type: example.com/Cached"))
        .passes();
    clean()
        .put(ON_ROUTE, condition("type: Programmed"))
        .set(
            "route/status/parents/0/controllerName",
            "statusagg.io/aggregator",
        )
        .passes();
}

#[test]
fn gw_25_features_out_of_order() {
    clean()
        .set("class/status/supportedFeatures/-", "name: BackendTLSPolicy")
        .finds(&["GW-25 edge status.supportedFeatures"]);
    clean()
        .set(
            "class/status/supportedFeatures/-",
            "name: HTTPRouteHostRewrite",
        )
        .passes();
}

#[test]
fn gw_26_an_accepted_class_with_no_supported_version() {
    let silent = clean().without("class/status/conditions/1");
    silent.finds(&["GW-26 edge status.conditions"]);
    silent
        .set("class/status/conditions/0/status", "'False'")
        .passes();
}

#[test]
fn gw_27_counts_only_accepted_routes() {
    let count = "gateway/status/listeners/0/attachedRoutes";
    let wrong = ["GW-27 public status.listeners[0].attachedRoutes"];
    clean().set(count, "0").finds(&wrong);
    let rejected = clean().set("route/status/parents/0/conditions/0/status", "'False'");
    rejected.finds(&wrong);
    rejected.set(count, "0").passes();
    clean()
        .set(count, "2")
        .leaves_unchecked(&["GW-27 public the files may not hold every route"]);
    clean()
        .set(count, "0")
        .set(
            "gateway/status/listeners/0/conditions/0/message",
            "2/2 clusters",
        )
        .passes();
}

#[test]
fn gw_27_a_route_that_names_no_listener_may_be_on_any() {
    clean()
        .set(
            "gateway/spec/listeners/-",
            "{name: admin, port: 81, protocol: HTTP}",
        )
        .copy("gateway/status/listeners/0", "gateway/status/listeners/-")
        .set("gateway/status/listeners/1/name", "admin")
        .set("gateway/status/listeners/1/attachedRoutes", "0")
        .without("route/spec/parentRefs/0/sectionName")
        .without("route/status/parents/0/parentRef/sectionName")
        .passes();
}

#[test]
fn gw_28_a_kind_that_the_listener_does_not_serve() {
    let supported = "gateway/status/listeners/0/supportedKinds/-";
    clean()
        .set(supported, "kind: UDPRoute")
        .finds(&["GW-28 public status.listeners[0].supportedKinds"]);
    clean()
        .set(supported, "{group: example.com, kind: UDPRoute}")
        .passes();

    let asks = clean().set(
        "gateway/spec/listeners/0/allowedRoutes",
        "kinds: [{kind: HTTPRoute}, {kind: TCPRoute}]",
    );
    asks.finds(&["GW-28 public status.listeners[0].conditions[2]"]);
    asks.put(
        "gateway/status/listeners/0/conditions/2",
        condition("{type: ResolvedRefs, status: 'False', reason: InvalidRouteKinds}"),
    )
    .passes();
}

#[test]
fn gw_29_an_empty_status() {
    let status = "route/status/parents/0/conditions/1/status";
    clean()
        .set(status, "''")
        .finds(&["condition-invalid+GW-29 rates status.parents[0].conditions[1].status"]);
    clean().set(status, "Unknown").passes();
}

#[test]
fn gw_31_a_policy_crd_with_no_label() {
    let unlabelled = ["GW-31 securitypolicies.gateway.envoyproxy.io metadata.labels"];
    clean().without("crd/metadata/labels").finds(&unlabelled);
    clean()
        .set(
            "crd/metadata/labels",
            "gateway.networking.k8s.io/policy: 'true'",
        )
        .finds(&unlabelled);
    clean()
        .set(
            "crd/metadata/labels",
            "gateway.networking.k8s.io/policy: Inherited",
        )
        .passes();
    clean().without("crd").leaves_unchecked(&["GW-31 securitypolicies.gateway.envoyproxy.io the CustomResourceDefinition is not in the files"]);
}
