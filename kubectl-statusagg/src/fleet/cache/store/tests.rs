//! The store, with events written out in place of clusters.

use std::collections::BTreeMap;

use serde_json::json;

use super::*;
use crate::{
    api::Key,
    client::{Cause, ClusterConfig},
    fleet::{
        discovery::{Scope, Target},
        members::MemberEvent,
    },
    rules::{Rules, builtin},
    status::Reach,
};

/// A store that selects routes, with the lists that it has asked for by their subject.
struct Harness {
    store: Store,
    lists: BTreeMap<String, ListId>,
}

fn target(kind: &str, selector: &str) -> Target {
    let mut known = builtin::known_kinds();
    let (resource, schema) = known.find(|(it, _)| it.kind.kind == kind).unwrap();
    let (rules, selector) = (Rules::default(), selector.parse().unwrap());
    let scope = Scope {
        selector,
        ..Scope::default()
    };
    Target::new(
        rules.kind(resource, schema),
        scope,
        &Default::default(),
        &rules,
    )
}

fn member(name: &str) -> Member {
    Member::live("members", ClusterConfig::unusable(name, ""))
}

fn route(name: &str, version: u64) -> Object {
    let metadata = json!({"namespace": "shop", "name": name, "resourceVersion": version.to_string(), "labels": {"shard": "a"}});
    Object::new(json!({"metadata": metadata}))
}

fn listed(names: &[&str]) -> WatchEvent {
    WatchEvent::Listed(names.iter().map(|name| route(name, 1).pack()).collect())
}

fn lost(member: &str) -> WatchEvent {
    WatchEvent::Lost(client::Error {
        cluster: member.to_owned(),
        action: "list".to_owned(),
        cause: Cause::Garbled,
    })
}

impl Harness {
    fn new(purpose: Purpose, selector: &str) -> Self {
        let mut store = Store::new(purpose, Origin::Hub.into(), Default::default(), None);
        for name in ["a", "b"] {
            store.apply_member(MemberEvent::Added(member(name)));
        }
        store.select(&[target("HTTPRoute", selector)]).unwrap();
        Self {
            store,
            lists: BTreeMap::new(),
        }
    }

    /// The routes `x` and `y` are on the hub and on the members `a` and `b`.
    fn synced() -> Self {
        let mut harness = Self::new(Purpose::Watch, "");
        for cluster in ["hub", "a", "b"] {
            harness.apply(cluster, listed(&["x", "y"]));
        }
        harness.commands();
        harness
    }

    fn commands(&mut self) -> Vec<String> {
        let name = |list: &List| match &list.subject {
            Subject::Copies(member) => member.to_string(),
            Subject::Unlabeled(member) => format!("{member} by name"),
            Subject::Gateways(member) => format!("{} gateways", member.as_deref().unwrap_or("hub")),
            Subject::Causes(member, beside) => format!("{} {beside:?}", member.as_deref().unwrap()),
            Subject::Hub | Subject::Placements => "hub".to_owned(),
        };
        let commands = self.store.take_commands().into_iter();
        let words = commands.map(|command| match command {
            Command::Read(id, list, _) => {
                self.lists.insert(name(&list), id);
                format!("list {} on {}", list.resource.plural, name(&list))
            }
            Command::Stop(id) => format!(
                "stop {}",
                self.lists.iter().find(|it| *it.1 == id).unwrap().0
            ),
            Command::Warn(_) => "warn".to_owned(),
            Command::ReportLost(error) => format!("{} is lost", error.cluster),
            Command::ReportBack(member) => format!("{} is back", member.unwrap()),
        });
        words.collect()
    }

    /// Returns the names of the objects that have changed.
    fn apply(&mut self, list: &str, event: WatchEvent) -> Vec<String> {
        self.commands();
        self.store.apply(self.lists[list], event);
        self.store.look_for_unlabeled(false);
        self.changed()
    }

    fn changed(&mut self) -> Vec<String> {
        self.store
            .take_changed()
            .into_iter()
            .map(|(id, _)| id.key.name)
            .collect()
    }

