//! What `aggregate --watch` records in its Lease, so that a reader of the hub can tell a merge that
//! is kept up to date from one whose writer has gone.

use std::{cell::Cell, collections::BTreeSet, rc::Rc};

use futures::future::join_all;
use indexmap::IndexSet;
use itertools::chain;
use serde::{Deserialize, Serialize};

use super::discovery::Target;
use crate::{
    api::{Object, ObjectId, Resource, Selector, Timestamp},
    client::{Cluster, Query},
    rules::Kind,
    status::{NotCurrent, reset},
};

/// The label of our Leases, and the annotation that holds the [`Heartbeat`].
pub const KEY: &str = "statusagg.io/heartbeat";

/// Where `manifests` puts the Lease by default.
pub const NAMESPACE: &str = "statusagg";

/// Seconds for which a heartbeat counts, as a Node's does. Another process takes over within them.
const GRACE: i64 = 40;

/// Seconds for which a merge needs no heartbeat: a minute, less the time that a watch takes to notice.
const FRESH: i64 = 55;

/// With more objects that cannot be written than this, the heartbeat vouches for none.
const MOST_EXCEPTIONS: usize = 500;

/// Releases read each other's, so a field may be added and none may change.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Heartbeat {
    /// By the hub's clock. It is not the Lease's renewTime, which a process that has yet to read
    /// the fleet renews too.
    pub time: Timestamp,
    /// The same text for the same members.
    pub members: String,
    selections: Vec<Selection>,
    except: BTreeSet<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Selection {
    kind: String,
    namespace: String,
    names: BTreeSet<String>,
    selector: Selector,
    skips_owned: bool,
}

impl Heartbeat {
    /// For the objects of `targets`, but for those whose status is `unwritten`.
    pub fn new(
        time: Timestamp,
        members: String,
        targets: &[Target],
        unwritten: &BTreeSet<ObjectId>,
    ) -> Self {
        let vouches = unwritten.len() <= MOST_EXCEPTIONS;
        let targets = targets.iter().filter(|_| vouches);
        let selections = targets.map(|target| Selection {
            kind: target.group_kind().to_string(),
            namespace: target.scope.namespace.clone(),
            names: target.scope.keys.iter().map(ToString::to_string).collect(),
            selector: target.scope.selector.clone(),
            skips_owned: target.scope.skips_owned,
        });
        let except = unwritten.iter().take(MOST_EXCEPTIONS);
        Self {
            time,
            members,
            selections: selections.collect(),
            except: except.map(|id| format!("{}/{}", id.kind, id.key)).collect(),
        }
    }

    pub fn in_lease(lease: &Object) -> Option<Self> {
        serde_json::from_str(lease.annotation(KEY)?).ok()
    }

    /// Whether its writer keeps this object's status up to date.
    fn covers(&self, object: &Object) -> bool {
        let (kind, key) = (object.group_kind().to_string(), object.key().to_string());
        let selects = |it: &Selection| {
            it.kind == kind
                && (it.namespace.is_empty() || it.namespace == object.namespace())
                && (it.names.is_empty() || it.names.contains(&key))
                && it.selector.matches(object.labels())
                && !(it.skips_owned && object.is_controlled())
        };
        self.selections.iter().any(selects) && !self.except.contains(&format!("{kind}/{key}"))
    }
}

/// The heartbeats on a cluster that is read with no members.
#[derive(Clone)]
pub struct Heartbeats {
    hub: Cluster,
    /// Where to look without the right to list Leases everywhere. [`NAMESPACE`] is the first.
    namespaces: IndexSet<String>,
    all: Vec<Heartbeat>,
    /// Whether the Leases could be listed where an aggregator keeps its own by default.
    has_listed_default: bool,
    /// Most clusters hold no merge, and then a watch need not read the Leases again.
    pub(super) are_needed: Rc<Cell<bool>>,
}

impl Heartbeats {
    pub(super) async fn open(hub: &Cluster, namespace: Option<&str>) -> Self {
        let namespaces = chain([NAMESPACE, hub.default_namespace()], namespace);
        let mut heartbeats = Self {
            hub: hub.clone(),
            namespaces: namespaces.map(str::to_owned).collect(),
            all: Vec::new(),
            has_listed_default: false,
            are_needed: Rc::default(),
        };
        heartbeats.read().await;
        heartbeats
    }

    /// After an error the last ones stay, until they are too old to count.
    pub(super) async fn read(&mut self) {
        let list = async |namespace: &str| {
            let mut query = Query::in_namespace(namespace);
            query.selector = Selector::default().and((KEY, "true"));
            self.hub.list_whole(&leases(), &query).await
        };
        let lists = match list("").await {
            Err(error) if error.is_forbidden() => {
                join_all(self.namespaces.iter().map(|it| list(it))).await
            }
            everywhere => vec![everywhere],
        };
        self.has_listed_default |= lists[0].is_ok();
        if lists.iter().any(Result::is_ok) {
            let leases = lists.iter().flatten().flat_map(|(leases, _)| leases);
            self.all = leases.filter_map(Heartbeat::in_lease).collect();
        }
    }

    /// Why an object's status is no evidence, if it is a merge that cannot be relied on.
    pub(super) fn doubt(&self, kind: &Kind, object: &Object) -> Option<NotCurrent> {
        reset::holds_a_merge(kind, object).then(|| self.are_needed.set(true))?;
        let age = |time: Timestamp| self.hub.now().as_second() - time.as_second();
        let is_kept = (self.all.iter()).any(|it| age(it.time) < GRACE && it.covers(object));
        Some(NotCurrent::StoredMerge(match self.has_listed_default {
            _ if !kind.has_conditions() => "in which this kind cannot show a silent member",
            _ if is_kept || reset::last_write(object).is_some_and(|it| age(it) < FRESH) => {
                return None;
            }
            true => "that no running aggregate --watch keeps up to date",
            false => "whose writer's Lease cannot be listed (see manifests rbac --for readers)",
        }))
    }
}

pub fn leases() -> Resource {
    Resource::usual("coordination.k8s.io", "Lease")
}
