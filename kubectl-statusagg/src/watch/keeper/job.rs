//! One object's merge and write.

use std::rc::Rc;

use futures::future::{LocalBoxFuture, Shared};

use crate::{
    cluster::WriteMode,
    engine::{self, Judgement, Merged, ObjectCopies, Settings, Topology},
    fleet::{self, Outcome},
    model::{Object, Selector, Timestamp},
    watch::{
        Link, ObjectId,
        lease::{Term, leads},
    },
};

/// A reading of the hub's Gateways and routes, which only the jobs that need it wait for.
pub type SharedTopology = Shared<LocalBoxFuture<'static, Rc<Topology>>>;

/// One merge, with all that it needs to run while the mirror moves on.
pub struct Job<'a> {
    pub id: ObjectId,
    pub case: ObjectCopies,
    pub selector: Selector,
    pub topology: Option<SharedTopology>,
    pub hub: Link,
    pub settings: &'a Settings,
    pub term: Option<Term>,
    pub wants_verdict: bool,
}

/// What came of a job.
pub struct Done {
    pub id: ObjectId,
    pub outcome: Outcome,
    pub judgement: Option<Judgement>,
}

impl Job<'_> {
    pub async fn run(mut self) -> Done {
        let (kind, object) = (self.case.kind.clone(), self.case.hub.clone());
        let hub = match self.hub.cluster().await {
            Ok(hub) => hub,
            Err(error) => {
                return Done {
                    id: self.id,
                    outcome: Outcome::refused(object, error),
                    judgement: None,
                };
            }
        };
        let mut judgement = None;
        let topology = match self.topology {
            Some(reading) => reading.await,
            None => Rc::default(),
        };
        let plan = |fresh: &Object| {
            if fresh.resource_version() != self.case.hub.resource_version() {
                self.case.hub.clone_from(fresh);
            }
            let observed = engine::observe(&self.case, self.settings);
            judgement = self.wants_verdict.then(|| engine::judge(&observed));
            // After a conflict it may turn out to have moved to another instance's share.
            if !leads(self.term.as_ref()) || !self.selector.matches(fresh.labels()) {
                return Ok(Merged::to(None));
            }
            engine::merge(&observed, &topology, Timestamp::now())
        };
        let outcome = fleet::settle(
            Some((&hub, WriteMode::Persist)),
            &kind.resource,
            object,
            plan,
        )
        .await;
        Done {
            id: self.id,
            outcome,
            judgement,
        }
    }
}
