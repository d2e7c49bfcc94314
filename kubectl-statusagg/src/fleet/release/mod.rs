//! Releases as selections: what Helm, Flux or Argo CD records of an app says which objects each
//! member should run.
//!
//! The record itself becomes one more object, of a kind that no cluster serves, so that a release
//! that failed or lags is judged, shown and waited for like anything else.

mod argocd;
mod flux;
mod helm;
mod record;

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use anyhow::bail;
use futures::future::join_all;
use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::{Value, json};

use self::record::{Record, State, Trouble, doubt, named};
pub use self::{
    argocd::Destinations,
    record::{Revision, is_record},
};
use super::{
    discovery::{self, Scope, Selection, Served, Target},
    manifests::{ManifestSet, Manifests},
    members::{Member, MemberSet, dumps},
};
use crate::{
    api::{GroupKind, Key, KindSchema, Object, ObjectId, Resource, Schema, text},
    client::{self, Cluster, Query},
    printers::names,
    rules::Rules,
    status::{Matcher, MemberStore, Reach, Verdict},
};

/// Whose record is read.
#[derive(Clone)]
pub enum Tool {
    Helm,
    Flux,
    ArgoCd(Destinations),
}

/// Each member, with its client unless it is a file.
pub type Clients = Vec<(Arc<str>, Option<Cluster>)>;

pub(super) fn clients(members: &MemberSet, clients: &HashMap<Arc<str>, Cluster>) -> Clients {
    let with_client = |it: &Member| (it.name.clone(), clients.get(&it.name).cloned());
    members.iter().map(with_client).collect()
}

/// One release, and what each member was last seen to have of it.
#[derive(Clone)]
pub struct Release {
    tool: Tool,
    /// With no namespace, it is looked for in all.
    pub key: Key,
    /// `wait --revision`.
    wanted: Option<String>,
    states: BTreeMap<Arc<str>, State>,
}

/// The objects that any member's release has, and their kinds.
pub struct Contents {
    pub objects: Vec<Object>,
    pub targets: Vec<Target>,
}

impl Release {
    pub fn new(tool: Tool, key: Key, wanted: Option<String>) -> Self {
        Self {
            tool,
            key,
            wanted,
            states: BTreeMap::new(),
        }
    }

    /// Reads each member's record, and returns whether any has changed.
    pub(super) async fn read(&mut self, clients: &Clients) -> bool {
        let read = async |(name, client): &(Arc<str>, Option<Cluster>)| {
            let state = match (&self.tool, client) {
                (Tool::ArgoCd(destinations), _) => Ok(destinations.state_of(name)),
                (_, None) => Ok(State::Unread(
                    "is no cluster, so its release cannot be read".to_owned(),
                )),
                (Tool::Helm, Some(client)) => {
                    helm::read(client, &self.key, self.states.get(name)).await
                }
                (Tool::Flux, Some(client)) => flux::read(client, &self.key).await,
            };
            let state = state.unwrap_or_else(|error| State::Unread(unread(&error)));
            (name.clone(), state)
        };
        let states = BTreeMap::from_iter(join_all(clients.iter().map(read)).await);
        std::mem::replace(&mut self.states, states) != self.states
    }

    /// Fails if no member that answers has it, and names the releases that they do have.
    pub(super) async fn require(&self, clients: &Clients) -> anyhow::Result<()> {
        if self.records().next().is_some() || !self.states.values().any(|it| *it == State::Absent) {
            return Ok(());
        }
        let key = &self.key;
        let is_helm = matches!(self.tool, Tool::Helm);
        let lists = clients
            .iter()
            .filter(|(name, _)| self.states[name] == State::Absent)
            .filter_map(|(_, client)| client.as_ref())
            .map(async |client| match is_helm {
                true => helm::names(client, &key.namespace).await,
                false => flux::names(client, &key.namespace).await,
            });
        let others = existing(join_all(lists).await.into_iter().flatten().flatten());
        let what = match is_helm {
            true => "Helm release",
            false => "Kustomization",
        };
        let place = match key.namespace.is_empty() {
            true => "",
            false => "in that namespace ",
        };
        bail!("no member that answers has the {what} {key}; {place}{others}")
    }

    fn records(&self) -> impl Iterator<Item = (&Arc<str>, &Record)> {
        let states = self.states.iter();
        states.filter_map(|(member, state)| Some((member, state.record()?)))
    }

