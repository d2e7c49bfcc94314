//! The one way in which every command reads the fleet.
//!
//! The [`Store`] is pure: it says which lists it wants, and keeps what they tell. A [`FleetCache`]
//! runs a reflector for each of those lists, and hands the store their events. A one-shot command
//! lists until the store is complete; a watch goes on.

mod outage;
mod pollers;
mod reflector;
mod store;

use std::{collections::HashMap, future::ready, pin::pin, sync::Arc, time::Duration};

use futures::{
    StreamExt,
    stream::{FuturesUnordered, LocalBoxStream, SelectAll},
};
use tokio::{sync::mpsc, task::AbortHandle};

pub use self::{
    outage::Timeouts,
    store::{CopyChange, Store, Trigger, WatchEvent},
};
use self::{
    pollers::Polled,
    reflector::Reflector,
    store::{Command, List, ListId, Purpose},
};
use crate::{
    api::Object,
    client::Cluster,
    fleet::{
        Fleet,
        discovery::{self, Hub, Scope, Target},
        members::{Member, MemberEvent, Source, dumps::Stores},
    },
    terminal,
};

pub struct FleetCache {
    pub fleet: Fleet,
    pub store: Store,
    /// `None` where each list is read once.
    timeouts: Option<Timeouts>,
    clients: HashMap<Arc<str>, Cluster>,
    tasks: HashMap<ListId, AbortHandle>,
    sender: mpsc::UnboundedSender<(ListId, WatchEvent)>,
    events: mpsc::UnboundedReceiver<(ListId, WatchEvent)>,
    pollers: SelectAll<LocalBoxStream<'static, Polled>>,
    /// Until then, a hub that cannot be read is the user's mistake and not an outage.
    was_synced: bool,
    was_announced: bool,
}

impl FleetCache {
    /// Reads the hub and each member once. `progress` is told how many members have been read.
    pub async fn snapshot(
        fleet: Fleet,
        progress: impl Fn(usize),
    ) -> Result<Self, discovery::Error> {
        let mut cache = Self::start(fleet, Purpose::Snapshot, None)?;
        cache.complete(progress).await?;
        Ok(cache)
    }

    /// Takes the snapshot anew.
    pub async fn refresh(&mut self) -> Result<(), discovery::Error> {
        self.store.restart()?;
        self.was_synced = false;
        self.run_commands();
        self.complete(drop).await
    }

    async fn complete(&mut self, progress: impl Fn(usize)) -> Result<(), discovery::Error> {
        while !self.store.is_complete() {
            self.advance().await?;
            progress(self.store.members_read());
        }
        Ok(())
    }

    /// A member that holds a selected object, for when the hub has none.
    pub async fn any_holder(&self) -> Option<&str> {
        let holds = async |member: &Member| {
            let client = self.client(&member.name)?.in_turn().await.ok()?;
            for target in &self.fleet.targets {
                let (resource, mut found) = (&target.kind.resource, false);
                for query in target
                    .scope
                    .queries()
                    .into_iter()
                    .flat_map(|it| member.narrow(resource, it))
                {
                    found |= client.has_any(resource, &query).await.unwrap_or_default();
                }
                if found {
                    return Some(());
                }
            }
            None
        };
        let members = self.fleet.members.iter();
        let answers = members.map(async |member| holds(member).await.map(|()| &*member.name));
        let mut holders = pin!(FuturesUnordered::from_iter(answers).filter_map(ready));
        holders.next().await
    }

    /// Follows the hub's objects, their copies, the kinds and the members.
    pub fn watch(fleet: Fleet, timeouts: Timeouts) -> Result<Self, discovery::Error> {
        Self::start(fleet, Purpose::Watch, Some(timeouts))
    }

    /// As [`Self::watch`], and follows the copies even while the hub has no object of their kind.
    pub fn watch_deletion(fleet: Fleet, timeouts: Timeouts) -> Result<Self, discovery::Error> {
        Self::start(fleet, Purpose::Deletion, Some(timeouts))
    }

    /// Follows the members and their objects, and keeps each change for [`Store::take_copy_changes`].
    pub fn watch_members(fleet: Fleet, timeouts: Timeouts) -> Result<Self, discovery::Error> {
        Self::start(fleet, Purpose::Events, Some(timeouts))
    }

