//! The flags that say how copies are judged.

use anyhow::{bail, ensure};

use super::{ConnectionArgs, MemberArgs, ObjectArgs, values};
use crate::{
    api::text,
    fleet::{
        Fleet, HubSource,
        members::{Provider, overlays},
    },
    status::{Allowance, CONTROLLER_NAME, Expect, Settings},
    terminal,
};

/// The flags of every command that judges hub objects by their copies.
#[derive(Clone, Debug, clap::Args)]
pub struct JudgeArgs {
    #[command(flatten)]
    pub objects: ObjectArgs,

    #[command(flatten)]
    pub members: MemberArgs,

    /// What a member should run, in place of the hub's spec: a file or a kustomization; any other folder has one of those per member
    #[arg(long, value_name = "[NAME=]PATH", help_heading = "Members")]
    pub member_manifests: Vec<String>,

    /// How copies are paired with hub objects
    #[arg(
        long = "match",
        value_enum,
        default_value = "name",
        value_name = "BY",
        help_heading = "Members"
    )]
    pub match_: Match,

    /// Which members should hold a copy
    #[arg(
        long,
        value_enum,
        default_value = "all",
        value_name = "WHICH",
        help_heading = "Members"
    )]
    pub expect: Expect,

    /// Whether a copy has to have the hub's spec
    #[arg(
        long,
        value_enum,
        default_value = "compare",
        value_name = "MODE",
        help_heading = "Members"
    )]
    pub sync: Sync,

    /// Members that may be down without voting: up to N of them, up to P percent, or these
    #[arg(long, value_name = "N|P%|NAMES", help_heading = "Members")]
    pub allow_unreachable: Option<Allowance>,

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
    pub fn settings(&self) -> Settings {
        Settings {
            expect: self.expect,
            compare_specs: self.sync == Sync::Compare,
            allow_unreachable: self.allow_unreachable.clone().unwrap_or_default(),
            controller_name: self.controller_name.clone(),
            script_clock: crate::api::Timestamp::now,
            ..Settings::default()
        }
    }

    /// Checks every argument and reads every file, before any object is read from a cluster.
    pub async fn open(&self, connection: &ConnectionArgs, is_watch: bool) -> anyhow::Result<Fleet> {
        let (fleet, hub) = self.with_hub(connection).await?;
        self.finish(fleet, hub, is_watch).await
    }

    async fn with_hub(&self, connection: &ConnectionArgs) -> anyhow::Result<(Fleet, HubSource)> {
        let (mut fleet, hub) = self.objects.prepare(connection).await?;
        let hub_context = match &hub {
            HubSource::Live(hub) => Some(hub.cluster.name()),
            _ => connection.context.as_deref(),
        };
        fleet.providers = self.members.providers(connection, hub_context, false)?;
        Ok((fleet, hub))
    }

    /// The current context is contacted only if it holds a list of members.
    async fn without_hub(&self, connection: &ConnectionArgs) -> anyhow::Result<(Fleet, HubSource)> {
        self.members.require()?;
        let mut fleet = self.objects.fleet(connection)?;
        ensure!(
            self.match_ == Match::Name || self.objects.has_files(),
            "--match owner pairs copies with the objects of a hub or of -f"
        );
        fleet.providers = self.members.providers(connection, None, true)?;
        if fleet.providers.iter().any(Provider::needs_hub) {
            connection.manage(&mut fleet).await?;
        }
        let namespace = connection
            .cluster()
            .map_or("default".to_owned(), |it| it.default_namespace().to_owned());
        Ok((fleet, HubSource::None { namespace }))
    }

    async fn finish(
        &self,
        mut fleet: Fleet,
        hub: HubSource,
        is_watch: bool,
    ) -> anyhow::Result<Fleet> {
        fleet.overlays = overlays::read(&self.member_manifests)?;
        fleet.match_by_owner = self.match_ == Match::Owner;
        (fleet.member_timeout, fleet.is_watch) = (self.members.member_timeout, is_watch);
        let has_hub_and_members = matches!(hub, HubSource::Live(_)) && !self.members.is_empty();
        let fleet = fleet.open(hub).await.inspect_err(|error| {
            use crate::fleet::discovery::Error::{NotServed, Type};
            if has_hub_and_members && matches!(error.downcast_ref(), Some(Type(_) | NotServed(_))) {
                terminal::note("If only the members have this type, get, describe, wait and check take --no-hub.");
            }
        })?;
        if let Some(Allowance::Named(allowed)) = &self.allow_unreachable
            && !fleet.members.is_empty()
            && let Some(name) = allowed.iter().find(|name| !fleet.members.contains(name))
        {
            let hint = text::did_you_mean(name, fleet.members.iter().map(|it| &it.name));
            bail!("--allow-unreachable: no member is named {name:?}{hint}");
        }
        Ok(fleet)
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
}

impl ReadArgs {
    /// As [`JudgeArgs::open`], for a command that gives verdicts.
    pub async fn open(&self, connection: &ConnectionArgs, is_watch: bool) -> anyhow::Result<Fleet> {
        let (mut fleet, hub) = self.prepare(connection).await?;
        fleet.selection.is_for_verdicts = true;
        self.judge.finish(fleet, hub, is_watch).await
    }

    pub async fn open_for_audit(&self, connection: &ConnectionArgs) -> anyhow::Result<Fleet> {
        let (fleet, hub) = self.prepare(connection).await?;
        self.judge.finish(fleet, hub, false).await
    }

    async fn prepare(&self, connection: &ConnectionArgs) -> anyhow::Result<(Fleet, HubSource)> {
        match self.no_hub {
            true => self.judge.without_hub(connection).await,
            false => self.judge.with_hub(connection).await,
        }
    }
}
