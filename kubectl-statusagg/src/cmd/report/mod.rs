//! What the commands print of the fleet, and the exit code that follows from it.

mod listing;
mod writes;

use std::{collections::BTreeSet, process::ExitCode};

pub use listing::Listing;
pub use writes::WriteArgs;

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

/// How a command ended. Where several apply, the greatest is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Done,
    /// A member was unreachable or a write was refused; all the rest was done.
    Incomplete,
    /// A check failed, a wait timed out, or a diff is not empty.
    Failed,
    /// Bad usage or input, or no hub. Every `Err` ends as this.
    Unusable,
}

impl Exit {
    pub fn incomplete_if(is_so: bool) -> Self {
        if is_so { Self::Incomplete } else { Self::Done }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(match exit {
            Exit::Done => 0,
            Exit::Failed => 1,
            Exit::Unusable => 2,
            Exit::Incomplete => 3,
        })
    }
}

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
    let place = cache.fleet.origin.place();
    Err(discovery::Error::NotFound { kind, key, place })
}

/// For a hub that has none of the selected objects.
pub async fn suggest_no_hub(cache: &FleetCache) {
    if cache.fleet.hub().is_some()
        && let Some(member) = cache.any_holder().await
    {
        tracing::info!(
            "Members such as {member} have objects that the hub lacks; get, describe, wait and check find them with --no-hub."
        );
    }
}

fn name_unreachable(cache: &FleetCache) {
    for error in cache.store.unreachable() {
        tracing::warn!("{} is unreachable: {error}", error.cluster);
    }
}

/// Names each member that could not be read, and says so if nothing was selected.
pub async fn explain(cache: &FleetCache) {
    let FleetCache { fleet, store, .. } = cache;
    name_unreachable(cache);
    say_what_was_selected(fleet);
    let empty = cache.empty_namespace();
    if empty.is_some() || store.count() == 0 {
        let mut namespaces = fleet.targets.iter().map(|t| t.scope.namespace.as_str());
        let namespace = empty.or_else(|| namespaces.find(|it| !it.is_empty()));
        let place = namespace.map(|name| format!(" in namespace {name}; -A looks in all"));
        let place = place.unwrap_or_default();
        tracing::info!("No objects found{place}.");
        suggest_no_hub(cache).await;
    }
}

/// Keeps good news of the default kinds from being read as good news of everything, and names
/// a release's revisions.
pub fn say_what_was_selected(fleet: &Fleet) {
    const MOST_NAMED: usize = 6;
    let left_out = &fleet.left_out;
    let (named, rest) = left_out.split_at(MOST_NAMED.min(left_out.len()));
    let more = match rest.len() {
        0 => String::new(),
        count => format!(" and {count} more kinds"),
    };
    if !named.is_empty() {
        tracing::info!(
            "The default selection leaves out {}{more}. Name the types, or add --all-kinds; `status` shows what is wrong in every kind.",
            named.join(", ")
        );
    }
    if let Some(release) = &fleet.release {
        tracing::info!("{}", release.revisions());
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
        let allowance = &cache.fleet.settings.allow_unreachable;
        Self {
            any_unexcused: !named.iter().all(|it| allowance.excuses(it, down, all)),
            named,
        }
    }

    /// Adds those that only this object expects, such as a name in its annotation.
    pub fn add(&mut self, assessment: &Assessment) {
        for member in assessment.unreachable() {
            self.any_unexcused |= !member.excused;
            if self.named.insert(member.name.to_string()) {
                let (name, why) = (&member.name, &member.judgement.message);
                tracing::warn!("{name} is expected, and {why}");
            }
        }
    }

    pub fn exit(&self) -> Exit {
        Exit::incomplete_if(self.any_unexcused)
    }
}
