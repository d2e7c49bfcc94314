//! Argo CD's record: Applications, whose destinations are the members.

use std::{cell::RefCell, collections::BTreeMap, rc::Rc, sync::Arc};

use serde_json::Value;

use super::{Record, Revision, State, existing, record::named};
use crate::{
    api::{GroupKind, Key, KindSchema, Object, Resource, Schema, Timestamp, json, text},
    client::{self, ClusterConfig, Query},
    fleet::{
        discovery::{self, Hub},
        members::{Error, Member, Provider},
    },
    rules::Rules,
    status::{self, FleetObject, ObjectCopies, Settings, Verdict},
};

/// The members of an Application, or of an ApplicationSet's. Clones share what was last read.
#[derive(Clone)]
pub struct Destinations {
    key: Key,
    /// Where the logins come from, each with its last list.
    clusters: Vec<(Provider, Vec<Member>)>,
    /// Whether to go on while there is no such Application.
    waits: bool,
    records: Rc<RefCell<BTreeMap<Arc<str>, Rc<Record>>>>,
}

impl Destinations {
    pub fn new(key: Key, clusters: Vec<Provider>, waits: bool) -> Self {
        let clusters = clusters.into_iter().map(|it| (it, Vec::new())).collect();
        Self {
            key,
            clusters,
            waits,
            records: Rc::default(),
        }
    }

    pub fn describe(&self) -> String {
        format!("--argocd-app {}", self.key)
    }

    pub(super) fn state_of(&self, member: &str) -> State {
        self.records
            .borrow()
            .get(member)
            .cloned()
            .map_or(State::Absent, State::Found)
    }

    /// After an error, what the Applications last said no longer counts.
    pub async fn members(&mut self, hub: &Hub) -> Result<Vec<Member>, Error> {
        self.read(hub).await.inspect_err(|_| {
            for record in self.records.borrow_mut().values_mut() {
                let unread = Record::unknown("UnreadableRecord", "its Application cannot be read");
                Rc::make_mut(record).trouble = unread.trouble;
            }
        })
    }

    async fn read(&mut self, hub: &Hub) -> Result<Vec<Member>, Error> {
        for (provider, last) in &mut self.clusters {
            if let Some(members) = Box::pin(provider.list(Some(hub))).await? {
                *last = members;
            }
        }
        let kind = GroupKind::new("argoproj.io", "Application");
        let resource = hub
            .resource(&kind)
            .ok_or(discovery::Error::NotServed(kind))?;
        let mut members: BTreeMap<Arc<str>, (Member, Vec<Record>)> = BTreeMap::new();
        for application in self.applications(hub, resource).await? {
            let member = self.member(&application.spec()["destination"], hub);
            let (_, records) = members
                .entry(member.name.clone())
                .or_insert((member, Vec::new()));
            records.push(record(resource, application));
        }
        let records = members
            .iter()
            .map(|(name, (_, records))| (name.clone(), Rc::new(joined(records))));
        self.records.replace(records.collect());
        Ok(members.into_values().map(|(member, _)| member).collect())
    }

    async fn applications(&self, hub: &Hub, resource: &Resource) -> Result<Vec<Object>, Error> {
        let all = Query::in_namespace(&self.key.namespace);
        let by_name = Query {
            name: Some(self.key.name.clone()),
            ..all.clone()
        };
        let (named, _) = hub.cluster.list_whole(resource, &by_name).await?;
        if !named.is_empty() {
            return Ok(named);
        }
        let (mut owned, mut others) = (Vec::new(), Vec::new());
        let keep = |application: Object| {
            let mut owners = json::items(&application.metadata()["ownerReferences"]).iter();
            let set = owners
                .find(|it| it["kind"] == "ApplicationSet")
                .map(|it| json::text(&it["name"]));
            others.push(set.unwrap_or(application.name()).to_owned());
            if set == Some(&self.key.name) {
                owned.push(application);
            }
        };
        hub.cluster.list(resource, &all, keep).await?;
        match owned.is_empty() && !self.waits {
            true => Err(Error::NoApplication(
                self.key.clone(),
                existing(others.into_iter()),
            )),
            false => Ok(owned),
        }
    }

