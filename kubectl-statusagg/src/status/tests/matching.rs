//! Match: which objects are copies, and which members are expected to have one.

use super::fleet::*;
use crate::status::{Allowance, Expect, Limit, Skip, State::*, Verdict};

const READY: &str = "Ready=True";
const BROKEN: &str = "Ready=False Broken";

/// Moves a copy to `tenant/NAME`, with an annotation that names its owner.
fn owned(name: &str, annotation: &str, owner: &str) -> String {
    format!(
        "{{metadata: {{namespace: tenant, name: {name}, annotations: {{{annotation}: {owner}}}}}}}"
    )
}

fn owned_by_app(name: &str) -> String {
    owned(name, "statusagg.io/owned-by", "shop/app")
}

#[test]
fn a_copy_has_the_same_namespace_and_name_in_any_version() {
    for (change, state) in [
        ("{}", Current),
        ("{apiVersion: example.com/v1beta1}", Current),
        ("{metadata: {name: other}}", Missing),
        ("{metadata: {namespace: other}}", Missing),
        (&owned_by_app("copy"), Missing),
    ] {
        let fleet = database().members(&[READY]).whose_copy(change);
        assert_eq!(fleet.states(), [state], "{change}");
    }
}

#[test]
fn either_owner_annotation_is_followed_across_namespaces_and_specs_are_not_compared() {
    for annotation in ["statusagg.io/owned-by", "operator.kyma-project.io/owned-by"] {
        let fleet = database().matched_by_owner().members(&[BROKEN]);
        let fleet = fleet.whose_copy(&owned("copy", annotation, "shop/app"));
        assert_eq!(
            fleet.whose_copy("{spec: {size: 9}}").lines(),
            ["Ready=False Broken: 0/1 clusters; a: Broken"]
        );
    }
}

#[test]
fn owner_matching_falls_back_to_the_name_unless_the_owner_is_another_hub_object() {
    for (annotations, state) in [
        ("{}", Current),
        ("{statusagg.io/owned-by: shop/gone}", Current),
        ("{statusagg.io/owned-by: not/a/name}", Current),
        ("{statusagg.io/owned-by: shop/other}", Missing),
    ] {
        let fleet = database()
            .beside("{metadata: {namespace: shop, name: other}}")
            .matched_by_owner()
            .members(&[READY])
            .whose_copy(&format!("{{metadata: {{annotations: {annotations}}}}}"));
        assert_eq!(fleet.states(), [state], "{annotations}");
    }
}

#[test]
fn a_copy_that_fell_back_to_its_name_is_compared() {
    let fleet = database().matched_by_owner().members(&[READY]);
    assert_eq!(fleet.whose_copy("{spec: {size: 9}}").states(), [OutOfSync]);
}

#[test]
fn a_rule_matches_by_labels() {
    for (rule, metadata, state) in [
        (
            "{namespaceLabel: ns}",
            "{namespace: tenant, labels: {ns: shop}}",
            Current,
        ),
        (
            "{namespaceLabel: ns}",
            "{namespace: tenant, labels: {ns: bank}}",
            Missing,
        ),
        ("{namespaceLabel: ns}", "{}", Current),
        (
            "{nameLabel: of}",
            "{name: copy, labels: {of: app}}",
            Current,
        ),
        (
            "{namespaceLabel: ns, nameLabel: of}",
            "{namespace: t, name: c, labels: {ns: shop, of: app}}",
            Current,
        ),
        ("{selector: tier=edge}", "{labels: {tier: edge}}", Current),
        (
            "{selector: {matchLabels: {tier: edge}}}",
            "{labels: {tier: core}}",
            Missing,
        ),
    ] {
        let fleet = database().rule(&format!("match: {rule}")).members(&[READY]);
        let fleet = fleet.whose_copy(&format!("{{metadata: {metadata}}}"));
        assert_eq!(fleet.states(), [state], "{rule} {metadata}");
    }
}

#[test]
fn references_into_the_copys_namespace_are_read_as_into_the_hub_objects() {
    let status = "{ancestors: [
        {to: {name: near, namespace: tenant}, conditions: [Accepted=True]},
        {to: {name: far, namespace: infra}, conditions: [Accepted=True]}]}";
    let fleet = policy().matched_by_owner().members(&[status]);
    let merged = fleet.whose_copy(&owned_by_app("copy")).status();
    let at = |index: usize| {
        ["namespace", "name"].map(|f| text(&merged["ancestors"][index]["ancestorRef"], f))
    };
    assert_eq!([at(0), at(1)], [["infra", "far"], ["shop", "near"]]);
}

fn two_copies(fleet: Fleet, first: &str, second: &str) -> Fleet {
    let fleet = fleet.matched_by_owner();
    let fleet = fleet.member("a", first).whose_copy(&owned_by_app("one"));
    fleet.member("a", second).whose_copy(&owned_by_app("two"))
}

