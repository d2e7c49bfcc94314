//! What is wrong with a pod, and since when.

use std::fmt;

use k8s_openapi::jiff::SignedDuration;
use serde::Serialize;
use serde_json::Value;

use super::{LONGEST_MESSAGE, Warning};
use crate::{
    api::{Timestamp, json, text},
    rules::Fault,
};

/// The kubelet forgets a container's crashes once it has run for this long.
const STABLE_RUN: SignedDuration = SignedDuration::from_mins(10);

/// The worst of a workload's pods.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Trouble {
    pub name: String,
    #[serde(flatten)]
    pub sign: Sign,
    /// How many of the workload's pods have this reason, and how many it has.
    pub pods_with_reason: usize,
    pub pods: usize,
    /// It is of the present revision, and says more than that it is starting.
    #[serde(skip)]
    pub decides: bool,
}

/// What one pod's status says is wrong.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Sign {
    /// Such as `ImagePullBackOff`.
    pub reason: String,
    pub message: String,
    /// The message without what changes from pod to pod and from try to try.
    #[serde(skip)]
    pub cause: String,
    #[serde(skip)]
    pub container: String,
    #[serde(skip)]
    pub fault: Option<Fault>,
    #[serde(skip)]
    pub since: Option<Timestamp>,
    #[serde(skip)]
    pub last_crash: Option<Timestamp>,
    /// The log that tells of the crash is the previous run's.
    #[serde(skip)]
    pub is_restarting: bool,
    #[serde(skip)]
    pub(super) severity: Severity,
}

/// Least telling first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Severity {
    /// An evicted pod stays long after it has been replaced.
    Evicted,
    #[default]
    Starting,
    Warned,
    Unschedulable,
    Crashing,
    CannotStart,
}

impl Sign {
    fn new(severity: Severity, reason: &str, cause: &str) -> Self {
        let [reason, cause] =
            [reason, cause].map(|it| text::shorten(it.trim(), LONGEST_MESSAGE).into_owned());
        Self {
            reason,
            message: cause.clone(),
            cause,
            severity,
            ..Self::default()
        }
    }

    fn timed(self, fault: Fault, since: Option<Timestamp>) -> Self {
        Self {
            fault: Some(fault),
            since,
            ..self
        }
    }

    /// The worst that a pod's status says; `None` if it is ready or has succeeded.
    pub(super) fn of_pod(status: &Value) -> Option<Self> {
        let conditions = &status["conditions"];
        let condition = |type_| json::find(conditions, "type", type_).unwrap_or(&Value::Null);
        let changed = |type_| json::time(&condition(type_)["lastTransitionTime"]);
        let (phase, message) = (json::text(&status["phase"]), json::text(&status["message"]));
        if condition("Ready")["status"] == "True" || phase == "Succeeded" {
            return None;
        }
        if let Some(reason) = status["reason"].as_str() {
            return Some(Self::new(Severity::Evicted, reason, message));
        }
        let scheduled = condition("PodScheduled");
        if scheduled["reason"] == "Unschedulable" {
            let message = json::text(&scheduled["message"]);
            let sign = Self::new(Severity::Unschedulable, "Unschedulable", message);
            return Some(sign.timed(Fault::Node, changed("PodScheduled")));
        }
        let started = json::time(&status["startTime"]);
        let since = started.max(changed("Initialized")).max(changed("Ready"));
        let containers = ["containerStatuses", "initContainerStatuses"].into_iter();
        let containers = containers.flat_map(|list| json::items(&status[list]));
        let signs = containers.filter_map(|it| Self::of_container(it, since));
        let reason = match phase {
            "Running" => "NotReady",
            phase => phase,
        };
        let worst = signs.max_by_key(|it| it.severity);
        worst.or_else(|| Some(Self::new(Severity::Starting, reason, message)))
    }

