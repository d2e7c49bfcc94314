//! The time and memory that one call may use.

use std::cell::Cell;
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

pub const CPU_TIME: Duration = Duration::from_secs(1);
/// What a script may hold beyond its arguments.
pub const MEMORY_MIB: usize = 32;

/// Reading the CPU clock is a system call, so a long script does it only this often.
const POLL: Duration = Duration::from_millis(10);

/// Counts the CPU time of this thread, so that waiting for a busy machine costs a script nothing.
pub struct Budget {
    started: ThreadTime,
    next_poll: Cell<Instant>,
    spent: Cell<bool>,
}

impl Budget {
    pub fn start() -> mlua::Result<Self> {
        Ok(Self {
            started: ThreadTime::try_now()?,
            next_poll: Cell::new(Instant::now() + POLL),
            spent: Cell::new(false),
        })
    }

    /// Fails once the time is spent, and ever after: a script that catches the error meets it again.
    pub fn check(&self) -> mlua::Result<()> {
        let now = Instant::now();
        if now >= self.next_poll.get() {
            self.next_poll.set(now + POLL);
            self.spent.set(self.started.try_elapsed()? > CPU_TIME);
        }
        if self.is_spent() {
            return Err(mlua::Error::runtime("out of time"));
        }
        Ok(())
    }

    pub fn is_spent(&self) -> bool {
        self.spent.get()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_off_the_cpu_is_free() -> mlua::Result<()> {
        let budget = Budget::start()?;
        std::thread::sleep(CPU_TIME + 10 * POLL);
        budget.check()
    }
}
