//! What one controller says of one part of a status, and why that may not count.

use serde::Serialize;

use crate::{
    api::{Condition, Reference},
    rules::{Kind, Meaning, Roles},
};

// No generation is named: the text would change, and so cause a write, with every edit.
pub(super) const STALE: &str = "its status is about an older spec";

/// How far a member has got with an object, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum State {
    Current,
    Pending,
    OutOfSync,
    Missing,
    Unreachable,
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

/// Why a member has nothing current to say.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NotCurrent {
    pub state: State,
    pub reason: &'static str,
    pub why: String,
}

impl NotCurrent {
    pub fn new(state: State, why: impl Into<String>) -> Self {
        Self {
            state,
            reason: state.reason(),
            why: why.into(),
        }
    }

    pub fn pending(why: impl Into<String>) -> Self {
        Self::new(State::Pending, why)
    }
}

/// A part of a status that has its own list of conditions.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Top,
    /// A route's parent or a policy's ancestor.
    Entry(Reference),
    Listener(String),
}

impl Place {
    pub fn roles<'a>(&self, kind: &'a Kind) -> Roles<'a> {
        match self {
            Self::Top => kind.top_roles(),
            Self::Entry(_) => kind.entry_roles(),
            Self::Listener(_) => kind.listener_roles(),
        }
    }
}

/// What one controller on one member says of one place.
#[derive(Clone, Debug, PartialEq)]
pub struct ControllerReport {
    pub place: Place,
    /// Empty outside entries.
    pub controller: String,
    /// If they are not current, these are kept to be shown and do not count.
    pub conditions: Vec<Condition>,
    /// What each of the conditions means for health.
    pub meanings: Vec<Meaning>,
    pub not_current: Option<NotCurrent>,
}

impl ControllerReport {
    /// The report of a member that says nothing of a place.
    pub fn silent(place: &Place, not_current: NotCurrent) -> Self {
        Self {
            place: place.clone(),
            controller: String::new(),
            conditions: vec![],
            meanings: vec![],
            not_current: Some(not_current),
        }
    }

    /// The conditions that count.
    pub fn current(&self) -> &[Condition] {
        if self.not_current.is_none() {
            &self.conditions
        } else {
            &[]
        }
    }

    /// The conditions that count, each with its meaning.
    pub fn said(&self) -> impl Iterator<Item = (&Condition, Meaning)> {
        self.current().iter().zip(self.meanings.iter().copied())
    }

    /// Whether it is about another generation than the copy's.
    pub fn is_stale(&self) -> bool {
        self.not_current.as_ref().is_some_and(|it| it.why == STALE)
    }

    pub(super) fn is_placeholder(&self) -> bool {
        !self.conditions.is_empty() && self.conditions.iter().all(Condition::is_placeholder)
    }
}
