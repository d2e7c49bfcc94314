use serde_json::{Value, json};

use super::{Dumps, assert_shows, healthy, on_example, route};

#[test]
fn the_tree_names_the_failing_edge_in_its_controllers_words() {
    assert_shows(
        &on_example("describe").exits(0),
        "
Gateway shop/public: Healthy, 3/3 healthy
│ by rule
├─ status
│  └─ edge-1, edge-2, edge-3: Healthy (Accepted, Programmed), since 2026-12-01T09:30:00Z
└─ listener http
   └─ edge-1, edge-2, edge-3: Healthy (Accepted, Programmed, ResolvedRefs), since 2026-12-01T09:30:00Z

HTTPRoute shop/catalog: Healthy, 3/3 healthy
│ by rule
└─ parent Gateway shop/public
   └─ edge-1, edge-2, edge-3: Healthy (Accepted, ResolvedRefs), since 2026-12-01T09:30:00Z

HTTPRoute shop/checkout: Failing, 2/3 healthy
│ edge-2: BackendNotFound: Service shop/checkout not found
│ by rule
└─ parent Gateway shop/public
   ├─ edge-2: Failing [example.com/edge-controller], since 2026-12-01T09:30:00Z
   │    ResolvedRefs=False BackendNotFound: Service shop/checkout not found
   └─ edge-1, edge-3: Healthy (Accepted, ResolvedRefs), since 2026-12-01T09:30:00Z

SecurityPolicy shop/staff-only: Healthy, 3/3 healthy
│ by rule
└─ ancestor Gateway shop/public
   └─ edge-1, edge-2, edge-3: Healthy (Accepted), since 2026-12-01T09:30:00Z
",
    );
}

#[test]
fn each_unknown_says_what_would_settle_it() {
    assert_shows(
        &Dumps::troubled().run("describe").exits(3),
        "
HTTPRoute shop/rates: Failing, 1/8 healthy
│ bad: BackendNotFound: no Service
│ by rule
├─ parent Gateway shop/public
│  ├─ bad: Failing [example.com/edge]
│  │    ResolvedRefs=False BackendNotFound: no Service
│  ├─ behind: Pending (its status is about an older spec) [example.com/edge]
│  │    stale: ResolvedRefs=False BackendNotFound: old news
│  │    settled by its controller observing generation 3; it last saw 1
│  ├─ unsure: Unknown [example.com/edge]
│  │    ResolvedRefs=Unknown Checking: looking for the Service
│  │    settled by its controller reporting ResolvedRefs as True or False
│  └─ good: Healthy (Accepted, ResolvedRefs)
├─ gone: Unreachable (is not among the members that were read)
│    settled by naming the cluster among the members, or no longer expecting a copy there
├─ empty: Missing (has no copy)
│    settled by applying the object there, or --expect present
├─ drifted: OutOfSync (spec.hostnames differs from the hub)
│    --show-values shows the values
│    Healthy on its own spec
│    settled by applying the hub's spec there; if it is meant to differ, --member-manifests or ignoreSpec in a rule
└─ new: Pending (has no status yet)
     settled by a controller's report; check that the parent exists and that its controller runs
",
    );
}

#[test]
fn a_member_that_fails_one_parent_and_is_silent_on_another_shows_under_both() {
    let with_two_parents = |mut route: Value| {
        route["spec"]["parentRefs"] = json!([{"name": "public"}, {"name": "internal"}]);
        vec![route]
    };
    let members = [("edge", with_two_parents(super::failing("rates", "gone")))];
    assert_shows(
        &Dumps::new(with_two_parents(route("rates")), members).run("describe"),
        "
HTTPRoute shop/rates: Failing, 0/1 healthy
│ edge: BackendNotFound: gone
│ by rule
├─ parent Gateway shop/public
│  └─ edge: Failing [example.com/edge]
│       ResolvedRefs=False BackendNotFound: gone
└─ parent Gateway shop/internal
   └─ edge: Pending (has no entry for Gateway shop/internal)
",
    );
}

