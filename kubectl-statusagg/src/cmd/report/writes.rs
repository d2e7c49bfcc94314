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
    status::ObjectCopies,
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

    /// Runs `update` on the hub's objects side by side, and reports each outcome in order.
    pub async fn run(
        &self,
        FleetCache { fleet, store, .. }: &FleetCache,
        update: impl AsyncFn(ObjectCopies, Object) -> Outcome,
    ) -> anyhow::Result<Exit> {
        let default = (fleet.hub().is_none() && !self.diff).then_some(Format::Yaml);
        let format = self.output.or(default);
        // The same name may be in several namespaces.
        let names_namespaces = store.namespaces().len() > 1;
        let (mut exit, mut items) = (Exit::Done, Vec::new());

        let bar = terminal::progress("writing status", store.count());
        let writes = store.on_hub().map(|(copies, hub)| update(copies, hub));
        let mut outcomes = stream::iter(writes).buffered(WRITES_IN_FLIGHT);
        while let Some(outcome) = outcomes.next().await {
            bar.inc(1);
            exit = exit.max(bar.suspend(|| self.report(&outcome, format, names_namespaces))?);
            if matches!(format, Some(Format::Json | Format::Yaml)) {
                items.push(outcome.after.without_managed_fields());
            }
        }
        drop(bar);

        let list = json!({"apiVersion": "v1", "kind": "List", "items": items});
        match format {
            Some(Format::Json) => terminal::print_json(&list)?,
            Some(Format::Yaml) => terminal::print_yaml(&list)?,
            Some(Format::Name) | None => {}
        }
        Ok(exit)
    }

    fn report(
        &self,
        outcome: &Outcome,
        format: Option<Format>,
        names_namespaces: bool,
    ) -> anyhow::Result<Exit> {
        let (before, after, change) = (&outcome.before, &outcome.after, &outcome.change);
        let name = format!("{}/{}", after.group_kind(), after.name());
        let place = match after.namespace() {
            it if names_namespaces && !it.is_empty() => format!(" (namespace {it})"),
            _ => String::new(),
        };
        for problem in &outcome.problems {
            tracing::error!("{name}{place}: {problem}");
        }

        let dry_run = match self.dry_run {
            Some(DryRun::Client) => " (dry run)",
            Some(DryRun::Server) => " (server dry run)",
            Some(DryRun::None) | None => "",
        };
        let line = format!("{name} {change}{place}{dry_run}");
        if format.is_none() && !self.diff {
            terminal::print_line(line);
        } else if matches!(change, Change::Skipped(_)) {
            tracing::info!("{line}");
        }

        if format == Some(Format::Name) {
            terminal::print_line(name);
        } else if format.is_none() && self.diff && before.status() != after.status() {
            print_diff(before, after)?;
            return Ok(Exit::Failed);
        }
        Ok(Exit::incomplete_if(!outcome.problems.is_empty()))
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
    let (from, to) = (format!("hub/{path}"), format!("new/{path}"));
    terminal::print(&diff.unified_diff().header(&from, &to).to_string());
    Ok(())
}
