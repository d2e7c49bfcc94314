//! Whatever the members say, what the merge writes passes `check`.

use std::sync::Arc;

use kubectl_statusagg::{
    api::{KindSchema, Object, Resource, Schema, Timestamp},
    check::{self, Level},
    rules::{Kind, Rules, builtin},
    status::{
        self, Allowance, CONTROLLER_NAME, Expect, FleetObject, Limit, MemberCopies, ObjectCopies,
        Reach, Related, Settings,
    },
};
use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use serde_json::{Value, json};

use super::{Dump, clean};

const TYPES: &[&str] = &[
    "Accepted",
    "Accepted",
    "Programmed",
    "ResolvedRefs",
    "Ready",
    "PartiallyInvalid",
    "Conflicted",
    "Degraded",
    "Overridden",
    "Merged",
    "BackendsAvailable",
    "SupportedVersion",
    "Reconciling",
    "example.com/Cached",
];

/// The clean dump, with a second parent and listener, and a kind that no rule describes.
fn hub() -> Dump {
    clean()
        .with_second_gateway()
        .set("route/spec/parentRefs/-", "name: internal")
        .set("gateway/spec/listeners/-", "{name: admin, port: 81, protocol: HTTP, allowedRoutes: {kinds: [{kind: GRPCRoute}]}}")
        .set("database", "{apiVersion: example.com/v1, kind: Database, metadata: {name: db, namespace: shop, generation: 2}, spec: {}}")
}

fn kind_of(object: &Object) -> Kind {
    let known = builtin::known_kinds().find(|(resource, _)| resource.kind == object.group_kind());
    let (resource, schema) = known.unwrap_or_else(|| {
        let schema = KindSchema {
            status: Some(Schema::default()),
            ..KindSchema::default()
        };
        (
            Resource {
                kind: object.group_kind(),
                ..Resource::default()
            },
            schema,
        )
    });
    Rules::default().kind(resource, schema)
}

/// Mostly the summary types with a few more, and now and then repeated, stale or malformed.
fn conditions() -> impl Strategy<Value = Value> {
    let rest = || {
        (
            select(&["True", "True", "True", "True", "False", "Unknown", ""][..]),
            select(&["Fine", "Pending", "Conflicted", "not a reason", ""][..]),
            prop_oneof![12 => Just(json!(5)), 1 => Just(json!(4)), 1 => Just(json!(null))],
        )
    };
    let summary = prop_oneof![4 => Just(3), 1 => 0..3usize];
    (summary, vec(rest(), 3), vec((select(TYPES), rest()), 0..5)).prop_map(
        |(summary, values, extra)| {
            let summary = ["Accepted", "ResolvedRefs", "Programmed"]
                .into_iter()
                .zip(values)
                .take(summary);
            let one = |(type_, (status, reason, generation))| {
                json!({"type": type_, "status": status, "reason": reason, "message": "words",
                   "observedGeneration": generation, "lastTransitionTime": "2026-01-01T00:00:00Z"})
            };
            summary.chain(extra).map(one).collect()
        },
    )
}

/// A status for the object that has this label in the dump.
fn status(label: &'static str) -> BoxedStrategy<Value> {
    let entries = |list: &'static str, field: &'static str, references: Vec<Value>| {
        let entry = (
            select(references),
            select(&["example.com/edge", "example.com/mesh"][..]),
            conditions(),
        );
        vec(entry, 0..9)
            .prop_map(move |entries| {
                let one = |(reference, controller, conditions)| json!({field: reference, "controllerName": controller, "conditions": conditions});
                json!({list: entries.into_iter().map(one).collect::<Value>()})
            })
            .boxed()
    };
    let named = |names: Vec<&str>, field: &str| -> Value {
        names.into_iter().map(|name| json!({field: name})).collect()
    };
    match label {
        "route" => entries("parents", "parentRef", vec![json!({"name": "public", "sectionName": "http"}), json!({"name": "internal"}), json!({"name": "old"})]),
        "policy" => entries("ancestors", "ancestorRef", (0..40).map(|n| json!({"name": format!("edge-{n}")})).chain([json!({"name": "public"})]).collect()),
        "class" => (conditions(), vec(select(&["HTTPRoute", "Gateway", "GRPCRoute"][..]), 0..5))
            .prop_map(move |(conditions, features)| json!({"conditions": conditions, "supportedFeatures": named(features, "name")}))
            .boxed(),
        "gateway" => {
            let listener = (conditions(), 0..4, vec(select(&["HTTPRoute", "GRPCRoute"][..]), 0..3));
            (conditions(), vec(listener, 0..4), vec(any::<u8>(), 0..9))
                .prop_map(move |(conditions, listeners, hosts)| {
                    let listeners = listeners.into_iter().zip(["http", "admin", "old"]).map(|((conditions, routes, kinds), name)| {
                        json!({"name": name, "attachedRoutes": routes, "supportedKinds": named(kinds, "kind"), "conditions": conditions})
                    });
                    let addresses = hosts.iter().map(|host| json!({"value": format!("192.0.2.{host}")}));
                    json!({"conditions": conditions, "listeners": listeners.collect::<Value>(), "addresses": addresses.collect::<Value>()})
                })
                .boxed()
        }
        _ => (conditions(), select(&[5, 5, 5, 4][..]))
            .prop_map(|(conditions, generation)| json!({"conditions": conditions, "observedGeneration": generation}))
            .boxed(),
    }
}

