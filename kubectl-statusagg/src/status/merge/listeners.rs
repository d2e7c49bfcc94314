//! A Gateway's or ListenerSet's listeners: by name, as in the hub's spec.

use serde_json::{Map, Value};

use super::{Merge, fields::Sources, ownership::Owners};
use crate::{
    api::{Schema, json},
    status::{Member, Place, Section},
};

impl Merge<'_> {
    /// The hub's `status.listeners`, and the part of it that is ours to claim.
    pub(super) fn listeners(&mut self, owners: &Owners<'_>) -> (Vec<Value>, Vec<Value>) {
        let owners = owners.field("listeners");
        let mut wanted: Vec<(&str, &Section)> = (self.assessment.sections.iter())
            .filter_map(|section| match &section.place {
                Place::Listener(name) => Some((name.as_str(), section)),
                _ => None,
            })
            .collect();

        let (mut listeners, mut ours) = (Vec::new(), Vec::new());
        for old in json::items(&self.hub.status()["listeners"]) {
            let owners = owners.item(old);
            if let Some(at) = wanted.iter().position(|(name, _)| old["name"] == *name) {
                let (name, section) = wanted.remove(at);
                listeners.push(self.listener(name, section, old, &owners));
                ours.extend(listeners.last().cloned());
            } else if self.is_foreign_listener(old, &owners) {
                listeners.push(old.clone());
            }
        }
        wanted.sort_by_key(|(name, _)| *name);
        let cap = self.listeners_schema().max_items.unwrap_or(usize::MAX);
        for (name, section) in wanted.into_iter().take(cap.saturating_sub(listeners.len())) {
            listeners.push(self.listener(name, section, &Value::Null, &Owners::default()));
            ours.extend(listeners.last().cloned());
        }
        (listeners, ours)
    }

    fn is_foreign_listener(&self, listener: &Value, owners: &Owners<'_>) -> bool {
        let conditions = json::items(&listener["conditions"]);
        let has_theirs = conditions
            .iter()
            .any(|c| self.is_foreign_condition(c, owners));
        has_theirs || (conditions.is_empty() && owners.other().is_some())
    }

    fn listener(
        &mut self,
        name: &str,
        section: &Section,
        old: &Value,
        owners: &Owners<'_>,
    ) -> Value {
        let schema = self.listeners_schema().item();
        let path = format!("status.listeners[{name}]");
        let is_current = |member: &Member| {
            let mut votes = section.votes(member).peekable();
            votes.peek().is_some() && votes.all(|vote| vote.not_current.is_none())
        };
        let current = self
            .statuses
            .iter()
            .filter(|(member, _)| is_current(member));
        let current = current.map(|(_, health)| {
            (json::items(&health.fields["listeners"]).iter()).find(|it| it["name"] == name)
        });
        let sources = Sources {
            current: current.collect(),
            every_copy: Vec::new(),
            on_hub: old,
            schema,
            rules: self.kind.fields.field("listeners").item(),
        };
        let desired = self.merge_fields(&sources, &["name", "conditions"], true);
        let mut listener: Map<String, Value> = self.reconcile_fields(
            &path,
            schema,
            old,
            &desired,
            owners,
            &["name", "conditions"],
        );

        let ours = self.conditions(section, old);
        let list = schema.conditions().unwrap_or(Schema::anything());
        let foreign = self.foreign_conditions(old, owners);
        let conditions = self.place_conditions(&path, list, old, ours, |c| foreign.contains(&c));
        listener.insert("name".to_owned(), name.into());
        listener.insert("conditions".to_owned(), conditions.into());
        listener.into()
    }
}

impl<'a> Merge<'a> {
    fn listeners_schema(&self) -> &'a Schema {
        self.kind.status_schema().field_or_any("listeners")
    }
}
