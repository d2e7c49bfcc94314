//! Secrets that each hold a kubeconfig.

use super::{Entry, untrusted};
use crate::api::{Object, json};

/// multicluster-runtime's.
pub const SELECTOR: (&str, &str) = ("sigs.k8s.io/multicluster-runtime-kubeconfig", "true");

/// Those of multicluster-runtime, Cluster API and Flux, Kyma and vcluster, Kamaji, and ClusterProfiles.
const KEYS: [&str; 6] = [
    "kubeconfig",
    "value",
    "value.yaml",
    "config",
    "admin.conf",
    "Config",
];

const NAME_LABELS: [&str; 4] = [
    "operator.kyma-project.io/kyma-name",
    "vcluster-name",
    "kamaji.clastix.io/name",
    "cluster.x-k8s.io/cluster-name",
];

pub(super) fn entry(secret: &Object, allow_exec: bool) -> Entry {
    let label = |name: &&str| json::given(&secret.labels()[*name]);
    let name = NAME_LABELS.iter().find_map(label).unwrap_or(secret.name());
    let (login, server) = untrusted::kubeconfig(secret, &KEYS, allow_exec);
    Entry {
        unique_name: secret.name().to_owned(),
        servers: Vec::from_iter(server),
        ..Entry::new(name, secret, login)
    }
}
