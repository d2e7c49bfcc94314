//! The command line: the commands, and the groups of flags that several of them share.

mod connection;
mod members;
mod objects;
mod values;

use clap::{Parser, Subcommand};
pub use connection::ConnectionArgs;
pub use members::{JudgeArgs, Match, MemberArgs};
pub use objects::ObjectArgs;
pub use values::{condition_type, controller_name, duration, listen_address};

use crate::commands;

/// Bring member clusters' status back to the hub, initialize missing status, and audit it.
#[derive(Debug, Parser)]
#[command(
    name = "kubectl-statusagg",
    bin_name = "kubectl statusagg",
    display_name = "kubectl statusagg",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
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
    Aggregate(commands::aggregate::Args),
    Init(commands::init::Args),
    Get(commands::get::Args),
    Describe(commands::describe::Args),
    Wait(commands::wait::Args),
    Check(commands::check::Args),
    Scorecard(commands::scorecard::Args),
    Members(commands::members::Args),
    Events(commands::events::Args),
    Manifests(commands::manifests::Args),
    Completion(commands::completion::Args),
    #[command(name = "__complete", hide = true)]
    Complete(commands::completion::Request),
    Version(commands::version::Args),
}
