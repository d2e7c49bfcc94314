//! Polling that ends at a deadline, or when the user interrupts the run.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

const SHORTEST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Whether the user has asked the run to stop.
pub fn interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// The end of a wait.
#[derive(Debug, Clone, Copy)]
pub struct Deadline {
    start: Instant,
    allowed: Duration,
}

impl Deadline {
    pub fn after(allowed: Duration) -> Self {
        Self {
            start: Instant::now(),
            allowed,
        }
    }

    /// Sleeps between two attempts, longer as the wait goes on. False once it is time to give up.
    pub fn pause(&self) -> bool {
        let waited = self.start.elapsed();
        if waited >= self.allowed || interrupted() {
            return false;
        }
        std::thread::sleep((waited / 5).clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
        true
    }

    /// Repeats `attempt` until it succeeds, and otherwise returns its last error.
    pub fn retry<T, E>(&self, attempt: impl FnMut() -> Result<T, E>) -> Result<T, E> {
        self.retry_if(|_| true, attempt)
    }

    /// Like [`Self::retry`], but an error that is not `passing` ends the wait at once.
    pub fn retry_if<T, E>(
        &self,
        passing: impl Fn(&E) -> bool,
        mut attempt: impl FnMut() -> Result<T, E>,
    ) -> Result<T, E> {
        loop {
            match attempt() {
                Err(error) if passing(&error) && self.pause() => {}
                outcome => return outcome,
            }
        }
    }
}
