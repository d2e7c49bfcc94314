//! Hooks count when they fail, and do not block when they are rightly absent.

use std::{fs, process::Command};

use serde_json::Value;

use super::{Site, workload};
use crate::common::{Ran, yaml};

/// A Job with these YAML fields as its metadata.
fn job(metadata: &str, tag: &str) -> Value {
    let mut job = yaml(&workload("Job", tag, "", "backoffLimit: 0"));
    job["metadata"] = yaml(&format!("{{{metadata}}}"));
    job["spec"]["template"]["metadata"]["labels"]["app"] = "hook".into();
    job
}

#[test]
fn a_charts_hooks_block_only_when_one_has_failed() {
    let site = Site::new();
    let chart = site.folder.path().join("chart");
    fs::create_dir_all(chart.join("templates")).unwrap();
    fs::write(
        chart.join("Chart.yaml"),
        "{apiVersion: v2, name: shop, version: 1.0.0}",
    )
    .unwrap();
    let helm = |arguments| Ran::of(&mut site.within(Command::new("helm"), arguments));
    let release = |tag: &str, migration: &str, helm_exits| {
        let hooks = [
            job("name: seed, annotations: {helm.sh/hook: post-install}", tag),
            job(
                "name: migrate, annotations: {helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: hook-succeeded}",
                migration,
            ),
        ];
        let hooks = String::from_iter(hooks.map(|it| format!("---\n{it}\n")));
        fs::write(
            chart.join("templates/all.yaml"),
            workload("Deployment", tag, "", "") + &hooks,
        )
        .unwrap();
        fs::write(
            chart.with_file_name("release.yaml"),
            helm("template shop chart").exits(0).stdout,
        )
        .unwrap();
        helm("upgrade --install shop chart").exits(helm_exits);
        site.run("wait -f release.yaml --no-hub --members edge --fail-fast --timeout 2m")
    };
    release("1", "1", 0).exits(0);
    release("2", "2", 0).exits(0);
    release("2", "crash", 1)
        .exits(1)
        .says("stopped because")
        .says("job.batch/migrate on edge: ");
}

#[test]
fn an_argo_cd_hook_with_a_generated_name_is_judged_by_its_latest_run() {
    let site = Site::new();
    let hook = |tag| {
        job(
            "generateName: migrate-, annotations: {argocd.argoproj.io/hook: PreSync}",
            tag,
        )
    };
    let shop = workload("Deployment", "1", "", "");
    site.install(&shop);
    let wait = |tag| {
        fs::write(
            site.folder.path().join("release.yaml"),
            format!("{shop}---\n{}", hook(tag)),
        )
        .unwrap();
        site.run("wait -f release.yaml --no-hub --members edge --fail-fast --timeout 2m")
    };
    wait("1").exits(0);
    for (tag, code) in [("crash", 1), ("2", 0)] {
        // A server's times are whole seconds.
        std::thread::sleep(std::time::Duration::from_secs(1));
        let jobs = format!("/apis/batch/v1/namespaces/{}/jobs", site.namespace);
        super::client()
            .request(http::Method::POST, &jobs, Some(&hook(tag)))
            .unwrap();
        wait(tag).exits(code);
    }
}
