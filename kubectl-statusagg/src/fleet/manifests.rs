//! The manifests that objects are held to: those of `-f` and `-k`, and each member's own.

use std::{collections::BTreeMap, sync::Arc};

use anyhow::bail;
use indexmap::IndexMap;
use itertools::Itertools;

use super::{Options, members::MemberSet};
use crate::{
    api::{GroupKind, Key, Object, text},
    status::{ObjectCopies, hook::Presence},
};

/// Some manifests, by kind and name.
#[derive(Clone, Debug, Default)]
pub struct ManifestSet(IndexMap<(GroupKind, String), Vec<Object>>);

impl Extend<Object> for ManifestSet {
    fn extend<T: IntoIterator<Item = Object>>(&mut self, objects: T) {
        for object in objects {
            let name = (object.group_kind(), object.name().to_owned());
            self.0.entry(name).or_default().push(object);
        }
    }
}

#[derive(Debug, Default)]
pub struct Manifests {
    /// Those of `-f` and `-k`, unless they only select objects or are the hub.
    shared: Option<ManifestSet>,
    by_member: BTreeMap<Arc<str>, ManifestSet>,
    /// Where a manifest with no namespace is applied; with `None`, anywhere.
    namespace: Option<String>,
}

impl Manifests {
    /// Also leaves in the selection a manifest of each object that is to be read.
    pub(super) fn gather(options: &mut Options, members: &MemberSet) -> anyhow::Result<Self> {
        let (source, selection) = (&options.source, &mut options.selection);
        let no_hub = source.is_members();
        let mut files = ManifestSet::default();
        files.extend(selection.manifests.iter().flatten().cloned());
        let given = selection.namespace.clone();
        let mut all = Self {
            shared: None,
            by_member: std::mem::take(&mut options.own_manifests),
            namespace: given.or(options.default_namespace.clone()),
        };
        let names = members.iter().map(|it| &it.name);
        let mut without_own = names.filter(|it| !all.by_member.contains_key(*it));
        if let Some(name) = all.by_member.keys().find(|name| !members.contains(name)) {
            let hint = text::did_you_mean(name, without_own.filter(|it| text::is_near(name, it)));
            bail!("--member-manifests: no member is named {name:?}{hint}");
        }

        let own = all.own_objects();
        let objects = || own.iter().map(|(_, object)| Object::clone(object));
        match (&mut selection.manifests, without_own.next()) {
            _ if all.by_member.is_empty() => {}
            (Some(given), Some(_)) if no_hub => drop(given.splice(..0, objects())),
            (None, Some(name)) if no_hub => bail!(
                "{name} has no manifests; add them to --member-manifests, or give the other members' with -f or -k"
            ),
            (Some(given), None) if no_hub => {
                tracing::warn!(
                    "-f and -k are not used, since every member has manifests of its own"
                );
                *given = objects().collect();
            }
            (None, _) if no_hub || (selection.words.is_empty() && !selection.all_kinds) => {
                selection.manifests = Some(objects().collect());
            }
            (Some(_), _) if selection.words.is_empty() => {
                for (member, object) in &own {
                    let (kind, key) = (object.group_kind(), object.key());
                    if all.find(&files, &kind, &key).is_none() {
                        tracing::warn!(
                            "{kind} {key} is in the manifests of {member} and not in the files, so it is not read; --no-hub would read it"
                        );
                    }
                }
            }
            _ => {}
        }

        if let Some(objects) = &mut selection.manifests {
            if !selection.is_for_verdicts {
                objects.retain(|object| !object.group_kind().is_secret());
            }
            // With --local the files may be the hub itself, and what is in them is there.
            let is_released = selection.is_for_verdicts || !source.is_files();
            if is_released && selection.words.is_empty() {
                // Only a verdict can allow for a hook that may be absent.
                let is_left_out = |it: &mut Object| match Presence::of(it) {
                    Presence::Maybe => !selection.is_for_verdicts,
                    presence => presence == Presence::Never,
                };
                for hook in objects.extract_if(.., is_left_out) {
                    let (kind, name) = (hook.group_kind(), hook.name());
                    tracing::info!(
                        "Left out {kind}/{name}, a hook that an installed release need not have."
                    );
                }
            }
        }
        let are_desired = no_hub || (source.is_hub() && selection.is_for_verdicts);
        all.shared = (are_desired && !selection.files.is_empty()).then_some(files);
        Ok(all)
    }

    /// Those of a release, each of which has its namespace.
    pub(super) fn of_members(by_member: BTreeMap<Arc<str>, ManifestSet>) -> Self {
        Self {
            by_member,
            ..Self::default()
        }
    }

    /// Each object of the members' own manifests once, with the first member that has it.
    fn own_objects(&self) -> Vec<(&str, &Object)> {
        let sets = self.by_member.iter();
        sets.flat_map(|(member, set)| set.0.values().flatten().map(|it| (&**member, it)))
            .unique_by(|(_, it)| (it.group_kind(), it.key()))
            .collect()
    }

    /// The members that have manifests of their own.
    pub fn members(&self) -> impl Iterator<Item = &Arc<str>> {
        self.by_member.keys()
    }

    /// Adds an object's manifests to what has been read of it.
    pub fn add_to(&self, copies: &mut ObjectCopies) {
        let (kind, key) = (&copies.kind.resource.kind, &copies.key);
        let manifest = |set| {
            let manifest = self.find(set, kind, key)?.clone();
            Some(manifest.in_namespace(&key.namespace))
        };
        copies.manifest = self.shared.as_ref().and_then(manifest);
        // With no hub, the other members follow the files, and those do not have it.
        if self.shared.is_some() && copies.manifest.is_none() && copies.hub.is_none() {
            (copies.own_manifests)
                .extend(copies.members.iter().map(|it| (it.member.clone(), None)));
        }
        for (member, set) in &self.by_member {
            copies.own_manifests.insert(member.clone(), manifest(set));
        }
    }

    fn find<'a>(&self, set: &'a ManifestSet, kind: &GroupKind, key: &Key) -> Option<&'a Object> {
        let namesakes = set.0.get(&(kind.clone(), key.name.clone()))?;
        namesakes.iter().find(|it| match it.namespace() {
            _ if key.namespace.is_empty() => true,
            "" => (self.namespace.as_ref()).is_none_or(|name| *name == key.namespace),
            own => own == key.namespace,
        })
    }
}