    pub fn revision_of(&self, member: &str) -> Option<&Revision> {
        self.states.get(member)?.record()?.revision.as_ref()
    }

    /// Whether this is the tool's own object, and only waits for the others on that member.
    pub fn awaits_health(&self, id: &ObjectId, member: &str) -> bool {
        let is_kustomization = id.kind.kind == "Kustomization" && id.key.name == self.key.name;
        let record = self.states.get(member).and_then(State::record);
        (is_record(&id.kind) || is_kustomization) && record.is_some_and(|it| it.awaits_health)
    }

    fn by_revision(&self) -> BTreeMap<&Revision, Vec<&str>> {
        let mut members: BTreeMap<_, Vec<&str>> = BTreeMap::new();
        for (member, record) in self.records() {
            (record.revision.iter()).for_each(|it| members.entry(it).or_default().push(member));
        }
        members
    }

    /// The one that the others are held to: the highest version, or else the commonest revision.
    pub fn leading(&self) -> Option<&Revision> {
        let all = self.by_revision().into_iter();
        let (leading, _) = all.max_by_key(|(it, members)| (it.versions(), members.len()))?;
        Some(leading)
    }

    /// `shop: 2.2.0 on edge-9; 2.3.0 on edge-{1..8}`.
    pub fn revisions(&self) -> String {
        let part = |(revision, mut members): (&Revision, Vec<&str>)| {
            members.sort_by(|a, b| names::order(a, b));
            format!("{revision} on {}", names::list(&members, 8))
        };
        match self.by_revision().into_iter().map(part).join("; ").as_str() {
            "" => format!("{}: no member is known to have a revision", self.key.name),
            parts => format!("{}: {parts}", self.key.name),
        }
    }

    fn as_object(&self) -> Object {
        let key = Key::new("", &self.key.name);
        named("statusagg.io", "v1alpha1", "Release", &key)
    }

    /// What a member runs before the revision that is waited for says nothing of that revision.
    fn counts(&self, record: &Record) -> bool {
        let mut revisions = record.revision.iter().chain(&record.attempted);
        (self.wanted.as_ref()).is_none_or(|wanted| revisions.any(|it| it.answers_to(wanted)))
    }

    /// Each object once.
    pub(super) fn objects(&self) -> IndexMap<(GroupKind, Key), &Object> {
        let records = self.records().filter(|(_, it)| self.counts(it));
        let objects = records.flat_map(|(_, it)| &it.objects);
        IndexMap::from_iter(objects.map(|it| ((it.group_kind(), it.key()), it)))
    }

    /// Asks the members for the kinds of the objects. One that none of them serves is left out.
    pub(super) async fn contents(
        &self,
        clients: &Clients,
        selection: &Selection,
        rules: &Rules,
    ) -> Result<Contents, discovery::Error> {
        let mut objects = Vec::from_iter(self.objects().into_values().cloned());
        let selection = Selection {
            manifests: Some(Vec::new()),
            ..selection.clone()
        };
        let clients = Vec::from_iter(clients.iter().filter_map(|(_, it)| it.as_ref()));
        let mut served = Served::default();
        served.ask(&clients, &selection, &objects).await;
        let is_served = |kind| served.resources.iter().any(|it| it.kind == kind);
        objects.retain(|object| is_served(object.group_kind()));
        let mut contents = self.alone();
        if !objects.is_empty() {
            let targets = served.targets(&selection, &mut objects, "default", rules);
            contents.targets.extend(targets.await?);
            contents.objects.extend(objects);
        }
        Ok(contents)
    }

    /// Only the object that stands for the release.
    pub(super) fn alone(&self) -> Contents {
        let (itself, rules) = (self.as_object(), Rules::default());
        let resource = Resource {
            kind: itself.group_kind(),
            version: "v1alpha1".to_owned(),
            plural: "releases".to_owned(),
            ..Resource::default()
        };
        let kind = rules.kind(resource, KindSchema::of_status(Some(Schema::default())));
        let target = Target::new(kind, Scope::default(), &Selection::default(), &rules);
        Contents {
            objects: vec![itself],
            targets: vec![target],
        }
    }

    /// The kinds that the members' records name and `targets` lack.
    pub(super) fn unresolved(&self, targets: &[Target]) -> BTreeSet<GroupKind> {
        let is_lacking = |kind: &GroupKind| targets.iter().all(|it| it.group_kind() != kind);
        let kinds = self.objects().into_keys().map(|(kind, _)| kind);
        kinds.filter(is_lacking).collect()
    }

