//! Why a copy is not healthy, from what is beside it on its member: its pods and its Warning events.

mod events;
mod pods;

use serde::Serialize;

pub use self::{
    events::{Warning, latest_warnings},
    pods::{PodTrouble, pod_selector, worst_pod},
};

/// Of a message from a kubelet or a controller, this many bytes are kept.
const LONGEST_MESSAGE: usize = 1024;

/// What was found on one member. None of it changes a verdict.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Causes {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worst_pod: Option<PodTrouble>,
    /// Those of the copy and of its worst pod, newest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<Warning>,
    /// Why some pods or events were not read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<String>,
}