#[derive(Clone, Debug)]
enum Member {
    Says(Value),
    OutOfSync(Value),
    Missing,
    Unreachable,
}

/// One kind, and what its members say at each of a few merges in a row.
fn history() -> impl Strategy<Value = (&'static str, Vec<Vec<Member>>)> {
    select(&["class", "gateway", "route", "policy", "database"][..]).prop_flat_map(|label| {
        let member = prop_oneof![
            16 => status(label).prop_map(Member::Says),
            1 => Just(Member::Says(Value::Null)),
            1 => status(label).prop_map(Member::OutOfSync),
            1 => Just(Member::Missing),
            1 => Just(Member::Unreachable),
        ];
        (Just(label), vec(vec(member, 1..6), 1..4))
    })
}

fn copies_on(hub: &Object, index: usize, member: Member) -> MemberCopies {
    let copy =
        |status| Dump(hub.clone().with_status(status).to_json()).set("metadata/generation", "5");
    let (reach, copy) = match member {
        Member::Says(status) => (Reach::Answered, Some(copy(status))),
        Member::OutOfSync(status) => (
            Reach::Answered,
            Some(copy(status).set("spec/other", "true")),
        ),
        Member::Missing => (Reach::Answered, None),
        Member::Unreachable => (Reach::Unreachable("does not answer".to_owned()), None),
    };
    let copies = copy
        .into_iter()
        .map(|copy| Object::new(copy.0).into())
        .collect();
    MemberCopies {
        member: format!("edge-{index}").into(),
        reach,
        copies,
        claimed: false,
        missing_gateways: Vec::new(),
    }
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

    #[test]
    fn what_the_merge_writes_has_no_error(
        (label, merges) in history(),
        expect in select(&[Expect::All, Expect::Present][..]),
        allowed in 0..2usize,
    ) {
        let settings = Settings { expect, allow_unreachable: Allowance::UpTo(Limit::Count(allowed)), ..Settings::default() };
        let (dump, mut related) = (hub(), Related::default());
        for object in dump.0.as_object().unwrap().values().cloned().map(Object::new) {
            related.insert(object);
        }
        let mut hub = Object::new(dump.get(label)).with_status(Value::Null);
        let kind = Arc::new(kind_of(&hub));

        for members in merges {
            let members = members.into_iter().enumerate().map(|(index, member)| copies_on(&hub, index, member)).collect();
            let mut case = ObjectCopies { members, ..ObjectCopies::new(kind.clone(), hub.key(), Some(hub.clone())) };
            let assess = |case: &ObjectCopies| status::assess(FleetObject::new(case, &settings), Timestamp::UNIX_EPOCH);
            let merged = status::merge(&assess(&case), &hub, &settings, &related, Timestamp::UNIX_EPOCH).unwrap();
            if let Some(status) = merged.status {
                hub = hub.with_status(status);
            }
            case.hub = Some(hub.clone());
            let assessment = assess(&case);
            let mut result = check::audit(&kind, &hub, &related, CONTROLLER_NAME);
            check::compare(&assessment, &hub, CONTROLLER_NAME, &mut result);

            let is_excused = |rule: &str| assessment.has_lost_member() && ["status-placeholder", "status-stale"].contains(&rule);
            result.findings.retain(|finding| finding.cited.rule.level == Level::Error && !is_excused(finding.cited.rule.name));
            prop_assert!(result.findings.is_empty(), "{:#?} in {}", result.findings, hub.status());
        }
    }
}
