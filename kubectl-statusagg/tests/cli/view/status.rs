//! `status`, on files.

use serde_json::{Value, json};

use super::Dumps;

/// An object whose condition Ready has this reason, and is True only for `Well`.
fn object(kind: &str, name: &str, reason: &str, owner: Option<(&str, &str)>) -> Value {
    let ready = json!({"type": "Ready", "status": if reason == "Well" { "True" } else { "False" }, "reason": reason, "message": "no"});
    let owners = owner.map(|(kind, name)| json!([{"apiVersion": "example.com/v1", "kind": kind, "name": name, "controller": true}]));
    json!({
        "apiVersion": "example.com/v1", "kind": kind,
        "metadata": {"namespace": "shop", "name": name, "ownerReferences": owners},
        "status": {"conditions": [ready]},
    })
}

fn status(objects: Vec<Value>) -> String {
    let dumps = Dumps::new(Vec::new(), [("edge-1", objects)]);
    dumps
        .0
        .run("status --member-file members -n shop")
        .exits(0)
        .stdout
}

#[test]
fn an_owner_stands_for_what_it_owns_and_hides_no_cause() {
    let objects = vec![
        object("Database", "orders", "PartFailed", None),
        object("Disk", "data", "DiskFailed", Some(("Database", "orders"))),
        object(
            "Login",
            "admin",
            "LoginFailed",
            Some(("Database", "orders")),
        ),
        object("Database", "users", "Well", None),
        object("Disk", "spare", "SpareFailed", Some(("Database", "users"))),
        object("Disk", "a", "LoopFailed", Some(("Disk", "b"))),
        object("Disk", "b", "LoopFailed", Some(("Disk", "a"))),
    ];
    assert_eq!(
        status(objects),
        "4 problems in 7 objects; healthy on 0 of 1 member
  edge-1  Failing  database/orders: disk/data: DiskFailed: no
  edge-1  Failing  database/orders: login/admin: LoginFailed: no
  edge-1  Failing  disk/a, disk/b: LoopFailed: no
  edge-1  Failing  disk/spare: SpareFailed: no
"
    );
}

#[test]
fn a_cronjobs_earlier_failure_is_over_once_a_run_has_succeeded() {
    let objects = |last_success: &str| {
        let owner = json!({"apiVersion": "batch/v1", "kind": "CronJob", "name": "report", "controller": true});
        vec![
            json!({"apiVersion": "batch/v1", "kind": "CronJob", "metadata": {"namespace": "shop", "name": "report"},
                "status": {"lastScheduleTime": "2026-01-02T00:00:00Z", "lastSuccessfulTime": last_success}}),
            json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"namespace": "shop", "name": "report-1", "ownerReferences": [owner]},
                "status": {"conditions": [{"type": "Failed", "status": "True", "reason": "DeadlineExceeded", "message": "too slow"}]}}),
        ]
    };
    assert_eq!(
        status(objects("2026-01-02T00:01:00Z")),
        "All is healthy: 2 objects on 1 member\n"
    );
    let failing = status(objects("2026-01-01T00:01:00Z"));
    assert!(failing.ends_with("member\n  edge-1  Failing  cronjob/report: job/report-1: JobFailed: DeadlineExceeded: too slow\n"), "{failing}");
}

#[test]
fn an_object_with_no_sign_of_health_is_neither_a_problem_nor_healthy() {
    let mut silent = object("Disk", "data", "Well", None);
    silent["status"] = json!({"colour": "blue"});
    assert_eq!(
        status(vec![silent]),
        "No problem found in what could be judged: 1 object on 1 member
No sign of health or failure in 1 object of disk.example.com; a rule can tell what to read.
"
    );
}

#[test]
fn members_and_objects_that_share_a_cause_share_a_line() {
    let dumps = Dumps::grid(40, 30, |member, _| {
        (member > 10).then(|| "no Service".to_owned())
    });
    let ran = dumps.run("status").exits(0);
    assert_eq!(ran.stdout.lines().count(), 2, "{ran:?}");
    ran.prints("1 problem in 30 objects; healthy on 10 of 40 members\n  edge-{11..40}  Failing  ")
        .prints(" and 28 more: ");
}

#[test]
fn a_clusters_text_stays_text_in_every_format() {
    for format in ["text", "json", "html", "markdown"] {
        let shown = Dumps::unruly()
            .run(&format!("status -o {format}"))
            .exits(0)
            .stdout;
        assert!(!shown.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{shown}");
    }
    let dumps = Dumps::grid(1, 1, |_, _| Some("`@all [a](b)".to_owned()));
    dumps
        .run("status -o markdown")
        .prints("- **Failing** on `edge-1`: `httproute/r1")
        .prints(": '@all [a](b)");
}

#[test]
fn an_object_that_one_member_lacks_is_a_fault_only_if_all_are_expected_to_have_it() {
    let [orders, users] = ["orders", "users"].map(|name| object("Database", name, "Well", None));
    let members = [
        ("edge-1", vec![orders.clone(), users]),
        ("edge-2", vec![orders]),
    ];
    let dumps = Dumps::new(Vec::new(), members);
    let run = |flags: &str| {
        dumps
            .0
            .run(&format!("status --member-file members {flags}"))
    };
    run("-n shop").prints("All is healthy: 2 objects on 2 members");
    run("-n shop --expect all").prints("edge-2  Missing  database/users");
}
