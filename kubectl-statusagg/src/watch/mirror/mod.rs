//! The fleet as it is now, kept current by watches.

mod feeds;
mod kind;

use std::time::Duration;

use tokio::time::{self, Instant, Interval, MissedTickBehavior};

pub use self::feeds::Message;
use self::{
    feeds::{Feeds, Subject},
    kind::MirroredKind,
};
use super::{Link, News, Patience};
use crate::{
    cluster::Query,
    engine::{Case, Inventory, Reach},
    fleet::{
        self, Fleet, MemberSource, Target,
        karmada::{self, Bindings},
    },
    model::{GroupKind, Key, Object, Packed, text},
    terminal,
};

/// Discovery is cheap and shows a new CRD. A changed schema shows only in the much larger OpenAPI.
const SCHEMA_AGE: Duration = Duration::from_secs(300);

/// Nothing else is done while the hub is asked, so a slow one is given up on soon.
const REFRESH_TIMEOUT: Duration = Duration::from_secs(10);

/// One hub object.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ObjectId {
    pub kind: GroupKind,
    pub key: Key,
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
    schemas_read: Instant,
    /// Until then, a hub that cannot be read is the user's mistake and not an outage.
    has_synced: bool,
    /// Objects of kinds that are no longer followed.
    dropped: Vec<ObjectId>,
    refresh_problem: Option<String>,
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
            schemas_read: Instant::now(),
            has_synced: false,
            dropped: Vec::new(),
            refresh_problem: None,
        };
        mirror.follow_fleet().await?;
        Ok(mirror)
    }

    /// Forgets everything, and follows the fleet's present kinds and members.
    async fn follow_fleet(&mut self) -> Result<(), fleet::Error> {
        self.dropped = self.ids().collect();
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
            _ = self.ticks.tick() => Message::Tick,
        }
    }

    /// Takes in a message, and all others that are waiting.
    pub async fn take_in(&mut self, first: Message) -> Result<(), fleet::Error> {
        let mut is_tick = false;
        let mut next = Some(first);
        while let Some(message) = next {
            match message {
                Message::News { feed, news } => self.hear(feed, news)?,
                Message::Strays {
                    kind,
                    member,
                    found,
                } => self.kinds[kind].hear_of_strays(member, found),
                Message::Tick => is_tick = true,
            }
            next = self.feeds.inbox.try_recv().ok();
        }
        self.has_synced |= self.is_synced();
        self.look_for_strays(is_tick);
        if is_tick && self.has_synced {
            self.refresh().await?;
        }
        Ok(())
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

    fn hear(&mut self, feed: usize, news: News) -> Result<(), fleet::Error> {
        let is_first = self.note_reach(feed, &news)?;
        let state = &self.feeds.states[feed];
        let heard = match state.subject {
            Subject::Hub { kind } => {
                let live: Vec<bool> = self.members.iter().map(Option::is_some).collect();
                self.kinds[kind].hear_hub(&state.query, news, &live);
                kind..kind + 1
            }
            Subject::Member { kind, member } => {
                self.kinds[kind].hear_member(member, feed, &state.query, news);
                kind..kind + 1
            }
            Subject::Bindings { namespaced } => {
                self.hear_bindings(namespaced, &state.query.clone(), news);
                0..self.kinds.len()
            }
        };
        self.kinds[heard]
            .iter_mut()
            .for_each(|kind| kind.unheard -= usize::from(is_first));
        Ok(())
    }

    /// Says when a cluster goes or comes back, and returns whether this ends the wait for a feed.
    fn note_reach(&mut self, feed: usize, news: &News) -> Result<bool, fleet::Error> {
        let state = &self.feeds.states[feed];
        let (is_member, is_lost) = (
            matches!(state.subject, Subject::Member { .. }),
            matches!(news, News::Lost(_)),
        );
        if is_lost != state.is_lost {
            let cluster = state.cluster.clone();
            let was_lost = self.feeds.is_lost(&cluster);
            self.feeds.states[feed].is_lost = is_lost;
            match news {
                News::Lost(error) if !is_member && !self.has_synced => {
                    return Err(error.clone().into());
                }
                // Each missing right is named; an outage only once.
                News::Lost(error) if !was_lost || error.is_forbidden() => {
                    terminal::warn(format_args!("{cluster} is unreachable: {error}"));
                }
                _ if !self.feeds.is_lost(&cluster) => {
                    terminal::note(format_args!("{cluster} answers again"))
                }
                _ => {}
            }
        }
        // A lost member is news to act on. Without the hub's objects there is nothing to act on.
        let counts = is_member || !is_lost;
        Ok(counts && !std::mem::replace(&mut self.feeds.states[feed].was_heard, true))
    }

    fn hear_bindings(&mut self, namespaced: bool, query: &Query, news: News) {
        let (kind, key) = match news {
            News::Listed(bindings) => {
                self.bindings.retain(|(_, key)| {
                    key.namespace.is_empty() == namespaced || !query.covers(key)
                });
                for binding in bindings.iter().map(Packed::unpack) {
                    self.bindings.insert(&binding, &self.fleet.targets);
                }
                return self.touch_all();
            }
            News::Changed(binding) if self.bindings.insert(&binding, &self.fleet.targets) => {
                karmada::bound_object(&binding)
            }
            News::Gone(binding) => {
                let object = karmada::bound_object(&binding);
                self.bindings.retain(|known| *known != object);
                object
            }
            News::Changed(_) | News::NotServed | News::Lost(_) => return,
        };
        self.kinds
            .iter_mut()
            .filter(|k| k.target.kind.resource.kind == kind)
            .for_each(|k| k.touch([key.clone()]));
    }

    fn look_for_strays(&mut self, all: bool) {
        let kinds = self.kinds.iter_mut().enumerate();
        for (index, kind) in
            kinds.filter(|(_, kind)| kind.unheard == 0 && kind.target.may_have_strays())
        {
            for (member, link) in self.members.iter().enumerate() {
                let answers = kind.inventory.members[member].reach == Reach::Answered;
                if let Some(link) = link.as_ref().filter(|_| answers)
                    && let Some(keys) = kind.strays[member].ask(all)
                {
                    self.feeds
                        .look_up(index, member, link, &kind.target.kind.resource, keys);
                }
            }
        }
    }

    /// Picks up a CRD that has arrived, and members that have joined or left.
    async fn refresh(&mut self) -> Result<(), fleet::Error> {
        let Some(link) = self
            .hub
            .clone()
            .filter(|link| !self.feeds.is_lost(link.name()))
        else {
            return Ok(());
        };
        let schemas_too = self.schemas_read.elapsed() > SCHEMA_AGE;
        let not_ready = |fleet: &Fleet| -> Vec<String> {
            fleet
                .members
                .iter()
                .filter_map(karmada::not_ready)
                .map(|error| error.cluster)
                .collect()
        };
        let before = not_ready(&self.fleet);
        let refresh = async { self.fleet.refresh(link.cluster().await?, schemas_too).await };
        let Ok(refreshed) = time::timeout(REFRESH_TIMEOUT, refresh).await else {
            return Ok(());
        };

        // The feeds report an outage.
        let is_outage =
            |e: &&fleet::Error| matches!(e, fleet::Error::Hub(error) if error.code().is_none());
        let problem = refreshed
            .as_ref()
            .err()
            .filter(|e| !is_outage(e))
            .map(|e| text::with_causes(e));
        if let Some(problem) = problem.as_ref().filter(|_| problem != self.refresh_problem) {
            terminal::warn(format_args!(
                "going on with the kinds and members as they were: {problem}"
            ));
        }
        self.refresh_problem = problem;
        if schemas_too {
            self.schemas_read = Instant::now();
        }
        if refreshed.unwrap_or(false) {
            terminal::note("the hub's kinds or members have changed; reading the fleet again");
            self.fleet.reread_dumps()?;
            self.follow_fleet().await?;
        } else if not_ready(&self.fleet) != before {
            self.touch_all();
        }
        Ok(())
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
    pub fn case(&self, id: &ObjectId) -> Option<(&Target, Case)> {
        let kind = self.kind(id).filter(|kind| kind.is_settled(&id.key))?;
        Some((&kind.target, kind.inventory.case(&id.key)?))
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
