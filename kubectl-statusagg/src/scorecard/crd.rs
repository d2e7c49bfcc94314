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
        let shared = if self.0.value["apiVersion"] == V1BETA1 {
            spec
        } else {
            &Value::Null
        };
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
        match items(&spec["versions"]) {
            [] => shared["version"]
                .as_str()
                .map(|name| version(name, &Value::Null))
                .into_iter()
                .collect(),
            listed => listed
                .iter()
                .map(|item| version(text(&item["name"]), &item["schema"]))
                .collect(),
        }
    }

    /// Why an API server would refuse it, schemas aside.
    pub fn problems(self) -> impl Iterator<Item = String> {
        let (crd, spec) = (&self.0.value, &self.0.value["spec"]);
        let is_old = crd["apiVersion"] == V1BETA1;
        let full_name = format!(
            "{}.{}",
            text(&spec["names"]["plural"]),
            text(&spec["group"])
        );
        let versions = self.versions();
        let distinct: BTreeSet<_> = versions.iter().map(|version| version.api.version).collect();
        let listed = items(&spec["versions"]);
        let stored = listed
            .iter()
            .filter(|version| version["storage"] == true)
            .count();
        let scope = spec["scope"].as_str().or(is_old.then_some("Namespaced"));
        let requirements = [
            (
                is_old || crd["apiVersion"] == V1,
                "apiVersion must be apiextensions.k8s.io/v1 or v1beta1",
            ),
            (
                crd["metadata"]["name"] == full_name,
                "metadata.name must be spec.names.plural, a dot and spec.group",
            ),
            (
                text(&spec["group"]).contains('.'),
                "spec.group must be a domain with a dot",
            ),
            (
                !text(&spec["names"]["kind"]).is_empty(),
                "spec.names.kind is missing",
            ),
            (
                matches!(scope, Some("Namespaced" | "Cluster")),
                "spec.scope must be Namespaced or Cluster",
            ),
            (!versions.is_empty(), "spec.versions is missing"),
            (
                distinct.len() == versions.len() && !distinct.contains(""),
                "each of spec.versions needs a name of its own",
            ),
            (
                listed.is_empty() || stored == 1,
                "exactly one of spec.versions must have storage: true",
            ),
        ];
        let unmet = requirements.into_iter().filter(|(met, _)| !met);
        unmet.map(move |(_, problem)| format!("{}: {problem}", self.0.origin.file))
    }
}
