//! Which pods are a workload's, and what is wrong with the worst of them.

use std::fmt;

use serde::Serialize;
use serde_json::Value;

use super::LONGEST_MESSAGE;
use crate::api::{Condition, Object, Selector, Truth, json, text};

/// The Job controller puts it on every pod.
const JOB_LABEL: &str = "job-name";

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PodTrouble {
    pub name: String,
    /// Such as `ImagePullBackOff`.
    pub reason: String,
    pub message: String,
    /// How many of the workload's pods have this reason, and how many it has.
    pub pods_with_reason: usize,
    pub pods: usize,
}

/// Least telling first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Severity {
    Starting,
    /// An evicted pod stays long after it has been replaced.
    Evicted,
    NotReady,
    Unschedulable,
    Exited,
    CannotStart,
}

struct Sign<'a> {
    severity: Severity,
    reason: &'a str,
    message: String,
}

/// The labels of a workload's pods; `None` for an object that makes none.
pub fn pod_selector(workload: &Object) -> Option<Selector> {
    if workload.group_kind().is("batch", "CronJob") {
        return JOB_LABEL.parse().ok();
    }
    json::present(&workload.spec()["template"])?;
    let selector = Selector::read(&workload.spec()["selector"]).ok();
    selector.filter(|selector| !selector.selects_all())
}

/// The worst of those `pods` that are the workload's, and of equals the newest. A Pod is its own workload.
pub fn worst_pod<'a>(workload: &Object, pods: &'a [Object]) -> Option<(&'a Object, PodTrouble)> {
    let is_counted =
        |pod: &&Object| *pod == workload || (belongs(pod, workload) && !pod.is_terminating());
    let pods: Vec<&Object> = pods.iter().filter(is_counted).collect();
    let signs: Vec<(&Object, Sign<'_>)> = (pods.iter().copied())
        .filter_map(|pod| Some((pod, sign(pod.status())?)))
        .collect();
    let (pod, worst) = signs.iter().max_by_key(|(pod, sign)| {
        (
            sign.severity,
            json::text(&pod.metadata()["creationTimestamp"]),
        )
    })?;
    let trouble = PodTrouble {
        name: pod.name().to_owned(),
        reason: text::shorten(worst.reason, LONGEST_MESSAGE).into(),
        message: text::shorten(&worst.message, LONGEST_MESSAGE).into(),
        pods_with_reason: (signs.iter().filter(|(_, it)| it.reason == worst.reason)).count(),
        pods: pods.len(),
    };
    Some((*pod, trouble))
}

/// Selectors may overlap, as a canary's does. A Deployment's ReplicaSets and a CronJob's Jobs have
/// its name and one more word, and a pod with no controller is adopted by whoever selects it.
fn belongs(pod: &Object, workload: &Object) -> bool {
    let mut owners = json::items(&pod.metadata()["ownerReferences"]).iter();
    let Some(owner) = owners.find(|owner| owner["controller"] == true) else {
        return !workload.group_kind().is("batch", "CronJob");
    };
    let name = json::text(&owner["name"]);
    match owner["kind"] == workload.group_kind().kind {
        true => name == workload.name(),
        false => (name.rsplit_once('-')).is_some_and(|(stem, _)| stem == workload.name()),
    }
}

/// The worst that a pod's status says; `None` if it is ready or has succeeded.
fn sign(status: &Value) -> Option<Sign<'_>> {
    let conditions = Condition::all_in(status);
    let is_ready = (conditions.iter()).any(|it| it.type_ == "Ready" && it.status == Truth::True);
    if is_ready || status["phase"] == "Succeeded" {
        return None;
    }
    if let Some(reason) = status["reason"].as_str() {
        return Some(Sign::new(Severity::Evicted, reason, status));
    }
    let unscheduled = (json::items(&status["conditions"]).iter())
        .find(|it| it["type"] == "PodScheduled" && it["status"] == "False")
        .map(|it| Sign::new(Severity::Unschedulable, reason_or(it, "Unschedulable"), it));
    let containers = ["containerStatuses", "initContainerStatuses"].into_iter();
    let containers = containers.flat_map(|list| json::items(&status[list]));
    let worst =
        (containers.filter_map(container_sign).chain(unscheduled)).max_by_key(|it| it.severity);
    Some(worst.unwrap_or_else(|| match json::text(&status["phase"]) {
        "Running" => Sign::new(Severity::NotReady, "NotReady", status),
        "Failed" => Sign::new(Severity::Exited, "Failed", status),
        _ => Sign::new(Severity::Starting, "Pending", status),
    }))
}

fn container_sign(container: &Value) -> Option<Sign<'_>> {
    let (waiting, ended) = (
        &container["state"]["waiting"],
        &container["state"]["terminated"],
    );
    let mut sign = match reason_or(waiting, "Waiting") {
        _ if container["ready"] == true || ended["exitCode"] == 0 => return None,
        _ if ended.is_object() => Sign::new(Severity::Exited, reason_or(ended, "Error"), ended),
        _ if waiting.is_null() => Sign::new(Severity::NotReady, "NotReady", waiting),
        reason @ ("ContainerCreating" | "PodInitializing" | "Waiting") => {
            Sign::new(Severity::Starting, reason, waiting)
        }
        reason => Sign::new(Severity::CannotStart, reason, waiting),
    };

    let mut words = format!("container {}", json::text(&container["name"]));
    let last = &container["lastState"]["terminated"];
    if let Some(code) = ended["exitCode"].as_i64() {
        words += &format!(" ended with exit code {code}");
    } else if let Some(code) = last["exitCode"].as_i64() {
        words += &format!(
            " last ended with {}, exit code {code}",
            reason_or(last, "Error")
        );
    }
    if let Some(restarts @ 1..) = container["restartCount"].as_i64() {
        words += &format!(", restart count {restarts}");
    }
    sign.message = match sign.message.as_str() {
        "" => words,
        message => format!("{words}: {message}"),
    };
    Some(sign)
}

fn reason_or<'a>(holder: &'a Value, otherwise: &'a str) -> &'a str {
    holder["reason"].as_str().unwrap_or(otherwise)
}

impl<'a> Sign<'a> {
    fn new(severity: Severity, reason: &'a str, holder: &Value) -> Self {
        Self {
            severity,
            reason,
            message: json::text(&holder["message"]).trim().to_owned(),
        }
    }
}

/// `pod/shop-0: ImagePullBackOff (2 of 3 pods): container app: Back-off pulling image`.
impl fmt::Display for PodTrouble {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "pod/{}: {}", self.name, self.reason)?;
        if self.pods > 1 {
            write!(f, " ({} of {} pods)", self.pods_with_reason, self.pods)?;
        }
        match self.message.as_str() {
            "" => Ok(()),
            message => write!(f, ": {message}"),
        }
    }
}
