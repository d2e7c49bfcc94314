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
    status::{self, Assessment, FleetObject, Merged, ObjectCopies, Related, Settings},
};

/// A reading of the hub's Gateways and routes, which only the jobs that need it wait for.
pub type SharedRelated = Shared<LocalBoxFuture<'static, Arc<Related>>>;

/// How many merges of one kind may be under way, those that hang included.
const MERGES_PER_KIND: usize = 256;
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
    /// How many merges of a kind may be under way now.
    pub fn room_for(&self, kind: &GroupKind) -> usize {
        match self.by_kind.get(kind) {
            Some(slots) if Arc::strong_count(slots) > SCRIPTS_PER_KIND => 0,
            _ => MERGES_PER_KIND,
        }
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
    pub copies: ObjectCopies,
    pub on_hub: Object,
    pub selector: Selector,
    pub related: Option<SharedRelated>,
    pub hub: Cluster,
    pub settings: Arc<Settings>,
    pub term: Option<Term>,
    pub script_slot: Option<ScriptSlot>,
}

/// What came of a job.
pub struct Done {
    pub id: ObjectId,
    pub outcome: Outcome,
    pub assessment: Option<Assessment>,
    /// Whether this process was the one to write the object.
    pub was_leader: bool,
}

impl Job {
    pub async fn run(mut self) -> Done {
        let kind = self.copies.kind.clone();
        let related = match self.related {
            Some(reading) => reading.await,
            None => Arc::default(),
        };
        let (mut assessment, mut was_leader) = (None, false);
        let plan = async |fresh: &Object| {
            self.copies.hub = Some(fresh.clone());
            let object = FleetObject::new(&self.copies, &self.settings);
            let (hub, settings, related) = (fresh.clone(), self.settings.clone(), related.clone());
            let merge = move || {
                let now = Timestamp::now();
                let mut assessment = status::assess(object, now);
                let merged = status::merge(&assessment, &hub, &settings, &related, now);
                // Many jobs wait for their writes at once, each with a copy from every member.
                assessment.shrink();
                (assessment, merged)
            };
            let (assessed, merged) = match kind.has_script() {
                false => merge(),
                // A script may loop until its time is up, and this thread serves the watches and probes.
                true => (tokio::task::spawn_blocking(merge).await)
                    .unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic())),
            };
            // A status without the cause would be written again in a moment, and after each restart.
            let is_early = assessed.lacks_causes();
            (assessment, self.script_slot) = (Some(assessed), None);
            // After a conflict it may turn out to have moved to another instance's share.
            was_leader = leads(self.term.as_ref()) && self.selector.matches(fresh.labels());
            match merged {
                Ok(_) if is_early => Ok(Merged::to(None)),
                _ if !was_leader => Ok(Merged::to(None)),
                merged => merged,
            }
        };
        let destination = Some((&self.hub, WriteMode::Persist));
        let outcome = update_status(destination, &kind.resource, self.on_hub, plan).await;
        Done {
            id: self.id,
            outcome,
            assessment,
            was_leader,
        }
    }
}
