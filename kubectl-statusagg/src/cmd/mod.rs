//! One file for each command: its flags, its help, and the few steps that tie the modules together.

pub mod aggregate;
pub mod check;
pub mod completion;
pub mod describe;
pub mod events;
pub mod flags;
pub mod get;
pub mod init;
pub mod manifests;
pub mod members;
pub mod report;
pub mod reset;
pub mod scorecard;
pub mod status;
mod tree;
pub mod version;
pub mod wait;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use tokio::runtime::Builder;

pub use self::tree::Cli;
use self::tree::Command;
pub use crate::cmd::report::Exit;
use crate::{api::text, client, log, terminal};

/// Runs the command in the process's arguments.
pub fn main() -> ExitCode {
    let words = flags::with_fleet(std::env::args_os().collect()).inspect_err(|_| log::start(0));
    let exit = words
        .and_then(|it| start(Cli::parse_from(it)))
        .unwrap_or_else(|error| {
            terminal::error(text::with_causes(error.as_ref()));
            Exit::Unusable
        });
    exit.max(if terminal::lost_output() {
        Exit::Incomplete
    } else {
        Exit::Done
    })
    .into()
}

fn start(cli: Cli) -> anyhow::Result<Exit> {
    log::start(cli.connection.verbosity);
    // Each member takes a connection, and the usual soft limit is 1,024 or less.
    let _ = rlimit::increase_nofile_limit(u64::MAX);
    // A watch does little at a time, and handing that between threads costs more than doing it.
    let mut builder = match &cli.command {
        Command::Aggregate(args) if args.watching.watch => Builder::new_current_thread(),
        _ => Builder::new_multi_thread(),
    };
    let runtime = builder.enable_all().build()?;
    let exit = runtime.block_on(run(cli));
    client::kill_plugins();
    // A script or a name lookup that hangs must not keep the process alive.
    runtime.shutdown_background();
    exit
}

async fn run(
    Cli {
        command,
        connection,
    }: Cli,
) -> anyhow::Result<Exit> {
    match command {
        Command::Status(args) => status::run(args, &connection).await,
        Command::Aggregate(args) => aggregate::run(args, &connection).await,
        Command::Describe(args) => describe::run(args, &connection).await,
        Command::Get(args) => get::run(args, &connection).await,
        Command::Check(args) => check::run(args, &connection).await,
        Command::Init(args) => init::run(args, &connection).await,
        Command::Reset(args) => reset::run(args, &connection).await,
        Command::Scorecard(args) => scorecard::run(args, &connection).await,
        Command::Manifests(args) => manifests::run(args, &connection).await,
        Command::Completion(args) => Ok(completion::run(&args)),
        Command::Complete(request) => Ok(completion::answer(Cli::command(), &request)),
        Command::Wait(args) => wait::run(args, &connection).await,
        Command::Members(args) => members::run(args, &connection).await,
        Command::Events(args) => events::run(args, &connection).await,
        Command::Version(args) => version::run(&args),
    }
}
