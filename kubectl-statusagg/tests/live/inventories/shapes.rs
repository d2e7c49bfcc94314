//! Each inventory's objects, as its vendor writes them.

use std::{fs, sync::Once};

use kubectl_statusagg::files;
use serde_json::{Value, json};
use statusagg_conformance::{
    crds::await_served,
    provider::kubeconfig::{self, ClusterConfig},
};

use crate::{common::upstream, rights::RbacEnv};

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    ArgoCd,
    ClusterApi,
    ClusterProfiles,
    Secrets,
    Kubeconfigs,
}

/// As upstream's `secretreader`: the token that the profile's extension names, with no expiry.
const TOKEN_READER: &str = r#"name=$(echo "$KUBERNETES_EXEC_INFO" | sed 's/.*"clusterName":"\([a-z]*\)".*/\1/')
printf '{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{"token":"%s"}}' "$(cat "$0/$name")""#;

/// A list of clusters in the test's namespace on the hub, or in its folder.
pub struct Inventory<'a> {
    pub rbac: &'a RbacEnv,
    pub source: Source,
}

impl<'a> Inventory<'a> {
    pub fn new(rbac: &'a RbacEnv, source: Source) -> Self {
        install_crds(rbac);
        fs::create_dir_all(rbac.path("members")).unwrap();
        let exec = json!({
            "apiVersion": "client.authentication.k8s.io/v1", "command": "/bin/sh", "env": null,
            "args": ["-c", TOKEN_READER, rbac.path("members")], "provideClusterInfo": true,
        });
        let providers = json!({"providers": [{"name": "secretreader", "execConfig": exec}]});
        fs::write(rbac.path("providers.json"), providers.to_string()).unwrap();
        Self { rbac, source }
    }

    pub fn flags(&self) -> String {
        let namespace = &self.rbac.env.namespace;
        let path = |name| self.rbac.path(name).display().to_string();
        match self.source {
            Source::ArgoCd => format!("--argocd={namespace}"),
            Source::ClusterApi => format!("--cluster-api={namespace}"),
            Source::ClusterProfiles => format!(
                "--cluster-profiles {namespace} --clusterprofile-provider-file {}",
                path("providers.json")
            ),
            Source::Secrets => format!("--member-secrets {namespace}"),
            Source::Kubeconfigs => format!("--member-kubeconfig {}", path("members")),
        }
    }

    /// Lists a cluster, with the label `region=NAME`, or changes how it is reached.
    pub fn put(&self, name: &str, access: &ClusterConfig) {
        let (server, authority) = (
            &access.cluster["server"],
            &access.cluster["certificate-authority-data"],
        );
        match self.source {
            Source::ArgoCd => {
                let tls = json!({"insecure": false, "caData": authority});
                let config = json!({"bearerToken": access.user["token"], "tlsClientConfig": tls});
                self.argo_secret(
                    name,
                    &json!({"server": server, "config": config.to_string()}),
                );
            }
            Source::ClusterApi => {
                let labels = json!({"cluster.x-k8s.io/cluster-name": name});
                let data = json!({"value": self.kubeconfig(name, access)});
                self.secret(
                    &format!("{name}-kubeconfig"),
                    "cluster.x-k8s.io/secret",
                    &labels,
                    &data,
                );
                self.apply(
                    name,
                    "cluster.x-k8s.io/v1beta2",
                    "Cluster",
                    &json!({"paused": false}),
                );
            }
            Source::ClusterProfiles => {
                self.replace_file(name, access.user["token"].as_str().unwrap());
                let spec = json!({"displayName": name, "clusterManager": {"name": "fleet"}});
                self.apply(
                    name,
                    "multicluster.x-k8s.io/v1alpha1",
                    "ClusterProfile",
                    &spec,
                );
                let extension = json!({"name": "client.authentication.k8s.io/exec", "extension": {"clusterName": name}});
                let cluster = json!({"server": server, "certificate-authority-data": authority, "extensions": [extension]});
                self.patch_status(
                    name,
                    &json!({"accessProviders": [{"name": "secretreader", "cluster": cluster}]}),
                );
            }
            Source::Secrets => {
                let labels =
                    json!({"sigs.k8s.io/multicluster-runtime-kubeconfig": "true", "region": name});
                self.secret(
                    name,
                    "Opaque",
                    &labels,
                    &json!({"kubeconfig": self.kubeconfig(name, access)}),
                );
            }
            Source::Kubeconfigs => {
                self.replace_file(&format!("{name}.yaml"), &self.kubeconfig(name, access))
            }
        }
    }

