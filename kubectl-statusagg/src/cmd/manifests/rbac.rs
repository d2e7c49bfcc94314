//! `manifests rbac`.

use anyhow::{Context, ensure};

use super::instance::{self, InstanceArgs};
use crate::{
    api::{Key, Resource},
    client::ConfigError,
    cmd::{
        flags::{ConnectionArgs, JudgeArgs},
        manifests::render::{rbac, rights::Rights},
    },
    files,
    fleet::{
        discovery::{self, Hub, Scope, Selection, Target},
        members::{Karmada, clusterset::ClusterSet},
    },
    rules::{Rules, builtin},
    terminal,
};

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
    let judge = args.instance.judge();
    let hub = match connection.hub().await {
        Err(discovery::Error::Kubeconfig(ConfigError::NoHub)) => None,
        hub => Some(hub?),
    };
    let (mut targets, served) = resolve(hub.as_ref(), &selection, judge).await?;
    (judge.objects.exclude.iter())
        .for_each(|it| it.apply_to_targets(&mut targets, &mut Default::default()));
    let instance = args.instance.instance(&selection, &served);
    ensure!(
        !targets.is_empty(),
        "the hub serves none of the default kinds: install their CRDs, or name a type"
    );

    if args.side == Some(Side::Readers) {
        return instance::stream(
            "For the hub. The subjects may be narrowed.",
            &rbac::readers(&instance),
        );
    }
    let mut text = String::new();
    if args.side != Some(Side::Members) {
        let mut rights = Rights::on_hub(&targets, &served, &instance);
        if args.instance.records_events() {
            rights.record_events(&targets);
        }
        if let Some(key) = judge.members.clusterset(selection.namespace.as_deref())? {
            let hub = hub
                .as_ref()
                .context("--clusterset needs a hub, to learn which Secrets it names")?;
            let set = ClusterSet::read(hub, &key).await?;
            rights.read_clusterset(&set);
        }
        for inventory in judge.members.inventories(connection, false)? {
            rights.allow(inventory.requests());
        }
        if judge.members.cluster_api.as_deref() == Some("") {
            terminal::warn(
                "--cluster-api has to get Secrets in every namespace; --cluster-api=NS needs only one",
            );
        }
        let mut proxy = Vec::new();
        if judge.members.karmada {
            rights.allow(Karmada::requests(&targets));
            proxy = rbac::proxy(&instance, Karmada::PROXY, args.karmada_groups);
            if !args.karmada_groups {
                terminal::warn(KARMADA_GROUPS);
            }
        }
        let comment = format!(
            "For the hub, with --lease {}/{}.",
            instance.namespace, instance.name
        );
        text += &instance::stream(&comment, &[rbac::hub(&instance, &rights), proxy].concat())?;
    }
    if args.side != Some(Side::Hub) {
        let objects = if judge.members.karmada {
            rbac::proxied_member
        } else {
            rbac::member
        };
        let mut rights = Rights::on_members(&targets);
        rights.read_causes(&targets, args.describe);
        text += &instance::stream("For each member.", &objects(&instance, &rights))?;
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
    terminal::note("There is no hub, so types are taken from the built-in kinds.");
    let known: Vec<Resource> = builtin::known_kinds()
        .map(|(resource, _)| resource)
        .collect();
    Ok((built_in_targets(&known, selection, &rules)?, known))
}

fn built_in_targets(
    known: &[Resource],
    selection: &Selection,
    rules: &Rules,
) -> Result<Vec<Target>, discovery::Error> {
    let wanted = selection.types(known)?;
    let targets = builtin::known_kinds().filter_map(|(resource, schema)| {
        let wanted = wanted
            .iter()
            .find(|wanted| wanted.resource.kind == resource.kind);
        if wanted.is_none()
            && !(selection.words.is_empty() && selection.admits(&resource, &schema, rules))
        {
            return None;
        }
        let kind = rules.kind(resource, schema);
        let is_narrow = kind.resource.namespaced && !selection.all_namespaces;
        let namespace = selection
            .namespace
            .clone()
            .filter(|_| is_narrow)
            .unwrap_or_default();
        let keys = wanted
            .iter()
            .flat_map(|wanted| &wanted.names)
            .map(|name| Key::new(&namespace, name))
            .collect();
        let scope = Scope {
            namespace,
            keys,
            selector: selection.selector.clone(),
            ..Scope::default()
        };
        Some(Target::new(kind, scope, selection, rules))
    });
    Ok(targets.collect())
}
