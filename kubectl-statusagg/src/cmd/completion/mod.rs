//! `completion`, and the hidden `__complete` that its scripts and kubectl call.

mod candidates;

use std::{ffi::OsStr, iter, sync::Arc};

use clap::{Arg, Command, ValueHint};
use clap_complete::engine::{self, ArgValueCompleter, CompletionCandidate};
use tokio::{runtime::Handle, task::block_in_place};

use self::candidates::Line;
use super::{Exit, flags};
use crate::{api::text, terminal};

/// Stands for the paths, which the shell completes itself. No argument can hold a NUL.
const FILES: &str = "\0";

/// Print a script that completes commands, flags, types, contexts and names
#[derive(Debug, clap::Args)]
#[command(after_help = "\
kubectl's own completion asks kubectl_complete-statusagg on PATH, in every shell. cargo installs it; \
krew does not, so print it with `completion kubectl`. The scripts for a shell complete the command \
kubectl-statusagg.

Examples:
  kubectl statusagg completion kubectl > ~/.local/bin/kubectl_complete-statusagg
  chmod +x ~/.local/bin/kubectl_complete-statusagg

  source <(kubectl statusagg completion bash)
  source <(kubectl statusagg completion zsh)
  kubectl statusagg completion fish | source
  kubectl statusagg completion powershell | Out-String | Invoke-Expression")]
pub struct Args {
    /// Who asks for the completions
    #[arg(value_enum)]
    shell: Shell,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Shell {
    Bash,
    Zsh,
    Fish,
    Powershell,
    Kubectl,
}

#[derive(Debug, clap::Args)]
pub struct Request {
    /// The words after the plugin's name. The last is the one to complete, and may be empty
    #[arg(last = true)]
    words: Vec<String>,
}

pub fn run(args: &Args) -> Exit {
    terminal::print(match args.shell {
        Shell::Bash => include_str!("scripts/bash"),
        Shell::Zsh => include_str!("scripts/zsh"),
        Shell::Fish => include_str!("scripts/fish"),
        Shell::Powershell => include_str!("scripts/powershell"),
        Shell::Kubectl => include_str!("scripts/kubectl"),
    });
    Exit::Done
}

/// Answers as kubectl's plugins do: a candidate a line, and then whether the shell may offer files.
pub fn answer(grammar: Command, request: &Request) -> Exit {
    let words = request.words.split_last();
    let (typed, done) = words.map_or(("", &[][..]), |(last, done)| (last, done));
    // Of `--flag=value`, the shell replaces only the value.
    let flag = typed.find('=').filter(|_| typed.starts_with('-'));
    let start = flag.map_or(0, |at| at + 1);
    for candidate in complete(grammar, done, typed) {
        let word = candidate.get_value().to_string_lossy();
        let help = candidate.get_help().map(|help| format!("\t{help}"));
        let help = help.as_deref().and_then(|help| help.lines().next());
        if word.ends_with(FILES) {
            terminal::print(":0\n");
            return Exit::Done;
        }
        // Names come from clusters, and a line break in one would pass for the next candidate.
        let is_shown = !candidate.is_hide_set() && !word.contains(text::is_unprintable);
        if is_shown && word.starts_with(typed) && word.starts_with('-') == typed.starts_with('-') {
            terminal::print(&format!("{}{}\n", &word[start..], help.unwrap_or_default()));
        }
    }
    terminal::print(":4\n");
    Exit::Done
}

fn complete(grammar: Command, done: &[String], typed: &str) -> Vec<CompletionCandidate> {
    let mut words = Vec::from_iter(iter::once("").chain(done.iter().map(String::as_str)));
    let lenient = grammar.clone().ignore_errors(true);
    let parsed = lenient.try_get_matches_from(&words).unwrap_or_default();
    let (command, matches) = flags::innermost(&grammar, &parsed);
    // The engine would take the next word for the value of a flag that has one only after `=`.
    let optional = (command.get_arguments()).filter(|arg| arg.is_require_equals_set());
    for flag in optional.filter_map(Arg::get_long) {
        words.retain(|word| word.strip_prefix("--") != Some(flag));
    }
    let mut grammar = with_completers(grammar, &Arc::new(Line::new(matches)));
    let all = words.iter().chain([&typed]).map(Into::into).collect();
    engine::complete(&mut grammar, all, words.len(), None).unwrap_or_default()
}

fn with_completers(command: Command, line: &Arc<Line>) -> Command {
    let add = |arg: Arg| {
        let names = arg.get_value_names().unwrap_or_default();
        let is_path = |name: &str| name.ends_with("PATH") && name != "NAME|PATH";
        if arg.get_value_hint() == ValueHint::AnyPath || names.iter().any(|it| is_path(it)) {
            return arg.add(ArgValueCompleter::new(|_: &OsStr| vec![FILES.into()]));
        } else if !arg.get_possible_values().is_empty() {
            return arg;
        }
        let (line, long) = (line.clone(), arg.get_long().map(str::to_owned));
        let completer = ArgValueCompleter::new(move |typed: &OsStr| {
            if long.as_deref() == Some("fleet") && typed.as_encoded_bytes().contains(&b'/') {
                return vec![FILES.into()];
            }
            let words = line.candidates(long.as_deref(), typed.to_str().unwrap_or_default());
            let words = block_in_place(|| Handle::current().block_on(words));
            words.into_iter().map(Into::into).collect()
        });
        // It needs the whole of a list, to leave out the items that are in it.
        arg.value_delimiter(None).add(completer)
    };
    (command.mut_args(add)).mut_subcommands(|inner| with_completers(inner, line))
}
