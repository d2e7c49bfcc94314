//! Our verdicts on the objects of Argo CD's health tests, against the labels of its contributors.

use std::{collections::BTreeMap, fs, path::Path};

use serde_json::{Value, json};

use crate::common::{Ran, plugin, upstream};

struct Case {
    name: String,
    set: String,
    label: String,
    /// The one member in `get -o json`.
    ours: Value,
}

impl Case {
    fn agrees(&self) -> bool {
        self.ours["verdict"]
            == match self.label.as_str() {
                "Healthy" => "Healthy",
                "Degraded" => "Failing",
                _ => "Unknown",
            }
    }

    fn print(&self) {
        let [verdict, message] = ["verdict", "message"].map(|it| self.ours[it].as_str().unwrap());
        let message = message.lines().next().unwrap_or_default();
        println!(
            "{}: {}, and we say {verdict}: {message:.120}",
            self.name, self.label
        );
    }
}

/// Judges each object by its own status.
fn judged(rules: Option<&Path>) -> Vec<Case> {
    let text = fs::read_to_string(upstream("argo-cd-health.json")).unwrap();
    let cases: Vec<Value> = serde_json::from_str(&text).unwrap();
    let objects = cases.iter().enumerate().map(|(index, case)| {
        let mut object = case["object"].clone();
        object["metadata"]["name"] = format!("case-{index}").into();
        object
    });
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("objects.json");
    fs::write(&file, json!(objects.collect::<Vec<_>>()).to_string()).unwrap();

    let mut command = plugin();
    command
        .args(["get", "--local", "-A", "-o", "json", "-f"])
        .arg(file);
    command.args(rules.iter().flat_map(|path| [Path::new("--rules"), path]));
    let output = Ran::of(&mut command).exits(0).json();
    let items = output["items"].as_array().unwrap().iter();
    let by_name: BTreeMap<_, _> = items.map(|it| (it["name"].as_str().unwrap(), it)).collect();
    let case = |(index, case): (usize, &Value)| {
        let [name, set, label] =
            ["case", "set", "label"].map(|it| case[it].as_str().unwrap().into());
        let ours = by_name[&*format!("case-{index}")]["members"][0].clone();
        Case {
            name,
            set,
            label,
            ours,
        }
    };
    cases.iter().enumerate().map(case).collect()
}

#[test]
#[ignore = "needs STATUSAGG_UPSTREAM"]
fn the_upstream_labels_are_met_with_no_script() {
    let cases = judged(None);
    cases
        .iter()
        .filter(|case| !case.agrees())
        .for_each(Case::print);
    for (set, most_falsely_healthy, healthy_percent, failing_percent) in
        [("popular", 0, 90, 85), ("other", 5, 70, 65)]
    {
        // How many of the cases with one of some labels get a verdict, and how many there are.
        let count = |labels: &[&str], verdict: &str| {
            let all = (cases.iter()).filter(|it| it.set == set && labels.contains(&&*it.label));
            (
                all.clone()
                    .filter(|it| it.ours["verdict"] == verdict)
                    .count(),
                all.count(),
            )
        };
        let falsely_healthy = count(&["Degraded", "Progressing"], "Healthy");
        let (healthy, failing) = (
            count(&["Healthy"], "Healthy"),
            count(&["Degraded"], "Failing"),
        );
        let falsely_failing = count(&["Healthy"], "Failing");
        println!(
            "{set}: falsely Healthy {falsely_healthy:?}, Healthy found {healthy:?}, Degraded found {failing:?}, Healthy called Failing {falsely_failing:?}"
        );
        assert!(
            falsely_healthy.1 > 100 && falsely_healthy.0 <= most_falsely_healthy,
            "{set}"
        );
        assert!(healthy.0 * 100 >= healthy.1 * healthy_percent, "{set}");
        assert!(failing.0 * 100 >= failing.1 * failing_percent, "{set}");
        assert!(falsely_failing.0 * 100 <= falsely_failing.1 * 4, "{set}");
    }
}

#[test]
#[ignore = "needs STATUSAGG_UPSTREAM, and a checkout of Argo CD v3.5.1 in STATUSAGG_ARGOCD_CHECKOUT"]
fn argo_cds_own_scripts_give_its_labels_unless_the_copy_is_not_current() {
    let checkout = std::env::var_os("STATUSAGG_ARGOCD_CHECKOUT").expect("the checkout is not set");
    let cases = judged(Some(&Path::new(&checkout).join("resource_customizations")));
    let differing: Vec<&Case> = cases.iter().filter(|case| !case.agrees()).collect();
    differing.iter().for_each(|case| case.print());
    println!("{} of {} agree", cases.len() - differing.len(), cases.len());
    for case in differing {
        let excuses = ["its status is about an older spec", "is being deleted"];
        assert!(
            excuses.iter().any(|why| case.ours["message"] == *why),
            "{}",
            case.name
        );
    }
    assert!(
        cases
            .iter()
            .all(|case| case.ours["reason"] != "ScriptFailed")
    );
}
