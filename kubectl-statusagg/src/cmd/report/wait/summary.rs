//! What `wait` prints when it ends.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::Waiting;
use crate::{
    api::ObjectId,
    cmd::report,
    printers::Item,
    status::{Ending, Goal, Holdup},
    terminal,
};

/// More than this many lines would push the first ones off the screen.
const MOST_LINES: usize = 20;

/// A holdup, with the object that it is about if there is one.
pub struct Unmet {
    object: Option<ObjectId>,
    pub holdup: Holdup,
}

impl Unmet {
    pub(super) fn new(object: Option<&ObjectId>, holdup: Holdup) -> Self {
        Self {
            object: object.cloned(),
            holdup,
        }
    }

    fn to_json(&self) -> Value {
        let ObjectId { kind, key } = self.object.clone().unwrap_or_default();
        json!({
            "group": kind.group,
            "kind": kind.kind,
            "namespace": key.namespace,
            "name": key.name,
            "member": self.holdup.member,
            "message": self.holdup.why,
        })
    }
}

impl Waiting {
    /// `deployment.apps/web on edge-2: RollingOut: 1 of 2 replicas are updated`.
    pub fn line(&self, Unmet { object, holdup }: &Unmet) -> String {
        let Holdup { member, why, .. } = holdup;
        match (object.as_ref().map(|id| self.name(id)), member.as_str()) {
            (None, "") => why.clone(),
            (None, member) => format!("{member}: {why}"),
            (Some(name), "") => format!("{name}: {why}"),
            (Some(name), member) => format!("{name} on {member}: {why}"),
        }
    }

    pub(super) fn name(&self, ObjectId { kind, key }: &ObjectId) -> String {
        if self.cache.fleet.selection.all_namespaces && !key.namespace.is_empty() {
            format!("{kind}/{} (namespace {})", key.name, key.namespace)
        } else {
            format!("{kind}/{}", key.name)
        }
    }

    /// Says on stderr what the result does not cover, and who fell short.
    pub async fn explain(&self, ending: Ending, unmet: &[Unmet]) {
        report::say_left_out(&self.cache.fleet);
        report::note_stored_merges(&self.cache);
        self.say_caveats();
        let is_empty = self.is_known() && self.cache.store.count() == 0;
        if is_empty && self.goal != Goal::Delete {
            report::suggest_no_hub(&self.cache).await;
        }
        match ending {
            Ending::Met if unmet.is_empty() => return,
            Ending::Met => {
                let members = BTreeSet::from_iter(unmet.iter().map(|it| it.holdup.member.as_str()));
                let members = Vec::from_iter(members).join(", ");
                terminal::warn(format_args!(
                    "--allow-unhealthy lets this pass without {members}:"
                ));
            }
            Ending::Failing => {
                terminal::error("stopped because a member is Failing. Still waiting for:")
            }
            Ending::TimedOut if self.cache.fleet.is_live() => {
                terminal::error("timed out, waiting for:")
            }
            Ending::TimedOut => {
                terminal::error("files do not change, so there is no use in waiting for:")
            }
        }
        for unmet in unmet.iter().take(MOST_LINES) {
            terminal::note(format_args!("  {}", self.line(unmet)));
        }
        if unmet.len() > MOST_LINES {
            terminal::note(format_args!("  and {} more", unmet.len() - MOST_LINES));
        }
    }

    /// A line for each object, as `kubectl wait` prints it.
    pub fn print_met(&self) {
        for id in self.holdups.keys() {
            terminal::print_line(format_args!("{} condition met", self.name(id)));
        }
    }

    /// The result, with the items of `get -o json`.
    pub fn to_json(&self, ending: Ending, unmet: &[Unmet]) -> Value {
        let ids = self.holdups.keys().filter(|_| self.goal != Goal::Delete);
        json!({
            "result": ending,
            "unmet": Vec::from_iter(unmet.iter().map(Unmet::to_json)),
            "items": Vec::from_iter(ids.filter_map(|id| self.observe(id, Item::of))),
        })
    }
}