    pub(super) fn manifests(&self) -> Manifests {
        let of_member = |(member, state): (&Arc<str>, &State)| {
            let mut set = ManifestSet::default();
            set.extend([self.as_object()]);
            if let Some(record) = state.record().filter(|it| self.counts(it)) {
                set.extend(record.objects.iter().cloned());
            }
            (member.clone(), set)
        };
        Manifests::of_members(self.states.iter().map(of_member).collect())
    }

    /// Each member's copy of the object that stands for the release.
    pub(super) fn copies(&self, targets: &[Target]) -> Vec<dumps::Contents> {
        let (unresolved, leading) = (self.unresolved(targets), self.leading());
        let kind = self.as_object().group_kind();
        let contents = |(member, state): (&Arc<str>, &State)| {
            let mut store = MemberStore::new(member, Matcher::default());
            match state {
                State::Found(record) => {
                    let status = self.status(record, leading, &unresolved);
                    store.insert(self.as_object().with_status(status));
                }
                State::Unread(why) => store.reach = Reach::Unreachable(why.clone()),
                State::Absent => {}
            }
            dumps::Contents {
                member: member.clone(),
                stores: BTreeMap::from([(kind.clone(), store)]),
                beside: Vec::new(),
                saved_at: None,
            }
        };
        self.states.iter().map(contents).collect()
    }

    /// The status of a member's copy: the tool's complaint, or else a lag, or else a kind that is not served.
    fn status(
        &self,
        record: &Record,
        leading: Option<&Revision>,
        unresolved: &BTreeSet<GroupKind>,
    ) -> Value {
        let is_relevant = self.counts(record) || record.revision.is_none();
        let complaint = record.trouble.clone().filter(|_| is_relevant);
        let lag = match (&record.revision, &self.wanted, leading) {
            (None, ..) => doubt("NoRevision", "has applied no revision yet"),
            (Some(own), Some(wanted), _) if !own.answers_to(wanted) => {
                doubt("OtherRevision", format!("on {own}, not {wanted}"))
            }
            (Some(own), None, Some(leading)) if own.label != leading.label => {
                match own.versions() < leading.versions() && !own.versions().is_empty() {
                    true => doubt("Behind", format!("still on {own}")),
                    false => doubt("OtherRevision", format!("on {own}, not {leading}")),
                }
            }
            _ => None,
        };
        let mut kinds = record.objects.iter().map(Object::group_kind);
        let unserved = kinds.find(|it| unresolved.contains(it)).and_then(|kind| {
            let message = format!("has objects of {kind}, which no member that answers serves");
            doubt("KindNotServed", message)
        });
        let label = record.revision.as_ref().map(|it| it.label.as_str());
        let deployed = format!("on {}", label.unwrap_or_default());
        let (truth, reason, message) = match complaint.or(lag).or(unserved) {
            Some((Verdict::Failing, reason, message)) => ("False", reason, message),
            Some((_, reason, message)) => ("Unknown", reason, message),
            None => ("True", "Deployed".to_owned(), deployed),
        };
        let ready = json!({"type": "Ready", "status": truth, "reason": reason, "message": message});
        json!({"revision": label, "conditions": [ready]})
    }
}

/// Words that stay the same for as long as an outage lasts.
fn unread(error: &client::Error) -> String {
    let action = &error.action;
    match error.is_forbidden() {
        true => format!("refuses access: reading the release needs the right to {action}"),
        false => error.stable_words().to_owned(),
    }
}

/// `there are: a, b`.
fn existing(names: impl Iterator<Item = String>) -> String {
    let names = names.sorted().dedup().collect_vec();
    match names.is_empty() {
        true => "there are none".to_owned(),
        false => format!("there are: {}", text::shorten(&names.join(", "), 2048)),
    }
}

/// Lists in the query's namespace. With none it tries all, and then the context's.
async fn anywhere<T>(
    client: &Cluster,
    mut query: Query,
    list: impl AsyncFn(&Query) -> Result<T, client::Error>,
) -> Result<T, client::Error> {
    match list(&query).await {
        Err(error) if error.is_forbidden() && query.namespace.is_empty() => {
            query.namespace = client.default_namespace().to_owned();
            list(&query).await
        }
        listed => listed,
    }
}
