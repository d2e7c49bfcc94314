//! One object across the fleet: which members are expected to run it, and what each should run.
//!
//! This is the last code that knows whether there is a hub.

use std::{collections::BTreeSet, sync::Arc};

use serde_json::Value;

use super::{
    Desired, Difference, Expect, MemberCopies, MemberCopy, NotCurrent, ObjectCopies, Place, Reach,
    Settings, Skip, State,
    merge::HubStatus,
    reset,
    sync::{
        self,
        replicas::{self, Share},
    },
};
use crate::{
    api::{Key, Object, condition, json},
    rules::{Grace, Kind, ReplicaScheduling, Shape},
};

/// Names the members that should hold a copy, whatever the command line says.
const MEMBERS_ANNOTATION: &str = "statusagg.io/members";

/// With the value `divided`, the members share the object's replicas among them.
const REPLICAS_ANNOTATION: &str = "statusagg.io/replicas";

/// All that [`super::assess`] needs. It is built once, and never patched.
#[derive(Debug)]
pub struct FleetObject {
    pub kind: Arc<Kind>,
    pub key: Key,
    /// The expected members, by name, so that the order in which they were given changes nothing.
    pub members: Vec<MemberInput>,
    pub expect: Expect,
    /// The places that the members' desired states call for.
    pub places: Vec<Place>,
    /// Parents that a controller on the hub serves, so that no member has to.
    pub served_on_hub: Vec<Place>,
    pub is_divided: bool,
    /// It counts only where there is a copy that is in sync.
    pub is_optional: bool,
    pub grace: Grace,
    pub obstacle: Option<Obstacle>,
}

/// One expected member.
#[derive(Debug)]
pub struct MemberInput {
    pub name: Arc<str>,
    /// Its place in the order that the user gave.
    pub position: usize,
    /// Why there is no copy to judge.
    pub absence: Option<NotCurrent>,
    /// Unreachable, and allowed to be: it is named, and does not vote.
    pub excused: bool,
    pub desired: Arc<Desired>,
    pub is_compared: bool,
    pub share: Share,
    pub copies: Vec<MemberCopy>,
    pub missing_gateways: Vec<Key>,
}

/// Why an object is not Healthy, whatever its members say.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Obstacle {
    #[error("skipped: {0}")]
    Skipped(Skip),
    #[error("the hub ({hub}) lacks the release: {}", .difference.in_full())]
    HubDiffers { hub: String, difference: Difference },
    #[error("is being deleted on the hub")]
    HubTerminating,
    #[error("is in no member's manifests")]
    InNoManifests,
    #[error("no member holds a copy")]
    NoCopy,
    #[error("no member is left to vote")]
    NoVoter,
}

