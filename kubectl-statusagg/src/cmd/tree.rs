//! The top of the command line.

use clap::{Arg, Parser, Subcommand};

use crate::cmd::flags::ConnectionArgs;

/// Bring member clusters' status back to the hub, initialize missing status, and audit it.
#[derive(Parser)]
#[command(
    name = "kubectl-statusagg",
    bin_name = "kubectl statusagg",
    display_name = "kubectl statusagg",
    version,
    max_term_width = 100,
    mut_args = shorten_help,
    mut_subcommands = shorten_all_help,
    after_help = "\
Examples:
  # What is wrong, anywhere on the edges
  kubectl statusagg status --members 'edge-*'

  # Merge the status of every route, policy and Gateway on the edges into the hub
  kubectl statusagg aggregate -A --members 'edge-*'

Exit codes:
  0  done, whether the news is good or bad
  1  a check failed, a wait timed out, or --diff found a difference
  2  bad usage or input, or no hub: nothing was written
  3  incomplete: a member was unreachable or a write was refused"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub connection: ConnectionArgs,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    Status(super::status::Args),
    Aggregate(super::aggregate::Args),
    Init(super::init::Args),
    Reset(super::reset::Args),
    Get(super::get::Args),
    Describe(super::describe::Args),
    Wait(super::wait::Args),
    Check(super::check::Args),
    Scorecard(super::scorecard::Args),
    Members(super::members::Args),
    Events(super::events::Args),
    Manifests(super::manifests::Args),
    Completion(super::completion::Args),
    #[command(name = "__complete", hide = true)]
    Complete(super::completion::Request),
    Version(super::version::Args),
}

/// Of the flags that commands share, those that most people need. `--help` shows the others too.
const IN_SHORT_HELP: [&str; 12] = [
    "all-kinds",
    "all-namespaces",
    "context",
    "filename",
    "fleet",
    "kustomize",
    "member-manifests",
    "members",
    "namespace",
    "no-hub",
    "selector",
    "watch",
];

fn shorten_all_help(command: clap::Command) -> clap::Command {
    command
        .mut_args(shorten_help)
        .mut_subcommands(shorten_all_help)
}

fn shorten_help(arg: Arg) -> Arg {
    let is_shared = matches!(
        arg.get_help_heading(),
        Some("Objects" | "Members" | "Connection" | "Watching")
    );
    let is_rare = arg
        .get_long()
        .is_some_and(|name| !IN_SHORT_HELP.contains(&name));
    arg.hide_short_help(is_shared && is_rare)
}
