//! `--rules` with the health checks of Argo CD and Flux, and with expressions that are at fault.

use serde_json::json;

use crate::{Folder, Ran, run, workloads::object};

/// Answers with the copy's own `status.says`.
const ECHO: &str = "return {status = obj.status.says, message = 'it says ' .. obj.status.says}";

/// A Database on a member for each status, beside some files.
fn fleet(statuses: &[&str], files: &[(&str, &str)]) -> Folder {
    let database = |status: &str| object("example.com/v1/Database", "{}", status).to_string();
    let mut all = vec![("hub.json".to_owned(), database("{}"))];
    for (status, number) in statuses.iter().zip(1..) {
        all.push((format!("members/edge-{number}.json"), database(status)));
    }
    let all = all.iter().map(|(name, text)| (&**name, &**text));
    Folder::with(&all.chain(files.iter().copied()).collect::<Vec<_>>())
}

fn describe(folder: &Folder, rules: &str) -> Ran {
    folder.run(&format!(
        "describe --local -f hub.json --member-file members -o json --rules {rules}"
    ))
}

/// Each member as `Failing by script: its message`.
#[track_caller]
fn verdicts(folder: &Folder, rules: &str) -> Vec<String> {
    let members = describe(folder, rules).exits(0).json()["items"][0]["members"].take();
    let line = |member: &serde_json::Value| {
        let [verdict, basis, message] =
            ["verdict", "basis", "message"].map(|it| member[it].as_str().unwrap_or("-"));
        format!("{verdict} by {basis}: {message}")
            .trim_end_matches(": ")
            .to_owned()
    };
    members.as_array().unwrap().iter().map(line).collect()
}

fn config_map(data: &str) -> String {
    format!(
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: argocd-cm}}\ndata:\n  url: https://example.com\n{data}"
    )
}

fn split_key(script: &str) -> String {
    config_map(&format!(
        "  resource.customizations.health.example.com_Database: |\n    {script}\n"
    ))
}

fn in_block(key: &str, script: &str) -> String {
    config_map(&format!(
        "  resource.customizations: |\n    \"{key}\":\n      health.lua: |\n        {script}\n"
    ))
}

fn saying(status: &str) -> String {
    format!("return {{status = '{status}'}}")
}

fn kustomization(check: &str) -> String {
    format!(
        "apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {{name: apps}}
spec:
  path: ./apps
  healthCheckExprs:
  - apiVersion: example.com/v1
    kind: Database
{check}"
    )
}

fn rule(health: &str) -> String {
    format!(
        "apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata: {{name: databases}}
spec:
  target: {{group: example.com, kind: Database}}
  health:
{health}"
    )
}

#[test]
fn argo_cds_scripts_are_found_in_every_spelling() {
    let statuses = [
        "says: Healthy",
        "says: Degraded",
        "says: Progressing",
        "says: Suspended",
        "says: Fine",
    ];
    for (rules, file, text) in [
        ("cm.yaml", "cm.yaml", split_key(ECHO)),
        ("cm.yaml", "cm.yaml", in_block("example.com/Database", ECHO)),
        ("cm.yaml", "cm.yaml", in_block("*.com/*", ECHO)),
        (
            "argo",
            "argo/example.com/Database/health.lua",
            ECHO.to_owned(),
        ),
        (
            "argo",
            "argo/_.com/_/health.lua",
            format!("\u{feff}{ECHO}\r\n"),
        ),
    ] {
        assert_eq!(
            verdicts(&fleet(&statuses, &[(file, &text)]), rules),
            [
                "Healthy by script",
                "Failing by script: it says Degraded",
                "Unknown by script: it says Progressing",
                "Unknown by script: it says Suspended",
                "Unknown by script: it says Fine",
            ],
            "{text}"
        );
    }
}

#[test]
fn an_exact_script_goes_before_a_wildcard_and_the_config_map_before_a_folder() {
    let files = [
        ("argo/_/_/health.lua", &*saying("Degraded")),
        ("argo/example.com/Database/health.lua", &saying("Healthy")),
        ("cm.yaml", &in_block("*/*", &saying("Progressing"))),
        (
            "rule.yaml",
            &rule("  - {verdict: Failing, message: by the rule}"),
        ),
    ];
    let folder = fleet(&["size: 1"], &files);
    assert_eq!(verdicts(&folder, "argo"), ["Healthy by script"]);
    assert_eq!(
        verdicts(&folder, "cm.yaml --rules argo"),
        ["Unknown by script: the health script says Progressing"]
    );
    assert_eq!(
        verdicts(&folder, "rule.yaml --rules argo"),
        ["Failing by rule: by the rule"]
    );
}

