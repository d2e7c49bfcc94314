//! When each object is merged: at once, never twice at a time, and later after a failure or a fight.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    time::Duration,
};

use tokio::time::Instant;

use super::{ObjectId, Trigger};

/// This many repairs in a row are made at once. More are a fight.
const FREE_REPAIRS: u32 = 3;
const LONGEST_TRUCE: Duration = Duration::from_secs(300);
const LONGEST_RETRY: Duration = Duration::from_secs(30);

/// How a merge ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Wrote,
    Quiet,
    Failed,
}

/// The queue of objects to merge. It reads no clock.
#[derive(Debug, Default)]
pub struct Schedule {
    queue: VecDeque<ObjectId>,
    /// Everything that is queued, put off, or to be queued when its running merge ends.
    wanted: BTreeMap<ObjectId, Trigger>,
    running: BTreeMap<ObjectId, Trigger>,
    put_off: BTreeMap<ObjectId, Instant>,
    due: BTreeSet<(Instant, ObjectId)>,
    failures: BTreeMap<ObjectId, u32>,
    repairs: BTreeMap<ObjectId, Repairs>,
}

#[derive(Clone, Copy, Debug)]
struct Repairs {
    count: u32,
    last: Instant,
}

impl Repairs {
    fn truce(&self) -> Duration {
        self.count
            .checked_sub(FREE_REPAIRS)
            .map_or(Duration::ZERO, |n| doubled(n, LONGEST_TRUCE))
    }

    /// The other writer has left our status alone for long enough to be forgiven.
    fn has_lapsed(&self, now: Instant) -> bool {
        now > self.last + self.truce() * 2 + Duration::from_secs(60)
    }
}

fn doubled(times: u32, longest: Duration) -> Duration {
    Duration::from_secs(1 << times.min(16)).min(longest)
}

impl Schedule {
    /// Asks for a merge. News from a member is never held back by a fight or a failure.
    pub fn want(&mut self, id: ObjectId, trigger: Trigger, now: Instant) {
        let before = self.wanted.get(&id).copied();
        self.wanted.insert(
            id.clone(),
            before.map_or(trigger, |before| before.max(trigger)),
        );
        let was_put_off = trigger == Trigger::Input && self.recall(&id);
        if (before.is_none() || was_put_off) && !self.running.contains_key(&id) {
            self.enqueue(id, now);
        }
    }

    fn enqueue(&mut self, id: ObjectId, now: Instant) {
        let repairs = self
            .repairs
            .get(&id)
            .filter(|_| self.wanted.get(&id) == Some(&Trigger::HubStatus));
        match repairs
            .map(|repairs| repairs.last + repairs.truce())
            .filter(|until| *until > now)
        {
            Some(until) => self.put_off(id, until),
            None => self.queue.push_back(id),
        }
    }

    fn put_off(&mut self, id: ObjectId, until: Instant) {
        self.due.insert((until, id.clone()));
        self.put_off.insert(id, until);
    }

    fn recall(&mut self, id: &ObjectId) -> bool {
        self.put_off
            .remove(id)
            .is_some_and(|until| self.due.remove(&(until, id.clone())))
    }

    /// When the first object that was put off is due.
    pub fn next_due(&self) -> Option<Instant> {
        self.due.first().map(|(until, _)| *until)
    }

    /// The next object to merge. It counts as running until [`Self::finish`] or [`Self::forget`].
    pub fn start(&mut self, now: Instant) -> Option<ObjectId> {
        while let Some((_, id)) = self.due.first().filter(|(until, _)| *until <= now).cloned() {
            self.recall(&id);
            self.queue.push_back(id);
        }
        let id = self.queue.pop_front()?;
        let trigger = self.wanted.remove(&id).unwrap_or(Trigger::Input);
        self.running.insert(id.clone(), trigger);
        Some(id)
    }

    /// Ends a merge. If that was a repair in a fight, returns how long the next one will wait.
    pub fn finish(&mut self, id: &ObjectId, ending: Ending, now: Instant) -> Option<Duration> {
        let trigger = self.running.remove(id)?;
        let mut truce = None;
        if ending == Ending::Wrote && trigger == Trigger::HubStatus {
            let before = self
                .repairs
                .get(id)
                .filter(|repairs| !repairs.has_lapsed(now));
            let repairs = Repairs {
                count: before.map_or(0, |repairs| repairs.count) + 1,
                last: now,
            };
            self.repairs.insert(id.clone(), repairs);
            truce = Some(repairs.truce()).filter(|truce| !truce.is_zero());
        }
        let failures = self.failures.remove(id).unwrap_or(0);
        if ending == Ending::Failed {
            self.failures.insert(id.clone(), failures + 1);
        }
        if self.wanted.contains_key(id) {
            self.enqueue(id.clone(), now);
        } else if ending == Ending::Failed {
            self.wanted.insert(id.clone(), trigger);
            self.put_off(id.clone(), now + doubled(failures, LONGEST_RETRY));
        }
        truce
    }

    /// Drops all memory of an object that was started and turned out to be gone.
    pub fn forget(&mut self, id: &ObjectId) {
        self.running.remove(id);
        self.failures.remove(id);
        self.repairs.remove(id);
    }

    pub fn waiting(&self) -> usize {
        self.wanted.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{GroupKind, Key};

    const SECOND: Duration = Duration::from_secs(1);

    fn route() -> ObjectId {
        ObjectId {
            kind: GroupKind::new("", "Route"),
            key: Key::new("shop", "rates"),
        }
    }

    #[test]
    fn changes_during_a_merge_make_one_more_after_it() {
        let (mut schedule, now) = (Schedule::default(), Instant::now());
        schedule.want(route(), Trigger::Input, now);
        assert_eq!(schedule.start(now), Some(route()));
        schedule.want(route(), Trigger::Input, now);
        schedule.want(route(), Trigger::HubStatus, now);
        assert_eq!(schedule.start(now), None);
        schedule.finish(&route(), Ending::Wrote, now);
        assert_eq!(schedule.start(now), Some(route()));
        schedule.finish(&route(), Ending::Quiet, now);
        assert_eq!(schedule.start(now), None);
    }

    #[test]
    fn a_failed_write_is_retried_later_each_time() {
        let (mut schedule, mut now) = (Schedule::default(), Instant::now());
        schedule.want(route(), Trigger::Input, now);
        for seconds in [1, 2, 4, 8, 16, 30, 30] {
            assert_eq!(schedule.start(now), Some(route()));
            schedule.finish(&route(), Ending::Failed, now);
            assert_eq!(schedule.start(now), None);
            now += SECOND * seconds;
            assert_eq!(schedule.next_due(), Some(now));
        }
    }

    #[test]
    fn a_fight_slows_repairs_and_not_news_from_members() {
        let (mut schedule, mut now) = (Schedule::default(), Instant::now());
        for truce in [None, None, Some(1), Some(2), Some(4)] {
            schedule.want(route(), Trigger::HubStatus, now);
            now = schedule.next_due().unwrap_or(now);
            assert_eq!(schedule.start(now), Some(route()));
            assert_eq!(
                schedule.finish(&route(), Ending::Wrote, now),
                truce.map(|s| SECOND * s)
            );
        }
        schedule.want(route(), Trigger::HubStatus, now);
        assert_eq!(schedule.start(now), None);
        schedule.want(route(), Trigger::Input, now);
        assert_eq!(schedule.start(now), Some(route()));
        assert_eq!(schedule.next_due(), None);
    }
}
