//! From the members' records to what the cache needs: kinds, objects and each member's manifests.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use indexmap::IndexMap;
use serde_json::json;

use super::{Clients, Record, Release, State, record::named};
use crate::{
    api::{GroupKind, Key, KindSchema, Object, Resource, Schema},
    fleet::{
        discovery::{self, Scope, Selection, Served, Target},
        manifests::{ManifestSet, Manifests},
        members::dumps,
    },
    rules::Rules,
    status::{Matcher, MemberStore, Reach, Verdict},
};

/// The objects that any member's release has, and their kinds.
pub struct Contents {
    pub objects: Vec<Object>,
    pub targets: Vec<Target>,
}

impl Release {
    fn as_object(&self) -> Object {
        named(
            "statusagg.io",
            "v1alpha1",
            "Release",
            &Key::new("", &self.key.name),
        )
    }

    /// What a member runs before the revision that is waited for says nothing of that revision.
    fn counts(&self, record: &Record) -> bool {
        let mut revisions = record.revision.iter().chain(&record.attempted);
        (self.wanted.as_ref()).is_none_or(|wanted| revisions.any(|it| it.answers_to(wanted)))
    }

    /// Each object once.
    pub(in crate::fleet) fn objects(&self) -> IndexMap<(GroupKind, Key), &Object> {
        let records = self.records().filter(|(_, it)| self.counts(it));
        let objects = records.flat_map(|(_, it)| &it.objects);
        objects
            .map(|it| ((it.group_kind(), it.key()), it))
            .collect()
    }

    /// Asks the members for the kinds of the objects. One that none of them serves is left out.
    pub(in crate::fleet) async fn contents(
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
        let (mut served, clients) = (
            Served::default(),
            Vec::from_iter(clients.iter().filter_map(|(_, it)| it.as_ref())),
        );
        served.ask(&clients, &selection, &objects).await;
        objects.retain(|object| {
            served
                .resources
                .iter()
                .any(|it| it.kind == object.group_kind())
        });
        let mut contents = self.alone();
        if !objects.is_empty() {
            contents.targets.extend(
                served
                    .targets(&selection, &mut objects, "default", rules)
                    .await?,
            );
            contents.objects.extend(objects);
        }
        Ok(contents)
    }

    /// Only the object that stands for the release.
    pub(in crate::fleet) fn alone(&self) -> Contents {
        let (itself, rules) = (self.as_object(), Rules::default());
        let resource = Resource {
            kind: itself.group_kind(),
            version: "v1alpha1".to_owned(),
            plural: "releases".to_owned(),
            ..Resource::default()
        };
        let schema = KindSchema {
            status: Some(Schema::default()),
            ..KindSchema::default()
        };
        let target = Target::new(
            rules.kind(resource, schema),
            Scope::default(),
            &Selection::default(),
            &rules,
        );
        Contents {
            objects: vec![itself],
            targets: vec![target],
        }
    }

    /// The kinds that the members' records name and `targets` lack.
    pub(in crate::fleet) fn unresolved(&self, targets: &[Target]) -> BTreeSet<GroupKind> {
        let kinds = self.objects().into_keys().map(|(kind, _)| kind);
        kinds
            .filter(|kind| targets.iter().all(|it| it.group_kind() != kind))
            .collect()
    }

    pub(in crate::fleet) fn manifests(&self) -> Manifests {
        let of_member = |(member, state): (&Arc<str>, &State)| {
            let mut set = ManifestSet::default();
            set.extend([self.as_object()]);
            if let State::Found(record) = state
                && self.counts(record)
            {
                set.extend(record.objects.iter().cloned());
            }
            (member.clone(), set)
        };
        Manifests::of_members(self.states.iter().map(of_member).collect())
    }

    /// Each member's copy of the object that stands for the release.
    pub(in crate::fleet) fn copies(&self, targets: &[Target]) -> Vec<dumps::Contents> {
        let (unresolved, leading) = (self.unresolved(targets), self.leading());
        let kind = self.as_object().group_kind();
        let status = |record: &Record| {
            let doubt = |reason: &str, message: String| {
                Some((Verdict::Unknown, reason.to_owned(), message))
            };
            let lag = match (&record.revision, &self.wanted, leading) {
                (None, ..) => doubt("NoRevision", "has applied no revision yet".to_owned()),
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
            let unserved = record
                .objects
                .iter()
                .map(Object::group_kind)
                .find(|it| unresolved.contains(it));
            let unserved = unserved.and_then(|kind| {
                doubt(
                    "KindNotServed",
                    format!("has objects of {kind}, which no member that answers serves"),
                )
            });
            let own = record
                .trouble
                .clone()
                .filter(|_| self.counts(record) || record.revision.is_none());
            let (truth, reason, message) = match own.or(lag).or(unserved) {
                Some((Verdict::Failing, reason, message)) => ("False", reason, message),
                Some((_, reason, message)) => ("Unknown", reason, message),
                None => (
                    "True",
                    "Deployed".to_owned(),
                    format!("on {}", record.revision.as_ref().map_or("", |it| &it.label)),
                ),
            };
            let ready =
                json!({"type": "Ready", "status": truth, "reason": reason, "message": message});
            json!({"revision": record.revision.as_ref().map(|it| &it.label), "conditions": [ready]})
        };
        let contents = |(member, state): (&Arc<str>, &State)| {
            let mut store = MemberStore::new(member, Matcher::default());
            match state {
                State::Found(record) => {
                    drop(store.insert(self.as_object().with_status(status(record))))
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
}