#[test]
fn only_the_scripts_of_selected_kinds_are_loaded() {
    let files = [
        ("argo/example.com/Database/health.lua", ECHO),
        ("argo/example.com/Queue/health.lua", "this is not Lua"),
    ];
    assert_eq!(
        verdicts(&fleet(&["says: Healthy"], &files), "argo"),
        ["Healthy by script"]
    );
}

#[test]
fn argo_cds_scripts_have_gsub_and_rep() {
    let script = r#"return {status = 'Degraded', message = table.concat({
        (('ERROR, no disk'):gsub('ERROR, ', '')), (string.gsub('a=1 b=2', '(%w)=(%w)', '%2%%%1')),
        (string.gsub('abc', '%w', string.upper, 2)), (string.gsub('ab', '', '-')),
        (string.gsub('aa', '^a', {a = 'x'})), string.rep('ab', 2)}, ' | ')}"#;
    assert_eq!(
        verdicts(
            &fleet(&["size: 1"], &[("argo/_/_/health.lua", script)]),
            "argo"
        ),
        ["Failing by script: no disk | 1%a 2%b | ABc | -a-b- | xa | abab"]
    );
}

#[test]
fn flux_tries_in_progress_then_failed_then_current() {
    let check = kustomization(
        "    inProgress: has(status.busy)
    failed: status.conditions.filter(e, e.type == 'Up').all(e, e.status == 'False')
    current: status.conditions.filter(e, e.type == 'Up').all(e, e.status == 'True')",
    );
    let up = |status: &str| format!("conditions: [{{type: Up, status: '{status}'}}]");
    let statuses = [
        up("True"),
        up("False"),
        up("Unknown"),
        format!("{{busy: 1, {}}}", up("False")),
        "size: 1".into(),
    ];
    assert_eq!(
        verdicts(
            &fleet(
                &statuses.each_ref().map(|it| &**it),
                &[("flux.yaml", &check)]
            ),
            "flux.yaml"
        ),
        [
            "Healthy by rule",
            "Failing by rule: Flux's `failed` expression holds",
            "Unknown by rule: Flux's `current` expression does not hold",
            "Unknown by rule: Flux's `inProgress` expression holds",
            "Unknown by rule: a health check failed: there is no field conditions",
        ]
    );
}

#[test]
fn a_helm_releases_checks_run_beside_flux_objects_that_have_none() {
    let release = kustomization("    current: sets.contains(status.zones, ['a', 'b'])")
        .replace(
            "kustomize.toolkit.fluxcd.io/v1",
            "helm.toolkit.fluxcd.io/v2",
        )
        .replace("Kustomization", "HelmRelease");
    let plain = "apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: infra}
spec: {path: ./infra}";
    let file = format!("{plain}\n---\n{release}");
    let folder = fleet(&["zones: [b, c, a]", "zones: [a]"], &[("f.yaml", &file)]);
    assert_eq!(
        verdicts(&folder, "f.yaml"),
        [
            "Healthy by rule",
            "Unknown by rule: Flux's `current` expression does not hold"
        ]
    );
}

#[test]
fn an_argo_cd_key_is_a_glob() {
    for (key, applies) in [
        ("example.com/{Cache,Database}", true),
        ("{example,other}.com/[CD]ata?ase", true),
        ("example.com/[!A-C]*", true),
        ("example.com/{Cache,Data}", false),
        ("example.com/[!D]*", false),
    ] {
        let folder = fleet(&["says: Degraded"], &[("cm.yaml", &in_block(key, ECHO))]);
        let found = verdicts(&folder, "cm.yaml");
        assert_eq!(found[0].starts_with("Failing by script"), applies, "{key}");
    }
    let folder = fleet(&["says: Degraded"], &[("cm.yaml", &in_block("a/{B", ECHO))]);
    describe(&folder, "cm.yaml")
        .exits(2)
        .says(r#"the key "a/{B" is a malformed glob"#);
}

#[test]
fn the_checks_that_we_print_load_too() {
    let head = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: routes}\n";
    let (argo, flux) = (run("manifests argocd").stdout, run("manifests flux").stdout);
    let folder = Folder::with(&[
        ("argo.yaml", &argo),
        ("flux.yaml", &format!("{head}{flux}")),
    ]);
    for file in ["argo.yaml", "flux.yaml"] {
        let mut command = crate::plugin();
        command.args("get httproutes --local -f examples/fleet/hub.yaml --member-file examples/fleet/members --rules".split(' '));
        let ran = Ran::of(command.arg(folder.0.path().join(file))).exits(0);
        ran.prints("catalog    Healthy   3/3")
            .prints("checkout   Failing   2/3");
    }
}

