//! What has to hold of verdicts, for any mix of good and bad signs.

use proptest::{collection::vec, prelude::*, sample::select};
use serde_json::{Value, json};

use crate::{
    api::{Object, tests::seeded},
    check::{self, catalog::STATUS_STALE},
    status::{
        CONTROLLER_NAME, Related, State, Verdict,
        tests::{fleet::*, library::fixtures},
    },
};

#[rustfmt::skip]
const TYPES: [&str; 14] = [
    "Ready", "Available", "Valid", "StorageReady", "Initialized", "Complete", "Degraded", "NotReady",
    "SyncError", "Progressing", "Paused", "Active", "Warning", "Sunny",
];
#[rustfmt::skip]
const REASONS: [&str; 7] = [
    "Seen", "Seen", "Creating", "Failed", "AsExpected", "Disabled", "NewReplicaSetAvailable",
];
#[rustfmt::skip]
const FIELDS: [&str; 12] = [
    "{}", "{}", "{}", "{phase: Running}", "{phase: Succeeded}", "{phase: Pending}", "{phase: Failed}",
    "{ready: true}", "{ready: false}", "{health: green, error: no disk}",
    "{replicas: 2, readyReplicas: 2}", "{replicas: 2, readyReplicas: 1}",
];
/// Signs that are never good, in names that no other list here has.
#[rustfmt::skip]
const BAD_NEWS: [&str; 11] = [
    "{conditions: [Failed=True]}", "{conditions: [Synced=False]}", "{conditions: [DNSReady=False]}",
    "{conditions: [Established=Unknown]}", "{conditions: [RollingOut=True]}",
    "{conditions: [Issuing=False Failed]}", "{conditions: [Cloudless=False]}",
    "{state: Error}", "{state: Upgrading}", "{healthy: false}", "{unavailableReplicas: 1}",
];

/// Most conditions are good, so that a good share of the statuses is Healthy.
fn any_status() -> impl Strategy<Value = Value> {
    let odd = (
        select(&TYPES[..]),
        select(&["True", "False", "Unknown"][..]),
        select(&REASONS[..]),
    );
    let odd = odd.prop_map(|(type_, status, reason)| format!("{type_}={status} {reason}"));
    let good = select(
        &[
            "Ready=True",
            "Valid=True",
            "StorageReady=True",
            "Degraded=False",
        ][..],
    );
    let one = prop_oneof![odd, good.prop_map(str::to_owned)];
    (vec(one, 0..4), select(&FIELDS[..])).prop_map(|(mut conditions, fields)| {
        conditions.sort();
        conditions.dedup_by(|a, b| a.split('=').next() == b.split('=').next());
        let mut status = yaml(fields);
        status["conditions"] = conditions.iter().map(|short| condition(short)).collect();
        status
    })
}

fn with_news(mut status: Value, news: &str) -> Value {
    for (name, value) in yaml(news).as_object().unwrap() {
        match (status[name].as_array_mut(), value.as_array()) {
            (Some(conditions), Some(more)) => conditions.extend(more.iter().cloned()),
            _ => status[name] = value.clone(),
        }
    }
    status
}

fn of_statuses(statuses: &[Value]) -> Fleet {
    let statuses: Vec<String> = statuses.iter().map(Value::to_string).collect();
    database().members(&statuses.iter().map(String::as_str).collect::<Vec<_>>())
}

/// A status of `shape`'s kind in which each list of conditions is one of `lists`.
fn dated(shape: usize, observed: Option<i64>, lists: &[String]) -> Fleet {
    let [first, second] = lists else {
        unreachable!()
    };
    let (fleet, status) = match shape {
        0 => (database(), format!("conditions: [{first}]")),
        1 => (
            route(),
            format!(
                "parents: [{{to: public, conditions: [{first}]}}, {{to: public, by: b.io/b, conditions: [{second}]}}]"
            ),
        ),
        2 => (
            policy(),
            format!(
                "ancestors: [{{to: public, conditions: [{first}]}}, {{to: other, conditions: [{second}]}}]"
            ),
        ),
        _ => (
            gateway(),
            format!("conditions: [{first}], listeners: [{{name: http, conditions: [{second}]}}]"),
        ),
    };
    let status = format!("{{observedGeneration: {}, {status}}}", json!(observed));
    fleet
        .on_hub("{metadata: {generation: 2}}")
        .members(&[&status])
}

fn any_dated_list() -> impl Strategy<Value = String> {
    let types = [
        "Accepted=True",
        "Ready=True",
        "Initialized=True",
        "Sunny=False",
        "Warning=True",
    ];
    let one = (
        select(types.to_vec()),
        select(&["", "@2", "@2", "@2", "@1", "@7"][..]),
    );
    let list = vec(one.prop_map(|(says, at)| format!("{says}{at}")), 1..4);
    list.prop_map(|conditions| conditions.join(", "))
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn bad_news_never_improves_a_verdict(status in any_status(), news in select(&BAD_NEWS[..])) {
        let before = of_statuses(std::slice::from_ref(&status)).verdict();
        let after = of_statuses(&[with_news(status, news)]).verdict();
        prop_assert!(after >= before.max(Verdict::Unknown), "{before} became {after}");
    }

    #[test]
    fn the_merged_status_has_the_verdict_of_the_members(
        statuses in vec(any_status(), 1..4),
        lost in select(&[None, None, None, Some(DOWN), Some(NO_COPY)][..]),
    ) {
        let fleet = lost.into_iter().fold(of_statuses(&statuses), |fleet, lost| fleet.member("z", lost));
        let (verdict, merged) = (fleet.verdict(), fleet.aggregated());
        prop_assert_eq!(merged.verdict_on_the_hub(), verdict, "{:#?} {}", merged.lines(), merged.hub["status"]);
        prop_assert_eq!(merged.merge().unwrap().status, None);
    }

    #[test]
    fn get_and_check_agree_on_what_is_stale(
        shape in 0..4_usize,
        observed in select(&[None, None, Some(2), Some(2), Some(1), Some(7)][..]),
        lists in vec(any_dated_list(), 2),
    ) {
        let fleet = dated(shape, observed, &lists);
        let copy = Object::new(fleet.members[0].copies[0].clone());
        let audit = check::audit(&fleet.kind(), &copy, &Related::default(), CONTROLLER_NAME);
        let is_found = audit.findings.iter().any(|finding| finding.cited.rule == STATUS_STALE);
        prop_assert_eq!(fleet.states() == [State::Pending], is_found, "{}", copy.status());
    }
}

#[test]
fn bad_news_never_improves_the_verdict_on_a_fixture_of_the_library() {
    for (project, fleet, before) in fixtures() {
        let status = &fleet.members[0].copies[0]["status"];
        // A status that is not there has no place for news.
        let replaces_nothing =
            |news: &&&str| !news.starts_with("{state") || status["state"].is_null();
        for news in BAD_NEWS
            .iter()
            .filter(|_| status.is_object())
            .filter(replaces_nothing)
        {
            let mut worse = fleet.clone();
            worse.members[0].copies[0]["status"] = with_news(status.clone(), news);
            // In Cluster API, a rollout explains conditions that are False, so waiting may help.
            let is_explained = project == "cluster-api" && news.contains("RollingOut");
            // A part's conditions decide only while the status has none of its own.
            let is_by_parts =
                status["conditions"].is_null() && status.to_string().contains("conditions");
            let before = match is_explained || is_by_parts {
                true => before.min(Verdict::Unknown),
                false => before,
            };
            assert!(worse.verdict() >= before, "{project}: {status} with {news}");
        }
    }
}
