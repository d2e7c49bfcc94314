//! `reset`: remove what we wrote from the hub's objects.

use super::Exit;
use crate::{
    api::Object,
    client::WriteMode,
    cmd::{
        flags::{ConnectionArgs, ObjectArgs},
        report::{self, WriteArgs},
    },
    controller::{self, Change, Destination, Outcome, Problem},
    rules::Kind,
    status::{Merged, ObjectCopies, Skip, reset},
    terminal,
};

/// Remove what statusagg wrote from the objects' status, and leave every other writer's
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  # What would be removed from every route, policy and Gateway
  kubectl statusagg reset -A --diff

  # Remove it, once `aggregate --watch` has stopped
  kubectl statusagg reset -A

  # Other kinds have to be named
  kubectl statusagg reset deployments,jobs -n shop")]
pub struct Args {
    #[command(flatten)]
    objects: ObjectArgs,

    #[command(flatten)]
    write: WriteArgs,
}

pub async fn run(args: Args, connection: &ConnectionArgs) -> anyhow::Result<Exit> {
    let (fleet, hub) = args.objects.prepare(connection).await?;
    let cache = report::snapshot(fleet.open(hub).await?).await?;
    let destination = args.write.destination(&cache.fleet)?;
    let writes = (cache.store.objects())
        .map(async |it: ObjectCopies| reset_object(destination, &it.kind, it.hub.clone()).await);
    args.write.run(&cache, writes).await
}

async fn reset_object(destination: Destination<'_>, kind: &Kind, object: Object) -> Outcome {
    if let Some(list) = reset::unmarked_list(kind, &object) {
        terminal::warn(format_args!(
            "{} {}: status.{list} is left, since its entries name other controllers. If --strategy first copied them, remove them with kubectl",
            kind.resource.kind,
            object.key()
        ));
    }
    let plan = async |object: &Object| plan(destination, kind, object).await;
    let mut outcome = controller::update_status(destination, &kind.resource, object, plan).await;
    if outcome.problems.is_empty() && !matches!(outcome.change, Change::Skipped(_)) {
        let left = reset::leftovers(kind, &outcome.before, outcome.after.status());
        outcome.problems.extend(left.into_iter().map(Problem::Left));
    }
    outcome
}

async fn plan(destination: Destination<'_>, kind: &Kind, object: &Object) -> Result<Merged, Skip> {
    if kind.schema.status.is_none() || !kind.resource.has_status_subresource {
        return Err(Skip::NoStatus);
    }
    let (whole, part) = (
        reset::status(kind, object),
        reset::removable_part(kind, object),
    );
    // What may be removed depends on the server's version, so it is asked.
    let takes_whole = match (destination, &whole) {
        (Some((hub, _)), Some(status)) if part != whole => {
            let trial = hub.write_status(&kind.resource, object, status, WriteMode::DryRun);
            !trial.await.is_err_and(|error| error.code() == Some(422))
        }
        _ => false,
    };
    Ok(Merged::to(if takes_whole { whole } else { part }))
}
