//! Faults that users of other tools reported, rebuilt with our own values.

use std::{collections::BTreeMap, fs, thread, time::Duration};

use base64::prelude::{BASE64_STANDARD, Engine};
use http::Method;
use serde_json::{Value, json};

use super::{Site, TOOLS, Tool, client, name};
use crate::{
    common::yaml,
    front_end::{FrontEnd, Reply},
    test_env::eventually,
};

/// What each row's fields are laid over.
const BASES: &str = "
Deployment: {apiVersion: apps/v1, spec: &workload {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: 'app:1'}]}}}}
StatefulSet: {apiVersion: apps/v1, spec: *workload}
CronJob: {apiVersion: batch/v1, spec: {schedule: '@daily', jobTemplate: {spec: &job {template: {spec: {restartPolicy: Never, containers: [{name: app, image: 'app:1'}]}}}}}}
Job: {apiVersion: batch/v1, spec: *job}
Service: {apiVersion: v1, spec: {ports: [{port: 80}]}}
Ingress: {apiVersion: networking.k8s.io/v1, spec: {defaultBackend: {service: {name: a, port: {number: 80}}}}}
Secret: {apiVersion: v1}
ResourceQuota: {apiVersion: v1}
HorizontalPodAutoscaler: {apiVersion: autoscaling/v2, spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}}
Database: {apiVersion: sync.example.com/v1, spec: {size: 2}}";

/// `KIND | delivered | MANAGER PATCH, written later | desired, or = | the path that differs`.
/// `container` holds fields of the first container, and the label `inject` calls the webhook.
const ROWS: &str = r#"
Service | metadata: {annotations: {scheme: internet-facing}} | | metadata: {annotations: {scheme: internal}} | metadata.annotations.scheme
Ingress | metadata: {annotations: {scheme: internet-facing}} | | | metadata.annotations.scheme
Secret | stringData: {password: old} | | stringData: {password: new} | data.password
Secret | stringData: {password: old} | | | data.password
Secret | stringData: {password: old} | | data: {password: b2xk} |
CronJob | spec: {suspend: true} | | | spec.suspend
CronJob | | kubectl-patch {spec: {suspend: true}} | = | spec.suspend
Service | spec: {type: NodePort} | | | spec.type
Service | spec: {type: LoadBalancer} | | | spec.type
Ingress | spec: {tls: [{secretName: old}]} | | | spec.tls
Deployment | spec: {strategy: {type: Recreate}} | | | spec.strategy.type
Deployment | container: {ports: [{containerPort: 80, hostPort: 80}]} | | container: {ports: [{containerPort: 80}]} | CONTAINER.ports[0].hostPort
Deployment | container: {imagePullPolicy: Always} | | | CONTAINER.imagePullPolicy
Deployment | container: {securityContext: {}} | | container: {securityContext: {runAsUser: 0}} | CONTAINER.securityContext.runAsUser
Deployment | container: {securityContext: {}} | | container: {securityContext: {runAsNonRoot: false}} | CONTAINER.securityContext.runAsNonRoot
Deployment | | kubectl-set [{op: add, path: /spec/template/spec/containers/0/env, value: [{name: DEBUG, value: '1'}]}] | = | CONTAINER.env
Deployment | | kubectl-label {metadata: {labels: {by: hand}}} | = | metadata.labels.by
Deployment | | kubectl-rollout {spec: {paused: true}} | = | spec.paused
Database | edition: gold | | edition: silver | edition
Database | | | spec: {isCA: false} | spec.isCA
Deployment | container: {imagePullPolicy: '', livenessProbe: {tcpSocket: {port: 80}, timeoutSeconds: 0}} | | = |
Service | spec: {sessionAffinity: '', ports: [{port: 80, targetPort: 0}]} | | = |
StatefulSet | spec: {podManagementPolicy: ''} | | = |
ResourceQuota | spec: {hard: {cpu: '0.5', pods: 10}} | | = |
Database | spec: {duration: 720h, storage: 1024Mi, isCA: false, size: 2, zones: [a, b]} | operator {spec: {duration: 720h0m0s, storage: 1Gi, isCA: null}} | = |
Database | spec: {users: [{name: a}, {name: b}]} | operator {spec: {users: [{name: own}, {name: b}, {name: a}], values: {x: 1}}} | = |
Database | metadata: {labels: {inject: 'yes'}}, spec: {isCA: false} | | = |
HorizontalPodAutoscaler | spec: {metrics: [CPU, MEMORY]} | | = |
HorizontalPodAutoscaler | spec: {metrics: [MEMORY, CPU]} | | spec: {metrics: [CPU, MEMORY]} |
Deployment | container: {env: [{name: A, value: a}]} | reloader [{op: add, path: /spec/template/spec/containers/0/env/-, value: {name: RELOADED, value: '1'}}] | = |
Deployment | | reloader [{op: add, path: /spec/template/spec/containers/0/env, value: [{name: RELOADED, value: '1'}]}] | = |
Deployment | | kubectl-rollout {spec: {template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: '2026-01-01T00:00:00Z'}}}}} | = |
Deployment | metadata: {labels: {inject: 'yes'}}, container: {resources: {}} | | = |
Deployment | metadata: {labels: {inject: 'yes'}}, container: {args: [old]} | | metadata: {labels: {inject: 'yes'}} | CONTAINER.args
Service | | cloud-controller {metadata: {annotations: {example.com/id: '7'}}} | = |
"#;