    fn id(name: &str) -> ObjectId {
        ObjectId {
            kind: target("HTTPRoute", "").group_kind().clone(),
            key: Key::new("shop", name),
        }
    }

    /// What each member has of an object: `a:1 b:down`.
    fn copies(&self, name: &str) -> Option<String> {
        let members = self.store.object(&Self::id(name))?.members.into_iter();
        let words = members.map(|held| match held.reach {
            Reach::Unreachable(_) => format!("{}:down", held.member),
            _ => format!("{}:{}", held.member, held.copies.len()),
        });
        Some(words.collect::<Vec<_>>().join(" "))
    }
}

const NONE: [&str; 0] = [];

#[test]
fn no_object_has_a_result_until_the_hub_and_then_every_member_is_heard() {
    let mut it = Harness::new(Purpose::Watch, "");
    assert_eq!(it.commands(), ["list httproutes on hub"]);
    assert_eq!(it.apply("hub", listed(&["x"])), NONE);
    assert_eq!(
        it.commands(),
        ["list httproutes on a", "list httproutes on b"]
    );
    assert_eq!(it.apply("a", listed(&["x"])), NONE);
    assert_eq!((it.copies("x"), it.store.is_synced()), (None, false));
    assert_eq!(it.apply("b", lost("b")), ["x"]);
    assert_eq!(it.copies("x").unwrap(), "a:1 b:down");
}

#[test]
fn with_no_object_on_the_hub_only_a_watch_asks_the_members() {
    for (purpose, lists) in [(Purpose::Snapshot, 0), (Purpose::Watch, 2)] {
        let mut it = Harness::new(purpose, "");
        it.apply("hub", listed(&[]));
        assert_eq!(it.commands().len(), lists);
    }
}

#[test]
fn a_change_touches_its_own_object_and_a_list_that_changes_nothing_touches_none() {
    let mut it = Harness::synced();
    assert_eq!(it.apply("a", listed(&["x", "y"])), NONE);
    assert_eq!(it.apply("a", WatchEvent::Changed(route("y", 2))), ["y"]);
    assert_eq!(it.apply("b", listed(&["y"])), ["x"]);
    assert_eq!(it.copies("x").unwrap(), "a:1 b:0");
}

#[test]
fn an_outage_touches_every_object_and_is_reported_once() {
    let mut it = Harness::synced();
    assert_eq!(it.apply("a", lost("a")), ["x", "y"]);
    assert_eq!(it.commands(), ["a is lost"]);
    assert_eq!(it.apply("a", lost("a")), NONE);
    assert_eq!(it.commands(), NONE);
    assert_eq!(it.apply("a", listed(&["x", "y"])), ["x", "y"]);
    assert_eq!(it.commands(), ["a is back"]);
}

#[test]
fn a_member_that_joins_is_the_only_one_listed_and_is_unknown_at_once() {
    let mut it = Harness::synced();
    it.store.apply_member(MemberEvent::Added(member("c")));
    assert_eq!(it.commands(), ["list httproutes on c"]);
    assert_eq!(it.changed(), ["x", "y"]);
    assert_eq!(it.apply("a", WatchEvent::Deleted(route("x", 2))), ["x"]);
    assert_eq!(it.copies("x").unwrap(), "a:0 b:1 c:down");
    assert!(it.store.is_synced() && !it.store.is_complete());
    assert_eq!(it.apply("c", listed(&["x"])), ["x", "y"]);
    assert_eq!(it.copies("x").unwrap(), "a:0 b:1 c:1");
}

#[test]
fn a_member_that_has_left_is_not_heard_even_if_its_name_joins_again() {
    let mut it = Harness::synced();
    let old = it.lists["b"];
    it.store.apply_member(MemberEvent::Removed("b".into()));
    assert_eq!(it.commands(), ["stop b"]);
    assert_eq!(it.changed(), ["x", "y"]);
    it.store.apply_member(MemberEvent::Added(member("b")));
    it.store.apply(old, listed(&["x"]));
    assert_eq!(it.copies("x").unwrap(), "a:1 b:down");
}

