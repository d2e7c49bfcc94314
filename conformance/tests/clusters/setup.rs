//! `--crds` and `--setup`, and what is kept of them when a run fails.

use crate::common::{Folder, scenario};
use crate::{run_on_shared, shared};

fn crd(plural: &str, scope: &str) -> String {
    format!(
        "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {{name: {plural}.kustomize.example.com}}
spec:
  group: kustomize.example.com
  scope: {scope}
  names: {{kind: K{plural}, plural: {plural}}}
  versions: [{{name: v1, served: true, storage: true, schema: {{openAPIV3Schema: {{type: object}}}}}}]
"
    )
}

fn patch(plural: &str, label: &str) -> String {
    format!(
        "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n\
         metadata: {{name: {plural}.kustomize.example.com, labels: {{{label}: patched}}}}\n"
    )
}

/// The layout that kubebuilder gives an operator, with one patch in use and one not.
fn project(plural: &str, scope: &str) -> Folder {
    let folder = Folder::new();
    folder.write("case.yaml", scenario("\n  steps: [{script: 'true'}]"));
    folder.write("config/crd/bases/listed.yaml", crd(plural, scope));
    folder.write("config/crd/patches/used.yaml", patch(plural, "used"));
    folder.write("config/crd/patches/unused.yaml", patch(plural, "unused"));
    folder.write(
        "config/crd/kustomization.yaml",
        "resources: [bases/listed.yaml]\npatches: [{path: patches/used.yaml}]\n",
    );
    folder
}

#[test]
fn a_kustomization_decides_which_crds_and_patches_count() {
    let folder = project("gears", "Namespaced");
    folder.write("config/crd/bases/unlisted.yaml", crd("cogs", "Namespaced"));
    run_on_shared(&folder, "case.yaml --crds config/crd").exits(0);
    let find = |plural| {
        shared()
            .object("", &format!("crd/{plural}.kustomize.example.com"))
            .unwrap()
            .find()
            .unwrap()
    };
    assert_eq!(
        find("gears").unwrap()["metadata"]["labels"],
        serde_json::json!({"used": "patched"})
    );
    assert_eq!(find("cogs"), None);

    // Below a folder that has none itself, patches are only passed over.
    run_on_shared(&project("springs", "Namespaced"), "case.yaml --crds config").exits(0);
    assert!(find("springs").is_some());
}

#[test]
fn a_refusal_names_the_file() {
    let folder = project("bolts", "Galactic");
    run_on_shared(&folder, "case.yaml --crds config/crd")
        .exits(1)
        .says("bolts.kustomize.example.com in config/crd/bases/listed.yaml: ");
    std::fs::remove_file(folder.path().join("config/crd/patches/used.yaml")).unwrap();
    run_on_shared(&folder, "case.yaml --crds config/crd")
        .exits(2)
        .says("config/crd/kustomization.yaml: `kubectl kustomize` failed")
        .says("used.yaml");
}

#[test]
fn a_setup_that_fails_shows_its_output_and_still_writes_junit() {
    let folder = Folder::new();
    folder.script(
        "setup",
        "echo first; seq 100; echo no '<chart>' found; exit 7",
    );
    folder.write("case.yaml", scenario("\n  steps: [{sleep: 0s}]"));
    let ran = run_on_shared(
        &folder,
        "case.yaml --setup setup -o junit --artifacts saved",
    )
    .exits(1)
    .says("no <chart> found\nexit status: 7");
    for part in [
        r#"<testcase name="setup""#,
        r#"errors="1""#,
        "no &lt;chart&gt; found",
        "</testsuites>",
    ] {
        assert!(ran.stdout.contains(part), "{part} is not in {}", ran.stdout);
    }
    assert!(folder.read("saved/setup-hub.log").starts_with("first\n1\n"));
}

#[test]
fn a_failed_run_keeps_what_the_setup_and_a_script_left_running_have_printed() {
    let folder = Folder::new();
    let server = |name| {
        format!("(until [ -e go ]; do sleep 0.1; done; echo {name} panicked; touch {name}) &")
    };
    folder.script("setup", &server("operator"));
    let starts = scenario(&format!(
        "\n  steps: [{{script: {{keepRunning: true, command: '{}'}}}}]",
        server("successor")
    ));
    folder.write("cases/a.yaml", starts.replace("name: case", "name: starts"));
    let fails = "touch go; until [ -e operator ] && [ -e successor ]; do sleep 0.1; done; exit 1";
    folder.write(
        "cases/b.yaml",
        scenario(&format!("\n  steps: [{{script: '{fails}'}}]")),
    );
    run_on_shared(&folder, "cases --jobs 1 --setup setup --artifacts saved --report junit=junit.xml --report markdown=out/summary.md")
        .exits(1)
        .says("--- setup-hub\noperator panicked\n--- starts-step-1\nsuccessor panicked");
    assert_eq!(folder.read("saved/setup-hub.log"), "operator panicked\n");
    assert_eq!(
        folder.read("saved/starts-step-1.log"),
        "successor panicked\n"
    );
    for report in ["junit.xml", "out/summary.md"] {
        assert!(
            folder.read(report).contains("operator panicked"),
            "{report}"
        );
    }
}
