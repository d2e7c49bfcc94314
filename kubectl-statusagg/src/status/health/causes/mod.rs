//! Why a copy is not healthy, from what is beside it on its cluster: its pods and their Events.

mod events;
mod pods;
mod surroundings;

use serde::Serialize;

pub use self::{
    events::Warning,
    pods::{Sign, Trouble},
    surroundings::{Beside, Surroundings},
};
use super::{Basis, Judgement};
use crate::{
    api::{Condition, Object, Timestamp, json},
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
        if Condition::all_in(copy.status())
            .iter()
            .any(Condition::is_merged)
        {
            return judgement;
        }
        let mut timed = self.fault.zip(last_change(copy));
        let pod = causes.and_then(|it| it.worst_pod.as_ref());
        if let Some(Trouble { sign, .. }) =
            pod.filter(|it| it.decides && self.not_current.is_none())
        {
            let given_up =
                (self.verdict == Verdict::Failing).then(|| format!("; {}", self.words()));
            judgement.message = sign.cause.clone() + &given_up.unwrap_or_default();
            judgement.reason.clone_from(&sign.reason);
            judgement.evidence = Some((Basis::Pod, sign.reason.clone()));
            judgement.fault = sign.fault;
            // Where the pods tell what is wrong, it is their fault that is timed.
            timed = sign.fault.zip(sign.since);
        }
        // Whoever gives a rollout more than the default deadline expects a slow start.
        let deadline = copy.spec()["progressDeadlineSeconds"]
            .as_u64()
            .filter(|it| *it > 600);
        let end = |(fault, since): (Fault, Timestamp)| {
            let longer = deadline
                .filter(|_| fault == Fault::Ready)
                .map(std::time::Duration::from_secs);
            since
                .checked_add(longer.unwrap_or_default().max(grace.of(fault)))
                .ok()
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
    let times = conditions
        .map(|it| &it["lastTransitionTime"])
        .chain([&copy.metadata()["creationTimestamp"]]);
    let (spec, status) = copy.last_writes();
    times.map(json::time).chain([spec, status]).max()?
}
