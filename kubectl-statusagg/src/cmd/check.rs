//! `check`: audit status against the rules.

use std::time::Duration;

use tokio::time::Instant;

use super::{
    Exit,
    flags::{self, ConnectionArgs, ReadArgs},
    report::{self, UnreachableMembers},
};
use crate::{
    api::Object,
    check::{Rule, catalog},
    files::manifests,
    fleet::cache::{FleetCache, Purpose},
    printers::check::Report,
    status::ObjectCopies,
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
    #[arg(long, value_name = "DURATION", default_value = "0s", value_parser = flags::duration)]
    timeout: Duration,

    /// Output format
    #[arg(short, long, value_enum, default_value = "text", value_name = "FORMAT")]
    output: Format,

    #[command(flatten)]
    read: ReadArgs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    #[value(alias = "xunit")]
    Junit,
}

pub async fn run(args: Args, connection: &ConnectionArgs) -> anyhow::Result<Exit> {
    let options = args.read.options(connection)?;
    let crds = manifests::crd_documents(&args.read.judge.objects.crds)?;
    let crds = Vec::from_iter(crds.into_iter().map(|it| Object::new(it.value)));
    let mut cache = FleetCache::open(options, Purpose::Snapshot, None).await?;
    let deadline = Instant::now() + args.timeout;

    let bar = terminal::progress("checking", cache.fleet.members.len());
    let report = loop {
        cache.complete(|read| bar.set_position(read as u64)).await?;
        report::require_named(&cache).await?;
        let mut report = Report::new(&args.ignore, args.strict);
        report::audit(&cache, &crds, &mut report).await?;
        let is_clean = report.passes() && UnreachableMembers::of(&cache).exit() == Exit::Done;
        if is_clean || !cache.fleet.is_live() || Instant::now() >= deadline {
            break report;
        }
        bar.set_message(report.summary());
        tokio::time::sleep_until(deadline.min(Instant::now() + POLL_INTERVAL)).await;
        cache.reread();
    };
    drop(bar);

    cache.report_exclusions()?;
    report::explain(&cache).await;
    match args.output {
        Format::Text => _ = terminal::print(&report.to_text(terminal::paint())),
        Format::Json => terminal::print_json(&report.to_json())?,
        Format::Junit => _ = terminal::print(&report.to_junit()?),
    }
    if args.output != Format::Text {
        tracing::info!("{}", report.summary());
    }
    if !report.passes() {
        return Ok(Exit::Failed);
    }
    let mut unreachable = UnreachableMembers::of(&cache);
    let objects = cache.store.objects().filter(ObjectCopies::is_placed);
    objects.for_each(|object| unreachable.add(&cache.fleet.assess(&object)));
    Ok(unreachable.exit())
}
