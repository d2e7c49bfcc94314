//! Why a copy is not healthy, from what is beside it on its cluster: its pods and their Events.

mod events;
mod pods;
mod surroundings;

use std::time::Duration;

use serde::Serialize;

pub use self::{
    events::Warning,
    pods::{Sign, Trouble},
    surroundings::{Beside, Surroundings},
};
use super::{Basis, Judgement};
use crate::{
    api::{Object, Timestamp, condition, json},
    rules::{Fault, Grace, Verdict},
};

/// Of a message from a kubelet or a controller, this many bytes are kept.
const LONGEST_MESSAGE: usize = 1024;

/// What was found beside one copy.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Causes {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worst_pod: Option<Trouble>,
    /// Those of the copy and of its worst pod, newest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<Warning>,
    /// Why some pods or events were not read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<String>,
    /// A claim that is bound only once a pod uses it, which none does.
    #[serde(skip)]
    pub awaits_consumer: bool,
}

impl Judgement {
    /// The verdict on a copy that is not Healthy by its own status, given its pods and the time.
    pub fn weigh(
        &self,
        copy: &Object,
        causes: Option<&Causes>,
        grace: &Grace,
        now: Timestamp,
    ) -> Self {
        if causes.is_some_and(|it| it.awaits_consumer) {
            let evidence = Some((Basis::Rule, "no pod uses the claim yet".to_owned()));
            return Self {
                evidence,
                ..Self::of_state(None)
            };
        }
        let mut judgement = self.clone();
        // A merged status has its members' verdict, and the hub's pods and times say nothing of theirs.
        let conditions = json::items(&copy.status()["conditions"]);
        if conditions.iter().any(condition::is_merged) {
            return judgement;
        }
        let mut timed = self.fault.zip(last_change(copy));
        let pod = causes.and_then(|it| it.worst_pod.as_ref());
        let pod = pod.filter(|it| it.decides && self.not_current.is_none());
        if let Some(Trouble { sign, .. }) = pod {
            judgement.message = match self.verdict {
                Verdict::Failing => format!("{}; {}", sign.cause, self.words()),
                _ => sign.cause.clone(),
            };
            judgement.reason.clone_from(&sign.reason);
            judgement.evidence = Some((Basis::Pod, sign.reason.clone()));
            judgement.fault = sign.fault;
            // Where the pods tell what is wrong, it is their fault that is timed.
            timed = sign.fault.zip(sign.since);
        }
        // Whoever gives a rollout more than the default deadline expects a slow start.
        let deadline = copy.spec()["progressDeadlineSeconds"].as_u64();
        let end = |(fault, since): (Fault, Timestamp)| {
            let longer = deadline.filter(|it| *it > 600 && fault == Fault::Ready);
            let longer = Duration::from_secs(longer.unwrap_or(0));
            since.checked_add(longer.max(grace.of(fault))).ok()
        };
        match timed.and_then(end) {
            // What a controller has given up on does not mend itself.
            _ if self.verdict == Verdict::Failing => judgement.fault = None,
            Some(end) if end <= now => judgement.verdict = Verdict::Failing,
            end => judgement.changes_at = end,
        }
        judgement
    }
}

/// A status that is stuck is not written again, so this is when it got stuck.
fn last_change(copy: &Object) -> Option<Timestamp> {
    let conditions = json::items(&copy.status()["conditions"]).iter();
    let times = conditions.map(|it| json::time(&it["lastTransitionTime"]));
    let created = json::time(&copy.metadata()["creationTimestamp"]);
    let (spec, status) = copy.last_writes();
    times.chain([created, spec, status]).max()?
}
