//! Observe: the state of a member, and how much of its status counts.

use super::fleet::*;
use crate::{
    api::KindSchema,
    status::{State::*, Verdict},
};

const AT_2: &str = "{metadata: {generation: 2}}";

#[test]
fn each_state_has_its_reason_on_the_hub() {
    let deleted = "{metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}}";
    for (says, change, state, expected) in [
        (
            "null",
            "{}",
            Pending,
            "Pending: 1/2 clusters; b: has no status yet",
        ),
        (
            "{}",
            "{}",
            Pending,
            "Pending: 1/2 clusters; b: has no status yet",
        ),
        (
            "Ready=Unknown Pending Waiting for controller",
            "{}",
            Pending,
            "Pending: 1/2 clusters; b: no controller has looked at it yet",
        ),
        (
            "Ready=True",
            deleted,
            Pending,
            "Pending: 1/2 clusters; b: is being deleted",
        ),
        (
            "Ready=True@1",
            AT_2,
            Pending,
            "Pending: 1/2 clusters; b: its status is about an older spec",
        ),
        (
            "Ready=False@1",
            AT_2,
            Pending,
            "Pending: 1/2 clusters; b: its status is about an older spec",
        ),
        (
            "{observedGeneration: 1, conditions: [Ready=True]}",
            AT_2,
            Pending,
            "Pending: 1/2 clusters; b: its status is about an older spec",
        ),
        (
            "Ready=True",
            "{spec: {size: 2}}",
            OutOfSync,
            "OutOfSync: 1/2 clusters; b: spec.size differs from the hub",
        ),
        (
            "Ready=False",
            "{spec: {size: 2}}",
            OutOfSync,
            "OutOfSync: 1/2 clusters; b: spec.size differs from the hub",
        ),
    ] {
        let fleet = database().members(&["Ready=True", says]).whose_copy(change);
        assert_eq!(fleet.states(), [Current, state], "{says} {change}");
        assert_eq!(fleet.lines(), [format!("Ready=Unknown {expected}")]);
    }
    for (says, state, expected) in [
        (
            NO_COPY,
            Missing,
            "MissingOnCluster: 1/2 clusters; b: has no copy",
        ),
        (
            NO_KIND,
            Missing,
            "MissingOnCluster: 1/2 clusters; b: does not serve this kind",
        ),
        (
            DOWN,
            Unreachable,
            "ClusterUnreachable: 1/2 clusters; b: does not answer",
        ),
    ] {
        let fleet = database().members(&["Ready=True", says]);
        assert_eq!(fleet.states(), [Current, state]);
        assert_eq!(fleet.lines(), [format!("Ready=Unknown {expected}")]);
    }
}

#[test]
fn the_zero_status_of_a_built_in_kind_is_a_placeholder() {
    let zero = "{currentNumberScheduled: 0, desiredNumberScheduled: 0, numberReady: 0}";
    let daemons = Fleet::of("apps/v1", "DaemonSet", "{}");
    assert_eq!(daemons.members(&[zero]).states(), [Pending]);
    assert_eq!(database().members(&[zero]).states(), [Current]);
}

/// Reported as envoyproxy/gateway#9536.
#[test]
fn a_member_with_no_entry_for_the_parent_is_pending_and_named() {
    let fleet = route().members(&[SERVED, "{parents: []}"]);
    assert_eq!(fleet.states(), [Current, Pending]);
    assert_eq!(
        fleet.line("public Accepted"),
        "public Accepted=Unknown Pending: 1/2 clusters; b: has no entry for Gateway shop/public"
    );
}

/// Reported as karmada-io/karmada#4866.
#[test]
fn generations_never_cross_clusters() {
    for copy in [1, 5] {
        let status = format!("{{observedGeneration: {copy}, conditions: [Ready=True@{copy}]}}");
        let fleet = database().on_hub(AT_2).members(&[&status]);
        let merged = fleet
            .whose_copy(&format!("{{metadata: {{generation: {copy}}}}}"))
            .status();
        assert_eq!(brief(&merged), "Ready=True");
        assert_eq!(merged["observedGeneration"], 2);
        assert_eq!(merged["conditions"][0]["observedGeneration"], 2);
    }
}

#[test]
fn a_status_with_no_generation_is_current() {
    let fleet = database().members(&["Ready=True"]).whose_copy(AT_2);
    assert_eq!(fleet.states(), [Current]);
}

#[test]
fn karmadas_stamp_decides_in_place_of_the_spec() {
    for (stamp, size, state) in [
        ("2", 9, Current),
        ("1", 1, OutOfSync),
        ("x", 1, Current),
        ("x", 9, OutOfSync),
    ] {
        let annotations = format!("{{resourcetemplate.karmada.io/generation: '{stamp}'}}");
        let change =
            format!("{{metadata: {{annotations: {annotations}}}, spec: {{size: {size}}}}}");
        let fleet = database()
            .on_hub(AT_2)
            .members(&["Ready=True"])
            .whose_copy(&change);
        assert_eq!(fleet.states(), [state], "{change}");
    }
}

