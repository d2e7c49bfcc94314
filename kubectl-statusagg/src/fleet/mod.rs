//! The user's arguments, resolved: where the objects come from, the selected kinds and the members.

pub mod cache;
pub mod discovery;
pub mod heartbeat;
pub mod manifests;
pub mod members;
mod open;
pub mod related;
pub mod release;

use std::{collections::HashMap, rc::Rc, sync::Arc, time::Duration};

use rayon::iter::{IntoParallelIterator, ParallelIterator};

pub use self::open::{Options, Source};
use self::{
    discovery::{Hub, Selection, Target},
    members::{MemberSet, Provider},
};
use crate::{
    api::{Object, Timestamp},
    client::{self, Cluster},
    rules::Rules,
    status::{self, Assessment, FleetObject, ObjectCopies, Settings},
};

/// Where the selected objects come from.
#[derive(Debug, Default)]
pub enum Origin {
    #[default]
    Hub,
    /// `--local`: the files are the hub. These are all their objects, selected or not.
    Files(Vec<Object>),
    /// `--no-hub`, with manifests that name the objects.
    Manifests(Vec<Object>),
    /// `--no-hub` alone: the objects are whatever the members have.
    Members,
}

impl Origin {
    pub fn has_hub(&self) -> bool {
        matches!(self, Self::Hub | Self::Files(_))
    }

    /// Those that came from the user's files.
    pub fn objects(&self) -> &[Object] {
        match self {
            Self::Files(objects) | Self::Manifests(objects) => objects,
            Self::Hub | Self::Members => &[],
        }
    }

    /// Where a named object has to be.
    pub fn place(&self) -> &'static str {
        match self.has_hub() {
            true => "on the hub",
            false => "on any member that answers",
        }
    }
}

/// Makes the hub's configuration anew from the kubeconfig as it is now.
pub type HubConfig = Rc<dyn Fn() -> Result<client::ClusterConfig, client::ConfigError>>;

/// What is known before any object is read from a cluster. Under a watch, the cache keeps the
/// kinds and the members current.
pub struct Fleet {
    pub origin: Rc<Origin>,
    pub selection: Selection,
    pub rules: Rc<Rules>,
    pub settings: Arc<Settings>,
    pub targets: Vec<Target>,
    /// The kinds with a status that the default selection leaves out, by their plurals.
    pub left_out: Vec<String>,
    /// What `--exclude` has left out before any object was read.
    pub excluded: discovery::LeftOut,
    /// The members that did not say which kinds they serve, for `status` to name.
    pub undiscovered: Vec<client::Error>,
    pub members: MemberSet,
    pub release: Option<release::Release>,
    /// The cluster that holds the lists of members. Where there is a live hub, it is that.
    management: Option<(Hub, HubConfig)>,
    manifests: Rc<manifests::Manifests>,
    providers: Vec<Provider>,
    clients: HashMap<Arc<str>, Cluster>,
    member_timeout: Duration,
    /// Where a live cluster is judged by its own status.
    heartbeats: Option<heartbeat::Heartbeats>,
}

impl Fleet {
    /// `None` with `--local` and with `--no-hub`.
    pub fn hub(&self) -> Option<&Hub> {
        let (hub, _) = self.management.as_ref()?;
        matches!(*self.origin, Origin::Hub).then_some(hub)
    }

    /// Whether a flag names members. Flags that find none never fall back on the hub's own status.
    pub fn has_members(&self) -> bool {
        !self.providers.is_empty()
    }

    /// The client of a member or, where there are none, of the one cluster. A file has none.
    pub fn client(&self, member: &str) -> Option<&Cluster> {
        match self.has_members() {
            true => self.clients.get(member),
            false => Some(&self.hub()?.cluster),
        }
    }

    fn all_clients(&self) -> release::Clients {
        release::clients(&self.members, &self.clients)
    }

    /// Whether anything can change: not if the hub and all members are files.
    pub fn is_live(&self) -> bool {
        self.hub().is_some() || !self.clients.is_empty()
    }

    /// Judges the members' copies or, where there are no members, the one cluster's own object.
    pub fn assess(&self, copies: &ObjectCopies) -> Assessment {
        status::assess(self.object(copies), Timestamp::now())
    }

    /// The same for many objects, on every core.
    fn assess_all(&self, objects: &[ObjectCopies]) -> Vec<Assessment> {
        let objects = Vec::from_iter(objects.iter().map(|it| self.object(it)));
        let assess = |object| status::assess(object, Timestamp::now());
        objects.into_par_iter().map(assess).collect()
    }

    fn object(&self, copies: &ObjectCopies) -> FleetObject {
        if !self.has_members() {
            let stored = self.heartbeats.as_ref().zip(copies.hub.as_ref());
            let doubt = stored.and_then(|(all, object)| all.doubt(&copies.kind, object));
            return FleetObject::alone(copies, &self.settings, doubt);
        }
        let is_unasked = self.selection.is_for_status && !copies.is_named;
        if is_unasked && copies.hub.as_ref().is_some_and(is_the_hubs_own) {
            let mut copies = copies.clone();
            copies.hub = None;
            return FleetObject::new(&copies, &self.settings);
        }
        FleetObject::new(copies, &self.settings)
    }
}

/// What any cluster has for itself says nothing of what the members should run.
fn is_the_hubs_own(object: &Object) -> bool {
    match (object.namespace(), object.name()) {
        ("", _) => object.group_kind().is_built_in(),
        ("default", "kubernetes") => true,
        (namespace, _) => namespace.starts_with("kube-") || object.is_controlled(),
    }
}
