//! `check`: audit status against the rules.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

use futures::{StreamExt, stream};
use tokio::time::Instant;

use super::{
    Exit,
    flags::{self, ConnectionArgs, ReadArgs},
    report::{self, UnreachableMembers},
};
use crate::{
    api::{Key, Object},
    check::{self, Rule, catalog},
    files,
    fleet::{
        self,
        cache::{FleetCache, Purpose},
        members::Source,
        related::{self, Needs},
    },
    printers::check::{Identity, Report},
    rules::{Kind, Shape},
    status::{CONTROLLER_NAME, Inventory, MemberCopies, ObjectCopies, Obstacle, Related, Skip},
    terminal,
};

const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// Audit whether status is well reported, be the news good or bad
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  # Every route, policy and Gateway on the current cluster
  kubectl statusagg check -A

  # In CI: give the controller a minute, and fail on warnings too
  kubectl statusagg check -f manifests/ --timeout 1m --strict -o junit > check.xml

  # The hub, each member's copies, and whether the hub tells the truth about them
  kubectl statusagg check -A --members 'edge-*'

  # A dump, with no cluster
  kubectl statusagg check --local -f dump.yaml --ignore GW-24")]
pub struct Args {
    /// Silence a rule, such as GW-24 or status-stale
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = catalog::named)]
    ignore: Vec<&'static Rule>,

    /// Fail on warnings too
    #[arg(long)]
    strict: bool,

    /// Check again each second, for this long, until the objects are clean
    #[arg(long, value_name = "DURATION", default_value = "0s", value_parser = flags::duration)]
    timeout: Duration,

    /// Output format
    #[arg(short, long, value_enum, default_value = "text", value_name = "FORMAT")]
    output: Format,

    #[command(flatten)]
    read: ReadArgs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    #[value(alias = "xunit")]
    Junit,
}

pub async fn run(args: Args, connection: &ConnectionArgs) -> anyhow::Result<Exit> {
    let options = args.read.options(connection)?;
    let crds = match &options.source {
        fleet::Source::Files(crds) => crds
            .iter()
            .map(|it| Object::new(it.value.clone()))
            .collect(),
        _ => Vec::new(),
    };
    let mut cache = FleetCache::open(options, Purpose::Snapshot, None).await?;
    let deadline = Instant::now() + args.timeout;

    let bar = terminal::progress("checking", cache.fleet.members.len());
    let report = loop {
        cache.complete(|read| bar.set_position(read as u64)).await?;
        report::require_named(&cache).await?;
        let mut report = Report::new(&args.ignore, args.strict);
        audit(&cache, &crds, &mut report).await?;
        let is_clean = report.passes() && UnreachableMembers::of(&cache).exit() == Exit::Done;
        if is_clean || !cache.fleet.is_live() || Instant::now() >= deadline {
            break report;
        }
        bar.set_message(report.summary());
        tokio::time::sleep_until(deadline.min(Instant::now() + POLL_INTERVAL)).await;
        cache.reread();
    };
    drop(bar);

    cache.report_exclusions()?;
    report::explain(&cache).await;
    match args.output {
        Format::Text => _ = terminal::print(&report.to_text(terminal::paint())),
        Format::Json => terminal::print_json(&report.to_json())?,
        Format::Junit => _ = terminal::print(&report.to_junit()?),
    }
    if args.output != Format::Text {
        tracing::info!("{}", report.summary());
    }
    if !report.passes() {
        return Ok(Exit::Failed);
    }
    let mut unreachable = UnreachableMembers::of(&cache);
    let objects = cache.store.objects().filter(ObjectCopies::is_placed);
    objects.for_each(|object| unreachable.add(&cache.fleet.assess(&object)));
    Ok(unreachable.exit())
}

/// Each holds its Gateways and routes in memory until it has been audited.
const MEMBERS_AT_ONCE: usize = 8;

/// The copies of the selected objects: by member, then by the index of their inventory.
type Copies = BTreeMap<Arc<str>, BTreeMap<usize, BTreeSet<Key>>>;

