//! `get`: each object's verdict across the fleet.

use std::collections::BTreeSet;

use super::Exit;
use crate::{
    cli::{ConnectionArgs, ReadArgs, WatchArgs},
    engine::Inventory,
    model::Timestamp,
    report::{
        self, Listing,
        follow::{self, Lines},
    },
    terminal,
    view::{Document, Item, Layout, Matrix, Names, Page, Syntax, Table, View},
};

/// Show each object's verdict across the members, and the first reason for it
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  # What is not healthy, anywhere
  kubectl statusagg get -A --members 'edge-*' --unhealthy

  # Routes by members
  kubectl statusagg get httproutes --members 'edge-*' -o matrix

  # A page for the incident channel
  kubectl statusagg get -A --members 'edge-*' -o html > fleet.html

  # An app that Argo CD delivers straight to its clusters
  kubectl statusagg get deploy -n pay --argocd --no-hub

  # One cluster's own status
  kubectl statusagg get gateways --context edge-2")]
pub struct Args {
    /// The format of the output
    #[arg(
        short,
        long,
        value_enum,
        default_value = "table",
        value_name = "FORMAT"
    )]
    output: Format,

    /// Leave out the headers of a table or a matrix
    #[arg(long)]
    no_headers: bool,

    /// Show only the objects that are Failing or Unknown
    #[arg(long)]
    unhealthy: bool,

    #[command(flatten)]
    read: ReadArgs,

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
    let fleet = args.read.open(connection, args.watching.watch).await?;
    if args.watching.watch {
        let lines = match args.output {
            Format::Table | Format::Wide => Lines::Table,
            Format::Json => Lines::Json,
            Format::Name => Lines::Names,
            _ => anyhow::bail!(
                "--watch prints a line for each change: use -o table, wide, json or name"
            ),
        };
        let (cache, settings) = (args.watching.cache(fleet)?, args.read.judge.settings());
        return follow::follow(cache, &settings, lines, args.unhealthy, |all| {
            args.layout(&all)
        })
        .await;
    }
    let cache = report::snapshot(fleet).await?;
    let layout = args.layout(&cache.store.inventories().collect::<Vec<_>>());
    let mut view: Box<dyn View> = match args.output {
        Format::Table | Format::Wide => Box::new(Table::new(layout)),
        Format::Name => Box::new(Names),
        Format::Json => Box::new(Document::new(Syntax::Json)),
        Format::Yaml => Box::new(Document::new(Syntax::Yaml)),
        Format::Matrix => Box::new(Matrix::new(layout)),
        Format::Html => Box::new(Page::new(cache.fleet.hub_name(), Timestamp::now())),
    };
    let listing = Listing {
        settings: args.read.judge.settings(),
        only_unhealthy: args.unhealthy,
        item: match args.output {
            Format::Html => Item::detailed,
            _ => Item::of,
        },
    };
    listing.print(&cache, view.as_mut())
}

impl Args {
    fn layout(&self, inventories: &[&Inventory]) -> Layout {
        let namespaces: BTreeSet<&str> = (inventories.iter())
            .flat_map(|inventory| inventory.hub.keys())
            .map(|key| key.namespace.as_str())
            .filter(|namespace| !namespace.is_empty())
            .collect();
        let resources = || inventories.iter().map(|it| &it.kind.resource);
        Layout {
            kinds: resources().map(|it| it.kind.clone()).collect(),
            namespaces: namespaces.len() > 1
                || (self.read.judge.objects.all_namespaces && resources().any(|it| it.namespaced)),
            headers: !self.no_headers,
            wide: self.output == Format::Wide,
            paint: terminal::paint(),
        }
    }
}
