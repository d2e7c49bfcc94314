//! `aggregate`: merge members' status into the hub.

use std::cell::RefCell;

use super::Exit;
use crate::{
    api::{Object, Timestamp, text},
    cmd::{
        flags::{ConnectionArgs, JudgeArgs, ServiceArgs, WatchArgs},
        report::{self, UnreachableMembers, WriteArgs},
    },
    controller,
    fleet::Fleet,
    rules::Shape,
    status::{self, ObjectCopies, Observed, Settings, Skip, Strategy},
    terminal,
};

/// Merge the members' status into the hub's objects
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  # Every route, policy and Gateway, from the contexts edge-1, edge-2, ...
  kubectl statusagg aggregate -A --members 'edge-*'

  # Keep doing it
  kubectl statusagg aggregate -A --members 'edge-*' --watch

  # What would change on one route
  kubectl statusagg aggregate httproute/rates --members 'edge-*' --diff

  # From dumps, with no cluster
  kubectl statusagg aggregate --local -f hub.yaml --member-file dumps/")]
#[command(mut_arg("watch", |watch| watch.conflicts_with_all(["dry_run", "diff", "output"])))]
pub struct Args {
    /// How the hub's status is made
    #[arg(long, value_enum, default_value = "merge")]
    strategy: Strategy,

    /// Take over, for good, the fields and conditions that another writer holds
    #[arg(long)]
    force_conflicts: bool,

    #[command(flatten)]
    judge: JudgeArgs,

    #[command(flatten)]
    write: WriteArgs,

    #[command(flatten)]
    pub(super) watching: WatchArgs,

    #[command(flatten)]
    service: ServiceArgs,
}

pub async fn run(args: Args, connection: &ConnectionArgs) -> anyhow::Result<Exit> {
    args.service.set_up_log();
    args.judge.members.require()?;
    let settings = Settings {
        strategy: args.strategy,
        force_conflicts: args.force_conflicts,
        ..args.judge.settings()
    };
    let fleet = args.judge.open(connection, args.watching.watch).await?;
    if args.strategy == Strategy::First {
        terminal::warn(
            "--strategy first copies one member's status: it hides the others' failures, \
             overwrites other writers' status, and depends on the order of the members",
        );
    }
    for target in fleet.targets.iter().filter(|t| t.kind.is_scripted()) {
        terminal::warn(format_args!(
            "a script makes the status of {}: it may hide a failing or silent member, overwrite \
             other writers' status, break the schema or write on every run; `check` shows what it hides",
            target.kind.resource.qualified_plural()
        ));
    }
    if args.watching.watch {
        args.service
            .run(args.watching.cache(fleet)?, settings)
            .await?;
        return Ok(Exit::Done);
    }
    once(fleet, &settings, &args.write).await
}

async fn once(fleet: Fleet, settings: &Settings, write: &WriteArgs) -> anyhow::Result<Exit> {
    let cache = report::snapshot(fleet).await?;
    let destination = write.destination(&cache.fleet)?;
    let topology = cache
        .fleet
        .topology(cache.store.inventories(), &[Shape::Policy])
        .await;
    let unreachable = RefCell::new(UnreachableMembers::of(&cache, settings));

    let writes = cache.store.objects().map(async |mut object: ObjectCopies| {
        let (kind, hub) = (object.kind.clone(), object.hub.clone());
        let plan = async |hub: &Object| {
            object.hub.clone_from(hub);
            let observed = status::observe(&object, settings);
            unreachable.borrow_mut().add(&observed);
            warn_of_unshown(&observed);
            status::merge(&observed, &topology, Timestamp::now())
        };
        controller::update_status(destination, &kind.resource, hub, plan).await
    });
    let exit = write.run(&cache, writes).await?;
    Ok(exit.max(unreachable.borrow().exit()))
}

/// An Ingress keeps its addresses and has no conditions, so its status cannot name a lost member.
fn warn_of_unshown(observed: &Observed<'_>) {
    let (kind, hub) = (observed.kind(), observed.hub());
    if kind.has_conditions() || Skip::of(kind, hub).is_some() {
        return;
    }
    let lost = observed.members.iter().filter(|member| member.is_lost());
    let lost = lost.filter_map(|m| Some(format!("{}: {}", m.name, m.not_current.as_ref()?.why)));
    let lost = lost.collect::<Vec<_>>().join("; ");
    if !lost.is_empty() {
        terminal::warn(format_args!(
            "{} {} has no condition to show this in: {}",
            kind.resource.kind,
            hub.key(),
            text::shorten(&lost, 1024)
        ));
    }
}