/// One round: the hub's objects, then each member's copies, with what the rules consult.
/// `crds` are those of `--crds`. They stand in for the ones that a dump does not hold.
async fn audit(
    cache: &FleetCache,
    crds: &[Object],
    report: &mut Report,
) -> Result<(), files::Error> {
    let has_status = |it: &&Inventory| it.kind.has_status() && !it.objects.is_empty();
    let inventories = &Vec::from_iter(cache.store.inventories().filter(has_status));
    let mut copies = audit_hub(cache, inventories, crds, report).await;

    let members = cache.fleet.members.iter();
    let holders = members.filter_map(|member| Some((member, copies.remove(&member.name)?)));
    let reads = stream::iter(holders).map(async |(member, held)| {
        let mut needs = Needs::default();
        for (index, keys) in &held {
            needs.audit(&inventories[*index].kind, keys.iter());
        }
        let related = match (&member.source, cache.fleet.client(&member.name)) {
            (Source::File(dump), _) => {
                let all = cache.store.inventories();
                let stores = all.filter_map(|it| it.members.get(&member.name));
                Some(related::of_dump(dump, stores, &needs, crds))
            }
            (_, Some(client)) if !cache.store.relies_on_agent(member) => {
                Some(Ok(related::of_member(client, &needs).await))
            }
            _ => None,
        };
        (&*member.name, held, related)
    });
    let mut reads = reads.buffered(MEMBERS_AT_ONCE);
    while let Some((member, held, related)) = reads.next().await {
        let Some(related) = related.transpose()? else {
            let why = "there is no proxy to it, and its agent reports only part of each copy";
            report.add_unreachable(member, why.to_owned());
            continue;
        };
        for (index, keys) in held {
            let Inventory { kind, members, .. } = inventories[index];
            for copy in keys.iter().filter_map(|key| members.get(member)?.get(key)) {
                let result = check::audit(kind, &copy, &related, CONTROLLER_NAME);
                report.add(Identity::of(member, &copy), result);
            }
            audit_crd(member, kind, &related, report);
        }
    }
    for error in cache.store.unreachable() {
        report.add_unreachable(&error.cluster, error.to_string());
    }
    Ok(())
}

async fn audit_hub(
    FleetCache { fleet, store, .. }: &FleetCache,
    inventories: &[&Inventory],
    crds: &[Object],
    report: &mut Report,
) -> Copies {
    let mut needs = Needs::default();
    for inventory in inventories {
        needs.audit(&inventory.kind, inventory.objects.keys());
    }
    let related = match fleet.hub() {
        Some(hub) => related::of_cluster(&hub.cluster, &hub.served, &needs).await,
        None => related::of_objects(crds.iter().chain(fleet.origin.objects()).cloned(), &needs),
    };

    let (hub_name, our_name) = (&fleet.settings.hub_name, &fleet.settings.controller_name);
    let mut copies = Copies::new();
    for (index, inventory) in inventories.iter().enumerate() {
        for object in store.objects_of(inventory) {
            let assessment = fleet.has_members().then(|| fleet.assess(&object));
            // `aggregate` leaves it alone, so nothing is expected of it or of its copies.
            if (assessment.iter()).any(|it| it.obstacle == Some(Obstacle::Skipped(Skip::Ignored))) {
                continue;
            }
            if let Some(hub) = &object.hub {
                let mut result = check::audit(&object.kind, hub, &related, our_name);
                if let Some(assessment) = &assessment {
                    check::compare(assessment, hub, our_name, &mut result);
                }
                report.add(Identity::of(hub_name, hub), result);
            } else if let Some(manifest) = object.written()
                && object.members.iter().all(|held| held.copies.is_empty())
                && !object.members.iter().all(MemberCopies::may_hold)
            {
                report.add(Identity::of("members", manifest), check::absent());
            }
            for held in object.members.iter().filter(|it| !it.copies.is_empty()) {
                let keys = copies.entry(held.member.clone()).or_default().entry(index);
                (keys.or_default()).extend(held.copies.iter().map(|copy| copy.key()));
            }
        }
        if fleet.origin.has_hub() {
            audit_crd(hub_name, &inventory.kind, &related, report);
        }
    }
    copies
}

fn audit_crd(cluster: &str, kind: &Kind, related: &Related, report: &mut Report) {
    if kind.shape() == Shape::Policy {
        let (crds, key) = check::crd_id(kind);
        let identity = Identity {
            cluster: cluster.to_owned(),
            api_version: format!("{}/v1", crds.group),
            kind: crds,
            key,
        };
        report.add_aside(identity, check::audit_crd(kind, related));
    }
}