    /// A destination that no source of members has is one that cannot be reached.
    fn member(&self, destination: &Value, hub: &Hub) -> Member {
        let (name, server) = (
            json::text(&destination["name"]),
            json::text(&destination["server"]).trim_end_matches('/'),
        );
        let is_in_cluster = name == "in-cluster" || server == "https://kubernetes.default.svc";
        let own = hub.cluster.config();
        let is_it = |it: &&Member| match it.address() {
            address if is_in_cluster => address.is_some() && address == own.address(),
            Some((address, _)) if name.is_empty() => client::is_same_server(&address, server),
            _ => *it.name == *name,
        };
        let known = self
            .clusters
            .iter()
            .flat_map(|(_, members)| members)
            .find(is_it);
        known.cloned().unwrap_or_else(|| match is_in_cluster {
            true => Member::live("argocd", own.clone().named("in-cluster")),
            false => {
                let name = text::masked(if name.is_empty() { server } else { name });
                let why = "none of the clusters that have a login is this destination; `members` shows them";
                Member::live("argocd", ClusterConfig::unusable(&name, why))
            }
        })
    }
}

fn record(resource: &Resource, application: Object) -> Record {
    let status = application.status();
    // A hook may be gone, and what has to be pruned keeps the Application OutOfSync.
    let resources = json::items(&status["resources"]).iter();
    let objects = resources
        .filter(|it| it["hook"] != true && it["requiresPruning"] != true)
        .map(|it| {
            let [group, version, kind, namespace, name] =
                ["group", "version", "kind", "namespace", "name"]
                    .map(|field| json::text(&it[field]));
            named(group, version, kind, &Key::new(namespace, name))
        });
    // `sync.revision` is what the cluster was compared to, and so what it has only while it is Synced.
    let attempted = revision(&status["sync"], &status["sync"]["comparedTo"]);
    let synced = json::items(&status["history"])
        .last()
        .and_then(|it| revision(it, it));
    Record {
        revision: if status["sync"]["status"] == "Synced" {
            attempted.clone()
        } else {
            synced
        },
        attempted,
        objects: objects.collect(),
        trouble: trouble(resource, application),
        ..Record::default()
    }
}

/// Of one source or several, with the tag or branch that each asked for.
fn revision(resolved: &Value, asked: &Value) -> Option<Revision> {
    let several = json::items(&resolved["revisions"])
        .iter()
        .zip(json::items(&asked["sources"]));
    let sources = several.chain([(&resolved["revision"], &asked["source"])]);
    let each = sources.filter_map(|(resolved, source)| {
        let mut revision = Revision::parse(json::text(resolved))?;
        let target = source["targetRevision"]
            .as_str()
            .filter(|it| !["", "HEAD"].contains(it) && source["chart"].is_null());
        if let Some(target) = target.filter(|it| !revision.answers_to(it)) {
            revision.label = format!("{target}@{revision}");
            revision.names.insert(0, target.to_owned());
        }
        Some(revision)
    });
    each.reduce(|all, next| Revision {
        label: format!("{all}, {next}"),
        names: [all.names, next.names].concat(),
    })
}

/// The Application's own verdict, by the built-in rule.
fn trouble(resource: &Resource, application: Object) -> Option<(Verdict, String, String)> {
    let schema = KindSchema {
        status: Some(Schema::default()),
        ..KindSchema::default()
    };
    let (kind, key) = (
        Rules::default().kind(resource.clone(), schema),
        application.key(),
    );
    let copies = ObjectCopies::new(kind.into(), key, Some(application));
    let assessment = status::assess(
        FleetObject::alone(&copies, &Settings::default(), None),
        Timestamp::now(),
    );
    let judgement = &assessment.cause()?.judgement;
    let message = format!(
        "application/{} {}",
        copies.key.name,
        judgement.message.trim_end_matches([':', ' '])
    );
    Some((judgement.verdict, judgement.reason.clone(), message))
}

/// Several Applications with one destination have a revision only as far as each of them has it.
fn joined(records: &[Record]) -> Record {
    let common = |of: fn(&Record) -> Option<Revision>| {
        let mut all: Vec<Revision> = records.iter().map(of).collect::<Option<_>>()?;
        all.sort();
        all.dedup();
        all.into_iter().reduce(|mut all, next| {
            all.names.retain(|name| next.names.contains(name));
            Revision {
                label: format!("{all} and {next}"),
                ..all
            }
        })
    };
    Record {
        revision: common(|it| it.revision.clone()),
        attempted: common(|it| it.attempted.clone()),
        trouble: records.iter().filter_map(|it| it.trouble.clone()).max(),
        objects: records.iter().flat_map(|it| it.objects.clone()).collect(),
        ..Record::default()
    }
}
