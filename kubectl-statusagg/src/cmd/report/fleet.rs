//! What the one-shot commands share: reading the fleet once, and saying who did not answer.

use std::collections::BTreeSet;

use super::Exit;
use crate::{
    api::ObjectId,
    fleet::{
        Fleet, Options,
        cache::{FleetCache, Purpose},
        discovery,
    },
    status::Assessment,
    terminal,
};

/// Reads the fleet with progress on a terminal, and names each member that could not be read.
pub async fn snapshot(options: Options) -> anyhow::Result<FleetCache> {
    let mut cache = FleetCache::open(options, Purpose::Snapshot, None).await?;
    let bar = terminal::progress("reading members", cache.fleet.members.len());
    cache.complete(|read| bar.set_position(read as u64)).await?;
    drop(bar);
    cache.report_exclusions()?;
    require_named(&cache).await?;
    explain(&cache).await;
    Ok(cache)
}

/// The same for the commands that judge, with the pods of the workloads that are not healthy.
pub async fn snapshot_with_causes(options: Options) -> anyhow::Result<FleetCache> {
    let mut cache = snapshot(options).await?;
    cache.read_causes().await?;
    Ok(cache)
}

/// Fails if an object that was asked for by name does not exist.
pub async fn require_named(cache: &FleetCache) -> Result<(), discovery::Error> {
    let Some(ObjectId { kind, key }) = cache.store.not_found().next() else {
        return Ok(());
    };
    name_unreachable(cache);
    if cache.store.count() == 0 {
        suggest_no_hub(cache).await;
    }
    Err(discovery::Error::NotFound {
        kind,
        key,
        place: cache.fleet.origin.place(),
    })
}

/// For a hub that has none of the selected objects.
pub async fn suggest_no_hub(cache: &FleetCache) {
    if cache.fleet.hub().is_some()
        && let Some(member) = cache.any_holder().await
    {
        terminal::note(format_args!(
            "Members such as {member} have objects that the hub lacks; get, describe, wait and check find them with --no-hub."
        ));
    }
}

fn name_unreachable(cache: &FleetCache) {
    for error in cache.store.unreachable() {
        terminal::warn(format_args!("{} is unreachable: {error}", error.cluster));
    }
}

/// Names each member that could not be read, and says so if nothing was selected.
pub async fn explain(cache: &FleetCache) {
    let FleetCache { fleet, store, .. } = cache;
    name_unreachable(cache);
    say_left_out(fleet);
    fleet
        .release
        .iter()
        .for_each(|it| terminal::note(it.revisions()));
    if let Some(namespace) = cache.empty_namespace() {
        say_none_found(Some(namespace));
    } else if store.count() == 0 {
        let mut namespaces = fleet.targets.iter().map(|t| t.scope.namespace.as_str());
        say_none_found(namespaces.find(|namespace| !namespace.is_empty()));
    } else {
        return;
    }
    suggest_no_hub(cache).await;
}

fn say_none_found(namespace: Option<&str>) {
    let place = namespace.map(|name| format!(" in namespace {name}; -A looks in all"));
    terminal::note(format_args!(
        "No objects found{}.",
        place.unwrap_or_default()
    ));
}

/// Keeps good news of the default kinds from being read as good news of everything.
pub fn say_left_out(fleet: &Fleet) {
    const MOST_NAMED: usize = 6;
    let (named, rest) = fleet
        .left_out
        .split_at(MOST_NAMED.min(fleet.left_out.len()));
    let more = match rest.len() {
        0 => String::new(),
        count => format!(" and {count} more kinds"),
    };
    if !named.is_empty() {
        terminal::note(format_args!(
            "The default selection leaves out {}{more}. Name the types, or add --all-kinds; `status` shows what is wrong in every kind.",
            named.join(", ")
        ));
    }
}

/// The members whose silence makes a run incomplete.
#[derive(Debug)]
pub struct UnreachableMembers {
    named: BTreeSet<String>,
    any_unexcused: bool,
}

impl UnreachableMembers {
    pub fn of(cache: &FleetCache) -> Self {
        let named: BTreeSet<String> = cache.store.unreachable().map(|e| e.cluster).collect();
        let (down, all) = (named.len(), cache.fleet.members.len());
        let is_excused = |member: &String| {
            cache
                .fleet
                .settings
                .allow_unreachable
                .excuses(member, down, all)
        };
        Self {
            any_unexcused: !named.iter().all(is_excused),
            named,
        }
    }

    /// Adds those that only this object expects, such as a name in its annotation.
    pub fn add(&mut self, assessment: &Assessment) {
        for member in assessment.unreachable() {
            self.any_unexcused |= !member.excused;
            if self.named.insert(member.name.to_string()) {
                let (name, why) = (&member.name, &member.judgement.message);
                terminal::warn(format_args!("{name} is expected, and {why}"));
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
