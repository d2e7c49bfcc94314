//! The flags that say how copies are judged, and against what: a hub, manifests or a release.

use anyhow::ensure;
use clap::ArgGroup;

use super::{ConnectionArgs, MemberArgs, ObjectArgs, values};
use crate::{
    api::{Key, text::is_word},
    fleet::{
        Options, Source,
        members::{Member, Provider, overlays},
        release::{Destinations, Release, Tool},
    },
    rules::Grace,
    status::{Allowance, CONTROLLER_NAME, Expect},
};

/// The flags of every command that judges hub objects by their copies.
#[derive(Clone, Debug, clap::Args)]
pub struct JudgeArgs {
    #[command(flatten)]
    pub objects: ObjectArgs,

    // Its heading, Members, goes on for the flags below.
    #[command(flatten)]
    pub members: MemberArgs,

    /// What a member should run, in place of the hub's spec: a file or a kustomization; any other folder has one of those per member
    #[arg(long, value_name = "[NAME=]PATH")]
    pub member_manifests: Vec<String>,

    /// How copies are paired with hub objects
    #[arg(long = "match", value_enum, default_value = "name", value_name = "BY")]
    pub match_: Match,

    /// Which members should hold a copy
    #[arg(long, value_enum, default_value = "all", value_name = "WHICH")]
    pub expect: Expect,

    /// Whether a copy has to have the hub's spec
    #[arg(long, value_enum, default_value = "compare", value_name = "MODE")]
    pub sync: Sync,

    /// Members that may be down without voting: up to N of them, up to P percent, or these
    #[arg(long, value_name = "N|P%|NAMES")]
    pub allow_unreachable: Option<Allowance>,

    /// How long a fault may last before it is Failing, as 2m or crash=2m,pull=10s. The faults: pull, crash, config, node, ready, metrics, budget, address
    #[arg(long, value_name = "[FAULT=]DURATION")]
    pub grace: Option<Grace>,

    /// The controllerName of our entries on the hub; entries already under it are adopted
    #[arg(long, value_name = "NAME", default_value = CONTROLLER_NAME, value_parser = values::controller_name, help_heading = "Objects")]
    pub controller_name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Match {
    /// By group, kind, namespace and name
    Name,
    /// By the copy's owned-by annotation, and else by name
    Owner,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Sync {
    /// A copy with another spec is OutOfSync
    Compare,
    /// Specs are not compared
    Ignore,
}

impl JudgeArgs {
    /// Checks every argument and reads every file, before any cluster is contacted.
    pub fn options(&self, connection: &ConnectionArgs) -> anyhow::Result<Options> {
        let mut options = self.objects.options(connection)?;
        let hub = options.management.as_ref().map(|(hub, _)| hub.name());
        let hub = hub.or(connection.context.as_deref());
        options.providers = self.members.providers(connection, hub, false)?;
        self.complete(options)
    }

    /// The current context is contacted only if it holds a list of members.
    fn without_hub(&self, connection: &ConnectionArgs) -> anyhow::Result<Options> {
        let mut options = self.objects.without_hub(connection)?;
        ensure!(
            self.match_ == Match::Name || self.objects.has_files(),
            "--match owner pairs copies with the objects of a hub or of -f"
        );
        options.selection.is_by_name_only =
            !self.objects.has_files() && self.member_manifests.is_empty();
        "no hub".clone_into(&mut options.settings.hub_name);
        options.source = Source::Members;
        options.providers = self.members.providers(connection, None, true)?;
        let current = connection.cluster();
        let namespace = current.map(|it| it.default_namespace().to_owned());
        options.default_namespace = Some(namespace.unwrap_or("default".to_owned()));
        if options.providers.iter().any(Provider::needs_hub) {
            options.management = Some(connection.management()?);
        }
        self.complete(options)
    }

    fn complete(&self, mut options: Options) -> anyhow::Result<Options> {
        options.own_manifests = overlays::read(&self.member_manifests)?;
        options.member_timeout = self.members.member_timeout;
        options.selection.by_owner = self.match_ == Match::Owner;
        let settings = &mut options.settings;
        (settings.expect, settings.compare_specs) = (self.expect, self.sync == Sync::Compare);
        settings.allow_unreachable = self.allow_unreachable.clone().unwrap_or_default();
        settings.grace = self.grace.clone().unwrap_or_default();
        settings.controller_name.clone_from(&self.controller_name);
        Ok(options)
    }
}

/// The flags of the commands that only read, and so need no hub.
#[derive(Clone, Debug, clap::Args)]
pub struct ReadArgs {
    #[command(flatten)]
    pub judge: JudgeArgs,

    /// Read only the members: the objects are all that they have, or those of -f, -k and --member-manifests
    #[arg(long, conflicts_with = "local", help_heading = "Members")]
    no_hub: bool,

    /// Show the values of any field that differs, though they could be secret; never those of a Secret
    #[arg(long, help_heading = "Members")]
    show_values: bool,
}

impl ReadArgs {
    /// As [`JudgeArgs::options`], unless `--no-hub` is given.
    pub fn options(&self, connection: &ConnectionArgs) -> anyhow::Result<Options> {
        if !self.no_hub {
            return self.judge.options(connection);
        }
        self.judge.members.require()?;
        self.judge.without_hub(connection)
    }

    /// For `status`, which covers all that the flags do not rule out, and needs no hub.
    pub fn widen(&mut self, connection: &ConnectionArgs) {
        let (objects, members) = (&mut self.judge.objects, &self.judge.members);
        let has_hub = connection.context.is_some() || objects.local || members.karmada;
        self.no_hub |= !has_hub && !members.is_empty();
        let names_objects =
            objects.words.len() > 1 || objects.words.iter().any(|it| it.contains('/'));
        objects.all_namespaces |= connection.namespace.is_none() && !names_objects;
        objects.all_kinds |= objects.words.is_empty();
    }
}

/// Where Argo CD is installed by default.
const ARGO_CD: &str = "argocd";

/// The flags of the commands that give verdicts, on a release or on any objects.
#[derive(Debug, clap::Args)]
#[command(group = ArgGroup::new("release").conflicts_with_all(["words", "exclude", "manifests", "local", "selector", "all_kinds", "member_manifests", "karmada"]))]
pub struct VerdictArgs {
    #[command(flatten)]
    pub read: ReadArgs,

    /// Select the objects of this Helm release, and hold each member to its latest revision's manifest
    #[arg(long, value_name = "NAME", group = "release", value_parser = key, help_heading = "Releases")]
    helm_release: Option<Key>,

    /// Select the objects of an Argo CD Application or ApplicationSet; the members are its destinations
    #[arg(long, value_name = "[NS/]NAME", group = "release", value_parser = key, help_heading = "Releases")]
    argocd_app: Option<Key>,

    /// Select this Flux Kustomization on each member, and the objects of its inventory
    #[arg(long, value_name = "[NS/]NAME", group = "release", value_parser = key, help_heading = "Releases")]
    flux_kustomization: Option<Key>,

    /// `wait --revision`.
    #[arg(skip)]
    pub revision: Option<String>,
}

/// The name goes into a selector, where any other character would mean something.
fn key(text: &str) -> Result<Key, &'static str> {
    let key = Key::parse(text);
    if key.name.is_empty() || !is_word(&key.name, "-.") || !is_word(&key.namespace, "-.") {
        return Err("expected NAME or NAMESPACE/NAME");
    }
    Ok(key)
}

impl VerdictArgs {
    pub fn release(&self) -> Option<&Key> {
        let given = self.helm_release.as_ref().or(self.argocd_app.as_ref());
        given.or(self.flux_kustomization.as_ref())
    }

