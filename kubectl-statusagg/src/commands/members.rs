//! `members`: which members answer.

use std::time::{Duration, Instant};

use anyhow::ensure;
use futures::future;
use serde_json::{Value, json};

use super::Exit;
use crate::{
    cli::{ConnectionArgs, MemberArgs},
    cluster::{self, Cluster, WriteMode},
    controller,
    engine::clusterset::{self, Answer},
    input,
    members::{self, Member, Provider, Source, clusterset::ClusterSet},
    model::{Object, Timestamp, json},
    terminal,
};

/// Show which members answer, with their version and latency
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  kubectl statusagg members --members 'edge-*'

  # Fill in the status of an Antrea ClusterSet
  kubectl statusagg members --clusterset antrea-multicluster/fleet --write")]
pub struct Args {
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
type Probe = Result<Option<(String, Duration)>, cluster::Error>;

pub async fn run(args: Args, connection: &ConnectionArgs) -> anyhow::Result<Exit> {
    ensure!(
        !args.members.is_empty(),
        "no members: name them with --members, --clusterset or --karmada"
    );
    // Naming contexts needs the hub's name, to leave it out, and not its answer.
    let mut providers = args
        .members
        .providers(connection, connection.hub_context()?.as_deref())?;
    let hub = match providers.iter().any(Provider::needs_hub) {
        true => Some(connection.hub().await?),
        false => None,
    };
    let members = members::list(&mut providers, hub.as_ref()).await?;

    let probes = members
        .iter()
        .map(|member| probe(member, args.members.member_timeout));
    let probes: Vec<Probe> = future::try_join_all(probes).await?;
    let answers = members.iter().zip(&probes).map(|(member, probe)| Answer {
        member: &member.name,
        trouble: probe.as_ref().err().map(cluster::Error::stable_words),
    });
    let answers: Vec<Answer<'_>> = answers.collect();
    let mut exit = if probes.iter().all(Result::is_ok) {
        Exit::Done
    } else {
        Exit::Incomplete
    };

    let set = args.members.clusterset(connection.namespace.as_deref())?;
    if let Some((hub, key)) = hub.as_ref().zip(set.as_ref()).filter(|_| args.write) {
        let ClusterSet { resource, object } = ClusterSet::read(hub, key).await?;
        let plan = async |set: &Object| {
            Ok(clusterset::status(
                set,
                &answers,
                args.force_conflicts,
                Timestamp::now(),
            ))
        };
        let outcome = controller::update_status(
            Some((&hub.cluster, WriteMode::Persist)),
            &resource,
            object,
            plan,
        )
        .await;
        let name = format!("{}/{}", resource.kind, key.name);
        terminal::note(format_args!("{name} {}", outcome.change));
        for problem in outcome.problems {
            terminal::error(format_args!("{name}: {problem}"));
            exit = Exit::Incomplete;
        }
    }

    match args.output.as_deref() {
        Some("json") => terminal::print_json(&status(&answers, &probes))?,
        Some(_) => terminal::print_yaml(&status(&answers, &probes))?,
        None => print_table(&answers, &probes),
    }
    Ok(exit)
}

async fn probe(member: &Member, timeout: Duration) -> Result<Probe, input::Error> {
    let probe = match &member.source {
        Source::Live(config) => version(Cluster::member(config.clone(), timeout)).await,
        Source::File(dump) => Ok(input::for_each(&dump.path, drop).map(|()| None)?),
        Source::Agent => Ok(None),
    };
    Ok(match member.outage(probe.as_ref().err()) {
        Some(error) => Err(error),
        None => Ok(probe.unwrap_or_default()),
    })
}

async fn version(cluster: Cluster) -> Probe {
    let cluster = cluster.in_turn().await?;
    let started = Instant::now();
    let answer: Value = cluster.get_path("/version").await?;
    Ok(Some((
        json::text(&answer["gitVersion"]).to_owned(),
        started.elapsed(),
    )))
}

/// What we saw, whatever is stored, with each member's version and latency added.
fn status(answers: &[Answer<'_>], probes: &[Probe]) -> Value {
    let unwritten = Object::new(Value::Null);
    let mut status = clusterset::status(&unwritten, answers, false, Timestamp::now())
        .status
        .unwrap_or_default();
    status["readyClusters"] = probes.iter().filter(|probe| probe.is_ok()).count().into();
    for entry in status["clusterStatuses"]
        .as_array_mut()
        .into_iter()
        .flatten()
    {
        let mut probes = answers.iter().zip(probes);
        if let Some((_, Ok(Some((version, latency))))) =
            probes.find(|(a, _)| entry["clusterID"] == a.member)
        {
            entry["version"] = json!(version);
            entry["latencyMilliseconds"] = json!(latency.as_millis());
        }
    }
    status
}

fn print_table(answers: &[Answer<'_>], probes: &[Probe]) {
    let width = answers
        .iter()
        .map(|answer| answer.member.chars().count())
        .fold(4, usize::max);
    let print = |name: &str, ready: &str, version: &str, latency: &str, message: &str| {
        terminal::print_line(
            format!("{name:width$}   {ready:5}   {version:9}   {latency:7}   {message}").trim_end(),
        );
    };
    print("NAME", "READY", "VERSION", "LATENCY", "MESSAGE");
    for (Answer { member, .. }, probe) in answers.iter().zip(probes) {
        match probe {
            Ok(Some((version, latency))) => print(
                member,
                "True",
                version,
                &format!("{}ms", latency.as_millis()),
                "",
            ),
            Ok(None) => print(member, "True", "-", "-", "not contacted"),
            Err(error) => print(member, "False", "-", "-", &error.cause.to_string()),
        }
    }
}
