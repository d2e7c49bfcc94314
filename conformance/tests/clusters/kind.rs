//! The provider `kind`, and the scorecard's custom test image on it.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use nix::sys::signal::Signal;
use serde_json::{Value, json};
use statusagg_conformance::api::{Client, Method};
use statusagg_conformance::provider::{Fleet, Kind, Options};

use crate::common::{Folder, PROGRAM, Ran};
use crate::eventually;
use crate::exits::LongRun;
use crate::played_operator::Operator;

/// What the scorecard's pod needs in its namespace, and no more.
const RBAC: &str = "
{apiVersion: v1, kind: ServiceAccount, metadata: {name: scorecard}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: scorecard}
rules: [{apiGroups: [sound.example.com], resources: [widgets], verbs: [get, watch, create, patch, delete]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: scorecard}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: scorecard}
subjects: [{kind: ServiceAccount, name: scorecard, namespace: trial}]
";

fn kind_has(run: &LongRun) -> bool {
    let name = std::fs::read_to_string(run.folder.path().join("name")).unwrap();
    Ran::of(Command::new("kind").args(["get", "clusters"]))
        .exits(0)
        .stdout
        .contains(&name)
}

#[test]
#[ignore = "needs kind and Docker"]
fn a_cluster_is_removed_after_ctrl_c_and_after_sigkill() {
    let mut run = LongRun::start("kind");
    assert!(kind_has(&run));
    assert_eq!(run.end_with(Signal::SIGINT), Some(130));
    assert!(!kind_has(&run));
    assert!(
        !run.folder.path().join("kubeconfig").exists(),
        "the user's kubeconfig was written"
    );

    let mut run = LongRun::start("kind");
    run.end_with(Signal::SIGKILL);
    eventually("the cluster is gone", || !kind_has(&run));
}

/// Removes the image when the test ends.
struct Image(String);

impl Drop for Image {
    fn drop(&mut self) {
        let _ = Command::new("docker")
            .args(["image", "rm", &self.0])
            .output();
    }
}

/// The files that the kubelet and the scorecard would mount: `account/` and `bundle/`.
fn mounts(fleet: &Fleet, hub: &Client) -> Folder {
    hub.create_namespace("trial").unwrap();
    hub.apply_yaml("trial", RBAC).unwrap();
    let kubeconfig: Value =
        serde_json::from_slice(&std::fs::read(fleet.kubeconfig()).unwrap()).unwrap();
    let authority = kubeconfig["clusters"][0]["cluster"]["certificate-authority-data"]
        .as_str()
        .unwrap();
    let annotations = json!({"alm-examples": json!([Operator::Sound.widget()]).to_string()});
    let folder = Folder::new();
    for (name, content) in [
        ("account/ca.crt", BASE64_STANDARD.decode(authority).unwrap()),
        (
            "account/token",
            hub.service_account_token("trial", "scorecard")
                .unwrap()
                .into(),
        ),
        ("account/namespace", "trial".into()),
        (
            "bundle/manifests/csv.yaml",
            json!({"kind": "ClusterServiceVersion", "metadata": {"annotations": annotations}})
                .to_string()
                .into(),
        ),
    ] {
        folder.write(name, content);
    }
    // The image does not run as root.
    for entry in walkdir::WalkDir::new(folder.path()).min_depth(1) {
        std::fs::set_permissions(
            entry.unwrap().path(),
            std::fs::Permissions::from_mode(0o755),
        )
        .unwrap();
    }
    folder
}

#[test]
#[ignore = "needs kind and Docker"]
fn the_whole_log_of_the_scorecard_image_is_one_test_status() {
    let image = Image(format!("statusagg-conformance-test:{}", fastrand::u32(..)));
    let build = concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/scorecard-image");
    Ran::of(Command::new(build).args([&image.0, PROGRAM])).exits(0);

    let node_image = std::env::var("STATUSAGG_KIND_IMAGE").ok();
    let options = Options {
        image: node_image,
        ..Options::new(Kind::Kind)
    };
    let fleet = Fleet::start(&options, &["hub"]).unwrap();
    let hub = fleet.client("hub").unwrap();
    let mounts = mounts(&fleet, hub);
    let api = hub.request(Method::GET, "/api", None).unwrap();
    let (host, port) = api["serverAddressByClientCIDRs"][0]["serverAddress"]
        .as_str()
        .unwrap()
        .rsplit_once(':')
        .unwrap();

    let mut docker = Command::new("docker");
    docker.args([
        "run",
        "--rm",
        "--network",
        "kind",
        "--env",
        "SCORECARD_NAMESPACE=trial",
    ]);
    docker.args([
        format!("--env=KUBERNETES_SERVICE_HOST={host}"),
        format!("--env=KUBERNETES_SERVICE_PORT={port}"),
    ]);
    for (folder, target) in [
        ("account", "/var/run/secrets/kubernetes.io/serviceaccount"),
        ("bundle", "/bundle"),
    ] {
        docker.arg(format!(
            "--volume={}/{folder}:{target}:ro",
            mounts.path().display()
        ));
    }
    let config =
        statusagg_conformance::input::items(include_str!("../../scorecard/config.yaml")).unwrap();
    let entrypoint = config[0]["stages"][0]["tests"][0]["entrypoint"]
        .as_array()
        .unwrap();
    docker
        .arg(&image.0)
        .args(entrypoint.iter().map(|word| word.as_str().unwrap()));

    let ran = Operator::Sound
        .during(hub, mounts.path(), || Ran::of(&mut docker))
        .exits(0);
    let log: Value = serde_json::from_str(&format!("{}{}", ran.stdout, ran.stderr)).unwrap();
    let results = log["results"].as_array().unwrap();
    assert!(results.iter().all(|it| it["state"] == "pass"), "{log}");
    assert_eq!(
        Vec::from_iter(results.iter().map(|it| it["name"].as_str().unwrap())),
        [
            "operator-lists-each-condition-once (Widget sample)",
            "operator-writes-valid-reasons (Widget sample)",
            "operator-writes-status (Widget sample)",
            "operator-rests-when-idle (Widget sample)",
        ]
    );
}
