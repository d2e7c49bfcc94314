//! `scorecard --live` on a real API server. The tests play the operator.

use std::fs;

use serde_json::{Value, json};
use statusagg_conformance::{api::Object, crds::Crds, local::Fleet};

use crate::test_env::eventually;

const BUNDLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/bundle");
const CRD: &str = include_str!("../data/bundle/manifests/queues.yaml");
const NAMESPACE: &str = "operator-test";

/// A cluster with the bundle's CRD.
struct Cluster(Fleet);

/// A running `scorecard --live`.
struct Run(duct::Handle);

impl Cluster {
    fn without_crd() -> Self {
        let cluster = Self(Fleet::start_with(&["hub"], &Crds::default()).unwrap());
        cluster.client().create_namespace(NAMESPACE).unwrap();
        cluster
    }

    fn with_crd(crd: &str) -> Self {
        let cluster = Self::without_crd();
        cluster.client().apply_yaml("", crd).unwrap();
        eventually(
            || {
                cluster
                    .client()
                    .object(NAMESPACE, "queue/any")
                    .and_then(|queue| queue.find())
                    .is_ok()
            },
            true,
        );
        cluster
    }

    fn client(&self) -> &statusagg_conformance::api::Client {
        self.0.clusters()[0].client()
    }

    fn queue(&self, name: &str) -> Object {
        self.client()
            .object(NAMESPACE, &format!("queue/{name}"))
            .unwrap()
    }

    /// The queue, once the run has created it.
    fn created(&self, name: &str) -> Object {
        let queue = self.queue(name);
        eventually(|| queue.find().unwrap().is_some(), true);
        queue
    }

    fn start(&self, args: &[&str]) -> Run {
        let fixed = [
            "scorecard",
            BUNDLE,
            "--live",
            "-l",
            "suite=live",
            "-n",
            NAMESPACE,
            "-o",
            "json",
        ];
        let command = duct::cmd(
            env!("CARGO_BIN_EXE_kubectl-statusagg"),
            [&fixed, args].concat(),
        );
        Run(command
            .env("KUBECONFIG", self.0.kubeconfig())
            .stdout_capture()
            .stderr_capture()
            .unchecked()
            .start()
            .unwrap())
    }

    #[track_caller]
    fn assert_no_queue_is_left(&self) {
        let list: Value = serde_json::from_str(
            &self
                .client()
                .get_text("/apis/example.com/v1/queues")
                .unwrap(),
        )
        .unwrap();
        assert_eq!(list["items"], json!([]));
    }
}

impl Run {
    #[track_caller]
    fn assert_ends(self, state: &str, saying: &str) {
        let output = self.0.into_output().unwrap();
        let list: Value = serde_json::from_slice(&output.stdout)
            .unwrap_or_else(|_| panic!("no report: {output:?}"));
        let result = &list["items"][0]["status"]["results"][0];
        assert_eq!(result["state"], state, "{result}");
        assert!(
            result.to_string().contains(saying),
            "{result} lacks {saying:?}"
        );
        assert_eq!(output.status.code(), Some(i32::from(state != "pass")));
    }
}

fn queue(name: &str) -> Value {
    json!({"apiVersion": "example.com/v1", "kind": "Queue", "metadata": {"name": name}, "spec": {"partitions": 1}})
}

#[test]
fn the_verdict_follows_what_the_operator_writes_and_nothing_is_left() {
    let cluster = Cluster::with_crd(CRD);
    cluster
        .start(&["--timeout", "1s"])
        .assert_ends("fail", "Queue/orders in operator-test has no status");
    cluster.assert_no_queue_is_left();

    for (status, timeout, state, saying) in [
        (
            json!({"phase": "Running", "observedGeneration": 1}),
            "60s",
            "pass",
            "Deleted Queue/orders",
        ),
        (
            json!({"phase": "Failed"}),
            "60s",
            "pass",
            "write observedGeneration",
        ),
        (
            json!({"phase": "Running", "backlog": 0}),
            "60s",
            "fail",
            "status.backlog of Queue/orders has no descriptor",
        ),
        (
            json!({"phase": "Running", "observedGeneration": 0}),
            "5s",
            "fail",
            "observed generation 0",
        ),
    ] {
        let run = cluster.start(&["--timeout", timeout]);
        cluster
            .created("orders")
            .write_status("operator", &status)
            .unwrap();
        run.assert_ends(state, saying);
        cluster.assert_no_queue_is_left();
    }
}

