//! Whatever goes wrong between merge and write, our conditions reach the hub.

use std::fs;

use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::{
    HEALTHY, PATIENT,
    service::{code, metric},
};
use crate::{
    background::Background,
    common::{summary, yaml},
    fixtures::{EDGES, route},
    front_end::{FrontEnd, Reply},
    kubeconfig::KubeconfigOverride,
    test_env::{EVERYWHERE, TestEnv, eventually},
};

fn file(document: &Value) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, document.to_string()).unwrap();
    file
}

fn health_script(api_version: &str, kind: &str, body: &str) -> NamedTempFile {
    let script = json!({"luaScript": format!("function InterpretHealth(o) {body} end")});
    file(&json!({
        "apiVersion": "config.karmada.io/v1alpha1",
        "kind": "ResourceInterpreterCustomization",
        "metadata": {"name": "health"},
        "spec": {"target": {"apiVersion": api_version, "kind": kind}, "customizations": {"healthInterpretation": script}},
    }))
}

/// Installs widgets everywhere, with this schema for their status.
fn install_widgets(env: &TestEnv, status: &str) -> String {
    let schema = yaml(&format!(
        "{{type: object, properties: {{spec: {{type: object}}, status: {status}}}}}"
    ));
    let [plural, ..] = EVERYWHERE.map(|cluster| env.install(cluster, "Widget", "widgets", &schema));
    plural
}

const CONDITIONS: &str =
    "conditions: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}";

#[test]
fn a_health_script_that_fails_on_one_member_leaves_that_one_unknown_and_the_others_vote() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    let body = "if o.metadata.labels then error('boom') end return true";
    let rules = health_script("gateway.networking.k8s.io/v1", "HTTPRoute", body);
    let arguments = format!("{PATIENT} --rules {}", rules.path().display());
    let _watch = Background::watching(&mut env.command(&arguments));
    env.hub_shows("rates", HEALTHY);

    let label = json!({"metadata": {"labels": {"statusagg.io/odd": "yes"}}});
    env.object("edge-2", "httproute/rates")
        .patch(&label)
        .unwrap();
    let failure = "edge-2: rule health: healthInterpretation line 1: boom";
    assert_eq!(
        env.hub_shows("rates", "Unknown ScriptFailed"),
        format!("1/2 clusters; {failure}")
    );
    env.report("edge-1", "rates", "NotAllowed");
    let message = env.hub_shows("rates", "False NotAllowed");
    assert_eq!(
        message,
        format!("0/2 clusters; edge-1: NotAllowed; {failure}")
    );
}

#[test]
fn a_script_that_loops_delays_only_its_own_objects() {
    let env = TestEnv::alone();
    env.healthy_routes(&["rates"]);
    let widgets = install_widgets(
        &env,
        &format!("{{type: object, properties: {{{CONDITIONS}}}}}"),
    );
    for number in 0..50 {
        env.apply(
            &EVERYWHERE,
            &env.widget().replace("main", &format!("w{number}")),
        );
    }
    let rules = health_script(
        &format!("{}.example.com/v1", env.namespace),
        "Widget",
        "while true do end",
    );
    let arguments = PATIENT.replace("httproutes", &format!("{widgets},httproutes"));
    let arguments = format!("{arguments} --listen 0 --rules {}", rules.path().display());
    let watch = Background::watching(&mut env.command(&arguments));

    watch.prints("widget.");
    env.report("edge-1", "rates", "NotAllowed");
    env.hub_shows("rates", "False NotAllowed");
    assert_eq!(code(&watch, "/healthz"), "200");
    let waiting: usize = metric(&watch, "queued_objects").parse().unwrap();
    assert!(
        waiting > 25,
        "the route waited for the widgets: {waiting} are left"
    );
}

