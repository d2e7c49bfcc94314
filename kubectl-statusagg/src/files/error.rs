//! Why a file was refused.

use super::Origin;
use super::limits::{MAX_ALIAS_MIB, MAX_DEPTH, MAX_FILE_MIB, MAX_MEMORY_MIB};

/// A file that could not be read, with the line and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{origin}: {cause}")]
pub struct Error {
    origin: Origin,
    cause: Box<Cause>,
}

impl Error {
    pub(super) fn new(origin: Origin, cause: Cause) -> Self {
        Self {
            origin,
            cause: Box::new(cause),
        }
    }
}

/// An [`Error`] from code that does not know the file's name.
#[derive(Debug)]
pub(super) struct Fault {
    pub line: Option<usize>,
    pub cause: Cause,
}

// Text from the file is printed with `{:?}`, which escapes control characters.
#[derive(Debug, thiserror::Error)]
pub(super) enum Cause {
    #[error("cannot read it: {0}")]
    Unreadable(std::io::Error),
    #[error("the folder has no .yaml, .yml or .json file")]
    EmptyFolder,
    #[error("it is empty; the command that wrote it may have failed")]
    Empty,
    #[error("it is larger than the limit of {MAX_FILE_MIB} MiB; split it by kind or namespace")]
    TooLarge,
    #[error(
        "it needs more than the limit of {MAX_MEMORY_MIB} MiB of memory; split it by kind or namespace"
    )]
    TooManyValues,
    #[error("it is nested deeper than the limit of {MAX_DEPTH} levels")]
    TooDeep,
    #[error("its aliases expand past the limit of {MAX_ALIAS_MIB} MiB")]
    TooManyAliases,
    #[error("it is not UTF-8 or UTF-16 text; save it as UTF-8")]
    Encoding,
    #[error(
        "it holds NUL bytes, so it is compressed, binary, or text in another or in two encodings; unpack it, or save it as UTF-8"
    )]
    Binary,
    #[error("it is {0}")]
    SomethingElse(&'static str),
    #[error("it holds an error message in place of objects: {0:?}")]
    ErrorMessage(String),
    #[error("it is cut short: {0}")]
    CutShort(&'static str),
    #[error("invalid {format}: {detail}")]
    Syntax {
        format: &'static str,
        detail: String,
    },
    #[error(
        "the key {0:?} is there twice, with different values; is a `---` missing between two objects?"
    )]
    RepeatedKey(String),
    #[error("expected a Kubernetes object, found {0}")]
    NotAnObject(&'static str),
    #[error("the object has no {0}")]
    MissingField(&'static str),
    #[error("{field} is read as {found}, not as a string; put it in quotes")]
    NotAString { field: &'static str, found: String },
    #[error(
        "in {field}, {text:?} may be day-first or month-first; write it as 2006-01-02T15:04:05Z"
    )]
    AmbiguousDate { field: String, text: String },
    #[error("{field} {text:?} has a character that no {field} has")]
    Misspelt { field: &'static str, text: String },
    #[error("{0} lacks a field, or has a value that kubectl would not accept")]
    Malformed(String),
    #[error("{0}")]
    Rule(String),
}

impl Cause {
    pub fn yaml(detail: impl Into<String>) -> Self {
        Self::Syntax {
            format: "YAML",
            detail: detail.into(),
        }
    }

    pub fn at(self, line: usize) -> Fault {
        Fault {
            line: Some(line),
            cause: self,
        }
    }
}

impl From<Cause> for Fault {
    fn from(cause: Cause) -> Self {
        Self { line: None, cause }
    }
}

impl Fault {
    pub fn in_file(self, file: &str) -> Error {
        let origin = Origin {
            file: file.to_owned(),
            line: self.line,
        };
        Error::new(origin, self.cause)
    }
}
