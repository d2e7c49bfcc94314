//! The problems of the objects, together with what could not be read.

use std::collections::{BTreeMap, BTreeSet};

use itertools::{Itertools, chain};

use crate::{
    api::{GroupKind, Resource, text::counted},
    client,
    cmd::{Exit, report::UnreachableMembers},
    fleet::{cache::FleetCache, members::Source, release::is_record},
    printers::{
        Mark, names,
        overview::{Entry, MemberState, Overview, Problems},
    },
};

/// The lists that were given up, by cluster.
struct Unread<'a> {
    /// Those that do not answer, or fail every list.
    down: BTreeMap<String, client::Error>,
    /// The others.
    kinds: BTreeMap<String, Vec<(&'a Resource, &'a client::Error)>>,
}

impl<'a> Unread<'a> {
    fn of(cache: &'a FleetCache) -> Self {
        let mut kinds: BTreeMap<String, Vec<_>> = BTreeMap::new();
        for (resource, error) in cache.store.failures() {
            let lists = kinds.entry(error.cluster.clone()).or_default();
            lists.push((resource, error));
        }
        let is_partial = |error: &client::Error| {
            let lists = kinds.get(&error.cluster).map_or(&[][..], Vec::as_slice);
            let is_refusal = |it: &client::Error| it.code().is_some_and(|code| code != 401);
            let are_refused = !lists.is_empty() && lists.iter().all(|(_, it)| is_refusal(it));
            let is_one = |kind: &GroupKind| lists.iter().any(|(it, _)| it.kind == *kind);
            let are_all = (cache.fleet.targets.iter().map(|it| it.group_kind()))
                .all(|it| is_one(it) || is_record(it));
            are_refused && (error.is_forbidden() || !are_all)
        };
        let store = &cache.store;
        let errors = store.unreachable().chain(store.hub_error().cloned());
        let down = errors.filter(|it| !is_partial(it));
        let down = BTreeMap::from_iter(down.map(|it| (it.cluster.clone(), it)));
        kinds.retain(|cluster, _| !down.contains_key(cluster));
        Self { down, kinds }
    }

    fn covers(&self, member: &str, kind: &GroupKind) -> bool {
        let mut lists = self.kinds.get(member).into_iter().flatten();
        self.down.contains_key(member) || lists.any(|(it, _)| it.kind == *kind)
    }

    /// `Not allowed to list nodes, pods on edge-1, edge-2.`
    fn note(&self, is_forbidden: bool) -> Option<String> {
        let (mut members, mut plurals, mut why) = (Vec::new(), BTreeSet::new(), None);
        for (member, lists) in &self.kinds {
            for (resource, error) in lists {
                if error.is_forbidden() == is_forbidden {
                    members.push(member.as_str());
                    plurals.insert(resource.plural.as_str());
                    why.get_or_insert(&error.cause);
                }
            }
        }
        members.sort_by(|a, b| names::order(a, b));
        members.dedup();
        let (plurals, members) = (plurals.iter().join(", "), names::list(&members, 8));
        why.map(|why| match is_forbidden {
            true => format!("Not allowed to list {plurals} on {members}."),
            false => format!("Cannot list {plurals} on {members}: {why}"),
        })
    }
}

/// The summary names the release, so its own entries need not. Where its tool only repeats that some
/// object is not healthy, that object's entry is enough.
fn of_release(mut entries: Vec<Entry>) -> Vec<Entry> {
    let is_own = |it: &Entry| it.objects.iter().any(|id| is_record(&id.kind));
    let is_echo = |it: &Entry| {
        let is_tools = is_own(it) || it.objects.iter().any(|id| id.kind.kind == "Kustomization");
        is_tools && ["Degraded", "HealthCheckFailed"].contains(&&*it.reason)
    };
    let is_cause = |it: &&Entry| it.state == Mark::Failing && !is_own(it) && !is_echo(it);
    let causes = entries.iter().filter(is_cause);
    let explained = BTreeSet::from_iter(causes.flat_map(|it| it.members.clone()));
    entries.retain_mut(|entry| {
        if is_echo(entry) {
            entry.members.retain(|it| !explained.contains(it));
        }
        if is_own(entry) {
            entry.objects.clear();
            if entry.state == Mark::Missing {
                entry.message = "is not installed".to_owned();
            } else if let Some(rest) = entry.message.strip_prefix(&format!("{}: ", entry.reason)) {
                entry.message = rest.to_owned();
            }
        }
        !entry.members.is_empty()
    });
    entries
}

/// The members that are files with no object of a selected kind.
fn empty_files(FleetCache { fleet, store, .. }: &FleetCache) -> impl Iterator<Item = &str> {
    let files = (fleet.members.iter()).filter(|it| matches!(it.source, Source::File(_)));
    files.map(|it| &*it.name).filter(|name| {
        let mut kinds = store.inventories().filter_map(|it| it.members.get(*name));
        kinds.all(|copies| copies.keys().next().is_none())
    })
}

