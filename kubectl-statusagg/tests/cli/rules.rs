//! `--rules`, with StatusRules and with Karmada's scripts, and `manifests rules`.

use std::path::Path;

use serde_json::{Value, json};

use crate::{
    Folder,
    common::{summary, yaml},
    run,
    workloads::{Fleet, object},
};

fn queue(status: &str) -> Value {
    object("example.com/v1/Queue", "{}", status)
}

fn customization(scripts: &[(&str, &str)]) -> String {
    let scripts = scripts
        .iter()
        .map(|(name, lua)| (*name, json!({"luaScript": lua})));
    let document = json!({
        "apiVersion": "config.karmada.io/v1alpha1",
        "kind": "ResourceInterpreterCustomization",
        "metadata": {"name": "queues"},
        "spec": {"target": {"apiVersion": "example.com/v1", "kind": "Queue"}, "customizations": Value::from_iter(scripts)},
    });
    document.to_string()
}

const HEALTH: (&str, &str) = (
    "healthInterpretation",
    "function InterpretHealth(o)\n return o.status.depth < 10\nend",
);

#[test]
fn the_three_scripts_feed_one_another() {
    let reflection = "function ReflectStatus(o) return {twice = 2 * o.status.depth} end";
    let aggregation = "function AggregateStatus(o, items)
        o.status = {}
        for _, item in ipairs(items) do
          o.status[item.clusterName] = item.health .. ' ' .. (item.applied and item.status.twice or item.appliedMessage)
        end
        return o
      end";
    let scripts = [
        ("statusReflection", reflection),
        HEALTH,
        ("statusAggregation", aggregation),
    ];
    let copies = [queue("depth: 3"), queue("depth: 50"), Value::Null];
    let fleet = Fleet::with_rules(&queue("{}"), &copies, &customization(&scripts));
    let ran = fleet
        .run("aggregate")
        .exits(0)
        .says("may hide a failing or silent member");
    assert_eq!(
        ran.json()["items"][0]["status"],
        json!({"edge-1": "Healthy 6", "edge-2": "Unhealthy 100", "edge-3": "Unknown has no copy"})
    );
}

#[test]
fn a_health_script_alone_gives_the_verdict_and_leaves_the_merge_to_the_rules() {
    let copies = [queue("depth: 3"), queue("depth: 50"), queue("{}")];
    let fleet = Fleet::with_rules(&queue("{}"), &copies, &customization(&[HEALTH]));
    let expected = [
        "Current Healthy",
        "Current Failing: the health script says false",
        "Pending Unknown: has no status yet",
    ];
    assert_eq!(fleet.members(), expected);
    assert!(summary(&fleet.status(), "Ready").starts_with("False Unhealthy: 1/3 clusters; edge-2"));
}

#[test]
fn a_script_that_fails_fails_only_its_own_objects() {
    let named = |name: &str, mut object: Value| {
        object["metadata"]["name"] = name.into();
        object
    };
    let hub = json!({"apiVersion": "v1", "kind": "List", "items": [named("bad", queue("old: 1")), queue("old: 1")]});
    for (misstep, error) in [
        ("error('no')", "line 2: no"),
        ("while true do end", "line 2: the script used more than 1s"),
        (
            "local s = 'x' while true do s = s .. s end",
            "line 2: the script used more than 32 MiB",
        ),
        ("return 7", "line 2: bad result"),
    ] {
        let lua = format!(
            "function AggregateStatus(o)\n if o.metadata.name == 'bad' then {misstep} end\n o.status = {{new = 1}} return o end"
        );
        let rules = customization(&[("statusAggregation", &lua)]);
        let ran = Fleet::with_rules(&hub, &[queue("{}")], &rules).run("aggregate");
        let ran = ran
            .exits(3)
            .says(&format!("/bad: rule queues: statusAggregation {error}"));
        assert_eq!(ran.json()["items"][0]["status"], json!({"old": 1}));
        assert_eq!(ran.json()["items"][1]["status"], json!({"new": 1}));
    }
}

#[test]
fn a_health_script_that_fails_leaves_its_member_unknown_on_the_hub() {
    let fleet = Fleet::with_rules(
        &queue("old: 1"),
        &[queue("size: 1")],
        &customization(&[HEALTH]),
    );
    let error = "rule queues: healthInterpretation line 2";
    assert_eq!(
        fleet.run("get").exits(3).says(error).json()["items"][0]["verdict"],
        "Unknown"
    );
    let merged = fleet.run("aggregate").exits(3).says(error).json();
    assert_eq!(
        crate::common::summary(&merged["items"][0]["status"], "Ready"),
        "Unknown ScriptFailed: 0/1 clusters; edge-1: rule queues: healthInterpretation line 2: \
         attempt to compare nil with number"
    );
}

#[test]
fn a_syntax_error_stops_the_run_before_it_starts() {
    let rules = customization(&[("statusAggregation", "function AggregateStatus(\n end")]);
    let ran = Fleet::with_rules(&queue("{}"), &[queue("{}")], &rules).run("aggregate");
    ran.exits(2)
        .says("rules.yaml")
        .says("rule queues: statusAggregation line 2: syntax error");
}

