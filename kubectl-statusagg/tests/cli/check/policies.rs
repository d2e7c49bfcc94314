//! GW-19 to GW-23: an input that trips each, and a near miss that does not.

use serde_json::{Value, json};

use super::{clean, condition};

const ON_POLICY: &str = "policy/status/ancestors/0/conditions/-";

#[test]
fn gw_19_a_gateway_that_is_reached_and_has_no_entry() {
    clean()
        .set("policy/status/ancestors", "[]")
        .finds(&["GW-19 auth status.ancestors"]);
    let both = clean().with_second_gateway().set(
        "policy/spec/targetRefs/-",
        "{group: gateway.networking.k8s.io, kind: Gateway, name: internal}",
    );
    both.finds(&["GW-19 auth status.ancestors"]);
    both.copy("class", "mesh")
        .set("mesh/metadata/name", "mesh")
        .set("mesh/spec/controllerName", "example.com/mesh")
        .set("internal/spec/gatewayClassName", "mesh")
        .passes();
}

#[test]
fn gw_19_follows_a_backend_through_the_routes_that_use_it() {
    let silent = clean().set("policy/status/ancestors", "[]");
    let on = |service: &str| {
        silent.clone().put(
            "policy/spec/targetRefs/0",
            json!({"group": "", "kind": "Service", "name": service}),
        )
    };
    on("rates").finds(&["GW-19 auth status.ancestors"]);
    on("unused").passes();
}

#[test]
fn gw_19_an_entry_for_a_gateway_that_is_not_reached() {
    let extra = clean()
        .with_second_gateway()
        .copy("policy/status/ancestors/0", "policy/status/ancestors/-")
        .set("policy/status/ancestors/1/ancestorRef/name", "internal");
    extra.finds(&["GW-19 auth status.ancestors[1]"]);
    extra
        .clone()
        .set("policy/status/ancestors/1/conditions/0/status", "'False'")
        .passes();
    extra
        .set("policy/spec/targetRefs/0/name", "elsewhere")
        .leaves_unchecked(&[
            "GW-19 auth the HTTPRoute is not in the files",
            "GW-27 internal the files may not hold every route",
        ]);
}

#[test]
fn gw_20_an_ancestor_that_is_not_a_gateway() {
    let ancestor = "policy/status/ancestors/0/ancestorRef";
    clean()
        .set(ancestor, "{kind: HTTPRoute, name: rates}")
        .finds(&["GW-20 auth status.ancestors[0].ancestorRef"]);
    clean()
        .without("gateway")
        .set(ancestor, "{kind: GatewayClass, name: edge}")
        .passes();
}

#[test]
fn gw_21_a_malformed_target() {
    clean()
        .without("policy/spec/targetRefs/0/group")
        .finds(&["GW-21 auth spec.targetRefs[0].group"]);
    clean()
        .set("policy/spec/targetRefs/0/namespace", "shop")
        .finds(&["GW-21 auth spec.targetRefs[0].namespace"]);
    clean()
        .without("policy/status")
        .set("policy/spec", "{}")
        .finds(&["GW-21 auth spec.targetRefs", "status-missing auth status"]);
    clean()
        .copy("policy/spec/targetRefs/0", "policy/spec/targetRef")
        .without("policy/spec/targetRefs")
        .passes();
    clean()
        .set("policy/spec", "{targetSelectors: [{kind: HTTPRoute}]}")
        .leaves_unchecked(&["GW-19 auth targetSelectors are not followed"]);

    let backends = |count| {
        let targets: Value = (0..count)
            .map(|n| json!({"group": "", "kind": "Service", "name": format!("s{n}")}))
            .collect();
        clean()
            .set("policy/apiVersion", "gateway.networking.k8s.io/v1")
            .set("policy/kind", "BackendTLSPolicy")
            .put("policy/spec/targetRefs", targets)
    };
    backends(17).finds(&["GW-21 auth spec.targetRefs"]);
    backends(16).passes();
}

#[test]
fn gw_21_accepted_for_a_section_that_does_not_exist() {
    let section = "policy/spec/targetRefs/0/sectionName";
    clean().set(section, "all").passes();
    let wrong = clean().set(section, "none");
    wrong.finds(&["GW-21 auth status.ancestors[0].conditions[0]"]);
    wrong
        .set("policy/status/ancestors/0/conditions/0/status", "'False'")
        .passes();
}

#[test]
fn gw_22_the_older_policy_prevails_and_then_the_first_by_name() {
    let lost = || condition("{status: 'False', reason: Conflicted}");
    let both = clean()
        .copy("policy", "rival")
        .set("rival/metadata/name", "beta");
    both.finds(&["GW-22 beta status.ancestors[0].conditions[0]"]);
    both.clone()
        .set("rival/spec/targetRefs/0/sectionName", "all")
        .passes();

    let by_name = both.put("rival/status/ancestors/0/conditions/0", lost());
    by_name.passes();
    by_name
        .clone()
        .set("rival/metadata/creationTimestamp", "'2025-12-31T23:59:59Z'")
        .finds(&["GW-22 beta status.ancestors[0].conditions[0]"]);
    by_name
        .clone()
        .without("rival/metadata/creationTimestamp")
        .leaves_unchecked(&["GW-22 beta a policy has no metadata.creationTimestamp"]);
    by_name
        .without("policy")
        .leaves_unchecked(&["GW-22 beta the policy that it lost to is not in the files"]);
}

#[test]
fn gw_23_programmed_on_a_rejected_policy() {
    let programmed = clean().put(ON_POLICY, condition("{type: Programmed, status: 'False'}"));
    programmed.passes();
    programmed
        .set("policy/status/ancestors/0/conditions/0/status", "'False'")
        .finds(&["GW-23 auth status.ancestors[0].conditions[1]"]);
}
