//! What `aggregate`, `init` and `reset` share: dry runs, diffs, writing side by side, and the report.

use anyhow::bail;
use futures::{StreamExt, stream};
use serde_json::json;
use similar::TextDiff;

use super::Exit;
use crate::{
    api::{Object, json, text},
    client::WriteMode,
    controller::{Change, Destination, Outcome, WRITES_IN_FLIGHT},
    files,
    fleet::{Fleet, cache::FleetCache},
    terminal,
};

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Output")]
pub struct WriteArgs {
    /// Write nothing: compute the result here, or have the hub validate it
    #[arg(long, value_enum, value_name = "WHERE", num_args = 0..=1, require_equals = true, default_missing_value = "client")]
    dry_run: Option<DryRun>,

    /// Write nothing, show what would change, and exit 1 if anything would
    #[arg(long, conflicts_with = "output")]
    diff: bool,

    /// Print the objects as they now stand [default with --local: yaml]
    #[arg(short, long, value_enum, value_name = "FORMAT")]
    output: Option<Format>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum DryRun {
    Client,
    Server,
    #[value(hide = true)]
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Json,
    Yaml,
    Name,
}

impl WriteArgs {
    pub fn destination<'a>(&self, fleet: &'a Fleet) -> anyhow::Result<Destination<'a>> {
        Ok(match (fleet.hub(), self.dry_run) {
            (None, Some(DryRun::Server)) => {
                bail!("--dry-run=server needs a hub, and --local has none")
            }
            (Some(hub), Some(DryRun::Server)) => Some((&hub.cluster, WriteMode::DryRun)),
            (Some(hub), None | Some(DryRun::None)) if !self.diff => {
                Some((&hub.cluster, WriteMode::Persist))
            }
            _ => None,
        })
    }

    /// Runs the writes side by side, and reports each outcome in order.
    pub async fn run(
        &self,
        FleetCache { fleet, store, .. }: &FleetCache,
        writes: impl Iterator<Item = impl Future<Output = Outcome>>,
    ) -> anyhow::Result<Exit> {
        let mut printer = Printer {
            args: self,
            format: self
                .output
                .or((fleet.hub().is_none() && !self.diff).then_some(Format::Yaml)),
            names_namespaces: store.namespaces().len() > 1,
            items: Vec::new(),
            exit: Exit::Done,
        };

        let bar = terminal::progress("writing status", store.count());
        let mut outcomes = stream::iter(writes).buffered(WRITES_IN_FLIGHT);
        while let Some(outcome) = outcomes.next().await {
            bar.inc(1);
            bar.suspend(|| printer.add(outcome))?;
        }
        drop(bar);
        printer.finish()
    }
}

struct Printer<'a> {
    args: &'a WriteArgs,
    format: Option<Format>,
    /// The same name may be in several namespaces.
    names_namespaces: bool,
    items: Vec<Object>,
    exit: Exit,
}

impl Printer<'_> {
    fn add(
        &mut self,
        Outcome {
            before,
            after,
            change,
            problems,
        }: Outcome,
    ) -> anyhow::Result<()> {
        let name = format!("{}/{}", after.group_kind(), after.name());
        let place = match after.namespace() {
            namespace if self.names_namespaces && !namespace.is_empty() => {
                format!(" (namespace {namespace})")
            }
            _ => String::new(),
        };
        for problem in problems {
            terminal::error(format_args!("{name}{place}: {problem}"));
            self.exit = self.exit.max(Exit::Incomplete);
        }

        let dry_run = match self.args.dry_run {
            Some(DryRun::Client) => " (dry run)",
            Some(DryRun::Server) => " (server dry run)",
            Some(DryRun::None) | None => "",
        };
        let line = format!("{name} {change}{place}{dry_run}");
        if self.format.is_none() && !self.args.diff {
            terminal::print_line(line);
        } else if matches!(change, Change::Skipped(_)) {
            terminal::note(line);
        }

        match self.format {
            Some(Format::Name) => drop(terminal::print_line(name)),
            Some(Format::Json | Format::Yaml) => self.items.push(after.without_managed_fields()),
            None if self.args.diff && before.status() != after.status() => {
                print_diff(&before, &after)?;
                self.exit = Exit::Failed;
            }
            None => {}
        }
        Ok(())
    }

    fn finish(self) -> anyhow::Result<Exit> {
        let list = json!({"apiVersion": "v1", "kind": "List", "items": self.items});
        match self.format {
            Some(Format::Json) => terminal::print_json(&list)?,
            Some(Format::Yaml) => terminal::print_yaml(&list)?,
            Some(Format::Name) | None => {}
        }
        Ok(self.exit)
    }
}

fn print_diff(before: &Object, after: &Object) -> anyhow::Result<()> {
    let yaml = |object: &Object| match json::present(object.status()) {
        Some(status) => files::to_yaml(&json!({"status": status})),
        None => Ok(String::new()),
    };
    let path = text::printable(&format!("{}/{}", after.group_kind(), after.key()));
    let (old, new) = (yaml(before)?, yaml(after)?);
    let diff = TextDiff::from_lines(&old, &new);
    terminal::print(
        &diff
            .unified_diff()
            .header(&format!("hub/{path}"), &format!("new/{path}"))
            .to_string(),
    );
    Ok(())
}
