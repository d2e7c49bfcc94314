//! The one way in which every command reads the fleet.
//!
//! The [`Store`] is pure: it says which lists it wants, and keeps what they tell. A [`FleetCache`]
//! runs a reflector for each of those lists, and hands the store their events. A one-shot command
//! lists until the store is complete; a watch goes on.

mod outage;
mod pollers;
mod reflector;
mod release;
mod store;

use std::{collections::HashMap, future::ready, pin::pin, time::Duration};

use futures::{
    StreamExt,
    stream::{FuturesUnordered, LocalBoxStream, SelectAll},
};
use tokio::{sync::mpsc, task::AbortHandle};

pub use self::{
    outage::Timeouts,
    store::{Purpose, Store, Trigger, WatchEvent},
};
use self::{
    pollers::Polled,
    reflector::Reflector,
    store::{Command, List, ListId, Reading},
};
use super::{
    Fleet, Options,
    discovery::{self, Exclusion, Hub, Target},
    members::{Member, MemberEvent, dumps},
};
use crate::{
    api::{ObjectId, Timestamp},
    client::Cluster,
    status::{Assessment, ObjectCopies},
};

/// A list that was read again is watched again after this, unless the answer has ended the command.
const RESUME_AFTER: Duration = Duration::from_millis(500);

/// Enough to keep every core busy. More would only take memory.
const COPIES_AT_ONCE: usize = 4096;

pub struct FleetCache {
    pub fleet: Fleet,
    pub store: Store,
    /// `None` where each list is read once.
    timeouts: Option<Timeouts>,
    tasks: HashMap<ListId, AbortHandle>,
    sender: mpsc::UnboundedSender<(ListId, WatchEvent)>,
    events: mpsc::UnboundedReceiver<(ListId, WatchEvent)>,
    pollers: SelectAll<LocalBoxStream<'static, Polled>>,
    /// Until then, a hub that cannot be read is the user's mistake and not an outage.
    was_synced: bool,
    was_announced: bool,
}

