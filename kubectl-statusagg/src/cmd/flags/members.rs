//! The flags that name members.

use std::{path::PathBuf, time::Duration};

use anyhow::{Context, ensure};

use super::{ConnectionArgs, values};
use crate::{
    api::{Key, Selector},
    fleet::members::{
        ContextPatterns, Inventory, Karmada, KubeconfigFiles, Provider, dumps,
        inventory::{AccessProviders, Options, Vendor},
    },
};

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Members")]
pub struct MemberArgs {
    /// Kubeconfig contexts, as names and patterns: 'a,edge-*,!edge-7', or 'e1=CONTEXT' for a short name
    #[arg(long, value_name = "PATTERNS", value_delimiter = ',')]
    pub members: Vec<String>,

    /// A member's dump, as `kubectl get -o yaml` prints it; a folder gives a member per file
    #[arg(long, value_name = "[NAME=]PATH")]
    pub member_file: Vec<String>,

    /// A kubeconfig's current context; a folder gives a member per file
    #[arg(long, value_name = "[NAME=]PATH")]
    pub member_kubeconfig: Vec<String>,

    /// Argo CD's clusters, from its Secrets in this namespace [default: argocd]
    #[arg(long, value_name = "NS", num_args = 0..=1, require_equals = true, default_missing_value = "argocd", value_parser = values::namespace)]
    pub argocd: Option<String>,

    /// Cluster API's Clusters in this namespace [default: all]
    #[arg(long, value_name = "NS", num_args = 0..=1, require_equals = true, default_missing_value = "")]
    pub cluster_api: Option<String>,

    /// The ClusterProfiles in this namespace
    #[arg(long, value_name = "NS", value_parser = values::namespace)]
    pub cluster_profiles: Option<String>,

    /// How to log in to ClusterProfiles, as a JSON file of providers
    #[arg(long, value_name = "PATH", requires = "cluster_profiles")]
    pub clusterprofile_provider_file: Option<PathBuf>,

    /// The Secrets in this namespace that hold a kubeconfig
    #[arg(long, value_name = "NS", value_parser = values::namespace)]
    pub member_secrets: Option<String>,

    /// Of the clusters that Argo CD, Cluster API, ClusterProfiles, Secrets or Karmada list, those with these labels
    #[arg(long, value_name = "SELECTOR")]
    pub member_selector: Option<Selector>,

    /// Let a login from a Secret run a command on this machine
    #[arg(long)]
    pub allow_member_exec: bool,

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
            && self.member_kubeconfig.is_empty()
            && !self.has_labels()
    }

    /// Whether some of the members come from objects that have labels.
    fn has_labels(&self) -> bool {
        self.karmada
            || self.argocd.is_some()
            || self.cluster_api.is_some()
            || self.cluster_profiles.is_some()
            || self.member_secrets.is_some()
    }

    pub fn require(&self) -> anyhow::Result<()> {
        ensure!(
            !self.is_empty(),
            "no members: name them with --members, --member-kubeconfig or --member-file, or list them with \
             --argocd, --cluster-api, --cluster-profiles, --member-secrets, --clusterset or --karmada"
        );
        Ok(())
    }

    /// Where to ask who the members are. No pattern matches the context `hub`.
    pub fn providers(
        &self,
        connection: &ConnectionArgs,
        hub: Option<&str>,
        no_hub: bool,
    ) -> anyhow::Result<Vec<Provider>> {
        let mut providers = Vec::new();
        if !self.members.is_empty() {
            let patterns = ContextPatterns::new(&self.members, hub, connection.kubeconfig());
            providers.push(Provider::Contexts(patterns));
        }
        for argument in &self.member_kubeconfig {
            providers.push(Provider::Kubeconfigs(KubeconfigFiles::new(argument)?));
        }
        for argument in &self.member_file {
            providers.push(Provider::Files(dumps::named(argument)?));
        }
        if let Some(key) = self.clusterset(connection.namespace.as_deref())? {
            providers.push(Provider::ClusterSet(key, connection.kubeconfig()));
        }
        if self.karmada {
            let selector = self.member_selector.clone().unwrap_or_default();
            providers.push(Provider::Karmada(Karmada { selector, no_hub }));
        }
        let inventories = self.inventories(connection, no_hub)?;
        providers.extend(inventories.into_iter().map(Provider::Inventory));
        Ok(providers)
    }

    pub fn inventories(
        &self,
        connection: &ConnectionArgs,
        no_hub: bool,
    ) -> anyhow::Result<Vec<Inventory>> {
        ensure!(
            self.member_selector.is_none() || self.has_labels(),
            "--member-selector needs --argocd, --cluster-api, --cluster-profiles, --member-secrets or \
             --karmada: other members have no labels"
        );
        let options = Options {
            selector: self.member_selector.clone().unwrap_or_default(),
            allow_exec: self.allow_member_exec,
            no_hub,
            kubeconfig: connection.kubeconfig(),
        };
        let access = match &self.clusterprofile_provider_file {
            Some(path) => AccessProviders::read(path)?,
            None => Default::default(),
        };
        let vendors = [
            (Vendor::ArgoCd, &self.argocd),
            (Vendor::ClusterApi, &self.cluster_api),
            (Vendor::ClusterProfiles(access.0), &self.cluster_profiles),
            (Vendor::Secrets, &self.member_secrets),
        ];
        let given = vendors.into_iter().filter_map(|(vendor, namespace)| {
            Some(Inventory::new(vendor, namespace.as_ref()?, options.clone()))
        });
        Ok(given.collect())
    }

    /// The ClusterSet, which is in `namespace` unless the flag names another.
    pub fn clusterset(&self, namespace: Option<&str>) -> anyhow::Result<Option<Key>> {
        let mut key = self.clusterset.as_deref().map(Key::parse);
        if let Some(key) = key.as_mut().filter(|key| key.namespace.is_empty()) {
            let namespace = namespace.context("--clusterset takes NAMESPACE/NAME")?;
            key.namespace = namespace.to_owned();
        }
        Ok(key)
    }
}
