//! The top of the command line. Each command has a file: its flags, its help, and the few steps
//! that tie the modules together.

mod aggregate;
mod check;
mod completion;
mod describe;
mod events;
mod flags;
mod get;
mod init;
mod manifests;
mod members;
mod report;
mod reset;
mod scorecard;
mod status;
mod version;
mod wait;

use std::{ffi::OsString, process::ExitCode};

use clap::{Arg, ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};
use tokio::runtime::Builder;

use self::{flags::ConnectionArgs, report::Exit};
use crate::{api::text, client, log, terminal};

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
    command: Command,
    #[command(flatten)]
    connection: ConnectionArgs,
}

#[derive(Debug, Subcommand)]
enum Command {
    Status(status::Args),
    Aggregate(aggregate::Args),
    Init(init::Args),
    Reset(reset::Args),
    Get(get::Args),
    Describe(describe::Args),
    Wait(wait::Args),
    Check(check::Args),
    Scorecard(scorecard::Args),
    Members(members::Args),
    Events(events::Args),
    Manifests(manifests::Args),
    Completion(completion::Args),
    #[command(name = "__complete", hide = true)]
    Complete(completion::Request),
    Version(version::Args),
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
    let heading = arg.get_help_heading().unwrap_or_default();
    let is_shared = matches!(heading, "Objects" | "Members" | "Connection" | "Watching");
    let is_rare = |name| !IN_SHORT_HELP.contains(&name);
    let is_hidden = is_shared && arg.get_long().is_some_and(is_rare);
    arg.hide_short_help(is_hidden)
}

/// Runs the command in the process's arguments.
pub fn main() -> ExitCode {
    let words = flags::with_fleet(std::env::args_os().collect()).inspect_err(|_| log::start(0));
    let exit = words.and_then(start).unwrap_or_else(|error| {
        tracing::error!("{}", text::with_causes(error.as_ref()));
        Exit::Unusable
    });
    let of_output = Exit::incomplete_if(terminal::lost_output());
    exit.max(of_output).into()
}

fn start(words: Vec<OsString>) -> anyhow::Result<Exit> {
    let matches = Cli::command().get_matches_from(words);
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let (_, typed) = flags::innermost(&Cli::command(), &matches);
    log::start(cli.connection.verbosity);
    // Each member takes a connection, and the usual soft limit is 1,024 or less.
    let _ = rlimit::increase_nofile_limit(u64::MAX);
    // A watch does little at a time, and handing that between threads costs more than doing it.
    let mut builder = match &cli.command {
        Command::Aggregate(args) if args.watching.watch => Builder::new_current_thread(),
        _ => Builder::new_multi_thread(),
    };
    let runtime = builder.enable_all().build()?;
    let exit = runtime.block_on(run(cli.command, &cli.connection, typed));
    client::kill_plugins();
    // A script or a name lookup that hangs must not keep the process alive.
    runtime.shutdown_background();
    exit
}

/// `typed` is for the commands that save their flags or pass them on.
async fn run(
    command: Command,
    connection: &ConnectionArgs,
    typed: &ArgMatches,
) -> anyhow::Result<Exit> {
    match command {
        Command::Status(args) => status::run(args, connection).await,
        Command::Aggregate(args) => aggregate::run(args, connection).await,
        Command::Describe(args) => describe::run(args, connection).await,
        Command::Get(args) => get::run(args, connection).await,
        Command::Check(args) => check::run(args, connection).await,
        Command::Init(args) => init::run(args, connection).await,
        Command::Reset(args) => reset::run(args, connection).await,
        Command::Scorecard(args) => scorecard::run(args, connection).await,
        Command::Manifests(args) => manifests::run(args, connection, typed).await,
        Command::Completion(args) => Ok(completion::run(&args)),
        Command::Complete(request) => Ok(completion::answer(Cli::command(), &request)),
        Command::Wait(args) => wait::run(args, connection).await,
        Command::Members(args) => members::run(args, connection, typed).await,
        Command::Events(args) => events::run(args, connection).await,
        Command::Version(args) => version::run(&args),
    }
}
