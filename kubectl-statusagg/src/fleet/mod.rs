//! The edge towards the whole fleet: from the user's arguments to inventories, and back to the hub.

pub mod dumps;
mod error;
pub mod files;
mod hub;
mod local;
mod members;
mod selection;
mod settle;
mod target;

use std::{collections::BTreeMap, path::PathBuf, sync::Arc, time::Duration};

pub use error::Error;
use futures::future;
pub use hub::{Hub, TopologyKinds};
pub use selection::{Scope, Selection};
pub use settle::{Change, Destination, Outcome, Problem, settle};
pub use target::Target;

use self::{
    dumps::{Dump, Stores},
    local::LocalHub,
};
use crate::{
    cluster::{self, Access},
    engine::{Inventory, Matcher, MemberStore, Topology},
    model::{GroupKind, Object},
    rules::{Rules, Shape},
};

/// Where the hub's objects come from.
pub enum HubSource {
    Live(Hub),
    /// `--local`, with the paths of `--crds`.
    Files {
        crds: Vec<PathBuf>,
    },
}

/// Where one member's objects come from.
#[derive(Clone, Debug)]
pub enum MemberSource {
    Live(Access),
    File(Dump),
}

impl MemberSource {
    pub fn name(&self) -> &str {
        match self {
            Self::Live(access) => &access.name,
            Self::File(dump) => &dump.name,
        }
    }
}

/// What to open.
pub struct Plan {
    pub hub: HubSource,
    pub selection: Selection,
    pub rules: Rules,
    pub match_by_owner: bool,
    pub members: Vec<MemberSource>,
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
            members,
            member_timeout,
        } = plan;
        let mut names = std::collections::BTreeSet::new();
        if let Some(repeated) = members.iter().find(|member| !names.insert(member.name())) {
            return Err(Error::SameName(repeated.name().to_owned()));
        }
        let read_dumps = |kinds: &mut dyn Iterator<Item = GroupKind>| {
            let matcher = |kind: &GroupKind| Matcher {
                by_owner: match_by_owner,
                by_labels: rules.label_match(kind).cloned(),
            };
            let matchers = kinds.map(|kind| (kind.clone(), matcher(&kind))).collect();
            let files = members.iter().filter_map(|member| match member {
                MemberSource::File(dump) => Some(dump),
                MemberSource::Live(_) => None,
            });
            let files: Vec<&Dump> = files.collect();
            let stores = dumps::read(&files, &matchers)?;
            Ok::<BTreeMap<_, _>, Error>(
                files
                    .iter()
                    .map(|dump| dump.name.clone())
                    .zip(stores)
                    .collect(),
            )
        };

        let (hub, local_objects, targets, dumps) = match hub {
            HubSource::Live(hub) => {
                let targets = hub.targets(&selection, &rules, match_by_owner).await?;
                let dumps = read_dumps(&mut targets.iter().map(|t| t.kind.resource.kind.clone()))?;
                (Some(hub), Vec::new(), targets, dumps)
            }
            HubSource::Files { crds } => {
                let mut local = LocalHub {
                    objects: files::objects(&selection.files)?,
                    crds: files::crds(&crds)?,
                };
                let dumps = read_dumps(&mut local.objects.iter().map(Object::group_kind))?;
                let evidence = |kind: &GroupKind| {
                    dumps
                        .values()
                        .filter_map(|stores| stores.get(kind))
                        .collect()
                };
                let targets = local.targets(&selection, &rules, match_by_owner, &evidence)?;
                (None, local.objects, targets, dumps)
            }
        };
        Ok(Self {
            hub,
            local_objects,
            targets,
            members,
            member_timeout,
            selection,
            rules,
            match_by_owner,
            dumps,
        })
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
                    MemberSource::File(_) => (dumped, None),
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
        Ok(Snapshot {
            inventories,
            unreachable,
        })
    }

    async fn read_hub(&self, target: &Target) -> Result<Inventory, Error> {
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
