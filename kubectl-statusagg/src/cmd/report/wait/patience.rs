//! `--fail-fast` holds off on a pod that may only be waiting for another part of the release.

use std::collections::BTreeMap;

use super::Unmet;
use crate::{
    api::Timestamp,
    rules::{Fault, Grace},
    status::Blocker,
};

pub struct Patience {
    /// A release may mend a pod through an object that is done at once, such as a Secret.
    started: Timestamp,
    /// When each member's objects stopped making progress; `None` while one does. The empty name
    /// is for what blocks every member.
    settled: BTreeMap<String, Option<Timestamp>>,
}

/// A budget, an autoscaler and an address wait for pods, and no pod waits for them.
fn is_progress(blocker: &Blocker) -> bool {
    let is_of_pod = |fault| matches!(fault, Fault::Pull | Fault::Node | Fault::Ready);
    !blocker.is_failing && blocker.fault.is_none_or(is_of_pod)
}

impl Patience {
    pub fn new(started: Timestamp) -> Self {
        Self {
            started,
            settled: BTreeMap::new(),
        }
    }

    /// A crash or a missing Secret counts as Failing once the pod has had another try since the
    /// other objects on its member settled.
    pub fn hold_off(&mut self, unmet: &mut [Unmet], grace: &Grace, now: Timestamp) {
        for at in self.settled.values_mut() {
            at.get_or_insert(now);
        }
        for (_, blocker) in unmet.iter().filter(|(_, it)| is_progress(it)) {
            self.settled.insert(blocker.member.clone(), None);
        }

        for (_, blocker) in unmet {
            let Some(fault @ (Fault::Crash | Fault::Config)) = blocker.fault else {
                continue;
            };
            let since = |member| Some(self.settled.get(member)?.unwrap_or(Timestamp::MAX));
            let times = [&*blocker.member, ""].into_iter().filter_map(since);
            let settled = times.fold(self.started, Ord::max);
            let pod = blocker.pod.as_ref();
            let last_try = pod.and_then(|(_, pod)| pod.sign.last_crash);
            blocker.is_failing &=
                last_try.or(now.checked_sub(grace.of(fault)).ok()) > Some(settled);
        }
    }
}
