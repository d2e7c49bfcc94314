//! The Events of simulated pods. One that stays true is counted up, as the kubelet's recorder does.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    time::{Duration, Instant},
};

use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use crate::api::{self, Client, text};

/// The default period of a probe.
const REPEAT_AFTER: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, Hash)]
pub struct Event {
    /// Normal or Warning.
    pub level: &'static str,
    pub reason: &'static str,
    pub message: String,
    /// Empty if it is about the whole pod.
    pub field_path: String,
}

/// When each recent Event was written, by its name.
#[derive(Default)]
pub struct Recorder(HashMap<String, Instant>);

impl Recorder {
    pub fn record(
        &mut self,
        client: &Client,
        pod: &Value,
        event: &Event,
    ) -> Result<(), api::Error> {
        let metadata = &pod["metadata"];
        let mut hasher = DefaultHasher::new();
        (text(&metadata["uid"]), event).hash(&mut hasher);
        let name = format!("{}.{:x}", text(&metadata["name"]), hasher.finish());
        self.0.retain(|_, written| written.elapsed() < REPEAT_AFTER);
        if self.0.contains_key(&name) {
            return Ok(());
        }
        let namespace = text(&metadata["namespace"]);
        let (object, now) = (
            client.object(namespace, &format!("event/{name}"))?,
            time(Timestamp::now()),
        );
        match object.find()?.and_then(|stored| stored["count"].as_u64()) {
            Some(count) => object.patch(&json!({"count": count + 1, "lastTimestamp": now}))?,
            None => client.create(namespace, &json!({
                "apiVersion": "v1", "kind": "Event", "metadata": {"name": name},
                "type": event.level, "reason": event.reason, "message": event.message,
                "count": 1, "firstTimestamp": now, "lastTimestamp": now,
                "source": {"component": "kubelet", "host": pod["spec"]["nodeName"]},
                "reportingComponent": "kubelet", "reportingInstance": pod["spec"]["nodeName"],
                "involvedObject": {
                    "apiVersion": "v1", "kind": "Pod", "namespace": namespace, "name": metadata["name"],
                    "uid": metadata["uid"], "fieldPath": event.field_path,
                },
            }))?,
        };
        self.0.insert(name, Instant::now());
        Ok(())
    }
}

/// As the API stores a time.
pub fn time(now: Timestamp) -> String {
    format!("{now:.0}")
}
