//! Observe, for one object: which members are expected, and the state of each.

use std::{collections::BTreeSet, sync::Arc};

use super::{
    CopyStatus, Expect, Member, MemberCopies, MemberCopy, NotCurrent, ObjectCopies, Observation,
    Reach, Section, Settings, Spread, State,
    copy::Inputs,
    sections,
    sync::{self, replicas},
};
use crate::{
    api::Object,
    rules::{Kind, script},
};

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

    /// Whether no member is expected to have the object, because their manifests lack it.
    pub fn is_in_no_manifests(&self) -> bool {
        self.members.is_empty() && self.object.manifests.is_some()
    }

    /// Whether the hub shows the sum of the members' counters.
    pub(super) fn counters_add_up(&self) -> bool {
        replicas::add_up(
            self.object,
            self.spread,
            &self.members,
            self.has_lost_member(),
        )
    }

    /// Why the health script gave no answer for a current copy.
    pub fn script_failure(&self) -> Option<&script::Error> {
        let mut statuses = self.members.iter().flat_map(|member| &member.statuses);
        statuses.find_map(|status| status.script_failure())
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
    let mut listed = listed_members(&object.hub).or_else(placed);
    let by_manifests = |member: &str| {
        let manifest = object.manifests.as_ref()?.by_member.get(member)?;
        Some(manifest.is_some())
    };
    if let Some(listed) = &mut listed {
        listed.retain(|member| by_manifests(member) != Some(false));
    }
    let is_claimed = object.members.iter().any(|held| held.claimed);
    let expect = match listed {
        Some(_) => Expect::All,
        None if is_claimed => Expect::Present,
        None => settings.expect,
    };

    let is_expected = |held: &&MemberCopies| match (by_manifests(&held.member), &listed) {
        (Some(is_in_manifests), _) => is_in_manifests,
        (None, Some(listed)) => listed.contains(&*held.member),
        (None, None) => {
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
    let mut observer = Observer {
        object,
        settings,
        spread,
        hub_digest: object.hub.digest_without_status(),
        previous: None,
    };
    let mut members: Vec<Member<'a>> = expected.iter().map(|held| observer.member(held)).collect();
    if let Some(mut unread) = listed {
        expected
            .iter()
            .for_each(|held| _ = unread.remove(&*held.member));
        let why = "is not among the members that were read";
        members.extend(unread.into_iter().map(|name| Member {
            name,
            not_current: Some(NotCurrent::new(State::Unreachable, why)),
            excused: false,
            statuses: vec![],
        }));
    }
    members.sort_by_key(|member| member.name);

    let is_down = |held: &&MemberCopies| matches!(held.reach, Reach::Unreachable(_));
    let down = (object.members.iter().filter(is_down).count()).max(
        members
            .iter()
            .filter(|member| member.state() == State::Unreachable)
            .count(),
    );
    let all = object.members.len().max(members.len());
    for member in members
        .iter_mut()
        .filter(|member| member.state() == State::Unreachable)
    {
        member.excused = settings.allow_unreachable.excuses(member.name, down, all);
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

/// Observes one object's copies, member after member.
struct Observer<'a> {
    object: &'a ObjectCopies,
    settings: &'a Settings,
    spread: Option<Spread>,
    hub_digest: u64,
    previous: Option<Arc<Observation>>,
}

impl<'a> Observer<'a> {
    fn member(&mut self, held: &'a MemberCopies) -> Member<'a> {
        let statuses: Vec<_> = held
            .copies
            .iter()
            .map(|copy| self.copy(held, copy))
            .collect();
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

    fn copy(&mut self, held: &MemberCopies, copy: &'a MemberCopy) -> CopyStatus<'a> {
        let kind = &self.object.kind;
        let manifest = self.object.manifest_for(&held.member);
        let (compared_as, original) = self.object.original_for(&held.member);
        let inputs = Inputs {
            kind: kind.clone(),
            hub: manifest.map_or(self.hub_digest, |(_, it)| it.digest_without_status()),
            second: kind
                .is_timed()
                .then(|| (self.settings.script_clock)().as_second()),
            compares_specs: self.settings.compare_specs
                && !held.claimed
                && !self.object.has_own_specs,
            replica_difference: replicas::difference(self.object, self.spread, &held.member, copy)
                .map(Box::new),
            missing_gateways: (self.object.missing_gateways.get(&held.member).cloned())
                .unwrap_or_default(),
        };
        let observation = copy.observation(inputs, |inputs| {
            let original: &Object = if self.object.has_own_specs {
                copy
            } else {
                original
            };
            let in_replicas = || inputs.replica_difference.as_deref().cloned();
            let desired = match compared_as.is_from_manifests {
                true => sync::Desired::Manifest(original.clone()),
                false => sync::Desired::Hub(original.clone()),
            };
            let difference = || sync::compare(compared_as, &desired, copy).or_else(in_replicas);
            let difference = inputs.compares_specs.then(difference).flatten();
            let new = Observation::new(
                kind,
                original,
                copy,
                difference,
                &inputs.missing_gateways,
                self.settings.script_clock,
            );
            // Most members say the same as the one before, and then share its memory.
            let same = self.previous.take().filter(|previous| **previous == new);
            same.unwrap_or_else(|| Arc::new(new))
        });
        self.previous = Some(observation.clone());
        CopyStatus { copy, observation }
    }
}
