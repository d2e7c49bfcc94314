//! `describe`: why each object has its verdict.

use super::{
    Exit,
    flags::{ConnectionArgs, VerdictArgs},
    report::{self, Listing},
};
use crate::{
    printers::{Item, JsonList, Trees, View, YamlList},
    terminal,
};

/// Show what each member's controllers say of an object, with the worst pod and the latest warnings
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  # Which edge fails this route, and why
  kubectl statusagg describe httproute/checkout --members 'edge-*'

  # Everything that is not healthy
  kubectl statusagg describe -A --members 'edge-*' --unhealthy

  # Every condition of every member
  kubectl statusagg describe gateway/public --members 'edge-*' -o yaml")]
pub struct Args {
    /// The format of the output
    #[arg(short, long, value_enum, default_value = "tree", value_name = "FORMAT")]
    output: Format,

    /// Show only the objects that are Failing or Unknown
    #[arg(long)]
    unhealthy: bool,

    #[command(flatten)]
    verdicts: VerdictArgs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Tree,
    Json,
    Yaml,
}

pub async fn run(args: Args, connection: &ConnectionArgs) -> anyhow::Result<Exit> {
    let mut options = args.verdicts.options(connection, false)?;
    options.reads_all_causes = true;
    let cache = report::snapshot_with_causes(options).await?;
    let mut view: Box<dyn View> = match args.output {
        Format::Tree => Box::new(Trees::new(terminal::paint(), connection.verbosity > 0)),
        Format::Json => Box::new(JsonList::default()),
        Format::Yaml => Box::new(YamlList::default()),
    };
    let listing = Listing {
        only_unhealthy: args.unhealthy,
        show: None,
        item: Item::detailed,
    };
    listing.print(&cache, view.as_mut())
}
