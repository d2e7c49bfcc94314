//! Why a copy is not healthy: its pods and events. No kubelet runs here, so the tests play its part.

use serde_json::{Value, json};

use crate::{
    background::Background,
    common::{Ran, yaml},
    fixtures::EDGES,
    rights::RbacEnv,
    test_env::{EVERYWHERE, TestEnv, eventually},
    watch::service::metric,
};

const AVAILABLE: &str = "{replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1, conditions: [
  {type: Available, status: 'True'}, {type: Progressing, status: 'True', reason: NewReplicaSetAvailable}]}";

const UNAVAILABLE: &str = "{replicas: 1, updatedReplicas: 1, unavailableReplicas: 1, conditions: [
  {type: Available, status: 'False', reason: MinimumReplicasUnavailable},
  {type: Progressing, status: 'True', reason: NewReplicaSetAvailable}]}";

const CRASH_LOOP: &str = "{phase: Running, containerStatuses: [{name: app, image: shop, imageID: a, ready: false, restartCount: 7,
  state: {waiting: {reason: CrashLoopBackOff, message: back-off 5m0s}},
  lastState: {terminated: {reason: OOMKilled, exitCode: 137, finishedAt: '2026-01-01T00:00:00Z'}}}]}";

fn deploy(env: &TestEnv, clusters: &[&str], tag: &str) {
    let manifest = format!(
        "{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: shop}}, spec: {{selector: {{matchLabels: {{app: shop}}}},
          template: {{metadata: {{labels: {{app: shop}}}}, spec: {{containers: [{{name: app, image: 'shop:{tag}'}}]}}}}}}}}"
    );
    env.apply(clusters, &manifest);
}

fn report(env: &TestEnv, edge: &str, status: &str) {
    let current = |deployment: &Value| {
        let mut status = yaml(status);
        status["observedGeneration"] = deployment["metadata"]["generation"].clone();
        status
    };
    let deployment = env.object(edge, "deployment/shop");
    deployment.update_status("controller", current).unwrap();
}

fn crashing_pod(env: &TestEnv, edge: &str) {
    let revision = json!({"deployment.kubernetes.io/revision": "1"});
    let deployment = env.object(edge, "deployment/shop");
    let mut owner = deployment
        .patch(&json!({"metadata": {"annotations": revision}}))
        .unwrap();
    let (spec, pod) = (
        owner["spec"].clone(),
        owner["spec"]["template"]["spec"].clone(),
    );
    let set = json!({"selector": spec["selector"], "template": spec["template"]});
    for (version, kind, name, spec) in [
        ("apps/v1", "ReplicaSet", "shop-5d8f", set),
        ("v1", "Pod", "shop-5d8f-x", pod),
    ] {
        let (it, uid) = (&owner["metadata"]["name"], &owner["metadata"]["uid"]);
        let owners = json!([{"apiVersion": "apps/v1", "kind": owner["kind"], "name": it, "uid": uid, "controller": true}]);
        let metadata = json!({"name": name, "annotations": revision, "ownerReferences": owners});
        let object =
            json!({"apiVersion": version, "kind": kind, "metadata": metadata, "spec": spec});
        owner = env.client(edge).apply(&env.namespace, &object).unwrap();
    }
    env.set_status(edge, "pod/shop-5d8f-x", CRASH_LOOP);
}

fn record(env: &TestEnv, edge: &str, about: &str, [type_, reason, message]: [&str; 3]) {
    let object = env.object(edge, about).get().unwrap();
    let metadata = &object["metadata"];
    let event = json!({
        "apiVersion": "v1", "kind": "Event", "metadata": {"name": reason.to_lowercase()},
        "involvedObject": {"kind": object["kind"], "namespace": metadata["namespace"], "name": metadata["name"], "uid": metadata["uid"]},
        "type": type_, "reason": reason, "message": message, "count": 12, "lastTimestamp": "2026-01-01T00:00:00Z",
    });
    env.apply(&[edge], &event.to_string());
}

