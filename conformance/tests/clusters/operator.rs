//! The suite `operator`, against a played operator with and without bugs.

use serde_json::json;

use crate::common::{Folder, Ran};
use crate::played_operator::{Operator, RESTART};
use crate::{command_on_shared, names_in_state, shared};

const EVERY_VARIABLE: &str = r#"--set edit={"spec":{"size":2}} --set ready=Ready --set dependency=secret/key
    --set reflects=status.size=spec.size --set observedGeneration=required"#;

/// The sample names a namespace that does not exist, as real ones do.
fn run(operator: Operator, args: &str) -> Ran {
    run_with_finalizers(operator, args, &[])
}

fn run_with_finalizers(operator: Operator, args: &str, finalizers: &[&str]) -> Ran {
    let folder = Folder::new();
    let mut widget = operator.widget();
    widget["metadata"]["namespace"] = json!("widget-system");
    widget["spec"]["secret"] = json!("key");
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "key", "namespace": "widget-system", "finalizers": finalizers}});
    folder.write("sample.json", json!([secret, widget]).to_string());
    let mut command = command_on_shared(
        &folder,
        &format!("--suite operator --set cr=sample.json -o json --jobs 16 {args}"),
    );
    if args.contains(EVERY_VARIABLE) {
        command.args(["--set", &format!("restart={RESTART}")]);
    }
    operator.during(shared(), folder.path(), || Ran::of(&mut command))
}

#[test]
fn correct_operators_pass_every_scenario() {
    for operator in [Operator::Sound, Operator::SoundInTwoSteps] {
        let ran = run(
            operator,
            &format!("{EVERY_VARIABLE} --set settle=1s --timeout 3m"),
        )
        .exits(0);
        assert_eq!(names_in_state(&ran, "pass").len(), 17, "{}", ran.stderr);
    }
}

#[test]
fn a_scenario_that_lacks_its_variable_is_not_applicable() {
    let ran = run(Operator::Sound, "--set settle=1s --timeout 3m")
        .exits(0)
        .says("skip   operator/operator-becomes-ready: not applicable: it needs a value such as --set ready=Ready\n")
        .says("skip   operator/operator-follows-an-edit: not applicable: it needs --set edit=PATCH");
    let passed = names_in_state(&ran, "pass");
    assert!(passed.contains(&"operator-writes-status".to_owned()));
    for name in [
        "follows-an-edit",
        "keeps-transition-times",
        "keeps-its-conditions",
        "keeps-status",
        "survives-conflicts",
        "becomes-ready",
        "follows-its-dependency",
        "survives-a-restart",
        "sets-observed-generation",
        "stamps-only-finished-work",
    ] {
        assert!(!passed.contains(&format!("operator-{name}")), "{name}");
    }
}

#[test]
fn a_status_that_nothing_changes_proves_nothing_about_an_edit_or_a_restart() {
    let args = r#"--set edit={"spec":{"size":2}} --set restart=true --set settle=1s --timeout 20s"#;
    let ran = run(Operator::WritesOnce, args).says(
        "not applicable: it needs an observedGeneration, or an edit that changes the status, to show that the operator has acted",
    );
    // These judge the status that it did write.
    let provable = [
        "writes-status",
        "lists-each-condition-once",
        "writes-valid-reasons",
        "rests-when-idle",
    ];
    for name in names_in_state(&ran, "pass") {
        assert!(provable.contains(&&name["operator-".len()..]), "{name}");
    }
}

