//! Noticing a CRD that has arrived on the hub, has left it or has changed.

use std::{rc::Rc, time::Duration};

use tokio::time::Instant;

use super::{Error, Hub, Selection, Target};
use crate::rules::Rules;

/// Discovery is cheap and shows a new CRD. A changed schema shows only in the much larger OpenAPI.
const SCHEMA_AGE: Duration = Duration::from_secs(300);

/// OpenAPI lags behind discovery, and a policy is known only by its schema. So after a change the
/// schemas are read again this soon, and then at ever longer intervals.
const SCHEMA_LAG: Duration = Duration::from_secs(1);

pub struct DiscoveryPoller {
    hub: Hub,
    selection: Selection,
    rules: Rc<Rules>,
    schemas_read: Instant,
    schemas_good_for: Duration,
}

impl DiscoveryPoller {
    pub fn new(hub: Hub, selection: Selection, rules: Rc<Rules>) -> Self {
        Self {
            hub,
            selection,
            rules,
            schemas_read: Instant::now(),
            schemas_good_for: SCHEMA_AGE,
        }
    }

    /// What the hub serves now and the selected kinds, if either may have changed.
    pub async fn poll(&mut self) -> Result<Option<(Hub, Vec<Target>)>, Error> {
        let hub = Hub::discover(self.hub.cluster.clone()).await?;
        let serves_the_same = hub.served == self.hub.served;
        if serves_the_same && self.schemas_read.elapsed() < self.schemas_good_for {
            return Ok(None);
        }
        let mut targets = hub.targets(&self.selection, &self.rules).await?;
        for exclusion in &self.selection.exclusions {
            exclusion.apply_to_targets(&mut targets, &mut Default::default());
        }
        self.schemas_read = Instant::now();
        self.schemas_good_for = match serves_the_same {
            true => SCHEMA_AGE.min(self.schemas_good_for * 4),
            false => SCHEMA_LAG,
        };
        self.hub = hub.clone();
        Ok(Some((hub, targets)))
    }
}
