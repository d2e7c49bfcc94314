//! `status`: what is wrong anywhere in the fleet.

mod overview;

use std::{
    io::{self, IsTerminal},
    pin::pin,
    time::Duration,
};

use self::overview::overview;
use super::{
    Exit,
    flags::{ConnectionArgs, VerdictArgs, WatchArgs},
    report::{self},
};
use crate::{
    api::{
        Timestamp,
        text::{self},
    },
    fleet::cache::{FleetCache, Purpose},
    interrupt,
    printers::overview::{Overview, Problems},
    terminal,
};

/// A watch prints no more often than this, so that a burst of changes is one.
const PAUSE: Duration = Duration::from_millis(250);

/// Show what is wrong anywhere in the fleet, with one line for each cause
#[derive(Debug, clap::Args)]
#[command(mut_arg("words", |it| it.help("TYPE[,TYPE] [NAME...] or TYPE/NAME... [default: every kind that has health]")), after_help = "\
It looks in all namespaces unless -n names one. It uses a hub only if --context, --local or --karmada gives one.

Examples:
  # What is wrong, anywhere
  kubectl statusagg status --members 'edge-*'

  # The same for one namespace, kept up to date
  kubectl statusagg status --members 'edge-*' -n shop --watch

  # Is this release live everywhere?
  kubectl statusagg status --members 'edge-*' --helm-release shop

  # For a job summary
  kubectl statusagg status --members 'edge-*' -o markdown

  # The current cluster
  kubectl statusagg status")]
pub struct Args {
    /// The format of the output
    #[arg(short, long, value_enum, default_value = "text", value_name = "FORMAT")]
    output: Format,

    #[command(flatten)]
    verdicts: VerdictArgs,

    #[command(flatten)]
    watching: WatchArgs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Html,
    Markdown,
}

pub async fn run(mut args: Args, connection: &ConnectionArgs) -> anyhow::Result<Exit> {
    let is_release = args.verdicts.release().is_some();
    if !is_release {
        args.verdicts.read.widen(connection);
    }
    let mut options = args.verdicts.options(connection, args.watching.watch)?;
    let expect = args.verdicts.read.judge.expect;
    options.settings.expects_only_declared = !is_release && expect.is_none();
    options.selection.is_for_status = true;
    if args.watching.watch {
        anyhow::ensure!(
            matches!(args.output, Format::Text | Format::Json),
            "--watch goes on printing: use -o text or json"
        );
        return watch(args.watching.cache(options).await?, args.output).await;
    }
    let bar = terminal::progress("reading members", 0);
    let mut cache = FleetCache::open(options, Purpose::Snapshot, None).await?;
    let (mut problems, all) = (Problems::default(), cache.fleet.members.len());
    bar.set_length(all as u64);
    while !update(&mut cache, &mut problems) {
        cache.advance().await?;
        if !bar.is_hidden() {
            bar.set_position(all.saturating_sub(cache.store.unheard().count()) as u64);
        }
    }
    drop(bar);
    cache.report_exclusions()?;
    report::require_named(&cache).await?;

    let ((overview, exit), now) = (overview(&cache, &problems), Timestamp::now());
    match args.output {
        Format::Text => _ = terminal::print(&overview.text(terminal::paint(), now)),
        Format::Json => terminal::print_json(&overview)?,
        Format::Html => _ = terminal::print(&overview.html(now)?),
        Format::Markdown => _ = terminal::print(&overview.markdown(now)),
    }
    // Freeing every copy would only delay the exit.
    std::mem::forget(cache);
    Ok(exit)
}

/// Judges what has been read meanwhile, and returns whether that is everything.
fn update(cache: &mut FleetCache, problems: &mut Problems) -> bool {
    cache.for_each_change(|_, id, object| problems.update(id, object.map(|(_, it)| it)));
    cache.store.is_complete()
}

/// Prints until SIGTERM, Ctrl-C or a closed pipe.
async fn watch(mut cache: FleetCache, format: Format) -> anyhow::Result<Exit> {
    let mut stop = pin!(interrupt::first()?);
    let redraws = format == Format::Text && io::stdout().is_terminal();
    let (mut problems, mut last) = (Problems::default(), None);
    loop {
        if update(&mut cache, &mut problems) || (last.is_some() && cache.store.is_synced()) {
            if last.is_none() {
                cache.report_exclusions()?;
                cache.announce();
            }
            let ((overview, _), now) = (overview(&cache, &problems), Timestamp::now());
            let text = match format {
                // The cursor goes home, and the screen is cleared.
                _ if redraws => format!("\x1b[H\x1b[J{}", overview.text(terminal::paint(), now)),
                _ if last.as_ref() == Some(&overview) => String::new(),
                Format::Json => text::json_line(&overview)?,
                _ => changes(last.as_ref(), &overview, now),
            };
            if !terminal::print(&text) {
                return Ok(Exit::Done);
            }
            last = Some(overview);
            tokio::time::sleep(PAUSE).await;
        }
        if !cache.advance_until(&mut stop).await? {
            return Ok(Exit::Done);
        }
    }
}

/// The lines that have gone, those that have come, and then the summary.
fn changes(last: Option<&Overview>, new: &Overview, now: Timestamp) -> String {
    let (before, after) = (last.map(Overview::lines).unwrap_or_default(), new.lines());
    let gone = before.iter().filter(|it| !after.contains(it));
    let come = after.iter().filter(|it| !before.contains(it));
    let mut text = String::from_iter(gone.map(|line| format!("{now:.0} - {line}\n")));
    text.extend(come.map(|line| format!("{now:.0} + {line}\n")));
    let is_news = last.is_none_or(|it| it.summary != new.summary && it.objects == new.objects);
    if !text.is_empty() || is_news {
        text += &format!("{now:.0} {}\n", text::printable(&new.summary));
    }
    text
}
