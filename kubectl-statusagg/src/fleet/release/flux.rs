//! Flux's record: a Kustomization's inventory, which has the names of what it applied.

use super::{Record, Revision, State, anywhere, doubt, named};
use crate::{
    api::{Key, Object, Resource, json},
    client::{Cluster, Error, Query},
};

const GROUP: &str = "kustomize.toolkit.fluxcd.io";

async fn list(client: &Cluster, query: Query) -> Result<Vec<Object>, Error> {
    let resource = Resource::usual(GROUP, "Kustomization");
    let list = async |query: &Query| {
        let mut found = Vec::new();
        let keep = |it| found.push(it);
        client.list_any_version(&resource, query, keep).await?;
        Ok(found)
    };
    anywhere(client, query, list).await
}

pub async fn names(client: &Cluster, namespace: &str) -> Result<Vec<String>, Error> {
    let all = list(client, Query::in_namespace(namespace)).await?;
    Ok(all.iter().map(|it| it.key().to_string()).collect())
}

pub async fn read(client: &Cluster, key: &Key) -> Result<State, Error> {
    let record = match &list(&client.with_permit().await?, Query::of(key)).await?[..] {
        [] => return Ok(State::Absent),
        [one] => record(one),
        several => Record::ambiguous(&Vec::from_iter(several.iter().map(Object::namespace))),
    };
    Ok(State::Found(record.into()))
}

fn record(kustomization: &Object) -> Record {
    let (status, mut record) = (kustomization.status(), Record::default());
    let entries = json::items(&status["inventory"]["entries"]).iter();
    let objects = entries.map(|it| object(json::text(&it["id"]), json::text(&it["v"])));
    if !kustomization.spec()["kubeConfig"].is_null() {
        let message = "applies its objects to another cluster, through spec.kubeConfig";
        record.trouble = doubt("OtherCluster", message);
    } else if let Some(objects) = objects.collect() {
        record.objects = objects;
    } else {
        let message = "has an entry in its inventory that cannot be read";
        record.trouble = doubt("UnreadableRecord", message);
    }
    let (api_version, key) = (kustomization.api_version(), kustomization.key());
    let version = api_version.rsplit('/').next().unwrap_or_default();
    let itself = named(GROUP, version, "Kustomization", &key);
    record.objects.push(itself);
    let revision = |field: &str| Revision::parse(json::text(&status[field]));
    record.revision = revision("lastAppliedRevision");
    record.attempted = revision("lastAttemptedRevision");
    let health = json::find(&status["conditions"], "type", "Healthy");
    record.awaits_health = health.is_some_and(|it| it["status"] == "Unknown");
    // An OCI artifact names the commit that it was built from.
    if let Some(applied) = &mut record.revision
        && let Some(origin) = revision("lastAppliedOriginRevision")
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
    let key = Key::new(namespace, &name.replace("__", ":"));
    Some(named(group, version, kind, &key))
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