#[test]
fn neither_the_examples_status_nor_the_crds_default_passes_for_an_operator() {
    let default = "          status:\n            default: {phase: New}\n";
    let crd = CRD
        .replace("    subresources: {status: {}}\n", "")
        .replace("          status:\n", default);
    let cluster = Cluster::with_crd(&crd);
    cluster
        .start(&["--timeout", "1s"])
        .assert_ends("fail", "only the status that its CRD gives by default");
    cluster.assert_no_queue_is_left();
}

#[test]
fn an_object_that_it_did_not_create_is_never_deleted() {
    let cluster = Cluster::with_crd(CRD);
    let run = cluster.start(&["--timeout", "5s"]);
    let orders = cluster.created("orders");
    orders.delete().unwrap();
    let replacement = cluster
        .client()
        .create(NAMESPACE, &queue("orders"))
        .unwrap();
    run.assert_ends("error", "deleted by someone else");
    assert_eq!(orders.get().unwrap(), replacement);

    cluster
        .start(&[])
        .assert_ends("error", "it already exists, and is left alone");
    assert_eq!(orders.get().unwrap(), replacement);
}

#[test]
fn cr_replaces_the_examples_and_ends_with_an_owned_kind() {
    let cluster = Cluster::with_crd(CRD);
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("queues.json");
    let args = ["--cr", file.to_str().unwrap()];

    fs::write(&file, json!([queue("a"), queue("b")]).to_string()).unwrap();
    let run = cluster.start(&args);
    for name in ["a", "b"] {
        cluster
            .created(name)
            .write_status("operator", &json!({"phase": "Running"}))
            .unwrap();
    }
    run.assert_ends("pass", "Deleted Queue/b");

    let foreign = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"in": "${namespace}"}});
    fs::write(&file, json!([foreign, queue("a")]).to_string()).unwrap();
    let run = cluster.start(&args);
    let created = cluster.created("a");
    let needed = cluster.client().object(NAMESPACE, "configmap/a").unwrap();
    assert_eq!(needed.get().unwrap()["data"]["in"], "operator-test");
    created
        .write_status("operator", &json!({"phase": "Running"}))
        .unwrap();
    run.assert_ends("pass", "Deleted ConfigMap/a");
    assert_eq!(needed.find().unwrap(), None);

    fs::write(&file, json!([queue("a"), foreign]).to_string()).unwrap();
    cluster
        .start(&args)
        .assert_ends("error", "no owned CRD is ConfigMap (v1)");
    cluster.assert_no_queue_is_left();
}

#[test]
fn an_object_that_a_finalizer_holds_is_named() {
    let cluster = Cluster::with_crd(CRD);
    let run = cluster.start(&["--timeout", "4s"]);
    let orders = cluster.created("orders");
    orders
        .patch(&json!({"metadata": {"finalizers": ["example.com/drain"]}}))
        .unwrap();
    orders
        .write_status("operator", &json!({"phase": "Running"}))
        .unwrap();
    run.assert_ends(
        "error",
        "Queue/orders in operator-test was deleted but is not gone yet",
    );
}

#[cfg(unix)]
#[test]
fn a_signal_ends_the_wait_and_cleans_up() {
    let cluster = Cluster::with_crd(CRD);
    for signal in ["-INT", "-TERM"] {
        let run = cluster.start(&["--timeout", "2m"]);
        cluster.created("orders");
        duct::cmd!("sh", "-c", format!("kill {signal} {}", run.0.pids()[0]))
            .run()
            .unwrap();
        run.assert_ends("error", "interrupted");
        cluster.assert_no_queue_is_left();
    }
}

#[test]
fn a_cluster_without_the_crd_is_told_so() {
    Cluster::without_crd()
        .start(&[])
        .assert_ends("error", "install the operator and its CRDs first");
}
