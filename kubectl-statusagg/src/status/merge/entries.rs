//! A route's parents and a policy's ancestors: one entry of ours for each reference.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use serde_json::{Value, json};

use super::{Conflict, Merge, message};
use crate::{
    api::{Condition, Reference, json},
    rules::Shape,
    status::{
        Place, Related, RequiredOf, Section, fit,
        owners::{Owners, Stored},
    },
};

/// One entry of ours, before it takes its place.
struct Entry {
    reference: Reference,
    conditions: Vec<Condition>,
    /// No member reports it; it is there so that a lost member shows.
    is_held: bool,
}

impl Merge<'_> {
    /// The hub's list of entries, named `list`, whose references are in `field`.
    pub(super) fn entries(&mut self, (list, field): (&str, &str), related: &Related) -> Vec<Value> {
        let stored = Stored::status(self.kind, self.hub).field(list);
        let (schema, previous) = (stored.schema, json::items(stored.value));
        let namespace = self.hub.namespace();
        let reference_of = |entry: &Value| Reference::read(&entry[field], namespace);
        let (ours, theirs): (Vec<&Value>, Vec<&Value>) =
            previous.iter().partition(|entry| self.is_our_entry(entry));

        let held = self.held_ancestors(ours.into_iter().filter_map(reference_of), related);
        let reported = self.assessment.sections.iter().map(|it| (it, false));
        let mut wanted = Vec::new();
        for (section, is_held) in reported.chain(held.iter().map(|section| (section, true))) {
            if let Place::Entry(reference) = &section.place {
                wanted.push(Entry {
                    reference: reference.clone(),
                    conditions: self.conditions(section, &Value::Null),
                    is_held,
                });
            }
        }
        self.cut(list, &mut wanted, fit::room(schema, theirs.len()));

        let wanted = wanted.into_iter().map(|new| (new.reference.clone(), new));
        let mut wanted: BTreeMap<Reference, Entry> = wanted.collect();
        let mut entries = Vec::new();
        for old in previous {
            if !self.is_our_entry(old) {
                entries.push(old.clone());
            } else if let Some(new) = reference_of(old).and_then(|it| wanted.remove(&it)) {
                entries.push(self.entry(&stored, field, new, old));
            }
        }
        for new in wanted.into_values() {
            entries.push(self.entry(&stored, field, new, &Value::Null));
        }
        entries
    }

    /// Ancestors and default Gateways that no member reports, but that a lost member has to show in.
    fn held_ancestors(
        &self,
        on_hub: impl Iterator<Item = Reference>,
        related: &Related,
    ) -> Vec<Section> {
        let is_policy = self.kind.shape() == Shape::Policy;
        let has_unnamed = is_policy || Reference::uses_default_gateways(self.hub);
        if !has_unnamed || !self.is_lost {
            return Vec::new();
        }
        let mut held = BTreeSet::from_iter(on_hub);
        let reported = BTreeSet::from_iter(self.assessment.sections.iter().map(|it| &it.place));
        if is_policy && held.is_empty() && reported.iter().all(|it| **it == Place::Top) {
            let hub = self.hub;
            let itself = vec![Reference::to(hub.group_kind(), hub.key())];
            let choices = [related.gateways_of(hub), Reference::targets_of(hub), itself];
            let first = choices.into_iter().find(|choice| !choice.is_empty());
            held.extend(first.unwrap_or_default());
        }
        (held.into_iter().map(Place::Entry))
            .filter(|place| !reported.contains(place))
            .map(|place| Section::new(self.kind, place, RequiredOf::None))
            .collect()
    }

    /// Keeps the entries that there is room for, failures first, and says how many are gone.
    fn cut(&mut self, list: &str, entries: &mut Vec<Entry>, room: usize) {
        if entries.len() <= room {
            return;
        }
        let roles = self.kind.entry_roles();
        entries.sort_by_cached_key(|entry| {
            let verdict = roles.verdict(&entry.conditions);
            (Reverse(verdict), entry.is_held, entry.reference.clone())
        });
        // A held entry that is cut is forgotten by the next run, so counting it would cause a write.
        let cut = entries.split_off(room);
        let left_out = cut.iter().filter(|entry| !entry.is_held).count();
        match entries.first_mut().and_then(|it| it.conditions.first_mut()) {
            Some(_) if left_out == 0 => {}
            Some(first) => message::note_cut(first, list, left_out),
            None => (self.conflicts).push(Conflict::NoRoom(format!("status.{list}"))),
        }
    }

    fn entry(&mut self, list: &Stored<'_>, field: &str, entry: Entry, previous: &Value) -> Value {
        let mut holder = list.item("", previous, Owners::default());
        field.clone_into(&mut holder.path);
        let spelled = json::present(&previous[field]).cloned().unwrap_or_else(|| {
            let spelled = (self.as_in_spec(&entry.reference)).unwrap_or(entry.reference.to_json());
            fit::fit(holder.schema.field_or_any(field), &spelled).unwrap_or(spelled)
        });
        let conditions = self.place_conditions(&holder, entry.conditions, &[]);
        json!({field: spelled, "controllerName": self.settings.controller_name, "conditions": conditions})
    }

    fn as_in_spec(&self, parent: &Reference) -> Option<Value> {
        let mut spelled = json::items(&self.hub.spec()["parentRefs"]).iter();
        let is_it =
            |it: &&Value| Reference::read(it, self.hub.namespace()).as_ref() == Some(parent);
        spelled.find(is_it).cloned()
    }
}
