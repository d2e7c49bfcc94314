//! Kubernetes' own kinds, whose status the API server validates beyond their schemas.

mod reset;

use std::{path::Path, process::Command};

use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    common::{Ran, summary, yaml},
    test_env::{CONTROLLER, EVERYWHERE, TestEnv},
};

const EDGES: [&str; 2] = ["edge-1", "edge-2"];

/// One item of `workloads.yaml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Workload {
    object: Value,
    healthy: Value,
    failing: Value,
    verdict: Option<String>,
    #[serde(default)]
    healthy_when_new: bool,
    hub: Value,
}

impl Workload {
    fn all() -> Vec<Self> {
        serde_json::from_value(yaml(include_str!("workloads.yaml"))).unwrap()
    }

    fn of(kind: &str) -> Self {
        Self::all().into_iter().find(|w| w.kind() == kind).unwrap()
    }

    fn kind(&self) -> String {
        self.object["kind"].as_str().unwrap().to_lowercase()
    }

    /// Named after the namespace, since a PersistentVolume is in none.
    fn reference(&self, env: &TestEnv) -> String {
        format!("{}/{}", self.kind(), env.namespace)
    }

    fn create(&self, env: &TestEnv, clusters: &[&str]) {
        let mut object = self.object.clone();
        object["metadata"] = json!({"name": env.namespace});
        env.apply(clusters, &object.to_string());
    }

    fn report(&self, env: &TestEnv, cluster: &str, status: &Value) {
        let object = env.object(cluster, &self.reference(env));
        object.write_status(CONTROLLER, status).unwrap();
    }

    fn aggregate(&self, env: &TestEnv, flags: &str) -> Ran {
        let reference = self.reference(env);
        env.run(&format!("aggregate {reference} --members edge-* {flags}"))
    }

    /// Merges, and requires that a second merge would change nothing.
    #[track_caller]
    fn merged(&self, env: &TestEnv) -> Value {
        self.aggregate(env, "").exits(0);
        self.aggregate(env, "--diff").exits(0);
        env.status(&self.reference(env))
    }
}

/// Every kind on every cluster, healthy on edge-1, and with the status that `on_edge_2` picks.
fn every_kind(on_edge_2: fn(&Workload) -> Option<&Value>) -> (TestEnv, Vec<Workload>) {
    let (env, all) = (TestEnv::alone(), Workload::all());
    assert_eq!(all.len(), 13);
    for workload in &all {
        workload.create(&env, &EVERYWHERE);
        workload.report(&env, "edge-1", &workload.healthy);
        if let Some(status) = on_edge_2(workload) {
            workload.report(&env, "edge-2", status);
        }
    }
    (env, all)
}

fn run_on_all(env: &TestEnv, all: &[Workload], command: &str) -> Ran {
    let references: Vec<String> = all.iter().map(|w| w.reference(env)).collect();
    env.run(&format!(
        "{command} {} --members edge-*",
        references.join(" ")
    ))
}

/// Merges twice. The hub must accept the first, say what `situation` lists, and get no second write.
fn assert_merge(env: &TestEnv, all: &[Workload], situation: &str, exit: i32) -> Ran {
    let first = run_on_all(env, all, "aggregate").exits(exit);
    let is_error = |line: &str| line.starts_with("error");
    assert!(!first.stderr.lines().any(is_error), "{}", first.stderr);
    let wrong: Vec<String> = (all.iter())
        .map(|w| (w, by_type(env.status(&w.reference(env)))))
        .filter(|(w, status)| !matches(&w.hub[situation], status))
        .map(|(w, status)| format!("{}: {status}\n  expected {}", w.kind(), w.hub[situation]))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));

    let writes = || -> Vec<(String, u64)> {
        let count = |w: &Workload| {
            let plural = env
                .object("hub", &w.reference(env))
                .resource()
                .plural
                .clone();
            (w.kind(), env.status_writes(&plural))
        };
        all.iter().map(count).collect()
    };
    let before = writes();
    run_on_all(env, all, "aggregate").exits(exit);
    assert_eq!(writes(), before);
    first
}

fn assert_verdicts(env: &TestEnv, all: &[Workload], expected: fn(&Workload) -> &str) {
    let items = run_on_all(
        env,
        all,
        "get -o json --grace crash=0s,budget=0s,metrics=0s",
    )
    .json()["items"]
        .take();
    for workload in all {
        let mut items = items.as_array().unwrap().iter();
        let item = items
            .find(|item| item["kind"] == workload.object["kind"])
            .unwrap();
        assert_eq!(item["verdict"], expected(workload), "{item}");
    }
}

/// The status, with its conditions as a map from type to summary.
fn by_type(mut status: Value) -> Value {
    if let Some(conditions) = status["conditions"].as_array() {
        let types = conditions.iter().map(|c| c["type"].as_str().unwrap());
        status["conditions"] = types
            .map(|type_| (type_, summary(&status, type_)))
            .collect();
    }
    status
}

