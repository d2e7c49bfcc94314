//! The verdict on a copy, and on an object.

use super::fleet::*;
use crate::status::{Expect, Verdict::*};

#[test]
fn a_copys_verdict_follows_the_roles_of_its_conditions() {
    for (says, verdict) in [
        ("Ready=True", Healthy),
        ("Ready=False", Failing),
        ("Ready=Unknown", Unknown),
        ("Ready=", Unknown),
        ("Ready=True, BackendsAvailable=False", Failing),
        ("Ready=True, BackendsAvailable=Unknown", Unknown),
        ("Ready=True, Degraded=True", Failing),
        ("Ready=True, Degraded=False", Healthy),
        ("Ready=True, Reconciling=True", Unknown),
        ("Ready=True, Reconciling=False", Healthy),
        ("Ready=True, Warning=True", Healthy),
        ("Ready=True, Active=False", Healthy),
        ("Sunny=True", Unknown),
        ("Degraded=False", Unknown),
        ("{size: 3}", Unknown),
    ] {
        assert_eq!(database().members(&[says]).verdict(), verdict, "{says}");
    }
}

#[test]
fn an_objects_verdict_is_the_worst_of_its_members() {
    for (members, each, verdict) in [
        (["Ready=True", "Ready=True"], [Healthy, Healthy], Healthy),
        (["Ready=True", DOWN], [Healthy, Unknown], Unknown),
        ([DOWN, "Ready=False"], [Unknown, Failing], Failing),
        (
            ["Ready=True", "Ready=True, Synced=True"],
            [Unknown, Healthy],
            Unknown,
        ),
        (
            ["Ready=True, Active=True", "Ready=True, Active=False"],
            [Healthy, Healthy],
            Healthy,
        ),
    ] {
        let judged = database().members(&members).assess();
        let verdicts: Vec<_> = judged
            .members
            .iter()
            .map(|member| member.verdict())
            .collect();
        assert_eq!(
            (&verdicts[..], judged.verdict),
            (&each[..], verdict),
            "{members:?}"
        );
    }
}

#[test]
fn a_failing_member_is_given_with_its_own_words() {
    let judged = database()
        .members(&["Ready=False NoDisk the volume is gone"])
        .assess();
    let member = &judged.members[0];
    assert_eq!(
        [
            &*member.name,
            &member.judgement.reason,
            &member.judgement.message
        ],
        ["a", "NoDisk", "the volume is gone"]
    );
}

#[test]
fn the_hubs_own_status_has_no_say() {
    let on_hub = |says: &str| format!("{{status: {{conditions: [{says}]}}}}");
    let failing = database()
        .members(&["Ready=False"])
        .on_hub(&on_hub("Ready=True"));
    let healthy = database()
        .members(&["Ready=True"])
        .on_hub(&on_hub("Ready=False"));
    assert_eq!([failing.verdict(), healthy.verdict()], [Failing, Healthy]);
}

#[test]
fn with_no_current_member_nothing_is_healthy() {
    for fleet in [database(), route(), policy(), gateway()] {
        let fleet = fleet
            .members(&[NO_COPY])
            .with(|s| s.expect = Expect::Present);
        assert_eq!(fleet.verdict(), Unknown);
    }
}

#[test]
fn tigeras_kinds_have_their_own_roles() {
    let tigera_status = || Fleet::of("operator.tigera.io/v1", "TigeraStatus", "{}");
    for (fleet, says, verdict) in [
        (
            installation(),
            "Ready=True, Degraded=False, Progressing=False",
            Healthy,
        ),
        (
            installation(),
            "Ready=True, Degraded=False, Progressing=True",
            Unknown,
        ),
        (
            installation(),
            "Ready=True, Degraded=True, Progressing=False",
            Failing,
        ),
        (
            tigera_status(),
            "Available=True, Progressing=False",
            Healthy,
        ),
        (tigera_status(), "Available=True, Progressing=True", Unknown),
        (tigera_status(), "Available=False", Failing),
    ] {
        assert_eq!(fleet.members(&[says]).verdict(), verdict, "{says}");
    }
}
