//! A ClusterSet on the hub, in either of Antrea's versions.

use std::path::Path;

use serde_json::{Value, json};
use statusagg_conformance::crds::await_served;

use crate::{
    common::yaml,
    test_env::{TestEnv, eventually},
};

const GROUP: &str = "multicluster.crd.antrea.io";
const CRD: &str = "customresourcedefinitions/clustersets.multicluster.crd.antrea.io";

/// Another ClusterSet CRD on the hub, until this is dropped.
pub struct OtherCrd<'a> {
    env: &'a TestEnv,
    usual: Value,
}

impl<'a> OtherCrd<'a> {
    fn install(env: &'a TestEnv, spec_from: impl FnOnce(&Value) -> Value) -> Self {
        let usual = env.object("hub", CRD).get().unwrap()["spec"].take();
        replace_crd(env, &spec_from(&usual));
        Self { env, usual }
    }

    /// As Antrea had it before v1alpha2. Only where v1alpha1 is stored does `spec.members` last.
    pub fn v1alpha1(env: &'a TestEnv) -> Self {
        Self::install(env, |usual| {
            let mut spec = usual.clone();
            spec["versions"]
                .as_array_mut()
                .unwrap()
                .retain(|version| version["name"] == "v1alpha1");
            spec["versions"][0]["storage"] = true.into();
            spec
        })
    }

    pub fn from_file(env: &'a TestEnv, path: &Path) -> Self {
        Self::install(env, |_| {
            yaml(&std::fs::read_to_string(path).unwrap())["spec"].take()
        })
    }
}

impl Drop for OtherCrd<'_> {
    fn drop(&mut self) {
        replace_crd(self.env, &self.usual);
    }
}

/// A server goes on using the old schema for a moment after an edit, and gives no sign of when it
/// stops. So the old CRD is seen to go before the new one comes.
fn replace_crd(env: &TestEnv, spec: &Value) {
    let (old, hub) = (env.object("hub", CRD), env.client("hub"));
    old.delete().unwrap();
    eventually(|| old.find().unwrap(), None);
    for path in [
        format!("/apis/{GROUP}"),
        format!("/openapi/v3/apis/{GROUP}/v1alpha1"),
    ] {
        eventually(
            || hub.get_text(&path).err().and_then(|error| error.code()),
            Some(404),
        );
    }
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "clustersets.multicluster.crd.antrea.io"},
        "spec": spec,
    });
    hub.apply("", &crd).unwrap();
    await_served(hub, [&crd]).unwrap();
}

/// The ClusterSet `fleet`, by its path: the client remembers versions that may be gone.
pub struct Set<'a> {
    pub env: &'a TestEnv,
    pub path: String,
}

impl<'a> Set<'a> {
    fn create(env: &'a TestEnv, version: &str, spec: &Value) -> Self {
        let api = format!("{GROUP}/{version}");
        let list = format!("/apis/{api}/namespaces/{}/clustersets", env.namespace);
        let set = json!({"apiVersion": api, "kind": "ClusterSet", "metadata": {"name": "fleet"}, "spec": spec});
        env.client("hub")
            .request(http::Method::POST, &list, Some(&set))
            .unwrap();
        Self {
            env,
            path: format!("{list}/fleet"),
        }
    }

    pub fn v1alpha1(env: &'a TestEnv, members: &Value) -> Self {
        Self::create(
            env,
            "v1alpha1",
            &json!({"leaders": [{"clusterID": "hub"}], "members": members}),
        )
    }

    pub fn v1alpha2(env: &'a TestEnv) -> Self {
        Self::create(
            env,
            "v1alpha2",
            &json!({"clusterID": "hub", "leaders": [{"clusterID": "hub"}]}),
        )
    }

    pub fn get(&self) -> Value {
        self.env
            .client("hub")
            .request(http::Method::GET, &self.path, None)
            .unwrap()
    }

    pub fn patch(&self, patch: &Value) {
        self.env
            .client("hub")
            .request(http::Method::PATCH, &self.path, Some(patch))
            .unwrap();
    }
}
