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

impl Verdict {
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
}

impl Failure {
    pub fn new(summary: impl Display) -> Self {
        Self {
            summary: summary.to_string(),
            difference: Difference::default(),
        }
    }
}

/// Why a step did not go through.
#[derive(Debug, thiserror::Error)]
pub enum Halt {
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

impl Halt {
    pub fn mismatch(summary: impl Display) -> Self {
        Self::Mismatch(summary.to_string(), Difference::default())
    }

    /// `place` is such as `step 3 (expect)`.
    pub fn into_verdict(self, place: &str) -> Verdict {
        let failure = Failure::new(format!("{place}: {self}"));
        match self {
            Self::Mismatch(_, difference) => Verdict::Fail(Failure {
                difference,
                ..failure
            }),
            _ => Verdict::Error(failure),
        }
    }
}
