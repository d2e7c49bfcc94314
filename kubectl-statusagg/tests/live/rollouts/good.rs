//! A good release is never stopped. `STATUSAGG_RELEASE_ROUNDS=5` runs each five times.

use std::{thread::sleep, time::Duration};

use super::{NEEDS_SECRET, Site, each, workload};
use crate::test_env::eventually;

const SECRET: &str =
    "---\n{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: a}}\n";
const BUDGET: &str = "---\n{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: shop}, spec: {minAvailable: 1, selector: {matchLabels: {app: shop}}}}\n";
const CLAIM: &str = "---\n{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}\n";
const BALANCER: &str = "---\n{apiVersion: v1, kind: Service, metadata: {name: shop}, spec: {type: LoadBalancer, selector: {app: shop}, ports: [{port: 80}]}}\n";
const QUOTA: &str = "---\n{apiVersion: v1, kind: ResourceQuota, metadata: {name: shop}, spec: {hard: {pods: 10}}}\n";

/// What is there when the gate starts.
enum Before {
    Nothing,
    Live(String),
    /// It never becomes healthy; the gate starts once `get` prints these words.
    Broken(String, &'static str),
}

struct Release {
    before: Before,
    manifests: String,
    /// Applied 20 s later, and not part of what the gate is given.
    late: &'static str,
}

fn releases() -> Vec<(String, Release)> {
    use Before::{Broken, Live, Nothing};
    let deployment = |tag, spec| workload("Deployment", tag, "", spec);
    let set = |kind, tag, spec| workload(kind, tag, "", spec);
    let (two, recreate) = ("replicas: 2", "replicas: 2, strategy: {type: Recreate}");
    let given_up = "replicas: 2, progressDeadlineSeconds: 2";
    let mounts =
        "template: {spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}}";
    let needs_secret = workload("Deployment", "1", NEEDS_SECRET, "");
    let mut releases = Vec::from_iter(
        [
            (
                "a first install",
                Nothing,
                deployment("1", two) + BALANCER + QUOTA,
            ),
            (
                "a rolling update",
                Live(deployment("1", two)),
                deployment("2", two),
            ),
            (
                "Recreate",
                Live(deployment("1", recreate)),
                deployment("slow-start-5s", recreate),
            ),
            (
                "a scale-up",
                Live(deployment("slow-start-5s", two)),
                deployment("slow-start-5s", "replicas: 3"),
            ),
            (
                "a scale to zero",
                Live(deployment("1", two) + BUDGET),
                deployment("1", "replicas: 0") + BUDGET,
            ),
            (
                "a rollback of a bad image",
                Broken(deployment("bad-image", given_up), "Failing"),
                deployment("slow-start-5s", two),
            ),
            (
                "a fix of a crash loop",
                Broken(deployment("crash", two), "CrashLoopBackOff"),
                deployment("slow-start-5s", two),
            ),
            ("a slow start", Nothing, deployment("slow-start-20s", "")),
            (
                "a first install with a budget",
                Nothing,
                deployment("slow-start-5s", two) + BUDGET,
            ),
            (
                "a Secret that comes last",
                Nothing,
                needs_secret.clone() + SECRET,
            ),
            (
                "a Secret that mends a pod",
                Broken(needs_secret.clone(), "not found"),
                needs_secret.clone() + SECRET,
            ),
            (
                "a claim that a pod uses",
                Nothing,
                deployment("1", mounts) + CLAIM,
            ),
            ("a claim that no pod uses", Nothing, CLAIM.to_owned()),
            (
                "a first StatefulSet",
                Nothing,
                set("StatefulSet", "slow-start-5s", two),
            ),
            (
                "an update of a StatefulSet",
                Live(set("StatefulSet", "1", two)),
                set("StatefulSet", "2", two),
            ),
            (
                "an update of a DaemonSet",
                Live(set("DaemonSet", "1", "")),
                set("DaemonSet", "slow-start-5s", ""),
            ),
            ("a Job", Nothing, set("Job", "slow-start-5s", "")),
        ]
        .map(|(name, before, manifests)| {
            (
                name.to_owned(),
                Release {
                    before,
                    manifests,
                    late: "",
                },
            )
        }),
    );
    let late = Release {
        before: Nothing,
        manifests: needs_secret,
        late: SECRET,
    };
    releases.push(("a Secret that arrives after 20 s".to_owned(), late));
    releases
}

#[test]
fn no_good_release_is_stopped() {
    let rounds = std::env::var("STATUSAGG_RELEASE_ROUNDS").map_or(1, |it| it.parse().unwrap());
    for round in 0..rounds {
        each(
            releases(),
            |site,
             Release {
                 before,
                 manifests,
                 late,
             }| {
                match before {
                    Before::Nothing => {}
                    Before::Live(manifests) => site.install(&manifests),
                    Before::Broken(manifests, words) => {
                        site.apply(&manifests);
                        eventually(|| site.run("get deploy/shop").stdout.contains(words), true);
                    }
                }
                let gate = site.gate(&manifests, ["--no-hub --members edge", ""][round % 2]);
                site.apply(&manifests);
                if !late.is_empty() {
                    sleep(Duration::from_secs(20));
                    site.apply(late);
                }
                gate.finish_within(240).exits(0);
            },
        );
    }
}

#[test]
fn a_release_may_bring_its_own_crd() {
    let crd = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: menus.example.com}, spec: {
      group: example.com, scope: Namespaced, names: {plural: menus, kind: Menu},
      versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object}}}}}]}}";
    let menu = "{apiVersion: example.com/v1, kind: Menu, metadata: {name: lunch}, spec: {}}";
    let site = Site::new();
    let gate = site.gate(&format!("{crd}\n---\n{menu}"), "--no-hub --members edge");
    site.apply(crd);
    statusagg_conformance::crds::await_served(super::client(), [&crate::common::yaml(crd)])
        .unwrap();
    site.apply(menu);
    gate.finish()
        .exits(0)
        .prints("menu.example.com/lunch condition met");
}

#[test]
fn a_failed_run_of_a_cronjob_does_not_block_the_release_that_mends_it() {
    let cron_job = |tag: &str| {
        format!(
            "{{apiVersion: batch/v1, kind: CronJob, metadata: {{name: report}}, spec: {{schedule: '* * * * *', jobTemplate: {{spec: {{
              backoffLimit: 0, template: {{spec: {{restartPolicy: Never, containers: [{{name: app, image: 'report:{tag}'}}]}}}}}}}}}}}}"
        )
    };
    let site = Site::new();
    site.apply(&cron_job("crash"));
    eventually(
        || site.get("cronjob/report")["status"]["lastScheduleTime"].is_string(),
        true,
    );
    eventually(
        || {
            site.run("get cronjob/report")
                .stdout
                .contains("LastRunFailed")
        },
        true,
    );
    // A server's times are whole seconds.
    sleep(Duration::from_secs(1));
    site.apply(&cron_job("2").replace("* * * * *", "@yearly"));
    site.run("wait cronjob/report --timeout 0").exits(0);
}