#[test]
fn a_kind_that_arrives_or_goes_leaves_the_others_alone() {
    let mut it = Harness::synced();
    it.store
        .select(&[target("HTTPRoute", ""), target("Gateway", "")])
        .unwrap();
    assert_eq!(it.store.take_commands().len(), 1);
    assert_eq!(it.apply("a", WatchEvent::Changed(route("x", 2))), ["x"]);
    it.store.select(&[target("Gateway", "")]).unwrap();
    assert_eq!(it.commands(), ["stop a", "stop b", "stop hub"]);
    assert_eq!(it.changed(), ["x", "y"]);
    assert!(!it.store.contains(&Harness::id("x")));
}

#[test]
fn the_echo_of_our_write_changes_nothing_and_anothers_write_does() {
    let mut it = Harness::synced();
    it.store.wrote(&Harness::id("x"), route("x", 5));
    assert_eq!(it.apply("hub", WatchEvent::Changed(route("x", 4))), NONE);
    assert_eq!(it.apply("hub", WatchEvent::Changed(route("x", 5))), NONE);
    it.store
        .apply(it.lists["hub"], WatchEvent::Changed(route("x", 6)));
    assert_eq!(
        it.store.take_changed(),
        [(Harness::id("x"), Trigger::HubStatus)]
    );
}

#[test]
fn under_a_selector_a_copy_is_missing_only_after_a_look_up_and_a_failed_one_is_an_outage() {
    let mut it = Harness::new(Purpose::Watch, "shard=a");
    for (cluster, names) in [("hub", &["x"][..]), ("a", &["x"]), ("b", &[])] {
        it.apply(cluster, listed(names));
    }
    assert_eq!(it.commands(), ["list httproutes on b by name"]);
    assert_eq!(it.copies("x"), None);
    assert_eq!(it.apply("b by name", listed(&["x"])), ["x"]);
    assert_eq!(it.copies("x").unwrap(), "a:1 b:1");

    it.store.look_for_unlabeled(true);
    assert_eq!(it.apply("b by name", lost("b")), ["x"]);
    assert_eq!(it.copies("x").unwrap(), "a:1 b:down");
    it.apply("b", WatchEvent::Changed(route("x", 2)));
    it.store.look_for_unlabeled(true);
    assert_eq!(it.copies("x").unwrap(), "a:1 b:1");
}

#[test]
fn events_leave_out_the_first_list_and_tell_what_a_later_one_changed() {
    let mut it = Harness::new(Purpose::Events, "");
    it.apply("a", listed(&["x", "y"]));
    it.apply("a", listed(&["y", "z"]));
    let name = |object: &Option<Object>| object.as_ref().map(|it| it.name().to_owned());
    let changes = it.store.take_copy_changes();
    let changes: Vec<_> = changes
        .iter()
        .map(|it| (name(&it.before), name(&it.after)))
        .collect();
    assert_eq!(
        changes,
        [(None, Some("z".into())), (Some("x".into()), None)]
    );
}

fn named(name: &str, mut rest: serde_json::Value) -> Object {
    rest["metadata"]["namespace"] = "shop".into();
    rest["metadata"]["name"] = name.into();
    Object::new(rest)
}

impl Harness {
    /// The route `x`, whose Gateway is on the hub. The members have yet to list theirs.
    fn with_a_gateway() -> Self {
        let mut it = Self::new(Purpose::Watch, "");
        let gateways = target("Gateway", "");
        it.store
            .serve_gateways(Some(std::slice::from_ref(&gateways.kind.resource)));
        let route = named("x", json!({"spec": {"parentRefs": [{"name": "public"}]}}));
        for cluster in ["hub", "a", "b"] {
            it.apply(cluster, WatchEvent::Listed(vec![route.pack()]));
        }
        it.apply("hub gateways", listed(&["public"]));
        it
    }

