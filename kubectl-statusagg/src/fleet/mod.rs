//! The edge towards the whole fleet: from the user's arguments to inventories, and back to the hub.

pub mod clusterset;
pub mod dumps;
mod error;
pub mod files;
mod hub;
pub mod karmada;
mod local;
mod members;
mod roster;
mod selection;
mod settle;
mod target;

use std::{collections::BTreeMap, path::PathBuf, sync::Arc, time::Duration};

pub use error::Error;
use futures::future;
pub use hub::{Hub, TopologyKinds};
pub use roster::{MemberSource, Roster};
pub use selection::{Scope, Selection};
pub use settle::{Change, Destination, Outcome, Problem, WRITES_IN_FLIGHT, settle};
pub use target::Target;

use self::{
    dumps::{Dump, Stores},
    local::LocalHub,
};
use crate::{
    cluster::{self, Cluster},
    engine::{Inventory, Matcher, MemberStore, Topology},
    model::{GroupKind, Object},
    rules::{Kind, Rules, Shape, builtin},
    terminal,
};

/// Where the hub's objects come from.
#[expect(clippy::large_enum_variant, reason = "there is one for each run")]
pub enum HubSource {
    Live(Hub),
    /// `--local`, with the paths of `--crds`.
    Files {
        crds: Vec<PathBuf>,
    },
}

/// What to open.
pub struct Plan {
    pub hub: HubSource,
    pub selection: Selection,
    pub rules: Rules,
    pub match_by_owner: bool,
    pub roster: Roster,
    pub member_timeout: Duration,
}

/// A hub, its members and the selected kinds. Every file has been read, and no object of a cluster.
pub struct Fleet {
    /// `None` with `--local`.
    pub hub: Option<Hub>,
    /// With `--local`, every object of the files, selected or not.
    pub local_objects: Vec<Object>,
    pub targets: Vec<Target>,
    pub members: Vec<MemberSource>,
    pub roster: Roster,
    pub member_timeout: Duration,
    pub selection: Selection,
    pub rules: Rules,
    pub match_by_owner: bool,
    /// By member name, until they are taken into inventories.
    dumps: BTreeMap<String, Stores>,
}

/// The fleet at one moment.
pub struct Snapshot {
    /// One for each target.
    pub inventories: Vec<Inventory>,
    /// One for each member that could not be read, in whole or in part.
    pub unreachable: Vec<cluster::Error>,
}

impl Fleet {
    pub async fn open(plan: Plan) -> Result<Self, Error> {
        let Plan {
            hub,
            selection,
            rules,
            match_by_owner,
            roster,
            member_timeout,
        } = plan;
        let mut fleet = Self {
            hub: None,
            local_objects: Vec::new(),
            targets: Vec::new(),
            members: Vec::new(),
            roster,
            member_timeout,
            selection,
            rules,
            match_by_owner,
            dumps: BTreeMap::new(),
        };
        match hub {
            HubSource::Live(hub) => {
                fleet.members = fleet.roster.members(Some(&hub)).await?;
                fleet.targets = hub
                    .targets(&fleet.selection, &fleet.rules, match_by_owner)
                    .await?;
                fleet.hub = Some(hub);
                fleet.reread_dumps()?;
            }
            HubSource::Files { crds } => {
                fleet.members = fleet.roster.members(None).await?;
                let mut local = LocalHub {
                    objects: files::objects(&fleet.selection.files)?,
                    crds: files::crds(&crds)?,
                };
                let dumps = fleet.read_dumps(local.objects.iter().map(Object::group_kind))?;
                let evidence = |kind: &GroupKind| {
                    dumps
                        .values()
                        .filter_map(|stores| stores.get(kind))
                        .collect()
                };
                fleet.targets =
                    local.targets(&fleet.selection, &fleet.rules, match_by_owner, &evidence)?;
                (fleet.local_objects, fleet.dumps) = (local.objects, dumps);
            }
        }
        fleet.warn_of_slips();
        Ok(fleet)
    }

    fn warn_of_slips(&self) {
        let selected: Vec<&Kind> = self.targets.iter().map(|target| &*target.kind).collect();
        let is_served = |kind: &GroupKind| match &self.hub {
            Some(hub) => hub.resource(kind).is_some(),
            None => {
                builtin::rule(kind).is_some()
                    || self.local_objects.iter().any(|o| o.group_kind() == *kind)
            }
        };
        self.rules
            .lint(&selected, is_served)
            .iter()
            .for_each(terminal::warn);
    }

    /// Asks the hub again what it serves and who the members are, and returns whether either changed.
    pub async fn refresh(&mut self, cluster: Cluster, schemas_too: bool) -> Result<bool, Error> {
        let hub = Hub::discover(cluster).await?;
        let members = self.roster.members(Some(&hub)).await?;
        let mut changed = !members
            .iter()
            .map(MemberSource::identity)
            .eq(self.members.iter().map(MemberSource::identity));
        let serves_the_same = self
            .hub
            .as_ref()
            .is_some_and(|old| old.served == hub.served);
        // The files of -f are read once: they may have been standard input.
        if self.selection.files.is_empty() && (schemas_too || !serves_the_same) {
            let targets = hub
                .targets(&self.selection, &self.rules, self.match_by_owner)
                .await?;
            changed |= !targets
                .iter()
                .map(Target::identity)
                .eq(self.targets.iter().map(Target::identity));
            self.targets = targets;
        }
        (self.hub, self.members) = (Some(hub), members);
        Ok(changed)
    }