/// A Database whose spec has a schema, as on a live hub.
fn with_known_defaults() -> Fleet {
    let spec = yaml("{type: object, properties: {size: {}, zone: {}, tier: {default: basic}}}");
    let mut fleet = database();
    fleet.schema = Some(KindSchema {
        spec: Some(serde_json::from_value(spec).unwrap()),
        status: Some(Default::default()),
        ..KindSchema::default()
    });
    fleet
}

#[test]
fn specs_are_compared_less_defaults_and_what_the_rule_allows() {
    let known = with_known_defaults;
    for (fleet, spec, state) in [
        (known(), "{tier: basic}", Current),
        (known(), "{tier: gold}", OutOfSync),
        (known(), "{zone: a}", OutOfSync),
        (known(), "{size: null}", OutOfSync),
        (known().rule("allowExtraSpec: true"), "{zone: a}", Current),
        (known().rule("allowExtraSpec: true"), "{size: 2}", OutOfSync),
        (
            known().rule("ignoreSpec: [spec.size]"),
            "{size: 2}",
            Current,
        ),
        (
            known().rule("ignoreSpec: [spec.size]"),
            "{zone: a}",
            OutOfSync,
        ),
        (
            known().with(|s| s.compare_specs = false),
            "{size: 2}",
            Current,
        ),
        (database(), "{zone: a}", OutOfSync),
        (installation(), "{variant: Calico}", Current),
    ] {
        let fleet = fleet
            .members(&["Ready=True"])
            .whose_copy(&format!("{{spec: {spec}}}"));
        assert_eq!(fleet.states(), [state], "{spec}");
    }
}

#[test]
fn a_route_as_people_write_it_matches_its_defaulted_copy_and_no_other() {
    let copy = |weight: u8| {
        format!(
            "{{spec: {{parentRefs: [{{group: gateway.networking.k8s.io, kind: Gateway, name: public}}],
               rules: [{{matches: [{{path: {{type: PathPrefix, value: /}}}}],
                         backendRefs: [{{group: '', kind: Service, name: web, weight: {weight}}}]}}]}}}}"
        )
    };
    let fleet = route().on_hub("{spec: {rules: [{backendRefs: [{name: web}]}]}}");
    let fleet = fleet.member("a", SERVED).whose_copy(&copy(1));
    assert_eq!(
        fleet
            .member("b", SERVED)
            .whose_copy(&copy(5))
            .line("public Accepted"),
        "public Accepted=Unknown OutOfSync: 1/2 clusters; b: spec.rules[0].backendRefs[0].weight differs from the hub"
    );
}

#[test]
fn staleness_is_judged_per_entry() {
    let fleet = route().on_hub("{spec: {parentRefs: [{name: new}, {name: old}]}}");
    let status = "{parents: [{to: new, conditions: [Accepted=True@2, ResolvedRefs=True@2]},
                             {to: old, conditions: [Accepted=False@1, ResolvedRefs=True@1]}]}";
    assert_eq!(
        fleet.members(&[status]).whose_copy(AT_2).brief(),
        "new Accepted=True, new ResolvedRefs=True, \
         old Accepted=Unknown, old Programmed=Unknown, old ResolvedRefs=Unknown"
    );
}

#[test]
fn an_entry_that_fell_back_to_its_last_good_spec_is_current() {
    let says =
        "Accepted=True@1, ResolvedRefs=True@2, PartiallyInvalid=True@2 UnsupportedValue Fall Back";
    let fleet = route().members(&[says]).whose_copy(AT_2);
    assert_eq!(fleet.states(), [Current]);
    assert_eq!(fleet.verdict(), Verdict::Failing);
}

/// Reported as envoyproxy/gateway#5656 and argoproj/argo-cd#24958.
#[test]
fn an_entry_for_a_former_parent_counts_for_nothing() {
    for generation in [1, 2] {
        let status = format!(
            "{{parents: [{{to: former, conditions: [Accepted=False@{generation}]}},
                         {{to: public, conditions: [Accepted=True@2, ResolvedRefs=True@2]}}]}}"
        );
        let fleet = route().members(&[&status]).whose_copy(AT_2);
        assert_eq!(
            fleet.brief(),
            "public Accepted=True, public ResolvedRefs=True"
        );
        assert_eq!(fleet.verdict(), Verdict::Healthy);
    }
}

#[test]
fn a_policys_stale_entry_is_a_leftover_only_beside_a_current_one_of_its_controller() {
    for (controller, expected, verdict) in [
        ("example.com/edge", "public Accepted=True", Verdict::Healthy),
        (
            "example.com/mesh",
            "former Accepted=Unknown, public Accepted=True",
            Verdict::Unknown,
        ),
    ] {
        let status = format!(
            "{{ancestors: [{{to: former, by: {controller}, conditions: [Accepted=False@1]}},
                           {{to: public, conditions: [Accepted=True@2]}}]}}"
        );
        let fleet = policy().members(&[&status]).whose_copy(AT_2);
        assert_eq!(
            (fleet.brief().as_str(), fleet.verdict()),
            (expected, verdict)
        );
    }
}
