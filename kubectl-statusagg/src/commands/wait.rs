//! `wait`: block until objects are healthy everywhere.

use std::{collections::BTreeMap, time::Duration};

use tokio::time::{Instant, timeout_at};

use super::{Exit, reading};
use crate::{
    cli::{self, ConnectionArgs, JudgeArgs, MemberArgs},
    engine::{self, Case, Goal, Holdup, Settings},
    model::text,
    terminal,
    watch::{Mirror, ObjectId, Patience},
};

/// More than this many lines would push the first ones off the screen.
const MOST_LINES: usize = 20;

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
    judge: JudgeArgs,
}

pub async fn run(args: Args, connection: &ConnectionArgs) -> anyhow::Result<Exit> {
    let fleet = args.judge.open(connection).await?;
    // A silent member is to be named when the time is up, so it gets no longer than that.
    let at_first = match args.timeout {
        Duration::ZERO => fleet.member_timeout,
        timeout => fleet.member_timeout.min(timeout),
    };
    let patience = Patience {
        at_first,
        later: fleet.member_timeout.max(Duration::from_secs(1)),
    };
    let deadline = Instant::now() + args.timeout;
    let mut waiting = Waiting {
        mirror: Mirror::start(fleet, patience).await?,
        goal: args.goal,
        settings: args.judge.settings(),
        members: args.judge.members,
        holdups: BTreeMap::new(),
    };

    let bar = terminal::progress("waiting", 0);
    loop {
        waiting.judge_changed();
        let (unmet, is_known) = (waiting.unmet(), waiting.is_known());
        if is_known && unmet.is_empty() {
            drop(bar);
            for id in waiting.holdups.keys() {
                terminal::print_line(format_args!("{}/{} condition met", id.kind, id.key.name));
            }
            return Ok(Exit::Done);
        }
        bar.set_length(waiting.holdups.len() as u64);
        bar.set_position(
            waiting
                .holdups
                .values()
                .filter(|h| h.as_ref().is_some_and(Vec::is_empty))
                .count() as u64,
        );
        bar.set_message(text::printable(unmet.first().map_or("", String::as_str)));

        // However short the time, the fleet is read once.
        let limit = if is_known {
            deadline
        } else {
            deadline.max(Instant::now() + at_first + at_first)
        };
        let can_change = waiting.mirror.is_live() && (!is_known || Instant::now() < deadline);
        let step = async {
            let message = waiting.mirror.next().await;
            waiting.mirror.take_in(message).await
        };
        match if can_change {
            timeout_at(limit, step).await.ok()
        } else {
            None
        } {
            Some(taken) => taken?,
            None => {
                drop(bar);
                return Ok(give_up(&unmet));
            }
        }
    }
}

fn give_up(unmet: &[String]) -> Exit {
    terminal::error("timed out, waiting for:");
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
    mirror: Mirror,
    goal: Goal,
    members: MemberArgs,
    settings: Settings,
    /// For each selected object; `None` while a member has yet to be heard on it.
    holdups: BTreeMap<ObjectId, Option<Vec<Holdup>>>,
}

impl Waiting {
    fn judge_changed(&mut self) {
        for (id, _) in self.mirror.take_changed() {
            self.holdups.remove(&id);
            if self.mirror.contains(&id) {
                let holdups = self.mirror.case(&id).map(|(_, case)| self.holdups_of(case));
                self.holdups.insert(id, holdups);
            }
        }
    }

    fn holdups_of(&self, case: Case) -> Vec<Holdup> {
        let case = reading::subject(case, &self.members, self.mirror.fleet.hub_name());
        self.goal.holdups(&engine::observe(&case, &self.settings))
    }

    fn is_known(&self) -> bool {
        self.mirror.is_synced() && self.holdups.values().all(Option::is_some)
    }

    /// A line for each thing that is being waited for.
    fn unmet(&self) -> Vec<String> {
        if !self.mirror.is_synced() || !self.mirror.hub_answers() {
            return vec!["the hub and the members to answer".to_owned()];
        }
        let mut lines = Vec::new();
        for target in self
            .mirror
            .fleet
            .targets
            .iter()
            .filter(|t| t.scope.selector.selects_all())
        {
            let kind = &target.kind.resource.kind;
            let named = target.scope.keys.iter().map(|key| ObjectId {
                kind: kind.clone(),
                key: key.clone(),
            });
            let absent = named.filter(|id| !self.holdups.contains_key(id));
            lines.extend(absent.map(|id| format!("{kind}/{}: not found on the hub", id.key.name)));
        }
        for (id, holdups) in &self.holdups {
            lines.extend(holdups.iter().flatten().map(
                |Holdup { member, why }| match member.as_str() {
                    "" => format!("{}/{}: {why}", id.kind, id.key.name),
                    member => format!("{}/{} on {member}: {why}", id.kind, id.key.name),
                },
            ));
        }
        if lines.is_empty() && self.holdups.is_empty() {
            lines.push("any object: none is selected".to_owned());
        }
        lines
    }
}
