//! Polling that ends at a deadline, or when the user interrupts the run.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::flag;

const SHORTEST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From now on a signal to stop ends every wait, so that the run unwinds and cleans up. A second
/// one ends the process at once.
pub fn catch_interrupts() -> std::io::Result<()> {
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        flag::register_conditional_shutdown(signal, 128 + signal, Arc::clone(&INTERRUPTED))?;
        flag::register(signal, Arc::clone(&INTERRUPTED))?;
    }
    Ok(())
}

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
