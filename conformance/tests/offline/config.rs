//! The configuration file: each mistake is one error with its line, before any cluster starts.

use crate::common::{Folder, scenario};

const FILE: &str = "statusagg-conformance.yaml";
const VALID: &str = "\
apiVersion: statusagg.io/v1alpha1
kind: ConformanceConfig
suites: [operator]
provider: existing
crds: [config/crd/bases]
set: {settle: 1s}
samples:
- name: cache
  file: config/samples/shop_v1_cache.yaml
  edit: {spec: {size: 2}}
  ready: Available
knownFailures:
- scenarios: [operator-keeps-status]
  sample: cache
  reason: It wipes it.
";

#[track_caller]
fn assert_one_error(folder: &Folder, args: &str, start: &str) {
    let ran = folder.run(args).exits(2);
    let is_one = ran.stderr.lines().count() == 1;
    assert!(
        is_one && ran.stderr.starts_with(&format!("error: {start}")),
        "{}",
        ran.stderr
    );
}

#[test]
fn a_mistake_in_the_file_names_its_line() {
    let folder = Folder::shop();
    for (old, new, error) in [
        (
            "v1alpha1",
            "v2",
            "1: apiVersion: unknown value `statusagg.io/v2`",
        ),
        (
            "ConformanceConfig",
            "Scenario",
            "1: it must start with `apiVersion",
        ),
        (
            "suites:",
            "suite:",
            "3: suite: unknown field `suite`; did you mean `suites`?",
        ),
        (
            "[operator]",
            "[operater]",
            "3: suites[0]: unknown suite `operater`; did you mean `operator`?",
        ),
        (
            "existing",
            "lokal",
            "4: provider: unknown value `lokal`; did you mean `local`?",
        ),
        (
            "crd/bases",
            "gone",
            "5: crds[0]: there is no file or folder config/gone",
        ),
        (
            "crd/bases",
            "samples/shop_v1_cache.yaml",
            "5: crds[0]: config/samples/shop_v1_cache.yaml holds no Custom",
        ),
        (
            "settle: 1s",
            "setle: 1s",
            "6: set.setle: no such variable; did you mean `settle`?",
        ),
        (
            "settle: 1s",
            "settle: 1",
            "6: set.settle: `1` is not a length of time",
        ),
        (
            "set: {settle: 1s}",
            "features: [HttpRoute]",
            "6: features[0]: unknown feature `HttpRoute`; did you mean `HTTPRoute`?",
        ),
        (
            "name: cache",
            "name: My Cache",
            "8: samples[0].name: each sample needs a name of its own",
        ),
        (
            "v1_cache",
            "v1_gone",
            "9: samples[0].file: there is no file",
        ),
        (
            "size: 2",
            "sise: 2",
            "10: samples[0].edit: spec: unknown field `sise`; did you mean `size`?",
        ),
        (
            "size: 2",
            "size: 1",
            "10: samples[0].edit: it changes nothing in Cache/cache-sample",
        ),
        (
            "Available",
            "status.phse=Up",
            "11: samples[0].ready: status: unknown field `phse`",
        ),
        (
            "Available",
            r#"status.phase="Up""#,
            "11: samples[0].ready: write `status.phase=\"Up\"` without quotes",
        ),
        (
            "ready: Available",
            "dependency: secret/key",
            "11: samples[0].dependency: no object that comes with",
        ),
        (
            "keeps-status",
            "keeps-state",
            "13: knownFailures[0].scenarios[0]: unknown scenario `operator-keeps-state`; did you mean",
        ),
        (
            "[operator-keeps-status]",
            "[]",
            "13: knownFailures[0].scenarios: name at least one scenario",
        ),
        (
            "sample: cache",
            "sample: cash",
            "14: knownFailures[0].sample: unknown sample `cash`",
        ),
        (
            "It wipes it.",
            "' '",
            "15: knownFailures[0].reason: say why they fail",
        ),
    ] {
        folder.write(FILE, VALID.replace(old, new));
        for command in ["validate", "run"] {
            assert_one_error(
                &folder,
                &format!("{command} --config {FILE}"),
                &format!("{FILE}:{error}"),
            );
        }
    }
}

#[test]
fn the_suite_operator_needs_a_sample() {
    let folder = Folder::shop();
    folder.write(FILE, &VALID[..VALID.find("- name").unwrap()]);
    let error = format!("{FILE}:7: samples: the suite operator needs at least one sample");
    assert_one_error(&folder, &format!("run --config {FILE}"), &error);
}

#[test]
fn a_mistake_in_a_flag_or_a_scenario_is_one_error() {
    let folder = Folder::shop();
    folder.write(FILE, VALID);
    folder.write(
        "case.yaml",
        scenario("\n  features: [HttpRoute]\n  steps: [{script: 'true'}]"),
    );
    for (args, error) in [
        (
            "-c statusagg-conformance.yaml --set edit=size=2",
            "--set edit: `size=2` is not a merge patch",
        ),
        (
            "--suite operator --set cr=gone.yaml",
            "--set cr: `gone.yaml` is not a file",
        ),
        (
            "--suite operator",
            "(built in) scenarios/operator/conditions.yaml: it needs --set cr=VALUE",
        ),
        (
            "--suite controller --set gatewayClass=a --set port=http",
            "--set port: `http` is not a port",
        ),
        (
            "--suite controller --set gatewayClass=a --features UDPRoutes",
            "--features: unknown feature `UDPRoutes`; did you mean `UDPRoute`?",
        ),
        (
            "case.yaml",
            "case.yaml:5: spec.features: unknown feature `HttpRoute`",
        ),
        (
            "case.yaml --record-known-failures",
            "--record-known-failures needs --config FILE",
        ),
    ] {
        assert_one_error(&folder, &format!("run --provider existing {args}"), error);
    }
}

#[test]
fn paths_are_relative_to_the_file_however_it_was_saved_and_flags_override_it() {
    let folder = Folder::shop();
    let text = format!(
        "\u{feff}{}",
        VALID.replace("config/", "../config/").replace('\n', "\r\n")
    );
    let utf16 = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [text.into_bytes(), utf16] {
        folder.write("hack/ours.yaml", bytes);
        let ran = folder.run("validate -c hack/ours.yaml").exits(0);
        assert_eq!(ran.stdout.matches(" (cache) is valid\n").count(), 18);
    }
    folder.replace("config/samples/shop_v1_cache.yaml", "size: 1", "size: 2");
    folder.run("validate -c hack/ours.yaml").exits(2);
    folder
        .run(r#"validate -c hack/ours.yaml --set edit={"spec":{"size":3}}"#)
        .exits(0);
}

#[test]
fn the_schema_and_the_manual_have_every_field() {
    let schema = Folder::new().run("schema config").exits(0).json();
    assert_eq!(schema["additionalProperties"], false);
    assert_eq!(
        schema["required"],
        serde_json::json!(["apiVersion", "kind"])
    );
    let page = include_str!("../../../docs/reference/conformance-file.md");
    let top = &schema["properties"];
    for fields in [
        top,
        &top["samples"]["items"]["properties"],
        &top["knownFailures"]["items"]["properties"],
    ] {
        for name in fields.as_object().unwrap().keys() {
            assert!(page.contains(&format!("`{name}`")), "{name}");
        }
    }
}
