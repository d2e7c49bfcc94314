//! `reset`: remove what we wrote from the hub's objects.

use super::{
    Exit,
    flags::{self, ConnectionArgs, ObjectArgs},
    report::{self, WriteArgs},
};
use crate::{
    api::Object,
    client::WriteMode,
    controller::{self, Change, Destination, Problem},
    rules::Kind,
    status::{CONTROLLER_NAME, FIELD_MANAGER, Merged, ObjectCopies, Skip, reset},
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
    /// Also remove the entries with this controllerName, as `aggregate` was given it
    #[arg(long, value_name = "NAME", default_value = CONTROLLER_NAME, value_parser = flags::controller_name)]
    controller_name: String,

    #[command(flatten)]
    objects: ObjectArgs,

    #[command(flatten)]
    write: WriteArgs,
}

pub async fn run(args: Args, connection: &ConnectionArgs) -> anyhow::Result<Exit> {
    let cache = report::snapshot(args.objects.options(connection)?).await?;
    let destination = args.write.destination(&cache.fleet)?;
    let name = &args.controller_name;
    let update = async |ObjectCopies { kind, .. }, object: Object| {
        if let Some(other) = reset::possible_copy(&kind, &object, name) {
            tracing::warn!(
                "{} {}: the entries of {other} are left; if --strategy first copied them, pass --controller-name {other}",
                kind.resource.kind,
                object.key()
            );
        }
        let plan = async |object: &Object| plan(destination, &kind, object, name).await;
        let mut outcome =
            controller::update_status(destination, &kind.resource, object, plan).await;
        if outcome.problems.is_empty() && !matches!(outcome.change, Change::Skipped(_)) {
            let left = reset::leftovers(&kind, &outcome.before, name, outcome.after.status());
            outcome.problems.extend(left.into_iter().map(Problem::Left));
        }
        outcome
    };
    args.write.run(&cache, update).await
}

async fn plan(
    destination: Destination<'_>,
    kind: &Kind,
    object: &Object,
    name: &str,
) -> Result<Merged, Skip> {
    if kind.schema.status.is_none() || !kind.resource.has_status_subresource {
        return Err(Skip::NoStatus);
    }
    let whole = reset::status(kind, object, name);
    let part = reset::removable_part(kind, object, name);
    // What may be removed depends on the server's version, so it is asked.
    let takes_whole = match (destination, &whole) {
        (Some((hub, _)), Some(status)) if part != whole => {
            let mode = WriteMode::DryRun;
            let trial = hub.write_status(&kind.resource, object, status, FIELD_MANAGER, mode);
            !trial.await.is_err_and(|error| error.code() == Some(422))
        }
        _ => false,
    };
    Ok(Merged::to(if takes_whole { whole } else { part }))
}
