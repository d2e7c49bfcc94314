//! `completion`, and the hidden `__complete` that its scripts and kubectl call.

mod candidates;
mod line;
mod lookup;

use super::Exit;
use crate::terminal;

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

pub async fn answer(grammar: clap::Command, request: &Request) -> Exit {
    terminal::print(
        &candidates::complete(grammar, &request.words)
            .await
            .to_string(),
    );
    Exit::Done
}
