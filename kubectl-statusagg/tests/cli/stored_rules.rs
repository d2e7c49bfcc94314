//! Rules as `manifests rules` of version 0.1.0 printed them: they load, and judge as they did.

use crate::workloads::{Fleet, object};

const PRINTED: &str = include_str!("../data/rules/printed-by-0.1.0.yaml");

/// Each verdict and message is what 0.1.0 itself says, also where today's built-in rule says
/// otherwise. Only a pod's own cause has been put before one.
#[test]
fn printed_rules_judge_as_they_did() {
    let one = "replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1";
    let available = "{type: Available, status: 'True'}";
    #[rustfmt::skip]
    let cases = [
        ("apps/v1/Deployment", "{}", &*format!("{{{one}, conditions: [{available}, {{type: Sunny, status: 'False'}}]}}"), "Healthy"),
        ("apps/v1/Deployment", "{}", &format!("{{{one}, conditions: [{available}, {{type: Progressing, status: Unknown}}]}}"), "Healthy"),
        ("apps/v1/Deployment", "replicas: 3", &format!("{{{one}, conditions: [{available}]}}"), "Unknown: 1 of 3 replicas are updated"),
        ("apps/v1/Deployment", "{}", "{replicas: 1, conditions: [{type: Available, status: 'False'}]}", "Failing: 0 of 1 replicas are available"),
        ("apps/v1/StatefulSet", "{replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}}", "{replicas: 3, readyReplicas: 3, updatedReplicas: 1}", "Healthy"),
        ("apps/v1/StatefulSet", "replicas: 3", "{replicas: 3, readyReplicas: 3, updatedReplicas: 1}", "Unknown: 1 of 3 replicas are updated"),
        ("apps/v1/DaemonSet", "updateStrategy: {type: OnDelete}", "{desiredNumberScheduled: 3, numberAvailable: 3}", "Healthy"),
        ("batch/v1/Job", "suspend: true", "{failed: 1}", "Unknown: is suspended"),
        ("batch/v1/CronJob", "{}", "{lastScheduleTime: '2026-01-01T00:00:00Z'}", "Failing: the run of 2026-01-01T00:00:00Z did not succeed"),
        ("v1/Pod", "{}", "{phase: Running, containerStatuses: [{name: a}, {name: b, state: {waiting: {reason: ErrImagePull}}}]}", "Failing: container b; ContainerFailing: a container cannot run: ErrImagePull"),
        ("v1/Service", "type: ClusterIP", "{}", "Healthy"),
        ("v1/PersistentVolume", "{}", "phase: Released", "Unknown: is Released"),
        ("policy/v1/PodDisruptionBudget", "{}", "{desiredHealthy: 2}", "Failing: 0 pods are healthy, and 2 should be"),
    ];
    for (type_, spec, status, expected) in cases {
        let (hub, copy) = (object(type_, spec, "{}"), object(type_, spec, status));
        let members = Fleet::with_rules(&hub, &[copy], PRINTED).members();
        assert_eq!(members, [format!("Current {expected}")], "{type_} {status}");
    }
}
