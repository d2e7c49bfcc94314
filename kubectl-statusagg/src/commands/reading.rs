//! What the one-shot commands share: reading the fleet once, and saying who did not answer.

use std::collections::BTreeSet;

use super::Exit;
use crate::{
    cli::MemberArgs,
    engine::{ObjectCopies, Observed, Settings},
    fleet::{self, Fleet, Snapshot},
    terminal,
};

/// Reads the fleet with progress on a terminal, and names each member that could not be read.
pub async fn snapshot(fleet: &mut Fleet) -> Result<Snapshot, fleet::Error> {
    let bar = terminal::progress("reading members", fleet.members.len());
    let snapshot = fleet.read(|| bar.inc(1)).await?;
    drop(bar);
    explain(fleet, &snapshot);
    Ok(snapshot)
}

/// Names each member that could not be read, and says so if nothing was selected.
pub fn explain(fleet: &Fleet, snapshot: &Snapshot) {
    for error in &snapshot.unreachable {
        terminal::warn(format_args!("{} is unreachable: {error}", error.cluster));
    }
    let mut inventories = snapshot.inventories.iter();
    if let Some(namespace) = fleet.empty_namespace(inventories.clone()) {
        say_none_found(fleet, Some(namespace));
    } else if inventories.all(|inventory| inventory.hub.is_empty()) {
        let mut namespaces = fleet.targets.iter().map(|t| t.scope.namespace.as_str());
        say_none_found(fleet, namespaces.find(|namespace| !namespace.is_empty()));
    }
}

fn say_none_found(fleet: &Fleet, namespace: Option<&str>) {
    let place = namespace.map(|name| format!(" in namespace {name}; -A looks in all"));
    let types = match fleet.selection.is_default() {
        true => " Types other than the default ones have to be named.",
        false => "",
    };
    terminal::note(format_args!(
        "No objects found{}.{types}",
        place.unwrap_or_default()
    ));
}

/// What to judge: the members' copies or, where no members were asked for, the object's own status
/// on the cluster called `hub`. Flags that name members and find none never fall back on the hub.
pub fn subject(case: ObjectCopies, members: &MemberArgs, hub: &str) -> ObjectCopies {
    match members.is_empty() {
        true => ObjectCopies::alone(case.kind, case.hub, hub),
        false => case,
    }
}

/// The members whose silence makes a run incomplete.
#[derive(Debug)]
pub struct Absentees {
    named: BTreeSet<String>,
    any_unexcused: bool,
}

impl Absentees {
    pub fn of(snapshot: &Snapshot, settings: &Settings) -> Self {
        let named: BTreeSet<String> = snapshot
            .unreachable
            .iter()
            .map(|e| e.cluster.clone())
            .collect();
        let is_excused = |member: &String| settings.allow_unreachable.excuses(member, named.len());
        Self {
            any_unexcused: !named.iter().all(is_excused),
            named,
        }
    }

    /// Adds those that only this object expects, such as a name in its annotation.
    pub fn add(&mut self, observed: &Observed<'_>) {
        for member in observed.unreachable() {
            self.any_unexcused |= !member.excused;
            if let Some(gap) = member
                .not_current
                .as_ref()
                .filter(|_| self.named.insert(member.name.to_owned()))
            {
                terminal::warn(format_args!("{} is expected, and {}", member.name, gap.why));
            }
        }
    }

    pub fn exit(&self) -> Exit {
        if self.any_unexcused {
            Exit::Incomplete
        } else {
            Exit::Done
        }
    }
}
