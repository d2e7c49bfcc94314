//! The examples in the manual are run, or at least parsed, and its links lead somewhere.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use clap::{Command, CommandFactory, Parser, error::ErrorKind};
use kubectl_statusagg::cmd::Cli;
use regex::Regex;
use walkdir::WalkDir;

use crate::common::{Ran, plugin};

const FROM_A_CHECKOUT: &str = "cargo run --bin kubectl-statusagg -- ";

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// A page's text, with continued lines joined.
fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap().replace("\\\n", "")
}

/// Each page's path and text.
fn pages() -> Vec<(PathBuf, String)> {
    let paths = WalkDir::new(root().join("docs"))
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.extension().is_some_and(|e| e == "md"))
        .chain([root().join("README.md")]);
    paths.map(|path| (path.clone(), read(&path))).collect()
}

/// The fenced blocks of a page, each with its language.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.split_once('\n'))
}

/// Each command in a page's `console` blocks, with the output that is shown for it.
fn examples(page: &str) -> impl Iterator<Item = (&str, &str)> {
    blocks(page)
        .filter(|(language, _)| *language == "console")
        .flat_map(|(_, block)| block.strip_prefix("$ ").unwrap().split("\n$ "))
        .map(|example| example.split_once('\n').unwrap_or((example, "")))
}

/// Whether the output is the one shown, in which `...` stands for any text and a time for any time.
fn is_shown(shown: &str, printed: &str) -> bool {
    let time = Regex::new(r"\d{4}-\d\d-\d\dT[\d:]{8}Z").unwrap();
    let shown = regex::escape(time.replace_all(shown, "TIME").trim_end());
    let pattern = Regex::new(&format!("(?s)^{}$", shown.replace(r"\.\.\.", ".*"))).unwrap();
    pattern.is_match(time.replace_all(printed, "TIME").trim_end())
}

/// The plugin's arguments in a shell line, up to a pipe, a redirection or a comment.
fn arguments(line: &str) -> Option<Vec<String>> {
    let line = line.trim_start().trim_start_matches("$ ");
    let rest = line
        .strip_prefix("kubectl statusagg ")
        .or(line.strip_prefix(FROM_A_CHECKOUT))?;
    let word = Regex::new(r#"(?:'[^']*'|"[^"]*"|\S)+"#).unwrap();
    let words = word.find_iter(rest).map(|word| word.as_str());
    let own = words.take_while(|word| !word.starts_with(['|', '>', '#', '&']));
    // A shell variable stands for its own name.
    Some(own.map(|word| word.replace(['\'', '"', '$'], "")).collect())
}

#[test]
fn every_command_line_parses() {
    let mut count = 0;
    for (path, page) in pages() {
        for arguments in blocks(&page)
            .flat_map(|(_, block)| block.lines())
            .filter_map(arguments)
        {
            let parsed = Cli::try_parse_from(["statusagg".to_owned()].into_iter().chain(arguments));
            let error = parsed
                .err()
                .filter(|error| error.kind() != ErrorKind::DisplayHelp);
            assert!(error.is_none(), "{}: {}", path.display(), error.unwrap());
            count += 1;
        }
    }
    assert!(count > 30, "only {count} command lines were found");
}

/// The examples at the end of a command's help, and of all below it.
fn help_examples(command: &Command) -> String {
    let own = command.get_after_long_help().or(command.get_after_help());
    let own = own.map(ToString::to_string).unwrap_or_default();
    own + "\n" + &String::from_iter(command.get_subcommands().map(help_examples))
}

#[test]
fn every_example_in_the_help_parses() {
    let examples = help_examples(&Cli::command());
    let lines = Vec::from_iter(examples.lines().filter_map(arguments));
    assert!(lines.len() > 30, "only {lines:?} were found");
    for line in lines {
        let parsed = Cli::try_parse_from(["statusagg".to_owned()].iter().chain(&line));
        assert!(parsed.is_ok(), "{line:?}: {}", parsed.err().unwrap());
    }
}

#[test]
fn every_example_on_files_prints_what_the_page_shows() {
    let mut count = 0;
    for (path, page) in pages() {
        let mut folder = "kubectl-statusagg/examples/fleet";
        for (line, shown) in examples(&page) {
            folder = line.strip_prefix("cd ").unwrap_or(folder);
            let Some(arguments) = arguments(line)
                .filter(|_| line.contains("--local") || line.contains(" status --member-file "))
            else {
                continue;
            };
            if line.starts_with(FROM_A_CHECKOUT) {
                folder = ".";
            }
            let ran = Ran::of(plugin().current_dir(root().join(folder)).args(arguments));
            let both = ran.stdout.clone() + &ran.stderr;
            assert!(
                is_shown(shown, &ran.stdout) || is_shown(shown, &both),
                "{}: {line}\n{both}",
                path.display()
            );
            count += 1;
        }
    }
    assert!(count >= 10, "only {count} examples were found");
}

#[test]
fn the_guide_to_rules_shows_the_rule_that_it_runs() {
    let guide = read(&root().join("docs/guides/write-a-rule.md"));
    assert!(guide.contains(include_str!("../../examples/queues/rule.yaml")));
}

/// The commands go to bash's standard input, so the shell that the demo opens reads the later ones.
#[test]
#[ignore = "builds the workspace, and starts API servers and Traefik"]
fn the_tutorial_prints_what_it_shows() {
    const STATUS: &str = "exit status of the example: ";
    let page = read(&root().join("docs/tutorial.md"));
    let examples = Vec::from_iter(examples(&page));
    assert!(examples.len() > 10, "only {examples:?} were found");
    let typed = examples
        .iter()
        .map(|(line, _)| format!("{line}\necho {STATUS}$?\n"));
    // What cargo sets for a test would make the tutorial's own cargo rebuild dependencies.
    let environment = env::vars().filter(|(name, _)| {
        !name.starts_with("CARGO_PKG_") && !name.starts_with("CARGO_MANIFEST_") && name != "OUT_DIR"
    });
    let printed = duct::cmd!("bash")
        .dir(root())
        .full_env(environment)
        .env("SHELL", "bash")
        .env("KUBECONFIG", "/nonexistent")
        .stdin_bytes(String::from_iter(typed))
        .stderr_to_stdout()
        .unchecked()
        .read()
        .unwrap();

    let mut rest = &*(printed + "\n");
    for (line, shown) in examples {
        let (output, after) = rest.split_once(STATUS).unwrap_or((rest, ""));
        assert!(
            is_shown(shown, output) && after.starts_with("0\n"),
            "$ {line}\n{rest}"
        );
        rest = &after[2..];
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let link = Regex::new(r"\]\(([^)#:]*)(?:#([^)]*))?\)").unwrap();
    let anchor = |heading: &str| -> String {
        let kept = heading.trim_start_matches('#').trim().chars();
        let kept = kept.filter(|c| c.is_alphanumeric() || " -_".contains(*c));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    for (path, page) in pages() {
        for found in link.captures_iter(&page) {
            let target = if found[1].is_empty() {
                path.clone()
            } else {
                path.with_file_name(&found[1])
            };
            let has_heading = |wanted: regex::Match<'_>| {
                let text = fs::read_to_string(&target).unwrap();
                text.lines()
                    .any(|line| line.starts_with('#') && anchor(line) == wanted.as_str())
            };
            assert!(
                target.exists() && found.get(2).is_none_or(has_heading),
                "{}: {}",
                path.display(),
                &found[0]
            );
        }
    }
}
