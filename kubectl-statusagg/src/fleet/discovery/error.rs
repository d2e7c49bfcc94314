//! Why the selection cannot be resolved. All of these come before any write.

use crate::{
    api::{GroupKind, Key, resource},
    client, files,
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
