//! No secret, and no command to a CI runner, reaches any output of any command.

use statusagg_conformance::config::HEADER;

use crate::common::{Folder, Ran};
use crate::{FLEET, command_on_shared, names_in_state};

const SETUP: &str =
    r#"echo "::add-mask::x ##[group] https://me:MARK-setup@example.com"; cat "$KUBECONFIG""#;

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("canary.yaml", include_str!("data/canary.yaml"));
    folder.script("setup", SETUP);
    folder.script("broken", &format!("{SETUP}; false"));
    folder
}

/// Both streams, and every file below `out`.
fn everything(folder: &Folder, ran: &Ran) -> String {
    let files = walkdir::WalkDir::new(folder.path().join("out")).into_iter();
    let saved = files.filter_map(|entry| std::fs::read_to_string(entry.ok()?.path()).ok());
    saved.fold(format!("{}\n{}", ran.stdout, ran.stderr), |all, text| {
        all + "\n" + &text
    })
}

#[track_caller]
fn assert_lacks(all: &str, marks: &[&str]) {
    // The last is "MARK-secret" in base64.
    let always = [
        "##[",
        "##vso[",
        FLEET.clusters()[0].token(),
        "TUFSSy1zZWNyZXQ",
    ];
    for line in all.lines() {
        let leaks = marks.iter().chain(&always).any(|mark| line.contains(mark));
        assert!(!leaks && !line.trim_start().starts_with("::"), "{line}");
    }
}

/// The flags for every kind of file that a run can write.
fn outputs() -> String {
    let reports =
        ["text", "json", "junit", "markdown"].map(|name| format!("--report {name}=out/{name}"));
    format!("--timeout 0s --artifacts out/saved {}", reports.join(" "))
}

fn run(folder: &Folder, args: &str) -> Ran {
    let args = format!("canary.yaml {} {args}", outputs());
    Ran::of(&mut command_on_shared(folder, &args)).exits(1)
}

#[test]
fn no_report_of_a_run_holds_a_mark() {
    let folder = folder();
    let ran = run(&folder, "--setup setup -o json")
        .says("data.key: it has another value, which is hidden")
        .says("https://(hidden)@example.com");
    assert_eq!(names_in_state(&ran, "fail").len(), 10, "{}", ran.stderr);
    assert_eq!(names_in_state(&ran, "error"), ["refusal"]);
    assert!(
        folder
            .read("out/saved/secret/hub.yaml")
            .contains("image: shop:1")
    );
    assert_lacks(&everything(&folder, &ran), &["MARK"]);
    for format in ["text", "junit", "markdown"] {
        for args in ["--setup setup -l test=status", "--setup broken"] {
            let ran = run(&folder, &format!("{args} -o {format}"));
            assert_lacks(&everything(&folder, &ran), &["MARK"]);
        }
    }
}

#[test]
fn show_values_shows_all_but_secrets_and_credentials() {
    let folder = folder();
    let ran = run(&folder, "--setup setup --show-values")
        .says("MARK-variable")
        .says("MARK-custom");
    let marks = ["MARK-secret", "MARK-expected", "MARK-url", "MARK-setup"];
    assert_lacks(&everything(&folder, &ran), &marks);
}

/// The operator repeats the sample's values in its output and in a Warning event.
#[test]
fn no_explanation_of_a_failure_and_no_recorded_reason_holds_a_mark() {
    let folder = folder();
    let canary = folder.read("canary.yaml");
    let scenario = statusagg_conformance::input::items(&canary).unwrap();
    let objects = &scenario[0]["spec"]["steps"][0]["apply"]["objects"];
    folder.write("sample.json", objects.to_string());
    folder.write("cases.yaml", include_str!("data/explained.yaml"));
    let marks =
        "MARK-secret MARK-configmap MARK-annotation MARK-variable MARK-argument MARK-custom";
    folder.script(
        "operator",
        &format!("{SETUP}; echo seen {marks}; touch started; exec sleep 600"),
    );
    folder.write(
        "out/config.yaml",
        format!("{HEADER}scenarios: [../cases.yaml]\nstart: cd .. && ./operator\nsamples: [{{name: app, file: ../sample.json}}]\n"),
    );
    for (args, code) in [("", 1), ("--record-known-failures", 0)] {
        let args = format!("--config out/config.yaml {} {args}", outputs());
        let ran = Ran::of(&mut command_on_shared(&folder, &args)).exits(code);
        assert_lacks(&everything(&folder, &ran), &["MARK"]);
        if code == 1 {
            ran.says(r#"expected "True", found "False" (Refused: "no access with (hidden)")"#)
                .says("Warning events on hub:\n  pod/app: BackOff: tried (hidden) and (hidden)\n")
                .says("Pods that are not ready on hub:\n  pod/app: Refused: no access with (hidden)\n")
                .says("Note: pod/app cannot become ready, as the cluster has no nodes. --workloads");
        }
    }
    assert!(
        folder
            .read("out/saved/start.log")
            .contains("seen (hidden) (hidden)")
    );
    assert!(
        folder
            .read("out/config.yaml")
            .contains("no access with (hidden)")
    );
}

#[test]
fn no_other_command_prints_a_mark() {
    let folder = folder();
    folder.write("kubeconfig", std::fs::read(FLEET.kubeconfig()).unwrap());
    for (args, code) in [
        ("scorecard canary.yaml --context shared --timeout 0s", 1),
        (
            "up --provider existing --cluster hub=shared --setup broken -- true",
            1,
        ),
        ("validate canary.yaml", 0),
        ("list canary.yaml", 0),
    ] {
        assert_lacks(
            &everything(&folder, &folder.run(args).exits(code)),
            &["MARK"],
        );
    }
}
