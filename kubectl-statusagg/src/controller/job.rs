//! One object's merge and write.

use std::{collections::HashMap, sync::Arc};

use futures::future::{LocalBoxFuture, Shared};
use tokio::sync::Notify;

use super::{
    Outcome,
    lease::{Term, leads},
    update_status,
};
use crate::{
    api::{GroupKind, Object, ObjectId, Selector, Timestamp},
    client::{Cluster, WriteMode},
    status::{self, Judgement, MemberCopy, Merged, ObjectCopies, Settings, Skip, Topology},
};

/// A reading of the hub's Gateways and routes, which only the jobs that need it wait for.
pub type SharedTopology = Shared<LocalBoxFuture<'static, Arc<Topology>>>;

/// Each of these may keep a core busy.
const SCRIPTS_PER_KIND: usize = 2;

/// Counts each kind's jobs whose scripts have yet to end. A job that only waits for its write is not one.
#[derive(Default)]
pub struct ScriptSlots {
    /// Each slot holds a reference to its kind's entry.
    by_kind: HashMap<GroupKind, Arc<()>>,
    freed: Arc<Notify>,
}

pub struct ScriptSlot {
    _entry: Arc<()>,
    freed: Arc<Notify>,
}

impl ScriptSlots {
    pub fn are_busy(&self, kind: &GroupKind) -> bool {
        self.by_kind
            .get(kind)
            .is_some_and(|slots| Arc::strong_count(slots) > SCRIPTS_PER_KIND)
    }

    pub fn take(&mut self, kind: &GroupKind) -> ScriptSlot {
        ScriptSlot {
            _entry: self.by_kind.entry(kind.clone()).or_default().clone(),
            freed: self.freed.clone(),
        }
    }

    pub async fn freed(&self) {
        self.freed.notified().await;
    }
}

impl Drop for ScriptSlot {
    fn drop(&mut self) {
        self.freed.notify_one();
    }
}

/// One merge, with all that it needs to run while the cache moves on.
pub struct Job {
    pub id: ObjectId,
    pub object: ObjectCopies,
    pub selector: Selector,
    pub topology: Option<SharedTopology>,
    pub hub: Cluster,
    pub settings: Arc<Settings>,
    pub term: Option<Term>,
    pub script_slot: Option<ScriptSlot>,
}

/// What came of a job.
pub struct Done {
    pub id: ObjectId,
    pub outcome: Outcome,
    pub judgement: Option<Judgement>,
    /// Whether this process was the one to write the object.
    pub was_leader: bool,
}

impl Job {
    pub async fn run(mut self) -> Done {
        let (kind, object) = (self.object.kind.clone(), self.object.hub.clone());
        let topology = match self.topology {
            Some(reading) => reading.await,
            None => Arc::default(),
        };
        let (mut judgement, mut was_leader) = (None, false);
        let plan = async |fresh: &Object| {
            self.object.hub.clone_from(fresh);
            let (judged, merged) = match kind.has_script() {
                false => merge(&self.object, &self.settings, &topology),
                // A script may loop until its time is up, and this thread serves the watches and probes.
                true => {
                    let inputs = (self.object.clone(), self.settings.clone(), topology.clone());
                    let task =
                        tokio::task::spawn_blocking(move || merge(&inputs.0, &inputs.1, &inputs.2));
                    task.await
                        .unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
                }
            };
            // Many jobs wait for their writes at once, each with a copy from every member.
            let members = self.object.members.iter_mut();
            members
                .flat_map(|held| &mut held.copies)
                .for_each(MemberCopy::shrink);
            (judgement, self.script_slot) = (Some(judged), None);
            // After a conflict it may turn out to have moved to another instance's share.
            was_leader = leads(self.term.as_ref()) && self.selector.matches(fresh.labels());
            if was_leader {
                merged
            } else {
                Ok(Merged::to(None))
            }
        };
        let destination = Some((&self.hub, WriteMode::Persist));
        let outcome = update_status(destination, &kind.resource, object, plan).await;
        Done {
            id: self.id,
            outcome,
            judgement,
            was_leader,
        }
    }
}

fn merge(
    object: &ObjectCopies,
    settings: &Settings,
    topology: &Topology,
) -> (Judgement, Result<Merged, Skip>) {
    let observed = status::observe(object, settings);
    (
        status::judge(&observed),
        status::merge(&observed, topology, Timestamp::now()),
    )
}
