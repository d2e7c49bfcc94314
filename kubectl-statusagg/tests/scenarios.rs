//! Every scenario of the default suites as a test of its own, and two tests that the scenarios can fail.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use statusagg_conformance::harness::{self, Failed, Suite};
use statusagg_conformance::runner::{Outcome, Plugin, Settings, Verdict};
use statusagg_conformance::scenario::Scenario;

const PLUGIN: &str = env!("CARGO_BIN_EXE_kubectl-statusagg");

fn main() -> ExitCode {
    harness::main(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("../scenarios"),
        Path::new(PLUGIN),
        &[
            (
                "a_plugin_that_does_nothing_fails_every_scenario",
                a_plugin_that_does_nothing_fails_every_scenario,
            ),
            (
                "copying_the_first_member_fails_at_least_ten",
                copying_the_first_member_fails_at_least_ten,
            ),
        ],
    )
}

fn a_plugin_that_does_nothing_fails_every_scenario(suite: &Suite) -> Result<(), Failed> {
    let outcomes = run_with(suite, "exit 0", Scenario::runs_plugin)?;
    let fooled = outcomes
        .iter()
        .filter(|outcome| matches!(outcome.verdict, Verdict::Pass | Verdict::Error(_)));
    let fooled: Vec<_> = fooled
        .map(|outcome| (&outcome.title.name, &outcome.verdict))
        .collect();
    assert!(fooled.is_empty(), "these did not fail: {fooled:#?}");
    assert!(failures(&outcomes) >= 40);
    Ok(())
}

fn copying_the_first_member_fails_at_least_ten(suite: &Suite) -> Result<(), Failed> {
    let script =
        format!(r#"[ "$1" = aggregate ] && set -- "$@" --strategy first; exec '{PLUGIN}' "$@""#);
    let mut outcomes = run_with(suite, &script, |scenario| {
        matches!(scenario.title.suite(), Some("routes" | "policies"))
    })?;
    // Only a wrong value on the hub counts, not a plugin that refused the flag.
    outcomes.retain(|outcome| {
        outcome
            .verdict
            .failure()
            .is_some_and(|failure| failure.summary.contains("(expect)"))
    });
    assert!(
        failures(&outcomes) >= 10,
        "only {} failed",
        failures(&outcomes)
    );
    Ok(())
}

/// Runs some scenarios with a shell script in the plugin's place.
fn run_with(
    suite: &Suite,
    script: &str,
    wanted: fn(&Scenario) -> bool,
) -> Result<Vec<Outcome>, Failed> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("plugin");
    std::fs::write(&path, format!("#!/bin/sh\n{script}\n"))?;
    std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o755))?;
    // The script has ended by the time anything is expected, so there is nothing to wait for.
    let settings = Settings {
        plugin: Some(Plugin::find(Some(&path))?),
        timeout: Duration::ZERO,
        ..Settings::default()
    };
    suite
        .scenarios()?
        .into_iter()
        .filter(wanted)
        .map(|scenario| suite.run(&scenario, &settings))
        .collect()
}

fn failures(outcomes: &[Outcome]) -> usize {
    outcomes
        .iter()
        .filter(|outcome| matches!(outcome.verdict, Verdict::Fail(_)))
        .count()
}