#[test]
fn in_the_middle_of_a_wave_a_crash_loop_on_the_old_version_shows_everywhere() {
    let env = TestEnv::new();
    deploy(&env, &EVERYWHERE, "v1");
    deploy(&env, &["hub", "edge-1"], "v2");
    for edge in EDGES {
        crashing_pod(&env, edge);
        report(&env, edge, AVAILABLE);
    }
    let run = |command: &str| {
        env.run(&format!("{command} deployment/shop --members edge-*"))
            .exits(0)
    };
    let arguments = "aggregate deployments --members edge-* --watch --listen 0";
    let watch = Background::watching(&mut env.command(arguments));
    let out_of_sync = || {
        ["Healthy", "Failing"].map(|own| {
            let labels = format!(r#"member="edge-2",own_verdict="{own}""#);
            metric(&watch, &format!("member_out_of_sync_objects{{{labels}}}"))
        })
    };
    eventually(out_of_sync, ["1", "absent"]);
    // Each copy is healthy on the spec that it has, so no pod is read.
    assert!(!run("describe").stdout.contains("pod/"));

    report(&env, "edge-2", UNAVAILABLE);
    record(
        &env,
        "edge-2",
        "pod/shop-5d8f-x",
        ["Warning", "BackOff", "restarting"],
    );
    record(
        &env,
        "edge-2",
        "pod/shop-5d8f-x",
        ["Normal", "Pulled", "present"],
    );

    run("get").prints("edge-2: Failing on its own spec: OOMKilled");
    run("get -o html").prints(r#""ownVerdict":"Failing","ownReason":"OOMKilled""#);
    let tree = run("describe").stdout;
    let why = "└─ why on edge-2
     pod/shop-5d8f-x: OOMKilled: container app exits with code 137, restart count 7
     Warning BackOff on pod/shop-5d8f-x (12 times, last 2026-01-01T00:00:00Z): restarting
";
    assert!(
        tree.ends_with(why) && !tree.contains("why on edge-1"),
        "{tree}"
    );
    let members = run("describe -o json").json()["items"][0]["members"].take();
    assert_eq!(members[0].get("worstPod"), None);
    assert_eq!(members[1]["worstPod"]["reason"], "OOMKilled");
    assert_eq!(
        members[1]["events"],
        json!([{"object": "pod/shop-5d8f-x", "reason": "BackOff", "message": "restarting", "count": 12, "lastSeen": "2026-01-01T00:00:00Z"}])
    );

    eventually(out_of_sync, ["0", "1"]);
    let series = format!(
        r#"unhealthy_object{{kind="deployment.apps",namespace="{}",name="shop",verdict="Unknown",own_verdict="Failing",reason="OutOfSync"}}"#,
        env.namespace
    );
    eventually(|| metric(&watch, &series), "1");

    deploy(&env, &["edge-2"], "v2");
    report(&env, "edge-2", AVAILABLE);
    eventually(out_of_sync, ["0", "0"]);
    eventually(|| metric(&watch, &series), "absent");
}

#[test]
fn any_kind_gets_its_warnings_as_text_also_with_no_members() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    env.report("edge-2", "rates", "NotAllowed");
    for edge in EDGES {
        record(
            &env,
            edge,
            "httproute/rates",
            ["Warning", "Rejected", "a\u{1b}[2J\nb"],
        );
    }
    let warning =
        r"Warning Rejected on httproute/rates (12 times, last 2026-01-01T00:00:00Z): a\u{1b}[2J b";
    for flags in [
        "--members edge-*",
        "--members edge-* --no-hub",
        "--context edge-2",
    ] {
        let ran = env.run(&format!("describe httproutes {flags}")).exits(0);
        assert_eq!(ran.stdout.matches(warning).count(), 1, "{ran:?}");
    }
}

#[test]
fn lacking_the_right_to_pods_and_events_is_said_and_is_no_failure() {
    let rbac = RbacEnv::new();
    let (env, namespace) = (&rbac.env, &rbac.env.namespace);
    deploy(env, &EVERYWHERE, "v1");
    report(env, "edge-1", AVAILABLE);
    crashing_pod(env, "edge-2");
    report(env, "edge-2", UNAVAILABLE);
    let describe = || {
        let contexts = EVERYWHERE.map(|cluster| rbac.access(cluster));
        Ran::of(&mut rbac.plugin(&contexts, "describe deployments --members edge-* -o json"))
            .exits(0)
    };

    let grants = rbac.grant("deployments");
    assert_eq!(describe().prints("OOMKilled").stderr, "");

    let on_pods = grants
        .iter()
        .find(|it| it.cluster == "edge-2" && it.words() == "list pods.");
    on_pods.unwrap().without(&rbac, || {
        let ran = describe();
        let unread = format!(
            "no right to list pods in namespace {namespace} on edge-2, so a cause may be missing; `manifests rbac` prints it"
        );
        assert_eq!(ran.stderr, format!("warning: {unread}\n"));
        let member = &ran.json()["items"][0]["members"][1];
        assert_eq!((&member["reason"], &member["unread"]), (&json!("MinimumReplicasUnavailable"), &json!([unread])));
    });
}
