//! Input that is valid, but probably not what the user meant.

use std::collections::BTreeSet;

use crate::scenario::{Binding, Scenario};
use crate::suggest;

/// A warning for each `--set` name that no selected scenario knows.
pub fn unknown_variables(binding: &Binding, scenarios: &[Scenario]) -> Vec<String> {
    let known = known_variables(scenarios);
    let unknown = binding
        .set
        .keys()
        .filter(|name| !known.contains(name.as_str()));
    unknown
        .map(|name| match suggest::nearest(name, known.iter().copied()) {
            Some(nearest) => format!(
                "--set {name}: no selected scenario has this variable; the nearest is `{nearest}`"
            ),
            None => format!("--set {name}: the selected scenarios have no variables"),
        })
        .collect()
}

/// A `--set` name that was meant for a variable which is now unset, so that its scenarios are left out.
pub fn misspelt_variable(binding: &Binding, scenarios: &[Scenario]) -> Option<String> {
    let known = known_variables(scenarios);
    let unset = || {
        known
            .iter()
            .filter(|name| !binding.set.contains_key(**name))
    };
    let mut unknown = binding
        .set
        .keys()
        .filter(|name| !known.contains(name.as_str()));
    unknown.find_map(|name| {
        let meant = unset().find(|it| suggest::is_near(name, it))?;
        Some(format!(
            "--set {name}: no such variable; did you mean `{meant}`?"
        ))
    })
}

fn known_variables(scenarios: &[Scenario]) -> BTreeSet<&str> {
    let all = scenarios.iter().flat_map(|it| &it.known_variables);
    all.map(String::as_str)
        .filter(|name| *name != "namespace")
        .collect()
}

/// A controller has many features that no scenario needs, so only a likely misspelling gets a warning.
pub fn misspelt_features(features: &[String], scenarios: &[Scenario]) -> Vec<String> {
    let needed = scenarios
        .iter()
        .flat_map(|scenario| &scenario.title.features);
    let known: BTreeSet<_> = needed.map(|name| name.trim_start_matches('!')).collect();
    let warning = |name: &String| {
        let nearest = suggest::nearest(name, known.iter().copied())?;
        (nearest != name && suggest::distance(name, nearest) <= 1)
            .then(|| format!("--features {name}: did you mean `{nearest}`?"))
    };
    features.iter().filter_map(warning).collect()
}
