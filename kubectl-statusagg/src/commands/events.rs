//! `events`: changes on members, each with its cluster and its owner.

use std::{collections::BTreeSet, pin::pin, time::Duration};

use anyhow::{bail, ensure};
use tokio::{sync::mpsc, task::JoinSet};

use super::Exit;
use crate::{
    cli::{ConnectionArgs, MemberArgs},
    cluster::Query,
    fleet::{self, Hub, MemberSource, Scope},
    interrupt,
    model::{Resource, Selector},
    terminal,
    watch::{
        Feed, Link, News, Patience, adds_to_outage,
        changes::{Field, Tracker},
    },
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
    ensure!(
        !args.members.is_empty(),
        "no members: name them with --members, --clusterset or --karmada"
    );
    let hub = connection.hub().await?;
    let members = args
        .members
        .roster(connection, Some(hub.cluster.name()))?
        .members(Some(&hub))
        .await?;
    let link = |member: MemberSource| match member {
        MemberSource::Live(access) => Ok(Link::new(access, args.members.member_timeout)),
        other => bail!(
            "{} cannot be watched: it is a file, or a cluster with no proxy",
            other.name()
        ),
    };
    let links: Vec<Link> = members.into_iter().map(link).collect::<Result<_, _>>()?;
    let lists = lists(&args, connection, &hub, &links).await?;

    let patience = Patience {
        at_first: args.members.member_timeout,
        later: UNREACHABLE_AFTER,
    };
    let mut stop = pin!(interrupt::first()?);
    let (outbox, mut inbox) = mpsc::unbounded_channel();
    let (mut feeds, mut sources) = (JoinSet::new(), Vec::new());
    for link in &links {
        for (resource, query, scope) in &lists {
            let (index, outbox) = (sources.len(), outbox.clone());
            let tell = move |news| drop(outbox.send((index, news)));
            let feed = Feed::new(
                link.clone(),
                resource.clone(),
                query.clone(),
                patience,
                tell,
            );
            feeds.spawn(feed.follow());
            sources.push(Source {
                member: link.name(),
                tracker: Tracker::new(link.name(), resource, args.field),
                scope,
                is_lost: false,
            });
        }
    }

    let mut unheard: BTreeSet<usize> = (0..sources.len()).collect();
    loop {
        let (index, news) = tokio::select! {
            Some(message) = inbox.recv() => message,
            () = &mut stop => return Ok(Exit::Done),
        };
        note_reach(&mut sources, index, &news);
        let Source { tracker, scope, .. } = &mut sources[index];
        let mut changes = tracker.hear(news);
        changes.retain(|change| scope.keys.is_empty() || scope.keys.contains(&change.watched));
        for change in changes {
            let line = match args.output {
                Some(_) => change.to_json().to_string(),
                None => change.to_string(),
            };
            if !terminal::print_line(line) {
                return Ok(Exit::Done);
            }
        }
        if unheard.remove(&index) && unheard.is_empty() {
            terminal::note(format_args!("watching {} members", links.len()));
        }
    }
}

/// One list on one member.
struct Source<'a> {
    member: &'a str,
    tracker: Tracker<'a>,
    scope: &'a Scope,
    is_lost: bool,
}

/// Says once that a member has gone, however many of its lists are followed, and when it is back.
fn note_reach(sources: &mut [Source<'_>], index: usize, news: &News) {
    let is_lost = matches!(news, News::Lost(_));
    let was_lost = std::mem::replace(&mut sources[index].is_lost, is_lost);
    if !is_lost && !was_lost {
        return;
    }
    let member = sources[index].member;
    let lost = sources.iter().filter(|s| s.member == member && s.is_lost);
    match (news, lost.count()) {
        (News::Lost(error), lost)
            if (lost == 1 && !was_lost) || adds_to_outage(error, was_lost) =>
        {
            terminal::warn(format_args!("{member} is unreachable: {error}"));
        }
        (_, 0) => terminal::note(format_args!("{member} answers again")),
        _ => {}
    }
}

/// The lists to follow on each member.
async fn lists(
    args: &Args,
    connection: &ConnectionArgs,
    hub: &Hub,
    links: &[Link],
) -> anyhow::Result<Vec<(Resource, Query, Scope)>> {
    let selection = fleet::Selection {
        words: args.words.clone(),
        files: Vec::new(),
        namespace: connection.namespace.clone(),
        all_namespaces: args.all_namespaces,
        selector: args.selector.clone().unwrap_or_default(),
    };
    let scopes: Vec<(Resource, Scope)> = if selection.words.is_empty() {
        let targets = hub.targets(&selection, &Default::default(), false).await?;
        targets
            .into_iter()
            .map(|target| (target.kind.resource.clone(), target.scope))
            .collect()
    } else {
        // A type may exist only on the members.
        let mut known = hub.clone();
        for link in links {
            if known.scopes(&selection).is_ok() {
                break;
            }
            let served = async { link.cluster().await?.resources().await };
            known.served.extend(served.await.unwrap_or_default());
        }
        let scopes = known.scopes(&selection)?.into_iter();
        scopes
            .map(|(resource, scope)| (resource.clone(), scope))
            .collect()
    };
    let lists = scopes.into_iter().flat_map(|(resource, scope)| {
        scope
            .queries()
            .into_iter()
            .map(move |query| (resource.clone(), query, scope.clone()))
    });
    Ok(lists.collect())
}
