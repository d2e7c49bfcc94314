//! `check`: audit status against the rules.

mod related;
mod round;

use std::{io, time::Duration};

use anstream::{AutoStream, ColorChoice};
use tokio::time::Instant;

use self::round::Auditor;
use super::{
    Exit,
    reading::{self, Absentees},
};
use crate::{
    check::{Report, Rule, catalog},
    cli::{self, ConnectionArgs, JudgeArgs},
    engine::{self, Inventory, Settings},
    fleet::{Fleet, MemberSource, Snapshot},
    terminal,
};

const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// Audit whether status is well reported, be the news good or bad
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  # Every route, policy and Gateway on the current cluster
  kubectl statusagg check -A

  # In CI: give the controller a minute, and fail on warnings too
  kubectl statusagg check -f manifests/ --timeout 1m --strict -o junit > check.xml

  # The hub, each member's copies, and whether the hub tells the truth about them
  kubectl statusagg check -A --members 'edge-*'

  # A dump, with no cluster
  kubectl statusagg check --local -f dump.yaml --ignore GW-24")]
pub struct Args {
    /// Silence a rule, such as GW-24 or status-stale
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = catalog::named)]
    ignore: Vec<&'static Rule>,

    /// Fail on warnings too
    #[arg(long)]
    strict: bool,

    /// Check again each second, for this long, until the objects are clean
    #[arg(long, value_name = "DURATION", default_value = "0s", value_parser = cli::duration)]
    timeout: Duration,

    /// Output format
    #[arg(short, long, value_enum, default_value = "text", value_name = "FORMAT")]
    output: Format,

    #[command(flatten)]
    judge: JudgeArgs,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    #[value(alias = "xunit")]
    Junit,
}

pub async fn run(args: Args, connection: &ConnectionArgs) -> anyhow::Result<Exit> {
    let mut fleet = args.judge.open(connection).await?;
    let deadline = Instant::now() + args.timeout;
    let auditor = Auditor {
        settings: args.judge.settings(),
        has_members: !args.judge.members.is_empty(),
        crds: related::crds_in(&args.judge.objects.crds)?,
    };
    let settings = &auditor.settings;
    let is_live = |member: &MemberSource| matches!(member, MemberSource::Live(_));
    let can_change = fleet.hub.is_some() || fleet.members.iter().any(is_live);

    let bar = terminal::progress("checking", fleet.members.len());
    let mut snapshot = fleet.read(|| bar.inc(1)).await?;
    let report = loop {
        let mut report = Report::new(&args.ignore, args.strict);
        auditor.audit(&fleet, &snapshot, &mut report).await?;
        let is_clean = report.passes() && Absentees::of(&snapshot, settings).exit() == Exit::Done;
        if is_clean || !can_change || Instant::now() >= deadline {
            break report;
        }
        bar.set_message(report.summary());
        tokio::time::sleep_until(deadline.min(Instant::now() + POLL_INTERVAL)).await;
        snapshot = read_again(&mut fleet, snapshot).await?;
    };
    drop(bar);

    reading::explain(&fleet, &snapshot);
    print(&report, args.output)?;
    Ok(if report.passes() {
        completeness(&snapshot, settings)
    } else {
        Exit::Failed
    })
}

/// A dump is read once, so its objects are carried over.
async fn read_again(fleet: &mut Fleet, mut old: Snapshot) -> anyhow::Result<Snapshot> {
    let mut new = fleet.read(|| ()).await?;
    for (index, member) in fleet.members.iter().enumerate() {
        if matches!(member, MemberSource::File(_)) {
            for (new, old) in new.inventories.iter_mut().zip(&mut old.inventories) {
                std::mem::swap(&mut new.members[index], &mut old.members[index]);
            }
        }
    }
    Ok(new)
}

fn completeness(snapshot: &Snapshot, settings: &Settings) -> Exit {
    let mut absentees = Absentees::of(snapshot, settings);
    let with_members = snapshot
        .inventories
        .iter()
        .filter(|inventory| !inventory.members.is_empty());
    for case in with_members.flat_map(Inventory::objects) {
        absentees.add(&engine::observe(&case, settings));
    }
    absentees.exit()
}

fn print(report: &Report, format: Format) -> anyhow::Result<()> {
    match format {
        Format::Text => {
            terminal::print(
                &report.to_text(AutoStream::choice(&io::stdout()) != ColorChoice::Never),
            );
            return Ok(());
        }
        Format::Json => terminal::print_json(&report.to_json())?,
        Format::Junit => _ = terminal::print(&report.to_junit()?),
    }
    terminal::note(report.summary());
    Ok(())
}