    fn start(
        mut fleet: Fleet,
        purpose: Purpose,
        timeouts: Option<Timeouts>,
    ) -> Result<Self, discovery::Error> {
        let hub = fleet.hub.as_ref().filter(|_| purpose != Purpose::Events);
        let placements = fleet.providers.iter().find_map(|it| it.placements(hub?));
        let pollers = timeouts.map(|it| pollers::start(&fleet, it.probe_interval(), hub.is_some()));
        let (dumps, members): (_, Vec<_>) = (
            std::mem::take(&mut fleet.dumps),
            fleet.members.iter().cloned().collect(),
        );
        let (sender, events) = mpsc::unbounded_channel();
        let mut store = Store::new(purpose, placements);
        store.is_union = fleet.is_union();
        store.overlays = std::mem::take(&mut fleet.overlays);
        let mut cache = Self {
            clients: std::mem::take(&mut fleet.clients),
            fleet,
            store,
            timeouts,
            tasks: HashMap::new(),
            sender,
            events,
            pollers: pollers.unwrap_or_default(),
            was_synced: false,
            was_announced: false,
        };
        members
            .into_iter()
            .for_each(|member| cache.apply_member(MemberEvent::Added(member)));
        cache
            .store
            .serve_gateways(cache.fleet.hub.as_ref().and_then(Hub::gateways));
        cache.store.select(&cache.fleet.targets)?;
        cache.load(dumps);
        cache.run_commands();
        Ok(cache)
    }

    /// Waits until something has happened, and takes it in. It may be cancelled.
    pub async fn advance(&mut self) -> Result<(), discovery::Error> {
        tokio::select! {
            Some((list, event)) = self.events.recv() => self.store.apply(list, event),
            Some(polled) = self.pollers.next() => self.apply_polled(polled),
        }
        while let Ok((list, event)) = self.events.try_recv() {
            self.store.apply(list, event);
        }
        if let Some(error) = self.store.hub_error().filter(|_| !self.was_synced) {
            return Err(error.clone().into());
        }
        self.store.look_for_unlabeled(false);
        self.run_commands();
        self.was_synced |= self.timeouts.is_some() && self.store.is_synced();
        Ok(())
    }

    /// As [`Self::advance`], but returns `false` if `stop` comes first.
    pub async fn advance_until(
        &mut self,
        stop: impl Future<Output = ()>,
    ) -> Result<bool, discovery::Error> {
        tokio::select! {
            advanced = self.advance() => advanced.map(|()| true),
            () = stop => Ok(false),
        }
    }

    /// True once: at the first call after a watch has read the fleet.
    pub fn has_just_synced(&mut self) -> bool {
        self.has_synced() && !std::mem::replace(&mut self.was_announced, true)
    }

    /// Whether a watch has read the fleet once.
    pub fn has_synced(&self) -> bool {
        self.was_synced || self.store.is_synced()
    }

    /// A member's client. A file and a member with no way in have none.
    pub fn client(&self, member: &str) -> Option<&Cluster> {
        self.clients.get(member)
    }

    /// Says that the fleet has been read, for people and scripts that wait for that.
    pub fn announce(&self) {
        let (objects, members) = (self.store.count(), self.fleet.members.len());
        terminal::note(format_args!(
            "watching {objects} objects on {members} members"
        ));
    }

    fn apply_polled(&mut self, polled: Polled) {
        match polled {
            Polled::Tick => self.store.tick(),
            Polled::Members(provider, members) => {
                let events = self.fleet.members.update(provider, members);
                let duplicates = self.fleet.members.new_duplicates();
                duplicates.iter().for_each(terminal::warn);
                for event in events {
                    match &event {
                        MemberEvent::Added(member) => tracing::info!("{} has joined", member.name),
                        MemberEvent::Changed(member) => {
                            tracing::debug!("{} has changed", member.name)
                        }
                        MemberEvent::Removed(name) => tracing::info!("{name} has left"),
                    }
                    self.apply_member(event);
                }
            }
            Polled::Kinds(hub, targets) => {
                if let Err(error) = self.select(hub, targets) {
                    terminal::warn(format_args!("cannot follow the hub's kinds: {error}"));
                }
            }
        }
    }

