//! When each object is merged: at once, never twice at a time, and later after a failure or a write
//! conflict. It reads no clock.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    time::Duration,
};

use tokio::time::Instant;

use super::WRITES_IN_FLIGHT;
use crate::{
    api::{GroupKind, ObjectId},
    fleet::cache::Trigger,
};

/// This many repairs in a row are made at once. More are a conflict with another writer.
const FREE_REPAIRS: u32 = 3;
const LONGEST_BACKOFF: Duration = Duration::from_secs(300);
const LONGEST_RETRY: Duration = Duration::from_secs(30);

/// A merge that takes longer is waiting for something, such as a webhook, and gives up its place.
const SLOW: Duration = Duration::from_millis(500);

/// How a merge ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobResult {
    Wrote,
    Quiet,
    Failed,
}

/// The objects to merge. Changes go before retries, and the kinds take turns.
#[derive(Debug, Default)]
pub struct WorkQueue {
    changes: Ready,
    retries: Ready,
    /// Everything that is ready, delayed, or to be queued when its running merge ends.
    wanted: BTreeMap<ObjectId, Trigger>,
    running: BTreeMap<ObjectId, (Trigger, Instant)>,
    delayed: BTreeMap<ObjectId, Instant>,
    due: BTreeSet<(Instant, ObjectId)>,
    failures: BTreeMap<ObjectId, u32>,
    repairs: BTreeMap<ObjectId, Repairs>,
}

/// A queue for each kind that has an object ready, with the kind whose turn it is first.
#[derive(Debug, Default)]
struct Ready(VecDeque<VecDeque<ObjectId>>);

impl Ready {
    fn push(&mut self, id: ObjectId) {
        match self.0.iter_mut().find(|queue| queue[0].kind == id.kind) {
            Some(queue) => queue.push_back(id),
            None => self.0.push_back([id].into()),
        }
    }

    fn pop(&mut self, has_room: impl Fn(&GroupKind) -> bool) -> Option<ObjectId> {
        let turn = self.0.iter().position(|queue| has_room(&queue[0].kind))?;
        let mut queue = self.0.remove(turn)?;
        let id = queue.pop_front();
        self.0.extend((!queue.is_empty()).then_some(queue));
        id
    }

    fn remove(&mut self, id: &ObjectId) -> bool {
        let mut found = false;
        self.0.retain_mut(|queue| {
            let at = queue.iter().position(|it| it == id);
            found |= at.and_then(|at| queue.remove(at)).is_some();
            !queue.is_empty()
        });
        found
    }
}

#[derive(Clone, Copy, Debug)]
struct Repairs {
    count: u32,
    last: Instant,
}

impl Repairs {
    fn backoff(&self) -> Duration {
        let excess = self.count.checked_sub(FREE_REPAIRS);
        excess.map_or(Duration::ZERO, |n| doubled(n, LONGEST_BACKOFF))
    }

    /// The other writer has left our status alone for long enough to start the count again.
    fn has_lapsed(&self, now: Instant) -> bool {
        now > self.last + self.backoff() * 2 + Duration::from_secs(60)
    }
}

fn doubled(times: u32, longest: Duration) -> Duration {
    Duration::from_secs(1 << times.min(16)).min(longest)
}

impl WorkQueue {
    /// Asks for a merge. A change on a member is never held back by a backoff or a failure.
    pub fn add(&mut self, id: ObjectId, trigger: Trigger, now: Instant) {
        let before = self.wanted.get(&id).copied();
        let greatest = before.map_or(trigger, |before| before.max(trigger));
        self.wanted.insert(id.clone(), greatest);
        let was_waiting = trigger == Trigger::Input
            && (self.undelay(&id) || (self.failures.contains_key(&id) && self.retries.remove(&id)));
        if (before.is_none() || was_waiting) && !self.running.contains_key(&id) {
            self.enqueue(id, now);
        }
    }

