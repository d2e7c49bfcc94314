//! Which manifests select the objects, where there are those of `-f` and each member's own.

use std::sync::Arc;

use anyhow::bail;

use super::{Fleet, HubSource};
use crate::{
    api::{Object, text},
    fleet::discovery::ManifestSet,
    terminal,
};

impl Fleet {
    /// Leaves in the selection the manifests of all the objects that are to be read.
    pub(super) fn gather_manifests(&mut self, hub: &HubSource) -> anyhow::Result<()> {
        if !self.overlays.by_member.is_empty() {
            self.add_overlays(hub)?;
        }
        let Some(objects) = &mut self.selection.manifests else {
            return Ok(());
        };
        if !self.selection.is_for_verdicts {
            objects.retain(|object| !object.group_kind().is_secret());
        }
        // With --local the files may be the hub itself, and what is in them is there.
        let is_released = self.selection.is_for_verdicts || !matches!(hub, HubSource::Files { .. });
        if is_released && self.selection.words.is_empty() {
            for hook in objects.extract_if(.., |object| is_absent_helm_hook(object)) {
                let (kind, name) = (hook.group_kind(), hook.name());
                terminal::note(format_args!(
                    "Left out {kind}/{name}, a Helm hook that an installed release does not have."
                ));
            }
        }
        Ok(())
    }

    fn add_overlays(&mut self, hub: &HubSource) -> anyhow::Result<()> {
        let (overlays, selection) = (&mut self.overlays, &mut self.selection);
        let names = || self.members.iter().map(|member| &member.name);
        if let Some(name) = (overlays.by_member.keys()).find(|name| !self.members.contains(name)) {
            let is_candidate =
                |it: &&Arc<str>| text::is_near(name, it) && !overlays.by_member.contains_key(*it);
            let hint = text::did_you_mean(name, names().filter(is_candidate));
            bail!("--member-manifests: no member is named {name:?}{hint}");
        }
        overlays.default_namespace = selection.namespace.clone().or(match hub {
            HubSource::Live(hub) => Some(hub.cluster.default_namespace().to_owned()),
            HubSource::None { namespace } => Some(namespace.clone()),
            HubSource::Files { .. } => None,
        });
        let without = names().find(|name| !overlays.by_member.contains_key(*name));
        let mut shared = ManifestSet::default();
        shared.extend(selection.manifests.iter().flatten().cloned());

        if self.no_hub {
            let mut objects = overlays.objects();
            match (without, selection.manifests.take()) {
                (Some(_), Some(files)) => objects.extend(files),
                (Some(name), None) => bail!(
                    "{name} has no manifests; add them to --member-manifests, or give the other members' with -f or -k"
                ),
                (None, Some(_)) => terminal::warn(
                    "-f and -k are not used, since every member has manifests of its own",
                ),
                (None, None) => {}
            }
            overlays.shared = (!selection.files.is_empty()).then_some(shared);
            selection.manifests = Some(objects);
        } else if selection.is_default() {
            selection.manifests = Some(overlays.objects());
        } else if selection.manifests.is_some() && selection.words.is_empty() {
            for (member, object) in overlays.objects_missing_from(&shared) {
                terminal::warn(format_args!(
                    "{} {} is in the manifests of {member} and not in the files, so it is not read; --no-hub would read it",
                    object.group_kind(),
                    object.key()
                ));
            }
        }
        Ok(())
    }

    pub(super) fn prepare_overlays(&mut self) {
        for target in (self.targets.iter()).filter(|_| !self.overlays.by_member.is_empty()) {
            let kind = target.for_manifests(&self.rules, self.match_by_owner).kind;
            self.overlays
                .kinds
                .insert(target.group_kind().clone(), kind);
        }
    }
}

/// `helm template` prints every hook. An install creates only some, and deletes some of those again.
fn is_absent_helm_hook(object: &Object) -> bool {
    let runs_on_install = |hooks: &str| hooks.contains("install") || hooks.contains("upgrade");
    let policy = object.annotation("helm.sh/hook-delete-policy");
    let is_deleted = policy.is_some_and(|policy| policy.contains("hook-succeeded"));
    (object.annotation("helm.sh/hook")).is_some_and(|hooks| is_deleted || !runs_on_install(hooks))
}
