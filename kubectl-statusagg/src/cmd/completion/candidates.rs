//! Completing a command line, in the protocol that kubectl speaks with its plugins.
//!
//! [`Line`] works out what is being typed, and `lookup` asks the kubeconfig or the hub.

use std::fmt;

use clap::{Arg, Command, ValueHint};

use super::{
    line::{Line, Slot},
    lookup::Lookup,
};
use crate::{api::text, check::catalog};

/// What the shell should offer.
#[derive(Debug)]
pub enum Answer {
    /// Each with its description, which may be empty.
    Words(Vec<(String, String)>),
    Files,
}

/// Completes the last of `words`, which are those after the plugin's name.
pub async fn complete(mut root: Command, words: &[String]) -> Answer {
    root.build();
    let line = Line::read(&root, words);
    let lookup = Lookup::new(&line.connection_flags(), line.has("local"));
    let mut candidates = match line.slot {
        Slot::Flag => flags(line.command),
        Slot::Value(arg) if is_path(arg) => return Answer::Files,
        Slot::Value(arg) => values(arg, &line, &lookup).await,
        Slot::Command => {
            let commands = line
                .command
                .get_subcommands()
                .filter(|command| !command.is_hide_set());
            commands
                .map(|command| described(command.get_name(), command.get_about()))
                .collect()
        }
    };
    // Names come from clusters, and a line break in one would pass for the next candidate.
    candidates
        .retain(|(word, _)| word.starts_with(line.partial) && !word.contains(text::is_unprintable));
    Answer::Words(candidates)
}

fn flags(command: &Command) -> Vec<(String, String)> {
    let shown = command.get_arguments().filter(|arg| !arg.is_hide_set());
    let spellings = shown.flat_map(|arg| {
        let long = arg.get_long().map(|long| format!("--{long}"));
        let short = arg.get_short().map(|short| format!("-{short}"));
        long.into_iter()
            .chain(short)
            .map(|flag| described(&flag, arg.get_help()))
    });
    spellings.collect()
}

fn is_path(arg: &Arg) -> bool {
    let names = arg.get_value_names().unwrap_or_default();
    arg.get_value_hint() == ValueHint::AnyPath || names.iter().any(|name| name.ends_with("PATH"))
}

async fn values(arg: &Arg, line: &Line<'_>, lookup: &Lookup) -> Vec<(String, String)> {
    let choices = arg.get_possible_values();
    if !choices.is_empty() {
        let shown = choices.iter().filter(|choice| !choice.is_hide_set());
        return shown
            .map(|choice| described(choice.get_name(), choice.get_help()))
            .collect();
    }
    let words = match arg.get_long() {
        Some("context") => lookup.contexts(),
        Some("members" | "allow-unreachable") => next_in_list(line.partial, lookup.contexts()),
        Some(
            "namespace" | "install-namespace" | "argocd" | "cluster-api" | "cluster-profiles"
            | "member-secrets",
        ) => lookup.names("namespaces").await,
        Some("for") => [
            "healthy",
            "populated",
            "condition=Accepted",
            "condition=Ready",
        ]
        .map(String::from)
        .into(),
        Some("ignore") => {
            let rules = catalog::ALL.iter().map(|rule| rule.name.to_owned());
            next_in_list(line.partial, rules.collect())
        }
        Some(_) => Vec::new(),
        None => objects(line, lookup).await,
    };
    words
        .into_iter()
        .map(|word| (word, String::new()))
        .collect()
}

/// `TYPE[,TYPE] [NAME...]` or `TYPE/NAME...`, less those that are on the line already.
async fn objects(line: &Line<'_>, lookup: &Lookup) -> Vec<String> {
    let mut words = match (line.partial.split_once('/'), line.positionals.first()) {
        (Some((type_, _)), _) => lookup
            .names(type_)
            .await
            .iter()
            .map(|name| format!("{type_}/{name}"))
            .collect(),
        (None, Some(type_)) if !type_.contains('/') => lookup.names(type_).await,
        (None, _) => next_in_list(line.partial, lookup.types().await),
    };
    words.retain(|word| !line.positionals.contains(&word.as_str()));
    words
}

/// The ways to finish the last item of a list such as `a,!b`.
fn next_in_list(partial: &str, items: Vec<String>) -> Vec<String> {
    let done = partial.trim_end_matches(|c| c != ',' && c != '!');
    let unused = items
        .into_iter()
        .filter(|item| done.split(',').all(|used| used != item));
    unused.map(|item| format!("{done}{item}")).collect()
}

fn described(word: &str, help: Option<impl ToString>) -> (String, String) {
    let help = help.map(|help| help.to_string()).unwrap_or_default();
    (
        word.to_owned(),
        help.lines().next().unwrap_or_default().to_owned(),
    )
}

/// A candidate a line, and then a directive: 4 keeps the shell from offering files.
impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::Words(words) = self else {
            return writeln!(f, ":0");
        };
        for (word, description) in words {
            let tab = if description.is_empty() { "" } else { "\t" };
            writeln!(f, "{word}{tab}{description}")?;
        }
        writeln!(f, ":4")
    }
}
