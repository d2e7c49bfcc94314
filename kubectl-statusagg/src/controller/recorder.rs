//! `--record-events`: a Kubernetes Event on the hub's object each time that its verdict changes.

use std::{collections::BTreeMap, sync::Arc};

use kube::{
    Api,
    api::{DynamicObject, PostParams},
};
use serde_json::json;
use tokio::{sync::mpsc, task::JoinHandle};

use super::{Change, Outcome};
use crate::{
    api::{Object, ObjectId, Resource, Timestamp, text},
    client::{self, Cluster},
    printers,
    rules::Kind,
    status::{self, FIELD_MANAGER, Judgement, ObjectCopies, Settings, Verdict, reset},
    terminal,
};

/// As in client-go, which also drops the Events that do not fit.
const MOST_WAITING: usize = 1000;

/// The limit of events.k8s.io, through which they can be read too.
const LONGEST_MESSAGE: usize = 1024;

/// Sends Events one at a time and beside the merges, which neither wait for them nor fail with them.
pub struct Recorder {
    verdicts: BTreeMap<ObjectId, Verdict>,
    waiting: mpsc::Sender<DynamicObject>,
    is_dropping: bool,
    sending: JoinHandle<()>,
}

impl Recorder {
    pub fn start(hub: Cluster) -> Self {
        let (waiting, events) = mpsc::channel(MOST_WAITING);
        Self {
            verdicts: BTreeMap::new(),
            waiting,
            is_dropping: false,
            sending: tokio::spawn(send_all(hub, events)),
        }
    }

    /// Takes what came of a merge by the leader.
    pub fn merged(
        &mut self,
        id: &ObjectId,
        kind: &Arc<Kind>,
        outcome: &Outcome,
        judgement: &Judgement,
    ) {
        if judgement.skipped.is_some() {
            return self.forget(id);
        }
        let verdict = judgement.verdict;
        // After a start, only the hub's status remembers the last verdict.
        let before = match self.verdicts.insert(id.clone(), verdict) {
            None if outcome.change != Change::Updated => return,
            None => stored_verdict(kind, &outcome.before),
            known => known,
        };
        // Of an object's first verdict only a failure is news, or an installation would record them all.
        if before.map_or(verdict == Verdict::Failing, |before| before != verdict) {
            let event = event(&outcome.after, judgement, Timestamp::now());
            let is_full = self.waiting.try_send(event).is_err();
            if is_full && !self.is_dropping {
                terminal::warn(format_args!(
                    "{MOST_WAITING} Events wait for the hub, so new ones are dropped"
                ));
            }
            self.is_dropping =
                is_full || (self.is_dropping && self.waiting.capacity() < MOST_WAITING / 2);
        }
    }

    pub fn forget(&mut self, id: &ObjectId) {
        self.verdicts.remove(id);
    }

    /// Resolves when every Event has been sent.
    pub async fn flush(self) {
        drop(self.waiting);
        drop(self.sending.await);
    }
}

fn stored_verdict(kind: &Arc<Kind>, object: &Object) -> Option<Verdict> {
    reset::holds_a_merge(kind, object).then(|| {
        let alone = ObjectCopies::alone(kind.clone(), object.clone(), "hub");
        status::judge(&status::observe(&alone, &Settings::default())).verdict
    })
}

fn events() -> kube::core::ApiResource {
    client::api_resource(&Resource::core("Event", "events"))
}

fn event(object: &Object, judgement: &Judgement, now: Timestamp) -> DynamicObject {
    let members = &judgement.members;
    let healthy = members.iter().filter(|it| it.verdict == Verdict::Healthy);
    let mut message = format!("{}/{} clusters are healthy", healthy.count(), members.len());
    if let Some(cause) = judgement.cause() {
        message += &format!(
            "; {}: {}",
            cause.name,
            printers::words(&cause.reason, &cause.message)
        );
    }
    let now = format!("{now:.0}");
    let mut event = DynamicObject::new("", &events()).within(object.key().event_namespace());
    (event.metadata.name, event.metadata.generate_name) = (None, Some(format!("{FIELD_MANAGER}-")));
    event.data(json!({
        "involvedObject": {
            "apiVersion": object.api_version(),
            "kind": object.group_kind().kind,
            "namespace": object.namespace(),
            "name": object.name(),
            "uid": object.metadata()["uid"],
        },
        "type": if judgement.verdict == Verdict::Healthy { "Normal" } else { "Warning" },
        "reason": judgement.verdict.to_string(),
        "message": text::shorten(&text::printable(&message), LONGEST_MESSAGE),
        "source": {"component": FIELD_MANAGER},
        "firstTimestamp": now,
        "lastTimestamp": now,
        "count": 1,
    }))
}

/// A refusal is said once, until an Event is accepted again.
async fn send_all(hub: Cluster, mut waiting: mpsc::Receiver<DynamicObject>) {
    let mut was_refused = false;
    while let Some(event) = waiting.recv().await {
        let namespace = event.metadata.namespace.as_deref().unwrap_or_default();
        let api = Api::<DynamicObject>::namespaced_with(hub.client(), namespace, &events());
        let action = || format!("create events in namespace {namespace}");
        let sent = hub
            .attempt(action, api.create(&PostParams::default(), &event))
            .await;
        if let Some(error) = sent.as_ref().err().filter(|_| !was_refused) {
            terminal::warn(format_args!(
                "a change of verdict was not recorded: {error}"
            ));
        }
        was_refused = sent.is_err();
    }
}
