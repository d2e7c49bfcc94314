//! `scripts/package manifest`, against the rules by which krew validates a plugin.

use std::{fs, process::Command};

use serde_json::json;

use crate::{
    Folder,
    common::{Ran, yaml},
};

const VERSION: &str = concat!("v", env!("CARGO_PKG_VERSION"));

fn manifest(dist: &Folder, url: &str) -> Ran {
    let mut script = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/package"));
    Ran::of(script.env("DIST", dist.0.path()).args(["manifest", url]))
}

#[test]
fn the_krew_manifest_has_one_valid_platform_for_each_archive_of_this_version() {
    let name = |platform: &str| format!("kubectl-statusagg_{VERSION}_{platform}.tar.gz");
    let dist = Folder::with(&[
        (&name("darwin_arm64"), "abc"),
        (&name("windows_amd64"), ""),
        (
            &format!("statusagg-conformance_{VERSION}_darwin_arm64.tar.gz"),
            "abc",
        ),
        (
            "kubectl-statusagg_v0.0.1_darwin_arm64.tar.gz",
            "an older release",
        ),
    ]);
    manifest(&dist, "https://git.example/statusagg/").exits(0);

    let sums = fs::read_to_string(dist.0.path().join("SHA256SUMS")).unwrap();
    assert!(
        sums.contains(&format!(
            "f20015ad  statusagg-conformance_{VERSION}_darwin_arm64.tar.gz\n"
        )),
        "{sums}"
    );

    let plugin = yaml(&fs::read_to_string(dist.0.path().join("statusagg.yaml")).unwrap());
    assert_eq!(
        plugin["apiVersion"],
        "krew.googlecontainertools.github.com/v1alpha2"
    );
    assert_eq!(plugin["kind"], "Plugin");
    assert_eq!(plugin["metadata"], json!({"name": "statusagg"}));
    assert_eq!(plugin["spec"]["version"], VERSION);
    assert_eq!(
        plugin["spec"]["shortDescription"]
            .as_str()
            .unwrap()
            .split('\n')
            .count(),
        1
    );
    let uri = |platform: &str| {
        format!(
            "https://git.example/statusagg/releases/download/{VERSION}/{}",
            name(platform)
        )
    };
    assert_eq!(
        plugin["spec"]["platforms"],
        json!([
            {
                "selector": {"matchLabels": {"os": "darwin", "arch": "arm64"}},
                "uri": uri("darwin_arm64"),
                "sha256": "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
                "bin": "kubectl-statusagg",
            },
            {
                "selector": {"matchLabels": {"os": "windows", "arch": "amd64"}},
                "uri": uri("windows_amd64"),
                "sha256": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
                "bin": "kubectl-statusagg.exe",
            },
        ])
    );
}

#[test]
fn a_manifest_needs_a_url_and_an_archive() {
    manifest(&Folder::with(&[]), "statusagg")
        .exits(2)
        .says("https://");
    manifest(&Folder::with(&[]), "https://git.example/statusagg")
        .exits(2)
        .says("no archive");
}
