//! The fleet as it is now, kept current by watches.

mod feeds;
mod hearing;
mod kind;
mod survey;

use std::fmt::Display;

use tokio::time::{self, Instant, Interval, MissedTickBehavior};

pub use self::feeds::Message;
use self::{
    feeds::{Feeds, Subject},
    kind::MirroredKind,
    survey::Surveyor,
};
use super::{Link, Patience};
use crate::{
    engine::{Inventory, ObjectCopies, Reach},
    fleet::{
        self, Fleet, MemberSource, Target,
        karmada::{self, Bindings},
    },
    model::{GroupKind, Key, Object},
    terminal,
};

/// One hub object.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ObjectId {
    pub kind: GroupKind,
    pub key: Key,
}

impl ObjectId {
    /// A line about this object, such as `httproute.example.com/rates updated (namespace shop)`.
    pub fn line(&self, what: impl Display) -> String {
        let Self { kind, key } = self;
        match key.namespace.as_str() {
            "" => format!("{kind}/{} {what}", key.name),
            namespace => format!("{kind}/{} {what} (namespace {namespace})", key.name),
        }
    }
}

/// Why an object may have a new result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trigger {
    /// Only that someone else wrote its status on the hub.
    HubStatus,
    /// Its spec, a copy, or a member's reach.
    Input,
}

/// Wait for [`Self::next`], which may be cancelled, and hand what it gives to [`Self::take_in`].
pub struct Mirror {
    pub fleet: Fleet,
    hub: Option<Link>,
    /// For each member; `None` for one that is not live.
    members: Vec<Option<Link>>,
    patience: Patience,
    kinds: Vec<MirroredKind>,
    bindings: Bindings,
    feeds: Feeds,
    ticks: Interval,
    surveyor: Surveyor,
    /// Until then, a hub that cannot be read is the user's mistake and not an outage.
    has_synced: bool,
    /// Objects of kinds that are no longer followed.
    dropped: Vec<ObjectId>,
}

impl Mirror {
    pub async fn start(fleet: Fleet, patience: Patience) -> Result<Self, fleet::Error> {
        let period = patience.probe_interval();
        let mut ticks = time::interval_at(Instant::now() + period, period);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut mirror = Self {
            hub: fleet.hub.as_ref().map(|hub| Link::of(&hub.cluster)),
            fleet,
            members: Vec::new(),
            patience,
            kinds: Vec::new(),
            bindings: Bindings::default(),
            feeds: Feeds::new(),
            ticks,
            surveyor: Surveyor::new(),
            has_synced: false,
            dropped: Vec::new(),
        };
        mirror.follow_fleet().await?;
        Ok(mirror)
    }

    /// Forgets everything, and follows the fleet's present kinds and members.
    async fn follow_fleet(&mut self) -> Result<(), fleet::Error> {
        let known: Vec<ObjectId> = self.ids().collect();
        self.dropped.extend(known);
        (self.feeds, self.kinds, self.bindings) = (Feeds::new(), Vec::new(), Bindings::default());
        let (targets, sources) = (self.fleet.targets.clone(), self.fleet.members.clone());
        let link = |source: &MemberSource| match source {
            MemberSource::Live(access) => {
                Some(Link::new(access.clone(), self.fleet.member_timeout))
            }
            MemberSource::File(_) | MemberSource::Reported { .. } => None,
        };
        self.members = sources.iter().map(link).collect();

        let mut stores: Vec<_> = sources
            .iter()
            .map(|m| self.fleet.take_dump(m, &targets).into_iter())
            .collect();
        for target in &targets {
            let mut inventory = match self.hub {
                Some(_) => Inventory::new(target.kind.clone()),
                None => self.fleet.read_hub(target).await?,
            };
            inventory
                .members
                .extend(stores.iter_mut().filter_map(Iterator::next));
            self.kinds
                .push(MirroredKind::new(target.clone(), inventory));
            self.follow_kind(target);
        }
        if let Some((hub, link)) = self
            .fleet
            .hub
            .as_ref()
            .zip(self.hub.as_ref())
            .filter(|_| self.fleet.roster.karmada)
        {
            for (resource, query) in karmada::binding_queries(hub, &targets)? {
                let subject = Subject::Bindings {
                    namespaced: resource.namespaced,
                };
                self.feeds
                    .follow(subject, link, &resource, query, self.hub_patience());
                self.kinds.iter_mut().for_each(|kind| kind.unheard += 1);
            }
        }
        Ok(())
    }

    fn follow_kind(&mut self, target: &Target) {
        let (kind, resource, before) = (
            self.kinds.len() - 1,
            &target.kind.resource,
            self.feeds.states.len(),
        );
        let hub_patience = self.hub_patience();
        for (link, query) in self
            .hub
            .iter()
            .flat_map(|link| target.hub_queries().into_iter().map(move |q| (link, q)))
        {
            self.feeds
                .follow(Subject::Hub { kind }, link, resource, query, hub_patience);
        }
        for (member, link) in self.members.iter().enumerate() {
            for (link, query) in link
                .iter()
                .flat_map(|link| target.member_queries().into_iter().map(move |q| (link, q)))
            {
                self.feeds.follow(
                    Subject::Member { kind, member },
                    link,
                    resource,
                    query,
                    self.patience,
                );
            }
        }
        self.kinds[kind].unheard = self.feeds.states.len() - before;
    }

