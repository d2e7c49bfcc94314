//! `init`: give objects that have no status a valid, pending one.

use anyhow::Context;

use super::{Exit, reading, writing::WriteArgs};
use crate::{
    cli::{self, ConnectionArgs, ObjectArgs},
    engine::{CONTROLLER_NAME, Merged, ObjectCopies, Skip, init},
    fleet::{self, Fleet},
    model::{Object, Timestamp},
    rules::Shape,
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
    #[arg(long = "condition", value_name = "TYPE", value_delimiter = ',', value_parser = cli::condition_type)]
    conditions: Vec<String>,

    /// The controllerName of an entry whose Gateway's controller cannot be looked up
    #[arg(long, value_name = "NAME", default_value = CONTROLLER_NAME, value_parser = cli::controller_name)]
    controller_name: String,

    #[command(flatten)]
    objects: ObjectArgs,

    #[command(flatten)]
    write: WriteArgs,
}

pub async fn run(args: Args, connection: &ConnectionArgs) -> anyhow::Result<Exit> {
    let Args {
        minimal,
        conditions,
        controller_name,
        objects,
        write,
    } = args;
    let options = init::Options {
        minimal,
        conditions,
        controller_name,
    };
    let mut fleet = Fleet::open(objects.plan(connection).await?).await?;
    let inventories = reading::snapshot(&mut fleet).await?.inventories;
    let destination = write.destination(&fleet)?;
    let topology = fleet
        .topology(&inventories, &[Shape::Route, Shape::Policy])
        .await;

    let cases = || inventories.iter().flat_map(|inventory| inventory.objects());
    let status_of = |case: &ObjectCopies, object: &Object| {
        init::status(&case.kind, object, &topology, &options, Timestamp::now())
    };
    // A status that cannot be made is bad input, so it has to be found before the first write.
    for case in cases().filter(|case| Skip::of(&case.kind, &case.hub).is_none()) {
        let ObjectCopies { hub, .. } = &case;
        status_of(&case, hub).with_context(|| format!("{}/{}", hub.group_kind(), hub.name()))?;
    }

    let writes = cases().map(async |case: ObjectCopies| {
        let plan = |object: &Object| match Skip::of(&case.kind, object) {
            Some(skip) => Err(skip),
            None => Ok(Merged::to(status_of(&case, object).ok().flatten())),
        };
        fleet::settle(destination, &case.kind.resource, case.hub.clone(), plan).await
    });
    write.run(&fleet, &inventories, writes).await
}
