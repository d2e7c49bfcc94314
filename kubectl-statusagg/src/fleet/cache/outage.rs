//! When a list that fails is tried again, and when its cluster counts as lost. It reads no clock.

use std::time::Duration;

use tokio::time::Instant;

use crate::client;

pub const FIRST_RETRY: Duration = Duration::from_millis(100);

/// How long a cluster may be silent.
#[derive(Clone, Copy, Debug)]
pub struct Timeouts {
    /// Before its first answer, from when its turn to connect has come.
    pub first_answer: Duration,
    /// From when a later answer was due.
    pub unreachable_after: Duration,
}

impl Timeouts {
    /// How long each watch lasts, and so how often the cluster is probed.
    pub fn probe_interval(&self) -> Duration {
        Duration::from_secs((self.unreachable_after.as_secs() / 3).clamp(1, 10))
    }

    /// How long a watch may stay open before its connection is taken for dead.
    pub(super) fn overdue_after(&self) -> Duration {
        self.probe_interval() + (self.unreachable_after / 2).max(Duration::from_millis(500))
    }
}

pub struct OutageTimer {
    timeouts: Timeouts,
    /// When the cluster counts as lost unless it answers; `None` once it does count.
    lost_at: Option<Instant>,
    has_answered: bool,
    /// What the last try ended in, and when the next one began.
    last: Option<(client::Error, Instant)>,
    retry: Duration,
}

impl OutageTimer {
    pub fn new(timeouts: Timeouts, now: Instant) -> Self {
        Self {
            timeouts,
            lost_at: Some(now + timeouts.first_answer),
            has_answered: false,
            last: None,
            retry: FIRST_RETRY,
        }
    }

    pub fn timeouts(&self) -> Timeouts {
        self.timeouts
    }

    pub fn lost_at(&self) -> Option<Instant> {
        self.lost_at
    }

    pub fn answered(&mut self, now: Instant) {
        (self.has_answered, self.last) = (true, None);
        self.lost_at = Some(now + self.timeouts.probe_interval() + self.timeouts.unreachable_after);
    }

    /// At the start, the list, the probe and the watch each get the time for a first answer. So a
    /// slow member that a single list can read is not lost to a watch.
    pub fn progressed(&mut self, now: Instant) {
        if !self.has_answered && self.last.is_none() {
            self.lost_at = Some(now + self.timeouts.first_answer);
        }
    }

    /// The pause before the next try, which doubles each time.
    pub fn back_off(&mut self) -> Duration {
        let doubled = (self.retry * 2).min(self.timeouts.probe_interval() / 2);
        std::mem::replace(&mut self.retry, doubled)
    }

    pub fn reset_backoff(&mut self) {
        self.retry = FIRST_RETRY;
    }

    /// Returns when to report which error, if that is due before the next try, and when that try is.
    pub fn failed(
        &mut self,
        mut error: client::Error,
        now: Instant,
    ) -> (Option<(Instant, client::Error)>, Instant) {
        let later = self.timeouts.unreachable_after;
        let was_lockout = self
            .last
            .as_ref()
            .is_some_and(|(last, _)| last.is_lockout());
        // The final try has a short deadline. If the one before it got an answer, report that.
        if let Some(((last, began), deadline)) = self.last.take().zip(self.lost_at)
            && (now >= deadline && deadline - began < later / 2)
            && (last.is_lockout() || last.code().is_some())
        {
            error = last;
        }
        if error.is_lockout() && !was_lockout {
            // It is reported again only if it lasts: a server that is starting refuses everyone.
            self.lost_at.get_or_insert(now + later);
        }
        self.lost_at = self.lost_at.map(|at| match self.has_answered {
            // The list of members says so, and trying again will not change that.
            _ if matches!(error.cause, client::Cause::Known(_)) => now,
            true => at.min(now + later),
            // A refusal is an answer: at the start there is nothing to wait for.
            false if error.is_lockout() => now,
            false => at,
        });
        // Tries come closer as the time runs out, so that a short outage is never reported.
        let half_the_rest = self.lost_at.map_or(self.retry, |at| (at - now) / 2);
        let retry_at = now + self.back_off().min(half_the_rest).max(FIRST_RETRY);
        self.last = Some((error.clone(), retry_at));
        let lost_at = self.lost_at.take_if(|at| *at <= retry_at);
        (lost_at.map(|at| (at, error)), retry_at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::client::Cause;

    const SECOND: Duration = Duration::from_secs(1);

    fn error(cause: Cause) -> client::Error {
        client::Error {
            cluster: "edge-1".to_owned(),
            action: "list".to_owned(),
            cause,
        }
    }

    fn silence() -> client::Error {
        error(Cause::Timeout(SECOND))
    }

    fn lockout() -> client::Error {
        error(Cause::Credentials(String::new()))
    }

    fn timer(now: Instant) -> OutageTimer {
        let timeouts = Timeouts {
            first_answer: SECOND * 10,
            unreachable_after: SECOND * 30,
        };
        OutageTimer::new(timeouts, now)
    }

    /// Fails each try at once, and returns when the loss is reported.
    fn fail_until_lost(
        timer: &mut OutageTimer,
        mut now: Instant,
        error: &client::Error,
    ) -> Instant {
        loop {
            match timer.failed(error.clone(), now) {
                (Some((lost_at, _)), _) => return lost_at,
                (None, retry_at) => now = retry_at,
            }
        }
    }

    #[test]
    fn errors_count_from_the_first_one_and_never_past_the_bound() {
        let start = Instant::now();
        assert_eq!(
            fail_until_lost(&mut timer(start), start, &silence()) - start,
            SECOND * 10
        );
        for (first_error, lost) in [(2, 32), (25, 40)] {
            let mut timer = timer(start);
            timer.answered(start);
            let lost_at = fail_until_lost(&mut timer, start + SECOND * first_error, &silence());
            assert_eq!(lost_at - start, SECOND * lost);
        }
    }

    #[test]
    fn a_lockout_at_the_start_is_reported_at_once_and_only_once() {
        let start = Instant::now();
        let mut timer = timer(start);
        assert_eq!(fail_until_lost(&mut timer, start, &lockout()), start);
        assert!(timer.failed(lockout(), start + SECOND).0.is_none());
        assert_eq!(timer.lost_at(), None);
    }

    #[test]
    fn silence_after_a_lockout_counts_only_if_the_try_had_time() {
        for (locked_out, words) in [(39, "has no usable credentials"), (10, "does not answer")] {
            let start = Instant::now();
            let mut timer = timer(start);
            timer.answered(start);
            timer.failed(lockout(), start + SECOND * locked_out);
            let (lost, _) = timer.failed(silence(), start + SECOND * 40);
            assert_eq!(lost.unwrap().1.stable_words(), words);
        }
    }
}
