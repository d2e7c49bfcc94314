//! A copy in memory of the objects of one type, which a watch keeps up to date.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures::{AsyncBufReadExt, StreamExt};
use serde_json::Value;
use tokio::task::JoinHandle;

use super::{Client, text};

const RECONNECT_PAUSE: Duration = Duration::from_millis(500);

type Objects = Mutex<BTreeMap<String, Arc<Value>>>;

/// It may lag behind the cluster, and is empty while the cluster refuses connections.
pub struct Mirror {
    objects: Arc<Objects>,
    watch: JoinHandle<()>,
}

impl Mirror {
    /// `path` is a collection's, such as `/api/v1/pods`.
    pub fn start(client: &Client, path: &'static str) -> Self {
        let objects = Arc::<Objects>::default();
        let (transport, shared) = (client.transport.clone(), Arc::clone(&objects));
        let watch = transport.runtime.spawn(async move {
            loop {
                follow(&transport.client, path, &shared).await;
                lock(&shared).clear();
                tokio::time::sleep(RECONNECT_PAUSE).await;
            }
        });
        Self { objects, watch }
    }

    pub fn objects(&self) -> Vec<Arc<Value>> {
        lock(&self.objects).values().cloned().collect()
    }
}

impl Drop for Mirror {
    fn drop(&mut self) {
        self.watch.abort();
    }
}

/// A watch from version 0 begins with every object that exists. With no version, the server would wait
/// for its cache to catch up with etcd, which on a quiet type never happens.
async fn follow(client: &kube::Client, path: &str, objects: &Objects) -> Option<()> {
    let request =
        http::Request::get(format!("{path}?watch=true&resourceVersion=0")).body(Vec::new());
    let stream = client.request_stream(request.ok()?).await.ok()?;
    let mut lines = std::pin::pin!(stream.lines());
    loop {
        let mut event: Value = serde_json::from_str(&lines.next().await?.ok()?).ok()?;
        let uid = text(&event["object"]["metadata"]["uid"]).to_owned();
        match text(&event["type"]) {
            "ADDED" | "MODIFIED" => lock(objects).insert(uid, event["object"].take().into()),
            "DELETED" => lock(objects).remove(&uid),
            _ => return None,
        };
    }
}

fn lock(objects: &Objects) -> MutexGuard<'_, BTreeMap<String, Arc<Value>>> {
    objects.lock().unwrap_or_else(PoisonError::into_inner)
}