    /// Reads the members that are files, for the present targets.
    pub fn reread_dumps(&mut self) -> Result<(), Error> {
        self.dumps = self.read_dumps(self.targets.iter().map(|t| t.kind.resource.kind.clone()))?;
        Ok(())
    }

    fn read_dumps(
        &self,
        kinds: impl Iterator<Item = GroupKind>,
    ) -> Result<BTreeMap<String, Stores>, Error> {
        let matcher = |kind: &GroupKind| Matcher {
            by_owner: self.match_by_owner,
            by_labels: self.rules.label_match(kind).cloned(),
        };
        let matchers = kinds.map(|kind| (kind.clone(), matcher(&kind))).collect();
        let files = self.members.iter().filter_map(|member| match member {
            MemberSource::File(dump) => Some(dump),
            MemberSource::Live(_) | MemberSource::Reported { .. } => None,
        });
        let files: Vec<&Dump> = files.collect();
        let stores = dumps::read(&files, &matchers)?;
        Ok(files
            .iter()
            .map(|dump| dump.name.clone())
            .zip(stores)
            .collect())
    }

    /// The namespace of `-n`, if it was searched and none of `inventories` has an object in it.
    /// Cluster-scoped objects are selected whatever the namespace, and would hide a misspelt one.
    pub fn empty_namespace<'a>(
        &self,
        mut inventories: impl Iterator<Item = &'a Inventory>,
    ) -> Option<&str> {
        let namespace = self.selection.namespace.as_deref()?;
        let was_searched = self.targets.iter().any(|t| t.scope.namespace == namespace);
        let has_one = inventories.any(|i| i.kind.resource.namespaced && !i.hub.is_empty());
        (was_searched && !has_one).then_some(namespace)
    }

    /// What to call the hub when its own status is judged.
    pub fn hub_name(&self) -> &str {
        self.hub.as_ref().map_or("local", |hub| hub.cluster.name())
    }

    /// Reads the hub, and then each member. `member_done` is told of each that has been read.
    pub async fn read(&mut self, member_done: impl Fn()) -> Result<Snapshot, Error> {
        let reads = self.targets.iter().map(|target| self.read_hub(target));
        let mut inventories = future::try_join_all(reads).await?;

        let wanted = self
            .targets
            .iter()
            .zip(&inventories)
            .map(|(target, inventory)| members::Wanted {
                target: target.clone(),
                keys: inventory.hub.keys().cloned().collect(),
            });
        let wanted: Arc<[members::Wanted]> = wanted.collect();
        let (targets, timeout, member_done) =
            (self.targets.clone(), self.member_timeout, &member_done);
        let reads = self.members.clone().into_iter().map(|member| {
            let (wanted, dumped) = (wanted.clone(), self.take_dump(&member, &targets));
            async move {
                let read = match member {
                    MemberSource::File(_) | MemberSource::Reported { .. } => (dumped, None),
                    MemberSource::Live(access) => {
                        let task = tokio::spawn(members::read(access, wanted, timeout)).await;
                        task.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
                    }
                };
                member_done();
                read
            }
        });

        let mut unreachable = Vec::new();
        for (stores, error) in future::join_all(reads).await {
            unreachable.extend(error);
            for (inventory, store) in inventories.iter_mut().zip(stores) {
                inventory.members.push(store);
            }
        }
        if let Some(hub) = self.hub.as_ref().filter(|_| self.roster.karmada) {
            karmada::follow_bindings(hub, &self.members, &self.targets, &mut inventories).await?;
            unreachable.extend(self.members.iter().filter_map(karmada::not_ready));
        }
        Ok(Snapshot {
            inventories,
            unreachable,
        })
    }

    /// One kind's selected objects, with no members yet.
    pub async fn read_hub(&self, target: &Target) -> Result<Inventory, Error> {
        if let Some(hub) = &self.hub {
            return hub.read(target).await;
        }
        let mut inventory = Inventory::new(target.kind.clone());
        for object in self
            .local_objects
            .iter()
            .filter(|o| o.group_kind() == target.kind.resource.kind)
        {
            target.file(&mut inventory, object.clone());
        }
        Ok(inventory)
    }

    /// A store for each target, holding what the member's file has; for a live member, nothing.
    pub fn take_dump(&mut self, member: &MemberSource, targets: &[Target]) -> Vec<MemberStore> {
        let mut stores = self.dumps.remove(member.name()).unwrap_or_default();
        let store = |target: &Target| {
            let dumped = stores.remove(&target.kind.resource.kind);
            dumped.unwrap_or_else(|| MemberStore::new(member.name(), target.matcher.clone()))
        };
        targets.iter().map(store).collect()
    }

    /// What is needed to follow the references of the inventories' objects that have one of `shapes`.
    pub async fn topology(&self, inventories: &[Inventory], shapes: &[Shape]) -> Topology {
        if let Some(hub) = &self.hub {
            return hub.topology(TopologyKinds::of(inventories, shapes)).await;
        }
        let mut topology = Topology::default();
        self.local_objects
            .iter()
            .for_each(|object| topology.insert(object));
        topology
    }
}