#[test]
fn what_does_not_compile_is_refused_with_its_file_and_line() {
    let broken = "local a = 1\n    return {status = = a}";
    let folded = "  - verdict: Healthy\n    when: has(status.a)\n  - verdict: Failing\n    when: >-\n      has(status.b) &&\n      status.b ==";
    #[rustfmt::skip]
    let cases = [
        ("r.yaml", rule("  - {verdict: Healthy}\n  - when: status.mode in Off or status.count < 1\n    verdict: Failing"), "r.yaml:8: spec.health[1].when: at 1:20 of the expression: "),
        ("r.yaml", rule(folded), "r.yaml:11: spec.health[1].when: at 1:29 of the expression: "),
        ("r.yaml", kustomization("    current: |\n      has(status.a) &&\n      status.a.startWith('x')"), "r.yaml:11: spec.healthCheckExprs[0].current: at 2:10 of the expression: there is no function startWith"),
        ("r.yaml", kustomization("    curent: 'true'"), r#"r.yaml:9: spec.healthCheckExprs[0].curent: unknown field `curent`; did you mean "current"?"#),
        ("r.yaml", split_key(broken), "r.yaml:8: rule example.com/Database: health.lua line 2: syntax error"),
        ("r.yaml", in_block("*/*", &broken.replace("    ", "        ")), "r.yaml:10: rule */*: health.lua line 2: syntax error"),
        ("r.yaml", config_map(""), "r.yaml:2: the ConfigMap has no health script"),
        ("r.yaml", config_map("  resource.customizations: '[a]'"), "r.yaml:6: in resource.customizations: expected a map"),
        ("r/example.com/Database/health.lua", broken.to_owned(), "health.lua:2: rule example.com/Database: health.lua line 2: syntax error"),
    ];
    for (file, text, error) in cases {
        let rules = file.split('/').next().unwrap();
        let ran = describe(&fleet(&["size: 1"], &[(file, &text)]), rules)
            .exits(2)
            .says(error);
        assert_eq!(ran.stdout, "");
    }
}

#[test]
fn a_check_that_fails_on_one_copy_makes_that_member_unknown_by_name() {
    let in_cel = rule("  - {when: \"status.says == 'Healthy'\", verdict: Healthy}");
    for (text, code, cause) in [
        (in_cel, 0, "a health check failed: there is no field says"),
        (
            split_key(ECHO),
            3,
            "rule example.com/Database: health.lua line 1: attempt to concatenate field 'says' (a nil value)",
        ),
        (
            split_key("while not obj.status.says do end return {status = 'Healthy'}"),
            3,
            "rule example.com/Database: health.lua line 1: the script used more than 1s of CPU time",
        ),
    ] {
        let folder = fleet(&["says: Healthy", "size: 1"], &[("r.yaml", &text)]);
        let ran = folder
            .run("aggregate --local -f hub.json --member-file members -o json --rules r.yaml");
        let ready = &ran.exits(code).json()["items"][0]["status"]["conditions"][0];
        let expected = [
            json!("Unknown"),
            json!(format!("1/2 clusters; edge-2: {cause}")),
        ];
        assert_eq!([&ready["status"], &ready["message"]], expected.each_ref());
    }
}

#[test]
fn a_deployment_carries_a_folder_of_scripts_as_one_config_map() {
    let folder = fleet(&["says: Degraded"], &[("argo/_.com/_/health.lua", ECHO)]);
    let printed = folder
        .run("manifests deploy databases --members edge --rules argo")
        .exits(0)
        .stdout;
    let objects = printed.split("\n---\n").map(crate::common::yaml);
    let rules = objects
        .into_iter()
        .find_map(|it| it["data"]["rules.json"].as_str().map(str::to_owned));
    let shipped = fleet(&["says: Degraded"], &[("rules.json", &rules.unwrap())]);
    assert_eq!(
        verdicts(&shipped, "rules.json"),
        ["Failing by script: it says Degraded"]
    );
}
