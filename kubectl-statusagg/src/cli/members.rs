//! The flags that name members, and say how their copies are judged.

use std::time::Duration;

use anyhow::{Context, bail};

use super::{ConnectionArgs, ObjectArgs, values};
use crate::{
    engine::{Allowance, CONTROLLER_NAME, Expect, Settings},
    fleet::{Fleet, HubSource},
    members::{ContextPatterns, Provider, dumps},
    model::{Key, text},
};

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Members")]
pub struct MemberArgs {
    /// Kubeconfig contexts, as names and patterns: 'a,edge-*,!edge-7'
    #[arg(long, value_name = "PATTERNS", value_delimiter = ',')]
    pub members: Vec<String>,

    /// A member's dump, as `kubectl get -o yaml` prints it; a folder gives a member per file
    #[arg(long, value_name = "[NAME=]PATH")]
    pub member_file: Vec<String>,

    /// The members of an Antrea ClusterSet on the hub
    #[arg(long, value_name = "NS/NAME")]
    pub clusterset: Option<String>,

    /// The hub's Karmada clusters, through its cluster proxy; objects are expected where bindings place them
    #[arg(long)]
    pub karmada: bool,

    /// How long each member may take to answer
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = values::timeout)]
    pub member_timeout: Duration,
}

impl MemberArgs {
    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
            && self.member_file.is_empty()
            && self.clusterset.is_none()
            && !self.karmada
    }

    /// Where to ask who the members are. No pattern matches the context `hub`.
    pub fn providers(
        &self,
        connection: &ConnectionArgs,
        hub: Option<&str>,
    ) -> anyhow::Result<Vec<Provider>> {
        let mut providers = Vec::new();
        if !self.members.is_empty() {
            let patterns = ContextPatterns::new(&self.members, hub, connection.kubeconfig());
            providers.push(Provider::Contexts(patterns));
        }
        for argument in &self.member_file {
            providers.push(Provider::Files(dumps::named(argument)?));
        }
        if let Some(key) = self.clusterset(connection.namespace.as_deref())? {
            providers.push(Provider::ClusterSet(key, connection.kubeconfig()));
        }
        providers.extend(self.karmada.then_some(Provider::Karmada));
        Ok(providers)
    }

    /// The ClusterSet, which is in `namespace` unless the flag names another.
    pub fn clusterset(&self, namespace: Option<&str>) -> anyhow::Result<Option<Key>> {
        let mut key = self.clusterset.as_deref().map(Key::parse);
        if let Some(key) = key.as_mut().filter(|key| key.namespace.is_empty()) {
            key.namespace = namespace
                .context("--clusterset takes NAMESPACE/NAME")?
                .to_owned();
        }
        Ok(key)
    }
}

/// The flags of every command that judges hub objects by their copies.
#[derive(Clone, Debug, clap::Args)]
pub struct JudgeArgs {
    #[command(flatten)]
    pub objects: ObjectArgs,

    #[command(flatten)]
    pub members: MemberArgs,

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

    /// Members that may be down without voting: up to N of them, or these
    #[arg(long, value_name = "N|NAMES", value_parser = values::allowance, help_heading = "Members")]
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
            allow_unreachable: self.allow_unreachable.clone().unwrap_or(Allowance::UpTo(0)),
            controller_name: self.controller_name.clone(),
            script_clock: crate::model::Timestamp::now,
            ..Settings::default()
        }
    }

    /// Checks every argument and reads every file, before any object is read from a cluster.
    pub async fn open(&self, connection: &ConnectionArgs) -> anyhow::Result<Fleet> {
        let (mut fleet, hub) = self.objects.prepare(connection).await?;
        let hub_context = match &hub {
            HubSource::Live(hub) => Some(hub.cluster.name()),
            HubSource::Files { .. } => connection.context.as_deref(),
        };
        fleet.providers = self.members.providers(connection, hub_context)?;
        fleet.match_by_owner = self.match_ == Match::Owner;
        fleet.member_timeout = self.members.member_timeout;
        let fleet = fleet.open(hub).await?;
        if let Some(Allowance::Named(allowed)) = &self.allow_unreachable
            && let Some(name) = allowed.iter().find(|name| !fleet.members.contains(name))
        {
            let hint = text::did_you_mean(name, fleet.members.iter().map(|it| &it.name));
            bail!("--allow-unreachable: no member is named {name:?}{hint}");
        }
        Ok(fleet)
    }
}
