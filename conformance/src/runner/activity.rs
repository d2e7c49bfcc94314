//! When a run last saw an object change, which tells a busy controller from one that has finished.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// Shared by all scenarios of a run, since one controller works through all their objects.
pub struct Activity(Mutex<Instant>);

impl Activity {
    pub fn new() -> Self {
        Self(Mutex::new(Instant::now()))
    }

    pub fn record(&self) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Instant::now();
    }

    pub fn idle_time(&self) -> Duration {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .elapsed()
    }
}
