//! Every command's help names the plugin as people type it, and has examples that work.

use clap::{Command, CommandFactory};
use kubectl_statusagg::cmd::Cli;

use crate::run;

/// `manifests rbac`, and so on; the root is empty.
fn paths(command: &Command, path: &str) -> Vec<String> {
    let shown = command
        .get_subcommands()
        .filter(|command| !command.is_hide_set());
    let below =
        shown.flat_map(|command| paths(command, format!("{path} {}", command.get_name()).trim()));
    std::iter::once(path.to_owned()).chain(below).collect()
}

/// The plugin's own words in each example, without the shell around them.
fn examples(help: &str) -> Vec<Vec<String>> {
    let text = help
        .split_once("Examples:")
        .unwrap_or_default()
        .1
        .replace("\\\n", "");
    let lines = text.lines().filter(|line| !line.trim().starts_with('#'));
    let commands = lines.filter_map(|line| {
        Some(
            line.split_once("kubectl statusagg ")?
                .1
                .trim_end_matches(')'),
        )
    });
    let is_ours = |word: &String| !["|", "||", "&&", ">", "<", "&"].contains(&word.as_str());
    commands
        .map(|line| {
            shlex::split(line)
                .expect(line)
                .into_iter()
                .take_while(is_ours)
                .collect()
        })
        .collect()
}

#[test]
fn every_command_has_examples_of_itself_that_parse() {
    let paths = paths(&Cli::command(), "");
    assert!(paths.contains(&"manifests rbac".to_owned()));
    for path in paths {
        let help = run(&format!("{path} --help"))
            .exits(0)
            .prints(&format!("Usage: kubectl statusagg {path}"));
        let examples = examples(&help.stdout);
        assert!(
            examples
                .iter()
                .any(|words| words.join(" ").starts_with(&path)),
            "`{path}` has no example"
        );
        for words in examples {
            if let Err(error) = Cli::command()
                .no_binary_name(true)
                .try_get_matches_from(&words)
            {
                panic!("{words:?}, in the help of `{path}`: {error}");
            }
        }
    }
}

#[test]
fn usage_errors_and_the_version_say_kubectl_statusagg() {
    run("aggregate --no-such-flag")
        .exits(2)
        .says("Usage: kubectl statusagg aggregate");
    run("--version").exits(0).prints("kubectl statusagg ");
}

#[test]
fn the_short_help_has_the_flags_that_most_people_need() {
    let short = run("wait -h")
        .exits(0)
        .prints("--members")
        .prints("--fail-fast");
    assert!(!short.stdout.contains("--member-timeout") && !short.stdout.contains("--as-group"));
    run("wait --help")
        .prints("--member-timeout")
        .prints("--as-group");
}
