//! Replicas, health checks and spec differences of Kubernetes' own kinds.

use serde_json::{Value, json};

use crate::{
    Folder,
    common::{summary, yaml},
};

/// A hub object, and its copies on edge-1, edge-2 and so on. A null copy is a missing one.
pub struct Fleet {
    folder: Folder,
    flags: String,
}

impl Fleet {
    pub fn of(hub: &Value, copies: &[Value]) -> Self {
        Self::with_rules(hub, copies, "")
    }

    pub fn with_rules(hub: &Value, copies: &[Value], rules: &str) -> Self {
        let mut files = vec![
            ("hub.json".to_owned(), hub.to_string()),
            ("rules.yaml".to_owned(), rules.to_owned()),
        ];
        for (copy, number) in copies.iter().zip(1..) {
            let items = Vec::from_iter((!copy.is_null()).then_some(copy));
            let list = json!({"apiVersion": "v1", "kind": "List", "items": items});
            files.push((format!("members/edge-{number}.json"), list.to_string()));
        }
        let files: Vec<(&str, &str)> = files.iter().map(|(n, c)| (&**n, &**c)).collect();
        let rules = if rules.is_empty() {
            ""
        } else {
            "--rules rules.yaml"
        };
        Self {
            folder: Folder::with(&files),
            flags: format!("--local -f hub.json --member-file members {rules}"),
        }
    }

    pub fn run(&self, command: &str) -> crate::Ran {
        self.folder
            .run(&format!("{command} {} -o json", self.flags))
    }

    #[track_caller]
    pub fn status(&self) -> Value {
        self.run("aggregate").exits(0).json()["items"][0]["status"].take()
    }

    /// Each member as `Current Healthy`, or as `OutOfSync Unknown: its message`.
    #[track_caller]
    pub fn members(&self) -> Vec<String> {
        let members = self.run("get").exits(0).json()["items"][0]["members"].take();
        let line = |member: &Value| {
            let text = |field: &str| member[field].as_str().unwrap();
            let line = format!("{} {}: {}", text("state"), text("verdict"), text("message"));
            line.trim_end_matches(": ").to_owned()
        };
        members.as_array().unwrap().iter().map(line).collect()
    }
}

/// An object named shop, from `apps/v1/Deployment` and the YAML of its spec and status.
pub fn object(type_: &str, spec: &str, status: &str) -> Value {
    let (api_version, kind) = type_.rsplit_once('/').unwrap();
    json!({
        "apiVersion": api_version,
        "kind": kind,
        "metadata": {"name": "shop", "namespace": "default", "generation": 1},
        "spec": yaml(spec),
        "status": yaml(status),
    })
}

fn deployment(replicas: i64, ready: i64) -> Value {
    let status = format!(
        "{{observedGeneration: 1, replicas: {replicas}, updatedReplicas: {replicas}, readyReplicas: {ready},
          availableReplicas: {ready}, conditions: [{{type: Available, status: 'True'}}]}}"
    );
    object(
        "apps/v1/Deployment",
        &format!("replicas: {replicas}"),
        &status,
    )
}

fn wanting(replicas: i64) -> Value {
    object("apps/v1/Deployment", &format!("replicas: {replicas}"), "{}")
}

fn divided(replicas: i64) -> Value {
    let mut hub = wanting(replicas);
    hub["metadata"]["annotations"] = json!({"statusagg.io/replicas": "divided"});
    hub
}

#[test]
fn replicas_add_up_only_where_they_were_divided() {
    let each = |ready: [i64; 3]| ready.map(|it| deployment(3, it)).to_vec();
    for (hub, copies, ready) in [
        (divided(5), vec![deployment(3, 3), deployment(2, 1)], 4),
        (divided(3), vec![deployment(3, 3), deployment(0, 0)], 3),
        (divided(5), vec![deployment(3, 3), Value::Null], 3),
        (wanting(3), each([2, 1, 3]), 1),
        (wanting(3), vec![deployment(3, 3), Value::Null], 0),
    ] {
        let status = Fleet::of(&hub, &copies).status();
        assert_eq!(status["readyReplicas"], ready, "{copies:?}");
    }
}

#[test]
fn replicas_are_never_guessed_to_be_divided() {
    let behind = "OutOfSync Unknown: spec.replicas differs from the hub";
    let scaled_to_zero = Fleet::of(&wanting(3), &[deployment(3, 3), deployment(0, 0)]);
    assert_eq!(scaled_to_zero.members(), ["Current Healthy", behind]);
    let halves = [deployment(2, 2), deployment(2, 2)];
    assert_eq!(Fleet::of(&wanting(4), &halves).members(), [behind; 2]);
}

#[test]
fn divided_replicas_have_to_add_up() {
    let halves = [deployment(2, 2), deployment(2, 2)];
    assert_eq!(
        Fleet::of(&divided(4), &halves).members(),
        ["Current Healthy"; 2]
    );
    let short = "OutOfSync Unknown: the members' spec.replicas add up to 4, not 6";
    assert_eq!(Fleet::of(&divided(6), &halves).members(), [short; 2]);

    let rule = "{apiVersion: statusagg.io/v1alpha1, kind: StatusRule, metadata: {name: split},
                 spec: {target: {group: apps, kind: Deployment}, replicaScheduling: divided}}";
    let by_rule = Fleet::with_rules(&wanting(4), &halves, rule);
    assert_eq!(by_rule.members(), ["Current Healthy"; 2]);
}

#[test]
fn the_hub_counts_no_replicas_while_a_duplicate_has_another_count() {
    let fleet = Fleet::of(&wanting(3), &[deployment(3, 3), deployment(2, 2)]);
    let behind = "OutOfSync Unknown: spec.replicas differs from the hub";
    assert_eq!(fleet.members(), ["Current Healthy", behind]);
    assert_eq!(fleet.status()["readyReplicas"], 0);
}

