//! The Operator SDK scorecard's tests, run on a bundle's files with no cluster and no test image.
//!
//! `bundle` and `config` read the files and `live` talks to a cluster. The rest is pure.

mod bundle;
mod config;
mod crd;
mod csv;
mod csv_types;
mod examples;
pub mod live;
mod report;
mod status;
mod validation;

use std::path::PathBuf;

pub use bundle::Bundle;
pub use config::{TestSpec, configured_tests};
pub use report::{Format, Test, TestResult, render};

use crate::files::{self, Origin};

/// Input that no test can be run on. What is wrong inside a bundle is a test's result instead.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} is not a folder; to test a bundle image, unpack it first", .0.display())]
    NotAFolder(PathBuf),
    #[error("{} is not a bundle: it has neither manifests/ nor metadata/", .0.display())]
    NotABundle(PathBuf),
    #[error("{origin}: not a scorecard configuration: {problem}")]
    Config { origin: Origin, problem: String },
    #[error(transparent)]
    Input(#[from] files::Error),
}

/// One of the scorecard's own tests.
pub struct BuiltIn {
    pub name: &'static str,
    judge: fn(&Bundle, &mut TestResult),
}

static BUILT_IN: [BuiltIn; 6] = [
    BuiltIn {
        name: "basic-check-spec",
        judge: examples::check_spec,
    },
    BuiltIn {
        name: "olm-bundle-validation",
        judge: validation::validate_bundle,
    },
    BuiltIn {
        name: "olm-crds-have-validation",
        judge: examples::crds_have_validation,
    },
    BuiltIn {
        name: "olm-crds-have-resources",
        judge: examples::crds_have_resources,
    },
    BuiltIn {
        name: "olm-spec-descriptors",
        judge: examples::spec_descriptors,
    },
    BuiltIn {
        name: "olm-status-descriptors",
        judge: examples::status_descriptors,
    },
];

impl BuiltIn {
    /// The test that a configuration's entry names; `None` for one that needs its own image.
    pub fn of(spec: &TestSpec) -> Option<&'static Self> {
        let [program, name] = spec.entrypoint.as_slice() else {
            return None;
        };
        let is_scorecards = program.rsplit('/').next() == Some(config::PROGRAM);
        BUILT_IN
            .iter()
            .find(|test| is_scorecards && test.name == name)
    }

    pub fn run(&self, bundle: &Bundle) -> TestResult {
        let mut result = TestResult::new(self.name);
        (self.judge)(bundle, &mut result);
        result
    }
}
