//! What can go wrong with a request, in words that are safe to print and to store.

use std::time::Duration;

use kube::core::Status;

use super::config::Obstacle;
use crate::api::text;

/// A failed attempt to use one cluster.
#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot {action} on {cluster}: {cause}")]
pub struct Error {
    pub cluster: String,
    /// The verb and the resource, as RBAC names them.
    pub action: String,
    pub cause: Cause,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Cause {
    #[error("no answer within {}", humantime::format_duration(*.0))]
    Timeout(Duration),
    #[error("{}", text::masked(if .0.message.is_empty() { &.0.reason } else { &.0.message }))]
    Refused(Box<Status>),
    #[error("{}", text::masked(.0))]
    Transport(String),
    /// The connection or the stream ended early, so another try may well succeed.
    #[error("{0}")]
    Dropped(String),
    #[error("its credentials cannot be obtained: {0}")]
    Credentials(String),
    #[error("{0}")]
    Configuration(String),
    #[error("{0}")]
    Known(Obstacle),
    #[error("its answer is not what an API server sends")]
    Garbled,
}

/// Why a member is unreachable, for a status message. A dying member times out, resets and refuses
/// by turns, and that must not cause a write each time, so all of those are one case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outage {
    NoAnswer,
    AccessRefused,
    NotReady,
    NoCredentials,
}

impl Cause {
    pub(super) fn dropped(error: &dyn std::error::Error) -> Self {
        Self::Dropped(text::with_causes(error))
    }
}

impl From<kube::core::request::Error> for Cause {
    fn from(error: kube::core::request::Error) -> Self {
        Self::Configuration(text::with_causes(&error))
    }
}

impl Error {
    /// The HTTP status, if the server answered.
    pub fn code(&self) -> Option<u16> {
        match &self.cause {
            Cause::Refused(status) => Some(status.code),
            _ => None,
        }
    }

    pub fn is_not_found(&self) -> bool {
        self.code() == Some(404)
    }

    pub(super) fn names_an_object(&self) -> bool {
        matches!(&self.cause, Cause::Refused(status)
            if status.details.as_ref().is_some_and(|details| !details.name.is_empty()))
    }

    pub fn is_conflict(&self) -> bool {
        self.code() == Some(409)
    }

    pub fn is_forbidden(&self) -> bool {
        self.code() == Some(403)
    }

    pub fn outage(&self) -> Outage {
        match &self.cause {
            Cause::Refused(status) if matches!(status.code, 401 | 403) => Outage::AccessRefused,
            Cause::Known(Obstacle::NotReady(_)) => Outage::NotReady,
            Cause::Credentials(_) | Cause::Configuration(_) | Cause::Known(_) => {
                Outage::NoCredentials
            }
            _ => Outage::NoAnswer,
        }
    }

    /// Whether it is the login that is at fault, and not the cluster or the way to it.
    pub fn is_lockout(&self) -> bool {
        self.outage() != Outage::NoAnswer
    }

    /// The [`Outage`] in words.
    pub fn stable_words(&self) -> &'static str {
        match self.outage() {
            Outage::NoAnswer => "does not answer",
            // A user who may read all else often may not read these.
            Outage::AccessRefused
                if self.is_forbidden() && self.action.split(' ').nth(1) == Some("secrets") =>
            {
                "refuses access: comparing Secrets needs the rights to list and watch secrets"
            }
            Outage::AccessRefused => "refuses access",
            Outage::NotReady => "is not ready",
            Outage::NoCredentials => "has no usable credentials",
        }
    }
}
