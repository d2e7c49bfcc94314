//! One round of `check`: the hub's objects, then each member's copies.

use std::collections::{BTreeMap, BTreeSet};

use futures::{StreamExt, stream};

use super::related::{self, Needs};
use crate::{
    check::{self, Identity, Related, Report},
    engine::{self, CONTROLLER_NAME, Inventory, Settings, Skip},
    fleet::{self, Fleet, MemberSource, Snapshot},
    model::{Key, Object},
    rules::{Kind, Shape},
};

/// Each holds its Gateways and routes in memory until it has been audited.
const MEMBERS_AT_ONCE: usize = 8;

/// The copies of the selected objects: by member, then by the index of their inventory.
type Copies = BTreeMap<String, BTreeMap<usize, BTreeSet<Key>>>;

/// What stays the same from one round to the next.
pub struct Auditor {
    pub settings: Settings,
    /// Members were asked for, whether or not any was found.
    pub has_members: bool,
    /// From `--crds`. They stand in for those that a dump does not hold.
    pub crds: Vec<Object>,
}

impl Auditor {
    pub async fn audit(
        &self,
        fleet: &Fleet,
        snapshot: &Snapshot,
        report: &mut Report,
    ) -> Result<(), fleet::Error> {
        let inventories = &snapshot.inventories;
        let mut copies = self.hub(fleet, inventories, report).await;

        let holders = fleet
            .members
            .iter()
            .enumerate()
            .filter_map(|(at, member)| Some((at, member, copies.remove(member.name())?)));
        let reads = stream::iter(holders).map(async |(at, member, held)| {
            let needs = Needs::of(
                held.iter()
                    .map(|(index, keys)| (&*inventories[*index].kind, keys.iter())),
            );
            let related = match member {
                MemberSource::Live(access) => {
                    Some(Ok(
                        related::of_member(access, &needs, fleet.member_timeout).await
                    ))
                }
                MemberSource::File(dump) => {
                    let stores = inventories.iter().map(|inventory| &inventory.members[at]);
                    Some(related::of_dump(dump, stores, &needs, &self.crds))
                }
                MemberSource::Reported { .. } => None,
            };
            (at, member.name(), held, related)
        });
        let mut reads = reads.buffered(MEMBERS_AT_ONCE);
        while let Some((at, member, held, related)) = reads.next().await {
            let Some(related) = related.transpose()? else {
                report.add_unreachable(
                    member,
                    "Karmada has no proxy to it, and its agent reports only part of each copy"
                        .to_owned(),
                );
                continue;
            };
            for (index, keys) in held {
                let Inventory { kind, members, .. } = &inventories[index];
                for copy in keys.iter().filter_map(|key| members[at].get(key)) {
                    report.add(
                        Identity::of(member, &copy),
                        check::audit(kind, &copy, &related, CONTROLLER_NAME),
                    );
                }
                crd(member, kind, &related, report);
            }
        }
        for error in &snapshot.unreachable {
            report.add_unreachable(&error.cluster, error.to_string());
        }
        Ok(())
    }

    async fn hub(&self, fleet: &Fleet, inventories: &[Inventory], report: &mut Report) -> Copies {
        let Self {
            settings,
            has_members,
            crds,
        } = self;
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
            for case in inventory.objects() {
                // `aggregate` leaves it alone, so nothing is expected of it or of its copies.
                if *has_members && Skip::of(&case.kind, &case.hub).is_some() {
                    continue;
                }
                let mut result =
                    check::audit(&case.kind, &case.hub, &related, &settings.controller_name);
                if *has_members {
                    check::compare(&engine::observe(&case, settings), &mut result);
                }
                report.add(Identity::of(fleet.hub_name(), &case.hub), result);
                for sighting in case.members.into_iter().filter(|s| !s.copies.is_empty()) {
                    let held = copies
                        .entry(sighting.member.to_string())
                        .or_default()
                        .entry(index)
                        .or_default();
                    held.extend(sighting.copies.iter().map(|copy| copy.key()));
                }
            }
            crd(fleet.hub_name(), &inventory.kind, &related, report);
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