    fn lacking_the_gateway(&self) -> Vec<String> {
        let members = self
            .store
            .object(&Self::id("x"))
            .unwrap()
            .members
            .into_iter();
        let lacking = members.filter(|it| !it.missing_gateways.is_empty());
        lacking.map(|it| it.member.to_string()).collect()
    }
}

#[test]
fn a_route_waits_for_the_members_gateways_and_follows_them() {
    let mut it = Harness::with_a_gateway();
    assert_eq!(it.apply("a gateways", listed(&["public"])), NONE);
    assert_eq!(it.apply("b gateways", listed(&[])), ["x"]);
    assert_eq!(it.lacking_the_gateway(), ["b"]);

    let changed = || WatchEvent::Changed(route("public", 2));
    assert_eq!(it.apply("a gateways", changed()), NONE);
    assert_eq!(it.apply("b gateways", changed()), ["x"]);
    assert_eq!(it.lacking_the_gateway(), NONE);
}

#[test]
fn with_no_right_to_list_gateways_there_is_one_warning_and_no_outage() {
    let mut it = Harness::with_a_gateway();
    let mut commands = Vec::new();
    for member in ["a", "b"] {
        let refusal = kube::core::Status::failure("no", "Forbidden").with_code(403);
        let error = client::Error {
            cluster: member.to_owned(),
            action: "list gateways".to_owned(),
            cause: Cause::Refused(refusal.boxed()),
        };
        it.apply(&format!("{member} gateways"), WatchEvent::Lost(error));
        commands.extend(it.commands());
    }
    assert_eq!(commands, ["warn"]);
    assert_eq!(it.copies("x").unwrap(), "a:1 b:1");
    assert_eq!(it.lacking_the_gateway(), NONE);
}

#[test]
fn a_finished_job_with_a_ttl_is_kept_until_the_hubs_is_deleted() {
    let job = |name: &str, ttl: Option<i64>, status: &str| {
        let conditions = json!([{"type": "Complete", "status": status}]);
        named(
            name,
            json!({"spec": {"ttlSecondsAfterFinished": ttl}, "status": {"conditions": conditions}}),
        )
    };
    let jobs = [
        job("done", Some(0), "True"),
        job("lasting", None, "True"),
        job("running", Some(0), "False"),
    ];
    let mut it = Harness::new(Purpose::Watch, "");
    it.commands();
    let target = target("Job", "");
    it.store.select(std::slice::from_ref(&target)).unwrap();
    let all = || WatchEvent::Listed(jobs.iter().map(Object::pack).collect());
    for cluster in ["hub", "a", "b"] {
        it.apply(cluster, all());
    }
    let copies = |it: &Harness, name: &str| {
        let (kind, key) = (target.group_kind().clone(), Key::new("shop", name));
        let object = it.store.object(&ObjectId { kind, key }).unwrap();
        let copies = object.members[0].copies.iter();
        copies.filter(|copy| !copy.is_terminating()).count()
    };

    // The TTL controller deletes in the foreground, so the Job is first seen as terminating.
    let mut terminating = jobs[0].to_json();
    terminating["metadata"]["deletionTimestamp"] = "2026-01-01T00:00:00Z".into();
    it.apply("a", WatchEvent::Changed(Object::new(terminating)));
    for job in &jobs {
        it.apply("a", WatchEvent::Deleted(job.clone()));
    }
    it.apply("a", listed(&[]));
    assert_eq!(
        ["done", "lasting", "running"].map(|name| copies(&it, name)),
        [1, 0, 0]
    );

    it.apply("hub", WatchEvent::Deleted(jobs[0].clone()));
    it.apply("hub", all());
    assert_eq!(copies(&it, "done"), 0);
}

#[test]
fn a_kinds_first_object_does_not_wait_for_a_member_that_is_down_already() {
    let mut it = Harness::synced();
    it.apply("b", lost("b"));
    it.store
        .select(&[target("HTTPRoute", ""), target("Gateway", "")])
        .unwrap();
    it.apply("hub", listed(&["public"]));
    assert_eq!(it.apply("a", listed(&["public"])), ["public"]);
}
