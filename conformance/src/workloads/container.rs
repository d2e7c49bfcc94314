//! The life of one simulated container, with the states, messages and back-off of the kubelet.

use k8s_openapi::jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{
    behavior::Behavior,
    events::{Event, time},
};
use crate::api::text;

const FIRST_BACK_OFF: i64 = 10;
const LONGEST_BACK_OFF: i64 = 300;
/// How long a state stays that the kubelet shows only until it next looks at the pod.
const MOMENT: SignedDuration = SignedDuration::from_secs(2);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum RestartPolicy {
    Always,
    OnFailure,
    Never,
}

pub struct Container<'a> {
    pub spec: &'a Value,
    pub pod: &'a Value,
    pub is_init: bool,
    pub restart: RestartPolicy,
    /// The error is for an annotation that cannot be read.
    pub behavior: Result<Behavior, String>,
    /// What its environment lacks, such as a Secret.
    pub config_error: Option<String>,
    pub now: Timestamp,
}

impl Container<'_> {
    /// The status of a container whose turn has not come.
    pub fn initial_status(&self, reason: &str) -> Value {
        json!({
            "name": self.spec["name"], "image": self.spec["image"], "imageID": "", "ready": false,
            "started": false, "restartCount": 0, "lastState": {}, "state": {"waiting": {"reason": reason}},
        })
    }

    /// The status that follows `old`, and the Events that are true of it.
    pub fn next_status(&self, old: &Value) -> (Value, Vec<Event>) {
        let mut status = old.clone();
        let state = &old["state"];
        if state["running"].is_object() {
            self.keep_running(&mut status);
        } else if self.will_restart(old) {
            // The kubelet backs off from the second restart on.
            if old["restartCount"] == 0 || self.since(&state["terminated"]["finishedAt"]) >= MOMENT
            {
                status["lastState"] = state.clone();
                self.start(&mut status);
            }
        } else if state["waiting"].is_object() {
            self.start(&mut status);
        }
        let is_running = status["state"]["running"].is_object();
        let is_starting = matches!(self.behavior, Ok(Behavior::SlowStart(time))
            if self.since(&status["state"]["running"]["startedAt"]) < time);
        let is_ready = if self.is_init && self.restart != RestartPolicy::Always {
            has_completed(&status)
        } else {
            is_running && !is_starting && self.behavior != Ok(Behavior::FailingReadiness)
        };
        status["started"] = (is_running && !(is_starting && self.has("startupProbe"))).into();
        status["ready"] = is_ready.into();
        let events = self.events(&status);
        (status, events)
    }

    /// Ends the container, as the deletion of its pod does.
    pub fn stopped_status(&self, old: &Value) -> Value {
        let mut status = old.clone();
        if old["state"]["running"].is_object() {
            // A server shuts down cleanly, and a task is cut short.
            match self.restart {
                RestartPolicy::Always => self.terminate(&mut status, 0, "Completed"),
                _ => self.terminate(&mut status, 143, "Error"),
            }
        }
        (status["ready"], status["started"]) = (false.into(), false.into());
        status
    }

    /// Whether the container has ended, and is to run again.
    pub fn will_restart(&self, status: &Value) -> bool {
        status["state"]["terminated"].is_object()
            && match self.restart {
                RestartPolicy::Always => true,
                RestartPolicy::OnFailure => !has_completed(status),
                RestartPolicy::Never => false,
            }
    }

    fn start(&self, status: &mut Value) {
        if let Some((reason, message)) = self.obstacle(status) {
            status["state"] = json!({"waiting": {"reason": reason, "message": message}});
            return;
        }
        let restarts = restart_count(status) + i64::from(has_run_before(status));
        let (uid, name) = (text(&self.pod["metadata"]["uid"]), text(&self.spec["name"]));
        status["restartCount"] = restarts.into();
        status["containerID"] = format!("simulated://{uid}-{name}-{restarts}").into();
        status["image"] = self.spec["image"].clone();
        status["imageID"] = self.spec["image"].clone();
        status["state"] = json!({"running": {"startedAt": time(self.now)}});
        // The kubelet never sees a container run that exits at once.
        self.keep_running(status);
    }

    /// The reason and the message with which the container has to wait.
    fn obstacle(&self, status: &Value) -> Option<(&'static str, String)> {
        let restarts = restart_count(status);
        let is_prompt = restarts == 0 || self.behavior == Ok(Behavior::Recovered);
        let back_off = if is_prompt { 0 } else { back_off(restarts) };
        let waited = self.since(&status["lastState"]["terminated"]["finishedAt"]);
        if waited.as_secs() < back_off && status["image"] == self.spec["image"] {
            let time = match back_off {
                ..60 => format!("{back_off}s"),
                _ => format!("{}m{}s", back_off / 60, back_off % 60),
            };
            let (name, pod) = (text(&self.spec["name"]), self.pod_id());
            let message = format!("back-off {time} restarting failed container={name} pod={pod}");
            return Some(("CrashLoopBackOff", message));
        }
        match &self.behavior {
            Err(unknown) => Some(("CreateContainerError", unknown.clone())),
            Ok(Behavior::BadImage) if self.has_just_pulled() => {
                Some(("ErrImagePull", self.pull_error()))
            }
            Ok(Behavior::BadImage) => {
                let (image, cause) = (&self.spec["image"], self.pull_error());
                let message = format!("Back-off pulling image {image}: ErrImagePull: {cause}");
                Some(("ImagePullBackOff", message))
            }
            Ok(_) => Some(("CreateContainerConfigError", self.config_error.clone()?)),
        }
    }

    fn has_just_pulled(&self) -> bool {
        let mut seconds = self.since(&self.pod["status"]["startTime"]).as_secs();
        let mut failures = 1;
        while seconds >= back_off(failures) {
            seconds -= back_off(failures);
            failures += 1;
        }
        seconds < MOMENT.as_secs()
    }

    fn pull_error(&self) -> String {
        let image = text(&self.spec["image"]);
        format!(
            "rpc error: code = NotFound desc = failed to pull and unpack image {image:?}: \
             failed to resolve reference {image:?}: {image}: not found"
        )
    }

    fn keep_running(&self, status: &mut Value) {
        let is_task = self.restart != RestartPolicy::Always;
        let (lifetime, code, reason) = match self.behavior {
            _ if status["image"] != self.spec["image"] => (SignedDuration::ZERO, 0, "Completed"),
            Ok(Behavior::Crash(time)) => (time, 1, "Error"),
            Ok(Behavior::OutOfMemory(time)) => (time, 137, "OOMKilled"),
            Ok(Behavior::FailingLiveness) => (self.time_to_fail_liveness(), 137, "Error"),
            Ok(Behavior::SlowStart(time)) if is_task => (time, 0, "Completed"),
            Ok(Behavior::Healthy | Behavior::Recovered) if is_task => {
                (SignedDuration::from_secs(1), 0, "Completed")
            }
            _ => return,
        };
        if self.since(&status["state"]["running"]["startedAt"]) >= lifetime {
            self.terminate(status, code, reason);
        }
    }

    /// With no probe in the spec, one that fails each second is assumed.
    fn time_to_fail_liveness(&self) -> SignedDuration {
        let field = |name, default| self.spec["livenessProbe"][name].as_i64().unwrap_or(default);
        let probing = field("periodSeconds", 1) * field("failureThreshold", 3);
        SignedDuration::from_secs(field("initialDelaySeconds", 0) + probing)
    }

    fn terminate(&self, status: &mut Value, code: u8, reason: &str) {
        status["state"] = json!({"terminated": {
            "exitCode": code, "reason": reason, "containerID": status["containerID"],
            "startedAt": status["state"]["running"]["startedAt"], "finishedAt": time(self.now),
        }});
    }

    fn events(&self, status: &Value) -> Vec<Event> {
        let (name, image) = (text(&self.spec["name"]), &self.spec["image"]);
        let list = if self.is_init {
            "initContainers"
        } else {
            "containers"
        };
        let event = |level, reason, message| Event {
            level,
            reason,
            message,
            field_path: format!("spec.{list}{{{name}}}"),
        };
        let failed = |message| event("Warning", "Failed", message);
        let probe = |probe| {
            let message = format!("{probe} probe failed: HTTP probe failed with statuscode: 503");
            vec![event("Warning", "Unhealthy", message)]
        };
        let waiting = &status["state"]["waiting"];
        match text(&waiting["reason"]) {
            "ErrImagePull" => vec![
                failed(format!(
                    "Failed to pull image {image}: {}",
                    self.pull_error()
                )),
                failed("Error: ErrImagePull".to_owned()),
            ],
            "ImagePullBackOff" => vec![
                event(
                    "Normal",
                    "BackOff",
                    format!("Back-off pulling image {image}"),
                ),
                failed("Error: ImagePullBackOff".to_owned()),
            ],
            "CrashLoopBackOff" => {
                let pod = self.pod_id();
                let message = format!("Back-off restarting failed container {name} in pod {pod}");
                vec![event("Warning", "BackOff", message)]
            }
            "CreateContainerConfigError" | "CreateContainerError" => {
                vec![failed(format!("Error: {}", text(&waiting["message"])))]
            }
            _ if !status["state"]["running"].is_object() => Vec::new(),
            _ => match self.behavior {
                Ok(Behavior::FailingLiveness) => probe("Liveness"),
                Ok(Behavior::FailingReadiness) => probe("Readiness"),
                _ if status["started"] == false => probe("Startup"),
                _ if status["ready"] == false && self.has("readinessProbe") => probe("Readiness"),
                _ => Vec::new(),
            },
        }
    }

    fn has(&self, probe: &str) -> bool {
        self.spec[probe].is_object()
    }

    fn pod_id(&self) -> String {
        let [name, namespace, uid] =
            ["name", "namespace", "uid"].map(|field| text(&self.pod["metadata"][field]));
        format!("{name}_{namespace}({uid})")
    }

    fn since(&self, time: &Value) -> SignedDuration {
        let then = text(time).parse().unwrap_or(self.now);
        self.now.duration_since(then)
    }
}

/// In seconds, after so many failures.
fn back_off(failures: i64) -> i64 {
    (FIRST_BACK_OFF << (failures - 1).min(5)).min(LONGEST_BACK_OFF)
}

fn restart_count(status: &Value) -> i64 {
    status["restartCount"].as_i64().unwrap_or_default()
}

pub fn has_completed(status: &Value) -> bool {
    status["state"]["terminated"]["exitCode"] == 0
}

pub fn has_run_before(status: &Value) -> bool {
    status["lastState"]["terminated"].is_object()
}
