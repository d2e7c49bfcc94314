//! Bad input exits 2, prints no data, and names the cause.

use crate::{Folder, aggregate::ROUTE};

const RULE: &str = "apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata: {name: databases}
spec:
  target: {group: example.com, kind: Database}
  ignorSpec: [spec.replicas]
";

/// No test connects to this: each fails before that.
const KUBECONFIG: &str = "
apiVersion: v1
kind: Config
clusters: [{name: any, cluster: {server: 'https://cluster.invalid'}}]
contexts: [{name: hub, context: {cluster: any}}, {name: edge-1, context: {cluster: any}}]
";

fn needs_a_value() -> String {
    let status =
        "{type: object, required: [phase], properties: {phase: {type: string, enum: [Up]}}}";
    let database = "{apiVersion: example.com/v1, kind: Database, metadata: {name: orders}}";
    format!("{}\n---\n{database}\n", crate::crd("Database", status))
}

#[test]
fn bad_input_is_refused_with_its_place_or_the_nearest_valid_name() {
    let twice = format!("{ROUTE}---{ROUTE}status: {{parents: []}}");
    let folder = Folder::with(&[
        ("hub.yaml", ROUTE),
        ("edge.yaml", ROUTE),
        ("twice.yaml", &twice),
        ("broken.yaml", "apiVersion: v1\nkind: List\nitems: a: b\n"),
        ("broken.json", "{\n\"kind\": \"List\",\n\"items\": ]}"),
        ("rule.yaml", RULE),
        ("kubeconfig", KUBECONFIG),
        ("database.yaml", &needs_a_value()),
        ("empty/notes.txt", ""),
    ]);
    let local = "aggregate --local -f hub.yaml";
    let whole = format!("{local} --member-file edge.yaml");
    for (arguments, words) in [
        (format!("{whole} -f gone.yaml"), &["gone.yaml"][..]),
        (format!("{whole} --member-file gone.yaml"), &["gone.yaml"]),
        (format!("{whole} --member-file empty"), &["empty"]),
        (format!("{whole} --member-file east="), &["east="]),
        (format!("{whole} --rules gone.yaml"), &["gone.yaml"]),
        (
            format!("{whole} --crds hub.yaml"),
            &["hub.yaml holds no CustomResourceDefinition"],
        ),
        (format!("{whole} -f broken.yaml"), &["broken.yaml:3"]),
        (
            format!("{whole} --member-file broken.json"),
            &["broken.json:3"],
        ),
        (
            format!("{whole} --member-file twice.yaml"),
            &["twice.yaml:", "appears twice"],
        ),
        (
            format!("{whole} --member-file edge=hub.yaml"),
            &[r#"two members are named "edge""#],
        ),
        (
            format!("{whole} --rules rule.yaml"),
            &["rule.yaml:6", "ignorSpec", r#""ignoreSpec""#],
        ),
        (
            format!("{whole} httprout"),
            &[r#""httprout"; did you mean "httproute"?"#],
        ),
        (format!("{whole} --dry-rum"), &["--dry-rum", "--dry-run"]),
        (format!("{whole} --expect presnt"), &["presnt", "present"]),
        (format!("{whole} --dry-run=server"), &["needs a hub"]),
        (format!("{whole} --controller-name nodomain"), &["nodomain"]),
        (
            format!("{whole} --allow-unreachable edgy"),
            &[r#""edgy"; did you mean "edge"?"#],
        ),
        (
            format!("{local} --kubeconfig kubeconfig --members edge1"),
            &[r#""edge1"; did you mean "edge-1"?"#],
        ),
        (
            format!("{local} --kubeconfig kubeconfig --members lab-*"),
            &["matches no context"],
        ),
        (local.to_owned(), &["no members"]),
        (
            "init --kubeconfig kubeconfig --context hob".to_owned(),
            &[r#""hob""#, r#""hub""#],
        ),
        ("init --kubeconfig gone".to_owned(), &["gone"]),
        ("init --local".to_owned(), &["--filename"]),
        (
            "init db,database --local -f database.yaml".to_owned(),
            &[r#"no resource type "db""#],
        ),
        (
            "init database --local -f database.yaml --crds database.yaml".to_owned(),
            &["orders", "status.phase is required"],
        ),
    ] {
        let ran = folder.run(&arguments);
        assert_eq!((ran.code, ran.stdout.as_str()), (2, ""), "{arguments}");
        words.iter().fold(ran, |ran, words| ran.says(words));
    }
}

#[test]
fn a_kubeconfig_is_read_where_kubectl_reads_it_and_else_the_cause_is_named() {
    // Asking for a context that is not there shows that the file was read, and connects to nothing.
    const READ: &str = r#"no context named "hob"; did you mean "hub"?"#;
    let with_user = |user: &str| format!("{KUBECONFIG}users: [{{name: a, user: {user}}}]\n");
    for (text, words) in [
        (
            with_user("{auth-provider: {name: gcp, config: null}}"),
            READ,
        ),
        (with_user("{exec: {command: a, interactiveMode: ''}}"), READ),
        (
            KUBECONFIG.replace("edge-1, context: {cluster: any}", "a, context: {}"),
            READ,
        ),
        (format!("{KUBECONFIG}kind: Config\n"), READ),
        (
            format!("{KUBECONFIG}contexts: []\n"),
            "list them in KUBECONFIG",
        ),
        (
            with_user("{exec: {interactiveMode: Often}}"),
            "users[0].user.exec.interactiveMode",
        ),
        (format!("```yaml{KUBECONFIG}```\n"), "it is Markdown"),
        ("# Nothing yet.\n".to_owned(), r#"no context named "hob""#),
    ] {
        let folder = Folder::with(&[("kubeconfig", &text)]);
        let ran = folder.run("get --kubeconfig kubeconfig --context hob");
        ran.exits(2).says(words);
    }
}