#[test]
fn a_dependency_that_a_finalizer_holds_is_not_applicable() {
    let args = "--set ready=Ready --set dependency=secret/key --timeout 20s -l test=operator-follows-its-dependency";
    run_with_finalizers(Operator::Sound, args, &["example.com/hold"])
        .says("not applicable: it needs a dependency that goes when it is deleted")
        .says(r#"held by the finalizers ["example.com/hold"]"#)
        .says("0 passed, 0 failed, 0 with errors, 1 skipped");
}

#[test]
fn one_stale_condition_is_one_finding() {
    let args = r#"--set edit={"spec":{"size":2}} --set settle=1s --timeout 20s"#;
    run(Operator::StaleCondition, args)
        .exits(1)
        .says("the condition Ready is stale: it observed generation 1, and the object is at 2")
        .says("The same fails 8 more:\n  operator/")
        .says(" 1 finding,");
}

/// The bug, the scenario that is named for it, and what the report must say.
type Row = (Operator, &'static str, &'static str);

/// Each row has an operator of its own, and they run side by side.
fn assert_caught(flags: &str, rows: &[Row]) {
    std::thread::scope(|scope| {
        for (operator, name, saying) in rows {
            scope.spawn(move || {
                let ran = run(
                    *operator,
                    &format!("{EVERY_VARIABLE} {flags} -l test=operator-{name}"),
                )
                .says(saying);
                assert_eq!(
                    names_in_state(&ran, "fail"),
                    [format!("operator-{name}")],
                    "{operator:?}"
                );
            });
        }
    });
}

#[test]
fn each_bug_that_shows_in_a_version_fails_its_scenario() {
    use Operator::*;
    assert_caught(
        "--timeout 3m --set settle=2s",
        &[
            (
                ListsATypeTwice,
                "lists-each-condition-once",
                r#"status.conditions: the type "Ready" is listed twice"#,
            ),
            (
                InvalidReason,
                "writes-valid-reasons",
                r#""all good" is not a valid reason"#,
            ),
            (
                TimeAlwaysMoves,
                "keeps-transition-times",
                r#"while the status stayed "True""#,
            ),
            (
                TimeNeverMoves,
                "moves-transition-times",
                r#"while the status went from "Unknown" to "True""#,
            ),
            (
                RemovesOthersConditions,
                "keeps-other-writers-conditions",
                "conditions[example.com/Audited]: no such item",
            ),
            (
                ChangesOthersConditions,
                "keeps-other-writers-conditions",
                "conditions[example.com/Audited].observedGeneration: expected nothing",
            ),
            (
                ConditionsVanish,
                "keeps-its-conditions",
                "status.conditions[Ready]: it disappeared, and came back",
            ),
            (
                StampsEarly,
                "stamps-only-finished-work",
                "status.size: it is 1, and spec.size is \"(hidden)\", but the status said that generation 2 was done",
            ),
            (
                ForgetsOnRestart,
                "survives-a-restart",
                "status.id: it was lost",
            ),
        ],
    );
    assert_caught(
        "--timeout 3m --set settle=3m",
        &[
            (StatusVanishes, "keeps-status", "did not stay as expected"),
            (
                TimeNeverMoves,
                "dates-the-loss-of-its-dependency",
                r#"while the status went from "True" to "False""#,
            ),
        ],
    );
}

/// These fail by a timeout. On a busy machine an earlier step may be the one, so the step is not asserted.
#[test]
fn each_bug_that_leaves_something_undone_fails_its_scenario() {
    use Operator::*;
    let saying = "is not as expected";
    assert_caught(
        "--timeout 6s --set settle=3m",
        &[
            (
                NoStatus,
                "writes-status",
                "status: expected a status, found nothing",
            ),
            (ConflictsForEver, "survives-conflicts", saying),
            (NeverRests, "rests-when-idle", "widget/sample on hub "),
            (StaleStatus, "follows-an-edit", saying),
            (StaleCondition, "follows-an-edit", saying),
            (StaleNestedCondition, "follows-an-edit", saying),
            (NeverReady, "becomes-ready", saying),
            (IgnoresALostDependency, "follows-its-dependency", saying),
            (IgnoresAReturnedDependency, "follows-its-dependency", saying),
            (NoGeneration, "sets-observed-generation", saying),
        ],
    );
}
