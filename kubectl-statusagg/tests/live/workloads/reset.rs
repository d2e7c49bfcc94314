//! `reset` on each of Kubernetes' own kinds.

use serde_json::{Value, json};

use super::{Workload, every_kind, run_on_all};
use crate::{aggregate::race, common::yaml, test_env::TestEnv};

const OTHER: &str = "someone-else";

impl Workload {
    /// Adds another writer's part to the hub's status, and returns its field.
    fn write_as_another(&self, env: &TestEnv) -> &'static str {
        let (field, value) = match self.kind().as_str() {
            "cronjob" => ("active", json!([{"kind": "Job", "name": "by-hand"}])),
            "persistentvolume" => ("reason", json!("ByHand")),
            "ingress" => ("loadBalancer", json!({"ingress": [{"ip": "192.0.2.77"}]})),
            _ => ("conditions", their_condition()),
        };
        let status_for = |object: &Value| {
            let mut status = object["status"].clone();
            match status[field].as_array_mut() {
                Some(list) if field == "conditions" => list.push(value.clone()),
                _ if field == "conditions" => status[field] = json!([value]),
                _ => status[field] = value.clone(),
            }
            status
        };
        let on_hub = env.object("hub", &self.reference(env));
        on_hub.update_status(OTHER, status_for).unwrap();
        field
    }

    /// The hub's status, less what the server itself changes.
    fn on_hub(&self, env: &TestEnv) -> Value {
        let mut status = env.status(&self.reference(env));
        (status.as_object_mut().unwrap()).remove("lastPhaseTransitionTime");
        status
    }

    /// What the server lets nobody remove, once this kind has been merged.
    fn permanent(&self) -> &'static [&'static str] {
        match self.kind().as_str() {
            "job" => &["completionTime", "failed", "startTime", "succeeded"],
            "pod" => &["observedGeneration"],
            _ => &[],
        }
    }
}

fn their_condition() -> Value {
    yaml(
        "{type: example.com/Billed, status: 'True', reason: Paid, message: mine, lastTransitionTime: '2024-05-01T10:00:00Z'}",
    )
}

fn reset(env: &TestEnv, all: &[Workload], flags: &str) -> crate::common::Ran {
    let references: Vec<String> = all.iter().map(|w| w.reference(env)).collect();
    env.run(&format!("reset {} {flags}", references.join(" ")))
}

#[test]
fn reset_gives_every_kind_the_status_that_it_was_created_with() {
    let (env, all) = every_kind(|workload| Some(&workload.failing));
    let created: Vec<Value> = all.iter().map(|w| w.on_hub(&env)).collect();
    run_on_all(&env, &all, "aggregate").exits(0);
    let statuses = || -> Vec<Value> { all.iter().map(|w| w.on_hub(&env)).collect() };
    let merged = statuses();

    let name = &env.namespace;
    let errors = format!(
        "error: job.batch/{name}: the API server allows no removal of status.conditions[Failed], \
         status.conditions[FailureTarget], status.failed, status.startTime, status.succeeded\n"
    );
    reset(&env, &all, "--diff").exits(1).says(&errors);
    for dry_run in ["--dry-run", "--dry-run=server"] {
        reset(&env, &all, dry_run).exits(3).says(&errors);
    }
    assert_eq!(statuses(), merged);

    let ran = reset(&env, &all, "").exits(3).says(&errors);
    assert_eq!(ran.stdout.lines().count(), 13, "{ran:?}");
    for ((workload, mut expected), merged) in all.iter().zip(created).zip(&merged) {
        for field in workload.permanent() {
            if !merged[field].is_null() {
                expected[field] = merged[field].clone();
                assert!(ran.stderr.contains(&format!("status.{field}")), "{ran:?}");
            }
        }
        let mut status = workload.on_hub(&env);
        if workload.kind() == "job" {
            let ends = status
                .as_object_mut()
                .unwrap()
                .remove("conditions")
                .unwrap();
            let types = ends.as_array().unwrap().iter().map(|it| &it["type"]);
            assert_eq!(types.collect::<Vec<_>>(), ["Failed", "FailureTarget"]);
        }
        assert_eq!(status, expected, "{}", workload.kind());
    }

    let again = reset(&env, &all, "").exits(3);
    assert_eq!(
        (again.stdout.matches(" unchanged\n").count(), &again.stderr),
        (13, &errors)
    );
    assert_eq!(reset(&env, &all, "--diff").stdout, "");
}

#[test]
fn reset_keeps_what_another_writer_adds_between_its_read_and_its_write() {
    let (env, all) = every_kind(|workload| Some(&workload.failing));
    let created: Vec<Value> = all.iter().map(|w| w.on_hub(&env)).collect();
    run_on_all(&env, &all, "aggregate").exits(0);

    for (workload, mut expected) in all.iter().zip(created) {
        let on_hub = env.object("hub", &workload.reference(&env));
        let label = json!({"metadata": {"labels": {"test": env.namespace}}});
        on_hub.patch(&label).unwrap();
        let plural = &on_hub.resource().plural;
        let (mut field, mut theirs) = ("", Value::Null);
        let rival = || {
            field = workload.write_as_another(&env);
            theirs = workload.on_hub(&env);
        };
        let arguments = format!("reset {plural} -l test={}", env.namespace);
        let ran = race::run(&env, &arguments, plural, rival);

        let mut permanent = workload.permanent().to_vec();
        permanent.retain(|field| !theirs[field].is_null());
        ran.exits(if permanent.is_empty() { 0 } else { 3 });
        for field in permanent.into_iter().chain([field]) {
            expected[field] = theirs[field].clone();
        }
        if let Some(conditions) = expected.get_mut("conditions").and_then(Value::as_array_mut) {
            let stays = ["example.com/Billed", "Failed", "FailureTarget"];
            conditions.retain(|it| stays.contains(&it["type"].as_str().unwrap()));
        }
        assert_eq!(workload.on_hub(&env), expected, "{}", workload.kind());
    }
}

/// CI runs this on 1.30 too, which lets all of it go.
#[test]
fn reset_takes_what_it_can_of_a_running_job_on_a_hub_of_any_version() {
    let (env, job) = (TestEnv::new(), Workload::of("job"));
    job.create(&env, &crate::test_env::EVERYWHERE);
    let running = json!({"startTime": "2026-01-01T00:00:00Z", "active": 1});
    job.report(&env, "edge-1", &running);
    assert_eq!(job.merged(&env)["active"], 1);

    let ran = env.run("reset jobs").prints(" updated");
    let version = yaml(&env.client("hub").get_text("/version").unwrap());
    if version["minor"].as_str().unwrap() < "32" {
        ran.exits(0);
        assert_eq!(job.on_hub(&env), json!({}));
    } else {
        ran.exits(3).says("allows no removal of status.startTime\n");
        assert_eq!(
            job.on_hub(&env),
            json!({"startTime": "2026-01-01T00:00:00Z"})
        );
    }
}
