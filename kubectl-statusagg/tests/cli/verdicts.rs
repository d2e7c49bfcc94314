//! Statuses from public reports that a reader once misjudged. edge-1 is healthy in each.

use serde_json::{Value, json};

use crate::{
    Folder,
    common::{summary, yaml},
    workloads::{Fleet, object},
};

const ROUTE: &str = "gateway.networking.k8s.io/v1/HTTPRoute";
const TO_PUBLIC: &str = "parentRefs: [{name: public}]";
const SERVED: &str = "Accepted=True ResolvedRefs=True";

/// `Ready=True Issuing=False/Failed`, as a list of conditions.
pub fn conditions(short: &str) -> Value {
    let condition = |one: &str| {
        let (type_, rest) = one.split_once('=').unwrap();
        let (status, reason) = rest.split_once('/').unwrap_or((rest, "Seen"));
        json!({"type": type_, "status": status, "reason": reason})
    };
    short.split_whitespace().map(condition).collect()
}

pub fn saying(short: &str) -> String {
    json!({"conditions": conditions(short)}).to_string()
}

fn entry(to: &str, by: &str, short: &str) -> Value {
    json!({"parentRef": yaml(to), "controllerName": by, "conditions": conditions(short)})
}

fn parents(entries: &[Value]) -> String {
    json!({"parents": entries}).to_string()
}

fn on_public(short: &str) -> Value {
    entry("name: public", "example.com/edge", short)
}

pub fn pair(type_: &str, spec: &str, healthy: &str, other: &str) -> Fleet {
    let copies = [healthy, other].map(|status| object(type_, spec, status));
    Fleet::of(&object(type_, spec, "{}"), &copies)
}

/// edge-2's state, verdict and message, beside an edge-1 that has to be healthy.
#[track_caller]
fn second(fleet: &Fleet) -> String {
    let mut members = fleet.members();
    assert_eq!(members[0], "Current Healthy");
    members.remove(1)
}

#[test]
fn a_gke_route_that_is_not_reconciled_is_failing() {
    let says = |more: &str| parents(&[on_public(&format!("{SERVED} {more}"))]);
    let fleet = pair(
        ROUTE,
        TO_PUBLIC,
        &says("Reconciled=True"),
        &says("Reconciled=False"),
    );
    assert_eq!(second(&fleet), "Current Failing: Reconciled=False: Seen");
    // Argo CD and Flux read the second of these.
    for type_ in ["Reconciled", "Programmed"] {
        let merged = summary(&fleet.status()["parents"][0], type_);
        assert_eq!(merged, "False Seen: 1/2 clusters; edge-2: Seen");
    }
}

#[test]
fn keda_on_its_fallback_is_not_healthy() {
    let (idle, fallback) = (
        "Ready=True Active=False Fallback=False",
        "Ready=True Active=True Fallback=True",
    );
    let fleet = pair(
        "keda.sh/v1alpha1/ScaledObject",
        "{}",
        &saying(idle),
        &saying(fallback),
    );
    assert_eq!(second(&fleet), "Current Failing: Seen");
    assert_eq!(
        summary(&fleet.status(), "Fallback"),
        "True Seen: 1/2 clusters; edge-2: Seen"
    );
}

#[test]
fn a_certificate_whose_renewal_failed_is_failing() {
    let failed = saying("Ready=True Issuing=False/Failed");
    let fleet = pair(
        "cert-manager.io/v1/Certificate",
        "{}",
        &saying("Ready=True"),
        &failed,
    );
    assert_eq!(second(&fleet), "Current Failing: Issuing=False: Failed");
    assert_eq!(
        summary(&fleet.status(), "Issuing"),
        "False Failed: 1/2 clusters; edge-2: Failed"
    );
}

#[test]
fn an_aborted_rollout_is_failing_and_a_paused_one_is_not() {
    let rollout = |phase: &str, short: &str| {
        json!({"phase": phase, "conditions": conditions(short)}).to_string()
    };
    let done = rollout(
        "Healthy",
        "Available=True Healthy=True Progressing=True/NewReplicaSetAvailable",
    );
    let beside = |other: &str| pair("argoproj.io/v1alpha1/Rollout", "{}", &done, other);

    let aborted = beside(&saying("Available=True Progressing=False/RolloutAborted"));
    assert_eq!(
        second(&aborted),
        "Current Failing: Progressing=False: RolloutAborted"
    );
    let paused = beside(&rollout(
        "Paused",
        "Available=True Healthy=False/RolloutHealthy",
    ));
    assert_eq!(second(&paused), "Current Unknown: RolloutHealthy");
    assert_eq!(paused.status()["phase"], "Paused");
}

