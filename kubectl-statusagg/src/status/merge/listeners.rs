//! A Gateway's or ListenerSet's listeners: by name, as in the hub's spec.

use serde_json::Value;

use super::{Merge, fields::Sources};
use crate::{
    api::json,
    status::{
        Member, Place, Section, fit,
        owners::{Owners, Stored},
    },
};

impl Merge<'_> {
    /// The hub's `status.listeners`, and the part of it that is ours to claim.
    pub(super) fn listeners(&mut self, list: &Stored<'_>) -> (Vec<Value>, Vec<Value>) {
        let mut wanted = Vec::new();
        for section in &self.assessment.sections {
            if let Place::Listener(name) = &section.place {
                wanted.push((name.as_str(), section));
            }
        }

        let (mut listeners, mut ours) = (Vec::new(), Vec::new());
        for old in json::items(list.value) {
            let old = list.item(json::text(&old["name"]), old, list.owners.item(old));
            if let Some(at) = wanted.iter().position(|it| old.value["name"] == it.0) {
                let (name, section) = wanted.remove(at);
                listeners.push(self.listener(name, section, &old));
                ours.extend(listeners.last().cloned());
            } else if self.is_foreign_listener(&old) {
                listeners.push(old.value.clone());
            }
        }
        wanted.sort_by_key(|(name, _)| *name);
        wanted.truncate(fit::room(list.schema, listeners.len()));
        for (name, section) in wanted {
            let absent = list.item(name, &Value::Null, Owners::default());
            listeners.push(self.listener(name, section, &absent));
            ours.extend(listeners.last().cloned());
        }
        for listener in ours.iter_mut().filter_map(Value::as_object_mut) {
            listener.remove("conditions");
        }
        (listeners, ours)
    }

    fn is_foreign_listener(&self, listener: &Stored<'_>) -> bool {
        match json::items(&listener.value["conditions"]) {
            [] => listener.owners.other().is_some(),
            _ => !self.foreign_conditions(listener).is_empty(),
        }
    }

    fn listener(&mut self, name: &str, section: &Section, old: &Stored<'_>) -> Value {
        let is_current = |member: &Member| {
            let mut votes = section.votes(member).peekable();
            votes.peek().is_some() && votes.all(|vote| vote.not_current.is_none())
        };
        let current = self.statuses.iter().filter(|it| is_current(it.0));
        let current = current.map(|(_, it)| json::find(&it.fields["listeners"], "name", name));
        let sources = Sources {
            current: current.collect(),
            every_copy: Vec::new(),
            on_hub: old.value,
            schema: old.schema,
            rules: self.kind.fields.field("listeners").item(),
        };
        let desired = self.merge_fields(&sources, &["name", "conditions"], true);
        let mut listener = self.reconcile_fields(old, &desired, &["name", "conditions"]);
        let ours = self.conditions(section, old.value);
        let conditions = self.place_conditions(old, ours, &self.foreign_conditions(old));
        listener.insert("name".to_owned(), name.into());
        listener.insert("conditions".to_owned(), conditions.into());
        listener.into()
    }
}
