//! Merge: one condition from the members' conditions of its type.

use super::fleet::*;
use crate::status::Strategy;

#[test]
fn each_role_merges_in_its_own_way() {
    // `-` stands for a member that lacks the type, and for a hub that does.
    for (roles, rows) in [
        (
            &["required"][..],
            &[
                ("True", "True", "True"),
                ("True", "False", "False"),
                ("Unknown", "False", "False"),
                ("True", "Unknown", "Unknown"),
                ("True", "-", "Unknown"),
                ("True", DOWN, "Unknown"),
                ("False", DOWN, "False"),
            ][..],
        ),
        (
            &["optional"],
            &[
                ("True", "False", "False"),
                ("True", "Unknown", "Unknown"),
                ("True", "-", "True"),
                ("True", DOWN, "Unknown"),
                ("-", "-", "-"),
            ],
        ),
        (
            &["fault", "progress", "notice"],
            &[
                ("False", "True", "True"),
                ("-", "True", "True"),
                ("True", DOWN, "True"),
                ("False", "False", "False"),
                ("False", "-", "False"),
                ("False", "Unknown", "False"),
                ("-", "-", "-"),
            ],
        ),
    ] {
        let says = |value: &str| match value {
            DOWN => DOWN.to_owned(),
            "-" => "Ready=True".to_owned(),
            _ => format!("Ready=True, Able={value}"),
        };
        for role in roles {
            for (a, b, expected) in rows {
                let fleet = database().rule(&format!("conditions: {{Able: {role}}}"));
                let status = fleet.members(&[&says(a), &says(b)]).status();
                let able = conditions(&status)
                    .into_iter()
                    .find(|(_, c)| c["type"] == "Able");
                let merged = able.map_or("-", |(_, able)| text(able, "status"));
                assert_eq!(merged, *expected, "{role}: {a}, {b}");
            }
        }
    }
}

#[test]
fn common_names_have_a_role_on_any_kind() {
    for (types, merged) in [
        ("Accepted Ready BackendsAvailable", "False"),
        (
            "Degraded Stalled Conflicted PartiallyInvalid Reconciling",
            "True",
        ),
        (
            "Warning Overridden Merged Aggregated RouteRulesOverlap OverlappingTLSConfig",
            "True",
        ),
    ] {
        for type_ in types.split(' ') {
            let fleet = database().members(&[&format!("{type_}=True"), &format!("{type_}=False")]);
            assert_eq!(fleet.brief(), format!("{type_}={merged}"));
        }
    }
}

/// Reported as karmada-io/karmada#1544.
#[test]
fn a_type_with_no_role_is_copied_if_all_that_have_it_agree() {
    for (members, expected) in [
        (
            ["Sunny=True", "Sunny=True"],
            "Sunny=True Seen: 2/2 clusters",
        ),
        (
            ["Sunny=True", "Ready=True"],
            "Sunny=True Seen: 1/2 clusters",
        ),
        (
            ["Sunny=False Rain", "Sunny=False Rain"],
            "Sunny=False Rain: 0/2 clusters; a, b: Rain",
        ),
        (
            ["Sunny=True Sun", "Sunny=False Rain"],
            "Sunny=Unknown ClustersDisagree: 1/2 clusters; b: False (Rain); a: True (Sun)",
        ),
    ] {
        assert_eq!(database().members(&members).line("Sunny"), expected);
    }
}

#[test]
fn on_the_gateway_apis_kinds_only_the_summary_types_are_required() {
    let more = format!("{SERVED}, Ready=True");
    assert_eq!(
        route().members(&[&more, SERVED]).brief(),
        "public Accepted=True, public Ready=True, public ResolvedRefs=True"
    );
    assert_eq!(
        policy().members(&[SERVED, "Accepted=True"]).brief(),
        "public Accepted=True, public ResolvedRefs=True"
    );
    assert_eq!(
        route()
            .members(&["Accepted=True"])
            .line("public ResolvedRefs"),
        "public ResolvedRefs=Unknown Pending: 0/1 clusters; a: does not report ResolvedRefs"
    );
}

#[test]
fn a_backends_invalid_is_read_as_not_accepted() {
    let backend = Fleet::of("gateway.envoyproxy.io/v1alpha1", "Backend", "{}");
    assert_eq!(
        backend
            .members(&["Accepted=True", "Invalid=False Accepted bad address"])
            .lines(),
        ["Accepted=False Invalid: 1/2 clusters; b: bad address"]
    );
}

