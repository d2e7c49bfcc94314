//! The state of a scenario under way, which its steps share.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::Settings;
use super::activity::Activity;
use super::baseline::Baselines;
use super::clusters::Clusters;
use super::created::CreatedObjects;
use super::outcome::{Failure, StepError};
use super::plugin_runs::PluginRuns;
use super::watch::version;
use crate::api::Object;
use crate::matcher::is_decided;
use crate::scenario::Scenario;
use crate::scenario::steps::Outage;

pub struct ScenarioRun<'a> {
    pub scenario: &'a Scenario,
    pub clusters: Clusters<'a>,
    pub settings: &'a Settings,
    pub created: CreatedObjects<'a>,
    pub baselines: Baselines,
    pub runs: PluginRuns<'a>,
    pub outages: BTreeMap<&'a str, Outage>,
    /// What steps have looked at or written, for the artifacts.
    pub involved: Vec<Object>,
    /// The resourceVersions that the scenario's own writes made.
    pub own_versions: BTreeSet<String>,
    pub warnings: Vec<Failure>,
    seen_versions: BTreeSet<String>,
    /// Why the rest of the suite is not to run.
    pub aborts: Option<String>,
    pub activity: &'a Activity,
}

impl<'a> ScenarioRun<'a> {
    pub fn new(clusters: Clusters<'a>, settings: &'a Settings, activity: &'a Activity) -> Self {
        Self {
            scenario: clusters.scenario,
            clusters,
            settings,
            created: CreatedObjects::new(clusters),
            baselines: Baselines::default(),
            runs: PluginRuns::new(clusters, settings.plugin.as_ref()),
            outages: BTreeMap::new(),
            involved: Vec::new(),
            own_versions: BTreeSet::new(),
            warnings: Vec::new(),
            seen_versions: BTreeSet::new(),
            aborts: None,
            activity,
        }
    }

    pub fn involve(&mut self, object: &Object) {
        if !self.involved.iter().any(|known| known.is(object)) {
            self.involved.push(object.clone());
        }
    }

    pub fn note_own_write(&mut self, object: &Object, stored: Option<&Value>) {
        self.activity.record();
        self.own_versions
            .extend(stored.map(|stored| version(stored).to_owned()));
        self.baselines.note_own_write(object, stored);
    }

    /// Reads an object, and counts a version that is new to the scenario as activity.
    pub fn observe(&mut self, object: &Object) -> Result<Option<Value>, StepError> {
        let stored = object.find()?;
        if let Some(stored) = &stored
            && self.seen_versions.insert(version(stored).to_owned())
        {
            self.activity.record();
        }
        Ok(stored)
    }

    /// Whether the step at `index` can stop waiting for these objects to change: the controller has
    /// judged each, and has been idle since. After an edit or a deletion no status shows that it
    /// has noticed, so only a step on new objects can tell.
    pub fn is_final<'v>(
        &self,
        index: usize,
        stored: impl Iterator<Item = Option<&'v Value>>,
    ) -> bool {
        let mut stored = stored.peekable();
        self.scenario
            .settle
            .is_some_and(|settle| self.activity.idle_time() >= settle)
            && index < self.scenario.steps_on_new_objects()
            && stored.peek().is_some()
            && stored.all(|stored| stored.is_some_and(is_decided))
    }
}
