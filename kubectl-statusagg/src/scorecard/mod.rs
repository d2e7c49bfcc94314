//! The Operator SDK scorecard's tests, run on a bundle's files with no cluster and no test image.
//!
//! `bundle` and `config` read the files and `live` talks to a cluster. The rest is pure.

mod bundle;
mod config;
mod crd;
mod csv;
mod examples;
pub mod live;
mod report;
mod status;
mod validation;

pub use bundle::Bundle;
pub use config::{TestSpec, configured_tests};
pub use report::{Format, Test, TestResult, render};

type Judge = fn(&Bundle, &mut TestResult);

const BUILT_IN: [(&str, Judge); 6] = [
    ("basic-check-spec", examples::check_spec),
    ("olm-bundle-validation", validation::validate_bundle),
    ("olm-crds-have-validation", examples::crds_have_validation),
    ("olm-crds-have-resources", examples::crds_have_resources),
    ("olm-spec-descriptors", examples::spec_descriptors),
    ("olm-status-descriptors", examples::status_descriptors),
];

/// The scorecard's own test that a configuration's entry names; `None` for one that needs its own image.
pub fn built_in(spec: &TestSpec) -> Option<impl Fn(&Bundle) -> TestResult + use<>> {
    let [program, wanted] = spec.entrypoint.as_slice() else {
        return None;
    };
    let is_scorecards = program.rsplit('/').next() == Some(config::PROGRAM);
    let (name, judge) = BUILT_IN
        .into_iter()
        .find(|it| is_scorecards && it.0 == wanted)?;
    Some(move |bundle: &Bundle| {
        let mut result = TestResult::new(name);
        judge(bundle, &mut result);
        result
    })
}
