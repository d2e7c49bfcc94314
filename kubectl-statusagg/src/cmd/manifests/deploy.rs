//! `manifests deploy`.

use anyhow::ensure;

use super::instance::{self, InstanceArgs};
use crate::{
    client::ConfigError,
    cmd::{flags::ConnectionArgs, manifests::render::deploy::Deployment},
    files,
    fleet::{discovery, members::inventory::AccessProviders},
    rules::builtin,
    terminal,
};

/// No image is published, so the default is one that no registry on the internet can answer for.
const LOCAL_IMAGE: &str = concat!("localhost/kubectl-statusagg:v", env!("CARGO_PKG_VERSION"));

/// A Deployment that runs `aggregate --watch` on the selected objects
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  # Everything, from the contexts edge-* in the Secret statusagg-members
  kubectl statusagg manifests deploy -A --members 'edge-*' --image registry.example/statusagg:v1

  # One of several instances that split the routes by label
  kubectl statusagg manifests deploy httproutes -A -l shard=a --members 'edge-*' --name routes-a")]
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

pub async fn text(args: Args, connection: &ConnectionArgs) -> anyhow::Result<String> {
    let selection = args.instance.selection(connection)?;
    let judge = args.instance.judge();
    judge.members.require()?;
    ensure!(
        !judge.members.karmada || args.hub_context.is_some(),
        "no pod runs on Karmada's API server: put a context for it in the Secret, and name it with --hub-context"
    );
    let rules = files::rules::documents(&judge.objects.rules)?;
    let members = &judge.members;
    members.inventories(connection, false)?;
    let providers = members
        .clusterprofile_provider_file
        .as_deref()
        .map(AccessProviders::read)
        .transpose()?;
    let kubeconfigs = (!members.member_kubeconfig.is_empty())
        .then(|| format!("{}-kubeconfigs", args.members_secret));
    if let Some(secret) = &kubeconfigs {
        terminal::note(format_args!(
            "The pods read a member from each key of the Secret {secret}: kubectl create secret generic {secret} --from-file {}",
            members.member_kubeconfig.join(" --from-file ")
        ));
    }
    if args.image.is_none() {
        terminal::warn(format_args!(
            "no image is published: build {LOCAL_IMAGE} and load it into the cluster, or pass --image"
        ));
    }

    // `manifests rbac` resolves the types in the same way, so the two agree on the name.
    let mut served: Vec<_> = builtin::known_kinds()
        .map(|(resource, _)| resource)
        .collect();
    if args.instance.is_named_after_types() {
        match connection.hub().await {
            Ok(hub) => served = hub.served,
            Err(discovery::Error::Kubeconfig(ConfigError::NoHub)) => {}
            Err(error) => terminal::warn(format_args!(
                "types are taken from the built-in kinds: {error}"
            )),
        }
    }

    let deployment = Deployment {
        instance: args.instance.instance(&selection, &served),
        image: args.image.unwrap_or_else(|| LOCAL_IMAGE.to_owned()),
        replicas: args.replicas,
        arguments: args.instance.arguments(&selection),
        rules,
        access_providers: providers.map(|(_, content)| content),
        kubeconfigs,
        secret: args.members_secret,
        needs_secret: !judge.members.members.is_empty() || args.hub_context.is_some(),
        hub_context: args.hub_context,
    };
    instance::stream(
        "Its rights come from `manifests rbac`, with the same selection.",
        &deployment.objects(),
    )
}
