//! Kubeconfig files of our own, so that the user's is never edited.

use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use serde_json::{Value, json};

/// How to reach one cluster: the `cluster` and `user` maps of a kubeconfig.
#[derive(Debug, Clone)]
pub struct Access {
    pub cluster: Value,
    pub user: Value,
}

/// Writes a kubeconfig with these contexts, of which the first is current.
pub fn write<N: AsRef<str>>(path: &Path, contexts: &[(N, Access)]) -> io::Result<()> {
    let each = |entry: fn(&str, &Access) -> Value| -> Vec<Value> {
        contexts
            .iter()
            .map(|(name, access)| entry(name.as_ref(), access))
            .collect()
    };
    let config = json!({
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": contexts.first().map(|(name, _)| name.as_ref()),
        "clusters": each(|name, access| json!({"name": name, "cluster": access.cluster})),
        "users": each(|name, access| json!({"name": name, "user": access.user})),
        "contexts": each(|name, _| json!({"name": name, "context": {"cluster": name, "user": name}})),
    });
    let mut file = std::fs::File::options()
        .write(true)
        .create(true)
        .truncate(true)
        .mode(0o600)
        .open(path)?;
    writeln!(file, "{config:#}")
}
