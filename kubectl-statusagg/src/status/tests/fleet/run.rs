//! Runs the engine on a fleet.

use std::sync::Arc;

use serde_json::Value;

use super::{Fleet, brief, lines};
use crate::{
    api::{Object, Timestamp},
    status::{
        self, Assessment, FleetObject, Inventory, Matcher, MemberStore, Merged, ObjectCopies,
        Related, Skip, State, Verdict, health::causes::Surroundings, init,
    },
};

/// The time of every merge.
pub const NOW: &str = "2026-06-01T00:00:00Z";

impl Fleet {
    /// The fleet once the merge's result is on the hub.
    pub fn aggregated(mut self) -> Self {
        self.hub["status"] = self.status();
        self
    }

    pub fn object(&self) -> ObjectCopies {
        let hub = Object::new(self.hub.clone());
        let matcher = Matcher {
            by_owner: self.by_owner,
            by_labels: self.rules().label_match(&hub.group_kind()).cloned(),
            ..Matcher::default()
        };
        let mut inventory = Inventory::new(Arc::new(self.kind()));
        inventory.objects.insert(hub.key(), Some(hub.pack()));
        let neighbours = self.neighbours.iter().cloned().map(Object::new);
        inventory
            .unselected
            .extend(neighbours.map(|other| other.key()));
        for member in &self.members {
            let mut store = MemberStore::new(&member.name, matcher.clone());
            store.reach = member.reach.clone();
            for copy in &member.copies {
                store.insert(Object::new(copy.clone()));
            }
            inventory.members.insert(store.name.clone(), store);
        }
        let mut object = inventory.object(&hub.key(), true).unwrap();
        for copy in object.members.iter_mut().flat_map(|it| &mut it.copies) {
            copy.context.causes = Some(Surroundings::default().causes_of(copy).into());
        }
        object
    }

    fn related(&self) -> Related {
        let mut related = Related::default();
        for object in &self.neighbours {
            related.insert(Object::new(object.clone()));
        }
        related
    }

    pub fn merge_at(&self, now: &str) -> Result<Merged, Skip> {
        let (hub, now) = (
            Object::new(self.hub.clone()),
            now.parse::<Timestamp>().unwrap(),
        );
        status::merge(&self.assess(), &hub, &self.settings, &self.related(), now)
    }

    pub fn merge(&self) -> Result<Merged, Skip> {
        self.merge_at(NOW)
    }

    /// The hub's status after a merge.
    pub fn status(&self) -> Value {
        let new = self.merge().ok().and_then(|merged| merged.status);
        new.unwrap_or_else(|| self.hub["status"].clone())
    }

    /// Every condition after a merge, as `[place ]Type=Status Reason: message`.
    pub fn lines(&self) -> Vec<String> {
        lines(&self.status())
    }

    /// The one line that starts with `start`.
    #[track_caller]
    pub fn line(&self, start: &str) -> String {
        let all = self.lines();
        let mut found = all.iter().filter(|line| line.starts_with(start));
        match (found.next(), found.next()) {
            (Some(line), None) => line.clone(),
            _ => panic!("not exactly one {start:?} in {all:#?}"),
        }
    }

    /// Every condition after a merge, as `[place ]Type=Status`, joined by commas.
    pub fn brief(&self) -> String {
        brief(&self.status())
    }

    pub fn conflicts(&self) -> Vec<String> {
        let conflicts = self.merge().unwrap().conflicts;
        conflicts.iter().map(ToString::to_string).collect()
    }

    pub fn assess(&self) -> Assessment {
        status::assess(
            FleetObject::new(&self.object(), &self.settings),
            NOW.parse().unwrap(),
        )
    }

    pub fn verdict(&self) -> Verdict {
        self.assess().verdict
    }

    /// The verdict on the hub's object by its own status, as `get` gives it with no members.
    pub fn verdict_on_the_hub(&self) -> Verdict {
        status::assess(
            FleetObject::alone(&self.object(), &self.settings, None),
            NOW.parse().unwrap(),
        )
        .verdict
    }

    /// The state of each expected member.
    pub fn states(&self) -> Vec<State> {
        self.assess()
            .members
            .iter()
            .map(|member| member.state())
            .collect()
    }

    pub fn init(&self, minimal: bool, conditions: &[&str]) -> Result<Option<Value>, init::Error> {
        let options = init::Options {
            minimal,
            conditions: conditions.iter().map(ToString::to_string).collect(),
            controller_name: self.settings.controller_name.clone(),
        };
        let (hub, now) = (Object::new(self.hub.clone()), NOW.parse().unwrap());
        init::status(&self.kind(), &hub, &self.related(), &options, now)
    }
}
