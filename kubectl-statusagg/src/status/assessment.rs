//! The one assessment of an object, which every command, the metrics and the merge read.

use std::{cmp::Reverse, fmt, iter::repeat, sync::Arc};

use serde::Serialize;

use super::{
    Desired, Difference, FleetObject, Health, Judgement, MemberCopy, NotCurrent, Obstacle, Place,
    RequiredOf, Section, State, Verdict,
    copy::{Inputs, SyncAndHealth},
    health::{
        self,
        causes::{Beside, Causes},
    },
    object::MemberInput,
    sections, sync,
};
use crate::{
    api::{Key, Object, ObjectId, Timestamp, condition},
    rules::{Grace, Kind, script},
};

/// Each expected member's state, sync and health, and the object's verdict.
#[derive(Debug)]
pub struct Assessment {
    pub kind: Arc<Kind>,
    pub key: Key,
    pub verdict: Verdict,
    pub obstacle: Option<Obstacle>,
    /// Sorted by name.
    pub members: Vec<Member>,
    /// The top comes first.
    pub sections: Vec<Section>,
    /// The members share the replicas among them.
    pub is_divided: bool,
}

/// One expected member.
#[derive(Debug)]
pub struct Member {
    pub name: Arc<str>,
    /// Its place in the order that the user gave.
    pub position: usize,
    /// Unreachable, and allowed to be: it is named, and does not vote.
    pub excused: bool,
    pub desired: Arc<Desired>,
    pub not_current: Option<NotCurrent>,
    pub judgement: Arc<Judgement>,
    /// The least healthy comes first.
    pub copies: Vec<AssessedCopy>,
}

/// Sync and health are two things: a copy that is OutOfSync is judged on the spec that it has.
#[derive(Debug)]
pub struct AssessedCopy {
    pub copy: MemberCopy,
    pub out_of_sync: Option<NotCurrent>,
    pub health: Arc<Health>,
    pub judgement: Arc<Judgement>,
}

/// The verdict that a copy would have if its spec were the desired one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct OwnVerdict {
    #[serde(rename = "ownVerdict")]
    pub verdict: Verdict,
    #[serde(rename = "ownReason")]
    pub reason: String,
    #[serde(rename = "ownMessage")]
    pub message: String,
}

/// Judges each copy once, each member by its worst copy, and the object by its worst member.
pub fn assess(object: FleetObject, now: Timestamp) -> Assessment {
    let read = sync_and_health(&object, now);
    let mut distinct = Vec::from_iter(read.iter().map(|(differs, it)| (&**it, differs.is_none())));
    distinct.dedup_by(|a, b| std::ptr::eq(a.0, b.0) && a.1 == b.1);
    let sections = sections::gather(&object, &distinct);

    let (kind, obstacle, is_optional) = (object.kind, object.obstacle, object.is_optional);
    let mut previous: Option<(Arc<Health>, bool, Arc<Judgement>)> = None;
    let mut judge = |(copy, (out_of_sync, health)): (MemberCopy, SyncAndHealth)| {
        let is_in_sync = out_of_sync.is_none();
        previous.take_if(|it| !Arc::ptr_eq(&it.0, &health) || it.1 != is_in_sync);
        let (.., judgement) = previous.get_or_insert_with(|| {
            let judgement = judge_copy(&kind, &health, is_in_sync, &sections);
            (health.clone(), is_in_sync, judgement.into())
        });
        AssessedCopy::new(copy, out_of_sync, health, judgement, &object.grace, now)
    };
    let mut read = read.into_iter();
    let members = object.members.into_iter().map(|mut input| {
        let copies = std::mem::take(&mut input.copies).into_iter();
        Member::new(input, copies.zip(&mut read).map(&mut judge).collect())
    });
    let counts =
        |it: &Member| !is_optional || !matches!(it.state(), State::Missing | State::OutOfSync);
    let members: Vec<Member> = members.filter(counts).collect();

    let voters = members.iter().filter(|member| !member.excused);
    let at_best = obstacle.as_ref().map(|_| Verdict::Unknown);
    let verdicts = voters.map(Member::verdict).chain(at_best);
    let verdict = verdicts.max().unwrap_or(Verdict::Healthy);
    Assessment {
        kind,
        key: object.key,
        verdict,
        obstacle,
        members,
        sections,
        is_divided: object.is_divided,
    }
}

