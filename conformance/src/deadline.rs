//! Polling that ends at a deadline, or when the user interrupts the run.

use std::time::{Duration, Instant};

use crate::interrupt::interrupted;

const SHORTEST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);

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

    /// The time that is left, which is none after an interrupt.
    pub fn remaining(&self) -> Duration {
        if interrupted() {
            Duration::ZERO
        } else {
            self.allowed.saturating_sub(self.start.elapsed())
        }
    }

    /// Sleeps until the deadline.
    pub fn wait_out(&self) {
        while self.pause() {}
    }

    /// Sleeps between two attempts, longer as the wait goes on. False once it is time to give up.
    pub fn pause(&self) -> bool {
        let remaining = self.remaining();
        let pause = (self.start.elapsed() / 8).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        std::thread::sleep(pause.min(remaining));
        !remaining.is_zero()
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
