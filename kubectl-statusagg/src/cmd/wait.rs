//! `wait`: block until objects are healthy everywhere.

use std::time::Duration;

use tokio::time::{Instant, timeout_at};

use super::Exit;
use crate::{
    api::text,
    cmd::{
        flags::{self, ConnectionArgs, ReadArgs},
        report::wait::{Unmet, Waiting},
    },
    fleet::cache::Timeouts,
    status::{Ending, Gate, Goal, Limit},
    terminal,
};

/// What the hub gets, beyond the members' time, to list the objects.
const FIRST_READING: Duration = Duration::from_secs(10);

/// How often a log gets a line, where there is no terminal to show a bar.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(5);

/// Block until the objects are healthy on every member
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  # After a deploy: is it live everywhere yet?
  kubectl statusagg wait -f app.yaml --members 'edge-*' --timeout 5m --fail-fast

  # The same, where each edge has its own overlay and there is no hub
  kubectl statusagg wait --member-manifests overlays/ --members 'edge-*' --no-hub

  # A nested condition, on one cluster
  kubectl statusagg wait httproute/rates --for condition=Accepted")]
pub struct Args {
    /// healthy, populated, delete, condition=TYPE[=VALUE] or jsonpath=PATH[=VALUE]
    #[arg(long = "for", value_name = "GOAL", default_value = "healthy")]
    goal: Goal,

    /// How long to wait; 0 looks once
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = flags::duration)]
    timeout: Duration,

    /// Give up as soon as a member is Failing
    #[arg(long)]
    fail_fast: bool,

    /// Pass when no more than this many members fall short
    #[arg(long, value_name = "N|P%", default_value = "0")]
    allow_unhealthy: Limit,

    /// The format of the output
    #[arg(short, long, value_enum, default_value = "text", value_name = "FORMAT")]
    output: Format,

    #[command(flatten)]
    read: ReadArgs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub async fn run(args: Args, connection: &ConnectionArgs) -> anyhow::Result<Exit> {
    let fleet = args.read.open(connection, false).await?;
    // A silent member is to be named when the time is up, so it gets no longer than that.
    let first_answer = match args.timeout {
        Duration::ZERO => fleet.member_timeout,
        timeout => fleet.member_timeout.min(timeout),
    };
    let timeouts = Timeouts {
        first_answer,
        unreachable_after: fleet.member_timeout.max(Duration::from_secs(1)),
    };
    let gate = Gate {
        allowed: args.allow_unhealthy,
        fails_fast: args.fail_fast,
    };
    let mut waiting = Waiting::start(fleet, timeouts, args.goal, args.read.judge.settings())?;
    let (ending, unmet) = wait(&mut waiting, gate, args.timeout).await?;

    waiting.explain(ending, &unmet).await;
    match args.output {
        Format::Json => terminal::print_json(&waiting.to_json(ending, &unmet))?,
        Format::Text if ending == Ending::Met => waiting.print_met(),
        Format::Text => {}
    }
    Ok(match ending {
        Ending::Met => Exit::Done,
        Ending::Failing | Ending::TimedOut => Exit::Failed,
    })
}

async fn wait(
    waiting: &mut Waiting,
    gate: Gate,
    timeout: Duration,
) -> anyhow::Result<(Ending, Vec<Unmet>)> {
    let start = Instant::now();
    let deadline = start + timeout;
    // However short the time, the fleet is read once.
    let first_read_deadline = deadline + waiting.cache.fleet.member_timeout + FIRST_READING;
    let mut next_line = start + PROGRESS_INTERVAL;
    let bar = terminal::progress("waiting", 0);
    loop {
        waiting.update();
        let (unmet, is_known) = (waiting.unmet(), waiting.is_known());
        if let Some(ending) = gate.decide(unmet.iter().map(|it| &it.holdup), waiting.expected()) {
            return Ok((ending, unmet));
        }
        let limit = if is_known {
            deadline
        } else {
            first_read_deadline
        };
        if (is_known && !waiting.cache.fleet.is_live()) || Instant::now() >= limit {
            return Ok((Ending::TimedOut, unmet));
        }

        let ((met, all), first) = (waiting.progress(), waiting.line(&unmet[0]));
        bar.set_length(all as u64);
        bar.set_position(met as u64);
        bar.set_message(text::printable(&first));
        if Instant::now() >= next_line {
            next_line = Instant::now() + PROGRESS_INTERVAL;
            if bar.is_hidden() {
                let seconds = start.elapsed().as_secs();
                terminal::note(format_args!(
                    "{seconds}s: {met}/{all} objects are done; waiting for {first}"
                ));
            }
        }
        if let Ok(advanced) = timeout_at(limit.min(next_line), waiting.cache.advance()).await {
            advanced?;
        }
    }
}