#[test]
fn a_full_disk_and_a_lack_of_memory_are_faults() {
    for fault in ["DiskFull", "OutOfMemory"] {
        let says = |status: &str| saying(&format!("Ready=True {fault}={status}"));
        let fleet = pair("example.com/v1/Queue", "{}", &says("False"), &says("True"));
        assert_eq!(
            second(&fleet),
            format!("Current Failing: {fault}=True: Seen")
        );
    }
}

#[test]
fn contours_valid_is_enough_either_way() {
    let fleet = pair(
        "projectcontour.io/v1/HTTPProxy",
        "{}",
        &saying("Valid=True"),
        &saying("Valid=False"),
    );
    assert_eq!(second(&fleet), "Current Failing: Valid=False: Seen");
}

#[test]
fn a_route_that_is_not_yet_programmed_is_unknown() {
    let says = |status: &str| parents(&[on_public(&format!("{SERVED} Programmed={status}"))]);
    let fleet = pair(ROUTE, TO_PUBLIC, &says("True"), &says("Unknown"));
    assert_eq!(second(&fleet), "Current Unknown: Seen");
}

#[test]
fn a_policy_controllers_entry_on_a_route_needs_no_accepted() {
    let affected = entry(
        "name: public",
        "kuadrant.io/policy-controller",
        "kuadrant.io/AuthPolicyAffected=True",
    );
    let served = parents(&[on_public(SERVED)]);
    let fleet = pair(
        ROUTE,
        TO_PUBLIC,
        &served,
        &parents(&[on_public(SERVED), affected.clone()]),
    );
    assert_eq!(second(&fleet), "Current Healthy");
    assert_eq!(
        summary(&fleet.status()["parents"][0], "Accepted"),
        "True Seen: 2/2 clusters"
    );

    let alone = pair(ROUTE, TO_PUBLIC, &served, &parents(&[affected]));
    assert_eq!(second(&alone), "Current Unknown: does not report Accepted");
}

