//! A CustomResourceDefinition in a bundle, in either of its API versions.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Bundle, csv::Api};
use crate::{
    api::json::{items, present, text},
    files::Document,
};

const V1: &str = "apiextensions.k8s.io/v1";
const V1BETA1: &str = "apiextensions.k8s.io/v1beta1";

#[derive(Clone, Copy)]
pub(super) struct Crd<'a>(pub &'a Document);

/// One version that a CRD defines.
pub(super) struct Version<'a> {
    pub api: Api<'a>,
    pub schema: Option<&'a Value>,
}

impl<'a> Crd<'a> {
    pub fn all_in(bundle: &'a Bundle) -> impl Iterator<Item = Self> {
        bundle.of_kind("CustomResourceDefinition").map(Self)
    }

    pub fn versions(self) -> Vec<Version<'a>> {
        let spec = &self.0.value["spec"];
        // v1beta1 has one `version` and one `validation` for all, which v1 does not read.
        let is_old = self.0.value["apiVersion"] == V1BETA1;
        let shared = if is_old { spec } else { &Value::Null };
        let version = |name, schema| Version {
            api: Api {
                group: text(&spec["group"]),
                version: name,
                kind: text(&spec["names"]["kind"]),
            },
            schema: present(schema)
                .or(present(&shared["validation"]))
                .map(|schema| &schema["openAPIV3Schema"]),
        };
        let of_item = |item: &'a Value| version(text(&item["name"]), &item["schema"]);
        match (items(&spec["versions"]), shared["version"].as_str()) {
            ([], Some(only)) => vec![version(only, &Value::Null)],
            (listed, _) => listed.iter().map(of_item).collect(),
        }
    }

    /// Why an API server would refuse it, schemas aside.
    pub fn problems(self) -> Vec<&'static str> {
        let (crd, spec, mut problems) = (&self.0.value, &self.0.value["spec"], Vec::new());
        let (group, is_old) = (text(&spec["group"]), crd["apiVersion"] == V1BETA1);
        if !is_old && crd["apiVersion"] != V1 {
            problems.push("apiVersion must be apiextensions.k8s.io/v1 or v1beta1");
        }
        if crd["metadata"]["name"] != format!("{}.{group}", text(&spec["names"]["plural"])) {
            problems.push("metadata.name must be spec.names.plural, a dot and spec.group");
        }
        if !group.contains('.') {
            problems.push("spec.group must be a domain with a dot");
        }
        if text(&spec["names"]["kind"]).is_empty() {
            problems.push("spec.names.kind is missing");
        }
        let scope = spec["scope"].as_str().or(is_old.then_some("Namespaced"));
        if !matches!(scope, Some("Namespaced" | "Cluster")) {
            problems.push("spec.scope must be Namespaced or Cluster");
        }
        let (versions, listed) = (self.versions(), items(&spec["versions"]));
        let distinct = BTreeSet::from_iter(versions.iter().map(|it| it.api.version));
        if versions.is_empty() {
            problems.push("spec.versions is missing");
        } else if distinct.len() < versions.len() || distinct.contains("") {
            problems.push("each of spec.versions needs a name of its own");
        }
        if !listed.is_empty() && listed.iter().filter(|it| it["storage"] == true).count() != 1 {
            problems.push("exactly one of spec.versions must have storage: true");
        }
        problems
    }
}
