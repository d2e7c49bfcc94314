//! `manifests rbac`.

use anyhow::{Context, ensure};
use serde_json::{Value, json};

use super::{
    instance::{Instance, InstanceArgs},
    rights::{RBAC, Rights},
};
use crate::{
    api::Resource,
    client::ConfigError,
    cmd::flags::{ConnectionArgs, JudgeArgs},
    files,
    fleet::{
        discovery::{self, Hub, Selection, Target},
        heartbeat,
        members::{Karmada, clusterset::ClusterSet},
    },
    rules::builtin,
};

/// Instances share one account on a member, so that one kubeconfig serves them all.
const READER: &str = "statusagg-reader";
const KARMADA_GROUPS: &str = "Karmada's proxy refuses a service account unless the binding names its groups too, \
    which lets every service account of the hub use the proxy under its own name; --karmada-groups adds them";

/// The least rights that `aggregate --watch` needs on the hub and on the members
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  kubectl statusagg manifests rbac -A --for hub | kubectl apply -f -
  kubectl statusagg manifests rbac -A --for members | kubectl --context edge-1 apply -f -

  # Roles in place of ClusterRoles
  kubectl statusagg manifests rbac httproutes,grpcroutes -n shop")]
pub struct Args {
    /// Print one side's rights [default: hub and members]
    #[arg(long = "for", value_enum, value_name = "SIDE")]
    side: Option<Side>,

    /// Let every service account of the hub use Karmada's proxy, as Karmada needs for any to
    #[arg(long, requires = "karmada")]
    karmada_groups: bool,

    /// Also let the members' account list the Events of every kind, which `describe` shows
    #[arg(long)]
    describe: bool,

    #[command(flatten)]
    instance: InstanceArgs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Side {
    Hub,
    Members,
    /// Let every user list the Lease, as get, describe and wait do with no members
    Readers,
}

pub async fn text(args: Args, connection: &ConnectionArgs) -> anyhow::Result<String> {
    let mut selection = args.instance.selection(connection)?;
    // `get` and `wait` use the members' account too, and compare the Secrets that are selected.
    selection.is_for_verdicts = args.side == Some(Side::Members);
    let judge = &args.instance.aggregate.judge;
    let hub = match connection.hub().await {
        Err(discovery::Error::Kubeconfig(ConfigError::NoHub)) => None,
        hub => Some(hub?),
    };
    let (mut targets, served) = resolve(hub.as_ref(), &selection, judge).await?;
    for exclusion in &judge.objects.exclude {
        exclusion.apply_to_targets(&mut targets, &mut Default::default());
    }
    let instance = args.instance.instance(&selection, &served);
    ensure!(
        !targets.is_empty(),
        "the hub serves none of the default kinds: install their CRDs, or name a type"
    );

    if args.side == Some(Side::Readers) {
        return readers(&instance);
    }
    let Instance { name, namespace } = &instance;
    let subject =
        |name: &str| json!({"kind": "ServiceAccount", "name": name, "namespace": namespace});
    let account =
        |metadata| json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata});
    let mut text = String::new();
    if args.side != Some(Side::Members) {
        let records_events = args.instance.aggregate.record_events;
        let mut rights = Rights::on_hub(&targets, &served, &instance, records_events);
        if let Some(key) = judge.members.clusterset(selection.namespace.as_deref())? {
            let hub = hub.context("--clusterset needs a hub, to learn which Secrets it names")?;
            rights.read_clusterset(&ClusterSet::read(&hub, &key).await?);
        }
        for inventory in judge.members.inventories(connection, false)? {
            rights.allow(inventory.requests());
        }
        if judge.members.cluster_api.as_deref() == Some("") {
            tracing::warn!(
                "--cluster-api has to get Secrets in every namespace; --cluster-api=NS needs only one"
            );
        }
        let mut proxy = Vec::new();
        if judge.members.karmada {
            rights.allow(Karmada::requests(&targets));
            proxy = proxy_role(&instance, subject(name), args.karmada_groups);
        }
        let metadata = json!({"name": name, "namespace": namespace, "labels": instance.labels()});
        let roles = rights.roles(&instance, "hub", &[subject(name)]);
        let objects = [vec![account(metadata)], roles, proxy];
        let comment = format!("For the hub, with --lease {namespace}/{name}.");
        text += &stream(&comment, &objects.concat())?;
    }
    if args.side != Some(Side::Hub) {
        let rights = Rights::on_members(&targets, args.describe);
        let metadata = json!({"name": READER, "namespace": namespace});
        let (reader, mut objects) = match judge.members.karmada {
            // The proxy acts on a member as the hub's account.
            true => (name.as_str(), Vec::new()),
            false => (READER, vec![account(metadata)]),
        };
        objects.extend(rights.roles(&instance, "member", &[subject(reader)]));
        text += &stream("For each member.", &objects)?;
    }
    Ok(text)
}

/// Readers know of one namespace to look in. For any other they have to list them all.
fn readers(instance: &Instance) -> anyhow::Result<String> {
    let namespace = Some(instance.namespace.clone()).filter(|it| it == heartbeat::NAMESPACE);
    let (namespace, mut rights) = (namespace.unwrap_or_default(), Rights::default());
    rights.allow([("list", "coordination.k8s.io", "leases", namespace)]);
    let roles = rights.roles(instance, "readers", &[group("system:authenticated")]);
    stream("For the hub. The subjects may be narrowed.", &roles)
}

/// A role of its own, so that granting it to the account's groups grants them nothing else.
fn proxy_role(instance: &Instance, account: Value, with_groups: bool) -> Vec<Value> {
    let (mut subjects, mut rights) = (vec![account], Rights::default());
    if with_groups {
        let in_namespace = format!("system:serviceaccounts:{}", instance.namespace);
        subjects.extend(["system:serviceaccounts", &in_namespace].map(group));
    } else {
        tracing::warn!("{KARMADA_GROUPS}");
    }
    rights.allow([Karmada::PROXY]);
    rights.roles(instance, "proxy", &subjects)
}

fn group(name: &str) -> Value {
    json!({"apiGroup": RBAC, "kind": "Group", "name": name})
}

/// Objects as a YAML stream, under a comment.
fn stream(comment: &str, objects: &[Value]) -> anyhow::Result<String> {
    let mut text = format!("# {comment}\n");
    for object in objects {
        text += &format!("---\n{}", files::to_yaml(object)?);
    }
    Ok(text)
}

/// The selected kinds, and all that there are: on the hub, or with none, among the built-in ones.
async fn resolve(
    hub: Option<&Hub>,
    selection: &Selection,
    judge: &JudgeArgs,
) -> anyhow::Result<(Vec<Target>, Vec<Resource>)> {
    let rules = files::rules::load(&judge.objects.rules)?;
    if let Some(hub) = hub {
        return Ok((hub.targets(selection, &rules).await?, hub.served.clone()));
    }
    tracing::info!("There is no hub, so types are taken from the built-in kinds.");
    let known = builtin::known_resources();
    let mut targets = Vec::new();
    for (resource, scope) in selection.scopes(&known, "default")? {
        let built_in = builtin::known_kinds().find(|it| it.0 == *resource);
        let (_, schema) = built_in.unwrap_or_default();
        if selection.admits(resource, &schema, &rules) {
            let kind = rules.kind(resource.clone(), schema);
            targets.push(Target::new(kind, scope, selection, &rules));
        }
    }
    Ok((targets, known))
}
