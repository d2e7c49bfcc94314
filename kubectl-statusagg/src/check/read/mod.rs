//! One round of `check`: the hub's objects, then each member's copies, with what the rules consult.

mod related;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use futures::{StreamExt, stream};

use self::related::Needs;
pub use self::related::crds_in;
use crate::{
    api::{Key, Object},
    check::{self, Related},
    files,
    fleet::{cache::FleetCache, members::Source},
    printers::check::{Identity, Report},
    rules::{Kind, Shape},
    status::{self, CONTROLLER_NAME, Inventory, Settings, Skip},
};

/// Each holds its Gateways and routes in memory until it has been audited.
const MEMBERS_AT_ONCE: usize = 8;

/// The copies of the selected objects: by member, then by the index of their inventory.
type Copies = BTreeMap<Arc<str>, BTreeMap<usize, BTreeSet<Key>>>;

/// What stays the same from one round to the next.
pub struct Auditor {
    pub settings: Settings,
    /// From `--crds`. They stand in for those that a dump does not hold.
    pub crds: Vec<Object>,
}

impl Auditor {
    pub async fn audit(&self, cache: &FleetCache, report: &mut Report) -> Result<(), files::Error> {
        let inventories: &[&Inventory] = &cache.store.inventories().collect::<Vec<_>>();
        let mut copies = self.hub(cache, inventories, report).await;

        let members = cache.fleet.members.iter();
        let holders = members.filter_map(|member| Some((member, copies.remove(&member.name)?)));
        let reads = stream::iter(holders).map(async |(member, held)| {
            let kinds = held
                .iter()
                .map(|(index, keys)| (&*inventories[*index].kind, keys.iter()));
            let needs = Needs::of(kinds);
            let related = match (&member.source, cache.client(&member.name)) {
                (Source::File(dump), _) => {
                    let stores = inventories
                        .iter()
                        .filter_map(|it| it.members.get(&member.name));
                    Some(related::of_dump(dump, stores, &needs, &self.crds))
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
                    report.add(
                        Identity::of(member, &copy),
                        check::audit(kind, &copy, &related, CONTROLLER_NAME),
                    );
                }
                crd(member, kind, &related, report);
            }
        }
        for error in cache.store.unreachable() {
            report.add_unreachable(&error.cluster, error.to_string());
        }
        Ok(())
    }

    async fn hub(
        &self,
        cache: &FleetCache,
        inventories: &[&Inventory],
        report: &mut Report,
    ) -> Copies {
        let (Self { settings, crds }, fleet) = (self, &cache.fleet);
        let has_members = !fleet.providers.is_empty();
        let is_audited = |inventory: &Inventory| {
            !inventory.hub.is_empty() && inventory.kind.schema.status.is_some()
        };
        let audited = || {
            inventories
                .iter()
                .enumerate()
                .filter(|(_, inventory)| is_audited(inventory))
        };
        let needs =
            Needs::of(audited().map(|(_, inventory)| (&*inventory.kind, inventory.hub.keys())));
        let related = match &fleet.hub {
            Some(hub) => related::of_cluster(&hub.cluster, &hub.served, &needs).await,
            None => related::of_objects(crds.iter().chain(&fleet.local_objects).cloned(), &needs),
        };

        let mut copies = Copies::new();
        for (index, inventory) in audited() {
            for object in cache.store.objects_of(inventory) {
                // `aggregate` leaves it alone, so nothing is expected of it or of its copies.
                if has_members && Skip::of(&object.kind, &object.hub).is_some() {
                    continue;
                }
                // With no hub there is no merged status to audit, only the members' own.
                if !fleet.no_hub {
                    let mut result = check::audit(
                        &object.kind,
                        &object.hub,
                        &related,
                        &settings.controller_name,
                    );
                    if has_members {
                        check::compare(&status::observe(&object, settings), &mut result);
                    }
                    report.add(Identity::of(fleet.hub_name(), &object.hub), result);
                }
                for on_member in object.members.into_iter().filter(|s| !s.copies.is_empty()) {
                    let held = copies
                        .entry(on_member.member)
                        .or_default()
                        .entry(index)
                        .or_default();
                    held.extend(on_member.copies.iter().map(|copy| copy.key()));
                }
            }
            if !fleet.no_hub {
                crd(fleet.hub_name(), &inventory.kind, &related, report);
            }
        }
        copies
    }
}

fn crd(cluster: &str, kind: &Kind, related: &Related, report: &mut Report) {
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
