//! `wait`: block until objects are healthy everywhere.

use std::{collections::BTreeMap, time::Duration};

use tokio::time::{Instant, timeout_at};

use super::Exit;
use crate::{
    cache::{FleetCache, Timeouts},
    cli::{self, ConnectionArgs, ReadArgs},
    engine::{self, Goal, Holdup, ObjectCopies, Settings},
    model::{ObjectId, text},
    report, terminal,
};

/// More than this many lines would push the first ones off the screen.
const MOST_LINES: usize = 20;

/// What the hub gets, beyond the members' time, to list the objects.
const FIRST_READING: Duration = Duration::from_secs(10);

/// Block until the objects are healthy on every member
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  # After a deploy: is it live everywhere yet?
  kubectl statusagg wait -f routes.yaml --members 'edge-*' --timeout 5m

  # A nested condition, on one cluster
  kubectl statusagg wait httproute/rates --for condition=Accepted")]
pub struct Args {
    /// healthy, populated or condition=TYPE[=VALUE]
    #[arg(long = "for", value_name = "GOAL", default_value = "healthy")]
    goal: Goal,

    /// How long to wait; 0 looks once
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = cli::duration)]
    timeout: Duration,

    #[command(flatten)]
    read: ReadArgs,
}

pub async fn run(args: Args, connection: &ConnectionArgs) -> anyhow::Result<Exit> {
    let fleet = args.read.open(connection, false).await?;
    let mut kinds = fleet.targets.iter().map(|target| &target.kind);
    if let Some(kind) = kinds.find(|kind| kind.schema.status.is_none()) {
        let plural = kind.resource.qualified_plural();
        terminal::error(format_args!(
            "{plural} have no status to wait for; leave them out"
        ));
        return Ok(Exit::Failed);
    }
    // A silent member is to be named when the time is up, so it gets no longer than that.
    let first_answer = match args.timeout {
        Duration::ZERO => fleet.member_timeout,
        timeout => fleet.member_timeout.min(timeout),
    };
    let timeouts = Timeouts {
        first_answer,
        unreachable_after: fleet.member_timeout.max(Duration::from_secs(1)),
    };
    let deadline = Instant::now() + args.timeout;
    let mut waiting = Waiting {
        cache: FleetCache::watch(fleet, timeouts)?,
        goal: args.goal,
        settings: args.read.judge.settings(),
        holdups: BTreeMap::new(),
    };

    // However short the time, the fleet is read once.
    let last_call = deadline + waiting.cache.fleet.member_timeout + FIRST_READING;
    let bar = terminal::progress("waiting", 0);
    let unmet = loop {
        waiting.judge_changed();
        let (unmet, is_known) = (waiting.unmet(), waiting.is_known());
        let limit = if is_known { deadline } else { last_call };
        if unmet.is_empty()
            || (is_known && !waiting.cache.fleet.is_live())
            || Instant::now() >= limit
        {
            break unmet;
        }
        bar.set_length(waiting.holdups.len() as u64);
        bar.set_position(waiting.met().count() as u64);
        bar.set_message(text::printable(&unmet[0]));
        match timeout_at(limit, waiting.cache.advance()).await {
            Ok(advanced) => advanced?,
            Err(_) => break unmet,
        }
    };
    drop(bar);
    report::note_stored_merges(&waiting.cache);

    if !unmet.is_empty() {
        if waiting.is_known() && waiting.cache.store.count() == 0 {
            report::suggest_no_hub(&waiting.cache).await;
        }
        return Ok(give_up(&unmet, waiting.cache.fleet.is_live()));
    }
    for id in waiting.met() {
        terminal::print_line(format_args!("{} condition met", waiting.name(id)));
    }
    Ok(Exit::Done)
}

fn give_up(unmet: &[String], has_waited: bool) -> Exit {
    terminal::error(match has_waited {
        true => "timed out, waiting for:",
        false => "files do not change, so there is no use in waiting for:",
    });
    unmet
        .iter()
        .take(MOST_LINES)
        .for_each(|line| terminal::note(format_args!("  {line}")));
    if unmet.len() > MOST_LINES {
        terminal::note(format_args!("  and {} more", unmet.len() - MOST_LINES));
    }
    Exit::Failed
}

struct Waiting {
    cache: FleetCache,
    goal: Goal,
    settings: Settings,
    /// For each selected object; `None` while a member has yet to be heard on it.
    holdups: BTreeMap<ObjectId, Option<Vec<Holdup>>>,
}

impl Waiting {
    fn judge_changed(&mut self) {
        for (id, _) in self.cache.store.take_changed() {
            self.holdups.remove(&id);
            if self.cache.store.contains(&id) {
                let holdups = self
                    .cache
                    .store
                    .object(&id)
                    .map(|object| self.holdups_of(object));
                self.holdups.insert(id, holdups);
            }
        }
    }

    fn holdups_of(&self, object: ObjectCopies) -> Vec<Holdup> {
        let object = report::subject(object, &self.cache.fleet);
        self.goal.holdups(&engine::observe(&object, &self.settings))
    }

    fn is_known(&self) -> bool {
        self.cache.store.is_complete() && self.holdups.values().all(Option::is_some)
    }

    fn met(&self) -> impl Iterator<Item = &ObjectId> {
        let is_met = |holdups: &Option<Vec<Holdup>>| holdups.as_ref().is_some_and(Vec::is_empty);
        (self.holdups.iter()).filter_map(move |(id, holdups)| is_met(holdups).then_some(id))
    }

    /// A line for each thing that is being waited for.
    fn unmet(&self) -> Vec<String> {
        if self.cache.store.hub_error().is_some() {
            return vec!["the hub to answer".to_owned()];
        }
        if !self.cache.store.is_complete() {
            return vec!["the hub and the members to be read".to_owned()];
        }
        let not_found = |id| {
            format!(
                "{}: not found {}",
                self.name(&id),
                self.cache.fleet.place_of_objects()
            )
        };
        let mut lines: Vec<String> = self.cache.store.not_found().map(not_found).collect();
        for (id, holdups) in &self.holdups {
            let Some(holdups) = holdups else {
                lines.push(format!("{}: its copies to be read", self.name(id)));
                continue;
            };
            lines.extend(
                holdups
                    .iter()
                    .map(|Holdup { member, why, .. }| match member.as_str() {
                        "" => format!("{}: {why}", self.name(id)),
                        member => format!("{} on {member}: {why}", self.name(id)),
                    }),
            );
        }
        if let Some(namespace) = self
            .cache
            .fleet
            .empty_namespace(self.cache.store.inventories())
        {
            lines.push(format!(
                "any object in namespace {namespace}: none is selected"
            ));
        } else if lines.is_empty() && self.holdups.is_empty() {
            lines.push("any object: none is selected".to_owned());
        }
        lines
    }

    fn name(&self, ObjectId { kind, key }: &ObjectId) -> String {
        if self.cache.fleet.selection.all_namespaces && !key.namespace.is_empty() {
            format!("{kind}/{} (namespace {})", key.name, key.namespace)
        } else {
            format!("{kind}/{}", key.name)
        }
    }
}
