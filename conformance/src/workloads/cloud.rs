//! What a cloud provider adds to a cluster: nodes, load balancers and volumes.

use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use super::events::time;
use crate::api::{self, Client, Method, items, text};

pub const NODES: [&str; 2] = ["node-1", "node-2"];
const LABEL: &str = "statusagg.io/simulated";
const PROVISIONER: &str = "simulated.statusagg.io";

/// Creates the nodes, whose kubelet serves logs on `port`, and the default StorageClass.
pub fn install(client: &Client, port: u16) -> Result<(), api::Error> {
    let now = time(Timestamp::now());
    let capacity =
        json!({"cpu": "64", "memory": "256Gi", "ephemeral-storage": "1Ti", "pods": "1000"});
    for name in NODES {
        let labels = json!({"kubernetes.io/hostname": name, "kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64", LABEL: "true"});
        client.apply("", &json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": labels}}))?;
        let node = client.object("", &format!("node/{name}"))?;
        node.write_status("kubelet", &json!({
            "capacity": capacity, "allocatable": capacity,
            "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": port}},
            "conditions": [{"type": "Ready", "status": "True", "reason": "KubeletReady", "lastHeartbeatTime": now, "lastTransitionTime": now}],
        }))?;
        // The server taints a new node, and the controller that would remove the taint does not run.
        node.patch(&json!({"spec": {"taints": null}}))?;
    }
    let class = json!({
        "apiVersion": "storage.k8s.io/v1", "kind": "StorageClass",
        "metadata": {"name": "standard", "annotations": {"storageclass.kubernetes.io/is-default-class": "true"}},
        "provisioner": PROVISIONER, "volumeBindingMode": "WaitForFirstConsumer",
    });
    client.apply("", &class).map(drop)
}

/// Whether a cluster has the nodes that [`install`] makes.
pub fn is_simulated(client: &Client) -> bool {
    let nodes = client.list(&format!("/api/v1/nodes?limit=1&labelSelector={LABEL}"));
    nodes.is_ok_and(|nodes| !nodes.is_empty())
}

/// Gives an address to a load balancer or an Ingress that names no class. One that does is another controller's.
pub fn give_address(client: &Client, object: &Value) -> Result<(), api::Error> {
    let spec = &object["spec"];
    let is_ours = match text(&object["kind"]) {
        "Service" => spec["type"] == "LoadBalancer" && spec["loadBalancerClass"].is_null(),
        _ => spec["ingressClassName"].is_null(),
    };
    if is_ours && items(&object["status"]["loadBalancer"]["ingress"]).is_empty() {
        // The range is set aside for documentation.
        let address = format!("203.0.113.{}", 1 + super::short_id(object) % 254);
        let patch = json!({"status": {"loadBalancer": {"ingress": [{"ip": address}]}}});
        client
            .object_of("", object)?
            .patch_status("cloud-controller-manager", &patch)?;
    }
    Ok(())
}

/// Makes the volume for a claim that the controller manager has handed to our provisioner.
pub fn provision(client: &Client, claim: &Value) -> Result<(), api::Error> {
    let (metadata, spec) = (&claim["metadata"], &claim["spec"]);
    if metadata["annotations"]["volume.kubernetes.io/storage-provisioner"] != PROVISIONER
        || spec["volumeName"].is_string()
    {
        return Ok(());
    }
    let name = format!("pvc-{}", text(&metadata["uid"]));
    let volume = json!({
        "apiVersion": "v1", "kind": "PersistentVolume",
        "metadata": {"name": name, "annotations": {"pv.kubernetes.io/provisioned-by": PROVISIONER}},
        "spec": {
            "capacity": spec["resources"]["requests"], "accessModes": spec["accessModes"],
            "volumeMode": spec["volumeMode"], "storageClassName": spec["storageClassName"],
            "claimRef": {"namespace": metadata["namespace"], "name": metadata["name"], "uid": metadata["uid"]},
            "csi": {"driver": PROVISIONER, "volumeHandle": name},
        },
    });
    client
        .request(Method::POST, "/api/v1/persistentvolumes", Some(&volume))
        .map(drop)
}