    pub fn remove(&self, name: &str) {
        match self.source {
            Source::Kubeconfigs => {
                fs::remove_file(self.rbac.path(&format!("members/{name}.yaml"))).unwrap()
            }
            _ => self
                .rbac
                .env
                .object("hub", &self.reference(name))
                .delete()
                .unwrap(),
        }
    }

    pub fn patch_status(&self, name: &str, status: &Value) {
        let object = self.rbac.env.object("hub", &self.reference(name));
        object
            .patch_status("vendor", &json!({"status": status}))
            .unwrap();
    }

    /// Argo CD's Secrets have names of their own.
    pub fn argo_secret(&self, name: &str, data: &Value) {
        let mut data = data.clone();
        data["name"] = name.into();
        let labels = json!({"argocd.argoproj.io/secret-type": "cluster", "region": name});
        self.secret(&format!("cluster-{name}-3521"), "Opaque", &labels, &data);
    }

    pub fn secret(&self, name: &str, type_: &str, labels: &Value, data: &Value) {
        let metadata = json!({"name": name, "labels": labels});
        let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "type": type_, "stringData": data});
        self.rbac.env.apply(&["hub"], &secret.to_string());
    }

    pub fn kubeconfig(&self, name: &str, access: &ClusterConfig) -> String {
        let path = self.rbac.path("scratch");
        kubeconfig::write(&path, &[(format!("admin@{name}"), access.clone())]).unwrap();
        fs::read_to_string(path).unwrap()
    }

    fn reference(&self, name: &str) -> String {
        match self.source {
            Source::ArgoCd => format!("secret/cluster-{name}-3521"),
            Source::ClusterApi => format!("clusters.cluster.x-k8s.io/{name}"),
            Source::ClusterProfiles => format!("clusterprofiles.multicluster.x-k8s.io/{name}"),
            Source::Secrets | Source::Kubeconfigs => format!("secret/{name}"),
        }
    }

    fn apply(&self, name: &str, api: &str, kind: &str, spec: &Value) {
        let metadata = json!({"name": name, "labels": {"region": name}});
        let object = json!({"apiVersion": api, "kind": kind, "metadata": metadata, "spec": spec});
        self.rbac.env.apply(&["hub"], &object.to_string());
    }

    fn replace_file(&self, name: &str, text: &str) {
        fs::write(self.rbac.path("next"), text).unwrap();
        fs::rename(self.rbac.path("next"), self.rbac.path("members").join(name)).unwrap();
    }
}

/// Upstream's own where they are at hand.
fn install_crds(rbac: &RbacEnv) {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        let files = match std::env::var_os("STATUSAGG_UPSTREAM") {
            Some(_) => [
                "cluster-api/clusters.yaml",
                "cluster-inventory-api/clusterprofiles.yaml",
            ]
            .map(|file| upstream("crds-fleets").join(file))
            .to_vec(),
            None => vec!["../scenarios/objects/inventory-crds.yaml".into()],
        };
        let documents = files
            .iter()
            .flat_map(|file| files::read_values(file).unwrap());
        let crds: Vec<Value> = documents.map(|document| document.value).collect();
        let hub = rbac.env.client("hub");
        for crd in &crds {
            hub.apply("", crd).unwrap();
        }
        await_served(hub, &crds).unwrap();
    });
}
