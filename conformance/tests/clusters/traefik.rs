//! The suite `controller`, against a real Gateway controller.

use statusagg_conformance::process::find_program;

use crate::common::{Folder, Ran};
use crate::states;

#[test]
#[ignore = "needs traefik and kubectl on PATH"]
fn traefik_passes_the_controller_suite() {
    assert!(find_program("traefik").is_some(), "traefik is not on PATH");
    let port = fastrand::u16(10_000..20_000).to_string();
    let folder = Folder::new();
    let mut command = folder.command(&format!("run --provider local -l suite=controller --set gatewayClass=edge --set port={port} --timeout 2m -o json"));
    command.args([
        "--setup",
        concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/lib/start-traefik"),
    ]);
    let ran = Ran::of(command.env("TRAEFIK_PORT", port)).exits(0);
    assert!(states(&ran).len() >= 10);
}
