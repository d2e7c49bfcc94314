//! The top of the command line.

use clap::{Parser, Subcommand};

use crate::cli::ConnectionArgs;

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
