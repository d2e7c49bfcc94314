//! The user's arguments, resolved: the hub, the selected kinds and the members.

pub mod cache;
pub mod discovery;
pub mod heartbeat;
mod manifests;
pub mod members;

use std::{
    collections::{BTreeMap, HashMap},
    path::PathBuf,
    rc::Rc,
    sync::Arc,
    time::Duration,
};

use crate::{
    api::{GroupKind, Object, Resource, resource},
    client::{self, Cluster},
    files,
    fleet::{
        discovery::{
            Hub, LocalHub, ManifestSet, Overlays, Selection, Served, Target, TopologyKinds,
        },
        members::{
            MemberSet, Provider, Source,
            dumps::{self, Dump, Stores},
        },
    },
    rules::{Kind, Rules, Shape, builtin},
    status::{Inventory, Matcher, Topology},
    terminal,
};

/// Where the hub's objects come from.
pub enum HubSource {
    Live(Hub),
    /// `--local`, with the paths of `--crds`.
    Files {
        crds: Vec<PathBuf>,
    },
    /// `--no-hub`, with the namespace that holds unless `-n` gives one.
    None {
        namespace: String,
    },
}

/// Makes the hub's configuration anew from the kubeconfig as it is now.
pub type HubConfig = Rc<dyn Fn() -> Result<client::ClusterConfig, client::ConfigError>>;

/// What is known before any object is read from a cluster.
pub struct Fleet {
    /// `None` with `--local` and with `--no-hub`.
    pub hub: Option<Hub>,
    pub no_hub: bool,
    /// The cluster that holds the lists of members. Where there is a hub, it is that.
    pub management: Option<Hub>,
    /// Whether to go on while a list of members is empty.
    pub is_watch: bool,
    pub hub_config: Option<HubConfig>,
    /// With `--local`, and with `--no-hub -f`, every object of the files, selected or not.
    pub local_objects: Vec<Object>,
    pub selection: Selection,
    /// The kinds with a status that the default selection leaves out, by their plurals.
    pub left_out: Vec<String>,
    /// The members' own manifests, until the cache takes them.
    pub overlays: Overlays,
    pub rules: Rc<Rules>,
    /// With a live hub, the objects of `-f` and `-k`. They only select, and the hub has the spec.
    pub selecting_files: ManifestSet,
    pub match_by_owner: bool,
    pub targets: Vec<Target>,
    pub providers: Vec<Provider>,
    pub members: MemberSet,
    pub member_timeout: Duration,
    /// What the members that are files hold, until the cache takes it.
    pub dumps: Vec<Stores>,
    /// The members that have been contacted already, until the cache takes them too.
    pub clients: HashMap<Arc<str>, Cluster>,
}

impl Fleet {
    /// A fleet with no hub, kinds or members yet.
    pub fn new(selection: Selection, rules: Rules) -> Self {
        Self {
            hub: None,
            no_hub: false,
            management: None,
            is_watch: false,
            hub_config: None,
            local_objects: Vec::new(),
            selection,
            left_out: Vec::new(),
            overlays: Overlays::default(),
            rules: Rc::new(rules),
            selecting_files: ManifestSet::default(),
            match_by_owner: false,
            targets: Vec::new(),
            providers: Vec::new(),
            members: MemberSet::default(),
            member_timeout: Duration::ZERO,
            dumps: Vec::new(),
            clients: HashMap::new(),
        }
    }

