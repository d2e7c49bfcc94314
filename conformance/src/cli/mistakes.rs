//! Mistakes in variables and features. Each is one error, before any cluster starts.

use std::collections::BTreeSet;

use serde_json::Value;

use super::plan::Plan;
use super::values::{Mistake, patch};
use super::{Error, note};
use crate::config::sample::reference;
use crate::crds::{Crds, schema};
use crate::matcher::Readiness;
use crate::matcher::history::FieldPair;
use crate::scenario::{self, CR, Scenario, Source};
use crate::suggest;

/// Checks all that takes the scenarios or the CRDs to check. What may be meant gets a warning.
pub fn check(
    plan: &Plan,
    scenarios: &[Scenario],
    crds: &Crds,
    features: &[String],
) -> Result<(), Error> {
    in_names(plan, scenarios)?;
    in_features(plan, scenarios, features)?;
    for scenario in scenarios {
        in_sample(scenario, crds).map_err(|(variable, problem)| {
            plan.blame(scenario.title.sample(), variable, &problem)
        })?;
    }
    Ok(())
}

fn in_names(plan: &Plan, scenarios: &[Scenario]) -> Result<(), Error> {
    let used = scenarios.iter().flat_map(|it| &it.known_variables);
    let mut known: BTreeSet<_> = used
        .chain(&plan.known_variables)
        .map(String::as_str)
        .collect();
    known.remove("namespace");
    let config = plan.config;
    let of_samples = config.samples.iter().flat_map(|sample| {
        sample
            .set
            .keys()
            .map(|name| (Some(sample.name.as_str()), name))
    });
    let shared = plan.flags.keys().chain(config.set.keys());
    let given: Vec<_> = shared.map(|name| (None, name)).chain(of_samples).collect();
    for (sample, name) in given
        .iter()
        .filter(|(_, name)| !known.contains(name.as_str()))
    {
        let mut unset = known
            .iter()
            .filter(|it| given.iter().all(|(_, name)| name != *it));
        let nearest = suggest::nearest(name, known.iter().copied());
        if let Some(meant) = unset.find(|it| suggest::is_near(name, it)) {
            return Err(plan.blame(
                *sample,
                name,
                &format!("no such variable; did you mean `{meant}`?"),
            ));
        }
        let problem = match nearest {
            Some(nearest) => {
                format!("no selected scenario has this variable; the nearest is `{nearest}`")
            }
            None => "the selected scenarios have no variables".to_owned(),
        };
        let error = plan.blame(*sample, name, &problem);
        // A file of a scenario that flags have left out may use it.
        match error {
            Error::BadInput(_) => note(format!("warning: {error}")),
            _ if plan.is_narrowed => {}
            _ => return Err(error),
        }
    }
    Ok(())
}

/// A controller has many features that no scenario needs, so only a likely misspelling is an error.
fn in_features(plan: &Plan, scenarios: &[Scenario], features: &[String]) -> Result<(), Error> {
    let own = scenarios.iter().filter(|it| !it.title.is_built_in());
    let own: Vec<_> = own
        .flat_map(|it| it.title.features.iter().map(move |name| (it, name)))
        .collect();
    if own.is_empty() && features.is_empty() {
        return Ok(());
    }
    let suite = scenario::find_in(&[Source::BuiltIn("controller".into())]);
    let needed = suite.iter().flatten().flat_map(|it| &it.title.features);
    let known: BTreeSet<_> = needed.map(|name| name.trim_start_matches('!')).collect();
    let problem = |name: &str| {
        let name = name.trim_start_matches('!');
        let nearest = suggest::nearest(name, known.iter().copied())?;
        (nearest != name && suggest::distance(name, nearest) <= 1)
            .then(|| format!("unknown feature `{name}`; did you mean `{nearest}`?"))
    };
    for (index, name) in features.iter().enumerate() {
        match problem(name) {
            None => {}
            Some(problem) if plan.config.features == features => {
                return Err(plan
                    .config
                    .error(&format!("features/{index}"), problem)
                    .into());
            }
            Some(problem) => return Err(Error::BadInput(format!("--features: {problem}"))),
        }
    }
    let mut errors = own
        .into_iter()
        .filter_map(|(it, name)| Some(it.error_at("features", problem(name)?)));
    errors.next().map_or(Ok(()), |error| Err(error.into()))
}

/// Holds the variables against the custom resource, and against its schema if that is among `crds`.
fn in_sample(scenario: &Scenario, crds: &Crds) -> Result<(), Mistake<'static>> {
    let Some((resource, others)) = scenario.sample().and_then(<[_]>::split_last) else {
        return Ok(());
    };
    let version = crds.version_of(resource).unwrap_or(&Value::Null);
    let schema = &version["schema"]["openAPIV3Schema"];
    let refuse = |name, problem: Option<String>| problem.map_or(Ok(()), |it| Err((name, it)));
    let value = |name| scenario.given.get(name);
    refuse(CR, schema::unknown_field(schema, resource))?;
    if let Some(edit) = value("edit").and_then(|text| patch(text)) {
        refuse("edit", schema::unknown_field(schema, &edit))?;
        let mut edited = resource.clone();
        json_patch::merge(&mut edited, &edit);
        let problem = || format!("it changes nothing in {}", reference(resource));
        refuse("edit", (edited == *resource).then(problem))?;
    }
    let ready = value("ready").and_then(|text| text.parse::<Readiness>().ok());
    let reflects = value("reflects").and_then(|text| FieldPair::try_from(text.clone()).ok());
    for (name, paths) in [
        ("ready", ready.map(|it| it.paths())),
        ("reflects", reflects.map(|it| it.paths())),
    ] {
        let mut paths = paths.iter().flatten();
        refuse(
            name,
            paths.find_map(|path| schema::unknown_path(schema, path.keys())),
        )?;
    }
    // The type may be a short name, which only a cluster knows.
    if let Some((_, name)) = value("dependency").and_then(|text| text.split_once('/')) {
        let is_there = others.iter().any(|it| it["metadata"]["name"] == name);
        let problem = || {
            format!(
                "no object that comes with {} is named {name}",
                reference(resource)
            )
        };
        refuse("dependency", (!is_there).then(problem))?;
    }
    Ok(())
}
