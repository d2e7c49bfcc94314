//! Making a [`Fleet`]: listing the members, and resolving the selection.

use std::{
    collections::{BTreeMap, HashMap},
    rc::Rc,
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, bail};
use itertools::Itertools;

use super::{
    Fleet, HubConfig, Origin,
    discovery::{self, Hub, LeftOut, Selection, Served, Target, local},
    heartbeat::Heartbeats,
    manifests::{ManifestSet, Manifests},
    members::{
        self, Member, MemberSet, Provider,
        dumps::{self, Contents},
    },
    release::{self, Release},
};
use crate::{
    api::{GroupKind, KindSchema, Object, Resource, resource, text},
    client::Cluster,
    files::{self, Document},
    rules::{self, Kind, Rules, builtin},
    status::{Allowance, Settings},
};

/// Where the flags say that the objects are.
#[derive(Debug, Default, derive_more::IsVariant)]
pub enum Source {
    #[default]
    Hub,
    /// `--local`, with the CRDs of `--crds`.
    Files(Vec<Document>),
    /// `--no-hub`.
    Members,
    /// `events`, which has a hub and reads only the members.
    Events,
}

/// The arguments, with every file read and no cluster contacted.
#[derive(Default)]
pub struct Options {
    pub source: Source,
    pub selection: Selection,
    pub rules: Rules,
    pub settings: Settings,
    /// The hub, or with no hub the cluster that holds the lists of members, if one does.
    pub management: Option<(Cluster, HubConfig)>,
    /// The one that holds unless `-n` gives another. Files have none.
    pub default_namespace: Option<String>,
    pub providers: Vec<Provider>,
    pub own_manifests: BTreeMap<Arc<str>, ManifestSet>,
    pub release: Option<Release>,
    pub member_timeout: Duration,
    /// Whether to go on while a list of members is empty.
    pub is_watch: bool,
    /// Whether to go on while no cluster serves a kind whose CRD is among the manifests.
    pub waits_for_crds: bool,
    /// Whether to read all that may explain a verdict, and not only what bears on it.
    pub reads_all_causes: bool,
}

impl Options {
    #[must_use]
    pub fn with_hub(mut self, (hub, config): (Cluster, HubConfig)) -> Self {
        self.settings.hub_name = hub.name().to_owned();
        self.default_namespace = Some(hub.default_namespace().to_owned());
        self.management = Some((hub, config));
        self
    }
}

/// The selection, resolved.
struct Resolved {
    origin: Origin,
    targets: Vec<Target>,
    served: Served,
    /// Files are read early where their objects tell what kinds there are.
    dumps: Option<Vec<Contents>>,
}

impl Fleet {
    /// Also returns what the members that are files hold.
    pub(super) async fn open(mut options: Options) -> anyhow::Result<(Self, Vec<Contents>)> {
        let mut management = match options.management.clone() {
            Some((cluster, config)) => Some((Hub::connect(cluster).await?, config)),
            None => None,
        };
        let hub = management.as_ref().map(|(hub, _)| hub);
        let members = list_members(&mut options, hub).await?;
        check_members(&options, &members)?;
        let mut clients = HashMap::new();
        for member in members.iter() {
            if let Some(config) = member.config() {
                let client = Cluster::member(config.clone(), options.member_timeout);
                clients.insert(member.name.clone(), client);
            }
        }

        // With only files there is no context, and the dumps tell where a manifest was applied.
        if options.source.is_members() && clients.is_empty() {
            options.default_namespace = None;
        }
        let mut manifests = Manifests::gather(&mut options, &members)?;
        let mut excluded = LeftOut::new();
        if let Some(objects) = &mut options.selection.manifests {
            let served = hub.map_or(&[][..], |hub| &hub.served);
            for exclusion in &options.selection.exclusions {
                exclusion.apply_to_manifests(objects, served, &mut excluded);
            }
        }
        let mut resolved = if let Some(release) = &mut options.release {
            let clients = release::clients(&members, &clients);
            release.read(&clients).await;
            if !options.is_watch {
                release.require(&clients).await?;
            }
            let contents = release.contents(&clients, &options.selection, &options.rules);
            let release::Contents { objects, targets } = contents.await?;
            manifests = release.manifests();
            Resolved {
                dumps: Some(release.copies(&targets)),
                origin: Origin::Manifests(objects),
                targets,
                served: Served::default(),
            }
        } else {
            let hub = management.as_mut().map(|(hub, _)| hub);
            let in_order = Vec::from_iter(members.iter().filter_map(|it| clients.get(&it.name)));
            resolve_once_served(&mut options, hub, &members, &in_order).await?
        };
        for exclusion in &options.selection.exclusions {
            exclusion.apply_to_targets(&mut resolved.targets, &mut excluded);
        }
        let targets = resolved.targets;
        targets.iter().try_for_each(|it| it.kind.check_script())?;
        let matcher = |it: &Target| (it.group_kind().clone(), it.matcher.clone());
        let dumps = match resolved.dumps {
            Some(dumps) => dumps,
            None => dumps::read(&members, targets.iter().map(matcher).collect())?,
        };
        let mut fleet = Self {
            left_out: left_out(&options.selection, &targets, &resolved.served.resources),
            undiscovered: resolved.served.failures,
            origin: resolved.origin.into(),
            selection: options.selection,
            rules: options.rules.into(),
            settings: options.settings.into(),
            targets,
            excluded,
            members,
            release: options.release,
            management,
            manifests: Rc::new(manifests),
            providers: options.providers,
            clients,
            member_timeout: options.member_timeout,
            heartbeats: None,
        };
        let is_judged_alone = fleet.selection.is_for_verdicts && !fleet.has_members();
        if is_judged_alone && let Some(hub) = fleet.hub() {
            let namespace = fleet.selection.namespace.as_deref();
            fleet.heartbeats = Some(Heartbeats::open(&hub.cluster, namespace).await);
        }
        fleet.lint_rules()?;
        Ok((fleet, dumps))
    }

