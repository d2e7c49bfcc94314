//! What the scenarios of a run have done, which tells a busy controller from one that has finished.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// Shared by all scenarios of a run, since one controller works through all their objects.
pub struct Activity {
    last_change: Mutex<Instant>,
    namespaces: Mutex<BTreeSet<String>>,
}

impl Activity {
    pub fn new() -> Self {
        Self {
            last_change: Mutex::new(Instant::now()),
            namespaces: Mutex::default(),
        }
    }

    /// Adds a scenario's namespace, and returns those of all that have started.
    pub fn namespaces_with(&self, namespace: &str) -> BTreeSet<String> {
        let mut all = self
            .namespaces
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        all.insert(namespace.to_owned());
        all.clone()
    }

    pub fn record(&self) {
        *self
            .last_change
            .lock()
            .unwrap_or_else(PoisonError::into_inner) = Instant::now();
    }

    pub fn idle_time(&self) -> Duration {
        self.last_change
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .elapsed()
    }
}
