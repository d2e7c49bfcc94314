//! From the members' records to what the cache needs: kinds, objects and each member's manifests.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::{Clients, Record, Release, Revision, State, doubt, named};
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
        let key = Key::new("", &self.key.name);
        named("statusagg.io", "v1alpha1", "Release", &key)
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
        IndexMap::from_iter(objects.map(|it| ((it.group_kind(), it.key()), it)))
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
    pub(in crate::fleet) fn alone(&self) -> Contents {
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
            if let Some(record) = state.record().filter(|it| self.counts(it)) {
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
