//! `get`: each object's verdict across the fleet.

use super::{
    Exit,
    flags::{ConnectionArgs, VerdictArgs, WatchArgs},
    report::{self, Listing},
};
use crate::{
    api::{JsonPath, Timestamp},
    fleet::cache::FleetCache,
    printers::{Item, JsonLines, JsonList, Layout, Matrix, Names, Page, Table, View, YamlList},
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
    let default = args.show.as_ref().map_or(Format::Table, |_| Format::Matrix);
    let format = args.output.unwrap_or(default);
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
        anyhow::ensure!(
            !matches!(format, Format::Yaml | Format::Matrix | Format::Html),
            "--watch prints a line for each change: use -o table, wide, json or name"
        );
        let cache = args.watching.cache(options).await?;
        return listing.follow(cache, |it| args.view(format, it)).await;
    }
    let cache = report::snapshot_with_causes(options).await?;
    listing.print(&cache, args.view(format, &cache).as_mut())
}

impl Args {
    fn view(&self, format: Format, FleetCache { fleet, store, .. }: &FleetCache) -> Box<dyn View> {
        let resources = || store.inventories().map(|it| &it.kind.resource);
        let all_namespaces = self.verdicts.read.judge.objects.all_namespaces;
        let layout = Layout {
            kinds: resources().map(|it| it.kind.clone()).collect(),
            namespaces: store.namespaces().len() > 1
                || (all_namespaces && resources().any(|it| it.namespaced)),
            headers: !self.no_headers,
            is_watch: self.watching.watch,
            wide: format == Format::Wide,
            paint: terminal::paint(),
        };
        match format {
            Format::Table | Format::Wide => Box::new(Table::new(layout)),
            Format::Name => Box::new(Names),
            Format::Json if self.watching.watch => Box::new(JsonLines),
            Format::Json => Box::new(JsonList::default()),
            Format::Yaml => Box::new(YamlList::default()),
            Format::Matrix => Box::new(Matrix::new(layout)),
            Format::Html => Box::new(Page::new(&fleet.settings.hub_name, Timestamp::now())),
        }
    }
}
