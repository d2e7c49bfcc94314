//! Why a customization cannot be loaded, or a call failed.

use super::{
    Operation,
    budget::{CPU_TIME, MEMORY_MIB},
};
use crate::api::quantity;

/// A fault in a customization.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A document that is no customization, or a script that could not be loaded for its kind.
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Failed(#[from] Failure),
}

impl Error {
    /// The script's line that is at fault.
    pub fn line(&self) -> Option<usize> {
        match self {
            Self::Failed(failure) => failure.line,
            _ => None,
        }
    }
}

/// A script that did not compile, or a call that gave no result.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("rule {rule}: {}{}: {cause}", operation.key(), line.map(|it| format!(" line {it}")).unwrap_or_default())]
pub struct Failure {
    pub rule: String,
    pub operation: Operation,
    /// Counted from the first line of `luaScript`.
    pub line: Option<usize>,
    pub cause: Cause,
}

/// What went wrong in a script.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    #[error("syntax error: {0}")]
    Syntax(String),
    #[error("the script defines no function {0}")]
    MissingFunction(&'static str),
    #[error("{0}")]
    Raised(String),
    #[error("the script used more than {CPU_TIME:?} of CPU time")]
    OutOfTime,
    #[error("the script used more than {MEMORY_MIB} MiB of memory")]
    OutOfMemory,
    #[error("bad result: {0}")]
    BadResult(String),
}

impl From<quantity::Error> for mlua::Error {
    fn from(error: quantity::Error) -> Self {
        Self::runtime(error)
    }
}

/// The first thing that went wrong, without the layers and the traceback that mlua adds.
pub(super) fn message(error: &mlua::Error) -> String {
    use mlua::Error::{CallbackError, MemoryError, RuntimeError, SyntaxError};
    match error {
        CallbackError { cause, .. } => message(cause),
        RuntimeError(text) | MemoryError(text) | SyntaxError { message: text, .. } => {
            let traceback = text.find("\nstack traceback:").unwrap_or(text.len());
            text[..traceback].to_owned()
        }
        other => other.to_string(),
    }
}
