//! Reading the objects that references lead to. What cannot be read is recorded, and is no error.

use std::collections::BTreeSet;

use super::{Fleet, discovery::Hub, members::dumps::Dump};
use crate::{
    api::{GroupKind, Key, Object, Resource},
    check,
    client::{self, Cluster, Query},
    files,
    rules::{Kind, Shape},
    status::{
        Inventory, MemberStore,
        related::{Coverage, Related, gateway_api},
    },
};

/// What has to be read.
#[derive(Default)]
pub struct Needs {
    kinds: BTreeSet<GroupKind>,
    crds: BTreeSet<(GroupKind, Key)>,
    /// Where to look, for a user who may not list across the cluster.
    namespaces: BTreeSet<String>,
}

impl Needs {
    /// To audit some objects of a kind as well.
    pub fn audit<'a>(&mut self, kind: &Kind, keys: impl Iterator<Item = &'a Key>) {
        self.kinds.extend(Related::kinds_for(kind));
        if kind.shape() == Shape::Policy {
            self.crds.insert(check::crd_id(kind));
        }
        for key in keys.filter(|key| !key.namespace.is_empty()) {
            self.namespaces.insert(key.namespace.clone());
        }
    }

    /// To follow the references of the hub's objects that have one of `shapes` to their Gateways.
    pub fn gateways<'a>(
        inventories: impl Iterator<Item = &'a Inventory>,
        shapes: &[Shape],
    ) -> Self {
        let mut needs = Self::default();
        let of_shapes = inventories.filter(|it| shapes.contains(&it.kind.shape()));
        for object in of_shapes.flat_map(Inventory::on_hub) {
            let gateways = ["Gateway", "GatewayClass"].map(gateway_api);
            needs.kinds.extend(gateways);
            needs.kinds.extend(Related::kinds_reached_from(&object));
            needs.namespaces.insert(object.namespace().to_owned());
        }
        needs
    }

    fn includes(&self, object: &Object) -> bool {
        let kind = object.group_kind();
        self.kinds.contains(&kind) || self.crds.contains(&(kind, object.key()))
    }

    /// A cluster of which nothing could be read.
    fn unmet(&self, why: &str) -> Related {
        let mut related = Related::default();
        let of_crds = self.crds.iter().map(|(kind, _)| kind);
        for kind in self.kinds.iter().chain(of_crds) {
            let nowhere = Coverage::Only(BTreeSet::new(), why.to_owned());
            related.cover(kind.clone(), nowhere);
        }
        related
    }
}

impl Fleet {
    /// For [`Needs::gateways`], on the hub or in the files that stand for it.
    pub async fn gateways(&self, needs: &Needs) -> Related {
        match self.hub() {
            Some(hub) => gateways_on(hub, needs).await,
            None => of_objects(self.origin.objects().iter().cloned(), needs),
        }
    }
}

/// It is only ever a refinement, so what may not be read gets a warning.
pub async fn gateways_on(hub: &Hub, needs: &Needs) -> Related {
    let related = of_cluster(&hub.cluster, &hub.served, needs).await;
    for kind in &needs.kinds {
        let mut namespaces = needs.namespaces.iter();
        if let Some(why) = namespaces.find_map(|it| related.blind_spot(kind, Some(it))) {
            tracing::warn!("references are followed only in part: {why}");
        }
    }
    related
}

pub fn of_objects(objects: impl Iterator<Item = Object>, needs: &Needs) -> Related {
    let mut related = Related::default();
    for object in objects.filter(|object| needs.includes(object)) {
        related.insert(object);
    }
    related
}

/// `stores` hold only the selected kinds, and have to do for a pipe, which cannot be read twice.
pub fn of_dump<'a>(
    dump: &Dump,
    stores: impl Iterator<Item = &'a MemberStore>,
    needs: &Needs,
    crds: &[Object],
) -> Result<Related, files::Error> {
    let mut objects = crds.to_vec();
    if needs.kinds.is_empty() {
        return Ok(Related::default());
    } else if (dump.files.iter()).all(|it| it.is_file() && !it.starts_with("/dev")) {
        dump.for_each(|it| objects.push(Object::new(it.value)))?;
    } else {
        objects.extend(stores.flat_map(MemberStore::copies));
    }
    Ok(of_objects(objects.into_iter(), needs))
}

pub async fn of_member(member: &Cluster, needs: &Needs) -> Related {
    if needs.kinds.is_empty() {
        return Related::default();
    }
    let read = async {
        let member = member.with_permit().await?;
        Ok(of_cluster(&member, &member.resources().await?, needs).await)
    };
    read.await.unwrap_or_else(|error| needs.unmet(&why(&error)))
}

pub async fn of_cluster(cluster: &Cluster, served: &[Resource], needs: &Needs) -> Related {
    let resource = |kind: &GroupKind| served.iter().find(|resource| resource.kind == *kind);
    let mut related = Related::default();
    for kind in &needs.kinds {
        let coverage = match resource(kind) {
            Some(resource) => list(cluster, resource, needs, &mut related).await,
            None => Coverage::All,
        };
        related.cover(kind.clone(), coverage);
    }
    let mut coverage = Coverage::All;
    for (kind, key) in &needs.crds {
        if let Some(resource) = resource(kind) {
            match cluster.get(resource, key).await {
                Ok(crd) => crd.into_iter().for_each(|crd| related.insert(crd)),
                Err(error) => coverage = Coverage::Only(BTreeSet::new(), why(&error)),
            }
        }
        related.cover(kind.clone(), coverage.clone());
    }
    related
}

async fn list(
    cluster: &Cluster,
    resource: &Resource,
    needs: &Needs,
    related: &mut Related,
) -> Coverage {
    let mut keep = |object| related.insert(object);
    let mut list = async |query: Query| cluster.list(resource, &query, &mut keep).await;
    let Err(error) = list(Query::default()).await else {
        return Coverage::All;
    };
    let mut read = BTreeSet::new();
    if error.is_forbidden() && resource.namespaced {
        for namespace in &needs.namespaces {
            if list(Query::in_namespace(namespace)).await.is_ok() {
                read.insert(namespace.clone());
            }
        }
    }
    Coverage::Only(read, why(&error))
}

fn why(error: &client::Error) -> String {
    let words = error.stable_words();
    format!("cannot {}: the cluster {words}", error.action)
}
