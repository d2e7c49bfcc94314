//! The lists of conditions in an object's status, and who has a vote in each.

use std::collections::BTreeSet;

use super::{
    AssessedCopy, ControllerReport, Expect, FleetObject, Health, Member, NotCurrent, Place,
};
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

impl<'a> Vote<'a> {
    /// `whole` is why nothing of the member's status counts.
    pub(super) fn new(report: Option<&'a ControllerReport>, whole: Option<&'a NotCurrent>) -> Self {
        Self {
            report,
            not_current: whole.or_else(|| report?.not_current.as_ref()),
        }
    }
}

/// Lays out the sections from the health of the copies, each with whether it is in sync.
pub(super) fn gather(object: &FleetObject, copies: &[(&Health, bool)]) -> Vec<Section> {
    let in_sync = copies.iter().filter(|(_, is_in_sync)| *is_in_sync);
    let in_sync = in_sync.map(|(health, _)| *health);
    // Those that a controller on some member has written of, however long ago.
    let entries = copies.iter().flat_map(|(health, _)| health.entries());
    let entries = entries.filter(|it| !it.is_placeholder());
    let mentioned = BTreeSet::from_iter(entries.map(|it| &it.place));

    let of_copies = in_sync.clone().flat_map(|health| &health.places);
    let named = object.places.iter().chain(of_copies);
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
        let current = in_sync.clone().filter(|it| it.not_current.is_none());
        let reports = current.flat_map(|it| it.reports_of(place));
        for condition in reports.flat_map(|it| it.current()) {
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
        let types = place.roles(kind).always_shown();
        Self {
            types: types.map(str::to_owned).collect(),
            silence: NotCurrent::silent_on(&place),
            required_of,
            place,
        }
    }

    /// None, for a member that is current and need not report here.
    pub fn votes<'a>(&'a self, member: &'a Member) -> impl Iterator<Item = Vote<'a>> {
        let of_copy =
            |it: &'a AssessedCopy| self.votes_of_copy(&it.health, it.out_of_sync.as_ref());
        let mut votes = member.copies.iter().flat_map(of_copy).peekable();
        let silent = (member.not_current.as_ref()).filter(|_| votes.peek().is_none());
        votes.chain(silent.map(|why| Vote::new(None, Some(why))))
    }

    pub(super) fn votes_of_copy<'a>(
        &'a self,
        health: &'a Health,
        out_of_sync: Option<&'a NotCurrent>,
    ) -> impl Iterator<Item = Vote<'a>> {
        let reports = health.reports_of(&self.place);
        let whole = out_of_sync.or(health.not_current.as_ref());
        let is_required = || match self.required_of {
            RequiredOf::ThoseThatNameIt => health.places.contains(&self.place),
            required_of => required_of == RequiredOf::All,
        };
        let silent = match reports {
            [] => whole.or(is_required().then_some(&self.silence)),
            _ => None,
        };
        let said = reports.iter().map(move |it| Vote::new(Some(it), whole));
        said.chain(silent.map(|why| Vote::new(None, Some(why))))
    }
}
