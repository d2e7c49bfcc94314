//! One run of a credential plugin serves every cluster that has the same configuration.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use futures::{
    FutureExt,
    future::{BoxFuture, Shared},
};
use parking_lot::Mutex;
use tokio::time::Instant;

use super::Credentials;
use crate::client::pacer::Pacer;

/// However the server takes its credentials, a plugin is not run again sooner than this.
const LEAST_PAUSE: Duration = Duration::from_secs(2);

/// A cloud provider's plugin takes about a second of CPU time, so hundreds at once would all time out.
static PLUGINS: Pacer = Pacer::new(8, Duration::from_secs(2));

static RUNS: Mutex<BTreeMap<u64, Shared<BoxFuture<'static, Run>>>> = Mutex::new(BTreeMap::new());

#[derive(Clone)]
struct Run {
    result: Result<Arc<Credentials>, String>,
    started: Instant,
    ended: Instant,
}

impl Run {
    fn is_spent(&self, rejected: Option<&Arc<Credentials>>) -> bool {
        let age = self.ended.elapsed();
        age >= LEAST_PAUSE
            && match &self.result {
                Ok(given) => given.have_expired() || rejected.is_some_and(|it| it == given),
                // One that hangs must not hold up each later cluster in turn.
                Err(_) => age >= self.ended - self.started,
            }
    }
}

/// What the last run of `configuration` gave, if that is still good, and else what `obtain` gives.
pub async fn credentials(
    configuration: u64,
    rejected: Option<&Arc<Credentials>>,
    obtain: impl Future<Output = Result<Credentials, String>> + Send + 'static,
) -> Result<Arc<Credentials>, String> {
    let run = {
        let mut runs = RUNS.lock();
        let last = runs.get(&configuration).and_then(Shared::peek);
        if last.is_some_and(|run| run.is_spent(rejected)) {
            runs.remove(&configuration);
        }
        let start = || {
            let run = async {
                let _permit = PLUGINS.acquire().await;
                let started = Instant::now();
                Run {
                    result: obtain.await.map(Arc::new),
                    started,
                    ended: Instant::now(),
                }
            };
            let run = run.boxed().shared();
            // It goes on when the cluster that asked first gives up.
            tokio::spawn(run.clone());
            run
        };
        runs.entry(configuration).or_insert_with(start).clone()
    };
    run.await.result
}