impl FleetObject {
    pub fn new(copies: &ObjectCopies, settings: &Settings) -> Self {
        let kind = &copies.kind;
        let shared = Arc::new(match (&copies.hub, &copies.manifest) {
            // A hub keeps the hooks of earlier releases too.
            (_, Some(manifest)) if copies.is_optional => Desired::Manifest(manifest.clone()),
            (Some(hub), _) => Desired::Hub(hub.clone()),
            (None, Some(manifest)) => Desired::Manifest(manifest.clone()),
            (None, None) => Desired::None,
        });
        let listed = listed_members(copies);
        let expect = match listed {
            Some(_) => Expect::All,
            None if copies.members.iter().any(|held| held.claimed) => Expect::Present,
            None => settings.expect,
        };
        let is_undeclared =
            settings.expects_only_declared && copies.written().is_none() && !copies.is_named;
        let is_everywhere = expect == Expect::All && !is_local(copies) && !is_undeclared;
        let own_manifests = &copies.own_manifests;
        let desired_on = |held: &MemberCopies| match (own_manifests.get(&held.member), &listed) {
            (Some(own), _) => Some(Arc::new(Desired::of_manifest(own.clone()?))),
            (None, Some(listed)) => listed.contains(&*held.member).then(|| shared.clone()),
            (None, None) => (is_everywhere || held.may_hold()).then(|| shared.clone()),
        };
        let mut members = Vec::with_capacity(copies.members.len());
        for (position, held) in copies.members.iter().enumerate() {
            let Some(desired) = desired_on(held) else {
                continue;
            };
            let own = latest_if_hook(copies, held).iter();
            members.push(MemberInput {
                position,
                is_compared: settings.compare_specs && (!held.claimed || copies.is_optional),
                copies: Vec::from_iter(own.map(|it| without_our_merge(it, copies, settings))),
                missing_gateways: held.missing_gateways.clone(),
                ..MemberInput::new(&held.member, desired, absence(held))
            });
        }
        let unknown = |name: &str, why| MemberInput::new(&name.into(), shared.clone(), Some(why));
        if let Some(mut unread) = listed {
            for member in &members {
                unread.remove(&*member.name);
            }
            members.extend(unread.iter().map(|it| unknown(it, NotCurrent::NotListed)));
            excuse(copies, settings, &mut members);
        } else {
            excuse(copies, settings, &mut members);
            let unread = copies.unread_lists.iter();
            members.extend(unread.map(|it| unknown(it, NotCurrent::MembersUnread)));
        }
        members.sort_by(|a, b| a.name.cmp(&b.name));

        let is_divided = share_out(copies, &shared, &mut members);
        let mut desired: Vec<&Arc<Desired>> = members.iter().map(|it| &it.desired).collect();
        desired.dedup_by(|a, b| Arc::ptr_eq(a, b));
        desired.extend(members.is_empty().then_some(&shared));
        let specs = desired.iter().filter_map(|it| it.object());
        let places = specs.flat_map(|spec| Place::all_in(kind.shape(), spec));
        Self {
            kind: kind.clone(),
            key: copies.key.clone(),
            expect,
            places: [Place::Top].into_iter().chain(places).collect(),
            served_on_hub: served_on_hub(copies, settings, &members),
            is_divided,
            is_optional: copies.is_optional,
            grace: settings.grace.clone(),
            obstacle: obstacle(copies, settings, &members),
            members,
        }
    }

    /// With no members, the one cluster is judged by its own status, and held to the manifest.
    /// A status that is in `doubt` is not read.
    pub fn alone(copies: &ObjectCopies, settings: &Settings, doubt: Option<NotCurrent>) -> Self {
        let manifest = copies.manifest.clone();
        let desired = manifest.map_or(Desired::None, Desired::Manifest);
        let absence = doubt.or(copies.hub.is_none().then_some(NotCurrent::NoCopy));
        let own = copies.hub.clone().filter(|_| absence.is_none());
        let own = own.map(|it| MemberCopy::from(it).within(copies.hub_context.clone()));
        let member = MemberInput {
            is_compared: settings.compare_specs,
            copies: Vec::from_iter(own),
            ..MemberInput::new(&settings.hub_name.as_str().into(), desired.into(), absence)
        };
        Self {
            kind: copies.kind.clone(),
            key: copies.key.clone(),
            members: vec![member],
            expect: Expect::All,
            places: vec![Place::Top],
            served_on_hub: Vec::new(),
            is_divided: false,
            is_optional: copies.is_optional,
            grace: settings.grace.clone(),
            obstacle: None,
        }
    }
}

impl MemberInput {
    fn new(name: &Arc<str>, desired: Arc<Desired>, absence: Option<NotCurrent>) -> Self {
        Self {
            name: name.clone(),
            position: 0,
            absence,
            excused: false,
            desired,
            is_compared: false,
            share: Share::Whole,
            copies: Vec::new(),
            missing_gateways: Vec::new(),
        }
    }

    fn is_unreachable(&self) -> bool {
        (self.absence.as_ref()).is_some_and(|it| it.state() == State::Unreachable)
    }
}

