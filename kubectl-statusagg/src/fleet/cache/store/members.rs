//! Members that join, change and leave.

use std::sync::Arc;

use super::{ListId, Store, Subject, kind::KindStore, lists::Lists};
use crate::{
    api::Packed,
    fleet::members::{Member, MemberEvent, Source, dumps::Contents},
    status::{MemberStore, Reach},
};

impl Store {
    /// Gives a member its place in a kind, and starts its lists there if the kind is followed.
    pub(super) fn start_member(
        lists: &mut Lists,
        kind: &mut KindStore,
        member: &Member,
    ) -> Vec<ListId> {
        let store = kind.inventory.members.entry(member.name.clone());
        let store =
            store.or_insert_with(|| MemberStore::new(&member.name, kind.target.matcher.clone()));
        // Nothing is True of the fleet from the moment that a member is listed, until it has answered.
        (store.is_read, store.reach) =
            (false, Reach::Unreachable("has not answered yet".to_owned()));
        kind.has_all_changed = true;
        match member.source {
            Source::Live(_) if kind.is_followed => {
                let subject = Subject::Copies(member.name.clone());
                let start = |it| lists.start(subject.clone(), &kind.resource, it);
                let queries = kind.target.member_queries().into_iter();
                let queries = queries.flat_map(|query| member.narrow(&kind.resource, query));
                let started: Vec<ListId> = queries.map(start).collect();
                if started.is_empty() {
                    kind.set_reach(&member.name, Reach::Answered);
                }
                return started;
            }
            Source::Live(_) => {}
            // Until a file's copies are loaded.
            Source::File(_) | Source::Agent => {
                let reach = Reach::Unreachable("cannot be read".to_owned());
                kind.set_reach(&member.name, reach);
            }
        }
        Vec::new()
    }

    /// Gives the members that are files their copies.
    pub fn load(&mut self, dumps: Vec<Contents>) {
        for dump in &dumps {
            let objects = dump.beside.iter().map(Packed::unpack);
            self.followed
                .load(Some(dump.member.clone()), objects, dump.saved_at);
        }
        let mut without_namespace = Vec::new();
        for (name, store) in dumps.into_iter().flat_map(|it| it.stores) {
            if let Some((index, _, kind)) = self.kinds.get_full_mut(&name) {
                let copies = kind.finds_objects.then(|| store.copies());
                for copy in copies.into_iter().flatten() {
                    match kind.resource.namespaced && copy.namespace().is_empty() {
                        true => without_namespace.push((index, copy)),
                        false => kind.add_object_of(&copy),
                    }
                }
                kind.inventory.members.insert(store.name.clone(), store);
                kind.has_all_changed = true;
            }
        }
        // A hand-written dump may leave the namespace out, and the other dumps then tell it.
        for (index, copy) in without_namespace {
            let kind = &mut self.kinds[index];
            let mut known = kind.inventory.objects.keys().chain(&kind.scope.keys);
            let namespace = match known.find(|it| it.name == copy.name()) {
                Some(namesake) => &namesake.namespace,
                None if kind.scope.namespace.is_empty() => "default",
                None => &kind.scope.namespace,
            };
            kind.add_object_of(&copy.in_namespace(namespace));
        }
    }

    /// Only this member's lists start or stop.
    pub fn apply_member(&mut self, event: MemberEvent) {
        let member = match event {
            MemberEvent::Added(member) | MemberEvent::Changed(member) => member,
            MemberEvent::Removed(name) => {
                self.stop_member(&name);
                self.members.shift_remove(&name);
                for kind in self.kinds.values_mut() {
                    let left = kind.inventory.members.shift_remove(&name);
                    left.iter()
                        .flat_map(MemberStore::keys)
                        .for_each(|key| kind.prune(key));
                    kind.has_all_changed = true;
                }
                return self.follow_kinds();
            }
        };
        let old = self.members.insert(member.name.clone(), member.clone());
        if let Some(old) = &old {
            if (old.agent, old.is_placed) != (member.agent, member.is_placed) {
                self.touch_all();
            }
            // Its lists take up new credentials by themselves. At a new address it may be another cluster.
            let is_same_source =
                std::mem::discriminant(&old.source) == std::mem::discriminant(&member.source);
            if is_same_source
                && old.address() == member.address()
                && old.namespaces == member.namespaces
            {
                return;
            }
            self.stop_member(&member.name);
        }
        for kind in self.kinds.values_mut() {
            Self::start_member(&mut self.lists, kind, &member);
        }
        self.follow_gateways_of(&member.name);
    }

    fn stop_member(&mut self, name: &Arc<str>) {
        self.stop_causes(Some(name));
        self.stop(Some(name), |_| true);
        self.gateways.forget(name);
        self.kinds
            .values_mut()
            .for_each(|kind| _ = kind.unlabeled.remove(name));
    }
}
