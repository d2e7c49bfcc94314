//! What `wait` prints when it ends.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::{Value, json};

use super::waiting::{Unmet, Waiting};
use crate::{
    api::{Key, ObjectId, text},
    cmd::report,
    printers::{Item, names},
    rules::Fault,
    status::{Blocker, Ending},
    terminal,
};

/// Of the causes, this many get their container's log.
const MOST_LOGS: usize = 5;

/// More than this many lines would push the first ones off the screen.
const MOST_LINES: usize = 20;

impl Waiting {
    /// `deployment.apps/web on edge-2: RollingOut: 1 of 2 replicas are updated`.
    pub fn line(&self, (object, Blocker { member, why, .. }): &Unmet) -> String {
        let name = |id| self.name(id, self.namespaces.len() > 1);
        match (object.as_ref().map(name), member.as_str()) {
            (None, "") => why.clone(),
            (None, member) => format!("{member}: {why}"),
            (Some(name), "") => format!("{name}: {why}"),
            (Some(name), member) => format!("{name} on {member}: {why}"),
        }
    }

    fn name(&self, ObjectId { kind, key }: &ObjectId, is_ambiguous: bool) -> String {
        let has_namespace = is_ambiguous || self.cache.fleet.selection.all_namespaces;
        match has_namespace && !key.namespace.is_empty() {
            true => format!("{kind}/{} (namespace {})", key.name, key.namespace),
            false => format!("{kind}/{}", key.name),
        }
    }

    /// Says on stderr what the user left out, and who fell short.
    pub async fn explain(&self, ending: Ending, unmet: &[Unmet], log_lines: Option<u16>) {
        report::say_what_was_selected(&self.cache.fleet);
        if !self.is_deletion() {
            self.say_switched_off();
        } else if !self.has_found_any {
            self.say_none_was_found();
        }
        match ending {
            Ending::Met if unmet.is_empty() => return,
            Ending::Met => {
                let members = BTreeSet::from_iter(unmet.iter().map(|(_, it)| it.member.as_str()));
                let members = members.iter().join(", ");
                tracing::warn!("--allow-unhealthy lets this pass without {members}:");
            }
            Ending::Failing => {
                tracing::error!("stopped because a member is Failing. Still waiting for:")
            }
            Ending::TimedOut if self.cache.fleet.is_live() => {
                tracing::error!("timed out, waiting for:")
            }
            Ending::TimedOut => {
                tracing::error!("files do not change, so there is no use in waiting for:")
            }
        }
        let mut causes: IndexMap<_, Vec<&Blocker>> = IndexMap::new();
        for (object, blocker) in unmet {
            let cause = (object, &blocker.why);
            causes.entry(cause).or_default().push(blocker);
        }
        for (index, ((object, _), blockers)) in causes.iter().enumerate().take(MOST_LINES) {
            let mut members = Vec::from_iter(blockers.iter().map(|it| it.member.as_str()));
            members.sort_by(|a, b| names::order(a, b));
            let shared = Blocker::new(&names::list(&members, 8), &blockers[0].why);
            let line = self.line(&((*object).clone(), shared));
            tracing::info!("  {line}");
            if let Some(lines) = log_lines.filter(|_| index < MOST_LOGS) {
                self.print_log(blockers[0], lines).await;
            }
        }
        if causes.len() > MOST_LINES {
            tracing::info!("  and {} more", causes.len() - MOST_LINES);
        }
    }

    /// A container that never started has none.
    async fn print_log(&self, Blocker { member, pod, .. }: &Blocker, lines: u16) {
        let (Some((namespace, pod)), Some(cluster)) = (pod, self.cache.fleet.client(member)) else {
            return;
        };
        let (name, sign, container) = (&pod.name, &pod.sign, &pod.sign.container);
        if sign.fault != Some(Fault::Crash) && sign.reason != "ProbeFailed" {
            return;
        }
        let key = Key::new(namespace, name);
        let request = cluster.log(&key, container, sign.is_restarting, lines);
        let log = match request.await {
            Ok(log) => log,
            Err(error) => return tracing::warn!("{error}"),
        };
        tracing::info!("    the log of {container} in pod/{name} on {member} ends:");
        for line in log.lines() {
            tracing::info!("    | {}", text::shorten(line, 1024));
        }
    }

    fn say_none_was_found(&self) {
        let named = self.objects.keys().map(|id| &id.key.namespace);
        let targets = &self.cache.fleet.targets;
        let scoped = targets.iter().map(|it| &it.scope.namespace);
        let namespace = named.chain(scoped).find(|it| !it.is_empty());
        let place = namespace.map_or(String::new(), |it| format!(" in namespace {it}"));
        tracing::info!("None of the objects was found{place}, even when the wait began.");
    }

    /// Names the objects whose comparison the user has switched off, in whole or in part.
    fn say_switched_off(&self) {
        let (fleet, store) = (&self.cache.fleet, &self.cache.store);
        let mut ways: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        for id in self.objects.keys() {
            let is_claimed =
                || (store.object(id).iter().flat_map(|it| &it.members)).any(|it| it.claimed);
            let way = match store.target(&id.kind) {
                _ if !fleet.settings.compare_specs => "--sync ignore is set",
                Some(it) if it.matcher.is_indirect() && is_claimed() => {
                    "copies are matched by owner or label"
                }
                _ if fleet.rules.ignores_fields(&id.kind) => "a rule ignores some fields",
                _ => continue,
            };
            ways.entry(way).or_default().push(self.name(id, false));
        }
        for (way, names) in ways {
            let names = text::shorten(&names.join(", "), 1024).into_owned();
            tracing::info!("Specs were not compared in full: {way}, for {names}.");
        }
        let is_left_out = |it: &str| !self.expected.is_empty() && !self.expected.contains(it);
        for member in store.manifests.members().filter(|it| is_left_out(it)) {
            tracing::warn!(
                "{member} was not judged, because its manifests have none of the selected objects"
            );
        }
    }

    /// A line for each object, as `kubectl wait` prints it.
    pub fn print_met(&self) {
        for id in self.objects.keys() {
            terminal::print_line(format_args!("{} condition met", self.name(id, false)));
        }
    }

    /// The result, with the items of `get -o json`.
    pub fn to_json(&self, ending: Ending, unmet: &[Unmet]) -> Value {
        let ids = self.objects.keys().filter(|_| !self.is_deletion());
        let objects = ids.filter_map(|id| self.cache.store.object(id));
        let items = objects.map(|it| Item::of(&self.cache.fleet.assess(&it)));
        wait_result(ending, unmet, items.collect())
    }
}

pub fn wait_result(ending: Ending, unmet: &[Unmet], items: Vec<Item>) -> Value {
    let unmet = unmet.iter().map(|(object, blocker)| {
        let ObjectId { kind, key } = object.clone().unwrap_or_default();
        json!({
            "group": kind.group,
            "kind": kind.kind,
            "namespace": key.namespace,
            "name": key.name,
            "member": blocker.member,
            "message": blocker.why,
        })
    });
    json!({"result": ending, "unmet": Vec::from_iter(unmet), "items": items})
}
