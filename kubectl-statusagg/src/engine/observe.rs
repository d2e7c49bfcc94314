//! Observe, for one object: which members are expected, and the state of each.

use std::collections::BTreeSet;

use super::{
    Case, Expect, Finding, Gap, Reach, Reading, Section, Settings, Sighting, Spread, State, health,
    replicas, sections, sync,
};
use crate::{model::Object, rules::Kind, script};

/// Names the members that should hold a copy, whatever the command line says.
const MEMBERS_ANNOTATION: &str = "statusagg.io/members";

/// What the expected members say of one hub object. The merge and the verdict both read this.
#[derive(Debug)]
pub struct Observed<'a> {
    pub case: &'a Case,
    pub settings: &'a Settings,
    /// Sorted by name, so that the order in which they were given changes nothing.
    pub members: Vec<Member<'a>>,
    pub sections: Vec<Section>,
    /// How the members share the replicas, for a kind that has any.
    pub spread: Option<Spread>,
}

/// One expected member.
#[derive(Debug)]
pub struct Member<'a> {
    pub name: &'a str,
    /// Why the member is not Current.
    pub gap: Option<Gap>,
    /// Unreachable, and allowed to be: it is named, and does not vote.
    pub excused: bool,
    pub readings: Vec<Reading<'a>>,
}

impl Member<'_> {
    pub fn state(&self) -> State {
        self.gap.as_ref().map_or(State::Current, |gap| gap.state)
    }

    /// Whether it should vote and is not Current.
    pub fn is_lost(&self) -> bool {
        self.gap.is_some() && !self.excused
    }

    /// What the rule makes of the copies that are current.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        let current = self.readings.iter().filter(|reading| reading.is_current());
        current.filter_map(|reading| reading.finding.as_ref())
    }
}

impl<'a> Observed<'a> {
    pub fn kind(&self) -> &'a Kind {
        &self.case.kind
    }

    pub fn hub(&self) -> &'a Object {
        &self.case.hub
    }

    /// Whether the result is incomplete: a voter is not Current, or none is left.
    pub fn has_lost_member(&self) -> bool {
        self.members.iter().any(Member::is_lost) || self.members.iter().all(|m| m.excused)
    }

    /// Why the health script gave no answer for a current copy.
    pub fn script_failure(&self) -> Option<&script::Error> {
        let mut findings = self.members.iter().flat_map(Member::findings);
        findings.find_map(|finding| finding.failure.as_ref())
    }

    pub fn unreachable(&self) -> impl Iterator<Item = &Member<'a>> {
        self.members
            .iter()
            .filter(|member| member.state() == State::Unreachable)
    }
}

/// Reads every expected member's copies of one object.
pub fn observe<'a>(case: &'a Case, settings: &'a Settings) -> Observed<'a> {
    let placed = || {
        Some(
            case.placement
                .as_ref()?
                .keys()
                .map(String::as_str)
                .collect(),
        )
    };
    let listed = listed_members(&case.hub).or_else(placed);
    let is_claimed = case.sightings.iter().any(|sighting| sighting.claimed);
    let expect = match listed {
        Some(_) => Expect::All,
        None if is_claimed => Expect::Present,
        None => settings.expect,
    };

    let is_expected = |sighting: &&Sighting| match &listed {
        Some(listed) => listed.contains(sighting.member.as_str()),
        None => {
            expect == Expect::All
                || !sighting.copies.is_empty()
                || matches!(sighting.reach, Reach::Unreachable(_))
        }
    };
    let expected: Vec<&Sighting> = case.sightings.iter().filter(is_expected).collect();
    let spread = replicas::spread(
        case,
        &expected,
        listed.as_ref().map_or(expected.len(), BTreeSet::len),
    );
    let mut members: Vec<Member<'a>> = (expected.into_iter())
        .map(|sighting| member(case, sighting, spread, settings))
        .collect();
    for name in listed.into_iter().flatten() {
        if !case
            .sightings
            .iter()
            .any(|sighting| sighting.member == name)
        {
            let gap = Gap::new(
                State::Unreachable,
                "is not among the members that were read",
            );
            members.push(Member {
                name,
                gap: Some(gap),
                excused: false,
                readings: vec![],
            });
        }
    }
    members.sort_by_key(|member| member.name);

    let is_down = |sighting: &&Sighting| matches!(sighting.reach, Reach::Unreachable(_));
    let down = (case.sightings.iter().filter(is_down).count()).max(
        members
            .iter()
            .filter(|member| member.state() == State::Unreachable)
            .count(),
    );
    for member in members
        .iter_mut()
        .filter(|member| member.state() == State::Unreachable)
    {
        member.excused = settings.allow_unreachable.excuses(member.name, down);
    }

    let sections = sections::gather(case, settings, expect, &mut members);
    Observed {
        case,
        settings,
        members,
        sections,
        spread,
    }
}

fn listed_members(hub: &Object) -> Option<BTreeSet<&str>> {
    let names = hub
        .annotation(MEMBERS_ANNOTATION)?
        .split(',')
        .map(str::trim);
    Some(names.filter(|name| !name.is_empty()).collect())
}

fn member<'a>(
    case: &Case,
    sighting: &'a Sighting,
    spread: Option<Spread>,
    settings: &Settings,
) -> Member<'a> {
    let compare = settings.compare_specs && !sighting.claimed;
    let read = |copy: &'a Object| {
        let difference = || {
            sync::difference(&case.kind, &case.hub, copy)
                .or_else(|| replicas::difference(case, spread?, &sighting.member, copy))
        };
        Reading {
            finding: health::find(&case.kind, copy, settings.script_clock),
            ..Reading::new(
                &case.kind,
                &case.hub,
                copy,
                compare.then(difference).flatten(),
            )
        }
    };
    let readings: Vec<Reading<'a>> = sighting.copies.iter().map(read).collect();
    let gap = match &sighting.reach {
        Reach::Unreachable(why) => Some(Gap::new(State::Unreachable, why)),
        Reach::NotServed => Some(Gap::new(State::Missing, "does not serve this kind")),
        Reach::Answered if readings.is_empty() => Some(Gap::new(State::Missing, "has no copy")),
        Reach::Answered => readings
            .iter()
            .filter_map(|reading| reading.gap.clone())
            .max_by_key(|gap| gap.state),
    };
    Member {
        name: &sighting.member,
        gap,
        excused: false,
        readings,
    }
}
