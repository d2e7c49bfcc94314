//! Whether a member runs what was asked for, as a user sees it who may only get, list and watch.

mod differential;
mod edits;
mod reported;

use std::{
    collections::BTreeMap,
    fs,
    path::PathBuf,
    process::Command,
    sync::{
        LazyLock,
        atomic::{AtomicUsize, Ordering},
    },
};

use serde_json::{Value, json};
use statusagg_conformance::{api::Client, local::Fleet, provider::kubeconfig};
use tempfile::TempDir;

use crate::{
    common::{Ran, plugin},
    test_env::eventually,
};

const DATABASES: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: databases.sync.example.com}
spec:
  group: sync.example.com
  scope: Namespaced
  names: {plural: databases, kind: Database}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          edition: {type: string, default: basic}
          status: {type: object, x-kubernetes-preserve-unknown-fields: true}
          spec:
            type: object
            properties:
              size: {type: integer, default: 1}
              isCA: {type: boolean}
              duration: {type: string}
              storage: {x-kubernetes-int-or-string: true}
              zones: {type: array, x-kubernetes-list-type: set, items: {type: string}}
              steps: {type: array, items: {type: object, properties: {run: {type: string}, retry: {type: boolean}}}}
              values: {type: object, x-kubernetes-preserve-unknown-fields: true}
              users:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items: {type: object, required: [name], properties: {name: {type: string}, role: {type: string, default: reader}}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reader}
rules: [{apiGroups: ['*'], resources: ['*'], verbs: [get, list, watch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: reader}
roleRef: {kind: ClusterRole, name: reader}
subjects: [{kind: ServiceAccount, name: reader, namespace: default}]
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: reader}}";

/// These tests leave CRDs and webhooks behind, so they have servers of their own.
static FLEET: LazyLock<Fleet> = LazyLock::new(|| {
    let fleet = Fleet::start(&["hub", "edge"]).unwrap();
    for client in fleet.clusters().iter().map(|it| it.client()) {
        client.apply_yaml("default", DATABASES).unwrap();
        let is_published = || {
            client
                .get_text("/openapi/v3/apis/sync.example.com/v1")
                .is_ok()
        };
        eventually(is_published, true);
    }
    fleet
});

fn client(cluster: &str) -> &'static Client {
    FLEET.cluster(cluster).unwrap().client()
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Tool {
    Apply,
    ServerSide,
    Helm,
    /// As Helm 3 does it, which leaves no record.
    HelmClientSide,
}

const TOOLS: [Tool; 4] = [
    Tool::Apply,
    Tool::ServerSide,
    Tool::Helm,
    Tool::HelmClientSide,
];

/// A namespace, and a folder with a chart and the reader's kubeconfig.
struct Site {
    namespace: String,
    folder: TempDir,
}

impl Site {
    fn new() -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let site = Self {
            namespace: format!("sync-{}", COUNT.fetch_add(1, Ordering::Relaxed)),
            folder: tempfile::tempdir().unwrap(),
        };
        for cluster in FLEET.clusters() {
            cluster.client().create_namespace(&site.namespace).unwrap();
        }
        site.log_in("default", "reader");
        fs::create_dir_all(site.path("chart/templates")).unwrap();
        fs::write(
            site.path("chart/Chart.yaml"),
            "{apiVersion: v2, name: app, version: 1.0.0}",
        )
        .unwrap();
        site
    }

    /// On the edge, as this account.
    fn log_in(&self, namespace: &str, account: &str) {
        let contexts = [("hub", "default", "reader"), ("edge", namespace, account)].map(
            |(name, namespace, account)| {
                let token = client(name).service_account_token(namespace, account);
                (
                    name,
                    FLEET.cluster(name).unwrap().access_with(&token.unwrap()),
                )
            },
        );
        kubeconfig::write(&self.path("reader"), &contexts).unwrap();
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, manifests: &[Value]) {
        let documents = manifests.iter().map(|it| format!("---\n{it}\n"));
        fs::write(self.path(name), String::from_iter(documents)).unwrap();
    }

    /// kubectl or helm, as the administrator.
    fn tool(&self, program: &str, arguments: &str) -> Ran {
        let mut command = Command::new(program);
        command
            .env("KUBECONFIG", FLEET.kubeconfig())
            .env("HOME", self.folder.path());
        command
            .current_dir(&self.folder)
            .args(["--namespace", &self.namespace]);
        Ran::of(command.args(arguments.split_whitespace()))
    }

    fn kubectl(&self, arguments: &str) -> Ran {
        self.tool("kubectl", &format!("--context edge {arguments}"))
    }

    fn deliver(&self, tool: Tool, manifests: &[Value], flags: &str) -> Ran {
        let file = "chart/templates/all.yaml";
        self.write(file, manifests);
        let helm = "upgrade --install app chart --kube-context edge --qps 500 --disable-openapi-validation";
        // Helm 3 has no such flag, and applies only on the client's side.
        let has_both = || {
            self.tool("helm", "upgrade --help")
                .stdout
                .contains("--server-side")
        };
        match tool {
            Tool::Apply => self.kubectl(&format!("apply --validate=false -f {file} {flags}")),
            Tool::ServerSide => self.kubectl(&format!(
                "apply --validate=false --server-side -f {file} {flags}"
            )),
            Tool::HelmClientSide if has_both() => {
                self.tool("helm", &format!("{helm} --server-side=false"))
            }
            Tool::Helm | Tool::HelmClientSide => self.tool("helm", helm),
        }
    }

    /// The plugin, as the reader.
    fn run(&self, arguments: &str) -> Ran {
        let mut command = plugin();
        command
            .env("KUBECONFIG", self.path("reader"))
            .current_dir(&self.folder);
        command.args(["--namespace", &self.namespace]);
        Ran::of(command.args(arguments.split_whitespace()))
    }

    /// By name, the path in which the edge's copy differs from its manifest; empty if there is none.
    fn differences(&self, manifests: &[Value]) -> BTreeMap<String, String> {
        self.write("desired.yaml", manifests);
        self.differences_with("-f desired.yaml --no-hub --members edge")
    }

    fn differences_with(&self, arguments: &str) -> BTreeMap<String, String> {
        let found = self
            .run(&format!("get {arguments} --member-timeout 2m -o json"))
            .exits(0)
            .json();
        let items = found["items"].as_array().unwrap().iter().map(|item| {
            let member = &item["members"][0];
            let path = member["difference"]["path"].as_str().unwrap_or_default();
            let states = if path.is_empty() {
                json!(["Current", "Pending"])
            } else {
                json!(["OutOfSync"])
            };
            assert!(
                states.as_array().unwrap().contains(&member["state"]),
                "{item}"
            );
            (item["name"].as_str().unwrap().to_owned(), path.to_owned())
        });
        items.collect()
    }
}

fn name(manifest: &Value) -> &str {
    manifest["metadata"]["name"].as_str().unwrap()
}