/// Reported as tektoncd/operator#133.
#[test]
fn a_type_that_a_member_has_twice_is_on_the_hub_once_as_the_worse() {
    for says in [
        "Ready=True, Ready=False Broken",
        "Ready=False Broken, Ready=True",
    ] {
        assert_eq!(
            database().members(&[says]).lines(),
            ["Ready=False Broken: 0/1 clusters; a: Broken"]
        );
    }
}

#[test]
fn the_reason_is_the_commonest_among_those_that_decide_with_ties_by_name() {
    for (members, reason) in [
        (
            ["Ready=False Rare", "Ready=False Usual", "Ready=False Usual"],
            "Usual",
        ),
        (
            ["Ready=True Up", "Ready=True Up", "Ready=False Rare"],
            "Rare",
        ),
        (
            ["Ready=True Up", "Ready=False Zebra", "Ready=False Ant"],
            "Zebra",
        ),
        ([DOWN, NO_COPY, NO_COPY], "MissingOnCluster"),
        (
            ["Ready=True", "Ready=True", "Ready=False not-a-reason"],
            "Unspecified",
        ),
    ] {
        assert_eq!(
            database().members(&members).status()["conditions"][0]["reason"],
            reason
        );
    }
}

#[test]
fn the_message_counts_the_good_and_groups_the_others_failures_first() {
    let (disk, quota) = ("Ready=False Disk no disk", "Ready=False Quota over quota");
    assert_eq!(
        database()
            .members(&[DOWN, disk, "Ready=True", quota, disk])
            .lines(),
        ["Ready=False Disk: 1/5 clusters; b, e: no disk; d: over quota; a: does not answer"]
    );
    assert_eq!(
        database()
            .members(&["Degraded=False", "Degraded=True Slow", "Degraded=False"])
            .lines(),
        ["Degraded=True Slow: 2/3 clusters; b: Slow"]
    );
}

#[test]
fn the_message_stays_under_a_kibibyte_and_counts_whom_it_leaves_out() {
    let fleet = (0..1000).fold(database(), |fleet, n| {
        fleet.member(
            &format!("edge-{n:03}"),
            &format!("Ready=False Broken {n}{}", "é".repeat(200)),
        )
    });
    let status = fleet.status();
    let message = text(&status["conditions"][0], "message");
    assert!(message.len() < 1024);
    assert!(
        message.starts_with("0/1000 clusters; edge-000: 0éé"),
        "{message}"
    );
    let unnamed = 1000 - message.matches("edge-").count();
    assert!(
        message.ends_with(&format!("; and {unnamed} more")),
        "{message}"
    );
}

#[test]
fn a_hub_object_with_no_generation_gets_no_observed_generation() {
    let fleet = database().members(&["{observedGeneration: 1, conditions: [Ready=True@1]}"]);
    assert_eq!(
        fleet.on_hub("{metadata: {generation: null}}").status(),
        yaml(&format!(
            "conditions: [{{type: Ready, status: 'True', reason: Seen, message: 1/1 clusters, lastTransitionTime: '{NOW}'}}]"
        ))
    );
}

#[test]
fn the_transition_time_moves_only_when_the_status_flips() {
    for (says, time) in [("Ready=False Other new words", THEN), ("Ready=True", NOW)] {
        let fleet = database().on_hub("{status: {conditions: [Ready=False Broken 0/1 clusters]}}");
        assert_eq!(
            fleet.members(&[says]).status()["conditions"][0]["lastTransitionTime"],
            time
        );
    }
}

/// Reported as traefik/traefik#10939.
#[test]
fn a_member_that_rewrites_only_its_timestamps_causes_no_write() {
    let mut fleet = route().members(&[SERVED]).aggregated();
    let entry = &mut fleet.members[0].copies[0]["status"]["parents"][0];
    entry["conditions"][0]["lastTransitionTime"] = "2026-07-01T00:00:00Z".into();
    assert_eq!(fleet.merge_at("2026-07-02T00:00:00Z").unwrap().status, None);
}

#[test]
fn conditions_keep_their_places_and_new_ones_are_appended_sorted() {
    let fleet = database()
        .on_hub("{status: {conditions: [Synced=True Seen 1/1 clusters, Local=True, Ready=True Seen 1/1 clusters]}}")
        .members(&["Zoned=True, Ready=True, Backed=True, Synced=False"]);
    assert_eq!(
        fleet.brief(),
        "Synced=False, Local=True, Ready=True, Backed=True, Zoned=True"
    );
}

#[test]
fn the_strategy_first_copies_the_first_member_verbatim() {
    let fleet = database().with(|settings| settings.strategy = Strategy::First);
    let fleet = fleet.member("z", "Ready=True@7").member("a", "Ready=False");
    assert_eq!(fleet.status(), yaml("conditions: [Ready=True@7]"));
}
