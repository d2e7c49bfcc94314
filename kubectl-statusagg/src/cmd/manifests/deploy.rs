//! `manifests deploy`.

use std::collections::BTreeMap;

use anyhow::ensure;
use askama::Template;
use clap::ArgMatches;
use serde_json::{Value, json};

use super::instance::{self, Instance, InstanceArgs};
use crate::{
    api::text,
    client::ConfigError,
    cmd::flags::ConnectionArgs,
    files,
    fleet::{discovery, members::inventory::AccessProviders},
    rules::builtin,
};

/// The pod's own cluster. With no name for it, a current context in the members' kubeconfig, which
/// most have, would make that member the hub and have it written to.
const OWN_CONTEXT: &str = "statusagg-hub";
/// No image is published, so the default is one that no registry on the internet can answer for.
const LOCAL_IMAGE: &str = concat!("localhost/kubectl-statusagg:v", env!("CARGO_PKG_VERSION"));

/// A Deployment that runs `aggregate --watch` on the selected objects
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  # Every route, policy and Gateway, from the contexts edge-* in the Secret statusagg-members
  kubectl statusagg manifests deploy -A --members 'edge-*' --image registry.example/statusagg:v1

  # One of several instances that split the routes by label
  kubectl statusagg manifests deploy -A -l statusagg.io/shard=a --members 'edge-*' --name shard-a")]
pub struct Args {
    /// The image, built from the project's Dockerfile [default: a local name]
    #[arg(long, value_name = "IMAGE")]
    image: Option<String>,

    /// How many pods; one writes, and the others stand by
    #[arg(long, value_name = "N", default_value = "2")]
    replicas: u16,

    /// The Secret whose key `kubeconfig` has the members' contexts
    #[arg(long, value_name = "NAME", default_value = "statusagg-members")]
    members_secret: String,

    /// The hub's context in that kubeconfig [default: the hub is the pod's cluster]
    #[arg(long, value_name = "NAME")]
    hub_context: Option<String>,

    #[command(flatten)]
    instance: InstanceArgs,
}

/// The ConfigMap and the Deployment.
#[derive(Template)]
#[template(path = "deploy.yaml", escape = "none")]
struct Deployment<'a> {
    args: &'a Args,
    instance: Instance,
    /// The user's own arguments to `aggregate`.
    arguments: Vec<String>,
    /// The ConfigMap's data.
    files: BTreeMap<&'static str, String>,
    checksum: String,
    /// The Secret that has a kubeconfig for each member.
    kubeconfigs: Option<String>,
}

pub async fn text(
    args: Args,
    connection: &ConnectionArgs,
    typed: &ArgMatches,
) -> anyhow::Result<String> {
    let selection = args.instance.selection(connection)?;
    let judge = &args.instance.aggregate.judge;
    judge.members.require()?;
    ensure!(
        !judge.members.karmada || args.hub_context.is_some(),
        "no pod runs on Karmada's API server: put a context for it in the Secret, and name it with --hub-context"
    );
    let (files, members) = (config_files(&args)?, &judge.members);
    members.inventories(connection, false)?;
    let kubeconfigs = (!members.member_kubeconfig.is_empty())
        .then(|| format!("{}-kubeconfigs", args.members_secret));
    if let Some(secret) = &kubeconfigs {
        tracing::info!(
            "The pods read a member from each key of the Secret {secret}: kubectl create secret generic {secret} --from-file {}",
            members.member_kubeconfig.join(" --from-file ")
        );
    }
    if args.image.is_none() {
        tracing::warn!(
            "no image is published: build {LOCAL_IMAGE} and load it into the cluster, or pass --image"
        );
    }

    // `manifests rbac` resolves the types in the same way, so the two agree on the name.
    let mut served = builtin::known_resources();
    if args.instance.is_named_after_types() {
        match connection.hub().await {
            Ok(hub) => served = hub.served,
            Err(discovery::Error::Kubeconfig(ConfigError::NoHub)) => {}
            Err(error) => tracing::warn!("types are taken from the built-in kinds: {error}"),
        }
    }

    let deployment = Deployment {
        args: &args,
        instance: args.instance.instance(&selection, &served),
        arguments: instance::arguments(typed, &selection),
        checksum: text::checksum(&String::from_iter(files.values().cloned())),
        files,
        kubeconfigs,
    };
    Ok(deployment.render()?)
}

fn config_files(args: &Args) -> anyhow::Result<BTreeMap<&'static str, String>> {
    let (judge, mut files) = (&args.instance.aggregate.judge, BTreeMap::new());
    if args.hub_context.is_none() {
        let account = "/var/run/secrets/kubernetes.io/serviceaccount";
        let cluster = json!({"server": "https://kubernetes.default.svc", "certificate-authority": format!("{account}/ca.crt")});
        let kubeconfig = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": OWN_CONTEXT, "cluster": cluster}],
            "users": [{"name": OWN_CONTEXT, "user": {"tokenFile": format!("{account}/token")}}],
            "contexts": [{"name": OWN_CONTEXT, "context": {"cluster": OWN_CONTEXT, "user": OWN_CONTEXT}}],
        });
        files.insert("kubeconfig", kubeconfig.to_string());
    }
    for rule in files::rules::documents(&judge.objects.rules)? {
        *files.entry("rules.json").or_default() += &format!("{rule}\n");
    }
    if let Some(path) = &judge.members.clusterprofile_provider_file {
        files.insert("providers.json", AccessProviders::read(path)?.1.to_string());
    }
    Ok(files)
}

/// Any text as a YAML string.
fn quoted(words: impl AsRef<str>) -> String {
    text::escape(&Value::from(words.as_ref()).to_string())
}

/// The kubelet expands `$(NAME)`, and reads `$$` as `$`.
fn argument(word: impl AsRef<str>) -> String {
    quoted(word.as_ref().replace('$', "$$"))
}
