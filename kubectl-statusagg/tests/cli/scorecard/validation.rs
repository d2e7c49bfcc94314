//! What `olm-bundle-validation` finds.

use super::*;

#[test]
fn bundle_validation_names_the_file_and_the_field() {
    let convert = "OwnNamespace, supported: true}\n  webhookdefinitions: [{conversionCRDs: [queues.example.com]}]";
    for (file, from, to, expected) in [
        (
            ANNOTATIONS,
            "registry+v1",
            "plain",
            "mediatype.v1 must be registry+v1",
        ),
        (
            ANNOTATIONS,
            "bundle.package",
            "bundle.pack",
            "package.v1 is missing",
        ),
        (ANNOTATIONS, "stable", "''", "channels.v1 is empty"),
        (
            ANNOTATIONS,
            "annotations:",
            "labels:",
            "no `annotations` found",
        ),
        (CSV, "displayName", "title", "spec.displayName is missing"),
        (
            CSV,
            "strategy: deployment",
            "",
            "spec.install.strategy is missing",
        ),
        (
            CSV,
            "queue-operator.v1",
            "Queue_Operator.v1",
            "must be a lowercase DNS name",
        ),
        (
            CSV,
            "version: 1.0.0",
            "version: v1",
            "is not a semantic version",
        ),
        (CSV, "1.30.0", "1.30", "spec.minKubeVersion 1.3 is not"),
        (
            CSV,
            "supported: true",
            "supported: false",
            "none of spec.installModes",
        ),
        (
            CSV,
            "OwnNamespace, supported: false}",
            convert,
            "only the install mode AllNamespaces",
        ),
        (
            CSV,
            "  annotations:",
            "  annotations:\n    olm.skiprange: <1.0.0",
            "must be spelled olm.skipRange",
        ),
        (
            CSV,
            "  install:",
            "  relatedImages: [{image: a b}]\n  install:",
            "relatedImages[0].image",
        ),
        (
            CSV,
            "name: queues.example.com",
            "name: queues.example.org",
            "no CRD in the bundle defines it",
        ),
        (
            CRD,
            "kind: Queue,",
            "kind: Topic,",
            "owns no version of this CRD",
        ),
        (
            CSV,
            "  annotations:",
            "  annotations:\n    certified: false",
            "metadata.annotations.certified: invalid type: boolean",
        ),
        (
            CSV,
            "          selector:",
            "          replicas: \"1\"\n          selector:",
            "deployments[0].spec.replicas: invalid type: string",
        ),
        (
            CSV,
            "  install:",
            "  keywords: a\n  install:",
            "spec.keywords must be a list",
        ),
        (
            CSV,
            "  install:",
            "  relatedImages: [{image: example.com/Queue:1}]\n  install:",
            "repository must be in lower case",
        ),
        (CRD, "plural: queues", "plural: qs", "metadata.name must be"),
        (
            CRD,
            "scope: Namespaced",
            "scope: Global",
            "spec.scope must be",
        ),
        (
            CRD,
            "storage: true",
            "storage: false",
            "exactly one of spec.versions",
        ),
    ] {
        let bundle = Bundle::new().edit(file, from, to);
        let errors =
            bundle.results(&["-l", "test=olm-bundle-validation-test"])[0]["errors"].clone();
        let name = file.rsplit('/').next().unwrap();
        let mut messages = errors
            .as_array()
            .expect(expected)
            .iter()
            .map(|error| error.as_str().unwrap());
        assert!(
            messages.any(|error| error.contains(name) && error.contains(expected)),
            "{errors} lacks {expected:?}"
        );
    }
}

#[test]
fn what_olm_takes_passes_bundle_validation() {
    let images = format!(
        "  keywords: [a, null]\n  relatedImages: [{{image: 'Example.com:5000/a__b/c:V1'}}, {{image: 'queue@sha256:{}'}}]\n  install:",
        "0f".repeat(32)
    );
    Bundle::new()
        .edit(CSV, "  install:", &images)
        .edit(
            CSV,
            "{name: operator,",
            "{name: operator, resources: {limits: {cpu: 1, memory: 1Gi}},",
        )
        .edit(
            CSV,
            "metadata: {labels:",
            "metadata: {creationTimestamp: null, labels:",
        )
        .assert_says("olm-bundle-validation", "state", "pass");
}

#[test]
fn a_file_that_olm_would_refuse_fails_bundle_validation() {
    let account =
        "{apiVersion: v1, kind: ServiceAccount, metadata: {name: queue-operator}}".to_owned();
    for (file, content, expected) in [
        (
            "manifests/again.yaml",
            Bundle::new().read(CRD),
            "is defined a second time",
        ),
        (
            "manifests/z.yaml",
            Bundle::new().read(CSV),
            "z.yaml:1: a second ClusterServiceVersion",
        ),
        (
            "manifests/account.yaml",
            account,
            "OLM creates the ServiceAccount",
        ),
        (
            "manifests/.DS_Store",
            String::new(),
            ".DS_Store: OLM allows no folder or hidden file",
        ),
        (
            "manifests/more/a.yaml",
            String::new(),
            "more: OLM allows no folder",
        ),
        (CSV, "# to do\n".to_owned(), "it holds no object"),
        (
            "metadata/dependencies.yaml",
            "dependencies: [{type: olm.gvk}]".to_owned(),
            "has no value.group",
        ),
    ] {
        Bundle::new()
            .write(file, content)
            .assert_says("olm-bundle-validation", "errors", expected);
    }
}

#[test]
fn manifests_that_do_not_fit_a_config_map_fail_bundle_validation() {
    let states = std::iter::successors(Some(1_u64), |n| {
        Some(n.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1))
    });
    let noise: String = states
        .take(250_000)
        .map(|n| format!("{:08x}", n >> 32))
        .collect();
    let with = |data: &str| {
        let map = format!(
            "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: a}}, data: {{a: x{data}}}}}"
        );
        Bundle::new().write("manifests/map.yaml", map)
    };
    with(&noise).assert_says("olm-bundle-validation", "errors", "OLM's limit is 1024");
    with(&"a".repeat(noise.len())).assert_says("olm-bundle-validation", "state", "pass");
}
