//! Simulated nodes, which let the real workload controllers of a local cluster do their work.
//!
//! No container runs. [`Simulator`] writes what a kubelet and a cloud provider would. It keeps no
//! state but in the cluster, so another process can take over from it.

mod behavior;
mod cloud;
mod container;
mod events;
mod logs;
mod pod;
mod references;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::io;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

pub use behavior::{ANNOTATION, Behavior};
pub use cloud::is_simulated;
use events::Recorder;
use logs::LogServer;
use references::Missing;

use crate::api::{self, Client, Method, Mirror, text};

/// How soon a change is noticed.
const TICK: Duration = Duration::from_millis(50);

/// The kubelet of every simulated node. It stops when this is dropped.
pub struct Simulator {
    _stop: mpsc::Sender<()>,
}

impl Simulator {
    pub fn start(client: &Client) -> io::Result<Self> {
        let logs = LogServer::bind()?;
        cloud::install(client, logs.port()?).map_err(io::Error::other)?;
        let (stop, stopped) = mpsc::channel();
        let client = client.clone();
        std::thread::spawn(move || run(&client, &logs, &stopped));
        Ok(Self { _stop: stop })
    }
}

fn run(client: &Client, logs: &LogServer, stopped: &mpsc::Receiver<()>) {
    let namespaces = Mirror::start(client, "/api/v1/namespaces");
    let mirrors = [
        "/api/v1/pods",
        "/api/v1/services",
        "/api/v1/persistentvolumeclaims",
        "/apis/networking.k8s.io/v1/ingresses",
    ]
    .map(|path| Mirror::start(client, path));
    let mut recorder = Recorder::default();
    // The versions that were handled in this second. Every object gets a turn each second, for its timers.
    let (mut second, mut handled) = (0, HashSet::new());
    while stopped.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
        logs.poll(client);
        let now = Timestamp::now().as_second();
        if std::mem::replace(&mut second, now) != now {
            handled.clear();
        }
        let namespaces = namespaces.objects();
        for object in mirrors.iter().flat_map(Mirror::objects) {
            let metadata = &object["metadata"];
            if !handled.insert(text(&metadata["resourceVersion"]).to_owned()) {
                continue;
            }
            let namespace = namespaces
                .iter()
                .find(|it| it["metadata"]["name"] == metadata["namespace"]);
            // A conflict or an outage needs no handling, as the object gets another turn.
            let _ = match (text(&object["kind"]), namespace) {
                (_, None) => Ok(()),
                ("Pod", Some(namespace)) => sync_pod(client, &object, namespace, &mut recorder),
                ("PersistentVolumeClaim", _) => cloud::provision(client, &object),
                _ => cloud::give_address(client, &object),
            };
        }
    }
}

fn sync_pod(
    client: &Client,
    pod: &Value,
    namespace: &Value,
    recorder: &mut Recorder,
) -> Result<(), api::Error> {
    if !cloud::NODES.contains(&text(&pod["spec"]["nodeName"])) {
        return Ok(());
    }
    let (object, metadata) = (client.object_of("", pod)?, &pod["metadata"]);
    let missing = match text(&pod["status"]["phase"]) {
        "Succeeded" | "Failed" => {
            if metadata["deletionGracePeriodSeconds"].as_i64() > Some(0) {
                let options =
                    json!({"gracePeriodSeconds": 0, "preconditions": {"uid": metadata["uid"]}});
                client.request(Method::DELETE, &object.path(), Some(&options))?;
            }
            return Ok(());
        }
        "Running" if is_ready(pod) => Missing::default(),
        _ => Missing::find(client, pod)?,
    };
    let (status, events) = pod::sync(pod, namespace, &missing, Timestamp::now());
    if status != pod["status"] {
        let mut updated = pod.clone();
        updated["status"] = status;
        let path = format!("{}/status?fieldManager=kubelet", object.path());
        client.request(Method::PUT, &path, Some(&updated))?;
    }
    events
        .iter()
        .try_for_each(|event| recorder.record(client, pod, event))
}

/// Whether a pod's condition Ready is True.
pub fn is_ready(pod: &Value) -> bool {
    pod::is_true(&pod["status"], "Ready")
}

/// The first bits of an object's uid, from which its address is made.
fn short_id(object: &Value) -> u16 {
    let digits = text(&object["metadata"]["uid"]).get(..4);
    u16::from_str_radix(digits.unwrap_or_default(), 16).unwrap_or_default()
}