/// For every copy, member after member.
fn sync_and_health(object: &FleetObject, now: Timestamp) -> Vec<SyncAndHealth> {
    let FleetObject { kind, members, .. } = object;
    let mut read: Vec<SyncAndHealth> = Vec::with_capacity(members.len());
    let mut previous: Option<Object> = None;
    for alike in members.chunk_by(|a, b| Arc::ptr_eq(&a.desired, &b.desired)) {
        let desired = &alike[0].desired;
        let digest = desired.object().map_or(0, |it| it.digest_without_status());
        for (member, copy) in alike.iter().flat_map(|it| repeat(it).zip(&it.copies)) {
            let now = copy.context.saved_at.unwrap_or(now);
            let inputs = Inputs {
                desired: digest,
                is_compared: member.is_compared,
                share: member.share,
                missing_gateways: member.missing_gateways.clone(),
                second: kind.is_timed().then(|| now.as_second()),
            };
            read.push(copy.cached(kind, inputs, now, || {
                // Parsed for this step alone, or thousands of copies would be in memory at once.
                let mut copy = copy.text().unpack();
                previous.iter().for_each(|it| copy.share_spec(it));
                let copy = &*previous.insert(copy);
                let compare = || sync::difference(kind, desired, member.share, copy);
                let difference = member.is_compared.then(compare).flatten();
                let spec = desired.object().filter(|_| difference.is_none());
                let spec = spec.unwrap_or(copy);
                let health = Health::new(kind, copy, spec, &member.missing_gateways, now);
                // Most members say the same as the one before, and then share its memory.
                let same = read.last().map(|it| &it.1).filter(|it| ***it == health);
                let out_of_sync = difference.map(|it| NotCurrent::OutOfSync(it.into()));
                (out_of_sync, same.cloned().unwrap_or_else(|| health.into()))
            }));
        }
    }
    read
}

/// A copy that is OutOfSync may have parents or listeners that the desired state lacks.
fn judge_copy(kind: &Kind, health: &Health, is_in_sync: bool, sections: &[Section]) -> Judgement {
    let places = health.places.iter().filter(|_| !is_in_sync);
    let own = places.filter(|place| sections.iter().all(|it| it.place != **place));
    let own = Vec::from_iter(own.map(|it| Section::new(kind, it.clone(), RequiredOf::All)));
    health::judge(kind, health, &Vec::from_iter(sections.iter().chain(&own)))
}

impl Assessment {
    pub fn id(&self) -> ObjectId {
        ObjectId {
            kind: self.kind.resource.kind.clone(),
            key: self.key.clone(),
        }
    }

    pub fn section(&self, place: &Place) -> Option<&Section> {
        self.sections.iter().find(|it| it.place == *place)
    }

    /// The members that are not excused.
    pub fn voters(&self) -> impl Iterator<Item = &Member> + Clone {
        self.members.iter().filter(|member| !member.excused)
    }

    pub fn copies(&self) -> impl Iterator<Item = &AssessedCopy> {
        self.members.iter().flat_map(|member| &member.copies)
    }

    pub fn unreachable(&self) -> impl Iterator<Item = &Member> {
        (self.members.iter()).filter(|member| member.state() == State::Unreachable)
    }

    /// Whether the result is incomplete: a voter is not Current, or none is left.
    pub fn has_lost_member(&self) -> bool {
        self.members.iter().any(Member::is_lost) || self.voters().next().is_none()
    }

    /// Why the health script gave no answer for a copy that is in sync.
    pub fn script_failure(&self) -> Option<&script::Error> {
        self.copies().find_map(|copy| match copy.not_current()? {
            NotCurrent::ScriptFailed(error) => Some(&**error),
            _ => None,
        })
    }

    /// The first member that has the object's verdict, if that is not Healthy. Among those that
    /// are OutOfSync, one that fails on its own spec comes first.
    pub fn cause(&self) -> Option<&Member> {
        let as_bad =
            (self.voters()).filter(|it| it.verdict() == self.verdict.max(Verdict::Unknown));
        as_bad.min_by_key(|it| {
            self.own_verdict(it)
                .is_none_or(|own| own.verdict != Verdict::Failing)
        })
    }