#[test]
fn several_copies_on_one_member_give_one_vote_the_worst() {
    for (first, second, expected) in [
        (READY, READY, "Ready=True Seen: 1/1 clusters"),
        (READY, BROKEN, "Ready=False Broken: 0/1 clusters; a: Broken"),
        (BROKEN, READY, "Ready=False Broken: 0/1 clusters; a: Broken"),
        (
            READY,
            "null",
            "Ready=Unknown Pending: 0/1 clusters; a: has no status yet",
        ),
    ] {
        assert_eq!(two_copies(database(), first, second).lines(), [expected]);
    }
}

#[test]
fn the_worst_copy_on_a_member_gives_its_fields_too() {
    let up = "{phase: Running, conditions: [Ready=True]}";
    let down = "{phase: Failed, conditions: [Ready=False]}";
    for (first, second) in [(up, down), (down, up)] {
        let fleet = database().rule("fields: {status.phase: {worst: [Failed, Running]}}");
        assert_eq!(two_copies(fleet, first, second).status()["phase"], "Failed");
    }
}

#[test]
fn who_is_expected_follows_the_flag_and_an_unreachable_member_always_is() {
    let fleet = database().members(&[READY, NO_COPY, NO_KIND, DOWN]);
    assert_eq!(fleet.states(), [Current, Missing, Missing, Unreachable]);
    let present = fleet.with(|settings| settings.expect = Expect::Present);
    assert_eq!(
        present.lines(),
        ["Ready=Unknown ClusterUnreachable: 1/2 clusters; d: does not answer"]
    );
}

#[test]
fn an_object_claimed_by_owner_is_expected_only_where_it_is() {
    let fleet = database().matched_by_owner().members(&[NO_COPY, READY]);
    assert_eq!(
        fleet.whose_copy(&owned_by_app("copy")).lines(),
        ["Ready=True Seen: 1/1 clusters"]
    );
}

#[test]
fn the_members_annotation_overrides_the_flag() {
    for (listed, expected) in [
        ("a", "Ready=True Seen: 1/1 clusters"),
        (
            "a, c",
            "Ready=Unknown MissingOnCluster: 1/2 clusters; c: has no copy",
        ),
        (
            "a,z",
            "Ready=Unknown ClusterUnreachable: 1/2 clusters; z: is not among the members that were read",
        ),
    ] {
        let fleet = database()
            .members(&[READY, BROKEN, NO_COPY, DOWN])
            .with(|settings| settings.expect = Expect::Present)
            .on_hub(&format!(
                "{{metadata: {{annotations: {{statusagg.io/members: '{listed}'}}}}}}"
            ));
        assert_eq!(fleet.lines(), [expected]);
    }
}

#[test]
fn members_that_may_be_down_are_named_and_do_not_vote() {
    let named = |name: &str| Allowance::Named(vec![name.to_owned()]);
    let excused = "Ready=True Seen: 1/2 clusters; b: does not answer (allowed)";
    for (allowance, members, expected, verdict) in [
        (
            Allowance::UpTo(Limit::Count(1)),
            &[READY, DOWN][..],
            excused,
            Verdict::Healthy,
        ),
        (named("b"), &[READY, DOWN], excused, Verdict::Healthy),
        (
            named("a"),
            &[READY, DOWN],
            "Ready=Unknown ClusterUnreachable: 1/2 clusters; b: does not answer",
            Verdict::Unknown,
        ),
        (
            Allowance::UpTo(Limit::Count(1)),
            &[READY, DOWN, DOWN],
            "Ready=Unknown ClusterUnreachable: 1/3 clusters; b, c: does not answer",
            Verdict::Unknown,
        ),
        (
            Allowance::UpTo(Limit::Count(1)),
            &[READY, NO_COPY],
            "Ready=Unknown MissingOnCluster: 1/2 clusters; b: has no copy",
            Verdict::Unknown,
        ),
        (
            Allowance::UpTo(Limit::Count(1)),
            &[DOWN],
            "Ready=Unknown ClusterUnreachable: 0/1 clusters; a: does not answer (allowed)",
            Verdict::Unknown,
        ),
    ] {
        let fleet = database()
            .members(members)
            .with(|s| s.allow_unreachable = allowance);
        assert_eq!(fleet.lines(), [expected]);
        assert_eq!(fleet.verdict(), verdict, "{expected}");
    }
}

#[test]
fn an_object_is_skipped_if_it_says_so_or_is_only_the_hubs() {
    let ignore =
        |value: &str| format!("{{metadata: {{annotations: {{statusagg.io/ignore: '{value}'}}}}}}");
    let theirs = "{status: {conditions: [Ready=True Local runs on the hub]}}";
    for (hub, member, skip) in [
        (&ignore("true")[..], READY, Some(Skip::Ignored)),
        (&ignore("false"), READY, None),
        (theirs, NO_COPY, Some(Skip::NotOurs)),
        (theirs, READY, None),
        ("{}", NO_COPY, None),
        (
            "{status: {conditions: [Ready=True Seen 1/1 clusters]}}",
            NO_COPY,
            None,
        ),
    ] {
        let fleet = database().members(&[member]).on_hub(hub);
        assert_eq!(fleet.merge().err(), skip, "{hub} {member}");
        assert!(skip.is_none() || fleet.verdict() != Verdict::Healthy);
    }
}
