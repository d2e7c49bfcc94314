//! What comes of a scenario.

use std::fmt::Display;
use std::time::Duration;

use crate::matcher::Difference;
use crate::scenario::{self, Title};
use crate::{api, provider};

/// The result of one scenario.
#[derive(Debug, Clone)]
pub struct Outcome {
    pub title: Title,
    pub verdict: Verdict,
    /// The plugin's commands and output, and anything that went wrong in cleaning up.
    pub log: String,
    pub duration: Duration,
    /// What broke a SHOULD, which leaves the verdict as it is.
    pub warnings: Vec<Failure>,
    /// For a scenario that did not pass, the end of what the operator printed meanwhile.
    pub setup_log: String,
    /// For a scenario that did not pass: Warning events, unready pods, and notes on what is lacking.
    pub diagnosis: String,
    pub namespace: String,
    /// Why the rest of its suite is not to run.
    pub aborts: Option<String>,
}

impl Outcome {
    /// Of a scenario that was not played.
    pub fn new(title: Title, verdict: Verdict) -> Self {
        Self {
            title,
            verdict,
            log: String::new(),
            duration: Duration::ZERO,
            warnings: Vec::new(),
            setup_log: String::new(),
            diagnosis: String::new(),
            namespace: String::new(),
            aborts: None,
        }
    }

    /// The reason, if it has failed and was expected to.
    pub fn known_failure(&self) -> Option<&str> {
        self.verdict.failure()?;
        self.title.known_failure.as_deref()
    }

    /// Whether it has failed and was not expected to.
    pub fn fails(&self) -> bool {
        self.verdict.failure().is_some() && self.title.known_failure.is_none()
    }

    /// What went wrong, in one line that is the same wherever the same fault shows.
    pub fn cause(&self) -> Option<String> {
        let failure = self.verdict.failure()?;
        let summary = &failure.summary;
        let after_step = summary
            .split_once("): ")
            .filter(|_| summary.starts_with("step "));
        let mismatches = failure.difference.mismatches.iter();
        let cause = mismatches.fold(
            after_step.map_or(&**summary, |(_, rest)| rest).to_owned(),
            |line, mismatch| format!("{line}; {mismatch}"),
        );
        Some(match self.namespace.as_str() {
            "" => cause,
            namespace => cause.replace(namespace, "NAMESPACE"),
        })
    }
}

/// How a scenario ended.
#[derive(Debug, Clone)]
pub enum Verdict {
    Pass,
    /// Something was not as expected.
    Fail(Failure),
    /// A step could not be carried out.
    Error(Failure),
    /// With the reason.
    Skipped(String),
}

const NOT_RUN: &str = "not run: ";

impl Verdict {
    /// For a scenario that another's failure has kept from running.
    pub fn not_run(reason: impl Display) -> Self {
        Self::Skipped(format!("{NOT_RUN}{reason}"))
    }

    pub fn why_not_run(&self) -> Option<&str> {
        match self {
            Self::Skipped(why) => why.strip_prefix(NOT_RUN),
            _ => None,
        }
    }

    /// `reason` says what would enable the scenario.
    pub fn not_applicable(reason: impl Display) -> Self {
        Self::Skipped(format!("not applicable: {reason}"))
    }

    pub fn failure(&self) -> Option<&Failure> {
        match self {
            Self::Fail(failure) | Self::Error(failure) => Some(failure),
            Self::Pass | Self::Skipped(_) => None,
        }
    }
}

/// Why a scenario did not pass.
#[derive(Debug, Clone)]
pub struct Failure {
    /// One line, which starts with the step if there was one.
    pub summary: String,
    pub difference: Difference,
    /// The step's line in the scenario's file.
    pub line: Option<usize>,
}

impl Failure {
    pub fn new(summary: impl Display) -> Self {
        Self {
            summary: summary.to_string(),
            difference: Difference::default(),
            line: None,
        }
    }
}

/// Why a step did not go through.
#[derive(Debug, thiserror::Error)]
pub enum StepError {
    #[error("{0}")]
    Mismatch(String, Difference),
    #[error("{0}")]
    Impossible(String),
    #[error(transparent)]
    Request(#[from] api::Error),
    #[error(transparent)]
    Provider(#[from] provider::Error),
    #[error(transparent)]
    File(#[from] scenario::Error),
    #[error(transparent)]
    Host(#[from] std::io::Error),
}

impl StepError {
    pub fn mismatch(summary: impl Display) -> Self {
        Self::Mismatch(summary.to_string(), Difference::default())
    }

    /// Whether the cluster answered, though not as the step wanted.
    pub fn is_answer(&self) -> bool {
        match self {
            Self::Request(error) => error.is_rejection(),
            other => matches!(other, Self::Mismatch(..)),
        }
    }

    /// `place` is such as `step 3 (expect)`.
    pub fn into_verdict(self, place: &str, line: Option<usize>) -> Verdict {
        let failure = Failure {
            line,
            ..Failure::new(format!("{place}: {self}"))
        };
        match self {
            Self::Mismatch(_, difference) => Verdict::Fail(Failure {
                difference,
                ..failure
            }),
            _ => Verdict::Error(failure),
        }
    }
}
