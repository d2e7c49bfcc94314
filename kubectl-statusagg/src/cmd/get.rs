//! `get`: each object's verdict across the fleet.

use super::{
    Exit,
    flags::{ConnectionArgs, VerdictArgs, WatchArgs},
    report::{self, Lines, Listing},
};
use crate::{
    api::{JsonPath, Timestamp},
    fleet::cache::Store,
    printers::{Document, Item, Layout, Matrix, Names, Page, Syntax, Table, View},
    terminal,
};

/// Show each object's verdict across the members, and the first reason for it
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  # What is not healthy, anywhere
  kubectl statusagg get -A --members 'edge-*' --unhealthy

  # Routes by members
  kubectl statusagg get httproutes --members 'edge-*' -o matrix

  # Which version runs where
  kubectl statusagg get deploy --members 'edge-*' --show '.spec.template.spec.containers[*].image'

  # A page for the incident channel
  kubectl statusagg get -A --members 'edge-*' -o html > fleet.html

  # An app that Argo CD delivers straight to its clusters
  kubectl statusagg get deploy -n pay --argocd --no-hub

  # One cluster's own status
  kubectl statusagg get gateways --context edge-2")]
pub struct Args {
    /// The format of the output [default: table, or matrix with --show]
    #[arg(short, long, value_enum, value_name = "FORMAT")]
    output: Option<Format>,

    /// Put each member's value at this path in the matrix, or in the JSON
    #[arg(long, value_name = "JSONPATH")]
    show: Option<JsonPath>,

    /// Leave out the headers of a table or a matrix
    #[arg(long)]
    no_headers: bool,

    /// Show only the objects that are Failing or Unknown
    #[arg(long)]
    unhealthy: bool,

    #[command(flatten)]
    verdicts: VerdictArgs,

    #[command(flatten)]
    watching: WatchArgs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Table,
    Wide,
    Name,
    Json,
    Yaml,
    Matrix,
    Html,
}

pub async fn run(args: Args, connection: &ConnectionArgs) -> anyhow::Result<Exit> {
    let format = args.format();
    anyhow::ensure!(
        args.show.is_none() || matches!(format, Format::Matrix | Format::Json | Format::Yaml),
        "--show needs a place for each member: use -o matrix, json or yaml"
    );
    let listing = Listing {
        only_unhealthy: args.unhealthy,
        show: args.show.clone(),
        item: match format {
            Format::Html => Item::detailed,
            _ => Item::of,
        },
    };
    let options = args.verdicts.options(connection, args.watching.watch)?;
    if args.watching.watch {
        let lines = match format {
            Format::Table | Format::Wide => Lines::Table,
            Format::Json => Lines::Json,
            Format::Name => Lines::Names,
            _ => anyhow::bail!(
                "--watch prints a line for each change: use -o table, wide, json or name"
            ),
        };
        let cache = args.watching.cache(options).await?;
        let layout = |store: &Store| args.layout(store);
        return listing.follow(cache, lines, layout).await;
    }
    let cache = report::snapshot_with_causes(options).await?;
    let layout = args.layout(&cache.store);
    let mut view: Box<dyn View> = match format {
        Format::Table | Format::Wide => Box::new(Table::new(layout)),
        Format::Name => Box::new(Names),
        Format::Json => Box::new(Document::new(Syntax::Json)),
        Format::Yaml => Box::new(Document::new(Syntax::Yaml)),
        Format::Matrix => Box::new(Matrix::new(layout)),
        Format::Html => Box::new(Page::new(&cache.fleet.settings.hub_name, Timestamp::now())),
    };
    listing.print(&cache, view.as_mut())
}

impl Args {
    fn format(&self) -> Format {
        let default = self.show.as_ref().map_or(Format::Table, |_| Format::Matrix);
        self.output.unwrap_or(default)
    }

    fn layout(&self, store: &Store) -> Layout {
        let resources = || store.inventories().map(|it| &it.kind.resource);
        let all_namespaces = self.verdicts.read.judge.objects.all_namespaces;
        Layout {
            kinds: resources().map(|it| it.kind.clone()).collect(),
            namespaces: store.namespaces().len() > 1
                || (all_namespaces && resources().any(|it| it.namespaced)),
            headers: !self.no_headers,
            wide: self.format() == Format::Wide,
            paint: terminal::paint(),
        }
    }
}