    /// For a member that is OutOfSync, if the kind has a status to judge.
    pub fn own_verdict(&self, member: &Member) -> Option<OwnVerdict> {
        member.difference().filter(|_| self.kind.has_status())?;
        let own = &member.copies.first()?.judgement;
        Some(OwnVerdict {
            verdict: own.verdict,
            reason: own.reason.clone(),
            message: own.message.clone(),
        })
    }

    /// Whether pods that bear on the verdict have yet to be read.
    pub fn lacks_causes(&self) -> bool {
        let mut worst = self.members.iter().filter_map(|it| it.copies.first());
        !Beside::of(&self.kind, false).is_empty()
            && worst.any(|it| it.causes().is_none() && it.judgement.verdict != Verdict::Healthy)
    }

    /// Frees the parsed copies, for an assessment that is kept.
    pub fn shrink(&mut self) {
        let copies = self.members.iter_mut().flat_map(|it| &mut it.copies);
        copies.for_each(|it| it.copy.shrink());
    }
}

impl Member {
    fn new(input: MemberInput, mut copies: Vec<AssessedCopy>) -> Self {
        let state = |it: &AssessedCopy| it.not_current().map(NotCurrent::state);
        copies.sort_by_key(|it| Reverse((it.judgement.verdict, state(it))));
        let reasons = copies.iter().filter_map(AssessedCopy::not_current);
        let furthest = reasons.min_by_key(|it| Reverse(it.state()));
        let not_current = input.absence.or(furthest.cloned());
        let judgement = match copies.first() {
            Some(worst)
                if worst.out_of_sync.is_none() && worst.judgement.verdict == Verdict::Failing =>
            {
                worst.judgement.clone()
            }
            Some(worst) if worst.judgement.not_current == not_current => worst.judgement.clone(),
            _ => Judgement::of_state(not_current.clone()).into(),
        };
        Self {
            name: input.name,
            position: input.position,
            excused: input.excused,
            desired: input.desired,
            not_current,
            judgement,
            copies,
        }
    }

    /// Whether both are known to vote alike. In a large fleet most neighbours share one [`Health`].
    pub(super) fn says_the_same(&self, other: &Self) -> bool {
        let ([ours], [theirs]) = (&self.copies[..], &other.copies[..]) else {
            return false;
        };
        Arc::ptr_eq(&ours.health, &theirs.health)
            && self.not_current.is_none()
            && other.not_current.is_none()
    }

    pub fn verdict(&self) -> Verdict {
        self.judgement.verdict
    }

    pub fn state(&self) -> State {
        (self.not_current.as_ref()).map_or(State::Current, NotCurrent::state)
    }

    /// Whether it should vote and is not Current.
    pub fn is_lost(&self) -> bool {
        self.not_current.is_some() && !self.excused
    }

    pub fn difference(&self) -> Option<&Difference> {
        match &self.not_current {
            Some(NotCurrent::OutOfSync(difference)) => Some(difference),
            _ => None,
        }
    }
}

impl AssessedCopy {
    /// `judgement` is by the status alone, and is shared by the copies that say the same.
    fn new(
        mut copy: MemberCopy,
        out_of_sync: Option<NotCurrent>,
        health: Arc<Health>,
        judgement: &Arc<Judgement>,
        grace: &Grace,
        now: Timestamp,
    ) -> Self {
        let mut judgement = judgement.clone();
        if judgement.verdict == Verdict::Healthy {
            copy.context.causes = None;
        } else if judgement.fault.is_some() || copy.context.causes.is_some() {
            let causes = copy.context.causes.as_deref();
            let now = copy.context.saved_at.unwrap_or(now);
            judgement = judgement.weigh(&copy, causes, grace, now).into();
        }
        Self {
            copy,
            out_of_sync,
            health,
            judgement,
        }
    }

    pub fn causes(&self) -> Option<&Causes> {
        self.copy.context.causes.as_deref()
    }

    pub fn not_current(&self) -> Option<&NotCurrent> {
        let own = self.judgement.not_current.as_ref();
        self.out_of_sync.as_ref().or(own)
    }
}

/// `Failing on its own spec: MinimumReplicasUnavailable: 0 of 2 replicas are available`.
impl fmt::Display for OwnVerdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on its own spec", self.verdict)?;
        match condition::words(&self.reason, &self.message).as_str() {
            "" => Ok(()),
            words => write!(f, ": {words}"),
        }
    }
}