/// What is known now, and the exit code that goes with it.
pub fn overview(cache: &FleetCache, problems: &Problems) -> (Overview, Exit) {
    let FleetCache { fleet, store, .. } = cache;
    let unread = Unread::of(cache);
    let outage = |(name, error): (&String, &client::Error)| {
        let allowance = &fleet.settings.allow_unreachable;
        let is_excused = fleet.members.contains(name)
            && allowance.excuses(name, unread.down.len(), fleet.members.len());
        let state = match is_excused {
            true => Mark::Excused,
            false => Mark::Unreachable,
        };
        let message = format!("{}: {}", error.stable_words(), error.cause);
        Entry::of_member(name, state, "ClusterUnreachable", message)
    };
    let outages = unread.down.iter().map(outage).collect();
    let mut entries = problems.entries(outages, |member, kind| unread.covers(member, kind));
    if fleet.release.is_some() {
        entries = of_release(entries);
    }

    let mut notes = Vec::from_iter([true, false].into_iter().filter_map(|it| unread.note(it)));
    // One that was silent at first counts as down, and a watch has warned of it.
    let is_refusal =
        |it: &&client::Error| it.code().is_some() && !unread.down.contains_key(&it.cluster);
    let undiscovered = fleet.undiscovered.iter().filter(is_refusal);
    let undiscovered = BTreeMap::from_iter(undiscovered.map(|it| (&*it.cluster, &it.cause)));
    if let Some(why) = undiscovered.values().next() {
        let members = names::list(&Vec::from_iter(undiscovered.keys()), 8);
        notes.push(format!("Cannot discover the kinds on {members}: {why}"));
    }
    let silent = BTreeSet::from_iter(problems.without_evidence().map(|(id, _)| id));
    if !silent.is_empty() {
        let kinds = BTreeSet::from_iter(silent.iter().map(|it| it.kind.to_string()));
        let (count, kinds) = (counted(silent.len(), "object"), kinds.iter().join(", "));
        notes.push(format!(
            "No sign of health or failure in {count} of {kinds}; a rule can tell what to read."
        ));
    }
    let is_quiet = notes.is_empty() && entries.is_empty();
    if is_quiet && let Some(namespace) = cache.empty_namespace() {
        notes.push(format!("No objects found in namespace {namespace}."));
    }

    let mut states = BTreeMap::from_iter(fleet.members.iter().map(|it| (&*it.name, Mark::Healthy)));
    states.extend((!fleet.has_members()).then_some((&*fleet.settings.hub_name, Mark::Healthy)));
    let marks = entries
        .iter()
        .flat_map(|it| it.members.iter().map(|name| (name.as_str(), it.state)));
    let silent_members = problems.without_evidence().map(|(_, member)| member);
    let in_part = unread.kinds.keys().map(String::as_str);
    let unsure = chain!(in_part, undiscovered.keys().copied(), silent_members);
    for (name, mark) in marks.chain(unsure.map(|name| (name, Mark::Unknown))) {
        states.entry(name).and_modify(|it| *it = mark.max(*it));
    }
    // Unlike a cluster's empty list, an empty file may only have been saved wrongly.
    let mut empty = Vec::new();
    for name in empty_files(cache) {
        if let Some(state @ Mark::Healthy) = states.get_mut(name) {
            *state = Mark::Unknown;
            empty.push(name);
        }
    }
    if !empty.is_empty() {
        let members = names::list(&empty, 8);
        notes.push(format!(
            "No object of the selected kinds is in the file of {members}."
        ));
    }
    let member = |(name, state): (&str, Mark)| {
        let revision = fleet.release.as_ref().and_then(|it| it.revision_of(name));
        MemberState {
            name: name.to_owned(),
            state,
            revision: revision.map(ToString::to_string),
        }
    };
    let mut members = Vec::from_iter(states.into_iter().map(member));
    members.sort_by(|a, b| names::order(&a.name, &b.name));

    let objects = counted(problems.count(), "object");
    let all = counted(members.len(), "member");
    let place = match fleet.has_members() {
        true => &all,
        false => &fleet.settings.hub_name,
    };
    let found = counted(entries.len(), "problem");
    let healthy = entries.is_empty() && notes.is_empty() && problems.count() > 0;
    let is_well = |it: &&MemberState| it.state == Mark::Healthy;
    let well = members.iter().filter(is_well).count();
    let summary = match entries.len() {
        _ if let Some(release) = &fleet.release => {
            let revision = release.leading().map(|it| format!(" {it}"));
            let revision = revision.unwrap_or_default();
            format!("{}{revision} is live on {well} of {all}", release.key.name)
        }
        _ if healthy => format!("All is healthy: {objects} on {place}"),
        0 => format!("No problem found in what could be judged: {objects} on {place}"),
        _ if fleet.has_members() => format!("{found} in {objects}; healthy on {well} of {all}"),
        _ => format!("{found} in {objects} on {place}"),
    };
    let is_of_hub = |(_, error): (_, &client::Error)| !fleet.members.contains(&error.cluster);
    let is_unjudged = |it: &Entry| it.state == Mark::Unreachable || it.reason == "ScriptFailed";
    let is_unread = store.failures().any(is_of_hub) || !undiscovered.is_empty();
    let exit = match is_unread || entries.iter().any(is_unjudged) {
        true => Exit::Incomplete,
        false => UnreachableMembers::of(cache).exit(),
    };
    let overview = Overview {
        summary,
        healthy,
        objects: problems.count(),
        members,
        problems: entries,
        notes,
        has_namespaces: fleet.selection.all_namespaces || store.namespaces().len() > 1,
    };
    (overview, exit)
}