impl ObjectCopies {
    /// What the user wrote. A member's copy is never that, so its annotations place nothing.
    pub fn written(&self) -> Option<&Object> {
        let own = || self.own_manifests.values().flatten().next();
        self.hub.as_ref().or(self.manifest.as_ref()).or_else(own)
    }

    /// Whether an annotation or a scheduler says which members should hold it.
    pub fn is_placed(&self) -> bool {
        listed_members(self).is_some()
    }

    /// Whether a controller made it, and so names it and may replace it with another.
    pub fn is_transient(&self) -> bool {
        let copy = || Some(&**self.members.iter().flat_map(|held| &held.copies).next()?);
        let object = self.written().or_else(copy);
        !self.is_named && object.is_some_and(Object::is_controlled)
    }
}

fn listed_members(copies: &ObjectCopies) -> Option<BTreeSet<&str>> {
    let mut names: BTreeSet<&str> = match copies.written()?.annotation(MEMBERS_ANNOTATION) {
        Some(names) => names.split(',').map(str::trim).collect(),
        None => (copies.placement.as_ref()?.keys().map(String::as_str)).collect(),
    };
    names.retain(|name| !name.is_empty() && copies.own_manifests.get(*name) != Some(&None));
    Some(names)
}

/// Each cluster names its own Nodes, and a controller names what it makes.
fn is_local(copies: &ObjectCopies) -> bool {
    copies.written().is_none()
        && (copies.kind.resource.kind.is("", "Node") || copies.is_transient())
}

/// Where the hub is listed as a member too, under whatever name or address, its copy is the hub's
/// object. Only what others wrote in that status is an input.
fn without_our_merge(copy: &MemberCopy, copies: &ObjectCopies, settings: &Settings) -> MemberCopy {
    let uid = |it: &Object| it.metadata()["uid"].as_str().map(str::to_owned);
    if let Some(hub) = &copies.hub
        && hub.uid_digest() == copy.text().uid_digest
        && uid(hub).is_some_and(|hubs| Some(hubs) == uid(copy))
        && let recorded = hub.clone().with_status(copy.status().clone())
        && let Some(theirs) = reset::status(&copies.kind, &recorded, &settings.controller_name)
    {
        return Object::clone(copy).with_status(theirs).into();
    }
    copy.clone()
}

/// Each release makes one more copy of a hook with `generateName`.
fn latest_if_hook<'a>(object: &ObjectCopies, held: &'a MemberCopies) -> &'a [MemberCopy] {
    let created = |it: &&MemberCopy| json::time(&it.metadata()["creationTimestamp"]);
    match object.is_optional {
        true => (held.copies.iter().max_by_key(created)).map_or(&[], std::slice::from_ref),
        false => &held.copies,
    }
}

fn absence(held: &MemberCopies) -> Option<NotCurrent> {
    match &held.reach {
        Reach::Unreachable(why) => Some(NotCurrent::Unreachable(why.clone())),
        Reach::NotServed => Some(NotCurrent::NotServed),
        Reach::Answered => held.copies.is_empty().then_some(NotCurrent::NoCopy),
    }
}

/// An allowance is of the whole fleet, and not only of the members that this object expects.
fn excuse(copies: &ObjectCopies, settings: &Settings, members: &mut [MemberInput]) {
    let in_fleet = (copies.members.iter()).filter(|it| matches!(it.reach, Reach::Unreachable(_)));
    let down = (in_fleet.count()).max(members.iter().filter(|it| it.is_unreachable()).count());
    let all = copies.members.len().max(members.len());
    for member in members.iter_mut().filter(|it| it.is_unreachable()) {
        member.excused = settings.allow_unreachable.excuses(&member.name, down, all);
    }
}

