//! Random fleets: any members, on a hub with a history and with other writers.

use std::sync::LazyLock;

use proptest::{collection::vec, option, prelude::*, sample::select, sample::subsequence};
use serde_json::{Value, json};
use statusagg_conformance::crds::Crds;

use crate::{
    api::{Schema, json::items},
    status::{Allowance, Expect, Limit, Reach, tests::fleet::*},
};

/// The controllerName of the hub's other writer.
pub const RIVAL: &str = "example.com/hub";

/// The generation of every copy. The hub's is another.
pub const GENERATION: i64 = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sort {
    Route,
    Policy,
    Gateway,
    Custom,
}

const DATABASE_RULE: &str = "
fields:
  status.replicas: sum
  status.phase: {worst: [Failed, Pending, Running]}
  status.zones: union
  status.shards: {keyedBy: [name]}
  status.shards[].lag: max";

const DATABASE_STATUS: &str = "
type: object
required: [version]
properties:
  observedGeneration: {type: integer}
  version: {type: string}
  replicas: {type: integer, format: int32}
  phase: {type: string, enum: [Failed, Pending, Running]}
  zones: {type: array, maxItems: 3, items: {type: string}}
  usage: {type: object, required: [unit], properties: {unit: {type: string}, amount: {type: integer}}}
  shards:
    type: array
    maxItems: 3
    x-kubernetes-list-map-keys: [name]
    items: {type: object, required: [name, role], properties: {name: {type: string}, role: {type: string}, lag: {type: integer}}}";

/// For each sort, the hub's object and the OpenAPI schema of its status.
static HUBS: LazyLock<[(Fleet, Value); 4]> = LazyLock::new(|| {
    let crds = Crds::built_in().unwrap();
    let status_of = |kind: &str| {
        let crd = crds
            .iter()
            .find(|crd| crd["spec"]["names"]["kind"] == kind)
            .unwrap();
        crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["status"].clone()
    };
    let mut custom = yaml(DATABASE_STATUS);
    custom["properties"]["conditions"] = status_of("Backend")["properties"]["conditions"].take();
    let listeners = "{spec: {listeners: [{name: p0, port: 80}, {name: p1, port: 81}]}}";
    [
        (
            route().on_hub("{spec: {parentRefs: [{name: p0}, {name: p1}]}}"),
            status_of("HTTPRoute"),
        ),
        (policy(), status_of("SecurityPolicy")),
        (gateway().on_hub(listeners), status_of("Gateway")),
        (database().rule(DATABASE_RULE), custom),
    ]
    .map(|(mut fleet, schema)| {
        let root = json!({"type": "object", "properties": {"status": schema}});
        fleet.schema = Some(
            serde_json::from_value::<Schema>(root)
                .unwrap()
                .into_kind_schema(),
        );
        (fleet.on_hub("{metadata: {generation: 7}}"), schema)
    })
});

impl Sort {
    pub fn schema(self) -> &'static Value {
        &HUBS[self as usize].1
    }

    /// The types that say whether it works.
    pub fn summaries(self) -> &'static [&'static str] {
        match self {
            Self::Route => &["Accepted", "ResolvedRefs"],
            Self::Policy => &["Accepted"],
            Self::Gateway => &["Accepted", "Programmed"],
            Self::Custom => &["Ready"],
        }
    }

    /// The list of entries, and the field of the reference in each.
    pub fn entries(self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::Route => Some(("parents", "parentRef")),
            Self::Policy => Some(("ancestors", "ancestorRef")),
            Self::Gateway | Self::Custom => None,
        }
    }

    /// A member whose copy has the hub's spec and this status.
    pub fn holding(self, name: &str, status: Value) -> Member {
        let mut copy = HUBS[self as usize].0.hub.clone();
        copy["metadata"]["generation"] = GENERATION.into();
        copy["status"] = status;
        Member {
            name: name.into(),
            reach: Reach::Answered,
            copies: vec![copy],
        }
    }
}

const OTHER_TYPES: [&str; 10] = [
    "Programmed",
    "ResolvedRefs",
    "Synced",
    "BackendsAvailable",
    "Degraded",
    "PartiallyInvalid",
    "Reconciling",
    "Overridden",
    "Sunny",
    "example.com/Cached",
];

/// Mostly True and current, so that a careless merge would often say True.
fn any_conditions(sort: Sort) -> impl Strategy<Value = Value> {
    let truth = select(
        &[
            "True", "True", "True", "True", "True", "True", "False", "Unknown",
        ][..],
    );
    let reason = select(&["Seen", "Other", "not-a-reason"][..]);
    let said = vec((truth, reason, select(&[0, 3, 600][..])), 8);
    let generation = select(&["@2", "@2", "@2", "@2", "", "@1"][..]);
    (subsequence(&OTHER_TYPES[..], 0..6), said, generation).prop_map(move |(others, said, at)| {
        let types = sort.summaries().iter().chain(&others);
        let each = types.zip(said).map(|(type_, (truth, reason, length))| {
            condition(&format!(
                "{type_}={truth}{at} {reason} {}",
                "é".repeat(length)
            ))
        });
        each.collect()
    })
}

fn any_entries(
    sort: Sort,
    gateways: usize,
    most: usize,
    controller: &'static str,
) -> impl Strategy<Value = Vec<Value>> + use<> {
    let (_, field) = sort.entries().unwrap();
    let entry = (0..gateways, any::<bool>(), any_conditions(sort));
    let entry = entry.prop_map(move |(gateway, spelled_out, conditions)| {
        let mut reference = json!({"name": format!("p{gateway}")});
        if spelled_out {
            reference["namespace"] = "shop".into();
        }
        json!({field: reference, "controllerName": controller, "conditions": conditions})
    });
    vec(entry, 0..=most)
}

