//! The flags that say how copies are judged, and against what.

use anyhow::ensure;

use super::{ConnectionArgs, MemberArgs, ObjectArgs, values};
use crate::{
    fleet::{
        Options, Source,
        members::{Provider, overlays},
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

    /// Which members should hold a copy [default: all]
    #[arg(long, value_enum, value_name = "WHICH")]
    pub expect: Option<Expect>,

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
    pub(super) fn without_hub(&self, connection: &ConnectionArgs) -> anyhow::Result<Options> {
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
        settings.expect = self.expect.unwrap_or(Expect::All);
        settings.compare_specs = self.sync == Sync::Compare;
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
    pub(super) show_values: bool,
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
