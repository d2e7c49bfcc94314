//! One round of `check`: the hub's objects, then each member's copies, with what the rules consult.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use futures::{StreamExt, stream};

use crate::{
    api::{Key, Object},
    check, files,
    fleet::{
        cache::FleetCache,
        members::Source,
        related::{self, Needs},
    },
    printers::check::{Identity, Report},
    rules::{Kind, Shape},
    status::{CONTROLLER_NAME, Inventory, Obstacle, Related, Skip},
};

/// Each holds its Gateways and routes in memory until it has been audited.
const MEMBERS_AT_ONCE: usize = 8;

/// The copies of the selected objects: by member, then by the index of their inventory.
type Copies = BTreeMap<Arc<str>, BTreeMap<usize, BTreeSet<Key>>>;

/// `crds` are those of `--crds`. They stand in for the ones that a dump does not hold.
pub async fn audit(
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
            {
                report.add(Identity::of(hub_name, manifest), check::absent());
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
