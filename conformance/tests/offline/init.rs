//! `init`, on each layout of a repository.

use serde_json::{Value, json};
use statusagg_conformance::input::documents;

use crate::common::Folder;

const FILE: &str = "statusagg-conformance.yaml";
const CACHES: &str = "config/crd/bases/shop.example.com_caches.yaml";
const CACHE: &str = "config/samples/shop_v1_cache.yaml";

/// The file that `init` has written, which must be valid.
fn written(folder: &Folder) -> Value {
    folder.run("validate").exits(0);
    documents(&folder.read(FILE)).unwrap().remove(0)
}

#[test]
fn kubebuilders_layout_lacks_only_the_start_command_and_nothing_is_overwritten() {
    let folder = Folder::shop();
    let said = folder.run("init").exits(0).stderr;
    assert!(
        include_str!("../../../docs/guides/test-an-operator.md").contains(&said),
        "{said}"
    );
    let file = written(&folder);
    assert_eq!(file["crds"], json!(["config/crd"]));
    assert_eq!(file["webhooks"], json!(["config/webhook"]));
    assert_eq!(
        file["samples"],
        json!([
            {"name": "backup", "file": "config/samples/shop_v1_backup.yaml", "with": [CACHE], "edit": {"spec": {"keep": 4}}, "ready": "status.phase=Active"},
            {"name": "cache", "file": CACHE, "edit": {"spec": {"size": 2}}, "ready": "Available"},
        ])
    );
    folder
        .run("run")
        .exits(2)
        .says("statusagg-conformance.yaml:8: start: write the command");
    folder.write(FILE, "mine");
    folder.run("init").exits(2).says("exists already");
    assert_eq!(folder.read(FILE), "mine");
}

#[test]
fn an_olm_bundle_gives_its_examples_and_webhooks() {
    let (shop, folder) = (Folder::shop(), Folder::new());
    folder.write("bundle/manifests/caches.yaml", shop.read(CACHES));
    let examples = Value::from(documents(&shop.read(CACHE)).unwrap()).to_string();
    let csv = json!({
        "apiVersion": "operators.coreos.com/v1alpha1", "kind": "ClusterServiceVersion",
        "metadata": {"name": "shop.v1", "annotations": {"alm-examples": examples}},
        "spec": {"webhookdefinitions": [{"type": "MutatingAdmissionWebhook", "generateName": "m.shop.example.com", "webhookPath": "/m"}]},
    });
    let name = "bundle/manifests/shop.clusterserviceversion.yaml";
    folder.write(name, csv.to_string());
    folder
        .run("init")
        .exits(0)
        .says("an OLM bundle, with 1 CRD, 1 sample and its admission webhooks");
    assert_eq!(
        written(&folder)["samples"],
        json!([{"name": "cache", "file": name, "edit": {"spec": {"size": 2}}, "ready": "Available"}])
    );
}

#[test]
fn a_chart_gives_its_crds_and_what_is_unknown_is_said() {
    let (shop, folder) = (Folder::shop(), Folder::new());
    folder
        .run("init")
        .exits(2)
        .says("found no CustomResourceDefinition");
    folder.write(
        "chart/Chart.yaml",
        "apiVersion: v2\nname: shop\nversion: 1.0.0\n",
    );
    let caches = shop
        .read(CACHES)
        .replace("@.type==\"Available\"", "@.type==\"Warm\"");
    folder.write(
        "chart/crds/caches.yaml",
        caches.replace("minimum: 1,", "description: Immutable.,"),
    );
    folder.write(
        "chart/crds/backups.yaml",
        shop.read(&CACHES.replace("caches", "backups")),
    );
    folder.write("examples/small.yaml", shop.read(CACHE));
    folder
        .run("init")
        .exits(0)
        .says("a Helm chart, with 2 CRDs, 1 sample and no admission webhooks")
        .says("- cache: `edit`: no field of its spec looks safe to change")
        .says("- cache: `ready`: its CRD does not tell")
        .says("- no sample of the kind Backup was found");
    let file = written(&folder);
    assert_eq!(file["crds"], json!(["chart/crds"]));
    assert_eq!(
        file["samples"],
        json!([{"name": "cache", "file": "examples/small.yaml"}])
    );
}