#[test]
fn counts_that_are_meant_to_differ_add_up() {
    let mut copies = [deployment(3, 3), deployment(7, 7)];
    let unsynced = Fleet::of(&wanting(3), &copies).run("aggregate --sync ignore");
    assert_eq!(unsynced.json()["items"][0]["status"]["readyReplicas"], 10);

    let rule = "{apiVersion: statusagg.io/v1alpha1, kind: StatusRule, metadata: {name: scaled},
                 spec: {target: {group: apps, kind: Deployment}, ignoreSpec: [spec.replicas]}}";
    assert_eq!(
        Fleet::with_rules(&wanting(3), &copies, rule).status()["readyReplicas"],
        10
    );

    for copy in &mut copies {
        copy["metadata"]["annotations"] = json!({"resourcetemplate.karmada.io/generation": "1"});
    }
    assert_eq!(
        Fleet::of(&wanting(3), &copies).status()["readyReplicas"],
        10
    );

    copies[0] = Value::Null;
    assert_eq!(Fleet::of(&wanting(3), &copies).status()["readyReplicas"], 0);
}

#[test]
fn each_kind_tells_new_from_under_way_from_done() {
    for (type_, spec, status, expected) in [
        (
            "v1/Service",
            "type: ClusterIP",
            "loadBalancer: {}",
            "Current Healthy",
        ),
        (
            "v1/Service",
            "type: LoadBalancer",
            "loadBalancer: {}",
            "Pending Unknown: has no address",
        ),
        (
            "batch/v1/CronJob",
            "schedule: '@daily'",
            "{}",
            "Current Healthy",
        ),
        (
            "apps/v1/Deployment",
            "replicas: 0",
            "{}",
            "Pending Unknown: has no status yet",
        ),
        (
            "policy/v1/PodDisruptionBudget",
            "minAvailable: 1",
            "currentHealthy: 0",
            "Pending Unknown: has no status yet",
        ),
        (
            "apps/v1/Deployment",
            "{}",
            "{replicas: 1, conditions: [{type: Available, status: 'False'}, {type: Progressing, status: 'True', reason: ReplicaSetUpdated}]}",
            "Current Unknown: 0 of 1 replicas are available",
        ),
        (
            "apps/v1/StatefulSet",
            "{replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}}",
            "{replicas: 3, readyReplicas: 3, updatedReplicas: 1}",
            "Current Healthy",
        ),
        (
            "v1/Pod",
            "{}",
            "{phase: Succeeded, conditions: [{type: Ready, status: 'False'}]}",
            "Current Healthy",
        ),
        (
            "batch/v1/Job",
            "{}",
            "{active: 1, failed: 2}",
            "Current Unknown: has not finished",
        ),
    ] {
        let fleet = Fleet::of(&object(type_, spec, "{}"), &[object(type_, spec, status)]);
        assert_eq!(fleet.members(), [expected], "{type_} {status}");
    }
}

#[test]
fn what_a_cluster_allocates_or_respells_is_no_difference() {
    let container = |rest: &str| format!("containers: [{{name: app, {rest}}}]");
    for (type_, on_hub, on_member, differs_at) in [
        (
            "v1/Service",
            "{clusterIP: 10.0.0.1, ports: [{port: 80, nodePort: 30001}]}".to_owned(),
            "{clusterIP: 10.0.0.2, ports: [{port: 80, nodePort: 30002}]}".to_owned(),
            None,
        ),
        (
            "v1/Pod",
            container("resources: {limits: {cpu: 0.5, memory: 1024Mi}}, tty: false"),
            container("resources: {limits: {cpu: 500m, memory: 1Gi}}"),
            None,
        ),
        (
            "v1/Pod",
            container("volumeMounts: [{name: data}]"),
            container("volumeMounts: [{name: data}, {name: kube-api-access-x7k2p}]"),
            None,
        ),
        (
            "v1/Pod",
            container("resources: {limits: {cpu: 5}}"),
            container("resources: {limits: {cpu: 500m}}"),
            Some("spec.containers[0].resources.limits.cpu"),
        ),
        (
            "v1/Pod",
            container("env: [{name: N, value: '1000'}]"),
            container("env: [{name: N, value: 1k}]"),
            Some("spec.containers[0].env[0].value"),
        ),
    ] {
        let copy = object(type_, &on_member, "phase: Succeeded");
        let expected = differs_at.map_or("Current Healthy".to_owned(), |path| {
            format!("OutOfSync Unknown: {path} differs from the hub")
        });
        assert_eq!(
            Fleet::of(&object(type_, &on_hub, "{}"), &[copy]).members(),
            [expected]
        );
    }
}

#[test]
fn a_kind_like_a_job_is_done_when_every_member_is() {
    let backup = |status: &str| object("example.com/v1/Backup", "{}", status);
    let saying = |type_: &str, status: &str| {
        backup(&format!(
            "conditions: [{{type: {type_}, status: '{status}', reason: Why}}]"
        ))
    };
    let (done, running) = (saying("Complete", "True"), saying("Complete", "False"));
    let fleet = Fleet::of(
        &backup("{}"),
        &[done.clone(), running, saying("Failed", "True")],
    );
    assert_eq!(
        fleet.members(),
        [
            "Current Healthy",
            "Current Unknown: Why",
            "Current Failing: Why"
        ]
    );

    let status = Fleet::of(&backup("{}"), &[done, backup("copied: 3")]).status();
    assert_eq!(
        summary(&status, "Complete"),
        "Unknown Pending: 1/2 clusters; edge-2: does not report Complete"
    );
}
