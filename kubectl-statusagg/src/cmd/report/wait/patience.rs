//! `--fail-fast` holds off on a pod that may only be waiting for another part of the release.

use std::collections::{BTreeMap, BTreeSet};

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
    !blocker.is_failing
        && matches!(
            blocker.fault,
            None | Some(Fault::Pull | Fault::Node | Fault::Ready)
        )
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
        let moving = unmet.iter().filter(|(_, it)| is_progress(it));
        let moving = BTreeSet::from_iter(moving.map(|(_, it)| it.member.clone()));
        self.settled
            .values_mut()
            .for_each(|at| _ = at.get_or_insert(now));
        self.settled
            .extend(moving.into_iter().map(|member| (member, None)));

        for (_, blocker) in unmet {
            let Some(fault @ (Fault::Crash | Fault::Config)) = blocker.fault else {
                continue;
            };
            let times = [&*blocker.member, ""]
                .into_iter()
                .filter_map(|it| self.settled.get(it));
            let settled = times
                .map(|at| at.unwrap_or(Timestamp::MAX))
                .fold(self.started, Ord::max);
            let last_try = blocker
                .pod
                .as_ref()
                .and_then(|(_, pod)| pod.sign.last_crash);
            blocker.is_failing &=
                last_try.or(now.checked_sub(grace.of(fault)).ok()) > Some(settled);
        }
    }
}