fn manifest(kind: &str, name: &str, fields: &str) -> Value {
    let metric = |name: &str| {
        format!(
            "{{type: Resource, resource: {{name: {name}, target: {{type: Utilization, averageUtilization: 50}}}}}}"
        )
    };
    let fields = fields
        .replace("CPU", &metric("cpu"))
        .replace("MEMORY", &metric("memory"));
    let mut manifest = yaml(BASES)[kind].take();
    json_patch::merge(
        &mut manifest,
        &json!({"kind": kind, "metadata": {"name": name}}),
    );
    json_patch::merge(&mut manifest, &yaml(&format!("{{{fields}}}")));
    if let Some(container) = manifest.as_object_mut().unwrap().remove("container") {
        json_patch::merge(
            &mut manifest["spec"]["template"]["spec"]["containers"][0],
            &container,
        );
    }
    manifest
}

/// It puts a sidecar first and fills in a Deployment, and fills in and drops fields of a Database.
fn install_webhook(site: &Site) -> FrontEnd {
    let webhook = FrontEnd::with(|_, body| {
        let review: Value = serde_json::from_str(body).unwrap();
        let (request, pod) = (&review["request"], "/spec/template/spec");
        let patch = match request["kind"]["kind"].as_str().unwrap() {
            "Database" => json!([
                {"op": "add", "path": "/spec/values", "value": {"filled": "in"}},
                {"op": "remove", "path": "/spec/isCA"},
            ]),
            _ => json!([
                {"op": "add", "path": format!("{pod}/containers/0/resources"), "value": {"limits": {"cpu": "1"}}},
                {"op": "add", "path": format!("{pod}/securityContext"), "value": {"runAsNonRoot": true}},
                {"op": "add", "path": format!("{pod}/containers/0"), "value": {"name": "mesh", "image": "mesh:1"}},
                {"op": "add", "path": "/metadata/labels/injected", "value": "yes"},
            ]),
        };
        let patch = BASE64_STANDARD.encode(patch.to_string());
        let response = json!({"uid": request["uid"], "allowed": true, "patchType": "JSONPatch", "patch": patch});
        Reply::Json(
            200,
            json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response}),
        )
    });
    let configuration = format!(
        "{{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {{name: {0}}}, webhooks: [{{
          name: inject.example.com, admissionReviewVersions: [v1], sideEffects: None, timeoutSeconds: 30,
          clientConfig: {{url: '{1}', caBundle: '{2}'}},
          namespaceSelector: {{matchLabels: {{kubernetes.io/metadata.name: {0}}}}}, objectSelector: {{matchLabels: {{inject: 'yes'}}}},
          rules: [{{apiGroups: ['*'], apiVersions: [v1], operations: [CREATE], resources: [deployments, databases]}}]}}]}}",
        site.namespace, webhook.url(), webhook.authority()
    );
    client("edge").apply_yaml("", &configuration).unwrap();
    let probe = manifest("Deployment", "probe", "metadata: {labels: {inject: 'yes'}}");
    let is_called = || {
        super::edits::dry_run(&site.namespace, &probe)
            .is_some_and(|it| it["metadata"]["labels"]["injected"] == "yes")
    };
    eventually(is_called, true);
    webhook
}

