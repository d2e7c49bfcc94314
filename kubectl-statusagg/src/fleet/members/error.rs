//! Why the members cannot be listed.

use std::path::PathBuf;

use crate::{api::pattern, fleet::discovery};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no Application or ApplicationSet is named {0}; {1}")]
    NoApplication(crate::api::Key, String),
    #[error(transparent)]
    Discovery(discovery::Error),
    #[error("--members")]
    Patterns(#[from] pattern::Error),
    #[error("cannot read {}", .0.display())]
    Unreadable(PathBuf, #[source] std::io::Error),
    #[error(
        "two members are named {0:?}; give one of them another name, as NAME=PATH or NAME=CONTEXT"
    )]
    SameName(String),
    #[error(
        "{} would not be read: a member's file has to end in .yaml, .yml or .json; rename it, or move it out of the folder",
        .0.display()
    )]
    NotADump(PathBuf),
    #[error("{0} lists no member")]
    NoMembers(String),
}

impl Error {
    pub(super) fn usage(problem: &'static str) -> Self {
        discovery::Error::Usage(problem).into()
    }
}

/// The kubeconfig and the hub fail in the same ways here as when the selection is resolved.
impl<E: Into<discovery::Error>> From<E> for Error {
    fn from(error: E) -> Self {
        Self::Discovery(error.into())
    }
}
