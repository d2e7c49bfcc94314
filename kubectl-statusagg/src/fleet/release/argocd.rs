//! Argo CD's record: Applications, whose destinations are the members.

use std::{cell::RefCell, collections::BTreeMap, rc::Rc, sync::Arc};

use itertools::Itertools;
use serde_json::Value;

use super::{Record, Revision, State, Trouble, doubt, existing, named};
use crate::{
    api::{GroupKind, Key, KindSchema, Object, Resource, Schema, Timestamp, json, text},
    client::{self, ClusterConfig, Query},
    fleet::{
        discovery::{self, Hub},
        members::{Error, Member, Provider},
    },
    rules::Rules,
    status,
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
        let record = self.records.borrow().get(member).cloned();
        record.map_or(State::Absent, State::Found)
    }

    /// After an error, what the Applications last said no longer counts.
    pub async fn members(&mut self, hub: &Hub) -> Result<Vec<Member>, Error> {
        self.read(hub).await.inspect_err(|_| {
            for record in self.records.borrow_mut().values_mut() {
                let unread = doubt("UnreadableRecord", "its Application cannot be read");
                Rc::make_mut(record).trouble = unread;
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
        let resource = hub.resource(&kind);
        let resource = resource.ok_or(discovery::Error::NotServed(kind))?;
        let (mut members, mut records) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
        for application in self.applications(hub, resource).await? {
            let member = self.member(&application.spec()["destination"], hub);
            let of_member = records.entry(member.name.clone()).or_default();
            of_member.push(record(resource, application));
            members.entry(member.name.clone()).or_insert(member);
        }
        let joined = |(name, records): (_, Vec<_>)| (name, Rc::new(joined(&records)));
        *self.records.borrow_mut() = records.into_iter().map(joined).collect();
        Ok(members.into_values().collect())
    }

    async fn applications(&self, hub: &Hub, resource: &Resource) -> Result<Vec<Object>, Error> {
        let by_name = Query::of(&self.key);
        let (named, _) = hub.cluster.list_whole(resource, &by_name).await?;
        if !named.is_empty() {
            return Ok(named);
        }
        let (mut owned, mut others) = (Vec::new(), Vec::new());
        let keep = |application: Object| {
            let owners = &application.metadata()["ownerReferences"];
            let set = json::find(owners, "kind", "ApplicationSet");
            let set = set.map(|it| json::text(&it["name"]));
            others.push(set.unwrap_or(application.name()).to_owned());
            if set == Some(&self.key.name) {
                owned.push(application);
            }
        };
        let all = Query::in_namespace(&self.key.namespace);
        hub.cluster.list(resource, &all, keep).await?;
        if owned.is_empty() && !self.waits {
            let others = existing(others.into_iter());
            return Err(Error::NoApplication(self.key.clone(), others));
        }
        Ok(owned)
    }

    /// A destination that no source of members has is one that cannot be reached.
    fn member(&self, destination: &Value, hub: &Hub) -> Member {
        let name = json::text(&destination["name"]);
        let server = json::text(&destination["server"]).trim_end_matches('/');
        let is_in_cluster = name == "in-cluster" || server == "https://kubernetes.default.svc";
        let own = hub.cluster.config();
        let is_it = |it: &&Member| match it.address() {
            address if is_in_cluster => address.is_some() && address == own.address(),
            Some((address, _)) if name.is_empty() => client::is_same_server(&address, server),
            _ => *it.name == *name,
        };
        let mut known = self.clusters.iter().flat_map(|(_, members)| members);
        known.find(is_it).cloned().unwrap_or_else(|| match is_in_cluster {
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
    let installed = resources.filter(|it| it["hook"] != true && it["requiresPruning"] != true);
    let objects = installed.map(|it| {
        let field = |name: &str| json::text(&it[name]);
        let key = Key::new(field("namespace"), field("name"));
        named(field("group"), field("version"), field("kind"), &key)
    });
    // `sync.revision` is what the cluster was compared to, and so what it has only while it is Synced.
    let attempted = revision(&status["sync"], &status["sync"]["comparedTo"]);
    let last_sync = json::items(&status["history"]).last();
    let is_synced = status["sync"]["status"] == "Synced";
    Record {
        awaits_health: is_synced && status["health"]["status"] == "Progressing",
        revision: match is_synced {
            true => attempted.clone(),
            false => last_sync.and_then(|it| revision(it, it)),
        },
        attempted,
        objects: objects.collect(),
        trouble: trouble(resource, application),
        ..Record::default()
    }
}

/// Of one source or several, with the tag or branch that each asked for.
fn revision(resolved: &Value, asked: &Value) -> Option<Revision> {
    let revisions = json::items(&resolved["revisions"]).iter();
    let several = revisions.zip(json::items(&asked["sources"]));
    let sources = several.chain([(&resolved["revision"], &asked["source"])]);
    let each = sources.filter_map(|(resolved, source)| {
        let mut revision = Revision::parse(json::text(resolved))?;
        let target = json::text(&source["targetRevision"]);
        let is_reference = !["", "HEAD"].contains(&target) && source["chart"].is_null();
        if is_reference && !revision.answers_to(target) {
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
fn trouble(resource: &Resource, application: Object) -> Option<Trouble> {
    let schema = KindSchema::of_status(Some(Schema::default()));
    let kind = Rules::default().kind(resource.clone(), schema);
    let assessment = status::assess_alone(kind.into(), application, Timestamp::now());
    let judgement = &assessment.cause()?.judgement;
    let words = judgement.message.trim_end_matches([':', ' ']);
    let message = format!("application/{} {words}", assessment.key.name);
    Some((judgement.verdict, judgement.reason.clone(), message))
}

/// Several Applications with one destination have a revision only as far as each of them has it.
fn joined(records: &[Record]) -> Record {
    let common = |of: fn(&Record) -> Option<Revision>| {
        let all: Vec<Revision> = records.iter().map(of).collect::<Option<_>>()?;
        all.into_iter().sorted().dedup().reduce(|mut all, next| {
            all.names.retain(|name| next.names.contains(name));
            all.label = format!("{all} and {next}");
            all
        })
    };
    Record {
        revision: common(|it| it.revision.clone()),
        attempted: common(|it| it.attempted.clone()),
        trouble: records.iter().filter_map(|it| it.trouble.clone()).max(),
        awaits_health: (records.iter()).all(|it| it.awaits_health || it.trouble.is_none()),
        objects: records.iter().flat_map(|it| it.objects.clone()).collect(),
        ..Record::default()
    }
}