#[test]
fn checks_give_a_verdict_to_a_kind_with_no_conditions() {
    let rule = "
apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata: {name: queues}
spec:
  target: {group: example.com, kind: Queue}
  health:
  - {when: status.depth > 10, verdict: Failing, reason: Backlog, message: '{status.depth} are waiting'}
  - {when: status.errors == 0, verdict: Healthy}
";
    let copies = [queue("depth: 3"), queue("depth: 50"), queue("{}")];
    let expected = [
        "Current Healthy",
        "Current Failing: 50 are waiting",
        "Pending Unknown: has no status yet",
    ];
    assert_eq!(
        Fleet::with_rules(&queue("{}"), &copies, rule).members(),
        expected
    );
}

#[test]
fn with_no_conditions_the_best_value_is_not_shown_while_a_member_is_lost() {
    let rule = "{apiVersion: statusagg.io/v1alpha1, kind: StatusRule, metadata: {name: times},
      spec: {target: {group: batch, kind: CronJob}, fields: {status.lastScheduleTime: {worst: [bad, good]}}}}";
    let saying = |value: &str| {
        object(
            "batch/v1/CronJob",
            "{}",
            &format!("lastScheduleTime: {value}"),
        )
    };
    let merged = |copies: &[Value]| {
        Fleet::with_rules(&saying("old"), copies, rule).status()["lastScheduleTime"].take()
    };
    assert_eq!(merged(&[saying("good")]), "good");
    assert_eq!(merged(&[saying("good"), Value::Null]), Value::Null);
    assert_eq!(merged(&[saying("bad"), Value::Null]), "bad");
}

#[test]
fn a_printed_rule_loads_and_prints_the_same() {
    let types =
        "deploy,rs,sts,ds,job,cj,po,svc,ing,pv,pvc,pdb,hpa,httproute,gtw,backend,sp,installation";
    let printed = run(&format!("manifests rules {types}")).exits(0).stdout;
    assert_eq!(printed.matches("kind: StatusRule").count(), 18);
    assert!(
        printed.contains("status.readyReplicas: replicas"),
        "{printed}"
    );
    let folder = Folder::with(&[("rules.yaml", &printed)]);
    let again = folder.run(&format!("manifests rules {types} --rules rules.yaml"));
    assert_eq!(again.exits(0).stdout, printed);
}

#[test]
fn the_rule_of_a_kind_that_is_not_built_in_takes_a_hub() {
    run("manifests rules queues")
        .exits(2)
        .says("queues is not built in");
}

#[test]
fn the_schema_describes_every_field_that_a_built_in_rule_uses() {
    let schema = run("manifests rules-schema").exits(0).json();
    let rule = &schema["definitions"]["Rule"];
    assert_eq!(rule["additionalProperties"], false);
    let printed = yaml(&run("manifests rules pod").exits(0).stdout);
    for field in printed["spec"].as_object().unwrap().keys() {
        assert!(
            field == "target" || rule["properties"][field]["description"].is_string(),
            "{field}"
        );
    }
}

fn route(namespace: &str, labels: Value, accepted: Option<&str>) -> Value {
    let spec = format!("parentRefs: [{{name: public, namespace: {namespace}}}]");
    let status = accepted.map_or("{}".to_owned(), |status| {
        format!(
            "parents: [{{parentRef: {{name: public, namespace: {namespace}}}, controllerName: example.com/edge, conditions:
               [{{type: Accepted, status: '{status}', reason: Why}}, {{type: ResolvedRefs, status: 'True', reason: Why}}]}}]"
        )
    });
    let mut route = object("gateway.networking.k8s.io/v1/HTTPRoute", &spec, &status);
    route["metadata"]["namespace"] = namespace.into();
    route["metadata"]["labels"] = labels;
    route
}

#[test]
fn the_datum_example_finds_copies_in_the_projects_own_namespaces() {
    let copy = |namespace: &str, project: &str, accepted: &str| {
        let labels = json!({
            "meta.datumapis.com/upstream-cluster-name": format!("cluster-{project}"),
            "meta.datumapis.com/upstream-namespace": "default",
        });
        route(namespace, labels, Some(accepted))
    };
    let copies = [
        copy("ns-0b1e", "my-project", "True"),
        copy("ns-0b1e", "my-project", "False"),
        copy("ns-77aa", "another", "False"),
    ];
    let rules = include_str!("../../examples/rules/datum.yaml");
    let status = Fleet::with_rules(&route("default", json!({}), None), &copies, rules).status();
    let parent = &status["parents"][0];
    assert_eq!(parent["parentRef"]["namespace"], "default");
    assert_eq!(
        summary(parent, "Accepted"),
        "False Why: 1/2 clusters; edge-2: Why"
    );
}

#[test]
#[ignore = "needs STATUSAGG_DATUM_CHECKOUT, a checkout of datum-cloud/network-services-operator"]
fn datums_own_scripts_hide_the_edge_that_the_merge_names() {
    let checkout = std::env::var_os("STATUSAGG_DATUM_CHECKOUT").unwrap();
    let file = Path::new(&checkout).join("config/federation/resourceinterpreters.yaml");
    let scripts = std::fs::read_to_string(file).unwrap();
    let route = |accepted| route("default", json!({}), accepted);
    let (hub, copies) = (route(None), [route(Some("True")), route(Some("False"))]);

    assert_eq!(
        Fleet::with_rules(&hub, &copies, &scripts).status(),
        copies[0]["status"]
    );
    let merged = Fleet::of(&hub, &copies).status();
    assert_eq!(
        summary(&merged["parents"][0], "Accepted"),
        "False Why: 1/2 clusters; edge-2: Why"
    );
}
