//! What `aggregate --watch` records in its Lease, so that a reader of the hub can tell a merge that
//! is kept up to date from one whose writer has gone.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::discovery::Target;
use crate::api::{GroupKind, Object, ObjectId, Resource, Selector, Timestamp};

/// The label of our Leases, and the annotation that holds the [`Heartbeat`].
pub const KEY: &str = "statusagg.io/heartbeat";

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
        let targets = targets
            .iter()
            .filter(|_| unwritten.len() <= MOST_EXCEPTIONS);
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
    pub fn covers(&self, object: &Object) -> bool {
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

pub fn leases() -> Resource {
    Resource {
        kind: GroupKind::new("coordination.k8s.io", "Lease"),
        ..Resource::core("Lease", "leases")
    }
}
