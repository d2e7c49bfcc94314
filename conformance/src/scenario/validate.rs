//! The checks that span fields and steps, so that no cluster is started for a scenario that cannot work.

use std::collections::BTreeSet;
use std::path::Path;

use super::draft::UNSET;
use super::format::{self, Spec};
use super::problem::Problem;
use super::steps::{Action, Apply, Await, Expect, ExpectOutput, Patch, Run};
use super::variables::Variables;
use super::{HUB, Scenario, Source, Step, Title, is_dns_label};
use crate::{api, input, suggest};

pub const NOT_A_LABEL: &str = "a name is up to 63 lowercase letters, digits and inner dashes";

pub fn scenario(
    title: Title,
    spec: Spec<format::Step>,
    namespace: String,
    variables: Variables,
) -> Result<Scenario, Problem> {
    let clusters =
        clusters(spec.members).map_err(|message| Problem::at(&["spec", "members"], message))?;
    if spec.steps.is_empty() {
        return Err(Problem::at(
            &["spec", "steps"],
            "a scenario needs at least one step",
        ));
    }
    let Spec {
        requires,
        providers,
        serial,
        ..
    } = spec;
    let scenario = Scenario {
        title,
        namespace,
        clusters,
        requires,
        providers,
        serial,
        steps: Vec::new(),
        variables,
    };
    let mut checker = Checker {
        scenario,
        disconnected: BTreeSet::new(),
        running: Vec::new(),
    };
    for (index, step) in spec.steps.into_iter().enumerate() {
        checker
            .add(step)
            .map_err(|message| Problem::in_step(index, message))?;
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

fn require(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds {
        Ok(())
    } else {
        Err(otherwise.to_owned())
    }
}

/// Follows the steps in order, with the state that they will leave.
struct Checker {
    scenario: Scenario,
    disconnected: BTreeSet<String>,
    /// The steps whose background runs have not been awaited.
    running: Vec<usize>,
}

impl Checker {
    fn add(&mut self, written: format::Step) -> Result<(), String> {
        let (name, timeout) = (written.name.clone(), written.timeout.map(|span| span.0));
        if let Some(name) = &name {
            require(
                self.step_named(name).is_err(),
                &format!("an earlier step is named `{name}` too"),
            )?;
        }
        let mut action = written.into_action()?;
        self.check_clusters(&action)?;
        self.check_target(&action)?;
        check_fields(&action)?;
        if let Action::Apply(apply) = &mut action {
            self.load_objects(apply)?;
        }
        let refers_to = self.resolve_reference(&action)?;
        self.scenario.steps.push(Step {
            name,
            timeout,
            action,
            refers_to,
        });
        Ok(())
    }

    fn finish(self) -> Result<Scenario, Problem> {
        let expects =
            |run: &Run| run.exit_code.is_some() || run.stdout.is_some() || run.stderr.is_some();
        let unchecked = |index: &&usize| matches!(&self.scenario.steps[**index].action, Action::Run(run) if expects(run));
        match self.running.iter().find(unchecked) {
            Some(index) => Err(Problem::in_step(
                *index,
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

    fn check_target(&self, action: &Action) -> Result<(), String> {
        let applied = self
            .scenario
            .actions()
            .any(|action| matches!(action, Action::Apply(_)));
        match action.target().map(|target| target.object) {
            Some(Some(object)) => api::split_reference(object)
                .map(drop)
                .map_err(|error| error.to_string()),
            Some(None) => require(
                applied,
                "it needs `object`, as nothing has been applied yet",
            ),
            None => Ok(()),
        }
    }

    fn load_objects(&self, apply: &mut Apply) -> Result<(), String> {
        let Some(file) = apply.file.as_ref().filter(|file| !file.contains(UNSET)) else {
            return Ok(());
        };
        let path = Path::new(file);
        // A path from --set is relative to where the user is.
        let from_set = || {
            self.scenario
                .variables
                .values()
                .any(|value| value == file)
                .then(|| Source::Disk(path.to_owned()))
        };
        let source = self
            .scenario
            .title
            .source
            .beside(path)
            .or_else(from_set)
            .or_else(|| path.is_absolute().then(|| Source::Disk(path.to_owned())));
        let source =
            source.ok_or_else(|| format!("there is no file `{file}` beside the scenario"))?;
        let text = source
            .text_with(&self.scenario.variables)
            .map_err(|error| error.to_string())?;
        apply.objects = input::objects(&text).map_err(|fault| format!("{source}: {fault}"))?;
        require(
            !apply.objects.is_empty(),
            &format!("{source} holds no object"),
        )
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
            Action::Expect(expect) => expect
                .since
                .as_deref()
                .map(|name| self.step_named(name))
                .transpose(),
            Action::ExpectUnchanged(expect) => match (
                &expect.since,
                steps.iter().rposition(|step| step.action.acts()),
            ) {
                (Some(name), _) => self.step_named(name).map(Some),
                (None, None) => Err("no step before it does anything".to_owned()),
                (None, latest) => Ok(latest),
            },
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

/// Fields that exclude or need each other.
fn check_fields(action: &Action) -> Result<(), String> {
    match action {
        Action::Apply(Apply { file, objects, .. }) => {
            require(
                file.is_some() == objects.is_empty(),
                "`apply` takes either `file` or `objects`",
            )?;
            let broken = objects.iter().position(|object| !input::is_object(object));
            broken.map_or(Ok(()), |index| {
                Err(format!(
                    "object {} needs apiVersion, kind and metadata.name",
                    index + 1
                ))
            })
        }
        Action::Patch(Patch {
            merge,
            json,
            subresource,
            field_manager,
            ..
        }) => {
            require(
                merge.is_some() != json.is_some(),
                "`patch` takes either `merge` or `json`",
            )?;
            require(
                subresource.is_some() || field_manager.is_none(),
                "`fieldManager` needs `subresource: status`",
            )
        }
        Action::Expect(Expect {
            status,
            spec,
            metadata,
            absent,
            r#for,
            since,
            ..
        }) => {
            let has_pattern = status.is_some() || spec.is_some() || metadata.is_some();
            require(
                has_pattern != *absent,
                "`expect` takes `status`, `spec` or `metadata`, or else `absent: true`",
            )?;
            require(
                !*absent || (r#for.is_none() && since.is_none()),
                "`absent` takes neither `for` nor `since`",
            )
        }
        Action::Run(Run { args, .. }) => require(
            args.first()
                .is_none_or(|word| !["kubectl", "statusagg"].contains(&word.0.as_str())),
            "`args` is what follows `kubectl statusagg`",
        ),
        Action::ExpectOutput(ExpectOutput { stdout, stderr, .. }) => require(
            stdout.is_some() || stderr.is_some(),
            "`expectOutput` needs `stdout` or `stderr`",
        ),
        _ => Ok(()),
    }
}
