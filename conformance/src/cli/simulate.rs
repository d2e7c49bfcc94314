//! The hidden command `simulate`, which keeps the nodes of a cluster going after `--keep`.

use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::time::Duration;

use super::Error;
use crate::api::Client;
use crate::deadline::Deadline;
use crate::process::Process;
use crate::provider::{self, Fleet};
use crate::workloads::Simulator;

#[derive(Debug, clap::Args)]
pub struct Args {
    kubeconfig: PathBuf,
    context: String,
}

/// Runs until it is killed.
pub fn run(args: &Args) -> Result<ExitCode, Error> {
    let client = Client::connect(&args.kubeconfig, &args.context).map_err(provider::Error::from)?;
    let _simulator = Simulator::start(&client)?;
    Deadline::after(Duration::MAX).wait_out();
    Ok(ExitCode::SUCCESS)
}

/// The fleet's own simulator is a thread, which ends with this process.
pub fn hand_over(fleet: &Fleet, cluster: &str) -> Result<(), Error> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg("simulate").arg(fleet.kubeconfig()).arg(cluster);
    let name = format!("nodes-{cluster}");
    let log = fleet.folder().join(&name);
    fleet.adopt(name, Process::spawn_logged(&mut command, &log)?, vec![log]);
    Ok(())
}
