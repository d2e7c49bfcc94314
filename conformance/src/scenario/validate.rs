//! The checks that span fields and steps, so that no cluster is started for a scenario that cannot work.

use std::collections::BTreeSet;

use serde_json::Value;

use super::error::FieldError;
use super::fields::DurationField;
use super::format::{self, Level, Spec};
use super::step_fields::{check_fields, check_target, require};
use super::steps::{
    Action, Apply, Await, Expect, ExpectChanged, ExpectHistory, ExpectOutput, ExpectUnchanged, Run,
};
use super::variables::{self, UNSET};
use super::{CR, HUB, Scenario, Step, is_dns_label, manifests};
use crate::input::Segment;
use crate::suggest;

pub const NOT_A_LABEL: &str = "a name is up to 63 lowercase letters, digits and inner dashes";

/// Gives a scenario with no steps what its `spec` says, followed by the steps of one `case`.
pub fn complete(
    mut scenario: Scenario,
    spec: Spec<format::Step>,
    case: Option<usize>,
    sample: Option<&[Value]>,
) -> Result<Scenario, FieldError> {
    scenario.clusters =
        clusters(spec.members).map_err(|message| FieldError::at(&["spec", "members"], message))?;
    scenario.workloads = spec.workloads;
    let settle = spec.settle.map(DurationField::try_from).transpose();
    let settle = settle.map_err(|message| FieldError::at(&["spec", "settle"], message))?;
    scenario.settle = settle.map(|span| span.0);
    (scenario.requires, scenario.providers) = (spec.requires, spec.providers);
    (scenario.serial, scenario.parallel) = (spec.serial, spec.parallel);

    let [root, cases, steps] = ["spec", "cases", "steps"].map(Segment::key);
    let mut lists = vec![(vec![root.clone(), steps.clone()], spec.steps)];
    if let Some((index, case)) = case.and_then(|case| spec.cases.into_iter().enumerate().nth(case))
    {
        scenario.serial |= case.serial;
        lists.push((vec![root, cases, Segment::Index(index), steps], case.steps));
    }
    if let Some((path, _)) = lists.last().filter(|(_, steps)| steps.is_empty()) {
        return Err(FieldError::at_path(
            path.clone(),
            "a scenario needs at least one step",
        ));
    }
    let mut checker = Checker {
        scenario,
        sample,
        disconnected: BTreeSet::new(),
        running: Vec::new(),
    };
    for (list, steps) in lists {
        for (index, step) in steps.into_iter().enumerate() {
            let path = [list.as_slice(), &[Segment::Index(index)]].concat();
            checker
                .add(step, path.clone())
                .map_err(|message| FieldError::at_path(path, message))?;
        }
    }
    checker.finish()
}

fn clusters(members: Vec<String>) -> Result<Vec<String>, String> {
    let mut clusters = vec![HUB.to_owned()];
    for member in members {
        require(is_dns_label(&member), &format!("`{member}`: {NOT_A_LABEL}"))?;
        require(
            !clusters.contains(&member),
            &format!("there is a cluster named `{member}` already"),
        )?;
        clusters.push(member);
    }
    Ok(clusters)
}

/// Follows the steps in order, with the state that they will leave.
struct Checker<'a> {
    scenario: Scenario,
    /// The objects that `${cr}` stands for, in place of those in its file.
    sample: Option<&'a [Value]>,
    disconnected: BTreeSet<String>,
    /// The steps whose background runs have not been awaited.
    running: Vec<usize>,
}

