//! The command line, on files. No cluster is needed.

#![allow(clippy::unwrap_used)]

mod aggregate;
mod argo_cd_cases;
mod bad_input;
mod basis;
mod check;
mod command_reference;
#[path = "../common/mod.rs"]
mod common;
mod completion;
mod deploy;
mod docs;
mod escapes;
mod fleets;
mod foreign_checks;
mod gitops;
mod help;
mod lint;
mod packaging;
mod purity;
mod released;
mod releases;
mod rules;
mod scorecard;
mod selection;
mod stored_rules;
mod strict_schemas;
mod upstream_statuses;
mod verdicts;
mod view;
mod workloads;

use std::fs;

use common::{Ran, plugin};

/// Runs the plugin in the crate's folder, with arguments split at spaces.
fn run(arguments: &str) -> Ran {
    Ran::of(plugin().args(arguments.split_whitespace()))
}

/// The CRD of a kind in `example.com` whose status has this schema.
fn crd(kind: &str, status: &str) -> String {
    crd_with_properties(kind, &format!("status: {status}"))
}

fn crd_with_properties(kind: &str, properties: &str) -> String {
    let plural = format!("{}s", kind.to_lowercase());
    format!(
        "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {{name: {plural}.example.com}}
spec:
  group: example.com
  names: {{kind: {kind}, plural: {plural}}}
  versions:
  - name: v1
    subresources: {{status: {{}}}}
    schema: {{openAPIV3Schema: {{type: object, properties: {{{properties}}}}}}}"
    )
}

/// A scratch folder to run the plugin in.
struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, content) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        Self(folder)
    }

    fn run(&self, arguments: &str) -> Ran {
        Ran::of(
            plugin()
                .current_dir(self.0.path())
                .args(arguments.split_whitespace()),
        )
    }
}

#[test]
fn version_prints_the_crates_version() {
    run("version")
        .exits(0)
        .prints(concat!("kubectl statusagg v", env!("CARGO_PKG_VERSION")));
}

#[test]
fn a_missing_file_is_named() {
    Folder::with(&[])
        .run("init --local -f hub.yaml")
        .exits(2)
        .says("hub.yaml");
}