fn patch(site: &Site, manifest: &Value, manager: &str, patch: &str) {
    let path = client("edge")
        .object_of(&site.namespace, manifest)
        .unwrap()
        .path();
    let path = format!("{path}?fieldManager={manager}");
    client("edge")
        .request(Method::PATCH, &path, Some(&yaml(patch)))
        .unwrap();
}

#[test]
fn what_was_asked_for_counts_and_what_a_cluster_adds_does_not() {
    let rows = Vec::from_iter(
        ROWS.trim()
            .lines()
            .map(|it| Vec::from_iter(it.split('|').map(str::trim))),
    );
    let column = |column: usize| {
        let rows = rows.iter().enumerate();
        Vec::from_iter(rows.map(|(index, row)| {
            let fields = if row[column] == "=" {
                row[1]
            } else {
                row[column]
            };
            manifest(row[0], &format!("row-{index}"), fields)
        }))
    };
    let (delivered, desired) = (column(1), column(3));
    let mut wrong = Vec::new();
    for tool in TOOLS {
        let site = Site::new();
        let webhook = install_webhook(&site);
        site.deliver(tool, &delivered, "").exits(0);
        assert!(webhook.paths().len() >= 4);
        for (row, manifest) in rows.iter().zip(&delivered) {
            if let Some((manager, body)) = row[2].split_once(' ') {
                patch(&site, manifest, manager, body);
            }
        }
        for manifest in &desired {
            client("hub").create(&site.namespace, manifest).unwrap();
        }
        let from_file = site.differences(&desired);
        let types = "deploy,sts,cj,svc,ing,quota,hpa,databases";
        let mut from_hub = site.differences_with(&format!("{types} --members edge"));
        from_hub.extend(site.differences_with("secrets --members edge"));
        site.write(
            "dump.yaml",
            &[site
                .kubectl("get -f desired.yaml -o json --show-managed-fields")
                .json()],
        );
        let from_dump = site.differences_with("-f desired.yaml --member-file dump.yaml --local");
        for (source, found) in [("file", from_file), ("hub", from_hub), ("dump", from_dump)] {
            for (row, manifest) in rows.iter().zip(&desired) {
                let path =
                    found[name(manifest)].replace("spec.template.spec.containers[0]", "CONTAINER");
                // A dump has no CRD, and the server's defaults give a hub's object more to differ in.
                let is_right = match source {
                    "dump" if row[0] == "Database" => true,
                    _ => path == row[4],
                };
                wrong.extend((!is_right).then(|| format!("{tool:?}, {source}: {row:?}: {path}")));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn each_cluster_has_its_own_certificate_authority() {
    let site = Site::new();
    // Nothing is stored in two versions, so the conversion webhook is never called.
    let crd = yaml(
        "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: keys.ca.example.com}, spec: {
          group: ca.example.com, scope: Namespaced, names: {plural: keys, kind: Key},
          versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}],
          conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {url: 'https://127.0.0.1/'}}}}}",
    );
    for cluster in ["hub", "edge"] {
        let authority = FrontEnd::answering(Reply::Hang).authority();
        client(cluster).apply("", &crd).unwrap();
        let injected =
            json!({"spec": {"conversion": {"webhook": {"clientConfig": {"caBundle": authority}}}}});
        client(cluster)
            .object_of("", &crd)
            .unwrap()
            .patch(&injected)
            .unwrap();
    }
    let in_sync = BTreeMap::from([(name(&crd).to_owned(), String::new())]);
    assert_eq!(
        site.differences_with("crd/keys.ca.example.com --members edge"),
        in_sync
    );
    assert_eq!(site.differences(&[crd]), in_sync);
}

