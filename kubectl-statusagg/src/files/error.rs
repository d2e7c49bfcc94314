//! Why a file was refused, and the limits that it has to keep.

use std::path::PathBuf;

use super::Origin;
use crate::api::{GroupKind, Key};

// What one file may cost. The manual states the same figures.
pub(super) const MAX_FILE_MIB: usize = 128;
pub(super) const MAX_DEPTH: usize = 100;
pub(super) const MAX_MEMORY_MIB: usize = 640;
pub(super) const MAX_ALIAS_MIB: usize = 64;

/// Input that could not be read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}: {1}")]
    Refused(Origin, Box<Cause>),
    #[error("the kustomization {} does not build: {}", .0.display(), .1)]
    Kustomize(PathBuf, String),
    #[error("{} is a kustomization; name it with -k", .0.display())]
    NeedsKustomize(PathBuf),
    #[error("{} holds no CustomResourceDefinition", .0.display())]
    NoCrds(PathBuf),
}

impl Error {
    pub fn new(origin: Origin, cause: Cause) -> Self {
        Self::Refused(origin, Box::new(cause))
    }

    pub(super) fn invalid(origin: Origin, problem: impl ToString) -> Self {
        Self::new(origin, Cause::Invalid(problem.to_string()))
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
pub enum Cause {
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
    #[error("invalid {0}: {1}")]
    Syntax(&'static str, String),
    #[error(
        "the key {0:?} is there twice, with different values; is a `---` missing between two objects?"
    )]
    RepeatedKey(String),
    #[error("expected a Kubernetes object, found {0}")]
    NotAnObject(&'static str),
    #[error("the object has no {0}")]
    MissingField(&'static str),
    #[error("{0} is read as {1}, not as a string; put it in quotes")]
    NotAString(&'static str, String),
    #[error("{0} {1:?} has a character that no {0} has")]
    Misspelt(&'static str, String),
    #[error(
        "{0} {1} appears twice, and the two differ; a file is for one cluster, and each member needs its own --member-file"
    )]
    Repeated(GroupKind, Key),
    /// The file is well formed, and what it says cannot be used.
    #[error("{0}")]
    Invalid(String),
}

impl Cause {
    pub fn yaml(detail: impl Into<String>) -> Self {
        Self::Syntax("YAML", detail.into())
    }

    pub(super) fn at(self, line: usize) -> Fault {
        let line = Some(line);
        Fault { line, cause: self }
    }
}

impl From<Cause> for Fault {
    fn from(cause: Cause) -> Self {
        Self { line: None, cause }
    }
}

impl Fault {
    pub fn in_file(self, file: &str) -> Error {
        Error::new(Origin::at(file, self.line), self.cause)
    }
}