    fn hub_patience(&self) -> Patience {
        let timeout = self.fleet.hub.as_ref().map(|hub| hub.cluster.timeout());
        Patience {
            at_first: timeout.unwrap_or_default(),
            ..self.patience
        }
    }

    pub async fn next(&mut self) -> Message {
        tokio::select! {
            Some(message) = self.feeds.inbox.recv() => message,
            survey = self.surveyor.finished() => Message::Survey(Box::new(survey)),
            _ = self.ticks.tick() => Message::Tick,
        }
    }

    /// Waits for news and takes it in. Once this has been cancelled, the mirror is of no use.
    pub async fn advance(&mut self) -> Result<(), fleet::Error> {
        let message = self.next().await;
        self.take_in(message).await
    }

    /// Takes in a message, and all others that are waiting.
    pub async fn take_in(&mut self, first: Message) -> Result<(), fleet::Error> {
        let (mut is_tick, mut survey) = (false, None);
        let mut next = Some(first);
        while let Some(message) = next {
            match message {
                Message::News { feed, news } => self.hear(feed, news)?,
                Message::Strays {
                    kind,
                    member,
                    found,
                } => self.kinds[kind].hear_of_strays(member, found),
                Message::Survey(result) => survey = Some(*result),
                Message::Tick => is_tick = true,
            }
            next = self.feeds.inbox.try_recv().ok();
        }
        self.has_synced |= self.is_synced();
        self.look_for_strays(is_tick);
        if is_tick && self.has_synced {
            self.start_survey();
        }
        match survey {
            Some(survey) => self.hear_survey(survey).await,
            None => Ok(()),
        }
    }

    /// The objects that may have a new result since the last call, deleted ones included.
    pub fn take_changed(&mut self) -> Vec<(ObjectId, Trigger)> {
        let mut changed: Vec<_> = self
            .dropped
            .drain(..)
            .map(|id| (id, Trigger::Input))
            .collect();
        for kind in self.kinds.iter_mut().filter(|kind| kind.unheard == 0) {
            for (key, trigger) in std::mem::take(&mut kind.changed) {
                if self.fleet.roster.karmada {
                    self.bindings
                        .apply(&mut kind.inventory, &key, &self.fleet.members);
                }
                changed.push((
                    ObjectId {
                        kind: kind.target.kind.resource.kind.clone(),
                        key,
                    },
                    trigger,
                ));
            }
        }
        changed
    }

    fn kind(&self, id: &ObjectId) -> Option<&MirroredKind> {
        self.kinds
            .iter()
            .find(|kind| kind.target.kind.resource.kind == id.kind)
    }

    /// Whether the hub has this object, and it is selected.
    pub fn contains(&self, id: &ObjectId) -> bool {
        self.kind(id)
            .is_some_and(|kind| kind.inventory.hub.contains_key(&id.key))
    }

    /// An object's case, unless it is gone or a member has yet to be heard on it. In that event
    /// it is reported as changed when that member has been.
    pub fn case(&self, id: &ObjectId) -> Option<(&Target, ObjectCopies)> {
        let kind = self.kind(id).filter(|kind| kind.is_settled(&id.key))?;
        Some((&kind.target, kind.inventory.object(&id.key)?))
    }

    pub fn ids(&self) -> impl Iterator<Item = ObjectId> {
        self.inventories().flat_map(|inventory| {
            let kind = &inventory.kind.resource.kind;
            inventory.hub.keys().map(|key| ObjectId {
                kind: kind.clone(),
                key: key.clone(),
            })
        })
    }

    pub fn inventories(&self) -> impl Iterator<Item = &Inventory> {
        self.kinds.iter().map(|kind| &kind.inventory)
    }

    pub fn touch_all(&mut self) {
        self.kinds.iter_mut().for_each(MirroredKind::touch_all);
    }

    /// Takes in the result of our own write.
    pub fn wrote(&mut self, id: &ObjectId, object: Object) {
        if let Some(kind) = self
            .kinds
            .iter_mut()
            .find(|kind| kind.target.kind.resource.kind == id.kind)
        {
            kind.wrote(object);
        }
    }

    /// Whether the hub has been read, and each member read or given up on.
    pub fn is_synced(&self) -> bool {
        self.kinds.iter().all(|kind| kind.unheard == 0)
    }

    /// Says that the fleet has been read, for people and scripts that wait for that.
    pub fn announce(&self) {
        let (objects, members) = (self.ids().count(), self.fleet.members.len());
        terminal::note(format_args!(
            "watching {objects} objects on {members} members"
        ));
    }

    /// Whether anything can change: not if the hub and all members are files.
    pub fn is_live(&self) -> bool {
        self.hub.is_some() || self.members.iter().any(Option::is_some)
    }

    pub fn hub(&self) -> Option<&Link> {
        self.hub.as_ref()
    }

    pub fn hub_answers(&self) -> bool {
        self.hub
            .as_ref()
            .is_none_or(|link| !self.feeds.is_lost(link.name()))
    }

    /// Each member, and whether it answers for every kind.
    pub fn members(&self) -> impl Iterator<Item = (&str, bool)> {
        self.fleet
            .members
            .iter()
            .enumerate()
            .map(|(index, member)| {
                let is_down = |inventory: &Inventory| {
                    matches!(inventory.members[index].reach, Reach::Unreachable(_))
                };
                (
                    member.name(),
                    karmada::not_ready(member).is_none() && !self.inventories().any(is_down),
                )
            })
    }
}