fn served_on_hub(
    copies: &ObjectCopies,
    settings: &Settings,
    members: &[MemberInput],
) -> Vec<Place> {
    let is_route = copies.kind.shape() == Shape::Route;
    let routes = copies.hub.iter().filter(|_| is_route);
    let entries = routes.flat_map(|route| Place::items_of(Shape::Route, route));
    let entries = entries.filter(|(.., entry)| !condition::was_initialized(entry));
    let is_ours = |entry: &Value| entry["controllerName"] == settings.controller_name;
    let (ours, theirs): (Vec<_>, Vec<_>) = entries.partition(|(.., entry)| is_ours(entry));
    // A member that is unreachable may be the one that gave us our entry.
    let may_be_ours = |place: &Place| {
        ours.iter().any(|it| it.0 == *place) && members.iter().any(MemberInput::is_unreachable)
    };
    let places = theirs.into_iter().map(|(place, ..)| place);
    places.filter(|it| !may_be_ours(it)).collect()
}

fn obstacle(
    copies: &ObjectCopies,
    settings: &Settings,
    members: &[MemberInput],
) -> Option<Obstacle> {
    let kind = &*copies.kind;
    if copies.written().and_then(|it| Skip::of(kind, it)) == Some(Skip::Ignored) {
        return Some(Obstacle::Skipped(Skip::Ignored));
    }
    if copies.is_optional {
        return None;
    }
    if let Some(hub) = &copies.hub {
        let is_held = members.iter().any(|member| !member.copies.is_empty());
        let status = HubStatus {
            kind,
            hub,
            settings,
        };
        if kind.has_status() && !is_held && status.is_someone_elses() {
            return Some(Obstacle::Skipped(Skip::NotOurs));
        }
        if hub.is_terminating() {
            return Some(Obstacle::HubTerminating);
        }
        // A hub that has not had the release agrees with every member that has not had it either.
        let file = copies.manifest.clone().filter(|_| settings.compare_specs);
        let differs = |file| sync::difference(kind, &Desired::Manifest(file), Share::Whole, hub);
        if let Some(difference) = file.and_then(differs) {
            let hub = settings.hub_name.clone();
            return Some(Obstacle::HubDiffers { hub, difference });
        }
    }
    match members {
        [] if !copies.own_manifests.is_empty() => Some(Obstacle::InNoManifests),
        [] => Some(Obstacle::NoCopy),
        _ => (members.iter().all(|it| it.excused)).then_some(Obstacle::NoVoter),
    }
}

/// Gives the members that follow `shared` their shares, and returns whether its replicas are divided.
fn share_out(copies: &ObjectCopies, shared: &Arc<Desired>, members: &mut [MemberInput]) -> bool {
    let kind = &*copies.kind;
    let wanted = shared.object().and_then(|it| replicas::count(kind, it));
    let Some((object, wanted)) = shared.object().zip(wanted) else {
        return false;
    };
    let counts = (members.iter().flat_map(|it| &it.copies)).filter_map(|it| it.replicas(kind));
    let is_assigned =
        (copies.placement.iter().flatten()).any(|(_, it)| it.is_some_and(|it| it != wanted));
    let is_declared = match object.annotation(REPLICAS_ANNOTATION) {
        Some(value) => value.eq_ignore_ascii_case("divided"),
        None => kind.rule.replica_scheduling == Some(ReplicaScheduling::Divided),
    };
    if !is_assigned && !is_declared {
        return false;
    }
    let total = counts.fold(0, i64::saturating_add);
    // A member that shows no copy may have the rest, and is not Current anyway.
    let adds_up =
        total == wanted || (total < wanted && members.iter().any(|it| it.absence.is_some()));
    let follows = |it: &&mut MemberInput| Arc::ptr_eq(&it.desired, shared);
    for member in members.iter_mut().filter(follows) {
        let placement = copies.placement.as_ref();
        member.share = match placement.and_then(|it| *it.get(&*member.name)?) {
            Some(share) => Share::Assigned(share),
            None if is_assigned || adds_up => Share::Any,
            None => Share::OfWrongTotal(total),
        };
    }
    true
}