    /// Lists the members, resolves the selection and reads every file.
    pub async fn open(mut self, hub: HubSource) -> anyhow::Result<Self> {
        self.no_hub = matches!(hub, HubSource::None { .. });
        self.list_members().await?;
        self.gather_manifests(&hub)?;
        match hub {
            HubSource::None { namespace } => self.resolve_on_members(&namespace).await?,
            HubSource::Live(hub) => {
                // A controller names what it makes, so a member has no copy by that name.
                self.selection.skips_owned = self.selection.all_kinds && !self.providers.is_empty();
                let targets = hub.targets(&self.selection, &self.rules, self.match_by_owner);
                self.targets = targets.await?;
                self.selecting_files.extend(self.selection.take_manifests());
                self.note_left_out(&hub.served);
                self.hub = Some(hub);
                self.dumps =
                    self.read_dumps(self.targets.iter().map(Target::group_kind).cloned())?;
            }
            HubSource::Files { crds } => {
                let mut local = LocalHub {
                    objects: self.selection.take_manifests(),
                    crds: files::manifests::crds(&crds)?,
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
        self.prepare_overlays();
        Ok(self)
    }

    /// With no hub there is not even a type until some member serves it, so a watch waits here.
    pub async fn list_members(&mut self) -> Result<(), members::Error> {
        for round in 0.. {
            let mut providers = self.providers.clone();
            let (members, empty) = members::list(&mut providers, self.management.as_ref()).await?;
            match empty {
                Some(error) if !self.is_watch => return Err(error),
                Some(error) if round == 0 => terminal::note(format_args!("{error} yet")),
                _ => {}
            }
            if !(self.no_hub && members.is_empty()) {
                (self.providers, self.members) = (providers, members);
                break;
            }
            tokio::time::sleep(Duration::from_secs(2)).await;
        }
        self.members
            .new_duplicates()
            .iter()
            .for_each(terminal::warn);
        Ok(())
    }

    /// Adds what the members serve, until every type in the selection or the files is known.
    pub async fn ask_members(&mut self, served: &mut Served) {
        let mut clients = Vec::new();
        for (member, config) in self
            .members
            .iter()
            .filter_map(|it| Some((it, it.config()?)))
        {
            clients.push(Cluster::member(config.clone(), self.member_timeout));
            self.clients.extend(
                clients
                    .last()
                    .map(|client| (member.name.clone(), client.clone())),
            );
        }
        served
            .ask(&clients, &self.selection, &self.local_objects)
            .await;
    }

    async fn resolve_on_members(&mut self, namespace: &str) -> anyhow::Result<()> {
        anyhow::ensure!(
            self.members.iter().any(|member| member.config().is_some()),
            "--no-hub resolves types on the members, so one of them has to be a cluster; for files alone, use --local"
        );
        self.local_objects = self.selection.take_manifests();
        let mut served = Served::default();
        self.ask_members(&mut served).await;
        let targets = served
            .targets(
                &self.selection,
                &mut self.local_objects,
                namespace,
                &self.rules,
            )
            .await;
        // A type that only such a member has cannot be known.
        for error in served
            .failures
            .iter()
            .filter(|_| targets.is_err() || self.selection.names_no_kind())
        {
            terminal::warn(format_args!(
                "types are resolved without {}: {error}",
                error.cluster
            ));
        }
        self.targets = targets?;
        self.note_left_out(&served.resources);
        let is_union = self.is_union();
        for target in &mut self.targets {
            if is_union {
                target.matcher = Matcher::default();
            } else {
                *target = target.for_manifests(&self.rules, self.match_by_owner);
            }
        }
        self.dumps = self.read_dumps(self.targets.iter().map(Target::group_kind).cloned())?;
        Ok(())
    }

    /// Workloads go first, and then custom kinds, as those are what a user is likely to miss.
    fn note_left_out(&mut self, served: &[Resource]) {
        let is_selected = |it: &Resource| self.targets.iter().any(|t| *t.group_kind() == it.kind);
        let mut others: Vec<&Resource> = resource::preferred(served)
            .filter(|it| it.namespaced && it.has_status_subresource && !is_selected(it))
            .filter(|_| self.selection.is_default())
            .collect();
        others.sort_by_key(|it| {
            let is_workload = it.kind.group == "apps" && it.kind.kind != "ReplicaSet";
            (!is_workload, it.kind.is_built_in(), &it.plural)
        });
        let plural = |it: &Resource| resource::shortest_plural(it, served);
        self.left_out = others.into_iter().map(plural).collect();
    }

    /// Whether the objects are whatever the members have.
    pub fn is_union(&self) -> bool {
        self.no_hub && self.selection.manifests.is_none()
    }

    /// Where a named object has to be.
    pub fn place_of_objects(&self) -> &'static str {
        if self.no_hub {
            "on any member that answers"
        } else {
            "on the hub"
        }
    }

    fn lint_rules(&self) {
        let selected: Vec<&Kind> = self.targets.iter().map(|target| &*target.kind).collect();
        let is_served = |kind: &GroupKind| match &self.hub {
            Some(hub) => hub.resource(kind).is_some(),
            None => {
                builtin::is_known(kind)
                    || selected.iter().any(|it| it.resource.kind == *kind)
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
        self.hub_cluster()
            .map_or(if self.no_hub { "no hub" } else { "local" }, Cluster::name)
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