impl FleetCache {
    /// Resolves the options and starts to read. With `timeouts` it goes on following the objects,
    /// their copies, the kinds and the members.
    pub async fn open(
        options: Options,
        purpose: Purpose,
        timeouts: Option<Timeouts>,
    ) -> anyhow::Result<Self> {
        let reads_all_causes = options.reads_all_causes;
        let (fleet, dumps) = Fleet::open(options).await?;
        let hub = fleet.hub().filter(|_| purpose != Purpose::Events);
        let placements = fleet.providers.iter().find_map(|it| it.placements(hub?));
        let pollers = timeouts.map(|it| pollers::start(&fleet, it, hub.is_some()));
        let (origin, manifests) = (fleet.origin.clone(), fleet.manifests.clone());
        let mut store = Store::new(purpose, origin, manifests, placements);
        store.is_for_status = fleet.selection.is_for_status;
        (fleet.members.iter()).for_each(|it| store.apply_member(MemberEvent::Added(it.clone())));
        store.serve_gateways(fleet.hub().map(|hub| &*hub.served));
        store.select(&fleet.targets)?;
        store.prepare_causes(fleet.has_members(), reads_all_causes);
        store.load(dumps);
        let (sender, events) = mpsc::unbounded_channel();
        let mut cache = Self {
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
        cache.poll_release();
        cache.run_commands();
        Ok(cache)
    }

    /// Waits until every list has been read. `progress` is told how many members have been.
    pub async fn complete(&mut self, progress: impl Fn(usize)) -> Result<(), discovery::Error> {
        while !self.store.is_complete() {
            self.advance().await?;
            progress(self.store.members_read());
        }
        Ok(())
    }

    /// After [`Self::complete`], reads the pods and Events beside the copies that are not healthy.
    pub async fn read_causes(&mut self) -> Result<(), discovery::Error> {
        for (id, _) in self.store.take_changed() {
            if self.store.has_causes(&id.kind)
                && let Some(copies) = self.store.object(&id)
            {
                self.store.follow(&self.fleet.assess(&copies));
            }
        }
        self.complete(drop).await
    }

    /// Assesses each object that may have a new result, and hands over `None` for one that is gone.
    /// One on which a member or a pod has yet to be heard is left for a later call.
    pub fn for_each_change(
        &mut self,
        mut visit: impl FnMut(&Fleet, ObjectId, Option<(&ObjectCopies, &Assessment)>),
    ) {
        while let changed @ [_, ..] = &self.store.take_changed()[..] {
            for batch in changed.chunks(COPIES_AT_ONCE.div_ceil(self.fleet.members.len() + 1)) {
                let ids = batch.iter().map(|(id, _)| id);
                for id in ids.clone().filter(|id| !self.store.contains(id)) {
                    visit(&self.fleet, id.clone(), None);
                }
                let objects = Vec::from_iter(ids.filter_map(|id| self.store.object(id)));
                for (copies, assessment) in objects.iter().zip(self.fleet.assess_all(&objects)) {
                    if !self.store.follow(&assessment) {
                        visit(&self.fleet, copies.id(), Some((copies, &assessment)));
                    }
                }
            }
        }
    }

    /// Says what `--exclude` has left out, once the fleet has been read.
    pub fn report_exclusions(&self) -> Result<(), discovery::Error> {
        let left_out = self.store.excluded().chain(&self.fleet.excluded);
        let left_out = left_out.cloned().collect();
        let is_empty = self.store.count() == 0 && self.store.not_found().next().is_none();
        let note = Exclusion::report(&self.fleet.selection.exclusions, &left_out, is_empty)?;
        note.inspect(|note| tracing::info!("{note}"));
        Ok(())
    }

    /// Has the lists read again, so that the store is complete only on answers given from now on.
    /// A watch keeps trying the clusters that are down anyway, so it leaves them out.
    pub fn reread(&mut self) {
        self.store.reread(self.timeouts.is_none());
        self.run_commands();
    }

    /// The namespace of `-n`, if it was searched and has no selected object. Cluster-scoped objects
    /// are selected whatever the namespace, and would hide a misspelt one.
    pub fn empty_namespace(&self) -> Option<&str> {
        let namespace = self.fleet.selection.namespace.as_deref()?;
        let was_searched = (self.fleet.targets.iter()).any(|it| it.scope.namespace == namespace);
        let has_one = (self.store.inventories())
            .any(|it| it.kind.resource.namespaced && !it.objects.is_empty());
        (was_searched && !has_one).then_some(namespace)
    }

    /// A member that holds a selected object, for when the hub has none.
    pub async fn any_holder(&self) -> Option<&str> {
        let holds = async |member: &Member| {
            if member.config().is_none() {
                let mut kinds = self.store.inventories().zip(&self.fleet.targets);
                return kinds.find_map(|(kind, target)| {
                    let mut copies = kind.members.get(&member.name)?.copies();
                    copies.any(|it| target.scope.selects(&it)).then_some(())
                });
            }
            let client = self.fleet.client(&member.name)?.with_permit().await.ok()?;
            for target in &self.fleet.targets {
                let (resource, queries) = (&target.kind.resource, target.scope.queries());
                for query in queries
                    .into_iter()
                    .flat_map(|it| member.narrow(resource, it))
                {
                    if client.has_any(resource, &query).await.unwrap_or_default() {
                        return Some(());
                    }
                }
            }
            None
        };
        let members = self.fleet.members.iter();
        let answers = members.map(async |member| holds(member).await.map(|()| &*member.name));
        let mut holders = pin!(FuturesUnordered::from_iter(answers).filter_map(ready));
        holders.next().await
    }

    /// Waits until something has happened, and takes it in. It may be cancelled.
    pub async fn advance(&mut self) -> Result<(), discovery::Error> {
        self.run_commands();
        let due = self.store.next_due().filter(|_| self.timeouts.is_some());
        let left = |at: Timestamp| at.duration_since(Timestamp::now()).try_into();
        let pause = due.map(|at| left(at).unwrap_or_default());
        tokio::select! {
            () = async { tokio::time::sleep(pause.unwrap_or_default()).await }, if pause.is_some() => self.store.pass_time(Timestamp::now()),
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

    /// Says that the fleet has been read, for people and scripts that wait for that.
    pub fn announce(&self) {
        let (objects, members) = (self.store.count(), self.fleet.members.len());
        tracing::info!("watching {objects} objects on {members} members");
    }

    fn apply_polled(&mut self, polled: Polled) {
        match polled {
            Polled::Tick => self.store.tick(),
            Polled::MembersUnread(provider) => {
                let name = self.fleet.providers[provider].describe();
                self.store.set_unread(provider, Some(name));
            }
            Polled::Members(provider, members) => {
                self.store.set_unread(provider, None);
                let events = members.map(|it| self.fleet.members.update(provider, it));
                for duplicate in self.fleet.members.new_duplicates() {
                    tracing::warn!("{duplicate}");
                }
                for event in events.into_iter().flatten() {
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
            Polled::Release(news) => {
                if let Some((release, contents)) = news.map(|it| *it) {
                    self.apply_release(release, contents);
                }
                self.poll_release();
            }
            Polled::Heartbeats(heartbeats) => {
                self.fleet.heartbeats = Some(heartbeats);
                self.store.touch_all();
            }
            Polled::Kinds(hub, targets) => {
                if let Err(error) = self.select(hub, targets) {
                    tracing::warn!("cannot follow the hub's kinds: {error}");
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
        self.store.serve_gateways(Some(&hub.served));
        let added = self.store.select(&targets)?;
        (self.fleet.management.iter_mut()).for_each(|it| it.0 = hub.clone());
        self.fleet.targets = targets;
        if !added.is_empty() {
            (added.iter()).for_each(|kind| tracing::info!("the hub now serves {kind}"));
            let new = (self.fleet.targets.iter()).filter(|it| added.contains(it.group_kind()));
            let matchers = new.map(|it| (it.group_kind().clone(), it.matcher.clone()));
            (self.store).load(dumps::read(&self.fleet.members, matchers.collect())?);
        }
        Ok(())
    }

    fn apply_member(&mut self, event: MemberEvent) {
        let (name, config) = match &event {
            MemberEvent::Added(member) | MemberEvent::Changed(member) => {
                (&member.name, member.config())
            }
            MemberEvent::Removed(name) => (name, None),
        };
        if let Some(config) = config {
            let new = || Cluster::member(config.clone(), self.fleet.member_timeout);
            let client = self.fleet.clients.entry(name.clone()).or_insert_with(new);
            client.reconfigure(config.clone());
        } else {
            self.fleet.clients.remove(name);
        }
        self.store.apply_member(event);
    }

    fn run_commands(&mut self) {
        for command in self.store.take_commands() {
            match command {
                Command::Read(id, list, reading) => self.read(id, list, reading),
                Command::Stop(id) => self.tasks.remove(&id).iter().for_each(AbortHandle::abort),
                Command::Warn(warning) => tracing::warn!("{warning}"),
                // A one-shot command names the lost members at its end, in their order.
                _ if self.timeouts.is_none() || self.store.is_for_status => {}
                Command::ReportLost(error) => {
                    tracing::warn!("{} is unreachable: {error}", error.cluster);
                }
                Command::ReportBack(member) => {
                    let name = member.as_deref().unwrap_or(&self.fleet.settings.hub_name);
                    tracing::info!("{name} answers again");
                }
            }
        }
    }

    fn read(&mut self, id: ListId, list: List, reading: Reading) {
        let cluster = match list.subject.member() {
            Some(member) => self.fleet.clients.get(member),
            None => self.fleet.hub().map(|hub| &hub.cluster),
        };
        // The member has left again, and a command to stop the list follows.
        let Some(cluster) = cluster.cloned() else {
            return;
        };
        let (is_hub, mut timeouts) = (list.subject.member().is_none(), self.timeouts);
        if let Some(timeouts) = timeouts.as_mut().filter(|_| is_hub) {
            timeouts.first_answer = cluster.timeout();
        }
        // One look does not wait a second time for a member that was silent on its kinds.
        let mut silent =
            (self.fleet.undiscovered.iter()).filter(|it| it.code().is_none() && !is_hub);
        if self.store.is_for_status
            && timeouts.is_none()
            && let Some(error) = silent.find(|it| it.cluster == cluster.name())
        {
            return drop(self.sender.send((id, WatchEvent::Lost(error.clone()))));
        }
        let sender = self.sender.clone();
        let sink = move |event| drop(sender.send((id, event)));
        let reflector = Reflector {
            cluster,
            resource: list.resource,
            query: list.query,
            is_hub,
            sink,
        };
        let task = match (reading, timeouts) {
            (Reading::Only(keys), _) => {
                let patience = timeouts.map_or(Duration::ZERO, |it| it.unreachable_after);
                tokio::spawn(reflector.look_up(keys, patience))
            }
            (_, None) => tokio::spawn(async move { reflector.list_once().await }),
            (Reading::First, Some(timeouts)) => tokio::spawn(reflector.run(timeouts)),
            (Reading::Again, Some(timeouts)) => tokio::spawn(async move {
                reflector.list_once().await;
                tokio::time::sleep(RESUME_AFTER).await;
                reflector.run(timeouts).await;
            }),
        };
        (self.tasks.insert(id, task.abort_handle()).iter()).for_each(AbortHandle::abort);
    }
}

impl Drop for FleetCache {
    fn drop(&mut self) {
        self.tasks.values().for_each(AbortHandle::abort);
    }
}
