//! `wait`: block until objects are healthy everywhere.

mod summary;
mod waiting;

use std::time::Duration;

use anyhow::ensure;
use tokio::time::{Instant, timeout, timeout_at};

use self::waiting::{Unmet, Waiting};
use super::{
    Exit,
    flags::{self, ConnectionArgs, VerdictArgs},
    report,
};
use crate::{
    api::text,
    fleet::cache::{FleetCache, Purpose, Timeouts},
    status::{Blocker, Ending, Gate, Goal, Limit},
    terminal,
};

/// A reading that is under way when the time is up gets this much longer, to name who is silent.
const LAST_READING: Duration = Duration::from_secs(2);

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

  # Until every edge is healthy on this version of a Helm release
  kubectl statusagg wait --helm-release shop --revision 2.3.0 --members 'edge-*' --timeout 10m

  # A nested condition, on one cluster
  kubectl statusagg wait httproute/rates --for condition=Accepted")]
pub struct Args {
    /// healthy, populated, delete, condition=TYPE[=VALUE] or jsonpath=PATH[=VALUE]; repeat it to wait for several
    #[arg(long = "for", value_name = "GOAL", default_value = "healthy")]
    goals: Vec<Goal>,

    /// Pass only when every member has this chart version, app version or Git revision of the release
    #[arg(long, value_name = "TEXT", requires = "release", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    revision: Option<String>,

    /// How long to wait; 0 looks once
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = flags::duration)]
    timeout: Duration,

    /// Pass only once the goal has held for this long
    #[arg(long, value_name = "DURATION", default_value = "0s", value_parser = flags::duration)]
    stable_for: Duration,

    /// On failure, print the end of the failing containers' logs, which may hold secrets [default: 20]
    #[arg(long, value_name = "LINES", num_args = 0..=1, require_equals = true, default_missing_value = "20", value_parser = clap::value_parser!(u16).range(1..=1000))]
    logs: Option<u16>,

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
    verdicts: VerdictArgs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub async fn run(mut args: Args, connection: &ConnectionArgs) -> anyhow::Result<Exit> {
    let is_deletion = args.goals.contains(&Goal::Delete);
    ensure!(
        !is_deletion || args.goals.len() == 1,
        "--for delete cannot be combined with another goal"
    );
    ensure!(
        args.stable_for.is_zero() || args.stable_for < args.timeout,
        "--stable-for has to be shorter than --timeout"
    );
    ensure!(
        args.verdicts.release().is_none() || args.goals == [Goal::Healthy],
        "a release is waited for until it is healthy, so --for cannot be given"
    );
    args.verdicts.revision = args.revision.take();
    let waits = !args.timeout.is_zero() && !is_deletion;
    let mut options = args.verdicts.options(connection, waits)?;
    options.waits_for_crds = waits;
    // One look takes as long as it does for `get`.
    let timeouts = (!args.timeout.is_zero()).then_some(Timeouts {
        first_answer: options.member_timeout.min(args.timeout),
        unreachable_after: options.member_timeout.max(Duration::from_secs(1)),
    });
    let purpose = match is_deletion {
        true => Purpose::Deletion,
        false => Purpose::Watch,
    };
    let start = Instant::now();
    let opening = FleetCache::open(options, purpose, timeouts);
    let cache = match timeouts {
        Some(_) => timeout(args.timeout + LAST_READING, opening).await,
        None => Ok(opening.await),
    };
    let Ok(cache) = cache else {
        let why = "the clusters to answer, and to serve the selected kinds";
        tracing::error!("timed out, waiting for {why}");
        if args.output == Format::Json {
            let unmet = [(None, Blocker::new("", why))];
            terminal::print_json(&summary::wait_result(Ending::TimedOut, &unmet, Vec::new()))?;
        }
        return Ok(Exit::Failed);
    };
    let mut waiting = Waiting::new(cache?, args.goals.clone());
    if timeouts.is_none() {
        waiting.cache.complete(drop).await?;
        waiting.update();
        waiting.cache.complete(drop).await?;
    }
    let (ending, unmet) = args.wait(&mut waiting, start).await?;

    let store = &waiting.cache.store;
    if store.is_complete() && store.count() == 0 && !is_deletion {
        let _ = timeout(LAST_READING, report::suggest_no_hub(&waiting.cache)).await;
    }
    waiting.explain(ending, &unmet, args.logs).await;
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

impl Args {
    async fn wait(
        &self,
        waiting: &mut Waiting,
        start: Instant,
    ) -> anyhow::Result<(Ending, Vec<Unmet>)> {
        let gate = Gate {
            allowed: self.allow_unhealthy,
            fails_fast: self.fail_fast,
        };
        let mut next_line = start + PROGRESS_INTERVAL;
        let bar = terminal::progress("waiting", 0);
        // Whether all that is known was read just now. A watch may have been failing for a while.
        let mut is_fresh = true;
        let (mut met_since, mut was_complete) = (None, false);
        loop {
            waiting.update();
            let (now, is_complete) = (Instant::now(), waiting.cache.store.is_complete());
            let limit = match is_complete {
                true => start + self.timeout,
                false => start + self.timeout + LAST_READING,
            };
            let is_over = now >= limit || (is_complete && !waiting.cache.fleet.is_live());
            // While one object is enough to keep waiting, a change need not visit all the others.
            let mut unmet = waiting.first_unmet();
            let would_end = gate.decide(unmet.iter().map(|(_, it)| it), waiting.expected());
            if would_end.is_some() || self.fail_fast || is_over || now >= next_line {
                unmet = waiting.unmet();
            }
            if is_complete && !std::mem::replace(&mut was_complete, true) {
                waiting.cache.report_exclusions()?;
            }
            let mut ending = gate.decide(unmet.iter().map(|(_, it)| it), waiting.expected());
            let is_met = ending == Some(Ending::Met) && waiting.cache.fleet.is_live();
            met_since.take_if(|_| is_complete && !is_met);
            let stable_at =
                is_met.then(|| *met_since.get_or_insert_with(Instant::now) + self.stable_for);
            if stable_at > Some(Instant::now()) {
                let period = humantime::format_duration(self.stable_for);
                let why = format!("the goal to hold for {period}");
                (ending, unmet) = (None, vec![(None, Blocker::new("", why))]);
            }
            match ending {
                Some(Ending::Met) if !std::mem::replace(&mut is_fresh, true) => {
                    waiting.cache.reread();
                    continue;
                }
                Some(ending) => return Ok((ending, unmet)),
                None => is_fresh &= !is_complete,
            }
            if is_over {
                return Ok((Ending::TimedOut, unmet));
            }

            let ((met, all), first) = (waiting.progress(), waiting.line(&unmet[0]));
            bar.set_length(all as u64);
            bar.set_position(met as u64);
            bar.set_message(text::printable(&first));
            if now >= next_line {
                next_line = now + PROGRESS_INTERVAL;
                if bar.is_hidden() {
                    let seconds = start.elapsed().as_secs();
                    tracing::info!("{seconds}s: {met}/{all} objects are done; waiting for {first}");
                }
            }
            let wake_at = limit.min(next_line).min(stable_at.unwrap_or(next_line));
            if let Ok(advanced) = timeout_at(wake_at, waiting.cache.advance()).await {
                advanced?;
            }
        }
    }
}
