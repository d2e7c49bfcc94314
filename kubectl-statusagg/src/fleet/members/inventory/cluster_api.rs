//! Cluster API's Clusters.

use futures::{StreamExt, TryStreamExt, stream};
use serde_json::Value;

use super::{Entry, untrusted};
use crate::{
    api::{Condition, Key, Object, Truth, json},
    client,
    fleet::{discovery::Hub, members::SECRETS_AT_ONCE},
};

/// Each Secret is fetched by name, because those with the clusters' signing keys have the same labels.
pub(super) async fn entries(
    hub: &Hub,
    clusters: &[Object],
    allow_exec: bool,
) -> Result<Vec<Entry>, client::Error> {
    let entries = stream::iter(clusters).map(async |cluster| {
        let name = format!("{}-kubeconfig", cluster.name());
        let key = Key::new(cluster.namespace(), &name);
        let (login, server) = match hub.cluster.secret(&key).await? {
            Ok(secret) => untrusted::kubeconfig(&secret, &["value"], allow_exec),
            Err(why) => (Err(why), None),
        };
        let endpoint = &cluster.spec()["controlPlaneEndpoint"];
        let host = json::given(&endpoint["host"]);
        let endpoint = host.map(|host| format!("https://{host}:{}", endpoint["port"]));
        Ok(Entry {
            servers: server.into_iter().chain(endpoint).collect(),
            not_ready: not_ready(cluster.status())
                .map(|why| format!("its Cluster {} {why}", cluster.key())),
            ..Entry::new(cluster.name(), cluster, login)
        })
    });
    entries.buffered(SECRETS_AT_ONCE).try_collect().await
}

/// Only what says that the API server does not answer: `Available` also needs the workers.
fn not_ready(status: &Value) -> Option<&'static str> {
    let lists = [status, &status["v1beta2"]].map(Condition::all_in);
    let mut conditions = lists.iter().flatten();
    let probe = conditions.find(|it| it.type_ == "RemoteConnectionProbe");
    let initialized = [
        &status["initialization"]["controlPlaneInitialized"],
        &status["controlPlaneReady"],
    ];
    match probe.map(|probe| probe.status) {
        Some(Truth::False) => Some("has RemoteConnectionProbe=False"),
        Some(Truth::True) => None,
        _ if initialized.iter().any(|flag| **flag == false) => Some("has no control plane yet"),
        _ => None,
    }
}
