//! `manifests`: print configuration for the tools around statusagg.

mod deploy;
mod instance;
mod rbac;
pub mod render;
mod rules;

use super::Exit;
use crate::{
    cmd::{
        flags::ConnectionArgs,
        manifests::render::{argocd, flux, health},
    },
    terminal,
};

/// Print configuration for the tools around statusagg
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  # Run `aggregate --watch` in the hub cluster
  kubectl statusagg manifests rbac -A --for hub | kubectl apply -f -
  kubectl statusagg manifests deploy -A --members 'edge-*' | kubectl apply -f -

  # Make Argo CD read the hub's routes and policies rightly
  kubectl statusagg manifests argocd > health.yaml")]
pub struct Args {
    #[command(subcommand)]
    manifest: Manifest,
}

#[derive(Debug, clap::Subcommand)]
enum Manifest {
    Deploy(Box<deploy::Args>),
    Rbac(Box<rbac::Args>),

    /// Argo CD health checks for routes and policies, as a patch for argocd-cm
    #[command(after_help = "\
Examples:
  kubectl statusagg manifests argocd > health.yaml
  kubectl -n argocd patch configmap argocd-cm --type merge --patch-file health.yaml")]
    Argocd(HealthArgs),

    /// Flux health checks for routes and policies, as a patch for a Kustomization
    #[command(after_help = "\
Examples:
  kubectl statusagg manifests flux --policy kuadrant.io/v1/AuthPolicy > health.yaml
  kubectl -n flux-system patch kustomization routes --type merge --patch-file health.yaml")]
    Flux(HealthArgs),

    /// The rule in force for a type, ready to edit and pass to --rules; or the list of built-in rules
    #[command(after_help = "\
Examples:
  kubectl statusagg manifests rules
  kubectl statusagg manifests rules deployment > rules.yaml")]
    Rules(rules::Args),

    /// The JSON Schema of a StatusRule, for an editor
    #[command(after_help = "\
Examples:
  kubectl statusagg manifests rules-schema > statusrule.json")]
    RulesSchema,
}

#[derive(Debug, clap::Args)]
struct HealthArgs {
    /// One more kind whose status has `ancestors`
    #[arg(
        long = "policy",
        value_name = "GROUP/VERSION/KIND",
        value_delimiter = ','
    )]
    policies: Vec<health::Kind>,
}

impl HealthArgs {
    fn kinds(&self) -> health::Kinds {
        health::Kinds::with_policies(&self.policies)
    }
}

pub async fn run(args: Args, connection: &ConnectionArgs) -> anyhow::Result<Exit> {
    terminal::print(&match args.manifest {
        Manifest::Deploy(args) => deploy::text(*args, connection).await?,
        Manifest::Rbac(args) => rbac::text(*args, connection).await?,
        Manifest::Argocd(args) => argocd::patch(&args.kinds()),
        Manifest::Flux(args) => flux::patch(&args.kinds()),
        Manifest::Rules(args) => rules::in_force(&args, connection).await?,
        Manifest::RulesSchema => rules::schema()?,
    });
    Ok(Exit::Done)
}
