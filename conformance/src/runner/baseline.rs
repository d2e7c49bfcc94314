//! Objects as they were when the time that a later step asks about began.

use serde_json::Value;

use crate::api::Object;

#[derive(Default)]
pub struct Baselines(Vec<Baseline>);

pub struct Baseline {
    /// The index of the step that asks.
    pub step: usize,
    pub object: Object,
    pub stored: Option<Value>,
    /// For `expectUnchanged`, to which the scenario's own writes are no change.
    pub follows_own_writes: bool,
}

impl Baselines {
    pub fn add(&mut self, baseline: Baseline) {
        self.0.push(baseline);
    }

    pub fn of_step(&self, step: usize) -> Vec<(Object, Option<Value>)> {
        let own = self.0.iter().filter(|baseline| baseline.step == step);
        own.map(|baseline| (baseline.object.clone(), baseline.stored.clone()))
            .collect()
    }

    pub fn note_own_write(&mut self, object: &Object, stored: Option<&Value>) {
        for baseline in &mut self.0 {
            if baseline.follows_own_writes && baseline.object.is(object) {
                baseline.stored = stored.cloned();
            }
        }
    }
}
