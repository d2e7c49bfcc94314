//! The manual's command references are clap's help, and this keeps them current.

use std::{env, fs, path::Path};

use clap::{Command, CommandFactory};
use kubectl_statusagg::cmd::Cli;
use similar::TextDiff;

const REGENERATE: &str =
    "STATUSAGG_UPDATE_DOCS=1 cargo test --workspace --test cli command_reference";

/// Most commands have the same flags under these headings, so each flag is described only once.
const SHARED_HEADINGS: [&str; 3] = ["Objects", "Members", "Clusters"];

/// The help of a command and of all below it. Each is rendered apart from its parent, so that the
/// global flags are not repeated.
fn sections(command: &Command, name: &str, described: &mut Vec<String>) -> String {
    let mut repeated = Vec::new();
    let mut command = command.clone().mut_args(|arg| {
        let heading = arg.get_help_heading().unwrap_or_default();
        let arg = match arg.get_long() {
            Some(long) if SHARED_HEADINGS.contains(&heading) && !arg.is_hide_set() => {
                let description = format!("{long} {:?}", arg.get_help());
                if described.contains(&description) {
                    repeated.push(format!("`--{long}`"));
                    return arg.hide(true);
                }
                described.push(description);
                arg
            }
            _ => arg,
        };
        arg.hide_env_values(true)
    });
    command = command
        .bin_name(name)
        .term_width(100)
        .disable_help_flag(true);
    let help = command.clone().render_long_help().to_string();
    let help = Vec::from_iter(help.lines().map(str::trim_end)).join("\n");
    let mut text = format!("\n## {name}\n\n```text\n{help}\n```\n");
    if !repeated.is_empty() {
        text += &format!("\nIt also takes, as above: {}.\n", repeated.join(", "));
    }
    for below in command.get_subcommands().filter(|it| !it.is_hide_set()) {
        text += &sections(below, &format!("{name} {}", below.get_name()), described);
    }
    text
}

fn assert_current(page: &str, command: &Command, name: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(page);
    let wanted = format!(
        "<!-- Generated from --help. To regenerate: {REGENERATE} -->\n\n# Commands of `{name}`\n{}",
        sections(command, name, &mut Vec::new())
    );
    if env::var_os("STATUSAGG_UPDATE_DOCS").is_some() {
        fs::write(&path, &wanted).unwrap();
    }
    let stored = fs::read_to_string(&path).unwrap();
    assert!(
        stored == wanted,
        "{page} is out of date. Run: {REGENERATE}\n{}",
        TextDiff::from_lines(&stored, &wanted).unified_diff()
    );
}

#[test]
fn the_plugins_reference_is_current() {
    assert_current(
        "../docs/reference/commands.md",
        &Cli::command(),
        "kubectl statusagg",
    );
}

#[test]
fn the_suites_reference_is_current() {
    assert_current(
        "../docs/reference/conformance-commands.md",
        &statusagg_conformance::cli::command(),
        "statusagg-conformance",
    );
}
