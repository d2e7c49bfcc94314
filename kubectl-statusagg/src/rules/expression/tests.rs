//! What expressions mean, and how they fail.

use serde_json::json;

use super::*;
use crate::{
    api::{KindSchema, Resource},
    rules::Rules,
};

fn holds(text: &str) -> Result<bool, String> {
    let object = Object::new(json!({
        "kind": "Database",
        "metadata": {"generation": 2},
        "spec": {"replicas": 3, "partition": 1, "paused": false, "size": "2Gi", "modes": ["Up"]},
        "status": {
            "ready": 2, "phase": "Up", "version": "1.2", "gone": null,
            "pods": [{"state": "Up"}, {"state": "Down"}],
            "long": "a".repeat(100_000),
            "many": Vec::from_iter(0..2000),
            "conditions": [{"type": "Ready", "status": "True"}],
        },
    }));
    let kind = Rules::default().kind(Resource::default(), KindSchema::default());
    let expression = Expression::of_rule(text).map_err(|error| error.to_string())?;
    expression.holds(&kind, &object)
}

#[test]
fn the_shorthand_keeps_its_meaning() {
    for (text, expected) in [
        ("status.ready < spec.replicas", true),
        ("status.ready < spec.replicas - spec.partition", false),
        ("status.ready < spec.replicas - spec.absent", true),
        ("status.ready < 4 - status.phase", true),
        ("status.ready >= 2 and status.phase == Up", true),
        ("status.ready > 2 and status.phase == Up", false),
        ("status.absent == 0 and status.absent < status.phase", true),
        ("status.absent > -1 and status.ready <= 2.5", true),
        ("status.absent < spec.replicas", true),
        ("status.phase < 5", false),
        ("status.phase != 5", true),
        ("status.ready < 18446744073709551615", true),
        (r#"status.version == "1.2""#, true),
        ("status.phase in Down, Up", true),
        ("status.phase in Down Up", true),
        ("status.phase in [Down,Gone]", false),
        ("status.pods[].state == Down", true),
        ("status.absent[].state", false),
        ("not spec.paused and status.pods", true),
        ("conditions.Ready.status == True", true),
        ("conditions.Synced.status != True", true),
    ] {
        assert_eq!(holds(text), Ok(expected), "{text}");
    }
}

#[test]
fn cel_reads_the_object() {
    for (text, expected) in [
        ("status.phase == 'Up'", true),
        ("status.phase in ['Down', 'Up']", true),
        (r#"status.phase in ["Not up", "Up"]"#, true),
        (r#"status.phase in ["Up"] && spec.paused"#, false),
        ("status.phase in spec.modes", true),
        ("status.ready + 1 == spec.replicas", true),
        ("status.?absent.orValue(0) < spec.replicas", true),
        ("status.?absent.deeper.orValue('') == ''", true),
        ("has(status.gone)", false),
        ("status.pods.exists(p, p.state == 'Down')", true),
        ("status.pods.filter(p,p.state=='Up').size()==1", true),
        ("status.pods.exists_one(status, status.state == 'Up')", true),
        ("conditions.?Ready.status.orValue('') == 'True'", true),
        ("'Ready' in conditions && !has(conditions.Synced)", true),
        ("kind == 'Database' && self.metadata.generation == 2", true),
        ("quantity(spec.size) > quantity('2000Mi')", true),
        ("status.version.matches('^1[.]')", true),
        ("status.version.split('.')[1] == '2'", true),
        ("sets.contains(['Up', 'Down'], spec.modes)", true),
        ("sets.contains(spec.modes, ['Up', 'Down'])", false),
        ("sets.intersects(spec.modes, ['Up', 'Down'])", true),
        ("sets.equivalent(spec.modes, ['Up', 'Down'])", false),
        ("sets.equivalent(spec.modes, ['Up', 'Up'])", true),
        ("type(status.ready) == int", true),
        ("optional.of(1).hasValue()", true),
    ] {
        assert_eq!(holds(text), Ok(expected), "{text}");
    }
}

#[test]
fn a_slip_is_refused_with_its_position() {
    let deep = format!("1{} > 0", " + 1".repeat(100));
    for (text, error) in [
        ("", "of the expression: "),
        ("status.a <", "at 1:11 of the expression: "),
        ("status.a = 1", "at 1:10 of the expression: "),
        (
            "has(status.a) &&\n  (1 +) > 2",
            "at 2:7 of the expression: ",
        ),
        (
            "phase == Up",
            "at 1:1 of the expression: there is no variable phase; quote",
        ),
        (
            "status.a < sepc.b",
            r#"at 1:12 of the expression: there is no variable sepc; did you mean "spec"?"#,
        ),
        (
            "status.a.startWith('x')",
            "at 1:10 of the expression: there is no function startWith",
        ),
        (
            "status.mode in Off or status.count < 1",
            "CEL writes and, or and not as &&, || and !",
        ),
        (&deep, "nested deeper than the limit of 48 levels"),
        (&"1".repeat(20_000), "longer than the limit of 16 KiB"),
    ] {
        let found = Expression::of_rule(text).unwrap_err().to_string();
        assert!(found.contains(error), "{text}: {found}");
    }
}

#[test]
fn the_deepest_expression_fits_the_stack() {
    let text = format!("status.phase{} == 'Up'", ".trim()".repeat(46));
    assert_eq!(holds(&text), Ok(true));
}

#[test]
fn a_failure_names_its_cause() {
    for (text, cause) in [
        ("status.absent == 'x'", "there is no field absent"),
        ("status.ready + 1", "it gives neither true nor false"),
    ] {
        assert_eq!(holds(text), Err(cause.to_owned()), "{text}");
    }
}

#[test]
fn neither_loops_nor_growth_pass_the_cost_limit() {
    let doubling = format!("size([status.phase]{}) > 0", ".map(s, s + s)".repeat(40));
    for text in [
        "status.many.exists(a, status.many.exists(b, status.many.exists(c, false))) || true",
        "status.many.all(a, a in status.many)",
        "status.many.all(a, 'x'.matches('x'))",
        "status.long.matches('(a{1,900}){1,90}b')",
        "status.long.matches('(a{1,90}){1,9}b')",
        "status.many.all(a, !matches('x', '(a{1,900}){1,9}b'))",
        "sets.contains(status.many, status.many)",
        &doubling,
    ] {
        let cause = "it costs more than the limit of 1000000";
        assert_eq!(holds(text), Err(cause.to_owned()), "{text}");
    }
    assert_eq!(holds("status.many.all(a, a >= 0)"), Ok(true));
    assert_eq!(holds("status.long.matches('^(a|b.*c)+$')"), Ok(true));
    assert_eq!(holds(r"matches(status.phase, '^\\w+$')"), Ok(true));
}