    fn select(&mut self, hub: Hub, mut targets: Vec<Target>) -> Result<(), discovery::Error> {
        // A policy is known by its schema, and one that could not be fetched must not drop the kind.
        let is_selected =
            |old: &&Target| targets.iter().any(|it| it.group_kind() == old.group_kind());
        let missing = self.fleet.targets.iter().filter(|old| !is_selected(old));
        let kept: Vec<Target> = missing
            .filter(|old| hub.served.contains(&old.kind.resource))
            .cloned()
            .collect();
        targets.extend(kept);
        self.store.serve_gateways(hub.gateways());
        let added = self.store.select(&targets)?;
        (self.fleet.hub, self.fleet.targets) = (Some(hub), targets);
        added
            .iter()
            .for_each(|kind| tracing::info!("the hub now serves {kind}"));
        if !added.is_empty() {
            let dumps = self.fleet.read_dumps(added.into_iter())?;
            self.load(dumps);
        }
        Ok(())
    }

    fn load(&mut self, dumps: Vec<Stores>) {
        for (kind, store) in dumps.into_iter().flatten() {
            self.store.load(&kind, store);
        }
    }

    fn apply_member(&mut self, event: MemberEvent) {
        match &event {
            MemberEvent::Added(member) | MemberEvent::Changed(member) => {
                if let Source::Live(config) = &member.source {
                    let new = || Cluster::member(config.clone(), self.fleet.member_timeout);
                    let client = self.clients.entry(member.name.clone()).or_insert_with(new);
                    client.reconfigure(config.clone());
                } else {
                    self.clients.remove(&member.name);
                }
            }
            MemberEvent::Removed(name) => drop(self.clients.remove(name)),
        }
        self.store.apply_member(event);
    }

    fn run_commands(&mut self) {
        for command in self.store.take_commands() {
            match command {
                Command::Start(id, list) => self.start_list(id, list, None),
                Command::LookUp(id, list, keys) => {
                    self.start_list(
                        id,
                        list,
                        Some(Scope {
                            keys,
                            ..Scope::default()
                        }),
                    );
                }
                Command::Stop(id) => self.tasks.remove(&id).iter().for_each(AbortHandle::abort),
                Command::Warn(warning) => terminal::warn(warning),
                // A one-shot command names the lost members at its end, in their order.
                _ if self.timeouts.is_none() => {}
                Command::ReportLost(error) => {
                    terminal::warn(format_args!("{} is unreachable: {error}", error.cluster));
                }
                Command::ReportBack(member) => {
                    let name = member.as_deref().unwrap_or(self.fleet.hub_name());
                    terminal::note(format_args!("{name} answers again"));
                }
            }
        }
    }

    /// With a `look_up`, only those objects are read, and once.
    fn start_list(&mut self, id: ListId, list: List, look_up: Option<Scope>) {
        let sender = self.sender.clone();
        let sink = move |event| drop(sender.send((id, event)));
        let cluster = match list.subject.member() {
            Some(member) => self.clients.get(member),
            None if self.fleet.hub.is_none() => return sink(self.list_files(&list)),
            None => self.fleet.hub_cluster(),
        };
        // The member has left again, and a command to stop the list follows.
        let Some(cluster) = cluster.cloned() else {
            return;
        };
        let is_hub = list.subject.member().is_none();
        let timeouts = self.timeouts.map(|timeouts| Timeouts {
            first_answer: if is_hub {
                cluster.timeout()
            } else {
                timeouts.first_answer
            },
            ..timeouts
        });
        let List {
            resource, query, ..
        } = list;
        let reflector = Reflector {
            cluster,
            resource,
            query,
            is_hub,
            sink,
        };
        let task = match (look_up, timeouts) {
            (Some(scope), _) => {
                let patience = timeouts.map_or(Duration::ZERO, |it| it.unreachable_after);
                tokio::spawn(reflector.look_up(scope, patience))
            }
            (None, Some(timeouts)) => tokio::spawn(reflector.run(timeouts)),
            (None, None) => tokio::spawn(reflector.list_once()),
        };
        self.tasks.insert(id, task.abort_handle());
    }

    /// With `--local`, the files answer in place of a hub.
    fn list_files(
        &self,
        List {
            resource, query, ..
        }: &List,
    ) -> WatchEvent {
        let is_listed = |it: &&Object| it.group_kind() == resource.kind && query.covers(&it.key());
        let objects = self.fleet.local_objects.iter().filter(is_listed);
        WatchEvent::Listed(objects.map(Object::pack).collect())
    }
}

impl Drop for FleetCache {
    fn drop(&mut self) {
        self.tasks.values().for_each(AbortHandle::abort);
    }
}
