//! The verdict and the merge on a kind with no rule.

use serde_json::json;

use super::fleet::*;
use crate::status::Verdict::{self, *};

#[track_caller]
fn assert_verdicts(cases: &[(&str, Verdict)]) {
    for (says, verdict) in cases {
        assert_eq!(database().members(&[says]).verdict(), *verdict, "{says}");
    }
}

#[test]
fn a_conditions_polarity_is_read_from_its_type() {
    assert_verdicts(&[
        ("Valid=True", Healthy),
        ("Valid=False", Failing),
        ("Valid=Unknown", Unknown),
        ("StorageReady=True", Healthy),
        ("StorageReady=False", Failing),
        ("example.com/app-ready=False", Failing),
        ("Initialized=True", Unknown),
        ("Ready=True, Initialized=False", Unknown),
        ("Ready=True, NotReady=True", Failing),
        ("Ready=True, NotReady=False", Healthy),
        ("Ready=True, SyncError=True", Failing),
        ("Ready=True, NoErrors=True", Healthy),
        ("Ready=True, RollingOut=True", Unknown),
        ("Ready=True, RollingOut=False", Healthy),
        ("Ready=True, Active=False", Healthy),
        ("Ready=True, UpgradeAvailable=False", Healthy),
    ]);
}

#[test]
fn a_reason_can_turn_a_status_round() {
    assert_verdicts(&[
        ("Ready=False Creating", Unknown),
        ("Ready=False CreatingFailed", Failing),
        ("NotReady=True Creating", Unknown),
        ("Complete=True JobFailed", Failing),
        (
            "Ready=True, Progressing=True NewReplicaSetAvailable",
            Healthy,
        ),
        ("Ready=True, Progressing=True NewReplicaSetCreated", Unknown),
        (
            "Ready=True, Progressing=False ProgressDeadlineExceeded",
            Failing,
        ),
        ("Ready=True, TLSReady=False Disabled", Healthy),
        ("Ready=False Disabled", Failing),
        ("Ready=True, Sunny=False", Unknown),
        ("Ready=True, Sunny=False AsExpected", Healthy),
        ("Ready=True, Sunny=False ForecastFailed", Failing),
    ]);
}

#[test]
fn a_part_that_is_down_beside_ready_may_be_bad_news_and_is_no_failure() {
    assert_verdicts(&[
        ("Ready=True, CacheAvailable=False", Unknown),
        ("Ready=True, CacheAvailable=False CrashLoopBackOff", Failing),
    ]);
}

#[test]
fn words_flags_and_counters_are_signs() {
    assert_verdicts(&[
        ("{phase: Running}", Healthy),
        ("{phase: Failed}", Failing),
        ("{phase: Frobnicated}", Unknown),
        ("{phase: Frobnicating, conditions: [Ready=True]}", Unknown),
        ("{state: NOT_READY}", Unknown),
        ("{state: NonCompliant}", Failing),
        ("{phase: Running, health: yellow}", Unknown),
        (
            "{phase: Running, tlsStatus: Disabled, desiredState: Stopped}",
            Healthy,
        ),
        ("{phase: Running, jobStatus: {state: FAILED}}", Failing),
        (
            "{phase: Running, shardStatuses: [{state: Failed}]}",
            Unknown,
        ),
        ("{phase: Running, errorMessage: no disk}", Failing),
        ("{phase: Running, errorMessage: ''}", Healthy),
        ("{phase: Running, lastError: no disk}", Unknown),
        ("{ready: true}", Healthy),
        ("{ready: false}", Unknown),
        ("{ready: 2/3}", Unknown),
        ("{healthy: false}", Failing),
        ("{replicas: 3, readyReplicas: 3}", Healthy),
        ("{replicas: 3, readyReplicas: 2, phase: Running}", Unknown),
        (
            "{replicas: 3, readyReplicas: 3, updatedReplicas: 1}",
            Unknown,
        ),
        ("{replicas: 0, readyReplicas: 0}", Unknown),
        (
            "{phase: Running, currentRevision: a, updateRevision: b}",
            Unknown,
        ),
    ]);
    let backup = Fleet::of("example.com/v1", "Backup", "{}");
    assert_eq!(backup.members(&["{phase: Running}"]).verdict(), Unknown);
}

