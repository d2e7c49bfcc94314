//! `--local` on many dumps.

use std::fs;

use serde_json::{Value, json};

use crate::{
    ROUNDS, median,
    process::{Running, plugin},
    report, seconds,
    testbed::{self, ROUTES},
};

/// As `kubectl get -o yaml` prints routes that were made by `kubectl apply`.
fn dump(status: Option<Value>) -> String {
    let item = |index: usize| {
        let mut route = testbed::route(&testbed::name(index));
        route["metadata"] = json!({
            "annotations": {"kubectl.kubernetes.io/last-applied-configuration": route.to_string()},
            "creationTimestamp": "2026-01-01T00:00:00Z",
            "generation": 1,
            "name": testbed::name(index),
            "namespace": testbed::NAMESPACE,
            "resourceVersion": (100_000 + index).to_string(),
            "uid": format!("00000000-0000-4000-8000-{index:012}"),
        });
        route
            .as_object_mut()
            .unwrap()
            .extend(status.clone().map(|status| ("status".to_owned(), status)));
        route
    };
    let list = json!({"apiVersion": "v1", "kind": "List", "items": (0..ROUTES).map(item).collect::<Value>()});
    kubectl_statusagg::files::to_yaml(&list).unwrap()
}

pub fn run() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("hub.yaml"), dump(None)).unwrap();
    let member = dump(Some(testbed::status(None)));
    let measure = |members: usize| {
        let dumps = folder.path().join(members.to_string());
        fs::create_dir(&dumps).unwrap();
        (0..members)
            .for_each(|n| fs::write(dumps.join(format!("edge-{n}.yaml")), &member).unwrap());
        let mut peak = 0.0;
        let time = median((0..ROUNDS).map(|_| {
            let mut command = plugin(&format!(
                "aggregate --local -f hub.yaml --member-file {members}"
            ));
            command.current_dir(folder.path());
            seconds(|| peak = Running::peak_of(command).max(peak))
        }));
        (time, peak)
    };
    let ((few, few_mib), (many, many_mib)) = (measure(20), measure(200));
    let detail = format!(
        "{few_mib:.0} MiB for 20; each dump is {:.1} MB",
        member.len() as f64 / 1e6
    );
    report("--local, 200 members: MiB", many_mib, 500.0, &detail);
    report(
        "--local, time of 200 members / 20",
        many / few,
        11.0,
        &format!("{many:.2} s against {few:.2} s"),
    );
}