#[test]
fn a_status_too_large_for_the_hub_is_written_as_our_conditions_alone() {
    let env = TestEnv::new();
    let status = format!(
        "{{type: object, properties: {{{CONDITIONS}, seen: {{type: array, items: {{type: string}}}}}}}}"
    );
    let widgets = install_widgets(&env, &status);
    env.apply(&EVERYWHERE, &env.widget());
    let rules = file(&json!({
        "apiVersion": "statusagg.io/v1alpha1", "kind": "StatusRule", "metadata": {"name": "widgets"},
        "spec": {"target": {"group": format!("{}.example.com", env.namespace), "kind": "Widget"}, "fields": {"status.seen": "union"}},
    }));
    let widget = format!("{widgets}/main");
    let aggregate = |ready: &str, size: usize| {
        for edge in EDGES {
            let conditions = json!([{"type": "Ready", "status": ready, "reason": "Checked"}]);
            let status = json!({"conditions": conditions, "seen": [edge.repeat(size)]});
            env.object(edge, &widget)
                .write_status("edge", &status)
                .unwrap();
        }
        env.run(&format!(
            "aggregate {widget} --members edge-* --rules {}",
            rules.path().display()
        ))
    };
    aggregate("True", 1).exits(0);
    aggregate("False", 150_000)
        .exits(3)
        .says("only its conditions were written");
    assert_eq!(
        summary(&env.status(&widget), "Ready"),
        "False Checked: 0/2 clusters; edge-1, edge-2: Checked"
    );
}

#[test]
fn a_webhook_that_hangs_for_a_hundred_routes_holds_up_no_other() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    let stuck = |number| {
        route(&format!("a-{number}")).replace("metadata: {", "metadata: {labels: {hangs: 'yes'}, ")
    };
    (0..100).for_each(|number| env.apply(&["hub"], &stuck(number)));
    let (webhook, namespace) = (FrontEnd::answering(Reply::refusal(500, "")), &env.namespace);
    let configuration = json!({
        "apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration",
        "metadata": {"name": namespace},
        "webhooks": [{
            "name": "hangs.example.com", "sideEffects": "None", "admissionReviewVersions": ["v1"], "timeoutSeconds": 30,
            "clientConfig": {"url": webhook.url(), "caBundle": webhook.authority()},
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}},
            "objectSelector": {"matchLabels": {"hangs": "yes"}},
            "rules": [{"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["UPDATE"], "resources": ["httproutes/status"]}],
        }],
    });
    env.client("hub").apply("", &configuration).unwrap();
    let first = env.object("hub", "httproute/a-0");
    eventually(
        || first.write_status("test", &json!({"parents": []})).is_err(),
        true,
    );
    webhook.answer(Reply::Hang);

    // One after the other, the hundred would take three minutes.
    let _watch = Background::watching(&mut env.command(PATIENT));
    env.hub_shows("rates", HEALTHY);
    env.report("edge-1", "rates", "NotAllowed");
    env.hub_shows("rates", "False NotAllowed");
    assert!(webhook.paths().len() > 50);
}

#[test]
fn a_health_script_that_reads_the_clock_is_asked_again_as_time_passes() {
    let env = TestEnv::new();
    env.healthy_routes(&["rates"]);
    let end = k8s_openapi::jiff::Timestamp::now().as_second() + 10;
    let body = format!("if os.time() > {end} then error('lapsed') end return true");
    let rules = health_script("gateway.networking.k8s.io/v1", "HTTPRoute", &body);
    let _watch = Background::watching(
        &mut env.command(&format!("{PATIENT} --rules {}", rules.path().display())),
    );
    assert!(
        env.hub_shows("rates", "Unknown ScriptFailed")
            .contains("lapsed")
    );
}

#[test]
fn what_was_refused_beside_our_conditions_is_written_once_the_hub_takes_it() {
    let env = TestEnv::new();
    let widgets = install_widgets(
        &env,
        &format!("{{type: object, properties: {{{CONDITIONS}, note: {{type: string}}}}}}"),
    );
    env.apply(&EVERYWHERE, &env.widget());
    let widget = format!("{widgets}/main");
    for edge in EDGES {
        env.set_status(
            edge,
            &widget,
            "{note: odd, conditions: [{type: Ready, status: 'False', reason: Odd}]}",
        );
    }
    let forward = Reply::from(env.cluster("hub"));
    let allowed = forward.clone();
    let hub = FrontEnd::with(move |_, body| match body.contains(r#""note""#) {
        true => Reply::refusal(500, "try later"),
        false => allowed.clone(),
    });
    let mut kubeconfig = KubeconfigOverride::new(&env);
    kubeconfig.change("hub", |access| *access = hub.access(""));
    let watch = Background::watching(
        &mut kubeconfig.command(&env, &PATIENT.replace("httproutes", &widgets)),
    );
    watch.says("only its conditions were written");
    hub.answer(forward);
    eventually(|| env.status(&widget)["note"].clone(), "odd");
}
