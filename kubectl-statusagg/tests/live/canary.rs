//! No command shows a value that can be secret, in any format, however verbose.

use std::fs;

use serde_json::json;

use crate::{
    background::Background,
    common::Ran,
    fixtures::EDGES,
    front_end::{FrontEnd, Reply},
    kubeconfig::KubeconfigOverride,
    releases::roll_out,
    test_env::{EVERYWHERE, TestEnv, eventually},
    watch::service,
};

/// Each planted value starts with the first. The second is how a Secret stores that.
const MARKS: [&str; 2] = ["canary", "Y2FuYXJ5"];

/// Each object has one marked value.
fn manifests(value: &str) -> String {
    let deployment = |name: &str, metadata: &str, container: &str| {
        format!(
            "---\n{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: {name}, {metadata}}}, spec: {{selector: {{matchLabels: {{a: b}}}},
              template: {{metadata: {{labels: {{a: b}}}}, spec: {{containers: [{{name: app, image: app, {container}}}]}}}}}}}}\n"
        )
    };
    format!(
        "{{apiVersion: v1, kind: Secret, metadata: {{name: login}}, stringData: {{password: {value}}}}}
---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: settings}}, data: {{password: {value}}}}}\n{}{}{}",
        deployment("env", "", &format!("env: [{{name: PASSWORD, value: {value}}}]")),
        deployment("argument", "", &format!("args: ['--password={value}']")),
        deployment("annotation", &format!("annotations: {{password: {value}}}"), ""),
    )
}

#[test]
fn no_mark_appears_in_any_output_metric_event_or_status() {
    let env = TestEnv::new();
    env.apply(&EVERYWHERE, &manifests("canary-new"));
    env.apply(&["edge-2"], &manifests("canary-old"));
    let mut kubeconfig = KubeconfigOverride::new(&env);
    let file = kubeconfig.file("release.yaml");
    fs::write(&file, manifests("canary-new")).unwrap();
    // A member with a login in its URL, whose error page repeats the token.
    let proxy = FrontEnd::answering(Reply::refusal(500, "cannot use Bearer canary-token"));
    let mut access = proxy.access("");
    access.cluster["server"] = proxy.url().replace("://", "://admin:canary-url@").into();
    access.user = json!({"token": "canary-token"});
    kubeconfig.add("edge-3", access);

    let selection = format!("-f {} --members edge-* --member-timeout 1m", file.display());
    let mut said = Vec::new();
    let mut run = |arguments: String| {
        // Each level shows all that the one before it does.
        let ran = Ran::of(&mut kubeconfig.command(&env, &format!("{arguments} -v 9")));
        assert!(!ran.stderr.contains("Usage:"), "{arguments}: {ran:?}");
        said.push((arguments, ran.stdout + &ran.stderr));
    };
    for (command, formats) in [
        ("get", "table wide json yaml html name matrix"),
        ("get --no-hub", "wide json"),
        ("describe", "tree json yaml"),
        ("wait --timeout 0", "text json"),
        (
            "wait --timeout 0 --for jsonpath={.data.password}=other",
            "text json",
        ),
        ("check", "text json junit"),
    ] {
        for (index, format) in formats.split(' ').enumerate() {
            let output = if index == 0 && !command.contains("--no-hub") {
                String::new()
            } else {
                format!("-o {format}")
            };
            run(format!("{command} {selection} {output}"));
        }
    }
    for command in [
        "aggregate --diff",
        "aggregate --dry-run=server",
        "aggregate",
    ] {
        run(format!("{command} {selection}"));
    }
    for format in ["text", "json", "markdown", "html"] {
        run(format!("status {selection} -o {format}"));
        run(format!(
            "status -n {} --members edge-* --context hub -o {format}",
            env.namespace
        ));
    }
    for output in ["", "-o json", "-o yaml"] {
        run(format!("members --members edge-* {output}"));
    }
    for command in ["reset --diff", "reset", "init --diff", "init"] {
        run(format!("{command} -f {}", file.display()));
    }
    run("manifests deploy deployments --members edge-*".to_owned());

    // An Event needs a change of verdict, so the members are healthy at first.
    env.apply(&["edge-2"], &manifests("canary-new"));
    for name in ["env", "argument", "annotation"] {
        EDGES.iter().for_each(|edge| roll_out(&env, edge, name));
    }
    let arguments = "aggregate deployments --members edge-* --allow-unreachable 1 --unreachable-after 2s \
        --watch --listen 0 --record-events --log-format json -v 9";
    let watch = Background::start(&mut kubeconfig.command(&env, arguments));
    eventually(|| watch.stderr().matches(" updated ").count() >= 3, true);
    env.apply(&["edge-2"], &manifests("canary-old"));
    let stored = |path: &str| {
        env.client("hub")
            .list(&path.replace("NAMESPACE", &env.namespace))
            .unwrap()
    };
    eventually(
        || stored("/api/v1/namespaces/NAMESPACE/events").len() >= 3,
        true,
    );
    let statuses = stored("/apis/apps/v1/namespaces/NAMESPACE/deployments")
        .into_iter()
        .map(|it| it["status"].to_string());
    said.extend([
        ("metrics".to_owned(), service::get(&watch, "/metrics")),
        ("statuses".to_owned(), statuses.collect()),
        (
            "events".to_owned(),
            json!(stored("/api/v1/namespaces/NAMESPACE/events")).to_string(),
        ),
        ("the watch".to_owned(), format!("{:?}", watch.stop())),
    ]);

    for (source, text) in &said {
        let leak = text
            .lines()
            .find(|line| MARKS.iter().any(|mark| line.contains(mark)));
        assert_eq!(leak, None, "{source}");
    }
    // Each value was seen to differ, and the error page was read.
    let all = String::from_iter(said.into_iter().map(|it| it.1));
    for words in [
        "data.password",
        "env[0].value",
        "args[0]",
        "annotations.password",
        "cannot use Bearer",
    ] {
        assert!(all.contains(words), "{words}");
    }
}
