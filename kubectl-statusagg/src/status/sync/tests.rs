//! The comparison on objects that are written out. `tests/live/sync` has what needs a server.

use serde_json::{Value, json};

use super::*;
use crate::{
    api::{KindSchema, Resource, record::LAST_APPLIED},
    rules::{Rules, builtin},
};

fn object(type_: &str, fields: &str) -> Object {
    let (version, kind) = type_.rsplit_once('/').unwrap();
    let text = format!("{{apiVersion: {version}, kind: {kind}, {fields}}}");
    let object = Object::new(builtin::parse(&text));
    match kind {
        "Secret" => object.without_secret_data(),
        _ => object,
    }
}

fn compared(rules: &Rules, desired: &Desired, copy: &Object) -> Option<Difference> {
    let resource = Resource {
        kind: copy.group_kind(),
        ..Resource::default()
    };
    let copy = copy.clone().slimmed().pack().unpack();
    compare(&rules.kind(resource, KindSchema::default()), desired, &copy)
}

fn path(rules: &Rules, type_: &str, manifest: &str, copy: &str) -> String {
    let desired = Desired::Manifest(object(type_, manifest));
    let found = compared(rules, &desired, &object(type_, copy));
    found.map(|it| it.field.unwrap().path).unwrap_or_default()
}

/// Each line is `TYPE | manifest | copy | the path that differs`.
#[track_caller]
fn check(rules: &Rules, table: &str) {
    for line in table.lines().filter(|line| !line.trim().is_empty()) {
        let cells = Vec::from_iter(line.split('|').map(str::trim));
        assert_eq!(
            path(rules, cells[0], cells[1], cells[2]),
            cells[3],
            "{line}"
        );
    }
}

#[test]
fn with_no_record_what_only_the_copy_has_differs_unless_it_is_the_default() {
    check(
        &Rules::default(),
        r#"
        v1/Service | spec: {} | spec: {type: ClusterIP, clusterIP: 10.0.0.1, sessionAffinity: None} |
        v1/Service | spec: {} | spec: {type: NodePort} | spec.type
        v1/Service | spec: {} | spec: {clusterIP: None} | spec.clusterIP
        v1/Service | spec: {ports: [{port: 80, nodePort: 30001}]} | spec: {ports: [{port: 80, nodePort: 30002}]} | spec.ports[0].nodePort
        v1/Service | spec: {} | metadata: {annotations: {a.b/c: x}} | metadata.annotations["a.b/c"]
        v1/Service | spec: {} | metadata: {annotations: {statusagg.io/a: x, meta.helm.sh/release-name: y}} |
        v1/Service | metadata: {labels: {a: ''}} | spec: {} | metadata.labels.a
        batch/v1/CronJob | spec: {} | spec: {suspend: true} | spec.suspend
        batch/v1/CronJob | spec: {} | spec: {suspend: false} |
        networking.k8s.io/v1/Ingress | spec: {} | spec: {tls: [{secretName: a}]} | spec.tls
        policy/v1/PodDisruptionBudget | spec: {selector: {}} | spec: {} | spec.selector
        v1/PersistentVolumeClaim | spec: {storageClassName: ''} | spec: {storageClassName: fast} | spec.storageClassName
        v1/PersistentVolumeClaim | spec: {} | spec: {storageClassName: fast, volumeName: a} |
        v1/ResourceQuota | spec: {hard: {cpu: '0.5', pods: 10}} | spec: {hard: {cpu: 500m, pods: '10'}} |
        v1/ConfigMap | data: {a: '0.5'} | data: {a: 500m} | data.a
        v1/ConfigMap | data: {a: 1h} | data: {a: 60m} | data.a
        v1/ConfigMap | data: {a: null} | data: {a: ''} |
        v1/Secret | stringData: {a: x} | data: {a: eA==}, type: Opaque |
        v1/Secret | stringData: {a: x} | data: {a: eg==} | data.a
        v1/Secret | data: {} | data: {a: eg==} | data.a
        v1/Secret | data: text | data: {} | data[""]
        v1/Secret | metadata: {annotations: {a: x}} | metadata: {annotations: {a: z}} | metadata.annotations.a
        example.com/v1/Db | size: 1 | size: 2 | size
        example.com/v1/Db | spec: {every: 720h} | spec: {every: 720h0m0s} |
        example.com/v1/Db | spec: {version: '1.10'} | spec: {version: '1.1'} | spec.version
        example.com/v1/Db | spec: {tls: false} | spec: {} | spec.tls
        cert-manager.io/v1/Certificate | spec: {isCA: false} | spec: {} |
        "#,
    );
}

#[test]
fn lists_are_paired_by_their_keys_and_order_counts_where_a_pod_depends_on_it() {
    let differs = |manifest: &str, copy: &str| {
        let [manifest, copy] =
            [manifest, copy].map(|it| format!("spec: {{template: {{spec: {{{it}}}}}}}"));
        let path = path(&Rules::default(), "apps/v1/Deployment", &manifest, &copy);
        path.replace("spec.template.spec.", "")
    };
    let swapped = |list: &str, a: &str, b: &str| {
        let [one, other] = [[a, b], [b, a]].map(|it| list.replace("ITEMS", &it.join(", ")));
        differs(&one, &other)
    };
    let (a, b, env) = ("{name: a}", "{name: b}", "containers: [{env: [ITEMS]}]");
    assert_eq!(swapped("volumes: [ITEMS]", a, b), "");
    assert_eq!(swapped(env, a, b), "");
    assert_eq!(
        swapped(env, a, "{name: b, value: $(a)}"),
        "containers[0].env[1]"
    );
    assert_eq!(
        swapped("initContainers: [ITEMS]", a, b),
        "initContainers[1]"
    );
    assert_eq!(
        swapped("containers: [{args: [ITEMS]}]", "a", "b"),
        "containers[0].args[0]"
    );
}

