//! `events`: changes on members, each with its cluster and its owner.

use std::{pin::pin, time::Duration};

use super::{
    Exit,
    flags::{ConnectionArgs, MemberArgs},
};
use crate::{
    api::{Selector, text},
    fleet::{
        Options, Source,
        cache::{FleetCache, Purpose, Timeouts},
        discovery::Selection,
    },
    interrupt,
    printers::events::{Event, Field},
    terminal,
};

/// A shorter outage gets no warning. What changed during either is reported when it ends.
const UNREACHABLE_AFTER: Duration = Duration::from_secs(30);

/// Stream the changes on members, each with its cluster and owner
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  # Which edge changed a route's status?
  kubectl statusagg events httproutes -A --members 'edge-*' --field status

  # Secrets with a label, as JSON lines; only their metadata is read
  kubectl statusagg events secrets -A -l team=shop --members 'edge-*' -o json")]
pub struct Args {
    /// TYPE[,TYPE] [NAME...] or TYPE/NAME... [default: Gateway API kinds, policies, Backend, Installation]
    #[arg(value_name = "TYPE|NAME")]
    words: Vec<String>,

    /// Select across all namespaces
    #[arg(short = 'A', long)]
    all_namespaces: bool,

    /// Select by label
    #[arg(short = 'l', long, value_name = "SELECTOR")]
    selector: Option<Selector>,

    /// Of modifications, show only those to this part
    #[arg(long, value_enum)]
    field: Option<Field>,

    /// Print a JSON object on each line
    #[arg(short, long, value_name = "FORMAT", value_parser = ["json"])]
    output: Option<String>,

    #[command(flatten)]
    members: MemberArgs,
}

pub async fn run(args: Args, connection: &ConnectionArgs) -> anyhow::Result<Exit> {
    args.members.require()?;
    let selection = Selection {
        words: args.words,
        namespace: connection.namespace.clone(),
        all_namespaces: args.all_namespaces,
        selector: args.selector.unwrap_or_default(),
        ..Selection::default()
    };
    let (hub, member_timeout) = (connection.management()?, args.members.member_timeout);
    let options = Options {
        source: Source::Events,
        selection,
        providers: (args.members).providers(connection, Some(hub.0.name()), false)?,
        member_timeout,
        is_watch: true,
        ..Options::default()
    };
    let timeouts = Timeouts {
        first_answer: member_timeout,
        unreachable_after: UNREACHABLE_AFTER,
    };
    let mut cache =
        FleetCache::open(options.with_hub(hub), Purpose::Events, Some(timeouts)).await?;
    let mut stop = pin!(interrupt::first()?);
    while cache.advance_until(&mut stop).await? {
        for change in cache.store.take_copy_changes() {
            // Many names are listed by their namespace, which may hold others.
            let target = cache.store.target(&change.resource.kind);
            let named = target.map(|it| &it.scope.keys);
            if let Some(event) = Event::of(&change, args.field)
                && named.is_some_and(|it| it.is_empty() || it.contains(&event.watched))
            {
                let line = match args.output {
                    Some(_) => text::escape(&event.to_json().to_string()),
                    None => event.to_string(),
                };
                if !terminal::print_line(line) {
                    return Ok(Exit::Done);
                }
            }
        }
        if cache.has_just_synced() {
            let count = cache.fleet.members.len();
            tracing::info!("watching {count} members");
        }
    }
    Ok(Exit::Done)
}
