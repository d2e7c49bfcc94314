//! `members`: which members answer.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use clap::ArgMatches;
use futures::future;
use itertools::Itertools;
use serde_json::{Value, json};

use super::{
    Exit,
    flags::{ConnectionArgs, MemberArgs, SaveArgs},
};
use crate::{
    api::{Object, Timestamp, json},
    client::{self, Cluster, WriteMode},
    controller, files,
    fleet::members::{self, Member, MemberSet, Provider, Source, clusterset::ClusterSet},
    printers,
    status::clusterset::{self, Answer},
    terminal,
};

/// Show which members answer, with their version, latency, source and labels
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  kubectl statusagg members --members 'edge-*'

  # Save them, so that `--fleet prod` stands for these flags in every command
  kubectl statusagg members --members 'edge-*' --no-hub --allow-unreachable 1 --save prod

  # Fill in the status of an Antrea ClusterSet
  kubectl statusagg members --clusterset antrea-multicluster/fleet --write")]
pub struct Args {
    #[command(flatten)]
    save: SaveArgs,

    /// Write the result to the ClusterSet's status
    #[arg(long, requires = "clusterset")]
    write: bool,

    /// With --write, take over what another writer holds
    #[arg(long, requires = "write")]
    force_conflicts: bool,

    /// Print a ClusterSetStatus
    #[arg(short, long, value_name = "FORMAT", value_parser = ["json", "yaml"])]
    output: Option<String>,

    #[command(flatten)]
    members: MemberArgs,
}

/// A live member's version and latency. One that is read some other way has neither.
type Probe = Result<Option<(String, Duration)>, client::Error>;

pub async fn run(
    args: Args,
    connection: &ConnectionArgs,
    typed: &ArgMatches,
) -> anyhow::Result<Exit> {
    args.members.require()?;
    // Naming contexts needs the hub's name, to leave it out, and not its answer.
    let (context, no_hub) = (connection.hub_context()?, args.save.no_hub);
    let left_out = context.as_deref().filter(|_| !no_hub);
    let mut providers = args.members.providers(connection, left_out, no_hub)?;
    let hub = match providers.iter().any(Provider::needs_hub) {
        true => Some(connection.hub().await?),
        false => None,
    };
    let (members, empty) = members::list(&mut providers, hub.as_ref()).await?;
    empty.map_or(Ok(()), Err)?;
    for duplicate in members.duplicates() {
        tracing::warn!("{duplicate}");
    }

    args.save.run(typed, context.filter(|_| hub.is_some()))?;

    let timeout = args.members.member_timeout;
    let probes = members.iter().map(|member| probe(member, timeout));
    let probes: Vec<Probe> = future::try_join_all(probes).await?;
    let answers = members.iter().zip(&probes).map(|(member, probe)| Answer {
        member: &member.name,
        trouble: probe.as_ref().err().map(client::Error::stable_words),
    });
    let answers: Vec<Answer<'_>> = answers.collect();
    let mut exit = Exit::incomplete_if(probes.iter().any(Result::is_err));

    let set = args.members.clusterset(connection.namespace.as_deref())?;
    if let Some((hub, key)) = hub.as_ref().zip(set.as_ref()).filter(|_| args.write) {
        let ClusterSet { resource, object } = ClusterSet::read(hub, key).await?;
        let force = args.force_conflicts;
        let plan =
            async |it: &Object| Ok(clusterset::status(it, &answers, force, Timestamp::now()));
        let destination = Some((&hub.cluster, WriteMode::Persist));
        let outcome = controller::update_status(destination, &resource, object, plan).await;
        let name = format!("{}/{}", resource.kind, key.name);
        tracing::info!("{name} {}", outcome.change);
        for problem in outcome.problems {
            tracing::error!("{name}: {problem}");
            exit = Exit::Incomplete;
        }
    }

    match args.output.as_deref() {
        Some("json") => terminal::print_json(&status(&members, &answers, &probes))?,
        Some(_) => terminal::print_yaml(&status(&members, &answers, &probes))?,
        None => print_table(&members, &probes),
    }
    Ok(exit)
}

async fn probe(member: &Member, timeout: Duration) -> Result<Probe, files::Error> {
    let probe = match &member.source {
        Source::Live(config) => version(Cluster::member(config.clone(), timeout)).await,
        Source::File(dump) => Ok(dump.for_each(drop).map(|()| None)?),
        Source::Agent => Ok(None),
    };
    Ok(match member.outage(probe.as_ref().err()) {
        Some(error) => Err(error),
        None => Ok(probe.unwrap_or_default()),
    })
}

async fn version(cluster: Cluster) -> Probe {
    let cluster = cluster.with_permit().await?;
    let started = Instant::now();
    let answer: Value = cluster.get_path("/version").await?;
    let version = json::text(&answer["gitVersion"]).to_owned();
    Ok(Some((version, started.elapsed())))
}

/// What we saw, whatever is stored, with each member's source, labels, version and latency added.
fn status(members: &MemberSet, answers: &[Answer<'_>], probes: &[Probe]) -> Value {
    let unwritten = Object::new(Value::Null);
    let merged = clusterset::status(&unwritten, answers, false, Timestamp::now());
    let mut status = merged.status.unwrap_or_default();
    status["readyClusters"] = probes.iter().filter(|probe| probe.is_ok()).count().into();
    let by_name =
        HashMap::<_, _>::from_iter(members.iter().zip(probes).map(|it| (&*it.0.name, it)));
    let entries = status["clusterStatuses"].as_array_mut();
    for entry in entries.into_iter().flatten() {
        let Some((member, probe)) = by_name.get(json::text(&entry["clusterID"])) else {
            continue;
        };
        entry["source"] = member.provider.into();
        entry["labels"] = json::present(&member.labels).cloned().unwrap_or(json!({}));
        if let Ok(Some((version, latency))) = probe {
            entry["version"] = json!(version);
            entry["latencyMilliseconds"] = json!(latency.as_millis());
        }
    }
    status
}

fn print_table(members: &MemberSet, probes: &[Probe]) {
    let header = [
        "NAME", "READY", "VERSION", "LATENCY", "SOURCE", "LABELS", "MESSAGE",
    ];
    let mut rows = vec![header.map(String::from)];
    for (member, probe) in members.iter().zip(probes) {
        let (ready, message) = match probe {
            Ok(Some(_)) => ("True", String::new()),
            Ok(None) => ("True", "not contacted".to_owned()),
            Err(error) => ("False", error.cause.to_string()),
        };
        let (version, latency) = match probe {
            Ok(Some((version, latency))) => (&**version, format!("{}ms", latency.as_millis())),
            _ => ("-", "-".to_owned()),
        };
        let labels = json::fields(&member.labels)
            .map(|(name, value)| format!("{name}={}", json::text(value)))
            .join(",");
        let labels = if labels.is_empty() { "-" } else { &labels };
        let (name, source) = (&*member.name, member.provider);
        rows.push([name, ready, version, &latency, source, labels, &message].map(String::from));
    }
    terminal::print(&printers::plain_table(rows));
}