    fn enqueue(&mut self, id: ObjectId, now: Instant) {
        let is_repair = self.wanted.get(&id) == Some(&Trigger::HubStatus);
        let repairs = self.repairs.get(&id).filter(|_| is_repair);
        match repairs.map(|it| it.last + it.backoff()) {
            Some(until) if until > now => self.delay(id, until),
            _ => self.changes.push(id),
        }
    }

    fn delay(&mut self, id: ObjectId, until: Instant) {
        self.due.insert((until, id.clone()));
        self.delayed.insert(id, until);
    }

    fn undelay(&mut self, id: &ObjectId) -> bool {
        let until = self.delayed.remove(id);
        until.is_some_and(|until| self.due.remove(&(until, id.clone())))
    }

    /// When [`Self::start`] may have more to give, if nothing else happens.
    pub fn next_due(&self, now: Instant) -> Option<Instant> {
        let is_waiting = !(self.changes.0.is_empty() && self.retries.0.is_empty());
        let turning_slow = self.running.values().map(|(_, since)| *since + SLOW);
        let turning_slow = turning_slow.filter(|at| is_waiting && *at > now);
        let delayed = self.due.first().map(|(until, _)| *until);
        turning_slow.chain(delayed).min()
    }

    /// The next object to merge. It counts as running until [`Self::finish`] or [`Self::forget`].
    /// No more of a kind run at once than its `limit`, and retries leave half of each limit free.
    pub fn start(&mut self, now: Instant, limit: impl Fn(&GroupKind) -> usize) -> Option<ObjectId> {
        while let Some((_, id)) = self.due.first().filter(|(until, _)| *until <= now).cloned() {
            self.undelay(&id);
            match self.failures.contains_key(&id) {
                true => self.retries.push(id),
                false => self.changes.push(id),
            }
        }
        let started = self.running.values().map(|(_, since)| *since);
        let busy = started.filter(|since| now < *since + SLOW).count();
        let has_room = |kind: &GroupKind, share: usize| {
            let running = || self.running.keys().filter(|id| id.kind == *kind).count();
            busy < WRITES_IN_FLIGHT / share && running() < limit(kind) / share
        };
        let id = (self.changes.pop(|kind| has_room(kind, 1)))
            .or_else(|| self.retries.pop(|kind| has_room(kind, 2)))?;
        let trigger = self.wanted.remove(&id).unwrap_or(Trigger::Input);
        self.running.insert(id.clone(), (trigger, now));
        Some(id)
    }

