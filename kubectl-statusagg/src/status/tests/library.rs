//! Every fixture of the library of rules gets the verdict that it states.

use serde::Deserialize;
use serde_json::{Value, json};

use super::fleet::*;
use crate::{
    api::{GroupKind, Object},
    rules::{API_VERSION, Rules, library},
    status::Verdict,
};

/// Each fixture as a fleet of one member, with its project and its verdict.
pub fn fixtures() -> Vec<(&'static str, Fleet, Verdict)> {
    let mut all = Vec::new();
    for project in library::projects() {
        for fixtures in project.fixtures() {
            for mut case in fixtures.cases {
                expand(&mut case);
                let mut fleet = Fleet::of(&fixtures.api_version, &fixtures.kind, "{}");
                fleet.hub["metadata"]["generation"] = Value::Null;
                for (name, value) in case["metadata"].as_object().into_iter().flatten() {
                    fleet.hub["metadata"][name] = value.clone();
                }
                fleet.hub["spec"] = case["spec"].take();
                let fleet = fleet.member("a", &case["status"].to_string());
                let verdict = Verdict::deserialize(&case["verdict"]).unwrap();
                all.push((project.name, fleet, verdict));
            }
        }
    }
    all
}

fn described(project: &str, fleet: &Fleet) -> String {
    let copy = &fleet.members[0].copies[0];
    format!(
        "{project}: {} {} {}",
        copy["kind"], copy["spec"], copy["status"]
    )
}

#[test]
fn every_fixture_gets_its_verdict_on_the_member_and_on_the_hub() {
    let mut wrong = Vec::new();
    for (project, fleet, verdict) in fixtures() {
        let member = fleet.assess().members.remove(0).judgement;
        let on_hub = fleet.clone().aggregated().verdict_on_the_hub();
        if [member.verdict, on_hub] != [verdict; 2] || member.reason == "CheckFailed" {
            let case = described(project, &fleet);
            wrong.push(format!(
                "{case}\n  expected {verdict}, got {} ({} {}), and {on_hub} on the hub",
                member.verdict, member.reason, member.message
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_member_that_is_not_healthy_shows_beside_one_that_is() {
    let all = fixtures();
    let mut wrong = Vec::new();
    for (project, fleet, verdict) in &all {
        let is_its_twin = |(_, other, verdict): &&(_, Fleet, _)| {
            other.hub == fleet.hub && *verdict == Verdict::Healthy
        };
        for (_, healthy, _) in all.iter().filter(is_its_twin) {
            let mut both = healthy.clone();
            both.members.push(Member {
                name: "b".into(),
                ..fleet.members[0].clone()
            });
            let (of_members, merged) = (both.verdict(), both.aggregated());
            let on_hub = merged.verdict_on_the_hub();
            // A CronJob's status has no conditions, so the hub's cannot tell all that the members' do.
            let is_vague = on_hub == Verdict::Unknown && merged.hub["kind"] == "CronJob";
            if of_members < *verdict || (on_hub != of_members && !is_vague) {
                let (case, status) = (described(project, fleet), &merged.hub["status"]);
                wrong.push(format!(
                    "{case}\n  {of_members}, and {on_hub} on the hub: {status}"
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_rule_is_valid_is_found_by_its_line_and_has_a_fixture() {
    let kinds = fixtures().into_iter();
    let kinds: Vec<GroupKind> = kinds
        .map(|(_, it, _)| Object::new(it.hub).group_kind())
        .collect();
    for project in library::projects() {
        assert!(
            !project.fixtures().is_empty(),
            "{} has no fixtures",
            project.name
        );
        assert_eq!(
            project.targets.len(),
            project.specs().len(),
            "{}: write each target as `- target: {{group: GROUP, kind: KIND}}`, alone on its line",
            project.name
        );
        for (index, target) in project.targets.iter().enumerate() {
            assert_eq!(project.rule(index).target, *target);
            assert!(
                kinds.iter().any(|kind| target.matches(kind)),
                "{target:?} has no fixture"
            );
            let spec = &project.specs()[index];
            let document = json!({"apiVersion": API_VERSION, "kind": "StatusRule", "metadata": {}, "spec": spec});
            Rules::default().add(&document).unwrap();
        }
    }
}