impl Checker<'_> {
    fn add(&mut self, written: format::Step, path: Vec<Segment>) -> Result<(), String> {
        let (name, timeout) = (written.name.clone(), written.timeout.map(|span| span.0));
        if let Some(name) = &name {
            require(
                self.step_named(name).is_err(),
                &format!("an earlier step is named `{name}` too"),
            )?;
        }
        let (level, or_skip) = (written.level, written.or_skip.clone());
        require(
            level == Level::Must || or_skip.is_none(),
            "a step takes either `level: should` or `orSkip`",
        )?;
        let or_abort = written.or_abort.clone();
        require(
            or_abort.is_none() || (level == Level::Must && or_skip.is_none()),
            "a step with `orAbort` takes neither `level: should` nor `orSkip`",
        )?;
        let mut action = written.into_action()?;
        self.check_clusters(&action)?;
        if let Some(target) = action.target() {
            let applies = |action: &Action| matches!(action, Action::Apply(_));
            check_target(target, self.scenario.actions().any(applies))?;
        }
        check_fields(&action)?;
        require(
            self.scenario.workloads || !matches!(action, Action::Simulate(_)),
            "`simulate` needs `workloads: true` in the spec",
        )?;
        match &mut action {
            Action::Apply(apply) => self.load_objects(apply)?,
            Action::Run(run) => self.note_variables(run),
            _ => {}
        }
        let refers_to = self.resolve_reference(&action)?;
        self.scenario.steps.push(Step {
            name,
            timeout,
            action,
            refers_to,
            level,
            or_skip,
            or_abort,
            path,
        });
        Ok(())
    }

    fn finish(self) -> Result<Scenario, FieldError> {
        let expects =
            |run: &Run| run.exit_code.is_some() || run.stdout.is_some() || run.stderr.is_some();
        let unchecked = |index: &&usize| matches!(&self.scenario.steps[**index].action, Action::Run(run) if expects(run));
        match self.running.iter().find(unchecked) {
            Some(index) => Err(FieldError::at_path(
                self.scenario.steps[*index].path.clone(),
                "nothing checks what this background run expects; add an `await` step",
            )),
            None => Ok(self.scenario),
        }
    }

    fn check_clusters(&mut self, action: &Action) -> Result<(), String> {
        for cluster in action.clusters() {
            if !self.scenario.clusters.contains(cluster) {
                let unknown = suggest::unknown(
                    "cluster",
                    cluster,
                    self.scenario.clusters.iter().map(String::as_str),
                );
                return Err(format!("{unknown} Or add it to spec.members"));
            }
            let (possible, state) = match action {
                Action::Disconnect(_) => {
                    (self.disconnected.insert(cluster.clone()), "disconnected")
                }
                Action::Reconnect(_) => (self.disconnected.remove(cluster), "not disconnected"),
                _ => (!self.disconnected.contains(cluster), "disconnected"),
            };
            require(possible, &format!("{cluster} is {state} at this step"))?;
        }
        Ok(())
    }

    fn load_objects(&mut self, apply: &mut Apply) -> Result<(), String> {
        let scenario = &mut self.scenario;
        let names_sample =
            apply.file.is_some() && apply.file.as_ref() == scenario.variables.get(CR);
        if let Some(sample) = self.sample.filter(|_| names_sample) {
            apply.objects = manifests::of_sample(sample, &scenario.variables);
        } else if let Some(file) = apply.file.as_ref().filter(|file| !file.contains(UNSET)) {
            let (objects, used) =
                manifests::load(&scenario.title.source, file, &scenario.variables)?;
            apply.objects = objects;
            scenario.known_variables.extend(used);
        }
        if apply.relocate {
            manifests::relocate(&mut apply.objects);
        }
        Ok(())
    }

    /// The plugin's files get variables too. One that cannot be read is reported when the step runs.
    fn note_variables(&mut self, run: &Run) {
        let args: Vec<_> = run.args.iter().map(|arg| arg.0.as_str()).collect();
        let files = self.scenario.title.source.files_named_by(&args);
        for text in files.iter().flatten().filter_map(|file| file.text().ok()) {
            self.scenario
                .known_variables
                .extend(variables::names_in(&text));
        }
    }

    fn resolve_reference(&mut self, action: &Action) -> Result<Option<usize>, String> {
        let steps = &self.scenario.steps;
        match action {
            Action::Run(run) if run.background => {
                self.running.push(steps.len());
                Ok(None)
            }
            Action::Await(Await { step, .. }) => {
                let run = self.background_run(step.as_deref())?;
                self.running.retain(|running| *running != run);
                Ok(Some(run))
            }
            Action::ExpectOutput(ExpectOutput { step, .. }) => {
                self.background_run(step.as_deref()).map(Some)
            }
            Action::Expect(Expect { since, .. })
            | Action::ExpectHistory(ExpectHistory { since, .. }) => since
                .as_deref()
                .map(|name| self.step_named(name))
                .transpose(),
            Action::ExpectUnchanged(ExpectUnchanged { since, .. })
            | Action::ExpectChanged(ExpectChanged { since, .. }) => {
                match (since, steps.iter().rposition(|step| step.action.acts())) {
                    (Some(name), _) => self.step_named(name).map(Some),
                    (None, None) => Err("no step before it does anything".to_owned()),
                    (None, latest) => Ok(latest),
                }
            }
            _ => Ok(None),
        }
    }

    fn background_run(&self, name: Option<&str>) -> Result<usize, String> {
        let Some(name) = name else {
            return self
                .running
                .last()
                .copied()
                .ok_or_else(|| "no background run is going on at this step".to_owned());
        };
        let index = self.step_named(name)?;
        require(
            self.running.contains(&index),
            &format!("`{name}` is not a background run that is still going on"),
        )?;
        Ok(index)
    }

    fn step_named(&self, name: &str) -> Result<usize, String> {
        let names = self.scenario.steps.iter().map(|step| step.name.as_deref());
        let found = names.clone().position(|known| known == Some(name));
        found.ok_or_else(|| suggest::unknown("earlier step", name, names.flatten()))
    }
}
