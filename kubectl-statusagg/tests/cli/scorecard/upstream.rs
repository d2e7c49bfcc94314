//! The Operator SDK's own bundles.

use super::*;

fn bundle(name: &str) -> Bundle {
    Bundle::copy_of(&upstream("bundles").join(name))
}

#[test]
#[ignore = "needs STATUSAGG_UPSTREAM"]
fn the_operator_sdks_bundles_pass() {
    for name in ["memcached-go", "scorecard-testdata"] {
        assert_eq!(
            bundle(name).states(),
            "pass pass pass pass pass pass",
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs STATUSAGG_UPSTREAM"]
fn without_status_descriptors_the_test_data_fails_that_test_alone() {
    let bundle = bundle("scorecard-testdata");
    let file = "manifests/memcached-operator.clusterserviceversion.yaml";
    let mut csv = kubectl_statusagg::files::read(&bundle.path(file))
        .unwrap()
        .remove(0)
        .value;
    let owned = csv["spec"]["customresourcedefinitions"]["owned"][0]
        .as_object_mut()
        .unwrap();
    owned.remove("statusDescriptors").unwrap();
    assert_eq!(
        bundle.write(file, csv.to_string()).states(),
        "pass pass pass pass pass fail"
    );
}
