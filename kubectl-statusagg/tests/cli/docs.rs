//! The examples in the manual are run, or at least parsed, and its links lead somewhere.

use std::{
    fs,
    path::{Path, PathBuf},
};

use clap::{Parser, error::ErrorKind};
use kubectl_statusagg::commands::Cli;
use regex::Regex;

use crate::common::{Ran, plugin};

const FROM_A_CHECKOUT: &str = "cargo run -q --bin kubectl-statusagg -- ";

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// Each page's path and text, with continued lines joined.
fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(root().join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let paths = docs.filter(|path| path.extension().is_some_and(|e| e == "md"));
    let read = |path: PathBuf| {
        (
            path.clone(),
            fs::read_to_string(path).unwrap().replace("\\\n", ""),
        )
    };
    paths.chain([root().join("README.md")]).map(read).collect()
}

/// The fenced blocks of a page, each with its language.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.split_once('\n'))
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

#[test]
fn every_example_on_files_prints_what_the_page_shows() {
    let time = Regex::new(r"\d{4}-\d\d-\d\dT[\d:]{8}Z").unwrap();
    let mut count = 0;
    for (path, page) in pages() {
        let sessions = blocks(&page).filter(|(language, _)| *language == "console");
        for example in
            sessions.flat_map(|(_, block)| block.strip_prefix("$ ").unwrap().split("\n$ "))
        {
            let (line, shown) = example.split_once('\n').unwrap_or((example, ""));
            let Some(arguments) = arguments(line).filter(|_| line.contains("--local")) else {
                continue;
            };
            let folder = if line.starts_with(FROM_A_CHECKOUT) {
                "."
            } else {
                "kubectl-statusagg/examples/fleet"
            };
            let ran = Ran::of(plugin().current_dir(root().join(folder)).args(arguments));

            let shown = regex::escape(time.replace_all(shown, "TIME").trim_end());
            let pattern = Regex::new(&format!("(?s)^{}$", shown.replace(r"\.\.\.", ".*"))).unwrap();
            let printed = [ran.stdout.clone(), ran.stdout.clone() + &ran.stderr];
            let matches =
                |text: &String| pattern.is_match(time.replace_all(text, "TIME").trim_end());
            assert!(
                printed.iter().any(matches),
                "{}: {line}\n{}{}",
                path.display(),
                ran.stdout,
                ran.stderr
            );
            count += 1;
        }
    }
    assert!(count >= 5, "only {count} examples were found");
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
