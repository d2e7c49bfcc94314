//! `manifests`: print configuration for the tools around statusagg.

mod deploy;
mod health;
mod instance;
mod rbac;
mod rights;
mod rules;

use askama::Template;
use clap::ArgMatches;

use super::{Exit, flags::ConnectionArgs};
use crate::terminal;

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
    Argocd(health::Args),

    /// Flux health checks for routes and policies, as a patch for a Kustomization
    #[command(after_help = "\
Examples:
  kubectl statusagg manifests flux --policy kuadrant.io/v1/AuthPolicy > health.yaml
  kubectl -n flux-system patch kustomization routes --type merge --patch-file health.yaml")]
    Flux(health::Args),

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

pub async fn run(
    args: Args,
    connection: &ConnectionArgs,
    typed: &ArgMatches,
) -> anyhow::Result<Exit> {
    terminal::print(&match args.manifest {
        Manifest::Deploy(args) => deploy::text(*args, connection, typed).await?,
        Manifest::Rbac(args) => rbac::text(*args, connection).await?,
        Manifest::Argocd(args) => health::ArgoCd(args.into()).render()?,
        Manifest::Flux(args) => health::Flux(args.into()).render()?,
        Manifest::Rules(args) => rules::in_force(&args, connection).await?,
        Manifest::RulesSchema => rules::schema()?,
    });
    Ok(Exit::Done)
}
