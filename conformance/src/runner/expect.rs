//! The steps that look at objects: `expect` and `expectUnchanged`.

use std::time::Duration;

use serde_json::Value;

use super::outcome::Halt;
use super::play::Play;
use crate::api::Object;
use crate::deadline::Deadline;
use crate::matcher::{self, Difference, Pattern};
use crate::scenario::steps::{Action, Expect, ExpectUnchanged};

/// A watch cannot be interrupted, so a long one is taken in pieces.
const LONGEST_WATCH_SECONDS: u64 = 5;

/// An object as it was when the time that a later step asks about began.
pub struct Baseline {
    step: usize,
    object: Object,
    stored: Option<Value>,
}

impl Play<'_> {
    /// Reads the objects of the later steps whose time begins just before the step at `index`.
    pub fn take_baselines(&mut self, index: usize) -> Result<(), Halt> {
        let later = self
            .scenario
            .steps
            .iter()
            .enumerate()
            .filter(|(_, step)| step.refers_to == Some(index));
        for (step, target) in later.filter_map(|(later, step)| Some((later, step.action.target()?)))
        {
            for cluster in target.clusters {
                if !self.is_connected(cluster) {
                    return Err(Halt::Impossible(format!(
                        "step {} counts from here, where {cluster} cannot be read",
                        step + 1
                    )));
                }
                let object = self.object(step, target, cluster)?;
                self.baselines.push(Baseline {
                    step,
                    stored: object.find()?,
                    object,
                });
            }
        }
        Ok(())
    }

    /// The scenario's own writes are no change to `expectUnchanged`.
    pub fn note_own_write(&mut self, object: &Object, stored: Option<&Value>) {
        for baseline in &mut self.baselines {
            if baseline.object.is(object)
                && matches!(
                    self.scenario.steps[baseline.step].action,
                    Action::ExpectUnchanged(_)
                )
            {
                baseline.stored = stored.cloned();
            }
        }
    }

    fn baseline(&self, index: usize, object: &Object) -> Option<Option<Value>> {
        let baseline = self
            .baselines
            .iter()
            .find(|baseline| baseline.step == index && baseline.object.is(object));
        baseline.map(|baseline| baseline.stored.clone())
    }

    pub fn expect(&mut self, index: usize, step: &Expect, deadline: Deadline) -> Result<(), Halt> {
        let parts = [
            ("metadata", &step.metadata),
            ("spec", &step.spec),
            ("status", &step.status),
        ];
        let pattern = Pattern::of_fields(
            parts
                .into_iter()
                .filter_map(|(name, part)| Some((name, part.as_ref()?))),
        );
        let pattern = (!step.absent).then_some(&pattern);
        for cluster in step.target().clusters {
            let object = self.object(index, step.target(), cluster)?;
            let first = match self.baseline(index, &object) {
                Some(before) => before,
                None => self.await_match(&object, pattern, deadline)?,
            };
            if step.r#for.is_some() || step.since.is_some() {
                let time = step.r#for.map_or(Duration::ZERO, |span| span.0);
                follow(&object, first, time, |stored| {
                    judge(&object, stored, pattern, "did not stay as expected")
                })?;
            }
        }
        Ok(())
    }

    fn await_match(
        &mut self,
        object: &Object,
        pattern: Option<&Pattern>,
        deadline: Deadline,
    ) -> Result<Option<Value>, Halt> {
        loop {
            let found = object.find().map_err(Halt::from);
            match found.and_then(|stored| {
                judge(object, stored.as_ref(), pattern, "is not as expected").map(|()| stored)
            }) {
                // Nothing will change the object once the command that should is gone.
                Err(_) if deadline.pause() => self.check_daemons()?,
                result => return result,
            }
        }
    }

    pub fn expect_unchanged(&mut self, index: usize, step: &ExpectUnchanged) -> Result<(), Halt> {
        let deadline = Deadline::after(step.r#for.map_or(Duration::ZERO, |span| span.0));
        loop {
            for cluster in step.target().clusters {
                let object = self.object(index, step.target(), cluster)?;
                let Some(before) = self.baseline(index, &object).flatten() else {
                    return Err(Halt::mismatch(format!("{object} did not exist")));
                };
                let now = object.find()?;
                if now.as_ref().map(version) != Some(version(&before)) {
                    let (before, now) = (without_managers(before), now.map(without_managers));
                    let diff = matcher::diff(Some(&before), now.as_ref());
                    let start = self.scenario.steps[index].refers_to.unwrap_or(index) + 1;
                    return Err(Halt::Mismatch(
                        format!(
                            "{object} was written to after step {start} began; `since` sets that step"
                        ),
                        Difference {
                            diff,
                            ..Difference::default()
                        },
                    ));
                }
            }
            if !deadline.pause() {
                return Ok(());
            }
        }
    }
}

/// `pattern` is `None` where there must be no object.
fn judge(
    object: &Object,
    stored: Option<&Value>,
    pattern: Option<&Pattern>,
    complaint: &str,
) -> Result<(), Halt> {
    match (stored, pattern) {
        (None, None) => Ok(()),
        (None, Some(_)) => Err(Halt::mismatch(format!("{object} does not exist"))),
        (Some(_), None) => Err(Halt::mismatch(format!("{object} exists"))),
        (Some(_), Some(pattern)) => pattern
            .check(stored)
            .map_err(|difference| Halt::Mismatch(format!("{object} {complaint}"), difference)),
    }
}

/// Checks `first` and each later version until `time` has passed. Polling would miss a status that
/// is wiped and written again at once.
fn follow(
    object: &Object,
    first: Option<Value>,
    time: Duration,
    check: impl Fn(Option<&Value>) -> Result<(), Halt>,
) -> Result<(), Halt> {
    check(first.as_ref())?;
    let mut latest = first;
    let deadline = Deadline::after(time);
    loop {
        // The server counts whole seconds, and takes 0 as no limit.
        let seconds = deadline
            .remaining()
            .saturating_add(Duration::from_millis(999))
            .as_secs()
            .clamp(1, LONGEST_WATCH_SECONDS);
        for stored in object.versions_after(latest.as_ref().map_or("", version), seconds)? {
            check(stored.as_ref())?;
            latest = stored;
        }
        if deadline.remaining().is_zero() {
            return Ok(());
        }
    }
}

/// They would bury the change in a diff.
fn without_managers(mut stored: Value) -> Value {
    if let Some(metadata) = stored["metadata"].as_object_mut() {
        metadata.remove("managedFields");
    }
    stored
}

fn version(stored: &Value) -> &str {
    stored["metadata"]["resourceVersion"]
        .as_str()
        .unwrap_or_default()
}
