//! The suite `controller`, against a real Gateway controller. docs/reference/accuracy.md explains each fault.

use std::collections::BTreeSet;

use statusagg_conformance::process::find_program;

use crate::common::{Folder, Ran};
use crate::{names_in_state, require_plugin, results};

const FAILS: [&str; 4] = [
    "gateway-keeps-other-writers-conditions",
    "httproute-keeps-other-writers-conditions",
    "invalid-listeners-pass-check",
    "listener-reports-an-unsupported-protocol",
];
const WARNS: [&str; 5] = [
    "gateway-rejects-missing-parameters",
    "gateway-with-one-valid-listener-is-accepted",
    "gatewayclass-passes-check",
    "httproute-drops-the-entry-of-a-former-parent",
    "httproute-is-not-accepted-by-a-deleted-gateway",
];

#[test]
#[ignore = "needs traefik and kubectl on PATH"]
fn traefik_has_exactly_the_known_faults() {
    assert!(find_program("traefik").is_some(), "traefik is not on PATH");
    require_plugin();
    let port = fastrand::u16(10_000..20_000);
    let folder = Folder::new();
    let mut command = folder.command(&format!(
        "run --provider local --suite controller --timeout 75s --set settle=30s -o json --set gatewayClass=edge \
         --set port={port} --set httpsPort={} --set tlsPort={}",
        port + 1,
        port + 2
    ));
    command.args([
        "--setup",
        concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/lib/start-traefik"),
    ]);
    let ran = Ran::of(command.env("TRAEFIK_PORT", port.to_string())).exits(1);

    let results = results(&ran);
    let warned = results
        .iter()
        .filter(|result| result["suggestions"].is_array());
    let warned: BTreeSet<_> = warned
        .map(|result| result["name"].as_str().unwrap())
        .collect();
    let failed = BTreeSet::from_iter(names_in_state(&ran, "fail"));
    assert_eq!(Vec::from_iter(failed), FAILS, "{}", ran.stderr);
    assert_eq!(Vec::from_iter(warned), WARNS, "{}", ran.stderr);
    ran.says("55 passed, 4 failed, 0 with errors, 43 skipped");
}
