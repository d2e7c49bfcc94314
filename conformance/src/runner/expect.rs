//! The steps that look at objects: `expect`, `expectUnchanged`, `expectChanged`, `expectQuiet` and `expectHistory`.

use std::time::{Duration, Instant};

use serde_json::Value;

use super::outcome::StepError;
use super::scenario_run::ScenarioRun;
use super::watch::{follow, version};
use crate::api::Object;
use crate::deadline::Deadline;
use crate::matcher::history::Version;
use crate::matcher::{self, Difference, Pattern};
use crate::redact::Place;
use crate::scenario::steps::{Expect, ExpectHistory, ExpectQuiet, ExpectUnchanged, Target};

/// Objects, each as it was stored at some time, if it existed.
type Snapshot = Vec<(Object, Option<Value>)>;

impl ScenarioRun<'_> {
    pub fn expect(
        &mut self,
        index: usize,
        step: &Expect,
        deadline: Deadline,
    ) -> Result<(), StepError> {
        let parts = [
            ("metadata", &step.metadata),
            ("spec", &step.spec),
            ("status", &step.status),
        ];
        let named = Pattern::of_fields(
            parts
                .into_iter()
                .filter_map(|(name, part)| Some((name, part.as_ref()?))),
        );
        let patterns: Vec<_> = [&named].into_iter().chain(&step.fields).collect();
        let judge = |run: &Self, object: &Object, stored: Option<&Value>, complaint: &str| match (
            stored,
            step.absent,
        ) {
            (None, true) => Ok(()),
            (None, false) => Err(StepError::mismatch(format!("{object} does not exist"))),
            (Some(stored), true) if stored["metadata"]["deletionTimestamp"].is_string() => {
                let finalizers = &stored["metadata"]["finalizers"];
                Err(StepError::mismatch(format!(
                    "{object} exists, held by the finalizers {finalizers}"
                )))
            }
            (Some(_), true) => Err(StepError::mismatch(format!("{object} exists"))),
            (Some(_), false) => patterns.iter().try_for_each(|pattern| {
                let related = run.related(object, pattern.related_objects())?;
                let checked = pattern.check_with(stored, &related);
                checked.map_err(|difference| {
                    StepError::Mismatch(format!("{object} {complaint}"), difference)
                })
            }),
        };
        let first = match step.since {
            Some(_) => self.baselines.of_step(index),
            None => self.await_match(
                index,
                step.target(),
                step.absent,
                deadline,
                |run, object, stored| judge(run, object, stored, "is not as expected"),
            )?,
        };
        if step.r#for.is_some() || step.since.is_some() {
            let time = step.r#for.map_or(Duration::ZERO, |span| span.0);
            for (object, stored) in first {
                follow(&object, stored, time, |stored| {
                    judge(self, &object, stored, "did not stay as expected")
                })?;
            }
        }
        Ok(())
    }

    /// Polls until `judge` accepts every object of the target, on one cluster after the other.
    fn await_match(
        &mut self,
        index: usize,
        target: Target,
        may_be_none: bool,
        deadline: Deadline,
        judge: impl Fn(&Self, &Object, Option<&Value>) -> Result<(), StepError>,
    ) -> Result<Snapshot, StepError> {
        let mut matched = Vec::new();
        for cluster in target.clusters {
            // A type that the cluster does not serve is an error at once.
            self.objects(index, target, cluster)?;
            loop {
                let (found, judged) = match self.read(index, target, cluster, may_be_none) {
                    Ok(found) => {
                        let judged = found
                            .iter()
                            .try_for_each(|(object, stored)| judge(self, object, stored.as_ref()));
                        (found, judged)
                    }
                    Err(error) => (Vec::new(), Err(error)),
                };
                let is_final =
                    self.is_final(index, found.iter().map(|(_, stored)| stored.as_ref()));
                match judged {
                    // Nothing will change the object once the command that should is gone.
                    Err(_) if !is_final && deadline.pause() => self.runs.check_daemons()?,
                    Err(error) => return Err(error),
                    Ok(()) => break matched.extend(found),
                }
            }
        }
        Ok(matched)
    }

    fn read(
        &mut self,
        index: usize,
        target: Target,
        cluster: &str,
        may_be_none: bool,
    ) -> Result<Snapshot, StepError> {
        let objects = if may_be_none {
            self.objects(index, target, cluster)?
        } else {
            self.some_objects(index, target, cluster)?
        };
        let read = |object: Object| self.observe(&object).map(|stored| (object, stored));
        objects.into_iter().map(read).collect()
    }

    pub fn expect_unchanged(
        &mut self,
        index: usize,
        step: &ExpectUnchanged,
    ) -> Result<(), StepError> {
        let deadline = Deadline::after(step.r#for.map_or(Duration::ZERO, |span| span.0));
        loop {
            for (object, before) in self.baselines.of_step(index) {
                let before =
                    before.ok_or_else(|| StepError::mismatch(format!("{object} did not exist")))?;
                let now = object.find()?;
                if now.as_ref().map(version) != Some(version(&before)) {
                    let start = self.scenario.steps[index].refers_to.unwrap_or(index) + 1;
                    return Err(StepError::Mismatch(
                        format!(
                            "{object} was written to after step {start} began; `since` sets that step"
                        ),
                        change(before, now),
                    ));
                }
            }
            if !deadline.pause() {
                return Ok(());
            }
        }
    }

    pub fn expect_changed(&mut self, index: usize, deadline: Deadline) -> Result<(), StepError> {
        for (object, before) in self.baselines.of_step(index) {
            let first = before.or_else(|| self.created.as_created(&object));
            let is_anothers = |stored: Option<&Value>| {
                stored.map(version).is_some_and(|version_now| {
                    Some(version_now) != first.as_ref().map(version)
                        && !self.own_versions.contains(version_now)
                })
            };
            let mut has_changed = is_anothers(object.find()?.as_ref());
            // A write of the scenario's may have followed it.
            if !has_changed {
                follow(&object, first.clone(), Duration::ZERO, |stored| {
                    has_changed |= is_anothers(stored);
                    Ok(())
                })?;
            }
            while !has_changed {
                if !deadline.pause() {
                    return Err(StepError::mismatch(format!(
                        "nothing else wrote to {object}"
                    )));
                }
                self.runs.check_daemons()?;
                has_changed = is_anothers(object.find()?.as_ref());
            }
        }
        Ok(())
    }

    /// The quiet time may start at any moment up to the deadline.
    pub fn expect_quiet(
        &mut self,
        index: usize,
        step: &ExpectQuiet,
        deadline: Deadline,
    ) -> Result<(), StepError> {
        let mut quiet: Vec<_> = self
            .await_match(
                index,
                step.target(),
                false,
                deadline,
                |_, object, stored| existing(object, stored).map(drop),
            )?
            .into_iter()
            .map(|(object, stored)| (object, stored.unwrap_or_default(), Instant::now(), 0))
            .collect();
        let until_interrupted = Deadline::after(Duration::MAX);
        while !quiet.is_empty() && until_interrupted.pause() {
            // The clock is read first, so that a slow answer does not count as quiet time.
            let asked_at = Instant::now();
            for (object, last, since, writes) in &mut quiet {
                let now = existing(object, object.find()?.as_ref())?.clone();
                if version(&now) == version(last) {
                    continue;
                }
                *writes += 1;
                if deadline.remaining().is_zero() {
                    let time = humantime::format_duration(step.r#for.0);
                    return Err(StepError::Mismatch(
                        format!(
                            "{object} was never left alone for {time}: it changed {writes} times or more"
                        ),
                        change(last.take(), Some(now)),
                    ));
                }
                (*last, *since) = (now, Instant::now());
            }
            quiet.retain(|(_, _, since, _)| {
                asked_at.saturating_duration_since(*since) < step.r#for.0
            });
        }
        Ok(())
    }

    pub fn expect_history(
        &mut self,
        index: usize,
        step: &ExpectHistory,
        deadline: Deadline,
    ) -> Result<(), StepError> {
        let present = self.await_match(
            index,
            step.target(),
            false,
            deadline,
            |_, object, stored| {
                let stored = existing(object, stored)?;
                match step
                    .reflects
                    .as_ref()
                    .and_then(|pair| pair.difference(stored))
                {
                    Some(mismatch) => Err(StepError::Mismatch(
                        format!("{object} is not as expected"),
                        vec![mismatch].into(),
                    )),
                    None => Ok(()),
                }
            },
        )?;
        let baselines = self.baselines.of_step(index);
        for (object, stored) in present {
            let baseline = baselines.iter().find(|(known, _)| known.is(&object));
            let first = baseline.and_then(|(_, before)| before.clone());
            let first = first
                .or_else(|| self.created.as_created(&object))
                .or(stored);
            let mut versions = Vec::new();
            follow(
                &object,
                first,
                step.r#for.map_or(Duration::ZERO, |span| span.0),
                |stored| {
                    let stored = existing(&object, stored)?;
                    let is_own = self.own_versions.contains(version(stored));
                    versions.push(Version {
                        object: stored.clone(),
                        is_own,
                    });
                    Ok(())
                },
            )?;
            let ready = step.ready.as_deref().unwrap_or("Ready");
            let broken = step.rules.iter().filter_map(|rule| rule.check(&versions));
            let early = step
                .reflects
                .as_ref()
                .and_then(|pair| pair.check(&versions, ready));
            let mismatches: Vec<_> = broken.chain(early).collect();
            if !mismatches.is_empty() {
                let summary = format!("the {} versions of {object} break a rule", versions.len());
                return Err(StepError::Mismatch(summary, mismatches.into()));
            }
        }
        Ok(())
    }
}

fn existing<'a>(object: &Object, stored: Option<&'a Value>) -> Result<&'a Value, StepError> {
    stored.ok_or_else(|| StepError::mismatch(format!("{object} does not exist")))
}

/// A diff of two versions, without the managedFields that would bury the change.
fn change(before: Value, now: Option<Value>) -> Difference {
    let without_managers = |mut stored: Value| {
        if let Some(metadata) = stored["metadata"].as_object_mut() {
            metadata.remove("managedFields");
        }
        Place::of(&stored).mask(&stored)
    };
    Difference {
        diff: matcher::diff(
            Some(&without_managers(before)),
            now.map(without_managers).as_ref(),
        ),
        ..Difference::default()
    }
}
