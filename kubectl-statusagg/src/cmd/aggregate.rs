//! `aggregate`: merge members' status into the hub.

use std::cell::RefCell;

use itertools::Itertools;

use super::{
    Exit,
    flags::{ConnectionArgs, JudgeArgs, ServiceArgs, WatchArgs},
    report::{self, UnreachableMembers, WriteArgs},
};
use crate::{
    api::{Object, Timestamp, text},
    controller,
    fleet::{cache::FleetCache, related::Needs},
    log,
    rules::Shape,
    status::{self, Assessment, ObjectCopies, Obstacle, Strategy},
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
    if args.service.log_format == "json" {
        log::use_json();
    }
    args.judge.members.require()?;
    let mut options = args.judge.options(connection)?;
    (options.settings.strategy, options.settings.force_conflicts) =
        (args.strategy, args.force_conflicts);
    let cache = match args.watching.watch {
        true => args.watching.cache(options).await?,
        false => report::snapshot_with_causes(options).await?,
    };
    if args.strategy == Strategy::First {
        tracing::warn!(
            "--strategy first copies one member's status: it hides the others' failures, \
             overwrites other writers' status, and depends on the order of the members"
        );
    }
    for target in cache.fleet.targets.iter().filter(|t| t.kind.is_scripted()) {
        tracing::warn!(
            "a script makes the status of {}: it may hide a failing or silent member, overwrite \
             other writers' status, break the schema or write on every run; `check` shows what it hides",
            target.kind.resource.qualified_plural()
        );
    }
    if args.watching.watch {
        args.service.run(cache).await?;
        return Ok(Exit::Done);
    }
    once(&cache, &args.write).await
}

async fn once(cache: &FleetCache, write: &WriteArgs) -> anyhow::Result<Exit> {
    let FleetCache { fleet, store, .. } = cache;
    let destination = write.destination(fleet)?;
    let needs = Needs::gateways(store.inventories(), &[Shape::Policy]);
    let related = fleet.gateways(&needs).await;
    let unreachable = RefCell::new(UnreachableMembers::of(cache));

    let update = async |mut copies: ObjectCopies, hub| {
        let kind = copies.kind.clone();
        let plan = async |hub: &Object| {
            copies.hub = Some(hub.clone());
            let assessment = fleet.assess(&copies);
            unreachable.borrow_mut().add(&assessment);
            warn_of_unshown(&assessment);
            let now = Timestamp::now();
            status::merge(&assessment, hub, &fleet.settings, &related, now)
        };
        controller::update_status(destination, &kind.resource, hub, plan).await
    };
    let exit = write.run(cache, update).await?;
    Ok(exit.max(unreachable.borrow().exit()))
}

/// An Ingress keeps its addresses and has no conditions, so its status cannot name a lost member.
fn warn_of_unshown(assessment: &Assessment) {
    let (kind, key) = (&assessment.kind, &assessment.key);
    let is_skipped = matches!(assessment.obstacle, Some(Obstacle::Skipped(_)));
    if kind.has_conditions() || !kind.has_status() || is_skipped {
        return;
    }
    let lost = assessment.members.iter().filter(|member| member.is_lost());
    let mut lost = lost.map(|it| format!("{}: {}", it.name, it.judgement.message));
    let lost = lost.join("; ");
    if !lost.is_empty() {
        let (kind, lost) = (&kind.resource.kind, text::shorten(&lost, 1024));
        tracing::warn!("{kind} {key} has no condition to show this in: {lost}");
    }
}