    /// Ends a merge. If that was one of many repairs in a row, returns how long the next will wait.
    pub fn finish(&mut self, id: &ObjectId, result: JobResult, now: Instant) -> Option<Duration> {
        let (trigger, _) = self.running.remove(id)?;
        let mut backoff = None;
        if result == JobResult::Wrote && trigger == Trigger::HubStatus {
            let before = self.repairs.get(id).filter(|it| !it.has_lapsed(now));
            let count = before.map_or(0, |repairs| repairs.count) + 1;
            let repairs = Repairs { count, last: now };
            self.repairs.insert(id.clone(), repairs);
            backoff = Some(repairs.backoff()).filter(|backoff| !backoff.is_zero());
        }
        let failures = self.failures.remove(id).unwrap_or(0);
        if result == JobResult::Failed {
            self.failures.insert(id.clone(), failures + 1);
        }
        if self.wanted.contains_key(id) {
            self.enqueue(id.clone(), now);
        } else if result == JobResult::Failed {
            self.wanted.insert(id.clone(), trigger);
            self.delay(id.clone(), now + doubled(failures, LONGEST_RETRY));
        }
        backoff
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
    use crate::api::Key;

    const SECOND: Duration = Duration::from_secs(1);

    fn route() -> ObjectId {
        ObjectId {
            kind: GroupKind::new("", "Route"),
            key: Key::new("shop", "rates"),
        }
    }

    #[test]
    fn changes_during_a_merge_make_one_more_after_it() {
        let (mut queue, now) = (WorkQueue::default(), Instant::now());
        queue.add(route(), Trigger::Input, now);
        assert_eq!(queue.start(now, |_| 256), Some(route()));
        queue.add(route(), Trigger::Input, now);
        queue.add(route(), Trigger::HubStatus, now);
        assert_eq!(queue.start(now, |_| 256), None);
        queue.finish(&route(), JobResult::Wrote, now);
        assert_eq!(queue.start(now, |_| 256), Some(route()));
        queue.finish(&route(), JobResult::Quiet, now);
        assert_eq!(queue.start(now, |_| 256), None);
    }

    #[test]
    fn a_failed_write_is_retried_later_each_time() {
        let (mut queue, mut now) = (WorkQueue::default(), Instant::now());
        queue.add(route(), Trigger::Input, now);
        for seconds in [1, 2, 4, 8, 16, 30, 30] {
            assert_eq!(queue.start(now, |_| 256), Some(route()));
            queue.finish(&route(), JobResult::Failed, now);
            assert_eq!(queue.start(now, |_| 256), None);
            assert_eq!(queue.next_due(now), Some(now + SECOND * seconds));
            now += SECOND * seconds;
        }
    }

    #[test]
    fn a_write_conflict_slows_repairs_and_not_changes_on_members() {
        let (mut queue, mut now) = (WorkQueue::default(), Instant::now());
        for backoff in [None, None, Some(1), Some(2), Some(4)] {
            queue.add(route(), Trigger::HubStatus, now);
            now = queue.next_due(now).unwrap_or(now);
            assert_eq!(queue.start(now, |_| 256), Some(route()));
            assert_eq!(
                queue.finish(&route(), JobResult::Wrote, now),
                backoff.map(|s| SECOND * s)
            );
        }
        queue.add(route(), Trigger::HubStatus, now);
        assert_eq!(queue.start(now, |_| 256), None);
        queue.add(route(), Trigger::Input, now);
        assert_eq!(queue.start(now, |_| 256), Some(route()));
        assert_eq!(queue.next_due(now), None);
    }

    fn numbered(kind: &str, number: usize) -> ObjectId {
        ObjectId {
            kind: GroupKind::new("", kind),
            key: Key::new("shop", &number.to_string()),
        }
    }

    fn start_all(queue: &mut WorkQueue, now: Instant, limit: usize) -> Vec<ObjectId> {
        std::iter::from_fn(|| queue.start(now, |_| limit)).collect()
    }

    #[test]
    fn a_change_goes_before_retries_which_leave_room_for_it() {
        let (mut queue, now) = (WorkQueue::default(), Instant::now());
        for id in (0..100).map(|n| numbered("Route", n)) {
            queue.add(id.clone(), Trigger::Input, now);
            queue.start(now, |_| 256);
            queue.finish(&id, JobResult::Failed, now);
        }
        assert_eq!(start_all(&mut queue, now + SECOND, 256).len(), 8);
        queue.add(route(), Trigger::Input, now + SECOND);
        queue.add(numbered("Route", 99), Trigger::Input, now + SECOND);
        assert_eq!(
            start_all(&mut queue, now + SECOND, 256),
            [route(), numbered("Route", 99)]
        );
    }

    #[test]
    fn writes_that_hang_give_up_their_places_up_to_the_kinds_limit() {
        let (mut queue, now) = (WorkQueue::default(), Instant::now());
        (0..100).for_each(|n| queue.add(numbered("Route", n), Trigger::Input, now));
        assert_eq!(start_all(&mut queue, now, 20).len(), 16);
        assert_eq!(queue.next_due(now), Some(now + SECOND / 2));
        assert_eq!(start_all(&mut queue, now + SECOND / 2, 20).len(), 4);
        queue.add(numbered("Gateway", 0), Trigger::Input, now + SECOND);
        assert_eq!(
            start_all(&mut queue, now + SECOND, 20),
            [numbered("Gateway", 0)]
        );
        assert_eq!(queue.next_due(now + SECOND * 2), None);
    }
}
