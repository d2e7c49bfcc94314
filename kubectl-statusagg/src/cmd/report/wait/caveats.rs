//! What the result of `wait` does not cover, so that a pass is not taken for more than it is.

use std::collections::BTreeSet;

use super::Waiting;
use crate::{fleet::members::Member, status, terminal};

impl Waiting {
    pub(super) fn say_caveats(&self) {
        if let Some(deletion) = &self.deletion {
            return deletion.say_if_none_was_found();
        }
        self.say_uncompared();
        self.say_hub_differs_from_files();
        self.say_unjudged_members();
    }

    fn say_uncompared(&self) {
        let fleet = &self.cache.fleet;
        if fleet.providers.is_empty() {
            return;
        }
        let of_object = |id| self.observe(id, |it| status::uncompared(it, &fleet.rules));
        let all: BTreeSet<_> = self
            .holdups
            .keys()
            .filter_map(of_object)
            .flatten()
            .collect();
        if !all.is_empty() {
            let ways = Vec::from_iter(all.iter().map(ToString::to_string)).join("; ");
            terminal::note(format_args!("Specs were not compared in full: {ways}."));
        }
    }

    /// A hub that has not had the release yet agrees with every member that has not had it either.
    fn say_hub_differs_from_files(&self) {
        let (fleet, store) = (&self.cache.fleet, &self.cache.store);
        let has_manifests = |it: &Member| store.overlays.by_member.contains_key(&it.name);
        let is_hub_unused = !fleet.members.is_empty() && fleet.members.iter().all(has_manifests);
        if !self.settings.compare_specs || fleet.selection.files.is_empty() || is_hub_unused {
            return;
        }
        for target in &fleet.targets {
            let kind = target.for_manifests(&fleet.rules, false).kind;
            for id in self
                .holdups
                .keys()
                .filter(|id| id.kind == kind.resource.kind)
            {
                let differs = || {
                    let file = fleet.selecting_files.get(&id.kind, &id.key, None)?;
                    status::compare(
                        &kind,
                        &status::Desired::Manifest(file.clone()),
                        &store.object(id)?.hub,
                    )
                };
                if let Some(difference) = differs() {
                    terminal::warn(format_args!(
                        "{} on the hub: {}. The hub's spec was waited for; --no-hub waits for the file's",
                        self.name(id),
                        difference.why
                    ));
                }
            }
        }
    }

    fn say_unjudged_members(&self) {
        let with_manifests = self.cache.store.overlays.by_member.keys();
        let is_judged = |name: &str| self.expected.is_empty() || self.expected.contains(name);
        for member in with_manifests.filter(|name| !is_judged(name)) {
            terminal::warn(format_args!(
                "{member} was not judged, because its manifests have none of the selected objects"
            ));
        }
    }
}