#[test]
fn what_waiting_may_mend_is_no_failure() {
    assert_verdicts(&[
        ("Ready=False StatefulSetNotReady", Unknown),
        ("Available=False MinimumReplicasUnavailable", Unknown),
        ("Ready=False RestoreNotComplete", Unknown),
        ("Synced=False ReconcilePaused", Unknown),
        ("Ready=False DatabaseNotReachable", Failing),
        ("{phase: ReadyToStart}", Unknown),
        ("{phase: ReadyToPromote}", Unknown),
        ("{phase: ReadyToUse}", Healthy),
    ]);
}

#[test]
fn health_is_recognised_in_other_words() {
    assert_verdicts(&[
        ("Running=True Running", Unknown),
        ("Running=True Successful", Healthy),
        ("Ready=True, Resizable=False", Healthy),
        ("{state: Exists}", Healthy),
        ("{state: AlreadyExists}", Unknown),
        ("{tlsStatus: Enabled}", Unknown),
        ("{result: Success}", Healthy),
        ("{isReady: true}", Healthy),
        ("{ready: 1}", Healthy),
        ("{phase: Running, ready: 0}", Unknown),
        ("{error: none}", Unknown),
        ("{phase: Running, error: <nil>}", Healthy),
        (
            "{phase: Running, error: none of the disks is left}",
            Failing,
        ),
    ]);
}

#[test]
fn a_part_speaks_for_a_status_that_has_no_state_of_its_own() {
    assert_verdicts(&[
        ("{lastOperation: {state: Succeeded}}", Healthy),
        ("{run: {result: Failed}}", Failing),
        ("{run: {phase: Pending}}", Unknown),
        ("{phase: Frobnicated, run: {result: Passed}}", Unknown),
        ("{phase: Running, run: {result: Failed}}", Unknown),
        ("{phase: Running, backup: {phase: Disabled}}", Healthy),
        ("{phase: Running, previousRun: {result: Failed}}", Healthy),
        ("{zones: [{conditions: [Ready=True]}]}", Healthy),
        ("{zones: [{conditions: [Ready=True@7]}]}", Unknown),
        ("{zones: [{conditions: [Ready=True]}, {name: b}]}", Unknown),
        (
            "{zones: [{conditions: [Ready=True]}, {conditions: [Ready=False]}]}",
            Failing,
        ),
        (
            "{conditions: [Ready=True], v2: {conditions: [Available=False]}}",
            Unknown,
        ),
        (
            "{phase: Running, history: [{conditions: [Ready=False]}]}",
            Healthy,
        ),
    ]);
}

#[test]
fn a_status_whose_schema_says_nothing_of_health_only_has_to_be_current() {
    for (fields, says, verdict) in [
        ("", "null", Healthy),
        ("url: {type: string}", "null", Unknown),
        ("url: {type: string}", "{url: a}", Healthy),
        ("observedGeneration: {}", "{observedGeneration: 1}", Healthy),
        ("observedGeneration: {}", "{observedGeneration: 7}", Unknown),
        (
            "url: {type: string}, phase: {type: string}",
            "{url: a}",
            Unknown,
        ),
        (
            "url: {type: string}, message: {type: string}",
            "{url: a}",
            Unknown,
        ),
        (
            "url: {type: string}, pods: {type: integer}",
            "{url: a}",
            Unknown,
        ),
        ("url: {type: string}, more: {}", "{url: a}", Unknown),
    ] {
        let schema = format!("{{type: object, properties: {{{fields}}}}}");
        let fleet = database().status_schema(&schema).members(&[says]);
        assert_eq!(fleet.verdict(), verdict, "{fields}: {says}");
    }
}

