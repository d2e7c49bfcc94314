//! What the hub serves, and which of its kinds and objects the user has selected.

mod exclusion;
mod hub;
pub(super) mod local;
mod members;
mod poller;
mod selection;
mod target;

pub use exclusion::{Exclusion, LeftOut};
pub use hub::Hub;
pub use members::Served;
pub use poller::DiscoveryPoller;
pub use selection::Selection;
pub use target::{Scope, Target};

use crate::{
    api::{GroupKind, Key, resource},
    client, files,
};

/// Why the selection cannot be resolved. All of these come before any write.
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
    ExcludesNothing(Exclusion),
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
    #[error(
        "the manifests name no namespace, and the members' files have them in {0}; choose with -n"
    )]
    AmbiguousNamespace(String),
}

impl Error {
    pub fn not_found(kind: &GroupKind, key: Key, place: &'static str) -> Self {
        let kind = kind.clone();
        Self::NotFound { kind, key, place }
    }
}