#[test]
fn a_secret_is_compared_and_never_shown_and_a_reader_without_the_right_is_told() {
    let site = Site::new();
    let secret = |value: &str| {
        manifest(
            "Secret",
            "login",
            &format!(
                "metadata: {{annotations: {{copy: {value}}}}}, stringData: {{password: {value}}}"
            ),
        )
    };
    site.deliver(Tool::Apply, &[secret("sesame-old")], "")
        .exits(0);
    site.write("new.yaml", &[secret("sesame-new")]);
    site.tool("kubectl", "--context hub apply -f new.yaml")
        .exits(0);
    for source in ["secret/login", "-f new.yaml --no-hub"] {
        for command in [
            "wait --timeout 0",
            "describe",
            "get -o wide",
            "get -o html",
            "get -o json --show ..*",
        ] {
            let ran = site.run(&format!(
                "{command} {source} --members edge --show-values -v 9"
            ));
            let all = ran.stdout + &ran.stderr;
            assert!(all.contains("data.password differs"), "{command}: {all}");
            // The second is the first in base64.
            assert!(
                !all.contains("sesame") && !all.contains("c2VzYW1l"),
                "{command}: {all}"
            );
        }
    }

    let printed = |types: &str| {
        site.run(&format!(
            "manifests rbac {types} --for members --install-namespace {}",
            site.namespace
        ))
        .exits(0)
        .stdout
    };
    let install = |types: &str| {
        fs::write(site.path("rbac.yaml"), printed(types)).unwrap();
        site.kubectl("apply -f rbac.yaml").exits(0);
    };
    install("deploy");
    site.log_in(&site.namespace, "statusagg-reader");
    let wait = || site.run("wait secret/login --members edge --timeout 0");
    let refused = wait().says("needs the rights to list and watch secrets");
    assert_ne!(refused.code, 0);
    install("deploy,secrets");
    site.deliver(Tool::Apply, &[secret("sesame-new")], "")
        .exits(0);
    eventually(|| wait().code, 0);
}

#[test]
fn the_last_run_of_a_job_says_nothing_of_the_one_that_the_hub_has_now() {
    let (site, job) = (Site::new(), manifest("Job", "migrate", ""));
    let on = |cluster: &str| client(cluster).object_of(&site.namespace, &job).unwrap();
    let remake = |cluster: &str| {
        site.tool(
            "kubectl",
            &format!("--context {cluster} delete job/migrate --ignore-not-found"),
        )
        .exits(0);
        client(cluster).create(&site.namespace, &job).unwrap()["metadata"]["creationTimestamp"]
            .take()
    };
    let complete = |at: Value| {
        let conditions = ["SuccessCriteriaMet", "Complete"]
            .map(|it| json!({"type": it, "status": "True", "lastTransitionTime": at}));
        let mut status = json!({"succeeded": 1, "startTime": at, "completionTime": at, "conditions": conditions});
        if on("edge").write_status("job-controller", &status).is_err() {
            // A server before 1.31 refuses the first.
            status["conditions"] = json!([conditions[1]]);
            on("edge").write_status("job-controller", &status).unwrap();
        }
    };
    let wait = || site.run("wait job/migrate --members edge --timeout 0");
    remake("hub");
    complete(remake("edge"));
    wait().exits(0);

    // A server's times are whole seconds.
    thread::sleep(Duration::from_secs(1));
    remake("hub");
    wait()
        .exits(1)
        .says("is a run from before the hub's Job was created");
    complete(remake("edge"));
    wait().exits(0);
}
