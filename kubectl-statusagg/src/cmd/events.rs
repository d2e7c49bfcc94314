//! `events`: changes on members, each with its cluster and its owner.

use std::{pin::pin, sync::Arc, time::Duration};

use anyhow::bail;

use super::Exit;
use crate::{
    api::{KindSchema, Selector, text},
    cmd::flags::{ConnectionArgs, MemberArgs},
    fleet::{
        Fleet,
        cache::{FleetCache, Timeouts},
        discovery::{Hub, Selection, Served, Target},
        members::Source,
    },
    interrupt,
    printers::events::{Event, Field},
    rules::Rules,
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
    let fleet = open(&args, connection).await?;
    let timeouts = Timeouts {
        first_answer: fleet.member_timeout,
        unreachable_after: UNREACHABLE_AFTER,
    };
    let mut stop = pin!(interrupt::first()?);
    let mut cache = FleetCache::watch_members(fleet, timeouts)?;
    while cache.advance_until(&mut stop).await? {
        for change in cache.store.take_copy_changes() {
            // Many names are listed by their namespace, which may hold others.
            let named = cache
                .store
                .target(&change.resource.kind)
                .map(|it| &it.scope.keys);
            let is_named = |event: &Event<'_>| {
                named.is_some_and(|it| it.is_empty() || it.contains(&event.watched))
            };
            let line = Event::of(&change, args.field)
                .filter(is_named)
                .map(|event| match args.output {
                    Some(_) => text::escape(&event.to_json().to_string(), text::is_unprintable),
                    None => event.to_string(),
                });
            if line.is_some_and(|line| !terminal::print_line(line)) {
                return Ok(Exit::Done);
            }
        }
        if cache.has_just_synced() {
            terminal::note(format_args!(
                "watching {} members",
                cache.fleet.members.len()
            ));
        }
    }
    Ok(Exit::Done)
}

async fn open(args: &Args, connection: &ConnectionArgs) -> anyhow::Result<Fleet> {
    let selection = Selection {
        words: args.words.clone(),
        namespace: connection.namespace.clone(),
        all_namespaces: args.all_namespaces,
        selector: args.selector.clone().unwrap_or_default(),
        ..Selection::default()
    };
    let mut fleet = Fleet::new(selection, Rules::default());
    let hub = connection.manage(&mut fleet).await?;
    (fleet.member_timeout, fleet.is_watch) = (args.members.member_timeout, true);
    fleet.providers = args
        .members
        .providers(connection, Some(hub.cluster.name()), false)?;
    fleet.list_members().await?;
    if let Some(other) = fleet
        .members
        .iter()
        .find(|it| !matches!(it.source, Source::Live(_)))
    {
        bail!(
            "{} cannot be watched: it is a file, or a cluster with no proxy",
            other.name
        );
    }
    fleet.targets = targets(&mut fleet, &hub).await?;
    fleet.hub = Some(hub);
    Ok(fleet)
}

/// A type that is named needs no schema, and may exist only on the members.
async fn targets(fleet: &mut Fleet, hub: &Hub) -> anyhow::Result<Vec<Target>> {
    if fleet.selection.is_default() {
        return Ok(hub.targets(&fleet.selection, &fleet.rules, false).await?);
    }
    let mut served = Served::default();
    served.add(hub.clone());
    fleet.ask_members(&mut served).await;
    let scopes = fleet
        .selection
        .scopes(&served.resources, hub.cluster.default_namespace())?;
    let targets = scopes.into_iter().map(|(resource, scope)| {
        let kind = fleet.rules.kind(resource.clone(), KindSchema::default());
        Target::new(Arc::new(kind), scope, &fleet.rules, false)
    });
    Ok(targets.collect())
}
