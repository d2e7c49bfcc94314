//! Reading live members once, side by side, each within its timeout.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use futures::{StreamExt, stream};
use tokio::time::{Instant, timeout_at};

use super::Target;
use crate::{
    cluster::{self, Access, Cause, Cluster, Query},
    engine::{MemberStore, Reach},
    model::{Key, Object, Selector},
};

/// Each list needs its own connection, and there may be hundreds of members.
const LISTS_PER_MEMBER: usize = 4;

/// One kind, and the hub objects whose copies are wanted.
pub struct Wanted {
    pub target: Target,
    pub keys: BTreeSet<Key>,
}

/// One member's store for each wanted kind, and the first reason that it could not be read.
pub async fn read(
    access: Access,
    wanted: Arc<[Wanted]>,
    timeout: Duration,
) -> (Vec<MemberStore>, Option<cluster::Error>) {
    let deadline = Instant::now() + timeout;
    let connection = access.connect(timeout).await;
    let read_kind = async |index: usize| {
        let wanted = &wanted[index];
        let mut store = MemberStore::new(&access.name, wanted.target.matcher.clone());
        let result = match &connection {
            _ if wanted.keys.is_empty() => Ok(()),
            Err(error) => Err(error.clone()),
            Ok(cluster) => timeout_at(deadline, fill(cluster, wanted, &mut store))
                .await
                .unwrap_or_else(|_| {
                    let action = format!("list {}", wanted.target.kind.resource.qualified_plural());
                    Err(cluster.error(action, Cause::Timeout(timeout)))
                }),
        };
        if let Err(error) = &result {
            store.reach = Reach::Unreachable(error.stable_words().to_owned());
        }
        (store, result.err())
    };
    let reads = stream::iter(0..wanted.len())
        .map(read_kind)
        .buffered(LISTS_PER_MEMBER);
    let (stores, errors): (Vec<_>, Vec<_>) = reads.unzip().await;
    (stores, errors.into_iter().flatten().next())
}

async fn fill(
    cluster: &Cluster,
    wanted: &Wanted,
    store: &mut MemberStore,
) -> Result<(), cluster::Error> {
    for query in wanted.target.member_queries() {
        list(cluster, wanted, &query, store).await?;
        let lacks_one = wanted
            .keys
            .iter()
            .any(|key| query.covers(key) && !store.holds(key));
        if lacks_one && wanted.target.may_have_strays() {
            list(
                cluster,
                wanted,
                &Query {
                    selector: Selector::default(),
                    ..query
                },
                store,
            )
            .await?;
        }
    }
    Ok(())
}

async fn list(
    cluster: &Cluster,
    Wanted { target, keys }: &Wanted,
    query: &Query,
    store: &mut MemberStore,
) -> Result<(), cluster::Error> {
    let keep = |copy: Object| {
        if target.matcher.is_indirect() || keys.contains(&copy.key()) {
            store.insert(copy);
        }
    };
    if cluster
        .list_any_version(&target.kind.resource, query, keep)
        .await?
        .is_none()
    {
        store.reach = Reach::NotServed;
    }
    Ok(())
}
