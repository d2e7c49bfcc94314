//! From an operator's repository to a result, with webhooks and workloads.

use crate::common::{Folder, Ran};
use crate::{names_in_state, runs_on_up};

const FILE: &str = "statusagg-conformance.yaml";

fn initialized() -> Folder {
    let folder = Folder::shop();
    folder.run("init").exits(0);
    folder.replace(
        FILE,
        r#"start: """#,
        "start: python3 manager.py $STATUSAGG_WEBHOOK_PORT",
    );
    // Two runs on one machine cannot share a fixed port.
    folder.replace(FILE, "webhookPort: 9443\n", "");
    folder
}

#[test]
fn init_and_run_find_the_one_fault_of_an_operator_with_two_kinds_and_a_webhook() {
    // A Backup owns no pods, and that scenario takes the whole timeout to say so.
    let ran = initialized()
        .run("run --timeout 5m -o json -l test!=operator-follows-its-pods")
        .exits(1);
    assert_eq!(
        names_in_state(&ran, "fail"),
        ["operator-keeps-transition-times (backup)"],
        "{}",
        ran.stderr
    );
    ran.says("pass   operator/operator-survives-a-restart (cache)")
        .says("\n25 passed, 1 failed, 0 with errors, 8 skipped, in");
}

/// The samples are of a second version, so that the conversion webhook is needed too.
#[test]
fn on_a_cluster_of_up_an_operator_that_does_not_follow_its_pods_gets_a_warning() {
    let folder = initialized();
    let crd = "config/crd/bases/shop.example.com_caches.yaml";
    folder.replace(crd, "  versions:\n", "  conversion:
    strategy: Webhook
    webhook: {conversionReviewVersions: [v1], clientConfig: {service: {name: a, namespace: b, path: /convert}}}
  versions:
  - {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
");
    let mut samples = "setup: setup\nsamples:\n".to_owned();
    let faults = [("ignores-pods", "crashed"), ("never-recovers", "recovered")];
    for (fault, step) in faults {
        // Only the step that is to run out gets a short timeout.
        let scenario = include_str!("../../../scenarios/operator/operator-follows-its-pods.yaml");
        let name = format!("name: after its pods {step}\n");
        folder.write(
            step,
            scenario.replace(&name, &format!("{name}    timeout: 3s\n")),
        );
        folder.write(
            &format!("{fault}.yaml"),
            format!("apiVersion: shop.example.com/v2\nkind: Cache\nmetadata: {{name: a, labels: {{fault: {fault}}}}}\nspec: {{size: 1}}"),
        );
        samples += &format!("- {{name: {fault}, file: {fault}.yaml, ready: Available}}\n");
    }
    folder.replace(FILE, "samples:\n", &samples);
    folder.script("setup", "echo once >>set-up");
    let runs = faults.map(|(fault, step)| format!("-c {FILE} {step} -l sample={fault}"));
    let ran = Ran::of(folder.command("up").args(runs_on_up(&runs)))
        .exits(0)
        .says("(ignores-pods): crashed:17: step 4 (expect `after its pods crashed`)")
        .says("(never-recovers): recovered:21: step 6 (expect `after its pods recovered`)");
    assert_eq!(ran.stdout.matches("0 skipped, 1 warning, in").count(), 2);
    assert_eq!(folder.read("set-up"), "once\n");
}

#[test]
fn an_operator_that_lacks_its_certificate_is_told_of_webhooks() {
    let folder = initialized();
    folder.replace(FILE, "webhooks: [config/webhook]\n", "");
    folder.replace(FILE, "start: ", "start: TMPDIR=. ");
    folder
        .run("run --workloads=false --timeout 3m")
        .exits(1)
        .says("Note: the operator seems to have webhooks. Name them with --webhooks PATH")
        .says("0 passed, 0 failed, 1 with errors, 36 skipped");
}
