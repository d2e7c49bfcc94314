//! One expected member, with what was observed of its copies.

use std::{ops::Deref, sync::Arc};

use super::{Finding, MemberCopy, NotCurrent, Observation, State};

/// One expected member.
#[derive(Debug)]
pub struct Member<'a> {
    pub name: &'a str,
    /// Why the member is not Current.
    pub not_current: Option<NotCurrent>,
    /// Unreachable, and allowed to be: it is named, and does not vote.
    pub excused: bool,
    pub statuses: Vec<CopyStatus<'a>>,
}

impl Member<'_> {
    pub fn state(&self) -> State {
        self.not_current
            .as_ref()
            .map_or(State::Current, |not_current| not_current.state)
    }

    /// Whether it should vote and is not Current.
    pub fn is_lost(&self) -> bool {
        self.not_current.is_some() && !self.excused
    }

    /// Whether a health check or a script has spoken for every copy, so that conditions have no say.
    pub fn is_judged(&self) -> bool {
        (self.statuses.iter()).all(|status| status.is_current() && status.finding.is_some())
    }

    /// What was found in the copies that are current, beside their conditions.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        let current = self.statuses.iter().filter(|status| status.is_current());
        current.filter_map(|status| status.finding.as_ref().or(status.field_sign.as_ref()))
    }
}

/// One copy, with what was observed of it.
#[derive(Clone, Debug)]
pub struct CopyStatus<'a> {
    pub copy: &'a MemberCopy,
    pub observation: Arc<Observation>,
}

impl Deref for CopyStatus<'_> {
    type Target = Observation;

    fn deref(&self) -> &Observation {
        &self.observation
    }
}