    /// As [`ReadArgs::options`], with the release if one is given. If it `waits`, that need not exist yet.
    pub fn options(&self, connection: &ConnectionArgs, waits: bool) -> anyhow::Result<Options> {
        let mut options = match self.release() {
            Some(key) => self.of_release(key.clone(), connection, waits)?,
            None => self.read.options(connection)?,
        };
        options.selection.is_for_verdicts = true;
        options.rules.shows_values = self.read.show_values;
        Ok(options)
    }

    /// A release needs no hub, and with no members is that of the current cluster.
    fn of_release(
        &self,
        mut key: Key,
        connection: &ConnectionArgs,
        waits: bool,
    ) -> anyhow::Result<Options> {
        let mut judge = self.read.judge.clone();
        let members = &mut judge.members;
        let mut namespace = connection.namespace.clone();
        if self.argocd_app.is_some() {
            ensure!(
                members.member_file.is_empty(),
                "--argocd-app reads clusters, and --member-file gives none"
            );
            let installed_in = members.argocd.as_deref().unwrap_or(ARGO_CD);
            namespace.get_or_insert(installed_in.to_owned());
            if members.is_empty() {
                members.argocd = Some(ARGO_CD.to_owned());
            }
        }
        if key.namespace.is_empty() {
            key.namespace = namespace.unwrap_or_default();
        }
        let mut options = judge.without_hub(connection)?;
        let tool = if self.argocd_app.is_some() {
            let destinations =
                Destinations::new(key.clone(), std::mem::take(&mut options.providers), waits);
            options.providers = vec![Provider::Destinations(Box::new(destinations.clone()))];
            options.management = Some(connection.management()?);
            Tool::ArgoCd(destinations)
        } else if self.helm_release.is_some() {
            Tool::Helm
        } else {
            Tool::Flux
        };
        if options.providers.is_empty() {
            let current = Member::live("context", connection.cluster()?.config());
            options.providers.push(Provider::Current(Box::new(current)));
        }
        (options.is_watch, options.selection.namespace) = (waits, None);
        options.release = Some(Release::new(tool, key, self.revision.clone()));
        Ok(options)
    }
}