fn database(status: Value) -> Vec<Value> {
    let metadata = json!({"name": "orders", "namespace": "shop"});
    vec![
        json!({"apiVersion": "example.com/v1", "kind": "Database", "metadata": metadata, "status": status}),
    ]
}

#[test]
fn a_current_status_that_says_too_little_is_told_what_it_lacks() {
    let saying = |types: &[&str]| {
        let conditions = types.iter().map(|it| json!({"type": it, "status": "True"}));
        database(json!({"conditions": conditions.collect::<Value>()}))
    };
    let members = [
        ("busy", saying(&["Ready", "Reconciling"])),
        ("terse", saying(&["Backed"])),
        ("warned", saying(&["Ready", "Warning"])),
    ];
    assert_shows(
        &Dumps::new(database(Value::Null), members).run("describe"),
        "
Database shop/orders: Unknown, 1/3 healthy
│ busy: Reconciling=True
│ by convention: Reconciling=True
└─ status
   ├─ busy: Unknown
   │    Reconciling=True
   │    settled by its controller reporting Reconciling=False
   ├─ terse: Unknown
   │    does not report Ready
   │    settled by its controller reporting Ready
   └─ warned: Healthy (Ready)
        note: Warning=True
",
    );
}

#[test]
fn a_kind_with_no_known_condition_is_sent_to_the_rules() {
    let members = [("edge", database(json!({"size": 3})))];
    let ran = Dumps::new(database(Value::Null), members).run("describe");
    ran.prints("└─ edge: Unknown (NoRequiredCondition")
        .prints("settled by a rule (--rules)");
}

#[test]
fn an_object_that_is_unknown_through_no_member_says_why() {
    let mut ignored = route("ignored");
    ignored["metadata"]["annotations"] = json!({"statusagg.io/ignore": "true"});
    let members = [("edge", vec![healthy("ignored")])];
    assert_shows(
        &Dumps::new(vec![ignored, route("nowhere")], members).run("describe --expect present"),
        "
HTTPRoute shop/ignored: Unknown, 1/1 healthy
│ skipped: annotated statusagg.io/ignore
│ settled by removing the annotation
└─ parent Gateway shop/public
   └─ edge: Healthy (Accepted, ResolvedRefs)

HTTPRoute shop/nowhere: Unknown, 0/0 healthy
  no member holds a copy
  settled by applying the object on a member
",
    );
}

#[test]
fn two_hundred_members_that_each_say_something_else_fit_on_a_screen() {
    let own_words = |member, _| (member <= 150).then(|| format!("no Service on edge-{member}"));
    let ran = Dumps::grid(200, 1, own_words).run("describe");
    assert_eq!(ran.stdout.lines().count(), 22, "{}", ran.stdout);
    ran.prints("no Service on edge-8\n")
        .prints("├─ edge-{9..150}: Failing (in other words, which -o yaml shows)")
        .prints("└─ edge-{151..200}: Healthy");
}

#[test]
fn json_adds_each_report_and_remedy_to_the_items_of_get() {
    let described = Dumps::troubled().run("describe -o json").json();
    assert_eq!(
        described["items"][0]["members"][1],
        json!({
            "name": "behind",
            "state": "Pending",
            "verdict": "Unknown",
            "reason": "Pending",
            "message": "its status is about an older spec",
            "settledBy": "its controller observing generation 3; it last saw 1",
            "reports": [{
                "place": "parent Gateway shop/public",
                "controllerName": "example.com/edge",
                "verdict": "Unknown",
                "notCurrent": "its status is about an older spec",
                "conditions": [
                    {"type": "Accepted", "status": "True", "reason": "Accepted", "message": "", "observedGeneration": 1, "verdict": "Healthy"},
                    {"type": "ResolvedRefs", "status": "False", "reason": "BackendNotFound", "message": "old news", "observedGeneration": 1, "verdict": "Failing", "abnormal": true},
                ],
            }],
        })
    );
}
