//! One object's merge and write.

use std::sync::Arc;

use futures::future::{LocalBoxFuture, Shared};

use super::{
    Outcome,
    lease::{Term, leads},
    update_status,
};
use crate::{
    cluster::{Cluster, WriteMode},
    engine::{self, Judgement, Merged, ObjectCopies, Settings, Skip, Topology},
    model::{Object, ObjectId, Selector, Timestamp},
};

/// A reading of the hub's Gateways and routes, which only the jobs that need it wait for.
pub type SharedTopology = Shared<LocalBoxFuture<'static, Arc<Topology>>>;

/// One merge, with all that it needs to run while the cache moves on.
pub struct Job {
    pub id: ObjectId,
    pub object: ObjectCopies,
    pub selector: Selector,
    pub topology: Option<SharedTopology>,
    pub hub: Cluster,
    pub settings: Arc<Settings>,
    pub term: Option<Term>,
}

/// What came of a job.
pub struct Done {
    pub id: ObjectId,
    pub outcome: Outcome,
    pub judgement: Option<Judgement>,
}

impl Job {
    pub async fn run(mut self) -> Done {
        let (kind, object) = (self.object.kind.clone(), self.object.hub.clone());
        let topology = match self.topology {
            Some(reading) => reading.await,
            None => Arc::default(),
        };
        let mut judgement = None;
        let plan = async |fresh: &Object| {
            self.object.hub.clone_from(fresh);
            let (judged, merged) = match kind.script {
                None => merge(&self.object, &self.settings, &topology),
                // A script may loop until its time is up, and this thread serves the watches and probes.
                Some(_) => {
                    let inputs = (self.object.clone(), self.settings.clone(), topology.clone());
                    let task =
                        tokio::task::spawn_blocking(move || merge(&inputs.0, &inputs.1, &inputs.2));
                    task.await
                        .unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
                }
            };
            judgement = Some(judged);
            // After a conflict it may turn out to have moved to another instance's share.
            let is_ours = leads(self.term.as_ref()) && self.selector.matches(fresh.labels());
            if is_ours {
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
        }
    }
}

fn merge(
    object: &ObjectCopies,
    settings: &Settings,
    topology: &Topology,
) -> (Judgement, Result<Merged, Skip>) {
    let observed = engine::observe(object, settings);
    (
        engine::judge(&observed),
        engine::merge(&observed, topology, Timestamp::now()),
    )
}
