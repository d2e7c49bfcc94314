//! Sync and health are two things: a copy that is OutOfSync is also judged on the spec that it has.

use std::fmt;

use serde::Serialize;

use crate::{api::Timestamp, rules::Verdict};

/// The verdict that a copy would have if its spec were the wanted one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct OwnVerdict {
    #[serde(rename = "ownVerdict")]
    pub verdict: Verdict,
    #[serde(rename = "ownReason")]
    pub reason: String,
    #[serde(rename = "ownMessage")]
    pub message: String,
    #[serde(skip)]
    pub since: Option<Timestamp>,
}

/// `Failing on its own spec: MinimumReplicasUnavailable: 0 of 2 replicas are available`.
impl fmt::Display for OwnVerdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on its own spec", self.verdict)?;
        let message = Some(self.message.trim()).filter(|message| *message != self.reason);
        let words = [self.reason.as_str(), message.unwrap_or_default()].into_iter();
        (words.filter(|it| !it.is_empty())).try_for_each(|it| write!(f, ": {it}"))
    }
}
