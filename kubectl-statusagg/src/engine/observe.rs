//! Observe, for one object: which members are expected, and the state of each.

use std::collections::BTreeSet;

use super::{
    CopyStatus, Expect, Finding, MemberCopies, NotCurrent, ObjectCopies, Reach, Section, Settings,
    Spread, State, health, replicas, sections, sync,
};
use crate::{model::Object, rules::Kind, script};

/// Names the members that should hold a copy, whatever the command line says.
const MEMBERS_ANNOTATION: &str = "statusagg.io/members";

/// What the expected members say of one hub object. The merge and the verdict both read this.
#[derive(Debug)]
pub struct Observed<'a> {
    pub object: &'a ObjectCopies,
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

    /// What the rule makes of the copies that are current.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        let current = self.statuses.iter().filter(|status| status.is_current());
        current.filter_map(|status| status.finding.as_ref())
    }
}

impl<'a> Observed<'a> {
    pub fn kind(&self) -> &'a Kind {
        &self.object.kind
    }

    pub fn hub(&self) -> &'a Object {
        &self.object.hub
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
pub fn observe<'a>(object: &'a ObjectCopies, settings: &'a Settings) -> Observed<'a> {
    let placed = || {
        Some(
            object
                .placement
                .as_ref()?
                .keys()
                .map(String::as_str)
                .collect(),
        )
    };
    let listed = listed_members(&object.hub).or_else(placed);
    let is_claimed = object.members.iter().any(|held| held.claimed);
    let expect = match listed {
        Some(_) => Expect::All,
        None if is_claimed => Expect::Present,
        None => settings.expect,
    };

    let is_expected = |held: &&MemberCopies| match &listed {
        Some(listed) => listed.contains(held.member.as_str()),
        None => {
            expect == Expect::All
                || !held.copies.is_empty()
                || matches!(held.reach, Reach::Unreachable(_))
        }
    };
    let expected: Vec<&MemberCopies> = object.members.iter().filter(is_expected).collect();
    let spread = replicas::spread(
        object,
        &expected,
        listed.as_ref().map_or(expected.len(), BTreeSet::len),
    );
    let mut members: Vec<Member<'a>> = (expected.into_iter())
        .map(|held| member(object, held, spread, settings))
        .collect();
    for name in listed.into_iter().flatten() {
        if !object.members.iter().any(|held| held.member == name) {
            let not_current = NotCurrent::new(
                State::Unreachable,
                "is not among the members that were read",
            );
            members.push(Member {
                name,
                not_current: Some(not_current),
                excused: false,
                statuses: vec![],
            });
        }
    }
    members.sort_by_key(|member| member.name);

    let is_down = |held: &&MemberCopies| matches!(held.reach, Reach::Unreachable(_));
    let down = (object.members.iter().filter(is_down).count()).max(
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

    let sections = sections::gather(object, settings, expect, &mut members);
    Observed {
        object,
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
    object: &ObjectCopies,
    held: &'a MemberCopies,
    spread: Option<Spread>,
    settings: &Settings,
) -> Member<'a> {
    let compare = settings.compare_specs && !held.claimed;
    let read = |copy: &'a Object| {
        let difference = || {
            sync::difference(&object.kind, &object.hub, copy)
                .or_else(|| replicas::difference(object, spread?, &held.member, copy))
        };
        CopyStatus {
            finding: health::find(&object.kind, copy, settings.script_clock),
            ..CopyStatus::new(
                &object.kind,
                &object.hub,
                copy,
                compare.then(difference).flatten(),
            )
        }
    };
    let statuses: Vec<CopyStatus<'a>> = held.copies.iter().map(read).collect();
    let not_current = match &held.reach {
        Reach::Unreachable(why) => Some(NotCurrent::new(State::Unreachable, why)),
        Reach::NotServed => Some(NotCurrent::new(State::Missing, "does not serve this kind")),
        Reach::Answered if statuses.is_empty() => {
            Some(NotCurrent::new(State::Missing, "has no copy"))
        }
        Reach::Answered => statuses
            .iter()
            .filter_map(|status| status.not_current.clone())
            .max_by_key(|not_current| not_current.state),
    };
    Member {
        name: &held.member,
        not_current,
        excused: false,
        statuses,
    }
}