fn any_status(sort: Sort) -> BoxedStrategy<Value> {
    let words = |all: &'static [&'static str]| subsequence(all, 0..=all.len());
    match sort {
        Sort::Route => any_entries(sort, 3, 4, "example.com/edge")
            .prop_map(|e| json!({"parents": e}))
            .boxed(),
        Sort::Policy => any_entries(sort, 24, 9, "example.com/edge")
            .prop_map(|e| json!({"ancestors": e}))
            .boxed(),
        Sort::Gateway => {
            let listener = (
                0..3,
                0..9,
                words(&["GRPCRoute", "HTTPRoute"]),
                any_conditions(sort),
            );
            let listener = listener.prop_map(|(name, routes, kinds, conditions)| {
                let kinds: Value = kinds.iter().map(|kind| json!({"kind": kind})).collect();
                json!({"name": format!("p{name}"), "attachedRoutes": routes, "supportedKinds": kinds, "conditions": conditions})
            });
            let address = (1..60).prop_map(|n| json!({"value": format!("192.0.2.{n}")}));
            (
                any_conditions(sort),
                vec(listener, 0..5),
                vec(address, 0..12),
            )
                .prop_map(|(c, l, a)| json!({"conditions": c, "listeners": l, "addresses": a}))
                .boxed()
        }
        Sort::Custom => {
            let shard = (0..5, select(&["main", "spare"][..]), 0..9);
            let shard = shard.prop_map(
                |(n, role, lag)| json!({"name": format!("s{n}"), "role": role, "lag": lag}),
            );
            let numbers = (
                option::of(1..=GENERATION),
                select(&[0, 3, i32::MAX][..]),
                0..2,
                0..2,
            );
            let phase = select(&["Failed", "Pending", "Running", "Newer"][..]);
            (any_conditions(sort), numbers, phase, words(&["a", "b", "c", "d"]), vec(shard, 0..3))
                .prop_map(|(conditions, (observed, replicas, version, amount), phase, zones, shards)| {
                    json!({
                        "conditions": conditions, "observedGeneration": observed, "replicas": replicas,
                        "version": format!("v{version}"), "phase": phase, "zones": zones, "shards": shards,
                        "usage": {"unit": format!("u{version}"), "amount": amount}, "unheard": 1,
                    })
                })
                .boxed()
        }
    }
}

fn any_members(sort: Sort) -> impl Strategy<Value = Vec<Member>> {
    vec((0..20, any_status(sort)), 0..5).prop_map(move |members| {
        let member = |(index, (fate, status))| {
            let mut member = sort.holding(&format!("edge-{index}"), status);
            match fate {
                0 => member.reach = Reach::Unreachable("does not answer".into()),
                1 => member.copies.clear(),
                2 => member.copies[0]["status"] = Value::Null,
                3 => member.copies[0]["spec"] = json!({"drifted": true}),
                _ => {}
            }
            member
        };
        members.into_iter().enumerate().map(member).collect()
    })
}

/// What another writer has put in the hub's list of entries, or else of conditions.
fn any_rivals(sort: Sort) -> BoxedStrategy<Vec<Value>> {
    let some = match sort {
        Sort::Route => any_entries(sort, 3, 2, RIVAL).boxed(),
        Sort::Policy => any_entries(sort, 24, 12, RIVAL).boxed(),
        _ => subsequence(
            &["Billed=True", "Audited=False@3", "Degraded=False"][..],
            0..=3,
        )
        .prop_map(|all| all.into_iter().map(condition).collect())
        .boxed(),
    };
    let valid = some.prop_map(|mut all| {
        for entry in all
            .iter_mut()
            .filter(|entry| entry.get("conditions").is_some())
        {
            entry["conditions"] = json!([condition("Accepted=True@3 Local")]);
        }
        all
    });
    prop_oneof![Just(Vec::new()), valid].boxed()
}

/// The items of a status that are the other writer's.
pub fn rivals_in(sort: Sort, status: &Value) -> Vec<Value> {
    let list = items(&status[sort.entries().map_or("conditions", |(list, _)| list)]);
    let is_rivals = |item: &&Value| item["controllerName"] == RIVAL || item["message"] == "";
    list.iter().filter(is_rivals).cloned().collect()
}

pub fn any_fleet() -> impl Strategy<Value = (Sort, Fleet)> {
    select(&[Sort::Route, Sort::Policy, Sort::Gateway, Sort::Custom][..]).prop_flat_map(|sort| {
        let settings = (select(&[Expect::All, Expect::Present][..]), 0..2_usize);
        let parts = (
            any_rivals(sort),
            option::of(any_members(sort)),
            any_members(sort),
            settings,
        );
        parts.prop_map(move |(rivals, earlier, members, (expect, may_be_down))| {
            let mut fleet = HUBS[sort as usize].0.clone();
            fleet.settings.expect = expect;
            fleet.settings.allow_unreachable = Allowance::UpTo(Limit::Count(may_be_down));
            if !rivals.is_empty() {
                fleet.hub["status"] =
                    json!({sort.entries().map_or("conditions", |(list, _)| list): rivals});
                if sort == Sort::Custom {
                    fleet.hub["status"]["version"] = "v0".into();
                }
            }
            if let Some(earlier) = earlier {
                fleet.members = earlier;
                fleet = fleet.aggregated();
            }
            fleet.members = members;
            (sort, fleet)
        })
    })
}
