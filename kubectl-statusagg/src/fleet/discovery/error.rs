//! Why the selection cannot be resolved. All of these come before any write.

use std::path::PathBuf;

use crate::{
    api::{GroupKind, Key, resource},
    client,
    files::{self, Origin},
};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Usage(&'static str),
    #[error(transparent)]
    Kubeconfig(#[from] client::ConfigError),
    #[error(transparent)]
    Hub(#[from] client::Error),
    #[error(transparent)]
    File(#[from] files::Error),
    #[error(transparent)]
    Type(#[from] resource::UnknownType),
    #[error("the kustomization {} does not build: {cause}", folder.display())]
    Kustomize { folder: PathBuf, cause: String },
    #[error("{} is a kustomization; name it with -k", .0.display())]
    NeedsKustomize(PathBuf),
    #[error("{origin}: the CRD's schema is malformed")]
    Crd {
        origin: Origin,
        source: serde_json::Error,
    },
    #[error("{} holds no CustomResourceDefinition", .0.display())]
    NoCrds(PathBuf),
    #[error(
        "{origin}: {kind} {key} appears twice, and the two differ; -f is for one cluster, and each member needs its own --member-file"
    )]
    Repeated {
        origin: Origin,
        kind: GroupKind,
        key: Key,
    },
    #[error("{origin}: the kind {found:?} is spelt {right:?}")]
    MisspeltKind {
        origin: Origin,
        found: String,
        right: &'static str,
    },
    #[error("--exclude {0} matches none of the selected objects")]
    ExcludesNothing(super::Exclusion),
    #[error("the hub does not serve {0}; install its CRD there")]
    NotServed(GroupKind),
    #[error("the cluster's OpenAPI v3 has no schema for {0}")]
    NoSchema(GroupKind),
    #[error("no member that answers serves {0}")]
    NoMemberServes(GroupKind),
    #[error("no member answers, so no type can be resolved")]
    NoMemberAnswers(#[source] client::Error),
    #[error("{kind} {key} not found {place}")]
    NotFound {
        kind: GroupKind,
        key: Key,
        place: &'static str,
    },
    #[error("{key} is not in the namespace {given:?} that -n gives")]
    OtherNamespace { key: Key, given: String },
}
