//! Kubeconfig files of our own, so that the user's is never edited.

use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use kube::config::Kubeconfig;
use serde_json::{Value, json};

/// How to reach one cluster: the `cluster` and `user` maps of a kubeconfig.
#[derive(Debug, Clone)]
pub struct ClusterConfig {
    pub cluster: Value,
    pub user: Value,
}

impl ClusterConfig {
    pub(super) fn of_context(config: &Kubeconfig, name: &str) -> Option<Self> {
        let context = config
            .contexts
            .iter()
            .find(|context| context.name == name)?
            .context
            .as_ref()?;
        let cluster = config
            .clusters
            .iter()
            .find(|cluster| cluster.name == context.cluster)?;
        let user = config
            .auth_infos
            .iter()
            .find(|user| Some(&user.name) == context.user.as_ref());
        Some(Self {
            cluster: serde_json::to_value(&cluster.cluster).ok()?,
            user: serde_json::to_value(
                user.and_then(|user| user.auth_info.clone())
                    .unwrap_or_default(),
            )
            .ok()?,
        })
    }
}

/// Writes a kubeconfig with these contexts, of which the first is current.
pub fn write<N: AsRef<str>>(path: &Path, contexts: &[(N, ClusterConfig)]) -> io::Result<()> {
    write_with_namespace(path, "default", contexts)
}

/// Like [`write`], with a namespace for every context.
pub fn write_with_namespace<N: AsRef<str>>(
    path: &Path,
    namespace: &str,
    contexts: &[(N, ClusterConfig)],
) -> io::Result<()> {
    let each = |entry: &dyn Fn(&str, &ClusterConfig) -> Value| -> Vec<Value> {
        contexts
            .iter()
            .map(|(name, access)| entry(name.as_ref(), access))
            .collect()
    };
    let config = json!({
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": contexts.first().map(|(name, _)| name.as_ref()),
        "clusters": each(&|name, access| json!({"name": name, "cluster": access.cluster})),
        "users": each(&|name, access| json!({"name": name, "user": access.user})),
        "contexts": each(&|name, _| json!({"name": name, "context": {"cluster": name, "user": name, "namespace": namespace}})),
    });
    let mut file = std::fs::File::options()
        .write(true)
        .create(true)
        .truncate(true)
        .mode(0o600)
        .open(path)?;
    writeln!(file, "{config:#}")
}