fn matches(expected: &Value, actual: &Value) -> bool {
    match (expected, actual) {
        (Value::Object(fields), _) => fields.iter().all(|(name, v)| matches(v, &actual[name])),
        (Value::Array(ours), Value::Array(theirs)) => {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| matches(a, b))
        }
        (Value::String(start), Value::String(text)) => text.starts_with(start),
        _ => expected == actual,
    }
}

#[test]
fn every_kind_is_merged_when_one_member_fails() {
    let (env, all) = every_kind(|workload| Some(&workload.failing));
    assert_merge(&env, &all, "failing", 0);
    assert_verdicts(&env, &all, |w| w.verdict.as_deref().unwrap_or("Failing"));
}

#[test]
fn every_kind_is_merged_before_and_after_a_member_runs_it_and_when_it_falls_silent() {
    let (env, all) = every_kind(|_| None);
    assert_merge(&env, &all, "unstarted", 0)
        .says("has no condition to show this in: edge-2: has no address");
    assert_verdicts(&env, &all, |w| {
        if w.healthy_when_new {
            "Healthy"
        } else {
            "Unknown"
        }
    });

    for workload in &all {
        workload.report(&env, "edge-2", &workload.healthy);
    }
    assert_merge(&env, &all, "healthy", 0);
    assert_verdicts(&env, &all, |_| "Healthy");

    env.cluster("edge-2").kill();
    assert_merge(&env, &all, "silent", 3);
    assert_verdicts(&env, &all, |_| "Unknown");
}

/// The real kubectl, on the hub.
fn kubectl(env: &TestEnv, arguments: &str) -> Ran {
    let folder = std::env::var_os("KUBEBUILDER_ASSETS").unwrap_or_default();
    let beside_the_servers = Path::new(&folder).join("kubectl");
    let mut command = match beside_the_servers.exists() {
        true => Command::new(beside_the_servers),
        false => Command::new("kubectl"),
    };
    let kubeconfig = env.fleet().kubeconfig();
    command.env("KUBECONFIG", kubeconfig);
    command.env("KUBECACHEDIR", kubeconfig.with_file_name("kubectl-cache"));
    command.args(["--context", "hub", "--namespace", &env.namespace]);
    Ran::of(command.args(arguments.split_whitespace()))
}

/// A Deployment with `wanted` replicas on the hub, and `shares` on the edges.
fn roll_out(wanted: i64, shares: [i64; 2]) {
    let (env, mut deployment) = (TestEnv::new(), Workload::of("deployment"));
    for (cluster, replicas) in EVERYWHERE.into_iter().zip([wanted, shares[0], shares[1]]) {
        deployment.object["spec"]["replicas"] = replicas.into();
        deployment.create(&env, &[cluster]);
    }
    if shares != [wanted; 2] {
        let divided = json!({"metadata": {"annotations": {"statusagg.io/replicas": "divided"}}});
        let on_hub = env.object("hub", &deployment.reference(&env));
        on_hub.patch(&divided).unwrap();
    }
    let report = |edge: usize, missing: i64| {
        let mut status = deployment.healthy.clone();
        for (all, up) in [
            ("replicas", "readyReplicas"),
            ("updatedReplicas", "availableReplicas"),
        ] {
            status[all] = shares[edge].into();
            status[up] = (shares[edge] - missing).into();
        }
        if missing > 0 {
            status["conditions"][0]["status"] = "False".into();
            status["conditions"][1]["reason"] = "ReplicaSetUpdated".into();
        }
        deployment.report(&env, EDGES[edge], &status);
    };
    let reference = deployment.reference(&env);
    let rollout = || {
        deployment.merged(&env);
        kubectl(&env, &format!("rollout status {reference} --watch=false"))
    };
    let wait = || {
        kubectl(
            &env,
            &format!("wait {reference} --for condition=Available --timeout 0"),
        )
    };

    report(0, 0);
    rollout().prints("Waiting for deployment spec update to be observed");
    wait().exits(1);

    report(1, 1);
    rollout().prints(&format!(
        "{} of {wanted} updated replicas are available",
        wanted - 1
    ));
    wait().exits(1);

    report(1, 0);
    rollout().exits(0).prints("successfully rolled out");
    wait().exits(0);
    assert_eq!(env.status(&reference)["replicas"], wanted);

    let mut stuck = deployment.failing.clone();
    for name in ["replicas", "updatedReplicas"] {
        stuck[name] = shares[1].into();
    }
    deployment.report(&env, "edge-2", &stuck);
    rollout().exits(1).says("exceeded its progress deadline");

    env.object("edge-2", &reference).delete().unwrap();
    rollout().prints("new replicas have been updated");
    wait().exits(1);
}

#[test]
fn kubectl_follows_a_divided_rollout() {
    roll_out(5, [3, 2]);
}

#[test]
fn kubectl_follows_a_duplicated_rollout() {
    roll_out(3, [3, 3]);
}

#[test]
fn the_hub_states_its_own_generation() {
    let (env, mut deployment) = (TestEnv::new(), Workload::of("deployment"));
    for (clusters, edits) in [(&["hub"][..], 2), (&EDGES[..], 5)] {
        for seconds in (0..edits).rev() {
            deployment.object["spec"]["minReadySeconds"] = seconds.into();
            deployment.create(&env, clusters);
        }
    }
    deployment.healthy["observedGeneration"] = 5.into();
    for edge in EDGES {
        deployment.report(&env, edge, &deployment.healthy);
    }
    assert_eq!(deployment.merged(&env)["observedGeneration"], 2);
}

