//! How far a member has got with an object, and why its status may not count.

use std::sync::Arc;

use serde::Serialize;

use super::{Difference, Place};
use crate::{api::Key, rules::script};

/// Best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum State {
    Current,
    Pending,
    OutOfSync,
    Missing,
    Unreachable,
}

/// Why a member has nothing current to say. The words go into the hub's status, so they name no
/// generation and no value: each new one would cause a write.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum NotCurrent {
    #[error("{0}")]
    Unreachable(String),
    #[error("is not among the members that were read")]
    NotListed,
    /// Of a list of members, which stands in for those that it may have gained.
    #[error("cannot be read, so some members may not be known")]
    MembersUnread,
    #[error("does not serve this kind")]
    NotServed,
    #[error("has no copy")]
    NoCopy,
    #[error("{}", .0.why)]
    OutOfSync(Arc<Difference>),
    #[error("is being deleted")]
    Terminating,
    #[error("has no status yet")]
    NoStatus,
    #[error("has a status that is not a map")]
    Malformed,
    #[error("its status is about an older spec")]
    Stale,
    #[error("its status is a stored merge {0}; --members reads the members themselves")]
    StoredMerge(&'static str),
    #[error("no controller has looked at it yet")]
    Placeholder,
    #[error("{0}")]
    ScriptFailed(Box<script::Error>),
    #[error("has no entry for {0}")]
    NoEntry(String),
    #[error("has no status for listener {0}")]
    NoListener(String),
    #[error("reports no {0} yet")]
    NoEntries(&'static str),
    #[error("has no Gateway {0}, and its entry for it is left over")]
    NoGateway(Box<Key>),
}

impl NotCurrent {
    /// For a copy that says nothing of `place`.
    pub(super) fn silent_on(place: &Place) -> Self {
        match place {
            Place::Top => Self::NoStatus,
            Place::Entry(reference) => Self::NoEntry(reference.to_string()),
            Place::Listener(name) => Self::NoListener(name.clone()),
        }
    }

    pub fn state(&self) -> State {
        match self {
            Self::Unreachable(_) | Self::NotListed | Self::MembersUnread => State::Unreachable,
            Self::NotServed | Self::NoCopy => State::Missing,
            Self::OutOfSync(_) => State::OutOfSync,
            _ => State::Pending,
        }
    }

    pub fn reason(&self) -> &'static str {
        match self {
            Self::ScriptFailed(_) => "ScriptFailed",
            Self::StoredMerge(_) => "StoredMerge",
            _ => self.state().reason(),
        }
    }
}

impl State {
    /// The reason of a hub condition that this state leaves Unknown.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Current | Self::Pending => "Pending",
            Self::OutOfSync => "OutOfSync",
            Self::Missing => "MissingOnCluster",
            Self::Unreachable => "ClusterUnreachable",
        }
    }
}