    fn lint_rules(&self) -> Result<(), rules::Error> {
        let selected: Vec<&Kind> = self.targets.iter().map(|target| &*target.kind).collect();
        let is_served = |kind: &GroupKind| match self.hub() {
            Some(hub) => hub.resource(kind).is_some(),
            None => {
                builtin::is_known(kind)
                    || selected.iter().any(|it| it.resource.kind == *kind)
                    || (self.origin.objects().iter()).any(|it| it.group_kind() == *kind)
            }
        };
        for warning in self.rules.lint(&selected, is_served)? {
            tracing::warn!("{warning}");
        }
        Ok(())
    }
}

/// With no hub there is not even a type until some member serves it, so a watch waits here.
async fn list_members(
    options: &mut Options,
    hub: Option<&Hub>,
) -> Result<MemberSet, members::Error> {
    let mut has_said_so = false;
    loop {
        let mut providers = options.providers.clone();
        let (mut members, empty) = members::list(&mut providers, hub).await?;
        match empty {
            Some(error) if !options.is_watch => return Err(error),
            Some(error) if !has_said_so => tracing::info!("{error} yet"),
            _ => {}
        }
        if !options.source.is_members() || !members.is_empty() {
            for warning in members.new_duplicates() {
                tracing::warn!("{warning}");
            }
            options.providers = providers;
            return Ok(members);
        }
        has_said_so = true;
        tokio::time::sleep(Duration::from_secs(2)).await;
    }
}

/// As [`resolve`], but where the options say so it waits for the CRDs that the manifests bring.
async fn resolve_once_served(
    options: &mut Options,
    mut hub: Option<&mut Hub>,
    members: &MemberSet,
    clients: &[&Cluster],
) -> anyhow::Result<Resolved> {
    let mut has_waited = false;
    loop {
        let selection = options.selection.clone();
        let error = match resolve(options, hub.as_deref(), members, clients).await {
            Err(error) if options.waits_for_crds && is_brought(&error, &selection) => error,
            resolved => return resolved,
        };
        if !std::mem::replace(&mut has_waited, true) {
            tracing::info!("waiting for its CRD to be installed: {error}");
        }
        options.selection = selection;
        tokio::time::sleep(Duration::from_secs(1)).await;
        if let Some(hub) = hub.as_deref_mut() {
            *hub = Hub::discover(hub.cluster.clone()).await?;
        }
    }
}

/// Whether the error is of a kind that is not served yet, and whose CRD is in the manifests.
fn is_brought(error: &anyhow::Error, selection: &Selection) -> bool {
    use discovery::Error::{NoMemberServes, NotServed};
    let Some(NotServed(kind) | NoMemberServes(kind)) = error.downcast_ref() else {
        return false;
    };
    let mut specs = selection.manifests.iter().flatten().map(Object::spec);
    specs.any(|crd| crd["group"] == kind.group && crd["names"]["kind"] == kind.kind)
}

fn check_members(options: &Options, members: &MemberSet) -> anyhow::Result<()> {
    if let Allowance::Named(allowed) = &options.settings.allow_unreachable
        && !members.is_empty()
        && let Some(name) = allowed.iter().find(|name| !members.contains(name))
    {
        let hint = text::did_you_mean(name, members.iter().map(|it| &it.name));
        bail!("--allow-unreachable: no member is named {name:?}{hint}");
    }
    if options.source.is_events()
        && let Some(Member { name, .. }) = members.iter().find(|it| it.config().is_none())
    {
        bail!("{name} cannot be watched: it is a file, or a cluster with no proxy");
    }
    Ok(())
}

