//! The command `up`.

use std::ffi::OsString;
use std::process::{Command, ExitCode};
use std::time::Duration;

use super::clusters::{ClusterArgs, env, start};
use super::plan::ConfigArg;
use super::{Error, note};
use crate::deadline::Deadline;
use crate::provider::{Fleet, Options};
use crate::scenario::{HUB, is_dns_label};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The clusters beside the one named hub
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    members: Vec<String>,
    /// What to run, with KUBECONFIG set [default: $SHELL, or nothing with --keep]
    #[arg(last = true)]
    command: Vec<OsString>,
    #[command(flatten)]
    config: ConfigArg,
    #[command(flatten)]
    clusters: ClusterArgs,
}

/// Exits as the command does.
pub fn run(args: &Args) -> Result<ExitCode, Error> {
    let mut names = vec![HUB.to_owned()];
    for member in &args.members {
        if !is_dns_label(member) || names.contains(member) {
            return Err(Error::BadInput(format!(
                "--members: `{member}` is not a DNS label, or names a cluster twice"
            )));
        }
        names.push(member.clone());
    }
    let workloads = if args.members.is_empty() {
        &names
    } else {
        &args.members
    };
    let config = args.config.load(args.members.is_empty())?;
    let mut options = args.clusters.options(&config, workloads)?;
    // Each `run` on these clusters starts the operator anew, with the latest code.
    options.start = options.start.filter(|_| args.clusters.start.is_some());
    let fleet = start(&options, &names)?;
    let code = match args.command.split_first() {
        Some((program, rest)) => run_against(&fleet, &options, Command::new(program).args(rest)),
        None if args.clusters.keep => Ok(ExitCode::SUCCESS),
        None => {
            note(
                "The clusters are up until you leave this shell. To run scenarios on them, add to `run`:",
            );
            note(
                names
                    .iter()
                    .fold("  --provider existing".to_owned(), |line, name| {
                        format!("{line} --cluster {name}={name}")
                    }),
            );
            run_against(
                &fleet,
                &options,
                &mut Command::new(std::env::var_os("SHELL").unwrap_or_else(|| "sh".into())),
            )
        }
    };
    args.clusters.release(fleet, &options)?;
    code
}

/// The command stays in our process group, since it may need the terminal.
fn run_against(fleet: &Fleet, options: &Options, command: &mut Command) -> Result<ExitCode, Error> {
    let spawned = command
        .env("KUBECONFIG", fleet.kubeconfig())
        .envs(env(fleet, options))
        .spawn();
    let mut child = spawned.map_err(|error| {
        Error::BadInput(format!(
            "cannot run {}: {error}",
            command.get_program().display()
        ))
    })?;
    let until_interrupted = Deadline::after(Duration::MAX);
    while child.try_wait()?.is_none() && until_interrupted.pause() {}
    child.kill()?;
    let code = child
        .wait()?
        .code()
        .and_then(|code| u8::try_from(code).ok());
    Ok(code.map_or(ExitCode::FAILURE, ExitCode::from))
}