#[test]
fn a_malformed_record_is_no_record() {
    let manager = json!({"manager": "kubectl-client-side-apply", "operation": "Update", "fieldsV1": {
        "f:metadata": {"f:annotations": {format!("f:{LAST_APPLIED}"): {}}}, "f:spec": {"f:a": {}, "f:b": {}},
    }});
    let differs = |managers: Value, last_applied: &str| {
        let metadata =
            json!({"managedFields": managers, "annotations": {LAST_APPLIED: last_applied}});
        let copy = format!("metadata: {metadata}, spec: {{a: 1, b: 2}}");
        path(
            &Rules::default(),
            "example.com/v1/Db",
            "spec: {a: 1}",
            &copy,
        )
    };
    let sound = r#"{"kind": "Db", "spec": {"a": 1}}"#;
    assert_eq!(differs(json!([manager]), sound), "");
    for last_applied in ["{", "", "null", "[]", "{}"] {
        assert_eq!(
            differs(json!([manager]), last_applied),
            "spec.b",
            "{last_applied}"
        );
    }
    let with = |fields: Value| json!([{"manager": "a", "operation": "Apply", "fieldsV1": fields}]);
    let fields = [
        json!(null),
        json!("f:spec"),
        json!({}),
        json!({"f:spec": 1}),
        json!({"f:spec": {"a": {}}}),
    ];
    let lists = [
        json!(null),
        json!([]),
        json!([{}]),
        json!("x"),
        json!([manager, 1]),
    ];
    for managers in fields.map(with).into_iter().chain(lists) {
        assert_eq!(differs(managers.clone(), "{"), "spec.b", "{managers}");
    }
}

#[test]
fn a_rule_ignores_labels_annotations_and_the_maps_that_only_they_are_in() {
    let mut rules = Rules::default();
    let rule = r#"{apiVersion: statusagg.io/v1alpha1, kind: StatusRule, metadata: {}, spec: {target: {group: a.io, kind: Db},
        ignoreSpec: ['metadata.labels["a.io/zone"]', metadata.annotations, spec.place.zone, size]}}"#;
    rules.add(&builtin::parse(rule)).unwrap();
    check(
        &rules,
        "
        a.io/v1/Db | metadata: {labels: {a.io/zone: a}, annotations: {a: b}}, size: 1 | spec: {place: {zone: a}} |
        a.io/v1/Db | metadata: {labels: {a.io/zone: a, app: a}} | spec: {} | metadata.labels.app
        a.io/v1/Db | spec: {} | spec: {place: {zone: a, rack: b}} | spec.place.rack
        ",
    );
}

#[test]
fn only_values_that_cannot_be_secret_are_shown_unless_the_user_asks() {
    let container = |it: &str| format!("spec: {{template: {{spec: {{containers: [{{{it}}}]}}}}}}");
    let deployment = "apps/v1/Deployment";
    for (type_, fields, shown) in [
        (deployment, container("image: 'VALUE'"), [true, true]),
        (
            deployment,
            "spec: {minReadySeconds: VALUE}".into(),
            [true, true],
        ),
        (
            deployment,
            container("env: [{name: a, value: VALUE}]"),
            [false, true],
        ),
        (deployment, container("args: ['VALUE']"), [false, true]),
        (deployment, container("command: ['VALUE']"), [false, true]),
        (
            deployment,
            "metadata: {annotations: {image: 'VALUE'}}".into(),
            [false, true],
        ),
        ("v1/ConfigMap", "data: {image: VALUE}".into(), [false, true]),
        ("a.k8s.io/v1/Db", "spec: {pin: VALUE}".into(), [false, true]),
        (
            "v1/Secret",
            "stringData: {pin: 'VALUE'}".into(),
            [false, false],
        ),
    ] {
        let [ours, theirs] = ["1234", "5678"].map(|it| object(type_, &fields.replace("VALUE", it)));
        let found = [false, true].map(|asked| {
            let mut rules = Rules::default();
            rules.shows_values = asked;
            let difference = compared(&rules, &Desired::Hub(ours.clone()), &theirs).unwrap();
            assert!(!difference.why.contains("1234"));
            let all = format!("{} {}", difference.in_full(), json!(difference.field));
            all.replace("[0]", "")
                .contains(|it: char| it.is_ascii_digit())
        });
        assert_eq!(found, shown, "{fields}");
    }
}

#[test]
fn a_job_that_ended_or_began_long_before_the_hubs_is_an_earlier_run() {
    let job = |created: &str, ended: Option<&str>| {
        let end = ended.map(|at| json!({"type": "Complete", "status": "True", "lastTransitionTime": format!("2026-01-01T{at}Z")}));
        let status = json!({"conditions": Vec::from_iter(end)});
        object(
            "batch/v1/Job",
            &format!("metadata: {{creationTimestamp: '2026-01-01T{created}Z'}}, status: {status}"),
        )
    };
    let hub = Desired::Hub(job("12:00:00", None));
    for (created, ended, is_earlier) in [
        ("11:59:50", Some("11:59:55"), true),
        ("11:00:00", None, true),
        ("11:59:50", Some("12:00:05"), false),
        ("11:59:50", None, false),
        ("12:00:00", Some("12:00:00"), false),
    ] {
        let found = compared(&Rules::default(), &hub, &job(created, ended));
        assert_eq!(found.is_some(), is_earlier, "{created} {ended:?}");
    }
}
