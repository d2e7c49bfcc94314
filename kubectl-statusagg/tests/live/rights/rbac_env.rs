//! Installing what `manifests` prints, and running the plugin as the accounts in it.

use std::{path::PathBuf, process::Command};

use kubectl_statusagg::files;
use serde_json::{Value, json};
use statusagg_conformance::provider::kubeconfig::{self, ClusterConfig};
use tempfile::TempDir;

use crate::{
    common::condition,
    test_env::{EVERYWHERE, TestEnv, eventually},
};

const ROUTE: &str = "
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: rates}
spec: {parentRefs: [{name: public}]}";

/// A route that both edges accept, and a folder for kubeconfigs.
pub struct RbacEnv {
    pub env: TestEnv,
    pub folder: TempDir,
}

impl RbacEnv {
    pub fn new() -> Self {
        Self::on(TestEnv::new())
    }

    pub fn on(env: TestEnv) -> Self {
        let rbac = Self {
            env,
            folder: tempfile::tempdir().unwrap(),
        };
        rbac.env.apply(&EVERYWHERE, ROUTE);
        rbac.report("edge-1", "True");
        rbac.report("edge-2", "True");
        rbac
    }

    pub fn report(&self, edge: &str, accepted: &str) {
        let condition = json!({
            "type": "Accepted", "status": accepted, "reason": "Checked", "message": edge,
            "observedGeneration": 1, "lastTransitionTime": "2026-01-01T00:00:00Z",
        });
        let entry = json!({"parentRef": {"name": "public"}, "controllerName": "example.com/edge", "conditions": [condition]});
        self.env.set_status(
            edge,
            "httproute/rates",
            &json!({"parents": [entry]}).to_string(),
        );
    }

    pub fn accepted(&self) -> Value {
        condition(
            &self.env.status("httproute/rates")["parents"][0],
            "Accepted",
        )["status"]
            .clone()
    }

    /// Applies what a `manifests` command prints, for an instance that is named like the namespace.
    pub fn install(&self, cluster: &str, arguments: &str) -> Vec<Value> {
        self.apply(cluster, &self.printed(arguments))
    }

    fn printed(&self, arguments: &str) -> String {
        let name = &self.env.namespace;
        let arguments = format!("manifests {arguments} --name {name} --install-namespace {name}");
        self.env.run(&arguments).exits(0).stdout
    }

    fn apply(&self, cluster: &str, manifests: &str) -> Vec<Value> {
        let documents = files::parse("stdout", manifests).unwrap().into_iter();
        let objects = documents.map(|document| document.value);
        objects
            .inspect(|object| drop(self.env.client(cluster).apply("", object).unwrap()))
            .collect()
    }

    /// Grants the printed rights, and returns each with its cluster and role.
    pub fn grant(&self, selection: &str) -> Vec<Grant> {
        self.grant_printed(|side| self.printed(&format!("rbac {selection} --for {side}")))
    }

    /// The same, with the manifests that `printed` gives for `hub` and for `members`.
    pub fn grant_printed(&self, printed: impl Fn(&str) -> String) -> Vec<Grant> {
        let mut grants = Vec::new();
        for cluster in EVERYWHERE {
            let side = if cluster == "hub" { "hub" } else { "members" };
            for role in self.apply(cluster, &printed(side)) {
                grants.extend(Grant::all_in(cluster, &role));
            }
        }
        grants
            .iter()
            .for_each(|grant| eventually(|| self.allows(grant), true));
        grants
    }

    pub fn account(&self, cluster: &str) -> &str {
        if cluster == "hub" {
            &self.env.namespace
        } else {
            "statusagg-reader"
        }
    }

    fn allows(
        &self,
        Grant {
            cluster,
            role,
            rule,
        }: &Grant,
    ) -> bool {
        let resource = rule["resources"][0].as_str().unwrap();
        let (resource, subresource) = resource.split_once('/').unwrap_or((resource, ""));
        let attributes = json!({
            "namespace": role["metadata"]["namespace"], "group": rule["apiGroups"][0], "resource": resource,
            "subresource": subresource, "verb": rule["verbs"][0], "name": rule["resourceNames"][0],
        });
        self.env.allows(cluster, self.account(cluster), &attributes)
    }

    pub fn token(&self, cluster: &str) -> String {
        self.env
            .client(cluster)
            .service_account_token(&self.env.namespace, self.account(cluster))
            .unwrap()
    }

    pub fn access(&self, cluster: &'static str) -> (&'static str, ClusterConfig) {
        (
            cluster,
            self.env.cluster(cluster).access_with(&self.token(cluster)),
        )
    }

    /// The plugin with only these contexts, of which the first is current.
    pub fn plugin(&self, contexts: &[(&str, ClusterConfig)], arguments: &str) -> Command {
        kubeconfig::write(&self.path("kubeconfig"), contexts).unwrap();
        let mut command = self.env.command(arguments);
        command.env("KUBECONFIG", self.path("kubeconfig"));
        command
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }
}

/// One verb on one resource, as a rule of its own.
#[derive(PartialEq)]
pub struct Grant {
    pub cluster: &'static str,
    role: Value,
    pub rule: Value,
}

impl Grant {
    fn all_in(cluster: &'static str, role: &Value) -> Vec<Self> {
        let mut grants = Vec::new();
        for rule in role["rules"].as_array().into_iter().flatten() {
            for resource in rule["resources"].as_array().unwrap() {
                for verb in rule["verbs"].as_array().unwrap() {
                    let mut rule = rule.clone();
                    (rule["resources"], rule["verbs"]) = (json!([resource]), json!([verb]));
                    grants.push(Self {
                        cluster,
                        role: role.clone(),
                        rule,
                    });
                }
            }
        }
        grants
    }

    /// `patch httproutes.gateway.networking.k8s.io/status`.
    pub fn words(&self) -> String {
        let first = |list: &str| self.rule[list][0].as_str().unwrap();
        let resource = first("resources");
        let (plural, subresource) = resource.split_at(resource.find('/').unwrap_or(resource.len()));
        format!(
            "{} {plural}.{}{subresource}",
            first("verbs"),
            first("apiGroups")
        )
    }

    pub fn without<T>(&self, rbac: &RbacEnv, run: impl FnOnce() -> T) {
        let others = Self::all_in(self.cluster, &self.role)
            .into_iter()
            .filter(|other| other != self);
        let mut role = self.role.clone();
        role["rules"] = others.map(|other| other.rule).collect();
        let apply = |role: &Value, allowed: bool| {
            rbac.env.client(self.cluster).apply("", role).unwrap();
            eventually(|| rbac.allows(self), allowed);
        };
        apply(&role, false);
        run();
        apply(&self.role, true);
    }
}
