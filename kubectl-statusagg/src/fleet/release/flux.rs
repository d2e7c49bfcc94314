//! Flux's record: a Kustomization's inventory, which has the names of what it applied.

use super::{Record, Revision, State, anywhere, record::named};
use crate::{
    api::{Key, Object, Resource, json},
    client::{Cluster, Error, Query},
};

const GROUP: &str = "kustomize.toolkit.fluxcd.io";

async fn list(
    client: &Cluster,
    namespace: &str,
    name: Option<&String>,
) -> Result<Vec<Object>, Error> {
    let resource = Resource::usual(GROUP, "Kustomization");
    anywhere(client, namespace, async |namespace| {
        let (mut found, query) = (
            Vec::new(),
            Query {
                name: name.cloned(),
                ..Query::in_namespace(namespace)
            },
        );
        client
            .list_any_version(&resource, &query, |it| found.push(it))
            .await?;
        Ok(found)
    })
    .await
}

pub async fn names(client: &Cluster, namespace: &str) -> Result<Vec<String>, Error> {
    Ok(list(client, namespace, None)
        .await?
        .iter()
        .map(|it| it.key().to_string())
        .collect())
}

pub async fn read(client: &Cluster, key: &Key) -> Result<State, Error> {
    let record = match &list(
        &client.with_permit().await?,
        &key.namespace,
        Some(&key.name),
    )
    .await?[..]
    {
        [] => return Ok(State::Absent),
        [one] => record(one),
        several => Record::ambiguous(&Vec::from_iter(several.iter().map(Object::namespace))),
    };
    Ok(State::Found(record.into()))
}

fn record(kustomization: &Object) -> Record {
    let status = kustomization.status();
    let entries = json::items(&status["inventory"]["entries"]).iter();
    let objects: Option<Vec<Object>> = entries
        .map(|it| object(json::text(&it["id"]), json::text(&it["v"])))
        .collect();
    let mut record = match objects {
        _ if !kustomization.spec()["kubeConfig"].is_null() => Record::unknown(
            "OtherCluster",
            "applies its objects to another cluster, through spec.kubeConfig",
        ),
        Some(objects) => Record {
            objects,
            ..Record::default()
        },
        None => Record::unknown(
            "UnreadableRecord",
            "has an entry in its inventory that cannot be read",
        ),
    };
    let version = kustomization
        .api_version()
        .rsplit('/')
        .next()
        .unwrap_or_default();
    record
        .objects
        .push(named(GROUP, version, "Kustomization", &kustomization.key()));
    let revision = |field: &str| Revision::parse(json::text(&status[field]));
    (record.revision, record.attempted) = (
        revision("lastAppliedRevision"),
        revision("lastAttemptedRevision"),
    );
    // An OCI artifact names the commit that it was built from.
    if let Some((applied, origin)) = record
        .revision
        .as_mut()
        .zip(revision("lastAppliedOriginRevision"))
    {
        applied.names.extend(origin.names);
    }
    record
}

/// From `NAMESPACE_NAME_GROUP_KIND`, where `__` in the name stands for a colon.
fn object(id: &str, version: &str) -> Option<Object> {
    let (namespace, rest) = id.split_once('_')?;
    let (rest, kind) = rest.rsplit_once('_')?;
    let (name, group) = rest.rsplit_once('_')?;
    Some(named(
        group,
        version,
        kind,
        &Key::new(namespace, &name.replace("__", ":")),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_may_lack_a_namespace_or_a_group_and_have_a_colon() {
        let read = |id| {
            object(id, "v1")
                .map(|it| format!("{} {} {}", it.api_version(), it.group_kind().kind, it.key()))
        };
        assert_eq!(read("shop_web__Service").unwrap(), "v1 Service shop/web");
        let role = read("_shop__reader_rbac.authorization.k8s.io_ClusterRole");
        assert_eq!(
            role.unwrap(),
            "rbac.authorization.k8s.io/v1 ClusterRole shop:reader"
        );
        assert_eq!(read("shop_web"), None);
    }
}