    fn of_container(container: &Value, since: Option<Timestamp>) -> Option<Self> {
        let (name, state) = (json::text(&container["name"]), &container["state"]);
        if container["ready"] == true {
            return None;
        }
        let restarts = container["restartCount"].as_i64().unwrap_or_default();
        let run =
            json::present(&state["terminated"]).unwrap_or(&container["lastState"]["terminated"]);
        let ended = json::time(&run["finishedAt"]);
        let length = match (json::time(&run["startedAt"]), ended) {
            (Some(began), Some(ended)) => ended.duration_since(began),
            _ => SignedDuration::ZERO,
        };
        let keeps_crashing = restarts >= 3 && length < STABLE_RUN && run["exitCode"] != 0;
        let in_words = |severity, reason| {
            let message = json::text(&state["waiting"]["message"]);
            let words = format!("container {name}: {message}");
            Self {
                since,
                ..Self::new(severity, reason, words.trim_end_matches([':', ' ']))
            }
        };
        let mut sign = match state["waiting"]["reason"].as_str() {
            // The kubelet goes back and forth between the first two.
            Some("ErrImagePull" | "ImagePullBackOff") => {
                in_words(Severity::CannotStart, "ImagePullBackOff").timed(Fault::Pull, since)
            }
            Some(it @ ("InvalidImageName" | "ErrImageNeverPull" | "ImageInspectError")) => {
                in_words(Severity::CannotStart, it).timed(Fault::Pull, since)
            }
            Some(it @ ("ContainerCreating" | "PodInitializing")) => {
                in_words(Severity::Starting, it)
            }
            Some(it) if it != "CrashLoopBackOff" => {
                in_words(Severity::CannotStart, it).timed(Fault::Config, since)
            }
            None if state["terminated"]["exitCode"] == 0 => return None,
            None if state["terminated"].is_null() && !keeps_crashing => {
                in_words(Severity::Starting, "NotReady")
            }
            _ => {
                let reason = match json::text(&run["reason"]) {
                    "" | "Error" | "Completed" => "CrashLoopBackOff",
                    reason => reason,
                };
                // A termination message may be the end of the log, which can hold secrets.
                let cause = match run["exitCode"].as_i64() {
                    Some(code) => format!("container {name} exits with code {code}"),
                    None => format!("container {name} exits"),
                };
                let first =
                    ended.and_then(|it| it.checked_sub(crashing_for(restarts, length)).ok());
                Self {
                    message: format!("{cause}, restart count {restarts}"),
                    last_crash: ended,
                    is_restarting: state["terminated"].is_null(),
                    ..Self::new(Severity::Crashing, reason, &cause)
                        .timed(Fault::Crash, first.or(since))
                }
            }
        };
        sign.container = name.to_owned();
        Some(sign)
    }

    /// Adds what only the pod's Events tell: why it does not start, and when a pull first failed.
    pub(super) fn with_events(mut self, events: &[&Warning]) -> Self {
        let failures = events.iter().filter(|it| it.reason == "Failed");
        if self.fault == Some(Fault::Pull)
            && let Some(fullest) = failures.max_by_key(|it| it.message.len())
        {
            self.cause = format!("container {}: {}", self.container, fullest.message);
            self.since = self.since.max(fullest.first_seen);
            return self;
        }
        let waits_for_probe = self.reason == "NotReady";
        let telling = events.iter().find(|it| {
            (it.reason == "Unhealthy") == waits_for_probe
                // The scheduler's warnings are over once a pod has containers.
                && it.reason != "FailedScheduling"
                && it.last_seen >= self.since
        });
        let Some(event) = telling.filter(|_| self.severity == Severity::Starting) else {
            return self;
        };
        // Nothing but the message tells a missing Secret from a disk that is slow to attach.
        let of_config = ["secret \"", "configmap \"", "non-existent"];
        let lacks_config = of_config.iter().any(|it| event.message.contains(it));
        let (reason, fault) = match &*event.reason {
            "Unhealthy" => ("ProbeFailed", Fault::Ready),
            "FailedMount" if lacks_config => ("FailedMount", Fault::Config),
            reason => (reason, Fault::Ready),
        };
        let mut sign = Self::new(Severity::Warned, reason, &event.message);
        sign.container = self.container;
        sign.timed(fault, self.since.max(event.first_seen))
    }
}

/// From the first crash to the last, by the kubelet's back-off: none, and then 10 s, doubling.
fn crashing_for(restarts: i64, run: SignedDuration) -> SignedDuration {
    let back_offs = (1..restarts.min(8)).map(|failures| (5_i64 << failures).min(300));
    match run < STABLE_RUN {
        true => SignedDuration::from_secs(back_offs.sum::<i64>() + run.as_secs() * restarts.min(8)),
        false => SignedDuration::ZERO,
    }
}

/// `pod/shop-0: ImagePullBackOff (2 of 3 pods): container app: Back-off pulling image`.
impl fmt::Display for Trouble {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "pod/{}: {}", self.name, self.sign.reason)?;
        if self.pods > 1 {
            write!(f, " ({} of {} pods)", self.pods_with_reason, self.pods)?;
        }
        match self.sign.message.as_str() {
            "" => Ok(()),
            message => write!(f, ": {message}"),
        }
    }
}
