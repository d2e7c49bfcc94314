//! The lists of conditions in an object's status, and who has a vote in each.

use std::collections::BTreeSet;

use super::{ControllerReport, Expect, FleetObject, Health, Member, NotCurrent, Place};
use crate::rules::Kind;

/// One list of conditions: the top, a parent, an ancestor or a listener.
#[derive(Debug)]
pub struct Section {
    pub place: Place,
    /// Those that some member reports here, and those that the rule requires.
    pub types: BTreeSet<String>,
    required_of: RequiredOf,
    silence: NotCurrent,
}

/// Which copies have to report on a section.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequiredOf {
    None,
    ThoseThatNameIt,
    All,
}

/// What one controller on a member says in a section, or why the member says nothing there.
#[derive(Clone, Copy, Debug)]
pub struct Vote<'a> {
    pub report: Option<&'a ControllerReport>,
    /// Why the report does not count.
    pub not_current: Option<&'a NotCurrent>,
}

impl<'a> From<&'a ControllerReport> for Vote<'a> {
    fn from(report: &'a ControllerReport) -> Self {
        Self {
            report: Some(report),
            not_current: report.not_current.as_ref(),
        }
    }
}

impl<'a> From<&'a NotCurrent> for Vote<'a> {
    fn from(not_current: &'a NotCurrent) -> Self {
        Self {
            report: None,
            not_current: Some(not_current),
        }
    }
}

/// Lays out the sections from the health of the copies, each with whether it is in sync.
pub(super) fn gather(object: &FleetObject, copies: &[(&Health, bool)]) -> Vec<Section> {
    let in_sync = || {
        copies
            .iter()
            .filter(|(_, is_in_sync)| *is_in_sync)
            .map(|(health, _)| *health)
    };
    // Those that a controller on some member has written of, however long ago.
    let entries = copies.iter().flat_map(|(health, _)| health.entries());
    let mentioned: BTreeSet<&Place> = entries
        .filter(|it| !it.is_placeholder())
        .map(|it| &it.place)
        .collect();

    let named = object
        .places
        .iter()
        .chain(in_sync().flat_map(|health| &health.places));
    let has_unnamed = copies.iter().any(|(health, _)| health.has_unnamed_entries);
    let unnamed = mentioned.iter().copied().filter(|_| has_unnamed);
    let mut seen = BTreeSet::new();
    let places = named.chain(unnamed).filter(|place| seen.insert(*place));
    let places = places.filter(|it| mentioned.contains(it) || !object.served_on_hub.contains(it));
    let section = |place: &Place| {
        // Where each member has its own Gateways, one that is current need not report the others'.
        let required_of = match object.expect == Expect::Present && mentioned.contains(place) {
            true => RequiredOf::None,
            false => RequiredOf::ThoseThatNameIt,
        };
        let mut section = Section::new(&object.kind, place.clone(), required_of);
        let current = in_sync().filter(|health| health.not_current.is_none());
        for condition in current
            .flat_map(|it| it.reports_of(place))
            .flat_map(|it| it.current())
        {
            if !section.types.contains(&condition.type_) {
                section.types.insert(condition.type_.clone());
            }
        }
        section
    };
    places.map(section).collect()
}

impl Section {
    /// One on which no member has anything current to say.
    pub fn new(kind: &Kind, place: Place, required_of: RequiredOf) -> Self {
        Self {
            types: place
                .roles(kind)
                .always_shown()
                .map(str::to_owned)
                .collect(),
            silence: NotCurrent::silent_on(&place),
            required_of,
            place,
        }
    }

    /// None, for a member that is current and need not report here.
    pub fn votes<'a>(&'a self, member: &'a Member) -> impl Iterator<Item = Vote<'a>> {
        let copies = member.copies.iter();
        let mut votes = copies
            .flat_map(|it| self.votes_of_copy(&it.health, it.out_of_sync.as_ref()))
            .peekable();
        let silent = member
            .not_current
            .as_ref()
            .filter(|_| votes.peek().is_none());
        votes.chain(silent.map(Vote::from))
    }

    pub(super) fn votes_of_copy<'a>(
        &'a self,
        health: &'a Health,
        out_of_sync: Option<&'a NotCurrent>,
    ) -> impl Iterator<Item = Vote<'a>> {
        let (reports, whole) = (
            health.reports_of(&self.place),
            out_of_sync.or(health.not_current.as_ref()),
        );
        let is_required = || match self.required_of {
            RequiredOf::ThoseThatNameIt => health.places.contains(&self.place),
            required_of => required_of == RequiredOf::All,
        };
        let silent = reports
            .is_empty()
            .then(|| whole.or(is_required().then_some(&self.silence)));
        let said = reports.iter().map(move |report| Vote {
            report: Some(report),
            not_current: whole.or(report.not_current.as_ref()),
        });
        said.chain(silent.flatten().map(Vote::from))
    }
}
