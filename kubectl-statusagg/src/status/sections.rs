//! The parts of the hub's status, and who counts in each.

use std::{collections::BTreeSet, sync::Arc};

use serde_json::Value;

use super::{
    ControllerReport, CopyStatus, Expect, Member, NotCurrent, ObjectCopies, Place, Settings, State,
};
use crate::{
    api::{Object, Reference, condition, json},
    rules::Shape,
};

/// One list of conditions on the hub, with the vote of each member that counts in it.
#[derive(Debug)]
pub struct Section {
    pub place: Place,
    pub votes: Vec<Vote>,
}

/// One member's say in one section. With several reports, the worst counts.
#[derive(Debug)]
pub struct Vote {
    /// An index into `Observed::members`.
    pub member: usize,
    pub reports: Vec<Arc<ControllerReport>>,
}

/// Lays out the sections, and marks members Pending that lag in one of them.
pub(super) fn gather(
    object: &ObjectCopies,
    settings: &Settings,
    expect: Expect,
    members: &mut [Member<'_>],
) -> Vec<Section> {
    let shape = object.kind.shape();
    let mut manifests = (object.manifests.iter()).flat_map(|it| it.by_member.values().flatten());
    let has_other_places = |it: &Object| places_in(shape, it) != places_in(shape, &object.hub);
    if object.has_own_specs || manifests.any(has_other_places) {
        return gather_own(shape, members);
    }
    let uses_defaults = shape == Shape::Route && Reference::uses_default_gateways(&object.hub);
    let mut places = vec![Place::Top];
    match shape {
        Shape::Plain => {}
        Shape::Gateway => places.extend(listeners(&object.hub)),
        Shape::Route => {
            places.extend(parents(object, settings, members));
            places.extend(
                uses_defaults
                    .then(|| ancestors(members))
                    .into_iter()
                    .flatten(),
            );
        }
        Shape::Policy => places.extend(ancestors(members)),
    }
    let mut seen = BTreeSet::new();
    places.retain(|place| seen.insert(place.clone()));

    // Where each member has its own Gateways, one that is current need not report the others'.
    let is_default =
        |it: &Reference| uses_defaults && !Reference::parents_of(&object.hub).contains(it);
    let is_optional = |place: &Place| {
        matches!(place, Place::Entry(it) if shape == Shape::Policy || expect == Expect::Present || is_default(it))
            && is_mentioned(members, place)
    };
    let places: Vec<(bool, Place)> = places.into_iter().map(|p| (is_optional(&p), p)).collect();

    let needs_entry =
        shape == Shape::Policy || uses_defaults || (shape == Shape::Route && places.len() > 1);
    for member in members
        .iter_mut()
        .filter(|member| member.not_current.is_none())
    {
        member.not_current = member
            .statuses
            .iter()
            .find_map(|status| first_not_current(shape, needs_entry, &places, status));
    }
    let members = &*members;
    places
        .into_iter()
        .map(|(optional, place)| Section::new(place, optional, members))
        .collect()
}

/// The parts of a status that a spec calls for.
fn places_in(shape: Shape, object: &Object) -> Vec<Place> {
    let mut places = vec![Place::Top];
    match shape {
        Shape::Gateway => places.extend(listeners(object)),
        Shape::Route => places.extend(Reference::parents_of(object).into_iter().map(Place::Entry)),
        Shape::Plain | Shape::Policy => {}
    }
    places
}

/// Where members have specs of their own, each copy has to report on the parents and listeners in
/// its own spec, and no others.
fn gather_own(shape: Shape, members: &mut [Member<'_>]) -> Vec<Section> {
    let mut all: BTreeSet<Place> = ancestors(members);
    for member in members.iter_mut() {
        for status in &member.statuses {
            let own = places_in(shape, status.copy);
            let needs_entry = shape == Shape::Policy
                || (shape == Shape::Route && Reference::uses_default_gateways(status.copy));
            let reported = status
                .entries()
                .filter(|it| status.mentions(&it.place))
                .map(|it| (true, it.place.clone()));
            let places: Vec<_> = own
                .iter()
                .map(|place| (false, place.clone()))
                .chain(reported)
                .collect();
            let lag = || first_not_current(shape, needs_entry, &places, status);
            member.not_current = member.not_current.take().or_else(lag);
            all.extend(own);
        }
    }
    all.insert(Place::Top);
    let section = |place: Place| Section::new(place.clone(), place != Place::Top, members);
    all.into_iter().map(section).collect()
}

impl Section {
    /// Counts every member, or with `optional` those that report the place or are not Current.
    pub(super) fn new(place: Place, optional: bool, members: &[Member<'_>]) -> Self {
        let vote = |(index, member): (usize, &Member<'_>)| {
            let mut reports = Vec::new();
            for status in &member.statuses {
                let before = reports.len();
                reports.extend(status.reports_of(&place).cloned());
                if reports.len() == before && (!optional || status.not_current.is_some()) {
                    let not_current = status
                        .not_current
                        .clone()
                        .unwrap_or_else(|| no_entry(&place));
                    reports.push(ControllerReport::silent(&place, not_current).into());
                }
            }
            if reports.is_empty() {
                reports.push(ControllerReport::silent(&place, member.not_current.clone()?).into());
            }
            Some(Vote {
                member: index,
                reports,
            })
        };
        let votes = members.iter().enumerate().filter_map(vote).collect();
        Self { place, votes }
    }
}

/// The first thing that keeps a copy from being Current.
fn first_not_current(
    shape: Shape,
    needs_entry: bool,
    places: &[(bool, Place)],
    status: &CopyStatus<'_>,
) -> Option<NotCurrent> {
    let in_a_place = places.iter().find_map(|(optional, place)| {
        let mut reports = status.reports_of(place).peekable();
        if reports.peek().is_none() && !optional {
            return Some(no_entry(place));
        }
        reports.find_map(|report| report.not_current.clone())
    });
    in_a_place.or_else(|| {
        let has_one = status
            .entries()
            .any(|entry| places.iter().any(|(_, p)| *p == entry.place));
        let what = if shape == Shape::Policy {
            "ancestor"
        } else {
            "parent"
        };
        (needs_entry && !has_one).then(|| NotCurrent::pending(format!("reports no {what} yet")))
    })
}

fn no_entry(place: &Place) -> NotCurrent {
    NotCurrent::pending(match place {
        Place::Top => "has no status yet".to_owned(),
        Place::Entry(reference) => format!("has no entry for {reference}"),
        Place::Listener(name) => format!("has no status for listener {name}"),
    })
}

fn is_mentioned(members: &[Member<'_>], place: &Place) -> bool {
    members
        .iter()
        .flat_map(|member| &member.statuses)
        .any(|status| status.mentions(place))
}

fn listeners(gateway: &Object) -> impl Iterator<Item = Place> {
    let listeners = json::items(&gateway.spec()["listeners"]).iter();
    listeners.filter_map(|listener| Some(Place::Listener(listener["name"].as_str()?.to_owned())))
}

/// The hub's parentRefs, less those that are another hub controller's business.
fn parents(object: &ObjectCopies, settings: &Settings, members: &[Member<'_>]) -> Vec<Place> {
    let hub = &object.hub;
    let someone_is_unreachable = members.iter().any(|m| m.state() == State::Unreachable);
    let is_left_to_hub = |parent: &Reference| {
        let entries = json::items(&hub.status()["parents"])
            .iter()
            .filter(|entry| {
                Reference::read(&entry["parentRef"], hub.namespace()).as_ref() == Some(parent)
                    && !condition::was_initialized(entry)
            });
        let (ours, theirs): (Vec<&Value>, Vec<&Value>) =
            entries.partition(|entry| entry["controllerName"] == settings.controller_name);
        // The unreachable member may be the one that gave us our entry.
        let may_be_ours = someone_is_unreachable && !ours.is_empty();
        !theirs.is_empty() && !may_be_ours && !is_mentioned(members, &Place::Entry(parent.clone()))
    };
    let parents = Reference::parents_of(hub).into_iter();
    parents
        .filter(|parent| !is_left_to_hub(parent))
        .map(Place::Entry)
        .collect()
}

/// Every ancestor or parent that a controller on some member has written of.
fn ancestors(members: &[Member<'_>]) -> BTreeSet<Place> {
    let statuses = members.iter().flat_map(|member| &member.statuses);
    statuses
        .flat_map(|status| {
            status
                .entries()
                .filter(|entry| status.mentions(&entry.place))
        })
        .map(|entry| entry.place.clone())
        .collect()
}
