//! `init`: give objects that have no status a valid, pending one.

use anyhow::Context;

use super::{
    Exit,
    flags::{self, ConnectionArgs, ObjectArgs},
    report::{self, WriteArgs},
};
use crate::{
    api::{Object, Timestamp},
    controller,
    fleet::related::Needs,
    rules::Shape,
    status::{CONTROLLER_NAME, Merged, ObjectCopies, Skip, init},
};

/// Give objects that have no status a valid, pending one; never overwrite any
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  # A pending entry for each parent of every route
  kubectl statusagg init httproutes -A

  # A Ready=Unknown placeholder on a custom resource
  kubectl statusagg init database/orders --condition Ready")]
pub struct Args {
    /// Write the smallest status that the schema accepts
    #[arg(long)]
    minimal: bool,

    /// Add a placeholder condition of this type
    #[arg(long = "condition", value_name = "TYPE", value_delimiter = ',', value_parser = flags::condition_type)]
    conditions: Vec<String>,

    /// The controllerName of an entry whose Gateway's controller cannot be looked up
    #[arg(long, value_name = "NAME", default_value = CONTROLLER_NAME, value_parser = flags::controller_name)]
    controller_name: String,

    #[command(flatten)]
    objects: ObjectArgs,

    #[command(flatten)]
    write: WriteArgs,
}

pub async fn run(args: Args, connection: &ConnectionArgs) -> anyhow::Result<Exit> {
    let options = init::Options {
        minimal: args.minimal,
        conditions: args.conditions,
        controller_name: args.controller_name,
    };
    let cache = report::snapshot(args.objects.options(connection)?).await?;
    let destination = args.write.destination(&cache.fleet)?;
    let needs = Needs::gateways(cache.store.inventories(), &[Shape::Route, Shape::Policy]);
    let related = cache.fleet.gateways(&needs).await;

    let status_of = |it: &ObjectCopies, object: &Object| {
        init::status(&it.kind, object, &related, &options, Timestamp::now())
    };
    // A status that cannot be made is bad input, so it has to be found before the first write.
    for (it, hub) in cache.store.on_hub() {
        if Skip::of(&it.kind, &hub).is_none() {
            status_of(&it, &hub).with_context(|| format!("{}/{}", hub.group_kind(), hub.name()))?;
        }
    }

    let update = async |it: ObjectCopies, hub| {
        let plan = async |object: &Object| match Skip::of(&it.kind, object) {
            Some(skip) => Err(skip),
            None => Ok(Merged::to(status_of(&it, object).ok().flatten())),
        };
        controller::update_status(destination, &it.kind.resource, hub, plan).await
    };
    args.write.run(&cache, update).await
}
