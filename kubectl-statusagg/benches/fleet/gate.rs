//! How soon a bad release ends `wait --fail-fast`, `kubectl rollout status` and `helm --wait`.

use std::{fs, process::Command, thread};

use serde_json::{Value, json};
use statusagg_conformance::local::Fleet;

use crate::{process::plugin, report, seconds};

/// A tool that is still waiting by then has not noticed.
const TIMEOUT: &str = "--timeout 150s";

/// The image's tag, the cause, and the goal in seconds.
const FAULTS: [(&str, &str, f64); 3] = [
    ("bad-image", "ImagePullBackOff", 45.0),
    ("crash", "CrashLoopBackOff", 90.0),
    ("no-secret", "CreateContainerConfigError", 90.0),
];

fn workload(kind: &str, tag: &str) -> Value {
    let secrets =
        Vec::from_iter((tag == "no-secret").then(|| json!({"secretRef": {"name": "db"}})));
    let container = json!({"name": "app", "image": format!("shop:{tag}"), "envFrom": secrets});
    let mut spec = json!({"template": {"metadata": {"labels": {"app": "shop"}}, "spec": {"containers": [container]}}});
    match kind {
        "Job" => spec["template"]["spec"]["restartPolicy"] = "Never".into(),
        _ => spec["selector"] = json!({"matchLabels": {"app": "shop"}}),
    }
    let version = if kind == "Job" { "batch/v1" } else { "apps/v1" };
    json!({"apiVersion": version, "kind": kind, "metadata": {"name": "shop"}, "spec": spec})
}

pub fn run() {
    let fleet = &Fleet::start(&["edge"]).unwrap();
    fleet.start_workloads(&["edge"]).unwrap();
    thread::scope(|scope| {
        for kind in ["Deployment", "StatefulSet", "DaemonSet", "Job"] {
            for fault in FAULTS {
                scope.spawn(move || release(fleet, kind, fault));
            }
        }
    });
}

/// Helm installs it, and all three wait for it from that moment.
fn release(fleet: &Fleet, kind: &str, (tag, cause, goal): (&str, &str, f64)) {
    let (folder, namespace) = (
        tempfile::tempdir().unwrap(),
        format!("{}-{tag}", kind.to_lowercase()),
    );
    let (client, manifest) = (fleet.clusters()[0].client(), workload(kind, tag));
    client.create_namespace(&namespace).unwrap();
    fs::create_dir(folder.path().join("templates")).unwrap();
    fs::write(
        folder.path().join("Chart.yaml"),
        "{apiVersion: v2, name: shop, version: 1.0.0}",
    )
    .unwrap();
    fs::write(
        folder.path().join("templates/shop.yaml"),
        manifest.to_string(),
    )
    .unwrap();

    let timed = |mut command: Command, arguments: &str| {
        command
            .env("KUBECONFIG", fleet.kubeconfig())
            .env("HOME", folder.path())
            .current_dir(&folder);
        command.args(format!("{arguments} -n {namespace} {TIMEOUT}").split(' '));
        let mut said = String::new();
        let time = seconds(|| {
            let output = command.output().unwrap();
            assert!(!output.status.success(), "{output:?}");
            said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        });
        (
            time,
            if said.contains(cause) {
                "with the cause"
            } else {
                "no cause"
            },
        )
    };
    let (ours, kubectl, helm) = thread::scope(|scope| {
        let helm = scope.spawn(|| {
            timed(
                Command::new("helm"),
                "install shop . --wait --wait-for-jobs",
            )
        });
        while client
            .object_of(&namespace, &manifest)
            .unwrap()
            .find()
            .unwrap()
            .is_none()
        {
            thread::sleep(std::time::Duration::from_millis(50));
        }
        let ours = scope.spawn(|| timed(plugin(""), "wait -f templates/shop.yaml --fail-fast"));
        let command = if kind == "Job" {
            "wait --for condition=Complete"
        } else {
            "rollout status"
        };
        let kubectl = timed(Command::new("kubectl"), &format!("{command} {kind}/shop"));
        (ours.join().unwrap(), kubectl, helm.join().unwrap())
    });
    let detail = format!(
        "{}; kubectl {:.0} s, {}; helm {:.0} s, {}",
        ours.1, kubectl.0, kubectl.1, helm.0, helm.1
    );
    report(
        &format!("{kind}, {tag}: seconds to fail"),
        ours.0,
        goal,
        &detail,
    );
}