async fn resolve(
    options: &mut Options,
    hub: Option<&Hub>,
    members: &MemberSet,
    clients: &[&Cluster],
) -> anyhow::Result<Resolved> {
    let (selection, rules) = (&mut options.selection, &options.rules);
    let hub = hub.context("no hub");
    let namespace = options.default_namespace.as_deref().unwrap_or("default");
    let is_bare_status = selection.is_for_status && selection.manifests.is_none();
    let (mut served, mut dumps) = (Served::default(), None);
    let mut from_files = |selection: &mut Selection, crds: &[Document]| {
        let mut objects = selection.take_manifests();
        let kinds = objects.iter().map(Object::group_kind);
        let matchers = kinds.map(|it| (it.clone(), selection.matcher(&it, rules)));
        let dumps = dumps.insert(dumps::read(members, matchers.collect())?);
        let copies = dumps.iter().map(|it| &it.stores).collect_vec();
        let crds = files::manifests::crds(crds)?;
        let targets = local::targets(&mut objects, &crds, &copies, selection, rules)?;
        anyhow::Ok((objects, targets))
    };
    let (origin, targets) = match &options.source {
        Source::Files(crds) => {
            let (objects, targets) = from_files(selection, crds)?;
            (Origin::Files(objects), targets)
        }
        Source::Members if clients.is_empty() && selection.manifests.is_some() => {
            let (objects, targets) = from_files(selection, &[])?;
            local::check_namespaces(&objects, &targets)?;
            (Origin::Manifests(objects), targets)
        }
        // Files have no discovery, so their own objects tell what kinds there are.
        Source::Members if clients.is_empty() => {
            let dumps = dumps.insert(dumps::read_all(members)?);
            let copies = dumps.iter().map(|it| &it.stores).collect_vec();
            let (mut objects, crds) = (dumps::samples(dumps), BTreeMap::new());
            let targets = local::targets(&mut objects, &crds, &copies, selection, rules)?;
            (Origin::Members, targets)
        }
        Source::Hub if is_bare_status && !clients.is_empty() => {
            served.add(hub?.clone());
            served.ask(clients, selection, &[]).await;
            let mut no_objects = Vec::new();
            let targets = served.targets(selection, &mut no_objects, namespace, rules);
            (Origin::Hub, targets.await?)
        }
        Source::Members => {
            let mut objects = selection.take_manifests();
            served.ask(clients, selection, &objects).await;
            let targets = served.targets(selection, &mut objects, namespace, rules);
            let targets = targets.await.inspect_err(|_| served.warn_of_failures())?;
            match selection.manifests {
                Some(_) => (Origin::Manifests(objects), targets),
                None => (Origin::Members, targets),
            }
        }
        // A type that is named needs no schema, and may exist only on the members.
        Source::Events if !selection.is_default() => {
            served.add(hub?.clone());
            served.ask(clients, selection, &[]).await;
            let scopes = selection.scopes(&served.resources, namespace)?.into_iter();
            let targets = scopes.map(|(resource, scope)| {
                let mut resource = resource.clone();
                resource.only_metadata = resource.kind.is_secret();
                let kind = rules.kind(resource, KindSchema::default());
                Target::new(kind, scope, selection, rules)
            });
            (Origin::Hub, targets.collect())
        }
        Source::Hub | Source::Events => {
            let hub = hub?;
            served.add(hub.clone());
            let has_members = !options.providers.is_empty();
            // A controller names what it makes, so a member has no copy by that name.
            selection.skips_owned = selection.all_kinds && has_members;
            let targets = hub.targets(selection, rules).await.inspect_err(|error| {
                use discovery::Error::{NotServed, Type};
                if has_members && matches!(error, Type(_) | NotServed(_)) && !options.waits_for_crds {
                    tracing::info!("If only the members have this type, get, describe, wait and check take --no-hub.");
                }
            });
            (Origin::Hub, targets?)
        }
    };
    // One look by `status` has such a member in its answer.
    if selection.names_no_kind() && (options.is_watch || !selection.is_for_status) {
        served.warn_of_failures();
    }
    Ok(Resolved {
        origin,
        targets,
        served,
        dumps,
    })
}

/// Workloads go first, and then custom kinds, as those are what a user is likely to miss.
fn left_out(selection: &Selection, targets: &[Target], served: &[Resource]) -> Vec<String> {
    let is_selected = |it: &Resource| targets.iter().any(|t| *t.group_kind() == it.kind);
    let is_workload = |it: &GroupKind| it.group == "apps" && it.kind != "ReplicaSet";
    resource::preferred(served)
        .filter(|it| selection.is_default() && it.namespaced && it.has_status_subresource)
        .filter(|it| !is_selected(it))
        .sorted_by_key(|it| (!is_workload(&it.kind), it.kind.is_built_in(), &it.plural))
        .map(|it| resource::shortest_plural(it, served))
        .collect()
}
