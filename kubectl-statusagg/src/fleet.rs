//! The user's arguments, resolved: the hub, the selected kinds and the members.

use std::{collections::BTreeMap, path::PathBuf, rc::Rc, time::Duration};

use crate::{
    cluster::{self, Cluster},
    discovery::{self, Hub, LocalHub, Selection, Target, TopologyKinds, files},
    engine::{Inventory, Matcher, Topology},
    members::{
        self, MemberSet, Provider, Source,
        dumps::{self, Dump, Stores},
    },
    model::{GroupKind, Object},
    rules::{Kind, Rules, Shape, builtin},
    terminal,
};

/// Where the hub's objects come from.
pub enum HubSource {
    Live(Hub),
    /// `--local`, with the paths of `--crds`.
    Files {
        crds: Vec<PathBuf>,
    },
}

/// Makes the hub's configuration anew from the kubeconfig as it is now.
pub type HubConfig = Rc<dyn Fn() -> Result<cluster::ClusterConfig, cluster::ConfigError>>;

/// What is known before any object is read from a cluster.
pub struct Fleet {
    /// `None` with `--local`.
    pub hub: Option<Hub>,
    pub hub_config: Option<HubConfig>,
    /// With `--local`, every object of the files, selected or not.
    pub local_objects: Vec<Object>,
    pub selection: Selection,
    pub rules: Rc<Rules>,
    pub match_by_owner: bool,
    pub targets: Vec<Target>,
    pub providers: Vec<Provider>,
    pub members: MemberSet,
    pub member_timeout: Duration,
    /// What the members that are files hold, until the cache takes it.
    pub dumps: Vec<Stores>,
}

impl Fleet {
    /// A fleet with no hub, kinds or members yet.
    pub fn new(selection: Selection, rules: Rules) -> Self {
        Self {
            hub: None,
            hub_config: None,
            local_objects: Vec::new(),
            selection,
            rules: Rc::new(rules),
            match_by_owner: false,
            targets: Vec::new(),
            providers: Vec::new(),
            members: MemberSet::default(),
            member_timeout: Duration::ZERO,
            dumps: Vec::new(),
        }
    }

    /// Lists the members, resolves the selection and reads every file.
    pub async fn open(mut self, hub: HubSource) -> anyhow::Result<Self> {
        match hub {
            HubSource::Live(hub) => {
                self.members = members::list(&mut self.providers, Some(&hub)).await?;
                let targets = hub.targets(&self.selection, &self.rules, self.match_by_owner);
                self.targets = targets.await?;
                self.hub = Some(hub);
                self.dumps =
                    self.read_dumps(self.targets.iter().map(Target::group_kind).cloned())?;
            }
            HubSource::Files { crds } => {
                self.members = members::list(&mut self.providers, None).await?;
                let mut local = LocalHub {
                    objects: files::objects(&self.selection.files)?,
                    crds: files::crds(&crds)?,
                };
                let dumps = self.read_dumps(local.objects.iter().map(Object::group_kind))?;
                let evidence =
                    |kind: &GroupKind| dumps.iter().filter_map(|it| it.get(kind)).collect();
                self.targets =
                    local.targets(&self.selection, &self.rules, self.match_by_owner, &evidence)?;
                (self.local_objects, self.dumps) = (local.objects, dumps);
            }
        }
        (self.targets.iter()).try_for_each(|target| target.kind.check_script())?;
        self.lint_rules();
        Ok(self)
    }

    fn lint_rules(&self) {
        let selected: Vec<&Kind> = self.targets.iter().map(|target| &*target.kind).collect();
        let is_served = |kind: &GroupKind| match &self.hub {
            Some(hub) => hub.resource(kind).is_some(),
            None => {
                builtin::is_known(kind)
                    || self.local_objects.iter().any(|o| o.group_kind() == *kind)
            }
        };
        self.rules
            .lint(&selected, is_served)
            .iter()
            .for_each(terminal::warn);
    }

    /// Reads the objects of some kinds from the members that are files.
    pub fn read_dumps(
        &self,
        kinds: impl Iterator<Item = GroupKind>,
    ) -> Result<Vec<Stores>, discovery::Error> {
        let matcher = |kind: &GroupKind| Matcher {
            by_owner: self.match_by_owner,
            by_labels: self.rules.label_match(kind).cloned(),
        };
        let matchers: BTreeMap<_, _> = kinds.map(|kind| (kind.clone(), matcher(&kind))).collect();
        let files = self
            .members
            .iter()
            .filter_map(|member| match &member.source {
                Source::File(dump) => Some(dump),
                Source::Live(_) | Source::Agent => None,
            });
        dumps::read(&files.collect::<Vec<&Dump>>(), &matchers)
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

    pub fn hub_cluster(&self) -> Option<&Cluster> {
        self.hub.as_ref().map(|hub| &hub.cluster)
    }

    /// What to call the hub when its own status is judged.
    pub fn hub_name(&self) -> &str {
        self.hub_cluster().map_or("local", Cluster::name)
    }

    /// Whether anything can change: not if the hub and all members are files.
    pub fn is_live(&self) -> bool {
        let mut members = self.members.iter();
        self.hub.is_some() || members.any(|member| matches!(member.source, Source::Live(_)))
    }

    /// What is needed to follow the references of the inventories' objects that have one of `shapes`.
    pub async fn topology<'a>(
        &self,
        inventories: impl Iterator<Item = &'a Inventory>,
        shapes: &[Shape],
    ) -> Topology {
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