#[test]
fn a_rule_can_name_a_controller_to_overlook() {
    let policy = |entries: &[(&str, &str)]| {
        let entry = |(by, short): &(&str, &str)| json!({"ancestorRef": {"name": "public"}, "controllerName": by, "conditions": conditions(short)});
        let status = json!({"ancestors": Vec::from_iter(entries.iter().map(entry))});
        object(
            "gateway.networking.k8s.io/v1/BackendTLSPolicy",
            "{}",
            &status.to_string(),
        )
    };
    let (edge, mesh) = (
        ("example.com/edge", "Accepted=True"),
        ("istio.io/mesh", "Accepted=False/TargetNotFound"),
    );
    let (hub, copies) = (policy(&[]), [policy(&[edge]), policy(&[edge, mesh])]);
    assert_eq!(
        second(&Fleet::of(&hub, &copies)),
        "Current Failing: TargetNotFound"
    );

    let rule = "{apiVersion: statusagg.io/v1alpha1, kind: StatusRule, metadata: {name: mesh},
                 spec: {target: {group: '*.k8s.io', kind: '*Policy'}, ignoreControllers: [istio.io/*]}}";
    assert_eq!(
        second(&Fleet::with_rules(&hub, &copies, rule)),
        "Current Healthy"
    );
}

#[test]
fn linkerds_core_is_the_core_group() {
    let says = |group: &str| {
        let to = format!("{{group: '{group}', kind: Service, name: web}}");
        parents(&[entry(&to, "linkerd.io/policy-controller", SERVED)])
    };
    let fleet = pair(
        ROUTE,
        "parentRefs: [{group: '', kind: Service, name: web}]",
        &says(""),
        &says("core"),
    );
    assert_eq!(second(&fleet), "Current Healthy");
}

#[test]
fn an_autoscaler_of_v1_has_its_conditions_in_an_annotation() {
    let hpa = |short: &str| {
        let mut hpa = object(
            "autoscaling/v1/HorizontalPodAutoscaler",
            "{}",
            "currentReplicas: 2",
        );
        let list = conditions(short).to_string();
        hpa["metadata"]["annotations"] =
            json!({"autoscaling.alpha.kubernetes.io/conditions": list});
        hpa
    };
    let copies = ["True", "False/FailedGetResourceMetric"]
        .map(|it| hpa(&format!("AbleToScale=True ScalingActive={it}")));
    assert_eq!(
        second(&Fleet::of(&hpa(""), &copies)),
        "Current Unknown: cannot scale or has no metrics, as its annotation of conditions says"
    );
}

#[test]
fn a_workload_whose_change_has_not_landed_is_unknown() {
    let daemons = |updated: i32| {
        format!(
            "{{desiredNumberScheduled: 3, numberAvailable: 3, updatedNumberScheduled: {updated}}}"
        )
    };
    let claim = |size: &str| format!("{{phase: Bound, capacity: {{storage: {size}}}}}");
    let cron = |more: &str| {
        format!("{{active: [{{name: a}}], lastScheduleTime: '2026-01-02T00:00:00Z', {more}}}")
    };
    #[rustfmt::skip]
    let cases = [
        ("v1/PersistentVolumeClaim", "resources: {requests: {storage: 20Gi}}", claim("20Gi"), claim("10Gi"), "has 10Gi of the 20Gi that it asks for"),
        ("apps/v1/DaemonSet", "updateStrategy: {type: OnDelete}", daemons(3), daemons(0), "0 of 3 pods are updated"),
        ("batch/v1/CronJob", "{}", cron("lastSuccessfulTime: '2026-01-01T00:01:00Z'"), cron(""), "has a run under way, and has never succeeded"),
    ];
    for (type_, spec, healthy, other, message) in cases {
        assert_eq!(
            second(&pair(type_, spec, &healthy, &other)),
            format!("Current Unknown: {message}")
        );
    }
}

#[test]
fn a_default_gateway_that_rejects_a_route_is_a_failure() {
    let default = |short: &str| entry("name: default", "example.com/edge", short);
    let rejected = "Accepted=False/NotAllowedByListeners ResolvedRefs=True";
    for (spec, named) in [
        (
            "{useDefaultGateways: All, parentRefs: [{name: public}]}",
            vec![on_public(SERVED)],
        ),
        ("useDefaultGateways: All", vec![]),
    ] {
        let says = |short: &str| parents(&[vec![default(short)], named.clone()].concat());
        let fleet = pair(ROUTE, spec, &says(SERVED), &says(rejected));
        assert_eq!(second(&fleet), "Current Failing: NotAllowedByListeners");
        assert_eq!(
            summary(&fleet.status()["parents"][0], "Accepted"),
            "False NotAllowedByListeners: 1/2 clusters; edge-2: NotAllowedByListeners"
        );
    }
}

#[test]
fn a_status_from_before_a_restore_is_stale_to_get_and_to_check() {
    let says = |seen: i32| {
        json!({"observedGeneration": seen, "conditions": conditions("Ready=True")}).to_string()
    };
    let fleet = pair("example.com/v1/Database", "{}", &says(1), &says(7));
    assert_eq!(
        second(&fleet),
        "Pending Unknown: its status is about an older spec"
    );
    let restored = object("example.com/v1/Database", "{}", &says(7)).to_string();
    Folder::with(&[("restored.json", &restored)])
        .run("check --local -f restored.json")
        .exits(1)
        .prints("status is about generation 7, and the object is at 1");
}

#[test]
fn a_copy_of_an_earlier_hub_object_is_out_of_sync() {
    let mut hub = object("example.com/v1/Database", "{}", "{}");
    hub["metadata"]["uid"] = "new".into();
    let copies = ["new", "old"].map(|uid| {
        let mut copy = object("example.com/v1/Database", "{}", &saying("Ready=True"));
        copy["metadata"]["annotations"] =
            json!({"resourcetemplate.karmada.io/generation": "1", "resourcetemplate.karmada.io/uid": uid});
        copy
    });
    assert_eq!(
        second(&Fleet::of(&hub, &copies)),
        "OutOfSync Unknown: was made from an earlier object of this name on the hub"
    );
}

#[test]
fn another_writers_count_of_clusters_is_kept() {
    let theirs =
        "conditions: [{type: Placed, status: 'False', reason: Some, message: 2/3 clusters ready}]";
    let database = |status: &str| object("example.com/v1/Database", "{}", status);
    let status = Fleet::of(&database(theirs), &[database(&saying("Ready=True"))]).status();
    assert_eq!(summary(&status, "Placed"), "False Some: 2/3 clusters ready");
    assert_eq!(summary(&status, "Ready"), "True Seen: 1/1 clusters");
}

#[test]
fn a_custom_kinds_start_time_may_be_a_number() {
    let started = "startTime: 1767225600";
    assert_eq!(
        pair("example.com/v1/Run", "{}", started, started).status()["startTime"],
        1_767_225_600
    );
}

#[test]
fn a_sidecar_that_restarts_in_a_pod_that_never_does_follows_the_member() {
    let spec = "{restartPolicy: Never, initContainers: [{name: proxy, restartPolicy: Always}, {name: setup}]}";
    let pod = |state: &str| {
        let status = format!(
            "initContainerStatuses: [{{name: proxy, state: {state}}}, {{name: setup, state: {state}}}]"
        );
        object("v1/Pod", spec, &status)
    };
    let (ended, running) = (
        "{terminated: {exitCode: 1}}",
        "{running: {startedAt: '2026-01-01T00:00:00Z'}}",
    );
    let status = Fleet::of(&pod(ended), &[pod(running)]).status();
    let states = [0, 1].map(|index| status["initContainerStatuses"][index]["state"].clone());
    assert_eq!(states, [yaml(running), yaml(ended)]);
}
