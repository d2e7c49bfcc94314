//! `--record-events`: a Kubernetes Event on the hub's object each time that its verdict changes.

use std::{collections::BTreeMap, sync::Arc};

use serde_json::{Value, json};
use tokio::{sync::mpsc, task::JoinHandle};

use super::{Change, Outcome};
use crate::{
    api::{Key, Object, ObjectId, Resource, Timestamp, text},
    client::{self, Cluster},
    rules::Kind,
    status::{self, Assessment, FIELD_MANAGER, Obstacle, Verdict, reset},
};

/// As in client-go, which also drops the Events that do not fit.
const MOST_WAITING: usize = 1000;

/// As many series as client-go remembers.
const MOST_SERIES: usize = 4096;

/// The limit of events.k8s.io, through which they can be read too.
const LONGEST_MESSAGE: usize = 1024;

/// What the Events of one series share: the object's UID, the verdict, and the member and its reason.
type Series = (String, Verdict, Option<(String, String)>);

/// Sends Events one at a time and beside the merges, which neither wait for them nor fail with them.
pub struct Recorder {
    verdicts: BTreeMap<ObjectId, Verdict>,
    waiting: mpsc::Sender<(Series, Value)>,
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
        assessment: &Assessment,
    ) {
        if !kind.has_status() || matches!(assessment.obstacle, Some(Obstacle::Skipped(_))) {
            return self.forget(id);
        }
        let verdict = assessment.verdict;
        // After a start, only the hub's status remembers the last verdict.
        let before = match self.verdicts.insert(id.clone(), verdict) {
            None if outcome.change != Change::Updated => return,
            None => stored_verdict(kind, &outcome.before),
            known => known,
        };
        // Of an object's first verdict only a failure is news, or an installation would record them all.
        if before.map_or(verdict == Verdict::Failing, |before| before != verdict) {
            let event = event(&outcome.after, assessment, Timestamp::now());
            let is_full = self.waiting.try_send(event).is_err();
            if is_full && !self.is_dropping {
                tracing::warn!("{MOST_WAITING} Events wait for the hub, so new ones are dropped");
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
    let assess = || status::assess_alone(kind.clone(), object.clone(), Timestamp::now());
    reset::holds_a_merge(kind, object).then(|| assess().verdict)
}

fn event(object: &Object, assessment: &Assessment, now: Timestamp) -> (Series, Value) {
    let members = &assessment.members;
    let healthy = members.iter().filter(|it| it.verdict() == Verdict::Healthy);
    let mut message = format!("{}/{} clusters are healthy", healthy.count(), members.len());
    let cause = assessment.cause().map(|it| {
        message += &format!("; {}: {}", it.name, it.judgement.words());
        (it.name.to_string(), it.judgement.reason.clone())
    });
    let (now, uid) = (format!("{now:.0}"), object.metadata()["uid"].to_string());
    let event = json!({
        "apiVersion": "v1",
        "kind": "Event",
        "metadata": {"namespace": object.key().event_namespace()},
        "involvedObject": {
            "apiVersion": object.api_version(),
            "kind": object.group_kind().kind,
            "namespace": object.namespace(),
            "name": object.name(),
            "uid": object.metadata()["uid"],
        },
        "type": if assessment.verdict == Verdict::Healthy { "Normal" } else { "Warning" },
        "reason": assessment.verdict.to_string(),
        "message": text::shorten(&text::printable(&message), LONGEST_MESSAGE),
        "source": {"component": FIELD_MANAGER},
        "firstTimestamp": now,
        "lastTimestamp": now,
        "count": 1,
    });
    ((uid, assessment.verdict, cause), event)
}

/// A refusal is said once, until an Event is accepted again.
async fn send_all(hub: Cluster, mut waiting: mpsc::Receiver<(Series, Value)>) {
    let (mut known, mut was_refused) = (BTreeMap::new(), false);
    while let Some((series, event)) = waiting.recv().await {
        let sent = send(&hub, event, known.remove(&series)).await;
        if let Some(error) = sent.as_ref().err().filter(|_| !was_refused) {
            tracing::warn!("a change of verdict was not recorded: {error}");
        }
        was_refused = sent.is_err();
        if known.len() >= MOST_SERIES {
            known.pop_first();
        }
        known.extend(sent.map(|latest| (series, latest)));
    }
}

/// Counts the Event in its series, or else starts one. Returns the series' key and count.
async fn send(
    hub: &Cluster,
    mut event: Value,
    series: Option<(Key, u32)>,
) -> Result<(Key, u32), client::Error> {
    let events = Resource::usual("", "Event");
    if let Some((key, count)) = series {
        let fields = json!({"count": count + 1, "lastTimestamp": event["lastTimestamp"], "message": event["message"]});
        // This fails once the Event has expired, and for an account that may only create them.
        if hub.merge(&events, &key, &fields).await.is_ok() {
            return Ok((key, count + 1));
        }
    }
    event["metadata"]["name"] =
        format!("{FIELD_MANAGER}-{:x}", Timestamp::now().as_nanosecond()).into();
    let event = Object::new(event);
    match hub.save(&events, &event).await {
        Err(error) if !error.is_conflict() => Err(error),
        _ => Ok((event.key(), 1)),
    }
}
