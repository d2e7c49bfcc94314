//! Skip the write if a controller on the hub already maintains this status.

use serde_json::Value;

use super::{Conflict, HubStatus, Merged, merged_apart, ownership::Owners};
use crate::api::{Condition, json};

impl<'a> HubStatus<'a> {
    /// Whether another writer has written status, and we have not.
    pub fn is_someone_elses(&self) -> bool {
        let (status, owners) = (self.hub.status(), Owners::of_status(self.hub));
        let has_theirs = !self.foreign_conditions(status, &owners).is_empty()
            || self
                .hub_entries()
                .iter()
                .any(|entry| !self.is_our_entry(entry))
            || self.field_owners().any(|field| field.other().is_some());
        has_theirs && !self.has_ours()
    }

    /// A controller that replaces the status whole would undo our write, and we its, for ever.
    pub(super) fn yield_to_controller(&self, mut merged: Merged) -> Merged {
        let has_one_writer = self.kind.rule.single_writer == Some(true);
        if !has_one_writer || self.settings.force_conflicts {
            return merged;
        }
        let owners = Owners::of_status(self.hub);
        let controller = (self
            .field_owners()
            .chain([owners.field("observedGeneration")]))
        .find_map(|field| field.other());
        let is_contested = !merged.conflicts.is_empty();
        if self.has_ours() {
            // Half of our counters beside half of theirs would be true of nobody.
            if is_contested {
                merged.status = merged.conditions_only(self.hub).or(merged.status);
            }
        } else if is_contested || (controller.is_some() && self.would_change(&merged)) {
            merged.status = None;
            let manager = controller.or(owners.other());
            merged.conflicts = vec![Conflict::held("status".to_owned(), manager)];
        }
        merged
    }

    fn would_change(&self, merged: &Merged) -> bool {
        let omits_zeros = self.kind.schema.omits_zeros;
        (merged.status.as_ref()).is_some_and(|new| !json::same(new, self.hub.status(), omits_zeros))
    }

    fn has_ours(&self) -> bool {
        let is_named_ours =
            |entry: &Value| entry["controllerName"] == self.settings.controller_name;
        let (status, owners) = (self.hub.status(), Owners::of_status(self.hub));
        let is_merged = |it: &Value| {
            Condition::read(it).is_some_and(|it| it.is_merged())
                && !self.is_foreign_condition(it, &owners)
        };
        json::items(&status["conditions"]).iter().any(is_merged)
            || self.hub_entries().iter().any(is_named_ours)
            || self.field_owners().any(|field| field.includes_us())
    }

    fn hub_entries(&self) -> &'a [Value] {
        let list = self.kind.shape().entry_fields();
        list.map_or(&[], |(list, _)| json::items(&self.hub.status()[list]))
    }

    /// The owners of each plain field that the hub's status has.
    fn field_owners(&self) -> impl Iterator<Item = Owners<'a>> {
        let (apart, owners) = (merged_apart(self.kind), Owners::of_status(self.hub));
        (json::fields(self.hub.status()))
            .filter(move |(name, value)| !apart.contains(&name.as_str()) && !json::is_blank(value))
            .map(move |(name, _)| owners.field(name))
    }
}