#[test]
fn a_job_fails_while_another_member_still_runs_it_and_stays_failed() {
    let (env, job) = (TestEnv::new(), Workload::of("job"));
    job.create(&env, &EVERYWHERE);
    let running = |start: &str| json!({"startTime": start, "active": 1, "ready": 1});
    job.report(&env, "edge-2", &running("2026-01-01T00:01:00Z"));
    assert_eq!(job.merged(&env)["startTime"], "2026-01-01T00:01:00Z");

    job.report(&env, "edge-1", &running("2026-01-01T00:00:00Z"));
    job.report(&env, "edge-2", &job.failing);
    let status = job.merged(&env);
    let failed = "True BackoffLimitExceeded: 1/2 clusters; edge-2: gave up";
    assert_eq!(summary(&status, "Failed"), failed);
    assert_eq!(status["active"], Value::Null);
    assert_eq!(status["startTime"], "2026-01-01T00:01:00Z");

    env.object("edge-2", &job.reference(&env)).delete().unwrap();
    job.create(&env, &["edge-2"]);
    for edge in EDGES {
        job.report(&env, edge, &job.healthy);
    }
    let status = job.merged(&env);
    assert_eq!(summary(&status, "Failed"), failed);
    assert_eq!(
        (&status["failed"], &status["succeeded"]),
        (&json!(7), &json!(2))
    );
}

#[test]
fn a_pod_that_has_ended_on_one_member_can_still_fail_on_the_other() {
    let (env, mut pod) = (TestEnv::new(), Workload::of("pod"));
    pod.object["spec"]["restartPolicy"] = "Never".into();
    pod.create(&env, &EVERYWHERE);
    let mut ended = pod.healthy.clone();
    ended["phase"] = "Succeeded".into();
    ended["containerStatuses"][0]["state"] = json!({"terminated": {"exitCode": 0}});
    pod.report(&env, "edge-1", &ended);
    pod.report(&env, "edge-2", &pod.healthy);
    assert_eq!(pod.merged(&env)["phase"], "Running");

    pod.report(&env, "edge-2", &pod.failing);
    assert!(summary(&pod.merged(&env), "Ready").starts_with("False"));
}

#[test]
fn a_service_that_is_no_load_balancer_gets_no_address() {
    let (env, mut service) = (TestEnv::new(), Workload::of("service"));
    service.create(&env, &EDGES);
    service.report(&env, "edge-1", &service.healthy);
    service.object["spec"]["type"] = "ClusterIP".into();
    service.create(&env, &["hub"]);
    let status = service.merged(&env);
    assert_eq!(status["loadBalancer"], json!({}));
    assert!(summary(&status, "Ready").starts_with("Unknown OutOfSync"));
}

#[test]
fn a_controller_on_the_hub_is_left_alone_until_the_status_is_taken_over() {
    let (env, deployment) = (TestEnv::new(), Workload::of("deployment"));
    deployment.create(&env, &EVERYWHERE);
    for edge in EDGES {
        deployment.report(&env, edge, &deployment.healthy);
    }
    let on_hub = env.object("hub", &deployment.reference(&env));
    let theirs = json!({"observedGeneration": 1, "unavailableReplicas": 2});
    let before = on_hub
        .write_status("kube-controller-manager", &theirs)
        .unwrap();

    (deployment.aggregate(&env, "").exits(3)).says("status belongs to kube-controller-manager");
    assert_eq!(on_hub.get().unwrap(), before);

    deployment.aggregate(&env, "--force-conflicts").exits(0);
    let status = deployment.merged(&env);
    assert_eq!(status["readyReplicas"], 2);
    assert_eq!(status["unavailableReplicas"], Value::Null);
}

/// CI runs this on 1.30 too, which refuses the SuccessCriteriaMet that later versions require.
#[test]
fn a_job_that_succeeds_everywhere_is_complete_on_a_hub_of_any_version() {
    let env = TestEnv::new();
    let job = "{apiVersion: batch/v1, kind: Job, metadata: {name: once}, \
        spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: pause}]}}}}";
    env.apply(&["hub"], job);
    let mut copy = env.object("hub", "job/once").get().unwrap();
    copy["status"] = yaml(
        "{startTime: '2026-01-01T00:00:00Z', completionTime: '2026-01-01T00:05:00Z', succeeded: 1, conditions: [
          {type: SuccessCriteriaMet, status: 'True', reason: Done}, {type: Complete, status: 'True', reason: Done}]}",
    );
    let dump = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&dump, copy.to_string()).unwrap();
    let aggregate = format!(
        "aggregate job/once --member-file edge={}",
        dump.path().display()
    );
    env.run(&aggregate).exits(0).prints("updated");
    assert_eq!(
        summary(&env.status("job/once"), "Complete"),
        "True Done: 1/1 clusters"
    );
    env.run(&format!("{aggregate} --diff")).exits(0);
}