#[test]
fn checks_call_nothing_healthy_on_fields_that_are_not_there() {
    for (checks, verdict) in [
        ("{when: status.phse == Failed, verdict: Failing}", Unknown),
        (
            "{when: status.phse == Failed, verdict: Failing}, {verdict: Healthy}",
            Unknown,
        ),
        (
            "{when: 'status.phse != \"Failed\"', verdict: Healthy}",
            Unknown,
        ),
        (
            "{when: \"status.phse != 'Failed'\", verdict: Healthy}",
            Unknown,
        ),
        ("{when: status.size == 0, verdict: Failing}", Healthy),
        ("{when: status.error, verdict: Failing}", Healthy),
        ("{when: has(status.error), verdict: Failing}", Healthy),
    ] {
        let fleet = database().rule(&format!("health: [{checks}]"));
        assert_eq!(fleet.members(&["{size: 1}"]).verdict(), verdict, "{checks}");
    }
}

#[test]
fn a_counter_that_the_schema_has_and_the_status_omits_is_zero() {
    let fleet = database().members(&["{phase: Running, replicas: 3}"]);
    assert_eq!(fleet.verdict(), Healthy);
    let schema = "{properties: {phase: {}, replicas: {}, readyReplicas: {}}}";
    assert_eq!(fleet.status_schema(schema).verdict(), Unknown);
}

#[test]
fn the_sign_is_named() {
    for (says, message) in [
        (
            "Ready=True, Fallback=True Exists uses 3 replicas",
            "Fallback=True: uses 3 replicas",
        ),
        (
            "{phase: Pending, message: no node}",
            "status.phase is Pending: no node",
        ),
        (
            "{replicas: 3, readyReplicas: 2}",
            "status.readyReplicas is 2 of 3",
        ),
    ] {
        assert_eq!(
            database().members(&[says]).assess().members[0]
                .judgement
                .message,
            message
        );
    }
}

#[test]
fn bad_news_reaches_the_hub_under_its_own_type() {
    for (good, bad, line) in [
        (
            "Valid=True",
            "Valid=False Bad why",
            "Valid=False Bad: 1/2 clusters; b: why",
        ),
        (
            "Ready=True",
            "Ready=True, Fallback=True On why",
            "Fallback=True On: 1/2 clusters; b: why",
        ),
        (
            "Available=True, Progressing=True NewReplicaSetAvailable",
            "Available=True, Progressing=False Aborted why",
            "Progressing=False Aborted: 1/2 clusters; b: why",
        ),
    ] {
        let type_ = line.split('=').next().unwrap();
        assert_eq!(database().members(&[good, bad]).line(type_), line);
    }
}

#[test]
fn one_failure_is_not_outvoted_by_members_that_are_starting() {
    let fleet = database().members(&[
        "Ready=False Creating",
        "Ready=False Creating",
        "Ready=False NoDisk",
    ]);
    assert_eq!(
        fleet.lines(),
        ["Ready=False NoDisk: 0/3 clusters; c: NoDisk; a, b: Creating"]
    );
}

#[test]
fn a_phase_comes_from_the_least_healthy_member() {
    let fleet = database().members(&["{phase: Running}", "{phase: Failed}", "{phase: Pending}"]);
    assert_eq!(fleet.status()["phase"], "Failed");
    assert_eq!(
        fleet.lines(),
        [
            "Ready=False Unhealthy: 1/3 clusters; b: status.phase is Failed; c: status.phase is Pending"
        ]
    );
    let healthy = database().members(&["{phase: Running}", "{phase: Running}"]);
    assert_eq!(healthy.status(), json!({"phase": "Running"}));
    let lost = database().members(&["{phase: Running}", DOWN]);
    assert_eq!(lost.status()["phase"], json!(null));
}

#[test]
fn a_rule_can_silence_a_type_or_all_conventions() {
    let fleet = database().members(&["{phase: Pending, conditions: [Ready=True, Sunny=False]}"]);
    assert_eq!(fleet.rule("conventions: false").verdict(), Healthy);
    let fleet = database().members(&["Ready=True, Sunny=False"]);
    assert_eq!(fleet.rule("conditions: {Sunny: info}").verdict(), Healthy);
}
